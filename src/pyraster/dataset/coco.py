"""The COCO file. It is streamed from the samples' records, so memory does not grow with their number."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pyraster._files import atomic_write
from pyraster.dataset.folder import FORMAT, VERSION, Folder, encoded
from pyraster.dataset.masks import runs_of
from pyraster.dataset.settings import listed


def write_annotations(
    folder: Folder, count: int, categories: dict[int, str] | None, path: Path, *, plain_masks: bool = False
) -> None:
    """`plain_masks` gives run lengths as lists, which is the only form of them that `frPyObjects` takes."""
    seen: dict[str | int, None] = {}
    with atomic_write(path) as file:
        file.write(b'{"info":%b,"licenses":[]' % encoded({"description": FORMAT, "version": str(VERSION)}))
        _write_list(file, "images", _images(folder, count, seen))
        names = _numbered(seen) if categories is None else categories
        _write_list(file, "categories", ({**entry, "supercategory": entry["name"]} for entry in listed(names)))
        _write_list(file, "annotations", _annotations(folder, count, names, plain_masks))
        file.write(b"}\n")


def category_names(folder: Folder, count: int, categories: dict[int, str] | None) -> dict[int, str]:
    """By id, as the COCO file has them."""
    if categories is not None:
        return categories
    seen = (each["category"] for index in range(count) for each in folder.record(index)["objects"])
    return _numbered({category: None for category in seen if category is not None})


def _write_list(file: BinaryIO, name: str, entries: Iterable[Any]) -> None:
    file.write(b",\n%b:[" % encoded(name))
    for index, entry in enumerate(entries):
        file.write((b",\n" if index else b"\n") + encoded(entry))
    file.write(b"]")


def _numbered(seen: dict[str | int, None]) -> dict[int, str]:
    """A number is its own id. Names take the others as they first appear, so that more samples change none."""
    free = (number for number in itertools.count(1) if number not in seen)
    return {category if isinstance(category, int) else next(free): str(category) for category in seen}


def _images(folder: Folder, count: int, seen: dict[str | int, None]) -> Iterator[dict[str, Any]]:
    for index in range(count):
        record = folder.record(index)
        seen.update((each["category"], None) for each in record["objects"] if each["category"] is not None)
        file = record["files"].get("image") or record["files"]["arrays"]
        yield {"id": index, "file_name": file["path"], "width": record["width"], "height": record["height"]}


def _annotations(folder: Folder, count: int, names: dict[int, str], plain_masks: bool) -> Iterator[dict[str, Any]]:
    ids = {name: number for number, name in names.items()}
    serial = itertools.count(1)  # COCO's evaluation takes an id of 0 for no match
    for index in range(count):
        record = folder.record(index)
        for each in record["objects"]:
            if each["area"] and each["category"] is not None:
                counts = runs_of(each["mask"]) if plain_masks else each["mask"]
                yield {
                    "id": next(serial),
                    "image_id": index,
                    "category_id": ids.get(each["category"], each["category"]),
                    "instance_id": each["id"],
                    "bbox": each["bbox"],
                    "area": each["area"],
                    "iscrowd": 0,
                    "segmentation": {"size": [record["height"], record["width"]], "counts": counts},
                }
