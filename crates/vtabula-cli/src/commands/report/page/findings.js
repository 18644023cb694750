// Hazards, notes and opportunities.

/** @type {(rule?: string) => (HTMLElement | false)[]} */
function findingsView(rule) {
  const { findings } = report.check;
  const byRule = Map.groupBy(findings, (finding) => finding.rule);
  const bySeverity = [...Map.groupBy(findings, (finding) => finding.severity)];
  const counts = bySeverity.map(([severity, { length }]) =>
    `${grouped(length)} ${length === 1 ? severity : `${severity.replace(/y$/, "ie")}s`}`);
  const rules = [...byRule].map(([name, { length }]) => [`${name} ${grouped(length)}`, `#findings/${name}`, name === rule]);
  return [
    element("h2", {}, counts.join(", ") || "No findings"),
    ...limits(report.check.limits),
    byRule.size > 1 && tabs("Rules", [["All", "#findings", !byRule.has(rule)], ...rules]),
    paged(byRule.get(rule) ?? findings, drawFinding),
  ];
}

/** @type {(finding: Finding) => HTMLElement} */
function drawFinding({ rule, severity, type, message, evidence, methods = [], fix }) {
  const href = typeLink(type);
  return element("details", { open: severity === "hazard" },
    element("summary", {}, element("span", { class: `severity ${severity}` }, rule), ...prose(message)),
    element("ul", {}, ...[...evidence, ...methods].map((fact) => element("li", {}, ...prose(fact)))),
    element("p", {}, element("b", {}, "Fix: "), ...prose(fix)),
    href && element("p", {}, element("a", { href }, type)));
}
