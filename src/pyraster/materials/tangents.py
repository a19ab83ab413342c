"""The axes that a normal map is read in."""

from __future__ import annotations

from typing import Any

from pyraster import shading as sl
from pyraster.shading.values import Value


def tangent_frame(f: Any, has_tangents: bool, uv: Value) -> Value:
    """The tangent, bitangent and normal as columns. On a back face all three are negated."""
    normal = sl.normalize(f.normal)
    if has_tangents:
        tangent, handedness = f.tangent.xyz, sl.where(f.tangent.w < 0, -1, 1)
    else:
        # The way that u grows across the surface, which is right under any mirror or shear (Schueler 2013).
        across, down = sl.dfdx(f.position), sl.dfdy(f.position)
        x, y = sl.dfdx(uv), sl.dfdy(uv)
        winding = sl.sign(x.x * y.y - y.x * x.y)
        tangent = sl.normalize(across * y.y - down * x.y) * (winding * (2 * f.front_facing - 1))
        handedness = sl.where(sl.dot(sl.cross(sl.normalize(across), down), normal) < 0, winding, -winding)
    tangent = sl.normalize(tangent - normal * sl.dot(normal, tangent))
    return sl.mat3(tangent, sl.cross(normal, tangent) * handedness, normal)
