// The hierarchy around one type: bases to the left, subclasses and implementors to the right.

const BOX = { height: 22, row: 28, gap: 38, padding: 8, letter: 7.3, letters: 36, margin: 12 };

/**
 * The nodes that `direction` leads to from `start`, nearest first, each with the one it was met from.
 * @type {(start: number, direction: "parents" | "children") => Map<number, number?>}
 */
function reach(start, direction) {
  const met = new Map([[start, null]]);
  for (const id of met.keys()) {
    for (const [next] of report.nodes[id][direction]) if (!met.has(next)) met.set(next, id);
  }
  return met;
}

/**
 * Gives a column and a row to the first `limit` nodes of `met`, which spread out as a tree.
 * @type {(met: Map<number, number?>, step: number, limit: number) => [number, {column: number, row: number}][]}
 */
function spread(met, step, limit) {
  const [[start], ...others] = [...met].slice(0, limit);
  const branches = Map.groupBy(others, ([, from]) => from);
  const places = [];
  let row = 0;
  for (const pending = [[start, 0]]; pending.length; ) {
    const [id, column] = pending.pop();
    places.push([id, { column, row }]);
    if (!branches.has(id)) row += 1;
    for (const [next] of branches.get(id)?.toReversed() ?? []) pending.push([next, column + step]);
  }
  return places;
}

/** Drops scopes, then the end, until a name has at most so many letters. @type {(name: string, letters?: number) => string} */
function shorten(name, letters = BOX.letters) {
  const short = name.length > letters ? name.replace(SCOPES, "") : name;
  return visible(short.length > letters ? `${short.slice(0, letters - 1)}…` : short);
}

/** @type {(chosen: number, limit?: number) => HTMLElement} */
function drawGraph(chosen, limit = PAGE) {
  const [above, below] = [reach(chosen, "parents"), reach(chosen, "children")];
  const places = new Map([...spread(above, -1, limit), ...spread(below, 1, limit)]);

  const columns = [...Map.groupBy(places, ([, place]) => place.column)].sort(([a], [b]) => a - b);
  const boxes = new Map();
  let [x, height] = [BOX.margin, 0];
  for (const [, members] of columns) {
    const labels = members.map(([id]) => shorten(report.nodes[id].name));
    const widths = labels.map((label) => label.length * BOX.letter + 2 * BOX.padding);
    members.forEach(([id, { row }], index) => {
      const y = BOX.margin + row * BOX.row;
      boxes.set(id, { x, y, width: widths[index], label: labels[index] });
      height = Math.max(height, y + BOX.height + BOX.margin);
    });
    x += widths.reduce((a, b) => Math.max(a, b)) + BOX.gap;
  }

  const picture = element("svg:svg", { width: x - BOX.gap + BOX.margin, height, role: "group", "aria-label": "Hierarchy" });
  for (const [id, box] of boxes) {
    for (const [parent, isVirtual] of report.nodes[id].parents) {
      if (boxes.has(parent)) picture.prepend(drawEdge(boxes.get(parent), box, isVirtual));
    }
    picture.append(drawBox(id, box, id === chosen));
  }

  const frame = element("div", { class: "graph" }, picture);
  const hidden = above.size + below.size - 1 - places.size;
  if (hidden > 0) {
    const more = element("button", { type: "button" }, `${grouped(hidden)} more`);
    more.addEventListener("click", () => {
      const whole = drawGraph(chosen, Infinity);
      frame.replaceWith(whole);
      whole.querySelector("[aria-current]").focus();
    });
    frame.append(more);
  }
  return frame;
}

/** @typedef {{x: number, y: number, width: number, label: string}} Box */

/** @type {(from: Box, to: Box, isVirtual: boolean) => HTMLElement} */
function drawEdge(from, to, isVirtual) {
  const [start, end, turn] = [from.y + BOX.height / 2, to.y + BOX.height / 2, to.x - BOX.gap / 2];
  return element("svg:path", { d: `M${from.x + from.width} ${start}H${turn}V${end}H${to.x}`, class: isVirtual && "virtual" });
}

/** @type {(id: number, box: Box, isChosen: boolean) => HTMLElement} */
function drawBox(id, { x, y, width, label }, isChosen) {
  const node = report.nodes[id];
  return element("svg:a", { href: `#type/${id}`, class: nodeClass(node), "aria-current": isChosen },
    element("svg:title", {}, node.name),
    element("svg:rect", { x, y, width, height: BOX.height, rx: 5 }),
    element("svg:text", { x: x + BOX.padding, y: y + 15 }, label));
}
