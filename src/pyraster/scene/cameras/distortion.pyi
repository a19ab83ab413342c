from collections.abc import Sequence

from pyraster.math.vector3 import Floats

def mapped(points: Floats, before: Floats, coefficients: Sequence[float], after: Floats, inverse: bool) -> Floats: ...
