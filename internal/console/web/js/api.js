// Calls to the JSON API. Paths are relative, so the page also works below /t/TOKEN/.
/** @import { Message, Query, Result } from "./types.js" */
import { say, t } from "./words.js";

export class Refused extends Error {
  /**
   * @param {Message & {setting?: string, problem?: Message}} error
   * @param {number} status zero if the server did not answer
   */
  constructor(error, status) {
    super(say(error));
    this.status = status;
    // These are set if one setting is at fault.
    this.setting = error.setting ?? "";
    this.problem = say(error.problem);
  }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} body
 * @param {string} accept
 * @param {AbortSignal} [signal]
 */
async function send(method, path, body, accept, signal) {
  const headers = { "Content-Type": "application/json", Accept: accept };
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Refused({ message: t("The server does not answer. Start your agent, or run `dsh-vision serve`.") }, 0);
  });
  if (response.ok) return response;
  const failed = await response.json().catch(() => null);
  throw new Refused(failed?.error ?? { message: response.statusText }, response.status);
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
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @param {(done: number, total: number) => void} [onPage]
 * @returns {Promise<Result[]>}
 */
export async function analyze(query, signal, onPage) {
  const response = await send("POST", "analyze", query, "application/x-ndjson", signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Refused(line.error, response.status);
      if (line.results) return line.results;
      onPage?.(line.done, line.total);
    }
  }
  throw new Refused({ message: t("The reply broke off. Try again.") }, 0);
}

/** @param {string} id whose work may have ended already */
export const cancel = (id) => call("DELETE", `work/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
export const dataURL = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result));
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(file);
});

/** @param {File} file */
export async function idOf(file) {
  const digest = new DataView(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  return `img_${digest.getBigUint64(0).toString(16).padStart(16, "0")}`;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
