"""docs/api.md lists today's public names: `make api` writes it. tests/released pins those of the release."""

import ast
import inspect
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr

DOCS = Path(__file__).parents[1] / "docs"


def signatures(page):
    """Each with the heading that it stands under. The descriptions are free to change."""
    found, heading = set(), ""
    for line in page.splitlines():
        if line.startswith("#"):
            heading = line
        elif line.startswith(("| `", "`pr.", "Has `")):
            found |= {f"{heading}: {code}" for code in re.findall(r"`([^`]+)`", re.split(r" \|| →", line)[0])}
    return found


def test_the_names_and_signatures_are_those_promised():
    promised = signatures((DOCS / "api.md").read_text(encoding="utf-8"))
    actual = signatures(runpy.run_path(DOCS / "write_api.py")["page"]())
    assert len(promised) > 200
    assert sorted(promised - actual) == [], "these were removed or changed"
    assert sorted(actual - promised) == [], "these are new: make them private, or run `make api`"


def test_every_name_is_described():
    page = runpy.run_path(DOCS / "write_api.py")["page"]()
    assert [line for line in page.splitlines() if re.search(r"\| *\|$", line)] == []
    assert [name for name in pr.__all__ if not getattr(pr, name).__doc__] == []


def written_docstrings(definition):
    """Of a function, or of a class's members. A string that follows an attribute describes it."""
    if isinstance(definition, ast.FunctionDef):
        return {definition.name: ast.get_docstring(definition)}
    found = {}
    for each, following in zip(definition.body, [*definition.body[1:], None], strict=True):
        if isinstance(each, ast.FunctionDef):
            found.setdefault(each.name, ast.get_docstring(each))  # a setter comes after its property
        elif isinstance(each, ast.AnnAssign):
            found[each.target.id] = inspect.cleandoc(following.value.value) if isinstance(following, ast.Expr) else None
    return found


@pytest.mark.parametrize("compiled", [pr.Quaternion, pr.Transform.__base__, pr.set_poses, pr.world_matrices])
def test_a_stub_repeats_the_docstrings_that_editors_cannot_read_in_compiled_code(compiled):
    module = inspect.getmodule(compiled)
    stub = Path(module.__file__).with_name(f"{module.__name__.split('.')[-1]}.pyi")
    (definition,) = (
        each for each in ast.parse(stub.read_text()).body if getattr(each, "name", "") == compiled.__name__
    )
    written = {name: text for name, text in written_docstrings(definition).items() if not name.startswith("_")}
    owner = compiled if inspect.isclass(compiled) else module
    assert written and written == {name: inspect.getdoc(getattr(owner, name)) for name in written}


KINDS = [
    kind
    for name in pr.__all__
    if inspect.isclass(kind := getattr(pr, name))
    and issubclass(kind, (pr.Transform, pr.Material))
    and kind is not pr.Light
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_signature_lists_every_argument_with_its_default(kind):
    required = {"K": np.eye(3), "width": 4, "height": 3, "projection": np.eye(4), "directions": np.ones((2, 2, 3))}
    required |= {"geometry": pr.shapes.box(), "mesh": pr.Mesh(pr.shapes.box()), "positions": np.ones((2, 3))}
    required |= {"material": None, "matrices": [np.eye(4)], "text": "a", "attribute": "a"}
    required |= {"vertex": lambda v, u: 0, "fragment": lambda f, u: 0}
    parameters = inspect.signature(kind).parameters
    assert set(inspect.signature(pr.Transform if issubclass(kind, pr.Transform) else pr.Material).parameters) <= set(
        parameters
    )
    given = {name: required[name] for name, each in parameters.items() if each.default is each.empty}
    plain = kind(**given)
    for name in parameters.keys() - given.keys():
        if name in ("position", "rotation") and hasattr(kind, "K"):
            continue  # a calibrated camera that is given neither stands as OpenCV's does
        spelt_out = kind(**given, **{name: parameters[name].default})
        first, second = (re.sub(" at 0x.*", "", repr(getattr(each, name, None))) for each in (spelt_out, plain))
        assert first == second, name


def test_a_users_subclass_keeps_its_own_signature():
    class Wheel(pr.Mesh):
        def __init__(self, radius, **rest):
            super().__init__(pr.shapes.torus(radius), **rest)

    class Plain(pr.Mesh):
        pass

    assert str(inspect.signature(Wheel)) == "(radius, **rest)"
    assert inspect.signature(Plain) == inspect.signature(pr.Mesh)


def test_a_star_import_gives_every_name():
    names = {}
    exec("from pyraster import *", names)
    assert names.keys() - {"__builtins__"} == set(dir(pr)) == set(pr.__all__)


def test_completion_offers_only_public_names():
    modules = [module for name in pr.__all__ if inspect.ismodule(module := getattr(pr, name))]
    assert pr.shading in modules
    for module in modules:
        assert dir(module) == sorted(module.__all__)
