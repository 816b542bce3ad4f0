// The page's language. Its own words are translated by their English, and the server's by their codes.
/** @import { Message } from "./types.js" */

const chosen = localStorage.getItem("language") ?? navigator.languages.find((tag) => /^(en|zh)\b/.test(tag));
export const language = chosen?.startsWith("zh") ? "zh-CN" : "en";

/** @type {(name: string) => Promise<Record<string, string>>} */
const phrasebook = async (name) => (language === "en" ? {} : (await fetch(`zh/${name}.json`)).json());
const [ofPage, ofServer] = await Promise.all([phrasebook("page"), phrasebook("server")]);

/**
 * Fills in each %s in turn. A translation may instead number them, from %1.
 * @param {string} format
 * @param {(string | number)[]} values
 */
function sprintf(format, values) {
  let next = 0;
  return format.replace(/%([s1-9])/g, (_, which) => String(values[which === "s" ? next++ : which - 1]));
}

/**
 * Translates the page's own words.
 * @param {string} english
 * @param {...(string | number)} values
 */
export const t = (english, ...values) => sprintf(ofPage[english] ?? english, values);

/**
 * Translates a message of the server's. A service's own words have no code, and stay as they are.
 * @param {Message} [message]
 * @returns {string}
 */
export function say({ message, code, values = [] } = { message: "" }) {
  if (code) return code in ofServer ? sprintf(ofServer[code], values.map(say)) : message;
  return values.length > 0 ? values.map(say).join("") : message;
}

export function switchLanguage() {
  localStorage.setItem("language", language === "en" ? "zh-CN" : "en");
  location.reload();
}

/** @param {number} value */
export const count = (value) => value.toLocaleString(language, value < 100_000 ? {} : { notation: "compact" });

/** @param {number} ms */
export function duration(ms) {
  if (ms > 0 && ms < 1000) return t("%s ms", Math.round(ms));
  if (ms < 120_000) return t("%s s", +(ms / 1000).toFixed(1));
  return ms < 7_200_000 ? t("%s min", Math.round(ms / 60_000)) : t("%s h", +(ms / 3_600_000).toFixed(1));
}

/** @param {number} ms so far, for a clock that is running */
export const seconds = (ms) => t("%s s", Math.floor(ms / 1000));

/** @param {number} bytes */
export const size = (bytes) => (bytes < 2 ** 20 ? `${Math.round(bytes / 2 ** 10)} KiB` : `${+(bytes / 2 ** 20).toFixed(1)} MiB`);

/** @param {string} [route] */
export const routeName = (route) => (route ? t("Route %s", route) : t("Commands, the tool and Scan"));

/** @param {string} name */
export const describerName = (name) => (name === "ocr" ? "OCR" : name);

/** @param {string} iso */
export function moment(iso) {
  const date = new Date(iso);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

/** @returns {[string, string][]} */
export const depths = () => [["auto", t("Auto")], ["quick", t("Quick")], ["standard", t("Standard")], ["deep", t("Deep")]];
