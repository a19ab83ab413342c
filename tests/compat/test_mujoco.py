"""The interface of the MuJoCo renderer, and what can be worked out of its pictures without OpenGL."""

import pickle

import mujoco
import numpy as np
import pytest

from mujoco_scenes import FLAG, GEOM, GYMNASIUM, ROOF, SCENES, SHAPES, draw, posed, world
from pyraster.compat.mujoco import Renderer

OUTPUTS = ["color", "depth", "segmentation"]


def renderer_of(model, output="color", **options):
    renderer = Renderer(model, 60, 80, **options)
    if output != "color":
        getattr(renderer, f"enable_{output}_rendering")()
    return renderer


def picture(renderer, data, camera=-1):
    renderer.update_scene(data, camera)
    return renderer.render()


def test_depth_and_ids_are_those_of_mujocos_rays():
    model = world(SHAPES.replace('rgba="0 1 1 0.4"', 'group="5"').replace('size="0.08"', 'group="5"'), "", floor="3 3")
    data = posed(model)
    drawn = draw(Renderer, (60, 80), model, "wide")
    focal, camera = 30 / np.tan(np.radians(35)), data.camera("wide")
    distances, ids, found = np.empty((60, 80)), np.empty((60, 80), int), np.zeros(1, np.int32)
    for y, x in np.ndindex(60, 80):
        ray = camera.xmat.reshape(3, 3) @ ((x - 39.5) / focal, (29.5 - y) / focal, -1)
        distances[y, x], ids[y, x] = mujoco.mj_ray(model, data, camera.xpos, ray, None, 1, -1, found), found[0]
    is_same = drawn["segmentation"][..., 0] == ids
    assert is_same.mean() > 0.99
    assert len(np.unique(ids)) > 7
    assert np.median(abs(drawn["depth"] - distances)[is_same & (ids > 0)]) < 0.005  # the sag of a ball's facets
    np.testing.assert_allclose(drawn["depth"][is_same & (ids < 0)], model.vis.map.zfar * model.stat.extent)


@pytest.mark.parametrize("name", [name for name in SCENES if not name.startswith(tuple(GYMNASIUM))])
def test_the_threads_change_no_byte(name):
    one, three = (
        draw(lambda *arguments, count=count: Renderer(*arguments, threads=count), (90, 130), **SCENES[name]())
        for count in (1, 3)
    )
    assert one["color"].std() > 5
    np.testing.assert_equal(one, three)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_batch_is_each_world_from_each_camera(output):
    model, cameras = world(), ["wide", -1, 1]
    datas, renderer = [posed(model, seed) for seed in range(5)], renderer_of(model, output, threads=3)
    renderer.scene.flags[FLAG.mjRND_HAZE] = False
    expected = np.array([[picture(renderer, data, camera) for camera in cameras] for data in datas])
    assert (expected[0] != expected[1]).any()
    np.testing.assert_array_equal(renderer.render_batch(datas, cameras), expected)
    out = np.zeros_like(expected[:, :1])
    assert renderer.render_batch(datas, "wide", out=out) is out
    np.testing.assert_array_equal(out, expected[:, :1])
    assert renderer.render_batch([], cameras).shape == (0, *expected.shape[1:])


@pytest.mark.parametrize(
    ("field", "index", "value"),
    [
        ("geom_rgba", 6, (1, 0, 0, 0.5)),
        ("geom_size", 1, 0.5),
        ("geom_size", 0, (1, 2, 0.1)),
        ("geom_matid", 1, 1),
        ("mat_rgba", 0, (1, 0, 0, 1)),
        ("mat_texrepeat", 0, 5),
        ("mat_texuniform", 0, False),
        ("mat_texid", (0, 1), -1),
        ("mat_reflectance", 0, 0.9),
        ("light_diffuse", 0, (1, 0, 0)),
        ("light_dir", 0, (0, 0.6, -0.8)),
        ("light_pos", 0, (1, -1, 3.2)),  # which moves only the line where the roof is cut
        ("light_castshadow", 0, False),
    ],
)
def test_a_change_to_the_model_shows_as_in_a_new_renderer(field, index, value):
    model = world(SHAPES + ROOF, light='type="directional"', floor="3 3")
    renderer = renderer_of(model)
    before = picture(renderer, posed(model), "wide")
    getattr(model, field)[index] = value
    after = picture(renderer, posed(model), "wide")
    assert (after != before).any()
    np.testing.assert_array_equal(after, picture(renderer_of(model), posed(model), "wide"))


