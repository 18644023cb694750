// The hierarchy around one type: bases to the left, subclasses to the right.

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

/**
 * Short labels that differ wherever the types do. Names that are alike once shortened show the argument in
 * which they differ; failing that, all of themselves.
 * @type {(nodes: TypeNode[]) => Map<TypeNode, string>}
 */
function labelsOf(nodes) {
  const labels = new Map(nodes.map((node) => [node, shorten(node.name)]));
  const clashes = () => [...Map.groupBy(nodes, (node) => labels.get(node)).values()].filter(({ length }) => length > 1);
  const unscoped = (/** @type {TypeNode} */ node) => node.name.replace(SCOPES, "");
  for (const alike of clashes()) {
    const names = alike.map(unscoped).sort();
    for (const node of alike) {
      const name = unscoped(node);
      const at = names.indexOf(name);
      const shared = Math.max(commonLength(name, names[at - 1] ?? ""), commonLength(name, names[at + 1] ?? ""));
      const argumentsStart = name.indexOf("<") + 1;
      const differenceStart = name.slice(0, shared).search(/\w*$/);
      if (argumentsStart > 0 && differenceStart > argumentsStart) {
        labels.set(node, `${shorten(name.slice(0, argumentsStart))}… ${shorten(name.slice(differenceStart))}`);
      }
    }
  }
  for (const node of clashes().flat()) labels.set(node, visible(unscoped(node)));
  for (const node of clashes().flat()) labels.set(node, visible(node.variant ? `${node.name} (${node.variant})` : node.name));
  return labels;
}

/** @type {(a: string, b: string) => number} */
function commonLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}

/** The boxes of the nodes that have a place. @type {(places: Map<number, {column: number, row: number}>) => Map<number, Box>} */
function arrange(places) {
  const labels = labelsOf([...places.keys()].map((id) => report.nodes[id]));
  const columns = [...Map.groupBy(places, ([, place]) => place.column)].sort(([a], [b]) => a - b);
  const boxes = new Map();
  let x = BOX.margin;
  for (const [, members] of columns) {
    let widest = 0;
    for (const [id, { row }] of members) {
      const label = labels.get(report.nodes[id]);
      const width = label.length * BOX.letter + 2 * BOX.padding;
      boxes.set(id, { x, y: BOX.margin + row * BOX.row, width, label });
      widest = Math.max(widest, width);
    }
    x += widest + BOX.gap;
  }
  return boxes;
}

/** @type {(chosen: number, limit?: number) => HTMLElement} */
function drawGraph(chosen, limit = PAGE) {
  const [above, below] = [reach(chosen, "parents"), reach(chosen, "children")];
  const boxes = arrange(new Map([...spread(above, -1, limit), ...spread(below, 1, limit)]));
  const extent = (/** @type {(box: Box) => number} */ end) => [...boxes.values()].reduce((most, box) => Math.max(most, end(box)), 0) + BOX.margin;
  const size = { width: extent((box) => box.x + box.width), height: extent((box) => box.y + BOX.height) };
  const picture = element("svg:svg", { ...size, role: "group", "aria-label": "Hierarchy" });
  for (const [id, box] of boxes) {
    for (const [parent, isVirtual] of report.nodes[id].parents) {
      if (boxes.has(parent)) picture.prepend(drawEdge(boxes.get(parent), box, isVirtual));
    }
    picture.append(drawBox(id, box, id === chosen));
  }
  picture.addEventListener("keydown", (event) => moveInGraph(event, boxes));

  const hidden = above.size + below.size - 1 - boxes.size;
  const showAll = () => {
    const whole = drawGraph(chosen, Infinity);
    figure.replaceWith(whole);
    whole.querySelector("[aria-current]").focus();
  };
  const figure = element("figure", {},
    element("figcaption", { class: "dim" },
      element("span", {}, "Bases are to the left."),
      element("span", { class: "key chosen" }, "this one"),
      element("span", { class: "key interface" }, "abstract or imported, or a trait"),
      element("span", {}, "┄ virtual base"),
      hidden > 0 && button(`${grouped(hidden)} more`, showAll)),
    element("div", { class: "graph" }, picture));
  return figure;
}

/** Scrolls a picture until its chosen box is in view. @type {(view: HTMLElement) => void} */
function revealChosen(view) {
  const [frame, box] = [view.querySelector(".graph"), view.querySelector(".graph [aria-current] rect")];
  if (!box) return;
  const { x, width } = box.getBBox();
  frame.scrollLeft = x - Math.max(BOX.margin, (frame.clientWidth - width) / 2);
}

/** The picture is one stop for Tab, and the arrows move within it. @type {(event: KeyboardEvent, boxes: Map<number, Box>) => void} */
function moveInGraph(event, boxes) {
  const id = Number(event.target.dataset.node);
  const column = [...boxes.keys()].filter((other) => boxes.get(other).x === boxes.get(id).x);
  const firstShown = (/** @type {Edge[]} */ edges) => edges.map(([other]) => other).find((other) => boxes.has(other));
  const next = {
    ArrowLeft: firstShown(report.nodes[id].parents),
    ArrowRight: firstShown(report.nodes[id].children),
    ArrowUp: column[column.indexOf(id) - 1],
    ArrowDown: column[column.indexOf(id) + 1],
  }[event.key];
  if (next === undefined || event.altKey || event.metaKey) return;
  event.currentTarget.querySelector(`[data-node="${next}"]`).focus();
  event.preventDefault();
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
  return element("svg:a", { href: typeLink(node), class: nodeClass(node), "aria-current": isChosen, "data-node": id, tabindex: isChosen ? 0 : -1 },
    element("svg:title", {}, node.name),
    element("svg:rect", { x, y, width, height: BOX.height, rx: 5 }),
    element("svg:text", { x: x + BOX.padding, y: y + 15 }, label));
}
