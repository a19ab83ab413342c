from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

def run_screen_pass(
    name: str, target: NDArray[Any], inputs: tuple[NDArray[Any], ...], parameters: Sequence[float], threads: int
) -> None: ...
