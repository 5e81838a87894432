/** What the board shows: a figure for each snapped shape, and for each other stroke. */

import { contextOf } from "./dom.js";
import { inkFigure, isHighlight, namedFigure, shapeFigure, tintedFigure } from "./figures.js";
import { around, diagonal, overlap, union } from "./geometry.js";
import { pathOf } from "./pensrv.js";

/** @import {Figure} from "./figures.js" */
/** @import {Box, Point} from "./geometry.js" */
/** @import {Interpretation, Session, Stroke} from "./pensrv.js" */

const probe = contextOf(document.createElement("canvas"));

export class Scene {
  /** By the id of their first stroke. @type {Map<string, Figure>} */
  figures = new Map();
  /** Called with what a stroke showed as, and what it shows as now. @type {(before?: Figure, after?: Figure) => void} */
  onChange = () => {};
  /** What to show for a stroke until the daemon has read it, by its id. @type {Map<string, Interpretation>} */
  guesses = new Map();
  #tinted = false;
  /** @type {((stroke: Stroke) => Figure) | undefined} */
  #dress;
  /** @type {Set<string>} */
  #hidden = new Set();
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#refresh(session.strokes.keys());
    session.on("change", (ids) => this.#refresh(ids));
  }

  /** Show all ink as it was drawn, coloured by its label. @param {boolean} tinted */
  tint(tinted) {
    if (tinted === this.#tinted) return;
    this.#tinted = tinted;
    this.#refresh(this.#session.strokes.keys());
  }

  /** Shows each stroke as this function has it, and no shapes. @param {((stroke: Stroke) => Figure) | undefined} dress */
  dress(dress) {
    this.#dress = dress;
    this.#refresh(this.#session.strokes.keys());
  }

  /** Leaves strokes out while a tool has them, until the returned function is called. @param {string[]} ids */
  hide(ids) {
    for (const id of ids) this.#hidden.add(id);
    this.#refresh(ids);
    return () => {
      for (const id of ids) this.#hidden.delete(id);
      this.#refresh(ids);
    };
  }

  /** @param {Box} box */
  within(box) {
    const found = [];
    for (const figure of this.figures.values()) if (overlap(figure.box, box)) found.push(figure);
    return found;
  }

  /** The figures whose line passes near a point, topmost last. @param {Point} point @param {number} reach */
  touching(point, reach) {
    return this.within(around(point, reach)).filter((figure) =>
      figure.runs().some(({ path, width }) => {
        probe.lineCap = probe.lineJoin = "round";
        probe.lineWidth = width + 2 * reach;
        return probe.isPointInStroke(path, point.x, point.y);
      }),
    );
  }

  /** The smallest figure around a point. @param {Point} point @returns {Figure | undefined} */
  enclosing(point) {
    return this.within(around(point, 0))
      .filter((figure) => figure.runs().some(({ path }) => probe.isPointInPath(path, point.x, point.y)))
      .sort((a, b) => diagonal(a.box) - diagonal(b.box))[0];
  }

  /** The figures that start with these strokes. @param {Iterable<string>} ids */
  of(ids) {
    return [...ids].flatMap((id) => this.figures.get(id) ?? []);
  }

  /** The box around these strokes, or around everything. @param {Iterable<string>} ids @returns {Box | undefined} */
  bounds(ids = this.figures.keys()) {
    const boxes = this.of(ids).map((figure) => figure.box);
    return boxes.length ? boxes.reduce(union) : undefined;
  }

  /** @param {Iterable<string>} ids */
  #refresh(ids) {
    for (const id of ids) {
      const stroke = this.#hidden.has(id) ? undefined : this.#session.strokes.get(id);
      const [before, after] = [this.figures.get(id), stroke && this.#figure(stroke)];
      if (before && after && looksAlike(before, after)) {
        before.snapped = after.snapped; // new ink often changes only its neighbours' confidences
        continue;
      }
      this.figures.delete(id);
      if (after) this.figures.set(id, after);
      this.onChange(before, after);
    }
  }

  /** @param {Stroke} stroke */
  #figure(stroke) {
    const shape = this.#session.shapeOf(stroke.id);
    const path = shape && pathOf(shape);
    const guess = this.guesses.get(stroke.id);
    if (!shape) return { ...(guess ? shapeFigure([stroke], guess) : inkFigure(stroke)), unread: true };
    if (isHighlight(stroke)) return inkFigure(stroke);
    if (this.#dress) return this.#dress(stroke);
    const [best, leads] = [shape.interpretations[0], stroke.id === shape.strokes[0]];
    if (!path && !(best.taught && leads)) return inkFigure(stroke);
    if (path && this.#tinted) return tintedFigure(stroke, shape);
    const strokes = shape.strokes.flatMap((id) => this.#session.strokes.get(id) ?? []);
    if (!path) return namedFigure(strokes, best.label);
    if (strokes.every(isKept) || strokes.some(isHighlight)) return inkFigure(stroke);
    return leads ? shapeFigure(strokes, { ...best, path }) : undefined;
  }
}

/** @param {Figure} a @param {Figure} b */
function looksAlike(a, b) {
  const look = (/** @type {Figure} */ { snapped, parts, captions, unread, strokes }) => [
    ...[snapped?.path, snapped?.label, snapped?.geometry?.dashed, !!unread, strokes.length],
    (parts || captions) && JSON.stringify([parts, captions]),
    ...strokes,
  ];
  const other = look(b);
  return a.color === b.color && look(a).every((value, i) => value === other[i]);
}

/** Whether its author wants it left as ink. This is in `meta`, so that everyone sees the same. @param {Stroke} stroke */
export function isKept(stroke) {
  return stroke.meta?.keep === true;
}

/** Another client's `meta` may be a text or a list, which has no room for `keep`. @param {Stroke} stroke */
export function canKeep({ meta }) {
  return meta == null || (typeof meta === "object" && !Array.isArray(meta));
}

/** @param {Stroke} stroke @param {boolean} keep @returns {Stroke} */
export function withKeep(stroke, keep) {
  if (isKept(stroke) === keep || !canKeep(stroke)) return stroke;
  return { ...stroke, meta: { ...stroke.meta, keep: keep || undefined } };
}

/** @param {Figure[]} figures */
export function idsOf(figures) {
  return figures.flatMap((figure) => figure.strokes.map((stroke) => stroke.id));
}
