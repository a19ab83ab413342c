"""One XML part of a 3MF package. Its vertices and triangles go straight into arrays: elements would take gigabytes."""

from __future__ import annotations

from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.archive import Archive
from pyraster.io.array_cleaning import Array
from pyraster.io.source import Source
from pyraster.io.three_mf.row_collector import COLUMNS, RowCollector
from pyraster.io.xml_files import ELEMENT_BYTES, xml_parser

_METRES = {"micron": 1e-6, "millimeter": 1e-3, "centimeter": 1e-2, "inch": 0.0254, "foot": 0.3048, "meter": 1.0}


class ModelPart:
    def __init__(self, source: Source, archive: Archive, name: str) -> None:
        self.name, data = name, archive.read(name)
        collector = RowCollector(lambda: source.budget.spend("parsing its XML", ELEMENT_BYTES))
        with xml_parser() as parser:
            parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
            parser.Parse(data.lstrip(), True)
        self._rows = {key: column.take(np.float64) for key, column in collector.rows.items()}
        if collector.is_painted:
            source.warn("the colours that were painted in a slicer are left out")
        document = collector.document
        if not len(document) or document[0].tag != "model":
            raise LoadError(f"{name!r} holds no <model>")
        self.root = document[0]
        self._resources = {each.get("id", "").strip(): each for each in reversed(self.root.findall("resources/*"))}
        unit = self.root.get("unit", "millimeter")
        self.metres = _METRES.get(unit.lower().removesuffix("s"), 1e-3)
        if unit.lower().removesuffix("s") not in _METRES:
            source.warn(f"the unit {unit!r} is unknown, and is taken for a millimetre")

    def rows(self, parent: Element | None, tag: str) -> Array:
        """A row for each such child, with NaN for an attribute that is absent or is no number."""
        values = np.empty(0) if parent is None else self._rows.get((parent, tag), np.empty(0))
        return values.reshape(-1, len(COLUMNS[tag]))

    def resource(self, number: str | int | None, *tags: str) -> Element:
        found = self._resources.get(str(number).strip())
        if found is None or found.tag not in tags:
            raise LoadError(f"there is no <{tags[0]}> with the id {number}")
        return found


def integers(values: Array, absent: Array | int = -1) -> Array:
    """Int32, with `absent` for NaN and -1 for any other number that can be no index."""
    return np.where(np.isnan(values), absent, np.where((values >= 0) & (values < 2**31), values, -1)).astype(np.int32)
