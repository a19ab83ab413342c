"""Hundreds of layers in no order, against sorting and blending each pixel in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of

CAMERA = pr.OrthographicCamera(10, position=(0, 0, 100))  # a unit is a pixel
CENTRES = np.stack(np.meshgrid(np.arange(14) - 6.5, 4.5 - np.arange(10)), -1)


def composite(heights, colors, opacity):
    """`heights` is (H, W, layers), and -inf where a layer is absent. A later layer wins a tie."""
    order = np.argsort(heights, -1, kind="stable")[..., ::-1]
    alphas = opacity * np.isfinite(np.take_along_axis(heights, order, -1))
    weights = alphas * np.cumprod(np.insert(1 - alphas[..., :-1], 0, 1, -1), -1)
    return (colors[order] * weights[..., None]).sum(-2)


@pytest.mark.parametrize("count", [17, 18, 33, 64, 65, 300])
@pytest.mark.parametrize("with_overlay", [False, True])
def test_crossing_sheets(count, with_overlay, seed, each_isa):
    rng = np.random.default_rng(seed)
    planes, colors = rng.integers(-64, 64, (count, 3)) / 32, rng.random((count, 3))  # exact, so that ties are ties
    corners = np.array([(-32, -16), (32, -16), (0, 48)])
    positions = np.dstack([np.tile(corners, (count, 1, 1)), planes @ np.insert(corners, 2, 1, 1).T]).reshape(-1, 3)
    positions[:, 2] /= 4
    scene = scene_of()
    for triangle, color in zip(positions.reshape(-1, 3, 3), colors, strict=True):
        scene.add(pr.Mesh(pr.Geometry(triangle), pr.UnlitMaterial(color, opacity=0.05)))
    expected = composite(np.insert(CENTRES, 2, 1, -1) @ planes.T, colors, 0.05)
    if with_overlay:
        veil = pr.UnlitMaterial("black", opacity=0.5, depth_test=False)
        scene.add(pr.Mesh(pr.shapes.plane(99, 99), veil, position=(0, 0, -90)))
    for linear in each_isa(lambda: pr.render(scene, CAMERA, 14, 10, outputs="linear").linear):
        assert_allclose(linear[..., :3], expected / (1 + with_overlay), atol=1e-5)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("opacity", [0.02, 0.9])
def test_a_translucent_cloud_seen_from_afar(samples, opacity, seed):
    rng = np.random.default_rng(seed)
    pixels, heights, colors = rng.integers(3, 8, (6000, 2)), rng.permutation(6000) / 100, rng.random((6000, 3))
    positions = np.column_stack([CENTRES[pixels[:, 0], pixels[:, 1]], heights])
    cloud = pr.Points(positions, colors=colors, size=1, material=pr.UnlitMaterial(opacity=opacity))
    layers = np.full((10, 14, 6000), -np.inf)
    layers[pixels[:, 0], pixels[:, 1], np.arange(6000)] = heights
    frame = pr.render(cloud, CAMERA, 14, 10, outputs=("linear", "triangle"), samples=samples)
    assert_allclose(frame.linear[..., :3], composite(layers, colors, opacity), atol=1e-5)
    assert_array_equal(frame.triangle, np.where(np.isfinite(layers).any(-1), layers.argmax(-1), -1))
