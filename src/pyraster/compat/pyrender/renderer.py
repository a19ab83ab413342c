"""A name that scripts import, for a class that they seldom use."""

from pyraster.compat.pyrender.constants import MAX_N_LIGHTS as MAX_N_LIGHTS


class Renderer:
    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        raise NotImplementedError(
            "Renderer is not supported, as it draws into an OpenGL context: use OffscreenRenderer"
        )
