/** The domain picker, the legend, and which exports are offered. */

import { all, byId, make, toast, whenOpened } from "./dom.js";
import { swatch } from "./readings.js";

/** @import {Domain} from "./diagram.js" */
/** @import {Board} from "./main.js" */

const RECOUNT_MS = 200;
/** An export fits any domain with one of these labels, so also one that a user trained. @type {Record<string, string[]>} */
const NEEDS = {
  spice: "resistor capacitor inductor battery voltage_source ac_source current_source diode bjt jfet".split(" "),
  verilog: "and or xor nand nor xnor not buf".split(" "),
  mermaid: ["arrow"],
};
const HINTS = {
  model: "Each symbol takes its colour as you lift the pen.",
  blank: "Then lasso each symbol and name it, to train a domain of your own.",
};

/** @param {Board} board */
export function setUpDomains({ session, diagram, selection }) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  /** @type {string | undefined} */
  let current;

  /** @param {string | null} name @param {string} title @param {string} details */
  const row = (name, title, details) => {
    const onclick = () => {
      session.configure({ domain: name });
      byId("domains").hidePopover();
    };
    const ariaCurrent = String(name === (session.config.domain ?? null));
    const properties = { className: "row", ariaLabel: title, ariaCurrent, disabled: session.listenOnly, onclick };
    return make("button", properties, make("b", {}, title), make("small", {}, details));
  };

  const recount = () => {
    timer = undefined;
    const census = diagram.census();
    const entries = [...census].map(([label, count]) => {
      const texts = [make("span", {}, label), make("small", {}, count ? count.toLocaleString() : "")];
      return make("div", { className: count ? "" : "absent" }, swatch(diagram.palette.colorOf(label)), ...texts);
    });
    const rest = [swatch(diagram.palette.colorOf("unknown")), make("span", {}, diagram.open ? "no label" : "not read")];
    byId("legend-list").replaceChildren(...entries, make("div", { className: "absent" }, ...rest));
    const labels = diagram.domain ? [...census.keys()] : ["arrow"];
    for (const button of all("#diagram-exports button")) {
      button.hidden = NEEDS[button.dataset.export ?? ""]?.every((label) => !labels.includes(label)) ?? false;
    }
    byId("training").hidden = !diagram.domain;
  };

  diagram.addEventListener("change", () => {
    const name = diagram.domain?.name;
    if (name !== current) selection.set([]);
    current = name;
    document.body.classList.toggle("diagram", !!name);
    byId("domain-name").textContent = name ? titleOf(name) : "Shapes";
    byId("domain-hint").textContent = diagram.open ? HINTS.blank : HINTS.model;
    const domains = diagram.domains.toSorted((a, b) => Number(a.name === "blank") - Number(b.name === "blank"));
    byId("domain-list").replaceChildren(
      row(null, "Shapes", "Boxes, circles, arrows, and what you teach"),
      ...domains.map((domain) => row(domain.name, titleOf(domain.name), detailsOf(domain))),
    );
    recount();
  });
  session.on("change", (ids) => {
    if (ids.length && diagram.domain && !timer) timer = setTimeout(recount, RECOUNT_MS);
  });
  whenOpened("domains", () => diagram.list().catch(toast));
  // An upright tablet has no margin for it.
  byId("legend", HTMLDetailsElement).open = innerWidth > innerHeight;
}

/** @param {string} name */
function titleOf(name) {
  return name[0].toUpperCase() + name.slice(1);
}

/** @param {Domain} domain */
function detailsOf({ name, labels, loose }) {
  if (name === "blank") return "Label a diagram yourself, to train a new domain";
  return labels.filter((label) => !loose.includes(label)).join(", ");
}
