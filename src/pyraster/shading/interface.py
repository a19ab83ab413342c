"""A shader's stages, and the registers that hold their inputs and outputs. link.py makes it for shader.pyx."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyraster.shading.program import Program


class Varying(NamedTuple):
    source: str
    interpolation: int
    width: int
    vertex_register: int
    value: int
    ddx: int
    ddy: int


class Place(NamedTuple):
    """Where a material's value lies among the uniforms, and which of its components chose the shader's code."""

    first: int
    alphas: tuple[int, ...] = ()  # the choice holds while each stays below 1, or stays at 1 or above
    fixed: tuple[int, ...] = ()  # the choice holds while each stays as it is


class Interface(NamedTuple):
    vertex: Program | None
    position: Program | None
    fragment: Program
    attributes: Sequence[tuple[str, int, int, bool]]  # name, first register, width, and whether `position` reads it
    varyings: Sequence[Varying]
    world_normal: int
    coord: int
    discard: int
    alpha_mode: int
    named: Program | None = None  # gives the further outputs that a frame asks for, from the inputs of `fragment`
    named_places: Sequence[tuple[int, int]] = ()  # each one's first register and width; the width is 0 if it is absent
    returned: Sequence[tuple[str, int]] = ()  # the name and width of every further output, asked for or not
    places: Mapping[str, Place] = {}  # of a material's numbers among the uniforms
    cutout: Program | None = None  # gives `discard` alone, from the inputs of `fragment`
    cutout_varying_count: int = 0  # it reads only the first varyings
    glass: int = -1  # of a shader that reads the backdrop: the share of the background that shows through it
