"""Where a render starts: `Renderer`, and the functions that use a default one.

Has the arguments checked by options.py and the scene read by snapshot.py, and hands both to assembly.py.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster.rendering.assembly import draw_frame
from pyraster.rendering.cache import Cache
from pyraster.rendering.frame import Frame
from pyraster.rendering.moment import Moment
from pyraster.rendering.options import Exposure, checked_options, checked_threads, with_depth_bits, with_flow_to
from pyraster.rendering.passes.screen import Effect
from pyraster.rendering.snapshot import take_snapshot
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.transform import Transform


class Renderer:
    """Owns what lasts between frames: working memory, lens tables, shadow maps and the memory of dropped frames.

    A frame's bytes never depend on what was kept. Threads may share a renderer, and a copy or a pickle starts empty.

    Args:
        threads: For the calls that do not give their own. None uses every core.
        cache_bytes: The most that it keeps; what was used longest ago goes first. Drawing a frame may take more.
    """

    def __init__(self, *, threads: int | None = None, cache_bytes: int = 512 << 20) -> None:
        self._threads = None if threads is None else checked_threads(threads)
        self._cache = Cache(min(_checks.integer("cache_bytes", cache_bytes, 0), sys.maxsize))

    @property
    def threads(self) -> int | None:
        """The thread count that it was made with, or None for every core."""
        return self._threads

    @property
    def cache_bytes(self) -> int:
        """The most bytes that it keeps."""
        return self._cache.budget

    @property
    def cached_bytes(self) -> int:
        """How much of the budget is in use."""
        return self._cache.nbytes

    def clear(self) -> None:
        """Frees all that is kept."""
        self._cache.clear()

    def render(
        self,
        scene: Transform,
        camera: Camera | None = None,
        width: int | None = None,
        height: int | None = None,
        *,
        outputs: str | Iterable[str] = ("color",),
        samples: int = 1,
        tone_mapping: str = "none",
        exposure: Exposure = 1,
        background: Any = None,
        threads: int | None = None,
        out: Frame | None = None,
        effects: Iterable[Effect] = (),
        flow_to: Moment | None = None,
        depth_bits: int | None = None,
    ) -> Frame:
        """As the function `render`."""
        threads = self._threads if threads is None else threads
        options = checked_options(
            scene, camera, width, height, outputs, samples, tone_mapping, exposure, background, threads, effects, out
        )
        options = with_flow_to(options if depth_bits is None else with_depth_bits(options, depth_bits), flow_to)
        return draw_frame(take_snapshot(scene, camera, options), options, self._cache, out)

    def render_batch(
        self,
        scene: Transform,
        cameras: Camera | Iterable[Camera] | Iterable[Iterable[Camera]] | None,
        width: int | None = None,
        height: int | None = None,
        *,
        nodes: Sequence[Transform] | None = None,
        positions: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        matrices: ArrayLike | None = None,
        vertices: Mapping[Any, ArrayLike] | None = None,
        backgrounds: Iterable[Any] | None = None,
        outputs: str | Iterable[str] = ("color",),
        samples: int = 1,
        tone_mapping: str = "none",
        exposure: Exposure = 1,
        background: Any = None,
        threads: int | None = None,
        out: Frame | None = None,
        effects: Iterable[Effect] = (),
        flow_to: Moment | Sequence[Moment] | Sequence[Sequence[Moment]] | None = None,
        depth_bits: int | None = None,
    ) -> Frame:
        """As the function `render_batch`."""
        from pyraster.rendering.batch import draw_batch
        from pyraster.rendering.batch_plan import BatchPlan

        threads = self._threads if threads is None else threads
        poses = {"positions": positions, "rotations": rotations, "scales": scales, "matrices": matrices}
        plan = BatchPlan(cameras, nodes, poses, vertices, backgrounds, flow_to, out)
        first, background = plan.first_camera, plan.first_background(background)
        options = checked_options(
            scene, first, width, height, outputs, samples, tone_mapping, exposure, background, threads, effects, out
        )
        return draw_batch(scene, plan, with_depth_bits(options, depth_bits), self._cache, out)

    def __getstate__(self) -> dict[str, Any]:
        return {"threads": self.threads, "cache_bytes": self.cache_bytes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Renderer.__init__(self, **state)

    def __repr__(self) -> str:
        return f"<Renderer: {self.cached_bytes:,} of {self.cache_bytes:,} bytes cached>"


default_renderer = Renderer()
default_cache = default_renderer._cache


def render(
    scene: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: Exposure = 1,
    background: Any = None,
    threads: int | None = None,
    out: Frame | None = None,
    effects: Iterable[Effect] = (),
    flow_to: Moment | None = None,
    depth_bits: int | None = None,
) -> Frame:
    """Draws a node and its descendants. Returns a `Frame` with an array for each of `outputs`.

    Args:
        camera: None is a three-quarter view that fits the scene.
        width, height: In pixels. The default is a calibrated camera's size, or the background image's, or 800x600.
        outputs: Names of `Frame`'s arrays, or of what a fragment shader returns.
        samples: For each pixel's colour: 1, 2, 4, 8 or 16.
        tone_mapping: "none", "neutral" (Khronos PBR Neutral) or "aces".
        exposure: Multiplies the light before tone mapping. "auto" measures the light of the surfaces in view.
        background: A colour, or an image of the frame's size, in place of the scene's.
        threads: None uses every core. The result does not depend on it.
        out: An earlier frame of the same size, which is drawn over and returned.
        effects: Objects from `effects`, which change `color` in turn and leave the other outputs alone.
        flow_to: For the output `flow`: a `snapshot` of the same nodes at another moment.
        depth_bits: 16 or 24 rounds depth as a GPU's buffer would, so that too small a `near` shows its stripes.

    >>> render(Mesh(shapes.box()), width=64, height=48).color.shape
    (48, 64, 4)
    """
    options = checked_options(
        scene, camera, width, height, outputs, samples, tone_mapping, exposure, background, threads, effects, out
    )
    options = with_flow_to(options if depth_bits is None else with_depth_bits(options, depth_bits), flow_to)
    return draw_frame(take_snapshot(scene, camera, options), options, default_cache, out)


def render_batch(
    scene: Transform,
    cameras: Camera | Iterable[Camera] | Iterable[Iterable[Camera]] | None,
    width: int | None = None,
    height: int | None = None,
    *,
    nodes: Sequence[Transform] | None = None,
    positions: ArrayLike | None = None,
    rotations: ArrayLike | None = None,
    scales: ArrayLike | None = None,
    matrices: ArrayLike | None = None,
    vertices: Mapping[Any, ArrayLike] | None = None,
    backgrounds: Iterable[Any] | None = None,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: Exposure = 1,
    background: Any = None,
    threads: int | None = None,
    out: Frame | None = None,
    effects: Iterable[Effect] = (),
    flow_to: Moment | Sequence[Moment] | Sequence[Sequence[Moment]] | None = None,
    depth_bits: int | None = None,
) -> Frame:
    """B frames, equal to those of `render`, as one frame whose arrays have a leading axis. The scene is left unchanged.

    Each argument below has an entry for each of the B worlds, or one that serves them all.

    Args:
        cameras: B cameras, or B lists of C cameras, which make the arrays (B, C, H, W, ...).
        nodes: The N nodes that move. Cameras and lights may be among them.
        positions, rotations, scales: Their local poses in each frame: (B, N, 3), (B, N, 4) and (B, N, 3) or (B, N).
            The rotations may be SciPy's.
        matrices: Their local matrices, (B, N, 4, 4), in place of those three.
        vertices: A dict of meshes and (B, V, 3) positions, which each takes as `Geometry.update` would.
        backgrounds: B images or colours. With C cameras, each may be C of them.
        flow_to: B snapshots. With C cameras, each is C of them.
    """
    return default_renderer.render_batch(
        scene,
        cameras,
        width,
        height,
        nodes=nodes,
        positions=positions,
        rotations=rotations,
        scales=scales,
        matrices=matrices,
        vertices=vertices,
        backgrounds=backgrounds,
        outputs=outputs,
        samples=samples,
        tone_mapping=tone_mapping,
        exposure=exposure,
        background=background,
        threads=threads,
        out=out,
        effects=effects,
        flow_to=flow_to,
        depth_bits=depth_bits,
    )
