// An image that can be zoomed and scrolled, with boxes on it.
import { fill, h } from "./dom.js";
import { button, iconButton } from "./widgets.js";
import { t } from "./words.js";

const [zoomStep, smallestWidth, largestScale] = [1.5, 48, 16];

/**
 * Returns x, y, width and height as shares of an image's size.
 * @param {number[]} box
 * @param {number[]} size
 */
export const fractionsOf = (box, size) => box.map((value, i) => value / size[i % 2]);

/**
 * @param {HTMLElement} element
 * @param {number[]} fractions
 */
export function place(element, fractions) {
  const [left, top, width, height] = fractions.map((n) => `${n * 100}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}

export class Viewer {
  /** @param {string} name */
  constructor(name) {
    this.image = h("img", { alt: name, draggable: false });
    this.marks = h("div", "marks");
    this.surface = h("div", "surface", this.image, this.marks);
    this.element = h("div", "picture", this.surface);
    this.image.addEventListener("load", () => this.fit());
  }

  get size() {
    return [this.image.naturalWidth, this.image.naturalHeight];
  }

  /** A long image fills the width and scrolls, since all of it at once could not be read. */
  get isLong() {
    const [width, height] = this.size;
    return height > 2.5 * width;
  }

  fit() {
    const [width, height] = this.size;
    this.surface.style.width = this.isLong ? `min(100%, ${width}px)` : `min(100%, ${width}px, var(--tallest) * ${width / height})`;
    this.surface.classList.remove("pixels");
  }

  /** @param {number} width in CSS pixels. What is in the middle stays there. */
  zoomTo(width) {
    const { element, surface } = this;
    width = Math.min(Math.max(width, smallestWidth), largestScale * this.size[0]);
    const [factor, middleX, middleY] = [width / surface.offsetWidth, element.clientWidth / 2, element.clientHeight / 2];
    const [x, y] = [element.scrollLeft + middleX - surface.offsetLeft, element.scrollTop + middleY - surface.offsetTop];
    surface.style.width = `${width}px`;
    surface.classList.toggle("pixels", width >= 2 * this.size[0]);
    element.scrollTo(surface.offsetLeft + x * factor - middleX, surface.offsetTop + y * factor - middleY);
  }

  controls() {
    return h("div", "actions zoom",
      iconButton("minus", t("Zoom out"), () => this.zoomTo(this.surface.offsetWidth / zoomStep), { repeats: true }),
      iconButton("plus", t("Zoom in"), () => this.zoomTo(this.surface.offsetWidth * zoomStep), { repeats: true }),
      button(t("Fit"), () => this.fit(), { className: "quiet fit" }),
      button("100%", () => this.zoomTo(this.size[0]), { className: "quiet actual" }));
  }

  /**
   * @param {number[][]} boxes as fractions
   * @param {boolean} [numbered] as a list in a text numbers them
   */
  mark(boxes, numbered) {
    fill(this.marks, ...boxes.map((box, i) => place(h("div", "", numbered && h("span", "", String(i + 1))), box)));
  }

  /** Scrolls the first mark into view, and leaves the page where it is. */
  reveal() {
    const first = this.marks.firstElementChild;
    if (first instanceof HTMLElement) this.element.scrollTo(first.offsetLeft - this.element.clientWidth / 3, first.offsetTop - this.element.clientHeight / 3);
  }
}
