// One type: its place in the hierarchy, its tables and its findings.

const KINDS = {
  class: "C++ class",
  "abstract-class": "Abstract C++ class",
  "imported-class": "C++ class that another binary defines",
  trait: "Rust trait",
  type: "Rust type",
};

/** @type {(id: number) => (HTMLElement | false)[]} */
function typeView(id) {
  const node = report.nodes[id];
  if (!node) return [element("p", {}, "No vtable was found in this file.")];
  const costs = node.kind === "trait" ? report.size.by_interface : report.size.by_type;
  const cost = costs.groups.find((group) => group.name === node.name);
  const below = reach(id, "children").size - 1;
  const facts = [
    KINDS[node.kind],
    below > 0 && `${grouped(below)} below it`,
    cost?.tables > 0 && `its tables cost ${bytes(cost.total_bytes)}`,
    node.tables.length === 0 && "no table of its own in this file",
  ];
  const findings = report.check.findings.filter((finding) => finding.type === node.name);
  return [
    element("h2", {}, node.name),
    element("p", { class: "dim" }, facts.filter(Boolean).join(" · ")),
    node.parents.length + node.children.length > 0 && drawGraph(id),
    paged(node.tables.map((index) => report.tables[index]), drawTable, 20),
    findings.length > 0 && element("section", {}, element("h3", {}, "Findings"), paged(findings, drawFinding)),
  ];
}

/** @type {(table: Vtable) => HTMLElement} */
function drawTable({ title, place, sections }) {
  const drawSection = (/** @type {Row[]} */ rows) => {
    const addressPoint = rows.findIndex(([, pointer]) => pointer);
    return element("tbody", {}, ...rows.map((row, index) => drawRow(row, index < addressPoint)));
  };
  return element("section", {},
    element("h3", {}, title, element("span", { class: "dim" }, place)),
    element("table", { class: "vtable" }, ...sections.map(drawSection)));
}

/** @type {(row: Row, isHeader: boolean) => HTMLElement} */
function drawRow([offset, ...texts], isHeader) {
  const [pointer, kind, content, origin, remarks, source] = texts.map((index) => report.strings[index]);
  return element("tr", { class: isHeader ? "header" : origin },
    element("td", { class: "pointer" }, pointer && `${pointer} →`),
    element("td", { class: "number dim" }, offset !== null && `+${offset}`),
    element("td", {}, kind),
    element("td", { class: "wide" }, content),
    element("td", { class: "remarks" }, remarks),
    element("td", { class: "origin" }, origin),
    element("td", { class: "dim" }, source));
}

/** The root with tables to show and the most direct subclasses or implementors, to open the report on. @type {() => number} */
function largestRoot() {
  const weight = (/** @type {number} */ id) => {
    const node = report.nodes[id];
    const isDull = node.parents.length > 0 || node.tables.length === 0 || node.name.startsWith("(unknown");
    return isDull ? -1 : node.children.length;
  };
  return report.by_name.reduce((best, id) => (weight(id) > weight(best) ? id : best), report.by_name[0]);
}
