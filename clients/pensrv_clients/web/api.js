/** The daemon's HTTP routes. */

import { Refused } from "./pensrv.js";

/** @typedef {(path: string, init?: RequestInit) => Promise<Response>} Api Takes a path under /v1 */

/** @param {string} token @returns {Api} */
export function apiWith(token) {
  return async (path, init) => {
    const headers = { ...init?.headers, Authorization: `Bearer ${token}` };
    const response = await fetch(`/v1${path}`, { ...init, headers }).catch(() => {
      throw new Error("The daemon cannot be reached. Try again when the board is live.");
    });
    if (response.ok) return response;
    throw new Refused(await response.json().catch(() => ({ message: `The daemon answered ${response.status}` })));
  };
}

/** What to tell someone whose call failed. @param {unknown} error @param {string} ifGuest */
export function explain(error, ifGuest) {
  if (error instanceof Refused && (error.code === "unauthorized" || error.code === "forbidden")) return ifGuest;
  return error instanceof Error ? error.message : String(error);
}
