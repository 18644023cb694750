// The view that the address names, and the way back to earlier ones.

const main = document.querySelector("main");
/** @type {Record<string, (address: Address) => View>} */
const VIEWS = { "": typeView, type: typeView, search: searchView, size: sizeView, findings: findingsView, calls: callsView };

/** How many views are kept for Back and Forward, as they were left. */
const KEPT_VIEWS = 30;

/**
 * @typedef {object} Visit
 * @property {string} title
 * @property {string} tab
 * @property {HTMLElement} content
 * @property {[scroller: Element, left: number, top: number][]} scrolls
 * @property {Element?} focus
 */

/** By the key that each entry of the browser's history holds. @type {Map<number, Visit>} */
const visits = new Map();
/** @type {Visit?} */
let current = null;

/** @type {(address: Address) => Visit} */
function newVisit(address) {
  const draw = Object.hasOwn(VIEWS, address.view) ? VIEWS[address.view] : () => choiceView(address.view, []);
  const { title, parts } = draw(address);
  const content = element("div", {}, ...limits(report.problems), ...parts);
  const visit = { title, tab: ["", "search"].includes(address.view) ? "type" : address.view, content, scrolls: [], focus: null };
  history.replaceState(Math.random(), "");
  visits.set(history.state, visit);
  if (visits.size > KEPT_VIEWS) visits.delete(visits.keys().next().value);
  return visit;
}

function showView() {
  const focus = main.contains(document.activeElement) ? document.activeElement : null;
  const sortedFrom = focus?.matches(".sort") ? main.scrollTop : null;
  if (current) {
    const scrollers = [main, ...main.querySelectorAll(".graph, .implementors")];
    Object.assign(current, { focus, scrolls: scrollers.map((it) => [it, it.scrollLeft, it.scrollTop]) });
  }

  current = visits.get(history.state) ?? newVisit(currentAddress());
  main.replaceChildren(current.content);
  if (current.scrolls.length > 0) {
    for (const [scroller, left, top] of current.scrolls) scroller.scrollTo(left, top);
  } else {
    main.scrollTo(0, sortedFrom ?? 0);
    revealChosen(main);
    main.querySelector("mark")?.scrollIntoView({ block: "center" });
  }
  const sortedBy = sortedFrom !== null && main.querySelector(".sort[aria-current]");
  (current.focus || sortedBy || (focus && main))?.focus({ preventScroll: true });

  document.title = visible(`${current.title} · ${report.file} · vtabula`);
  const shownType = main.querySelector("h2")?.dataset.link;
  for (const link of document.querySelectorAll("header a, #results a")) {
    link.ariaCurrent = link.id === `tab-${current.tab}` || (shownType && link.dataset.link === shownType) ? "true" : null;
  }
}

document.getElementById("file").append(visible(report.file));
document.getElementById("summary").append(report.summary);
addEventListener("hashchange", showView);
showView();
