import io
import math
import pickle
import re

import numpy as np
import pytest

import pyraster as pr
from model_files import SQUARE, png, zipped
from xml_models import BOUND, INSTANCE, QUAD, RED, VERTEX, dae, skinned_dae, source, textured_dae

QUARTERS = [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]
CAMERA = """<library_cameras><camera id="k"><optics><technique_common><perspective>{}<znear>10</znear><zfar>900</zfar>
</perspective></technique_common></optics></camera></library_cameras>"""


def test_lengths_are_in_metres_and_the_up_axis_is_told(load):
    scene = f'<node name="arm"><translate>0 0 5</translate><node name="shape">{INSTANCE}</node></node>'
    model = load("a.dae", dae(asset='<unit meter="0.001"/><up_axis>Z_UP</up_axis>', scene=scene))
    np.testing.assert_allclose(model.bounds, [[0, 0, 0.005], [0.001, 0.001, 0.005]], rtol=1e-6)
    assert model.find("shape").parent is model.find("arm")
    assert (model.up_axis, model.copy().up_axis, load("a.dae", dae()).up_axis) == ("z", "z", "y")


@pytest.mark.parametrize(
    ("steps", "corner"),
    [
        ("<translate>1 2 3</translate><rotate>0 0 1 90</rotate><scale>2 3 1</scale>", (-2, 4, 3)),
        ("<matrix>1 2 0 5 0 1 0 6 0 0 1 7 0 0 0 1</matrix>", (8, 7, 7)),
        ("<lookat>9 0 0 0 0 0 0 1 0</lookat>", (9, 1, -1)),
        ("<skew>45 0 1 0 1 0 0</skew>", (2, 1, 0)),
        ("<rotate>0 0 0 0</rotate>", (1, 1, 0)),
    ],
)
def test_transforms(load, steps, corner):
    model = load("a.dae", dae(scene=f'<node name="shape">{steps}{INSTANCE}</node>'))
    np.testing.assert_allclose(model.find("shape").transform_points((1, 1, 0)), corner, atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "lists"),
    [
        ("triangles", "<p>0 1 2 0 2 3</p>"),
        ("polylist", "<vcount>3 3</vcount><p>0 1 2 0 2 3</p>"),
        ("polygons", "<p>0 1 2 3</p>"),
        ("trifans", "<p>0 1 2</p><p>0 2 3</p>"),
        ("trifans", "<p>0 1 2 3</p>"),
        ("tristrips", "<p>0 1 3 2</p>"),
    ],
)
def test_every_kind_of_face_keeps_its_winding(load, areas, kind, lists):
    assert areas(load("a.dae", dae(f"<{kind}>{VERTEX}{lists}</{kind}>")))[:, 2].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(("outline", "sign"), [("0 1 2 3", 1), ("3 2 1 0", -1)])
def test_a_polygon_with_a_hole(load, areas, outline, sign):
    polygon = f"<polygons>{VERTEX}<ph><p>{outline}</p><h>4 5 6 7</h></ph></polygons>"
    facing = sign * areas(load("a.dae", dae(polygon, [*SQUARE * 3, *SQUARE + np.array([1, 1, 0])])))[:, 2]
    assert (facing.sum(), facing.min() > 0) == (8, True)


@pytest.mark.parametrize(("kind", "count"), [("lines", 2), ("linestrips", 3)])
def test_lines(load, kind, count):
    model = load("a.dae", dae(f'<{kind} material="slot">{VERTEX}<p>0 1 2 3</p></{kind}>'))
    assert model.segment_count == count
    assert model.find("shape").material.color == pytest.approx((1, 0, 0, 1))


def test_each_corner_has_its_own_normal_and_colour(load):
    inputs = '<input semantic="NORMAL" source="#n" offset="1"/><input semantic="COLOR" source="#c" offset="2"/>'
    faces = f'<triangles material="slot">{VERTEX}{inputs}<p>0 0 0 1 0 0 2 0 0 0 1 0 2 0 1 3 0 1</p></triangles>'
    mesh = load("a.dae", dae(source("n", np.eye(3)) + source("c", [[0, 1, 0], [0, 0, 0.5]]) + faces)).find("shape")
    corners = mesh.geometry.indices.ravel()
    assert mesh.geometry.normals[corners].argmax(axis=1).tolist() == [0, 0, 0, 1, 0, 0]
    assert mesh.geometry.colors[corners, 2] == pytest.approx([0, 0, 0, 0, 0.21404, 0.21404], abs=2e-5)
    assert mesh.material.color == (1, 1, 1, 1)


