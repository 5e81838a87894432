/** Paints the frames: the paper, the tiles of finished ink, and above them all that moves. */

import { byId, contextOf } from "./dom.js";
import { inkFigure, paint } from "./figures.js";
import { Tiles } from "./tiles.js";

/** @import {Figure, Theme} from "./figures.js" */
/** @import {Session} from "./pensrv.js" */
/** @import {Scene} from "./scene.js" */
/** @import {View} from "./view.js" */

/** @typedef {(context: CanvasRenderingContext2D, now: number) => void} Sprite Paints in the board's units */

const GRID = 24;
const MAX_WET = 16;
const ZOOM_REST_MS = 80;
const MAX_STRETCH = 1.6; // beyond this, stretched tiles look too soft to wait for the zoom to rest

/** It fires `frame` after each one that it paints. */
export class Stage extends EventTarget {
  /** @type {Theme} */
  theme = { ink: "", dark: false };
  accent = "";
  /** @type {Set<Sprite>} */
  #sprites = new Set();
  /** Ink that is about to snap stays off the tiles, where taking it away would be dear. @type {Set<Figure>} */
  #wet = new Set();
  #overlay = contextOf(byId("overlay", HTMLCanvasElement));
  #overlayUsed = false;
  /** Tiles being painted out of sight, for a new zoom or theme. @type {Tiles | undefined} */
  #next;
  #tiles;
  #requested = false;
  #zoomed = { zoom: 1, at: 0 };
  #session;
  #scene;
  #view;

  /** @param {Session} session @param {Scene} scene @param {View} view */
  constructor(session, scene, view) {
    super();
    this.#session = session;
    this.#scene = scene;
    this.#view = view;
    this.restyle();
    this.#tiles = new Tiles(scene, this.theme, devicePixelRatio);
    byId("paper").after(this.#tiles.element);
    for (const figure of scene.figures.values()) this.#dry(figure);
    scene.onChange = (before, after) => {
      if (before && !this.#wet.delete(before)) {
        before.dry = false;
        for (const tiles of [this.#tiles, this.#next]) tiles?.remove(before);
      }
      if (after?.unread && session.status === "live" && this.#wet.size < MAX_WET) this.#wet.add(after);
      else if (after) this.#dry(after);
      this.request();
    };
    session.on("change", () => this.request());
    view.addEventListener("change", () => this.request());
    addEventListener("resize", () => this.request());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.restyle());
  }

  /** Takes the colours from the style sheet again. */
  restyle() {
    const { color, caretColor } = getComputedStyle(this.#overlay.canvas);
    if (color !== this.theme.ink) this.theme = { ink: color, dark: Number(color.match(/\d+/)) > 127 };
    this.accent = caretColor;
    this.request();
  }

  /** Paints a sprite in every frame, until the returned function is called. @param {Sprite} sprite */
  show(sprite) {
    this.#sprites.add(sprite);
    this.request();
    return () => {
      this.#sprites.delete(sprite);
      this.request();
    };
  }

  /** For sprites. @param {Figure} figure */
  paint(figure) {
    paint(this.#overlay, figure, this.theme, this.#view.zoom * devicePixelRatio);
  }

  request() {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame((now) => {
      this.#requested = false;
      this.#placePaper();
      if (!this.#paintTiles(now)) this.request();
      this.#paintOverlay(now);
      this.dispatchEvent(new Event("frame"));
    });
  }

  /** @param {Figure} figure */
  #dry(figure) {
    figure.dry = true;
    for (const tiles of [this.#tiles, this.#next]) tiles?.add(figure);
  }

  #placePaper() {
    const { x, y, zoom } = this.#view;
    const gap = (GRID * zoom) / 2 ** Math.round(Math.log2(zoom));
    const { style } = byId("paper");
    style.backgroundSize = `${gap}px ${gap}px`;
    style.transform = `translate(${Math.round(x % gap)}px, ${Math.round(y % gap)}px)`;
  }

  /** Says whether there is nothing left to do. @param {number} now */
  #paintTiles(now) {
    const view = this.#view;
    const scale = view.zoom * devicePixelRatio;
    if (view.zoom !== this.#zoomed.zoom) this.#zoomed = { zoom: view.zoom, at: now };
    const resting = now - this.#zoomed.at > ZOOM_REST_MS;
    const suits = (/** @type {Tiles | undefined} */ tiles) =>
      tiles?.theme === this.theme && Math.max(tiles.scale / scale, scale / tiles.scale) <= (resting ? 1 : MAX_STRETCH);

    this.#tiles.place(view);
    if (suits(this.#tiles)) {
      this.#next = undefined;
      return this.#tiles.fill(view) && this.#tiles.scale === scale && this.#tiles.prepare(view);
    }
    if (!this.#next || !suits(this.#next)) this.#next = new Tiles(this.#scene, this.theme, scale);
    this.#next.place(view);
    if (this.#next.fill(view)) {
      this.#tiles.element.replaceWith(this.#next.element);
      [this.#tiles, this.#next] = [this.#next, undefined];
    }
    return false;
  }

  /** @param {number} now */
  #paintOverlay(now) {
    const context = this.#overlay;
    const { canvas } = context;
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (this.#overlayUsed) context.reset();
    const strokes = [...this.#session.drawing.values()].filter((stroke) => stroke.x.length);
    this.#overlayUsed = strokes.length + this.#wet.size + this.#sprites.size > 0;
    const [x, y, scale] = [this.#view.x, this.#view.y, this.#view.zoom].map((value) => value * devicePixelRatio);
    context.setTransform(scale, 0, 0, scale, Math.round(x), Math.round(y));
    for (const figure of [...this.#wet, ...strokes.map(inkFigure)]) this.paint(figure);
    for (const sprite of this.#sprites) {
      context.save();
      sprite(context, now);
      context.restore();
    }
  }
}
