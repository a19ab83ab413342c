"""The interpolated inverse of a lens, from which its table is made."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyraster as pr
from pyraster.scene.cameras.lens import Lens

WIDTH, HEIGHT = 320, 240
HALF_A_STEP = 1 / 512  # pixels: the rasterizer's own rounding
ONE_TO_ONE = [
    (-0.2, 0.05, 1e-3, -1e-3),
    (0.4, 0.2, 0.01, 0.02, 0.1),
    (-0.21, 0.08, 2e-3, -1e-3, 0.01, 0.05, -0.01, 4e-3, 3e-3, -1e-3, 2e-3, 1e-3, 0.02, -0.03),
]
FOLDED_OR_BRIDGED = [
    (-0.45, 0, 0, 0),
    (-0.45, 0, 0.01, -0.02, 0, 0, 0, 0, 0.01, 0, -0.01, 0.01),
    (-7.51783, 12.63323, 0, 0, 5.76515, -7.45469, 12.13498, 6.74801),
    (-3.9997, 0, 1e-3, -1e-3, 0, -4, 0, 0),
    (0, 0, 0, 0, 0, -4, 0, 0),
]


def lens_of(focal_length, distortion):
    return Lens((focal_length, 0, 150, 0, focal_length * 1.1, 125, 0, 0, 1), (*distortion, *[0.0] * 10)[:14])


def grid(lens, offsets=(0.5,), left=0, top=0):
    """The samples' places, and what the lens makes of them: both (S, H, W, 2)."""
    shifts = np.reshape(offsets, (-1, 1, 1))
    x, y = np.arange(left, WIDTH) + shifts, np.arange(top, HEIGHT)[:, None] + shifts
    return np.stack(np.broadcast_arrays(x, y), -1), np.stack(lens.pinhole_grid(x, y), -1)


@pytest.mark.parametrize("focal_length", [90.0, 250.0, 3000.0])
@pytest.mark.parametrize("distortion", ONE_TO_ONE[:2])
def test_opencv_takes_each_ray_back_to_its_sample(distortion, focal_length):
    lens = lens_of(focal_length, distortion)
    matrix = np.reshape(lens.intrinsics, (3, 3))
    places, pinhole = (each.reshape(-1, 2)[::7] for each in grid(lens, (0, 0.9375)))
    rays = np.column_stack([pinhole, np.ones(len(pinhole))]) @ np.linalg.inv(matrix).T
    back = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), matrix, np.array(distortion))[0][:, 0]
    assert_allclose(back, places, rtol=0, atol=HALF_A_STEP)


@pytest.mark.parametrize("focal_length", [90.0, 250.0])
@pytest.mark.parametrize("distortion", ONE_TO_ONE + FOLDED_OR_BRIDGED)
def test_it_agrees_with_solving_each_sample_and_has_the_same_gaps(distortion, focal_length):
    lens = lens_of(focal_length, distortion)
    places, pinhole = (each.reshape(-1, 2) for each in grid(lens))
    assert_allclose(pinhole, lens.pinhole_positions(places), rtol=0, atol=HALF_A_STEP / 4)


def test_rays_reach_right_up_to_the_fold():
    """r - 0.45 r^3 peaks at r = 1.35^-0.5, where it is two thirds of that."""
    places, pinhole = grid(lens_of(250.0, (-0.45, 0, 0, 0)))
    radii = np.linalg.norm((places - (150, 125)) / (250, 275), axis=-1)
    assert np.array_equal(np.isnan(pinhole[..., 0]), radii > 2 / 3 * 1.35**-0.5)


@pytest.mark.parametrize("distortion", [ONE_TO_ONE[2], FOLDED_OR_BRIDGED[1]])
def test_a_sample_does_not_depend_on_the_others(distortion):
    lens = lens_of(250.0, distortion)
    alone, among_others = grid(lens)[1][0], grid(lens, (0, 0.9375, 0.5), left=64, top=128)[1][2]
    assert np.array_equal(alone[128:, 64:], among_others, equal_nan=True)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_on_any_thread_reaches_the_caller_and_leaves_no_table(error, threads, monkeypatch):
    camera = pr.CalibratedCamera(
        [[250, 0, 160], [0, 250, 120], [0, 0, 1]], WIDTH, HEIGHT, t=(0, 0, 2), distortion=ONE_TO_ONE[0]
    )
    box, renderer, solve = pr.Mesh(pr.shapes.box()), pr.Renderer(threads=threads), Lens.pinhole_grid

    def fail_in_the_last_row(lens, x, y):
        if y.max() > HEIGHT - 1:
            raise error
        return solve(lens, x, y)

    with monkeypatch.context() as patch:
        patch.setattr(Lens, "pinhole_grid", fail_in_the_last_row)
        with pytest.raises(error):
            renderer.render(box, camera)
    assert np.array_equal(renderer.render(box, camera).color, pr.Renderer(threads=1).render(box, camera).color)
