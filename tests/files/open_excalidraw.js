// Opens a file in the real Excalidraw, for test_excalidraw_itself.py.
import { Excalidraw, loadFromBlob } from "@excalidraw/excalidraw";
import "@excalidraw/excalidraw/index.css";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

window.openScene = async (text) => {
  const initialData = await loadFromBlob(new Blob([text], { type: "application/json" }), null, null);
  window.editor = await new Promise((excalidrawAPI) => {
    createRoot(document.body.firstElementChild).render(createElement(Excalidraw, { initialData, excalidrawAPI }));
  });
};
