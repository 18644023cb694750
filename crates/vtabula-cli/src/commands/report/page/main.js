// Search, keys, and the view that the address names.

const main = document.querySelector("main");
const search = document.getElementById("search");
const results = document.getElementById("results");
const lowerNames = report.nodes.map((node) => node.name.toLowerCase());

/** Types whose name holds `text`, the closest first; then types with such a slot. @type {(text: string) => number[]} */
function find(text) {
  const query = text.trim().toLowerCase();
  if (!query) return report.by_name;
  const isHit = report.strings.map((string) => string.toLowerCase().includes(query));
  const hasSlot = (/** @type {number} */ index) =>
    report.tables[index].sections.some((rows) => rows.some(([, , , content]) => isHit[content]));
  const rank = (/** @type {number} */ id) => {
    const name = lowerNames[id];
    if (name === query || name.endsWith(`::${query}`)) return 0;
    if (name.includes(query)) return name.split("<")[0].includes(query) ? 1 : 2;
    return report.nodes[id].tables.some(hasSlot) ? 3 : null;
  };
  const ranked = Map.groupBy(report.by_name, rank);
  return [0, 1, 2, 3].flatMap((level) => ranked.get(level) ?? []);
}

function showResults() {
  const found = find(search.value);
  const draw = (/** @type {number} */ id) => {
    const node = report.nodes[id];
    // The scope gives way first where the list is narrow.
    const scope = node.name.search(SCOPES) === 0 ? node.name.match(SCOPES)[0] : "";
    return element("a", { href: `#type/${id}`, class: nodeClass(node), title: node.name, tabindex: -1 },
      scope && element("span", { class: "scope" }, scope), element("span", {}, node.name.slice(scope.length)));
  };
  results.replaceChildren(paged(found, draw));
  results.scrollTop = 0;
  document.getElementById("matches").textContent = `${grouped(found.length)} of ${grouped(report.nodes.length)} types`;
}

function showView() {
  let [view, argument] = location.hash.slice(1).split("/");
  if (view === "search") {
    search.value = decodeURIComponent(argument);
    showResults();
    argument = find(search.value)[0];
  }
  if (view !== "size" && view !== "findings") view = "type";
  const id = report.nodes[Number(argument)] ? Number(argument) : largestRoot();
  const parts = view === "size" ? sizeView(argument) : view === "findings" ? findingsView(argument) : typeView(id);

  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(...limits(report.problems), ...parts.filter(Boolean));
  main.scrollTop = 0;
  if (hadFocus) main.focus();
  for (const link of document.querySelectorAll("header a, #results a")) {
    const isCurrent = link.id === `tab-${view}` || (view === "type" && link.hash === `#type/${id}`);
    link.ariaCurrent = isCurrent ? "true" : null;
  }
}

/** In the search box and its results: the arrows move, and Enter opens. @type {(event: KeyboardEvent) => void} */
function moveInResults(event) {
  const stops = [search, ...results.querySelectorAll("a, button:not([hidden])")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    stops[stops.indexOf(document.activeElement) + step]?.focus();
    event.preventDefault();
  } else if (event.key === "Enter" && event.target === search) {
    stops[1]?.click();
  }
}

document.title = `${visible(report.file)} · vtabula`;
document.getElementById("file").append(visible(report.file));
document.getElementById("summary").append(report.summary);
search.addEventListener("input", showResults);
document.querySelector("aside").addEventListener("keydown", moveInResults);
addEventListener("hashchange", showView);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  search.focus();
  search.select();
  event.preventDefault();
});
showResults();
showView();
