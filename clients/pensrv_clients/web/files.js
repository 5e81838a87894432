/** Files in, by dropping or choosing them, and files out. The daemon does the converting. */

import { all, byId, counted, download, toast } from "./dom.js";
import { boxOf, centre, union } from "./geometry.js";
import { newId, transformed } from "./pensrv.js";

/** @import {Point} from "./geometry.js" */
/** @import {Board} from "./main.js" */
/** @import {Ink, Stroke} from "./pensrv.js" */

const BATCH_BYTES = 400_000; // so that the daemon's answer, which repeats the ink, fits one message too
const SPACING = 80;

/** @param {Board} board */
export function setUpFiles(board) {
  for (const button of all("[data-export]")) {
    button.onclick = () => save(board, button.dataset.export ?? "").catch(toast);
  }
  const chooser = byId("chooser", HTMLInputElement);
  chooser.onchange = () => {
    open(board, [...(chooser.files ?? [])]);
    chooser.value = "";
  };
  addEventListener("dragover", (event) => {
    event.preventDefault();
    byId("drop").hidden = board.session.listenOnly || !event.dataTransfer?.types.includes("Files");
  });
  addEventListener("dragleave", () => {
    byId("drop").hidden = true;
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    open(board, [...(event.dataTransfer?.files ?? [])], board.view.toBoard({ x: event.x, y: event.y }));
  });
}

/** @param {Board} board @param {string} format */
async function save({ session, api }, format) {
  if (session.status === "live" && !session.strokes.size) throw new Error("There is nothing to export yet");
  if (session.status === "live" && !session.trouble) await session.flush();
  const answer = await api(`/sessions/${session.name}/export?format=${format}`);
  const name = answer.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1];
  download(await answer.blob(), name ?? session.name);
}

/** @param {Board} board @param {File[]} files @param {Point} [at] By default, the middle of the screen */
async function open(board, files, at = centre(board.view.box)) {
  const { session, scene, view, api } = board;
  for (const file of files) {
    try {
      const path = `/sessions/${session.name}/convert?${new URLSearchParams({ filename: file.name })}`;
      /** @type {{strokes: Ink[]}} */
      const { strokes } = await (await api(path, { method: "POST", body: file })).json();
      if (!strokes.length) throw new Error(`${file.name} holds no ink`);
      const placed = place(board, strokes, at);
      // Unlike a pen-up, `put` never takes a scribble in the file for a scratch-out.
      const answers = batches(placed).map((batch) => session.put(batch));
      view.reveal(scene.bounds(placed.map((stroke) => stroke.id)));
      await Promise.all(answers);
      toast(`Added ${counted(placed.length, "stroke")} from ${file.name}`);
    } catch (error) {
      toast(/** @type {Error} */ (error));
    }
  }
}

/** Centres ink on a point, or beside the board's own if it would cover any. @param {Board} board @param {Ink[]} inks @param {Point} at */
function place({ scene }, inks, at) {
  const box = inks.map(boxOf).reduce(union);
  let dx = at.x - centre(box).x;
  const dy = at.y - centre(box).y;
  const target = { left: box.left + dx, top: box.top + dy, right: box.right + dx, bottom: box.bottom + dy };
  if (scene.within(target).length) dx = (scene.bounds()?.right ?? 0) + SPACING - box.left;
  return inks.map((ink) => ({ ...transformed(ink, [1, 0, 0, 1, dx, dy]), id: newId() }));
}

/** @param {Stroke[]} strokes */
function batches(strokes) {
  /** @type {Stroke[][]} */
  const made = [];
  let room = 0;
  for (const stroke of strokes) {
    const size = JSON.stringify(stroke).length;
    if (size > room) {
      made.push([]);
      room = BATCH_BYTES;
    }
    made[made.length - 1].push(stroke);
    room -= size;
  }
  return made;
}
