"""A pyraster scene that follows a pyrender one from frame to frame."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

import pyraster as pr
from pyraster.compat.pyrender._fields import Array
from pyraster.compat.pyrender._look import native_material, surface_of
from pyraster.compat.pyrender.constants import GLTF, RenderFlags
from pyraster.compat.pyrender.light import Light, PointLight, SpotLight
from pyraster.compat.pyrender.node import Node
from pyraster.compat.pyrender.primitive import Primitive
from pyraster.compat.pyrender.scene import Scene

_KNOWN_FLAGS = 2 * RenderFlags.SEG - 1


class Stage:
    """What has not changed since the last update is kept, and nothing else is."""

    def __init__(self, flags: int, is_linear: bool = False) -> None:
        if flags & (RenderFlags.VERTEX_NORMALS | RenderFlags.FACE_NORMALS):
            raise NotImplementedError("VERTEX_NORMALS and FACE_NORMALS are not supported: draw normals as GLTF.LINES")
        if flags & ~_KNOWN_FLAGS:
            raise ValueError(f"flags must be a combination of RenderFlags, got {flags}")
        self.root = pr.Scene(ambient=0)  # the shaders add the ambient light themselves
        self._flags, self._is_linear = flags, is_linear
        self._nodes: dict[Any, Any] = {}
        self._materials: dict[Any, pr.Material] = {}

    def update(self, scene: Scene, point_size: float, ids: Mapping[Node, int] | None = None) -> None:
        """With `ids`, only those nodes are drawn."""
        nodes, materials, worlds = dict[Any, Any](), dict[Any, pr.Material](), dict[Node, Array]()
        drawn, dark, ambient = scene.mesh_nodes, scene._lights_taken_out(), scene.ambient_light.tobytes()
        for node, parent in scene._parents.items():
            world = worlds[node] = node._local() if parent is None else worlds[parent] @ node._local()
            if (light := node.light) and node not in dark:
                key: Any = (
                    node,
                    light.color.tobytes(),
                    *(v for k, v in vars(light).items() if k != "color"),
                    type(light),
                )
                native = nodes[key] = self._nodes.get(key) or _native_light(light, self._flags)
                native.matrix = world
            if not (node in drawn and node.mesh and node.mesh.is_visible and (ids is None or node in ids)):
                continue
            for primitive in node.mesh.primitives:
                geometry, features = primitive._shape
                look = surface_of(primitive.material), features, ambient
                material = materials.get(look)
                if material is None:
                    material = materials[look] = self._materials.get(look) or native_material(
                        primitive.material, features, self._flags, scene.ambient_light, self._is_linear
                    )
                poses = None if primitive.poses is None else primitive.poses.tobytes()
                key = node, geometry, material, poses, point_size
                native = nodes[key] = self._nodes.get(key) or _native_shape(primitive, material, point_size)
                native.matrix = world
                if ids is not None:
                    native.instance_id = ids[node]
        if list(nodes.values()) != list(self._nodes.values()):
            for native in self._nodes.values():
                self.root.remove(native)
            for native in nodes.values():
                self.root.add(native)
        self._nodes, self._materials = nodes, materials


def _native_light(light: Light, flags: int) -> pr.Light:
    color, intensity = light.color, light.intensity / math.pi
    if isinstance(light, SpotLight):
        return pr.SpotLight(
            color,
            intensity,
            range=light.range,
            inner_angle=light.innerConeAngle,
            outer_angle=max(light.outerConeAngle, 1e-6),
            shadows=bool(flags & RenderFlags.SHADOWS_SPOT),
        )
    if isinstance(light, PointLight):
        return pr.PointLight(color, intensity, range=light.range, shadows=bool(flags & RenderFlags.SHADOWS_POINT))
    return pr.DirectionalLight(color, intensity, shadows=bool(flags & RenderFlags.SHADOWS_DIRECTIONAL))


def _native_shape(primitive: Primitive, material: pr.Material, point_size: float) -> pr.Transform:
    geometry, poses = primitive._shape.geometry, primitive.poses
    if primitive.mode >= GLTF.TRIANGLES:
        return pr.Mesh(geometry, material) if poses is None else pr.InstancedMesh(geometry, material, poses)
    group = pr.Transform()
    for pose in [np.eye(4)] if poses is None else poses:
        if primitive.mode == GLTF.POINTS:
            group.add(pr.Points(geometry, material=material, size=point_size)).matrix = pose
        else:
            group.add(pr.Lines(geometry, material=material)).matrix = pose
    return group
