// Every image in the store, in pages, with search.
/** @import { Activity, View } from "./types.js" */
import { call } from "./api.js";
import { arrange, fill, h, icon } from "./dom.js";
import { record } from "./record.js";
import { highlight } from "./transcript.js";
import { button, confirmed, heading, toast } from "./widgets.js";
import { t } from "./words.js";

const pageSize = 20;

/**
 * @param {HTMLElement} work
 * @returns {View}
 */
export function activityView(work) {
  const search = h("input", { id: "search", type: "search", placeholder: t("Search the text of every image"), ariaLabel: t("Search the text of every image") });
  const [list, empty] = [h("div", "stack"), h("div", { className: "card empty", hidden: true })];
  const newer = button(t("Newer"), () => turnTo(trail.slice(0, -1)), { id: "newer", disabled: true });
  const older = button(t("Older"), () => turnTo([...trail, next]), { id: "older", disabled: true });
  const pager = h("div", { className: "actions pager", hidden: true }, newer, older);
  const cards = arrange(list, (id) => record(id, changed));
  /** Where each page began, up to the one that is shown. */
  let trail = [""];
  let [next, cursor, asked] = ["", "", 0];

  async function load() {
    const [mine, q] = [++asked, search.value.trim()];
    /** @type {Activity | null} */
    const news = await call("GET", `activity?${new URLSearchParams({ q, after: trail.at(-1) ?? "", limit: String(pageSize), cursor })}`);
    if (!news || mine !== asked) return;
    [cursor, next] = [news.cursor, news.next ?? ""];
    cards(news.images.map((image) => [image.id, image]));
    highlight(list, q);
    [newer.disabled, older.disabled] = [trail.length === 1, !next];
    pager.hidden = newer.disabled && older.disabled;
    empty.hidden = news.images.length > 0 || !pager.hidden;
    fill(empty, icon("image"), h("h2", "", q ? t("No image has these words") : t("No images yet")),
      h("p", "muted", q ? t("Every word must be in an image's text or in an answer about it.") : t("Paste a screenshot into your agent. It will appear here at once.")));
  }

  /** @param {string[]} pages */
  async function turnTo(pages) {
    [trail, cursor] = [pages, ""];
    await load();
    scrollTo(0, 0);
  }

  async function changed() {
    await load();
    if (!document.activeElement?.closest("main")) search.focus({ preventScroll: true }); // its card has gone
  }

  async function forgetAll() {
    const consequence = t("Every image and all that was said of it are deleted, for every user of this store. Those that a conversation still holds are described anew.");
    if (!(await confirmed(t("Forget every image?"), consequence, t("Forget everything")))) return;
    await call("DELETE", "images");
    toast(t("Every image is forgotten"));
    await turnTo([""]);
  }

  let typing = 0;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => turnTo([""]).catch((error) => toast(error.message)), 200);
  };

  return {
    element: h("div", "", heading(t("Activity"), t("Every image, newest first, beside the exact text that the model received.")),
      h("div", "stack", h("div", "toolbar", search, button(t("Forget everything"), forgetAll, { id: "forget-all" })), work, empty, list, pager)),
    // A search of Redis reads every text, so it is not repeated unasked.
    refresh: async (opened) => void (opened || !search.value.trim() ? await load() : await call("GET", "work")),
    every: 1000,
  };
}
