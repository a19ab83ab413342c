"""Turns a glTF file's accessors into arrays: interleaved, sparse and normalised."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from pyraster.io.array_cleaning import Array, check_finite
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.limits import MAX_UNBACKED_BYTES, check_limit

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_UNSIGNED = (5121, 5123, 5125)
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    """Each accessor is read once, however many primitives share it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._stored: dict[Entry, Array] = {}
        self._floats: dict[Entry, Array] = {}
        self._unbacked_bytes = 0

    def floats(self, owner: Entry, key: str, *types: str, decoded: Array | None = None) -> Array:
        """The float32 rows of the accessor that `owner[key]` names. `decoded` stands in for its stored values."""
        accessor = self._document.follow(owner, key, "accessors")
        values = self._values(accessor, types, _COMPONENTS, decoded)
        if decoded is not None or accessor not in self._floats:
            floats = values.astype(np.float32, order="C", copy=not values.flags.aligned)
            # Integer colours are always normalised, though some exporters forget to say so.
            if values.dtype.kind != "f" and (accessor.flag("normalized") or key == "COLOR_0"):
                highest = np.iinfo(_COMPONENTS[accessor.choice("componentType", [5120, 5122, *_UNSIGNED])]).max
                floats = np.maximum(floats / np.float32(highest), -1)
            self._floats[accessor] = floats
        return self._floats[accessor]

    def finite(self, owner: Entry, key: str, *types: str, decoded: Array | None = None) -> Array:
        return check_finite(f"{owner.place}.{key}: row", self.floats(owner, key, *types, decoded=decoded))

    def unsigned(self, owner: Entry, key: str, *types: str, decoded: Array | None = None) -> Array:
        return self._values(self._document.follow(owner, key, "accessors"), types, _UNSIGNED, decoded)

    def _values(
        self, accessor: Entry, types: Collection[str], components: Collection[int], decoded: Array | None
    ) -> Array:
        width, component = _WIDTHS[accessor.choice("type", types)], accessor.choice("componentType", components)
        if decoded is not None:
            if decoded.shape[1:] != (width,):
                raise accessor.error(f"it declares {width} components, but the compressed data has {decoded.shape[1:]}")
            return decoded
        if accessor not in self._stored:
            self._stored[accessor] = self._read(accessor, width, np.dtype(_COMPONENTS[component]))
        return self._stored[accessor]

    def _read(self, accessor: Entry, width: int, dtype: np.dtype[np.generic]) -> Array:
        count = accessor.integer("count")
        if "bufferView" in accessor:
            values = self._rows(accessor, count, width, dtype)  # a view, which takes no memory yet
        else:
            self._unbacked_bytes += count * width * 4
            check_limit(f"{accessor.place}: bytes with no buffer view", self._unbacked_bytes, MAX_UNBACKED_BYTES)
            values = np.zeros((count, width), dtype)
        self._document.reserve(accessor.place, 4 * values.size)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            changed, indices = sparse.integer("count"), sparse.child("indices")
            rows = self._rows(indices, changed, 1, np.dtype(_COMPONENTS[indices.choice("componentType", _UNSIGNED)]))
            if changed and rows.max() >= count:
                raise indices.error(f"it replaces row {rows.max()}, but there are only {count}")
            values = values.copy()
            values[rows[:, 0]] = self._rows(sparse.child("values"), changed, width, dtype)
        return values

    def _rows(self, owner: Entry, count: int, width: int, dtype: np.dtype[np.generic]) -> Array:
        view = self._document.follow(owner, "bufferView", "bufferViews")
        data, offset, size = self._document.view(view), owner.integer("byteOffset", 0), width * dtype.itemsize
        stride = view.integer("byteStride", 0) or size
        if not size <= stride <= 256:
            raise view.error(f"its byteStride must be from {size} to 256 for {owner.place}, got {stride}")
        if not count:
            return np.empty((0, width), dtype)
        if (needed := offset + (count - 1) * stride + size) > len(data):
            raise owner.error(f"its {count} rows need {needed} bytes, but {view.place} has only {len(data)}")
        return np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))
