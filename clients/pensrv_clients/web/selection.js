/** The selected ink, its outline, and the place of the card beside it. */

import { byId } from "./dom.js";
import { centre, clamp, grown } from "./geometry.js";
import { boxOfSpans, mostlyIn, pathOfSpans } from "./spans.js";

/** @import {Box} from "./geometry.js" */
/** @import {Session, Span, Stroke} from "./pensrv.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Stage} from "./stage.js" */
/** @import {View} from "./view.js" */

const MARGIN = 8; // screen pixels, as are the next
const GAP = 14;
const BARS = 76;
const GLOW = 13;

/** It fires `select` when other ink is selected, and `change` both then and when the ink or its readings change. */
export class Selection extends EventTarget {
  /** The whole strokes, which moving and deleting act on. @type {string[]} */
  ids = [];
  /** Exactly which points, if it was made of parts of strokes. @type {{spans: Span[], path: Path2D, box: Box} | undefined} */
  #exact;
  /** @type {(() => void) | undefined} */
  #unshow;
  #card = byId("card");
  #session;
  #scene;
  #stage;
  #view;

  /** @param {Session} session @param {Scene} scene @param {Stage} stage @param {View} view */
  constructor(session, scene, stage, view) {
    super();
    this.#session = session;
    this.#scene = scene;
    this.#stage = stage;
    this.#view = view;
    session.on("change", (/** @type {string[]} */ changed) => {
      const selected = new Set(changed.length ? this.spans.map(([id]) => id).concat(this.ids) : []);
      if (changed.some((id) => selected.has(id))) this.#show(this.ids, this.#exact?.spans);
    });
  }

  get empty() {
    return !this.ids.length && !this.#exact;
  }

  /** @returns {Stroke[]} */
  get strokes() {
    return this.ids.flatMap((id) => this.#session.strokes.get(id) ?? []);
  }

  /** @returns {Span[]} */
  get spans() {
    return this.#exact?.spans ?? this.strokes.map(({ id, x }) => [id, 0, x.length - 1]);
  }

  /** None while a tool has the ink. */
  get box() {
    const whole = this.#scene.bounds(this.ids);
    const box = this.ids.length && !whole ? undefined : (this.#exact?.box ?? whole);
    return box && grown(box, MARGIN / this.#view.zoom);
  }

  /** @param {string[]} ids */
  set(ids) {
    this.#show(ids);
    this.dispatchEvent(new Event("select"));
  }

  /** @param {Span[]} spans */
  setSpans(spans) {
    this.#show(mostlyIn(this.#session.strokes, spans), spans);
    this.dispatchEvent(new Event("select"));
  }

  /** The look of a selection, which the lasso shares. @param {CanvasRenderingContext2D} context @param {Path2D} path */
  outline(context, path) {
    const pixel = 1 / this.#view.zoom;
    context.strokeStyle = context.fillStyle = this.#stage.accent;
    context.lineWidth = 1.5 * pixel;
    context.setLineDash([5 * pixel, 5 * pixel]);
    context.stroke(path);
    context.globalAlpha = 0.06;
    context.fill(path);
  }

  /** The look of marked points. @param {CanvasRenderingContext2D} context @param {Path2D} path */
  glow(context, path, color = this.#stage.accent, globalAlpha = 0.35) {
    context.save();
    context.lineCap = context.lineJoin = "round";
    Object.assign(context, { strokeStyle: color, globalAlpha, lineWidth: GLOW / Math.min(this.#view.zoom, 1) });
    context.stroke(path);
    context.restore();
  }

  /** @param {string[]} ids @param {Span[]} spans */
  #show(ids, spans = []) {
    const { strokes } = this.#session;
    const box = boxOfSpans(strokes, spans);
    this.ids = ids.filter((id) => strokes.has(id));
    this.#exact = box && { spans: spans.filter(([id]) => strokes.has(id)), path: pathOfSpans(strokes, spans), box };
    this.#unshow?.();
    this.#unshow = this.empty ? undefined : this.#stage.show((context) => this.#paint(context));
    this.#card.hidden = this.empty;
    byId("delete").hidden = !this.ids.length;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {CanvasRenderingContext2D} context */
  #paint(context) {
    const { box } = this;
    this.#card.hidden = !box;
    if (!box) return;
    if (this.#exact) this.glow(context, this.#exact.path);
    const path = new Path2D();
    path.roundRect(box.left, box.top, box.right - box.left, box.bottom - box.top, MARGIN / this.#view.zoom);
    this.outline(context, path);

    const onScreen = this.#view.toScreen(box);
    const { offsetWidth: width, offsetHeight: height, style } = this.#card;
    const left = onScreen.right + 2 * GAP + width < innerWidth ? onScreen.right + GAP : onScreen.left - GAP - width;
    const top = left < GAP ? onScreen.bottom + GAP : centre(onScreen).y - height / 2;
    style.left = `${clamp(left, GAP, innerWidth - width - GAP)}px`;
    style.top = `${clamp(top, BARS, innerHeight - height - BARS)}px`;
  }
}