def test_instances_share_geometry_and_bind_their_own_materials(load):
    library = f'<library_nodes><node id="n" name="shape">{INSTANCE}</node></library_nodes>'
    scene = '<node><instance_node url="#n"/></node>' * 2 + '<node name="bare"><instance_geometry url="#g"/></node>'
    first, second, bare = (
        n for n in load("a.dae", dae(scene=scene, libraries=library)).traverse() if isinstance(n, pr.Mesh)
    )
    assert first.geometry is second.geometry is bare.geometry
    assert (first.material is second.material, first.material.name, bare.material.name) == (True, "paint", None)


def test_shading_models(load):
    def material(kind, shading):
        return load("a.dae", dae(kind=kind, shading=shading)).find("shape").material

    glossy = material(
        "blinn", f"{RED}<specular><color>0.5 0.5 0.5 1</color></specular><shininess><float>20</float></shininess>"
    )
    assert (type(glossy), glossy.shininess, glossy.specular[0]) == (pr.PhongMaterial, 20, pytest.approx(0.214041))
    flat = material("constant", "<emission><color>0 1 0 1</color></emission>")
    assert (type(flat), flat.color) == (pr.UnlitMaterial, pytest.approx((0, 1, 0, 1)))


@pytest.mark.parametrize("holder", [None, "effect", "profile", "geometry"])
def test_sides(load, picture, holder):
    extra = '<extra><technique profile="GOOGLEEARTH"><double_sided>1</double_sided></technique></extra>'
    model = load("a.dae", dae(QUAD.replace("0 1 2 3", "3 2 1 0"), **({holder: extra} if holder else {})))
    assert picture(model)[0, 0].tolist() == ([255, 0, 0, 255] if holder else [0, 0, 0, 0])


@pytest.mark.parametrize(
    ("mode", "color", "factor", "tool", "opacity"),
    [
        ('opaque="A_ONE"', "0 0 0 0.5", 0.5, "", 0.25),
        ("", "0 0 0 1", 0.25, "", 0.25),
        ('opaque="RGB_ZERO"', "0.5 0.5 0.5 1", 0.5, "", 0.75),
        ('opaque="RGB_ZERO"', "0 0 0 1", 1, "", 1),
        ('opaque="A_ZERO"', "0 0 0 0.25", 1, "", 0.75),
        ('opaque="RGB_ONE"', "0.25 0.25 0.25 1", 1, "", 0.25),
        ("", "1 1 1 1", 0, "", 1),
        ("", "1 1 1 1", 0.25, "Google SketchUp 6.0.515", 0.75),
    ],
)
def test_transparency(load, picture, mode, color, factor, tool, opacity):
    shading = (
        f"<transparent {mode}><color>{color}</color></transparent><transparency><float>{factor}</float></transparency>"
    )
    asset = f"<contributor><authoring_tool>{tool}</authoring_tool></contributor>"
    assert picture(load("a.dae", dae(shading=RED + shading, asset=asset)))[0, 0, 3] == round(255 * opacity)


@pytest.mark.parametrize(
    "image",
    [
        "<init_from>a%20b.png</init_from>",
        "<init_from>file:///C:/Maps/A%20B.PNG</init_from>",
        "<init_from><ref>a b.png</ref></init_from>",
        f"<init_from><hex>{png(QUARTERS).hex()}</hex></init_from>",
    ],
    ids=["escaped", "from Windows", "1.5", "embedded"],
)
def test_a_texture_is_the_right_way_up(load, tmp_path, picture, image):
    (tmp_path / "a b.png").write_bytes(png(QUARTERS))
    model = load("a.dae", textured_dae(image))
    assert model.find("shape").material.texture.wrap == ("clamp", "repeat")
    np.testing.assert_allclose(picture(pickle.loads(pickle.dumps(model)))[..., :3], QUARTERS, atol=1)


@pytest.mark.parametrize(
    ("mode", "pixels", "alpha"),
    [("A_ONE", [[[9, 9, 9, 51]]], 51), ("RGB_ZERO", [[51]], 204), (None, [[[9, 9, 9, 51]]], 255)],
)
def test_a_map_of_transparency(load, tmp_path, picture, mode, pixels, alpha):
    (tmp_path / "brick.png").write_bytes(png(pixels))
    (tmp_path / "mask.png").write_bytes(png(pixels) + b"\0")
    mask = f'<transparent opaque="{mode}"><texture texture="o"/></transparent>' if mode else ""
    image = '<init_from>brick.png</init_from></image><image id="o"><init_from>mask.png</init_from>'
    assert picture(load("a.dae", textured_dae(image, mask)))[0, 0, 3] == alpha


