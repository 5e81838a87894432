/** Decides what each pointer on the board does, and pans and zooms. */

import { byId } from "./dom.js";
import { around, clamp, distance, overlap } from "./geometry.js";
import { draw, TAP } from "./pen.js";
import { capture } from "./pensrv.js";
import { erase, lasso, move, pick } from "./tools.js";

/** @import {Point} from "./geometry.js" */
/** @import {Board} from "./main.js" */
/** @import {Gesture} from "./pensrv.js" */
/** @import {View} from "./view.js" */

const BUTTON = { middle: 1, barrel: 2, eraser: 5 };
const WHEEL_LINE = 32; // pixels

/** @param {Board} board */
export function listen(board) {
  const { session, view, settings, selection } = board;
  const surface = byId("surface");
  /** @type {Set<Finger>} */
  const fingers = new Set();
  let hasPen = false;
  let spaceDown = false;

  /** @param {PointerEvent} down */
  const toolFor = ({ button, x, y }) => {
    if (button === BUTTON.middle || spaceDown || session.listenOnly) return undefined;
    if (button === BUTTON.eraser) return erase;
    const box = selection.ids.length ? selection.box : undefined;
    const selected = box && overlap(box, around(view.toBoard({ x, y }), 0));
    if (button === BUTTON.barrel || settings.tool === "lasso") return selected ? move : lasso;
    if (settings.tool === "pen") return selected ? move : draw;
    return settings.tool === "eraser" ? erase : undefined;
  };

  capture(surface, (down) => {
    if (document.querySelector(":popover-open")) return undefined; // this only closes a menu
    hasPen ||= down.pointerType === "pen";
    const tool = toolFor(down);
    if (down.pointerType !== "touch") return tool ? onBoard(view, tool(board)) : drag(board);
    // Once there is a pen, a lone finger may be a knuckle: it can tap, but neither draw nor move the board.
    const alone = () => (!tool ? drag(board) : onBoard(view, hasPen ? tap(board) : tool(board)));
    return finger(view, fingers, fingers.size ? undefined : alone());
  });

  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? WHEEL_LINE : 1));
      // Browsers report a touchpad's pinch as a wheel with Ctrl.
      if (event.ctrlKey || event.metaKey) view.zoomBy(Math.exp(-clamp(dy, -25, 25) / 100), { x: event.x, y: event.y });
      else view.pan(-dx, -dy);
    },
    { passive: false },
  );
  for (const type of ["keydown", "keyup", "blur"]) {
    addEventListener(type, (event) => {
      if (event instanceof KeyboardEvent && event.code !== "Space") return;
      spaceDown = type === "keydown";
      surface.classList.toggle("grabbing", spaceDown);
    });
  }
}

/** Gives a tool its samples in the board's units. @param {View} view @param {Gesture} tool @returns {Gesture} */
function onBoard(view, tool) {
  return { ...tool, add: (samples) => tool.add(samples.map((sample) => view.toBoard(sample))) };
}

/** Moves the board. A tap still picks, which is how a watcher learns a name. @param {Board} board @returns {Gesture} */
function drag(board) {
  const { view } = board;
  /** @type {Point | undefined} */
  let last;
  let travelled = 0;
  return {
    add(samples) {
      const now = samples[samples.length - 1];
      if (last) view.pan(now.x - last.x, now.y - last.y);
      travelled += distance(now, last ?? now);
      last = now;
    },
    end() {
      if (last && travelled < TAP) pick(board, view.toBoard(last));
    },
    cancel() {},
  };
}

/** @param {Board} board @returns {Gesture} */
function tap(board) {
  /** @type {Point[]} */
  const points = [];
  return {
    add: (samples) => points.push(...samples),
    end() {
      if (points.every((point) => distance(point, points[0]) * board.view.zoom < 2 * TAP)) pick(board, points[0]);
    },
    cancel() {},
  };
}

/** @typedef {{at?: Point, alone?: Gesture}} Finger */

/**
 * One finger does what `alone` does. A second cancels that, and the two pan and zoom.
 * @param {View} view @param {Set<Finger>} fingers @param {Gesture | undefined} alone @returns {Gesture}
 */
function finger(view, fingers, alone) {
  for (const other of fingers) {
    other.alone?.cancel();
    other.alone = undefined;
  }
  /** @type {Finger} */
  const self = { alone };
  fingers.add(self);
  return {
    add(samples) {
      const [before, now] = [self.at, samples[samples.length - 1]];
      const other = [...fingers].find((each) => each !== self)?.at;
      self.at = now;
      self.alone?.add(samples);
      if (!before || !other || fingers.size !== 2) return;
      view.pan((now.x - before.x) / 2, (now.y - before.y) / 2);
      const middle = { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 };
      view.zoomBy(Math.max(distance(now, other), 1) / Math.max(distance(before, other), 1), middle);
    },
    end: () => fingers.delete(self) && self.alone?.end(),
    cancel: () => fingers.delete(self) && self.alone?.cancel(),
  };
}
