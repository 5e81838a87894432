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
 * @property {Figure[]} queue What it still lacks, bottommost first. Some may have gone since.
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

  /** A new figure goes on top, so what lies under it need not be painted again. @param {Figure} figure */
  add(figure) {
    for (const tile of this.#under(figure.box)) tile.queue.push(figure);
  }

  /** @param {Figure} figure */
  remove(figure) {
    const box = grown(figure.box, BLEED / this.scale);
    for (const tile of this.#under(figure.box)) tile.damage = tile.damage ? union(tile.damage, box) : box;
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

  /** @param {Box} box */
  #under(box) {
    const reach = grown(box, BLEED / this.scale);
    return [...this.#tiles.values()].filter((tile) => overlap(tile.box, reach));
  }

  /** @param {Box} box */
  #dryWithin(box) {
    return this.#scene.within(grown(box, BLEED / this.scale)).filter((figure) => figure.dry);
  }

  /** @param {Box} box @param {number} figures @param {number} tiles How many of each may be done now */
  #cover(box, figures, tiles) {
    const index = (/** @type {number} */ value) => Math.floor((value * this.scale) / SIZE);
    for (let row = index(box.top); row <= index(box.bottom); row++) {
      for (let column = index(box.left); column <= index(box.right); column++) {
        const tile = this.#tiles.get(`${column} ${row}`) ?? (tiles-- > 0 && this.#create(column, row));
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
  #create(column, row) {
    const canvas = make("canvas", { width: SIZE, height: SIZE });
    canvas.style.translate = `${column * SIZE}px ${row * SIZE}px`;
    const side = SIZE / this.scale;
    const box = { left: column * side, top: row * side, right: (column + 1) * side, bottom: (row + 1) * side };
    /** @type {Tile} */
    const tile = { context: contextOf(canvas), box, queue: this.#dryWithin(box) };
    tile.context.setTransform(this.scale, 0, 0, this.scale, -column * SIZE, -row * SIZE);
    this.#tiles.set(`${column} ${row}`, tile);
    this.element.append(canvas);
    return tile;
  }

  /** @param {Tile} tile @param {Box} damage */
  #repair(tile, damage) {
    const { context, box } = tile;
    // Whole pixels, or the clip's soft edge would leave a seam.
    const [left, top] = [Math.max(damage.left, box.left), Math.max(damage.top, box.top)].map(
      (value) => Math.floor(value * this.scale) / this.scale,
    );
    const [right, bottom] = [Math.min(damage.right, box.right), Math.min(damage.bottom, box.bottom)].map(
      (value) => Math.ceil(value * this.scale) / this.scale,
    );
    const queued = new Set(tile.queue);
    const figures = this.#dryWithin({ left, top, right, bottom }).filter((figure) => !queued.has(figure));
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.clearRect(left, top, right - left, bottom - top);
    this.#paint(tile, figures);
    context.restore();
    tile.damage = undefined;
  }

  /** @param {Tile} tile @param {Figure[]} figures */
  #paint({ context }, figures) {
    for (const figure of figures) if (figure.dry) paint(context, figure, this.theme, this.scale);
  }
}
