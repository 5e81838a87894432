/** Links for other people. Each has a new token for this board alone, and never the page's own. */

import { explain } from "./api.js";
import { all, byId, make, toast, whenOpened } from "./dom.js";
import { linkTo } from "./memory.js";

/** @import {Board} from "./main.js" */

const GUEST = "Only the board's owner can make links.";

/** @param {Board} board */
export function setUpSharing({ session, api }) {
  const tokens = `/sessions/${session.name}/tokens`;
  const link = byId("link", HTMLInputElement);
  const report = (/** @type {unknown} */ error) => toast(explain(error, GUEST));

  const list = async () => {
    try {
      /** @type {{id: string, listen_only?: boolean}[]} */
      const made = await (await api(tokens)).json();
      byId("links").replaceChildren(...made.map(row));
      byId("invite").hidden = false;
    } catch (error) {
      byId("links").replaceChildren(make("p", {}, explain(error, GUEST)));
      byId("invite").hidden = true;
    }
  };

  /** @param {{id: string, listen_only?: boolean}} token */
  const row = ({ id, listen_only }) => {
    const revoke = async () => {
      await api(`${tokens}/${encodeURIComponent(id)}`, { method: "DELETE" });
      if (link.dataset.id === id) link.hidden = true;
      await list();
    };
    const name = make("b", {}, listen_only ? "Can watch" : "Can draw");
    const button = make("button", { className: "danger", onclick: () => revoke().catch(report) }, "Revoke");
    return make("div", { className: "row" }, name, make("small", {}, id), button);
  };

  /** @param {boolean} listenOnly */
  const invite = async (listenOnly) => {
    const body = JSON.stringify({ listen_only: listenOnly });
    const answer = await api(tokens, { method: "POST", body, headers: { "Content-Type": "application/json" } });
    const { id, token } = await answer.json();
    Object.assign(link, { value: linkTo(session.name, token), hidden: false });
    link.dataset.id = id;
    link.select();
    await list();
    // Plain HTTP has no clipboard, and a browser may refuse it. The link is selected either way.
    navigator.clipboard?.writeText(link.value).then(
      () => toast("Link copied"),
      () => {},
    );
  };

  for (const button of all("[data-invite]")) {
    button.onclick = () => invite(button.dataset.invite === "watch").catch(report);
  }
  byId("loopback").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  whenOpened("sharing", list);
}
