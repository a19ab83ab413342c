import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import pyraster as pr
from pyraster.geometry.vertex_normals import index_ranges, vertex_normals


def lumpy_ball(rng, subdivisions=3):
    ball = trimesh.creation.icosphere(subdivisions)
    return ball.vertices + rng.normal(0, 0.15 / 2**subdivisions, ball.vertices.shape), np.array(ball.faces)


def by_trimesh(positions, indices):
    mesh = trimesh.Trimesh(positions, indices, process=False)
    return trimesh.geometry.mean_vertex_normals(
        len(positions), mesh.faces, mesh.face_normals * mesh.area_faces[:, None]
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_they_match_trimesh_and_the_vertices_stay(dtype, rng):
    positions, indices = lumpy_ball(rng)
    geometry = pr.Geometry(positions.astype(dtype), indices, normals="smooth")
    assert_allclose(geometry.normals, by_trimesh(positions, indices), atol=5e-6)
    assert np.array_equal(geometry.positions, positions.astype(dtype))
    assert np.array_equal(geometry.indices, indices)


@pytest.mark.parametrize(("size", "place"), [(1, 0), (1e-20, 0), (1e25, 0), (0.01, 5e6)])
def test_a_tetrahedron_at_any_size_and_place(size, place):
    """A cube's corner, cut off: three equal faces meet at the tip, and the slanted one closes it."""
    corner = np.vstack([np.zeros(3), np.eye(3)])
    geometry = pr.Geometry(corner * size + place, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], normals="smooth")
    # A closed surface's area vectors add up to zero, so each vertex's normal is against that of the opposite face.
    assert_allclose(geometry.normals, [-np.ones(3) / 3**0.5, *np.eye(3)], atol=1e-6)


def test_they_follow_every_update_until_they_are_replaced(rng):
    positions, indices = lumpy_ball(rng)
    geometry = pr.Geometry(positions, indices)
    geometry.update(normals="smooth")
    geometry.update(colors="red")
    geometry.update(positions=positions * (1, 3, 0.5), colors=None)
    assert_allclose(geometry.normals, by_trimesh(positions * (1, 3, 0.5), indices), atol=5e-6)
    outward = geometry.normals
    geometry.update(indices=indices[:, ::-1])
    assert_allclose(geometry.normals, -outward, atol=5e-6)
    positions, indices = lumpy_ball(rng, 1)
    geometry.update(positions=positions, indices=indices)
    assert_allclose(geometry.normals, by_trimesh(positions, indices), atol=5e-6)
    geometry.update(normals=positions)
    geometry.update(positions=positions * 2)
    assert np.array_equal(geometry.normals, np.float32(positions))
    geometry.update(normals="smooth")
    geometry.update(normals=None)
    geometry.update(positions=positions)
    assert geometry.normals is None


def test_copies_go_on_following_their_faces(rng):
    positions, indices = lumpy_ball(rng, 1)
    geometry = pr.Geometry(positions, indices, normals="smooth")
    mirrored = geometry.transformed(np.diag([-1, 2, 1, 1]))
    assert (np.sum(mirrored.normals * mirrored.positions, axis=1) > 0).all()
    for copy in pickle.loads(pickle.dumps(geometry)), mirrored:
        copy.update(positions=copy.positions * (1, 1, 4))
        assert_allclose(copy.normals, by_trimesh(copy.positions, copy.indices), atol=5e-6)


def test_faces_with_no_area_add_nothing():
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0], [7, 7, 7]]
    geometry = pr.Geometry(positions, [[0, 1, 2], [3, 0, 1], [0, 0, 2], [1, 1, 1]], normals="smooth")
    assert_allclose(geometry.normals, [[0, 0, 1]] * 3 + [[0, 0, 0]] * 2, atol=1e-6)
    assert pr.Geometry([], normals="smooth").normals.shape == (0, 3)


def test_the_same_bytes_on_any_number_of_threads(rng):
    positions = rng.random((20_000, 3), np.float32)
    indices = rng.integers(0, len(positions), (70_000, 3), np.uint32)
    assert len({vertex_normals(positions, indices, threads).tobytes() for threads in (1, 2, 3, 8)}) == 1


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
def test_skipping_other_threads_faces_changes_no_byte(rng, threads):
    positions = rng.random((70_000, 3), np.float32)
    indices = np.uint32(np.linspace(0, 69_900, 70_001)[:, None] + rng.integers(100, size=(70_001, 3)))
    skipping = vertex_normals(positions, indices, threads, index_ranges(indices))
    assert skipping.tobytes() == vertex_normals(positions, indices, 1).tobytes()


def test_a_frame_shows_the_normals_of_the_new_shape():
    ball, radii = trimesh.creation.icosphere(4), np.array([1.2, 0.7, 1])
    mesh, camera = (
        pr.Mesh(pr.Geometry(ball.vertices, ball.faces, normals="smooth")),
        pr.PerspectiveCamera(position=(0, 0, 4)),
    )
    pr.render(mesh, camera, 64, 64)
    mesh.geometry.update(positions=ball.vertices * radii)
    frame = pr.render(mesh, camera, 64, 64, outputs=("normal", "position", "depth"))
    gradient = frame.position[frame.depth > 0] / radii**2
    assert_allclose(frame.normal[frame.depth > 0], gradient / np.linalg.norm(gradient, axis=1)[:, None], atol=0.01)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"'smooth', or None for flat faces, got 'flat'"):
        pr.Geometry(np.eye(3), normals="flat")
    with pytest.raises(ValueError, match="needs triangles"):
        pr.Geometry.points(np.eye(3)).update(normals="smooth")
