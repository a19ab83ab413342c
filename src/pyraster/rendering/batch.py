"""Many frames in one call, spread over the cores. batch_plan.py says what each frame is."""

from __future__ import annotations

from pyraster.rendering.assembly import FramePasses, attachments_of
from pyraster.rendering.batch_plan import BatchPlan
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame
from pyraster.rendering.frame_memory import frame_arrays
from pyraster.rendering.options import Options
from pyraster.rendering.passes.visible_surfaces import run_in_turn, run_together
from pyraster.rendering.snapshot import take_snapshot
from pyraster.scene.cameras.projective import PerspectiveCamera
from pyraster.scene.transform import Transform

_FRAMES_A_THREAD = 16  # prepared at a time
_DRAWS_AT_A_TIME = 1 << 20
_FEW_DRAWS = 1 << 12  # with more, shadow maps do not wait, since each one that waits has a copy of the draws
_VERTICES_AT_A_TIME = 1 << 18  # of those that `vertices` moves, since frames that wait each have their own
_SHADOW_BYTES_A_THREAD = 1 << 21  # frames that wait each have their own maps, which should stay in the caches
_PIXELS_A_THREAD = 1 << 17  # from which one frame keeps the threads busy by itself


def draw_batch(scene: Transform, plan: BatchPlan, options: Options, cache: Cache, out: Frame | None) -> Frame:
    each, threads, cameras = plan.frames(scene, options), options.threads, plan.cameras_a_world
    size = (plan.worlds, *[cameras] * bool(cameras), options.height, options.width)
    # A batch of no frames has its outputs too, and the scene tells the shapes of the shaders' own.
    snapshot = take_snapshot(
        scene, each[0].camera if each else PerspectiveCamera(), options, plan.poses if each else None
    )
    attachments = attachments_of(snapshot, options)
    arrays = frame_arrays(attachments, size, cache, out)
    by_frame = {key: array.reshape(len(each), *array.shape[len(size) - 2 :]) for key, array in arrays.items()}
    views, stats, waiting, meshes = [], [], [], None
    for index, (world, camera, own_options) in enumerate(each):
        if index:
            snapshot = take_snapshot(scene, camera, options, plan.poses, world)
            if attachments_of(snapshot, options) != attachments:
                raise ValueError("a shader's outputs changed in width during the batch: change materials between calls")
        views.append((snapshot.draws.camera, snapshot.optics))
        own_arrays = {key: array[index] for key, array in by_frame.items()}
        draw_count = len(snapshot.draws)
        waiting.append(FramePasses(snapshot, own_options, own_arrays, cache, defers_shadows=draw_count <= _FEW_DRAWS))
        shadows = waiting[-1].shadows
        is_large = (
            options.width * options.height >= _PIXELS_A_THREAD * threads
            or (shadows is not None and shadows.map_bytes * len(waiting) > _SHADOW_BYTES_A_THREAD * min(threads, 8))
            or (snapshot.environment is not None and snapshot.environment.has_shadows)
            or draw_count > _DRAWS_AT_A_TIME // 4
        )
        is_full = (
            len(waiting) >= _FRAMES_A_THREAD * threads
            or len(waiting) * draw_count >= _DRAWS_AT_A_TIME
            or len(waiting) * plan.vertices_a_world >= _VERTICES_AT_A_TIME
        )
        if is_large or is_full or index == len(each) - 1:
            run = run_in_turn if len(waiting) == 1 else run_together
            if updates := [update for passes in waiting for update in passes.map_updates]:
                run(updates, cache, threads)
            run([view for passes in waiting for view in passes.surfaces], cache, threads)
            stats += [passes.finish() for passes in waiting]
            meshes = waiting[0].meshes
            waiting.clear()
    frame = Frame.__new__(Frame) if out is None else out
    return frame._fill(arrays, snapshot.identities, views, stats, is_batch=True, cameras_a_world=cameras, meshes=meshes)
