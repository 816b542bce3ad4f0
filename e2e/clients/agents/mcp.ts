// Usage: node mcp.ts CALLS (URL | COMMAND...)
// CALLS is a JSON array of arguments for see_image. Prints the tools and the results.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [calls, target, ...args] = process.argv.slice(2);
const client = new Client({ name: "e2e", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args, env: process.env as Record<string, string> }),
);

const { tools } = await client.listTools();
const results: unknown[] = [];
for (const call of JSON.parse(calls) as Record<string, unknown>[]) {
  results.push(await client.callTool({ name: "see_image", arguments: call }));
}
await client.close();
console.log(JSON.stringify({ tools, results }));
