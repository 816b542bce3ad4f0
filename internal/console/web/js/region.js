// Choosing a part of an image, by dragging or by typing it, or a point, by a click.
/** @import { Viewer } from "./viewer.js" */
import { h } from "./dom.js";
import { fractionsOf, place } from "./viewer.js";
import { t } from "./words.js";

/**
 * Returns the input that holds the region as the API takes it. The rectangle only shows that.
 * @param {Viewer} viewer
 * @param {(point: string) => void} onPoint
 */
export function regionPicker(viewer, onPoint) {
  const { surface, image } = viewer;
  const input = h("input", { className: "region", placeholder: t("Drag, or type “top right”"), oninput: draw });
  const box = surface.appendChild(h("div", { className: "box", hidden: true }));

  function draw() {
    const numbers = input.value.split(",").map(Number);
    box.hidden = numbers.length !== 4 || numbers.some((n) => !(n >= 0));
    place(box, numbers.some((n) => n > 1) ? fractionsOf(numbers, viewer.size) : numbers);
  }

  /** @param {PointerEvent} event */
  function fractionsAt(event) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((n) => Math.min(Math.max(n, 0), 1));
  }

  // Fractions hold for the server's copy too, which has another size if the file is an SVG.
  /** @param {number[]} fractions */
  const written = (fractions) => fractions.map((n) => +n.toFixed(5)).join(",");
  /** @type {(fraction: number, axis: number) => number} */
  const middleOfPixel = (fraction, axis) => (Math.min(Math.floor(fraction * viewer.size[axis]), viewer.size[axis] - 1) + 0.5) / viewer.size[axis];

  surface.onpointerdown = (start) => {
    if (start.button !== 0) return;
    const [x0, y0] = fractionsAt(start);
    surface.setPointerCapture(start.pointerId);
    surface.onpointermove = surface.onpointerup = (event) => {
      const [x1, y1] = fractionsAt(event);
      const [width, height] = [Math.abs(x1 - x0), Math.abs(y1 - y0)];
      const moved = [width * image.width >= 5, height * image.height >= 5];
      input.value = moved.every(Boolean) ? written([Math.min(x0, x1), Math.min(y0, y1), width, height]) : "";
      draw();
      if (event.type === "pointerup" && !moved.some(Boolean)) onPoint(written([x0, y0].map(middleOfPixel)));
    };
  };
  surface.onlostpointercapture = () => (surface.onpointermove = surface.onpointerup = null);
  return input;
}
