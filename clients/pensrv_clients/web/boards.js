/** The list of boards. */

import { explain } from "./api.js";
import { byId, counted, make, whenOpened } from "./dom.js";
import { linkTo } from "./memory.js";

/** @import {Board} from "./main.js" */

/** @typedef {{name: string, strokes: number, changed: number}} Listed */

/** @param {Board} board */
export function setUpBoards({ session, api }) {
  byId("board-name").textContent = session.name;
  document.title = `${session.name} · pensrv`;
  byId("new-board").onsubmit = (event) => {
    event.preventDefault();
    location.href = linkTo(byId("new-name", HTMLInputElement).value);
  };
  whenOpened("boards", async () => {
    try {
      /** @type {Listed[]} */
      const boards = await (await api("/sessions")).json();
      boards.sort((a, b) => b.changed - a.changed);
      byId("board-list").replaceChildren(...boards.map((each) => row(each, each.name === session.name)));
      byId("new-board").hidden = false;
    } catch (error) {
      byId("board-list").replaceChildren(make("p", {}, explain(error, "Your link opens this board only.")));
      byId("new-board").hidden = true;
    }
  });
}

/** @param {Listed} board @param {boolean} current */
function row({ name, strokes, changed }, current) {
  const when = new Date(changed * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const details = make("small", {}, `${counted(strokes, "stroke")} · ${when}`);
  return make(
    "a",
    { className: "row", href: linkTo(name), ariaCurrent: String(current) },
    make("b", {}, name),
    details,
  );
}
