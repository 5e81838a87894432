/** Points and boxes. */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 */

/** @param {{x: number[], y: number[]}} points @returns {Box} */
export function boxOf({ x, y }) {
  return { left: Math.min(...x), top: Math.min(...y), right: Math.max(...x), bottom: Math.max(...y) };
}

/** The daemon's paths hold only absolute pairs, and a curve stays within its controls. @param {string} path */
export function boxOfPath(path) {
  const numbers = (path.match(/-?[\d.]+(e[-+]?\d+)?/g) ?? []).map(Number);
  return boxOf({ x: numbers.filter((_, i) => i % 2 === 0), y: numbers.filter((_, i) => i % 2 === 1) });
}

/** @param {Box} a @param {Box} b @returns {Box} */
export function union(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/** @param {Box} box @param {number} by @returns {Box} */
export function grown({ left, top, right, bottom }, by) {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

/** @param {Point} point @param {number} reach */
export function around({ x, y }, reach) {
  return grown({ left: x, top: y, right: x, bottom: y }, reach);
}

/** @param {Box} a @param {Box} b */
export function overlap(a, b) {
  return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

/** @param {Box} box @returns {Point} */
export function centre({ left, top, right, bottom }) {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

/** @param {Box} box */
export function diagonal({ left, top, right, bottom }) {
  return Math.hypot(right - left, bottom - top);
}

/** @param {Point} a @param {Point} b */
export function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
