"""Anisotropic filtering, the choice of mip levels, and filtering beside clear texels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from model_files import Gltf
from pixel_views import draw_pixels, rectangle, to_linear

SQUARE = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])
NOISE = np.random.default_rng(1).integers(0, 256, (64, 64, 3), np.uint8)


def shown(texture, uvs, **options):
    return draw_pixels(rectangle(pr.UnlitMaterial(texture=texture, **options), uvs=uvs)).linear


def turned(angle):
    return np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])


def waves(u, v):
    """Of 32 and 43 texels, in a texture of 256."""
    return 0.5 + 0.2 * np.sin(2 * np.pi * 8 * u) + 0.2 * np.sin(2 * np.pi * 6 * v)


@pytest.mark.parametrize("ratio", [6, 11.5, 16])
@pytest.mark.parametrize(("in_texture", "on_screen"), [(0, 0), (np.pi / 2, 0), (0.6, 0), (2.2, 0.7)])
def test_a_foreshortened_pixel_shows_the_mean_of_what_it_covers(ratio, in_texture, on_screen):
    to_uv = turned(in_texture) @ np.diag([ratio, 1]) @ turned(on_screen) / 256
    places = (np.arange(16 * 32) + 0.5) / 32
    u, v = np.einsum("ij,jyx->iyx", to_uv, np.meshgrid(places, places))
    expected = waves(u, v).reshape(16, 32, 16, 32).mean((1, 3))
    image = waves(*np.meshgrid(*[(np.arange(256) + 0.5) / 256] * 2))
    sharp, blurred = (
        np.abs(shown(pr.Texture(image, anisotropy=most), SQUARE * 16 @ to_uv.T)[..., 0] - expected).max()
        for most in (16, 1)
    )
    assert sharp < (0.02 if on_screen else 0.008)
    assert blurred > 3 * sharp


def test_the_limit_blurs_across_the_footprint():
    """A footprint of 16 by 1 texels is read 2 wide under a limit of 8, which evens out stripes of one texel."""
    stripes = np.tile([[0.0], [1.0]], (8, 16))
    sharp, limited = (shown(pr.Texture(stripes, anisotropy=most), SQUARE * (16, 1))[..., 0] for most in (16, 8))
    assert_allclose(sharp, stripes, atol=1e-3)
    assert_allclose(limited, 0.5, atol=1e-3)


@pytest.mark.parametrize("span", [0, 0.1, 0.7, 3])
def test_anisotropy_leaves_a_round_footprint_alone(span):
    uvs = SQUARE @ turned(0.3) * span
    assert_allclose(shown(pr.Texture(NOISE, anisotropy=16), uvs), shown(pr.Texture(NOISE), uvs), atol=3e-4)


def test_the_picture_does_not_jump_where_a_tap_is_added():
    below, above = (shown(pr.Texture(NOISE, anisotropy=16), SQUARE * (ratio, 1) / 4) for ratio in (2.9999, 3.0001))
    assert_allclose(below, above, atol=2e-3)


@pytest.mark.parametrize("uvs", [SQUARE * (1e30, 1), SQUARE * (1e-30, 0), SQUARE * (3e38, 3e38), SQUARE * (0, 50)])
def test_any_footprint_gives_a_colour_of_the_texture(uvs):
    assert_allclose(shown(pr.Texture(np.full((8, 8), 0.25), anisotropy=16), uvs)[..., :3], 0.25, atol=1e-6)


def nearest_texels(level, span):
    size = 64 >> level
    means = to_linear(NOISE).reshape(size, 1 << level, size, 1 << level, 3).mean((1, 3))
    places = ((np.arange(16) + 0.5) / 16 * span * size).astype(int) % size
    return means[places][:, places]


@pytest.mark.parametrize("level", [0.3, 0.7, 1.4, 2.6])
def test_nearest_texels_of_one_level_or_of_two(level):
    span = 2**level / 4
    one, two = (shown(pr.Texture(NOISE, filter="nearest", mipmaps=how), SQUARE * span) for how in ("nearest", "linear"))
    lower, upper = nearest_texels(int(level), span), nearest_texels(int(level) + 1, span)
    assert_allclose(one[..., :3], nearest_texels(round(level), span), atol=1e-4)
    assert_allclose(two[..., :3], lower + (upper - lower) * (level % 1), atol=6e-4)


def test_options_are_kept_until_they_are_replaced():
    texture = pr.Texture(NOISE, filter="nearest", mipmaps="linear", anisotropy=4).with_options(wrap="clamp")
    assert (texture.mipmaps, texture.anisotropy) == ("linear", 4)
    assert texture.with_options(filter="bilinear").mipmaps is None
    for options in ({"anisotropy": 0}, {"anisotropy": 17}, {"mipmaps": "cubic"}):
        with pytest.raises(ValueError, match=next(iter(options))):
            texture.with_options(**options)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (9728, ("nearest", None)),
        (9729, ("bilinear", None)),
        (9984, ("nearest", "nearest")),
        (9985, ("bilinear", "nearest")),
        (9986, ("nearest", "linear")),
        (9987, ("trilinear", "linear")),
    ],
)
def test_gltf_samplers(number, expected, tmp_path):
    gltf = Gltf()
    pbr = {"baseColorTexture": gltf.texture(NOISE, minFilter=number)}
    gltf.primitive["material"] = gltf.add("materials", pbrMetallicRoughness=pbr)
    (tmp_path / "a.glb").write_bytes(gltf.glb())
    texture = pr.load(tmp_path / "a.glb").find("shape").material.texture
    assert (texture.filter, texture.mipmaps) == expected


YELLOW_AND_CLEAR = np.uint8(np.indices((64, 64)).sum(0)[..., None] % 2 * (255, 255, 0, 255))


@pytest.mark.parametrize("options", [{"alpha_cutoff": 0.3}, {"alpha_mode": "blend"}])
@pytest.mark.parametrize("span", [1 / 16, 3])
@pytest.mark.parametrize("image", [YELLOW_AND_CLEAR, YELLOW_AND_CLEAR / 255], ids=["bytes", "floats"])
def test_clear_texels_do_not_tint_their_neighbours(options, span, image):
    color = draw_pixels(rectangle(pr.UnlitMaterial(texture=image, **options), uvs=SQUARE * span)).color
    seen = color[color[..., 3] > 64]
    assert len(seen) > 100
    assert_array_equal(np.unique(seen[:, :3], axis=0), [(255, 255, 0)])


@pytest.mark.parametrize(("name", "value"), [("alpha_mode", "opaque"), ("alpha_cutoff", 0)])
def test_clear_texels_keep_their_colour_where_they_show(name, value):
    material = pr.UnlitMaterial(texture=np.dstack([NOISE, np.zeros((64, 64), np.uint8)]), alpha_cutoff=0.5)
    mesh = rectangle(material, uvs=SQUARE / 4)
    assert not draw_pixels(mesh).color.any()
    setattr(material, name, value)
    assert_array_equal(draw_pixels(mesh).color[..., :3], NOISE[:16, :16])
