// The search box and its results.

const search = document.getElementById("search");
const results = document.getElementById("results");
const lowerNames = report.nodes.map((node) => node.name.toLowerCase());

/** @typedef {{node: TypeNode, href: string, slot?: string}} Result `slot` is the method that matches, if the name does not. */

/** Types whose name holds `text`, the closest first; then types with such a slot. @type {(text: string) => Result[]} */
function find(text) {
  const query = text.trim().toLowerCase();
  const isHit = stringsWith(query);
  const exact = [];
  const inName = [];
  const inArguments = [];
  const inSlot = [];
  for (const id of report.by_name) {
    const node = report.nodes[id];
    const name = lowerNames[id];
    if (!query || name === query || name.endsWith(`::${query}`)) {
      exact.push({ node, href: typeLink(node) });
    } else if (name.split("<")[0].includes(query)) {
      inName.push({ node, href: typeLink(node) });
    } else if (name.includes(query)) {
      inArguments.push({ node, href: typeLink(node) });
    } else {
      const row = node.tables.map((table) => slotWith(report.tables[table], isHit)).find(Boolean);
      if (row) inSlot.push({ node, href: typeLink(node, text.trim()), slot: report.strings[row[3]] });
    }
  }
  return [exact, inName, inArguments, inSlot].flat();
}

/** @type {(result: Result) => HTMLElement} */
function drawResult({ node, href, slot }) {
  // The scope gives way first where the list is narrow.
  const scope = node.name.search(SCOPES) === 0 ? node.name.match(SCOPES)[0] : "";
  const detail = slot?.replace(SCOPES, "") ?? node.variant?.replace(SCOPES, "");
  return element("a", { href, "data-link": typeLink(node), class: nodeClass(node), title: slot ?? node.name, tabindex: -1 },
    element("span", { class: "name" }, scope && element("span", { class: "scope" }, scope), element("span", {}, node.name.slice(scope.length))),
    detail && element("span", { class: "detail" }, detail));
}

function showResults() {
  const found = find(search.value);
  results.replaceChildren(paged(found, drawResult));
  results.scrollTop = 0;
  document.getElementById("matches").textContent = `${grouped(found.length)} of ${grouped(report.nodes.length)} types`;
}

/** Fills in the search, and shows its best result. @type {(address: Address) => View} */
function searchView({ argument: text }) {
  search.value = text;
  showResults();
  if (!text.trim()) return typeView({ view: "type", argument: "", options: {} });
  const [best] = find(text);
  return best ? drawType(best.node, best.slot && text) : choiceView(text, []);
}

/** In the search box and its results: the arrows move, and Enter opens. @type {(event: KeyboardEvent) => void} */
function moveInResults(event) {
  const stops = [search, ...results.querySelectorAll("a, button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  } else if (event.key === "Enter" && event.target === search) {
    stops[1]?.click();
  }
}

search.addEventListener("input", showResults);
document.querySelector("aside").addEventListener("keydown", moveInResults);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  search.focus();
  search.select();
  event.preventDefault();
});
showResults();
