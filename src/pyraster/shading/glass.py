"""What shows through a surface: glTF's transmission, volume and dispersion, as reads of the backdrop.

The backdrop is a picture of all that lies behind the glass (csrc/shade/backdrop.h).
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pyraster.shading import functions as fn
from pyraster.shading.context import FLAT, current
from pyraster.shading.pixels import lit
from pyraster.shading.values import Value, as_value


class Passage(NamedTuple):
    """The way of light through the glass."""

    distance: Value  # in the world; 0 through a thin wall
    attenuation: Value  # the share of each colour that the volume does not absorb
    alpha: Value  # of the GGX lobe that, mirrored in the surface, spreads the light as much
    spread: Value  # the tangent of the angle within which half of the rays scatter


def passage_through(
    normal: Value, roughness: Value, ior: Value, thickness: Value, color: Value, attenuation_distance: Value
) -> Passage:
    """A volume's front face stands for the whole way through it, so its back face bends, blurs and absorbs nothing."""
    context = current("standard")
    # Half of GGX's microfacets slope less than alpha. A thin wall turns a ray by twice that slope, as a mirror would,
    # unless its index is close to the air's. Each of a volume's two faces turns it by (ior - 1) times the slope.
    slope = fn.clamp(roughness, 0, 1) ** 2
    thin = slope * fn.clamp(2 * (ior - 1), 0, 1)
    if thickness._scalars == (0.0,):
        return Passage(thickness, fn.vec3(1), thin, 2 * thin)
    is_volume = thickness > 0
    is_front = Value((context.graph.node("varying", (), (("front_facing", 0), FLAT, None)),))
    alpha = fn.where(is_volume, slope * fn.clamp((ior - 1) * math.sqrt(0.5), 0, 1), thin)
    # The thickness is in the mesh's units. This is exact for a slab, under any scale and shear.
    model, across = context.builtin("model"), fn.normalize(normal)
    scale = fn.length(fn.vec3(*(fn.dot(model[:3, axis], across) for axis in range(3))))
    distance = fn.max(thickness, 0) * scale * is_front
    density = fn.log2(fn.clamp(color, 1e-30, 1)) / fn.max(attenuation_distance, 1e-30)  # Beer and Lambert's law
    return Passage(distance, fn.exp2(density * distance), alpha, 2 * alpha * fn.where(is_volume, is_front, 1))


def seen_through(
    position: Value, normal: Value, passage: Passage, ior: Value, dispersion: Value, transmittance: Value
) -> Value:
    """The light that comes through toward the eye. `position` is eye-relative."""
    # The Abbe number is 20 / dispersion, and red and blue each lie half of (ior - 1) / Abbe from green.
    step = (ior - 1) * dispersion * (1 / 40)
    ray, unit = -lit("view", position), fn.normalize(normal)
    reads = [
        lit("backdrop", position, fn.refract(ray, unit, 1 / fn.max(index, 1)) * passage.distance, passage.spread)
        for index in (ior - step, ior, ior + step)  # without dispersion, the graph merges the three
    ]
    color = Value(read._scalars[channel] for channel, read in enumerate(reads))
    passed = transmittance * Value(read._scalars[3] for read in reads)
    is_drawn, background = Value(reads[1]._scalars[4:5]), Value(reads[1]._scalars[5:])

    # What all colours pass of the background is left to the blending, so that a transparent one stays transparent.
    clear = fn.min(*passed)
    unhidden = (1 - is_drawn) * fn.dot(transmittance, fn.vec3(1 / 3))
    context = current("standard")
    before = Value(context.glass) if context.glass else as_value((0.0, 0.0))
    context.glass = fn.max(fn.vec2(clear, unhidden), before)._scalars
    return transmittance * color + (passed - clear) * background
