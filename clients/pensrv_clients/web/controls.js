/** The buttons and their keys. The page declares them: `data-set` is a choice, `data-do` an action, `data-keys` its shortcuts. */

import { all, byId, make } from "./dom.js";
import { saveSettings } from "./memory.js";

/** @import {Board} from "./main.js" */

const ZOOM_STEP = Math.SQRT2;

/** @param {Board} board */
export function setUpControls(board) {
  const { session, scene, stage, view, settings, diagram, selection } = board;
  /** @type {Record<string, () => unknown>} */
  const actions = {
    undo: () => session.undo(),
    redo: () => session.redo(),
    tidy: () => session.configure({ tidy: session.config.tidy === false }),
    names() {
      settings.names = !settings.names;
      saveSettings(settings);
      apply();
    },
    "zoom-in": () => view.zoomBy(ZOOM_STEP),
    "zoom-out": () => view.zoomBy(1 / ZOOM_STEP),
    "zoom-reset": () => view.zoomBy(1 / view.zoom),
    fit: () => view.fit(scene.bounds()),
    all: () => selection.set([...session.strokes.keys()]),
    none: () => selection.set([]),
    delete: () => selection.ids.length && session.erase(selection.ids),
    clear: () => session.request({ type: "clear" }),
    open: () => byId("chooser").click(),
  };

  const apply = () => {
    for (const button of all("[data-set]")) {
      const chosen = String(Reflect.get(settings, button.dataset.set ?? ""));
      button.ariaPressed = String(chosen === button.getAttribute("value"));
    }
    Object.assign(document.documentElement.dataset, {
      theme: settings.theme,
      tool: settings.tool,
      mode: settings.mode,
    });
    byId("names").ariaPressed = String(settings.names);
    diagram.showNames(settings.names);
    scene.tint(settings.mode === "tint");
    stage.restyle();
  };

  for (const button of all("[data-set]")) {
    const [name, value] = [button.dataset.set ?? "", button.getAttribute("value") ?? ""];
    if (name === "color" && value) button.style.color = value;
    button.onclick = () => {
      Reflect.set(settings, name, name === "width" ? Number(value) : value);
      if (name === "color" || name === "width") settings.tool = "pen";
      saveSettings(settings);
      apply();
    };
  }
  for (const button of all("[data-do]")) button.onclick = () => actions[button.dataset.do ?? ""]();
  for (const button of all("#menu .row")) button.addEventListener("click", () => byId("menu").hidePopover());
  // A clicked button gives up the focus, or Space would press it again instead of panning.
  addEventListener("click", ({ detail, target }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
  view.addEventListener("change", () => {
    const text = `${Math.round(view.zoom * 100)}%`;
    if (byId("zoom").textContent !== text) byId("zoom").textContent = text;
  });
  setUpKeys(board);
  apply();
}

/** @param {Board} board */
function setUpKeys({ session }) {
  /** @type {Map<string, HTMLElement>} */
  const buttons = new Map();
  const modifier = /Mac|iPad|iPhone/.test(navigator.userAgent) ? "⌘" : "Ctrl+";
  for (const button of all("[data-keys]")) {
    const keys = button.dataset.keys?.split(" ") ?? [];
    const [name, shown] = [button.ariaLabel ?? button.textContent?.trim() ?? "", keys[0].replace("Ctrl+", modifier)];
    for (const key of keys) buttons.set(key.toLowerCase(), button);
    button.title = `${button.title || name} (${shown})`;
    byId("key-list").append(make("div", {}, name, make("kbd", {}, shown)));
  }
  addEventListener("keydown", (event) => {
    if (event.altKey || (event.target instanceof Element && event.target.matches("input, select"))) return;
    if (event.key === "Escape" && document.querySelector(":popover-open")) return;
    const chord = event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
    const button = buttons.get(chord + event.key.toLowerCase());
    if (!button || (session.listenOnly && button.closest(".edits"))) return;
    if (button.closest(session.config.domain ? ".for-shapes" : ".for-symbols")) return;
    event.preventDefault();
    button.click();
  });
}
