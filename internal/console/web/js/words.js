// The page's language. English is the source, and the key of each phrasebook.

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

// The longest is tried first, as the least likely to match by chance.
const patterns = Object.entries(ofServer)
  .sort(([a], [b]) => b.length - a.length)
  .map(([english, translated]) => {
    const source = english.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/%s/g, "(.*?)");
    return { pattern: new RegExp(`^${source}$`), translated };
  });

/**
 * Translates a finished sentence of the server's. A service's own words stay as they are.
 * @param {string} sentence
 * @returns {string}
 */
export function said(sentence) {
  return sentence.replace(/.+/g, (line) => {
    for (const { pattern, translated } of patterns) {
      const match = pattern.exec(line);
      if (match) return sprintf(translated, match.slice(1).map(said));
    }
    return line;
  });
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

/** @param {string} iso */
export function moment(iso) {
  const date = new Date(iso);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

/** @returns {[string, string][]} */
export const depths = () => [["auto", t("Auto")], ["quick", t("Quick")], ["standard", t("Standard")], ["deep", t("Deep")]];
