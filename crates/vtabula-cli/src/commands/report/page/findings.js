// Hazards, notes and opportunities.

const SEVERITIES = { hazard: "Hazards", note: "Notes", opportunity: "Opportunities" };

/** @type {(address: Address) => View} */
function findingsView({ argument: rule, options: { severity } }) {
  const { findings } = report.check;
  const bySeverity = Map.groupBy(findings, (finding) => finding.severity);
  const ofSeverity = severity ? bySeverity.get(severity) ?? [] : findings;
  const byRule = Map.groupBy(ofSeverity, (finding) => finding.rule);
  const shown = rule ? byRule.get(rule) ?? [] : ofSeverity;

  const severities = [...bySeverity].map(([name, { length }]) =>
    [`${SEVERITIES[name]} ${grouped(length)}`, link("findings", "", { severity: name }), name === severity]);
  const rules = [...byRule].map(([name, { length }]) =>
    [`${name} ${grouped(length)}`, link("findings", name, { severity }), name === rule]);
  const parts = [
    element("h2", {}, shown.length > 0 ? count(shown.length, "finding") : "No findings"),
    ...limits(report.check.limits),
    findings.length > 0 && tabs("Severity", [["Any severity", link("findings"), !severity], ...severities]),
    byRule.size > 1 && tabs("Rules", [["Any rule", link("findings", "", { severity }), !rule], ...rules]),
    paged(shown, drawFinding),
  ];
  return { title: ["Findings", severity, rule].filter(Boolean).join(", "), parts };
}

/** @type {(finding: Finding) => HTMLElement} */
function drawFinding({ rule, severity, node: id, message, evidence, methods = [], fix }) {
  const node = report.nodes[id];
  return element("details", { open: severity === "hazard" },
    element("summary", {},
      element("span", { class: `severity ${severity}` }, severity), " ", element("span", { class: "rule dim" }, rule), " ", ...prose(message)),
    element("ul", {}, ...[...evidence, ...methods].map((fact) => element("li", {}, ...prose(fact)))),
    element("p", {}, element("b", {}, "Fix: "), ...prose(fix)),
    node && element("p", {}, namedLink(typeLink(node), node)));
}
