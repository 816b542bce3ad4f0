import { readFileSync } from "node:fs";

/** The PNG named on the command line, in base64. */
export const image: string = readFileSync(process.argv[2], "base64");

/** Makes each call in turn, and prints what it gave or threw as one JSON object. */
export async function report(calls: Record<string, () => Promise<unknown>>): Promise<void> {
  const results: Record<string, string> = {};
  for (const [name, call] of Object.entries(calls)) {
    try {
      results[name] = String(await call());
    } catch (error) {
      const { status, message } = error as Error & { status?: number };
      results[name] = `threw ${status}: ${message}`;
    }
  }
  console.log(JSON.stringify(results));
}
