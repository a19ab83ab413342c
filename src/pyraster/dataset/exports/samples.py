"""A finished dataset, as the exports read it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyraster._files import atomic_write
from pyraster.dataset.coco import category_names
from pyraster.dataset.folder import Folder, encoded


class Source:
    """`names` has the name of each category's id, as in the folder's own COCO file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = Folder(path)
        self.settings = self.folder.settings()
        if "color" not in self.settings.options["outputs"]:
            raise ValueError(f"{self.folder.path} has no images to export: generate it with 'color' among the outputs")
        self.count = self.folder.extent()
        for index in range(self.count):
            if not self.folder.has(index, self.settings):
                raise ValueError(f"sample {index} of {self.folder.path} is missing or damaged: run generate again")
        self.names = category_names(self.folder, self.count, self.settings.categories)
        self._ids = {name: number for number, name in self.names.items()}

    def identity(self) -> dict[str, Any]:
        """What tells this dataset from others, and stays the same when it grows."""
        digest = hashlib.sha256()
        for record in self.records(0, 1):
            digest.update(encoded(record) + (self.folder.path / record["files"]["image"]["path"]).read_bytes())
        return {**self.settings.as_json(), "first_sample": digest.hexdigest()}

    def records(self, first: int = 0, most: int | None = None) -> Iterator[Any]:
        end = self.count if most is None else min(first + most, self.count)
        return map(self.folder.record, range(first, end))

    def labelled(self, record: Any) -> list[tuple[int, Any]]:
        """The objects that have a category, each with that category's id."""
        objects = [each for each in record["objects"] if each["category"] is not None]
        return [(self._ids.get(each["category"], each["category"]), each) for each in objects]

    def copy_images(self, target: Path) -> None:
        """To the same paths within `target`."""
        (target / "images").mkdir(exist_ok=True)
        for record in self.records():
            name = record["files"]["image"]["path"]
            with atomic_write(target / name) as file:
                file.write((self.folder.path / name).read_bytes())
