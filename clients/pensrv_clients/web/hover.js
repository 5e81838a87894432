/** Names the symbol under a mouse or a hovering pen, and lights up what it connects to. */

import { labelOf } from "./diagram.js";
import { byId } from "./dom.js";
import { around } from "./geometry.js";
import { nameTag } from "./readings.js";
import { boxOfSpans, pathOfSpans } from "./spans.js";
import { REACH } from "./tools.js";

/** @import {Point} from "./geometry.js" */
/** @import {Board} from "./main.js" */
/** @import {DomainSymbol} from "./pensrv.js" */

const LOOK_MS = 90; // long enough that a pen on its way to the next stroke lights nothing up

/** @param {Board} board */
export function setUpHover(board) {
  const { session, stage, view, diagram, selection } = board;
  const surface = byId("surface");
  /** @type {Point | undefined} */
  let pointer;
  /** @type {{symbol: DomainSymbol, hide: () => void} | undefined} */
  let shown;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {DomainSymbol} symbol @param {Point} at */
  const show = (symbol, at) => {
    const box = diagram.isPart(symbol) && boxOfSpans(session.strokes, symbol.spans);
    const tag = nameTag(symbol, box ? view.toScreen(box) : around(at, 0));
    const path = pathOfSpans(session.strokes, symbol.spans);
    const color = diagram.palette.colorOf(labelOf(symbol));
    const stops = [showConnections(board, symbol), stage.show((context) => selection.glow(context, path, color))];
    tag.classList.add("hover");
    document.body.append(tag);
    const hide = () => {
      tag.remove();
      for (const stop of stops) stop();
    };
    return { symbol, hide };
  };

  const look = () => {
    const wanted = pointer && session.config.domain && selection.empty ? pointer : undefined;
    const symbol = wanted && diagram.at(view.toBoard(wanted), REACH / view.zoom)?.symbol;
    if (symbol === shown?.symbol) return;
    shown?.hide();
    shown = wanted && symbol && show(symbol, wanted);
  };
  const leave = () => {
    pointer = undefined;
    look();
  };

  surface.addEventListener("pointermove", ({ x, y, buttons }) => {
    if (buttons || !session.config.domain) return;
    pointer = { x, y };
    clearTimeout(timer);
    if (shown) look();
    else timer = setTimeout(look, LOOK_MS);
  });
  surface.addEventListener("pointerdown", leave);
  surface.addEventListener("pointerleave", leave);
  view.addEventListener("change", leave);
  session.on("change", (ids) => shown && ids.length && look());
}

/** Until the returned function is called. @param {Board} board @param {DomainSymbol} symbol */
export function showConnections({ session, stage, diagram, selection }, symbol) {
  const spans = diagram.connections(symbol).flatMap((other) => other.spans);
  const path = pathOfSpans(session.strokes, spans);
  return stage.show((context) => selection.glow(context, path, stage.accent, 0.17));
}
