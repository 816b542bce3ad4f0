// The dialog in which one describer is added or edited.
/** @import { Describer, Entry, Row, Settings } from "./types.js" */
import { call, Refused } from "./api.js";
import { fill, h } from "./dom.js";
import { carriedOver, listOf } from "./rows.js";
import { tester } from "./tester.js";
import { button, field, modal, options, prose, trouble } from "./widgets.js";
import { say, t } from "./words.js";

/** @type {Describer} */
const custom = { name: "", api: "openai", baseURL: "", model: "", apiKeyEnv: "", keySource: "" };

/** @param {{baseURL: string, api: string}} describer */
const placeOf = ({ baseURL, api }) => (URL.canParse(baseURL) ? new URL(baseURL).origin : api);

/**
 * Says which describers go on with the key that one of them is about to replace, if any do.
 * @param {Settings} settings
 * @param {string} [name]
 */
export function oldKeyNote(settings, name) {
  const keyName = listOf(settings).find((d) => d.name === name)?.apiKeyEnv;
  const others = listOf(settings).filter((d) => keyName && d.apiKeyEnv === keyName && d.name !== name).map((d) => d.name);
  return others.length > 0 ? t("The new key is for this describer alone. These keep the old one until you enter it there too: %s.", others.join(", ")) : "";
}

/**
 * @param {() => Settings} latest the saved settings, which may change while the dialog is open
 * @param {string[]} taken the names of the other describers
 * @param {{row?: Row, offer?: Describer}} start the row to edit, or else what to suggest adding
 * @returns {Promise<Row | null>}
 */
