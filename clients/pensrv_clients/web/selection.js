/** The selected strokes, and the card beside them that shows their readings and corrects them. */

import { byId, make, percent } from "./dom.js";
import { boxOfPath, centre, clamp, diagonal, grown } from "./geometry.js";
import { newId } from "./pensrv.js";
import { isKept, withKeep } from "./scene.js";

/** @import {Interpretation, Session, Stroke} from "./pensrv.js" */
/** @import {Scene} from "./scene.js" */
/** @import {Stage} from "./stage.js" */
/** @import {View} from "./view.js" */

export const LABELS = [
  ...["line", "polyline", "arc", "curve", "arrow"],
  ...["triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse", "dot"],
  ...["spiral", "helix", "wave", "gull", "infinity", "nbc", "complex", "text", "unknown"],
];
const MARGIN = 8; // screen pixels, as are the next
const GAP = 14;
const BARS = 76;

export class Selection {
  /** @type {string[]} */
  ids = [];
  /** @type {(() => void) | undefined} */
  #unshow;
  #card = byId("card");
  #session;
  #scene;
  #stage;
  #view;

  /** @param {Session} session @param {Scene} scene @param {Stage} stage @param {View} view */
  constructor(session, scene, stage, view) {
    this.#session = session;
    this.#scene = scene;
    this.#stage = stage;
    this.#view = view;
    session.on("change", (/** @type {string[]} */ changed) => {
      const selected = new Set(changed.length ? this.ids : []);
      if (changed.some((id) => selected.has(id))) this.set(this.ids);
    });
    const labels = byId("labels", HTMLSelectElement);
    labels.append(...LABELS.map((label) => new Option(label)));
    labels.onchange = () => {
      this.#choose(labels.value);
      labels.selectedIndex = 0;
      labels.blur();
    };
    byId("group").onclick = () => this.#choose("unknown");
    byId("release").onclick = () => session.put(this.#strokes.map((stroke) => ({ ...stroke, correction: undefined })));
    byId("keep").onclick = () => {
      const keep = !this.#strokes.every(isKept);
      session.put(this.#strokes.map((stroke) => withKeep(stroke, keep)));
    };
  }

  get box() {
    const box = this.#scene.bounds(this.ids);
    return box && grown(box, MARGIN / this.#view.zoom);
  }

  /** @param {string[]} ids */
  set(ids) {
    this.ids = ids.filter((id) => this.#session.strokes.has(id));
    this.#unshow?.();
    this.#unshow = this.ids.length ? this.#stage.show((context) => this.#paint(context)) : undefined;
    this.#card.hidden = !this.ids.length;
    if (this.ids.length) this.#fillCard();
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

  /** @returns {Stroke[]} */
  get #strokes() {
    return this.ids.flatMap((id) => this.#session.strokes.get(id) ?? []);
  }

  /** @param {string} label */
  #choose(label) {
    const strokes = this.#strokes;
    if (!strokes.some(isKept)) return this.#session.correct(this.ids, label);
    // Whoever picks a reading wants to see it, and one `put` makes both changes one step.
    const correction = { group: newId(), label };
    return this.#session.put(strokes.map((stroke) => ({ ...withKeep(stroke, false), correction })));
  }

  #fillCard() {
    const strokes = this.#strokes;
    const shapes = new Set(this.ids.map((id) => this.#session.shapeOf(id)));
    const [first] = shapes;
    const shape = shapes.size === 1 && first?.strokes.length === strokes.length ? first : undefined;
    const count = `${strokes.length} ${strokes.length === 1 ? "stroke" : "strokes"}`;
    byId("card-title").textContent = shape ? "Read as" : count;
    byId("readings").replaceChildren(...(shape?.interpretations ?? []).map((each, rank) => this.#row(each, rank)));
    byId("group").hidden = !!shape || strokes.length < 2;
    byId("release").hidden = !strokes.some((stroke) => stroke.correction);
    byId("keep").hidden = ![...shapes].some((each) => each?.interpretations[0].path);
    byId("keep").textContent = strokes.every(isKept) ? "Snap" : "Keep ink";
  }

  /** @param {Interpretation} reading @param {number} rank */
  #row({ label, confidence, path }, rank) {
    const meter = make("i", { className: "meter" });
    meter.style.setProperty("--share", `${confidence * 100}%`);
    const properties = { className: "reading", ariaPressed: String(rank === 0), onclick: () => this.#choose(label) };
    const texts = [make("b", {}, label), make("span", {}, percent(confidence))];
    return make("button", properties, thumbnail(label, path), ...texts, meter);
  }

  /** @param {CanvasRenderingContext2D} context */
  #paint(context) {
    const { box } = this;
    this.#card.hidden = !box; // as while it is dragged
    if (!box) return;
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

/** @param {string} label @param {string | undefined} path */
function thumbnail(label, path) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const child = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", path ? "path" : "use"));
  if (path) {
    const bare = boxOfPath(path);
    const { left, top, right, bottom } = grown(bare, diagonal(bare) / 20);
    svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
    child.setAttribute("d", path);
  } else child.setAttribute("href", label === "text" ? "#i-text" : "#i-ink");
  return svg;
}
