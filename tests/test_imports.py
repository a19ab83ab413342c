"""Imports run one way."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "pyraster"
# Each may import those before it. "" is the package itself, which gathers everything up to the pipeline.
ORDER = [
    *["errors", "_checks", "_color", "_extras", "_files", "_memory", "_moved", "_native"],
    *["_attribute_advice", "_attributes"],
    *["math", "geometry", "images", "shading", "materials", "scene", "raster", "rendering", "effects", ""],
    *["io", "debug", "dataset", "compat", "demo", "cli", "__main__"],
]
STATEMENT = re.compile(r"^\s*(?:from|c?import) pyraster\b(?:\.(\w+)| c?import ([\w, ]+))?", re.MULTILINE)


def part_of(path):
    name = path.relative_to(PACKAGE).parts[0].partition(".")[0]
    return "" if name == "__init__" else name


def imported_parts(text):
    for part, names in STATEMENT.findall(text):
        for name in [part] if part else names.split(","):
            name = name.strip().partition(" ")[0]
            yield name if name in ORDER else ""


def test_the_statements_that_are_recognised():
    text = "import pyraster as pr\n    from pyraster.io.x cimport y\nfrom pyraster import _color, shading as sl, Mesh"
    assert list(imported_parts(text)) == ["", "io", "_color", "shading", ""]


def test_no_part_imports_a_later_one():
    sources = [path for suffix in ("py", "pyi", "pyx", "pxd") for path in PACKAGE.rglob(f"*.{suffix}")]
    upward = [
        f"{path.relative_to(PACKAGE)} imports pyraster.{part}"
        for path in sources
        for part in imported_parts(re.sub(r"^if TYPE_CHECKING:\n(    .*\n)+", "", path.read_text(), flags=re.MULTILINE))
        if ORDER.index(part) > ORDER.index(part_of(path))
    ]
    assert sources and not upward


def test_the_c_code_is_free_of_python():
    sources = list((PACKAGE.parents[1] / "csrc").rglob("*.[ch]"))
    assert sources and not [path for path in sources if re.search(r"#include .(Python\.h|numpy/)", path.read_text())]


@pytest.mark.parametrize("code", ["", "pr.render(pr.Mesh(pr.shapes.box()))"])
def test_nothing_optional_is_loaded_unasked(code):
    script = f"import sys, pyraster as pr\n{code}\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    later = [f"pyraster.{part}" for part in ORDER[ORDER.index("") + 1 :]]
    assert not {*later, "trimesh", "scipy", "tqdm", "tkinter", "mapbox_earcut"} & set(loaded)
