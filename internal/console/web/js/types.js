// The shapes of the API's JSON. docs/console.md describes them.

/**
 * @typedef {"ok" | "note" | "warning" | "fault"} Level
 * @typedef {{message: string, code?: string, values?: Message[]}} Message
 * @typedef {{topic: string, level: Level, subject?: string, address?: string, textMessage: Message, remedyMessage?: Message}} Check
 * @typedef {Record<"images" | "hits" | "calls" | "failures" | "tokens" | "tokensSaved" | "msSaved", number>} Totals
 *
 * @typedef {object} Outlook
 * @property {string} route
 * @property {"ready" | "degraded" | "failing" | "closed"} state
 * @property {string} [address]
 * @property {Message} summary
 * @property {Message} reason
 * @property {{describer: string, at?: string, cause: Message, remedy?: Message}[]} [faults]
 *
 * @typedef {object} Status
 * @property {Outlook[]} routes
 * @property {boolean} hasHistory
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
 * @property {Message} [keySourceMessage]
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
 * @property {Describer[]} describersOff
 * @property {Describer[]} ofDSH
 * @property {Describer[]} found
 * @property {Describer[]} presets
 * @property {string[]} apis
 *
 * @typedef {Partial<Record<"was" | "name" | "dsh" | "preset" | "api" | "baseURL" | "model" | "apiKeyEnv" | "key", string>>
 *   & {dropHeaders?: boolean}} Entry
 * @typedef {{shown: Describer, entry: Entry, edited?: boolean}} Row A describer as the page shows it, and as it will be sent.
 *
 * @typedef {{describer?: string, causeMessage: Message, remedyMessage?: Message}} Failure
 * @typedef {{text: string, describer: string, created: string, question: boolean}} Answer
 *
 * @typedef {object} ImageRecord
 * @property {string} id
 * @property {string} [route]
 * @property {string} [seen]
 * @property {string} text
 * @property {"model" | "ocr" | "note" | "failed" | "none"} method
 * @property {string} [describer]
 * @property {number} ms
 * @property {number} tokens
 * @property {boolean} cached
 * @property {boolean} cutOff
 * @property {Failure[]} [failures]
 * @property {Answer[]} [answers]
 * @property {string[]} [pages]
 * @property {{base: string, size: number[], boxes: number[][]}} [difference]
 *
 * @typedef {{cursor: string, images: ImageRecord[], next?: string}} Activity
 * @typedef {{id: string, document?: string, route?: string, describer?: string, ms: number, queued: boolean, question: boolean}} Work
 *
 * @typedef {{describers: string[], maxFiles: number, maxFile: number, maxBody: number}} ScanOptions
 * @typedef {Partial<Record<"question" | "task" | "depth" | "describer" | "region", string>> & {images?: string[]}} Query
 *
 * @typedef {object} Result
 * @property {string[]} images
 * @property {number} [page]
 * @property {string} describer
 * @property {boolean} cached
 * @property {boolean} cutOff
 * @property {Message} [warningMessage]
 * @property {string} content
 * @property {number[]} [size]
 * @property {string} [colour]
 * @property {number} [opacity]
 * @property {number[]} [box]
 * @property {{box: number[]}[]} [boxes]
 * @property {{colour: string, share: number}[]} [palette]
 * @property {string} [id] a crop's
 *
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(opened: boolean) => Promise<void>} refresh `opened` is true when the view has just come into sight
 * @property {number} every milliseconds
 */
export {};
