"""Writes a subtree's nodes to glTF, with what they hold and the animations that move them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyraster.io.model import Model
from pyraster.io.writers import gltf_fixtures
from pyraster.io.writers.gltf_container import Container
from pyraster.io.writers.gltf_poses import instance_poses, nested_poses
from pyraster.io.writers.gltf_shapes import Shape, needs_of, write_shape
from pyraster.io.writers.gltf_surfaces import Surfaces
from pyraster.io.writers.output import Losses, Pieces
from pyraster.materials.base import Material
from pyraster.materials.surfaces import ShadowCatcher
from pyraster.scene.animation import Animation
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.deformer import Deformer
from pyraster.scene.edges import Edges
from pyraster.scene.label import Label
from pyraster.scene.lights import Light
from pyraster.scene.node import Drawable
from pyraster.scene.scene import Scene
from pyraster.scene.transform import Transform

_VARIANTS = "KHR_materials_variants"


class _Placed(NamedTuple):
    """A node's glTF nodes. They differ only if it is sheared; the inner one has its name, content and children."""

    outer: int
    inner: int


def write_gltf(root: Transform, animations: Sequence[Animation], is_binary: bool, losses: Losses) -> Pieces:
    writer = _Writer(root, animations, losses)
    writer.add_contents()
    for animation in animations:
        writer.add_animation(animation)
    return writer.container.pieces(is_binary)


