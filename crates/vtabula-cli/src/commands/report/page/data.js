// The report's data, as data.rs and calls.rs write it.

/**
 * @typedef {[node: number, isVirtual: boolean]} Edge
 * @typedef {{name: string, variant?: string}} Named `variant` tells namesakes apart; links.js adds it.
 * @typedef {Named & {kind: string, tables: number[], parents: Edge[], children: Edge[]}} TypeNode
 * @typedef {[offset: number?, pointer: number, kind: number, content: number, origin: number,
 *   base: number, remarks: number, source: number]} Row All but the offset are indices into `strings`.
 * @typedef {{title: string, place: string, size: number?, align: number?, sections: Row[][]}} Vtable
 * @typedef {{tables: number, table_bytes: number, rtti_bytes: number, relocation_bytes: number,
 *   code_bytes: number, data_bytes: number, total_bytes: number}} Cost
 * @typedef {Named & Cost & {language: string, vtables: number[], saving_bytes: number}} Group
 * @typedef {{groups: Group[], shared: Cost}} Breakdown
 * @typedef {{rule: string, severity: string, node: number?, message: string, evidence: string[],
 *   methods?: string[], fix: string}} Finding
 * @typedef {{share: number, share_text: string, title: string, interface: string?, method: string?,
 *   function: string?, place: string, counts: string, advice: string, is_change: boolean,
 *   unit: string, targets: [uses: number, label: string, slot: string?][]}} Site
 * @typedef {object} Report
 * @property {string} file
 * @property {string} summary
 * @property {string[]} problems
 * @property {string[]} strings
 * @property {TypeNode[]} nodes
 * @property {number[]} by_name
 * @property {Vtable[]} tables
 * @property {{loaded_bytes: number, total: Cost, by_type: Breakdown, by_interface: Breakdown,
 *   by_namespace: Breakdown, limits: string[]}} size
 * @property {{findings: Finding[], limits: string[]}} check
 * @property {{verdict: string?, caveats: string[], sites: Site[], recorders: string[]}} calls
 */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data").textContent);

/** The namespaces and modules in a name. The function before a `{closure}` is none. */
const SCOPES = /(?:\b\w+::(?!\{)|\(anonymous namespace\)::)+/g;

const nodesByName = Map.groupBy(report.nodes, (node) => node.name);
const findingsByNode = Map.groupBy(report.check.findings, (finding) => report.nodes[finding.node]);

/** The type that each row of Size "by type" stands for, unless the row gathers unnamed tables. @type {Map<Group, TypeNode>} */
const nodeByGroup = new Map(report.size.by_type.groups.flatMap((group) => {
  const isOwner = (/** @type {TypeNode} */ node) =>
    node.kind !== "trait" && (group.vtables.length > 0 ? node.tables.includes(group.vtables[0]) : node.tables.length === 0);
  const owners = nodesByName.get(group.name)?.filter(isOwner) ?? [];
  return owners.length === 1 ? [[group, owners[0]]] : [];
}));

/** What each type or trait costs. @type {Map<TypeNode, Group>} */
const groupByNode = new Map([
  ...[...nodeByGroup].map(([group, node]) => [node, group]),
  ...report.size.by_interface.groups
    .filter((group) => group.language === "Rust")
    .map((group) => [nodesByName.get(group.name)?.find((node) => node.kind === "trait"), group]),
]);

/** Whether a name leaves a type or a generic argument open, as `&_` does. @type {(name: string) => boolean} */
const isVague = (name) => /\b_\b|^\(unknown|\?/.test(name);
