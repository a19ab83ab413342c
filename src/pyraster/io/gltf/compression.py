"""Draco and meshopt, through the libraries of the extras with those names. KTX2 images are in images/ktx2.py."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import numpy as np

from pyraster._extras import install_advice
from pyraster.errors import LoadError
from pyraster.images import ktx2
from pyraster.io.array_cleaning import Array
from pyraster.io.budget import Budget
from pyraster.io.gltf.draco_header import draco_counts
from pyraster.io.gltf.entry import Entry
from pyraster.io.limits import WholeFileError, check_limit

DRACO = "KHR_draco_mesh_compression"
BASISU = "KHR_texture_basisu"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")

_LIBRARIES = {DRACO: ("DracoPy", "draco"), **dict.fromkeys(MESHOPT, ("meshopt", "meshopt"))}  # module and extra
_STRIDES = {"ATTRIBUTES": range(4, 257, 4), "TRIANGLES": (2, 4), "INDICES": (2, 4)}
_FILTER_STRIDES = {"OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "EXPONENTIAL": range(4, 257, 4), "COLOR": (4, 8)}
_TRIANGLE_BYTES, _ATTRIBUTE_BYTES = 12, 16  # three indices; up to four floats
_BEST_RATIO = 1024  # meshopt spends at least two bits on one byte of each of 256 vertices


def installed(extension: str) -> bool:
    if extension == BASISU:
        return ktx2.is_installed()
    return importlib.util.find_spec(_LIBRARIES[extension][0]) is not None


def _library(place: str, extension: str) -> Any:
    module, extra = _LIBRARIES[extension]
    try:
        return importlib.import_module(module)
    except ImportError:
        raise WholeFileError(f"{place}: compressed data needs {install_advice(extra)}") from None


def decode_meshopt(entry: Entry, data: memoryview, budget: Budget) -> memoryview:
    library = _library(entry.place, MESHOPT[0])
    mode, count = entry.choice("mode", _STRIDES), entry.integer("count")
    kind = entry.choice("filter", ["NONE", *(_FILTER_STRIDES if mode == "ATTRIBUTES" else ())], "NONE")
    stride = entry.choice("byteStride", _FILTER_STRIDES.get(kind, _STRIDES[mode]))
    if count * stride > _BEST_RATIO * len(data) or (mode == "TRIANGLES" and count % 3):
        raise entry.error(f"{len(data)} compressed bytes cannot hold {count} items of {mode}")
    check_limit(f"{entry.place}.count", count)
    budget.spend(entry.place, count * stride)
    try:
        rows = library.decode_gltf_buffer(bytes(data), count, stride, mode, kind)
    except (ValueError, RuntimeError) as error:
        raise entry.error(f"the compressed data is damaged: {error}") from None
    return np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data  # type: ignore[no-any-return, unused-ignore]


def decode_draco_data(place: str, data: memoryview, attribute_count: int, budget: Budget) -> Any:
    """DracoPy's mesh or cloud. `attribute_count` is how many are expected."""
    library = _library(place, DRACO)
    try:
        vertices, triangles = draco_counts(data)
    except ValueError as error:
        raise LoadError(f"{place}: the compressed data is damaged: {error}") from None
    expected = _TRIANGLE_BYTES * triangles + _ATTRIBUTE_BYTES * vertices * attribute_count
    budget.spend(place, expected)
    try:
        mesh = library.decode(bytes(data))
    except Exception as error:  # its own errors derive from nothing narrower
        raise LoadError(f"{place}: the compressed data is damaged: {error}") from None
    # The header tells nothing of split vertices, or of further attributes.
    arrays = [attribute["data"] for attribute in mesh.attributes if attribute["data"] is not None]
    budget.spend(place, max(_TRIANGLE_BYTES * triangles + sum(values.nbytes for values in arrays) - expected, 0))
    return mesh


def decode_draco(entry: Entry, data: memoryview, budget: Budget) -> tuple[Array | None, dict[str, Array]]:
    """The flat indices, and the attributes by their glTF names."""
    numbers, attributes = entry.child("attributes"), {}
    mesh = decode_draco_data(entry.place, data, max(len(numbers.names()), 1), budget)
    decoded = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    for name in numbers.names():
        if decoded.get(numbers.integer(name)) is None:
            raise entry.error(f"the compressed data has no attribute {numbers.integer(name)}, for {name}")
        attributes[name] = decoded[numbers.integer(name)]
    return np.reshape(mesh.faces, -1) if hasattr(mesh, "faces") else None, attributes
