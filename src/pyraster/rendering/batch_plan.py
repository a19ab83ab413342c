"""The arguments of `render_batch` that vary from frame to frame, checked, and what each frame gets of them.

Each has an entry for each of the batch's B worlds, or one that serves them all. A world is drawn once by each of its
cameras.
"""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster.geometry.vertex_data import MAX_COORDINATE
from pyraster.raster.batch_poses import Poses
from pyraster.rendering.frame import Frame
from pyraster.rendering.options import Options, borrowed_background, with_flow_to
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import default_camera
from pyraster.scene.node import Drawable, Node
from pyraster.scene.scene import Background
from pyraster.scene.transform import Transform

T = TypeVar("T")

_ROW_SHAPES = {"positions": (3,), "rotations": (4,), "scales": (3,), "matrices": (4, 4)}


class PlannedFrame(NamedTuple):
    world: int
    camera: Camera
    options: Options


class BatchPlan:
    """`poses` has the arguments that are named in `_ROW_SHAPES`.

    Cameras, backgrounds and snapshots are held by world and then by camera, with one entry where that serves all.
    """

    def __init__(
        self,
        cameras: Any,
        nodes: Any,
        poses: dict[str, Any],
        vertices: Any,
        backgrounds: Any,
        flow_to: Any,
        out: Frame | None,
    ) -> None:
        self._cameras, self.cameras_a_world = _camera_table(cameras)
        listed, arrays = _pose_arrays(nodes, poses)
        shapes = _vertex_arrays(vertices)
        self._backgrounds = None if backgrounds is None else _background_table(backgrounds, self.cameras_a_world, out)
        self._flow_to = _snapshot_table(flow_to, self.cameras_a_world)
        named = [*arrays.items(), *((f"vertices[{mesh!r}]", rows) for mesh, rows in shapes.items())]
        lengths = [(name, len(rows)) for name, rows in named]
        if self._backgrounds is not None:
            lengths.append(("backgrounds", len(self._backgrounds)))
        self.worlds = _common_length([*lengths, ("flow_to", len(self._flow_to)), ("cameras", len(self._cameras))])
        self.poses = Poses(listed, shapes, **arrays) if arrays or shapes else None
        self.vertices_a_world = sum(rows.shape[1] for rows in shapes.values())

    @property
    def first_camera(self) -> Camera | None:
        return self._cameras[0][0] if self._cameras else None

    def first_background(self, background: Any) -> Any:
        """What stands for `render`'s argument of that name, which the frame's size may follow from."""
        if self._backgrounds is not None and background is not None:
            raise ValueError("the background is given twice: pass background or backgrounds")
        return self._backgrounds[0][0] if self._backgrounds else background

    def frames(self, scene: Transform, options: Options) -> list[PlannedFrame]:
        fitted = default_camera(scene, options.width / options.height) if self._cameras == [[None]] else None
        _check_image_sizes(self._backgrounds or [], options)
        return [
            PlannedFrame(
                world,
                fitted or _entry(self._cameras, world, place),
                self._options(options, world, place),
            )
            for world in range(self.worlds)
            for place in range(self.cameras_a_world or 1)
        ]

    def _options(self, options: Options, world: int, place: int) -> Options:
        if self._backgrounds:
            options = replace(options, background=_entry(self._backgrounds, world, place))
        return with_flow_to(options, _entry(self._flow_to, world, place))


def _entry(table: list[list[T]], world: int, place: int) -> T:
    row = table[world if len(table) > 1 else 0]
    return row[place if len(row) > 1 else 0]


def _common_length(lengths: list[tuple[str, int]]) -> int:
    first, count = next(((name, length) for name, length in lengths if length != 1), ("", 1))
    for name, length in lengths:
        if length not in (1, count):
            hint = ". For several cameras in each world, pass [[first, second]]" * (name == "cameras")
            raise ValueError(
                f"{name} must have one entry, or one for each of the {count} in {first}, got {length}{hint}"
            )
    return count


def _camera_table(cameras: Any) -> tuple[list[list[Any]], int]:
    """With the number of cameras for each world, which is 0 unless they came in lists."""
    given = list(cameras) if isinstance(cameras, Iterable) else [cameras]
    if len(given) == 1 and given[0] is None:
        return [[None]], 0
    if not given or not isinstance(given[0], Iterable):
        return [[_checks.instance("each of cameras", camera, Camera)] for camera in given], 0
    table = [list(row) if isinstance(row, Iterable) else [] for row in given]
    if len(lengths := {len(row) for row in table}) > 1 or 0 in lengths:
        raise ValueError(f"cameras must be lists of one length above 0, a list for each world, got {sorted(lengths)}")
    return [[_checks.instance("each of cameras", camera, Camera) for camera in row] for row in table], len(table[0])


def _snapshot_table(flow_to: Any, cameras: int) -> list[list[Any]]:
    rows = flow_to if isinstance(flow_to, (list, tuple)) else [flow_to]
    table = [list(row) if isinstance(row, (list, tuple)) else [row] for row in rows]
    if flow_to is not None and (wrong := {len(row) for row in table} - {cameras or 1}):
        raise ValueError(f"flow_to must have a snapshot for each of a world's {cameras or 1} cameras, got {min(wrong)}")
    return table


