/** The pen tool, with snapping on hold. */

import { inkFigure, shapeFigure } from "./figures.js";
import { boxOf, centre, clamp, diagonal, distance } from "./geometry.js";
import { newId, transformed } from "./pensrv.js";
import { nameTag } from "./readings.js";
import { idsOf, withKeep } from "./scene.js";
import { boxOfSpans } from "./spans.js";

/** @import {Point} from "./geometry.js" */
/** @import {Board} from "./main.js" */
/** @import {Gesture, Interpretation, Matrix, Stroke} from "./pensrv.js" */

// In screen pixels.
export const TAP = 5;
const SMALLEST_HELD = 16; // a pen that rests before it sets off has drawn nothing yet
const LARGEST_LETTER = 48; // a smaller shape may yet turn out to be writing
const TREMOR = 6;

const FADE_MS = 260;
const SURE = 0.9;

/** @param {Board} board @returns {Gesture} */
export function draw(board) {
  const { session, scene, view, settings, selection } = board;
  // In a domain, ink never snaps, and its symbols give it its colours.
  const { mode, color } = session.config.domain ? { mode: "tint", color: "" } : settings;
  const hold = mode === "hold";
  const meta = { color: color || undefined, width: settings.width / view.zoom, keep: hold || undefined };
  const pen = session.begin({ zoom: view.zoom, meta });
  const size = () => diagonal(boxOf(pen.stroke)) * view.zoom;
  const dismissing = !selection.empty;
  selection.set([]);

  /** @type {Gesture | undefined} */
  let adjusting;
  /** @type {Interpretation | undefined} */
  let guess;
  const unwatch = session.on("preview", ({ stroke, held, interpretations: [best] }) => {
    if (stroke !== pen.stroke.id) return;
    // A preview lags the pen a little, which would show at the end of an open shape.
    guess = best?.confidence > SURE && best.path?.endsWith("Z") && size() > LARGEST_LETTER ? best : undefined;
    if (!hold || !held || !best?.path || size() < SMALLEST_HELD) return;
    unwatch();
    pen.end();
    adjusting = adjust(board, pen.stroke, best);
  });

  return {
    add: (samples) => (adjusting ?? pen).add(samples),
    end() {
      unwatch();
      if (adjusting) return adjusting.end();
      if (size() < TAP && (tapped(board, { x: pen.stroke.x[0], y: pen.stroke.y[0] }) || dismissing))
        return pen.cancel();
      const { id } = pen.stroke;
      // Chromium delivers no message between a pen-up and the next frame, so only a guess can snap in that one.
      if (guess && mode === "snap" && session.status === "live") scene.guesses.set(id, guess);
      pen
        .end()
        ?.then(
          () => celebrate(board, pen.stroke),
          () => {}, // the session's `error` event reports it
        )
        .finally(() => scene.guesses.delete(id));
    },
    cancel() {
      unwatch();
      (adjusting ?? pen).cancel();
    },
  };
}

/**
 * Selects the shape or symbol whose outline is here, and says whether there is one. On writing or a wire, a tap is a dot.
 * @param {Board} board @param {Point} point
 */
function tapped({ session, scene, view, diagram, selection }, point) {
  if (session.config.domain) {
    const symbol = diagram.at(point, TAP / view.zoom)?.symbol;
    const named = symbol && diagram.isPart(symbol);
    if (named) selection.setSpans(symbol.spans);
    return named;
  }
  const large = scene.touching(point, TAP / view.zoom).filter(({ box }) => diagonal(box) * view.zoom > LARGEST_LETTER);
  const shape = idsOf(large)
    .map((id) => session.shapeOf(id))
    .findLast((shape) => shape?.interpretations[0].path || shape?.interpretations[0].taught);
  if (shape) selection.set(shape.strokes);
  return !!shape;
}

/**
 * After a hold, the pen drags the shape. The snap is an edit of its own, so that one undo gives the ink back.
 * @param {Board} board @param {Stroke} stroke @param {Interpretation} reading @returns {Gesture}
 */
