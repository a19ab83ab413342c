// Takes a mesh's vertices through the six spaces, as tracing.py does, and the frustum's corners with them.

const SPACES = ["model", "world", "view", "clip", "ndc", "screen"];
const CUBE = [0, 1, 2, 3, 4, 5, 6, 7].map(corner => [4, 2, 1].map(bit => (corner & bit ? 1 : -1)));
const PLANES = ["left", "right", "bottom", "top", "near", "far"];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [0, 1, 2].map(i => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
const through = (rows, point) => rows.map(row => dot(row, point) + (row[3] ?? 0));
const between = (a, b, share) => a.map((start, i) => start + share * (b[i] - start));
const transposed = rows => [0, 1, 2].map(column => rows.slice(0, 3).map(row => row[column]));
const toNdc = clip => clip.slice(0, 3).map(part => part / clip[3]);
const toScreen = ([x, y, z]) => [(x + 1) * (data.width / 2), (1 - y) * (data.height / 2), (z + 1) / 2];

// Of the top-left 3x3. The inverse of a flat matrix is not finite.
function inverseTransposed(rows) {
  const cofactors = [0, 1, 2].map(i => cross(rows[(i + 1) % 3], rows[(i + 2) % 3]));
  return cofactors.map(row => row.map(entry => entry / dot(rows[0], cofactors[0])));
}

async function rowsOf(text, width) {
  const numbers = await unpacked(text, Float64Array), count = numbers.length / width;
  return Array.from({ length: count }, (_, i) => Array.from({ length: width }, (_, k) => numbers[k * count + i]));
}

function planesOutside([x, y, z, w]) {
  const bits = [w + x, w - x, w + y, w - y, w + z, w - z].map((height, bit) => (height < -1e-6 * Math.abs(w)) << bit);
  return bits.reduce((a, b) => a | b) | (!(w > 0) << PLANES.indexOf("near"));
}

// A distant far plane is drawn a little way past the mesh instead.
function frustumAround(views, model) {
  const { corners, near, far, depthOfCorners } = data.frustum;
  const reach = views.reduce((most, point) => Math.max(most, Math.abs(point[2]) || 0), 0);
  const depth = Math.min(far ?? Infinity, Math.max(1.5 * reach || 1, near + Math.abs(near)));
  const share = depthOfCorners === null ? 1 : (depth - near) / (depthOfCorners - near);
  const view = corners.map((corner, i) => between(corners[i & ~1], corner, share));
  const world = view.map(point => through(transposed(data.turn), point).map((part, i) => part + data.eye[i]));
  const inverse = transposed(inverseTransposed(model));
  return {
    model: world.map(point => through(inverse, point.map((part, i) => part - model[i][3]))),
    world, view, clip: view.map(point => through(data.projection, point)), ndc: CUBE, screen: CUBE.map(toScreen),
  };
}

// `traced` is what the pipeline made of the vertices, where a vertex shader or a lens has a say.
async function tracedSketch(shape, traced, model) {
  const spaces = { model: await rowsOf(shape.positions, 3) };
  if (traced) {
    for (const name of SPACES.slice(1)) spaces[name] = await rowsOf(traced[name], name === "clip" ? 4 : 3);
  } else {
    spaces.world = spaces.model.map(point => through(model, point));
    spaces.view = spaces.world.map(point => through(data.turn, point.map((part, i) => part - data.eye[i])));
    spaces.clip = spaces.view.map(point => through(data.projection, point));
    spaces.ndc = spaces.clip.map(toNdc);
    spaces.screen = spaces.clip.map(clip => (clip[3] > 0 ? toScreen(toNdc(clip)) : [NaN, NaN, NaN]));
  }
  const ends = await unpacked(shape.edges, Uint32Array), count = ends.length / 2;
  return {
    spaces,
    frustum: frustumAround(spaces.view, model),
    outside: traced ? await unpacked(traced.outside, Uint32Array) : spaces.clip.map(planesOutside),
    edges: Array.from({ length: count }, (_, i) => [ends[i], ends[count + i]]),
    vertices: await unpacked(shape.vertices, Uint32Array),
    picked: 0,
  };
}

// As VertexTrace.describe.
function described({ spaces, outside, picked }) {
  const lines = SPACES.map(name => name.padEnd(8) + spaces[name][picked].map(x => general(x, 7).padStart(14)).join(""));
  return [...lines, `outside ${PLANES.filter((_, bit) => outside[picked] >> bit & 1).join(", ") || "no plane"}`].join("\n");
}
