"""Text at a place in the scene."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster._color import Color
from pyraster.images import lettering
from pyraster.scene.node import LabelNode
from pyraster.scene.transform import NodeOptions, Transform

_LARGEST = 1024  # pixels, for the size and the offset


class Sprite(NamedTuple):
    """A picture, and its top-left corner in pixels from where its label is seen."""

    picture: lettering.Picture
    left: int
    top: int


class _Look:
    """A setting of a label, which draws its text again."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, label: Label | None, owner: type) -> Any:
        return self if label is None else label._look[self._name]

    def __set__(self, label: Label, value: object) -> None:
        label._set_look({**label._look, self._name: value})


class Label(Transform, LabelNode):
    """Text that is drawn over the picture, where the node is seen. It stays upright, and keeps its size in pixels.

    It is in `color` alone, and nothing hides it. `fit` takes no account of it.
    """

    text = _Look("It may have several lines.")
    size = _Look("The font's size in pixels.")
    color = _Look("Of the letters.")
    halo = _Look("The colour of a rim that keeps the letters clear of what is behind them, or None.")
    offset = _Look("Pixels rightward and downward from the node to the text, with a line between. (0, 0) centres it.")
    font = _Look("A TrueType or OpenType file. None is Pillow's own, which has little beyond ASCII.")

    def __init__(
        self,
        text: str,
        *,
        size: float = 18,
        color: Color = "black",
        halo: Color | None = "white",
        offset: ArrayLike = (0, 0),
        font: str | os.PathLike[str] | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(**options)
        self._set_look({"text": text, "size": size, "color": color, "halo": halo, "offset": offset, "font": font})

    def _set_look(self, look: dict[str, Any]) -> None:
        ink = lettering.as_bytes("color", look["color"])
        halo = None if look["halo"] is None else lettering.as_bytes("halo", look["halo"])
        text, size = _checks.instance("text", look["text"], str), _checks.number("size", look["size"], 1, _LARGEST)
        across, down = np.rint(_checks.array("offset", look["offset"], (2,), limit=_LARGEST)).astype(int).tolist()
        picture = lettering.text_picture(text, size, ink, halo, look["font"])
        # The text lies beyond the line's end, along the axis that the line mostly follows.
        height, width = picture.shape[:2]
        side_x, side_y = (np.sign(across), 0) if abs(across) >= abs(down) else (0, np.sign(down))
        sprites = [Sprite(picture, int(across + (side_x - 1) * width // 2), int(down + (side_y - 1) * height // 2))]
        if across or down:
            sprites.insert(0, Sprite(lettering.line_picture(across, down, ink), min(across, 0), min(down, 0)))
        self._look = look
        self._sprites = self._stored_sprites = tuple(sprites)

    def _restore(self, values: list[Any], attributes: dict[str, Any]) -> None:
        super()._restore(values, attributes)
        self._sprites = self._stored_sprites  # a copy needs neither the font nor the time to draw

    def __repr__(self) -> str:
        return f"<Label {self.text!r}>"
