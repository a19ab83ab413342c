"""Borders, creases and contours, against the outlines that geometry gives."""

import pickle

import numpy as np
import pytest

import pyraster as pr
from pixel_views import scene_of

WHITE = pr.UnlitMaterial("white")


def inked(geometry, width=3, material=WHITE, **options):
    mesh = pr.Mesh(geometry, material)
    pr.Edges(mesh, width=width, **options)
    return mesh


def ink(node, camera, size=240, **options):
    return (
        1
        - pr.render(node, camera, size, size, outputs="linear", background="white", samples=4, **options).linear[..., 1]
    )


def length_of(lines):
    return np.linalg.norm(np.diff(lines.positions[lines.indices], axis=1), axis=-1).sum()


def unwelded(geometry):
    return pr.Geometry(np.float32(geometry.positions[geometry.indices].reshape(-1, 3)))


@pytest.mark.parametrize("prepare", [lambda geometry: geometry, unwelded])
@pytest.mark.parametrize(
    ("geometry", "angle", "length"),
    [
        (pr.shapes.box((1, 2, 3)), 30, 24),
        (pr.shapes.box(), 90, 0),
        (pr.shapes.plane(2, 3, segments=5), 0, 10),
        (pr.shapes.sphere(), 30, 0),
        (pr.shapes.torus(), 30, 0),
        (pr.shapes.cylinder(1, 2, 12), 30, 48 * np.sin(np.pi / 12)),
        (pr.shapes.cylinder(1, 2, 12), 29, 48 * np.sin(np.pi / 12) + 24),
    ],
)
def test_borders_and_creases(geometry, angle, length, prepare):
    assert length_of(pr.Edges(pr.Mesh(prepare(geometry)), angle=angle).creases()) == pytest.approx(length, rel=1e-6)


def test_triangles_that_are_wound_against_each_other_make_no_crease():
    sheet = pr.shapes.plane(segments=4)
    indices = sheet.indices.copy()
    indices[::2] = indices[::2, ::-1]
    assert length_of(pr.Edges(pr.Mesh(pr.Geometry(sheet.positions, indices))).creases()) == pytest.approx(4)


@pytest.mark.parametrize("kind", [pr.PerspectiveCamera, pr.OrthographicCamera])
@pytest.mark.parametrize("eye", [(3, 2.2, 4), (-3, -4, 2.5)])
def test_a_box_shows_its_near_edges_whole_and_none_of_the_far(kind, eye):
    camera = kind(position=eye).look_at((0, 0, 0)).fit(pr.Mesh(pr.shapes.box()), 1)
    lines = pr.Edges(pr.Mesh(pr.shapes.box())).creases()
    segments = lines.positions[lines.indices]
    is_near = (segments != -0.5 * np.sign(eye)).any(-1).all(-1)
    strips = [pr.Lines([a, b, a, b], strip=True, width=5, colors="black") for a, b in segments[is_near]]
    assert len(strips) == 9
    found, expected = ink(inked(pr.shapes.box(), 5), camera), ink(scene_of(*strips), camera)
    assert abs(found - expected).sum() < 0.01 * expected.sum()  # far edges show within half a width of their ends


