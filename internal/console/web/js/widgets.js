// The pieces that several views share.
/** @import { Child } from "./dom.js" */
/** @import { Check, Level } from "./types.js" */
import { messageOf } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { say, t } from "./words.js";

/**
 * Shows `backticks` as code.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", "", part) : part));

/** @param {Level} level */
export function mark(level) {
  const names = { ok: t("Fine"), note: t("Note"), warning: t("Warning"), fault: t("Fault") };
  return h("span", { className: `mark ${level}`, role: "img", ariaLabel: names[level] }, icon(level));
}

/** @param {{level: Level, subject?: string, address?: string, text: string, remedy?: string}} parts */
export function finding({ level, subject, address, text, remedy }) {
  return h("div", `finding ${level}`, mark(level),
    h("div", "",
      subject && h("p", "subject", h("strong", "", subject), address && h("span", "address", address)),
      h("p", subject ? "detail" : "", ...prose(text)),
      remedy && h("p", "remedy", ...prose(remedy))));
}

/** @param {Check} check */
export const checkFinding = (check) => finding({ ...check, text: say(check.textMessage), remedy: say(check.remedyMessage) });

/** @param {unknown} error */
export const trouble = (error) => h("div", { role: "alert" }, finding({ level: "fault", text: messageOf(error) }));

/** @param {string} text */
export const working = (text) => h("p", "working", h("span", "spinner"), text);

/**
 * A button that is busy until its action ends. It is not disabled, which would drop the focus.
 * @param {Child} label
 * @param {() => unknown} action
 * @param {{className?: string, id?: string, title?: string, ariaLabel?: string, disabled?: boolean, repeats?: boolean}} [properties]
 */
export function button(label, action, { repeats, ...properties } = {}) {
  const element = h("button", { type: "button", ...properties }, label);
  element.onclick = async (event) => {
    // The second click of a double click lands on whatever the first has moved under the pointer.
    if (element.ariaBusy || (event.detail > 1 && !repeats)) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(messageOf(error));
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {{id?: string, disabled?: boolean, repeats?: boolean}} [properties]
 */
export const iconButton = (name, label, action, properties) =>
  button(icon(name), action, { className: "quiet square", title: label, ariaLabel: label, ...properties });

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {...Child} hint
 */
export const field = (label, control, ...hint) =>
  h("label", "field", h("span", "", label), control, hint.some(Boolean) && h("small", "", ...hint));

/** @param {[value: string, label: string][]} choices */
export const options = (choices) => choices.map(([value, label]) => h("option", { value }, label));

/**
 * @param {string} title
 * @param {Child} aside
 * @param {...Child} content
 */
export const card = (title, aside, ...content) => h("section", "card", h("header", "", h("h2", "", title), aside), ...content);

/**
 * @param {string} title
 * @param {string} lead
 */
export const heading = (title, lead) => h("header", "heading", h("h1", { tabIndex: -1 }, title), h("p", "", lead));

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  fill(element, ...prose(text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 2000 + 50 * text.length);
}

/**
 * Opens a modal dialog, which removes itself when it closes.
 * @param {string} label
 * @param {string} className
 * @param {...Child} content
 */
export function modal(label, className, ...content) {
  const dialog = document.body.appendChild(h("dialog", { className, ariaLabel: label }, ...content));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} title
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(title, consequence, verb) {
  const dialog = modal(title, "", h("form", { method: "dialog" }, h("h2", "", title), h("p", "muted", consequence),
    h("footer", "", h("button", "", t("Cancel")), h("button", { className: "primary", value: "yes" }, verb))));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}
