"""The skins of a COLLADA file. A morph is drawn as its base mesh."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import Array, check_finite, cleaned
from pyraster.io.collada.libraries import Libraries, described, indices, whole
from pyraster.io.xml_files import numbers
from pyraster.scene.deformer import Skin
from pyraster.scene.transform import Transform

_MOST_INFLUENCES = 16  # a vertex with more keeps its strongest


class Controlled(NamedTuple):
    geometry: Element
    skin: Element | None


def controlled(libraries: Libraries, url: str | None) -> Controlled:
    """What an instance draws: a geometry, perhaps through a chain of controllers."""
    element, skin, seen = libraries.follow(url, "geometry", "controller"), None, set()
    while element.tag == "controller":
        method = next((each for each in element if each.tag in ("skin", "morph")), None)
        if method is None or element in seen:
            raise LoadError(f"{described(element)} leads to no geometry")
        seen.add(element)
        if method.tag == "morph":
            libraries.source.warn(f"the morph targets of {described(element)} are left out")
        elif skin is None:
            skin = method
        element = libraries.follow(method.get("source"), "geometry", "controller")
    return Controlled(element, skin)


def bind_shape(libraries: Libraries, skin: Element) -> Array:
    """The matrix that puts the mesh in its bind pose."""
    text = skin.findtext("bind_shape_matrix", "").strip()
    return _in_metres(libraries, numbers(text, 16))[0] if text else np.eye(4)


def _in_metres(libraries: Libraries, values: Array) -> Array:
    matrices = check_finite("matrix", np.array(values).reshape(-1, 4, 4))
    matrices[:, :3, 3] *= libraries.metres
    return matrices


def _source(libraries: Libraries, skin: Element, path: str, semantic: str) -> tuple[Element, int]:
    """The source of an input, and its offset."""
    found = skin.find(f"{path}/input[@semantic='{semantic}']")
    if found is None:
        raise LoadError(f"its <{path}> have no {semantic}")
    return libraries.follow(found.get("source"), "source", within=skin), whole(found, "offset", 0)


def joints_of(
    libraries: Libraries, skin: Element, skeletons: Sequence[Element], nodes: Mapping[Element, Transform]
) -> list[Transform]:
    """A joint is named by its `sid` below one of the instance's skeletons. Exporters also use its id or its name."""
    source = _source(libraries, skin, "joints", "JOINT")[0]
    near = [each for skeleton in skeletons for each in skeleton.iter("node") if each in nodes]
    keys = ("sid", "id", "name") if source.find("IDREF_array") is None else ("id",)
    known: dict[str | None, Element] = {}
    names = "".join(source.itertext()).split()
    for scope in (near, nodes):
        if not known.keys() >= set(names):
            known = {each.get(key): each for key in reversed(keys) for each in reversed(list(scope))} | known
    if missing := [name for name in names if name not in known]:
        raise LoadError(f"the scene has no joint {missing[0]!r}")
    return [nodes[known[name]] for name in names]


def read_skin(libraries: Libraries, skin: Element, joint_count: int) -> Skin:
    """It has a row for each of the file's positions."""
    binds = libraries.rows(_source(libraries, skin, "joints", "INV_BIND_MATRIX")[0], 16)[:, :16]
    if not 0 < joint_count <= min(len(binds), 1 << 16):
        raise LoadError(f"it has {joint_count} joints and {len(binds)} inverse bind matrices")
    joint_offset = _source(libraries, skin, "vertex_weights", "JOINT")[1]
    source, weight_offset = _source(libraries, skin, "vertex_weights", "WEIGHT")
    stored = cleaned(libraries.rows(source, 1)[:, 0])
    counts, pairs = indices(skin.findtext("vertex_weights/vcount")), indices(skin.findtext("vertex_weights/v"))
    stride = 1 + max(whole(each, "offset", 0) for each in skin.iterfind("vertex_weights/input"))
    total = int(counts.sum(dtype=np.int64))
    if counts.min(initial=0) < 0 or len(pairs) < stride * total:
        raise LoadError(f"its vertices have {total} influences, but it lists {len(pairs) // stride}")
    joints, rows = (pairs[offset : stride * total : stride] for offset in (joint_offset, weight_offset))
    if joints.max(initial=0) >= joint_count or not 0 <= rows.min(initial=0) <= rows.max(initial=0) < len(stored):
        raise LoadError("it refers to a joint or a weight that it does not have")
    weights = np.where(joints < 0, 0, np.maximum(stored[rows], 0))  # joint -1 is the bind shape itself
    vertices = np.repeat(np.arange(len(counts)), counts)
    ranks = np.arange(total) - np.repeat(np.cumsum(counts) - counts, counts)
    order, kept = np.lexsort((-weights, vertices)), ranks < _MOST_INFLUENCES
    shape = len(counts), min(int(counts.max(initial=1)), _MOST_INFLUENCES)
    result = Skin(np.zeros(shape, np.uint16), np.zeros(shape, np.float32), _in_metres(libraries, binds))
    result.joints[vertices[kept], ranks[kept]] = np.maximum(joints[order][kept], 0)
    result.weights[vertices[kept], ranks[kept]] = weights[order][kept]
    return result
