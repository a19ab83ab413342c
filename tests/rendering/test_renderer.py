"""What a Renderer keeps, and that no frame depends on it."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyraster as pr
from kernel_scenes import OUTPUTS, SCENES
from pyraster.rendering.cache import Cache
from pyraster.rendering.passes import shadows, visible_surfaces


def lens_camera(k1):
    return pr.CalibratedCamera([[90, 0, 50], [0, 90, 40], [0, 0, 1]], 100, 80, t=(0, 0, 4), distortion=(k1, 0, 0, 0))


def count_calls(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **options: (calls.append(1), function(*args, **options))[1])
    return calls


def yard():
    scene = pr.Scene(ambient=0.1)
    scene.add(pr.Mesh(pr.shapes.box((8, 0.1, 8)), position=(0, -1, 0), name="floor"))
    leaf = pr.Texture(np.dstack([np.ones((2, 2, 3)), [[1, 0.3], [0.3, 1]]]), filter="nearest")
    scene.add(pr.Mesh(pr.shapes.box(), pr.LambertMaterial(texture=leaf, alpha_cutoff=0.5), name="box"))
    scene.add(pr.InstancedMesh(pr.shapes.sphere(0.3), None, [pr.matrices.translation((2, 0, 0))], name="balls"))
    scene.add(pr.SpotLight(intensity=30, position=(1, 5, 1), direction=(0, -1, 0), shadows=True, name="lamp"))
    scene.add(pr.PerspectiveCamera(position=(2, 4, 6), name="camera")).look_at((0, 0, 0))
    return scene


def test_a_frame_does_not_depend_on_what_was_drawn_before():
    used = pr.Renderer()
    for make in [*SCENES, *SCENES]:
        arguments = make() | {"width": 203, "height": 141, "outputs": OUTPUTS}
        again, fresh = used.render(**arguments), pr.Renderer(cache_bytes=0).render(**arguments)
        for name in OUTPUTS:
            assert_array_equal(again[name], fresh[name], f"{name} of {make.__name__}")


CHANGES = {
    "pose": lambda s: setattr(s.find("box"), "position", (0.5, 0, 0)),
    "parent": lambda s: setattr(s, "scale", (1, 1.2, 1)),
    "vertices": lambda s: s.find("box").geometry.update(positions=s.find("box").geometry.positions * 1.5),
    "uvs": lambda s: s.find("box").geometry.update(uvs=s.find("box").geometry.uvs * 2),
    "cutoff": lambda s: setattr(s.find("box").material, "alpha_cutoff", 0.2),
    "casting": lambda s: setattr(s.find("box").material, "casts_shadows", False),
    "hiding": lambda s: setattr(s.find("box"), "visible", False),
    "instances": lambda s: setattr(s.find("balls"), "matrices", [pr.matrices.translation((-2, 0, 0))]),
    "light's pose": lambda s: setattr(s.find("lamp"), "position", (-1, 5, 1)),
    "light's cone": lambda s: setattr(s.find("lamp"), "outer_angle", 0.4),
    "camera's pose": lambda s: setattr(s.find("camera"), "position", (2, 3, 4)),
    "camera's lens": lambda s: setattr(s.find("camera"), "fov", 15),
}


@pytest.mark.parametrize("change", CHANGES)
def test_kept_shadows_follow_every_change(change):
    scene, renderer = yard(), pr.Renderer()
    arguments = scene, scene.find("camera"), 80, 60
    before = renderer.render(*arguments, outputs="linear").linear
    CHANGES[change](scene)
    after = renderer.render(*arguments, outputs="linear").linear
    assert not np.array_equal(after, before)
    assert_array_equal(after, pr.Renderer().render(*arguments, outputs="linear").linear)


def test_a_still_scene_draws_its_shadows_once(monkeypatch):
    scene, renderer, drawn = yard(), pr.Renderer(), count_calls(monkeypatch, shadows, "MapUpdate")
    renderer.render(scene, scene.find("camera"), 80, 60)
    assert drawn
    drawn.clear()
    renderer.render(scene, scene.find("camera"), 80, 60)
    assert not drawn


def test_many_lenses_in_turn_are_each_worked_out_once(monkeypatch):
    box, renderer, tables = (
        pr.Mesh(pr.shapes.box()),
        pr.Renderer(),
        count_calls(monkeypatch, visible_surfaces, "LensTable"),
    )
    for camera in [lens_camera(0.01 * i) for i in range(1, 17)] * 3:
        renderer.render(box, camera)
    assert len(tables) == 16


@pytest.mark.parametrize("budget", [0, 1 << 20, 6 << 20, 1 << 30])
def test_the_budget_holds_and_clear_empties(budget):
    scene, renderer, sizes = yard(), pr.Renderer(cache_bytes=budget), []
    for i in range(1, 12):
        renderer.render(scene, lens_camera(0.01 * i), 400, 320)
        sizes.append(renderer.cached_bytes)
    assert 0 <= max(sizes) <= budget
    assert bool(max(sizes)) == bool(budget)
    renderer.clear()
    assert renderer.cached_bytes == 0


def test_nothing_that_is_kept_keeps_a_scene_and_no_frame_keeps_a_renderer():
    scene, renderer = yard(), pr.Renderer()
    frame = renderer.render(scene, scene.find("camera"), 400, 300)
    parts = [weakref.ref(each) for each in (scene.find("box").geometry, scene.find("box").material.texture)]
    del scene
    gc.collect()
    assert [part() for part in parts] == [None, None]
    cache = weakref.ref(renderer._cache)
    del renderer
    assert cache() is None and frame.color.any()


def test_the_oldest_goes_first_and_a_kind_keeps_to_its_share():
    cache = Cache(100)
    for key in "abc":
        cache.keep("table", key, key.upper(), 30)
    assert cache.find("table", "a") == "A"
    cache.keep("table", "d", "D", 30)
    assert [cache.find("table", key) for key in "abcd"] == ["A", None, "C", "D"]
    for value in 1, 2:
        cache.keep("spare", None, value, 5, most_bytes=9)
    assert (cache.nbytes, cache.take("spare"), cache.take("spare"), cache.nbytes) == (95, 2, None, 90)


def test_threads_share_a_renderer_while_it_is_cleared():
    scene, renderer = yard(), pr.Renderer(cache_bytes=20 << 20)
    cameras = [lens_camera(0.02 * i) for i in range(1, 4)]
    expected = [pr.render(scene, camera).color for camera in cameras]

    def draw(turn):
        if turn % 7 == 0:
            renderer.clear()
        return np.array_equal(renderer.render(scene, cameras[turn % 3]).color, expected[turn % 3])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(draw, range(40)))


def test_its_batches_and_settings():
    scene, renderer = yard(), pr.Renderer(threads=1, cache_bytes=1 << 26)
    cameras = [lens_camera(0.1), lens_camera(-0.1)]
    assert_array_equal(renderer.render_batch(scene, cameras).color, [pr.render(scene, each).color for each in cameras])
    for other in copy.copy(renderer), pickle.loads(pickle.dumps(renderer)):
        assert (other.threads, other.cache_bytes, other.cached_bytes) == (1, 1 << 26, 0)
    for options in {"threads": 0}, {"cache_bytes": -1}:
        with pytest.raises(ValueError, match=next(iter(options))):
            pr.Renderer(**options)


def test_a_frame_can_leave_its_scene_out_of_a_pickle():
    mesh = pr.Mesh(pr.shapes.sphere(1, 200, 200))
    frame = pr.render(mesh, None, 32, 32, outputs=("depth", "instance"))
    stored = pickle.dumps(frame.without_nodes())
    assert len(stored) < 2 * 32 * 32 * 4 + 2000 < mesh.geometry.positions.nbytes < len(pickle.dumps(frame))
    light = pickle.loads(stored)
    assert_array_equal(light.instance, frame.instance)
    assert_array_equal(light.point_cloud().positions, frame.point_cloud().positions)
    assert (light.nodes, light.instances()[1].node, frame.nodes) == ({}, None, {1: mesh})
