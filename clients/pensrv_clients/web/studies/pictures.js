/** Getting a shape's picture. It is painted afresh, which makes it small, and drops a photo's place and date. */

import { byId, contextOf } from "../dom.js";
import { Pad, snapshot } from "./pad.js";

const SIZE = 900;
const SKETCH_SIZE = 160;
const LARGE_BYTES = 200_000;

const pad = new Pad(byId("pad", HTMLCanvasElement));
const dialog = byId("sketching", HTMLDialogElement);
byId("undo").onclick = () => pad.undo();

/** Any image that the browser reads. As an image, an SVG file runs no script. @param {File} file */
export async function fromFile(file) {
  const image = new Image();
  image.src = await new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(String(reader.result));
    reader.readAsDataURL(file);
  });
  await image.decode().catch(() => {
    throw new Error(`This browser cannot read ${file.name} as a picture`);
  });
  const scale = Math.min(file.type === "image/svg+xml" ? Infinity : 1, SIZE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((size) => Math.max(1, Math.round(size * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = Object.assign(contextOf(canvas), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return canvas;
}

/** @returns {Promise<HTMLCanvasElement | undefined>} */
export function fromPad() {
  pad.open([]);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue && pad.canUndo ? snapshot(pad.strokes, SKETCH_SIZE) : undefined);
  });
}

/** PNG suits drawings, and JPEG photos. @param {HTMLCanvasElement} canvas */
export async function encoded(canvas) {
  /** @param {string} type @returns {Promise<Blob>} */
  const as = (type) => new Promise((resolve) => canvas.toBlob((blob) => resolve(blob ?? new Blob()), type, 0.85));
  const png = await as("image/png");
  return png.size < LARGE_BYTES ? png : as("image/jpeg");
}
