/** The board in a domain: its labels, the look of its symbols, and which one is where. */

import { partedFigure } from "./figures.js";
import { around, centre, diagonal, overlap } from "./geometry.js";
import { Palette } from "./palette.js";
import { idsOf } from "./scene.js";
import { boxOfSpans, inkOf, nearest, spansWhere } from "./spans.js";

/** @import {Api} from "./api.js" */
/** @import {Point} from "./geometry.js" */
/** @import {DomainSymbol, Session, Span, Stroke} from "./pensrv.js" */
/** @import {Scene} from "./scene.js" */

/**
 * @typedef {{name: string, labels: string[], loose: string[]}} Domain
 * @typedef {{spans: Span[], symbol?: DomainSymbol}} Found A symbol, or a stretch of ink that is in none
 */

const MAX_FOLLOWED = 300; // symbols, so that a hover on a huge net stays quick

/** It fires `change` when the domain or the list of domains has changed. */
export class Diagram extends EventTarget {
  /** All that the daemon offers. @type {Domain[]} */
  domains = [];
  /** The board's. @type {Domain | undefined} */
  domain;
  palette = new Palette();
  #names = false;
  #session;
  #scene;
  #api;

  /** @param {Session} session @param {Scene} scene @param {Api} api */
  constructor(session, scene, api) {
    super();
    this.#session = session;
    this.#scene = scene;
    this.#api = api;
    let known = "";
    session.on("status", () => {
      const now = `${session.status} ${session.config.domain}`;
      if (known === now) return;
      known = now;
      this.#adopt();
      if (session.status === "live") this.list().catch(() => {}); // it is tried again at each reconnection
    });
  }

  /** Asks the daemon for its domains. */
  async list() {
    this.domains = await (await this.#api("/domains")).json();
    this.#adopt();
  }

  /** A domain with no labels of its own takes any. */
  get open() {
    return this.domain?.name === "blank";
  }

  /** @param {boolean} names */
  showNames(names) {
    if (names === this.#names) return;
    this.#names = names;
    if (this.domain) this.#dress();
  }

  /** Whether it is a thing with a name, and no wire, writing or unknown ink. @param {DomainSymbol} symbol */
  isPart(symbol) {
    return labelOf(symbol) !== "unknown" && !this.domain?.loose.includes(labelOf(symbol));
  }

  /** How many symbols have each label: the domain's own, and then any others on the board. */
  census() {
    const { labels = [], loose = [] } = this.domain ?? {};
    const counts = new Map([...labels.filter((label) => !loose.includes(label)), ...loose].map((label) => [label, 0]));
    for (const symbol of this.#session.symbols.values()) {
      counts.set(labelOf(symbol), (counts.get(labelOf(symbol)) ?? 0) + 1);
    }
    counts.delete("unknown");
    return counts;
  }

  /** What has the ink nearest to a point. @param {Point} point @param {number} reach @returns {Found | undefined} */
  at(point, reach) {
    const [hit] = this.#scene
      .within(around(point, reach))
      .map(({ strokes: [stroke] }) => ({ stroke, ...nearest(stroke, point) }))
      .sort((a, b) => a.gap - b.gap);
    if (!hit || hit.gap > reach) return undefined;
    const { span, symbol } =
      this.#split(hit.stroke).find(({ span }) => span[1] <= hit.index && hit.index <= span[2]) ?? {};
    return span && { spans: symbol?.spans ?? [span], symbol };
  }

  /** The smallest part nearby whose box holds a point. @param {Point} point @param {number} reach @returns {Found | undefined} */
  around(point, reach) {
    const near = idsOf(this.#scene.within(around(point, reach))).flatMap((id) => this.#session.symbolsOf(id));
    const holding = [...new Set(near)].flatMap((symbol) => {
      const box = this.isPart(symbol) && !isConnector(symbol) && boxOfSpans(this.#session.strokes, symbol.spans);
      return box && overlap(box, around(point, 0)) ? [{ symbol, spans: symbol.spans, size: diagonal(box) }] : [];
    });
    return holding.sort((a, b) => a.size - b.size)[0];
  }

  /** What a symbol touches, and what its wires and arrows lead to. @param {DomainSymbol} symbol */
  connections(symbol) {
    const reached = new Set([symbol]);
    for (const each of reached) {
      if (reached.size > MAX_FOLLOWED) break;
      if (each !== symbol && !isConnector(each)) continue;
      for (const id of [...(each.connects ?? []), each.from, each.to]) {
        const other = this.#session.symbols.get(id ?? "");
        if (other) reached.add(other);
      }
    }
    return [...reached].slice(1);
  }

  #adopt() {
    const name = this.#session.config.domain;
    const listed = this.domains.find((domain) => domain.name === name);
    const domain = name ? (listed ?? { name, labels: [], loose: ["wire", "text"] }) : undefined;
    if (JSON.stringify(domain) !== JSON.stringify(this.domain)) {
      this.domain = domain;
      this.palette = new Palette(domain?.labels);
      this.#dress();
    }
    this.dispatchEvent(new Event("change"));
  }

  #dress() {
    this.#scene.dress(this.domain && ((stroke) => this.#figure(stroke)));
  }

  /** All of a stroke, in spans that each have one symbol or none. @param {Stroke} stroke @returns {{span: Span, symbol?: DomainSymbol}[]} */
  #split({ id, x }) {
    const owned = this.#session
      .symbolsOf(id)
      .flatMap((symbol) => symbol.spans.filter((span) => span[0] === id).map((span) => ({ span, symbol })));
    const free = x.map(() => true);
    for (const { span } of owned) free.fill(false, span[1], span[2] + 1);
    return [...spansWhere(id, free).map((span) => ({ span })), ...owned];
  }

  /** @param {Stroke} stroke */
  #figure(stroke) {
    const split = this.#split(stroke);
    const parts = split.map(({ span: [, first, last], symbol }) => {
      const color = this.palette.colorOf(symbol ? labelOf(symbol) : "unknown");
      return { first, last, color, halo: symbol?.corrected };
    });
    const captions = split.flatMap(({ span, symbol }) => {
      const leads = symbol && span === symbol.spans[0] && this.isPart(symbol);
      return leads && (symbol.corrected || (this.#names && !isConnector(symbol))) ? this.#caption(symbol) : [];
    });
    return partedFigure(stroke, parts, captions);
  }

  /** Above its symbol, unless a wire or an arrow leaves it there. @param {DomainSymbol} symbol */
  #caption(symbol) {
    const { strokes, symbols } = this.#session;
    const box = boxOfSpans(strokes, symbol.spans);
    if (!box) return [];
    const touched = (symbol.connects ?? []).flatMap((id) => symbols.get(id)?.spans ?? []);
    const beside = inkOf(strokes, touched).some(({ x, y }) =>
      x.some((_, i) => box.left < x[i] && x[i] < box.right && y[i] < box.top && y[i] > box.top - diagonal(box) / 2),
    );
    const place = beside ? { x: box.right, y: centre(box).y } : { x: centre(box).x, y: box.top };
    const text = `${symbol.corrected ? "✓ " : ""}${labelOf(symbol)}`;
    return [{ text, ...place, beside, color: this.palette.colorOf(labelOf(symbol)) }];
  }
}

/** @param {DomainSymbol} symbol */
export function labelOf(symbol) {
  return symbol.interpretations[0].label;
}

/** @param {DomainSymbol} symbol */
export function isConnector(symbol) {
  return labelOf(symbol) === "wire" || !!(symbol.from || symbol.to);
}
