"""A COLLADA document: its elements by id, its arrays of numbers and its image files."""

from __future__ import annotations

import math
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.archive import Archive
from pyraster.io.array_cleaning import Array
from pyraster.io.source import Source
from pyraster.io.xml_files import ELEMENT_BYTES, numbers, read_xml


class Libraries:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._archive = Archive(source) if source.peek(2) == b"PK" else None
        self._member = "" if self._archive is None else _main_member(self._archive)
        data = source.file.read() if self._archive is None else self._archive.read(self._member)
        if self._archive is not None:
            source.budget.spend("parsing its XML", ELEMENT_BYTES * data.count(b"<"))
        self.root = read_xml(data)
        if self.root.tag != "COLLADA":
            raise LoadError(f"its root element is <{self.root.tag}>, not <COLLADA>")
        # Exporters give one id to elements of different kinds. Among those of one kind, the first wins.
        self._by_id = {(each.tag, each.get("id")): each for each in reversed(self.root.findall(".//*[@id]"))}
        self._rows: dict[Element, Array] = {}
        self._arrays: dict[Element, Array] = {}
        self._files: dict[str, bytes] = {}
        self.metres = 1.0  # in the file's unit of length
        with source.forgiving("the unit of length"):
            unit = self.root.find("asset/unit[@meter]")
            metres = 1.0 if unit is None else float(numbers(unit.get("meter"), 1)[0])
            if not 0 < metres < math.inf:
                raise LoadError(f"it is {metres} metres")
            self.metres = metres

    def lookup(self, url: str | None, *tags: str, within: Element | None = None) -> Element | None:
        """The element that `url` names. The children of `within` come first, since merged files repeat their ids."""
        name = (url or "").strip().removeprefix("#")
        near = () if within is None else within
        found = [each for each in near if each.tag in tags and each.get("id") == name]
        found += [self._by_id[tag, key] for key in (name, unquote(name)) for tag in tags if (tag, key) in self._by_id]
        return found[0] if found else None

    def follow(self, url: str | None, *tags: str, within: Element | None = None) -> Element:
        found = self.lookup(url, *tags, within=within)
        if found is None:
            if (url or "").find("#") > 0:
                raise LoadError(f"{url!r} is in another document, which is not read")
            raise LoadError(f"there is no <{tags[0]}> {url!r}")
        return found

    def rows(self, source: Element, width: int) -> Array:
        """The float64 rows of a <source>, which must have at least `width` columns."""
        if source not in self._rows:
            self._rows[source] = self._read_rows(source, width)
        rows = self._rows[source]
        if rows.shape[1] < width:
            raise LoadError(f"{described(source)} has {rows.shape[1]} values in a row, and needs {width}")
        return rows

    def _read_rows(self, source: Element, width: int) -> Array:
        accessor = source.find("technique_common/accessor")
        accessor = Element("accessor") if accessor is None else accessor
        array = source.find("float_array")
        if array is None:
            array = self.follow(accessor.get("source"), "float_array", "int_array")
        if array not in self._arrays:
            self._arrays[array] = numbers(array.text)
        values = self._arrays[array][whole(accessor, "offset", 0) :]
        # A parameter with no name is padding. The counts are often wrong, so the data decides.
        named = [place for place, each in enumerate(accessor.findall("param")) if each.get("name")]
        stride = max(whole(accessor, "stride", max(len(accessor), width)), 1)
        columns = named if width <= len(named) < stride and named[-1] < stride else None
        needed = stride if columns is None else columns[-1] + 1
        if len(values) < needed:
            return np.empty((0, width))
        rows = np.lib.stride_tricks.sliding_window_view(values, needed)[::stride]
        return rows if columns is None else rows[:, columns]

    def image_file(self, image: Element) -> tuple[str, bytes]:
        """A name for messages, and the bytes."""
        if digits := image.findtext("init_from/hex") or image.findtext("data"):
            return described(image), bytes.fromhex("".join(digits.split()))
        uri = (image.findtext("init_from/ref") or image.findtext("init_from") or "").strip()
        if uri not in self._files:
            archive = self._archive
            self._files[uri] = archive.read(archive.find(uri, self._member)) if archive else self.source.read_uri(uri)
        return uri, self._files[uri]


def _main_member(archive: Archive) -> str:
    if "manifest.xml" in archive:
        named = (read_xml(archive.read(archive.find("manifest.xml"))).text or "").strip().partition("#")[0]
        if named in archive:
            return archive.find(named)
    if not (names := archive.names(".dae")):
        raise LoadError("the archive holds no .dae file")
    return names[0]


def name_of(element: Element) -> str | None:
    return element.get("name") or element.get("id") or None


def described(element: Element) -> str:
    name = name_of(element) or element.get("url")
    return f"<{element.tag}>" + (f" {name!r}" if name else "")


def whole(element: Element, attribute: str, default: int) -> int:
    text = element.get(attribute, "").strip()
    if text and not (text.isdecimal() and len(text) < 10):
        raise LoadError(f"the {attribute} of <{element.tag}> must be a whole number, got {text[:40]!r}")
    return int(text) if text else default


def indices(text: str | None) -> Array:
    """Int32, with -1 for a number that can be no index."""
    values = numbers(text)
    return np.where((values >= 0) & (values < 2**31), values, -1).astype(np.int32)


def is_double_sided(element: Element) -> bool:
    """The standard has no word for it, but all programs write the same extension."""
    return any((each.text or "").strip().lower() in ("1", "true") for each in element.iter("double_sided"))
