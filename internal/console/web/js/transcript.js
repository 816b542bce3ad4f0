// Texts as a model gets them.
import { h } from "./dom.js";
import { iconButton, toast } from "./widgets.js";
import { t } from "./words.js";

// The server escapes a closing tag inside a frame, so the first one ends it.
const frame = /(<image_content .*?\n\n)(.*?)(\n<\/image_content>)/gs;

/** @param {string} text */
export const unframed = (text) => text.replace(frame, "$2");

/**
 * Shows a text with its frames dimmed. Copy leaves them out.
 * @param {string} text
 */
export function transcript(text) {
  // Splitting gives, for each frame: what is before it, its heading, its content and its end.
  const parts = text.split(frame).map((part, i) => (i % 2 ? h("span", "frame", part) : part));
  const copy = iconButton("copy", t("Copy"), () => navigator.clipboard.writeText(unframed(text)).then(() => toast(t("Copied"))));
  return h("div", "transcript", h("pre", { tabIndex: 0 }, ...parts), copy);
}

/**
 * Marks the words of a search in the transcripts below an element, and brings the first in each into view.
 * @param {Element} root
 * @param {string} query
 */
export function highlight(root, query) {
  const words = query.match(/\S+/g)?.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const [pattern, found] = [new RegExp(words?.join("|") ?? "", "gi"), new Highlight()];
  for (const pre of words ? root.querySelectorAll("pre") : []) {
    const ranges = [...pre.childNodes].filter((node) => node instanceof Text).flatMap((node) =>
      [...node.data.matchAll(pattern)].map(({ index, 0: word }) => {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        found.add(range);
        return range;
      }));
    if (ranges.length === 0) continue;
    pre.closest("details")?.setAttribute("open", "");
    pre.scrollTop += ranges[0].getBoundingClientRect().top - pre.getBoundingClientRect().top - pre.clientHeight / 2;
  }
  CSS.highlights.set("found", found);
}
