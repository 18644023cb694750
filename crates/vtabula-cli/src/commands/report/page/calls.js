// The virtual calls of a profiled run, costliest first.

/** A site with less of the run than this does not fill its bar, even if it is the costliest. */
const FULL_BAR = 0.1;

/** @type {() => View} */
function callsView() {
  const { verdict, caveats, sites, recorders } = report.calls;
  const parts = verdict
    ? [element("h2", { class: "verdict" }, verdict), ...limits(caveats), paged(sites, drawSite, { size: 50 })]
    : [
      element("h2", {}, "No profile"),
      element("p", {}, "To see which virtual calls are hot, record a run on Linux with one of these:"),
      ...recorders.map((line) => element("pre", {}, line)),
      element("p", {}, ...prose("Then write this report again with `--profile` and the recorded file.")),
    ];
  return { title: "Calls", parts };
}

/** @type {(site: Site) => HTMLElement} */
function drawSite(site) {
  const [costliest] = report.calls.sites;
  const uses = site.targets.reduce((sum, [count]) => sum + count, 0);
  const cell = (/** @type {Site["targets"][0]} */ [, label, slot]) => element(slot ? "a" : "span", { href: slot && link("search", slot) }, label);
  const targets = numberTable(site.targets, { heading: "Target", cell }, [
    { title: site.unit, cell: ([count]) => grouped(count) },
    { title: "Part", cell: ([count]) => `${Math.round((100 * count) / Math.max(uses, 1))}%` },
  ]);
  const href = nodesByName.has(site.interface) && typeLink({ name: site.interface }, site.method && `::${site.method}`);
  return element("details", { class: "site", open: site.is_change || site === costliest },
    element("summary", {},
      element("b", { class: "share" }, site.share_text),
      element("meter", { value: site.share, max: Math.max(costliest.share, FULL_BAR), "aria-hidden": true }),
      element("code", { class: "interface" }, site.title), " in ", element("code", {}, site.function ?? "?")),
    element("p", { class: site.is_change ? "advice change" : "advice" }, ...prose(site.advice)),
    element("p", {}, site.counts),
    element("p", { class: "dim" }, site.place),
    site.targets.length > 0 && targets,
    href && element("p", {}, element("a", { href }, site.interface)));
}
