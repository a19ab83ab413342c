// What all the page's scripts use. They are joined into one module. Names come from model files, so they only ever
// become text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const counted = number => number.toLocaleString("en");
const clamped = (number, low, high) => Math.min(Math.max(number, low), high);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const button = (className, onclick, ...children) => Object.assign(element("button", className, ...children), { onclick });

function swatch(color) {
  const made = element("span", "swatch");
  made.style.background = color;
  return made;
}

// As Python's format "g".
function general(number, digits) {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
  const [mantissa, exponent] = number.toExponential(digits - 1).split("e");
  if (exponent >= -4 && exponent < digits) return String(Number(number.toPrecision(digits)));
  return `${Number(mantissa)}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}

// These three are the inverses of the functions in packing.py.
function inflated(text) {
  const deflated = new Blob([Uint8Array.from(atob(text), letter => letter.charCodeAt(0))]);
  return new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpacked(text, Kind) {
  const differences = new Uint8Array(await inflated(text).arrayBuffer()), size = Kind.BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(differences.length), count = differences.length / size;
  for (let plane = 0, sum = 0; plane < size; plane++) {
    for (let i = 0; i < count; i++) bytes[size * i + plane] = sum = (sum + differences[plane * count + i]) & 255;
  }
  return new Kind(bytes.buffer);
}

async function unpackedSmooth(text) {
  const words = await unpacked(text, Uint32Array);
  for (let i = 0, step = 0, word = 0; i < words.length; i++) {
    step = (step + ((words[i] >>> 1) ^ -(words[i] & 1))) | 0;
    words[i] = word = (word + step) | 0;
  }
  return new Float32Array(words.buffer);
}

const tree = await inflated(data.tree).json();

// The row of the tree that a draw belongs to.
function nodeOfDraw(draw) {
  let low = 0, high = tree.drawn.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (tree.firstDraws[tree.drawn[middle]] <= draw) low = middle; else high = middle;
  }
  return tree.drawn[low];
}

const nameOfNode = node => tree.names[node] || `${tree.kinds[node]} #${node}`;

// An instanced mesh has a draw for each instance, and after each one those that were derived from it, such as caps.
function partOfDraw(draw) {
  const node = nodeOfDraw(draw), [instances, drawsEach] = tree.instances[node] ?? [null, Infinity];
  const place = draw - tree.firstDraws[node];
  return { node, instances, drawsEach, instance: instances && Math.floor(place / drawsEach), isDerived: place % drawsEach > 0 };
}

function nameOfDraw(draw) {
  const { node, instance, isDerived } = partOfDraw(draw);
  return nameOfNode(node) + (instance === null ? "" : ` [${instance}]`) + (isDerived && tree.kinds[node] !== "Edges" ? " (cap)" : "");
}
