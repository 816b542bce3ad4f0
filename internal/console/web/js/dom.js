// Building elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] or just the class
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? properties && { className: properties } : properties);
  return fill(element, ...children);
}

/**
 * Replaces an element's children. If the focus was in one with an id, its successor gets it.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(...children.flatMap((child) => child || []));
  if (focused) document.getElementById(focused)?.focus();
  return parent;
}

/**
 * Returns a function that gives a list a child for each key, in order. A child that stays is
 * left in its place, so that a new one does not take the focus or a selection away.
 * @template Value
 * @param {Element} list
 * @param {(key: string) => {element: Element, update: (value: Value) => void}} make
 */
export function arrange(list, make) {
  /** @type {Map<string, ReturnType<typeof make>>} */
  let children = new Map();
  return (/** @type {[key: string, value: Value][]} */ items) => {
    const next = new Map(items.map(([key]) => [key, children.get(key) ?? make(key)]));
    for (const [key, { element }] of children) if (!next.has(key)) element.remove();
    children = next;
    [...next.values()].forEach(({ element, update }, i) => {
      update(items[i][1]);
      if (list.children[i] !== element) list.insertBefore(element, list.children[i] ?? null);
    });
  };
}

/** Returns a function that draws only if a value is not what it last was. Drawing drops a selection. */
export function onChange() {
  let drawn = "";
  return (/** @type {unknown} */ value, /** @type {() => unknown} */ draw) => void (drawn !== (drawn = JSON.stringify(value) ?? "") && draw());
}

const iconPaths = {
  ok: "M4 8.5l2.7 2.7L12 5.4",
  note: "M5 8h6",
  warning: "M8 4v4.6M8 11.6v.1",
  fault: "M5 5l6 6M11 5l-6 6",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  minus: "M3 8h10",
  plus: "M8 3v10M3 8h10",
  remove: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  image: "M2 3h12v10H2zM2 11l3.5-3.5L9 11l2-2 3 3M10.5 6v.1",
};

/** @param {keyof typeof iconPaths} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", iconPaths[name]);
  return svg;
}
