"""A dataset's folder in the layouts that other programs read. Each is written one sample at a time."""

from __future__ import annotations

import os
from pathlib import Path

from pyraster import _checks
from pyraster._files import atomic_write
from pyraster.dataset.coco import write_annotations
from pyraster.dataset.exports.bop import write_bop
from pyraster.dataset.exports.samples import Source
from pyraster.dataset.exports.yolo import write_yolo
from pyraster.dataset.folder import encoded

_RECEIPT = "pyraster-export.json"


def export(
    folder: str | os.PathLike[str],
    format: str,
    target: str | os.PathLike[str],
    *,
    polygons: bool = False,
    millimetres: float = 1000,
) -> Path:
    """Writes what `generate` made as a folder of another layout, with its own copies of the images. Returns `target`.

    Args:
        format: "coco", "yolo" or "bop".
        target: A new or empty folder, or an earlier export of the same kind from this dataset, which is updated.
        polygons: For YOLO: outlines in place of boxes.
        millimetres: For BOP: how many there are in one unit of the scenes.
    """
    for name, path in (("folder", folder), ("target", target)):
        if not isinstance(path, (str, os.PathLike)):
            raise TypeError(f"{name} must be a path, got {type(path).__name__}")
    _checks.choice("format", format, ("coco", "yolo", "bop"))
    if _checks.boolean("polygons", polygons) and format != "yolo":
        raise ValueError(f"polygons is for the format 'yolo', got {format!r}, which always has masks")
    millimetres, source, place = _checks.positive("millimetres", millimetres), Source(folder), Path(target)
    receipt = {"format": format, "polygons": bool(polygons), "millimetres": millimetres, **source.identity()}
    _claim(place, encoded(receipt, indent=2) + b"\n")
    if format == "coco":
        source.copy_images(place)
        write_annotations(source.folder, source.count, source.names, place / "annotations.json", plain_masks=True)
    elif format == "yolo":
        write_yolo(source, place, polygons)
    else:
        write_bop(source, place, millimetres)
    return place


def _claim(target: Path, receipt: bytes) -> None:
    """The receipt tells a later export that the files here are its own to replace."""
    target.mkdir(parents=True, exist_ok=True)
    if (target / _RECEIPT).is_file() and (target / _RECEIPT).read_bytes() == receipt:
        return
    if (other := next(target.iterdir(), None)) is not None:
        raise ValueError(
            f"target must be new or empty, or this same export, but {target} holds {other.name}: use another folder"
        )
    with atomic_write(target / _RECEIPT) as file:
        file.write(receipt)
