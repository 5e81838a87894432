/** The pensrv client, for browsers and Node: one module with no dependencies. */

/**
 * @typedef {{x: number, y: number, t?: number, p?: number}} Sample
 * @typedef {{x: number[], y: number[], t?: (number|null)[], p?: (number|null)[], zoom?: number, meta?: any}} Ink
 * @typedef {Ink & {id: string, at?: number, correction?: {group: string, label: string}, claims?: Claim[]}} Stroke
 * @typedef {{group: string, label: string, first: number, last: number, domain: string}} Claim A symbol correction
 * @typedef {{label: string, confidence: number, geometry?: any, path?: string, taught?: boolean}} Interpretation
 * @typedef {object} Shape
 * @property {string} id
 * @property {string[]} strokes
 * @property {Interpretation[]} interpretations Best first
 * @property {{geometry: any, path: string}} [tidy] The best one, straightened and lined up
 * @property {string} [from]
 * @property {string} [to]
 * @property {string} [of]
 * @typedef {[stroke: string, first: number, last: number]} Span Points of a stroke, both ends included
 * @typedef {Shape & {spans: Span[], connects?: string[], corrected?: boolean}} DomainSymbol Such as a resistor
 * @typedef {{labels?: string[], tidy?: boolean, domain?: string, profile?: string}} Config
 * @typedef {[number, number, number, number, number, number]} Matrix As in SVG
 * @typedef {{type: string, [field: string]: any}} Message
 * @typedef {{add(samples: Sample[]): void, end(): unknown, cancel(): void}} Gesture What follows one pointer
 * @typedef {object} Request A pen-up or an edit, kept until it is saved
 * @property {Message} message
 * @property {(answer: Message) => void} resolve
 * @property {(error: Error) => void} reject
 * @property {boolean} [sent]
 * @property {number} [rev] Of its answer
 */

const MAX_POINTS = 20_000;
const MAX_MESSAGE = 2 ** 20;
const PIECE_POINTS = 4_000;
const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 2_000;
const SILENCE_MS = 15_000; // a browser may take minutes to notice a dead network by itself
const PEN_NEAR_MS = 500;
const PALM_PIXELS = 70;

/** The daemon said no. `code` is the protocol's. */
export class Refused extends Error {
  /** @param {{code?: string, message?: string, [field: string]: any}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/**
 * A live copy of one session. It reconnects by itself, and resends what was not saved.
 * Its events are `change`, `status`, `preview`, `taught` and `error`; see `on`.
 */
export class Session extends EventTarget {
  /** Finished ink, with this client's unanswered edits already applied. @type {Map<string, Stroke>} */
  strokes = new Map();
  /** Anyone's unfinished strokes. @type {Map<string, Stroke>} */
  drawing = new Map();
  /** @type {Map<string, Shape>} */
  shapes = new Map();
  /** Empty without a domain. @type {Map<string, DomainSymbol>} */
  symbols = new Map();
  /** @type {Config} */
  config = {};
  /** @type {"connecting" | "live" | "offline" | "refused" | "closed"} */
  status = "connecting";
  listenOnly = false;
  /** Why the daemon cannot save, or will not let us in. @type {Refused | undefined} */
  trouble;

