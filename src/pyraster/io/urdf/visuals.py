"""What a URDF file's links look like: primitives, meshes from other files, and materials."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pyraster._color import srgb_to_linear
from pyraster.errors import LoadError
from pyraster.geometry import shapes
from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import checked
from pyraster.images import material_maps
from pyraster.io.limits import FileLimitError
from pyraster.io.loading import read_model
from pyraster.io.model import Model
from pyraster.io.source import Source, read_file
from pyraster.io.texture_files import TextureFiles
from pyraster.io.urdf import elements
from pyraster.io.urdf.packages import find_file
from pyraster.materials.surfaces import StandardMaterial
from pyraster.materials.texture import Texture
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.drawables import Mesh
from pyraster.scene.lights import Light
from pyraster.scene.transform import Transform

_Y_TO_Z = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])  # URDF's round shapes stand on Z
_NODE_BYTES = 1 << 10  # about what a copy of a node takes
_CAPSULE_BYTES = 1 << 16
_DARKEST_PLACEHOLDER = 0.2  # linear; exporters' own greys are from 0.5 to 1 as sRGB


class Visuals:
    """Each file is read once, however many links show it."""

    def __init__(self, document: Element, source: Source) -> None:
        self._source = source
        self._definitions: dict[str, Element] = {}
        for material in (*document.findall("material"), *document.findall("link/visual/material")):
            if material.get("name") and _is_defined(material):
                self._definitions.setdefault(material.attrib["name"], material)
        self._materials: dict[Element, StandardMaterial | None] = {}
        self._textures = TextureFiles(source.budget)
        self._images: dict[Path, bytes] = {}
        self._files: dict[str, Path | LoadError] = {}
        self._models: dict[Path, Model | LoadError] = {}
        self._capsules: dict[tuple[float, float], Geometry] = {}
        self._reported: set[str] = set()

    def add_to(self, links: Mapping[str, Transform], definitions: Mapping[str, Element]) -> None:
        tag, other = ("collision", "visual") if self._source.collision else ("visual", "collision")
        for name, link in definitions.items():
            for element in link.findall(tag):
                with self._left_out_if_broken(f"a <{tag}> of link {name!r}"):
                    if (node := self._node(element)) is not None:
                        links[name].add(node)
        tags = {child.tag for link in definitions.values() for child in link}
        if tag not in tags and other in tags:
            advice = "collision=True (--collision) draws" if other == "collision" else "the default is to draw"
            self._source.warn(f"no link has a <{tag}>; {advice} the <{other}> shapes that they have")

    @contextlib.contextmanager
    def _left_out_if_broken(self, what: str) -> Iterator[None]:
        """One cause gets one warning, though it may cost several links a part."""
        try:
            yield
        except FileLimitError:
            raise
        except (LoadError, ValueError) as error:
            if str(error) not in self._reported:
                self._reported.add(str(error))
                self._source.warn(f"{what} is left out: {error}")

    def _node(self, visual: Element) -> Transform | None:
        shape = visual.find("geometry/*")
        if shape is None:
            raise LoadError("it has no shape in a <geometry>")
        material = self._material(visual.find("material"))
        node: Transform
        if shape.tag == "mesh":
            scale = elements.numbers(shape, "scale", 3, 1, default=[1])
            node = Transform(scale=scale * (3 // len(scale)))
            node.add(self._mesh(shape.get("filename", ""), material))
        else:
            geometry, scale = self._primitive(shape)
            if scale.count(0) > 1:  # a way to write a link that has nothing to show
                return None
            node = Mesh(geometry, material, scale=scale)
        node.name = visual.get("name") or None
        elements.place(node, visual)
        return node

    def _primitive(self, shape: Element) -> tuple[Geometry, list[float]]:
        """A geometry, and its scale along each axis."""
        kind = shape.tag.removeprefix("drake:")
        if kind == "box":
            return _unit_shape(kind), list(map(abs, elements.numbers(shape, "size", 3)))
        if kind not in ("sphere", "cylinder", "capsule"):
            raise LoadError(f"<{shape.tag}> is not a box, cylinder, sphere, capsule or mesh")
        radius = abs(elements.number(shape, "radius"))
        length = radius if kind == "sphere" else abs(elements.number(shape, "length"))
        if kind != "capsule" or not radius:
            return _unit_shape("sphere" if kind == "capsule" else kind), [radius, radius, length]
        if (radius, length) not in self._capsules:
            self._source.budget.spend("a capsule", _CAPSULE_BYTES)
            self._capsules[radius, length] = shapes.capsule(radius, length).transformed(_Y_TO_Z)
        return self._capsules[radius, length], [1, 1, 1]

    def _find(self, reference: str) -> Path:
        if reference not in self._files:
            try:
                self._files[reference] = find_file(self._source, reference)
            except LoadError as error:
                self._files[reference] = error
        if isinstance(found := self._files[reference], LoadError):
            raise LoadError(str(found))
        return found

    def _mesh(self, reference: str, material: StandardMaterial | None) -> Model:
        if not reference.strip():
            raise LoadError("its <mesh> has no filename")
        path = self._find(reference)
        real = path.resolve()
        if real not in self._models:
            self._models[real] = self._read_mesh(path)
        if isinstance(original := self._models[real], LoadError):
            raise type(original)(f"{path.name}: {original}")
        self._source.budget.spend(f"a copy of {path.name!r}", _NODE_BYTES * len(list(original.traverse())))
        model = original.copy()
        if material is not None:
            _paint(model, material, is_stl=path.suffix.lower() == ".stl")
        return model

    def _read_mesh(self, path: Path) -> Model | LoadError:
        try:
            with path.open("rb") as file:
                model = read_model(inner := self._source.for_part(file, path), path.suffix[1:].lower())
        except LoadError as error:
            return error
        except (OSError, EOFError, ValueError) as error:
            return LoadError(getattr(error, "strerror", None) or error)
        for message in inner.warnings:
            self._source.warn(f"{path.name}: {message}")
        # Modelling programs export their own lamp and camera with each part.
        for node in list(model.traverse()):
            if isinstance(node, (Light, Camera)) and node.parent is not None:
                for child in node.children:
                    node.parent.attach(child)
                node.parent.remove(node)
        model.name, model.cameras, model.animations = path.name, [], []
        return model

    def _material(self, element: Element | None) -> StandardMaterial | None:
        """A name that nothing defines is common, and means no material."""
        if element is not None and not _is_defined(element):
            element = self._definitions.get(element.get("name", ""))
        if element is None:
            return None
        if element not in self._materials:
            name, color, texture = element.get("name") or None, None, None
            with self._left_out_if_broken(f"the colour of material {name!r}"):
                color = _color(element.find("color"))
            with self._left_out_if_broken(f"the texture of material {name!r}"):
                texture = self._texture(element.find("texture"))
            is_usable = color is not None or texture is not None
            self._materials[element] = (
                StandardMaterial(color or "white", texture=texture, name=name) if is_usable else None
            )
        return self._materials[element]

    def _texture(self, element: Element | None) -> Texture | None:
        if element is None or not element.get("filename"):
            return None
        path = self._find(element.attrib["filename"])
        if (real := path.resolve()) not in self._images:
            self._images[real] = read_file(path)
        return self._textures.of(path.name, material_maps.decode, self._images[real])


def _is_defined(material: Element) -> bool:
    return material.find("color") is not None or material.find("texture") is not None


def _color(element: Element | None) -> tuple[float, ...] | None:
    """Linear, from sRGB. Some exporters write bytes."""
    if element is None:
        return None
    values = np.array([*elements.numbers(element, "rgba", 4, 3), 1][:4], np.float64)
    rgb = values[:3] / (255 if values[:3].max() >= 2 else 1)
    return (*srgb_to_linear(rgb.clip(0, 1)).tolist(), float(np.clip(values[3] / (255 if values[3] >= 2 else 1), 0, 1)))


@functools.cache
def _unit_arrays(kind: str) -> Geometry:
    return shapes.box() if kind == "box" else getattr(shapes, kind)().transformed(_Y_TO_Z)


def _unit_shape(kind: str) -> Geometry:
    """A geometry of its own, so that updating it changes no other, though they share their arrays until then."""
    return Geometry._of(_unit_arrays(kind)._arrays)


def _paint(model: Model, material: StandardMaterial, *, is_stl: bool) -> None:
    """Gives the material to a mesh file that has no look of its own."""
    meshes = [node for node in model.traverse() if isinstance(node, Mesh)]
    if is_stl:  # CAD programs write their own colour into these
        for mesh in meshes:
            if mesh.geometry.face_colors is not None:
                mesh.geometry = Geometry._of(checked(3, {"face_colors": None}, mesh.geometry._arrays))
    elif len({getattr(mesh.material, "color", None) for mesh in meshes}) > 1 or not all(map(_is_plain, meshes)):
        return
    model.set_material(material)


def _is_plain(mesh: Mesh) -> bool:
    """Whether it has only the light grey that readers and exporters give to what has no material."""
    red, green, blue, _ = getattr(mesh.material, "color", (0, 0, 0, 0))
    is_grey = math.isclose(red, green) and math.isclose(red, blue) and red >= _DARKEST_PLACEHOLDER
    return is_grey and not mesh.geometry._arrays.features.color_width and not list(mesh.material._textures())
