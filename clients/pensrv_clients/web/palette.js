/** A colour for each label of a domain. All of them show on light and on dark paper. */

const COLORS = [
  ...["#9b5cf0", "#f07f13", "#12a36b", "#e5393f", "#0ea5c4", "#ee5fc0"],
  ...["#a8622c", "#7fae0a", "#3b6cf6", "#cfa500", "#16838c", "#b43c82"],
];
const GOLDEN_ANGLE = 137.5; // degrees of hue, which keep any number of further colours apart
/** Wires are most of a diagram, so they have the theme's ink. @type {[string, string | undefined][]} */
const PLAIN = [
  ["wire", undefined],
  ["text", "#6b7fa8"],
  ["unknown", "#a3a3a3"],
];

export class Palette {
  #colors = new Map(PLAIN);

  /** @param {string[]} labels A domain's own, which get the same colours on every board */
  constructor(labels = []) {
    for (const label of labels) if (!this.#colors.has(label)) this.#assign(label, 0);
  }

  /** Any other label has the colour that its letters choose, or the next free one. @param {string} label */
  colorOf(label) {
    if (!this.#colors.has(label)) {
      const hash = [...label].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 65_521, 0);
      this.#assign(label, hash);
    }
    return this.#colors.get(label);
  }

  /** @param {string} label @param {number} start */
  #assign(label, start) {
    const taken = new Set(this.#colors.values());
    const free = COLORS.map((_, i) => COLORS[(start + i) % COLORS.length]).find((color) => !taken.has(color));
    const { size } = this.#colors;
    this.#colors.set(label, free ?? `oklch(${size % 2 ? 0.55 : 0.75} 0.12 ${(size * GOLDEN_ANGLE) % 360})`);
  }
}
