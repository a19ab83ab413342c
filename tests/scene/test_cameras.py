import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pyraster.scene.cameras.projective import default_camera

K = [[500, 40, 250], [0, 420, 300], [0, 0, 1]]
SLANTED = pr.matrices.rotation_z(0.3) @ pr.matrices.translation((0.2, -0.1, 0))
CAMERAS = {
    "perspective": lambda: pr.PerspectiveCamera(50),
    "wide": lambda: pr.PerspectiveCamera(120),
    "orthographic": lambda: pr.OrthographicCamera(3),
    "calibrated": lambda: pr.CalibratedCamera(K, 640, 480),
    "barrel": lambda: pr.CalibratedCamera(K, 640, 480, distortion=(-0.1, 0.02, 0.001, 0)),
    "pincushion": lambda: pr.CalibratedCamera(K, 640, 480, distortion=(0.1, 0, 0, 0)),
    "matrix": lambda: pr.MatrixCamera(3 * SLANTED @ pr.matrices.perspective(50, 4 / 3, 0.1, 50)),
    "parallel matrix": lambda: pr.MatrixCamera(pr.matrices.orthographic(-1, 3, -2, 1, 0.1, 50)),
}


@pytest.fixture(params=CAMERAS)
def camera(request):
    return CAMERAS[request.param]()


def test_unproject_undoes_project(camera):
    rng = np.random.default_rng(0)
    pr.Transform(position=(5, 6, 7), rotation=(1, 2, 3, 4), scale=(1, -2, 3)).add(camera)
    pixels = rng.uniform((0, 0, 0.5), (640, 480, 20), (100, 3))
    points = camera.unproject(pixels, 640, 480)
    assert_allclose(camera.project(points, 640, 480), pixels, atol=1e-7)
    assert_allclose(-(points @ camera.view_matrix[2, :3] + camera.view_matrix[2, 3]), pixels[:, 2])


@pytest.mark.parametrize("name", ["perspective", "orthographic", "calibrated", "matrix"])
def test_project_is_the_chain_of_matrices_less_half_a_pixel(name):
    camera = CAMERAS[name]().translate((1, 2, 3)).look_at((0, 0, 0))
    chain = pr.matrices.viewport(640, 480) @ camera.projection_matrix(4 / 3) @ camera.view_matrix
    screen = chain @ (0.3, 0.2, -0.1, 1)
    assert_allclose(camera.project((0.3, 0.2, -0.1), 640, 480)[:2], screen[:2] / screen[3] - 0.5)


def test_what_has_no_image_is_nan_both_ways(camera):
    pixels = camera.project(camera.transform_points([[0, 0, 1], [0, 0, -1]]))
    assert np.isnan(pixels).tolist() == [[True] * 3, [False] * 3]
    assert np.isnan(camera.unproject(pixels.tolist())).tolist() == [[True] * 3, [False] * 3]
    assert camera.project(np.empty((0, 3))).shape == camera.unproject(np.empty((0, 3))).shape == (0, 3)


def test_no_scale_affects_the_view(tree):
    for parent in tree:
        camera = parent.add(pr.PerspectiveCamera(position=(1, 2, 3), scale=(2, -1, 5)))
        turned = np.eye(3)
        node = camera
        while node is not None:
            turned, node = node.rotation.as_matrix() @ turned, node.parent
        assert_allclose(camera.view_matrix[:3, :3], turned.T, atol=1e-14)
        assert_allclose(camera.view_matrix @ (*parent.transform_points((1, 2, 3)), 1), (0, 0, 0, 1), atol=1e-12)


def test_a_mirrored_pose_keeps_the_aim(rng):
    pose = pr.matrices.compose(rotation=rng.normal(size=4), scale=(1, 1, -1))
    camera = pr.PerspectiveCamera()
    camera.world_matrix = pose
    assert_allclose(camera.view_matrix[1:3, :3], pose[:3, 1:3].T, atol=1e-14)


