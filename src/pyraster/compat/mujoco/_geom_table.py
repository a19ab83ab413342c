"""A scene's geoms as one structured array. MuJoCo's bindings offer only an object for each, which is too slow."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

_ARRAYS = {"size": (3,), "pos": (3,), "mat": (3, 3), "rgba": (4,)}
_NUMBERS = {
    **dict.fromkeys(("type", "dataid", "objtype", "objid", "category", "matid", "texcoord", "segid"), "i4"),
    **dict.fromkeys(("emission", "specular", "shininess", "reflectance"), "f4"),
    "castshadow": "u1",  # only in later releases
}


class GeomTable:
    def __init__(self, scene: Any) -> None:
        self.scene = scene
        dtype, size_offset = _layout()
        self._rows = np.empty(0, dtype)
        if scene.maxgeom:
            start = scene.geoms[0].size.ctypes.data - size_offset
            self._rows = np.frombuffer(_memory(start, scene.maxgeom * dtype.itemsize), dtype)

    def rows(self) -> NDArray[Any]:
        """Those in use, in the scene's own memory."""
        return self._rows[: max(self.scene.ngeom, 0)]


def _memory(address: int, size: int) -> Any:
    return (ctypes.c_char * size).from_address(address)


@functools.cache
def _layout() -> tuple[np.dtype[Any], int]:
    """Of an mjvGeom, and where its `size` is. Releases differ, so each field is changed to see where it is."""
    scene = mujoco.MjvScene(mujoco.MjModel.from_xml_string("<mujoco/>"), 3)
    before, geom, _ = scene.geoms
    start, stride = before.size.ctypes.data, geom.size.ctypes.data - before.size.ctypes.data
    window = np.frombuffer(_memory(start, 2 * stride), np.uint8)  # holds the whole of the middle geom
    fields: dict[str, tuple[Any, int]] = {
        name: (("f4", shape), getattr(geom, name).ctypes.data - start) for name, shape in _ARRAYS.items()
    }
    for name, kind in _NUMBERS.items():
        if hasattr(geom, name):
            window[:] = 0
            setattr(geom, name, np.frombuffer(b"\1\1\1\1", kind)[0].item())
            fields[name] = kind, int(window.argmax())
    first = min(offset for _, offset in fields.values())
    formats, offsets = zip(*((kind, offset - first) for kind, offset in fields.values()), strict=True)
    dtype = np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": stride})
    return dtype, stride - first
