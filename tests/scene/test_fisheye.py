import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from kernel_scenes import OUTPUTS, layers, outlines, shaders, shadows
from pixel_views import unit

K = np.array([[41.0, 0.8, 77.3], [0, 43, 61.9], [0, 0, 1]])
LENS = np.array([0.03, -0.008, 0.002, -0.0001])
RVEC, T = np.array([0.3, -0.9, 0.2]), np.array([0.4, -0.2, 0.5])
HALF_ROOM = np.array([3.0, 1.5, 2.0])


def fisheye(distortion=LENS):
    return pr.FisheyeCamera(K, 160, 120, distortion=distortion, R=RVEC, t=T)


def room():
    return pr.Mesh(pr.shapes.box(2 * HALF_ROOM))


def opencv_pixels(points):
    return cv2.fisheye.projectPoints(points[None], RVEC, T, K, LENS, alpha=K[0, 1] / K[0, 0])[0][0]


def model_pixels(points):
    """The published model, with the angle taken from the axis all the way round. OpenCV's stops at 90 degrees."""
    x, y, z = (points @ cv2.Rodrigues(RVEC)[0].T + T).T
    angle = np.arctan2(np.hypot(x, y), z)
    radius = angle * np.polyval([*LENS[::-1], 1], angle**2)
    return np.column_stack([x, y]) * (radius / np.hypot(x, y))[:, None] @ K[:2, :2].T + K[:2, 2]


@pytest.mark.parametrize("samples", [1, 4])
def test_each_pixel_sees_the_point_that_opencv_projects_to_it(samples):
    camera = fisheye()
    frame = pr.render(room(), camera, outputs=OUTPUTS, samples=samples)
    points, pixels = frame.position.reshape(-1, 3), np.indices((120, 160))[::-1].reshape(2, -1).T
    ahead = (points @ camera.R.T + camera.t)[:, 2] > 1e-3
    assert 0.5 < ahead.mean() < 0.9
    assert_allclose(opencv_pixels(points[ahead]), pixels[ahead], atol=0.01)
    assert_allclose(model_pixels(points), pixels, atol=0.01)
    assert_allclose((np.abs(points) / HALF_ROOM).max(1), 1, atol=1e-4)  # a corner is snapped by 1/256 of 1/41 radian
    assert_allclose(frame.range.ravel(), np.linalg.norm(points - camera.position, axis=1), rtol=1e-6)
    assert_array_equal(frame.depth, frame.range)
    assert (frame.color[..., 3] == 255).all()


def test_project_and_unproject_all_the_way_round():
    camera, points = fisheye(), np.random.default_rng(0).normal(size=(2000, 3)) * 3
    pixels = camera.project(points)
    seen = ~np.isnan(pixels[:, 0])
    assert seen.mean() > 0.98
    assert_allclose(pixels[seen, :2], model_pixels(points[seen]), atol=1e-9)
    assert_allclose(camera.unproject(pixels)[seen], points[seen], atol=1e-8)
    assert_allclose(camera.project(points, 320, 360)[:, :2], (pixels[:, :2] + 0.5) * (2, 3) - 0.5, atol=1e-9)
    on_axis = pr.FisheyeCamera(K, 160, 120).project([(0, 0, 2), (0, 0, -2), (0, 0, 0)])
    assert_allclose(on_axis, [(77.3, 61.9, 2), [np.nan] * 3, [np.nan] * 3])


@pytest.mark.parametrize(("k1", "widest"), [(0, np.pi), (-0.1, (1 / 0.3) ** 0.5)])
def test_nothing_shows_past_the_fold(k1, widest):
    camera = pr.FisheyeCamera([[12, 0, 49.5], [0, 12, 39.5], [0, 0, 1]], 100, 80, distortion=(k1, 0, 0, 0))
    frame = pr.render(room(), camera, outputs=("color", "depth"), background="red")
    inside = np.hypot(*np.indices((80, 100)) - [[[39.5]], [[49.5]]]) < 12 * widest * (1 + k1 * widest**2)
    assert_array_equal(frame.depth > 0, inside)
    assert (frame.color[~inside] == (255, 0, 0, 255)).all()
    angles = widest + np.array([-1e-3, 1e-3 if k1 else 0])
    assert np.isnan(camera.project(np.column_stack([np.sin(angles), [0, 0], np.cos(angles)]))[:, 0]).tolist() == [0, 1]


def test_light_has_no_seams_between_the_views():
    camera = pr.FisheyeCamera(K, 160, 120, position=(0.1, 0, 0.2))
    ball = pr.Mesh(pr.shapes.sphere(2, 96, 64), pr.StandardMaterial(roughness=0.6))
    light, faces = pr.render(ball, camera, outputs="linear").linear, np.abs(camera.rays()[1]).argmax(-1)
    for axis in (0, 1):
        steps, seam = np.abs(np.diff(light, axis=axis)).max(-1), np.diff(faces, axis=axis) != 0
        assert 0 < steps[seam].max() <= 1.1 * steps[~seam].max() < 0.05


def lidar_beams(rows=16, columns=180):
    up, around = np.meshgrid(
        np.radians(np.linspace(10, -25, rows)), np.arange(columns) * 2 * np.pi / columns, indexing="ij"
    )
    return np.dstack([np.cos(up) * np.sin(around), np.sin(up), -np.cos(up) * np.cos(around)])


