import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import pyraster as pr

CENTRED = [[600, 0, 319.5], [0, 600, 239.5], [0, 0, 1]]
K = np.array([[600, 0, 300], [0, 500, 200], [0, 0, 1.0]])
COEFFICIENTS = np.array([-0.21, 0.08, 2e-3, -1e-3, 0.01, 0.05, -0.01, 4e-3, 3e-3, -1e-3, 2e-3, 1e-3, 0.02, -0.03])


def test_known_points():
    assert_allclose(
        pr.CalibratedCamera(K, 640, 480, R=np.eye(3), t=(0, 0, 2)).project([[0.1, -0.04, 0]]), [[330, 190, 2]]
    )
    assert_allclose(pr.CalibratedCamera(CENTRED, 640, 480).unproject((0, 0, 2)), (-1.065, -239.5 / 300, 2))


@pytest.mark.parametrize("count", [0, 4, 5, 8, 12, 14])
def test_project_and_unproject_match_opencv(count, rng):
    rvec, t = rng.normal(size=(2, 3, 1))
    distortion = COEFFICIENTS[None, :count] if count else None
    camera = pr.CalibratedCamera(K, 640, 480, R=rvec, t=t, distortion=distortion)
    depths = rng.uniform(1, 9, (200, 1))
    points = (rng.uniform((-0.7, -0.7, 1), (0.7, 0.7, 1), (200, 3)) * depths - t.T) @ cv2.Rodrigues(rvec)[0]
    pixels = np.hstack([cv2.projectPoints(points, rvec, t, K, distortion)[0][:, 0], depths])
    assert_allclose(camera.project(points), pixels, rtol=0, atol=1e-9)
    assert_allclose(camera.unproject(pixels), points, rtol=0, atol=1e-9)


@pytest.mark.parametrize("distortion", [None, COEFFICIENTS])
def test_skew_is_applied_after_distortion(distortion, rng):
    skewed = np.array([[600, 25, 300], [0, 500, 200], [0, 0, 1]])
    points = rng.uniform((-1, -1, 2), (1, 1, 3), (20, 3))
    normalised = cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.eye(3), distortion)[0][:, 0]
    image = pr.CalibratedCamera(skewed, 640, 480, distortion=distortion).project(points)
    assert_allclose(image[:, :2], normalised @ skewed[:2, :2].T + skewed[:2, 2], atol=1e-9)


def test_past_the_fold_there_is_no_image():
    camera = pr.CalibratedCamera(CENTRED, 640, 480, distortion=(-0.2, 0, 0, 0))
    assert_allclose(camera.project((0.5, 0, 1)), (604.5, 239.5, 1))
    fold = (1 / 0.6) ** 0.5  # where r - 0.2 r^3 stops rising
    image = camera.project([[x, 0, 1] for x in (fold - 1e-3, fold + 1e-3, 2, 3, 1e30)])
    assert np.isnan(image).all(axis=1).tolist() == [False, True, True, True, True]
    assert np.isnan(camera.unproject((319.5 + 600 * fold * 2 / 3 + 1, 239.5, 1))).all()


def fitted_rational_model(seed):
    """What OpenCV makes of fifteen noisy views of a chessboard through an ordinary lens."""
    rng = np.random.default_rng(seed)
    board = np.pad(np.mgrid[-4:5, -2.5:3].T.reshape(-1, 2), ((0, 0), (0, 1))).astype(np.float32)
    views = []
    while len(views) < 15:
        place = rng.uniform((-0.5, -0.4, 1), (0.5, 0.4, 1)) * rng.uniform(10, 20)
        corners = cv2.projectPoints(board, rng.normal(0, 0.35, 3), place, K, np.array([-0.15, 0.05, 1e-3, 0]))[0]
        if (corners > 0).all() and (corners < (640, 480)).all():
            views.append((corners + rng.normal(0, 0.2, corners.shape)).astype(np.float32))
    fit = cv2.calibrateCamera([board] * 15, views, (640, 480), None, None, flags=cv2.CALIB_RATIONAL_MODEL)
    return fit[1], fit[2].ravel()


POLE_IN_THE_PICTURE = (-7.51783, 12.63323, 0, 0, 5.76515, -7.45469, 12.13498, 6.74801)
NEARLY_CANCELLED = [
    POLE_IN_THE_PICTURE,
    (-4.0003, 0, 0, 0, 0, -4, 0, 0),  # a root just before the pole at r = 0.5
    (-3.9997, 0, 1e-3, -1e-3, 0, -4, 0, 0),  # and just after it
]


