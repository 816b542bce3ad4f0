// Trying images: pasted, dropped or chosen.
/** @import { Settings, View } from "./types.js" */
import { call } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { Specimen } from "./specimen.js";
import { button, field, heading, options, toast } from "./widgets.js";
import { depths, t } from "./words.js";

const maxFiles = 8;

/** @returns {View} */
export function scanView() {
  /** @type {Specimen[]} */
  let specimens = [];
  const list = h("div", "stack");
  const question = h("input", { id: "question", placeholder: t("Leave empty to see what the agent would be told") });
  const task = h("select", { id: "task" }, ...options([
    ["glance", t("Describe")], ["ocr", t("Transcribe the text")], ["region", t("Describe a region")], ["compare", t("Compare the images")],
    ["custom", t("Answer the question")], ["slide_review", t("Review a slide")], ["figure_semantics", t("Explain a figure")],
    ["caption_grounding", t("Check a caption")], ["flowchart_extract", t("Extract a flowchart")],
  ]));
  const depth = h("select", { id: "scan-depth" }, ...options([["", t("As in the settings")], ...depths()]));
  const describer = h("select", { id: "scan-describer" }, ...options([["", t("As in the settings")]]));
  const run = button(t("Scan"), scan, { id: "run", className: "primary", disabled: true });
  question.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && run.click());

  const chooser = h("input", { type: "file", multiple: true, className: "unseen" });
  chooser.onchange = () => {
    add(chooser.files);
    chooser.value = "";
  };
  const dropZone = h("label", "drop", chooser, icon("image"), h("strong", "", t("Paste, drop or choose images")), h("span", "muted", t("Screenshots, photos, PDFs and slides")));
  const element = h("div", "", heading(t("Scan"), t("Try an image, ask about it, or look closely at one part.")), h("div", "stack",
    h("div", "card query", field(t("Question"), question), field(t("Task"), task), field(t("Depth"), depth), field(t("Describer"), describer), run), list, dropZone));

  /** @param {FileList | null | undefined} files */
  function add(files) {
    if (!files?.length) return;
    const room = maxFiles - specimens.length;
    if (files.length > room) toast(t("At most %s files can be scanned at a time.", maxFiles));
    for (const file of [...files].slice(0, room)) {
      const specimen = new Specimen(file, () => show(specimens.filter((other) => other !== specimen)));
      show([...specimens, specimen]);
    }
    location.hash = "scan";
  }

  /** @param {Specimen[]} next */
  function show(next) {
    specimens = next;
    fill(list, ...specimens.map((specimen) => specimen.element));
    run.disabled = specimens.length === 0;
    dropZone.classList.toggle("slim", specimens.length > 0);
  }

  async function scan() {
    const query = { question: question.value, task: task.value, depth: depth.value, describer: describer.value };
    if (task.value === "compare") await specimens[0].scan(query, specimens.slice(1));
    else await Promise.all(specimens.map((specimen) => specimen.scan(query)));
  }

  // An image is welcome on any view. Left to itself, the browser would leave the page to show it.
  addEventListener("paste", (event) => add(event.clipboardData?.files));
  addEventListener("dragleave", () => dropZone.classList.remove("over"));
  addEventListener("dragover", (event) => {
    if (dropZone.classList.toggle("over", event.dataTransfer?.types.includes("Files"))) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    dropZone.classList.remove("over");
    add(event.dataTransfer?.files);
  });

  async function refresh() {
    /** @type {Settings | null} */
    const settings = await call("GET", "settings").catch(() => null); // scanning works on the last good ones
    const chosen = describer.value;
    const own = settings?.source === "discover" ? settings.found : settings?.describers ?? [];
    const names = settings?.mode === "auto" ? [...new Set([...own, ...settings.ofDSH].map((d) => d.name)), "ocr"] : [];
    fill(describer, describer.options[0], ...options(names.map((name) => [name, name === "ocr" ? "OCR" : name])));
    describer.value = names.includes(chosen) ? chosen : "";
  }

  return { element, refresh };
}
