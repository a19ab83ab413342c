// The picture with its views, keys and zoom, and the fragments of the chosen pixel.

const ZOOMS = [1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32];
const viewport = byId("viewport"), table = data.fragments;
let pixel = null, zoom = null, scale = 1;  // a `zoom` of null fits the picture
let band = { number: -1 };

function showView(name) {
  byId("picture").src = data.views[name].picture;
  for (const each of byId("views").children) each.setAttribute("aria-pressed", each.textContent === name);
  const { title, key } = data.views[name];
  const entries = key.map(({ color, text, draw }) => (draw === undefined
    ? element("span", "", swatch(color), text)
    : button("", () => selectDraw(draw, true), swatch(color), `${text} ${nameOfDraw(draw)}`)));
  byId("legend").replaceChildren(element("span", "note", title), ...entries);
}

function placeMarker() {
  if (!pixel) return;
  const side = `${Math.max(scale, 7)}px`, [left, top] = pixel.map(place => (place + 0.5) * scale);
  Object.assign(byId("marker").style, { left: `${left}px`, top: `${top}px`, width: side, height: side });
  byId("marker").hidden = false;
  const isInView = (place, start, length) => place >= start && place <= start + length;
  if (!isInView(left, viewport.scrollLeft, viewport.clientWidth)) viewport.scrollLeft = left - viewport.clientWidth / 2;
  if (!isInView(top, viewport.scrollTop, viewport.clientHeight)) viewport.scrollTop = top - viewport.clientHeight / 2;
}

// Keeps the chosen pixel, or else the middle, in the middle.
function setZoom(wanted) {
  const middle = pixel ?? [data.width / 2, data.height / 2];
  const fit = Math.min(viewport.offsetWidth / data.width, (parseFloat(getComputedStyle(viewport).maxHeight) - 1) / data.height);
  zoom = wanted;
  scale = zoom ?? (fit > 2 ? Math.floor(fit) : fit);
  byId("stage").style.width = `${data.width * scale}px`;
  byId("picture").style.height = `${data.height * scale}px`;
  byId("picture").classList.toggle("enlarged", scale >= 1);
  byId("zoom").textContent = `${Math.round(100 * scale)}%`;
  viewport.scrollTo(middle[0] * scale - viewport.clientWidth / 2, middle[1] * scale - viewport.clientHeight / 2);
  placeMarker();
}

// Rows are unpacked a band at a time, so that a large frame opens at once.
function bandAt(y) {
  const number = Math.floor(y / table.rowsInBand), { counts, slots } = table.bands[number];
  const unpackSlot = ([words, depths]) => Promise.all([unpacked(words, Uint32Array), unpackedSmooth(depths)]);
  if (band.number !== number) band = { number, contents: Promise.all([unpacked(counts, Uint32Array), ...slots.map(unpackSlot)]) };
  return band.contents;
}

function fragmentAt([words, depths], at) {
  const [number, triangle, color, rest] = [0, 1, 2, 3].map(field => words[field * depths.length + at]);
  const [cause, second, third, rank] = [0, 8, 16, 24].map(shift => rest >>> shift & 255);
  const weights = [Math.max(100 - second - third, 0), second, third].map(percent => (percent / 100).toFixed(2));
  return { draw: number - 1, triangle, depth: depths[at], weights, cause, rank, color: [0, 8, 16, 24].map(shift => color >>> shift & 255) };
}

function fragmentItem({ draw, triangle, depth, weights, cause, color }, digits) {
  const [outcome, reason] = data.verdicts[cause];
  const hex = "#" + color.map(byte => byte.toString(16).padStart(2, "0")).join("");
  return element(
    "li", "",
    element("span", `mark ${outcome}`, outcome),
    button("link", () => selectDraw(draw, true), nameOfDraw(draw)),
    element("div", "", `triangle ${triangle}, depth ${general(depth, digits)}`),
    element("div", "", `barycentric ${weights.join(" ")}`),
    element("div", "", swatch(hex), `colour ${hex.slice(0, 7)}, alpha ${(color[3] / 255).toFixed(2)}`),
    element("div", "note", reason),
  );
}

async function showPixel(column, row) {
  const chosen = (pixel = [clamped(Math.floor(column), 0, data.width - 1), clamped(Math.floor(row), 0, data.height - 1)]);
  const [x, y] = chosen, at = y % table.rowsInBand * data.width + x;
  placeMarker();
  const [counts, ...slots] = await bandAt(y);
  if (pixel !== chosen) return;
  const listed = slots.map(slot => fragmentAt(slot, at)).filter(each => each.draw >= 0).sort((a, b) => a.rank - b.rank);
  const distinct = print => new Set(listed.map(each => print(each.depth))).size;
  const digits = [7, 8].find(count => distinct(depth => general(depth, count)) === distinct(String)) ?? 9;
  const items = listed.flatMap((each, i) => {
    const skipped = each.rank - (listed[i - 1]?.rank ?? -1) - 1;
    return [...(skipped ? [element("li", "note", `${skipped} not on this page`)] : []), fragmentItem(each, digits)];
  });
  const more = counts[at] - listed.length;
  byId("pixel-title").textContent = `Pixel ${x}, ${y}`;
  for (const [name, value] of Object.entries({ x, y })) if (document.activeElement !== byId(name)) byId(name).value = value;
  byId("fragments").replaceChildren(...items);
  byId("pixel-note").textContent = !counts[at] ? "Nothing covers it." : more > 0 ? `${counted(more)} more: use capture.pixel(${x}, ${y}).` : "";
  if (listed.length) await selectDraw(listed[0].draw);
}

byId("picture").onclick = async event => {
  const box = event.target.getBoundingClientRect();
  await showPixel((event.clientX - box.left) / box.width * data.width, (event.clientY - box.top) / box.height * data.height);
  (byId("fragments").firstChild ?? byId("pixel-note")).scrollIntoView({ block: "nearest" });
};
viewport.onkeydown = event => {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (event.key === "Escape") viewport.blur();
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const step = event.shiftKey ? 10 : 1;
  if (pixel) showPixel(pixel[0] + step * move[0], pixel[1] + step * move[1]);
  else showPixel(data.width / 2, data.height / 2);
};
for (const [name, size] of [["x", data.width], ["y", data.height]]) {
  byId(name).max = size - 1;
  byId(name).oninput = ({ target }) => target.value && showPixel(Number(byId("x").value), Number(byId("y").value));
}
byId("zoom-in").onclick = () => setZoom(ZOOMS.find(each => each > scale) ?? scale);
byId("zoom-out").onclick = () => setZoom(ZOOMS.findLast(each => each < scale) ?? scale);
byId("zoom-fit").onclick = () => setZoom(null);
window.onresize = () => setZoom(zoom);
