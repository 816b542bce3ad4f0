// Trying images: pasted, dropped or chosen.
/** @import { ScanOptions, View } from "./types.js" */
import { call } from "./api.js";
import { fill, h, icon, onChange } from "./dom.js";
import { Specimen } from "./specimen.js";
import { button, field, heading, options, toast } from "./widgets.js";
import { depths, describerName, size, t } from "./words.js";

/** @returns {View} */
export function scanView() {
  /** @type {Specimen[]} */
  let specimens = [];
  /** @type {ScanOptions | undefined} */
  let allowed;
  const list = h("div", "stack");
  const usualPlaceholder = t("Leave empty to see what the agent would be told");
  const question = h("input", { id: "question", placeholder: usualPlaceholder });
  const task = h("select", { id: "task" }, ...options([
    ["glance", t("Describe")], ["ocr", t("Transcribe the text")], ["region", t("Describe a region")], ["compare", t("Compare the images")],
    ["custom", t("Answer the question")], ["locate", t("Locate")], ["measure", t("Measure colours and boxes")], ["diff", t("Find changes")], ["crop", t("Crop")],
    ["slide_review", t("Review a slide")], ["figure_semantics", t("Explain a figure")],
    ["caption_grounding", t("Check a caption")], ["flowchart_extract", t("Extract a flowchart")],
  ]));
  const depth = h("select", { id: "scan-depth" }, ...options([["", t("As in the settings")], ...depths()]));
  const describer = h("select", { id: "scan-describer" }, ...options([["", t("As in the settings")]]));
  const run = button(t("Scan"), scan, { id: "run", className: "primary", disabled: true });
  task.onchange = () => (question.placeholder = task.value === "locate" ? t("What to find: its text, or “the gear icon”") : usualPlaceholder);
  question.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && run.click());

  const chooser = h("input", { type: "file", multiple: true, className: "unseen" });
  chooser.onchange = () => {
    add(chooser.files);
    chooser.value = "";
  };
  const dropZone = h("label", "drop", chooser, icon("image"), h("strong", "", t("Paste, drop or choose images")), h("span", "muted", t("Screenshots, photos, PDFs and slides")));
  const element = h("div", "", heading(t("Scan"), t("Try an image, ask about it, or look closely at one part.")), h("div", "stack",
    h("div", "card query", field(t("Question"), question), field(t("Task"), task), field(t("Depth"), depth), field(t("Describer"), describer), run), list, dropZone));

  /** @param {FileList | null | undefined} given */
  async function add(given) {
    const files = [...(given ?? [])]; // the list is emptied when its event ends
    if (files.length === 0) return;
    location.hash = "scan";
    await refresh().catch(() => {}); // without the limits, the server applies them
    const { maxFiles = Infinity, maxFile = Infinity } = allowed ?? {};
    const room = maxFiles - specimens.length;
    if (files.length > room) toast(t("At most %s files can be scanned at a time.", maxFiles));
    for (const file of files.slice(0, room)) {
      const refusal = file.size > maxFile ? t("The file has %s, and the limit is %s. Shrink or split it, or raise `limits.file`.", size(file.size), size(maxFile)) : "";
      const specimen = new Specimen(file, refusal, () => {
        show(specimens.filter((other) => other !== specimen));
        chooser.focus({ preventScroll: true });
      });
      show([...specimens, specimen]);
    }
  }

  /** @param {Specimen[]} next */
  function show(next) {
    specimens = next;
    fill(list, ...specimens.map((specimen) => specimen.element));
    run.disabled = specimens.every((specimen) => specimen.refusal);
    dropZone.classList.toggle("slim", specimens.length > 0);
  }

  async function scan() {
    const query = { question: question.value, task: task.value, depth: depth.value, describer: describer.value };
    const [first, ...others] = specimens.filter((specimen) => !specimen.refusal);
    if (!["compare", "diff"].includes(task.value)) return Promise.all([first, ...others].map((specimen) => specimen.scan(query)));
    const [together, most] = [[first, ...others].reduce((sum, { file }) => sum + file.size, 0), ((allowed?.maxBody ?? Infinity) * 3) / 4];
    if (together > most) throw new Error(t("The files have %s together, and the limit is %s. Shrink them, or raise `limits.body`.", size(together), size(most)));
    return first.scan(query, others);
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

  const ifChanged = onChange();

  async function refresh() {
    const { describers } = (allowed = /** @type {ScanOptions} */ (await call("GET", "scan")));
    ifChanged(describers, () => {
      const chosen = describer.value;
      fill(describer, describer.options[0], ...options(describers.map((name) => [name, describerName(name)])));
      describer.value = describers.includes(chosen) ? chosen : "";
    });
  }

  return { element, refresh, every: 2000 };
}
