/** A participant's work on its way to the daemon. It says "Saved" only of what the daemon has stored. */

import { byId } from "../dom.js";
import { complain, Refusal, request } from "./requests.js";

const RETRY_MS = 2000;

/** The latest that is not stored yet, for each address. @type {Map<string, unknown>} */
const unsent = new Map();
/** @type {Set<string>} */
const refused = new Set();
/** @type {Promise<void> | undefined} */
let sending;

addEventListener("beforeunload", (event) => {
  if (unsent.size) event.preventDefault();
});

/** @param {string} url @param {unknown} body */
export function save(url, body) {
  unsent.set(url, body);
  sending ??= send();
}

/** Resolves once nothing is on its way. */
export async function sent() {
  await sending;
}

/** One at a time, so that an older version cannot land after a newer one. */
async function send() {
  const status = byId("saved");
  status.textContent = "Saving…";
  while (unsent.size) {
    const [[url, body]] = unsent;
    try {
      await request(url, "PUT", body);
      refused.delete(url);
      if (!refused.size) complain();
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      status.textContent = "Not saved";
      if (!(error instanceof Refusal)) {
        complain(new Error(`Not saved yet: ${message}. Keep this page open, and it will keep trying.`));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      complain(new Error(`Not saved: ${message}.`));
      refused.add(url);
    }
    if (unsent.get(url) === body) unsent.delete(url);
  }
  status.textContent = refused.size ? "Not saved" : "Saved";
  sending = undefined;
}
