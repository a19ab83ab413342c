"""Photographs behind a frame: as `background=`, and with `over`."""

import numpy as np
import pytest

import pyraster as pr
from pyraster import _color
from pyraster.images.compositing import encoding_tables, lay_over, with_alpha

BOX = pr.Mesh(pr.shapes.box(), pr.UnlitMaterial("red", opacity=0.5))


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(256, size=shape, dtype="u1")


def porter_duff(front, back, opacity):
    """In float32, with the curve in float64."""
    rgba = back if back.shape[2] == 4 else np.dstack([back, np.full(back.shape[:2], 255, "u1")])
    top, bottom = (_color.decode_bytes(each.reshape(-1, 4)) for each in (front, rgba))
    cover = top[:, 3:] * opacity
    behind = bottom[:, 3:] * (1 - cover)
    light = (top[:, :3] * cover + bottom[:, :3] * behind) / np.maximum(cover + behind, 1e-6)
    mixed = np.rint(np.hstack([_color.linear_to_srgb(light), cover + behind]) * 255).reshape(front.shape)
    return np.where((front[..., 3:] == 0) | (opacity == 0), rgba, mixed)[..., : back.shape[2]]


@pytest.mark.parametrize("opacity", [0.0, 1e-9, 0.3, 1 - 1e-12, 1.0])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("size", [(1, 1), (3, 5), (199, 211)])
def test_over_is_exact(size, channels, opacity):
    front, back = noise(*size, 4), noise(*size, channels, seed=1)
    front[::3, 2:, 3], front[1::3, 1:-3, 3] = 255, 0
    assert np.array_equal(lay_over(front, back, opacity, 3), porter_duff(front, back, opacity))


def test_each_level_ends_at_the_exact_float():
    ends = encoding_tables()[0][:-1]
    assert np.array_equal(np.rint(_color.linear_to_srgb(ends) * 255), np.arange(1, 256))
    assert np.array_equal(np.rint(_color.linear_to_srgb(np.nextafter(ends, np.float32(0))) * 255), np.arange(255))


@pytest.mark.parametrize("size", [(1, 1), (128, 256), (199, 211)])
def test_rgb_becomes_opaque(size):
    image = noise(*size, 3)
    assert np.array_equal(with_alpha(image), np.dstack([image, np.full(size, 255)]))


@pytest.mark.parametrize("channels", [3, 4])
def test_the_callers_image_is_neither_changed_nor_kept(channels):
    image = noise(24, 32, channels)
    scene = pr.Scene(background=image)
    results = [scene.background, pr.render(BOX, background=image).color, pr.render(BOX, None, 32, 24).over(image, 0)]
    before = [each.copy() for each in results]
    assert np.array_equal(image, noise(24, 32, channels))
    image[:] = 0
    assert all(map(np.array_equal, results, before))


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("size", [(1, 1), (128, 192), (67, 131)])
def test_a_call_gives_what_a_scene_does_with_the_same_image(channels, samples, size):
    image, scene = noise(*size, channels), pr.Scene()
    scene.add(BOX.copy())
    options = {"outputs": ("color", "linear"), "samples": samples}
    given = pr.render(scene, background=image, **options)
    scene.background = image
    own = pr.render(scene, **options)
    assert np.array_equal(given.color, own.color) and np.array_equal(given.linear, own.linear)


def test_a_frame_can_be_its_own_background():
    cameras = [pr.PerspectiveCamera(position=(x, 0, 3)) for x in (0, 1, -1)]
    frames = pr.render_batch(BOX, cameras, background=noise(300, 400, 4))
    expected = pr.render_batch(BOX, cameras, background=frames.color[0].copy()).color
    assert np.array_equal(pr.render_batch(BOX, cameras, background=frames.color[0], out=frames).color, expected)