class _Writer:
    def __init__(self, root: Transform, animations: Sequence[Animation], losses: Losses) -> None:
        self.container, self._losses = Container(), losses
        self._surfaces = Surfaces(self.container, losses)
        self._shapes: dict[object, Shape] = {}
        self._meshes: dict[object, int] = {}
        self._skins: dict[object, int] = {}
        self._morphed: dict[Transform, list[int]] = {}  # the glTF nodes that have its morph targets
        self._nodes = nodes = list(root.traverse())
        self._models = [node for node in nodes if isinstance(node, Model)]
        self._variants = list(dict.fromkeys(name for model in self._models for name in model.variants))
        self._choices = {choice.node: (model, choice) for model in self._models for choice in model._choices}

        animated = {track.node for animation in animations for track in animation.tracks}
        top = root if root.parent is None else _posed(root.world_matrix)
        is_wrapper = isinstance(root, (Model, Scene)) and root not in animated and nested_poses(top) == [{}]
        is_wrapper = is_wrapper and root.visible and all(_share_a_branch(root, node) for node in nodes)
        self._placed: dict[Transform, _Placed] = {}
        roots: list[int] = []
        for node in nodes[is_wrapper:]:
            placed = self._placed[node] = self._chain(
                nested_poses(top if node is root else _inheriting(node), node in animated)
            )
            self._entry(placed.inner).update({"name": node.name} if node.name else {})
            if not node.visible:
                self.container.extend(self._entry(placed.outer), "KHR_node_visibility")["visible"] = False
            parent = None if node is root or node.parent is None else self._placed.get(node.parent)
            (self._children(parent.inner) if parent else roots).append(placed.outer)
        self.container.root["scene"] = self.container.add("scenes", {"nodes": roots or None})

    def _entry(self, index: int) -> dict[str, Any]:
        entry: dict[str, Any] = self.container.root["nodes"][index]
        return entry

    def _children(self, index: int) -> list[int]:
        children: list[int] = self._entry(index).setdefault("children", [])
        return children

    def _chain(self, poses: list[dict[str, Any]], parent: int | None = None) -> _Placed:
        indices = [self.container.add("nodes", pose) for pose in poses]
        for above, below in itertools.pairwise(indices if parent is None else [parent, *indices]):
            self._children(above).append(below)
        return _Placed(indices[0], indices[-1])

    def add_contents(self) -> None:
        listed = [camera for model in self._models for camera in model.cameras if camera in self._placed]
        for node in dict.fromkeys([*listed, *self._nodes]):  # a model's cameras keep their numbers
            if isinstance(node, Edges | Label):
                self._losses.add("edges and labels", node)
            elif isinstance(node, Drawable):
                self._add_drawable(node)
            elif isinstance(node, Light):
                self._add_light(node)
            elif isinstance(node, Camera) and (entry := gltf_fixtures.camera_entry(node)):
                self._entry(self._placed[node].inner)["camera"] = self.container.add("cameras", entry)
            elif isinstance(node, Camera):
                self._losses.add("cameras that are neither perspective nor orthographic", node)
            elif isinstance(node, Scene) and (node.environment or any(node.ambient or ())):
                self._losses.add("environments and ambient light")
        if self._variants:
            names = [{"name": name} for name in self._variants]
            self.container.extend(self.container.root, _VARIANTS)["variants"] = names

    def _add_light(self, light: Light) -> None:
        index, turn = self._placed[light].inner, gltf_fixtures.aiming_turn(light)
        if turn is not None:
            index = self._chain([{"rotation": turn}], index).inner
        lights = self.container.extend(self.container.root, "KHR_lights_punctual").setdefault("lights", [])
        self.container.extend(self._entry(index), "KHR_lights_punctual")["light"] = len(lights)
        lights.append(gltf_fixtures.light_entry(light))

    def _add_drawable(self, node: Any) -> None:
        geometry, deformer, matrices = node.geometry, node._deformer, node._matrices
        if isinstance(node.material, ShadowCatcher):
            self._losses.add("shadow catchers", node)
            return
        if not geometry.primitive_count or (matrices is not None and not len(matrices)):
            return
        if deformer is not None and not all(joint in self._placed for joint in deformer.nodes):
            self._losses.add("a skin whose joints are not saved, so it is fixed in its pose", node)
            geometry, deformer = deformer(node), None
        mesh, origin = self._mesh(node, geometry._arrays, deformer)
        if origin is not None:
            shift = np.eye(4)
            shift[:3, 3] = origin
            matrices = shift[None] if matrices is None else matrices @ shift

        holders = [self._placed[node].inner]
        if origin is None and matrices is not None and (poses := instance_poses(matrices)):
            attributes = {name: self.container.accessor(rows) for name, rows in poses.items()}
            self.container.extend(self._entry(holders[0]), "EXT_mesh_gpu_instancing")["attributes"] = attributes
        elif matrices is not None:
            holders = [self._chain(nested_poses(_posed(matrix)), holders[0]).inner for matrix in matrices]
        for holder in map(self._entry, holders):
            holder["mesh"] = mesh
            if deformer is not None and deformer._skin is not None and deformer.nodes:
                holder["skin"] = self._skin(deformer)
            if deformer is not None and deformer._targets and node.morph_weights is not None:
                holder["weights"], self._morphed[node] = node.morph_weights.tolist(), holders

    def _mesh(self, node: Any, arrays: Any, deformer: Deformer | None) -> tuple[int, Any]:
        """Its index, and the origin of its positions. Nodes with the same geometry and materials share one."""
        by_variant: dict[int, Material] = {}
        if node in self._choices:
            model, choice = self._choices[node]
            for number, name in enumerate(model.variants):
                by_variant[self._variants.index(name)] = choice.by_variant.get(number, choice.default)
        needs = needs_of([node.material, *by_variant.values()])
        shape_key = arrays, deformer and (id(deformer._targets), bool(deformer.nodes)), needs
        if shape_key not in self._shapes:
            self._shapes[shape_key] = write_shape(self.container, arrays, deformer, needs)
        shape, key = self._shapes[shape_key], (shape_key, node.material, *by_variant.items())
        if key not in self._meshes:
            primitive = {**shape.primitive, "material": self._surfaces.index_of(node.material, arrays.features)}
            if by_variant:
                self.container.extend(primitive, _VARIANTS)["mappings"] = [
                    {"material": self._surfaces.index_of(material, arrays.features), "variants": [number]}
                    for number, material in by_variant.items()
                ]
            self._meshes[key] = self.container.add("meshes", {"primitives": [primitive]})
        return self._meshes[key], shape.origin

    def _skin(self, deformer: Deformer) -> int:
        assert deformer._skin is not None
        binds = deformer._skin.inverse_binds[: len(deformer.nodes)].copy()
        binds[:, 3] = 0, 0, 0, 1
        key = deformer.nodes, binds.tobytes()
        if key not in self._skins:
            joints: dict[int, None] = {}
            for index in (self._placed[joint].inner for joint in deformer.nodes):
                joints[self._chain([{}], index).inner if index in joints else index] = None  # glTF lists none twice
            entry = {"joints": list(joints), "inverseBindMatrices": self.container.accessor(binds.transpose(0, 2, 1))}
            self._skins[key] = self.container.add("skins", entry)
        return self._skins[key]

    def add_animation(self, animation: Animation) -> None:
        samplers, channels = list[dict[str, Any]](), []
        for (node, name), track in {(each.node, each.property): each for each in animation.tracks}.items():
            if node not in self._placed or (name == "weights" and node not in self._morphed):
                self._losses.add("tracks of what is not saved", animation)
                continue
            outer, inner = self._placed[node]
            path = "translation" if name == "position" else name
            for target in self._morphed[node] if name == "weights" else [inner if name == "scale" else outer]:
                channels.append({"sampler": len(samplers), "target": {"node": target, "path": path}})
            samplers.append(gltf_fixtures.sampler_entry(self.container, track))
        if channels:
            self.container.add("animations", {"name": animation.name, "samplers": samplers, "channels": channels})


def _posed(matrix: Any) -> Transform:
    node = Transform()
    node.matrix = matrix
    return node


def _inheriting(node: Transform) -> Transform:
    """Or a stand-in with the pose that puts it in the same place under its parent's scale, as glTF always does."""
    if node.inherit_scale or isinstance(node, (Camera, Light)) or node.parent is None or node.parent.is_singular:
        return node
    return _posed(np.linalg.solve(node.parent.world_matrix, node.world_matrix))


def _share_a_branch(root: Transform, node: Transform) -> bool:
    """Whether all the joints of the node's skin are under one child of the root. glTF wants one ancestor."""
    branches = set()
    for joint in getattr(getattr(node, "_deformer", None), "nodes", ()):
        while joint.parent is not None and joint.parent is not root:
            joint = joint.parent
        branches.add(joint)
    return len(branches) < 2 and root not in branches
