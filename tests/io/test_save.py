"""Saved files, against Khronos's validator, trimesh, and the picture of what was saved."""

import warnings

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from externals import gltf_errors
from model_files import Gltf, everything_gltf
from pixel_views import scene_of
from pyraster import shading as sl
from pyraster.scene.cameras.projective import default_camera

NOISE = np.random.default_rng(0).integers(256, size=(8, 8, 4), dtype=np.uint8)
TURN = pr.Quaternion.from_euler("xyz", (0.3, 0.7, 1.1))


@pytest.fixture
def again(tmp_path):
    def again(node, suffix=".glb", **options):
        pr.save(node, path := tmp_path / f"saved{suffix}", **options)
        assert suffix not in (".glb", ".gltf") or gltf_errors(path) == []
        return pr.load(path)

    return again


def assert_same_picture(first, second, camera=None, levels=1, share=0.002):
    camera = camera or default_camera(first, 1)
    a, b = (pr.render(each, camera, 96, 96).color.astype(int) for each in (first, second))
    assert (np.abs(a - b).max(-1) > levels).mean() <= share


def sheared(shear, **pose):
    node = pr.Transform(**pose)
    node.shear = shear
    return node


def test_the_validator_finds_a_fault(tmp_path):
    (tmp_path / "a.glb").write_bytes(Gltf().glb())
    assert "MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS" in gltf_errors(tmp_path / "a.glb")[0]


@pytest.mark.parametrize("part", range(4))
def test_every_public_gltf(models, part, tmp_path):
    paths = sorted((models / "gltf").rglob("*.gl*"))[part::4]
    saved = [tmp_path / f"{number}-{path.stem}.glb" for number, path in enumerate(paths)]
    for path, target in zip(paths, saved, strict=True):
        with warnings.catch_warnings(action="ignore", category=pr.PyrasterWarning):
            model = pr.load(path)
        pr.save(model, target)
        copy = pr.load(target)
        for each in (model, copy):
            for animation in each.animations[:1]:
                animation.apply(0.4 * animation.duration)
        assert_same_picture(model, copy)
        assert (copy.variants, len(copy.cameras)) == (model.variants, len(model.cameras)), path
        assert trimesh.load_scene(target).geometry, path
    assert len(paths) > 10 and gltf_errors(*saved) == []


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_skins_morphs_cameras_lights_and_animations(suffix, again, tmp_path):
    (tmp_path / "a.glb").write_bytes(everything_gltf().glb())
    model = pr.load(tmp_path / "a.glb")
    copy = again(model, suffix)
    assert [node.name for node in copy.traverse()][1:] == [node.name for node in model.traverse()][1:]
    for ours, theirs in zip(model.animations, copy.animations, strict=True):
        ours.apply(0.6), theirs.apply(0.6)
        assert_same_picture(model, copy, model.cameras[0])


@pytest.mark.parametrize("is_animated", [False, True])
def test_shear_is_kept_by_nested_nodes(is_animated, again):
    arm = sheared((0.5, 0.2, -0.4), name="arm", rotation=TURN, scale=(1, -2, 3), position=(1, 2, 3))
    arm.add(pr.Mesh(pr.shapes.box(), name="hand", position=(1, 0, 0)))
    tracks = [
        pr.Track(arm, "rotation", [0, 1], [(0, 0, 0, 2), TURN]),
        pr.Track(arm, "scale", [0, 0], [(1, 1, 1), (2, 1, 4)]),
    ]
    animations = [pr.Animation(tracks)] * is_animated
    copy = again(arm, animations=animations)
    for each in (*animations, *copy.animations):
        each.apply(0.5)
    for name in ("arm", "hand"):
        original = arm if name == "arm" else arm.find(name)
        assert_allclose(copy.find(name).world_matrix, original.world_matrix, atol=1e-6 if is_animated else 1e-12)


