// Tables, slot by slot.

const ORIGINS = {
  new: "The class added this slot. Its function may still override one of another base, in that base's part of the table.",
  override: "The class put its own function in a base's slot.",
  inherited: "A base's function is still there.",
};
const WHY_UNKNOWN = "Unknown: this file has too little of the base's table to tell an override from a new or an " +
  "inherited function. The compiler dropped that table, or another binary has it. Debug information would tell more.";

/** Whether each string holds `text`, in any case. @type {(text?: string) => boolean[]} */
function stringsWith(text) {
  const query = text?.trim().toLowerCase();
  return query ? report.strings.map((string) => string.toLowerCase().includes(query)) : [];
}

/** The first slot of a table whose content is a hit. @type {(table: Vtable, isHit: boolean[]) => Row | undefined} */
function slotWith(table, isHit) {
  for (const rows of table.sections) {
    const row = rows.find(([, , , content]) => isHit[content]);
    if (row) return row;
  }
}

/** Draws tables: first those with a slot that holds `sought`, and last those of vague types. @type {(ids: number[], sought?: string) => HTMLElement} */
function drawTables(ids, sought) {
  const isHit = stringsWith(sought);
  const rank = (/** @type {Vtable} */ table) => (slotWith(table, isHit) ? 0 : 2) + Number(isVague(table.title));
  const ranked = Map.groupBy(ids.map((id) => report.tables[id]), rank);
  return paged([0, 1, 2, 3].flatMap((level) => ranked.get(level) ?? []), (table) => drawTable(table, isHit), { size: 20 });
}

/** @type {(table: Vtable, isHit: boolean[]) => HTMLElement} */
function drawTable({ title, place, sections }, isHit) {
  const origins = new Set(sections.flat().map(([, , , , origin]) => report.strings[origin]).filter(Boolean));
  const headings = ["Offset", "Kind", "Holds", ...(origins.size > 0 ? ["Origin"] : [])];
  const drawSection = (/** @type {Row[]} */ rows) => {
    const addressPoint = rows.findIndex(([, pointer]) => pointer);
    const drawn = rows.map((row, index) => drawRow(row, { isHeader: index < addressPoint, isHit: isHit[row[3]], hasOrigin: origins.size > 0 }));
    if (addressPoint >= 0) {
      const pointer = `${report.strings[rows[addressPoint][1]]} points here ↓`;
      drawn.splice(addressPoint, 0, element("tr", {}, element("td", { class: "pointer", colspan: headings.length }, pointer)));
    }
    return element("tbody", {}, ...drawn);
  };
  return element("section", {},
    element("h3", {}, title, " ", element("span", { class: "dim" }, place)),
    element("table", { class: "vtable" },
      element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", { class: text.toLowerCase() }, text)))),
      ...sections.map(drawSection)),
    ...limits(origins.has("unknown") ? [WHY_UNKNOWN] : []));
}

/** @type {(row: Row, state: {isHeader: boolean, isHit: boolean, hasOrigin: boolean}) => HTMLElement} */
function drawRow([offset, , ...texts], { isHeader, isHit, hasOrigin }) {
  const [kind, content, origin, base, remarks, source] = texts.map((index) => report.strings[index]);
  const note = (/** @type {string} */ style, /** @type {Child[]} */ ...children) => [" ", element("span", { class: `aside ${style}` }, ...children)];
  const baseLink = nodesByName.has(base) ? element("a", { href: typeLink({ name: base }) }, base) : base;
  return element("tr", { class: isHeader ? "header" : origin },
    element("td", { class: "number dim" }, offset !== null && `+${offset}`),
    element("td", { class: "kind" }, kind),
    element("td", { class: "holds" },
      element(isHit ? "mark" : "span", { class: "content" }, ...breakable(content)),
      ...(base && !content.startsWith(`${base}::`) ? note("base", "from ", baseLink) : []),
      ...(remarks ? note("remarks", remarks) : []),
      ...(source ? note("dim", source) : [])),
    hasOrigin && element("td", { class: "origin", title: ORIGINS[origin] }, origin));
}
