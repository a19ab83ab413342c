"""Imports run one way."""

import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "pyraster"
# Each may import those before it. "" is the package itself, which gathers everything up to the pipeline.
ORDER = [
    *[
        "errors",
        "_ranges",
        "_checks",
        "_color",
        "_extras",
        "_files",
        "_memory",
        "_moved",
        "_native",
        "_signatures",
        "_threads",
        "_version",
    ],
    *["_attribute_advice", "_attributes"],
    *["math", "geometry", "images", "shading", "materials", "scene", "raster", "rendering", "effects", ""],
    *["io", "debug", "dataset", "differentiable", "compat", "demo", "cli", "__main__"],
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


def without_type_checking(text):
    return re.sub(r"^if TYPE_CHECKING:\n(    .*\n)+", "", text, flags=re.MULTILINE)


def test_the_statements_that_are_recognised():
    text = "import pyraster as pr\n    from pyraster.io.x cimport y\nfrom pyraster import _color, shading as sl, Mesh"
    assert list(imported_parts(text)) == ["", "io", "_color", "shading", ""]


def test_no_part_imports_a_later_one():
    sources = [path for suffix in ("py", "pyi", "pyx", "pxd") for path in PACKAGE.rglob(f"*.{suffix}")]
    upward = [
        f"{path.relative_to(PACKAGE)} imports pyraster.{part}"
        for path in sources
        for part in imported_parts(without_type_checking(path.read_text()))
        if ORDER.index(part) > ORDER.index(part_of(path))
    ]
    assert sources and not upward


def sources_of(*packages, suffixes=("py", "pyi", "pyx", "pxd")):
    return [path for package in packages for suffix in suffixes for path in (PACKAGE / package).rglob(f"*.{suffix}")]


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def imported_modules(text, modules):
    """Wherever the statement stands: in a function or under TYPE_CHECKING too."""
    yield from re.findall(r"^\s*c?import (pyraster[\w.]*)", text, re.MULTILINE)
    for base, names in re.findall(r"^\s*from (pyraster[\w.]*) c?import (\([^)]*\)|[^#\n]*)", text, re.MULTILINE):
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            yield f"{base}.{name}" if f"{base}.{name}" in modules else base


def test_the_module_imports_that_are_recognised():
    text = "import pyraster.a\n    from pyraster.b cimport (\n x,\n)\nfrom pyraster import c as d, Mesh  # e"
    assert list(imported_modules(text, {"pyraster.c"})) == ["pyraster.a", "pyraster.b", "pyraster.c", "pyraster"]


def import_graph():
    imports = {module_of(path): set() for path in sources_of("")}
    for path in sources_of(""):
        imports[module_of(path)].update(imported_modules(path.read_text(), imports))
    assert "pyraster.rendering.saving" in imports["pyraster.rendering.frame"]
    return imports


@pytest.mark.xfail(strict=True, reason="Node's stub and Transform's helpers name Transform in their annotations")
def test_no_module_is_in_an_import_cycle():
    graphlib.TopologicalSorter(import_graph()).prepare()  # raises CycleError, which lists the cycle


def test_no_cycle_but_through_annotations_that_name_transform():
    imports = import_graph()
    for name in "node", "remedies", "shear", "tree_text":
        imports[f"pyraster.scene.{name}"].remove("pyraster.scene.transform")
    graphlib.TopologicalSorter(imports).prepare()


def private_attributes(text):
    return set(re.findall(r"(?<!\bself)(?<!\bpyraster)\.(_[a-z]\w*)", text))


def private_names_defined(text):
    return set(re.findall(r"(?:\bdef |\bself\.|^    )(_[a-z]\w*)(?=\(|:| =|,)", text, re.MULTILINE))


def test_the_private_names_that_are_recognised():
    text = "from pyraster._color import x\ndef _f(self):\n    self._own = (<Node>node)._size + a._g().__class__"
    assert private_attributes(text) == {"_size", "_g"} and private_names_defined(text) == {"_f", "_own"}


@pytest.mark.parametrize("package", ["raster", "rendering"])
def test_the_pipeline_reads_no_private_attribute_of_another_package(package):
    texts = {path.name: path.read_text() for path in sources_of(package)}
    node = (PACKAGE / "scene" / "node.pxd").read_text()
    node_fields = " ".join(re.findall(r"cdef (?:public|readonly) \w+ ([\w, ]+)", node)).replace(",", "").split()
    allowed = {"_replace", "_fields", "_asdict", *node_fields}  # the first three are NamedTuple's
    allowed.update(*map(private_names_defined, texts.values()))
    assert texts and not {(name, read) for name, text in texts.items() for read in private_attributes(text) - allowed}


def test_only_the_images_package_runs_pillow():
    """Annotations may name its classes. `_color`, which lies below `images`, takes its table of CSS colour names."""
    users = {
        module_of(path)
        for path in sources_of("", suffixes=("py", "pyx"))
        if re.search(r"^\s*(from|import) PIL\b", without_type_checking(path.read_text()), re.MULTILINE)
    }
    assert {name for name in users if not name.startswith("pyraster.images.")} == {"pyraster._color"}


def test_no_two_modules_share_a_name():
    """pyrender fixes the names in compat/, and those in _native/ are the C headers'. A command is named for its job."""
    modules = {module_of(path) for path in sources_of("") if path.stem != "__init__"} - {"pyraster.cli.demo"}
    names = [name.split(".")[-1] for name in modules if name.split(".")[1] not in ("compat", "_native")]
    assert names and not {name for name in names if names.count(name) > 1}


def test_the_c_code_is_free_of_python():
    sources = list((PACKAGE.parents[1] / "csrc").rglob("*.[ch]"))
    assert sources and not [path for path in sources if re.search(r"#include .(Python\.h|numpy/)", path.read_text())]


@pytest.mark.parametrize("code", ["", "pr.render(pr.Mesh(pr.shapes.box()))"])
def test_nothing_optional_is_loaded_unasked(code):
    script = f"import sys, pyraster as pr\n{code}\nprint(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    later = [f"pyraster.{part}" for part in ORDER[ORDER.index("") + 1 :]]
    assert not {*later, "trimesh", "scipy", "tqdm", "tkinter", "mapbox_earcut"} & set(loaded)
