from typing import Self

from pyraster.shading.interface import Interface
from pyraster.shading.texels import Sampler

MAX_ATTRIBUTES: int
MAX_CLIP_PLANES: int
MAX_NAMED_OUTPUTS: int
MAX_VARYINGS: int
SOURCES: dict[str, tuple[int, int]]

class Linked:
    interface: Interface
    def __new__(cls, interface: Interface) -> Self: ...

class Shader:
    attribute_names: tuple[str, ...]
    needs_unwelding: bool
    returned: tuple[tuple[str, int], ...]
    revision: int
    linked: Linked
    def __new__(
        cls,
        linked: Linked,
        uniforms: list[float] | Shader,
        samplers: tuple[Sampler, ...],
        side: int = 0,
        depth_test: bool = True,
        depth_write: bool = True,
        wireframe: bool = False,
        casts_shadows: bool = True,
        needs_unwelding: bool = False,
        cut: object = None,
        scalar: tuple[str, tuple[float, float] | None] | None = None,
    ) -> Self: ...
