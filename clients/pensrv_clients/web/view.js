/** Which part of the endless board is on screen. */

import { centre, clamp } from "./geometry.js";

/** @import {Box, Point} from "./geometry.js" */

const MIN_ZOOM = 0.02;
const MAX_ZOOM = 32;
const CHROME = 110; // screen pixels that the bars may cover on each side

/** A point of the board is on screen at `point * zoom + (x, y)`. It fires `change`. */
export class View extends EventTarget {
  x = 0;
  y = 0;
  zoom = 1;

  /** @template {Point} T @param {T} point @returns {T} */
  toBoard(point) {
    return { ...point, x: (point.x - this.x) / this.zoom, y: (point.y - this.y) / this.zoom };
  }

  /** @param {Box} box @returns {Box} */
  toScreen({ left, top, right, bottom }) {
    const { x, y, zoom } = this;
    return { left: left * zoom + x, top: top * zoom + y, right: right * zoom + x, bottom: bottom * zoom + y };
  }

  /** The part of the board that shows. @returns {Box} */
  get box() {
    const [from, to] = [this.toBoard({ x: 0, y: 0 }), this.toBoard({ x: innerWidth, y: innerHeight })];
    return { left: from.x, top: from.y, right: to.x, bottom: to.y };
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} factor @param {Point} [fixed] The place on screen that stays put */
  zoomBy(factor, fixed = { x: innerWidth / 2, y: innerHeight / 2 }) {
    this.#place(this.toBoard(fixed), fixed, this.zoom * factor);
  }

  /** Shows all of a box, at no more than its natural size. @param {Box | undefined} box */
  fit(box) {
    if (!box) return this.#place({ x: 0, y: 0 }, { x: 0, y: 0 }, 1);
    const across = (innerWidth - CHROME) / (box.right - box.left);
    const down = (innerHeight - 2 * CHROME) / (box.bottom - box.top);
    this.#place(centre(box), { x: innerWidth / 2, y: innerHeight / 2 }, Math.min(1, across, down));
  }

  /** Fits a box, unless it all shows already. @param {Box | undefined} box */
  reveal(box) {
    const { left, top, right, bottom } = this.box;
    if (box && (box.left < left || box.top < top || box.right > right || box.bottom > bottom)) this.fit(box);
  }

  /** @param {Point} onBoard @param {Point} onScreen @param {number} zoom */
  #place(onBoard, onScreen, zoom) {
    this.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
    this.pan(onScreen.x - onBoard.x * this.zoom - this.x, onScreen.y - onBoard.y * this.zoom - this.y);
  }
}
