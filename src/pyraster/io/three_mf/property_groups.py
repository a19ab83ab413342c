"""The groups of colours and texture coordinates that a 3MF triangle's corners choose from."""

from __future__ import annotations

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from pyraster._color import decode_bytes
from pyraster.errors import LoadError
from pyraster.images import material_maps
from pyraster.io.archive import Archive
from pyraster.io.array_cleaning import Array, flipped
from pyraster.io.source import Source
from pyraster.io.texture_files import TextureFiles
from pyraster.io.three_mf.model_part import ModelPart, integers
from pyraster.io.xml_files import numbers
from pyraster.materials.texture import Texture

_SINGLE = ("colorgroup", "basematerials", "compositematerials", "texture2dgroup")
_WRAPS = {"mirror": "mirror", "clamp": "clamp", "none": "clamp"}
_MOST_LAYERS = 6  # each takes varyings of a shader


class Layer(NamedTuple):
    rows: Array  # linear RGBA; or texture coordinates, if there is a texture
    texture: Texture | None = None
    multiplies: bool = False  # or else it covers the layers below by its alpha
    names: tuple[str | None, ...] = ()  # of base materials


class PropertyGroups:
    def __init__(self, source: Source, archive: Archive) -> None:
        self._source, self._archive = source, archive
        self._textures = TextureFiles(source.budget)
        self._files: dict[str, bytes] = {}
        self._layers: dict[Element, Layer] = {}
        self._groups: dict[Element, list[Layer]] = {}

    def layers(self, part: ModelPart, number: int) -> list[Layer]:
        """From the bottom up, each with a row for each of the group's properties."""
        group = part.resource(number, *_SINGLE, "multiproperties")
        if group not in self._groups:
            layers = [self._layer(part, group)] if group.tag in _SINGLE else self._stack(part, group)
            if not layers[0].names and layers[0].texture is None:  # only a material can make an object translucent
                layers[0] = layers[0]._replace(
                    rows=np.column_stack([layers[0].rows[:, :3], np.ones(len(layers[0].rows))])
                )
            self._groups[group] = layers
        return self._groups[group]

    def _stack(self, part: ModelPart, group: Element) -> list[Layer]:
        groups = group.get("pids", "").split()
        if not 0 < len(groups) <= _MOST_LAYERS:
            raise LoadError(f"it has {len(groups)} layers, and from 1 to {_MOST_LAYERS} are read")
        methods = ["mix", *group.get("blendmethods", "").split(), *["mix"] * len(groups)]
        chosen = integers(_table(group, "multi", "pindices", len(groups)))
        layers = []
        for number, method, rows in zip(groups, methods, chosen.T, strict=False):
            layer = self._layer(part, part.resource(number, *_SINGLE))
            check_rows(rows, layer)
            names = tuple(layer.names[row] for row in rows) if layer.names else ()
            layers.append(Layer(layer.rows[rows], layer.texture, method == "multiply", names))
        return layers

    def _layer(self, part: ModelPart, group: Element) -> Layer:
        if group not in self._layers:
            if group.get("displaypropertiesid"):
                self._source.warn("display properties, such as a metallic look, are left out")
            self._layers[group] = self._read_layer(part, group)
        return self._layers[group]

    def _read_layer(self, part: ModelPart, group: Element) -> Layer:
        if group.tag == "colorgroup":
            return Layer(_colors(group, "color", "color"))
        if group.tag == "basematerials":
            colors = _colors(group, "base", "displaycolor")
            colors[:, 3] = colors[:, 3] if colors[:, 3].any() else 1  # programs that know no alpha write zero
            return Layer(colors, names=tuple(each.get("name") or None for each in group.iterfind("base")))
        if group.tag == "compositematerials":
            bases = self._layer(part, part.resource(group.get("matid"), "basematerials"))
            check_rows(used := integers(numbers(group.get("matindices"))), bases)
            self._source.budget.spend("mixing its materials", 48 * len(used) * len(group))
            shares = np.nan_to_num(_table(group, "composite", "values", len(used))).clip(0, 1)
            shares[~shares.any(axis=1)] = 1
            mixed = (shares[:, :, None] * bases.rows[used]).sum(axis=1) / shares.sum(axis=1)[:, None]
            return Layer(mixed.clip(0, 1), names=(None,) * len(mixed))
        uvs, image = flipped(part.rows(group, "tex2coord")), part.resource(group.get("texid"), "texture2d")
        name = self._archive.find(image.get("path", ""), part.name)
        if name not in self._files:
            self._files[name] = self._archive.read(name)
        styles = [image.get(f"tilestyle{axis}", "") for axis in "uv"]
        if "none" in styles and uvs.size and (uvs.min() < 0 or uvs.max() > 1):
            self._source.warn(f"beyond the edge of {name!r}, its last pixels are drawn in place of the object's colour")
        texture = self._textures.of(name, material_maps.decode, self._files[name]).with_options(
            wrap=(_WRAPS.get(styles[0], "repeat"), _WRAPS.get(styles[1], "repeat")),
            filter="nearest" if image.get("filter") == "nearest" else None,
        )
        return Layer(uvs, texture)


def check_rows(rows: Array, layer: Layer) -> None:
    if rows.size and not 0 <= rows.min() <= rows.max() < len(layer.rows):
        wrong = rows.min() if rows.min() < 0 else rows.max()
        raise LoadError(f"it is asked for property {wrong}, but has only {len(layer.rows)}")


def _colors(group: Element, tag: str, attribute: str) -> Array:
    digits = []
    for each in group.iterfind(tag):
        text = each.get(attribute, "").strip()
        if not (found := re.fullmatch(r"#?([0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?)", text)):
            raise LoadError(f"expected a colour such as #3366CC, found {text[:40]!r}")
        digits.append(found[1].ljust(8, "F"))
    return decode_bytes(np.frombuffer(bytes.fromhex("".join(digits)), np.uint8).reshape(-1, 4))


def _table(group: Element, tag: str, attribute: str, width: int) -> Array:
    """The lists in an attribute of the group's children, each cut or filled with zeros to `width`."""
    lists = ((each.get(attribute, "").split() + ["0"] * width)[:width] for each in group.iterfind(tag))
    return numbers(" ".join(word for words in lists for word in words)).reshape(-1, width)
