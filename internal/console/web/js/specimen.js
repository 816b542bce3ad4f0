// One file of a scan, and the place for its result.
/** @import { Result } from "./types.js" */
import { analyze } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { regionPicker } from "./region.js";
import { field, finding, iconButton, transcript, trouble } from "./widgets.js";
import { duration, t } from "./words.js";

export class Specimen {
  /**
   * @param {File} file
   * @param {() => void} onRemove
   */
  constructor(file, onRemove) {
    this.file = file;
    const image = h("img", { alt: file.name, draggable: false, src: URL.createObjectURL(file) });
    const { surface, input } = regionPicker(image);
    const picture = h("div", "picture", surface);
    image.onload = () => URL.revokeObjectURL(image.src);
    image.onerror = () => {
      URL.revokeObjectURL(image.src);
      fill(picture, h("p", "placeholder", icon("image"), t("The browser cannot show this file")));
    };
    this.region = input;
    this.result = h("div", { className: "told result", ariaLive: "polite" }, h("p", "placeholder", t("The result will appear here.")));
    this.element = h("article", "card pair",
      h("header", "", h("strong", "name", file.name), iconButton("remove", t("Remove %s", file.name), onRemove)),
      h("div", "side", picture, field(t("Region"), input)), this.result);
  }

  /** @returns {Promise<string>} */
  #dataURL() {
    return new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(String(reader.result));
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(this.file);
    });
  }

  /**
   * @param {object} query
   * @param {Specimen[]} others those to compare it with
   */
  async scan(query, others = []) {
    const started = performance.now();
    const [progress, stage, clock] = [h("progress", { ariaLabel: t("Scanning…") }), h("span", "", t("Scanning…")), h("span", { className: "muted", ariaHidden: "true" })];
    const timer = setInterval(() => fill(clock, duration(Math.round((performance.now() - started) / 1000) * 1000)), 1000);
    fill(this.result, h("div", "placeholder", progress, h("p", "", stage, " ", clock)));
    for (const other of others) fill(other.result, h("p", "placeholder", t("The comparison is beside the first image.")));
    try {
      const images = await Promise.all([this, ...others].map((specimen) => specimen.#dataURL()));
      const results = await analyze({ ...query, images, region: this.region.value }, (value, max) => {
        Object.assign(progress, { max, value });
        fill(stage, t("Page %s of %s", value, max));
      });
      fill(this.result, ...results.flatMap((result) => partsOf(result, performance.now() - started)));
    } catch (error) {
      fill(this.result, trouble(error));
    } finally {
      clearInterval(timer);
    }
  }
}

/**
 * @param {Result} result
 * @param {number} ms
 */
function partsOf({ page, describer, cached, cutOff, warning, content }, ms) {
  return [
    h("div", "facts", h("strong", "", describer), cached && h("span", "badge", t("From the cache")), cutOff && h("span", "badge warning", t("Cut off")),
      h("span", "muted", page ? t("Page %s", page) : duration(ms))),
    warning && finding({ level: "warning", text: warning }),
    transcript(content),
  ];
}
