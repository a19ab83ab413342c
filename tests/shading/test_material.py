"""Uniforms, textures, alpha and pickling."""

import copy
import pickle

import numpy as np
import pytest

import pyraster as pr
from pyraster import shading as sl
from pyraster.shading.link import ALPHA_MODES
from shader_tools import FULL_SCREEN, drawn, in_clip_space, painted, random_material


def tinted(f, u):
    return u.tint


def texture(*color, **options):
    return pr.Texture(np.full((2, 4, len(color)), color, np.float32), **options)


def test_uniforms_of_every_kind_change_without_tracing_again():
    calls = []

    def fragment(f, u):
        calls.append(1)
        return sl.where(u.flag, u.turn @ u.tint, u.gain) * sl.sample(u.image, f.uv).rgb

    start = {"flag": False, "turn": np.eye(3), "tint": (1, 2, 3), "gain": 1, "image": texture(1, 1, 1)}
    material = pr.ShaderMaterial(in_clip_space, fragment, start)
    for name, value, expected in [
        ("gain", np.float32(0.5), (0.5, 0.5, 0.5)),
        ("flag", np.True_, (1, 2, 3)),
        ("turn", np.roll(np.eye(3), 1, 0), (3, 1, 2)),
        ("tint", "red", (0, 1, 0)),
        ("image", texture(1, 0.25, 1, 0.5), (0, 0.25, 0)),
        ("image", texture(2).with_options(scale=3), (0, 2, 0)),
    ]:
        material.uniforms[name] = value
        assert drawn(material)[0, 0, :3].tolist() == pytest.approx(expected)
    material.uniforms = dict(reversed(start.items()))
    material.opacity = 0.5
    assert drawn(material)[0, 0].tolist() == [0.5] * 4
    assert len(calls) == 1


def test_a_uniform_of_another_size_traces_again():
    material = pr.ShaderMaterial(in_clip_space, lambda f, u: sl.vec3(sum(u.a)), {"a": (1, 2)})
    assert drawn(material)[0, 0, 0] == 3
    material.uniforms.update(a=range(9))
    assert drawn(material)[0, 0, 0] == 36


def test_lists_of_uniforms():
    def fragment(f, u):
        return sum(turn @ light for turn, light in zip(u.turns, u.lights, strict=True))

    turns, lights = np.arange(45).reshape(5, 3, 3), np.arange(15).reshape(5, 3)
    assert (
        painted(fragment, turns=turns, lights=lights)[0, 0, :3].tolist()
        == np.einsum("nij,nj->i", turns, lights).tolist()
    )


def test_uniforms_are_copied_and_read_only():
    tint = np.ones(3)
    material = pr.ShaderMaterial(in_clip_space, tinted, {"tint": tint})
    tint[0] = 0
    with pytest.raises(ValueError, match="read-only"):
        material.uniforms["tint"][1] = 0
    assert drawn(material)[0, 0].tolist() == [1, 1, 1, 1]


def test_built_in_uniforms():
    camera = pr.PerspectiveCamera(near=0.5, far=50, position=(1, 2, 5)).look_at((0, 0, 0))
    mesh = pr.Mesh(FULL_SCREEN, position=(1, -2, 0.5), rotation=(1, 2, 3, 4), scale=(2, -1, 0.5))
    model, view, projection = mesh.world_matrix, camera.view_matrix, camera.projection_matrix(4)
    expected = {"model": model, "view": view, "projection": projection, "model_view": view @ model}
    expected["mvp"] = projection @ view @ model
    expected["normal_matrix"] = np.linalg.inv((view @ model)[:3, :3]).T
    expected["world_normal_matrix"] = np.linalg.inv(model[:3, :3]).T
    expected["camera_position"] = np.array([1, 2, 5])
    for name, value in expected.items():

        def fragment(f, u, name=name, value=value):
            errors = [abs(u[name][index] - value[index]) for index in np.ndindex(value.shape)]
            return sl.max(*errors), 1, 0

        mesh.material = pr.ShaderMaterial(in_clip_space, fragment)
        assert pr.render(mesh, camera, 4, 1, outputs="linear").linear[0, 0, :2] == pytest.approx((0, 1), abs=1e-6)


def test_each_mesh_and_instance_has_its_own_matrices():
    material = pr.ShaderMaterial(
        lambda v, u: (u.mvp @ sl.vec4(v.position * 2, 1), {"x": u.model[0, 3] + v.uv.x * 1e-9}),
        lambda f, u: (f.x + 4, u.model[0, 3] + 4, 0),
    )
    scene, quad = pr.Scene(), pr.shapes.plane(0.5, 0.5)
    scene.add(pr.InstancedMesh(quad, material, [pr.matrices.translation((x, 0, 0)) for x in (-1.5, -0.5)]))
    for x in (0.5, 1.5):
        scene.add(pr.Mesh(quad, material, position=(x, 0, 0)))
    frame = pr.render(scene, pr.OrthographicCamera(1, position=(0, 0, 1)), 4, 1, outputs="linear")
    assert frame.linear[0, :, :2].T.tolist() == [[2.5, 3.5, 4.5, 5.5]] * 2


def test_an_optional_attribute():
    material = pr.ShaderMaterial(
        lambda v, u: (sl.vec4(v.position, 1), {"heat": getattr(v, "heat", 0.25)}), lambda f, u: sl.vec3(f.heat)
    )
    hot = pr.Geometry(FULL_SCREEN.positions, attributes={"heat": [2, 2, 2]})
    assert [drawn(material, geometry=each)[0, 0, 0] for each in (FULL_SCREEN, hot, FULL_SCREEN)] == [0.25, 2, 0.25]


