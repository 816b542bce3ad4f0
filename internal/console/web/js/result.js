// What a scan has found.
/** @import { Result } from "./types.js" */
import { h } from "./dom.js";
import { transcript, unframed } from "./transcript.js";
import { finding } from "./widgets.js";
import { duration, say, t } from "./words.js";

/**
 * All pages of a document are one text, so that they are copied together.
 * @param {Result[]} results
 * @param {number} ms
 */
export function resultParts(results, ms) {
  const [{ palette, id }] = results;
  const warnings = new Set(results.flatMap((result) => say(result.warningMessage) || []));
  /** @param {Result} result */
  const underItsPage = ({ page, content }) => (page && !unframed(content).startsWith("## Page ") ? `## Page ${page}\n${content}` : content);
  return [
    h("div", "facts", h("strong", "", [...new Set(results.map((result) => result.describer))].join(", ")),
      results.every((result) => result.cached) && h("span", "badge", t("From the cache")),
      results.some((result) => result.cutOff) && h("span", "badge warning", t("Cut off")),
      h("span", "muted", duration(ms))),
    ...[...warnings].map((text) => finding({ level: "warning", text })),
    palette && h("div", "facts palette", ...palette.map(({ colour, share }) => h("span", "facts", swatch(colour), h("span", "muted", `${+(share * 100).toPrecision(2)}%`)))),
    id && results.length === 1 && h("a", { className: "crop", href: `api/images/${id}?full`, download: id }, h("img", { alt: id, src: `api/images/${id}` }), t("Save the crop")),
    transcript(results.map(underItsPage).join("\n\n")),
  ];
}

/** @param {Result} result of measuring at a point */
export const pointParts = ({ colour = "", opacity, box = [] }) => [
  swatch(colour),
  opacity !== undefined && h("span", "muted", t("Opacity %s", opacity)),
  h("span", "muted", t("Its element: %s × %s at %s, %s", box[2], box[3], box[0], box[1])),
];

/** @param {string} colour */
function swatch(colour) {
  const chip = h("span", "chip");
  chip.style.backgroundColor = colour;
  return h("code", "swatch", chip, colour);
}
