"""Opens a view of a scene, in a window or in a notebook."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterable
from typing import Any

from pyraster import _checks
from pyraster._extras import install_advice
from pyraster.debug.controls import Controls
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
) -> Any:
    """Shows a scene that you can orbit, pan and zoom. The camera is left as it was.

    In Jupyter it needs the `notebook` extra, and returns a widget at once; its `camera` is the present view. Elsewhere
    it needs the `view` extra, opens a window that lists its keys, and returns None when that is closed, with the scene
    as it was. `animations` defaults to those of the scene's loaded models.
    """
    options = checked_options(scene, camera, width, height)
    _checks.instance("title", title, str)
    if animations is None:
        animations = [each for node in scene.traverse() if isinstance(node, Model) for each in node.animations]
    playback = Playback([_checks.instance("each of animations", each, Animation) for each in animations])
    controls = Controls(scene, camera, (options.width, options.height), playback)
    has_display = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    has_pygame = importlib.util.find_spec("pygame") is not None
    if _is_in_kernel() and importlib.util.find_spec("jupyter_rfb"):
        from pyraster.debug.notebook import NotebookView

        return NotebookView(controls)
    if _is_in_kernel() and not (has_display and has_pygame):
        raise PyrasterError(f"a view in a notebook needs {install_advice('notebook')}, and then a reload of the page")
    if not has_display:
        raise PyrasterError(NO_DISPLAY)
    if not has_pygame:
        raise PyrasterError(f"write a picture with render, or for a window add {install_advice('view')}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from pyraster.debug.window import Window, display

    with display(NO_DISPLAY):
        try:
            Window(controls, title).run()
        finally:
            playback.restore()
    return None


def _is_in_kernel() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