  /** The daemon's own strokes. @type {Map<string, Stroke>} */
  #stored = new Map();
  /** By stroke id. @type {Map<string, Shape>} */
  #owners = new Map();
  /** By the id of each stroke that they touch. @type {Map<string, Set<DomainSymbol>>} */
  #sharers = new Map();
  /** By ref, in the order of sending. @type {Map<string, Request>} */
  #requests = new Map();
  /** What each unanswered request will do, by stroke id. @type {Map<string, Map<Request, Effect>>} */
  #effects = new Map();
  /** Undone steps: a request that never went out, or none for a step of the daemon's. @type {(Request | undefined)[]} */
  #withdrawn = [];
  /** How many points of each of our unfinished strokes went out. @type {Map<string, number>} */
  #sent = new Map();
  /** @type {Message[]} */
  #pages = [];
  /** @type {WebSocket | undefined} */
  #socket;
  /** For a retry, or for giving up on a silent connection. @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #wait = FIRST_WAIT_MS;
  #epoch = "";
  #rev = 0;
  #url = "";
  #hello;

  /**
   * @param {string} name
   * @param {object} options
   * @param {string} options.token
   * @param {string} [options.url] The daemon's; by default, where this module came from
   * @param {string} [options.client] A lasting name, which keeps the undo history
   * @param {boolean} [options.previews]
   * @param {boolean} [options.scratch]
   * @param {Message[]} [options.unsaved] What an earlier instance left in `unsaved`
   */
  constructor(name, { token, url = import.meta.url, client = newId(), previews, scratch, unsaved = [] }) {
    super();
    if (!/^[\w-]{1,64}$/.test(name)) throw new RangeError("A name is 1 to 64 letters, digits, _ or -");
    this.name = name;
    this.#url = new URL(`/v1/sessions/${name}`, url).href.replace(/^http/, "ws");
    if (!this.#url.startsWith("ws")) throw new TypeError("Give the daemon's `url`, such as http://127.0.0.1:8765");
    this.#hello = { type: "hello", token, client, ink: true, previews, scratch };
    for (const message of unsaved) this.request(message);
    this.#connect();
  }

  /**
   * Listens, and returns a function that stops it. `change` gives the ids of the finished strokes whose ink, shape or
   * symbols changed, `preview` the message, and `error` a `Refused`.
   * @param {"change" | "status" | "preview" | "taught" | "error"} type
   * @param {(detail: any) => void} listener
   */
  on(type, listener) {
    const unwrap = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
    this.addEventListener(type, unwrap);
    return () => this.removeEventListener(type, unwrap);
  }

  /** The pen-ups and edits that a crash could still lose, as JSON data. */
  get unsaved() {
    return Array.from(this.#requests.values(), (request) => request.message);
  }

  /** A stroke's shape, unless the daemon has yet to read some of its ink. @param {string} id */
  shapeOf(id) {
    const shape = this.#owners.get(id);
    return shape?.strokes.some((each) => this.#effects.has(each)) ? undefined : shape;
  }

  /** The symbols that have points of a stroke. @param {string} id */
  symbolsOf(id) {
    return [...(this.#sharers.get(id) ?? [])];
  }

  /** Pen-down. Points stream to the daemon as they are added. @param {{zoom?: number, meta?: any}} [options] */
  begin(options) {
    const open = () => {
      /** @type {Stroke} */
      const opened = { ...options, id: newId(), x: [], y: [] };
      this.drawing.set(opened.id, opened);
      this.#sent.set(opened.id, 0);
      return opened;
    };
    const close = () => this.#sent.delete(pen.stroke.id) && this.drawing.delete(pen.stroke.id);
    const pen = {
      stroke: open(),
      add: (/** @type {Sample[]} */ samples) => {
        if (!this.#sent.has(pen.stroke.id)) return;
        for (const { x, y, t, p } of samples) {
          if (pen.stroke.x.length === MAX_POINTS) {
            pen.end();
            pen.stroke = open();
          }
          extend(pen.stroke, { x: [x], y: [y], t: t == null ? undefined : [t], p: p == null ? undefined : [p] });
        }
        this.#stream(pen.stroke);
        this.#emit("change", []);
      },
      /** Pen-up. @returns {Promise<Message> | undefined} */
      end: () => {
        const { id, ...ink } = pen.stroke;
        const sent = this.#sent.get(id);
        if (!ink.x.length) return void pen.cancel();
        return close() ? this.#submit({ type: "ink", stroke: id, ...ink }, sent) : undefined;
      },
      cancel: () => {
        if (close()) this.#send({ type: "cancel", stroke: pen.stroke.id });
        this.#emit("change", []);
      },
    };
    return pen;
  }

  /** A whole stroke at once. @param {Ink} ink */
  draw(ink) {
    return this.request({ type: "ink", stroke: newId(), ...ink });
  }

  /** @param {string[]} strokes */
  erase(strokes) {
    return this.request({ type: "erase", strokes });
  }

  /** @param {string[]} strokes @param {Matrix} matrix */
  transform(strokes, matrix) {
    return this.request({ type: "transform", strokes, matrix });
  }

  /** @param {string[]} strokes @param {string} label */
  correct(strokes, label) {
    return this.request({ type: "correct", strokes, label });
  }

  /** Makes one symbol of whole strokes, given by id, and parts of strokes. @param {(string | Span)[]} ink @param {string} label */
  correctSymbol(ink, label) {
    const strokes = [...new Set(ink.map((each) => (Array.isArray(each) ? each[0] : each)))];
    return this.request({ type: "correct", symbol: true, strokes, spans: ink.filter(Array.isArray), label });
  }

  /** Adds these strokes to the session's profile, as one example. @param {string[]} strokes @param {string} label */
  teach(strokes, label) {
    return this.request({ type: "teach", strokes, label });
  }

  /** Sets whole strokes, new or known, in one step of the undo history. @param {Stroke[]} strokes */
  put(strokes) {
    return this.request({ type: "put", strokes });
  }

  /** @param {{labels?: string[] | null, tidy?: boolean, domain?: string | null, profile?: string | null}} config */
  configure(config) {
    return this.request({ type: "configure", ...config });
  }

  /** What the daemon has not seen yet is taken back here, so that undo also works offline. */
  undo() {
    const last = [...this.#requests.values()].pop();
    if (!last || last.sent || !effectsOf(last.message).length) {
      this.#withdrawn.push(undefined);
      return this.request({ type: "undo" });
    }
    this.#withdrawn.push(last);
    this.#requests.delete(refOf(last.message));
    this.#show(this.#lift(last));
    this.#emit("status");
    return Promise.resolve(undefined);
  }

  redo() {
    const request = this.#withdrawn.pop();
    if (!request) return this.request({ type: "redo" });
    this.#enqueue(request);
    return Promise.resolve(undefined);
  }

  /** Sends any edit. The promise gives its answer, or fails with a `Refused`. @param {Message} message */
  request(message) {
    return this.#submit(message.type === "ink" ? message : { ref: newId(), ...message });
  }

  /** Waits until every pen-up and edit so far is saved. @returns {Promise<void>} */
  async flush() {
    while (this.#requests.size) {
      if (this.trouble) throw this.trouble;
      if (this.status === "closed") throw new Error("The session was closed with unsaved changes");
      await new Promise((resolve) => this.addEventListener("status", resolve, { once: true }));
    }
  }

  close() {
    this.#stop("closed", new Error("The session was closed"));
  }

  /** @param {Message} message @param {number} [sent] Points that already went out @returns {Promise<Message>} */
  #submit(message, sent) {
    const answer = new Promise((resolve, reject) => {
      if (this.status === "refused" || this.status === "closed") return reject(this.trouble ?? new Error("Closed"));
      // The daemon would hang up on it, and again on every resend.
      if (message.type !== "ink" && new Blob([JSON.stringify(message)]).size > MAX_MESSAGE) {
        const error = new Refused({ code: "too_large", message: "That is too much ink for one edit" });
        this.#emit("error", error);
        return reject(error);
      }
      if (message.type !== "undo" && message.type !== "redo") this.#withdrawn = [];
      this.#enqueue({ message, resolve, reject }, sent);
    });
    answer.catch(() => {}); // callers may leave failures to the `error` event
    return answer;
  }

  /** @param {Request} request @param {number} [sent] */
  #enqueue(request, sent) {
    this.#requests.set(refOf(request.message), request);
    this.#transmit(request, sent);
    this.#show(this.#lay(request));
    this.#emit("status");
  }

  /** @param {Request} request */
  #transmit(request, from = 0) {
    if (this.status !== "live") return;
    request.sent = true;
    if (request.message.type === "ink") this.#sendInk(strokeOf(request.message), from, true);
    else this.#send(request.message);
    this.#timer ??= setTimeout(() => this.#retry(), SILENCE_MS);
  }

  /** @param {Stroke} stroke */
  #stream(stroke, from = this.#sent.get(stroke.id) ?? 0) {
    if (this.status !== "live" || from === stroke.x.length) return;
    this.#sendInk(stroke, from, false);
    this.#sent.set(stroke.id, stroke.x.length);
  }

  /** @param {Stroke} stroke @param {number} at @param {boolean} last */
  #sendInk({ id, x, y, t, p, zoom, meta }, at, last) {
    do {
      const stop = at + PIECE_POINTS;
      const points = { x: x.slice(at, stop), y: y.slice(at, stop), t: t?.slice(at, stop), p: p?.slice(at, stop) };
      this.#send({
        type: "ink",
        stroke: id,
        at,
        ...points,
        ...(at ? {} : { zoom, meta }),
        end: last && stop >= x.length,
      });
      at = stop;
    } while (at < x.length);
  }

