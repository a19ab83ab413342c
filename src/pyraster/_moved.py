"""Where the things that released pickles name have moved to.

A pickle stores each class as its module and its name. The old modules are made on demand, and forward to the new ones.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A whole module, or "module:name" for one thing in it, which takes precedence. Both are within the package.
MOVED = {
    "io.images": "images.material_maps",
    "materials.pixels": "materials.texture_image",
    "materials.surfaces:StandardMaterial": "materials.standard",
    "geometry.arrays": "geometry.vertex_data",
    "shading.trace": "shading.recording",
    "pipeline": "rendering",
    "pipeline.batch": "rendering.renderer",
    "pipeline.frame": "rendering.frame",
    "pipeline.identities": "rendering.instance_ids",
    "pipeline.render": "rendering.renderer",
    "scene.calibrated": "scene.cameras.calibrated",
    "scene.camera": "scene.cameras.camera",
    "scene.lens": "scene.cameras.lens",
    "scene.matrix_camera": "scene.cameras.matrix",
    "scene.optics": "scene.cameras.optics",
    "scene.cameras:OrthographicCamera": "scene.cameras.projective",
    "scene.cameras:PerspectiveCamera": "scene.cameras.projective",
    "scene.cameras:_Settings": "scene.cameras.projective",
}

_PREFIX = "pyraster."


def forwarder(old_module: str) -> Callable[[str], Any]:
    """A `__getattr__` for that module. One that still exists, but has lost some names, sets it for itself."""
    old = old_module.removeprefix(_PREFIX)

    def find(name: str) -> Any:
        target = MOVED.get(f"{old}:{name}") or MOVED.get(old)
        if target is None or name.startswith("__"):
            raise AttributeError(f"module {old_module!r} has no attribute {name!r}")
        module, _, new_name = target.partition(":")
        return getattr(importlib.import_module(_PREFIX + module), new_name or name)

    return find


class _OldModules:
    """An import finder and loader. It comes last, so it is asked only for modules that have no file."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_old = name.startswith(_PREFIX) and any(_PREFIX + old.partition(":")[0] == name for old in MOVED)
        return ModuleSpec(name, self, is_package=True) if is_old else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forwarder(module.__name__)


def serve_old_modules() -> None:
    sys.meta_path.append(_OldModules())