def test_a_texture_may_be_bound_to_the_second_coordinates(load):
    second = '<input semantic="TEXCOORD" source="#uv" offset="0" set="4"/><p>'
    binding = 'target="#m"><bind_vertex_input semantic="c" input_set="4"/></instance_material>'
    mesh = load("a.dae", textured_dae().replace("<p>", second).replace('target="#m"/>', binding)).find("shape")
    assert mesh.material.texture.uv_set == 1
    assert np.array_equal(mesh.geometry.uvs2, mesh.geometry.positions[:, :2])


def test_a_skin_follows_its_joints(load):
    np.testing.assert_allclose(load("a.dae", skinned_dae()).bounds, [[1, 0, 0], [2, 1, 0]], atol=1e-9)
    model = load("a.dae", skinned_dae(90, asset='<unit meter="2"/>'))
    mesh = model.find("shape")
    np.testing.assert_allclose(mesh._deformer(mesh).positions[2:] / 2, [[1.5, 1.5, 0], [1, 1, 0]], atol=1e-6)
    model.find("elbow").position += (0, 0, 3)
    assert model.bounds[1, 2] == pytest.approx(3)


def test_a_skin_without_its_joints_is_drawn_in_its_bind_pose(load):
    with pytest.warns(pr.PyrasterWarning, match="bind pose.* no joint 'knee'"):
        assert load("a.dae", skinned_dae(90, "root knee")).bounds.tolist() == [[1, 0, 0], [2, 1, 0]]


@pytest.mark.parametrize(
    "lens", ["<xfov>90</xfov><aspect_ratio>2</aspect_ratio>", "<xfov>90</xfov><yfov>53.130102</yfov>"]
)
def test_cameras(load, lens):
    scene = f'<node name="eye"><instance_camera url="#k"/></node><node>{INSTANCE}</node>'
    [camera] = load("a.dae", dae(scene=scene, libraries=CAMERA.format(lens), asset='<unit meter="0.01"/>')).cameras
    assert (camera.name, camera.near, camera.far) == ("eye", 0.1, 9)
    assert camera.fov == pytest.approx(math.degrees(2 * math.atan(0.5)))


def beside(part, **more):
    return dae(scene=f"<node>{INSTANCE}</node><node>{part}</node>", **more)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (beside('<instance_camera url="#k"/>', libraries=CAMERA.format("")), "instance_camera> '#k' is left out"),
        (beside('<instance_light url="#l"/>'), "lights are left out"),
        (beside('<instance_geometry url="#gone"/>'), "no <geometry> '#gone'"),
        (beside('<instance_node url="https://models.invalid/a.dae#n"/>'), "in another document"),
        (beside("<translate>1 2</translate>"), "transform of <node> is left out: expected 3 numbers"),
        (dae(asset='<unit meter="0"/>'), "unit of length"),
        (dae().replace('target="#m"', 'target="#x"'), "material '#x'"),
        (dae(shading="<diffuse><color>red</color></diffuse>"), "<diffuse> in <effect> 'e'.*'red'"),
        (textured_dae("<init_from>gone.png</init_from>"), "'gone.png' was not found"),
        (textured_dae("<init_from>https://models.invalid/a.png</init_from>"), "never uses the network"),
        (textured_dae().replace("<p>0 3", "<p>0 7"), "TEXCOORD of <polygons>.* row 7"),
        (dae(QUAD + f"<triangles>{VERTEX}<p>0 1 9</p></triangles>"), "refers to vertex 9"),
        (dae(QUAD + f"<triangles>{VERTEX}<p>0 1 4</p></triangles>", [*SQUARE, [np.nan] * 3]), "vertex 4 .* not finite"),
    ],
    ids=range(13),
)
def test_a_broken_part_costs_that_part_and_one_warning(load, text, message):
    with pytest.warns(pr.PyrasterWarning, match=message) as caught:
        model = load("a.dae", text)
    assert (len(caught), model.triangle_count, model.bounds.tolist()) == (1, 2, [[0, 0, 0], [1, 1, 0]])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("utf-8", "utf-16").encode("utf-16"),
        lambda text: text.replace("utf-8", "windows-1252").encode("cp1252"),
        lambda text: "\r\n " + text.replace("\n", "\r\n") + "\r\n\0\0",
        lambda text: re.sub(r"(?<=\d)\.(?=\d+[ <])", ",", text),
        lambda text: re.sub(r"<(/?)(?=\w)", r"<\1c:", text).replace("xmlns", "xmlns:c"),
        lambda text: text.replace("<COLLADA", '<!DOCTYPE COLLADA SYSTEM "absent.dtd"><COLLADA'),
        lambda text: text.replace(BOUND, "").replace('"slot"', '"m"'),
        lambda text: zipped({"__MACOSX/._a.dae": "", "models/a.dae": text}),
    ],
    ids=["bom", "utf-16", "ansi", "padding", "decimal commas", "prefixes", "doctype", "no binding", "zipped"],
)
def test_as_programs_save_it(load, triangles, change):
    model = load("a.dae", change(dae(positions=SQUARE / 2).replace("shape", "façade")))
    assert triangles(model).max() == 0.5
    assert model.find("façade").material.name == "paint"


