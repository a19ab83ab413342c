import numpy as np
import pytest

import pyraster as pr

K = [[600, 0, 319.5], [0, 600, 239.5], [0, 0, 1]]
LENSES = [(-0.2, 0, 0, 0), (0.3, 0, 0.01, 0)]


def scattered(camera):
    columns, rows = np.meshgrid(np.arange(10, 630, 20.0), np.arange(10, 470, 20.0))
    pixels = np.column_stack([columns.ravel(), rows.ravel()]) + np.random.default_rng(0).uniform(
        0, 1, (columns.size, 2)
    )
    return pixels, camera.unproject(np.column_stack([pixels, np.full(len(pixels), 2)]))


@pytest.mark.parametrize("distortion", LENSES)
def test_the_smallest_points_cover_the_pixel_that_they_project_to(distortion):
    camera = pr.CalibratedCamera(K, 640, 480, distortion=distortion)
    pixels, points = scattered(camera)
    shown = pr.render(pr.Points(points), camera, outputs="triangle").triangle
    clear = (np.abs(pixels % 1 - 0.5) > 0.01).all(1)  # of a pixel's border, by more than snapping moves a point
    columns, rows = np.rint(pixels[clear]).astype(int).T
    assert (shown[rows, columns] == np.flatnonzero(clear)).all()


@pytest.mark.parametrize("distortion", LENSES)
def test_points_are_as_wide_as_asked_to_within_a_pixel(distortion):
    camera = pr.CalibratedCamera(K, 640, 480, distortion=distortion)
    shown = pr.render(pr.Points(scattered(camera)[1], size=5), camera, outputs="triangle").triangle
    counts = np.bincount(shown[shown >= 0])
    assert counts.min() >= 25
    assert counts.max() <= 36
