// Draws a sketch (sketch.js) in one space: the mesh, the frustum, the axes and the chosen vertex.

const FRUSTUM_EDGES = [0, 1, 2, 3, 4, 5, 6, 7].flatMap(a => [1, 2, 4].filter(bit => !(a & bit)).map(bit => [a, a | bit]));
const CAPTIONS = { model: "model", world: "world", view: "view", clip: "clip: x, y and w", ndc: "NDC", screen: "screen" };
const CANVAS_WIDTH = 480, CANVAS_HEIGHT = 360, AXIS_LENGTH = 44, CLICK_REACH = 4;

// From a point of the space to the page. NDC's z and clip space's w point away from the viewer.
function projector(name, turn) {
  if (name === "screen") return ([x, y]) => [x, y];
  const [cy, sy, cp, sp] = [Math.cos(turn.yaw), Math.sin(turn.yaw), Math.cos(turn.pitch), Math.sin(turn.pitch)];
  return ([x, y, z, w]) => {
    const towards = name === "clip" ? -w : name === "ndc" ? -z : z;
    return [cy * x - sy * towards, sp * (sy * x + cy * towards) - cp * y];
  };
}

function fitter(places, zoom) {
  const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
  for (const place of places.filter(each => each.every(Number.isFinite))) {
    for (const axis of [0, 1]) {
      low[axis] = Math.min(low[axis], place[axis]);
      high[axis] = Math.max(high[axis], place[axis]);
    }
  }
  const fit = Math.min(CANVAS_WIDTH / (high[0] - low[0]), CANVAS_HEIGHT / (high[1] - low[1]));
  const scale = 0.8 * zoom * (Number.isFinite(fit) ? fit : 1);
  return ([x, y]) => [
    CANVAS_WIDTH / 2 + (x - (low[0] + high[0]) / 2) * scale, CANVAS_HEIGHT / 2 + (y - (low[1] + high[1]) / 2) * scale,
  ];
}

// The ends of an edge in a space that is divided by w. One that passes behind the eye is cut at the near plane.
function dividedEnds({ spaces }, name, edge) {
  const clips = edge.map(vertex => spaces.clip[vertex]);
  if (clips.every(clip => clip[3] > 0)) return edge.map(vertex => spaces[name][vertex]);
  const heights = clips.map(clip => clip[2] + clip[3]), front = heights[0] > heights[1] ? 0 : 1;
  if (!(heights[front] > 0 && clips[front][3] > 0)) return null;
  const cut = toNdc(between(clips[front], clips[1 - front], heights[front] / (heights[front] - heights[1 - front])));
  return [spaces[name][edge[front]], name === "ndc" ? cut : toScreen(cut)];
}

