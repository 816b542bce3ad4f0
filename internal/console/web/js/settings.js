// The settings. Nothing is written until the user saves.
/** @import { Describer, Row, Settings, View } from "./types.js" */
/** @typedef {"mode" | "model" | "source" | "depth" | "language"} Plain */
import { call, Refused } from "./api.js";
import { editDescriber } from "./describer-form.js";
import { describerList } from "./describer-list.js";
import { fill, h, icon } from "./dom.js";
import { tester } from "./tester.js";
import { button, card, field, finding, heading, options, toast, trouble } from "./widgets.js";
import { depths, t } from "./words.js";

const languages = ["English", "简体中文", "繁體中文", "日本語", "한국어", "Español", "Français", "Deutsch"];

/** @returns {View} */
export function settingsView() {
  const [body, problem] = [h("div", "stack"), h("div", "problem")];
  const saveBar = h("div", { className: "save", hidden: true }, problem, h("span", "", t("You have unsaved changes.")),
    button(t("Discard"), load, { id: "discard", className: "quiet" }), button(t("Save"), save, { id: "save", className: "primary" }));
  /** @type {Settings} */
  let saved;
  /** @type {Record<Plain, string>} */
  let values;
  /** @type {Row[]} */
  let rows;

  /** @param {Settings} settings */
  function start(settings) {
    const { mode, model, source, depth, language, describers } = (saved = settings);
    values = { mode, model, source, depth, language };
    rows = describers.map((shown) => ({ shown, entry: { was: shown.name } }));
    draw();
  }

  async function load() {
    try {
      start(await call("GET", "settings"));
    } catch (error) {
      if (!(error instanceof Refused) || error.status !== 409) throw error;
      fill(body, h("div", "card", trouble(error)));
      saveBar.hidden = true;
    }
  }

  /** What differs from the saved settings, as the API takes it. */
  function changes() {
    const changed = Object.entries(values).filter(([name, value]) => value !== saved[/** @type {Plain} */ (name)]);
    const same = rows.length === saved.describers.length && rows.every((row, i) => !row.edited && row.shown === saved.describers[i]);
    return { ...Object.fromEntries(changed), ...(values.source === "list" && !same && { describers: rows.map((row) => row.entry) }) };
  }

  async function save() {
    try {
      start(await call("PATCH", "settings", { revision: saved.revision, ...changes() }));
      toast(t("Saved, and in force"));
    } catch (error) {
      fill(problem, trouble(error));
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
    if (change.mode === "specified" && !nameable().includes(values.model) && !saved.fixed.model) values.model = nameable()[0];
    draw();
  }

  /** The describers that specified mode could name. */
  const nameable = () => [...new Set([...(values.source === "list" ? rows.map((row) => row.shown) : []), ...saved.ofDSH].map((d) => d.name)), "ocr"];

  /** @param {{row?: Row, offer?: Describer}} what */
  async function edit(what) {
    const next = await editDescriber(saved, rows.filter((row) => row !== what.row).map((row) => row.shown.name), what);
    if (!next) return draw();
    rows = what.row ? rows.with(rows.indexOf(what.row), next) : [...rows, next];
    const specified = what.offer || what.row?.shown.name === values.model;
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
    const dropsList = saved.source === "list" && t("Saving removes your list of describers.");
    const reachesClouds = values.source === "discover" && t("Images may then go to cloud services.");
    const endsDiscovery = saved.source === "discover" && values.source === "list" && t("Auto mode will stop finding models by itself, and use only this list.");
    const text = [dropsList, reachesClouds, endsDiscovery].filter(Boolean).join(" ");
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
        values.source === "list" && describerList(saved, rows, { edit: (row) => edit({ row }), arrange: (next) => ((rows = next), set({})) }),
        h("div", "actions", add)),
      card(t("Descriptions"), h("span", "muted", t("For new images only")), wording()),
      h("p", "muted footnote", t("Saved in %s, which holds the other settings too.", saved.file)));
    showSaveBar();
  }

  addEventListener("beforeunload", (event) => saveBar.hidden || event.preventDefault());
  return {
    element: h("div", "", heading(t("Settings"), t("Choose who describes images, and how.")), body, saveBar),
    // A dialog or an unsaved change belongs to the revision that it began from.
    refresh: async () => void (saveBar.hidden && !document.querySelector("dialog") && (await load())),
  };
}
