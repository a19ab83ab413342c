import sys

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import SQUARE

trimesh = pytest.importorskip("trimesh")


def square(**options):
    return trimesh.Trimesh(SQUARE, [[0, 1, 2], [0, 2, 3]], process=False, **options)


def test_a_scene_keeps_its_hierarchy_and_shares_its_geometry():
    scene = trimesh.Scene()
    scene.add_geometry(trimesh.creation.box(), "arm", "box", transform=np.diag([2.0, 1, 1, 1]))
    turned = trimesh.transformations.rotation_matrix(0.7, (0, 0, 1), (1, 2, 3))
    scene.graph.update("hand", "arm", matrix=turned, geometry="box")
    model = pr.from_trimesh(scene)
    assert model.find("hand").parent is model.find("arm")
    assert model.find("hand").geometry is model.find("arm").geometry
    np.testing.assert_allclose(model.bounds, scene.bounds, atol=1e-9)


def test_colours_and_normals():
    plain = pr.from_trimesh(square()).children[0].geometry
    assert (plain.colors, plain.face_colors, plain.normals) == (None, None, None)
    by_vertex = pr.from_trimesh(square(vertex_colors=[255, 188, 0, 255], vertex_normals=[[0, 1, 0]] * 4)).children[0]
    assert by_vertex.geometry.colors[0] == pytest.approx([1, 0.502886, 0, 1], abs=1e-6)
    assert by_vertex.geometry.normals[0].tolist() == [0, 1, 0]
    by_face = pr.from_trimesh(square(face_colors=[[255, 0, 0], [0, 0, 255]])).children[0]
    assert by_face.geometry.face_colors.tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize("pbr", [False, True])
def test_a_texture_is_the_right_way_up(picture, pbr):
    image = Image.fromarray(np.uint8([[[255, 0, 0]], [[0, 0, 255]]]))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image, metallicFactor=0) if pbr else None
    visual = trimesh.visual.TextureVisuals(SQUARE[:, :2], material, image)
    colors = picture(pr.from_trimesh(square(visual=visual)))[:, 0, :3]
    assert colors.argmax(axis=1).tolist() == [0, 2]
    assert colors.max(axis=1).min() > 240


def test_clouds_paths_and_other_things():
    assert pr.from_trimesh(trimesh.PointCloud(SQUARE, colors=[255, 0, 0, 255])).point_count == 4
    assert pr.from_trimesh(trimesh.PointCloud(SQUARE)).point_count == 4
    assert (
        pr.from_trimesh(trimesh.path.Path2D([trimesh.path.entities.Line([0, 1, 2])], SQUARE[:, :2])).segment_count == 2
    )
    with pytest.raises(TypeError, match="got str"):
        pr.from_trimesh("bunny.obj")


def test_load_hands_over_other_formats(load, monkeypatch):
    assert load("a.xyz", "0 0 0\n1 2 3\n").bounds.tolist() == [[0, 0, 0], [1, 2, 3]]
    with pytest.raises(pr.LoadError, match=r"a\.3dxml: trimesh cannot read it"):
        load("a.3dxml", "no archive")
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(pr.LoadError, match=r'pip install "trimesh>=4.6" lxml networkx pycollada$'):
        load("a.xyz", "0 0 0\n")


@pytest.mark.parametrize(("suffix", "metres"), [("dae", 1), ("3mf", 0.001)])
def test_what_trimesh_writes_loads_with_no_extra(load, monkeypatch, suffix, metres):
    data = trimesh.creation.box((2, 4, 6)).export(file_type=suffix)
    for module in ("trimesh", "collada", "lxml"):
        monkeypatch.setitem(sys.modules, module, None)
    np.testing.assert_allclose(load(f"a.{suffix}", data).bounds / metres, [[-1, -2, -3], [1, 2, 3]], rtol=1e-6)


def test_load_asks_trimesh_about_any_other_suffix(load):
    archive = trimesh.util.compress({"box.stl": trimesh.creation.box().export(file_type="stl")})
    assert load("a.zip", archive).triangle_count == 12
    with pytest.raises(pr.LoadError, match="neither its name nor its content"):
        load("a.rar", archive)
