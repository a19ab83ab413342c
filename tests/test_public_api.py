"""docs/api.md lists today's public names: `make api` writes it. tests/released pins those of the release."""

import inspect
import re
import runpy
from pathlib import Path

import pyraster as pr

DOCS = Path(__file__).parents[1] / "docs"


def signatures(page):
    """Each with the heading that it stands under. The descriptions are free to change."""
    found, heading = set(), ""
    for line in page.splitlines():
        if line.startswith("#"):
            heading = line
        elif line.startswith(("| `", "`pr.", "Has `")):
            found |= {f"{heading}: {code}" for code in re.findall(r"`([^`]+)`", line.partition(" |")[0])}
    return found


def test_the_names_and_signatures_are_those_promised():
    promised = signatures((DOCS / "api.md").read_text(encoding="utf-8"))
    actual = signatures(runpy.run_path(DOCS / "write_api.py")["page"]())
    assert len(promised) > 200
    assert sorted(promised - actual) == [], "these were removed or changed"
    assert sorted(actual - promised) == [], "these are new: make them private, or run `make api`"


def test_a_star_import_gives_every_name():
    names = {}
    exec("from pyraster import *", names)
    assert names.keys() - {"__builtins__"} == set(dir(pr)) == set(pr.__all__)


def test_completion_offers_only_public_names():
    modules = [module for name in pr.__all__ if inspect.ismodule(module := getattr(pr, name))]
    assert pr.shading in modules
    for module in modules:
        assert dir(module) == sorted(module.__all__)
