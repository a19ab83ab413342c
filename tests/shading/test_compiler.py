"""Folding, sharing, hoisting, fusing and register allocation, and the limits on them."""

import numpy as np
import pytest

import pyraster as pr
from pyraster import shading as sl
from pyraster.shading import graph
from pyraster.shading.link import link
from pyraster.shading.recording import TextureKind, record
from shader_tools import FULL_SCREEN, computed, drawn, in_clip_space, painted, random_arithmetic, random_material

WIDTHS = {"position": 3, "uv": 2}
SIGNATURE = ("gain", ()), ("image", TextureKind(is_mapped=False, is_opaque=True))


def interface(fragment, vertex=in_clip_space):
    return link(record(vertex, fragment, SIGNATURE, WIDTHS), "opaque", False, places={}).interface


def names(instructions):
    return [instruction.name for instruction in instructions if instruction.name != "copy"]


def test_constants_are_folded():
    program = interface(lambda f, u: sl.vec3(f.uv.x * sl.sin(sl.length((3, 4))) * 1 + 0)).fragment
    assert (names(program.hoisted), names(program.body)) == ([], ["multiply"])


def test_equal_expressions_are_one():
    program = interface(lambda f, u: (sl.sin(f.uv.x + f.uv.y), sl.sin(f.uv.y + f.uv.x), 0)).fragment
    assert names(program.body) == ["add", "sin"]


def test_uniform_work_is_hoisted():
    program = interface(lambda f, u: sl.vec3(f.uv.x * sl.exp(sl.sin(u.gain)))).fragment
    assert (names(program.hoisted), names(program.body)) == (["sin", "exp"], ["multiply"])


def test_a_varying_that_is_the_colour_is_not_copied():
    assert interface(lambda f, u: f.uv.xyy).fragment.body
    assert not interface(lambda f, u: sl.vec3(f.uv, u.gain)).fragment.body


def test_unread_varyings_cost_nothing():
    linked = interface(
        lambda f, u: sl.vec3(f.a), lambda v, u: (u.mvp @ sl.vec4(v.position, 1), {"a": v.uv.x, "b": sl.sin(v.uv)})
    )
    assert [varying.width for varying in linked.varyings] == [1]
    assert names(linked.vertex.body) == []


@pytest.mark.parametrize(
    ("clip", "moves"),
    [
        (lambda p, u: u.mvp @ p, False),
        (lambda p, u: u.projection @ u.model_view @ p, False),
        (lambda p, u: u.projection @ (u.view @ (u.model @ p)), False),
        (lambda p, u: u.projection @ u.view @ p, True),
        (lambda p, u: u.mvp @ p.yxzw, True),
    ],
)
def test_the_usual_transform_is_left_to_the_pipeline(clip, moves):
    linked = interface(lambda f, u: (1, 1, 1), lambda v, u: (clip(sl.vec4(v.position, 1), u), {}))
    assert (linked.position is not None) == moves


@pytest.mark.parametrize("seed", range(60))
def test_random_arithmetic_has_numpys_bits(seed):
    rng = np.random.default_rng(seed)
    function = random_arithmetic(seed, 400 if seed % 10 == 0 else 40)
    lanes, shared = rng.uniform(-2, 2, (4, 150)).astype(np.float32), rng.uniform(-2, 2, 3).astype(np.float32)
    expected = np.transpose(np.broadcast_arrays(*function(*lanes, *shared), lanes[0])[:3])
    result = computed(lambda a: sl.vec3(function(*a, *shared)), lanes.T, stage=("vertex", "fragment")[seed % 2])
    np.testing.assert_array_equal(result, expected)
    x = np.arange(150, dtype=np.float32) + np.float32(0.5)
    expected = np.transpose(np.broadcast_arrays(*function(x / 64, 1 - x / 32, *shared), x)[:3])
    result = painted(lambda f, u: abs(sl.vec3(function(f.coord.x / 64, 1 - f.coord.x / 32, *u.a))), 150, a=shared)
    np.testing.assert_array_equal(result[0, :, :3], abs(expected))


@pytest.mark.parametrize("seed", range(8))
def test_random_materials_give_the_same_bytes_everywhere(seed, each_isa):
    def picture(threads=2):
        mesh = pr.Mesh(pr.shapes.torus(), random_material(seed))
        return pr.render(mesh, width=150, height=90, outputs="linear", threads=threads).linear.tobytes()

    assert set(each_isa(picture)) == {picture(threads=1)}
    assert any(picture())


def test_a_long_loop_needs_few_registers():
    def waves(f, u):
        return sum(sl.sin(f.uv.x * i) * sl.vec3(1, 2, 3) for i in range(1, 2500))

    def running(f, u):
        total = sl.vec3(0)
        for i in range(1, 2500):
            total += sl.sin(f.uv.x * i) * sl.vec3(1, 2, 3)
        return total

    assert interface(running).fragment.lane_registers < 16
    assert painted(waves)[0, 0, :3] == pytest.approx(np.sin(np.arange(1, 2500) / 2).sum() * np.arange(1, 4), rel=1e-3)


def test_a_sine_and_its_cosine_are_one_instruction():
    program = interface(lambda f, u: sl.vec3(sl.sin(f.uv.x) * f.uv.y - sl.cos(f.uv.x) * f.uv.x, 0, 0)).fragment
    assert names(program.body) == ["sin_cos", "cross2"]


def test_dependent_texture_reads_grow_in_proportion():
    def flow(steps):
        def fragment(f, u):
            uv = f.uv
            for _ in range(steps):
                uv += sl.sample(u.image, uv).rg
            return sl.vec3(uv, 0)

        return len(interface(fragment).fragment.body)

    assert flow(40) < 2.2 * flow(20)


def test_too_many_operations(monkeypatch):
    def endless(f, u):
        x = f.uv.x
        while True:
            x = sl.sin(x)

    monkeypatch.setattr(graph, "MAX_NODES", 1000)
    with pytest.raises(pr.LimitError, match=r"(?s)1,000 scalar operations.*x = sl.sin"):
        painted(endless)


def test_too_many_live_values():
    def fragment(f, u):
        waves = [sl.sin(f.uv.x + i) for i in range(2100)]
        total = sum(waves)
        return sl.vec3(sum(sl.min(wave, total) for wave in waves))

    with pytest.raises(pr.LimitError, match="2,048 values"):
        painted(fragment)


def test_varyings_up_to_the_limit():
    def material(count):
        return pr.ShaderMaterial(
            lambda v, u: (sl.vec4(v.position, 1), {f"a{i}": v.uv.x + i for i in range(count)}),
            lambda f, u: sl.vec3(sum(f[f"a{i}"] for i in range(count))),
        )

    assert drawn(material(128))[0, 0, 0] == pytest.approx(128 * 0.5 + sum(range(128)))
    with pytest.raises(pr.LimitError, match="128 floats"):
        drawn(material(129))


def test_attributes_up_to_the_limit():
    geometry = pr.Geometry(FULL_SCREEN.positions, attributes={f"a{i}": [i] * 3 for i in range(16)})

    def material(count):
        return pr.ShaderMaterial(
            lambda v, u: (sl.vec4(v.position, 1), {"total": sum(v[f"a{i}"] for i in range(count))}),
            lambda f, u: sl.vec3(f.total),
        )

    assert drawn(material(15), geometry=geometry)[0, 0, 0] == sum(range(15))
    with pytest.raises(pr.LimitError, match="16 attributes"):
        drawn(material(16), geometry=geometry)
