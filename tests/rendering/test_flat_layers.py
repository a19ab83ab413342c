"""Large panes of one colour take a short cut, unless depth is asked for too. Both ways must give the same bytes."""

import numpy as np
import pytest

import pyraster as pr
from pyraster.rendering import assembly


def panes(rng, tilt):
    scene = pr.Scene(ambient=0.2)
    scene.add(pr.DirectionalLight(direction=(1, -1, -2)))
    scene.add(pr.Mesh(pr.shapes.sphere(), position=rng.uniform(-1, 1, 3)))
    for depth in rng.permutation(10):
        glass = pr.LambertMaterial(
            rng.uniform(0, 1, 3), opacity=rng.uniform(0, 0.7), side=rng.choice(["both", "front"])
        )
        turn = pr.Quaternion.from_euler("xyz", rng.normal(size=3) * (tilt, tilt, 1))
        size = (*rng.uniform(2, 30, 2), rng.choice([0.01, 0.2]))
        scene.add(
            pr.Mesh(pr.shapes.box(), glass, position=(*rng.uniform(-2, 2, 2), depth / 2 - 3), rotation=turn, scale=size)
        )
    return scene


@pytest.mark.parametrize(
    "camera", [pr.PerspectiveCamera(far=8.2), pr.OrthographicCamera(6)], ids=lambda c: type(c).__name__
)
@pytest.mark.parametrize("tilt", [0, 0.02, 0.5])
@pytest.mark.parametrize("seed", range(4))
def test_equal_to_sorted_fragments(seed, tilt, camera, each_isa):
    scene, camera.position = panes(np.random.default_rng(seed), tilt), (0, 0, 6)
    sorted_ = pr.render(scene, camera, 403, 301, outputs=("color", "linear", "depth"))
    for frame in each_isa(lambda: pr.render(scene, camera, 403, 301, outputs=("color", "linear"))):
        assert np.array_equal(frame.linear, sorted_.linear)
        assert np.array_equal(frame.color, sorted_.color)


@pytest.mark.parametrize("seed", range(4))
def test_the_short_cut_is_what_those_frames_take(seed, monkeypatch):
    passes, run = [], assembly.run_in_turn
    monkeypatch.setattr(assembly, "run_in_turn", lambda each, *rest: (passes.extend(each), run(each, *rest)))
    scene, camera = panes(np.random.default_rng(seed), 0), pr.OrthographicCamera(6, position=(0, 0, 6))
    for outputs in ("color", "linear"), ("color", "linear", "depth"):
        pr.render(scene, camera, 403, 301, outputs=outputs)
    short_cut, sorted_ = passes
    assert short_cut.flat_tiles > 35 / 2  # most of the 7 by 5 tiles; one with a pane's corner may have a small triangle
    assert sorted_.flat_tiles == 0