@pytest.mark.parametrize("case", [*NEARLY_CANCELLED, *range(5)])
def test_a_nearly_cancelled_pole_is_not_the_fold(case):
    matrix, distortion = np.array([[500.7, 0, 320], [0, 500.7, 239], [0, 0, 1]]), np.array(case)
    if isinstance(case, int):
        matrix, distortion = fitted_rational_model(case)
    camera = pr.CalibratedCamera(matrix, 640, 480, distortion=distortion)

    def opencv(points):
        return cv2.projectPoints(points, np.zeros(3), np.zeros(3), matrix, distortion)[0][:, 0]

    points = np.random.default_rng(0).uniform((-0.5, -0.4, 1), (0.5, 0.4, 1), (5000, 3))
    assert_allclose(camera.project(points)[:, :2], opencv(points), rtol=1e-6, atol=1e-4)

    frame = pr.render(pr.Mesh(pr.shapes.box(), position=(0, 0, 1.5), scale=(9, 9, 1)), camera, outputs=("position",))
    assert_allclose(frame.position[..., 2], 1, atol=1e-4)
    assert (np.diff(frame.position[..., 0], axis=1) > 0).all()  # nothing is drawn twice
    pixels = np.mgrid[:640:4, :480:4].T.reshape(-1, 2)
    misses = np.abs(opencv(frame.position[::4, ::4].reshape(-1, 3)) - pixels).max(axis=1)
    assert (misses < 0.02).mean() > 0.9  # all but the ring: 20 pixels wide at a radius of 250, it would be a tenth


def test_a_pole_that_nothing_cancels_ends_the_picture():
    camera = pr.CalibratedCamera(CENTRED, 640, 480, distortion=(0, 0, 0, 0, 0, -1, 0, 0))  # r / (1 - r^2)
    assert np.isnan(camera.project([[x, 0, 1] for x in (0.99, 1.01, 3)])[:, 0]).tolist() == [False, True, True]


@pytest.mark.parametrize("empty", [[], (), np.empty((1, 0)), np.empty((0, 1))])
def test_no_coefficients_are_no_distortion(empty):
    assert pr.CalibratedCamera(K, 640, 480, distortion=empty).distortion is None


def test_another_size_rescales_k_about_the_images_corner():
    camera = pr.CalibratedCamera(K, 640, 480, distortion=COEFFICIENTS)
    full, small = camera.project((0.3, -0.2, 1)), camera.project((0.3, -0.2, 1), 320, 120)
    assert_allclose(small[:2] + 0.5, (full[:2] + 0.5) * (0.5, 0.25))


def test_r_and_t_are_settable_under_any_parent(tree, rng):
    camera = tree[-1].add(pr.CalibratedCamera(CENTRED, 640, 480))
    turn, t = Rotation.from_quat(rng.normal(size=4)), rng.normal(size=3)
    for given in (turn, turn.as_rotvec(), turn.as_matrix(), pr.Quaternion(*turn.as_quat())):
        camera.R = np.eye(3)
        camera.t, camera.R, camera.K = t, given, K
        assert_allclose(camera.R, turn.as_matrix(), atol=1e-12)
        assert_allclose(camera.t, t, atol=1e-12)
        assert_allclose(camera.world_position, -turn.inv().apply(t), atol=1e-12)
        assert_allclose(camera.transform_directions((0, 0, -1)), turn.as_matrix()[2], atol=1e-12)
    point = camera.unproject([[12, 34, 5]])
    assert_allclose(cv2.projectPoints(point, cv2.Rodrigues(camera.R)[0], camera.t, camera.K, None)[0], [[[12, 34]]])


def test_placed_like_a_node_it_looks_down_minus_z():
    assert_allclose(pr.CalibratedCamera(K, 640, 480, position=(0, 0, 5)).project((0, 1, 0)), (300, 100, 5))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"K": K.T}, "transpose"),
        ({"K": K * (-1, 1, 1)}, "above 0"),
        ({"width": 0}, "width"),
        ({"R": np.diag([1, 1, -1])}, "R must be a rotation"),
        ({"t": (1, 2)}, "t must"),
        ({"t": (1, 2, 3), "position": (1, 2, 3)}, "twice"),
        ({"distortion": np.zeros(6)}, "4, 5, 8, 12 or 14"),
        ({"distortion": np.full(14, 2)}, "tilt"),
    ],
)
def test_bad_arguments(options, words):
    with pytest.raises(ValueError, match=words):
        pr.CalibratedCamera(**{"K": K, "width": 640, "height": 480, **options})
