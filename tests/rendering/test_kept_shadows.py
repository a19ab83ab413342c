"""Shadow maps are kept and mended between frames. No frame may show it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyraster as pr
from pyraster import shading as sl
from pyraster.rendering.passes import shadows

KINDS = [pr.DirectionalLight, pr.PointLight, pr.SpotLight]


@pytest.fixture
def tiles(monkeypatch):
    """How many tiles each update drew."""
    counts, make = [], shadows.MapUpdate

    def counted(*arguments):
        update = make(*arguments)
        counts.append(update.tile_count)
        return update

    monkeypatch.setattr(shadows, "MapUpdate", counted)
    return counts


def town(kind, lamp=(-4, 9, 3)):
    scene = pr.Scene(ambient=0.1)
    scene.add(pr.Mesh(pr.shapes.box((30, 0.2, 30)), pr.LambertMaterial(), position=(0, -0.1, 0)))
    houses = [
        scene.add(pr.Mesh(pr.shapes.box(), pr.LambertMaterial(), position=(x, 0.5, z)))
        for x in (-4, -2, 0, 2, 4)
        for z in (-4, 0, 4)
    ]
    scene.add(kind(position=lamp, shadows=True)).look_at((0, 0, 0))
    return scene, houses, pr.PerspectiveCamera(position=(3, 8, 11)).look_at((0, 0, 0))


def swollen(v, u):
    return u.mvp @ sl.vec4(v.position * u.size, 1), {}


def change(rng, scene, house, camera):
    holes = pr.Texture(rng.random((4, 4, 4)), filter="nearest")
    step = rng.integers(9)
    if step == 0:
        house.visible = not house.visible
    elif step == 1:
        house.material = pr.LambertMaterial(opacity=rng.random())
    elif step == 2:
        house.material = pr.LambertMaterial(texture=holes, alpha_cutoff=0.5)
    elif step == 3:
        house.material = pr.ShaderMaterial(swollen, lambda f, u: sl.vec3(1, 1, 1), {"size": rng.uniform(1, 3)})
    elif step == 4:
        house.geometry = pr.shapes.cone(rng.uniform(0.3, 1), 2, 5)
    elif step == 5:
        scene.add(house)  # it moves to the end of the draw list
    elif step == 6:
        camera.position = camera.position + rng.normal(0, 0.3, 3)
    else:
        house.position = house.position + rng.normal(0, 0.4, 3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lamp", [(-4, 9, 3), (0, 9, 0), (1, 0.8, 2)])
def test_mended_maps_equal_new_ones(kind, lamp):
    (scene, houses, camera), renderer = town(kind, lamp), pr.Renderer()
    rng = np.random.default_rng(KINDS.index(kind) + lamp[2])
    for step in range(20):
        mended, new = (
            each.render(scene, camera, 128, 96, outputs="linear").linear for each in (renderer, pr.Renderer())
        )
        assert_array_equal(mended, new, f"after {step} changes")
        change(rng, scene, houses[rng.integers(len(houses))], camera)


@pytest.mark.parametrize("kind", KINDS)
def test_only_what_changed_is_drawn_again(kind, tiles):
    (scene, houses, camera), renderer = town(kind), pr.Renderer()

    def drawn():
        tiles.clear()
        renderer.render(scene, camera, 400, 300)
        return sum(tiles)

    whole = drawn()
    houses[7].material.color = "red"
    assert drawn() == 0
    houses[7].position = (0.01, 0.5, 0)
    assert 0 < drawn() < whole / 4
    counts = []
    for x in np.linspace(3, 3.05, 10):
        camera.position = (x, 8, 11)
        counts.append(drawn())
    assert np.count_nonzero(counts) <= 2


def test_a_loop_over_new_scenes_keeps_no_more_than_one_does():
    renderer, sizes = pr.Renderer(), []
    for turn in range(12):
        scene, _, camera = town(pr.DirectionalLight, (-4 + 0.1 * turn, 9, 3))
        renderer.render(scene, camera, 400, 300)
        sizes.append(renderer.cached_bytes)
    assert max(sizes) < 1.5 * sizes[0]
