// The scene's tree, with its search, and the findings.

const ROWS_AT_A_TIME = 300, DEEPEST_INDENT = 12;
const depths = tree.parents.reduce((found, parent) => (found.push(parent < 0 ? 0 : found[parent] + 1), found), []);
const withFindings = new Set(data.findings.map(finding => finding.node));
const causing = new Set(tree.causes.map(cause => cause.node));
let opened = new Set([0]);  // the places, among the matching nodes, from which a run of rows is shown
let selectedNode = null;

function treeRow(node, isIndented) {
  const marks = tree.marks[node].map(mark => element("span", `mark ${mark}`, mark));
  const fate = tree.instances[node] ? null : fateOf(tree.firstDraws[node]);
  if (fate && fate !== "drawn" && tree.kinds[node] !== "Edges") marks.push(element("span", "mark", fate));
  if (causing.has(node)) marks.push(element("span", "mark cause", "causes shear"));
  if (withFindings.has(node)) marks.push(element("span", "mark finding", "finding"));
  const name = button("", () => select(node, null, true), element("span", "kind", tree.kinds[node]), tree.names[node]);
  const row = element("li", node === selectedNode ? "selected" : "", name, ...marks);
  row.dataset.node = node;
  row.style.setProperty("--depth", isIndented ? Math.min(depths[node], DEEPEST_INDENT) : 0);
  return row;
}

function showTree() {
  const query = byId("search").value.trim().toLowerCase(), pinned = new Set();
  for (let node of query ? [] : [...withFindings, selectedNode]) {
    for (let above = 0; node !== null && node >= 0 && above <= DEEPEST_INDENT; above++, node = tree.parents[node]) pinned.add(node);
  }
  const isExact = node => tree.names[node].toLowerCase() === query;
  const matches = [...tree.names.keys()].filter(node => nameOfNode(node).toLowerCase().includes(query));
  if (query) matches.sort((a, b) => isExact(b) - isExact(a));
  const rows = [];
  let shownUntil = 0, gapFrom = null;
  const closeGap = end => {
    const start = gapFrom, open = () => (opened.add(start), showTree());
    if (start !== null) rows.push(element("li", "", button("link", open, `show more (${counted(end - start)} not listed)`)));
    gapFrom = null;
  };
  matches.forEach((node, place) => {
    if (opened.has(place)) shownUntil = place + ROWS_AT_A_TIME;
    if (place >= shownUntil && !pinned.has(node)) return void (gapFrom ??= place);
    closeGap(place);
    rows.push(treeRow(node, !query));
  });
  closeGap(matches.length);
  const focused = document.activeElement.closest("#tree li")?.dataset.node;
  byId("tree").replaceChildren(...(rows.length ? rows : [element("li", "note", "No node has that in its name.")]));
  if (focused) byId("tree").querySelector(`[data-node="${focused}"] button`)?.focus({ preventScroll: true });
}

function markInTree(node) {
  if (node === selectedNode) return;
  selectedNode = node;
  showTree();
}

function showFindings() {
  const items = data.findings.map(({ code, message, node, draw }) => {
    const name = node === null ? "" : button("link", () => select(node, draw, true), draw === null ? nameOfNode(node) : nameOfDraw(draw));
    return element("li", "", element("span", "mark code", code), name, element("div", "", message));
  });
  byId("findings").append(...(items.length ? items : [element("li", "note", "None.")]));
}

byId("search").oninput = () => {
  opened = new Set([0]);
  showTree();
};
