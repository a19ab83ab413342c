"""What a render returns."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyraster import _checks
from pyraster.rendering.attachments import OUTPUTS, Attachment, shader_attachment
from pyraster.rendering.instance_ids import Identities
from pyraster.scene.cameras.camera import FixedCamera
from pyraster.scene.cameras.optics import Optics
from pyraster.scene.node import Node
from pyraster.scene.transform import Transform

if TYPE_CHECKING:
    from PIL.Image import Image

    from pyraster.rendering.vertex_images import Meshes


_FROM_SHADER = "shader:"  # before the name of a shader's output in a frame's __dict__, so that it hides no method


class Stats(NamedTuple):
    """The work of a frame, without its shadow maps. A batch has the sums.

    Attributes:
        draws: Meshes and instances that are not hidden.
        triangles: In those draws.
        clusters_binned: Clusters that frustum and face culling left, counted in each tile that they reach.
        clusters_rasterized: Those of them that occlusion culling left.
        bin_seconds: The time for culling and binning.
        tile_seconds: The time for rasterizing, shading and writing.
    """

    draws: int
    triangles: int
    clusters_binned: int
    clusters_rasterized: int
    bin_seconds: float
    tile_seconds: float


class Instance(NamedTuple):
    """What shows of one instance id.

    Attributes:
        id: Its value in the `instance` output.
        node: The node that has this id; None in a frame without nodes.
        box: Left, top, width and height in whole pixels, as in COCO.
        pixel_count: How many pixels show it.
    """

    id: int
    node: Transform | None
    box: tuple[int, int, int, int]
    pixel_count: int


class PointCloud(NamedTuple):
    """A point for each covered pixel.

    Attributes:
        positions: (N, 3) float64, in the world.
        colors: (N, 3) uint8, sRGB; None if the frame has no `color`.
    """

    positions: NDArray[np.float64]
    colors: NDArray[np.uint8] | None


class Frame:
    """Each output that was asked for, as an array: `frame.depth` or `frame["depth"]`.

    A batch's arrays have a leading axis, and `frame[i]` is one of its frames. With several cameras for each world
    they have two, and `frame[i]` is a batch of one world's frames.

    Attributes:
        color: (H, W, 4) uint8: sRGB with straight alpha.
        linear: (H, W, 4) float32: linear light with premultiplied alpha, before exposure and tone mapping.
        depth: (H, W) float32: the distance along the view axis, in scene units. The background is 0.
        range: (H, W) float32: the distance from the camera. The background is 0.
        instance: (H, W) int32: a key of `nodes`. The background is 0.
        mesh: (H, W) int32: an index into `meshes`. The background is -1.
        triangle: (H, W) int32: a row of the geometry's `indices`. The background and caps are -1.
        barycentric: (H, W, 3) float32: the perspective-correct weights of that row's vertices. The background is 0.
        normal: (H, W, 3) float32: unit vectors in the world. The background is 0.
        position: (H, W, 3) float64: points in the world. The background is 0.
        uv: (H, W, 2) float32: texture coordinates. The background is 0.
        flow: (H, W, 2) float32: how many pixels rightward and downward the surface point is in `flow_to`.
    """

    color: NDArray[np.uint8]
    linear: NDArray[np.float32]
    depth: NDArray[np.float32]
    instance: NDArray[np.int32]
    triangle: NDArray[np.int32]
    barycentric: NDArray[np.float32]
    normal: NDArray[np.float32]
    position: NDArray[np.float64]
    uv: NDArray[np.float32]
    range: NDArray[np.float32]
    mesh: NDArray[np.int32]
    flow: NDArray[np.float32]

    _identities: Identities | None
    _views: list[tuple[Node, Optics]]
    _stats: list[tuple[Any, ...]]
    _is_batch: bool
    _meshes: Meshes | None = None
    _cameras_a_world = 0  # the length of a batch's second axis, if it has one

    def __init__(self) -> None:
        raise TypeError("a Frame is made by render() or render_batch()")

    def _fill(
        self,
        arrays: dict[Attachment, NDArray[Any]],
        identities: Identities | None,
        views: list[tuple[Node, Optics]],
        stats: list[tuple[Any, ...]],
        is_batch: bool = False,
        cameras_a_world: int = 0,
        meshes: Meshes | None = None,
    ) -> Self:
        state: dict[str, Any] = {"_identities": None, "_views": views, "_stats": stats, "_is_batch": is_batch}
        if cameras_a_world:
            state["_cameras_a_world"] = cameras_a_world
        if meshes is not None:
            state["_meshes"] = meshes
        for attachment, array in arrays.items():
            name = attachment.name
            state[name if name in OUTPUTS else _FROM_SHADER + name] = array
        if "instance" in state:  # an effect may have needed the ids, but then the frame need not hold the scene
            state["_identities"] = identities
        self.__dict__ = state
        return self

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in OUTPUTS:
                raise AttributeError(f"this frame has no {name!r}: render with outputs={(*self.outputs, name)}")
            if _FROM_SHADER + name in self.__dict__:
                return self.__dict__[_FROM_SHADER + name]
            raise AttributeError(f"'Frame' object has no attribute {name!r}")

    def __getstate__(self) -> dict[str, Any]:
        views = [(Transform(position=node.position, rotation=node.rotation), optics) for node, optics in self._views]
        return {**self.__dict__, "_views": views}

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the arrays."""
        return tuple(key.removeprefix(_FROM_SHADER) for key in self.__dict__ if key in OUTPUTS or _FROM_SHADER in key)

    @property
    def _leading_axes(self) -> int:
        return self._is_batch + bool(self._cameras_a_world)

    @property
    def width(self) -> int:
        """In pixels."""
        return int(self[self.outputs[0]].shape[self._leading_axes + 1])

    @property
    def height(self) -> int:
        """In pixels."""
        return int(self[self.outputs[0]].shape[self._leading_axes])

    @property
    def nodes(self) -> dict[int, Transform]:
        """The node of each instance id. It is empty without the `instance` output."""
        if "_nodes" not in self.__dict__:
            self._nodes = self._identities.nodes() if self._identities else {}
        return self._nodes

    @property
    def meshes(self) -> tuple[Any, ...]:
        """The meshes, lines and points that were drawn, by their numbers in `mesh`. It is empty without that output."""
        return self._meshes.nodes if self._meshes else ()

    def without_nodes(self) -> Frame:
        """The same arrays with empty `nodes` and `meshes`. Through those a frame holds its scene, and pickles it."""
        axes = self._is_batch, self._cameras_a_world
        return Frame.__new__(Frame)._fill(self._arrays(), None, self._views, self._stats, *axes)

    @property
    def stats(self) -> Stats:
        """How much work the frame took."""
        return Stats(*map(sum, zip(*self._stats or [(0,) * len(Stats._fields)], strict=True)))

    def __len__(self) -> int:
        if not self._is_batch:
            raise TypeError("only a batch holds frames: take an output as an attribute, as in frame.color")
        return len(self._views) // (self._cameras_a_world or 1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """The colour, or else the first output, for libraries that take an image."""
        values = self._output(None)[1]
        return np.array(values, dtype) if copy else np.asarray(values, dtype)

    def __bool__(self) -> bool:
        return bool(self._views)

    @overload
    def __getitem__(self, index: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, index: int | slice) -> Frame: ...
    def __getitem__(self, index: str | int | slice) -> NDArray[Any] | Frame:
        """An output by name; or one frame of a batch, or a smaller batch, whose arrays are views."""
        if isinstance(index, str):
            if (array := self._array(index)) is None:
                raise KeyError(f"this frame has no {index!r}: render with outputs={(*self.outputs, index)}")
            return array
        count = len(self)
        if not isinstance(index, slice) and not -count <= _checks.integer("index", index) < count:
            raise IndexError(f"index must be below the batch's {count} frames, got {index}")
        part = index if isinstance(index, slice) else slice(index, index + 1 or None)
        arrays = {attachment: values[index] for attachment, values in self._arrays().items()}
        cameras, step = self._cameras_a_world, self._cameras_a_world or 1
        rows = [world * step + place for world in range(count)[part] for place in range(step)]
        views, stats = [self._views[row] for row in rows], [self._stats[row] for row in rows]
        axes = (True, cameras) if part is index else (bool(cameras), 0)
        return Frame.__new__(Frame)._fill(arrays, self._identities, views, stats, *axes, self._meshes)

    def __contains__(self, name: object) -> bool:
        return name in self.outputs

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        count = "".join(f"{length} x " for length in self[self.outputs[0]].shape[: self._leading_axes])
        return f"<Frame {count}{self.width}x{self.height}: {', '.join(self.outputs)}>"

    def _single(self, output: str | None) -> tuple[Attachment, NDArray[Any]]:
        if self._is_batch:
            raise ValueError("this is a batch: take one of its frames first, as in frame[0]")
        return self._output(output)

    def _array(self, name: str) -> NDArray[Any] | None:
        return self.__dict__.get(name if name in OUTPUTS else _FROM_SHADER + name)

    def _arrays(self) -> dict[Attachment, NDArray[Any]]:
        return dict(map(self._output, self.outputs))

    def _output(self, name: str | None) -> tuple[Attachment, NDArray[Any]]:
        if name is None:
            name = "color" if "color" in self.outputs else self.outputs[0]
        if _checks.choice("output", name, dict.fromkeys((*OUTPUTS, *self.outputs))) not in self.outputs:
            raise ValueError(f"this frame has no {name!r}: render with outputs={(*self.outputs, name)}")
        array = self[name]
        width = array.shape[-1] if array.ndim > 2 + self._leading_axes else 1
        return OUTPUTS.get(name) or shader_attachment(name, width), array

    def preview(self, output: str | None = None) -> NDArray[np.uint8]:
        """An output in false colour, as (H, W, 4) sRGB that is transparent where there is no surface."""
        from pyraster.rendering.previews import preview

        return preview(*self._single(output))

    def to_pil(self, output: str | None = None) -> Image:
        """The colour, or the preview of another output, as an RGBA Pillow image."""
        from pyraster.images.stills import to_pillow

        return to_pillow(self.preview(output))

    def _repr_png_(self) -> bytes | None:
        from pyraster.images.stills import encode

        if not self._views:
            return None
        return self[0]._repr_png_() if self._is_batch else encode(self.preview(), "PNG", compress_level=1)

    def save(
        self,
        path: str | os.PathLike[str],
        output: str | None = None,
        *,
        depth_scale: float = 1000,
        dpi: float | None = None,
    ) -> None:
        """Writes a file, whole or not at all, in the format that its suffix names.

        `.npz` holds every output and `.npy` one. An image holds the colour or an output's preview, but in a PNG `depth`
        (times `depth_scale`) and `instance` are 16-bit values, and one that does not fit is an error. `dpi` is
        stored in a PNG, JPEG, TIFF, BMP or PDF, and sets its size on paper.
        """
        dpi = None if dpi is None else _checks.number("dpi", dpi, 1, 65535)
        self._save(path, output, _checks.positive("depth_scale", depth_scale), dpi=dpi)

    def _save(
        self,
        path: str | os.PathLike[str],
        output: str | None,
        depth_scale: float,
        suffix: str = "",
        dpi: float | None = None,
    ) -> None:
        """`suffix` names the format, in place of the path's own."""
        from pyraster.rendering import saving

        suffix = suffix or saving.suffix_of(path)
        if suffix == ".npz":
            saving.save_arrays(path, {name: self._output(name)[1] for name in ([output] if output else self.outputs)})
        elif suffix == ".npy":
            saving.save_array(path, self._output(output)[1])
        else:
            saving.save_image(path, suffix, *self._single(output), depth_scale, dpi)

    def over(self, image: Any, opacity: float = 1) -> NDArray[np.uint8]:
        """The colour on top of an image of the same size, blended in linear light. It has alpha if the image has."""
        from pyraster.rendering.previews import over

        return over(self._single("color")[1], image, _checks.number("opacity", opacity, 0, 1))

    def instances(self) -> dict[int, Instance]:
        """The box and the pixel count of each instance id that shows, by id. It needs the `instance` output."""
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

    def interpolate(self, mesh: Transform, values: ArrayLike) -> NDArray[Any]:
        """Values at a mesh's vertices, (V,) or (V, C), as an (H, W) or (H, W, C) image that is 0 off that mesh.

        It needs the outputs `mesh`, `triangle` and `barycentric`. A float64 array gives float64, and all else float32.
        """
        from pyraster.rendering.vertex_images import interpolate

        needed = "mesh", "triangle", "barycentric"
        if not all(name in self for name in needed):
            raise ValueError(f"interpolate needs more outputs: render with {(*dict.fromkeys(self.outputs + needed),)}")
        if self._meshes is None:
            raise ValueError("interpolate needs the frame's meshes, which without_nodes() leaves out: call it before")
        return interpolate(self._meshes, mesh, values, self.mesh, self.triangle, self.barycentric)

    def point_cloud(self) -> PointCloud:
        """The surface point of each covered pixel, row by row, from `position` or else from `depth`."""
        attachment, values = self._single("position" if "position" in self.outputs else "depth")
        covered = self.depth != 0 if "depth" in self.outputs else values.any(-1)
        if attachment.name == "position":
            points = values[covered]
        else:
            rows, columns = np.nonzero(covered)
            pixels = np.column_stack([columns, rows, values[covered]])
            points = FixedCamera(*self._views[0]).unproject(pixels, self.width, self.height)
        return PointCloud(points, self.color[covered][:, :3] if "color" in self.outputs else None)
