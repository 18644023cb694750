// The report's data, as data.rs writes it, and the helpers that put it on the page.

/**
 * @typedef {[node: number, isVirtual: boolean]} Edge
 * @typedef {{name: string, kind: string, tables: number[], parents: Edge[], children: Edge[]}} TypeNode
 * @typedef {[offset: number?, pointer: number, kind: number, content: number, origin: number,
 *   remarks: number, source: number]} Row All but the offset are indices into `strings`.
 * @typedef {{title: string, place: string, sections: Row[][]}} Vtable
 * @typedef {{tables: number, table_bytes: number, rtti_bytes: number, relocation_bytes: number,
 *   code_bytes: number, data_bytes: number, total_bytes: number}} Cost
 * @typedef {{groups: (Cost & {name: string?, saving_bytes: number})[], shared: Cost}} Breakdown
 * @typedef {{rule: string, severity: string, type: string?, message: string, evidence: string[],
 *   methods?: string[], fix: string}} Finding
 * @typedef {object} Report
 * @property {string} file
 * @property {string} summary
 * @property {string[]} problems
 * @property {string[]} strings
 * @property {TypeNode[]} nodes
 * @property {number[]} by_name
 * @property {Vtable[]} tables
 * @property {{loaded_bytes: number, total: Cost, by_type: Breakdown, by_interface: Breakdown,
 *   by_namespace: Breakdown, limits: string[]}} size
 * @property {{findings: Finding[], limits: string[]}} check
 */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data").textContent);
const nodeByName = new Map(report.nodes.map((node, id) => [node.name, id]));

/** The namespaces and modules in a name. */
const SCOPES = /(?:\b\w+::|\(anonymous namespace\)::)+/g;

/** How many items a long list shows at first, and adds on request. */
const PAGE = 200;

/** Spells out control characters, which could hide or reorder text. @type {(text: string) => string} */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

/**
 * Makes an element. Strings become text and never markup; what is null or false is left out.
 * @param {string} tag A tag name; `svg:` before it makes an SVG element.
 * @param {Record<string, string | number | null | false>} attributes
 * @param {...(Node | string | null | false)} children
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

/**
 * Shows `items` a page at a time, with a button for more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @param {number} size
 * @returns {HTMLElement}
 */
function paged(items, draw, size = PAGE) {
  const list = element("div", {});
  const more = element("button", { type: "button" });
  const addPage = () => {
    const start = list.childElementCount;
    const page = items.slice(start, start + size).map(draw);
    list.append(...page);
    more.textContent = `${grouped(items.length - list.childElementCount)} more`;
    more.hidden = list.childElementCount === items.length;
    return page[0];
  };
  more.addEventListener("click", () => {
    const first = addPage();
    first.tabIndex = -1;
    first.focus();
  });
  addPage();
  return element("div", {}, list, more);
}

/** @type {(label: string, links: [text: string, href: string, isCurrent: boolean][]) => HTMLElement} */
const tabs = (label, links) =>
  element("nav", { "aria-label": label },
    ...links.map(([text, href, isCurrent]) => element("a", { href, "aria-current": isCurrent }, text)));

/** Sets what is in backquotes as code. @type {(sentence: string) => (HTMLElement | string)[]} */
const prose = (sentence) => sentence.split(/`(.*?)`(?!\w)/s).map((part, at) => (at % 2 ? element("code", {}, part) : part));

/** @type {(sentences: string[]) => HTMLElement[]} */
const limits = (sentences) => sentences.map((sentence) => element("p", { class: "limit" }, ...prose(sentence)));

/** @type {(name: string?) => string?} */
const typeLink = (name) => (nodeByName.has(name) ? `#type/${nodeByName.get(name)}` : null);

/** @type {(node: TypeNode) => string?} */
const nodeClass = (node) => (["class", "type"].includes(node.kind) ? null : "interface");

/** @type {(number: number) => string} */
const grouped = (number) => number.toLocaleString("en");

/** @type {(size: number) => string} */
function bytes(size) {
  if (size < 1024) return `${size} B`;
  return size < 1024 ** 2 ? `${(size / 1024).toFixed(1)} KiB` : `${(size / 1024 ** 2).toFixed(1)} MiB`;
}