@pytest.mark.parametrize("shear", [(0, 0, 0), (0.4, 0, 0)])
def test_instances(shear, again):
    rng = np.random.default_rng(0)
    poses = [(rng.normal(size=3) * 3, pr.Quaternion(*rng.normal(size=4)), rng.normal(size=3)) for _ in range(20)]
    matrices = [sheared(shear, position=p, rotation=q, scale=s).matrix for p, q, s in poses]
    crowd = pr.InstancedMesh(pr.shapes.box(), None, matrices, name="crowd")
    copy = again(crowd)
    assert isinstance(copy.find("crowd"), pr.InstancedMesh) != any(shear)
    assert_same_picture(crowd, copy)


MATERIALS = [
    pr.UnlitMaterial(
        "teal", texture=pr.Texture(NOISE, filter="nearest", wrap="mirror").with_options(scale=2, rotation=1)
    ),
    pr.LambertMaterial(texture=NOISE / 255, alpha_cutoff=0.4, emissive=(0.0, 0.1, 3.0), emissive_strength=0.05),
    pr.StandardMaterial(
        "gold", opacity=0.6, metallic=1, metallic_roughness_texture=pr.Texture(NOISE).with_options(uv_set=1)
    ),
    pr.StandardMaterial(clearcoat=1, sheen_color="red", sheen_roughness=0.4, iridescence=0.5, specular_texture=NOISE),
    pr.StandardMaterial(
        transmission=1, thickness=1, attenuation_color="red", attenuation_distance=1, dispersion=1, ior=2
    ),
]


@pytest.mark.parametrize("material", MATERIALS)
def test_materials(material, again):
    ball = pr.Mesh(pr.shapes.sphere(), material)
    assert_same_picture(ball, again(ball), levels=3, share=0.01)


def test_what_gltf_demands_is_supplied(again):
    box = pr.shapes.box()
    crude = pr.Geometry(
        box.positions,
        box.indices,
        normals=box.normals * np.arange(24)[:, None],
        face_colors=NOISE[:3, :4].reshape(12, 4),
    )
    scene = scene_of(
        pr.Mesh(crude, pr.PhongMaterial(texture=NOISE)),
        pr.Mesh(pr.shapes.sphere(), pr.StandardMaterial(anisotropy=1)),
        pr.Mesh(pr.Geometry([])),
        pr.SpotLight((3.0, 2.0, 1.0), inner_angle=0.5, outer_angle=0.5),
        pr.OrthographicCamera(),
    )
    scene.children[1].visible = False
    copy = again(scene)
    assert [node.visible for node in copy.children] == [True, False, True, True, True]
    assert_allclose(np.multiply(copy.children[3].color, copy.children[3].intensity), (3, 2, 1))


def test_a_light_under_an_uneven_or_mirroring_parent_keeps_its_direction(again):
    scene = scene_of(pr.Mesh(pr.shapes.sphere(), pr.LambertMaterial()), holder := pr.Transform(scale=(1, 3, -2)))
    holder.add(pr.DirectionalLight(direction=(1, -1, -1)))
    holder.add(pr.Mesh(pr.shapes.box(), pr.LambertMaterial(), position=(1, 0, 0), rotation=TURN)).inherit_scale = False
    assert_same_picture(scene, again(scene))


def test_what_cannot_be_written_is_one_warning(again):
    shader = pr.ShaderMaterial(lambda v, u: (u.mvp @ sl.vec4(v.position, 1), {}), lambda f, u: sl.vec3(1), name="own")
    scene = scene_of(
        pr.Mesh(pr.shapes.box(), shader), pr.Mesh(pr.shapes.box(), shader), pr.EquirectangularCamera(), ambient=1
    )
    with pytest.warns(pr.PyrasterWarning, match=r"ambient light.*shaders.*'own'.*cameras") as caught:
        assert again(scene).triangle_count == 24
    assert len(caught) == 1


