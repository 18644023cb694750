// One type: its place in the hierarchy, its tables and its findings.

const KINDS = {
  class: "C++ class",
  "abstract-class": "Abstract C++ class",
  "imported-class": "C++ class that another binary defines",
  trait: "Rust trait",
  type: "Rust type",
};

/** @type {(address: Address) => View} */
function typeView({ argument: name, options: { variant, slot } }) {
  const namesakes = nodesByName.get(name) ?? [];
  const node = name ? namesakes.find((node) => node.variant === variant) : largestRoot();
  if (node) return drawType(node, slot);
  if (name) return choiceView(name, namesakes.map((node) => namedLink(typeLink(node, slot), node)));
  return { title: "No vtables", parts: [element("p", {}, "No vtable was found in this file.")] };
}

/** @type {(node: TypeNode, slot?: string) => View} */
function drawType(node, slot) {
  const id = report.nodes.indexOf(node);
  const cost = groupByNode.get(node);
  const below = reach(id, "children").size - 1;
  const facts = [
    KINDS[node.kind],
    node.variant,
    below > 0 && `${grouped(below)} below it`,
    cost?.tables > 0 && `its tables cost ${bytes(cost.total_bytes)}`,
    node.tables.length === 0 && "no table of its own in this file",
  ];
  const findings = findingsByNode.get(node);
  const isTrait = node.kind === "trait";
  const parts = [
    element("h2", { "data-link": typeLink(node) }, ...breakable(node.name)),
    element("p", { class: "dim" }, facts.filter(Boolean).join(" · ")),
    isTrait && drawImplementors(node),
    !isTrait && node.parents.length + node.children.length > 0 && drawGraph(id),
    drawTables(node.tables, slot),
    findings && element("section", {}, element("h3", {}, "Findings"), paged(findings, drawFinding)),
  ];
  return { title: node.name, parts };
}

/** A trait's types, the largest first and the vague ones last. @type {(node: TypeNode) => HTMLElement} */
function drawImplementors(node) {
  const ownTables = new Set(node.tables);
  const implementors = node.children.map(([id]) => {
    const type = report.nodes[id];
    const tables = type.tables.filter((table) => ownTables.has(table)).map((table) => report.tables[table]);
    const values = (/** @type {"size" | "align"} */ field) => tables.map((table) => table[field]).sort((a, b) => a - b);
    return { type, count: tables.length, sizes: values("size"), aligns: values("align") };
  });
  implementors.sort((a, b) => isVague(a.type.name) - isVague(b.type.name) || b.sizes.at(-1) - a.sizes.at(-1));
  const range = (/** @type {number?[]} */ values) =>
    [...new Set([values[0], values.at(-1)])].map((value) => value?.toLocaleString("en") ?? "?").join(" to ");
  return element("section", { class: "implementors" },
    numberTable(implementors, { heading: "Implementor", cell: ({ type }) => namedLink(typeLink(type), type) }, [
      { title: "Size", cell: ({ sizes }) => range(sizes) },
      { title: "Align", cell: ({ aligns }) => range(aligns) },
      { title: "Tables", cell: ({ count }) => grouped(count) },
    ]));
}

/** The root with tables to show and the most direct subclasses or implementors, to open the report on. @type {() => TypeNode | undefined} */
function largestRoot() {
  const weight = (/** @type {TypeNode} */ node) => {
    const isDull = node.parents.length > 0 || node.tables.length === 0 || isVague(node.name);
    return isDull ? -1 : node.children.length;
  };
  const nodes = report.by_name.map((id) => report.nodes[id]);
  return nodes.reduce((best, node) => (weight(node) > weight(best) ? node : best), nodes[0]);
}