@pytest.mark.parametrize("segments", [32, 400])
@pytest.mark.parametrize("width", [1, 4])
@pytest.mark.parametrize("kind", ["perspective", "orthographic"])
def test_a_ball_has_an_unbroken_circle_from_any_side(segments, width, kind):
    ball = inked(pr.shapes.sphere(1, segments, segments * 3 // 4), width)
    for eye in (0, 0, 5), (3, 4, 0), (-2.4, -3, 3.2):
        camera = pr.PerspectiveCamera(30) if kind == "perspective" else pr.OrthographicCamera(2.4)
        camera.position = eye
        found = ink(ball, camera.look_at((0, 0, 0)))
        radius = 120 / np.tan(np.radians(15)) / np.sqrt(24) if kind == "perspective" else 100
        y, x = np.mgrid[:240, :240] - 119.5
        assert abs(np.hypot(x, y)[found > 0] - radius).max() < width / 2 + 1.5
        by_sector = np.bincount(((np.arctan2(y, x) + np.pi) * 6 / np.pi).astype(int).ravel(), found.ravel())
        np.testing.assert_allclose(by_sector, 2 * np.pi * radius * width / 12, rtol=0.15)


def test_without_the_silhouette_a_ball_has_no_lines():
    assert not ink(inked(pr.shapes.sphere(), silhouette=False), None).any()


def test_what_is_in_front_hides_them():
    wall = pr.Mesh(pr.shapes.plane(5, 5), WHITE, position=(0, 0, 1.01))
    nodes = scene_of(inked(pr.shapes.sphere(), 6), inked(pr.shapes.box(2), 6), wall)
    assert not ink(nodes, pr.PerspectiveCamera(position=(0.4, 0.3, 5))).any()


def test_they_follow_vertices_instances_and_the_cameras_of_a_batch():
    ball = pr.shapes.sphere(1, 48, 24)
    shapes = [ball.positions * scale for scale in ((1, 1, 1), (0.4, 1.2, 0.1), (1.3, 0.5, 1))]
    cameras = [pr.PerspectiveCamera(position=eye).look_at((0, 0, 0)) for eye in 4 * np.eye(3) + 0.5]
    mesh = inked(ball)
    batch = pr.render_batch(mesh, cameras, 120, 120, vertices={mesh: np.stack(shapes)})
    for frame, positions, camera in zip(batch, shapes, cameras, strict=True):
        expected = pr.render(inked(pr.Geometry(positions, ball.indices)), camera, 120, 120).color
        assert (expected[..., 3] > expected[..., 0]).sum() > 100 and (frame.color == expected).all()

    poses = [pr.Transform(position=(x, 0, 0), scale=(0.5, 0.8, 0.3)).matrix for x in (-1, 1)]
    crowd = pr.InstancedMesh(ball, WHITE, poses)
    pr.Edges(crowd, width=3)
    apart = ink(scene_of(*(inked(ball.transformed(pose)) for pose in poses)), cameras[2])
    assert abs(ink(crowd, cameras[2]) - apart).sum() < 0.01 * apart.sum()


def test_a_seam_that_opens_becomes_a_border():
    sheet = unwelded(pr.shapes.plane())
    edges = pr.Edges(pr.Mesh(sheet))
    assert length_of(edges.creases()) == pytest.approx(4)
    sheet.update(positions=sheet.positions + np.repeat([(0, 0, 0), (0, 0, 1)], 3, axis=0))
    assert length_of(edges.creases()) == pytest.approx(4 + 2 * 2**0.5)


def test_a_cut_box_is_drawn_as_the_box_that_is_left():
    material = pr.UnlitMaterial(clip_planes=[(-1, 0, 0, 0), (0, -1, 0, 0.5)], cap_color="white")
    left = inked(pr.shapes.box((1, 1.5, 2)))
    left.position, camera = (-0.5, -0.25, 0), pr.PerspectiveCamera(position=(3, 3, 3)).look_at((0, 0, 0))
    expected = ink(left, camera)
    assert abs(ink(inked(pr.shapes.box(2), material=material), camera) - expected).sum() < 0.01 * expected.sum()


def test_copies_pickles_and_mistakes():
    mesh = inked(pr.shapes.torus(), color="red")
    expected = pr.render(mesh).color
    assert all((pr.render(each).color == expected).all() for each in (mesh.copy(), pickle.loads(pickle.dumps(mesh))))
    assert not pr.render(inked(pr.Geometry(np.empty((0, 3))))).color.any()
    with pytest.raises(TypeError, match="must be a Mesh"):
        pr.Edges(pr.Scene())
