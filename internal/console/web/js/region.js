// Choosing a part of an image: by dragging, or by typing it.
import { h } from "./dom.js";
import { t } from "./words.js";

/**
 * The input holds the region as the API takes it, and the rectangle only shows that.
 * @param {HTMLImageElement} image
 */
export function regionPicker(image) {
  const input = h("input", { className: "region", placeholder: t("Drag, or type “top right”"), oninput: draw });
  const box = h("div", { className: "box", hidden: true });
  const surface = h("div", "surface", image, box);

  function draw() {
    const numbers = input.value.split(",").map(Number);
    box.hidden = numbers.length !== 4 || numbers.some((n) => !(n >= 0 && n <= 1));
    const [left, top, width, height] = numbers.map((n) => `${n * 100}%`);
    Object.assign(box.style, { left, top, width, height });
  }

  /** @param {PointerEvent} event */
  function fractionsAt(event) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height].map((n) => Math.min(Math.max(n, 0), 1));
  }

  surface.onpointerdown = (start) => {
    if (start.button !== 0) return;
    const [x0, y0] = fractionsAt(start);
    surface.setPointerCapture(start.pointerId);
    surface.onpointermove = surface.onpointerup = (event) => {
      const [x1, y1] = fractionsAt(event);
      const [width, height] = [Math.abs(x1 - x0), Math.abs(y1 - y0)];
      const isClick = width * image.width < 5 || height * image.height < 5;
      input.value = isClick ? "" : [Math.min(x0, x1), Math.min(y0, y1), width, height].map((n) => +n.toFixed(4)).join(",");
      draw();
    };
  };
  surface.onlostpointercapture = () => (surface.onpointermove = surface.onpointerup = null);
  return { surface, input };
}