def test_pose_of_is_in_opencvs_axes():
    pose = pr.PerspectiveCamera(position=(0, 0, 5)).pose_of(pr.Transform(position=(1, 2, 0), scale=2))
    assert_array_equal(pose, [[2, 0, 0, 1], [0, -2, 0, -2], [0, 0, -2, 5], [0, 0, 0, 1]])


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
@pytest.mark.parametrize("shape", [(1, 1, 1), (8, 0.1, 0.1), (0.1, 3, 0)])
def test_fit_is_tight_and_sets_the_range(camera, size, shape):
    mesh = pr.Mesh(pr.shapes.sphere(), position=np.array([9, -4, 2]) * size, scale=np.array(shape) * size)
    pr.Transform(rotation=(1, 2, 3, 4), scale=(1, 2, 3)).add(camera)
    camera.fit(mesh, direction=(-1, -0.5, -2))
    image = camera.project(mesh.transform_points(mesh.geometry.positions), 640, 480)
    share = (image[:, :2] + 0.5) / (640, 480)
    assert share.min() > 0 and share.max() < 1
    assert np.ptp(share, axis=0).max() >= 0.8
    assert camera.near < image[:, 2].min() and image[:, 2].max() < camera.far < math.inf
    assert_allclose(-camera.view_matrix[2, :3], np.array([-1, -0.5, -2]) / math.sqrt(5.25))


@pytest.mark.parametrize("points", [[[1, 2, 3]], [[0, 0, 0], [0, 0, 5]]])
def test_fit_copes_with_what_has_no_width(camera, points):
    image = camera.fit(pr.Points(points), direction=(0, 0, -1)).project(points, 640, 480)
    assert ((image > (0, 0, camera.near)) & (image < (640, 480, camera.far))).all()


@pytest.mark.parametrize("aspect", [0.25, 1, 4])
def test_the_default_camera_fills_any_frame(aspect):
    mesh = pr.Mesh(pr.shapes.torus())
    image = default_camera(mesh, aspect).project(mesh.geometry.positions, int(400 * aspect), 400)
    assert np.ptp(image[:, :2] / (400 * aspect, 400), axis=0).max() == pytest.approx(0.9)


def test_a_matrix_camera_knows_its_range():
    for projection in (pr.matrices.perspective(40, 1, 2, 30), pr.matrices.orthographic(-1, 1, -1, 1, 2, 30)):
        camera = pr.MatrixCamera(projection * 5)
        assert (camera.near, camera.far) == pytest.approx((2, 30))
    assert pr.MatrixCamera(pr.matrices.perspective(40, 1, 2, math.inf)).far == math.inf


def test_a_setting_shows_at_once_and_a_bad_one_changes_nothing():
    camera = pr.PerspectiveCamera(60, near=1, far=np.float32("inf"))
    camera.projection_matrix(2)
    camera.fov, camera.far = 90, 10
    for name, value in [("fov", 180), ("near", 0), ("near", 11), ("far", math.nan), ("inherit_scale", True)]:
        with pytest.raises(ValueError, match=name):
            setattr(camera, name, value)
    assert_array_equal(camera.projection_matrix(2), pr.matrices.perspective(90, 2, 1, 10))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pr.OrthographicCamera(0), ValueError, "view_height"),
        (lambda: pr.MatrixCamera(np.zeros((4, 4))), ValueError, "invertible"),
        (lambda: pr.MatrixCamera(np.eye(3)), ValueError, "projection"),
        (lambda: pr.Camera().project((0, 0, 0)), TypeError, "base class"),
        (lambda: pr.PerspectiveCamera().fit(pr.Transform()), ValueError, "empty or hidden"),
        (lambda: pr.PerspectiveCamera().project([[1, 2]]), ValueError, "points"),
        (lambda: pr.PerspectiveCamera().project([[1, 2, math.inf]]), ValueError, "finite"),
        (lambda: pr.PerspectiveCamera().project("abc"), TypeError, "points"),
        (lambda: pr.PerspectiveCamera().project((0, 0, 0), 0, 5), ValueError, "width"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()
