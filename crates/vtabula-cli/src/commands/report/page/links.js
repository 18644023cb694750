// Addresses within the page: `#view/argument?options`. They hold names and never indices, so that a
// link still leads to the same thing, or to nothing, in the report of a later build.

/** @typedef {{view: string, argument: string, options: Record<string, string | undefined>}} Address */

/** @type {(view: string, argument?: string, options?: Record<string, string | null | undefined>) => string} */
function link(view, argument, options = {}) {
  const path = argument ? `/${encodeURIComponent(argument.toWellFormed()).replaceAll("%3A", ":")}` : "";
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value)).toString();
  return `#${view}${path}${query && `?${query}`}`;
}

/** @type {() => Address} */
function currentAddress() {
  const [, view, path = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s);
  const options = Object.fromEntries(new URLSearchParams(query));
  try {
    return { view, argument: decodeURIComponent(path), options };
  } catch {
    return { view, argument: view === "search" ? "" : path, options };
  }
}

/**
 * Gives a variant to each item that shares its name: its description, and if that is shared too, its place
 * among so many. One more namesake then breaks their links, rather than misleading them.
 * @type {<T extends Named>(items: T[], describe: (item: T) => string) => void}
 */
function addVariants(items, describe) {
  for (const namesakes of Map.groupBy(items, (item) => item.name).values()) {
    if (namesakes.length === 1) continue;
    for (const [description, alike] of Map.groupBy(namesakes, describe)) {
      alike.forEach((item, at) => {
        item.variant = alike.length === 1 ? description : `${description}, ${at + 1} of ${alike.length}`;
      });
    }
  }
}

/** @type {(node: TypeNode) => number} */
const firstTable = (node) => node.tables[0] ?? -1;

// In order of address, which follows the order of linking.
addVariants(report.nodes.toSorted((a, b) => firstTable(a) - firstTable(b)), (node) => {
  const bases = node.kind.endsWith("class") ? node.parents.map(([id]) => report.nodes[id].name) : [];
  return bases.length > 0 ? `from ${bases.join(" and ")}` : node.kind.replace("-", " ");
});
for (const { groups } of [report.size.by_type, report.size.by_interface, report.size.by_namespace]) {
  addVariants(groups.toSorted((a, b) => (a.vtables[0] ?? -1) - (b.vtables[0] ?? -1)), (group) => group.language);
}

/** `slot` is text to look for in the type's slots. @type {(node: Named, slot?: string?) => string} */
const typeLink = ({ name, variant }, slot) => link("type", name, { variant, slot });

/** @type {(href: string, named: Named) => HTMLElement} */
const namedLink = (href, { name, variant }) =>
  element("a", { href }, ...breakable(name), variant && element("span", { class: "dim" }, ` (${variant})`));

/** What a link leads to where it names several things, or none. @type {(name: string, choices: HTMLElement[]) => View} */
function choiceView(name, choices) {
  const title = choices.length > 1 ? `Which ${name}?` : `Not found: ${name}`;
  const hint = choices.length > 0 ? "This file has these of that name:" : "This file has nothing of that name.";
  const list = element("ul", {}, ...choices.map((choice) => element("li", {}, choice)));
  return { title, parts: [element("h2", {}, title), element("p", { class: "dim" }, hint), list] };
}
