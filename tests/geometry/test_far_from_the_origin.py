"""Survey coordinates draw as the same shapes do at the origin."""

import warnings

import numpy as np
import pytest
import trimesh

import pyraster as pr
from pyraster.scene.deformer import Deformer, Skin

SITE = np.array([500_000, 5_400_000, 0.0])
CLOUD = np.random.default_rng(0).integers(-5120, 5120, (600, 3)) / 1024  # exact at the site too
STRAYS = {
    "none": np.empty((0, 3)),
    "one place": np.zeros((6, 3)),
    "mostly missing": np.zeros((1200, 3)),
    "scattered": np.random.default_rng(1).uniform(-1e7, 1e7, (60, 3)) - (0, 0, 2e7),
    "in the region": np.tile(SITE - (0, 2e5, 0), (6, 1)),
}


def picture(node, site, distance=20):
    camera = pr.PerspectiveCamera(position=site + np.array([0, 0, distance]), far=5 * distance)
    return pr.render(node, camera, 96, 96, outputs=("depth",)).depth


def assert_draws_alike(node, expected, site=SITE):
    wanted = picture(expected, np.zeros(3))
    assert (wanted > 0).sum() > 10
    assert (np.abs(picture(node, site) - wanted) > 1e-2).sum() <= 2  # a vertex on the border of two subpixels


def updated(positions):
    node = pr.Points(np.zeros_like(positions))
    picture(node, SITE)
    node.geometry.update(positions=positions)
    return node


KINDS = {
    "points": pr.Points,
    "lines": pr.Lines,
    "mesh": lambda positions: pr.Mesh(pr.Geometry(positions)),
    "updated": updated,
    "edited": lambda positions: pr.Mesh(pr.Geometry(positions).transformed(np.eye(4)).with_smooth_normals()),
    "instanced": lambda positions: pr.InstancedMesh(pr.Geometry(positions), None, np.eye(4)[None]),
    "trimesh": lambda positions: pr.from_trimesh(
        trimesh.Trimesh(positions, np.arange(len(positions)).reshape(-1, 3), process=False)
    ),
}


@pytest.mark.parametrize("strays", STRAYS)
@pytest.mark.parametrize("kind", KINDS)
def test_strays_cost_the_rest_no_digits(kind, strays):
    assert_draws_alike(KINDS[kind](np.vstack([STRAYS[strays], CLOUD + SITE])), KINDS[kind](CLOUD))


@pytest.mark.parametrize("count", [20, 600])
def test_one_point_at_the_origin_changes_no_byte(count):
    cloud = CLOUD[:count] + SITE
    assert np.array_equal(picture(pr.Points(np.vstack([cloud, (0, 0, 0)])), SITE), picture(pr.Points(cloud), SITE))


def test_vertices_that_nothing_uses_do_not_count():
    geometry = pr.Geometry(np.vstack([CLOUD[:30] + SITE, CLOUD]), np.arange(30))
    assert_draws_alike(pr.Mesh(geometry), pr.Mesh(pr.Geometry(CLOUD[:30])))


def test_a_reader_does_not_narrow_a_small_cloud_beside_a_stray(tmp_path):
    positions = np.vstack([(0, 0, 0), CLOUD / 1000 + 10_000])
    np.savetxt(tmp_path / "scan.xyz", positions)
    assert np.array_equal(pr.load(tmp_path / "scan.xyz").children[0].geometry.positions, positions)


def test_joints_and_morph_targets_can_take_a_mesh_far_away():
    expected = pr.Mesh(pr.Geometry(CLOUD))
    skinned, morphed = pr.Mesh(pr.Geometry(np.float32(CLOUD))), pr.Mesh(pr.Geometry(np.float32(CLOUD)))
    skin = Skin(np.zeros((600, 1), np.uint16), np.ones((600, 1), np.float32), np.eye(4)[None])
    skinned._deformer = Deformer(600, [], skin, [pr.Transform(position=SITE)])
    morphed._deformer = Deformer(600, [{"positions": np.tile(np.float32(SITE), (600, 1))}], None)
    morphed.morph_weights = [1]
    assert_draws_alike(skinned, expected)
    assert_draws_alike(morphed, expected)


@pytest.mark.parametrize("kind", ["points", "lines", "mesh"])
def test_two_far_patches_give_a_warning_and_the_larger_is_exact(kind):
    node = KINDS[kind](np.vstack([CLOUD[:180], CLOUD + SITE]))
    with pytest.warns(pr.PyrasterWarning, match="give each patch a geometry"):
        assert_draws_alike(node, KINDS[kind](CLOUD))


def test_the_poles_of_a_sphere_are_not_patches():
    sphere = pr.shapes.sphere(1, 32, 3)
    noise = np.random.default_rng(0).normal(0, 1e-8, sphere.positions.shape)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert picture(pr.Mesh(pr.Geometry(sphere.positions + noise, sphere.indices)), np.zeros(3)).any()
