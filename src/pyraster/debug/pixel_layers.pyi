from typing import Any

from numpy.typing import NDArray

from pyraster.debug.probe import Probe

def pixel_layers(
    frame: Probe,
    untested: Probe,
    outputs: dict[str, NDArray[Any]],
    left: int,
    top: int,
    width: int,
    height: int,
    depth: int,
) -> NDArray[Any]: ...
