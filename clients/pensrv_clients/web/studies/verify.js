/** The page on which a participant says what sketches are. */

import { all, byId } from "../dom.js";
import { save } from "./outbox.js";
import { Viewer } from "./pad.js";
import { request } from "./requests.js";
import { here, walk } from "./tasks.js";

/** @import {Ink} from "../pensrv.js" */
/** @typedef {{labels: string[], none: boolean, words: string, version: string}} Choice */

const viewer = new Viewer(byId("sketch", HTMLCanvasElement));
const labels = /** @type {HTMLInputElement[]} */ (all("[name=label]"));
const [none, words] = [byId("none", HTMLInputElement), byId("words", HTMLInputElement)];
const choices = byId("choices", HTMLFieldSetElement);
let version = "";

const changed = walk({
  prepare() {
    choices.disabled = true;
    byId("vote", HTMLFormElement).reset();
    viewer.show([]);
  },
  /** @returns {Promise<{strokes: Ink[], choice: Choice}>} */
  async load(task) {
    const [ink, vote] = await Promise.all([request(`${here}/ink/${task.id}`), request(`${here}/votes/${task.id}`)]);
    return { strokes: await ink.json(), choice: { ...(await vote.json()), version: ink.headers.get("X-Version") } };
  },
  show({ strokes, choice }) {
    viewer.show(strokes);
    for (const label of labels) label.checked = choice.labels.includes(label.value);
    none.checked = choice.none;
    words.value = choice.words;
    version = choice.version;
    choices.disabled = false;
  },
});

byId("vote").addEventListener("input", ({ target }) => {
  if (target === none) for (const label of labels) label.checked = false;
  else if (target !== words) none.checked = false;
  const chosen = labels.filter(({ checked }) => checked).map(({ value }) => value);
  const choice = { labels: chosen, none: none.checked, words: words.value, version };
  const done = chosen.length > 0 || choice.none || choice.words.trim() !== "";
  save(`${here}/votes/${changed({ strokes: viewer.strokes, choice }, done).id}`, choice);
});
byId("vote").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("next").click();
});
