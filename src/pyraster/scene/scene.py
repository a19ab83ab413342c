"""The root node that holds what surrounds everything: background, ambient light and environment."""

from __future__ import annotations

import os
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from pyraster import _checks, _color, _memory
from pyraster.images.reading import rgba_image, srgb_image
from pyraster.materials.environment import Environment
from pyraster.scene.transform import NodeOptions, Transform

Background: TypeAlias = _color.Rgba | NDArray[np.uint8] | None


def parse_background(value: object, *, copy: bool = True) -> Background:
    """None, a linear straight RGBA tuple, or a read-only (H, W, 4) sRGB image.

    Without `copy`, the image may be RGB, and may be the caller's own array.
    """
    if value is None:
        return None
    if isinstance(value, str):
        try:
            return _color.rgba("background", value)
        except ValueError:
            from pathlib import Path

            if not Path(value).suffix and not os.path.isfile(value):  # noqa: PTH113, which raises for a long name
                raise
    elif not isinstance(value, os.PathLike) and not hasattr(value, "getbands") and np.ndim(value) < 2:  # type: ignore[arg-type]
        return _color.rgba("background", value)
    return _checks.read_only(rgba_image(value)) if copy else srgb_image(value)


class Scene(Transform):
    """A Transform with surroundings. With no light, ambient or environment, it gets default studio lighting.

    Args:
        background: A colour, or an image as an array, a Pillow image or a path. None is transparent.
        ambient: Light from all sides, as a colour or a number. 0 is darkness.
        environment: An Environment, which lights the scene from an image.
    """

    def __init__(
        self,
        *,
        background: Any = None,
        ambient: _color.Color | None = None,
        environment: Environment | None = None,
        **options: Unpack[NodeOptions],
    ) -> None:
        super().__init__(**options)
        self.background = background
        self.ambient = ambient
        self.environment = environment

    @property
    def background(self) -> Background:
        """None, linear RGBA, or a read-only (H, W, 4) uint8 image."""
        background = self._background
        return _checks.frozen_view(background) if isinstance(background, np.ndarray) else background

    @background.setter
    def background(self, value: Any) -> None:
        self._background = parse_background(value)
        _memory.watch_arrays(self._background)

    @property
    def ambient(self) -> tuple[float, float, float] | None:
        """None, or linear RGB."""
        return self._ambient

    @ambient.setter
    def ambient(self, value: _color.Color | None) -> None:
        self._ambient = None if value is None else _color.rgb("ambient", value)

    @property
    def environment(self) -> Environment | None:
        return self._environment

    @environment.setter
    def environment(self, value: Environment | None) -> None:
        self._environment = None if value is None else _checks.instance("environment", value, Environment)


def size_of_background(root: Transform) -> tuple[int, int] | None:
    """The width and height of its background image, which fix those of its frames. None if it has no such image."""
    background = surroundings_of(root)[0]
    return (background.shape[1], background.shape[0]) if isinstance(background, np.ndarray) else None


def surroundings_of(root: Transform) -> tuple[Background, tuple[float, float, float] | None, Environment | None]:
    """The background, ambient light and environment. A root that is not a Scene has none."""
    return (root._background, root._ambient, root._environment) if isinstance(root, Scene) else (None, None, None)
