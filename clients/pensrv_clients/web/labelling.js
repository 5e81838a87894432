/** The card in a domain: it shows a symbol's readings and connections, and labels any selected points. */

import { isConnector, labelOf } from "./diagram.js";
import { byId, make } from "./dom.js";
import { showConnections } from "./hover.js";
import { readingRow, swatch } from "./readings.js";
import { sameSpans } from "./spans.js";

/** @import {Board} from "./main.js" */
/** @import {Claim, DomainSymbol} from "./pensrv.js" */

/** @param {Board} board */
export function setUpLabelling(board) {
  const { session, diagram, selection } = board;
  const name = byId("name", HTMLInputElement);
  /** @type {DomainSymbol | undefined} */
  let symbol;
  /** @type {(() => void) | undefined} */
  let unshow;

  /** The card closes, so that the next lasso can follow at once. @param {string} label */
  const choose = (label) => {
    session.correctSymbol(selection.spans, label);
    selection.set([]);
  };
  const dot = (/** @type {string} */ label) => swatch(diagram.palette.colorOf(label));

  const fill = () => {
    unshow?.();
    if (selection.empty || !session.config.domain) return;
    const { spans } = selection;
    symbol = session.symbolsOf(spans[0][0]).find((each) => sameSpans(each.spans, spans));
    unshow = symbol && showConnections(board, symbol);

    const readings = symbol?.interpretations ?? [];
    const others = [...diagram.census().keys(), "unknown"].filter((label) => readings.every((r) => r.label !== label));
    byId("card-title").textContent = symbol?.corrected ? "Corrected to" : symbol ? "Read as" : "Label the marked ink";
    byId("readings").replaceChildren(
      ...readings.map((each, rank) => readingRow(each, dot(each.label), !rank, () => choose(each.label))),
    );
    byId("chips").replaceChildren(
      ...others.map((label) => make("button", { onclick: () => choose(label) }, dot(label), make("span", {}, label))),
    );
    byId("connects").textContent = symbol ? describe(board, symbol) : "";
    byId("naming").hidden = !diagram.open;
    byId("release").hidden = !symbol?.corrected;
  };

  selection.addEventListener("change", fill);
  selection.addEventListener("select", () => {
    if (selection.empty || !session.config.domain) return;
    name.value = "";
    byId("known").replaceChildren(...Array.from(diagram.census().keys(), (label) => new Option(label, label)));
    // On a tablet the focus would raise a keyboard over the labels that one tap picks.
    if (diagram.open && !matchMedia("(pointer: coarse)").matches && !symbol) name.focus();
  });
  byId("naming").addEventListener("submit", () => session.config.domain && choose(name.value.trim()));
  byId("release").addEventListener("click", () => session.config.domain && symbol && forget(board, symbol));
}

/** @param {Board} board @param {DomainSymbol} symbol */
function describe({ session, diagram }, symbol) {
  const [from, to] = [symbol.from, symbol.to].map((id) => session.symbols.get(id ?? ""));
  if (from && to) return `From ${labelOf(from)} to ${labelOf(to)}`;
  const parts = diagram.connections(symbol).filter((each) => diagram.isPart(each) && !isConnector(each));
  const labels = parts.map(labelOf);
  const names = [...new Set(labels)].map((label) => {
    const count = labels.filter((each) => each === label).length;
    return count > 1 ? `${label} ×${count}` : label;
  });
  return names.length ? `Connects to ${names.join(", ")}` : "";
}

/** Takes a correction off its strokes. @param {Board} board @param {DomainSymbol} symbol */
function forget({ session }, symbol) {
  const strokes = symbol.strokes.flatMap((id) => session.strokes.get(id) ?? []);
  /** @param {string} stroke @param {Claim} claim */
  const isOwn = (stroke, { domain, first, last }) =>
    domain === session.config.domain &&
    symbol.spans.some(([id, from, to]) => id === stroke && from <= last && first <= to);
  session.put(strokes.map((each) => ({ ...each, claims: each.claims?.filter((claim) => !isOwn(each.id, claim)) })));
}
