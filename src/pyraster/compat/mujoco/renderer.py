"""The interface of `mujoco.Renderer`. MuJoCo's own code lists what a scene shows, and _picture.py draws that."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from pyraster import _checks
from pyraster._native.runtime import default_thread_count
from pyraster._threads import share_out
from pyraster.compat.mujoco._geom_table import GeomTable
from pyraster.compat.mujoco._picture import Picture
from pyraster.compat.mujoco._prototypes import Library
from pyraster.raster.viewpoint import MAX_IMAGE_SIDE
from pyraster.rendering.options import checked_threads
from pyraster.rendering.renderer import Renderer as CoreRenderer

_PIXELS: dict[str, tuple[tuple[int, ...], type]] = {
    "color": ((3,), np.uint8),
    "depth": ((), np.float32),
    "segmentation": ((2,), np.int32),
}
_COUNTS = "nq", "nv", "nu", "nbody", "njnt", "ngeom", "nsite", "ncam", "nlight", "ntendon", "nwrap", "nflexvert"


class Renderer:
    """Draws MuJoCo's scenes as `mujoco.Renderer` does. The image may be larger than the model's offscreen buffer.

    Args:
        max_geom: The most geoms that `scene` holds.
        font_scale: Accepted and unused, since no text is drawn.
        threads: None uses every core. The result does not depend on it.
    """

    def __init__(
        self,
        model: Any,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: Any = None,
        *,
        threads: int | None = None,
    ) -> None:
        self._model = _checks.instance("model", model, mujoco.MjModel)
        self._height = _checks.integer("height", height, 1, MAX_IMAGE_SIDE)
        self._width = _checks.integer("width", width, 1, MAX_IMAGE_SIDE)
        self._threads = None if threads is None else checked_threads(threads)
        self._table = GeomTable(mujoco.MjvScene(model, _checks.integer("max_geom", max_geom, 0)))
        self._spare_tables: list[GeomTable] = []  # for batches
        self._option, self._output = mujoco.MjvOption(), "color"
        self._cache = CoreRenderer()._cache
        self._library: Library | None = Library(model)

    @property
    def model(self) -> Any:
        return self._model

    @property
    def scene(self) -> Any:
        """The `MjvScene` that `render` draws. After `update_scene`, geoms may be added to it, and its flags changed."""
        return self._table.scene

    @property
    def height(self) -> int:
        return self._height

    @property
    def width(self) -> int:
        return self._width

    def enable_depth_rendering(self) -> None:
        self._output = "depth"

    def disable_depth_rendering(self) -> None:
        self._output = "color" if self._output == "depth" else self._output

    def enable_segmentation_rendering(self) -> None:
        self._output = "segmentation"

    def disable_segmentation_rendering(self) -> None:
        self._output = "color" if self._output == "segmentation" else self._output

    def update_scene(self, data: Any, camera: Any = -1, scene_option: Any = None) -> None:
        """Fills `scene` from an `MjData`. `camera` is a name, a number or an `MjvCamera`; -1 is the free one."""
        self._update(self.scene, self._checked_data("data", data), self._camera(camera), self._checked(scene_option))

    def render(self, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """(H, W, 3) uint8 colour, (H, W) float32 depth, or (H, W, 2) int32 ids and types of objects, -1 for none."""
        library = self._open_library()
        self._check_out(out, ())
        image = self._draw(library, self._table, self._threads or default_thread_count())
        if out is None:
            return image
        np.copyto(out, image, casting="unsafe")
        return out

    def render_batch(
        self, datas: Sequence[Any], cameras: Any = -1, *, scene_option: Any = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Each `MjData` from each camera, spread over the cores: (worlds, cameras, H, W, 3) for colour.

        The pictures are those of `update_scene` and `render`, with the flags of `scene`, which is left as it is.
        """
        library, option = self._open_library(), self._checked(scene_option)
        if isinstance(datas, mujoco.MjData):
            raise TypeError("datas must be a list with an MjData for each world, got one MjData")
        worlds = [self._checked_data("each of datas", data) for data in datas]
        views = [self._camera(each) for each in (cameras if np.ndim(cameras) else [cameras])]
        shape = self._check_out(out, (len(worlds), len(views)))
        images = np.empty(shape, _PIXELS[self._output][1]) if out is None else out
        threads, updating = self._threads or default_thread_count(), threading.Lock()

        def draw_world(world: int) -> None:
            table = self._take_table()
            table.scene.flags[:] = self.scene.flags
            for place, view in enumerate(views):
                with updating:  # it writes to the camera and to the data's stack, which worlds may share
                    self._update(table.scene, worlds[world], view, option)
                images[world, place] = self._draw(library, table, max(threads // len(worlds), 1))
            self._spare_tables.append(table)

        share_out(draw_world, len(worlds), threads)
        return images

    def reload(self) -> None:
        """Reads the model's textures, meshes and height fields again, after you have changed them."""
        self._open_library()
        self._library = Library(self._model)

    def close(self) -> None:
        """Frees the memory. Nothing else is held, so a renderer may simply be dropped."""
        self._library, self._spare_tables = None, []
        self._cache.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a Renderer cannot be pickled or copied: make one from the model in each process")

    def _open_library(self) -> Library:
        if self._library is None:
            raise RuntimeError("the renderer has been closed: make a new one")
        self._library.follow_model()
        return self._library

    def _draw(self, library: Library, table: GeomTable, threads: int) -> NDArray[Any]:
        picture = Picture(library, table, (self._width, self._height), self._cache, threads)
        image: NDArray[Any] = getattr(picture, self._output)()
        return image

    def _update(self, scene: Any, data: Any, camera: Any, option: Any) -> None:
        # Else an endless plane is centred under the camera of the frame before, and the picture depends on that.
        mujoco.mjv_updateCamera(self._model, data, camera, scene)
        mujoco.mjv_updateScene(self._model, data, option, None, camera, mujoco.mjtCatBit.mjCAT_ALL.value, scene)

    def _take_table(self) -> GeomTable:
        try:
            return self._spare_tables.pop()
        except IndexError:
            return GeomTable(mujoco.MjvScene(self._model, self.scene.maxgeom))

    def _checked(self, option: Any) -> Any:
        return self._option if option is None else _checks.instance("scene_option", option, mujoco.MjvOption)

    def _checked_data(self, name: str, data: Any) -> Any:
        """MuJoCo would read past the arrays of a smaller model's data."""
        theirs = _checks.instance(name, data, mujoco.MjData).model
        if theirs is not self._model and any(getattr(theirs, each) != getattr(self._model, each) for each in _COUNTS):
            raise ValueError(f"{name} must be made from this renderer's model, but its arrays have other sizes")
        return data

    def _check_out(self, out: Any, leading: tuple[int, ...]) -> tuple[int, ...]:
        shape = (*leading, self._height, self._width, *_PIXELS[self._output][0])
        if out is not None and _checks.instance("out", out, np.ndarray).shape != shape:
            raise ValueError(f"out must have the shape {shape} for {self._output}, got {out.shape}")
        return shape

    def _camera(self, camera: Any) -> Any:
        if isinstance(camera, mujoco.MjvCamera):
            return camera
        model, result = self._model, mujoco.MjvCamera()
        if isinstance(camera, str):
            if (number := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_CAMERA.value, camera)) < 0:
                names = [name for each in range(model.ncam) if (name := model.camera(each).name)]
                raise ValueError(f"camera must be one of the model's, {names}, got {camera!r}")
        else:
            number = _checks.integer("camera", camera, -1, model.ncam - 1)
        if number < 0:
            mujoco.mjv_defaultFreeCamera(model, result)
        else:
            result.type, result.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, number
        return result
