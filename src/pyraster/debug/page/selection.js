// What is shown of the selected node or draw.

const draws = {
  numbers: await unpacked(data.draws.numbers, Uint32Array),
  facts: await unpacked(data.draws.facts, Uint32Array),
  models: await unpacked(data.draws.models, Float64Array),
};
const placeOfDraw = new Map(Array.from(draws.numbers, (draw, place) => [draw, place]));
const groupMatrices = await unpacked(data.groups.matrices, Float64Array);
const placeOfGroup = new Map(Array.from(await unpacked(data.groups.nodes, Uint32Array), (node, place) => [node, place]));
const factOf = (place, name) => draws.facts[data.draws.fields.indexOf(name) * draws.numbers.length + place];
const fateOf = draw => (placeOfDraw.has(draw) ? data.draws.fates[factOf(placeOfDraw.get(draw), "fate")] : null);
const matrixAt = (columns, place) => [0, 1, 2].map(row => [0, 1, 2, 3].map(k => columns[(4 * row + k) * columns.length / 12 + place]));
let latestSelection = null;

// An entry that is only rounding error, beside the others in its row, is shown as zero.
function matrixTable([caption, rows]) {
  const shown = (entry, row) => (Math.abs(entry) <= 1e-14 * Math.max(...row.map(Math.abs)) ? "0" : general(entry, 6));
  const cells = rows.map(row => element("tr", "", ...row.map(entry => element("td", "", shown(entry, row)))));
  return element("table", "", element("caption", "", caption), ...cells);
}

function matricesOf(model) {
  const normal = inverseTransposed(data.turn.map(row => through(transposed(model), row)));
  const view = [...data.turn.map(row => [...row, -dot(row, data.eye)]), [0, 0, 0, 1]];
  return { model: [...model, [0, 0, 0, 1]], view, projection: data.projection, ...(normal.flat().every(Number.isFinite) && { normal }) };
}

function shearLines(node) {
  if (!tree.shears[node]) return [];
  const [degrees, ...causes] = tree.shears[node];
  const lines = causes.map(number => tree.causes[number]).map(cause => element(
    "p", "", cause.node === null ? cause.name : button("link", () => select(cause.node), nameOfNode(cause.node)), ` ${cause.text}.`,
  ));
  return [element("p", "", `Its axes are ${degrees} degrees out of square, because:`), ...lines];
}

function showSketch(sketch, vertexCount) {
  const figures = sketch?.vertices.length ? SPACES.map(name => spaceFigure(name, sketch, pick)) : [];
  function pick(place) {
    sketch.picked = place;
    if (document.activeElement !== byId("vertex")) byId("vertex").value = sketch.vertices[place];
    byId("vertex-numbers").textContent = described(sketch);
    for (const figure of figures) figure.redraw();
  }
  byId("spaces").replaceChildren(...figures);
  byId("vertex-picker").hidden = byId("vertex-numbers").hidden = !figures.length;
  if (!figures.length) return;
  byId("vertex").max = vertexCount - 1;
  byId("vertex").oninput = ({ target }) => {
    const place = sketch.vertices.indexOf(target.valueAsNumber);
    if (place >= 0) pick(place);
    else byId("vertex-numbers").textContent = `Vertex ${target.value} is not on this page. The mesh has ${counted(vertexCount)}.`;
  };
  pick(0);
}

// `draw` is one of the node's, and its first by default. On a narrow screen, `reveals` scrolls to what is shown.
async function select(node, draw = null, reveals = false) {
  draw ??= tree.firstDraws[node] < 0 ? null : tree.firstDraws[node] + (tree.kinds[node] === "Edges");
  if (draw !== null && nodeOfDraw(draw) !== node) draw = tree.firstDraws[node];
  const place = placeOfDraw.get(draw), selection = (latestSelection = {});
  const model = place === undefined ? null : matrixAt(draws.models, place);
  const shape = model && data.shapes[factOf(place, "shape")], traced = data.traces[draw];
  const hasSketch = shape && (traced || !factOf(place, "is traced"));
  const sketch = hasSketch ? await tracedSketch(shape, traced, model) : null;
  if (selection !== latestSelection) return;

  markInTree(node);
  const marks = [...tree.marks[node], fateOf(draw)].filter(Boolean).map(mark => element("span", `mark ${mark}`, mark));
  byId("selection").replaceChildren(draw === null ? nameOfNode(node) : nameOfDraw(draw), ...marks);
  const children = tree.parents.reduce((count, parent) => count + (parent === node), 0);
  const counts = model ? data.draws.counts.map(name => `${counted(factOf(place, name))} ${name}`) : [];
  const parent = tree.parents[node] < 0 ? [] : [" · in ", button("link", () => select(tree.parents[node]), nameOfNode(tree.parents[node]))];
  byId("counts").replaceChildren([tree.kinds[node], ...counts, `${counted(children)} children`].join(" · "), ...parent);
  byId("shear").replaceChildren(...shearLines(node));

  const { instances, instance, drawsEach } = draw === null ? {} : partOfDraw(draw);
  byId("instance-picker").hidden = !instances;
  if (instances) Object.assign(byId("instance"), { max: instances - 1, value: instance });
  byId("instance").oninput = ({ target }) => {
    if (target.value && target.validity.valid) select(node, tree.firstDraws[node] + target.valueAsNumber * drawsEach);
  };
  showSketch(sketch, shape?.vertexCount);
  const world = placeOfGroup.has(node) ? { world: [...matrixAt(groupMatrices, placeOfGroup.get(node)), [0, 0, 0, 1]] } : {};
  byId("matrices").replaceChildren(...Object.entries(model ? matricesOf(model) : world).map(matrixTable));
  const advice = `capture.draws[${draw}].trace()`;
  byId("sketch-note").textContent = draw === null ? "" : !sketch
    ? `To keep this page small, it has no drawing of this mesh: use ${advice}.`
    : `${sketch.vertices.length < shape.vertexCount ? `The mesh is simplified; ${advice} has every vertex. ` : ""}Click a vertex `
      + "to follow it. The frustum is orange, and ends soon after the mesh; red edges leave it. Drag to turn, and hold "
      + "Shift and scroll to zoom.";
  if (reveals) byId("selection").scrollIntoView({ block: "nearest" });
}

const selectDraw = (draw, reveals) => select(nodeOfDraw(draw), draw, reveals);

matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  for (const figure of byId("spaces").children) figure.redraw();
};