  /** @param {Message} message */
  #send(message) {
    if (this.status === "live") this.#socket?.send(JSON.stringify(message));
  }

  #connect() {
    const socket = new WebSocket(this.#url);
    this.#socket = socket;
    this.#timer = setTimeout(() => this.#retry(), SILENCE_MS);
    socket.onopen = () => socket.send(JSON.stringify(this.#hello));
    socket.onclose = socket.onerror = () => this.#retry();
    socket.onmessage = ({ data }) => {
      clearTimeout(this.#timer);
      this.#timer = this.#requests.size && !this.trouble ? setTimeout(() => this.#retry(), SILENCE_MS) : undefined;
      this.#receive(JSON.parse(data));
      if (this.#requests.size || this.status !== "live") return;
      clearTimeout(this.#timer);
      this.#timer = undefined;
    };
  }

  #retry() {
    this.#hangUp("offline");
    if (this.status !== "offline") return; // a listener closed it
    this.#timer = setTimeout(() => this.#connect(), this.#wait * (0.5 + Math.random() / 2));
    this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT_MS);
  }

  /** @param {"refused" | "closed"} status @param {Error} why */
  #stop(status, why) {
    this.#hangUp(status);
    for (const request of this.#requests.values()) request.reject(why);
  }

  /** @param {Session["status"]} status */
  #hangUp(status) {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    if (socket) socket.onopen = socket.onclose = socket.onerror = socket.onmessage = null;
    socket?.close();
    this.status = status;
    this.#forgetOthersPens();
    this.#emit("change", []);
    this.#emit("status");
  }

  #forgetOthersPens() {
    for (const id of this.drawing.keys()) if (!this.#sent.has(id)) this.drawing.delete(id);
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "snapshot") this.#snapshot(message);
    else if (message.type === "update") this.#update(message);
    else if (message.type === "ink") this.#ink(message);
    else if (message.type === "error") this.#error(message);
    else if (message.type === "preview") this.#emit("preview", message);
    else if (message.type === "saved" && message.epoch === this.#epoch) this.#settle(message.rev);
    else if (message.type === "cancel" && !this.#sent.has(message.stroke)) {
      this.drawing.delete(message.stroke);
      this.#emit("change", []);
    }
  }

  /** @param {Message} page */
  #snapshot(page) {
    this.#pages.length = page.page;
    this.#pages.push(page);
    if (page.more) return;
    const pages = this.#pages.splice(0);
    const resend = page.ref === undefined || this.status !== "live"; // either way, answers may have been lost
    if (page.epoch !== this.#epoch) for (const request of this.#requests.values()) request.rev = undefined;
    [this.#epoch, this.#rev, this.config, this.listenOnly] = [page.epoch, page.rev, page.config, !!page.listen_only];
    for (const map of [this.#stored, this.shapes, this.#owners, this.symbols, this.#sharers]) map.clear();
    this.#forgetOthersPens();
    for (const { shapes, strokes } of pages) this.#store(shapes, strokes);
    for (const { symbols } of pages) this.#storeSymbols(symbols);
    this.#answer(page);
    this.status = "live";
    this.#wait = FIRST_WAIT_MS;
    this.#settle(page.saved);
    if (resend) {
      for (const request of this.#requests.values()) {
        request.rev = undefined;
        this.#lay(request);
        this.#transmit(request);
      }
      for (const stroke of this.drawing.values()) this.#stream(stroke, 0);
    }
    this.#show([...this.strokes.keys(), ...this.#stored.keys(), ...this.#effects.keys()]);
  }

  /** @param {Message} update */
  #update(update) {
    const own = this.#requests.get(update.ref)?.message;
    // The daemon does not send a client its own ink. An old `rev` means that it had this stroke before.
    if (own?.type === "ink" && update.rev > this.#rev) this.#stored.set(own.stroke, strokeOf(own));
    this.#rev = update.rev;
    this.config = update.config ?? this.config;
    /** @type {string[]} */
    const replaced = [...update.removed, ...update.shapes.map((/** @type {Shape} */ shape) => shape.id)];
    const freed = replaced.flatMap((id) => this.shapes.get(id)?.strokes ?? []);
    for (const id of freed) this.#owners.delete(id);
    for (const id of update.removed) this.shapes.delete(id);
    for (const id of update.erased) this.#stored.delete(id);
    const stored = [
      ...this.#store(update.shapes, update.strokes),
      ...this.#storeSymbols(update.symbols, update.removed),
    ];
    this.#show([...freed, ...update.erased, ...stored, ...this.#answer(update)]);
    if (update.config) this.#emit("status");
    if (update.taught) this.#emit("taught");
  }

  /** Returns the ids of the strokes concerned. @param {Shape[]} shapes @param {Stroke[]} pieces */
  #store(shapes, pieces = []) {
    for (const piece of pieces) {
      const start = piece.at ? this.#stored.get(piece.id) : undefined;
      if (start) extend(start, piece);
      else this.#stored.set(piece.id, piece);
    }
    for (const shape of shapes) {
      this.shapes.set(shape.id, shape);
      for (const id of shape.strokes) this.#owners.set(id, shape);
    }
    return [...pieces.map((piece) => piece.id), ...shapes.flatMap((shape) => shape.strokes)];
  }

  /** The same for symbols. @param {DomainSymbol[]} symbols @param {string[]} removed */
  #storeSymbols(symbols, removed = []) {
    const gone = [...removed, ...symbols.map((symbol) => symbol.id)].flatMap((id) => this.symbols.get(id) ?? []);
    for (const symbol of gone) {
      this.symbols.delete(symbol.id);
      for (const id of symbol.strokes) {
        const sharers = this.#sharers.get(id);
        if (sharers?.delete(symbol) && !sharers.size) this.#sharers.delete(id);
      }
    }
    for (const symbol of symbols) {
      this.symbols.set(symbol.id, symbol);
      for (const id of symbol.strokes) this.#sharers.set(id, (this.#sharers.get(id) ?? new Set()).add(symbol));
    }
    return [...gone, ...symbols].flatMap((symbol) => symbol.strokes);
  }

  /** @param {Message} ink */
  #ink(ink) {
    const piece = strokeOf(ink);
    if (!ink.at) this.drawing.set(piece.id, { id: piece.id, x: [], y: [] });
    const stroke = this.drawing.get(piece.id);
    if (!stroke) return;
    extend(stroke, piece);
    if (ink.end && this.drawing.delete(stroke.id)) this.#stored.set(stroke.id, stroke);
    this.#show(ink.end ? [stroke.id] : []);
  }

  /** @param {Message} message */
  #error(message) {
    const error = new Refused(message);
    const request = this.#requests.get(message.ref);
    const open = this.#sent.has(message.ref) ? this.drawing.get(message.ref) : undefined;
    if ((error.code === "timeout" || error.code === "gap") && (open || request)) {
      // The daemon gave up on a pen that lay still, but we have all of its points.
      if (open) this.#stream(open, 0);
      else if (request) this.#transmit(request);
      return;
    }
    if (open && this.#sent.delete(open.id)) this.drawing.delete(open.id);
    if (request) {
      this.#requests.delete(message.ref);
      request.reject(error);
    }
    this.#show(request ? this.#lift(request) : []);
    if (this.status !== "live" && error.code === "unauthorized") {
      this.trouble = error;
      this.#stop("refused", error);
    } else if (message.ref === undefined && error.code === "storage") this.trouble = error;
    this.#emit("status");
    this.#emit("error", error);
  }

  /** @param {Message} answer */
  #answer(answer) {
    const request = this.#requests.get(answer.ref);
    if (!request) return [];
    request.rev = answer.rev;
    request.resolve(answer);
    return this.#lift(request);
  }

  /** @param {number} saved */
  #settle(saved) {
    for (const [ref, { rev }] of this.#requests) if (rev !== undefined && rev <= saved) this.#requests.delete(ref);
    this.trouble = undefined;
    this.#emit("status");
  }

  /** Lays a request's effects over the daemon's strokes, and returns their ids. @param {Request} request */
  #lay(request) {
    return effectsOf(request.message).map(([id, effect]) => {
      this.#effects.set(id, (this.#effects.get(id) ?? new Map()).set(request, effect));
      return id;
    });
  }

