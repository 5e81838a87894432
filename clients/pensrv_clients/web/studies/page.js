/** What the plain pages need: confirming, copying and uploading. */

import { all, byId } from "../dom.js";
import { request } from "./requests.js";

for (const form of all("form[method=post]")) {
  let sent = 0;
  form.addEventListener("submit", (event) => {
    // A double click would start two participants, or freeze two revisions.
    const repeated = sent && event.timeStamp - sent < 2000;
    if (repeated || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
    else sent = event.timeStamp;
  });
}

for (const button of all("[data-copy]")) {
  button.onclick = () => {
    /** @type {HTMLInputElement} */ (button.previousElementSibling).select();
    // Unlike the clipboard API, this also works on plain HTTP.
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
}

for (const input of /** @type {HTMLInputElement[]} */ (all("[data-upload]"))) {
  const status = byId("uploading");
  const say = (/** @type {string | null} */ text) => Object.assign(status, { hidden: !text, textContent: text });
  say(sessionStorage.getItem("uploaded"));
  sessionStorage.removeItem("uploaded");

  input.onchange = async () => {
    const files = [...(input.files ?? [])];
    const problems = [];
    let [added, known] = [0, 0];
    input.disabled = true;
    for (const [index, file] of files.entries()) {
      say(`Reading ${file.name} (${index + 1} of ${files.length})…`);
      try {
        const url = `${input.dataset.upload}?filename=${encodeURIComponent(file.name)}`;
        const counts = await (await request(url, "POST", file)).json();
        added += counts.added;
        known += counts.known;
      } catch (error) {
        const { message } = /** @type {Error} */ (error);
        problems.push(`Not added: ${message.startsWith(file.name) ? "" : `${file.name}: `}${message}`);
      }
    }
    const summary = `Sketches added: ${added}.${known ? ` Already there: ${known}.` : ""}`;
    sessionStorage.setItem("uploaded", [summary, ...problems].join("\n"));
    location.reload();
  };
}
