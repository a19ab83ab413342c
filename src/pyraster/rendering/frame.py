"""What a render returns."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster.raster.draw_list import DrawList
from pyraster.raster.raster_pass import RasterPass
from pyraster.rendering.attachments import OUTPUTS, layout
from pyraster.rendering.instance_ids import Identities
from pyraster.rendering.recycling import empty_arrays
from pyraster.scene.camera import Camera
from pyraster.scene.node import Node
from pyraster.scene.optics import Optics
from pyraster.scene.transform import Transform

if TYPE_CHECKING:
    from PIL.Image import Image


class Stats(NamedTuple):
    """The work of a frame, without its shadow maps. A batch has the sums."""

    draws: int  # meshes and instances that are not hidden
    triangles: int  # in those
    clusters_binned: int  # left by frustum and face culling, counted in each tile that they reach
    clusters_rasterized: int  # left of those by occlusion culling
    bin_seconds: float  # culling and binning
    tile_seconds: float  # rasterizing, shading and writing


class Instance(NamedTuple):
    """What shows of one instance id."""

    id: int
    node: Transform | None
    box: tuple[int, int, int, int]  # left, top, width and height in pixels, as in COCO
    pixel_count: int


class PointCloud(NamedTuple):
    positions: NDArray[np.float64]  # (N, 3), in the world
    colors: NDArray[np.uint8] | None  # (N, 3), sRGB


class Frame:
    """Each output that was asked for, as an array attribute. A batch's have a leading axis; `frame[i]` is one frame."""

    color: NDArray[np.uint8]
    linear: NDArray[np.float32]
    depth: NDArray[np.float32]
    instance: NDArray[np.int32]
    triangle: NDArray[np.int32]
    barycentric: NDArray[np.float32]
    normal: NDArray[np.float32]
    position: NDArray[np.float64]
    uv: NDArray[np.float32]

    _identities: Identities | None
    _views: list[tuple[Node, Optics]]
    _stats: list[tuple[Any, ...]]
    _is_batch: bool

    def __init__(self) -> None:
        raise TypeError("a Frame is made by render() or render_batch()")

    def _fill(
        self,
        arrays: dict[str, NDArray[Any]],
        identities: Identities | None,
        views: list[tuple[Node, Optics]],
        stats: list[tuple[Any, ...]],
        is_batch: bool = False,
    ) -> Self:
        self.__dict__ = {**arrays, "_identities": identities, "_views": views, "_stats": stats, "_is_batch": is_batch}
        return self

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in OUTPUTS:
                raise AttributeError(f"this frame has no {name!r}: render with outputs={(*self.outputs, name)}")
            raise AttributeError(f"'Frame' object has no attribute {name!r}")

    def __getstate__(self) -> dict[str, Any]:
        views = [(Transform(position=node.position, rotation=node.rotation), optics) for node, optics in self._views]
        return {**self.__dict__, "_views": views}

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the arrays."""
        return tuple(name for name in self.__dict__ if name in OUTPUTS)

    @property
    def width(self) -> int:
        return int(getattr(self, self.outputs[0]).shape[self._is_batch + 1])

    @property
    def height(self) -> int:
        return int(getattr(self, self.outputs[0]).shape[self._is_batch])

    @property
    def nodes(self) -> dict[int, Transform]:
        """The node of each instance id. It is empty without the `instance` output."""
        if "_nodes" not in self.__dict__:
            self._nodes = self._identities.nodes() if self._identities else {}
        return self._nodes

    @property
    def stats(self) -> Stats:
        return Stats(*map(sum, zip(*self._stats or [(0,) * len(Stats._fields)], strict=True)))

    def __len__(self) -> int:
        if not self._is_batch:
            raise TypeError("only a batch holds frames: take an output as an attribute, as in frame.color")
        return len(self._views)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """The colour, or else the first output, for libraries that take an image."""
        values = self._output(None)[1]
        return np.array(values, dtype) if copy else np.asarray(values, dtype)

    def __bool__(self) -> bool:
        return bool(self._views)

    def __getitem__(self, index: int | slice) -> Frame:
        """One frame of a batch, or a smaller batch. Its arrays are views."""
        count = len(self)
        if not isinstance(index, slice) and not -count <= _checks.integer("index", index) < count:
            raise IndexError(f"index must be below the batch's {count} frames, got {index}")
        part = index if isinstance(index, slice) else slice(index, index + 1 or None)
        arrays = {name: values[index] for name, values in self._arrays().items()}
        return Frame.__new__(Frame)._fill(arrays, self._identities, self._views[part], self._stats[part], part is index)

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        count = f"{len(self._views)} x " * self._is_batch
        return f"<Frame {count}{self.width}x{self.height}: {', '.join(self.outputs)}>"

    def _single(self, output: str | None) -> tuple[str, NDArray[Any]]:
        if self._is_batch:
            raise ValueError("this is a batch: take one of its frames first, as in frame[0]")
        return self._output(output)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in self.outputs}

    def _output(self, output: str | None) -> tuple[str, NDArray[Any]]:
        if output is None:
            output = "color" if "color" in self.outputs else self.outputs[0]
        if _checks.choice("output", output, OUTPUTS) not in self.outputs:
            raise ValueError(f"this frame has no {output!r}: render with outputs={(*self.outputs, output)}")
        return output, getattr(self, output)

    def preview(self, output: str | None = None) -> NDArray[np.uint8]:
        """An output in false colour, as (H, W, 4) sRGB that is transparent where there is no surface."""
        from pyraster.rendering.previews import preview

        return preview(*self._single(output))

    def to_pil(self, output: str | None = None) -> Image:
        """The colour, or the preview of another output, as an RGBA Pillow image."""
        from PIL import Image

        return Image.fromarray(self.preview(output))

    def _repr_png_(self) -> bytes | None:
        if not self._views:
            return None
        file = io.BytesIO()
        (self[0] if self._is_batch else self).to_pil().save(file, "png", compress_level=1)
        return file.getvalue()

    def save(self, path: str | os.PathLike[str], output: str | None = None, *, depth_scale: float = 1000) -> None:
        """Writes a file, whole or not at all, in the format that its suffix names.

        `.npz` holds every output and `.npy` one. An image holds the colour or an output's preview, but in a PNG `depth`
        (times `depth_scale`) and `instance` are 16-bit values, and one that does not fit is an error.
        """
        from pyraster.rendering.saving import save

        save(self, path, output, _checks.positive("depth_scale", depth_scale))

    def over(self, image: Any, opacity: float = 1) -> NDArray[np.uint8]:
        """The colour on top of an image of the same size, blended in linear light. It has alpha if the image has."""
        from pyraster.rendering.previews import over

        return over(self._single("color")[1], image, _checks.number("opacity", opacity, 0, 1))

    def instances(self) -> dict[int, Instance]:
        """The box and the pixel count of each instance id that shows."""
        ids = self._single("instance")[1]
        starts = np.ones(ids.shape, bool)
        starts[:, 1:] = ids[:, 1:] != ids[:, :-1]
        first = np.flatnonzero(starts)
        lengths, owners = np.diff(first, append=ids.size), ids.ravel()[first]
        order = np.argsort(owners, kind="stable")
        (rows, columns), lengths = np.divmod(first[order], ids.shape[1]), lengths[order]
        present, groups = np.unique(owners[order], return_index=True)
        left, top = np.minimum.reduceat(columns, groups), rows[groups]
        right, bottom = np.maximum.reduceat(columns + lengths, groups), np.maximum.reduceat(rows, groups) + 1
        table = np.column_stack([present, left, top, right - left, bottom - top, np.add.reduceat(lengths, groups)])
        return {i: Instance(i, self.nodes.get(i), (x, y, w, h), count) for i, x, y, w, h, count in table.tolist() if i}

    def point_cloud(self) -> PointCloud:
        """The surface point of each covered pixel, row by row, from `position` or else from `depth`."""
        name, values = self._single("position" if "position" in self.outputs else "depth")
        covered = self.depth != 0 if "depth" in self.outputs else values.any(-1)
        if name == "position":
            points = values[covered]
        else:
            rows, columns = np.nonzero(covered)
            pixels = np.column_stack([columns, rows, values[covered]])
            points = _PastCamera(*self._views[0]).unproject(pixels, self.width, self.height)
        return PointCloud(points, self.color[covered][:, :3] if "color" in self.outputs else None)


class _PastCamera(Camera):
    def __init__(self, pose: Node, optics: Optics) -> None:
        super().__init__(position=pose.position, rotation=pose.rotation)
        self._settings = optics

    def _build_optics(self, settings: Optics, width: float, height: float) -> Optics:
        return settings


def statistics(scene: DrawList, done: RasterPass) -> tuple[Any, ...]:
    return len(scene), scene.triangle_count, done.binned, done.rasterized, done.bin_seconds, done.tile_seconds


def output_arrays(names: tuple[str, ...], size: tuple[int, ...], out: Frame | None) -> dict[str, NDArray[Any]]:
    """Those of `out`, and new ones for the outputs that it lacks."""
    wanted, total_bytes = layout(names, size)
    if out is None:
        return empty_arrays(wanted, total_bytes)
    reused, arrays = _checks.instance("out", out, Frame).__dict__, {}
    for name, (shape, dtype) in wanted.items():
        array = reused.get(name)
        if array is None:
            array = np.empty(shape, dtype)
        elif not isinstance(array, np.ndarray) or array.shape != shape or array.dtype != dtype:
            found = f"{array.dtype} {array.shape}" if isinstance(array, np.ndarray) else type(array).__name__
            raise ValueError(f"out must be a frame whose {name} is {dtype} {shape}, got {found}")
        elif not array.flags.carray:
            raise ValueError(f"out must be a frame whose {name} is writable and C-contiguous")
        arrays[name] = array
    return arrays
