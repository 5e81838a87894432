"""The documentation's Python examples run as they stand, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = [
    code
    for page in ("README.md", "docs/python.md")
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
]
PRINTS = ["rectangle", "'label': 'line'", "['0'] circle\n['1'] line", "Update\nUpdate\nUpdate", "1 passed"]


@pytest.mark.parametrize(("code", "printed"), list(zip(EXAMPLES, PRINTS, strict=True)), ids=range(len(PRINTS)))
def test_example(code, printed, local, tmp_path):
    (tmp_path / "example.py").write_text(code)
    runner = ["-m", "pytest"] if "def test_" in code else []
    done = subprocess.run([sys.executable, *runner, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert printed in done.stdout, done.stderr


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
