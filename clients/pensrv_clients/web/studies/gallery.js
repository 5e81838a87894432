/** A study's sketches, which the owner may leave out. */

import { all, byId } from "../dom.js";
import { Viewer } from "./pad.js";
import { complain, request } from "./requests.js";

for (const canvas of /** @type {HTMLCanvasElement[]} */ (all("[data-ink]"))) {
  request(canvas.dataset.ink ?? "")
    .then(async (response) => new Viewer(canvas).show(await response.json()))
    .catch(complain);
}

for (const box of /** @type {HTMLInputElement[]} */ (all("[data-leave]"))) {
  box.onchange = async () => {
    box.disabled = true;
    await request(box.dataset.leave ?? "", "POST", box.checked).catch((error) => {
      box.checked = !box.checked;
      complain(error);
    });
    box.disabled = false;
  };
}

const filter = byId("filter", HTMLFormElement);
filter.onchange = () => filter.submit();
