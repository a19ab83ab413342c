from collections.abc import Sequence

from pyraster.math.vector3 import Floats

def undistorted_grid(
    x: Floats, y: Floats, before: Floats, coefficients: Sequence[float], after: Floats
) -> tuple[Floats, Floats]: ...
