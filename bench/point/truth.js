// @ts-check
// Returns the text controls and the boxes that a page shows, in the screenshot's pixels.
(() => {
  /** @param {Element} element */
  const style = element => getComputedStyle(element);

  /** @param {DOMRect} r @returns {number[]} */
  const inPixels = r => {
    const [left, top, right, bottom] = [r.left, r.top, r.right, r.bottom].map(at => Math.round(at * devicePixelRatio));
    return [left, top, right - left, bottom - top];
  };

  /** @param {string} colour @returns {number[]} red, green, blue and alpha, from 0 to 255 */
  const channels = colour => {
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data];
  };

  /** @param {Element | null} element @returns {string} the colour that shows behind its content */
  const ground = element => !element ? "255,255,255,255"
    : channels(style(element).backgroundColor)[3] > 0 ? channels(style(element).backgroundColor).join() : ground(element.parentElement);

  /** @param {Element} element */
  const isFilled = element => style(element).backgroundImage.includes("gradient") || ground(element) !== ground(element.parentElement);

  /** @param {Element} element */
  const isFramed = element => ["top", "right", "bottom", "left"].every(side => {
    const colour = channels(style(element).getPropertyValue(`border-${side}-color`));
    return parseFloat(style(element).getPropertyValue(`border-${side}-width`)) > 0 && colour[3] > 0 && colour.join() !== ground(element.parentElement);
  });

  /** @param {Element} element */
  const hasBox = element => isFilled(element) || isFramed(element) || element.matches("img, canvas, video, iframe");

  /** @param {Element} element @param {DOMRect} r whether nothing cuts or covers it */
  const isWhole = (element, r) => r.left >= 0 && r.top >= 0 && r.right <= innerWidth && r.bottom <= innerHeight &&
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    [[0.5, 0.5], [0.5, 0.1], [0.5, 0.9], [0.1, 0.5], [0.9, 0.5]].every(([x, y]) => element.contains(document.elementFromPoint(r.left + x * r.width, r.top + y * r.height)));

  /** @param {Element} element @param {DOMRect} r @returns {number[] | undefined} a point on it, and on no box inside it */
  const pointOn = (element, r) => [0.5, 0.25, 0.75, 0.1, 0.9].flatMap(y => [0.5, 0.25, 0.75, 0.1, 0.9].map(x => [r.left + x * r.width, r.top + y * r.height]))
    .find(([x, y]) => {
      let hit = document.elementFromPoint(x, y);
      while (hit && hit !== element && !hasBox(hit)) hit = hit.parentElement;
      return hit === element;
    })?.map(at => Math.floor(at * devicePixelRatio));

  /** @param {Element | null} element @returns {boolean} */
  const isOpaque = element => !element || style(element).opacity === "1" && style(element).filter === "none" && isOpaque(element.parentElement);

  /** @param {HTMLElement} element @returns {string} its one line of text, if that is drawn in full */
  const labelOf = element => {
    const text = (element instanceof HTMLInputElement ? element.value : element.innerText).trim();
    const range = new Range();
    range.selectNodeContents(element);
    const drawn = element instanceof HTMLInputElement || !element.querySelector("[class*=sr-only], [class*=hidden], [class*=material-]") &&
      range.getBoundingClientRect().width <= element.getBoundingClientRect().width + 8 && parseFloat(style(element).fontSize) > 0;
    return drawn && /^.{2,40}$/u.test(text) && /\p{L}/u.test(text) ? text : "";
  };

  const controls = [], boxes = [];
  for (const element of document.body.querySelectorAll("*")) {
    const r = element.getBoundingClientRect();
    if (!(element instanceof HTMLElement) || r.width < 8 || r.height < 8 || element.getClientRects().length !== 1 || !isWhole(element, r)) continue;
    const isControl = element.matches("button, a, input[type=submit], input[type=button], input[type=reset], [role=button], [role=tab], summary");
    if (isControl && labelOf(element)) controls.push({ text: labelOf(element), box: inPixels(r) });
    const point = r.width >= 12 && r.height >= 12 && (isFilled(element) || isFramed(element)) && pointOn(element, r);
    if (point) {
      const fill = channels(style(element).backgroundColor), isFlat = fill[3] === 255 && !style(element).backgroundImage.includes("gradient") && isOpaque(element);
      boxes.push({
        isControl: isControl || element.matches("input, select, textarea"), box: inPixels(r), point,
        colour: isFlat ? "#" + fill.slice(0, 3).map(value => value.toString(16).padStart(2, "0")).join("") : "",
      });
    }
  }
  return { controls, boxes };
})();
