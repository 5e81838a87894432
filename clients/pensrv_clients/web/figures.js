/** How ink and shapes look. */

import { contextOf } from "./dom.js";
import { boxOf, boxOfPath, clamp, grown, union } from "./geometry.js";

/** @import {Box, Point} from "./geometry.js" */
/** @import {Interpretation, Shape, Stroke} from "./pensrv.js" */

/**
 * @typedef {{path: Path2D, width: number, color?: string, halo?: boolean}} Run A stretch of line with one width
 * @typedef {{first: number, last: number, color?: string, halo?: boolean}} Part Points of a stroke, and their look
 * @typedef {Point & {text: string, color?: string, beside?: boolean}} Caption Above its point, or to the right of it
 * @typedef {object} Figure Something to paint: a stroke as it was drawn, or a snapped shape
 * @property {Stroke[]} strokes
 * @property {Box} box
 * @property {string | undefined} color None means the theme's ink
 * @property {number} opacity
 * @property {() => Run[]} runs
 * @property {Interpretation} [snapped]
 * @property {Part[]} [parts]
 * @property {Caption[]} [captions]
 * @property {boolean} [unread] The daemon has yet to say what it is
 * @property {boolean} [dry] It belongs on the tiles
 * @typedef {{ink: string, dark: boolean}} Theme
 */

const DEFAULT_WIDTH = 2.5;
const WIDTH_STEP = 1.12; // finer steps cannot be seen, and each costs a path
const CORNER_PX = 4; // how far from a sample its rounding starts, where ink turns by over 60°
const CURVE_PX = 32; // and where it turns less
const HAIRLINE = 0.7; // device pixels, so that ink still shows from far away
const CAPTION = { size: 12, gap: 10, widest: 200, font: "600 12px Inter, system-ui, sans-serif" };
const HALO = { width: 9, opacity: 0.18 };
const TINTS = {
  "#3b76f6": ["rectangle"],
  "#e8890c": ["diamond", "triangle", "polygon", "star"],
  "#12a36b": ["circle", "ellipse", "dot"],
  "#e5484d": ["arrow"],
  "#0ea5c4": ["line", "polyline"],
};
const OTHER_TINT = "#9b5cf0";

const ruler = Object.assign(contextOf(document.createElement("canvas")), { font: CAPTION.font });

/** @param {Stroke} stroke @returns {Figure} */
export function inkFigure(stroke) {
  const box = grown(boxOf(stroke), widthAt(stroke, 1) / 2);
  const runs = once(() => inkRuns(stroke));
  return { strokes: [stroke], box, color: colorOf(stroke), opacity: opacityOf(stroke), runs };
}

/** The ink in the colour of its label, which its shape's first stroke spells out. @param {Stroke} stroke @param {Shape} shape */
export function tintedFigure(stroke, shape) {
  const { label } = shape.interpretations[0];
  const figure = inkFigure(stroke);
  figure.color = Object.entries(TINTS).find(([, labels]) => labels.includes(label))?.[0] ?? OTHER_TINT;
  if (stroke.id !== shape.strokes[0]) return figure;
  // Over a closed shape, or a quarter along an open one: clear of arrowheads, and of writing at its middle.
  const closed = shape.interpretations[0].path?.endsWith("Z");
  const at = closed ? stroke.y.indexOf(Math.min(...stroke.y)) : stroke.x.length >> 2;
  const x = stroke.x[at] + (6 + widthOf(label) / 2) * unitOf(stroke);
  return captioned(figure, [{ text: label, x, y: stroke.y[at], color: figure.color }]);
}

/** The ink of a symbol that the user taught, with its name above. @param {Stroke[]} strokes @param {string} label */
export function namedFigure(strokes, label) {
  const { left, right, top } = strokes.map(boxOf).reduce(union);
  return captioned(inkFigure(strokes[0]), [{ text: label, x: (left + right) / 2, y: top, color: OTHER_TINT }]);
}

