// One file of a scan, and the place for its result.
/** @import { Query, Result } from "./types.js" */
import { analyze, cancel, dataURL, idOf } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { regionPicker } from "./region.js";
import { pointParts, resultParts } from "./result.js";
import { fractionsOf, Viewer } from "./viewer.js";
import { button, field, iconButton, trouble } from "./widgets.js";
import { seconds, t } from "./words.js";

/** @typedef {{image: string, area: number[], size: number[]}} Part What is sent of a file, where that lies in it as fractions, and its size. */

export class Specimen {
  /** Ends the scan that is under way, if there is one. */
  #stop = async () => {};
  #clicks = 0;

  /**
   * @param {File} file
   * @param {string} refusal why it cannot be scanned, if so
   * @param {() => void} onRemove
   */
  constructor(file, refusal, onRemove) {
    this.file = file;
    this.refusal = refusal;
    this.viewer = new Viewer(file.name);
    const { image, element: picture } = this.viewer;
    this.region = regionPicker(this.viewer, (point) => this.#measure(point));
    this.point = h("div", { className: "facts point", ariaLive: "polite" }, h("span", "muted", t("Click for a colour and a box.")));
    const tools = h("div", "tools", this.point, this.viewer.controls());
    const unshown = h("div", { className: "picture", hidden: true }, h("p", "placeholder", icon("image"), t("The browser cannot show this file")));
    image.onload = image.onerror = () => {
      URL.revokeObjectURL(image.src);
      unshown.hidden = !(picture.hidden = tools.hidden = image.naturalWidth === 0);
    };
    if (!refusal) image.src = URL.createObjectURL(file);

    this.result = h("div", { className: "told result", ariaLive: "polite" }, refusal ? trouble(refusal) : h("p", "placeholder", t("The result will appear here.")));
    const remove = iconButton("remove", t("Remove %s", file.name), () => (onRemove(), this.#stop()));
    this.element = h("article", "card pair", h("header", "", h("strong", "name", file.name), remove),
      !refusal && h("div", "side", picture, unshown, tools, field(t("Region"), this.region)), this.result);
  }

  /** @param {string} point */
  async #measure(point) {
    const mine = ++this.#clicks;
    try {
      const [result] = await analyze({ task: "measure", images: [await dataURL(this.file)], region: point });
      if (mine !== this.#clicks) return;
      fill(this.point, ...pointParts(result));
      this.viewer.mark([fractionsOf(result.box ?? [], result.size ?? [])]);
    } catch (error) {
      fill(this.point, trouble(error));
    }
  }

  /**
   * @param {Query} query
   * @param {Specimen[]} others those to compare it with
   */
  async scan(query, others = []) {
    const [all, started, aborter] = [[this, ...others], performance.now(), new AbortController()];
    const ids = all.map((specimen) => idOf(specimen.file));
    // Work goes on when its client leaves, so it has to be cancelled too.
    this.#stop = async () => {
      aborter.abort();
      await Promise.all(ids.map(async (id) => cancel(await id)));
    };
    const [progress, stage, clock] = [h("progress", { ariaLabel: t("Scanning…") }), h("span", "", t("Scanning…")), h("span", { className: "muted", ariaHidden: "true" })];
    const timer = setInterval(() => fill(clock, seconds(performance.now() - started)), 1000);
    fill(this.result, h("div", "placeholder", progress, h("p", "", stage, " ", clock), button(t("Cancel"), this.#stop, { className: "cancel" })));
    for (const other of others) fill(other.result, h("p", "placeholder", t("The comparison is beside the first image.")));
    for (const { viewer } of all) viewer.mark([]);
    try {
      // A query has one region for all its images, so images with regions of their own are cropped first.
      const shared = all.every(({ region }) => region.value === this.region.value);
      const parts = await Promise.all(all.map((specimen) => specimen.#part(!shared, (id) => ids.push(Promise.resolve(id)))));
      const results = await analyze({ ...query, images: parts.map((part) => part.image), region: shared ? this.region.value : "" }, aborter.signal, (value, max) => {
        Object.assign(progress, { max, value });
        fill(stage, t("Page %s of %s", value, max));
      });
      fill(this.result, ...resultParts(results, performance.now() - started));
      all.forEach((specimen, i) => specimen.#show(results[0], parts[i], ["locate", "diff"].includes(query.task ?? "")));
    } catch (error) {
      fill(this.result, aborter.signal.aborted ? h("p", "placeholder", t("Cancelled.")) : trouble(error));
    } finally {
      clearInterval(timer);
      this.#stop = async () => {};
    }
  }

  /**
   * @param {boolean} cropped
   * @param {(id: string) => void} onCrop
   * @returns {Promise<Part>}
   */
  async #part(cropped, onCrop) {
    const image = await dataURL(this.file);
    if (!cropped || !this.region.value.trim()) return { image, area: [0, 0, 1, 1], size: this.viewer.size };
    const [{ id = "", box = [], size = [] }] = await analyze({ task: "crop", images: [image], region: this.region.value });
    onCrop(id);
    return { image: id, area: fractionsOf(box, size), size: box.slice(2) };
  }

  /**
   * Draws a result's boxes. They are in its first image's pixels, so they suit only a part of that shape.
   * @param {Result} result
   * @param {Part} part
   * @param {boolean} numbered
   */
  #show({ boxes = [], size, page, images }, { area, size: own }, numbered) {
    const { viewer } = this;
    if (viewer.element.hidden && images.length === 1 && !page) viewer.image.src = `api/images/${images[0]}?full`; // the server reads more formats
    if (!size || page || Math.abs((own[0] * size[1]) / (own[1] * size[0]) - 1) > 0.01) return;
    viewer.mark(boxes.map(({ box }) => fractionsOf(box, size).map((n, i) => n * area[2 + (i % 2)] + (i < 2 ? area[i] : 0))), numbered);
    viewer.reveal();
  }
}
