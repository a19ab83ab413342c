"""MikkTSpace's tangents."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from model_files import Gltf, bending_gltf
from pixel_views import draw_pixels, unit
from pyraster import shading as sl


def corner_tangents(positions, indices, normals, uvs):
    geometry = pr.Geometry(positions, indices, normals=normals, uvs=uvs, tangents="mikktspace")
    values = geometry._arrays.with_tangents[0].values
    return values["tangents"][values["indices"]]


UP = [(0, 0, 1)] * 5
ROW = [(0, -16, 0), (8, -16, 0), (16, -16, 0), (8, 0, 0), (0, 0, 0)]


def test_faces_count_by_their_angles():
    """At the origin, a right angle whose u runs along x meets half a right angle whose u runs along (1, 1)."""
    positions = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (-1, 1, 0)]
    tangents = corner_tangents(positions, [(0, 1, 2), (0, 2, 3)], UP[:4], [(0, 0), (1, 0), (0, -1), (-1, -2)])
    assert_allclose(tangents[:, 0], [(*unit(np.array([2 + 0.5**0.5, 0.5**0.5, 0])), 1)] * 2, atol=1e-4)


def test_a_mirror_seam_is_split_and_a_face_with_no_area_in_the_texture_follows_its_neighbours():
    uvs = [(0, 1), (1, 1), (0, 1), (1, 0), (0.5, 0.5)]
    tangents = corner_tangents(ROW, [(0, 1, 3), (1, 2, 3), (0, 3, 4)], UP, uvs)
    assert_array_equal(tangents[:2], [[(1, 0, 0, 1)] * 3, [(-1, 0, 0, -1)] * 3])
    assert_array_equal(tangents[2], [(1, 0, 0, 1)] * 3)


def test_the_order_of_faces_and_the_sharing_of_vertices_do_not_matter():
    ball = pr.shapes.torus()
    order = np.random.default_rng(0).permutation(ball.triangle_count)
    corners = ball.indices[order].ravel()
    loose = corner_tangents(ball.positions[corners], None, ball.normals[corners], ball.uvs[corners])
    assert_allclose(loose, corner_tangents(ball.positions, ball.indices, ball.normals, ball.uvs)[order], atol=1e-6)


def test_they_match_those_that_blender_exported(models):
    nodes = pr.load(next((models / "gltf/NormalTangentMirrorTest").glob("*.gl*"))).traverse()
    [geometry] = [node.geometry for node in nodes if isinstance(node, pr.Mesh)]
    ours = corner_tangents(geometry.positions, geometry.indices, geometry.normals, geometry.uvs)
    assert_allclose(ours, geometry.tangents[geometry.indices], atol=2e-3)


def test_a_shader_reads_them_and_the_geometry_stays_as_it_was():
    uvs = [(0, 1), (1, 1), (0, 1), (1, 0)]
    geometry = pr.Geometry(ROW[:4], [(0, 1, 3), (1, 2, 3)], normals=UP[:4], uvs=uvs, tangents="mikktspace")
    material = pr.ShaderMaterial(
        lambda v, u: (u.mvp @ sl.vec4(v.position, 1), {"t": v.tangent}), lambda f, u: 0.5 + 0.5 * f.t.xyw
    )
    mesh = pickle.loads(pickle.dumps(pr.Mesh(geometry, material)))
    assert_allclose(draw_pixels(mesh).linear[14, [5, 11], :3], [(1, 0.5, 1), (0, 0.5, 0)], atol=1e-6)
    assert (mesh.geometry.vertex_count, mesh.geometry.tangents) == (4, None)
    mesh.geometry.update(uvs=np.multiply(uvs, (-1, 1)))
    assert_allclose(draw_pixels(mesh).linear[14, 5, :3], (0, 0.5, 0), atol=1e-6)
    with pytest.raises(ValueError, match="'mikktspace' or None"):
        geometry.update(tangents="smooth")


@pytest.mark.parametrize("make", [Gltf, bending_gltf])
def test_a_gltf_normal_map_gets_them_where_the_file_has_none(make, tmp_path):
    def picture(**attributes):
        gltf = make()
        attributes |= {"NORMAL": [(0, 0, 1)] * 3, "TEXCOORD_0": [(0, 0), (0, 1), (1, 0)]}
        gltf.attributes |= {name: gltf.accessor(rows) for name, rows in attributes.items()}
        gltf.primitive["material"] = gltf.add("materials", normalTexture=gltf.texture([[(230, 160, 200)]]))
        (tmp_path / "a.glb").write_bytes(gltf.glb())
        model = pr.load(tmp_path / "a.glb")
        for animation in model.animations:
            animation.apply(0.3)
        return pr.render(model, None, 32, 32).color

    assert_array_equal(picture(), picture(TANGENT=[(0, 1, 0, 1)] * 3))
    assert (picture() != picture(TANGENT=[(0, 1, 0, -1)] * 3)).any()
