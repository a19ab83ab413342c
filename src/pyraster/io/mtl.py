"""Reads the MTL files of an OBJ model. Whatever is wrong in them is a warning, because the model still draws."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from pyraster._color import srgb_to_linear
from pyraster.errors import LoadError
from pyraster.images import material_maps
from pyraster.io.source import Source, read_file, readable
from pyraster.io.texture_files import TextureFiles
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.surfaces import LambertMaterial, PhongMaterial, UnlitMaterial
from pyraster.materials.texture import Texture

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?=\s|$)"
_OPTION = re.compile(
    rf"(?:^|\s)-(?:(o|s|t|mm|bm|boost|texres)((?:\s+{_NUMBER}){{1,3}})"
    r"|(blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+(\S+))",
    re.IGNORECASE,
)
_Built: TypeAlias = UnlitMaterial | LambertMaterial | PhongMaterial | StandardMaterial
_SYNONYMS = {"map_bump": "bump", "map_kn": "norm", "map_norm": "norm", "map_opacity": "map_d"}


@dataclass
class _Definition:
    name: str
    file: Path
    statements: dict[str, tuple[int, str]] = field(default_factory=dict)  # by keyword: the line, and the rest of it


@dataclass(frozen=True)
class _Map:
    name: str
    data: bytes
    options: dict[str, list[str]]

    def numbers(self, option: str, *defaults: float) -> list[float]:
        given = [value for word in self.options.get(option, []) if math.isfinite(value := float(word))]
        return [*given, *defaults[len(given) :]][: len(defaults)]


def library_names(text: str) -> list[str]:
    """What follows `mtllib` is one name that may hold spaces, or several."""
    return [name.strip('"') for name in re.split(r"(?<=\.mtl)\"?\s+", text, flags=re.IGNORECASE)]


def without_comment(text: str) -> str:
    """A # that is part of a word may be part of a name."""
    return re.sub(r"\s#(\s.*|$)", "", text).strip()


def possible_file_names(data: bytes) -> Iterator[str]:
    """Whatever may name a file in a library, also under keywords and after options that are not known here."""
    for _, keyword, rest in _statements(data):
        if keyword != "newmtl" and not keyword.startswith("#") and not re.fullmatch(r"[-+.\deE\s]*", rest):
            for text in {rest, re.sub(r"\s#.*", "", rest)}:
                name = _file_name(text)
                yield name
                if name.startswith("-"):  # an unknown option, whose values end somewhere
                    yield from (name[gap.end() :].strip('"') for gap in re.finditer(r"\s+", name[:256]))


