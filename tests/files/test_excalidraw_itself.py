"""The Excalidraw export, in the real editor in Chromium."""

import json
import subprocess
from pathlib import Path

import pytest
from documents import diagram, written
from kit import by_id, program
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
ELEMENTS = "editor.getSceneElements()"


@pytest.fixture
def editor(tmp_path):
    chromium, esbuild = program("chromium"), program(str(HERE.parents[1] / "node_modules/.bin/esbuild"))
    options = ["--bundle", "--conditions=production", "--loader:.woff2=empty", "--log-level=error"]
    subprocess.run([esbuild, HERE / "open_excalidraw.js", *options, f"--outfile={tmp_path / 'all.js'}"], check=True)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_content('<div style="position: fixed; inset: 0"></div>')
        page.add_style_tag(path=tmp_path / "all.css")
        page.add_script_tag(path=tmp_path / "all.js")
        yield page


def test_bindings_survive_loading_and_arrows_follow_a_dragged_box(editor):
    text = written(diagram(), "excalidraw")
    editor.evaluate("text => openScene(text)", text)
    editor.wait_for_function(f"{ELEMENTS}.length > 0")
    ours, loaded = by_id(json.loads(text)["elements"]), by_id(editor.evaluate(ELEMENTS))
    assert list(loaded) == list(ours)
    for id, element in ours.items():
        assert (loaded[id]["type"], loaded[id]["boundElements"]) == (element["type"], element.get("boundElements", []))
        for end in ("startBinding", "endBinding"):
            assert (loaded[id].get(end) or {}).get("elementId") == (element.get(end) or {}).get("elementId")

    editor.mouse.move(430, 200)  # on the rectangle's top side
    editor.mouse.down()
    editor.mouse.move(330, 200, steps=5)
    editor.mouse.up()
    moved = by_id(editor.evaluate(ELEMENTS))
    box, arrow = moved["shape-1"], moved["shape-3"]
    assert box["x"] == 300
    assert arrow["x"] == pytest.approx(box["x"] + box["width"], abs=5)
    assert arrow["x"] + arrow["points"][-1][0] == pytest.approx(700, abs=5)