SCATTERED = np.random.default_rng(1).normal(size=(9, 131, 3)) * 1e200
BEAMS = [lidar_beams(), lidar_beams(1), lidar_beams(70, 1), SCATTERED, np.array([[[1.0, 2, 3]]])]


@pytest.mark.parametrize("beams", BEAMS, ids=["spinning", "row", "column", "scattered", "one"])
def test_a_lidars_ranges_are_exact(beams):
    camera = pr.RayCamera(beams, position=(0.5, -0.3, 0.7), rotation=pr.Quaternion.from_euler("xyz", (0.4, -1, 0.3)))
    frame = pr.render(room(), camera, outputs=OUTPUTS, samples=4)
    rays = camera.rotation.apply(unit(beams / np.abs(beams).max()).reshape(-1, 3)).reshape(beams.shape)
    assert_allclose(camera.rays()[1], rays, atol=1e-12)
    expected = np.abs((np.copysign(HALF_ROOM, rays) - camera.position) / rays).min(-1)
    assert_allclose(frame.range, expected, rtol=1e-5)
    assert_allclose(
        frame.point_cloud().positions, (camera.position + rays * expected[..., None]).reshape(-1, 3), atol=1e-4
    )
    assert_array_equal(frame.depth, frame.range)


def test_a_lidar_is_exact_on_distant_ground():
    beams = lidar_beams(64)
    ground = pr.Mesh(pr.shapes.plane(2000, 2000), position=(0, -1.8, 0), rotation=(-1, 0, 0, 1))
    ranges = pr.render(ground, pr.RayCamera(beams), outputs="range").range
    down = beams[..., 1] < -0.005
    assert ranges[down].max() > 150 and not ranges[beams[..., 1] > 0].any()
    assert_allclose(ranges[down], -1.8 / beams[down, 1], rtol=1e-4)


def test_a_pinholes_rays_give_the_pinholes_picture():
    scene, pinhole = pr.Scene(), pr.PerspectiveCamera(60)
    scene.add(pr.Mesh(pr.shapes.torus(), position=(0, 0, -3)))
    scene.add(pr.Points([(-1.4, 1.1, -3)], size=5))
    ours, expected = (
        pr.render(scene, c, 80, 60, outputs=OUTPUTS) for c in (pr.RayCamera(pinhole.rays(80, 60)[1]), pinhole)
    )
    assert (ours.instance != expected.instance).sum() <= 12 and (ours.instance == 2).sum() >= 25
    assert (np.abs(ours.linear - expected.linear).max(-1) > 0.01).mean() < 0.005


def test_a_grid_of_beams_projects():
    camera, rng = pr.RayCamera(lidar_beams(), position=(1, 2, 3)), np.random.default_rng(0)
    rows, columns = np.indices((16, 180)).reshape(2, -1)
    on_beams = camera.project(lidar_beams().reshape(-1, 3) * 7 + (1, 2, 3))
    assert_allclose(on_beams, np.column_stack([columns, rows, np.full(len(rows), 7)]), atol=1e-6)
    between = rng.uniform((-0.4, -0.5, 1), (179.4, 15.5, 9), (500, 3))
    assert_allclose(camera.project(camera.unproject(between)), between, atol=1e-6)
    assert np.isnan(pr.RayCamera(lidar_beams(1)).project((0, 0, -1))).all()
    camera.directions = lidar_beams(4, 9)
    assert pr.render(room(), camera).color.shape == (4, 9, 4)


@pytest.mark.parametrize("make", [shadows, layers, outlines, shaders])
@pytest.mark.parametrize("kind", ["fisheye", "lidar"])
def test_the_same_bytes_everywhere_and_every_pixel_is_written(make, kind, each_isa):
    options = make() | {"outputs": OUTPUTS, "samples": 4, "width": None, "height": None, "background": "navy"}
    del options["camera"]
    camera = fisheye((-0.06, 0, 0, 0)) if kind == "fisheye" else pr.RayCamera(lidar_beams(), position=(0, 1, 0.5))
    expected = pr.Renderer().render(camera=camera, **options, threads=1)
    camera, dirty = pickle.loads(pickle.dumps((camera, expected)))

    def again():
        for name in OUTPUTS:
            dirty[name][...] = 77
        pr.render(camera=camera, **options, threads=3, out=dirty)
        return [name for name in OUTPUTS if dirty[name].tobytes() != expected[name].tobytes()]

    assert expected.depth.any() and not any(each_isa(again))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fisheye(np.zeros(5)), r"distortion must be \(k1, k2, k3, k4\).*\(5,\)"),
        (lambda: fisheye([np.nan] * 4), "distortion must be finite"),
        (lambda: pr.FisheyeCamera(np.eye(4), 8, 8), r"K must have shape \(3, 3\), got \(4, 4\)"),
        (lambda: pr.RayCamera(np.ones((5, 3))), r"directions must have shape \(H, W, 3\), got \(5, 3\).*\[None\]"),
        (lambda: pr.RayCamera(np.ones((0, 4, 3))), r"got \(0, 4, 3\)"),
        (lambda: pr.RayCamera([[(1, 0, 0), (0, 0, 0)]]), r"directions must not be zero.*\[0, 1\]"),
        (lambda: pr.RayCamera([[(1, 0, np.nan)]]), "directions must be finite"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(ValueError, match=message):
        make()
