/** The page on which a participant draws. */

import { byId } from "../dom.js";
import { save } from "./outbox.js";
import { Pad } from "./pad.js";
import { request } from "./requests.js";
import { here, state, walk } from "./tasks.js";

/** @import {Ink} from "../pensrv.js" */

const MAX_STROKES = 1000;

const pad = new Pad(byId("pad", HTMLCanvasElement));
const limit = byId("limit");

const changed = walk({
  prepare(task) {
    const shape = state.shapes.find(({ id }) => id === task.shape);
    if (!shape) return;
    const pictured = state.pictures.includes(shape.id);
    byId("label").textContent = shape.label;
    byId("description").textContent = shape.description;
    byId("enlarge").hidden = !pictured;
    if (pictured)
      for (const id of ["picture", "large"]) byId(id, HTMLImageElement).src = `${here}/pictures/${shape.id}`;
    pad.limit = shape.max_strokes ?? MAX_STROKES;
    pad.locked = true;
    pad.open([]);
    update();
  },
  /** @returns {Promise<Ink[]>} */
  load: async (task) => (task.done ? (await request(`${here}/ink/${task.id}`)).json() : []),
  show(strokes) {
    pad.locked = false;
    pad.open(strokes);
    update();
  },
});

function update() {
  const count = pad.strokes.length;
  byId("undo", HTMLButtonElement).disabled = !pad.canUndo;
  byId("clear", HTMLButtonElement).disabled = !count;
  limit.hidden = pad.limit === MAX_STROKES;
  limit.className = "tag";
  limit.textContent = `${count} of ${pad.limit} ${pad.limit === 1 ? "stroke" : "strokes"}`;
}

pad.addEventListener("change", () => {
  const { strokes, device } = pad;
  save(`${here}/ink/${changed(strokes, strokes.length > 0).id}`, { strokes, device });
  update();
});
pad.addEventListener("full", () => {
  Object.assign(limit, {
    hidden: false,
    className: "tag bad",
    textContent: "No strokes left. Undo or clear to redraw.",
  });
});
byId("undo").onclick = () => pad.undo();
byId("clear").onclick = () => pad.clear();
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z") pad.undo();
});