/** A stroke in several colours. @param {Stroke} stroke @param {Part[]} parts @param {Caption[]} captions @returns {Figure} */
export function partedFigure(stroke, parts, captions) {
  const halo = widthAt(stroke, 1) + HALO.width * unitOf(stroke);
  const runs = once(() =>
    parts.flatMap(({ first, last, color, halo: haloed }) => [
      ...(haloed ? inkRuns(stroke, first, last, halo).map((run) => ({ ...run, color, halo: true })) : []),
      ...inkRuns(stroke, first, last).map((run) => ({ ...run, color })),
    ]),
  );
  const box = grown(boxOf(stroke), halo / 2);
  return captioned({ strokes: [stroke], box, color: undefined, opacity: 1, runs, parts }, captions);
}

/** @param {Figure} figure @param {Caption[]} captions @returns {Figure} */
function captioned(figure, captions) {
  const unit = unitOf(figure.strokes[0]);
  const boxes = captions.map(({ text, x, y, beside }) => {
    const [width, height] = [(widthOf(text) + 2 * CAPTION.gap) * unit, 2 * CAPTION.size * unit];
    const [left, top] = beside ? [x, y - height / 2] : [x - width / 2, y - height];
    return { left, top, right: left + width, bottom: top + height };
  });
  return { ...figure, captions, box: boxes.reduce(union, figure.box) };
}

/** @param {string} text */
function widthOf(text) {
  return Math.min(ruler.measureText(text).width, CAPTION.widest);
}

/** What a screen pixel measured when the stroke was drawn. @param {Stroke} stroke */
function unitOf({ zoom = 1 }) {
  return 1 / zoom;
}

/** Translucent ink marks other ink, so it stays unless it is labelled or has `keep: false`. @param {Stroke} stroke */
export function isHighlight(stroke) {
  return opacityOf(stroke) < 1 && stroke.meta?.keep !== false && !stroke.correction;
}

/** A clean shape with the colour and mean width of its ink. @param {Stroke[]} strokes @param {Interpretation} snapped @returns {Figure} */
export function shapeFigure(strokes, snapped) {
  const width = meanWidth(strokes);
  const runs = once(() => [{ path: new Path2D(snapped.path), width }]);
  const box = grown(boxOfPath(snapped.path ?? ""), width / 2);
  return { strokes, box, color: colorOf(strokes[0]), opacity: opacityOf(strokes[0]), runs, snapped };
}

/** @param {CanvasRenderingContext2D} context @param {Figure} figure @param {Theme} theme @param {number} scale Device pixels per unit */
export function paint(context, { strokes, color, opacity, runs, snapped, captions }, theme, scale) {
  const { globalAlpha } = context;
  context.lineCap = context.lineJoin = "round";
  const ink = color && !vanishes(color, theme) ? color : theme.ink;
  context.fillStyle = ink;
  for (const { path, width, color = ink, halo } of runs()) {
    context.strokeStyle = color;
    context.globalAlpha = globalAlpha * (halo ? HALO.opacity : opacity);
    context.lineWidth = Math.max(width, HAIRLINE / scale);
    if (snapped?.geometry?.dashed) context.setLineDash([3 * width, 3.5 * width]);
    if (snapped?.label === "dot") context.fill(path);
    context.stroke(path);
  }
  context.globalAlpha = globalAlpha;
  if (snapped?.geometry?.dashed) context.setLineDash([]);
  for (const { text, x, y, beside, color = theme.ink } of captions ?? []) {
    const unit = unitOf(strokes[0]);
    context.save();
    context.transform(unit, 0, 0, unit, x, y);
    Object.assign(context, { font: CAPTION.font, textAlign: beside ? "left" : "center", fillStyle: color });
    context.fillText(text, beside ? CAPTION.gap : 0, beside ? CAPTION.size / 3 : -CAPTION.gap, CAPTION.widest);
    context.restore();
  }
}

