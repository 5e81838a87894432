/** Puts the whiteboard together. */

import { apiWith } from "./api.js";
import { setUpBoards } from "./boards.js";
import { setUpCard } from "./card.js";
import { setUpControls } from "./controls.js";
import { Diagram } from "./diagram.js";
import { setUpDomains } from "./domains.js";
import { setUpFiles } from "./files.js";
import { setUpHover } from "./hover.js";
import { listen } from "./input.js";
import { setUpLabelling } from "./labelling.js";
import { loadSettings, readLink, Stash } from "./memory.js";
import { Session } from "./pensrv.js";
import { Profile } from "./profile.js";
import { Scene } from "./scene.js";
import { Selection } from "./selection.js";
import { setUpSharing } from "./sharing.js";
import { Stage } from "./stage.js";
import { askForLink, showStatus } from "./status.js";
import { setUpTeaching } from "./teaching.js";
import { View } from "./view.js";

/** @typedef {ReturnType<typeof assemble>} Board The parts that tools and menus work with */

/** @param {{name: string, token: string}} link */
function assemble({ name, token }) {
  const settings = loadSettings();
  const stash = new Stash(name);
  const { client } = settings;
  const session = new Session(name, { token, client, previews: true, scratch: true, unsaved: stash.left });
  stash.guard(session);
  const view = new View();
  const scene = new Scene(session);
  const stage = new Stage(session, scene, view);
  const selection = new Selection(session, scene, stage, view);
  const api = apiWith(token);
  const diagram = new Diagram(session, scene, api);
  const profile = new Profile(session, api);
  return { session, settings, view, scene, stage, selection, diagram, profile, api };
}

function start() {
  addEventListener("hashchange", () => location.reload());
  try {
    const board = assemble(readLink());
    for (const setUp of [listen, setUpControls, setUpBoards, setUpSharing, setUpFiles]) setUp(board);
    for (const setUp of [setUpCard, setUpTeaching, setUpDomains, setUpLabelling, setUpHover]) setUp(board);
    showStatus(board.session);
    const stop = board.session.on("change", () => {
      if (board.session.status !== "live") return;
      stop();
      board.view.reveal(board.scene.bounds());
    });
    return board;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return askForLink("default", `This link names no board. ${error.message}.`);
  }
}

/** Exported for the console, the tests and the benchmark. */
export const board = start();