def _statements(data: bytes) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its keyword in lower case, and the rest of it."""
    for number, line in enumerate(re.split(r"\r\n?|\n", data.decode("utf-8-sig", "surrogateescape")), 1):
        keyword, rest = [*line.split(maxsplit=1), "", ""][:2]
        yield number, keyword.lower(), without_comment(rest)


def _file_name(statement: str) -> str:
    return _OPTION.sub("", statement).strip().strip('"')


class Library:
    """Builds only the materials that are used, and reads each image once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._definitions: dict[str, _Definition] = {}
        self._materials: dict[str, _Built | None] = {"": None}
        self._included: set[str] = set()
        self._complete = True
        self._images: dict[Path, bytes] = {}
        self._textures = TextureFiles(source.budget)

    def include(self, text: str) -> None:
        """Takes what follows `mtllib`."""
        for name in library_names(text):
            if name not in self._included:
                self._included.add(name)
                try:
                    self._parse(self._source.find(name))
                except LoadError as error:
                    self._complete = False
                    self._source.warn(f"the material library {error}")

    def _parse(self, path: Path) -> None:
        definition = _Definition("", path)
        for number, keyword, rest in _statements(read_file(path)):
            if keyword == "newmtl":
                definition = _Definition(rest, path)
                if self._definitions.get(rest, definition).file == path:  # the first library that has it wins
                    self._definitions[rest] = definition
            elif rest:
                definition.statements[_SYNONYMS.get(keyword, keyword)] = (number, rest)

    def use_lone_material(self) -> None:
        """For a model that names none, if its libraries leave no choice."""
        if len(self._definitions) == 1:
            self._materials[""] = self._build(*self._definitions.values())

    def material(self, name: str) -> _Built | None:
        if name not in self._materials:
            definition = self._definitions.get(name) or next(
                (value for key, value in self._definitions.items() if key.casefold() == name.casefold()), None
            )
            self._materials[name] = None if definition is None else self._build(definition)
            # Exporters name a placeholder when they write no library at all.
            if definition is None and self._included and self._complete and name.lower() not in ("(null)", "none"):
                self._source.warn(f"the material {name!r} is in none of the material libraries")
        return self._materials[name]

    def _build(self, mtl: _Definition) -> _Built:
        diffuse, alpha, glow = (self._map(mtl, keyword) for keyword in ("map_kd", "map_d", "map_ke"))
        normal = self._map(mtl, "norm") or self._map(mtl, "bump")
        # Black under a map, and Tr 1 for "opaque", are exporters' habits: no one means an invisible result.
        plain = 1.0 if diffuse else 0.8
        color = self._color(mtl, "kd", plain)
        if diffuse and min(color) == max(color):  # the program's default grey, which it does not show under a map
            color = (1, 1, 1)
        emissive = self._color(mtl, "ke", 0)
        transparency = self._number(mtl, "tr", 0, 1)
        options: dict[str, Any] = {
            "name": readable(mtl.name),
            "color": (plain,) * 3 if "map_kd" in mtl.statements and not any(color) else color,
            "opacity": self._number(mtl, "d", 1 - transparency if transparency < 1 else 1, 1),
            "texture": self._texture(material_maps.decode_with_alpha, diffuse, alpha)
            if alpha
            else self._texture(material_maps.decode, diffuse),
            "emissive": (1, 1, 1) if glow and not any(emissive) else emissive,
            "emissive_texture": self._texture(material_maps.decode, glow),
            "normal_texture": self._texture(material_maps.decode_bump, normal, srgb=False),
            "normal_scale": normal.numbers("bm", 1)[0] if normal else 1,
        }
        if mtl.statements.keys() & {"pr", "pm", "map_pr", "map_pm"}:
            metallic, roughness = self._map(mtl, "map_pm"), self._map(mtl, "map_pr")
            return StandardMaterial(
                metallic=1 if metallic else self._number(mtl, "pm", 0, 1),
                roughness=1 if roughness else self._number(mtl, "pr", 0.5, 1),
                metallic_roughness_texture=self._texture(
                    material_maps.decode_metallic_roughness, metallic, roughness, srgb=False
                ),
                **options,
            )
        model = self._number(mtl, "illum", 2, 10)
        if model == 0:
            return UnlitMaterial(**{name: options[name] for name in ("name", "color", "opacity", "texture")})
        specular, shininess = self._color(mtl, "ks", 0), self._number(mtl, "ns", 0, 1000)
        if any(specular) and shininess >= 1 and model >= 2:
            return PhongMaterial(specular=specular, shininess=shininess, **options)
        return LambertMaterial(**options)

    def _numbers(self, mtl: _Definition, keyword: str) -> list[float]:
        if keyword not in mtl.statements:
            return []
        line, text = mtl.statements[keyword]
        words = [word for word in text.partition("#")[0].split() if word.lower() not in ("-halo", "xyz")]
        if words and all(re.fullmatch(_NUMBER, word, re.IGNORECASE) for word in words):
            return [max(float(word), 0) for word in words]
        self._source.warn(f"{mtl.file.name}, line {line}: expected numbers such as 0.5, found {text[:40]!r}")
        return []

    def _number(self, mtl: _Definition, keyword: str, default: float, highest: float) -> float:
        return min([*self._numbers(mtl, keyword), default][0], highest)

    def _color(self, mtl: _Definition, keyword: str, default: float) -> tuple[float, ...]:
        values = self._numbers(mtl, keyword) or [default]
        rgb = np.array(values[:3] if len(values) >= 3 else values[:1] * 3, np.float64)
        if keyword == "ke":  # what is past 1 is a strength, not an sRGB value
            strength = min(max(rgb.max(), 1), 1e6)
            return tuple((srgb_to_linear(np.minimum(rgb / strength, 1)) * strength).tolist())
        return tuple(srgb_to_linear(np.minimum(rgb / (255 if rgb.max() >= 2 else 1), 1)).tolist())

    def _map(self, mtl: _Definition, keyword: str) -> _Map | None:
        if keyword not in mtl.statements:
            return None
        text = mtl.statements[keyword][1]
        options = {(found[1] or found[3]).lower(): (found[2] or found[4]).split() for found in _OPTION.finditer(text)}
        name = _file_name(text)
        try:
            path = self._source.find(name, mtl.file.parent)
            if path not in self._images:
                self._images[path] = read_file(path)
        except LoadError as error:
            self._source.warn(f"the texture {error}")
            return None
        return _Map(readable(name), self._images[path], options)

    def _texture(self, decode: Any, *maps: _Map | None, srgb: bool = True) -> Texture | None:
        """What `decode` makes of the maps' files, placed by the options of the first."""
        first = next((each for each in maps if each), None)
        if first is None:
            return None
        texture = self._textures.of(first.name, decode, *(each.data if each else None for each in maps), srgb=srgb)
        scale, (u, v) = first.numbers("s", 1, 1), first.numbers("o", 0, 0)
        clamped = [word.lower() for word in first.options.get("clamp", [])] == ["on"]
        # The options are written for a v that points up.
        return texture.with_options(wrap="clamp" if clamped else "repeat", scale=scale, offset=(u, 1 - scale[1] - v))
