/** Shows how the connection is, and what the session allows. */

import { byId, toast } from "./dom.js";
import { linkTo } from "./memory.js";

/** @import {Session} from "./pensrv.js" */

/** @param {Session} session */
export function showStatus(session) {
  const show = () => {
    const [state, text] = describe(session);
    Object.assign(byId("status"), { className: state, title: session.trouble?.message ?? "" });
    if (byId("status").textContent !== text) byId("status").textContent = text;
    byId("tidy").ariaPressed = String(session.config.tidy !== false);
    document.body.classList.toggle("watching", session.listenOnly);
    if (session.status === "refused") askForLink(session.name, "This link is incomplete, or it no longer works.");
  };
  const welcome = () => {
    byId("welcome").hidden = session.status !== "live" || session.strokes.size + session.drawing.size > 0;
  };
  session.on("status", show);
  session.on("change", welcome);
  session.on("error", (error) => session.status !== "refused" && toast(error));
  show();
}

/** @param {string} board @param {string} why */
export function askForLink(board, why) {
  const dialog = byId("locked", HTMLDialogElement);
  byId("locked-why").textContent = why;
  dialog.oncancel = (event) => event.preventDefault();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    const typed = byId("key", HTMLInputElement).value.trim();
    location.hash = typed.includes("#") ? typed.slice(typed.indexOf("#")) : new URL(linkTo(board, typed)).hash;
  };
  if (!dialog.open) dialog.showModal();
}

/** @param {Session} session */
function describe({ status, trouble, listenOnly, unsaved }) {
  if (status === "connecting") return ["waiting", "Connecting"];
  if (status === "offline") return ["waiting", unsaved.length ? `Offline · ${unsaved.length} to send` : "Offline"];
  if (status !== "live") return ["broken", "No access"];
  if (trouble) return ["broken", "Not saving"];
  return ["live", listenOnly ? "Watching" : "Live"];
}
