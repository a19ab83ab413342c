"""A material's maps share an atlas, which must never show in a picture."""

import functools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of
from pyraster.materials.texture_maps import place_maps
from pyraster.shading.shader import Shader

NAMES = "texture", "normal_texture", "metallic_roughness_texture", "occlusion_texture", "emissive_texture"
SQUARE = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])


def images(shape, channels=3, dtype=np.uint8):
    rng = np.random.default_rng(0)
    return {name: rng.integers(0, np.iinfo(dtype).max, (*shape, channels), dtype) for name in NAMES}


def textures(arrays, **options):
    return {name: pr.Texture(array, **options) for name, array in arrays.items()}


def drawn(maps, span=2.7):
    mesh = rectangle(pr.StandardMaterial(metallic=1, roughness=1, **maps), uvs=SQUARE * span - 0.4)
    return draw_pixels(scene_of(mesh, pr.DirectionalLight(direction=(1, -1, -2)), ambient=0.5)).linear


def stored_apart(maps):
    for name, texture in maps.items():
        drawn({name: texture})
    assert len(place_maps(maps)[1]) == len(set(maps.values()))
    return maps


@pytest.mark.parametrize("names", [NAMES, NAMES[:3], NAMES[2:4], NAMES[::3], NAMES[:4]])
@pytest.mark.parametrize(
    ("arrays", "options"),
    [
        (images((64, 128)), {}),
        (images((33, 70), 4), {"wrap": ("mirror", "clamp")}),
        (images((5, 32), 1, np.uint16), {"magnify": "nearest"}),
        (images((1, 1), 2), {"filter": "nearest"}),
    ],
)
def test_interleaved_maps_give_the_same_bits_as_separate_ones(names, arrays, options):
    together, apart = (textures({name: arrays[name] for name in names}, **options) for _ in range(2))
    stored_apart(apart)
    for span in (0.1, 2.7):
        assert_array_equal(drawn(together, span), drawn(apart, span))


def test_five_maps_take_one_look_up_of_twelve_channels():
    _, atlases = place_maps(textures(images((8, 8))))
    assert [atlas.channels for atlas in atlases.values()] == [12]


def test_a_swapped_map_leaves_the_others_where_they_are():
    arrays = images((8, 8))
    maps = textures(arrays)
    [atlas] = place_maps(maps)[1].values()
    arrays["texture"] = 255 - arrays["texture"]
    maps["texture"] = pr.Texture(arrays["texture"])
    assert_array_equal(drawn(maps), drawn(textures(arrays)))
    assert place_maps(maps)[1]["normal_texture"] is atlas


def test_maps_of_one_atlas_can_be_moved_apart_or_change_places():
    def changed(maps):
        moved = maps["normal_texture"].with_options(rotation=0.5)
        return {**maps, "normal_texture": moved, "metallic_roughness_texture": maps["occlusion_texture"]}

    used = textures(images((8, 8)))
    drawn(used)
    assert_array_equal(drawn(changed(used)), drawn(stored_apart(changed(textures(images((8, 8)))))))


@pytest.mark.parametrize("width", [31, 32, 33, 64, 290, 576])
@pytest.mark.parametrize("level", [0, 1])
def test_filtering_crosses_the_strips_of_a_wide_image(width, level):
    """Halfway between two texels of a level, all the way round."""
    row = np.random.default_rng(0).integers(0, 256, width << level, np.uint8)
    texture = pr.Texture(np.tile(row, (2, 1)), srgb=False)

    def fragment(f, u):
        return pr.shading.sample(u.image, pr.shading.vec2(pr.shading.floor(f.coord.x) / width, 0.3), level)

    material = pr.ShaderMaterial(lambda v, u: pr.shading.vec4(v.position.xy, 0, 1), fragment, {"image": texture})
    mesh = pr.Mesh(pr.Geometry([(-1, -1, 0), (3, -1, 0), (-1, 3, 0)]), material)
    frame = pr.render(mesh, pr.PerspectiveCamera(position=(0, 0, 3)), width, 1, outputs="linear")
    means = row.reshape(width, -1).mean(1) / 255
    assert_allclose(frame.linear[0, :, 0], (means + np.roll(means, 1)) / 2, atol=3e-4)


def test_a_model_s_image_is_let_go_once_converted_and_comes_back_when_asked_for():
    array = images((8, 8))["texture"]
    texture = pr.Texture._deferred(functools.partial(Image.fromarray, array), "picture")
    expected = drawn({"texture": texture})
    assert texture._pixels._array is None
    assert_array_equal(drawn({"texture": pickle.loads(pickle.dumps(texture))}), expected)
    assert_array_equal(texture.image, array)


def test_a_shader_refuses_an_atlas_wider_than_its_registers():
    maps, features = textures(images((8, 8))), rectangle(pr.UnlitMaterial()).geometry._arrays.features
    wide = maps["texture"]._sampler_of(place_maps(maps)[1]["texture"])
    linked = pr.UnlitMaterial(texture=np.ones((2, 2)))._compile(features, False).linked
    with pytest.raises(pr.ShaderError, match="channels"):
        Shader(linked, [0.0] * 16, (wide,), 0, True, True, False, True, False)
