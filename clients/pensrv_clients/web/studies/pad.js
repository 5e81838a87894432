/** Canvases that show ink, and one that takes it. They paint and follow pointers as the whiteboard does. */

import { contextOf } from "../dom.js";
import { inkFigure, paint } from "../figures.js";
import { boxOf, centre, union } from "../geometry.js";
import { capture } from "../pensrv.js";

/** @import {Box} from "../geometry.js" */
/** @import {Gesture, Ink} from "../pensrv.js" */
/** @typedef {{x: number, y: number, zoom: number}} View A point is on the canvas at `point * zoom + (x, y)` */

const BREAK_MS = 1000; // stands in for the time that a drawing was put aside
const MAX_POINTS = 20_000;

/** @param {Ink[]} strokes */
function boundsOf(strokes) {
  return strokes.map(boxOf).reduce(union);
}

/** @param {Box} box @param {number} width @param {number} height @param {number} most The largest zoom @returns {View} */
function fitted(box, width, height, most) {
  const zoom = Math.min(most, (0.84 * width) / (box.right - box.left), (0.84 * height) / (box.bottom - box.top));
  const middle = centre(box);
  return { x: width / 2 - middle.x * zoom, y: height / 2 - middle.y * zoom, zoom };
}

/** @param {HTMLCanvasElement} canvas @param {Ink[]} strokes @param {View} view @param {string} ink @param {number} ratio */
function render(canvas, strokes, { x, y, zoom }, ink, ratio) {
  const context = contextOf(canvas);
  const theme = { ink, dark: Number(ink.match(/\d+/)) > 127 };
  context.setTransform(zoom * ratio, 0, 0, zoom * ratio, x * ratio, y * ratio);
  for (const stroke of strokes) paint(context, inkFigure({ ...stroke, id: "", zoom }), theme, zoom * ratio);
}

/** The ink alone, dark on white. @param {Ink[]} strokes @param {number} size */
export function snapshot(strokes, size) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 3 * size, height: 3 * size });
  Object.assign(contextOf(canvas), { fillStyle: "#fff" }).fillRect(0, 0, 3 * size, 3 * size);
  render(canvas, strokes, fitted(boundsOf(strokes), size, size, 2), "rgb(34 36 46)", 3);
  return canvas;
}

/** Shows a sketch whole. */
export class Viewer extends EventTarget {
  /** @type {Ink[]} */
  strokes = [];
  /** @type {View} */
  view = { x: 0, y: 0, zoom: 1 };
  #requested = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super();
    this.canvas = canvas;
    new ResizeObserver(() => this.show(this.strokes)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
  }

  /** @param {Ink[]} strokes */
  show(strokes) {
    this.strokes = strokes;
    this.view = strokes.length && this.canvas.clientWidth ? this.frame(boundsOf(strokes)) : { x: 0, y: 0, zoom: 1 };
    this.repaint();
  }

  /** @param {Box} box */
  frame(box) {
    return fitted(box, this.canvas.clientWidth, this.canvas.clientHeight, 2);
  }

  /** @returns {Ink[]} */
  get visible() {
    return this.strokes;
  }

  repaint() {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame(() => {
      const { canvas } = this;
      this.#requested = false;
      canvas.width = Math.round(canvas.clientWidth * devicePixelRatio); // which also clears it
      canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
      render(canvas, this.visible, this.view, getComputedStyle(canvas).color, devicePixelRatio);
    });
  }
}

/** Fires `change` after a stroke, an undo or a clear, and `full` for a stroke past the limit. */
export class Pad extends Viewer {
  limit = Infinity;
  locked = false;
  /** What made the last stroke. */
  device = "";
  /** @type {Ink[][]} */
  #history = [];
  /** @type {Ink | undefined} */
  #wet;
  /** Added to the clock, so that a drawing starts at 0. @type {number | undefined} */
  #offset;
  #hasPen = false;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super(canvas);
    capture(canvas, (down) => this.#begin(down));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Starts on another drawing. @param {Ink[]} strokes */
  open(strokes) {
    this.#history = strokes.map((_, count) => strokes.slice(0, count));
    this.#wet = this.#offset = undefined;
    this.show(strokes);
  }

  /** Ink stays where it was drawn, unless the pad is now too small for that. @param {Box} box */
  frame(box) {
    const { clientWidth, clientHeight } = this.canvas;
    const inside = box.left >= 0 && box.top >= 0 && box.right <= clientWidth && box.bottom <= clientHeight;
    return inside ? { x: 0, y: 0, zoom: 1 } : fitted(box, clientWidth, clientHeight, 1);
  }

  get visible() {
    return this.#wet?.x.length ? [...this.strokes, this.#wet] : this.strokes;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  undo() {
    const strokes = this.#history.pop();
    if (strokes) this.#set(strokes);
  }

  clear() {
    if (!this.strokes.length) return;
    this.#history.push(this.strokes);
    this.#set([]);
  }

  /** @param {Ink[]} strokes */
  #set(strokes) {
    this.show(strokes);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {PointerEvent} down @returns {Gesture | undefined} */
  #begin({ button, pointerType }) {
    this.#hasPen ||= pointerType === "pen";
    // Once there is a pen, a finger may be a knuckle.
    if (this.locked || this.#wet || button !== 0 || (this.#hasPen && pointerType === "touch")) return undefined;
    if (this.strokes.length >= this.limit) return void this.dispatchEvent(new Event("full"));
    if (!this.strokes.length) this.#offset = undefined;
    const { view } = this;
    /** @type {Ink} */
    const stroke = { x: [], y: [], t: [], p: pointerType === "pen" ? [] : undefined, zoom: view.zoom };
    const round = (/** @type {number} */ value) => Math.round(value * 100) / 100;
    const finish = (/** @type {boolean} */ keep) => {
      if (this.#wet !== stroke) return;
      this.#wet = undefined;
      if (!keep) return this.repaint();
      this.device = ["pen", "touch", "mouse"].includes(pointerType) ? pointerType : "";
      this.#history.push(this.strokes);
      this.strokes = [...this.strokes, stroke];
      this.repaint(); // in the same view, even if the stroke ran over the edge
      this.dispatchEvent(new Event("change"));
    };
    this.#wet = stroke;
    return {
      add: (samples) => {
        for (const { x, y, t = 0, p } of samples.slice(0, MAX_POINTS - stroke.x.length)) {
          this.#offset ??= (this.strokes.at(-1)?.t?.at(-1) ?? -BREAK_MS) + BREAK_MS - t;
          stroke.x.push(round((x - view.x) / view.zoom));
          stroke.y.push(round((y - view.y) / view.zoom));
          stroke.t?.push(round(t + this.#offset));
          stroke.p?.push(p ?? null);
        }
        this.repaint();
      },
      end: () => finish(true),
      cancel: () => finish(false),
    };
  }
}
