from typing import Any

from numpy.typing import NDArray

from pyraster.debug.probe import Probe

BEHIND_CAMERA: int

def survey(frame: Probe, untested: Probe, with_primitives: bool) -> tuple[NDArray[Any], NDArray[Any]]: ...
