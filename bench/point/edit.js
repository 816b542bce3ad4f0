// @ts-check
// Changes one character and one colour of a page, and returns where, in CSS pixels.
(() => {
  /** @param {DOMRect} r @param {Element | null} element */
  const shows = (r, element) => r.width > 3 && r.top > 0 && r.left > 0 && r.bottom < innerHeight && r.right < innerWidth &&
    !!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && element.contains(document.elementFromPoint(r.left + r.width / 2, r.top + r.height / 2));

  /** @param {Text} node @param {number} index */
  const placeOf = (node, index) => {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + 1);
    return range.getBoundingClientRect();
  };

  // Digits have one width, and so have ideographs, so nothing moves.
  const characters = [], nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const node = /** @type {Text} */ (nodes.currentNode), index = node.data.search(/[0-9\p{Script=Han}]/u);
    if (index >= 0 && shows(placeOf(node, index), node.parentElement)) characters.push({ node, index });
  }
  const places = [], character = characters[characters.length >> 1];
  if (character) {
    const { node, index } = character, old = node.data[index];
    node.replaceData(index, 1, /\d/.test(old) ? String((Number(old) + 5) % 10) : old === "中" ? "大" : "中");
    places.push(placeOf(node, index));
  }
  const buttons = [...document.querySelectorAll("button, input")].filter(button => shows(button.getBoundingClientRect(), button));
  const button = buttons[buttons.length >> 1];
  if (button instanceof HTMLElement) {
    button.style.setProperty("box-shadow", "inset 0 0 0 999px #8883", "important");
    places.push(button.getBoundingClientRect());
  }
  return places.map(r => [r.left, r.top, r.width, r.height].map(Math.round));
})();