def test_an_archive_keeps_its_textures_inside(load, tmp_path, picture):
    files = {"manifest.xml": "<dae_root>./m/b.dae#w</dae_root>", "a.dae": "", "Maps/Wall.png": png(QUARTERS)}
    model = load("a.zae", zipped({**files, "m/b.dae": textured_dae("<init_from>../maps/wall.png</init_from>")}))
    np.testing.assert_allclose(picture(model)[..., :3], QUARTERS, atol=1)
    with pytest.warns(pr.PyrasterWarning, match="not in the archive"):
        load("a.zae", zipped({"a.dae": textured_dae(f"<init_from>{tmp_path / 'brick.png'}</init_from>")}))


def test_the_root_confines_textures(load, tmp_path):
    (tmp_path / "inside").mkdir()
    with pytest.warns(pr.PyrasterWarning, match="leads outside"):
        model = load("inside/a.dae", textured_dae("<init_from>../brick.png</init_from>"), root=tmp_path / "inside")
    assert model.find("shape").material.texture is None


@pytest.mark.parametrize("entity", ['"laugh"', 'SYSTEM "house.mtl"'])
def test_entities_are_never_expanded(load, entity):
    text = dae(asset="<title>&e;</title>").replace("<COLLADA", f"<!DOCTYPE COLLADA [<!ENTITY e {entity}>]><COLLADA")
    with pytest.raises(pr.LoadError, match="XML entities"):
        load("a.dae", text)


def test_every_truncation_is_refused():
    data = skinned_dae().encode()
    for length in range(1, len(data), 7):
        with pytest.raises(pr.LoadError, match="truncated"):
            pr.load(io.BytesIO(data[:length]), format="dae")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "root element is <html>"),
        (dae().replace("shape", "façade").encode("cp1252"), "line 9.* encoding that it declares"),
        (dae(scene='<node id="n"><instance_node url="#n"/></node>'), "contains itself"),
        (dae(QUAD.replace("2 3", "2 9")), "nothing to draw.* refers to vertex 9"),
    ],
    ids=["html", "wrong encoding", "cycle", "no sound face"],
)
def test_refusals_name_the_cause(load, text, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.dae", text)


@pytest.mark.filterwarnings("ignore::pyraster.PyrasterWarning", "ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("name", ["assimp/duck.dae", "assimp/cube_with_2UVs.DAE", "ur5e/wrist2.dae"])
def test_public_models_against_pycollada(models, name):
    document = pytest.importorskip("collada").Collada(str(models / "dae" / name))
    parts = [part for geometry in document.scene.objects("geometry") for part in geometry.primitives()]
    parts = [part.triangleset() if hasattr(part, "triangleset") else part for part in parts]
    corners = np.concatenate([part.vertex[part.vertex_index] for part in parts]) * document.assetInfo.unitmeter
    model = pr.load(models / "dae" / name)
    assert model.triangle_count == len(corners)
    np.testing.assert_allclose(model.bounds, [corners.min(axis=(0, 1)), corners.max(axis=(0, 1))], atol=1e-6)


# Counted in the files' text: pycollada refuses the first two, and the others are skinned.
@pytest.mark.filterwarnings("ignore::pyraster.PyrasterWarning")
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("teapots.DAE", 2976),
        ("cube_emptyTags.dae", 12),
        ("box_nested_animation.dae", 12),
        ("library_animation_clips.dae", 52),
    ],
)
def test_public_models_are_whole(models, name, count):
    model = pr.load(models / "dae/assimp" / name)
    assert model.triangle_count == count
    assert (pr.render(model, None, 32, 32).color[..., 3] == 255).mean() > 0.05
