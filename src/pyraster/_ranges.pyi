from typing import Any

from numpy.typing import NDArray

def is_within(values: NDArray[Any], low: float, high: float) -> bool: ...
