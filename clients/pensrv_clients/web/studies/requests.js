/** Talking to the daemon. */

import { byId } from "../dom.js";

const TIMEOUT_MS = 20_000;

/** The daemon said no, and would say so again. */
export class Refusal extends Error {}

/** @param {string} url @param {string} [method] @param {unknown} [body] A blob goes as it is, and the rest as JSON */
export async function request(url, method = "GET", body = undefined) {
  const token = document.querySelector("meta[name=csrf]")?.getAttribute("content") ?? "";
  const response = await fetch(url, {
    method,
    headers: { "X-CSRF-Token": token },
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: body instanceof Blob ? undefined : AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { message } = await response.json().catch(() => ({ message: `the server answered ${response.status}` }));
  throw response.status < 500 ? new Refusal(message) : new Error(message);
}

/** Shows what went wrong, or with nothing given, hides it. @param {unknown} [error] */
export function complain(error) {
  const text = error instanceof Error ? error.message : "";
  Object.assign(byId("problem"), { hidden: !text, textContent: text.charAt(0).toUpperCase() + text.slice(1) });
}

/** What the page was given. @param {string} id */
export function stateOf(id) {
  return JSON.parse(byId(id).dataset.state ?? "");
}