def _pose_arrays(nodes: Any, poses: dict[str, Any]) -> tuple[list[Node], dict[str, NDArray[np.float64]]]:
    given = {name: value for name, value in poses.items() if value is not None}
    if not given:
        if nodes is not None:
            raise ValueError(
                "nodes must come with their positions, rotations or scales, or matrices, got none of those"
            )
        return [], {}
    if "matrices" in given and len(given) > 1:
        raise ValueError("the poses are given twice: pass matrices, or positions, rotations and scales")
    if not isinstance(nodes, Iterable):
        raise TypeError(f"nodes must be a sequence of the N nodes that the poses are for, got {nodes!r}")
    listed = [_checks.instance("each of nodes", node, Node) for node in nodes]
    return listed, {name: _pose_array(name, value, len(listed)) for name, value in given.items()}


def _pose_array(name: str, value: Any, count: int) -> NDArray[np.float64]:
    rows = _checks.array(name, _quaternions(value, count) if name == "rotations" else value)
    if name == "scales" and rows.ndim == 2 and rows.shape[1] == count:
        rows = np.repeat(rows[..., None], 3, axis=2)
    if rows.shape[1:] != (count, *_ROW_SHAPES[name]):
        expected = ", ".join(map(str, ("B", count, *_ROW_SHAPES[name])))
        raise ValueError(f"{name} must have shape ({expected}), a row for each frame and node, got {rows.shape}")
    if name == "matrices" and (projective := np.abs(rows[..., 3, :] - (0, 0, 0, 1)) > 1e-6).any():
        frame, node, _ = np.argwhere(projective)[0]
        raise ValueError(
            f"matrices must be affine, with last row (0, 0, 0, 1), got {rows[frame, node, 3].tolist()} in "
            f"matrices[{frame}, {node}]: transpose them if they are meant for row vectors"
        )
    return rows


def _quaternions(value: Any, count: int) -> Any:
    """SciPy's rotations as arrays: one of shape (B, N) or of length B * N, or lists of them."""
    if hasattr(value, "as_quat"):
        rows = np.asarray(value.as_quat())
        return rows.reshape(-1, count, 4) if rows.ndim < 3 and count and rows.size % (4 * count) == 0 else rows
    if isinstance(value, (list, tuple)):
        return [np.atleast_2d(row.as_quat()) if hasattr(row, "as_quat") else _each_as_quat(row) for row in value]
    return value


def _each_as_quat(row: Any) -> Any:
    if isinstance(row, (list, tuple)):
        return [each.as_quat() if hasattr(each, "as_quat") else each for each in row]
    return row


def _vertex_arrays(vertices: Any) -> dict[Drawable, NDArray[Any]]:
    if vertices is None:
        return {}
    if not isinstance(vertices, Mapping):
        raise TypeError(f"vertices must be a dict of meshes and (B, V, 3) arrays, got {type(vertices).__name__}")
    arrays = {}
    for mesh, value in vertices.items():
        if not isinstance(mesh, Drawable):
            raise TypeError(f"each key of vertices must be a Mesh, Lines or Points, got {reprlib.repr(mesh)}")
        name, count = f"vertices[{mesh!r}]", mesh._geometry.vertex_count
        dtype = np.float32 if getattr(value, "dtype", None) == np.float32 else np.float64
        rows = arrays[mesh] = _checks.array(name, value, dtype=dtype, copy=False, limit=MAX_COORDINATE)
        if rows.shape[1:] != (count, 3):
            raise ValueError(f"{name} must have shape (B, {count}, 3), a row for each vertex, got {rows.shape}")
    return arrays


def _background_table(backgrounds: Any, cameras: int, out: Frame | None) -> list[list[Background]]:
    if isinstance(backgrounds, (str, Frame)) or not isinstance(backgrounds, Iterable):
        raise TypeError(f"backgrounds must be a sequence of images or colours, got {reprlib.repr(backgrounds)}")
    table = []
    for world, entry in enumerate(backgrounds):
        is_list = isinstance(entry, (list, tuple)) and not any(isinstance(each, numbers.Real) for each in entry)
        row = entry if cameras and (is_list or getattr(entry, "ndim", 0) == 4) else [entry]
        if len(row) not in (1, cameras or 1):
            raise ValueError(f"backgrounds[{world}] must have one for each of the {cameras} cameras, got {len(row)}")
        table.append(list(_parsed(f"backgrounds[{world}]", row, out)))
    return table


def _parsed(name: str, backgrounds: Iterable[Any], out: Frame | None) -> Iterator[Background]:
    for each in backgrounds:
        if each is None:
            raise TypeError(f"{name} must be an image or a colour, got None")
        try:
            yield borrowed_background(each, out)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error


def _check_image_sizes(backgrounds: list[list[Background]], options: Options) -> None:
    for world, row in enumerate(backgrounds):
        for image in row:
            if isinstance(image, np.ndarray) and image.shape[:2] != (options.height, options.width):
                raise ValueError(
                    f"backgrounds[{world}] must have the frame's shape, ({options.height}, {options.width}, 3 or 4), "
                    f"got {image.shape}"
                )
