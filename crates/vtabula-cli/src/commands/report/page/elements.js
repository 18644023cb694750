// The parts that every view is made of.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {{title: string, parts: Child[]}} View */

/** How many items a long list shows at first, and adds on request. */
const PAGE = 200;

/** Spells out control characters, which could hide or reorder text. @type {(text: string) => string} */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

/**
 * Makes an element. Strings become text and never markup; what is null or false is left out.
 * @param {string} tag A tag name; `svg:` before it makes an SVG element.
 * @param {Record<string, string | number | null | false>} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function element(tag, attributes, ...children) {
  const made = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) made.setAttribute(name, visible(String(value)));
  }
  for (const child of children) {
    if (child) made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

/** @type {(text: string, action: () => void) => HTMLElement} */
function button(text, action) {
  const made = element("button", { type: "button" }, text);
  made.addEventListener("click", action);
  return made;
}

/**
 * Shows `items` a page at a time, with buttons for more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @param {{size?: number, list?: HTMLElement, frame?: HTMLElement}} options The items go in `list`, which `frame` holds.
 * @returns {HTMLElement}
 */
function paged(items, draw, { size = PAGE, list = element("div", {}), frame = list } = {}) {
  const rest = element("p", { class: "rest" });
  const add = (/** @type {number} */ count) => {
    const start = list.childElementCount;
    items.slice(start, start + count).forEach((item) => list.append(draw(item)));
    const left = items.length - list.childElementCount;
    const next = left > size ? [button(`${grouped(size)} more`, () => addAndFocus(size))] : [];
    rest.replaceChildren(...next, button(`${left > size ? "All " : ""}${grouped(left)} more`, () => addAndFocus(left)));
    if (left === 0) rest.remove();
    return list.children[start];
  };
  const addAndFocus = (/** @type {number} */ count) => {
    const first = add(count);
    first.tabIndex = -1;
    first.focus();
  };
  const whole = element("div", {}, frame, rest);
  add(size);
  return whole;
}

/**
 * A table of named things and their numbers.
 * @template T
 * @param {T[]} items
 * @param {{heading: Child, cell: (item: T) => Child}} name
 * @param {{title: string, heading?: Child, isSorted?: boolean, cell: (item: T) => string}[]} numbers
 * @returns {HTMLElement}
 */
function numberTable(items, name, numbers) {
  const headings = numbers.map(({ title, heading = title, isSorted }) =>
    element("th", { class: "number", "aria-sort": isSorted && "descending" }, heading));
  const draw = (/** @type {T} */ item) =>
    element("tr", {},
      element("td", { class: "wide" }, name.cell(item)),
      ...numbers.map(({ title, cell }) => element("td", { class: "number", "data-title": title }, cell(item))));
  const list = element("tbody", {});
  const head = element("thead", {}, element("tr", {}, element("th", {}, name.heading), ...headings));
  return paged(items, draw, { list, frame: element("table", { class: "numbers" }, head, list) });
}

/** @type {(label: string, links: [text: string, href: string, isCurrent: boolean][]) => HTMLElement} */
const tabs = (label, links) =>
  element("nav", { "aria-label": label },
    ...links.map(([text, href, isCurrent]) => element("a", { href, "aria-current": isCurrent }, text)));

/** Lets a name break after a scope, rather than within a word. @type {(name: string) => Child[]} */
const breakable = (name) => name.split(/(?<=::)/).flatMap((part) => [element("wbr", {}), part]).slice(1);

/** Sets what is in backquotes as code. @type {(sentence: string) => (HTMLElement | string)[]} */
const prose = (sentence) => sentence.split(/`(.*?)`(?!\w)/s).map((part, at) => (at % 2 ? element("code", {}, part) : part));

/** @type {(sentences: string[]) => HTMLElement[]} */
const limits = (sentences) => sentences.map((sentence) => element("p", { class: "limit" }, ...prose(sentence)));

/** @type {(node: TypeNode) => string?} */
const nodeClass = (node) => (["class", "type"].includes(node.kind) ? null : "interface");

/** @type {(number: number) => string} */
const grouped = (number) => number.toLocaleString("en");

/** `1 table`, `2,000 tables`. @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(size: number) => string} */
function bytes(size) {
  if (size < 1024) return `${size} B`;
  return size < 1024 ** 2 ? `${(size / 1024).toFixed(1)} KiB` : `${(size / 1024 ** 2).toFixed(1)} MiB`;
}