// Returns each vertex's place on the canvas.
function drawSpace(canvas, name, sketch, turn) {
  const project = projector(name, turn), isDivided = name === "ndc" || name === "screen";
  const points = sketch.spaces[name], corners = sketch.frustum[name].map(project);
  const places = points.map((point, i) => (isDivided && !(sketch.spaces.clip[i][3] > 0) ? [NaN, NaN] : project(point)));
  // A vertex near the eye's plane lands very far out once it is divided by w.
  const framed = places.filter((_, i) => !isDivided || sketch.spaces.ndc[i].every(part => Math.abs(part) <= 4));
  const onCanvas = fitter(name === "model" ? framed : [...corners, ...framed], turn.zoom);
  const context = canvas.getContext("2d"), style = getComputedStyle(canvas);
  const pen = (color, width) => Object.assign(context, {
    strokeStyle: style.getPropertyValue(color), fillStyle: style.getPropertyValue(color), lineWidth: width, lineCap: "round",
  });
  const stroke = (color, width, segments) => {
    context.beginPath();
    for (const [from, to] of segments.filter(ends => ends.flat().every(Number.isFinite))) {
      context.moveTo(...from);
      context.lineTo(to[0] + 1e-3, to[1]);  // a line with no length would not show
    }
    pen(color, width).stroke();
  };
  context.clearRect(0, 0, CANVAS_WIDTH, CANVAS_HEIGHT);
  stroke("--frustum", 1.5, FRUSTUM_EDGES.map(ends => ends.map(i => onCanvas(corners[i]))));

  const edges = sketch.edges.length ? sketch.edges : points.map((_, i) => [i, i]);
  for (const [color, isOutside] of [["--outside", true], ["--inside", false]]) {
    const own = edges.filter(([a, b]) => (sketch.outside[a] | sketch.outside[b]) > 0 === isOutside);
    const ends = own.map(edge => (isDivided ? dividedEnds(sketch, name, edge) : edge.map(i => points[i]))).filter(Boolean);
    const width = !sketch.edges.length ? 4 : edges.length > 500 ? 0.6 : 2;
    stroke(color, width, ends.map(pair => pair.map(point => onCanvas(project(point)))));
  }

  // The axes stand at the origin if that is in the drawing, and else in a corner.
  const origin = onCanvas(project([0, 0, 0, 0]));
  const isInside = origin[0] > 0 && origin[0] < CANVAS_WIDTH && origin[1] > 0 && origin[1] < CANVAS_HEIGHT;
  const start = isInside ? origin : [1.5 * AXIS_LENGTH, CANVAS_HEIGHT - 1.5 * AXIS_LENGTH];
  Object.assign(context, { font: "bold 22px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  [..."xyz"].slice(0, name === "screen" ? 2 : 3).forEach((letter, axis) => {
    const step = project([+(axis === 0), +(axis === 1), +(axis === 2), +(axis === 2)]);
    const at = length => start.map((part, i) => part + length * step[i]);
    stroke(`--${letter}`, 3, [[start, at(AXIS_LENGTH)]]);
    context.fillText(name === "clip" && axis === 2 ? "w" : letter, ...at(AXIS_LENGTH + 14 / (Math.hypot(...step) || 1)));
  });

  const shown = places.map(onCanvas), marked = shown[sketch.picked];
  if (marked?.every(Number.isFinite)) {
    context.beginPath();
    context.arc(clamped(marked[0], 0, CANVAS_WIDTH), clamped(marked[1], 0, CANVAS_HEIGHT), 9, 0, 2 * Math.PI);
    pen("--text", 4).stroke();
  }
  return shown;
}

// `onPick` takes a place among the sketch's vertices. The figure has a method `redraw`.
function spaceFigure(name, sketch, onPick) {
  const canvas = Object.assign(element("canvas", ""), { width: CANVAS_WIDTH, height: CANVAS_HEIGHT });
  const caption = element("figcaption", ""), turn = { yaw: 1, pitch: 0.35, zoom: 1 };
  let places, pointer = null;
  const redraw = () => {
    places = drawSpace(canvas, name, sketch, turn);
    const isBehind = places[sketch.picked]?.some(Number.isNaN);
    caption.textContent = CAPTIONS[name] + (isBehind ? " (the vertex is behind the eye)" : "");
    canvas.dataset.marked = places[sketch.picked] ?? "";
  };
  canvas.dataset.space = name;
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    pointer = { x: event.clientX, y: event.clientY, isDrag: false };
  };
  canvas.onpointermove = event => {
    if (!pointer || !event.buttons) return;
    const [right, down] = [event.clientX - pointer.x, event.clientY - pointer.y];
    if (!pointer.isDrag && Math.hypot(right, down) <= CLICK_REACH) return;
    pointer = { x: event.clientX, y: event.clientY, isDrag: true };
    turn.yaw -= right / 100;
    turn.pitch += down / 100;
    redraw();
  };
  canvas.onclick = event => {
    if (pointer?.isDrag || !places.length) return;
    const box = canvas.getBoundingClientRect(), scale = CANVAS_WIDTH / box.width;
    const [x, y] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
    const distances = places.map(place => (place.some(Number.isNaN) ? Infinity : Math.hypot(place[0] - x, place[1] - y)));
    onPick(distances.indexOf(Math.min(...distances)));
  };
  canvas.onwheel = event => {
    if (!event.shiftKey) return;
    event.preventDefault();
    turn.zoom *= event.deltaY + event.deltaX < 0 ? 1.25 : 0.8;
    redraw();
  };
  return Object.assign(element("figure", "", canvas, caption), { redraw });
}
