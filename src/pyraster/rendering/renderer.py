"""From a scene and a camera to a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pyraster.raster.draw_list import DrawList
from pyraster.raster.viewpoint import Viewpoint
from pyraster.rendering.frame import Frame, output_arrays, statistics
from pyraster.rendering.instance_ids import assign_ids
from pyraster.rendering.options import checked_options
from pyraster.scene.camera import Camera
from pyraster.scene.cameras import default_camera
from pyraster.scene.transform import Transform


def render(
    scene: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    outputs: str | Iterable[str] = ("color",),
    samples: int = 1,
    tone_mapping: str = "none",
    exposure: float = 1,
    background: Any = None,
    threads: int | None = None,
    out: Frame | None = None,
) -> Frame:
    """Draws a node and its descendants.

    Args:
        camera: None is a three-quarter view that fits the scene.
        width, height: In pixels. The default is a calibrated camera's size, or the background image's, or 800x600.
        outputs: Any of color, linear, depth, instance, triangle, barycentric, normal, position and uv.
        samples: For each pixel's colour: 1, 2, 4, 8 or 16.
        tone_mapping: "none", "neutral" (Khronos PBR Neutral) or "aces".
        exposure: Multiplies the light before tone mapping.
        background: A colour, or an image of the frame's size, in place of the scene's.
        threads: None uses every core. The result does not depend on it.
        out: An earlier frame of the same size, which is drawn over and returned.

    >>> render(Mesh(shapes.box()), width=64, height=48).color.shape
    (48, 64, 4)
    """
    options = checked_options(
        scene, camera, width, height, outputs, samples, tone_mapping, exposure, background, threads
    )
    arrays = output_arrays(options.outputs, (options.height, options.width), out)
    if camera is None:
        camera = default_camera(scene, options.width / options.height)
    drawn = DrawList(scene, camera, "instance" in arrays, options.threads)
    identities = assign_ids(drawn) if "instance" in arrays else None
    view = Viewpoint(drawn.camera, camera._optics(options.width, options.height), options.width, options.height)
    prepared = options.prepare(drawn, view, arrays)
    prepared.run(options.threads)
    frame = Frame.__new__(Frame) if out is None else out
    return frame._fill(arrays, identities, [(drawn.camera, view.optics)], [statistics(drawn, prepared)])
