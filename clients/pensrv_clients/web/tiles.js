/**
 * Finished ink, painted once onto square canvases that the browser then only slides about.
 * So a frame costs the same however much is on the board.
 */

import { contextOf, make } from "./dom.js";
import { paint } from "./figures.js";
import { grown, overlap, union } from "./geometry.js";

/** @import {Figure, Theme} from "./figures.js" */
/** @import {Box} from "./geometry.js" */
/** @import {Scene} from "./scene.js" */
/** @import {View} from "./view.js" */

/**
 * @typedef {object} Tile
 * @property {CanvasRenderingContext2D} context
 * @property {Box} box
 * @property {Figure[]} queue What it still lacks, bottommost first
 * @property {Box} [damage]
 */

const SIZE = 512; // device pixels
const BLEED = 2; // device pixels that anti-aliasing and hairlines may add to a figure
// Figures a frame. They are counted and not timed, because a canvas does its real work later.
const URGENT = 500;
const AHEAD = 60;

/** The tiles of one zoom and theme. */
export class Tiles {
  element = make("div", { className: "tiles" });
  /** @type {Map<string, Tile>} */
  #tiles = new Map();
  #scene;

  /** @param {Scene} scene @param {Theme} theme @param {number} scale Device pixels per unit */
  constructor(scene, theme, scale) {
    this.#scene = scene;
    this.theme = theme;
    this.scale = scale;
  }

  /** @param {Box} changed */
  damage(changed) {
    const box = grown(changed, BLEED / this.scale);
    for (const tile of this.#tiles.values()) {
      if (overlap(tile.box, box)) tile.damage = tile.damage ? union(tile.damage, box) : box;
    }
  }

  /** Follows the view, and repaints what changed. @param {View} view */
  place({ x, y, zoom }) {
    const [left, top] = [x, y].map((value) => Math.round(value * devicePixelRatio) / devicePixelRatio);
    this.element.style.transform = `translate(${left}px, ${top}px) scale(${zoom / this.scale})`;
    for (const tile of this.#tiles.values()) if (tile.damage) this.#repair(tile, tile.damage);
  }

  /** Paints a frame's share of what is missing on screen, and says whether that is whole. @param {View} view */
  fill(view) {
    return this.#cover(view.box, URGENT, Infinity);
  }

  /** The same for a margin around the screen, so that panning finds it ready. @param {View} view */
  prepare(view) {
    const side = SIZE / this.scale;
    const wanted = grown(view.box, 1.5 * side);
    for (const [key, tile] of this.#tiles) {
      if (overlap(tile.box, wanted)) continue;
      tile.context.canvas.remove();
      this.#tiles.delete(key);
    }
    return this.#cover(grown(view.box, side / 2), AHEAD, 1);
  }

  /** @param {Box} box @param {number} figures @param {number} tiles How many of each may be done now */
  #cover(box, figures, tiles) {
    const index = (/** @type {number} */ value) => Math.floor((value * this.scale) / SIZE);
    for (let row = index(box.top); row <= index(box.bottom); row++) {
      for (let column = index(box.left); column <= index(box.right); column++) {
        const tile = this.#tiles.get(`${column} ${row}`) ?? (tiles-- > 0 && this.#add(column, row));
        if (!tile) return false;
        const batch = tile.queue.splice(0, figures);
        this.#paint(tile, batch);
        figures -= batch.length;
        if (tile.queue.length) return false;
      }
    }
    return true;
  }

  /** @param {number} column @param {number} row */
  #add(column, row) {
    const canvas = make("canvas", { width: SIZE, height: SIZE });
    canvas.style.translate = `${column * SIZE}px ${row * SIZE}px`;
    const side = SIZE / this.scale;
    const box = { left: column * side, top: row * side, right: (column + 1) * side, bottom: (row + 1) * side };
    /** @type {Tile} */
    const tile = { context: contextOf(canvas), box, queue: this.#scene.within(grown(box, BLEED / this.scale)) };
    tile.context.setTransform(this.scale, 0, 0, this.scale, -column * SIZE, -row * SIZE);
    this.#tiles.set(`${column} ${row}`, tile);
    this.element.append(canvas);
    return tile;
  }

  /** @param {Tile} tile @param {Box} damage */
  #repair(tile, damage) {
    const { context, box } = tile;
    const area = tile.queue.length ? box : damage; // a queue may hold figures that are gone
    // Whole pixels, or the clip's soft edge would leave a seam.
    const [left, top] = [Math.max(area.left, box.left), Math.max(area.top, box.top)].map(
      (value) => Math.floor(value * this.scale) / this.scale,
    );
    const [right, bottom] = [Math.min(area.right, box.right), Math.min(area.bottom, box.bottom)].map(
      (value) => Math.ceil(value * this.scale) / this.scale,
    );
    const figures = this.#scene.within(grown({ left, top, right, bottom }, BLEED / this.scale));
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.clearRect(left, top, right - left, bottom - top);
    if (tile.queue.length) tile.queue = figures;
    else this.#paint(tile, figures);
    context.restore();
    tile.damage = undefined;
  }

  /** @param {Tile} tile @param {Figure[]} figures */
  #paint({ context }, figures) {
    for (const figure of figures) paint(context, figure, this.theme, this.scale);
  }
}
