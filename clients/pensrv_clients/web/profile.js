/** A copy of the examples in the board's profile. */

import { Refused } from "./pensrv.js";

/** @import {Api} from "./api.js" */
/** @import {Ink, Session} from "./pensrv.js" */

/** @typedef {{id: string, label: string, strokes: Ink[], corrected?: boolean}} Example */

/** A profile may be large, so this only fires `stale`, and those who show it `refresh` it. Then it fires `change`. */
export class Profile extends EventTarget {
  /** The examples of each label. @type {Map<string, Example[]>} */
  symbols = new Map();
  /** Why they could not be read. @type {unknown} */
  trouble;
  /** @type {string | undefined} */
  name;
  #stale = true;
  #asked = 0;
  #seen = "";
  #api;

  /** @param {Session} session @param {Api} api */
  constructor(session, api) {
    super();
    this.#api = api;
    let known = "";
    session.on("status", () => {
      const now = `${session.status} ${session.config.profile}`;
      if (known === now) return;
      [known, this.name] = [now, session.config.profile];
      if (session.status === "live") this.#expire();
    });
    session.on("taught", () => this.#expire());
  }

  get examples() {
    return [...this.symbols.values()].flat();
  }

  async refresh() {
    if (!this.#stale && !this.trouble) return;
    this.#stale = false;
    const turn = ++this.#asked;
    const { examples, trouble } = await this.#read();
    const seen = JSON.stringify([this.name, String(trouble), examples.map(({ id, label }) => [id, label])]);
    if (turn !== this.#asked || seen === this.#seen) return;
    [this.#seen, this.trouble, this.symbols] = [seen, trouble, new Map()];
    for (const each of examples) this.symbols.set(each.label, [...(this.symbols.get(each.label) ?? []), each]);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Example[]} examples */
  add(examples) {
    const body = JSON.stringify({ examples: examples.map(({ id, ...example }) => example) });
    return this.#edit("", { method: "POST", body, headers: { "Content-Type": "application/json" } });
  }

  /** @param {Example} example */
  remove({ id }) {
    return this.#edit(`/examples/${encodeURIComponent(id)}`, { method: "DELETE" });
  }

  /** @param {string} label */
  forget(label) {
    return this.#edit(`?${new URLSearchParams({ label })}`, { method: "DELETE" });
  }

  /** @param {string} path @param {RequestInit} init */
  async #edit(path, init) {
    await this.#api(`/profiles/${this.name}${path}`, init).finally(() => this.#expire());
  }

  #expire() {
    this.#stale = true;
    this.dispatchEvent(new Event("stale"));
  }

  /** @returns {Promise<{examples: Example[], trouble?: unknown}>} */
  async #read() {
    try {
      return this.name ? await (await this.#api(`/profiles/${this.name}`)).json() : { examples: [] };
    } catch (error) {
      return { examples: [], trouble: error instanceof Refused && error.code === "not_found" ? undefined : error };
    }
  }
}
