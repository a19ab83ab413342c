"""Opens a window on a scene."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterable

from pyraster import _checks
from pyraster._extras import install_advice
from pyraster.debug.playback import Playback
from pyraster.errors import PyrasterError
from pyraster.io.model import Model
from pyraster.rendering.options import checked_options
from pyraster.scene.animation import Animation
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.transform import Transform

NO_DISPLAY = (
    "there is no display to open a window on: write a picture with pr.render(scene).save(...) or `pyraster render`"
)


def view(
    scene: Transform,
    camera: Camera | None = None,
    width: int | None = None,
    height: int | None = None,
    *,
    animations: Iterable[Animation] | None = None,
    title: str = "pyraster",
) -> None:
    """Shows a scene in a window, which lists its keys, until that is closed. It needs the `view` extra.

    The scene and the camera are left as they were. `animations` defaults to those of the scene's loaded models.
    """
    options = checked_options(scene, camera, width, height)
    _checks.instance("title", title, str)
    if animations is None:
        animations = [each for node in scene.traverse() if isinstance(node, Model) for each in node.animations]
    playback = Playback([_checks.instance("each of animations", each, Animation) for each in animations])
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        raise PyrasterError(NO_DISPLAY)
    if importlib.util.find_spec("pygame") is None:
        raise PyrasterError(f"write a picture with render, or for a window add {install_advice('view')}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from pyraster.debug.window import Window, display

    with display(NO_DISPLAY):
        try:
            Window(scene, camera, (options.width, options.height), playback, title).run()
        finally:
            playback.restore()
