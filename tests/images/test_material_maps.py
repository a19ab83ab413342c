import numpy as np

from model_files import png
from pyraster.images import material_maps


def test_a_height_map_becomes_normals_that_lean_downhill():
    rows, columns = np.mgrid[:8, :256]
    normal = np.asarray(material_maps.decode_bump(png(columns // 2 + 8 * rows)))[4, 100] / 127.5 - 1
    assert normal[0] < 0 < normal[1]  # it rises to the right and towards the bottom, and +Y is the top


def test_a_normal_map_under_the_name_of_bump_is_kept():
    assert material_maps.decode_bump(png([[[100, 150, 240]]])).getpixel((0, 0)) == (100, 150, 240)


def test_metalness_and_roughness_share_one_image():
    assert material_maps.decode_metallic_roughness(png([[10]]), png([[20, 20]])).getpixel((1, 0))[1:] == (20, 10)
    assert material_maps.decode_metallic_roughness(None, png([[20]])).getpixel((0, 0))[1:] == (20, 255)
