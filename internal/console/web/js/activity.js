// Each recent image, beside the text that the model received.
/** @import { Sighting, View } from "./types.js" */
import { call } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { button, confirmed, finding, heading, modal, toast, transcript, trouble } from "./widgets.js";
import { count, duration, moment, t } from "./words.js";

/** @returns {View} */
export function activityView() {
  const list = h("div", "stack");
  const empty = h("div", { className: "card empty", hidden: true }, icon("image"), h("h2", "", t("No images yet")),
    h("p", "muted", t("Paste a screenshot into your agent. It will appear here at once.")));
  /** @type {Map<string, ReturnType<typeof entry>>} */
  const entries = new Map();
  let cursor = "";

  // Entries stay in place, so that a new image does not take the focus or a selection away.
  async function refresh() {
    /** @type {{cursor: string, images: Sighting[]} | null} */
    const news = await call("GET", `activity?cursor=${cursor}`);
    if (!news) return;
    cursor = news.cursor;
    for (const [id, { element }] of entries) {
      if (news.images.some((image) => image.id === id)) continue;
      element.remove();
      entries.delete(id);
    }
    news.images.forEach((image, i) => {
      const shown = entries.get(image.id) ?? entry(image.id, refresh);
      entries.set(image.id, shown);
      shown.update(image);
      if (list.children[i] !== shown.element) list.insertBefore(shown.element, list.children[i] ?? null);
    });
    empty.hidden = entries.size > 0;
  }

  return { element: h("div", "", heading(t("Activity"), t("Each recent image, beside the exact text that the model received.")), empty, list), refresh, every: 1000 };
}

/**
 * @param {string} id
 * @param {() => Promise<void>} refresh
 */
function entry(id, refresh) {
  const [facts, told, problem] = [h("div", "facts"), h("div", "told"), h("div", "problem")];

  async function describeAgain() {
    const consequence = t("The new text replaces this one in every conversation that holds the image, so the provider's prefix cache is lost once.");
    if (!(await confirmed(t("Describe this image again?"), consequence, t("Describe again")))) return;
    fill(problem);
    await call("POST", `images/${id}/describe`).then(() => toast(t("Described again")), (error) => fill(problem, trouble(error)));
    await refresh();
  }

  async function forget() {
    const consequence = t("The image and all that was said of it are deleted. If a conversation still holds it, it is described anew, and the provider's prefix cache is lost once.");
    if (!(await confirmed(t("Forget this image?"), consequence, t("Forget")))) return;
    await call("DELETE", `images/${id}`);
    await refresh();
  }

  const actions = h("div", "actions", button(t("Describe again"), describeAgain, { className: "quiet again" }), button(t("Forget"), forget, { className: "quiet forget" }));
  const element = h("article", { className: "card pair", ariaLabel: id }, h("header", "", facts, actions), thumbnail(id), h("div", "", problem, told));
  let drawn = "";

  /** @param {Sighting} image */
  function update(image) {
    if (drawn === (drawn = JSON.stringify(image))) return;
    const stand = { model: "", ocr: t("Text only"), note: t("Not read"), failed: t("Request failed") }[image.method];
    const details = [moment(image.seen), image.ms > 0 && duration(image.ms), image.tokens > 0 && t("%s tokens", count(image.tokens)), image.route !== "default" && image.route];
    fill(facts, h("strong", "", image.describer || id),
      stand && h("span", `badge ${image.method === "ocr" ? "warning" : "fault"}`, stand),
      image.cutOff && h("span", "badge warning", t("Cut off")),
      image.cached && image.method !== "note" && h("span", "badge", t("From the cache")),
      h("span", "muted", details.filter(Boolean).join(" · ")));
    fill(told,
      ...(image.failures ?? []).map((failure) => finding({ level: image.method === "ocr" ? "warning" : "fault", subject: failure.describer, text: `Failed: ${failure.cause}`, remedy: failure.remedy })),
      image.text ? transcript(image.text) : h("p", "muted", t("Nothing was sent to the model.")));
  }

  return { element, update };
}

/** @param {string} id */
function thumbnail(id) {
  const image = h("img", { loading: "lazy", alt: id, src: `api/images/${id}` });
  const enlarge = () => {
    const dialog = modal(id, "lightbox", h("img", { alt: id, src: `api/images/${id}?large` }));
    dialog.onclick = () => dialog.close();
  };
  const frame = h("div", "picture", button(image, enlarge, { className: "bare", title: t("Enlarge") }));
  image.onerror = () => fill(frame, h("p", "placeholder", icon("image"), t("No preview: it is a document, or is not kept")));
  return frame;
}
