"""Many frames in one call, spread over the cores."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.raster.batch_poses import Poses
from pyraster.raster.draw_list import DrawList
from pyraster.raster.raster_pass import run_side_by_side
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.frame import Frame, output_arrays, statistics
from pyraster.rendering.instance_ids import assign_ids
from pyraster.rendering.options import checked_options
from pyraster.scene.camera import Camera
from pyraster.scene.cameras import default_camera
from pyraster.scene.transform import Transform

_FRAMES_A_THREAD = 16  # prepared at a time
_DRAWS_AT_A_TIME = 1 << 20
_PIXELS_A_THREAD = 1 << 17  # from which one frame keeps the threads busy by itself


def render_batch(
    scene: Transform,
    cameras: Camera | Iterable[Camera] | None,
    width: int | None = None,
    height: int | None = None,
    *,
    nodes: Sequence[Transform] | None = None,
    positions: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    scales: ArrayLike | None = None,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: float = 1,
    background: Any = None,
    threads: int | None = None,
    out: Frame | None = None,
) -> Frame:
    """B frames, equal to those of `render`, as one frame whose arrays have a leading axis. The scene is left unchanged.

    Args:
        cameras: B cameras, or one for all.
        nodes: The N nodes that move. Cameras and lights may be among them.
        positions, rotations, scales: Their local poses in each frame: (B, N, 3), (B, N, 4) and (B, N, 3) or (B, N).
    """
    has_poses = positions is not None or rotations is not None or scales is not None
    if nodes is not None and not has_poses:
        raise ValueError("nodes must come with their positions, rotations or scales, got none of those")
    poses = Poses(nodes, positions, rotations, scales) if has_poses else None
    given: list[Camera | None] = list(cameras) if isinstance(cameras, Iterable) else [cameras]
    count = len(given) if poses is None or (poses.count == 1 and len(given) != 1) else poses.count
    if len(given) not in (1, count):
        raise ValueError(f"cameras must be one camera, or one for each of the {count} sets of poses, got {len(given)}")
    first = given[0] if given else None
    options = checked_options(
        scene, first, width, height, outputs, samples, tone_mapping, exposure, background, threads
    )
    width, height, threads = options.width, options.height, options.threads
    if given == [None]:
        given = [default_camera(scene, width / height)]
    each = [_checks.instance("each of cameras", camera, Camera) for camera in given] * (count if len(given) == 1 else 1)
    arrays = output_arrays(options.outputs, (count, height, width), out)

    identities, views, stats = None, [], []
    waiting: list[Any] = []
    for index, camera in enumerate(each):
        drawn = DrawList(scene, camera, "instance" in arrays, threads, poses, index if poses and poses.count > 1 else 0)
        identities = assign_ids(drawn) if "instance" in arrays else None
        view = Viewpoint(drawn.camera, camera._optics(width, height), width, height)
        views.append((drawn.camera, view.optics))
        waiting.append((drawn, options.prepare(drawn, view, {name: array[index] for name, array in arrays.items()})))
        is_large = (
            width * height >= _PIXELS_A_THREAD * threads or drawn.has_shadows or len(drawn) > _DRAWS_AT_A_TIME // 4
        )
        is_full = len(waiting) >= _FRAMES_A_THREAD * threads or len(waiting) * len(drawn) >= _DRAWS_AT_A_TIME
        if is_large or is_full or index == count - 1:
            if len(waiting) == 1:
                waiting[0][1].run(threads)
            else:
                run_side_by_side([prepared for _, prepared in waiting], threads)
            stats += [statistics(*pair) for pair in waiting]
            waiting.clear()
    return (Frame.__new__(Frame) if out is None else out)._fill(arrays, identities, views, stats, is_batch=True)
