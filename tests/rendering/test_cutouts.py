"""Cut-outs are tested while they are rasterized. One whose test reads `coord` is sorted like a blended surface instead,
and both ways must agree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of
from pyraster import shading as sl


def leaves(rng, is_sorted, size):
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {"tint": v.color, "uv": v.uv}

    def fragment(f, u):
        texel = sl.sample(u.image, f.uv)
        sl.discard_if(texel.a + (sl.min(f.coord.x, 0) if is_sorted else 0) < 0.5)
        return texel.rgb * f.tint.rgb

    positions = (rng.normal(size=(400, 1, 3)) + rng.normal(size=(400, 3, 3)) * size).reshape(-1, 3)
    positions[:30] = positions[30:60]  # ties in depth
    geometry = pr.Geometry(positions, uvs=rng.random((1200, 2)), colors=rng.random((1200, 3)))
    image = pr.Texture(rng.integers(0, 256, (8, 8, 4), np.uint8))
    return pr.Mesh(geometry, pr.ShaderMaterial(vertex, fragment, {"image": image}))


CAMERAS = {
    "outside": pr.PerspectiveCamera(position=(0, 0, 6)),
    "among": pr.PerspectiveCamera(90, near=0.2),
    "panorama": pr.EquirectangularCamera(),
}


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("size", [0.1, 0.8])
@pytest.mark.parametrize("camera", CAMERAS)
def test_both_ways_agree(camera, size, samples, seed, each_isa):
    def draw(is_sorted, outputs=("linear", "depth", "triangle")):
        glass = pr.Mesh(pr.shapes.plane(2, 2), pr.UnlitMaterial("red", opacity=0.3), position=(0, 0, -0.5))
        solid = pr.Mesh(pr.shapes.sphere(0.7), pr.UnlitMaterial(), position=(1, 0, -1))
        scene = scene_of(glass, leaves(np.random.default_rng(seed), is_sorted, size), solid)
        return pr.render(scene, CAMERAS[camera], 150, 131, outputs=outputs, samples=samples)

    expected, frames = draw(True), each_isa(lambda: draw(False))
    assert len(np.unique(expected.triangle)) > 15
    assert len({frame.linear.tobytes() for frame in frames}) == 1
    assert_array_equal(frames[0].triangle, expected.triangle)
    assert_array_equal(frames[0].depth, expected.depth)
    assert_array_equal(draw(False, "depth").depth, expected.depth)
    assert_allclose(frames[0].linear, expected.linear, atol=4 * 2**-24)  # the samples are summed in another order


def test_a_cutout_hides_the_clusters_behind_it():
    ball = pr.Mesh(pr.shapes.sphere(1, 200, 200), position=(0, 0, -3))
    screen = pr.Mesh(pr.shapes.plane(9, 9), pr.LambertMaterial(alpha_cutoff=0.5))
    stats = pr.render(scene_of(ball, screen), pr.PerspectiveCamera(position=(0, 0, 2)), 128, 128).stats
    assert stats.clusters_binned > 600 and stats.clusters_rasterized == 4  # the screen, in each tile