/** `meta` may come from any client, so nothing in it is trusted. @param {Stroke} stroke @returns {string | undefined} */
function colorOf({ meta }) {
  return typeof meta?.color === "string" && /^#[\da-f]{6}$/i.test(meta.color) ? meta.color : undefined;
}

/** @param {Stroke} stroke @returns {number} */
function opacityOf({ meta }) {
  return typeof meta?.opacity === "number" && meta.opacity > 0 ? Math.min(meta.opacity, 1) : 1;
}

/** @param {Stroke[]} strokes */
function meanWidth(strokes) {
  const widths = strokes.flatMap((stroke) => stroke.x.map((_, i) => widthAt(stroke, stroke.p?.[i])));
  return widths.reduce((sum, each) => sum + each) / widths.length;
}

/** Half pressure, or none, gives the pen's own width. @param {Stroke} stroke @param {number | null | undefined} pressure */
function widthAt({ meta, zoom = 1 }, pressure) {
  const width = typeof meta?.width === "number" && meta.width > 0 ? Math.min(meta.width, 1000) : DEFAULT_WIDTH / zoom;
  return width * (0.4 + 1.2 * clamp(pressure ?? 0.5, 0, 1));
}

/** Black on a dark board, or white on a light one. @param {string} color @param {Theme} theme */
function vanishes(color, { dark }) {
  const rgb = Number.parseInt(color.slice(1), 16);
  const channels = [rgb >> 16, (rgb >> 8) & 255, rgb & 255];
  return dark ? Math.max(...channels) < 70 : Math.min(...channels) > 235;
}

/**
 * Curves between the midpoints of the samples, cut wherever the pressure changes the width.
 * @param {Stroke} stroke @param {number} [even] One width for all of it
 */
export function inkRuns(stroke, first = 0, last = stroke.x.length - 1, even = undefined) {
  const { x, y, p } = stroke;
  // Runs overlap at their ends, which would show as beads in translucent ink.
  even ??= opacityOf(stroke) < 1 ? meanWidth([stroke]) : undefined;
  /** @type {Run[]} */
  const runs = [];
  const before = Math.max(first - 1, 0);
  let [fromX, fromY] = [(x[before] + x[first]) / 2, (y[before] + y[first]) / 2];
  fromX -= 0.01; // a line of no length would not be painted
  for (let i = first; i <= last; i++) {
    const width = even ?? widthAt(stroke, p?.[i]);
    let run = runs.at(-1);
    if (!run || width > run.width * WIDTH_STEP || width < run.width / WIDTH_STEP) {
      run = { path: new Path2D(), width };
      run.path.moveTo(fromX, fromY);
      runs.push(run);
    }
    const next = Math.min(i + 1, x.length - 1);
    [fromX, fromY] = [(x[i] + x[next]) / 2, (y[i] + y[next]) / 2];
    bend(run.path, stroke, i, fromX, fromY);
  }
  return runs;
}

/**
 * Goes on past a sample, to the next midpoint. A program may send only corners, which must stay corners.
 * @param {Path2D} path @param {Stroke} stroke @param {number} i @param {number} toX @param {number} toY
 */
function bend(path, { x, y, zoom }, i, toX, toY) {
  const before = Math.max(i - 1, 0);
  const [backX, backY, onX, onY] = [(x[before] - x[i]) / 2, (y[before] - y[i]) / 2, toX - x[i], toY - y[i]];
  const [back, on] = [Math.hypot(backX, backY), Math.hypot(onX, onY)];
  const reach = (backX * onX + backY * onY > -0.5 * back * on ? CORNER_PX : CURVE_PX) / (zoom ?? 1);
  if (back > reach) path.lineTo(x[i] + (backX * reach) / back, y[i] + (backY * reach) / back);
  const share = Math.min(reach / on, 1);
  path.quadraticCurveTo(x[i], y[i], x[i] + onX * share, y[i] + onY * share);
  if (share < 1) path.lineTo(toX, toY);
}

/** Most of a large board is never on screen, so paths are made when first needed. @template T @param {() => T} make */
function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => {
    made ??= make();
    return made;
  };
}
