import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of, to_linear


def lit(intensity, size=1):
    return scene_of(
        pr.Mesh(pr.shapes.plane(size, size), pr.LambertMaterial("orange")), pr.DirectionalLight(intensity=intensity)
    )


CAMERA = pr.PerspectiveCamera(position=(0, 0, 3))


@pytest.mark.parametrize("intensity", [1e-6, 1, 683 / np.pi, 1e12])
@pytest.mark.parametrize("size", [0.012, 1, 10])
def test_a_surface_keeps_its_hue_under_any_light_at_any_size(intensity, size):
    color = pr.render(lit(intensity, size), CAMERA, 513, 513, exposure="auto", background="white").color
    assert_allclose(to_linear(color[256, 256, :3]), 0.7 * to_linear([255, 165, 0]), atol=0.005)


def test_darkness_and_other_outputs_are_left_alone():
    assert not pr.render(lit(0), CAMERA, 8, 8, exposure="auto").color[..., :3].any()
    assert not pr.render(pr.Scene(), CAMERA, 8, 8, exposure="auto").color.any()
    auto, plain = (pr.render(lit(9), CAMERA, 8, 8, outputs=("color", "linear"), exposure=each) for each in ("auto", 1))
    assert_array_equal(auto.linear, plain.linear)
    with pytest.raises(TypeError, match="a number or 'auto'"):
        pr.render(lit(1), exposure="automatic")


def test_each_frame_of_a_batch_is_metered():
    scene = scene_of(pr.Mesh(pr.shapes.plane(), pr.LambertMaterial()), lamp := pr.PointLight())
    batch = pr.render_batch(scene, CAMERA, 9, 9, nodes=[lamp], positions=[[(0, 0, 20)], [(0, 0, 400)]], exposure="auto")
    assert_array_equal(*batch.color)
