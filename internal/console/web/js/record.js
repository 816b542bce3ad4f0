// One image of the history, with its text, its answers and its pages.
/** @import { Answer, ImageRecord } from "./types.js" */
import { call } from "./api.js";
import { fill, h, icon, onChange } from "./dom.js";
import { transcript } from "./transcript.js";
import { fractionsOf, Viewer } from "./viewer.js";
import { button, confirmed, finding, iconButton, modal, toast, trouble } from "./widgets.js";
import { count, duration, moment, routeName, say, t } from "./words.js";

/**
 * @param {string} id
 * @param {() => Promise<void>} changed
 */
export function record(id, changed) {
  const [facts, told, problem, answers, pages] = ["facts", "told", "problem", "answers", "pages"].map((name) => h("div", name));
  const picture = thumbnail(id);

  async function describeAgain() {
    const consequence = t("The new text replaces this one in every conversation that holds the image, so the provider's prefix cache is lost once.");
    if (!(await confirmed(t("Describe this image again?"), consequence, t("Describe again")))) return;
    fill(problem);
    await call("POST", `images/${id}/describe`).then(() => toast(t("Described again")), (error) => fill(problem, trouble(error)));
    await changed();
  }

  async function forget() {
    const consequence = t("The image and all that was said of it are deleted. If a conversation still holds it, it is described anew, and the provider's prefix cache is lost once.");
    if (!(await confirmed(t("Forget this image?"), consequence, t("Forget")))) return;
    await call("DELETE", `images/${id}`);
    await changed();
  }

  const actions = h("div", "actions", button(t("Describe again"), describeAgain, { className: "quiet again" }), button(t("Forget"), forget, { className: "quiet forget" }));
  const element = h("article", { className: "card pair", ariaLabel: id }, h("header", "", facts, actions), picture.element, h("div", "told", problem, told, answers), pages);
  // Every turn of a conversation changes the facts. Drawing the rest again would drop a selection.
  const [drawText, drawAnswers, drawPages] = [onChange(), onChange(), onChange()];

  /** @param {ImageRecord} image */
  function update(image) {
    const { text, method, failures = [], difference } = image;
    fill(facts, ...factsOf(image));
    drawText([text, failures], () => {
      const level = method === "ocr" ? "warning" : "fault";
      fill(told, ...failures.map((f) => finding({ level, subject: f.describer, text: t("Failed: %s", say(f.causeMessage)), remedy: say(f.remedyMessage) })),
        text ? transcript(text) : h("p", "muted", method === "failed" ? t("Nothing was sent to the model.") : t("It has no description.")));
      picture.mark(difference?.boxes.map((box) => fractionsOf(box, difference.size)) ?? []);
    });
    drawAnswers(image.answers, () => fill(answers, image.answers && answerList(image.answers)));
    drawPages(image.pages, () => fill(pages, image.pages && pageList(image.pages, changed)));
  }

  return { element, update };
}

/** @param {ImageRecord} image */
function factsOf(image) {
  const flaw = { model: "", none: "", ocr: t("Text only"), note: t("Not read"), failed: t("Request failed") }[image.method];
  const details = [image.seen && moment(image.seen), image.ms > 0 && duration(image.ms), image.tokens > 0 && t("%s tokens", count(image.tokens)), image.route && image.route !== "default" && routeName(image.route)];
  return [
    h("strong", "", image.describer || image.id),
    flaw && h("span", `badge ${image.method === "ocr" ? "warning" : "fault"}`, flaw),
    image.cutOff && h("span", "badge warning", t("Cut off")),
    image.difference && h("span", { className: "badge", title: t("Only the marked areas differ from %s, and only they were read.", image.difference.base) }, t("Changes only")),
    image.cached && image.method !== "note" && h("span", "badge", t("From the cache")),
    h("span", "muted", details.filter(Boolean).join(" · ")),
  ];
}

/** @param {Answer[]} answers */
const answerList = (answers) => h("details", "", h("summary", "", t("Answers and other texts: %s", answers.length)),
  ...answers.flatMap(({ question, describer, created, text }) => [
    h("p", "facts", h("strong", "", question ? t("An answer") : t("Another description")), h("span", "muted", `${describer} · ${moment(created)}`)),
    transcript(text),
  ]));

/**
 * A page is an image of its own, which is loaded when the list is opened.
 * @param {string[]} ids
 * @param {() => Promise<void>} changed
 */
function pageList(ids, changed) {
  const list = h("div", "stack");
  const details = h("details", "", h("summary", "", t("Pages that were looked at: %s", ids.length)), list);

  /** @param {string} id */
  async function page(id) {
    const card = record(id, () => Promise.all([draw(), changed()]).then());
    const draw = async () => card.update(await call("GET", `activity/${id}`));
    await draw();
    return card.element;
  }

  details.ontoggle = async () => void (details.open && fill(list, ...(await Promise.all(ids.map(page)).catch((error) => [trouble(error)]))));
  return details;
}

/** @param {string} id */
function thumbnail(id) {
  const viewer = new Viewer(id);
  const { image, element } = viewer;
  /** @type {number[][]} */
  let marks = [];
  Object.assign(image, { loading: "lazy", src: `api/images/${id}` });
  image.onerror = () => fill(element, h("p", "placeholder", icon("image"), t("No preview: it is a document, or is not kept")));
  // The thumbnail of a long page is too narrow to read.
  image.addEventListener("load", () => viewer.isLong && (image.src = `api/images/${id}?full`), { once: true });

  function enlarge() {
    const large = new Viewer(id);
    large.image.src = `api/images/${id}?full`;
    large.mark(marks);
    const dialog = modal(id, "lightbox", large.element, h("footer", "", large.controls(), iconButton("remove", t("Close"), () => dialog.close())));
    dialog.closedBy = "any";
  }

  viewer.surface.append(button("", enlarge, { className: "cover", title: t("Enlarge"), ariaLabel: t("Enlarge") }));
  return { element, mark: (/** @type {number[][]} */ boxes) => viewer.mark((marks = boxes)) };
}