def test_reload_reads_textures_again():
    model = world()
    renderer, data = renderer_of(model), posed(model)
    before = picture(renderer, data)
    model.tex_data[:] = 255 - model.tex_data
    renderer.reload()
    assert (renderer.render() != before).any()
    np.testing.assert_array_equal(renderer.render(), picture(renderer_of(model), data))


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("field", ["pos", "mat", "size"])
def test_a_geom_that_has_diverged_is_left_out(field, value, output):
    model = world()
    renderer = renderer_of(model, output)
    before, ball = picture(renderer, posed(model)), renderer.scene.geoms[1]
    getattr(ball, field).flat[0] = value
    without = renderer.render()
    assert (without != before).any()
    model.geom_group[1] = 5  # hidden by default
    np.testing.assert_array_equal(without, picture(renderer, posed(model)))


def test_render_fills_out_and_each_output_can_be_switched_off():
    model = world()
    renderer, out = renderer_of(model, "depth"), np.zeros((60, 80))
    depth = picture(renderer, posed(model))
    assert renderer.render(out=out) is out
    np.testing.assert_array_equal(out, depth)
    renderer.enable_segmentation_rendering()
    renderer.disable_depth_rendering()
    assert renderer.render().shape == (60, 80, 2)
    renderer.disable_segmentation_rendering()
    assert renderer.render().shape == (60, 80, 3)


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_empty_model_is_all_background(output):
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    far = np.float32(model.vis.map.zfar * model.stat.extent)
    image = picture(renderer_of(model, output), posed(model))
    np.testing.assert_allclose(image, {"color": 0, "depth": far, "segmentation": -1}[output])


def with_geom(renderer, data, **fields):
    renderer.update_scene(data)
    for name, value in fields.items():
        setattr(renderer.scene.geoms[1], name, value)
    renderer.render()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda r, d: Renderer("ant.xml"), TypeError, "model"),
        (lambda r, d: Renderer(r.model, 0), ValueError, "height"),
        (lambda r, d: r.render(), ValueError, "update_scene"),
        (lambda r, d: r.update_scene(d, "side"), ValueError, "'wide'.*'side'"),
        (lambda r, d: r.update_scene(d, 4), ValueError, "camera"),
        (lambda r, d: r.update_scene(d, -1, {}), TypeError, "scene_option"),
        (lambda r, d: r.update_scene(posed(world("", ""))), ValueError, "data must be made from"),
        (lambda r, d: r.render(out=np.zeros((80, 60, 3))), ValueError, r"\(60, 80, 3\).*\(80, 60, 3\)"),
        (lambda r, d: r.render_batch(d), TypeError, "datas must be a list"),
        (lambda r, d: r.render_batch([d, None]), TypeError, "each of datas"),
        (lambda r, d: with_geom(r, d, type=GEOM.mjGEOM_MESH, dataid=9), ValueError, "dataid 9"),
        (lambda r, d: with_geom(r, d, type=GEOM.mjGEOM_SKIN, objid=0), ValueError, "objid 0"),
        (lambda r, d: (r.close(), r.render()), RuntimeError, "closed"),
        (lambda r, d: pickle.dumps(r), TypeError, "each process"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    model = world()
    with pytest.raises(error, match=message):
        call(renderer_of(model), posed(model))


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.mat_texrepeat.fill(0.05),
        lambda model: setattr(model.vis.map, "zfar", 200),
        lambda model: setattr(model.vis.map, "haze", 0.6),
    ],
)
def test_an_endless_plane_and_its_haze_follow_the_model(change):
    model = world()
    renderer = renderer_of(model)
    before = picture(renderer, posed(model), "wide")
    change(model)
    after = picture(renderer, posed(model), "wide")
    assert (after != before).any()
    np.testing.assert_array_equal(after, picture(renderer_of(model), posed(model), "wide"))
