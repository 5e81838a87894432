/** The panel that chooses a profile, and lists, deletes and exports what it was taught. */

import { explain } from "./api.js";
import { all, byId, counted, download, make, toast, whenOpened } from "./dom.js";
import { inkThumbnail } from "./readings.js";

/** @import {Board} from "./main.js" */
/** @import {Example} from "./profile.js" */

const GUEST = "The board's owner chose this profile, and your link cannot open it.";
const EMPTY = "Nothing is taught yet. Draw a symbol of your own, lasso it, and choose Teach.";

/** @param {Board} board */
export function setUpTeaching({ session, profile, api }) {
  const chooser = byId("profiles", HTMLSelectElement);
  const isOpen = () => byId("teaching").matches(":popover-open");
  const report = (/** @type {unknown} */ error) => toast(explain(error, GUEST));
  /** The last deletion, which the session's own undo knows nothing of. @type {{name?: string, examples: Example[]} | undefined} */
  let deleted;

  /** @param {Promise<void>} deletion @param {Example[]} examples */
  const remember = (deletion, examples) =>
    deletion.then(() => {
      deleted = { name: profile.name, examples };
      byId("restore").hidden = false;
    }, report);

  /** @param {Example} example @param {number} index */
  const tile = (example, index) => {
    const onclick = () => remember(profile.remove(example), [example]);
    const ariaLabel = `Delete example ${index + 1} of ${example.label}`;
    const remove = make("button", { className: "edits", ariaLabel, onclick }, "×");
    const title = example.corrected ? "From a correction" : "";
    return make("figure", { title, className: title && "corrected" }, inkThumbnail(example.strokes), remove);
  };

  /** @param {[string, Example[]]} symbol */
  const row = ([label, examples]) => {
    const onclick = () => remember(profile.forget(label), examples);
    const forget = make("button", { className: "danger edits", ariaLabel: `Forget ${label}`, onclick }, "Forget");
    const texts = [make("b", {}, label), make("small", {}, counted(examples.length, "example"))];
    return make("div", { className: "row" }, ...texts, forget, make("div", {}, ...examples.map(tile)));
  };

  const list = () => {
    if (!isOpen()) return;
    const rows = [...profile.symbols].sort(([a], [b]) => a.localeCompare(b)).map(row);
    const note = make("p", {}, profile.trouble ? explain(profile.trouble, GUEST) : EMPTY);
    byId("taught").replaceChildren(...(rows.length ? rows : [note]));
    byId("export-profile").hidden = !rows.length;
    byId("restore").hidden = !deleted || deleted.name !== profile.name;
    offer();
  };

  /** Only the daemon's own token may list profiles, and choose any. */
  const offer = async () => {
    /** @type {{name: string}[] | undefined} */
    const stored = await api("/profiles").then(
      (answer) => answer.json(),
      () => undefined,
    );
    const names = new Set([session.name, profile.name ?? session.name, ...(stored ?? []).map(({ name }) => name)]);
    chooser.replaceChildren(new Option("No profile", ""), ...[...names].map((name) => new Option(name)));
    Object.assign(chooser, { value: profile.name ?? "", disabled: session.listenOnly });
    for (const element of all(".owns")) element.hidden = !stored;
  };

  /** @param {string} name */
  const use = (name) => session.configure({ profile: name || null }).catch(offer);

  profile.addEventListener("change", list);
  profile.addEventListener("stale", () => isOpen() && profile.refresh());
  whenOpened("teaching", () => {
    list();
    profile.refresh();
  });
  chooser.onchange = () => use(chooser.value);
  byId("new-profile").onsubmit = (event) => {
    event.preventDefault();
    use(byId("profile-name", HTMLInputElement).value);
    byId("new-profile", HTMLFormElement).reset();
  };
  byId("restore").onclick = () => {
    const examples = deleted?.examples ?? [];
    deleted = undefined;
    profile.add(examples).catch(report);
  };
  byId("export-profile").onclick = () => {
    download(new Blob(profile.examples.map(asSketch)), `${profile.name}.jsonl`);
  };
}

/** A line of a labelled sketch file, which `pensrv teach --by label` reads. @param {Example} example */
function asSketch({ id, label, strokes, corrected }) {
  return `${JSON.stringify({ id, strokes, objects: [{ label, strokes: [...strokes.keys()], corrected }] })}\n`;
}
