"""The Python examples in the documentation run as they stand."""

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
