"""Tells a sample's record from a damaged one. docs/datasets.md lists the keys; a record may have more."""

from __future__ import annotations

from typing import Any

from pyraster.dataset.settings import Settings


def file_names(index: int, outputs: list[str]) -> dict[str, str]:
    """A sample's files, by their keys in its record."""
    names = {"image": f"images/{index:08}.png"} if "color" in outputs else {}
    if any(name != "color" for name in outputs):
        names["arrays"] = f"arrays/{index:08}.npz"
    return names


def is_sound(record: Any, index: int, settings: Settings) -> bool:
    """Whether parsed JSON has every key of this sample's record, each with a value of the right form."""
    try:
        files, options = record["files"], settings.options
        return (
            _is_count(record["index"])
            and record["index"] == index
            and isinstance(record["pyraster"], str)
            and "metadata" in record
            and all(
                _is_count(record[side], 1) and options[side] in (None, record[side]) for side in ("width", "height")
            )
            and all(files[key]["path"] == name for key, name in file_names(index, options["outputs"]).items())
            and all(isinstance(file["path"], str) and _is_count(file["bytes"]) for file in files.values())
            and _is_camera(record["camera"])
            and isinstance(record["objects"], list)
            and all(_is_object(each, settings.categories) for each in record["objects"])
            and (not settings.amodal or all(map(_has_amodal_labels, record["objects"])))
        )
    except (KeyError, TypeError):  # a key is missing, or what should hold keys does not
        return False


def _is_camera(camera: Any) -> bool:
    return (
        isinstance(camera["kind"], str)
        and (camera["K"] is None or _is_matrix(camera["K"], 3))
        and (camera["distortion"] is None or _is_row(camera["distortion"], len(camera["distortion"])))
        and _is_matrix(camera["R"], 3)
        and _is_row(camera["t"], 3)
        and (camera["projection"] is None or _is_matrix(camera["projection"], 4))
        and _is_row([camera["near"], 0 if camera["far"] is None else camera["far"]], 2)
    )


def _is_object(entry: Any, categories: dict[int, str] | None) -> bool:
    category, box, mask = entry["category"], entry["bbox"], entry["mask"]
    return (
        _is_count(entry["id"], 1)
        and isinstance(entry["name"], str | None)
        and isinstance(category, str | int | None)
        and (category is None or categories is None or category in categories or category in categories.values())
        and _is_matrix(entry["model_to_world"], 4)
        and _is_matrix(entry["model_to_camera"], 4)
        and _is_count(entry["area"])
        and (_is_row(box, 4) and isinstance(mask, str) and mask != "" if entry["area"] else box is mask is None)
    )


def _has_amodal_labels(entry: Any) -> bool:
    box, mask = entry["amodal_bbox"], entry["amodal_mask"]
    return _is_row([entry["visible_fraction"]], 1) and (
        box is mask is None or (_is_row(box, 4) and isinstance(mask, str) and mask != "")
    )


def _is_count(value: Any, least: int = 0) -> bool:
    return type(value) is int and value >= least


def _is_row(value: Any, length: int) -> bool:
    return type(value) is list and len(value) == length and {int, float}.issuperset(map(type, value))


def _is_matrix(value: Any, size: int) -> bool:
    return type(value) is list and len(value) == size and all(_is_row(row, size) for row in value)