function adjust({ session, scene, stage, view }, stroke, reading) {
  const held = { x: stroke.x[stroke.x.length - 1], y: stroke.y[stroke.y.length - 1] };
  /** @type {Matrix} */
  let matrix = [1, 0, 0, 1, 0, 0];
  let moved = false;
  const unhide = scene.hide([stroke.id]);
  const figure = shapeFigure([stroke], reading);
  const unshow = stage.show(() => {
    const path = new Path2D();
    const [run] = figure.runs();
    path.addPath(run.path, new DOMMatrix(matrix)); // the outline is stretched, but not the pen
    stage.paint({ ...figure, runs: () => [{ ...run, path }] });
  });
  const release = () => {
    unshow();
    unhide();
  };
  return {
    add(samples) {
      const now = samples[samples.length - 1];
      moved ||= distance(now, held) * view.zoom > TREMOR;
      if (moved) matrix = dragged(stroke, reading, held, now);
      stage.request();
    },
    end() {
      if (!session.strokes.has(stroke.id)) return release(); // it was a scratch-out
      const correction = { group: newId(), label: reading.label };
      const answer = session.put([{ ...withKeep(transformed(stroke, matrix), false), correction }]);
      if (session.status === "live") answer.then(release, release);
      else release();
    },
    cancel: release,
  };
}

/**
 * An open shape turns and grows about its start. A box stretches from its far corner, and the rest from the centre.
 * @param {Stroke} stroke @param {Interpretation} reading @param {Point} from @param {Point} to @returns {Matrix}
 */
function dragged(stroke, { label, path }, from, to) {
  const box = boxOf(stroke);
  const middle = centre(box);
  if (label === "rectangle") {
    const x = from.x < middle.x ? box.right : box.left;
    const y = from.y < middle.y ? box.bottom : box.top;
    const [across, down] = [(to.x - x) / (from.x - x), (to.y - y) / (from.y - y)].map((by) => clamp(by || 1, 0.05, 50));
    return [across, 0, 0, down, x - across * x, y - down * y];
  }
  const start = { x: stroke.x[0], y: stroke.y[0] };
  const closed = path?.endsWith("Z") || distance(start, from) < diagonal(box) / 4;
  const fixed = closed ? middle : start;
  const bearing = (/** @type {Point} */ { x, y }) => Math.atan2(y - fixed.y, x - fixed.x);
  const turn = closed ? 0 : bearing(to) - bearing(from);
  const scale = clamp(distance(to, fixed) / distance(from, fixed) || 1, 0.05, 50);
  const [a, b] = [scale * Math.cos(turn), scale * Math.sin(turn)];
  return [a, b, -b, a, fixed.x - a * fixed.x + b * fixed.y, fixed.y - b * fixed.x - a * fixed.y];
}

/** Names a stroke's symbol or shape for a moment, and lets snapped ink fade. @param {Board} board @param {Stroke} stroke */
function celebrate({ session, scene, stage, view, diagram }, stroke) {
  document.querySelector(".verdict")?.remove();
  for (const symbol of session.symbolsOf(stroke.id).filter((each) => diagram.isPart(each))) {
    const box = boxOfSpans(session.strokes, symbol.spans);
    if (box) return glimpse(nameTag(symbol, view.toScreen(box)));
  }
  const [figure] = scene.of(session.shapeOf(stroke.id)?.strokes ?? []);
  if (!figure?.snapped || diagonal(figure.box) * view.zoom < LARGEST_LETTER) return;
  glimpse(nameTag({ interpretations: [figure.snapped] }, view.toScreen(figure.box)));

  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const [ink, began] = [inkFigure(stroke), performance.now()];
  const stop = stage.show((context, now) => {
    context.globalAlpha = 0.35 * clamp(1 - (now - began) / FADE_MS, 0, 1);
    stage.paint(ink);
    if (now - began < FADE_MS) stage.request();
    else stop();
  });
}

/** @param {HTMLElement} tag */
function glimpse(tag) {
  tag.classList.add("verdict");
  tag.onanimationend = () => tag.remove();
  document.body.append(tag);
}
