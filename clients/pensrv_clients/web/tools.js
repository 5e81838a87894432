/** The eraser, the lasso, and moving what is selected. Their samples are in the board's units. */

import { contextOf } from "./dom.js";
import { isHighlight } from "./figures.js";
import { boxOf, diagonal, distance } from "./geometry.js";
import { TAP } from "./pen.js";
import { idsOf } from "./scene.js";
import { MOSTLY, spansWhere } from "./spans.js";

/** @import {Point} from "./geometry.js" */
/** @import {Board} from "./main.js" */
/** @import {Gesture, Stroke} from "./pensrv.js" */

export const REACH = 10; // screen pixels, for the eraser, a tap and a hover
const INSIDE = 150; // how far from its outline a tap inside a symbol may be

/** One sweep is one step of the undo history. @param {Board} board @returns {Gesture} */
export function erase({ session, scene, stage, view, selection }) {
  const reach = REACH / view.zoom;
  /** @type {string[]} */
  const erased = [];
  /** @type {(() => void)[]} */
  const cleanUps = [];
  /** @type {Point | undefined} */
  let last;
  selection.set([]);
  cleanUps.push(
    stage.show((context) => {
      context.fillStyle = stage.theme.ink;
      context.globalAlpha = 0.15;
      context.beginPath();
      if (last) context.arc(last.x, last.y, reach, 0, 2 * Math.PI);
      context.fill();
    }),
  );
  const cancel = () => {
    for (const cleanUp of cleanUps) cleanUp();
  };
  return {
    add(samples) {
      for (const sample of samples) {
        for (const point of steps(last ?? sample, sample, reach)) {
          const ids = idsOf(scene.touching(point, reach));
          erased.push(...ids);
          if (ids.length) cleanUps.push(scene.hide(ids));
        }
        last = sample;
      }
      stage.request();
    },
    end() {
      if (erased.length) session.erase(erased);
      cancel();
    },
    cancel,
  };
}

/** A loop selects what it holds: in a domain, point by point. A tap picks. @param {Board} board @returns {Gesture} */
export function lasso(board) {
  const { session, scene, stage, view, selection } = board;
  const loop = new Path2D();
  /** @type {{x: number[], y: number[]}} */
  const points = { x: [], y: [] };
  selection.set([]);
  const cancel = stage.show((context) => selection.outline(context, loop));
  return {
    add(samples) {
      for (const { x, y } of samples) {
        loop.lineTo(x, y);
        points.x.push(x);
        points.y.push(y);
      }
      stage.request();
    },
    end() {
      cancel();
      const box = boxOf(points);
      if (diagonal(box) * view.zoom < 2 * TAP) return pick(board, { x: points.x[0], y: points.y[0] });
      const probe = contextOf(document.createElement("canvas"));
      const holds = (/** @type {Stroke} */ { x, y }) => x.map((_, i) => probe.isPointInPath(loop, x[i], y[i]));
      const near = scene.within(box);
      if (session.config.domain) {
        const strokes = near.flatMap((figure) => figure.strokes).filter((stroke) => !isHighlight(stroke));
        return selection.setSpans(strokes.flatMap((stroke) => spansWhere(stroke.id, holds(stroke))));
      }
      const held = near.filter(({ strokes }) => {
        const inside = strokes.flatMap(holds);
        return inside.filter(Boolean).length >= MOSTLY * inside.length;
      });
      selection.set(idsOf(held));
    },
    cancel,
  };
}

/** Drags the selection. @param {Board} board @returns {Gesture} */
export function move(board) {
  const { session, scene, stage, view, selection } = board;
  const { ids } = selection;
  const figures = scene.of(ids);
  /** @type {Point | undefined} */
  let start;
  /** @type {(() => void) | undefined} */
  let drop;
  let [dx, dy] = [0, 0];
  const lift = () => {
    const unhide = scene.hide(ids);
    const unshow = stage.show((context) => {
      context.translate(dx, dy);
      for (const figure of figures) stage.paint(figure);
    });
    return () => {
      unshow();
      unhide();
    };
  };
  return {
    add(samples) {
      start ??= samples[0];
      const now = samples[samples.length - 1];
      [dx, dy] = [now.x - start.x, now.y - start.y];
      if (distance(now, start) * view.zoom > TAP) drop ??= lift();
      stage.request();
    },
    end() {
      if (!drop) return start && pick(board, start);
      const answer = session.transform(ids, [1, 0, 0, 1, dx, dy]);
      // Until the daemon has read the ink in its new place, it would show unsnapped.
      if (session.status === "live") answer.then(drop, drop);
      else drop();
    },
    cancel: () => drop?.(),
  };
}

/** Selects the shape or symbol at a point. @param {Board} board @param {Point} point */
export function pick({ session, scene, view, diagram, selection }, point) {
  if (session.config.domain) {
    return selection.setSpans(
      (diagram.at(point, REACH / view.zoom) ?? diagram.around(point, INSIDE / view.zoom))?.spans ?? [],
    );
  }
  const figure = scene.touching(point, REACH / view.zoom).at(-1) ?? scene.enclosing(point);
  selection.set(figure ? (session.shapeOf(figure.strokes[0].id)?.strokes ?? idsOf([figure])) : []);
}

/** Points along a line, so that a fast eraser skips nothing. @param {Point} from @param {Point} to @param {number} gap */
function steps(from, to, gap) {
  const count = Math.ceil(distance(from, to) / gap) || 1;
  return Array.from({ length: count }, (_, i) => ({
    x: from.x + ((to.x - from.x) * (i + 1)) / count,
    y: from.y + ((to.y - from.y) * (i + 1)) / count,
  }));
}
