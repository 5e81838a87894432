/** A participant's way through the tasks: back, forth, progress and pausing. */

import { byId } from "../dom.js";
import { clamp } from "../geometry.js";
import { sent } from "./outbox.js";
import { complain, Refusal, stateOf } from "./requests.js";

/**
 * @typedef {{id: string, done: boolean, shape: string | null}} Task
 * @typedef {{id: string, label: string, description: string, max_strokes: number | null}} Prompt
 */

const RETRY_MS = 2000;

/** @type {{tasks: Task[], shapes: Prompt[], pictures: string[]}} */
export const state = stateOf("task");
export const here = location.pathname;

/**
 * @template Work
 * @param {object} page
 * @param {(task: Task) => void} page.prepare Shows a task whose work has yet to arrive
 * @param {(task: Task) => Promise<Work>} page.load
 * @param {(work: Work) => void} page.show
 * @returns {(work: Work, done: boolean) => Task} To call when the work on the current task changes
 */
export function walk({ prepare, load, show }) {
  const { tasks } = state;
  /** What is known here may be newer than what the daemon has. @type {Map<Task, Work>} */
  const known = new Map();
  const unfinished = tasks.findIndex(({ done }) => !done);
  let at = clamp(Number.parseInt(location.hash.slice(1), 10) || unfinished + 1 || tasks.length, 1, tasks.length) - 1;

  const update = () => {
    const done = tasks.filter((task) => task.done).length;
    byId("place").textContent = `${at + 1} of ${tasks.length}`;
    Object.assign(byId("progress"), { max: tasks.length, value: done });
    byId("back", HTMLButtonElement).disabled = at === 0;
    byId("next").textContent = tasks[at].done ? "Next" : "Skip";
    byId("next").className = tasks[at].done ? "primary" : "";
  };

  /** @param {number} index */
  const open = async (index) => {
    const task = tasks[index];
    at = index;
    history.replaceState(null, "", `#${index + 1}`);
    document.body.ariaBusy = "true";
    update();
    prepare(task);
    for (let failed = false; task === tasks[at]; failed = true) {
      try {
        const work = known.get(task) ?? (await load(task));
        if (task !== tasks[at] || document.body.ariaBusy !== "true") return;
        if (failed) complain();
        document.body.ariaBusy = "false";
        return show(work);
      } catch (error) {
        complain(error);
        if (error instanceof Refusal) return;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  };

  const leave = (/** @type {string} */ page) => sent().then(() => location.assign(`${here}/${page}`));
  byId("back").onclick = () => open(at - 1);
  byId("next").onclick = () => (at + 1 < tasks.length ? open(at + 1) : leave("finish"));
  byId("pause").onclick = () => leave("pause");
  open(at);

  return (work, done) => {
    known.set(tasks[at], work);
    tasks[at].done = done;
    update();
    return tasks[at];
  };
}
