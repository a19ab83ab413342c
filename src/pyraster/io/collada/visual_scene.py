"""Builds the nodes of a COLLADA file's scene."""

from __future__ import annotations

import copy
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.geometry.geometry import Geometry
from pyraster.io.collada import controllers
from pyraster.io.collada.common_profile import Effects, Use
from pyraster.io.collada.libraries import Libraries, described, is_double_sided, name_of
from pyraster.io.collada.mesh_elements import PRIMITIVES, Meshes, Part
from pyraster.io.collada.transforms_and_cameras import local_matrix, read_camera
from pyraster.io.instances import spend_on_instances
from pyraster.io.model import Model
from pyraster.io.source import Source
from pyraster.materials.base import Material
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.deformer import Deformer, Skin
from pyraster.scene.drawables import Lines, Mesh
from pyraster.scene.transform import Transform

_UP_AXES = {"X_UP": "x", "Z_UP": "z"}


class _Skinned(NamedTuple):
    instance: Element
    skin: Element
    shapes: list[tuple[Mesh | Lines, Part]]


def read(source: Source) -> Model:
    return _Builder(Libraries(source)).model()


class _Builder:
    def __init__(self, libraries: Libraries) -> None:
        self._libraries, self._source = libraries, libraries.source
        self._meshes, self._effects = Meshes(libraries), Effects(libraries)
        self._model = Model()
        self._nodes: dict[Element, Transform] = {}
        self._skinned: list[_Skinned] = []
        self._skins: dict[Element, Skin] = {}
        self._has_lights = False

    def model(self) -> Model:
        root, model, scene = self._libraries.root, self._model, self._scene()
        model.up_axis = _UP_AXES.get(root.findtext("asset/up_axis", "").strip().upper(), "y")
        spend_on_instances(self._source.budget, scene, self._parts_of)
        waiting: list[tuple[Transform, Element]] = [(model, scene)]
        for parent, element in waiting:
            for child in self._children(element):
                self._nodes[child] = parent.add(self._node(child))
                waiting.append((self._nodes[child], child))
        for skinned in self._skinned:
            with self._source.forgiving(f"the skin of {described(skinned.instance)}, which is drawn in its bind pose,"):
                self._attach_skin(skinned)
        if self._has_lights and not self._source.is_part:
            self._source.warn("its lights are left out, because COLLADA gives their brightness no unit")
        if root.find("library_animations//channel") is not None and not self._source.is_part:
            self._source.warn("its animations are left out")
        if len({each.get("meter", "1") for each in root.iterfind(".//asset/unit")}) > 1:
            self._source.warn("its parts have units of their own, and all are read in the file's")
        return model

    def _scene(self) -> Element:
        """The one that is asked for, or the default one, or the first. Without any, every geometry is drawn."""
        root, number = self._libraries.root, self._source.scene
        scenes = root.findall("library_visual_scenes/visual_scene")
        if number is not None and number >= max(len(scenes), 1):
            raise LoadError(f"scene={number} is asked for, but it has only {len(scenes)}")
        if scenes:
            instance = root.find("scene/instance_visual_scene") if number is None else None
            default = None if instance is None else self._libraries.lookup(instance.get("url"), "visual_scene")
            return scenes[number or 0] if default is None else default
        scene = Element("visual_scene")
        for geometry in root.iterfind("library_geometries/geometry[@id]"):
            scene.append(node := Element("node"))
            node.append(Element("instance_geometry", url=geometry.attrib["id"]))
        return scene

    def _children(self, node: Element) -> list[Element]:
        children = []
        for each in node:
            if each.tag == "node":
                children.append(each)
            elif each.tag == "instance_node":
                with self._source.forgiving(described(each)):
                    children.append(self._libraries.follow(each.get("url"), "node"))
        return children

    def _parts_of(self, element: Element) -> list[Element]:
        """Whatever becomes a node directly under that of `element`."""
        if element.tag in ("instance_geometry", "instance_controller"):
            with self._source.forgiving(described(element)):
                return [controllers.controlled(self._libraries, element.get("url")).geometry]
        if element.tag == "geometry":
            return [each for each in element.iterfind("mesh/*") if each.tag in PRIMITIVES]
        return [*self._children(element), *(each for each in element if each.tag.startswith("instance_"))]

    def _node(self, element: Element) -> Transform:
        """A node that holds one thing is that thing; but a camera would keep scale from its children."""
        contents: list[Transform] = []
        for instance in element:
            with self._source.forgiving(described(instance)):
                contents += self._contents(instance)
        if len(contents) == 1 and not (isinstance(contents[0], Camera) and self._children(element)):
            node = contents[0]
        else:
            node = Transform()
            for content in contents:
                node.add(content)
        node.name = name_of(element) or node.name
        with self._source.forgiving(f"the transform of {described(element)}"):
            node.matrix = local_matrix(element, self._libraries.metres)
        return node

    def _contents(self, instance: Element) -> list[Transform]:
        if instance.tag in ("instance_geometry", "instance_controller"):
            return [*self._shapes(instance)]
        if instance.tag == "instance_camera":
            element = self._libraries.follow(instance.get("url"), "camera")
            camera = read_camera(element, self._libraries.metres)
            camera.name = name_of(element)
            self._model.cameras.append(camera)
            return [camera]
        self._has_lights |= instance.tag == "instance_light"
        return []

    def _shapes(self, instance: Element) -> list[Mesh | Lines]:
        element, skin = controllers.controlled(self._libraries, instance.get("url"))
        bindings = {each.get("symbol"): each for each in reversed(list(instance.iter("instance_material")))}
        shapes = []
        for part in self._meshes.parts(element):
            geometry = part.geometry
            if skin is not None:
                self._source.budget.spend("skinning a mesh", 64 * geometry.vertex_count)
                geometry = geometry.transformed(controllers.bind_shape(self._libraries, skin))
            material = self._material(part, bindings, element)
            if geometry.colors is not None and getattr(material, "texture", None) is not None:
                geometry = _without_colors(geometry)  # editors store both, and show the texture
            shape = Mesh(geometry, material) if geometry._corners == 3 else Lines(geometry, material=material)
            shape.name = name_of(element)
            shapes.append((shape, part))
        if skin is not None:
            self._skinned.append(_Skinned(instance, skin, shapes))
        return [shape for shape, _ in shapes]

    def _material(self, part: Part, bindings: dict[str | None, Element], geometry: Element) -> Material | None:
        """Some exporters bind nothing and name the material itself, and some bind one that nothing names."""
        binding = next(iter(bindings.values())) if len(bindings) == 1 else None
        if part.symbol in bindings or (material := self._libraries.lookup(part.symbol, "material")) is None:
            binding = bindings.get(part.symbol, binding)
            if binding is None:
                return None
            material = self._libraries.lookup(binding.get("target"), "material")
            if material is None:
                self._source.warn(f"the material {binding.get('target')!r} is not in the file")
                return None
        inputs = [] if binding is None or part.second_uv_set is None else binding.findall("bind_vertex_input")
        second_uvs = frozenset(
            each.get("semantic", "") for each in inputs if each.get("input_set") == part.second_uv_set
        )
        both = any(map(is_double_sided, (*geometry.iterfind("extra"), *geometry.iterfind("mesh/extra"))))
        use = Use(second_uvs, part.geometry.colors is not None, both, part.geometry._corners == 2)
        return self._effects.material(material, use)

    def _attach_skin(self, skinned: _Skinned) -> None:
        libraries = self._libraries
        named = (libraries.lookup(each.text, "node") for each in skinned.instance.iterfind("skeleton"))
        joints = controllers.joints_of(
            libraries, skinned.skin, [each for each in named if each is not None], self._nodes
        )
        if skinned.skin not in self._skins:
            self._skins[skinned.skin] = controllers.read_skin(libraries, skinned.skin, len(joints))
        skin = self._skins[skinned.skin]
        if any(np.max(part.vertices) >= len(skin.joints) for _, part in skinned.shapes):
            raise LoadError(f"it has weights for only {len(skin.joints)} vertices")
        for shape, part in skinned.shapes:
            own = skin._replace(joints=skin.joints[part.vertices], weights=skin.weights[part.vertices])
            shape._deformer = Deformer(len(part.vertices), [], own, joints)


def _without_colors(geometry: Geometry) -> Geometry:
    other = copy.copy(geometry)
    other.update(colors=None)
    return other