def test_a_skin_without_its_joints_is_fixed_in_its_pose(again, tmp_path):
    (tmp_path / "a.glb").write_bytes(everything_gltf().glb())
    model = pr.load(tmp_path / "a.glb")
    model.animations[0].apply(1)
    with pytest.warns(pr.PyrasterWarning, match="fixed in its pose"):
        assert_allclose(again(model.find("shape")).bounds, model.find("shape").bounds, atol=1e-6)


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl"])
def test_meshes_are_where_they_were_in_the_world(suffix, again, tmp_path):
    parent = pr.Transform(scale=(2, -1, 1), position=(5, 0, 0))
    parent.add(pr.Mesh(pr.shapes.box(), rotation=TURN))
    parent.add(pr.InstancedMesh(pr.shapes.box(0.5), None, [pr.matrices.translation((0, y, 0)) for y in (3, 4)]))
    copy = again(parent, suffix)
    assert copy.triangle_count == 36
    assert_allclose(copy.bounds, parent.bounds, atol=1e-5)
    assert_same_picture(parent, copy)
    if suffix != ".glb":  # trimesh does not read instances
        assert trimesh.load_scene(tmp_path / f"saved{suffix}").to_mesh().volume == pytest.approx(2.5, rel=1e-5)


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
def test_survey_points_keep_their_millimetres_and_colours(suffix, again):
    positions = np.random.default_rng(0).random((64, 3)) + np.array([5e5, 5.4e6, 0])
    [cloud] = (
        node
        for node in again(pr.Points(positions, colors=NOISE.reshape(-1, 4)[:, :3]), suffix).traverse()
        if isinstance(node, pr.Points)
    )
    assert_allclose(cloud.transform_points(cloud.geometry.positions), positions, atol=1e-6, rtol=0)
    assert_allclose(
        cloud.geometry.colors, pr.Geometry.points(positions, colors=NOISE.reshape(-1, 4)[:, :3]).colors, atol=1e-4
    )


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
def test_colours_of_materials_faces_and_lines(suffix, again):
    box = pr.shapes.box()
    scene = scene_of(
        pr.Mesh(pr.Geometry(box.positions, box.indices, face_colors=NOISE[:3, :4, :3].reshape(12, 3))),
        pr.Mesh(pr.Geometry(box.positions, box.indices), pr.StandardMaterial("tomato"), position=(2, 0, 0)),
        pr.Lines([(0, 1, 0), (2, 1, 0)], colors="blue"),
    )
    assert_same_picture(scene, again(scene, suffix))


def test_obj_has_its_textures_beside_it_and_names_stay_names(again, tmp_path):
    texture = pr.Texture(NOISE[..., :3]).with_options(scale=(2, 3), offset=(0.1, 0.2))
    ball = pr.Mesh(pr.shapes.sphere(), pr.PhongMaterial(texture=texture, name="a\nKd 1 0 0"), name="b\nv 9 9 9")
    copy = again(ball, ".obj")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["saved.mtl", "saved.obj", "saved_0.png"]
    assert_array_equal(copy.bounds.round(5), ball.bounds.round(5))
    assert_same_picture(ball, copy)


def test_a_failure_leaves_the_old_files(tmp_path):
    (tmp_path / "a.obj").write_text("old")
    (tmp_path / "a.mtl").mkdir()
    with pytest.raises(OSError, match=r"a\.mtl"):
        pr.save(pr.Mesh(pr.shapes.box()), tmp_path / "a.obj")
    assert (tmp_path / "a.obj").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("node", "name", "message"),
    [
        (pr.Transform(), "a.fbx", "'.glb'"),
        (pr.Transform(), "a.ply", "something to draw"),
        (pr.Points([(0, 0, 0)]), "a.stl", "only triangles"),
    ],
)
def test_bad_arguments(node, name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        pr.save(node, tmp_path / name)
    assert not list(tmp_path.iterdir())
