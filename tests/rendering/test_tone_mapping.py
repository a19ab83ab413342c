import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyraster as pr
from pixel_views import draw_pixels, rectangle, to_levels

COLORS = np.exp(np.random.default_rng(0).uniform(-7, 2, (16, 16, 1))) * np.random.default_rng(1).random((16, 16, 3))


def neutral(color):
    """The equations of the Khronos PBR Neutral specification."""
    f90, start, desaturation = 0.04, 0.8 - 0.04, 0.15
    least = color.min(-1, keepdims=True)
    shifted = color - np.where(least <= 2 * f90, least - least**2 / (4 * f90), f90)
    peak = shifted.max(-1, keepdims=True)
    new_peak = 1 - (1 - start) ** 2 / (peak + 1 - 2 * start)
    kept = 1 / (desaturation * (peak - new_peak) + 1)
    return np.where(peak <= start, shifted, shifted * new_peak / peak * kept + new_peak * (1 - kept))


def aces(color):
    """Stephen Hill's fit, with the gain of the Khronos sample viewer."""
    into = np.array([[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]])
    back = np.array([[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]])
    v = color / 0.6 @ into.T
    return np.polyval([1, 0.0245786, -0.000090537], v) / np.polyval([0.983729, 0.4329510, 0.238081], v) @ back.T


def swatches(**options):
    return rectangle(pr.UnlitMaterial(texture=pr.Texture(COLORS, filter="nearest"), **options))


@pytest.mark.parametrize(("name", "curve"), [("none", np.copy), ("neutral", neutral), ("aces", aces)])
@pytest.mark.parametrize("exposure", [1, 0.3, 5])
@pytest.mark.parametrize("path", [{"outputs": "color"}, {}, {"samples": 4}])
def test_curves_follow_their_formulas(name, curve, exposure, path):
    frame = draw_pixels(swatches(), tone_mapping=name, exposure=exposure, **path)
    assert_allclose(frame.color[..., :3], to_levels(curve(COLORS * exposure)), atol=0.51)


def test_linear_is_before_exposure_and_tone_mapping():
    assert_allclose(draw_pixels(swatches(), tone_mapping="aces", exposure=3).linear[..., :3], COLORS, rtol=1e-6)


def test_glass_is_tone_mapped_as_straight_colour():
    frame = draw_pixels(swatches(opacity=0.2), tone_mapping="neutral")
    assert_allclose(frame.color[..., :3], to_levels(neutral(COLORS)), atol=0.51)
    assert (frame.color[..., 3] == 51).all()


@pytest.mark.parametrize("name", ["neutral", "aces"])
def test_a_background_colour_keeps_its_bytes(name):
    frame = draw_pixels(rectangle(pr.UnlitMaterial(), right=8), tone_mapping=name, exposure=2, background="#fe8040")
    assert frame.color[3, 12].tolist() == [254, 128, 64, 255]


@pytest.mark.parametrize("name", ["none", "neutral", "aces"])
@pytest.mark.parametrize("samples", [1, 4])
def test_blinding_light_is_white_and_none_is_black(name, samples):
    lamp = rectangle(pr.LambertMaterial("black", emissive="white", emissive_strength=1e30))
    assert (draw_pixels(lamp, tone_mapping=name, exposure=1e30, samples=samples).color == 255).all()
    assert (draw_pixels(lamp, tone_mapping=name, exposure=0, samples=samples).color == (0, 0, 0, 255)).all()
