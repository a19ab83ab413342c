"""Builds the nodes of a 3MF package: one for each item of its build, and one for each component of those."""

from __future__ import annotations

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.archive import Archive
from pyraster.io.instances import spend_on_instances
from pyraster.io.model import Model
from pyraster.io.source import Source
from pyraster.io.three_mf.model_part import ModelPart
from pyraster.io.three_mf.object_meshes import read_meshes
from pyraster.io.three_mf.property_groups import PropertyGroups
from pyraster.io.xml_files import numbers, read_xml
from pyraster.scene.drawables import Mesh
from pyraster.scene.transform import Transform

_UNDERSTOOD = {
    "mesh",
    "components",
    "metadatagroup",
    "metadata",
    "vertices",
    "triangles",
    "trianglesets",
    "alternatives",
}


class _Object(NamedTuple):
    part: ModelPart
    element: Element  # an <object>, or the <build>


def read(source: Source) -> Model:
    return _Builder(source).model()


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source, self._archive = source, Archive(source)
        self._groups = PropertyGroups(source, self._archive)
        self._parts: dict[str, ModelPart | LoadError] = {}
        self._references: dict[Element, list[tuple[Element, _Object]]] = {}
        self._meshes: dict[Element, list[Mesh]] = {}

    def model(self) -> Model:
        main = self._part(self._main_name())
        build = main.root.find("build")
        if build is None or not len(build):
            raise LoadError("it holds nothing to draw: its <build> has no item")
        top, model = _Object(main, build), Model()
        model.up_axis = "z"
        spend_on_instances(self._source.budget, top, self._parts_of)
        waiting: list[tuple[Transform, _Object]] = [(model, top)]
        for parent, owner in waiting:
            for reference, target in self._referenced(owner):
                waiting.append((parent.add(self._node(reference, owner.part, target)), target))
        if not model._draws_anything():  # a slicer's package of G-code keeps only the objects' names
            self._source.lose("its objects have no triangles")
        return model

    def _main_name(self) -> str:
        archive, names = self._archive, []
        if "_rels/.rels" in archive:
            relationships = read_xml(archive.read(archive.find("_rels/.rels")))
            names = [each.get("Target", "") for each in relationships if each.get("Type", "").endswith("/3dmodel")]
        for name in (*names, "3D/3dmodel.model", *archive.names(".model")):
            if name in archive:
                return archive.find(name)
        raise LoadError("the archive holds no 3D model part")

    def _part(self, name: str) -> ModelPart:
        if name not in self._parts:
            try:
                self._parts[name] = ModelPart(self._source, self._archive, name)
            except LoadError as error:
                self._parts[name] = error
        if isinstance(part := self._parts[name], LoadError):
            raise part
        return part

    def _referenced(self, owner: _Object) -> list[tuple[Element, _Object]]:
        """The items or components, each with its object, which may be in another part of the package."""
        if owner.element not in self._references:
            found = self._references[owner.element] = []
            for each in (*owner.element.iterfind("item"), *owner.element.iterfind("components/component")):
                with self._source.forgiving(f"the {each.tag} with objectid {each.get('objectid')}"):
                    path = next((value for key, value in each.items() if key.endswith(":path")), None)
                    part = self._part(self._archive.find(path)) if path else owner.part
                    target = part.resource(each.get("objectid"), "object")
                    if target.get("type") == "other":  # slicers keep modifiers and negative volumes in this way
                        raise LoadError("its type is 'other', which is not built")
                    found.append((each, _Object(part, target)))
        return self._references[owner.element]

    def _parts_of(self, owner: _Object | Mesh) -> list[_Object | Mesh]:
        if isinstance(owner, Mesh):
            return []
        return [*self._meshes_of(owner), *(target for _, target in self._referenced(owner))]

    def _meshes_of(self, owner: _Object) -> list[Mesh]:
        part, element = owner
        if element not in self._meshes:
            self._meshes[element], place = [], f"the object {element.get('name') or element.get('id')!r}"
            if element.tag == "object":
                for tag in {each.tag for each in (*element, *element.iterfind("mesh/*"))} - _UNDERSTOOD:
                    self._source.lose(f"<{tag}> in {place} is left out: only triangles are read")
                with self._source.forgiving(place):
                    self._meshes[element] = read_meshes(self._source, part, self._groups, element, place)
        return self._meshes[element]

    def _node(self, reference: Element, part: ModelPart, target: _Object) -> Transform:
        """An object that is one mesh is that mesh."""
        meshes = [Mesh(mesh.geometry, mesh.material) for mesh in self._meshes_of(target)]
        node = meshes.pop() if len(meshes) == 1 else Transform()
        for mesh in meshes:
            node.add(mesh)
        node.name = target.element.get("name") or None
        if text := reference.get("transform", "").strip():
            with self._source.forgiving(
                f"the transform of the {reference.tag} with objectid {reference.get('objectid')}"
            ):
                matrix = np.vstack([numbers(text, 12).reshape(4, 3).T, (0, 0, 0, 1)])  # the file's is for row vectors
                matrix[:3, 3] *= part.metres
                node.matrix = matrix
        return node
