// Rectangles with areas in proportion to sizes.

/** The map's shape, which style.css gives it too. */
const MAP = { width: 1000, height: 400 };

/** @typedef {{name: string, size: number, href?: string?, isRest?: boolean}} Tile */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/** @type {(tiles: Tile[]) => HTMLElement} */
function drawTreemap(tiles) {
  const percent = (/** @type {number} */ part, /** @type {number} */ whole) => `${(100 * part) / whole}%`;
  const drawn = squarify(tiles.map((tile) => tile.size)).map(({ x, y, width, height }, index) => {
    const { name, size, href, isRest } = tiles[index];
    const tile = element(href ? "a" : "div", { href, title: `${name}: ${bytes(size)}` },
      element("span", {}, shorten(name, Math.max(8, Math.floor(width / 8)))),
      element("span", {}, bytes(size)));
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
  let start = 0;
  while (start < areas.length) {
    const [across, along, depth, length] =
      free.width >= free.height ? ["x", "y", "width", "height"] : ["y", "x", "height", "width"];
    const skew = (/** @type {number} */ sum, /** @type {number} */ smallest) => {
      const square = (sum / free[length]) ** 2;
      return Math.max(areas[start] / square, square / smallest);
    };
    let sum = areas[start];
    let end = start + 1;
    while (end < areas.length && skew(sum + areas[end], areas[end]) <= skew(sum, areas[end - 1])) {
      sum += areas[end];
      end += 1;
    }

    const thickness = sum / free[length];
    let position = free[along];
    for (const area of areas.slice(start, end)) {
      rectangles.push({ [across]: free[across], [along]: position, [depth]: thickness, [length]: area / thickness });
      position += area / thickness;
    }
    free[across] += thickness;
    free[depth] -= thickness;
    start = end;
  }
  return rectangles;
}
