/** How readings and labels look in the panels. */

import { make, percent } from "./dom.js";
import { boxOfPath, centre, diagonal, grown } from "./geometry.js";

/** @import {Box} from "./geometry.js" */
/** @import {Ink, Interpretation} from "./pensrv.js" */

/** @param {Interpretation} reading @param {Element} picture @param {boolean} best @param {() => unknown} onclick */
export function readingRow({ label, confidence }, picture, best, onclick) {
  const meter = make("i", { className: "meter" });
  meter.style.setProperty("--share", `${confidence * 100}%`);
  const texts = [make("b", {}, label), make("span", {}, percent(confidence))];
  return make("button", { className: "reading", ariaPressed: String(best), onclick }, picture, ...texts, meter);
}

/** A name above a box on screen. @param {{interpretations: Interpretation[], corrected?: boolean}} item @param {Box} box */
export function nameTag({ interpretations: [{ label, confidence }], corrected }, box) {
  const tag = make("div", { className: "tag" }, label, make("span", {}, corrected ? "corrected" : percent(confidence)));
  Object.assign(tag.style, { left: `${centre(box).x}px`, top: `${box.top}px` });
  return tag;
}

/** @param {string | undefined} color None means the theme's ink */
export function swatch(color) {
  const dot = make("i", { className: "swatch" });
  dot.style.color = color ?? "var(--ink)";
  return dot;
}

/** @param {string} path */
export function thumbnail(path) {
  const bare = boxOfPath(path);
  const { left, top, right, bottom } = grown(bare, diagonal(bare) / 20 || 1);
  const svg = picture("path", "d", path);
  svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
  return svg;
}

/** @param {Ink[]} strokes */
export function inkThumbnail(strokes) {
  return thumbnail(strokes.map(({ x, y }) => `M${x[0]} ${y[0]}L${x.map((_, i) => `${x[i]} ${y[i]}`)}`).join(""));
}

/** One of the page's own. @param {string} name */
export function icon(name) {
  return picture("use", "href", `#i-${name}`);
}

/** @param {string} tag @param {string} attribute @param {string} value */
function picture(tag, attribute, value) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag)).setAttribute(attribute, value);
  return svg;
}
