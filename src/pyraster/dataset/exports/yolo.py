"""Ultralytics' layout: images/, a text file of labels for each in labels/, and data.yaml."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from pyraster._files import atomic_write
from pyraster.dataset.exports.outlines import outline
from pyraster.dataset.exports.samples import Source
from pyraster.dataset.masks import decoded


def write_yolo(source: Source, target: Path, polygons: bool) -> None:
    classes = {number: place for place, number in enumerate(sorted(source.names))}
    source.copy_images(target)
    (target / "labels").mkdir(exist_ok=True)
    for record in source.records():
        size = record["width"], record["height"]
        with atomic_write(target / "labels" / f"{record['index']:08}.txt") as file:
            for number, each in source.labelled(record):
                if each["area"]:
                    pairs = outline(decoded(each["mask"], *size)) if polygons else _centre_and_size(each["bbox"])
                    shares = " ".join(f"{share:.7f}" for share in np.divide(pairs, size).ravel())
                    file.write(f"{classes[number]} {shares}\n".encode())
    lines = ["train: images", "val: images  # for a true score, point this at an export with another seed", "names:"]
    lines += [f"  {place}: {_quoted(source.names[number])}" for number, place in classes.items()]
    with atomic_write(target / "data.yaml") as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def _quoted(text: str) -> str:
    """Between double quotes, YAML has the same escapes as Python."""
    return '"{}"'.format(text.encode("unicode_escape").decode().replace('"', '\\"'))


def _centre_and_size(box: list[int]) -> Any:
    left, top, width, height = box
    return [(left + width / 2, top + height / 2), (width, height)]
