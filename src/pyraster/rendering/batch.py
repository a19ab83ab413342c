"""Many frames in one call, spread over the cores."""

from __future__ import annotations

from collections.abc import Sequence

from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.raster.batch_poses import Poses
from pyraster.rendering.assembly import FramePasses, attachments_of
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.options import Options
from pyraster.rendering.passes.visible_surfaces import run_in_turn, run_together
from pyraster.rendering.snapshot import take_snapshot
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import PerspectiveCamera, default_camera
from pyraster.scene.transform import Transform

_FRAMES_A_THREAD = 16  # prepared at a time
_DRAWS_AT_A_TIME = 1 << 20
_SHADOW_BYTES_A_THREAD = 1 << 21  # frames that wait each have their own maps, which should stay in the caches
_PIXELS_A_THREAD = 1 << 17  # from which one frame keeps the threads busy by itself


def checked_poses(
    nodes: Sequence[Transform] | None,
    positions: ArrayLike | None,
    rotations: ArrayLike | None,
    scales: ArrayLike | None,
) -> Poses | None:
    if positions is not None or rotations is not None or scales is not None:
        return Poses(nodes, positions, rotations, scales)
    if nodes is not None:
        raise ValueError("nodes must come with their positions, rotations or scales, got none of those")
    return None


def draw_batch(
    scene: Transform,
    cameras: list[Camera | None],
    poses: Poses | None,
    options: Options,
    cache: Cache,
    out: Frame | None,
) -> Frame:
    each = _camera_for_each_frame(scene, cameras, poses, options)
    size, threads = (len(each), options.height, options.width), options.threads
    # A batch of no frames has its outputs too, and the scene tells the shapes of the shaders' own.
    snapshot = (
        take_snapshot(scene, each[0], options, poses) if each else take_snapshot(scene, PerspectiveCamera(), options)
    )
    attachments = attachments_of(snapshot, options)
    arrays = frame_arrays(attachments, size, cache, out)
    views, stats, waiting = [], [], []
    for index, camera in enumerate(each):
        if index:
            snapshot = take_snapshot(scene, camera, options, poses, index if poses and poses.count > 1 else 0)
            if attachments_of(snapshot, options) != attachments:
                raise ValueError("a shader's outputs changed in width during the batch: change materials between calls")
        views.append((snapshot.draws.camera, snapshot.optics))
        waiting.append(FramePasses(snapshot, options, {key: array[index] for key, array in arrays.items()}, cache))
        draw_count, shadows = len(snapshot.draws), waiting[-1].shadows
        is_large = (
            options.width * options.height >= _PIXELS_A_THREAD * threads
            or (shadows is not None and shadows.nbytes * len(waiting) > _SHADOW_BYTES_A_THREAD * min(threads, 8))
            or draw_count > _DRAWS_AT_A_TIME // 4
        )
        is_full = len(waiting) >= _FRAMES_A_THREAD * threads or len(waiting) * draw_count >= _DRAWS_AT_A_TIME
        if is_large or is_full or index == len(each) - 1:
            run = run_in_turn if len(waiting) == 1 else run_together
            run([view for passes in waiting for view in passes.surfaces], cache, threads)
            stats += [passes.finish() for passes in waiting]
            waiting.clear()
    frame = Frame.__new__(Frame) if out is None else out
    return frame._fill(arrays, snapshot.identities, views, stats, is_batch=True)


def _camera_for_each_frame(
    scene: Transform, cameras: list[Camera | None], poses: Poses | None, options: Options
) -> list[Camera]:
    given = len(cameras)
    count = given if poses is None or (poses.count == 1 and given != 1) else poses.count
    if given not in (1, count):
        raise ValueError(f"cameras must be one camera, or one for each of the {count} sets of poses, got {given}")
    if cameras == [None]:
        cameras = [default_camera(scene, options.width / options.height)]
    checked = [_checks.instance("each of cameras", camera, Camera) for camera in cameras]
    return checked * count if len(checked) == 1 else checked
