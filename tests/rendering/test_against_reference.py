"""Every output against a float64 rasterizer that shares no code with the pipeline."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pyraster as pr
from reference import Surface, rasterize

LIGHT, AMBIENT = np.array([2, 3, 6]) / 7, 0.25
NEAR, FAR = 0.5, 40
SIZES = [(97, 61), (64, 128), (131, 67), (65, 129)]


def affine(rotation=(0, 0, 0), scale=1, position=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([Rotation.from_rotvec(rotation).as_matrix() * scale, position])
    return matrix


def perspective(aspect):
    """For a field of view of 90 degrees."""
    depth = [0, 0, (FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)]
    return np.array([[1 / aspect, 0, 0, 0], [0, 1, 0, 0], depth, [0, 0, -1, 0]])


def orthographic(aspect):
    """For a view 8 high."""
    depth = [0, 0, 2 / (NEAR - FAR), (FAR + NEAR) / (NEAR - FAR)]
    return np.array([[0.25 / aspect, 0, 0, 0], [0, 0.25, 0, 0], depth, [0, 0, 0, 1]])


def general(matrix):
    return pr.MatrixCamera(matrix), matrix


SKEW = np.array([[1, 0.2, 0, 0.3], [0.1, 0.9, 0, -0.2], [0, 0, 1, 0], [0, 0, 0, 1]])
CAMERAS = {
    "perspective": lambda aspect: (pr.PerspectiveCamera(90, near=NEAR, far=FAR), perspective(aspect)),
    "orthographic": lambda aspect: (pr.OrthographicCamera(8, near=NEAR, far=FAR), orthographic(aspect)),
    "skewed and flipped": lambda aspect: general(np.diag([3, -3, 3, 3]) @ SKEW @ perspective(aspect)),
    "oblique": lambda aspect: general(perspective(aspect) @ affine((0.15, -0.2, 0.1))),
}


def dressed(rng, positions, indices, model, side="both", normals=None):
    positions = np.float32(positions).astype(float)
    if normals is None:
        normals = rng.normal(0, 0.3, positions.shape) + np.array([0, 0, 1])
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    count = len(positions)
    return Surface(positions, np.array(indices), normals, rng.random((count, 2)), rng.random((count, 3)), model, side)


def soup(rng, corners, side="both"):
    return dressed(rng, corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), np.eye(4), side)


def scattered(rng, count, size):
    return rng.uniform((-5, -4, -9), (5, 4, -3), (count, 1, 3)) + size * rng.normal(size=(count, 3, 3))


def solid(rng, geometry, model, side):
    return dressed(rng, geometry.positions, geometry.indices, model, side, geometry.normals)


# Each of these lists surfaces in the camera's space.


def crossing(rng):
    return [soup(rng, scattered(rng, 25, 1.5), side) for side in ("both", "front", "back")]


def tiny(rng):
    return [soup(rng, scattered(rng, 2500, 0.08))]


def long_and_thin(rng):
    corners = scattered(rng, 80, np.array([8, 8, 1]))
    corners[:, 2] = corners[:, 1] + rng.normal(size=(80, 3)) * 10 ** rng.uniform(-2, 0, (80, 1))
    return [soup(rng, corners)]


def through_the_near_and_far_planes(rng):
    far = rng.uniform((-30, -30, -60), (30, 30, -20), (10, 3, 3))
    return [soup(rng, rng.normal(0, 2, (6, 3, 3)), side) for side in ("both", "front", "back")] + [soup(rng, far)]


def past_the_guard_band(rng):
    corners = scattered(rng, 12, 2)
    corners[:, 0, :2] *= 10 ** rng.uniform(3, 5, (12, 1))
    corners[6:, 1, :2] *= 10 ** rng.uniform(3, 4, (6, 1))
    return [soup(rng, corners[::2]), soup(rng, corners[1::2], "front")]


def inside_a_room(rng):
    room = solid(rng, pr.shapes.box(), affine(rng.normal(size=3), (9, 14, 20), rng.normal(size=3)), "back")
    floor = solid(rng, pr.shapes.plane(), affine((-1.4, 0, 0.1), 500, (0, -1.5, 0)), "front")
    return [room, floor]


def sheared_and_mirrored(rng):
    def model():
        outer = affine(rng.normal(size=3), rng.uniform(0.5, 2, 3), rng.uniform((-4, -3, -7), (4, 3, -2)))
        return outer @ affine(rng.normal(size=3), rng.choice([-1, 1], 3))

    shapes = pr.shapes.box(), pr.shapes.sphere(1, 20, 12)
    return [solid(rng, shape, model(), side) for shape in shapes for side in ("both", "front", "back")]


def many_clusters(rng):
    """The camera must be outside the ball to see a front face: its longest radius is 3, and hypot(1, 2.83) > 3."""
    ball = pr.shapes.sphere(1, 64, 40)
    return [solid(rng, ball, affine(rng.normal(size=3), (3, -2, 2.5), (1, 0, -rng.uniform(2.83, 5))), "front")]


def behind_a_fence(rng):
    ball, board = pr.shapes.sphere(0.5, 8, 6), pr.shapes.plane()
    balls = [solid(rng, ball, affine(position=place), "front") for place in scattered(rng, 30, 0)[:, 0]]
    boards = [solid(rng, board, affine((0, 0.2, 0.03), (3.9, 20, 1), (x, 0, -4)), "both") for x in (-4, 0, 4)]
    return balls[:15] + boards + balls[15:]


SCENES = [
    crossing,
    tiny,
    long_and_thin,
    through_the_near_and_far_planes,
    past_the_guard_band,
    inside_a_room,
    sheared_and_mirrored,
    many_clusters,
    behind_a_fence,
]


def scene_of(surfaces):
    scene = pr.Scene(ambient=AMBIENT)
    scene.add(pr.DirectionalLight(direction=-LIGHT, intensity=1 - AMBIENT))
    for surface in surfaces:
        arrays = {"normals": surface.normals, "uvs": surface.uvs, "colors": surface.colors}
        geometry = pr.Geometry(np.float32(surface.positions), surface.indices, **arrays)
        scene.add(pr.Mesh(geometry, pr.LambertMaterial(side=surface.side))).matrix = surface.model
    return scene


def prepare(make, kind, width, height, seed):
    rng = np.random.default_rng(seed)
    camera, projection = CAMERAS[kind](width / height)
    camera.matrix = pose = affine(rng.normal(0, 0.4, 3), position=rng.normal(0, 10, 3))
    surfaces = [surface._replace(model=pose @ surface.model) for surface in make(rng)]
    return (
        scene_of(surfaces),
        camera,
        rasterize(surfaces, np.linalg.inv(pose), projection, width, height, LIGHT, AMBIENT),
    )


def assert_matches(frame, expected, names):
    for name in names:
        excess = np.abs(getattr(frame, name) - expected.values[name]) - expected.errors[name]
        wrong = np.argwhere(expected.is_sure & ~(np.atleast_3d(excess) <= 0).all(axis=2))
        if len(wrong):
            at = tuple(wrong[0])
            got, wanted, error = getattr(frame, name)[at], expected.values[name][at], expected.errors[name][at]
            pytest.fail(f"{name} is wrong at {len(wrong)} pixels; {wrong[0]} has {got}, not {wanted} +- {error}")


@pytest.mark.parametrize("kind", CAMERAS)
@pytest.mark.parametrize("make", SCENES)
def test_every_output(make, kind, seed):
    width, height = SIZES[seed % len(SIZES)]
    scene, camera, expected = prepare(make, kind, width, height, seed)
    assert expected.is_sure.mean() > 0.85 and (expected.values["instance"] > 0).sum() > 100
    names = sorted(expected.values, key=lambda name: name not in ("instance", "triangle"))
    for outputs in [names, *([name] for name in names)]:  # an output on its own may take a shorter path
        assert_matches(pr.render(scene, camera, width, height, outputs=outputs), expected, outputs)
    geometric = [name for name in names if name not in ("color", "linear")]
    assert_matches(pr.render(scene, camera, width, height, outputs=names, samples=4), expected, geometric)


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (1, 200), (200, 1), (63, 65), (700, 450), (16384, 2), (3, 16384)])
def test_any_size(size, seed):
    def filling(rng):
        stretch = affine(scale=(size[0] / size[1], 1, 1))
        return [surface._replace(model=stretch @ surface.model) for surface in inside_a_room(rng) + crossing(rng)[:1]]

    scene, camera, expected = prepare(filling, "perspective", *size, seed)
    assert expected.is_sure.mean() > 0.6  # so that a frame of one pixel is compared too
    assert (~expected.is_sure).sum() <= 1 + 0.2 * expected.is_sure.size
    assert_matches(pr.render(scene, camera, *size, outputs=expected.values), expected, expected.values)
