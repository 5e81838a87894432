/** Run by test_javascript.py, against a real daemon. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { newId, Session } from "./pensrv.mjs";

const line = (y, count = 20) => ({ x: Array.from({ length: count }, (_, i) => i * 10), y: Array(count).fill(y) });

function join(context, name, options) {
  const session = new Session(name, { url: process.env.PENSRV_URL, token: process.env.PENSRV_TOKEN, ...options });
  context.after(() => session.close());
  return session;
}

/** Its answer comes after all that was on its way. */
const caughtUp = (session) => session.erase([]);

test("a long stroke arrives whole, and an endless one is split", async (context) => {
  const name = newId();
  const [pen, listener] = [join(context, name), join(context, name)];
  await Promise.all([caughtUp(pen), caughtUp(listener)]);
  const stroke = pen.begin();
  stroke.add(line(0, 20_005).x.map((x) => ({ x, y: 0, p: x ? 0.5 : undefined })));
  await stroke.end();
  for (const session of [pen, listener, join(context, name)]) {
    await caughtUp(session);
    const [first, second] = session.strokes.values();
    assert.deepEqual([...first.x, ...second.x], line(0, 20_005).x);
    assert.deepEqual([first.p.length, first.p[0], first.p[1]], [20_000, null, 0.5]);
  }
});

test("a resend neither moves ink twice nor revives it", async (context) => {
  const name = newId();
  const first = join(context, name);
  first.draw(line(0));
  first.draw(line(500));
  const [moved, erased] = first.strokes.keys();
  first.transform([moved], [1, 0, 0, 1, 0, 7]);
  const { unsaved } = first;
  await first.erase([erased]);
  const second = join(context, name, { unsaved });
  await second.flush();
  assert.deepEqual([...second.strokes.keys()], [moved]);
  assert.deepEqual(second.strokes.get(moved).y, line(7).y);
});

test("a refused edit is taken back, and the session goes on", async (context) => {
  const session = join(context, newId());
  const { ref } = await session.draw(line(0));
  await assert.rejects(session.transform([ref], [1, 0, 0, 1, 2e9, 0]), { code: "limit" });
  await assert.rejects(session.put([{ id: "huge", ...line(0.123456789, 200_000) }]), { code: "too_large" });
  await session.flush();
  assert.deepEqual(session.strokes.get(ref).x, line(0).x);
  assert.deepEqual(session.shapeOf(ref).strokes, [ref]);
});

test("an edit too large for an update is answered by a snapshot", async (context) => {
  const session = join(context, newId());
  const answer = await session.put([0, 1, 2].map((i) => ({ id: `${i}`, ...line(i * 900.123456789, 14_000) })));
  await session.flush();
  assert.equal(answer.type, "snapshot");
  assert.equal(session.strokes.get("2").x.length, 14_000);
});

test("a wrong token ends the session, and keeps its ink", async (context) => {
  const session = join(context, newId(), { token: "wrong" });
  await assert.rejects(session.draw(line(0)), { code: "unauthorized" });
  await assert.rejects(session.flush(), { code: "unauthorized" });
  assert.deepEqual([session.status, session.unsaved.length], ["refused", 1]);
});

test("redo retraces undo, across steps that went out and steps that did not", async (context) => {
  const [name, client] = [newId(), newId()];
  const { ref } = await join(context, name, { client }).draw(line(0));
  const session = join(context, name, { client });
  session.draw(line(500));
  const [unsent] = session.strokes.keys();
  for (const step of ["undo", "undo", "redo", "redo"]) session[step]();
  await session.flush();
  assert.deepEqual([...session.strokes.keys()].sort(), [ref, unsent].sort());
});

test("symbols own parts of strokes, for those who join later too", async (context) => {
  const name = newId();
  const session = join(context, name);
  session.configure({ domain: "blank" });
  const [{ ref: a }, { ref: b }] = await Promise.all([session.draw(line(0)), session.draw(line(30))]);
  await session.correctSymbol([[a, 0, 9], b], "fuse");
  await session.correctSymbol([[a, 5, 19]], "wire");
  const late = join(context, name);
  await caughtUp(late);
  const labels = (each, id) => each.symbolsOf(id).map((symbol) => symbol.interpretations[0].label);
  for (const each of [session, late]) {
    assert.deepEqual([labels(each, a).sort(), labels(each, b)], [["fuse", "wire"], ["fuse"]]);
    assert.deepEqual(each.symbolsOf(b)[0].spans[0], [a, 0, 4]);
  }
  const changed = [];
  session.on("change", (ids) => changed.push(...ids));
  await session.configure({ domain: null });
  assert.deepEqual([session.symbols.size, labels(session, a), session.config.domain], [0, [], undefined]);
  assert.deepEqual(new Set(changed), new Set([a, b]));
});

test("teaching names a shape, and takes the session's own profile", async (context) => {
  const session = join(context, newId());
  const { ref } = await session.draw(line(0));
  const taught = new Promise((resolve) => session.on("taught", resolve));
  await Promise.all([session.teach([ref], "ledge"), taught]);
  const [{ label, taught: flag }] = session.shapeOf(ref).interpretations;
  assert.deepEqual([label, flag, session.config.profile], ["ledge", true, session.name]);
});
