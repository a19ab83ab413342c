"""Converts trimesh's meshes, point clouds, paths and scenes."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from pyraster._color import decode_bytes
from pyraster.geometry.geometry import Geometry
from pyraster.io import wires
from pyraster.io.array_cleaning import Array, flipped, narrowed, usable_normals
from pyraster.io.model import Model
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.texture import Texture
from pyraster.scene.drawables import Lines, Mesh
from pyraster.scene.transform import Transform


def from_trimesh(mesh_or_scene: Any) -> Model:
    """Converts a trimesh `Trimesh`, `PointCloud`, `Path` or `Scene`, with its hierarchy, colours and textures.

    A mesh is shaded flat unless it came with vertex normals, or its `vertex_normals` have been read.
    """
    converter = _Converter()
    if not hasattr(mesh_or_scene, "graph"):
        return Model._of([converter.node(mesh_or_scene)])
    model, forest = Model(name=str(mesh_or_scene.graph.base_frame)), mesh_or_scene.graph.transforms
    pending: list[tuple[Transform, Any]] = [(model, mesh_or_scene.graph.base_frame)]
    children, seen = forest.children, set()
    for parent, frame in pending:
        for name in children.get(frame, []):
            if name in seen:
                raise ValueError(f"mesh_or_scene must be a tree, but reaches the node {name!r} twice")
            seen.add(name)
            geometry = mesh_or_scene.geometry.get(forest.node_data[name].get("geometry"))
            node = parent.add(Transform() if geometry is None else converter.node(geometry))
            node.name, node.matrix = str(name), forest.edge_data[frame, name].get("matrix", np.eye(4))
            pending.append((node, name))
    own = mesh_or_scene.geometry.get(forest.node_data.get(mesh_or_scene.graph.base_frame, {}).get("geometry"))
    if own is not None:
        model.add(converter.node(own)).name = str(mesh_or_scene.graph.base_frame)
    return model


class _Converter:
    """What trimesh shares between nodes stays shared."""

    def __init__(self) -> None:
        self._nodes: dict[int, Transform] = {}
        self._textures: dict[tuple[int, bool], Texture] = {}

    def node(self, item: Any) -> Transform:
        if id(item) not in self._nodes:
            self._nodes[id(item)] = self._convert(item)
        return self._nodes[id(item)].copy()

    def _convert(self, item: Any) -> Transform:
        if not hasattr(item, "vertices"):
            raise TypeError(
                f"mesh_or_scene must be a trimesh Trimesh, PointCloud, Path or Scene, got {type(item).__name__}"
            )
        positions = narrowed(np.asarray(item.vertices, np.float64))
        if hasattr(item, "faces"):
            return self._mesh(item, positions)
        if hasattr(item, "entities"):
            return _lines(item)
        colors = np.asarray(item.colors, np.uint8)
        return wires.points(positions, colors if len(colors) == len(positions) > 0 else None)

    def _mesh(self, mesh: Any, positions: Array) -> Transform:
        visual, arrays, material = mesh.visual, dict[str, Any](), None
        if "vertex_normals" in mesh._cache:  # asking for them would make trimesh smooth every edge
            arrays["normals"] = usable_normals(np.asarray(mesh.vertex_normals))
        if visual.kind == "vertex":
            arrays["colors"] = np.asarray(visual.vertex_colors, np.uint8)
            if "from_gltf_primitive" in mesh.metadata or getattr(mesh.source, "file_type", None) in ("gltf", "glb"):
                arrays["colors"] = arrays["colors"] / 255  # COLOR_0 is linear, though it has been made bytes
        elif visual.kind == "face":
            arrays["face_colors"] = np.asarray(visual.face_colors, np.uint8)
        elif visual.kind == "texture":
            if visual.uv is not None and len(visual.uv) == len(positions):
                arrays["uvs"] = flipped(np.asarray(visual.uv)[:, :2])
            if "color" in visual.vertex_attributes:  # glTF's COLOR_0, which is linear
                colors = np.asarray(visual.vertex_attributes["color"])
                arrays["colors"] = colors / np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else colors
            if hasattr(visual.material, "materials"):
                return self._by_material(mesh, positions, arrays)
            material = self._material(visual.material)
        return Mesh(Geometry(positions, np.asarray(mesh.faces), **arrays), material)

    def _by_material(self, mesh: Any, positions: Array, arrays: dict[str, Any]) -> Transform:
        """A mesh for each part of a MultiMaterial."""
        materials, faces, group = mesh.visual.material.materials, np.asarray(mesh.faces), Transform()
        numbers = np.zeros(len(faces), int) if mesh.visual.face_materials is None else mesh.visual.face_materials
        for number in np.unique(numbers):
            material = self._material(materials[number]) if 0 <= number < len(materials) else None
            group.add(Mesh(Geometry(positions, faces[np.equal(numbers, number)], **arrays), material))
        return group

    def _material(self, material: Any) -> StandardMaterial | None:
        if hasattr(material, "diffuse"):
            # trimesh fills in a grey of its own where a texture came with no colour.
            tinted = material.image is None or tuple(material.diffuse) != (102, 102, 102, 255)
            color = decode_bytes(np.array(material.diffuse, np.uint8)) if tinted else "white"
            return StandardMaterial(color, texture=self._texture(material.image, srgb=True))
        if not hasattr(material, "baseColorFactor"):
            return None

        def factor(name: str, default: Any) -> Any:
            return default if getattr(material, name) is None else getattr(material, name)

        mode = factor("alphaMode", "OPAQUE")
        return StandardMaterial(
            np.divide(factor("baseColorFactor", [255] * 4), 255),  # glTF's linear factor, stored in bytes
            texture=self._texture(material.baseColorTexture, srgb=True),
            metallic=factor("metallicFactor", 1),
            roughness=factor("roughnessFactor", 1),
            metallic_roughness_texture=self._texture(material.metallicRoughnessTexture, srgb=False),
            normal_texture=self._texture(material.normalTexture, srgb=False),
            occlusion_texture=self._texture(material.occlusionTexture, srgb=False),
            emissive=np.asarray(factor("emissiveFactor", (0, 0, 0)), np.float64),
            emissive_texture=self._texture(material.emissiveTexture, srgb=True),
            side="both" if material.doubleSided else "front",
            alpha_mode=mode.lower(),
            alpha_cutoff=factor("alphaCutoff", 0.5) if mode == "MASK" else None,
        )

    def _texture(self, image: Any, *, srgb: bool) -> Texture | None:
        if image is not None and (id(image), srgb) not in self._textures:
            self._textures[id(image), srgb] = Texture(image, srgb=srgb)
        return self._textures.get((id(image), srgb))


def _lines(path: Any) -> Lines:
    curves = [entity.discrete(path.vertices) for entity in path.entities]
    ends = [np.repeat(curve, 2, axis=0)[1:-1] for curve in curves]
    positions = np.zeros((sum(map(len, ends)), 3))
    positions[:, : path.vertices.shape[1]] = np.reshape(list(itertools.chain(*ends)), (-1, path.vertices.shape[1]))
    colors = None if path.colors is None else np.repeat(np.uint8(path.colors), list(map(len, ends)), axis=0)
    return wires.lines(narrowed(positions), None, colors)
