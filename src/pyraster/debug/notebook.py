"""A view in a Jupyter notebook. The kernel draws each picture, and jupyter_rfb carries it to the browser."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display
from jupyter_rfb import RemoteFrameBuffer
from numpy.typing import NDArray

from pyraster.debug.controls import Controls
from pyraster.rendering.previews import over

_LEFT_BUTTON = 1
_PIXELS_A_NOTCH = 100  # of a wheel
_MOST_PIXEL_RATIO = 2


class NotebookView(RemoteFrameBuffer):
    """Shows itself in the cell that makes it. `request_draw()` shows later changes to the scene."""

    def __init__(self, controls: Controls) -> None:
        self._controls, self._size, self._pixel_ratio = controls, controls.orbit.size, 1.0
        self._pointer: tuple[float, float] | None = None  # during a drag
        self._turns = False
        self._drawn_at = time.monotonic()
        super().__init__(css_width=f"{self._size[0]}px", css_height=f"{self._size[1]}px", cursor="grab")
        self._shown_in_cell: int | None = None
        self._ipython_display_()

    @property
    def camera(self) -> Any:
        """A copy of the camera as it has been moved, to render that view with."""
        return self._controls.orbit.camera.copy()

    def _ipython_display_(self) -> None:
        """A cell that ends with the view would show it a second time."""
        if (cell := get_ipython().execution_count) != self._shown_in_cell:
            self._shown_in_cell = cell
            display(self._repr_mimebundle_()[0], raw=True)

    def get_frame(self) -> NDArray[np.uint8]:
        playback, now = self._controls.playback, time.monotonic()
        playback.advance(now - self._drawn_at)
        self._drawn_at = now
        if playback.is_playing:
            self.request_draw()
        picture = self._controls.picture(self._size, 1 if self._pointer or playback.is_playing else 4)
        return over(picture, np.full((*picture.shape[:2], 3), 255, np.uint8), 1)  # most frames travel as JPEG

    def handle_event(self, event: dict[str, Any]) -> None:
        kind, orbit = event["type"], self._controls.orbit
        if kind == "resize":
            self._pixel_ratio = min(event["ratio"], _MOST_PIXEL_RATIO)
            self._size = (
                max(round(event["width"] * self._pixel_ratio), 1),
                max(round(event["height"] * self._pixel_ratio), 1),
            )
        elif kind == "pointer_down":
            self._pointer = event["x"], event["y"]
            self._turns = event["button"] == _LEFT_BUTTON and "Shift" not in event["modifiers"]
        elif kind in ("pointer_move", "pointer_up") and self._pointer:
            # Moves are sent with a delay, so the last one may come after the release.
            right, down = event["x"] - self._pointer[0], event["y"] - self._pointer[1]
            (orbit.turn if self._turns else orbit.pan)(right * self._pixel_ratio, down * self._pixel_ratio)
            self._pointer = (event["x"], event["y"]) if kind == "pointer_move" else None
        elif kind == "wheel":
            orbit.zoom(-event["dy"] / _PIXELS_A_NOTCH)
        elif kind == "key_down":
            self._controls.press(event["key"].lower())
            self._drawn_at = time.monotonic()
        else:
            return
        self.request_draw()