  /** The opposite of `#lay`. @param {Request} request */
  #lift(request) {
    return effectsOf(request.message).map(([id]) => {
      const effects = this.#effects.get(id);
      if (effects?.delete(request) && !effects.size) this.#effects.delete(id);
      return id;
    });
  }

  /** Brings these ids up to date in `strokes`, and tells the listeners. @param {string[]} ids */
  #show(ids) {
    const changed = new Set(ids);
    for (const shape of new Set(ids.map((id) => this.#owners.get(id)))) {
      for (const sibling of shape?.strokes ?? []) changed.add(sibling);
    }
    for (const id of changed) {
      let stroke = this.#stored.get(id);
      for (const effect of this.#effects.get(id)?.values() ?? []) stroke = effect(stroke);
      if (stroke) this.strokes.set(id, stroke);
      else this.strokes.delete(id);
    }
    this.#emit("change", [...changed]);
  }

  /** @param {string} type @param {unknown} [detail] */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/**
 * Follows each pen, finger and mouse on an element, in its own CSS pixels. Palms are left out.
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => Gesture | undefined} begin May be just `() => session.begin()`
 */
export function capture(element, begin) {
  /** @type {Map<number, {gesture: Gesture, kind: string}>} */
  const active = new Map();
  let penSeen = -Infinity;
  let origin = { left: 0, top: 0 };

  /** @param {PointerEvent} event @returns {Sample} */
  const sample = ({ clientX, clientY, timeStamp, pointerType, pressure }) => ({
    x: clientX - origin.left,
    y: clientY - origin.top,
    t: Math.round(timeStamp * 10) / 10,
    p: pointerType === "pen" ? Math.round(pressure * 1000) / 1000 : undefined,
  });
  /** @param {number} id @param {"end" | "cancel"} how */
  const finish = (id, how) => {
    const pointer = active.get(id);
    active.delete(id);
    pointer?.gesture[how]();
  };
  /** @param {PointerEvent} event */
  const isPalm = ({ pointerType, timeStamp, width, height }) =>
    pointerType === "touch" &&
    (Math.max(width, height) > PALM_PIXELS ||
      timeStamp - penSeen < PEN_NEAR_MS ||
      [...active.values()].some(({ kind }) => kind === "pen"));

  element.style.touchAction = "none";
  element.addEventListener("pointerdown", (event) => {
    if (isPalm(event)) return;
    // A hand often lands just before its pen does.
    if (event.pointerType === "pen") for (const [id, { kind }] of active) if (kind === "touch") finish(id, "cancel");
    origin = element.getBoundingClientRect();
    const gesture = begin(event);
    if (!gesture) return;
    active.set(event.pointerId, { gesture, kind: event.pointerType });
    if (event.isTrusted) element.setPointerCapture(event.pointerId);
    gesture.add([sample(event)]);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "pen") penSeen = event.timeStamp;
    if (isPalm(event)) return finish(event.pointerId, "cancel");
    const events = event.getCoalescedEvents?.() ?? []; // only secure contexts have it
    active.get(event.pointerId)?.gesture.add((events.length ? events : [event]).map(sample));
  });
  element.addEventListener("pointerup", (event) => finish(event.pointerId, "end"));
  element.addEventListener("pointercancel", (event) => finish(event.pointerId, "cancel"));
}

/** The path to draw for a shape. Handwriting and unknown ink have none. @param {Shape} shape */
export function pathOf(shape) {
  return shape.tidy?.path ?? shape.interpretations[0].path;
}

/** @template {Ink} T @param {T} ink @param {Matrix} matrix @returns {T} */
export function transformed(ink, [a, b, c, d, e, f]) {
  const { x, y } = ink;
  return { ...ink, x: x.map((_, i) => a * x[i] + c * y[i] + e), y: y.map((_, i) => b * x[i] + d * y[i] + f) };
}

/** Unlike `crypto.randomUUID`, this also works on plain HTTP. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @typedef {(stroke: Stroke | undefined) => Stroke | undefined} Effect */

/** What a message will do to each stroke, where a client can know that. @param {Message} message @returns {[string, Effect][]} */
function effectsOf(message) {
  const { type, strokes, matrix } = message;
  if (type === "ink") return [[message.stroke, (/** @type {Stroke=} */ known) => known ?? strokeOf(message)]];
  if (type === "put") return strokes.map((/** @type {Stroke} */ stroke) => [stroke.id, () => stroke]);
  if (type !== "erase" && type !== "transform") return [];
  /** @type {Effect} */
  const effect = (stroke) => (stroke && matrix ? transformed(stroke, matrix) : undefined);
  return strokes.map((/** @type {string} */ id) => [id, effect]);
}

/** @param {Message} message @returns {string} */
function refOf(message) {
  return message.ref ?? message.stroke;
}

/** @param {Message} ink @returns {Stroke} */
function strokeOf({ stroke, x, y, t, p, zoom, meta }) {
  return { id: stroke, x, y, t, p, zoom, meta };
}

/** Appends points. A channel that only some points have is null for the others. @param {Stroke} stroke @param {Ink} more */
function extend(stroke, more) {
  for (const name of /** @type {const} */ (["t", "p"])) {
    if (more[name]) stroke[name] ??= stroke.x.map(() => null);
    stroke[name]?.push(...(more[name] ?? more.x.map(() => null)));
  }
  stroke.x.push(...more.x);
  stroke.y.push(...more.y);
  stroke.zoom = more.zoom ?? stroke.zoom;
  stroke.meta = more.meta ?? stroke.meta;
}
