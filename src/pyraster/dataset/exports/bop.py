"""The layout of the BOP benchmark for 6D poses: docs/bop_datasets_format.md in its toolkit. Lengths are in mm."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyraster._files import atomic_write
from pyraster.dataset.exports.samples import Source
from pyraster.dataset.folder import encoded
from pyraster.dataset.masks import decoded
from pyraster.errors import PyrasterWarning
from pyraster.images.reading import srgb_image
from pyraster.images.stills import write_still
from pyraster.math.vector3 import Floats
from pyraster.rendering.previews import over

_IMAGES_A_SCENE = 1000  # as in BOP's own training sets
_FINEST_DEPTH_STEP = 0.1  # mm
_NO_BOX = [-1, -1, -1, -1]


def write_bop(source: Source, target: Path, millimetres: float) -> None:
    if not source.settings.amodal:
        _warn("BOP's whole masks, boxes and visible fractions are left out: generate the dataset with amodal=True")
    if "depth" not in source.settings.options["outputs"]:
        _warn("BOP's depth images are left out: generate the dataset with 'depth' among the outputs")
    shapes = _Shapes(source.names)
    for scene, first in enumerate(range(0, source.count, _IMAGES_A_SCENE)):
        folder = target / "train" / f"{scene:06}"
        cameras, poses, infos = {}, {}, {}
        for image, record in enumerate(source.records(first, _IMAGES_A_SCENE)):
            objects = [(number, each) for number, each in source.labelled(record) if _is_in_view(each)]
            cameras[image] = _camera(record, millimetres)
            cameras[image] |= _write_pictures(source, record, folder, f"{image:06}.png", millimetres)
            poses[image] = [shapes.pose(number, each["model_to_camera"], millimetres) for number, each in objects]
            infos[image] = [
                _write_masks(each, record, folder, f"{image:06}_{place:06}.png")
                for place, (_, each) in enumerate(objects)
            ]
        for name, content in (("scene_camera", cameras), ("scene_gt", poses), ("scene_gt_info", infos)):
            _write_json(folder / f"{name}.json", content)
    if source.count:
        record = source.folder.record(0)
        fx, _, cx, _, fy, cy, *_ = _camera(record, millimetres)["cam_K"]
        size = {"width": record["width"], "height": record["height"]}
        camera = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, **size, "depth_scale": _FINEST_DEPTH_STEP}
        _write_json(target / "camera.json", camera)
    if shapes.varying:
        _warn(
            f"BOP has one rigid model for each category, but the scale of {', '.join(map(repr, shapes.varying))} "
            "varies, so those poses will not fit the masks: give each size a category of its own"
        )


class _Shapes:
    """Takes the scale, the shear and any mirror out of poses, and notes the categories in which those vary."""

    def __init__(self, names: dict[int, str]) -> None:
        self._names, self._first = names, dict[int, Floats]()
        self.varying: dict[str, None] = {}

    def pose(self, category: int, model_to_camera: Any, millimetres: float) -> dict[str, Any]:
        matrix = np.array(model_to_camera, np.float64)
        rotation, shape = np.linalg.qr(matrix[:3, :3])
        signs = np.where(np.diag(shape) < 0, -1.0, 1.0)
        signs[0] *= np.sign(np.linalg.det(rotation * signs))
        rotation, shape = rotation * signs, shape * signs[:, None]
        if np.abs(shape - self._first.setdefault(category, shape)).max() > 1e-5 * np.abs(shape).max():
            self.varying[self._names[category]] = None
        return {"cam_R_m2c": rotation.ravel(), "cam_t_m2c": matrix[:3, 3] * millimetres, "obj_id": category}


def _is_in_view(entry: Any) -> bool:
    return bool(entry["area"] or entry.get("amodal_mask"))


def _camera(record: Any, millimetres: float) -> dict[str, Any]:
    camera = record["camera"]
    if camera["kind"] != "perspective" or camera["K"] is None or any(camera["distortion"] or ()):
        kind = "a distorting lens" if camera["kind"] == "perspective" else f"a camera of the kind {camera['kind']!r}"
        raise ValueError(f"BOP has only pinhole cameras, but sample {record['index']} has {kind}: export it as COCO")
    # BOP's renderers put pixel centres at +0.5, where the records, like OpenCV, have them at whole numbers.
    intrinsics = np.add(camera["K"], [(0, 0, 0.5), (0, 0, 0.5), (0, 0, 0)])
    turn, shift = np.ravel(camera["R"]), np.multiply(camera["t"], millimetres)
    return {"cam_K": intrinsics.ravel(), "cam_R_w2c": turn, "cam_t_w2c": shift}


def _write_pictures(source: Source, record: Any, folder: Path, name: str, millimetres: float) -> dict[str, float]:
    """Returns what they add to the image's camera."""
    color = srgb_image(source.folder.path / record["files"]["image"]["path"])
    if color.shape[2] == 4:
        color = over(color, np.zeros((*color.shape[:2], 3), np.uint8), 1)
    _write_png(folder / "rgb" / name, color)
    if "depth" not in source.settings.options["outputs"]:
        return {}
    with np.load(source.folder.path / record["files"]["arrays"]["path"]) as arrays:
        depth = arrays["depth"].astype(np.float64) * millimetres
    step = _FINEST_DEPTH_STEP
    while depth.max() > 65535 * step:
        step *= 2
    _write_png(folder / "depth" / name, np.where(depth > 0, np.maximum(np.rint(depth / step), 1), 0).astype(np.uint16))
    return {"depth_scale": step}


def _write_masks(entry: Any, record: Any, folder: Path, name: str) -> dict[str, Any]:
    """Returns the object's entry in scene_gt_info.json."""
    size = record["width"], record["height"]
    _write_png(folder / "mask_visib" / name, decoded(entry["mask"], *size) * np.uint8(255))
    info = {"bbox_visib": entry["bbox"] or _NO_BOX, "px_count_visib": entry["area"]}
    if "amodal_mask" not in entry:
        return info
    whole = decoded(entry["amodal_mask"], *size)
    _write_png(folder / "mask" / name, whole * np.uint8(255))
    counts = dict.fromkeys(("px_count_all", "px_count_valid"), int(whole.sum()))
    return {"bbox_obj": entry["amodal_bbox"] or _NO_BOX, **info, **counts, "visib_fract": entry["visible_fraction"]}


def _write_png(path: Path, pixels: NDArray[Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_still(path, pixels, "PNG")


def _write_json(path: Path, content: Any) -> None:
    with atomic_write(path) as file:
        file.write(encoded(content) + b"\n")


def _warn(message: str) -> None:
    warnings.warn(message, PyrasterWarning, stacklevel=4)
