/** How ink and shapes look. */

import { boxOf, boxOfPath, clamp, grown, union } from "./geometry.js";

/** @import {Box} from "./geometry.js" */
/** @import {Interpretation, Shape, Stroke} from "./pensrv.js" */

/**
 * @typedef {{path: Path2D, width: number}} Run A stretch of line with one width
 * @typedef {object} Figure Something to paint: a stroke as it was drawn, or a snapped shape
 * @property {Stroke[]} strokes
 * @property {Box} box
 * @property {string | undefined} color None means the theme's ink
 * @property {number} opacity
 * @property {() => Run[]} runs
 * @property {Interpretation} [snapped]
 * @property {{text: string, x: number, y: number}} [caption]
 * @property {boolean} [unread] The daemon has yet to say what it is
 * @property {boolean} [dry] It belongs on the tiles
 * @typedef {{ink: string, dark: boolean}} Theme
 */

const DEFAULT_WIDTH = 2.5;
const WIDTH_STEP = 1.12; // finer steps cannot be seen, and each costs a path
const HAIRLINE = 0.7; // device pixels, so that ink still shows from far away
const CAPTION = { size: 12, room: 80 };
const TINTS = {
  "#3b76f6": ["rectangle"],
  "#e8890c": ["diamond", "triangle", "polygon", "star"],
  "#12a36b": ["circle", "ellipse", "dot"],
  "#e5484d": ["arrow"],
  "#0ea5c4": ["line", "polyline"],
};
const OTHER_TINT = "#9b5cf0";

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
  if (stroke.id === shape.strokes[0]) {
    // Over a closed shape, or a quarter along an open one: clear of arrowheads, and of writing at its middle.
    const closed = shape.interpretations[0].path?.endsWith("Z");
    const at = closed ? stroke.y.indexOf(Math.min(...stroke.y)) : stroke.x.length >> 2;
    const [left, bottom] = [stroke.x[at] + 6, stroke.y[at]];
    figure.caption = { text: label, x: left, y: bottom - 8 };
    figure.box = union(figure.box, { left, top: bottom - 2 * CAPTION.size, right: left + CAPTION.room, bottom });
  }
  return figure;
}

/** A clean shape with the colour and mean width of its ink. @param {Stroke[]} strokes @param {Interpretation} snapped @returns {Figure} */
export function shapeFigure(strokes, snapped) {
  const width = meanWidth(strokes);
  const runs = once(() => [{ path: new Path2D(snapped.path), width }]);
  const box = grown(boxOfPath(snapped.path ?? ""), width / 2);
  return { strokes, box, color: colorOf(strokes[0]), opacity: opacityOf(strokes[0]), runs, snapped };
}

/** @param {CanvasRenderingContext2D} context @param {Figure} figure @param {Theme} theme @param {number} scale Device pixels per unit */
export function paint(context, { color, opacity, runs, snapped, caption }, theme, scale) {
  const { globalAlpha } = context;
  context.globalAlpha *= opacity;
  context.lineCap = context.lineJoin = "round";
  context.strokeStyle = context.fillStyle = color && !vanishes(color, theme) ? color : theme.ink;
  for (const { path, width } of runs()) {
    context.lineWidth = Math.max(width, HAIRLINE / scale);
    if (snapped?.geometry?.dashed) context.setLineDash([3 * width, 3.5 * width]);
    if (snapped?.label === "dot") context.fill(path);
    context.stroke(path);
  }
  context.globalAlpha = globalAlpha;
  if (snapped?.geometry?.dashed) context.setLineDash([]);
  if (caption) {
    context.font = `600 ${CAPTION.size}px Inter, system-ui, sans-serif`;
    context.fillText(caption.text, caption.x, caption.y, CAPTION.room - 4);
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

/** Curves between the midpoints of the samples, cut wherever the pressure changes the width. @param {Stroke} stroke */
function inkRuns(stroke) {
  const { x, y, p } = stroke;
  // Runs overlap at their ends, which would show as beads in translucent ink.
  const even = opacityOf(stroke) < 1 ? meanWidth([stroke]) : undefined;
  /** @type {Run[]} */
  const runs = [];
  let [fromX, fromY] = [x[0] - 0.01, y[0]]; // a line of no length would not be painted
  for (let i = 0; i < x.length; i++) {
    const width = even ?? widthAt(stroke, p?.[i]);
    let run = runs.at(-1);
    if (!run || width > run.width * WIDTH_STEP || width < run.width / WIDTH_STEP) {
      run = { path: new Path2D(), width };
      run.path.moveTo(fromX, fromY);
      runs.push(run);
    }
    const next = Math.min(i + 1, x.length - 1);
    [fromX, fromY] = [(x[i] + x[next]) / 2, (y[i] + y[next]) / 2];
    run.path.quadraticCurveTo(x[i], y[i], fromX, fromY);
  }
  return runs;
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
