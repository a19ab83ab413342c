"""What a fragment shader returns beside its colour."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of
from pyraster import shading as sl

CAMERA = pr.PerspectiveCamera(position=(0.4, 0.3, 3))


def vertex(v, u):
    return u.mvp @ sl.vec4(v.position, 1), {"world": (u.model @ sl.vec4(v.position, 1)).xyz, "uv": v.uv}


def fragment(f, u):
    return {
        "color": sl.vec4(f.uv, 0.5, u.alpha),
        "world": f.world,
        "height": -1000 * f.world.y,
        "pixel": f.coord.xy,
        "tint": sl.vec4(1, -2, 3, u.alpha),
        "offset": u.model[0][3],
    }


def ball(fragment=fragment, alpha=1.0, **options):
    return pr.Mesh(pr.shapes.sphere(0.6), pr.ShaderMaterial(vertex, fragment, {"alpha": alpha}), **options)


def crowd(alpha=1.0):
    plain = pr.Mesh(pr.shapes.box(0.5), position=(0, 0, 0.8), instance_id=3)
    left = ball(alpha=alpha, position=(-0.4, 0, 0), instance_id=1)
    return scene_of(left, pr.Mesh(left.geometry, left.material, position=(0.4, 0, 0), instance_id=2), plain)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("alpha", [1.0, 0.5])
@pytest.mark.parametrize("color", [(), ("color",)])
@pytest.mark.parametrize("size", [(131, 77), (128, 128)])
def test_values_are_those_of_the_nearest_surface_at_the_pixels_centre(samples, alpha, color, size):
    names = ("world", "height", "pixel", "tint", "offset")
    frame = pr.render(crowd(alpha), CAMERA, *size, outputs=(*names, *color, "position", "instance"), samples=samples)
    written = np.isin(frame.instance, (1, 2))
    assert written.sum() > 1000 and (frame.instance == 3).sum() > 100
    assert [frame[name].shape[2:] for name in names] == [(3,), (), (2,), (4,), ()]
    for name in names:
        assert frame[name].dtype == np.float32 and not frame[name][~written].any()
    assert_allclose(frame["world"][written], frame.position[written], atol=2e-3)
    assert_array_equal(frame["height"], np.float32(-1000) * frame["world"][..., 1] * written)
    assert_array_equal(frame["pixel"][written], np.argwhere(written)[:, ::-1] + 0.5)
    assert (frame["tint"][written] == (1, -2, 3, alpha)).all()
    assert_array_equal(frame["offset"], np.float32([0, -0.4, 0.4, 0])[frame.instance])


def test_the_colour_is_that_of_a_shader_that_returns_nothing_else():
    plain = pr.render(ball(lambda f, u: fragment(f, u)["color"]), CAMERA, 60, 40).color
    for outputs in ("color",), ("world", "color"):
        assert_array_equal(pr.render(ball(), CAMERA, 60, 40, outputs=outputs).color, plain)


def test_they_do_not_depend_on_the_samples():
    mesh = ball()
    mesh.material.wireframe = True  # whose pixels' centres often lie outside their triangle
    one, four = (pr.render(mesh, CAMERA, 90, 60, outputs=("color", "world"), samples=n)["world"] for n in (1, 4))
    assert_array_equal(one, four)


def test_each_material_writes_the_outputs_that_it_has():
    left = ball(lambda f, u: {"color": sl.vec3(1), "a": 1, "b": 2}, position=(-0.5, 0, 0), instance_id=1)
    right = ball(lambda f, u: {"color": sl.vec3(1), "c": 4, "b": 3}, position=(0.5, 0, 0), instance_id=2)
    frame = pr.render(scene_of(left, right), CAMERA, 90, 60, outputs=("c", "instance", "a", "b"))
    assert frame.outputs == ("c", "instance", "a", "b")
    for name, values in {"a": [0, 1, 0], "b": [0, 2, 3], "c": [0, 0, 4]}.items():
        assert_array_equal(frame[name], np.array(values)[frame.instance])


def test_light_and_shadows_reach_them_without_a_colour():
    def lit(f, u):
        light = sl.lambert(f.world, sl.vec3(0, 0, 1))
        return {"color": light, "light": light}

    wall = pr.Mesh(pr.shapes.plane(3, 3), pr.ShaderMaterial(vertex, lit))
    scene = scene_of(wall, pr.Mesh(pr.shapes.box(0.5), position=(-3, 0, 3)))
    scene.add(pr.DirectionalLight(direction=(1, 0, -1), shadows=True))
    light = pr.render(scene, CAMERA, 40, 40, outputs="light")["light"]
    assert_array_equal(light, pr.render(scene, CAMERA, 40, 40, outputs="linear").linear[..., :3])
    assert (light[22, 15] == 0).all() and light[8, 20] == pytest.approx(0.5**0.5)


def test_the_same_bytes_on_any_threads_and_instruction_set(each_isa):
    mesh = ball(lambda f, u: {"color": sl.vec3(1), "root": sl.sqrt(f.world)})
    frames = each_isa(lambda: [pr.render(mesh, CAMERA, 150, 99, outputs="root", threads=n)["root"] for n in (1, 3)])
    assert np.isnan(frames[0][0]).any()
    assert len({frame.tobytes() for pair in frames for frame in pair}) == 1


def test_they_are_like_any_output_of_a_frame(tmp_path):
    mesh = ball(lambda f, u: {"color": sl.vec3(1), "world": f.world, "width": f.world.x})
    outputs = ("world", "width", "depth")
    batch = pr.render_batch(mesh, [CAMERA, pr.PerspectiveCamera(position=(0, 0, 2))], 30, 20, outputs=outputs)
    frame = pr.render(pickle.loads(pickle.dumps(mesh)), CAMERA, 30, 20, outputs=outputs)
    assert batch["world"].shape == (2, 20, 30, 3) and frame.width == 30 and frame.world is frame["world"]
    assert "world" in frame and "color" not in frame
    for other in batch[0], pickle.loads(pickle.dumps(frame)):
        assert_array_equal(other["width"], frame["width"])
    kept = frame["world"]
    assert pr.render(mesh, CAMERA, 30, 20, outputs=outputs, out=frame)["world"] is kept
    frame.save(tmp_path / "all.npz")
    assert_array_equal(np.load(tmp_path / "all.npz")["width"], frame["width"])
    for name in "world", "width":
        assert_array_equal(frame.preview(name)[..., 3] > 0, frame.depth > 0)
    with pytest.raises(KeyError, match="render with outputs="):
        frame["normal"]


def test_a_dataset_stores_them_and_refuses_a_misspelt_one_before_it_starts(tmp_path):
    def make(index, rng):
        return pr.dataset.Sample(ball(), CAMERA)

    options = {"width": 20, "height": 10, "progress": False, "threads": 1}
    with pytest.raises(ValueError, match=r"'world'.*got 'wrold'"):
        pr.dataset.generate(make, 1, tmp_path, outputs=("wrold",), **options)
    pr.dataset.generate(make, 1, tmp_path, outputs=("world", "depth"), **options)
    stored = np.load(tmp_path / "arrays" / "00000000.npz")["world"]
    assert_array_equal(stored, pr.render(ball(), CAMERA, 20, 10, outputs="world")["world"])


@pytest.mark.parametrize(
    ("result", "outputs", "error", "message"),
    [
        ({"a": 1}, "color", pr.ShaderError, 'under "color"'),
        ({"color": (1, 1, 1), "a b": 1}, "color", pr.ShaderError, "identifier"),
        ({"color": (1, 1, 1), "a": np.eye(3)}, "a", pr.ShaderError, "a float or a vector"),
        ({"color": (1, 1, 1), "a": 1}, "b", ValueError, "'uv', .*'a', .*got 'b'"),
        ({"color": (1, 1, 1), "normal": 1}, "normal", ValueError, "built in"),
        ({"color": (1, 1, 1), "world": 1}, "world", ValueError, "got 1 and 3 floats"),
        ({"color": (1, 1, 1)}, [f"a{i}" for i in range(17)], pr.LimitError, "may name 16"),
    ],
)
def test_mistakes_are_named(result, outputs, error, message):
    with pytest.raises(error, match=message):
        pr.render(scene_of(ball(lambda f, u: result), ball()), CAMERA, 8, 8, outputs=outputs)


@pytest.mark.parametrize("other", [lambda f: f.uv.yx, lambda f: f.coord.xy])
def test_a_varying_as_the_colour_leaves_the_other_outputs_alone(other):
    def draw(gain):
        mesh = ball(lambda f, u: {"color": sl.vec3(f.uv, 0.5) * gain, "other": other(f)})
        return pr.render(mesh, CAMERA, 48, 48, outputs=("linear", "other"))

    plain, doubled = draw(1), draw(2)
    assert plain["other"].any()
    assert_array_equal(2 * plain.linear[..., :3], doubled.linear[..., :3])
    assert_array_equal(plain["other"], doubled["other"])
