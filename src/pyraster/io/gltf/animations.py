"""The animations of a glTF file."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from pyraster.io.gltf.accessors import Accessors
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.scene.animation import Animation, Track
from pyraster.scene.drawables import Lines, Mesh, Points
from pyraster.scene.transform import Transform

_INTERPOLATIONS = {"LINEAR": "linear", "STEP": "step", "CUBICSPLINE": "cubic"}
_PATHS = {
    "translation": ("position", "VEC3"),
    "rotation": ("rotation", "VEC4"),
    "scale": ("scale", "VEC3"),
    "weights": ("weights", "SCALAR"),
}


def read_animation(
    entry: Entry,
    document: Document,
    accessors: Accessors,
    nodes: Mapping[Entry, Transform],
    morphed: Mapping[Entry, Sequence[Transform]],
) -> Animation:
    """`nodes` and the meshes that have morph targets are those of this scene."""
    samplers, tracks = entry.children("samplers"), list[Track]()
    for channel in entry.children("channels"):
        with document.source.forgiving(channel.place):
            tracks += _tracks(channel, samplers, document, accessors, nodes, morphed)
    return Animation(tracks, entry.name)


def _tracks(
    channel: Entry,
    samplers: Sequence[Entry],
    document: Document,
    accessors: Accessors,
    nodes: Mapping[Entry, Transform],
    morphed: Mapping[Entry, Sequence[Transform]],
) -> list[Track]:
    tracks, target = [], channel.child("target")
    owner, path = document.follow(target, "node", "nodes") if "node" in target else None, target.text("path")
    if owner is None or owner not in nodes or path not in _PATHS:  # of another scene, or of an extension
        return []
    if channel.integer("sampler") >= len(samplers):
        raise channel.error(f"it refers to sampler {channel.integer('sampler')}, but there are only {len(samplers)}")
    sampler = samplers[channel.integer("sampler")]
    name, kind = _PATHS[path]
    interpolation = _INTERPOLATIONS[sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")]
    times, values = accessors.finite(sampler, "input", "SCALAR")[:, 0], accessors.finite(sampler, "output", kind)
    keys = (len(times), 3) if interpolation == "cubic" else (len(times),)
    moved: Sequence[Transform] = morphed.get(owner, []) if path == "weights" else [nodes[owner]]
    for node in moved:
        weights = node.morph_weights if path == "weights" and isinstance(node, (Mesh, Lines, Points)) else None
        shape = (*keys, values.shape[1] if weights is None else len(weights))
        if values.size != math.prod(shape):
            raise sampler.error(f"its {len(times)} times need {math.prod(shape)} numbers, but it has {values.size}")
        with sampler.blamed():
            tracks.append(Track._from_file(node, name, times, values.reshape(shape), interpolation))
    return tracks
