// The settings. Nothing is written until the user saves.
/** @import { Describer, Row, Settings, View } from "./types.js" */
/** @typedef {"mode" | "model" | "source" | "depth" | "language"} Plain */
import { call, Refused } from "./api.js";
import { editDescriber } from "./describer-form.js";
import { describerList } from "./describer-list.js";
import { fill, h, icon } from "./dom.js";
import { isChanged, listOf, rebased, rowOf } from "./rows.js";
import { tester } from "./tester.js";
import { button, card, field, finding, heading, options, toast, trouble } from "./widgets.js";
import { depths, t } from "./words.js";

const languages = ["English", "简体中文", "繁體中文", "日本語", "한국어", "Español", "Français", "Deutsch"];

/** @returns {View} */
export function settingsView() {
  const [body, problem, broken, meanwhile] = [h("div", "stack"), h("div", "problem"), h("div", "problem"), h("div", "problem")];
  const saveBar = h("div", { className: "save", hidden: true }, meanwhile, problem, h("span", "", t("You have unsaved changes.")),
    button(t("Discard"), () => start(saved), { id: "discard", className: "quiet" }), button(t("Save"), save, { id: "save", className: "primary" }));
  const title = heading(t("Settings"), t("Choose who describes images, and how."));
  /** @type {Settings} */
  let saved;
  /** @type {Record<Plain, string>} */
  let values;
  /** @type {Row[]} */
  let rows;
  /** True while the specified model is one that the page has filled in. */
  let modelIsGuess = false;
  let [lastControl, saves] = ["", 0];
  body.addEventListener("focusin", ({ target }) => (lastControl = /** @type {Element} */ (target).id));

  /** @param {Settings} settings */
  const plainOf = ({ mode, model, source, depth, language }) => ({ mode, model, source, depth, language });

  /** @param {Settings} settings */
  function start(settings) {
    const barHadFocus = saveBar.contains(document.activeElement);
    [saved, values, rows, modelIsGuess] = [settings, plainOf(settings), listOf(settings).map(rowOf), false];
    fill(meanwhile);
    draw();
    if (barHadFocus) (document.getElementById(lastControl) ?? title.querySelector("h1"))?.focus({ preventScroll: true });
  }

  /**
   * Takes in what the file says now, and keeps any draft on top of it.
   * @param {boolean} whole has it look at more than the file, such as for models
   */
  async function refresh(whole) {
    const before = saves;
    /** @type {Settings | null} */
    const now = await call("GET", whole || !saved ? "settings" : `settings?revision=${saved.revision}`).then((settings) => (fill(broken), settings), (error) => {
      if (!(error instanceof Refused) || error.status !== 409) throw error;
      if (!broken.textContent?.includes(error.message)) fill(broken, h("div", "card", trouble(error)));
      return null;
    });
    if (!now || before !== saves) return; // a reply from before a save would undo it
    if (!saved || saveBar.hidden) return start(now);
    if (now.revision !== saved.revision) fill(meanwhile, finding({ level: "warning", text: t("The file has changed meanwhile. Your changes are kept on top of it; look them over before you save.") }));
    [saved, values, rows] = [now, { ...plainOf(now), ...changedValues() }, rebased(rows, saved, now)];
    draw();
  }

  const changedValues = () => Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== saved[/** @type {Plain} */ (name)]));

  /** What differs from the saved settings, as the API takes it. */
  const changes = () => ({ ...changedValues(), ...(values.source === "list" && isChanged(rows, saved) && { describers: rows.map((row) => row.entry) }) });

  async function save() {
    saves++;
    try {
      start(await call("PATCH", "settings", { revision: saved.revision, ...changes() }).finally(() => saves++));
      toast(t("Saved, and in force"));
    } catch (error) {
      if (error instanceof Refused && error.status === 409) await refresh(true);
      else fill(problem, trouble(error));
    }
  }

  function showSaveBar() {
    saveBar.hidden = Object.keys(changes()).length === 0;
    fill(problem);
  }

  /** @param {Partial<typeof values>} change */
  function set(change) {
    Object.assign(values, change);
    // At any other time the user might not see that images would go elsewhere, so saving is refused instead.
    if (change.mode === "specified" && !nameable().includes(values.model) && !saved.fixed.model) [values.model, modelIsGuess] = [nameable()[0], true];
    if (change.model) modelIsGuess = false;
    draw();
  }

  /** The describers that specified mode could name. */
  const nameable = () => [...new Set([...(values.source === "list" ? rows.map((row) => row.shown) : []), ...saved.ofDSH].map((d) => d.name)), "ocr"];

  /** @param {{row?: Row, offer?: Describer}} what */
  async function edit(what) {
    const next = await editDescriber(() => saved, rows.filter((row) => row !== what.row).map((row) => row.shown.name), what);
    if (!next) return draw();
    const at = rows.findIndex((row) => row.shown.name === what.row?.shown.name); // a new revision makes new rows
    rows = at >= 0 ? rows.with(at, next) : [...rows, next];
    const specified = what.offer || (what.row ? what.row.shown.name === values.model : modelIsGuess && values.mode === "specified");
    set({ source: "list", ...(specified && { model: next.shown.name }) });
  }

  /** @param {string} setting */
  const fixed = (setting) => saved.fixed[setting] && h("span", "badge", icon("lock"), t("Fixed by %s", saved.fixed[setting]));

  /**
   * @param {Plain} name
   * @param {string} setting
   * @param {[value: string, title: string, detail: string][]} choices
   */
  const radios = (name, setting, choices) => h("div", { className: "choices", role: "radiogroup" }, ...choices.map(([value, title, detail]) =>
    h("label", "",
      h("input", { type: "radio", name, id: `${name}-${value}`, checked: values[name] === value, disabled: setting in saved.fixed, onchange: () => set({ [name]: value }) }),
      h("strong", "", title), h("span", "muted", detail))));

  function picker() {
    const names = [...new Set([...nameable(), values.model])];
    const found = saved.fixed.describers ? [] : saved.found.filter((d) => !names.includes(d.name));
    const select = h("select", { id: "specified", disabled: "model" in saved.fixed },
      ...options(names.map((name) => [name, name === "ocr" ? t("OCR, on this machine") : name])),
      found.length > 0 && h("optgroup", { label: t("Add to my list and use") }, ...options(found.map((d) => [d.name, d.name]))));
    select.value = values.model;
    select.onchange = () => {
      const offer = found.find((d) => d.name === select.value);
      if (offer) edit({ offer });
      else set({ model: select.value });
    };
    // A listed describer has its buttons in the list.
    const test = saved.ofDSH.some((d) => d.name === values.model) && tester(() => ({ name: values.model }));
    return h("div", "picker", field(t("The one describer"), select, fixed("model")), test && h("div", "actions", ...test.buttons), test && test.outcome);
  }

  /** What leaving the saved source would mean. */
  function consequence() {
    const keepsList = saved.source === "list" && t("Your list is kept, with its keys, and can be switched on again.");
    const reachesClouds = values.source === "discover" && t("Images may then go to cloud services.");
    const endsDiscovery = saved.source === "discover" && values.source === "list" && t("Auto mode will stop finding models by itself, and use only this list.");
    const text = [keepsList, reachesClouds, endsDiscovery].filter(Boolean).join(" ");
    return values.source !== saved.source && text && finding({ level: "warning", text });
  }

  function wording() {
    const language = h("input", { id: "description-language", value: values.language, disabled: "language" in saved.fixed });
    language.setAttribute("list", "languages");
    language.oninput = () => {
      values.language = language.value;
      showSaveBar();
    };
    const depth = h("select", { id: "depth", disabled: "depth" in saved.fixed, onchange: () => set({ depth: depth.value }) }, ...options(depths()));
    depth.value = values.depth;
    return h("div", "two even",
      field(t("Language"), language, fixed("language") || t("Text in an image is always copied as it is.")),
      field(t("Depth"), depth, fixed("depth") || t("Auto looks deeper only at a complex image.")),
      h("datalist", { id: "languages" }, ...languages.map((value) => h("option", { value }))));
  }

  /** @param {Row[]} next */
  function arrange(next) {
    rows = next;
    draw();
    if (!body.contains(document.activeElement)) document.getElementById("add")?.focus(); // its row has gone
  }

  function draw() {
    const add = button(t("Add a describer"), () => edit({}), { id: "add", disabled: "describers" in saved.fixed });
    add.prepend(icon("plus"));
    fill(body,
      card(t("Mode"), fixed("mode"),
        radios("mode", "mode", [
          ["auto", t("Auto"), t("Tries each describer in turn, and OCR last. The request goes on even if all fail.")],
          ["specified", t("Specified"), t("Uses one describer and no other. If it fails, the request fails and says why.")],
        ]),
        values.mode === "specified" && picker()),
      card(t("Describers"), fixed("describers"),
        radios("source", "describers", [
          ["discover", t("Find them for me"), t("DSH's vision models, the provider's own, then a local Ollama. Images may go to the cloud.")],
          ["list", t("Only my list"), t("The describers that you add, in your order. No other model is tried.")],
          ["ocr", t("None: OCR alone"), t("Auto mode reads only an image's text, on this machine.")],
        ]),
        consequence(),
        values.source === "list" && describerList(saved, rows, { edit: (row) => edit({ row }), arrange }),
        values.source !== "list" && saved.describersOff.length > 0 && h("p", "muted off", t("Switched off: %s", saved.describersOff.map((d) => d.name).join(", "))),
        h("div", "actions", add)),
      card(t("Descriptions"), h("span", "muted", t("For new images only")), wording()),
      h("p", "muted footnote", t("Saved in %s, which holds the other settings too.", saved.file)));
    showSaveBar();
  }

  addEventListener("beforeunload", (event) => saveBar.hidden || event.preventDefault());
  return { element: h("div", "", title, h("div", "stack", broken, body), saveBar), refresh, every: 1000 };
}
