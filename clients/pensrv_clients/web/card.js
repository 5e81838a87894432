/** The card beside selected shapes: it shows their readings, corrects them, and teaches new ones. */

import { byId, counted, make, toast } from "./dom.js";
import { isHighlight } from "./figures.js";
import { newId } from "./pensrv.js";
import { icon, inkThumbnail, readingRow, thumbnail } from "./readings.js";
import { canKeep, isKept, withKeep } from "./scene.js";

/** @import {Board} from "./main.js" */
/** @import {Interpretation} from "./pensrv.js" */

const LABELS = [
  ...["line", "polyline", "arc", "curve", "arrow"],
  ...["triangle", "rectangle", "diamond", "polygon", "star", "circle", "ellipse", "dot"],
  ...["spiral", "helix", "wave", "gull", "infinity", "nbc", "complex", "text", "unknown"],
];

/** @param {Board} board */
export function setUpCard({ session, selection, profile }) {
  const labels = byId("labels", HTMLSelectElement);
  const [naming, name] = [byId("naming"), byId("name", HTMLInputElement)];

  /** @param {string} label */
  const choose = (label) => {
    const { strokes } = selection;
    if (!strokes.some(isKept) || !LABELS.includes(label)) return session.correct(selection.ids, label);
    // Whoever picks a reading wants to see it, and one `put` makes both changes one step.
    const correction = { group: newId(), label };
    return session.put(strokes.map((stroke) => ({ ...withKeep(stroke, false), correction })));
  };

  /** @param {Interpretation} reading */
  const pictureOf = ({ label, path }) => {
    const example = profile.symbols.get(label)?.[0];
    if (path) return thumbnail(path);
    return example ? inkThumbnail(example.strokes) : icon(label === "text" ? "text" : "ink");
  };

  const fill = () => {
    if (selection.empty || session.config.domain) return;
    const { ids, strokes } = selection;
    const shapes = new Set(ids.map((id) => session.shapeOf(id)));
    const [first] = shapes;
    const shape = shapes.size === 1 && first?.strokes.length === strokes.length ? first : undefined;
    const rows = shape?.interpretations.map((each, i) =>
      readingRow(each, pictureOf(each), !i, () => choose(each.label)),
    );
    byId("card-title").textContent = shape ? "Read as" : counted(strokes.length, "stroke");
    byId("readings").replaceChildren(...(rows ?? []));
    byId("group").hidden = !!shape || strokes.length < 2;
    byId("release").hidden = !strokes.some((stroke) => stroke.correction);
    byId("keep").hidden = strokes.some(isHighlight) || ![...shapes].some((each) => each?.interpretations[0].path);
    byId("keep").textContent = strokes.every(isKept) ? "Snap" : "Keep ink";
  };

  const offerLabels = () => {
    const taught = [...profile.symbols.keys()].filter((label) => !LABELS.includes(label));
    labels.replaceChildren(
      make("option", { disabled: true, selected: true }, "Label as…"),
      ...(taught.length ? [make("optgroup", { label: "Taught" }, ...options(taught))] : []),
      make("optgroup", { label: "Built in" }, ...options(LABELS)),
    );
  };

  const teach = async () => {
    const label = name.value.trim();
    const answer = session.teach(selection.ids, label);
    selection.set([]);
    await answer;
    toast(`Taught “${label}”. Draw it again, and it is recognized.`);
  };

  /** @param {boolean} asking */
  const askName = (asking) => {
    [naming.hidden, byId("teach").hidden] = [!asking, asking];
    if (!asking) return;
    // The last name stays, as it is often taught several times in a row.
    const best = session.shapeOf(selection.ids[0])?.interpretations[0];
    if (best?.taught) name.value = best.label;
    byId("known").replaceChildren(...options([...profile.symbols.keys()]));
    name.select();
  };

  selection.addEventListener("change", fill);
  selection.addEventListener("select", () => session.config.domain || askName(false));
  selection.addEventListener("select", () => selection.empty || profile.refresh());
  profile.addEventListener("stale", () => selection.empty || profile.refresh());
  profile.addEventListener("change", () => {
    offerLabels();
    fill();
  });
  offerLabels();
  labels.onchange = () => {
    choose(labels.value);
    labels.selectedIndex = 0;
    labels.blur();
  };
  byId("group").onclick = () => choose("unknown");
  byId("teach").onclick = () => askName(true);
  byId("keep").onclick = () => {
    const { strokes } = selection;
    const keep = !strokes.every(isKept);
    if (strokes.every(canKeep)) session.put(strokes.map((stroke) => withKeep(stroke, keep)));
    else session.correct(selection.ids, "unknown"); // which also stays as it was drawn
  };
  byId("release").addEventListener("click", () => {
    if (!session.config.domain) session.put(selection.strokes.map((stroke) => ({ ...stroke, correction: undefined })));
  });
  naming.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!session.config.domain) teach().catch(() => {}); // the session's `error` event reports it
  });
  name.addEventListener("keydown", ({ key }) => key === "Escape" && selection.set([]));
}

/** @param {string[]} labels */
function options(labels) {
  return labels.map((label) => new Option(label, label));
}
