import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyraster as pr

CAMERAS = {
    "perspective": lambda: pr.PerspectiveCamera(90),
    "orthographic": lambda: pr.OrthographicCamera(6),
    "lens": lambda: pr.CalibratedCamera(
        [[40, 0, 35], [0, 40, 25], [0, 0, 1]], 70, 51, position=(0, 0, 0), distortion=(0.2, 0, 0, 0)
    ),
    "general": lambda: pr.MatrixCamera([[1, 0.1, 0.2, 0], [0, 1.4, 0, 0], [0.1, 0, -1, -1], [0.1, 0, -1, 0]]),
}


@pytest.mark.parametrize("kind", CAMERAS)
@pytest.mark.parametrize("origin", [(0, 0, 0), (5e5, 5e6, 100)])
def test_it_is_the_distance_to_where_each_ray_meets_a_wall(kind, origin):
    scene = pr.Scene(position=origin)
    camera = scene.add(CAMERAS[kind]())
    scene.add(pr.Mesh(pr.shapes.plane(4.1, 40), position=(0, 0, -3)))
    frame = pr.render(scene, camera, 70, 51, outputs=("color", "range", "depth"), samples=4)
    starts, directions = camera.rays(70, 51)
    points = starts - origin + directions * (3 / -directions[..., 2:])
    hit = frame.depth > 0
    assert 0.3 < hit.mean() < 0.9
    assert frame.range.dtype == np.float32 and not frame.range[~hit].any()
    # Through a lens a ray is rounded to 1/512 of a pixel along each axis, of the 40 pixels that make a radian.
    assert_allclose(
        frame.range[hit], np.linalg.norm(points, axis=-1)[hit], rtol=1 / 512 / 40 if kind == "lens" else 1e-6
    )


def test_it_is_saved_like_depth(tmp_path):
    frame = pr.render(pr.Mesh(pr.shapes.sphere()), None, 32, 24, outputs="range")
    frame.save(tmp_path / "range.png")
    assert_array_equal(Image.open(tmp_path / "range.png"), np.rint(frame.range.astype(float) * 1000))