export function editDescriber(latest, taken, { row, offer }) {
  const settings = latest();
  const offers = [...settings.presets, custom, ...settings.found, ...settings.ofDSH];
  const saved = listOf(settings).find((d) => d.name === row?.entry.was);
  /** What the fields are compared with: the saved describer, or the chosen service. */
  let base = saved ?? row?.shown ?? offer ?? offers[0];

  /** @type {(label: string, group: Describer[]) => false | HTMLElement} */
  const group = (label, members) => members.length > 0 && h("optgroup", { label },
    ...options(members.map((d) => [String(offers.indexOf(d)), d === custom ? t("Another service…") : d.label ?? d.name])));
  const service = h("select", { id: "service" }, group(t("Services"), [...settings.presets, custom]), group(t("Already known"), [...settings.found, ...settings.ofDSH]));
  const name = h("input", { id: "name", required: true, spellcheck: false });
  const api = h("select", { id: "api" }, ...options(settings.apis.map((value) => [value, value])));
  const baseURL = h("input", { id: "base-url", inputMode: "url", spellcheck: false });
  const model = h("input", { id: "model", spellcheck: false });
  const key = h("input", { id: "key", type: "password", autocomplete: "off", value: row?.entry.key ?? "" });
  const [noKey, dropHeaders] = [row?.entry.key === "", row?.entry.dropHeaders].map((on) => h("input", { type: "checkbox", checked: on }));
  const keyHint = h("span");
  /** @type {Map<string, {input: HTMLInputElement, problem: HTMLElement}>} */
  const problems = new Map();
  /** @type {(label: string, setting: string, input: HTMLInputElement) => HTMLElement} */
  const checked = (label, setting, input) => {
    const problem = h("span", { className: "invalid", role: "alert" });
    problems.set(setting, { input, problem });
    return field(label, input, problem);
  };
  const parts = {
    address: h("div", "two", field(t("Protocol"), api), checked(t("Base URL"), "baseURL", baseURL)),
    model: checked(t("Model"), "model", model),
    key: field(t("API key"), key, keyHint),
    noKey: h("label", "tick", noKey, t("This address needs no key")),
    dropHeaders: h("label", "tick", dropHeaders, t("Remove its saved headers, which cannot go to another host")),
  };

  const place = () => placeOf({ baseURL: baseURL.value, api: api.value });
  const moved = () => !base.dsh && place() !== placeOf(base);
  /** The describer whose key serves if none is entered. */
  const keyHolder = () => (!moved() && base.keySource ? base : !saved && !base.dsh ? listOf(settings).find((d) => d.keySource && placeOf(d) === place()) : undefined);

  /** @param {Describer} describer */
  function load(describer) {
    let unique = describer.name;
    for (let n = 2; taken.includes(unique); n++) unique = `${describer.name}-${n}`;
    [name.value, api.value, baseURL.value, model.value] = [unique, describer.api, describer.baseURL, describer.model];
    adapt();
  }

  function adapt() {
    const [holder, findsAddress] = [keyHolder(), ["gemini", "ollama", "copilot", "antigravity"].includes(api.value)];
    const leavesKey = moved() && base.apiKeyEnv !== "" && !holder;
    name.setCustomValidity(taken.includes(name.value.trim()) ? t("Another describer has this name.") : "");
    parts.address.hidden = parts.model.hidden = Boolean(base.dsh);
    baseURL.required = !base.dsh && !findsAddress;
    baseURL.placeholder = findsAddress ? t("The usual address") : "https://…/v1";
    model.required = !base.dsh && !["ollama", "antigravity"].includes(api.value);
    model.placeholder = model.required ? "" : t("Chosen automatically");
    parts.noKey.hidden = !leavesKey;
    parts.dropHeaders.hidden = !(moved() && base.hasHeaders);
    parts.key.hidden = api.value === "antigravity";
    key.required = leavesKey && !noKey.checked && !parts.key.hidden;
    key.placeholder = holder ? t("Leave empty to keep using it") : "";
    const keyNote = key.value && oldKeyNote(settings, saved?.name);
    fill(keyHint, ...prose(
      keyNote ? keyNote
      : holder ? t("`%s` is set, from %s.", holder.apiKeyEnv, say(holder.keySourceMessage))
      : leavesKey ? t("A saved key never goes to a new address. Enter the key for this one.")
      : api.value === "copilot" ? t("Leave it empty, and run `dsh-vision login copilot`.")
      : t("It is kept in a private file on this machine, and never shown again.")));
  }

  /** @returns {Row} */
  function result() {
    // A preset sends its service's own parameters, which another address may refuse.
    const leavesPreset = moved() && Boolean(base.preset);
    const shown = { ...base, preset: leavesPreset ? "" : base.preset, name: name.value.trim(), api: api.value, baseURL: baseURL.value.trim(), model: model.value.trim() };
    const preset = settings.presets.find((d) => d.preset && d.preset === shown.preset);
    /** @type {Entry} */
    const entry = saved ? { was: saved.name, ...(leavesPreset && { preset: "" }) } : { dsh: base.dsh, preset: shown.preset };
    // Only what differs is written, so that the rest goes on following its preset.
    const follows = leavesPreset ? undefined : saved ?? preset;
    for (const part of /** @type {const} */ (["name", "api", "baseURL", "model"])) {
      if (shown[part] !== follows?.[part] && (part === "name" || !base.dsh)) entry[part] = shown[part];
    }
    // A key is for the address that is shown, even if the file gives another by the time that it is saved.
    if (saved && !base.dsh && key.value.trim()) Object.assign(entry, { api: shown.api, baseURL: shown.baseURL });
    const holder = keyHolder();
    if (key.value.trim()) entry.key = key.value;
    else if (noKey.checked && !parts.noKey.hidden) entry.key = "";
    else if (holder && !saved && !base.dsh && holder.apiKeyEnv !== preset?.apiKeyEnv) entry.apiKeyEnv = holder.apiKeyEnv;
    if (dropHeaders.checked && !parts.dropHeaders.hidden) entry.dropHeaders = true;
    if (holder) Object.assign(shown, { apiKeyEnv: holder.apiKeyEnv, keySource: holder.keySource });
    return { shown, entry, edited: true };
  }

  const subject = () => ({ revision: latest().revision, draft: carriedOver(result(), latest()).entry });

  /**
   * Shows a fault beside its field, or else returns it.
   * @param {unknown} error
   */
  function refused(error) {
    const faulty = error instanceof Refused && problems.get(error.setting.split(".").at(-1) ?? "");
    if (!faulty) return trouble(error);
    fill(faulty.problem, ...prose(error.problem));
    faulty.input.ariaInvalid = "true";
    faulty.input.focus();
    return null;
  }

  function edited() {
    clear();
    for (const { input, problem } of problems.values()) {
      input.ariaInvalid = null;
      fill(problem);
    }
    adapt();
  }

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    await call("POST", "check", subject()).then(() => dialog.close("yes"), (error) => fill(outcome, refused(error)));
  }

  const title = row ? t("Edit %s", row.shown.name) : t("Add a describer");
  const { buttons, outcome, clear } = tester(() => (form.reportValidity() ? subject() : null), { refused });
  const form = h("form", { oninput: edited, onsubmit: submit },
    h("h2", "", title), h("div", "two even", !row && field(t("Service"), service), checked(t("Name"), "name", name)), ...Object.values(parts), outcome,
    h("footer", "", h("div", "actions", ...buttons), button(t("Cancel"), () => dialog.close(), { className: "quiet" }),
      h("button", "primary", row ? t("Done") : t("Add"))));
  service.value = String(offers.indexOf(base));
  service.onchange = () => {
    key.value = ""; // it was typed for another service
    load((base = offers[Number(service.value)]));
    edited();
  };
  load(row?.shown ?? base);
  const dialog = modal(title, "wide", form);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes" ? carriedOver(result(), latest()) : null)));
}
