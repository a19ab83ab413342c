from typing import Any

from numpy.typing import NDArray

from pyraster.geometry.clusters import Layout

def sample_looseness(layout: Layout, positions: NDArray[Any]) -> list[float]: ...
