// What the tables cost: a treemap, and the same numbers as a table.

const GROUPINGS = { by_type: "By type", by_interface: "By trait or base", by_namespace: "By crate or namespace" };
const COSTS = {
  total_bytes: "Total", table_bytes: "Tables", rtti_bytes: "RTTI",
  relocation_bytes: "Relocations", code_bytes: "Code", data_bytes: "Data", saving_bytes: "Saving",
};
/** The map's shape, which style.css gives it too. */
const MAP = { width: 1000, height: 400 };

/** @typedef {{name: string, size: number, href?: string?, isRest?: boolean}} Tile */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** @type {(grouping?: string) => HTMLElement[]} */
function sizeView(grouping) {
  const key = Object.hasOwn(GROUPINGS, grouping) ? grouping : "by_type";
  const { total, loaded_bytes: loaded } = report.size;
  /** @type {Breakdown} */
  const { groups, shared } = report.size[key];
  const link = (/** @type {string?} */ name) =>
    key === "by_namespace" ? name && `#search/${encodeURIComponent(`${name}::`)}` : typeLink(name);
  const shown = groups.slice(0, PAGE).map((group) => ({ ...group, name: group.name ?? "(unnamed)", href: link(group.name) }));
  const others = groups.slice(PAGE).reduce((sum, group) => sum + group.total_bytes, 0);
  const tiles = [
    ...shown.map(({ name, href, total_bytes }) => ({ name, href, size: total_bytes })),
    { name: `${grouped(groups.length - PAGE)} others`, size: others, isRest: true },
    { name: "shared by several", size: shared.total_bytes, isRest: true },
  ];
  const share = loaded ? `, ${((100 * total.total_bytes) / loaded).toFixed(1)}% of the ${bytes(loaded)} that the file loads` : "";
  return [
    element("h2", {}, bytes(total.total_bytes)),
    element("p", { class: "dim" }, `Tables, RTTI, relocations and the code that only they keep alive${share}`),
    ...limits(report.size.limits),
    tabs("Grouping", Object.entries(GROUPINGS).map(([name, text]) => [text, `#size/${name}`, name === key])),
    drawTreemap(tiles.filter((tile) => tile.size > 0).sort((a, b) => b.size - a.size)),
    drawCosts(shown),
  ];
}

/** @type {(groups: (Cost & {name: string, href: string?})[]) => HTMLElement} */
function drawCosts(groups) {
  const titles = Object.values(COSTS).map((title) => element("th", { class: "number" }, title));
  const rows = groups.map((group) =>
    element("tr", {},
      ...Object.keys(COSTS).map((cost) => element("td", { class: "number" }, grouped(group[cost]))),
      element("td", { class: "wide" }, element(group.href ? "a" : "span", { href: group.href }, group.name))));
  return element("table", {},
    element("thead", {}, element("tr", {}, ...titles, element("th", {}, "Name"))),
    element("tbody", {}, ...rows));
}

/** @type {(tiles: Tile[]) => HTMLElement} */
function drawTreemap(tiles) {
  const percent = (/** @type {number} */ part, /** @type {number} */ whole) => `${(100 * part) / whole}%`;
  const drawn = squarify(tiles.map((tile) => tile.size)).map(({ x, y, width, height }, index) => {
    const { name, size, href, isRest } = tiles[index];
    const hasRoom = width > 44 && height > 20;
    const tile = element(href ? "a" : "div", { href, title: `${name}: ${bytes(size)}` },
      hasRoom && element("span", {}, shorten(name, Math.max(8, Math.floor(width / 8)))),
      hasRoom && height > 38 && element("span", {}, bytes(size)));
    Object.assign(tile.style, {
      left: percent(x, MAP.width), top: percent(y, MAP.height),
      width: percent(width, MAP.width), height: percent(height, MAP.height),
      background: isRest ? "#6b7583" : `oklch(0.5 0.11 ${190 + ((index * 47) % 130)})`,
    });
    return tile;
  });
  return element("div", { class: "treemap" }, ...drawn);
}

/**
 * Cuts the map into rectangles with areas in proportion to `sizes`, which fall. Each strip runs
 * along the shorter side of what is left, and grows while that makes its tiles squarer.
 * @type {(sizes: number[]) => Rectangle[]}
 */
function squarify(sizes) {
  const scale = (MAP.width * MAP.height) / sizes.reduce((a, b) => a + b, 0);
  const areas = sizes.map((size) => size * scale);
  const free = { x: 0, y: 0, ...MAP };
  const rectangles = [];
  for (let start = 0, end = 1; start < areas.length; start = end++) {
    const [across, along, depth, length] =
      free.width >= free.height ? ["x", "y", "width", "height"] : ["y", "x", "height", "width"];
    const skew = (/** @type {number} */ sum, /** @type {number} */ smallest) => {
      const square = (sum / free[length]) ** 2;
      return Math.max(areas[start] / square, square / smallest);
    };
    let sum = areas[start];
    while (end < areas.length && skew(sum + areas[end], areas[end]) <= skew(sum, areas[end - 1])) sum += areas[end++];

    const thickness = sum / free[length];
    let position = free[along];
    for (const area of areas.slice(start, end)) {
      rectangles.push({ [across]: free[across], [along]: position, [depth]: thickness, [length]: area / thickness });
      position += area / thickness;
    }
    free[across] += thickness;
    free[depth] -= thickness;
  }
  return rectangles;
}
