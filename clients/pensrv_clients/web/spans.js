/** Parts of strokes. */

import { inkRuns } from "./figures.js";
import { boxOf, clamp, union } from "./geometry.js";

/** @import {Box, Point} from "./geometry.js" */
/** @import {Span, Stroke} from "./pensrv.js" */

/** @typedef {Map<string, Stroke>} Strokes */

export const MOSTLY = 0.6; // with this share of its points, a selection takes the whole of something

/** The stretches of a stroke whose points are flagged. @param {string} id @param {boolean[]} flags */
export function spansWhere(id, flags) {
  /** @type {Span[]} */
  const spans = [];
  flags.forEach((flag, i) => {
    if (flag && flags[i - 1]) spans[spans.length - 1][2] = i;
    else if (flag) spans.push([id, i, i]);
  });
  return spans;
}

/** @param {Span[]} a @param {Span[]} b */
export function sameSpans(a, b) {
  const key = (/** @type {Span[]} */ spans) => String(spans.map((span) => JSON.stringify(span)).sort());
  return a.length === b.length && key(a) === key(b);
}

/** The ink that is there of these spans, as strokes. @param {Strokes} strokes @param {Span[]} spans @returns {Stroke[]} */
export function inkOf(strokes, spans) {
  return present(strokes, spans).map(({ stroke: { id, x, y }, first, last }) => ({
    id,
    x: x.slice(first, last + 1),
    y: y.slice(first, last + 1),
  }));
}

/** @param {Strokes} strokes @param {Span[]} spans @returns {Box | undefined} */
export function boxOfSpans(strokes, spans) {
  const boxes = inkOf(strokes, spans).map(boxOf);
  return boxes.length ? boxes.reduce(union) : undefined;
}

/** One path along all of them. @param {Strokes} strokes @param {Span[]} spans */
export function pathOfSpans(strokes, spans) {
  const path = new Path2D();
  for (const { stroke, first, last } of present(strokes, spans)) path.addPath(inkRuns(stroke, first, last, 1)[0].path);
  return path;
}

/** The ids of the strokes that lie mostly in these spans. @param {Strokes} strokes @param {Span[]} spans */
export function mostlyIn(strokes, spans) {
  /** @type {Map<Stroke, number>} */
  const held = new Map();
  for (const { stroke, first, last } of present(strokes, spans)) {
    held.set(stroke, (held.get(stroke) ?? 0) + last - first + 1);
  }
  return [...held].filter(([{ x }, count]) => count >= MOSTLY * x.length).map(([{ id }]) => id);
}

/** How near a stroke passes to a point, and which of its own points is closest along it. @param {Stroke} stroke @param {Point} point */
export function nearest({ x, y }, point) {
  let found = { index: 0, gap: Infinity };
  for (let i = 0; i < x.length; i++) {
    const [dx, dy] = [(x[i + 1] ?? x[i]) - x[i], (y[i + 1] ?? y[i]) - y[i]];
    const along = clamp(((point.x - x[i]) * dx + (point.y - y[i]) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
    const gap = Math.hypot(x[i] + along * dx - point.x, y[i] + along * dy - point.y);
    if (gap < found.gap) found = { index: i + Math.round(along), gap };
  }
  return found;
}

/** Until the daemon answers an edit, spans may name ink that is gone. @param {Strokes} strokes @param {Span[]} spans */
function present(strokes, spans) {
  return spans.flatMap(([id, first, last]) => {
    const stroke = strokes.get(id);
    return stroke && last < stroke.x.length ? [{ stroke, first, last }] : [];
  });
}
