"""Compiled shaders as rows of integers, which can be damaged and then offered to the validator."""

import contextlib
import itertools

import numpy as np

import pyraster as pr
from pyraster.shading.interface import Interface, Varying
from pyraster.shading.program import BUILTIN_FLOATS, OPERATIONS, PACKET, Instruction, Program
from pyraster.shading.shader import SOURCES, Linked
from shader_tools import random_material

NAMES = [*OPERATIONS, "unknown"]
SOURCE_NAMES = [*SOURCES, "unknown"]
ATTRIBUTES = ["position", "normal", "uv", "color", "unknown"]
UNIFORM_COUNT = 16
GEOMETRY = pr.shapes.sphere(1, 6, 4)
TEXTURE = pr.Texture(np.ones((4, 4)))


def generated(seed):
    """The words of a valid shader."""
    material = random_material(seed) if seed % 4 else pr.StandardMaterial(texture=TEXTURE, alpha_cutoff=0.5)
    interface = material._compile(GEOMETRY._arrays.features, True).linked.interface
    words = []
    for program in interface[:3]:
        words.append(program is not None)
        if program is None:
            continue
        constant_count = (program.register_count - program.lane_registers) * PACKET - BUILTIN_FLOATS - UNIFORM_COUNT
        words += program.lane_registers, UNIFORM_COUNT, program.output, 1, program.uses_draw, max(constant_count, 0)
        for instructions in (program.hoisted, program.fills, program.body):
            words.append(len(instructions))
            for name, result, operands, texture in instructions:
                words += NAMES.index(name), result, texture, len(operands), *operands
    words.append(len(interface.attributes))
    for name, *rest in interface.attributes:
        words += ATTRIBUTES.index(name), *rest
    words.append(len(interface.varyings))
    for source, *rest in interface.varyings:
        words += SOURCE_NAMES.index(source), *rest
    return np.array([*words, *interface[5:9]], np.int32)


def _layout(words):
    stream = itertools.chain(words.tolist(), itertools.repeat(0))

    def take(count):
        return tuple(itertools.islice(stream, count))

    def choose(names):
        return names[next(stream) % len(names)]

    def instruction():
        name, (result, texture, count) = choose(NAMES), take(3)
        return Instruction(name, result, take(count % 16), texture)

    def program():
        registers, uniforms, output, builtins, draw, constants = take(6)
        hoisted, fills, body = (tuple(instruction() for _ in range(next(stream) % 512)) for _ in range(3))
        return Program(
            hoisted=hoisted,
            fills=fills,
            body=body,
            constants=(0.5,) * (constants % 1024),
            lane_registers=registers,
            uniform_count=uniforms,
            output=output,
            uses_builtins=builtins,
            uses_draw=draw,
        )

    programs = [program() if next(stream) else None for _ in range(3)]
    attributes = [(choose(ATTRIBUTES), *take(3)) for _ in range(next(stream) % 64)]
    varyings = [Varying(choose(SOURCE_NAMES), *take(6)) for _ in range(next(stream) % 64)]
    return Interface(*programs, attributes, varyings, *take(4))


def _assert_within_memory(interface):
    """A stray access seldom crashes, so what was accepted is checked again from the side of what the core touches."""

    def touch(program, offset, floats):
        assert 0 <= offset <= program.register_count * PACKET - floats

    for program in filter(None, interface[:3]):
        touch(program, program.output * PACKET, 4 * PACKET)
        for step in program.hoisted:
            for offset in (step.result, *step.operands):
                touch(program, offset, 1)
        for step in program.fills + program.body:
            operation = OPERATIONS[step.name]
            touch(program, step.result, operation.output_width * PACKET)
            for offset, width in zip(step.operands, operation.widths, strict=True):
                is_scalar = offset >= program.lane_registers * PACKET and operation.kind != "call"
                touch(program, offset, 1 if is_scalar else width * PACKET)
            assert not operation.takes_texture or step.texture == 0
    places = [
        (interface.vertex, interface.world_normal, 3),
        (interface.fragment, interface.coord, 4),
        (interface.fragment, interface.discard, 1),
    ]
    for varying in interface.varyings:
        places += [(interface.fragment, first, varying.width) for first in (varying.value, varying.ddx, varying.ddy)]
    places = [place for place in places if place[1] != -1]
    places += [
        (interface.vertex, each.vertex_register, each.width) for each in interface.varyings if each.source == "vertex"
    ]
    for _, first, width, moves in interface.attributes:
        places += [(program, first, width) for program in interface[: 2 if moves else 1]]
    for program, first, width in places:
        touch(program, first * PACKET, width * PACKET)


class _Precompiled(pr.Material):
    def __init__(self, linked):
        super().__init__()
        self._ready = self._shader(linked, [0.5] * UNIFORM_COUNT, [TEXTURE._sampler(True)])

    def _compile(self, features, has_local_light, outputs):
        return self._ready


def is_accepted(words):
    """Whether the validator lets the shader through, in which case it is checked and drawn."""
    with contextlib.suppress(pr.ShaderError):
        material = _Precompiled(Linked(_layout(words)))
        _assert_within_memory(material._ready.linked.interface)
        camera = pr.PerspectiveCamera(position=(0, 0, 3))
        pr.render(pr.Mesh(GEOMETRY, material), camera, 16, 16, outputs=("color", "normal"), threads=1)
        return True
    return False
