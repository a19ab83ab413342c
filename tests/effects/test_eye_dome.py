import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr


def to_levels(linear):
    return 255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def cloud(scale=1):
    points = np.random.default_rng(0).normal(size=(30_000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return pr.Points(points, colors="white", size=2, scale=scale)


@pytest.mark.parametrize("strength", [0.5, 2])
@pytest.mark.parametrize("size", [(70, 70), (301, 143)])
def test_a_slope_is_shaded_alike_at_any_resolution(strength, size):
    """Three of the eight neighbours are nearer, each by the slope."""
    ramp = pr.Mesh(pr.shapes.plane(50, 50), pr.UnlitMaterial(), rotation=pr.Quaternion.from_euler("y", np.arctan(2)))
    camera = pr.OrthographicCamera(1, position=(0, 0, 5))
    color = pr.render(ramp, camera, *size, effects=[pr.effects.EyeDome(strength)]).color
    assert_allclose(color[:, 1:, :3], to_levels(np.exp(-strength * 2 * 3 / 8)), atol=0.6)


@pytest.mark.parametrize("scale", [0.01, 1, 1e5])
def test_a_cloud_follows_the_formula_across_the_tiles_borders(scale):
    camera = pr.PerspectiveCamera(40, position=(0, 0, 3 * scale))
    frame = pr.render(cloud(scale), camera, 203, 141, outputs=("color", "depth"), effects=[pr.effects.EyeDome()])
    depth, covered = frame.depth.astype(float), frame.depth > 0
    around = sliding_window_view(np.pad(depth, 1, "edge"), (3, 3))
    rise = ((depth[..., None, None] - around).clip(0) * (around > 0)).sum((2, 3))[covered] / 8
    pixel = depth[covered] * 2 * np.tan(np.radians(20)) / 141
    assert_allclose(frame.color[covered, 0], to_levels(np.exp(-rise / pixel)), atol=0.6)
    assert np.ptp(frame.color[covered, 0]) > 200
    assert_array_equal(frame.color[..., 3], 255 * covered)


def test_no_strength_changes_nothing_and_bytes_are_equal_everywhere(each_isa):
    def draw(*effects, **options):
        return pr.render(cloud(), None, 131, 67, background="teal", effects=effects, **options).color

    assert_array_equal(draw(pr.effects.EyeDome(0)), draw())
    frames = each_isa(lambda: [draw(pr.effects.EyeDome(), threads=n) for n in (1, 3)])
    assert len({frame.tobytes() for pair in frames for frame in pair}) == 1
    with pytest.raises(ValueError, match="strength"):
        pr.effects.EyeDome(-1)
