from typing import Any, Protocol, Self, TypeVar

from numpy.typing import NDArray

from pyraster.raster.draw_list import DrawList
from pyraster.raster.jobs import Job
from pyraster.raster.lens_table import LensTable
from pyraster.raster.light_setup import Lighting
from pyraster.raster.viewpoint import Viewpoint
from pyraster.scene.scene import Background

class _Attachment(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def pixel_bytes(self) -> int: ...
    @property
    def background(self) -> int: ...

_A = TypeVar("_A", bound=_Attachment)

class RasterPass(Job):
    offsets: tuple[tuple[int, int], ...]
    binned: int
    rasterized: int
    flat_tiles: int
    bin_seconds: float
    tile_seconds: float
    def __new__(
        cls,
        scene: DrawList,
        viewpoint: Viewpoint,
        lighting: Lighting,
        arrays: dict[_A, NDArray[Any]],
        samples: int = 1,
        is_shadow: bool = False,
    ) -> Self: ...
    def set_lens(self, table: LensTable) -> None: ...
    def round_depth(self, bits: int) -> None: ...
    def find_all_receivers(self) -> None: ...
    def skip_tests(
        self, *, face_culling: bool = False, depth_test: bool = False, depth_range: bool = False
    ) -> None: ...
    def set_tone_and_background(self, tone_mapping: int, exposure: float, background: Background) -> None: ...

def statistics_of(scene: DrawList, passes: list[RasterPass]) -> tuple[int, int, int, int, float, float]: ...
