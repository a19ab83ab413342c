"""A glTF file as it is put together: its lists of objects, and the one buffer that their data goes to."""

from __future__ import annotations

import base64
import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster._version import __version__
from pyraster.errors import LimitError
from pyraster.io.writers.output import Pieces, raw

VERTICES, INDICES = 34962, 34963  # OpenGL's buffer targets
_COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_REQUIRED = ("EXT_mesh_gpu_instancing", "KHR_node_visibility")  # a reader without them would draw another scene


class Container:
    def __init__(self) -> None:
        self.root: dict[str, Any] = {"asset": {"version": "2.0", "generator": f"pyraster {__version__}"}}
        self._pieces: list[bytes | memoryview] = []
        self._size = 0
        self._extensions: set[str] = set()

    def add(self, table: str, entry: dict[str, Any]) -> int:
        """Returns its index. Properties that are None are left out."""
        self.root.setdefault(table, []).append({key: value for key, value in entry.items() if value is not None})
        return len(self.root[table]) - 1

    def extend(self, owner: dict[str, Any], name: str) -> dict[str, Any]:
        """The owner's object for an extension."""
        self._extensions.add(name)
        extension: dict[str, Any] = owner.setdefault("extensions", {}).setdefault(name, {})
        return extension

    def view(self, data: bytes | memoryview, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data), "target": target}
        self._pieces += data, bytes(-len(data) % 4)
        self._size += len(data) + len(self._pieces[-1])
        return self.add("bufferViews", view)

    def accessor(self, rows: NDArray[Any], target: int | None = None, *, has_bounds: bool = False) -> int:
        """Floats of any width become float32."""
        rows = rows.astype(np.float32 if rows.dtype.kind == "f" else rows.dtype, copy=False).reshape(len(rows), -1)
        entry = {"bufferView": self.view(raw(rows), target), "componentType": _COMPONENTS[rows.dtype.name]}
        ends = (
            {"min": [float(each.min()) for each in rows.T], "max": [float(each.max()) for each in rows.T]}
            if has_bounds
            else {}
        )
        return self.add("accessors", {**entry, "count": len(rows), "type": _TYPES[rows.shape[1]], **ends})

    def pieces(self, is_binary: bool) -> Pieces:
        """As text, the buffer is inside the file too, so that there is only one to replace."""
        for key, names in (
            ("extensionsUsed", self._extensions),
            ("extensionsRequired", self._extensions & {*_REQUIRED}),
        ):
            if names:
                self.root[key] = sorted(names)
        if self._size:
            data = None if is_binary else base64.b64encode(b"".join(self._pieces)).decode()
            self.add(
                "buffers", {"byteLength": self._size, "uri": data and f"data:application/octet-stream;base64,{data}"}
            )
        text = json.dumps(self.root, separators=(",", ":"), allow_nan=False).encode()
        if not is_binary:
            return [text]
        text += b" " * (-len(text) % 4)
        length = 20 + len(text) + (8 + self._size if self._size else 0)
        if length >= 1 << 32:
            raise LimitError(f"a GLB file may have 4 GiB, and this would have {length:,} bytes: save it in parts")
        binary = [struct.pack("<I4s", self._size, b"BIN"), *self._pieces] if self._size else []
        return [struct.pack("<4sIII4s", b"glTF", 2, length, len(text), b"JSON"), text, *binary]
