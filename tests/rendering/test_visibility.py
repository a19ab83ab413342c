import numpy as np
import pytest

import pyraster as pr

K = [[60, 0, 40], [0, 60, 30], [0, 0, 1]]
EYE = np.array([0.3, 0.4, 4.0])
CAMERAS = {
    "perspective": pr.PerspectiveCamera(60, position=EYE),
    "distorting": pr.CalibratedCamera(K, 80, 60, distortion=(-0.1, 0, 0, 0), position=EYE),
    "fisheye": pr.FisheyeCamera(K, 80, 60, position=EYE),
    "panorama": pr.EquirectangularCamera(position=EYE, rotation=(0, 0.4, 0, 1)),
}


def blocked(triangles, points, margin):
    """By Möller and Trumbore's ray test, with each triangle grown by `margin` of its size."""
    first, one, two = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    rays, offset = (points - EYE)[:, None], EYE - first
    across, up = np.cross(rays, two), np.cross(offset, one)
    scale = 1 / (across * one).sum(-1)
    u, v, reach = (across * offset).sum(-1) * scale, (rays * up).sum(-1) * scale, (two * up).sum(-1) * scale
    return ((u > -margin) & (v > -margin) & (u + v < 1 + margin) & (reach > 0) & (reach < 1 - 1e-4)).any(1)


@pytest.mark.parametrize("kind", CAMERAS)
def test_points_on_a_mesh_agree_with_a_ray_tracer(kind):
    ring = pr.Mesh(pr.shapes.torus(), pr.UnlitMaterial(side="both"), rotation=(1, 0.3, 0, 1.6))
    vertices = ring.geometry.positions @ ring.world_matrix[:3, :3].T
    triangles, rng = vertices[ring.geometry.indices], np.random.default_rng(0)
    inside = np.einsum("nk,nkc->nc", rng.dirichlet((1, 1, 1), 500), rng.choice(triangles, 500))
    points = np.concatenate([rng.choice(vertices, 500), inside, rng.uniform(-1, 1, (500, 3))])
    surely, perhaps = blocked(triangles, points, -1e-3), blocked(triangles, points, 1e-3)
    seen = pr.visible(ring, CAMERAS[kind], points, 80, 60)
    assert (surely == perhaps).mean() > 0.98 and 0.2 < seen.mean() < 0.9
    assert not seen[surely].any() and seen[~perhaps].all()


def test_the_size_of_a_pixel_plays_no_part():
    wire = pr.Mesh(pr.shapes.box(), scale=(0.001, 1, 0.001))
    camera = pr.OrthographicCamera(2, position=(0, 0, 3))
    points = [(0, 0, -1), (0.001, 0, -1), (0, 0, 0.0005), (0, 0, -0.0005), (0, 0, 1)]
    assert pr.visible(wire, camera, points, 4, 4).tolist() == [False, True, True, False, True]


def test_what_is_out_of_the_picture_is_not_visible():
    camera = pr.PerspectiveCamera(90, near=0.5, far=10)
    points = [(0.99, 0, -1), (1.01, 0, -1), (0, 1.01, -1), (0, 0, 1), (0, 0, -0.4), (0, 0, -11), (0, 0, 0)]
    assert pr.visible(pr.Scene(), camera, points, 10, 10).tolist() == [True] + [False] * 6


def test_culled_faces_holes_and_lines_hide_nothing():
    camera, scene = pr.PerspectiveCamera(position=(0, 0, 3)), pr.Scene()
    scene.add(pr.Mesh(pr.shapes.plane(4, 4), pr.UnlitMaterial(side="front"), rotation=(0, 1, 0, 0)))
    scene.add(pr.Lines([(-1, 0, 1), (1, 0, 1)], width=9))
    texture = pr.Texture(np.uint8([[[9, 9, 9, 0], [9, 9, 9, 255]]]), filter="nearest")
    scene.add(pr.Mesh(pr.shapes.plane(2, 2), pr.UnlitMaterial(texture=texture, alpha_mode="mask")))
    assert pr.visible(scene, camera, [(-0.5, 0, -1), (0.5, 0, -1)], 64, 64).tolist() == [True, False]


def test_shapes_of_input():
    scene, camera = pr.Scene(), CAMERAS["distorting"]
    assert pr.visible(scene, camera, []).shape == (0,) and pr.visible(scene, camera, (0, 0, 0))
    with pytest.raises(ValueError, match=r"points .*\(4, 2\)"):
        pr.visible(scene, camera, np.zeros((4, 2)))
