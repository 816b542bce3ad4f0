// Calls to the JSON API. Paths are relative, so the page also works below /t/TOKEN/.
/** @import { Result } from "./types.js" */
import { said, t } from "./words.js";

export class Refused extends Error {
  /**
   * @param {string} message
   * @param {number} status zero if the server did not answer
   */
  constructor(message, status) {
    super(said(message));
    this.status = status;
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 * @param {string} accept
 */
async function send(method, path, body, accept) {
  const headers = { "Content-Type": "application/json", Accept: accept };
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refused(t("The server does not answer. Start DSH, or run `dsh-vision serve`."), 0);
  });
  if (response.ok) return response;
  const failed = await response.json().catch(() => null);
  throw new Refused(failed?.error?.message ?? response.statusText, response.status);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<any>} null for a reply with no content
 */
export async function call(method, path, body) {
  const response = await send(method, path, body, "application/json");
  return response.status === 204 ? null : response.json();
}

/**
 * @param {object} query
 * @param {(done: number, total: number) => void} onPage
 * @returns {Promise<Result[]>}
 */
export async function analyze(query, onPage) {
  const response = await send("POST", "analyze", query, "application/x-ndjson");
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Refused(line.error.message, response.status);
      if (line.results) return line.results;
      onPage(line.done, line.total);
    }
  }
  throw new Refused(t("The reply broke off. Try again."), 0);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
