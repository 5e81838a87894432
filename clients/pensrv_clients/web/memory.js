/** What the browser remembers: the link's token, the user's choices, and ink that is not saved yet. */

import { newId } from "./pensrv.js";

/** @import {Message, Session} from "./pensrv.js" */

const STASH_MS = 300;

/** Reads the link, and takes its token out of the address bar. The token then lasts as long as the tab. */
export function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const name = link.get("board") || "default";
  const token = link.get("token") || read("sessionStorage", "pensrv.token") || "";
  write("sessionStorage", "pensrv.token", token);
  history.replaceState(null, "", linkTo(name));
  return { name, token };
}

/** @param {string} board @param {string} [token] */
export function linkTo(board, token) {
  return `${location.origin}/#${new URLSearchParams(token ? { board, token } : { board })}`;
}

/** @typedef {ReturnType<typeof loadSettings>} Settings */

export function loadSettings() {
  const defaults = { mode: "snap", color: "", width: 2.5, theme: "auto", names: false, client: newId() };
  /** @type {typeof defaults & {tool: string}} */
  const settings = { ...defaults, ...read("localStorage", "pensrv.settings"), tool: "pen" };
  saveSettings(settings);
  return settings;
}

/** @param {object} settings */
export function saveSettings(settings) {
  write("localStorage", "pensrv.settings", settings);
}

/**
 * Unsaved ink outlives its tab: the next one to open the board sends it. If that tab is in fact still there, both send
 * it, which is harmless.
 */
export class Stash {
  #prefix;
  #key;

  /** @param {string} board */
  constructor(board) {
    this.#prefix = `pensrv.unsaved.${board}.`;
    this.#key = this.#prefix + Date.now() + newId();
    this.keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix)))?.sort() ?? [];
    /** @type {Message[]} */
    this.left = this.keys.flatMap((key) => read("localStorage", key) ?? []);
  }

  /** @param {Session} session One that was given `left` */
  guard(session) {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const save = () => {
      timer = undefined;
      if (session.listenOnly) return true; // what was left is refused here, and waits for a link that draws
      const { unsaved } = session;
      const safe = write("localStorage", this.#key, unsaved.length ? unsaved : undefined) || !unsaved.length;
      if (safe) for (const key of this.keys.splice(0)) write("localStorage", key, undefined);
      return safe;
    };
    session.on("status", () => {
      if (timer === undefined) timer = setTimeout(save, STASH_MS);
    });
    addEventListener("pagehide", save);
    addEventListener("beforeunload", (event) => save() || event.preventDefault());
  }
}

/** @param {"localStorage" | "sessionStorage"} store @param {string} key */
function read(store, key) {
  return attempt(() => JSON.parse(window[store].getItem(key) ?? "null"));
}

/** Says whether it worked. @param {"localStorage" | "sessionStorage"} store @param {string} key @param {unknown} value */
function write(store, key, value) {
  return attempt(() => {
    if (value === undefined) window[store].removeItem(key);
    else window[store].setItem(key, JSON.stringify(value));
    return true;
  });
}

/** Storage may be full or forbidden, and the board must work all the same. @template T @param {() => T} action */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
