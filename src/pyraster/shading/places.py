"""Where each of a material's numbers lies among a shader's uniforms, so that it can change without a new shader."""

from __future__ import annotations

from collections.abc import Collection

from pyraster.shading.interface import Place
from pyraster.shading.recording import CUTOFF, FIRST_UNIFORM, OPACITY, Signature, float_count


def uniform_places(signature: Signature, deciding: Collection[int] = (), *, is_alpha: bool = False) -> dict[str, Place]:
    """`deciding` are the uniforms that chose the alpha mode, and `is_alpha` says that alpha is simply one of them.

    A material's own two settings are under names that no uniform can have.
    """
    places, first = {".opacity": Place(OPACITY, (0,)), ".alpha_cutoff": Place(CUTOFF)}, FIRST_UNIFORM
    for name, kind in signature:
        count = float_count(kind)
        parts = tuple(index - first for index in deciding if first <= index < first + count)
        places[name] = Place(first, alphas=parts) if is_alpha else Place(first, fixed=parts)
        first += count
    return places
