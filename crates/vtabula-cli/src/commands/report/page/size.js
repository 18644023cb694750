// What the tables cost: a treemap, the same numbers as a table, and a page for each row.

const GROUPINGS = { by_type: "By type", by_interface: "By trait or base", by_namespace: "By crate or namespace" };
const COSTS = {
  total_bytes: "Total", table_bytes: "Tables", rtti_bytes: "RTTI",
  relocation_bytes: "Relocations", code_bytes: "Code", data_bytes: "Data", saving_bytes: "Saving",
};
const SAVING = "All numbers are bytes. Total is what belongs to one row alone. Saving is how much smaller the file would " +
  "be without the row's tables: it takes in other rows' tables that only this row's code uses, so savings do not add up.";

/** @type {(address: Address) => View} */
function sizeView({ argument, options }) {
  const grouping = Object.hasOwn(GROUPINGS, argument) ? argument : "by_type";
  const sortLink = (/** @type {string} */ sort) => link("size", grouping, { ...options, sort });
  if (options.group) return groupView(grouping, options, sortLink);

  const { total, loaded_bytes: loaded } = report.size;
  /** @type {Breakdown} */
  const { groups, shared } = report.size[grouping];
  const others = groups.slice(PAGE).reduce((sum, group) => sum + group.total_bytes, 0);
  const tiles = [
    ...groups.slice(0, PAGE).map((group) => ({ name: group.name, href: groupLink(grouping, group), size: group.total_bytes })),
    { name: `${grouped(groups.length - PAGE)} others`, size: others, isRest: true },
    { name: "shared by several", size: shared.total_bytes, isRest: true },
  ];
  const share = loaded ? `, ${((100 * total.total_bytes) / loaded).toFixed(1)}% of the ${bytes(loaded)} that the file loads` : "";
  const parts = [
    element("h2", {}, bytes(total.total_bytes)),
    element("p", { class: "dim" }, `Tables, RTTI, relocations and the code that only they keep alive${share}`),
    ...limits(report.size.limits),
    tabs("Grouping", Object.entries(GROUPINGS).map(([name, text]) => [text, link("size", name), name === grouping])),
    drawTreemap(tiles.filter((tile) => tile.size > 0).sort((a, b) => b.size - a.size)),
    drawCosts(grouping, groups, options.sort, sortLink),
  ];
  return { title: `Size, ${GROUPINGS[grouping].toLowerCase()}`, parts };
}

/** A named type has a page already. @type {(grouping: string, group: Group) => string} */
function groupLink(grouping, group) {
  const node = nodeByGroup.get(group);
  return node ? typeLink(node) : link("size", grouping, { group: group.name, variant: group.variant });
}

/** One row of Size: its types, or else its tables. @type {(grouping: string, options: Address["options"], sortLink: (sort: string) => string) => View} */
function groupView(grouping, { group: name, variant, sort }, sortLink) {
  /** @type {Group[]} */
  const namesakes = report.size[grouping].groups.filter((group) => group.name === name);
  const group = namesakes.find((group) => group.variant === variant);
  if (!group) return choiceView(name, namesakes.map((group) => namedLink(groupLink(grouping, group), group)));

  const tables = new Set(group.vtables);
  const types = grouping === "by_type" ? [] : report.size.by_type.groups.filter((type) => type.vtables.some((table) => tables.has(table)));
  const facts = `${group.language} · ${count(tables.size, "table")} · ${bytes(group.total_bytes)}`;
  const parts = [
    element("h2", {}, name),
    element("p", { class: "dim" }, facts),
    grouping === "by_interface" && nodesByName.has(name) && element("p", {}, element("a", { href: typeLink({ name }) }, "Its hierarchy and tables")),
    types.length > 0 ? drawCosts("by_type", types, sort, sortLink) : drawTables(group.vtables),
  ];
  return { title: `Size of ${name}`, parts };
}

/** @type {(grouping: string, groups: Group[], sort: string | undefined, sortLink: (sort: string) => string) => HTMLElement} */
function drawCosts(grouping, groups, sort, sortLink) {
  const order = sort === "name" || Object.hasOwn(COSTS, sort) ? sort : "total_bytes";
  const { compare } = new Intl.Collator("en");
  const sorted = groups.toSorted((a, b) => (order === "name" ? compare(a.name, b.name) : b[order] - a[order]));
  const heading = (/** @type {string} */ key, /** @type {string} */ title) =>
    element("a", { href: sortLink(key), class: "sort", "aria-current": key === order, title: "Sort by this column" }, title);
  const numbers = Object.entries(COSTS).map(([key, title]) =>
    ({ title, heading: heading(key, title), isSorted: key === order, cell: (/** @type {Group} */ group) => grouped(group[key]) }));
  const cell = (/** @type {Group} */ group) => namedLink(groupLink(grouping, group), nodeByGroup.get(group) ?? group);
  return element("section", {},
    element("p", { class: "dim" }, SAVING),
    numberTable(sorted, { heading: heading("name", "Name"), cell }, numbers));
}
