"""Builds the nodes of a glTF scene."""

from __future__ import annotations

import numpy as np

from pyraster.io.array_cleaning import Array
from pyraster.io.gltf.accessors import Accessors
from pyraster.io.gltf.animations import read_animation
from pyraster.io.gltf.cameras_and_lights import read_camera, read_light
from pyraster.io.gltf.document import Document
from pyraster.io.gltf.entry import Entry
from pyraster.io.gltf.hierarchy import Hierarchy
from pyraster.io.gltf.materials import Materials
from pyraster.io.gltf.primitives import Primitive, read_primitive
from pyraster.io.gltf.size import check_size
from pyraster.io.model import MaterialChoice, Model
from pyraster.io.source import Source
from pyraster.materials.base import Material
from pyraster.materials.standard import StandardMaterial
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.deformer import Deformer, Skin
from pyraster.scene.drawables import InstancedMesh, Lines, Mesh, Points
from pyraster.scene.transform import Transform

_REST_POSE = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def read(source: Source) -> Model:
    return _Builder(Document(source)).model(source.scene)


class _Builder:
    def __init__(self, document: Document) -> None:
        self._document, self._hierarchy = document, Hierarchy(document)
        self._forgiving = document.source.forgiving
        self._accessors, self._materials = Accessors(document), Materials(document)
        self._primitives: dict[Entry, list[Primitive]] = {}
        self._nodes: dict[Entry, Transform] = {}
        self._morphed: dict[Entry, list[Transform]] = {}
        self._skinned: list[tuple[Transform, Deformer, list[Entry]]] = []
        self._cameras: list[tuple[int, Camera]] = []
        self._choices: list[MaterialChoice] = []

    def model(self, scene: int | None) -> Model:
        hierarchy, nodes, document = self._hierarchy, self._nodes, self._document
        roots = hierarchy.scene_roots(scene)
        entries = hierarchy.below(roots)
        check_size(document, entries)
        for entry in entries:
            nodes[entry] = self._node(entry, self._contents(entry))
        # A skeleton that the scene forgets to list still moves its meshes.
        strays = {hierarchy.root_of(joint): 0 for *_, joints in self._skinned for joint in joints if joint not in nodes}
        for entry in hierarchy.below(strays):
            nodes[entry] = self._node(entry, [])
        for entry in reversed(nodes):  # from the leaves up, so that no addition has ancestors to check
            for child in hierarchy.children[entry]:
                nodes[entry].add(nodes[child])
        for node, deformer, joints in self._skinned:
            node._deformer = deformer.with_nodes([nodes[joint] for joint in joints])  # type: ignore[attr-defined]

        model = Model._of(nodes[root] for root in [*roots, *strays])
        model._variants, model._choices = tuple(self._materials.variants), tuple(self._choices)
        model.cameras = [camera for _, camera in sorted(self._cameras, key=lambda pair: pair[0])]
        for entry in document.table("animations"):
            with self._forgiving(entry.place):
                model.animations.append(read_animation(entry, document, self._accessors, nodes, self._morphed))
        for node, _, joints in self._skinned:
            if joints and not node.children and node.is_singular:  # only its joints place a skinned mesh
                model.add(node).matrix = np.eye(4)
        return model

    def _node(self, entry: Entry, contents: list[Transform]) -> Transform:
        """A node that holds one thing is that thing; but a camera or light would keep scale from its children."""
        if len(contents) == 1 and ("mesh" in entry or not self._hierarchy.children[entry]):
            node = contents[0]
        else:
            node = Transform()
            for content in contents:
                node.add(content)
        node.name = entry.name or node.name
        with entry.blamed():
            if "matrix" in entry:
                node.matrix = np.reshape(entry.numbers("matrix", *[0] * 16), (4, 4)).T
            for key, ours in (("translation", "position"), ("rotation", "rotation"), ("scale", "scale")):
                if key in entry:
                    setattr(node, ours, entry.numbers(key, *_REST_POSE[key.upper()]))
        if visibility := entry.extension("KHR_node_visibility"):
            node.visible = visibility.flag("visible", True)
        return node

    def _contents(self, entry: Entry) -> list[Transform]:
        contents, document = list[Transform](), self._document
        if "mesh" in entry:
            with self._forgiving(f"the mesh of {entry.place}"), entry.blamed():
                primitives, matrices = self._mesh(entry), self._instances(entry)
                contents += [self._drawable(entry, primitive, matrices) for primitive in primitives]
        if "camera" in entry:
            with self._forgiving("a camera"):
                camera = read_camera(document.follow(entry, "camera", "cameras"))
                self._cameras.append((entry.integer("camera"), camera))
                contents.append(camera)
        if "extensions" in entry:
            with self._forgiving("a light"):
                if light := entry.extension("KHR_lights_punctual"):
                    contents.append(read_light(document.follow(light, "light", "lights")))
        return contents

    def _mesh(self, node: Entry) -> list[Primitive]:
        mesh = self._document.follow(node, "mesh", "meshes")
        if mesh not in self._primitives:
            self._primitives[mesh] = primitives = []
            for entry in mesh.children("primitives"):
                with self._forgiving(entry.place):
                    if "POSITION" in entry.child("attributes"):
                        primitives.append(read_primitive(entry, self._document, self._accessors))
        return self._primitives[mesh]

    def _drawable(self, entry: Entry, primitive: Primitive, matrices: Array | None) -> Transform:
        geometry, mesh = primitive.geometry, self._document.follow(entry, "mesh", "meshes")
        is_lit = geometry._corners == 3 or geometry._arrays.features.has_normals
        material = self._materials.of(primitive.entry, lit=is_lit)
        if _needs_tangents(material) and not geometry._arrays.features.has_tangents:
            geometry.update(tangents="mikktspace")
        node: Mesh | InstancedMesh | Lines | Points
        if geometry._corners < 3:
            own = material if "material" in primitive.entry else None  # glTF's default is white, which white would hide
            node = (Points if geometry._corners == 1 else Lines)(geometry, material=own)
            node._matrices = matrices
        else:
            node = Mesh(geometry, material) if matrices is None else InstancedMesh(geometry, material, matrices)
        node.name = mesh.name
        if by_variant := self._materials.by_variant(primitive.entry, lit=is_lit):
            self._choices.append(MaterialChoice(node, node.material, by_variant))
        skin, joints = None, list[Entry]()
        if "skin" in entry:
            with self._forgiving(f"the skin of {entry.place}"):
                skin, joints = self._skin(entry, primitive)
        if primitive.targets or skin:
            node._deformer = deformer = Deformer(geometry.vertex_count, primitive.targets, skin)
            self._skinned.append((node, deformer, joints))
        if primitive.targets:
            node.morph_weights = rest = [0] * len(primitive.targets)
            with self._forgiving("a list of weights"):
                node.morph_weights = entry.numbers("weights", *mesh.numbers("weights", *rest))
            self._morphed.setdefault(entry, []).append(node)
        return node

    def _skin(self, node: Entry, primitive: Primitive) -> tuple[Skin | None, list[Entry]]:
        if primitive.influences is None:
            return None, []
        entry = self._document.follow(node, "skin", "skins")
        joints, (numbers, weights) = self._hierarchy.listed(entry, "joints"), primitive.influences
        if numbers.max(initial=0) >= min(len(joints), 1 << 16):
            raise primitive.entry.error(f"it uses joint {numbers.max(initial=0)}, but {entry.place} has {len(joints)}")
        if "inverseBindMatrices" in entry:
            binds = self._accessors.finite(entry, "inverseBindMatrices", "MAT4").reshape(-1, 4, 4).transpose(0, 2, 1)
            if len(binds) < len(joints):
                raise entry.error(f"it has {len(joints)} joints, but only {len(binds)} inverse bind matrices")
        else:
            binds = np.tile(np.eye(4), (len(joints), 1, 1))
        return Skin(numbers.astype(np.uint16, copy=False), weights, binds.astype(np.float64, order="C")), joints

    def _instances(self, node: Entry) -> Array | None:
        extension = node.extension("EXT_mesh_gpu_instancing")
        attributes = extension.child("attributes") if extension else None
        if attributes is None or not any(name in attributes for name in _REST_POSE):
            return None
        parts = {
            name: self._accessors.finite(attributes, name, f"VEC{len(default)}")
            for name, default in _REST_POSE.items()
            if name in attributes
        }
        count = min(map(len, parts.values()))
        if count != max(map(len, parts.values())):
            raise attributes.error("they must all have the same count")
        return _composed(
            *(np.broadcast_to(parts.get(name, rest), (count, len(rest))) for name, rest in _REST_POSE.items())
        )


def _needs_tangents(material: Material | None) -> bool:
    """Not if its map lies otherwise than the first texture coordinates: the shader then follows the map itself."""
    if not isinstance(material, StandardMaterial):
        return False
    texture = material.normal_texture or material.clearcoat_normal_texture
    if texture is None:
        return material.anisotropy > 0
    return texture._uv_set == 0 and texture._rotation == 0 and min(texture._scale) > 0


def _composed(translations: Array, rotations: Array, scales: Array) -> Array:
    """T R S for each row. The quaternions need not be of unit length."""
    x, y, z, w = rotations.T.astype(np.float64)
    s = 2 / np.maximum(x * x + y * y + z * z + w * w, 1e-300)
    columns = [
        (1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)),
        (s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)),
        (s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)),
    ]
    matrices = np.zeros((len(x), 4, 4))
    matrices[:, :3, :3] = np.transpose(columns) * scales[:, None, :]
    matrices[:, :3, 3], matrices[:, 3, 3] = translations, 1
    return matrices