@pytest.mark.parametrize("colors", [None, (1.0, 1.0, 1.0), (1.0, 1.0, 1.0, 1.0)])
@pytest.mark.parametrize("fragment", [lambda f, u: sl.vec4(f.color, 1), lambda f, u: f.color.rgb * f.color.a])
def test_color_has_the_width_that_the_shader_expects(colors, fragment):
    material = pr.ShaderMaterial(lambda v, u: (sl.vec4(v.position, 1), {"color": v.color}), fragment)
    geometry = pr.Geometry(FULL_SCREEN.positions, colors=colors and [colors] * 3)
    assert drawn(material, geometry=geometry)[0, 0].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("tint", "image", "vertex_alpha", "mode"),
    [(1, 1, 1, "opaque"), (0.5, 1, 1, "blend"), (1, 0.5, 1, "blend"), (1, 1, 0.5, "blend")],
)
def test_blends_only_with_an_alpha_below_one(tint, image, vertex_alpha, mode):
    material = pr.ShaderMaterial(
        lambda v, u: (sl.vec4(v.position, 1), {"color": v.color * u.tint, "uv": v.uv}),
        lambda f, u: f.color * sl.sample(u.image, f.uv),
        {"tint": (1, 1, 1, tint), "image": texture(1, 1, 1, image)},
    )
    geometry = pr.Geometry(FULL_SCREEN.positions, colors=[(1.0, 1.0, 1.0, vertex_alpha)] * 3)
    assert drawn(material, geometry=geometry)[0, 0].tolist() == [tint * image * vertex_alpha] * 4
    assert ALPHA_MODES[material._compile(geometry._arrays.features, False).linked.interface.alpha_mode] == mode


@pytest.mark.parametrize(
    ("options", "alphas"),
    [
        ({}, [0.25, 0.75]),
        ({"alpha_cutoff": 0.5}, [0, 1]),
        ({"alpha_mode": "opaque"}, [1, 1]),
        ({"opacity": 0.5}, [0.125, 0.375]),
    ],
)
def test_alpha_options(options, alphas):
    material = pr.ShaderMaterial(in_clip_space, lambda f, u: (1, 1, 1, f.uv.x), **options)
    assert drawn(material, 2)[0, :, 3] == pytest.approx(alphas)


def test_sample_picks_its_mip_level():
    stripes = pr.Texture(np.tile(np.float32([0, 0, 1, 1]), (64, 16)))

    def row(width, fragment=lambda f, u: sl.sample(u.image, f.uv)):
        return painted(fragment, width, width, image=stripes)[0, :4, 0].tolist()

    assert row(64) == pytest.approx([0, 0, 1, 1], abs=1e-3)
    assert row(32) == pytest.approx([0, 1, 0, 1], abs=1e-3)
    assert row(16) == pytest.approx([0.5] * 4, abs=1e-3)
    assert row(64, lambda f, u: sl.sample(u.image, f.uv * 2)) == pytest.approx([0, 1, 0, 1], abs=1e-3)
    assert row(64, lambda f, u: sl.sample(u.image, f.uv, level=2)) == pytest.approx([0.5] * 4, abs=1e-3)


def test_texels_by_their_coordinates():
    image = np.random.default_rng(0).random((3, 5, 3), np.float32)

    def fragment(f, u):
        return sl.sample(u.b, f.coord.xy / sl.texture_size(u.b)) + sl.sample(u.a, (0, 0)).r * sl.vec4(1, 0, 0, 0)

    result = painted(fragment, 5, 3, b=pr.Texture(image, filter="nearest"), a=texture(2))
    np.testing.assert_allclose(result[..., :3], image + np.float32([2, 0, 0]))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda material: pickle.loads(pickle.dumps(material))])
@pytest.mark.parametrize("fragment", [tinted, lambda f, u: u.tint], ids=["function", "lambda"])
@pytest.mark.parametrize("was_drawn", [False, True])
def test_copies_and_pickles_are_independent(duplicate, fragment, was_drawn):
    material = pr.ShaderMaterial(in_clip_space, fragment, {"tint": (1, 2, 3)}, side="front")
    if was_drawn:
        drawn(material)
    other = duplicate(material)
    other.uniforms["tint"] = (3, 2, 1)
    assert (drawn(material)[0, 0, 0], drawn(other)[0, 0, 0], other.side) == (1, 3, "front")
    with pytest.raises(ValueError, match="read-only"):
        duplicate(material).uniforms["tint"][0] = 0


@pytest.mark.parametrize("seed", range(3))
def test_local_functions_pickle_twice_over(seed):
    mesh = pr.Mesh(pr.shapes.torus(), random_material(seed))
    other = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(mesh))))
    assert pr.render(other, width=60).color.tobytes() == pr.render(mesh, width=60).color.tobytes()


def test_a_pickled_lambda_cannot_trace_again():
    material = pickle.loads(pickle.dumps(pr.ShaderMaterial(in_clip_space, lambda f, u: u.tint, {"tint": (1, 2, 3)})))
    material.uniforms["tint"] = (1, 1, 1, 1)
    with pytest.raises(pr.ShaderError, match="top level of a module"):
        drawn(material)


def test_a_uniform_takes_the_place_of_a_built_in_of_its_name():
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {}

    left_half = pr.matrices.translation((-0.5, 0, 0)) @ pr.matrices.scaling((1, 2, 1))
    mesh = pr.Mesh(pr.shapes.plane(), pr.ShaderMaterial(vertex, lambda f, u: sl.vec3(1), {"mvp": left_half}))
    alpha = pr.render(mesh, pr.PerspectiveCamera(position=(9, 9, 9)), 8, 8).color[..., 3]
    assert (alpha == [255] * 4 + [0] * 4).all()
