"""The manual's code runs, its links lead somewhere, and its pictures can be drawn."""

import doctest
import importlib
import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def program_of(page):
    """The page with all but its Python blocks blanked, so that an error's line number is the page's."""
    lines, is_code = [], False
    for line in page.read_text(encoding="utf-8").splitlines():
        lines.append(line if is_code and not line.startswith("```") else "")
        if line.startswith("```"):
            is_code = line == "```python"
    return "\n".join(lines)


@pytest.mark.parametrize("page", [page for page in PAGES if program_of(page).strip()], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    if "import torch" in program_of(page):
        pytest.importorskip("torch")
    monkeypatch.setenv("PYTHONPATH", str(Path(pr.__file__).resolve().parents[1]))
    (tmp_path / "page.py").write_text(program_of(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{path}#{anchor}"


@pytest.mark.parametrize("script", sorted(ROOT.glob("docs/pictures/[!_]*.py")), ids=lambda script: script.stem)
def test_the_pictures_can_be_drawn(script, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(pr.__file__).resolve().parents[1]))
    runpy.run_path(script)["draw"](tmp_path)
    drawn = {path.name for path in tmp_path.iterdir()}
    assert drawn and drawn <= {path.name for path in ROOT.glob("docs/images/*")}


def test_the_examples_in_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [found.name for found in pkgutil.walk_packages(pr.__path__, "pyraster.")]
    names = [name for name in names if "__main__" not in name and ".torch" not in name]
    known = {"np": np, "pr": pr, **{name: getattr(pr, name) for name in pr.__all__}}
    results = []
    for module in map(importlib.import_module, names):
        results.append(doctest.testmod(module, globs=known | vars(module), optionflags=doctest.NORMALIZE_WHITESPACE))
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
