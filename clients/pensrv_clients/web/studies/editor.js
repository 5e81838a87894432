/** The form for a study's design. Each control is named after the field that it holds. */

import { all, byId } from "../dom.js";
import { newId } from "../pensrv.js";
import { encoded, fromFile, fromPad } from "./pictures.js";
import { complain, request, stateOf } from "./requests.js";

/** @typedef {Record<string, any>} Values */

const LINES = ["choices", "labels"];

/** @type {{id: string | null, source: string | null, design: Values, pictures: string[]}} */
const state = stateOf("editor");
const form = byId("editor", HTMLFormElement);
const lists = all(".entries");
/** Those to store, by their shapes' ids. Nothing stands for one to remove. @type {Map<string, HTMLCanvasElement | undefined>} */
const pictures = new Map();
let edited = false;

/** Those of an entry, or the form's own. @param {HTMLElement} part */
function controlsOf(part) {
  const controls = /** @type {HTMLInputElement[]} */ ([...part.querySelectorAll("[name]")]);
  return controls.filter((control) => control.closest(".entry, form") === part);
}

/** @param {HTMLElement} part @param {Values} values */
function fill(part, values) {
  for (const control of controlsOf(part)) {
    const value = values[control.name];
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = Array.isArray(value) ? value.join("\n") : (value ?? control.value);
  }
}

/** @param {HTMLElement} part @returns {Values} */
function read(part) {
  /** @param {HTMLInputElement} control */
  const held = ({ name, type, value, checked }) => {
    if (type === "checkbox") return checked;
    if (type === "number") return value ? Number(value) : null;
    return LINES.includes(name)
      ? [...new Set(value.split("\n").map((line) => line.trim()))].filter(Boolean)
      : value.trim();
  };
  return Object.fromEntries(controlsOf(part).map((control) => [control.name, held(control)]));
}

/** @param {HTMLElement} list @param {Values} values */
function add(list, { id = newId().slice(0, 6), ...values }) {
  const template = byId(list.id === "shapes" ? "shape" : "question", HTMLTemplateElement);
  const entry = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
  const [image, file] = [entry.querySelector("img"), entry.querySelector("input[type=file]")];
  /** @param {HTMLCanvasElement | undefined} canvas */
  const setPicture = (canvas) => {
    pictures.set(id, canvas);
    Object.assign(image ?? {}, canvas ? { hidden: false, src: canvas.toDataURL() } : { hidden: true });
  };
  /** @type {Record<string, () => unknown>} */
  const actions = {
    up: () => entry.previousElementSibling?.before(entry),
    down: () => entry.nextElementSibling?.after(entry),
    remove() {
      entry.remove();
      pictures.delete(id);
    },
    choose: () => file instanceof HTMLElement && file.click(),
    sketch: () => fromPad().then((canvas) => canvas && setPicture(canvas)),
    unpicture: () => setPicture(undefined),
  };
  entry.onclick = ({ target }) => {
    const action = target instanceof HTMLElement && actions[target.dataset.do ?? ""];
    if (!action) return;
    edited = true;
    action();
  };
  if (image && file instanceof HTMLInputElement) {
    if (state.pictures.includes(id)) Object.assign(image, { hidden: false, src: `pictures/${id}` });
    file.onchange = () => {
      for (const chosen of file.files ?? []) fromFile(chosen).then(setPicture).then(complain, complain);
      file.value = "";
    };
  }
  entry.dataset.id = id;
  fill(entry, values);
  list.append(entry);
  return entry;
}

async function save() {
  const design = read(form);
  for (const list of lists) {
    design[list.id] = /** @type {HTMLElement[]} */ ([...list.children]).map((each) => ({
      id: each.dataset.id,
      ...read(each),
    }));
  }
  const url = state.id ? `/studies/s/${state.id}/edit` : `/studies/new?verify=${state.source ?? ""}`;
  // From here on it is an edit, so that trying again after a failed picture makes no second study.
  state.id = (await (await request(url, "POST", design)).json()).id;
  for (const [shape, canvas] of pictures) {
    await request(`/studies/s/${state.id}/pictures/${shape}`, "PUT", canvas ? await encoded(canvas) : new Blob());
    pictures.delete(shape);
  }
  edited = false;
  location.assign(`/studies/s/${state.id}`);
}

fill(form, state.design);
for (const list of lists) for (const values of state.design[list.id]) add(list, values);
for (const button of all("[data-add]")) {
  const list = byId(button.dataset.add ?? "");
  button.onclick = () => {
    // Shapes are mostly drawn equally often.
    const { repetitions } =
      list.lastElementChild instanceof HTMLElement ? read(list.lastElementChild) : { repetitions: 1 };
    add(list, { repetitions }).querySelector("input")?.focus();
  };
}

form.oninput = () => {
  edited = true;
};
form.onsubmit = (event) => {
  const button = byId("save", HTMLButtonElement);
  event.preventDefault();
  button.disabled = true;
  save().catch((error) => {
    complain(error);
    button.disabled = false;
  });
};
addEventListener("beforeunload", (event) => {
  if (edited) event.preventDefault();
});
