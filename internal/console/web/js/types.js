// The shapes of the API's JSON. docs/console.md describes them.

/**
 * @typedef {"ok" | "note" | "warning" | "fault"} Level
 * @typedef {{topic: string, level: Level, subject?: string, address?: string, text: string, remedy?: string}} Check
 * @typedef {Record<"images" | "hits" | "calls" | "failures" | "tokens" | "tokensSaved" | "msSaved", number>} Totals
 *
 * @typedef {object} Status
 * @property {Check[]} checks
 * @property {{setting: string, from: string}[]} origins
 * @property {string} started
 * @property {string} mode
 * @property {string} [model]
 * @property {Totals} totals
 *
 * @typedef {object} Describer
 * @property {string} name
 * @property {string} [label]
 * @property {string} [dsh]
 * @property {string} [preset]
 * @property {string} api
 * @property {string} baseURL
 * @property {string} model
 * @property {string} apiKeyEnv
 * @property {string} keySource
 * @property {boolean} [hasHeaders]
 *
 * @typedef {object} Settings
 * @property {string} file
 * @property {string} revision
 * @property {Record<string, string>} fixed
 * @property {string} mode
 * @property {string} model
 * @property {string} depth
 * @property {string} language
 * @property {string} source
 * @property {Describer[]} describers
 * @property {Describer[]} ofDSH
 * @property {Describer[]} found
 * @property {Describer[]} presets
 * @property {string[]} apis
 *
 * @typedef {Partial<Record<"was" | "name" | "dsh" | "preset" | "api" | "baseURL" | "model" | "apiKeyEnv" | "key", string>>
 *   & {dropHeaders?: boolean}} Entry
 * @typedef {{shown: Describer, entry: Entry, edited?: boolean}} Row A describer as the page shows it, and as it will be sent.
 *
 * @typedef {{describer?: string, cause: string, remedy?: string}} Failure
 *
 * @typedef {object} Sighting
 * @property {string} id
 * @property {string} route
 * @property {string} seen
 * @property {string} text
 * @property {"model" | "ocr" | "note" | "failed"} method
 * @property {string} [describer]
 * @property {number} ms
 * @property {number} tokens
 * @property {boolean} cached
 * @property {boolean} cutOff
 * @property {Failure[]} [failures]
 *
 * @typedef {{images: string[], page?: number, describer: string, cached: boolean, cutOff: boolean, warning?: string, content: string}} Result
 *
 * @typedef {{element: HTMLElement, refresh: () => Promise<void>, every?: number}} View `every` is in milliseconds.
 */
export {};
