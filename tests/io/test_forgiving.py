"""Files in the wild. A broken part costs that part and one warning, and exporters' habits are understood."""

import io
import struct
import zlib

import DracoPy
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import pyraster as pr
from model_files import SQUARE, TRIANGLE, Gltf, bending_gltf, binary_stl, everything_gltf, ply, png, text_stl

XYZ, FACES = ["float x", "float y", "float z"], ["list uchar int vertex_indices"]
HOLED = np.float32([*SQUARE[:3], (np.nan, 0, 0)])
BOTH = [[0, 1, 2], [0, 2, 3]]


@pytest.fixture
def load(tmp_path):
    def load(name, data, **others):
        for each, content in {name: data, **{key.replace("_", "."): value for key, value in others.items()}}.items():
            (tmp_path / each).write_bytes(content.encode() if isinstance(content, str) else content)
        return pr.load(tmp_path / name)

    return load


@pytest.fixture
def warned(load):
    def warned(message, *arguments, **others):
        with pytest.warns(pr.PyrasterWarning, match=message) as caught:
            model = load(*arguments, **others)
        assert len(caught) == 1
        return model

    return warned


def indexed_gltf(positions):
    gltf = Gltf(positions)
    gltf.primitive["indices"] = gltf.accessor(np.uint16(BOTH).ravel())
    return gltf


def rows(keyword, values):
    return "".join(f"{keyword}{' '.join(map(str, row))}\n" for row in np.asarray(values).tolist())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        *(
            ("a.ply", ply(how, {"vertex": (XYZ, HOLED.tolist()), "face": (FACES, [[face] for face in BOTH])}))
            for how in ("ascii", "binary_big_endian")
        ),
        ("a.off", "OFF 4 2 0\n" + rows("", HOLED) + rows("3 ", BOTH)),
        ("a.obj", rows("v ", HOLED) + rows("f ", np.add(BOTH, 1))),
        ("a.stl", binary_stl(HOLED[BOTH])),
        ("a.stl", text_stl(HOLED[BOTH])),
        ("a.glb", indexed_gltf(HOLED).glb()),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_a_vertex_that_is_not_finite_costs_its_faces(name, data, warned):
    model = warned("is not finite, so 1 of the 2", name, data)
    assert model.triangle_count == 1
    assert_array_equal(model.bounds, [(0, 0, 0), (1, 1, 0)])


@pytest.mark.parametrize(
    ("message", "spoil"),
    [
        (r"cameras\[0\].perspective.yfov is missing", lambda g: g.json["cameras"][0]["perspective"].pop("yfov")),
        (r"lights\[0\].type", lambda g: g.json["extensions"]["KHR_lights_punctual"]["lights"][0].update(type="area")),
        (
            "texCoord must be",
            lambda g: g.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"].update(texCoord=-1),
        ),
        ("alphaMode", lambda g: g.json["materials"][0].update(alphaMode="CLEAR")),
        (r"materials\[7\]", lambda g: g.primitive.update(material=7)),
        (r"channels\[0\] is left out", lambda g: g.json["animations"][0]["channels"][0].update(sampler=5)),
        ("NORMAL has 4 rows", lambda g: g.attributes.update(NORMAL=g.accessor(SQUARE))),
        (r"targets\[0\].POSITION", lambda g: g.primitive["targets"][0].update(POSITION=99)),
        ("the skin of", lambda g: g.node.update(skin=3)),
        (r"primitives\[1\]", lambda g: g.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": 99}})),
    ],
)
def test_a_broken_part_of_a_gltf_file(message, spoil, warned):
    gltf = everything_gltf()
    spoil(gltf)
    model = warned(message, "a.glb", gltf.glb())
    assert model.triangle_count >= 1 and pr.render(model, None, 16, 16).color.any()


def test_surplus_data(warned):
    faces = ply("ascii", {"vertex": (XYZ, SQUARE.tolist()), "face": (FACES, [[BOTH[0]]])})
    assert warned("line 15: there is more data", "a.ply", faces + b"3 0 2 3\n").triangle_count == 1
    stl = binary_stl(SQUARE[BOTH])
    assert warned("read as 2 more", "a.stl", stl[:80] + bytes(4) + stl[84:]).triangle_count == 2
    assert warned("passed over", "a.stl", stl + b"x" * 70).triangle_count == 2


PANEL = "mtllib a.mtl\n" + rows("v ", TRIANGLE) + "vt 0 0\n{}\nf 1/1 2/1 3/1\n"


@pytest.mark.parametrize(
    ("diffuse", "expected"), [("0.4 0.4 0.4", (1, 1, 1)), ("0.64", (1, 1, 1)), ("1 0 1", (1, 0, 1))]
)
def test_a_grey_under_a_map_counts_as_white(diffuse, expected, load):
    model = load(
        "a.obj", PANEL.format("usemtl m"), a_mtl=f"newmtl m\nKd {diffuse}\nmap_Kd a.png", a_png=png([[(9, 9, 9)]])
    )
    assert_allclose(model.children[0].material.color[:3], expected)


def test_a_texture_stands_in_place_of_vertex_colours_and_a_lone_material_needs_no_usemtl(load):
    text = "mtllib a.mtl\n" + rows("v ", np.hstack([TRIANGLE, TRIANGLE])) + "vt 0 0\nf 1/1 2/1 3/1\n"
    [mesh] = load("a.obj", text, a_mtl="newmtl m\nmap_Kd a.png", a_png=png([[(9, 9, 9)]])).children
    assert mesh.material.name == "m" and mesh.geometry.colors is None
    [mesh] = load("a.obj", text, a_mtl="newmtl m\nKd 1 0 0\nnewmtl n\n").children
    assert mesh.material.name is None and mesh.geometry.colors is not None


def test_the_first_library_wins_and_illum_0_is_unlit(load):
    model = load(
        "a.obj", PANEL.format("mtllib b.mtl\nusemtl m"), a_mtl="newmtl m\nKd 1 0 0\nillum 0", b_mtl="newmtl m\nKd 0 0 1"
    )
    assert pr.render(model, None, 9, 9).color.reshape(-1, 4).max(0).tolist() == [255, 0, 0, 255]


CUBE = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
OUTWARD = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("suffix", ["obj", "off", "stl"])
def test_faces_stored_once_for_each_side(order, suffix, load):
    sides = [("red", (255, 0, 0), OUTWARD), ("blue", (0, 0, 255), OUTWARD[:, ::-1])][::order]
    if suffix == "obj":
        data = (
            "mtllib a.mtl\n"
            + rows("v ", CUBE)
            + "".join(f"usemtl {name}\n{rows('f ', faces + 1)}" for name, _, faces in sides)
        )
    elif suffix == "off":
        data = (
            "OFF 8 12 0\n"
            + rows("", CUBE)
            + "".join(rows("4 ", np.hstack([faces, [rgb] * 6])) for _, rgb, faces in sides)
        )
    else:
        out = np.float32(CUBE)[OUTWARD[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]
        data = binary_stl(np.vstack([out, out[:, ::-1]][::order]), attributes=np.repeat([0xFC00, 0x801F][::order], 12))
    model = load(f"a.{suffix}", data, a_mtl="newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1")
    outside, inside = (pr.render(model, camera, 32, 32).color for camera in (None, pr.PerspectiveCamera()))
    assert (outside[outside[..., 3] > 0, :3].argmax(-1) == 0).all() and (inside[..., :3].argmax(-1) == 2).all()


def test_colours_of_ply_edges_meshlabs_stl_and_mixed_off_faces(load):
    edges = ["int vertex1", "int vertex2", "uchar red", "uchar green", "uchar blue"]
    [lines] = load(
        "a.ply",
        ply("ascii", {"vertex": (XYZ, TRIANGLE.tolist()), "edge": (edges, [[0, 1, 255, 0, 0], [1, 2, 0, 0, 255]])}),
    ).children
    assert_array_equal(lines.geometry.colors[lines.geometry.indices], [[(1, 0, 0)] * 2, [(0, 0, 1)] * 2])
    [mesh] = load("a.stl", binary_stl(SQUARE[BOTH], b"COLOR=\x7f\x7f\x7f MATERIAL=", [0x801F, 0xFC00])).children
    assert_array_equal(mesh.geometry.face_colors, [(1, 0, 0), (0, 0, 1)])
    [mesh] = load(
        "a.off", "OFF 3 3 0\n" + rows("", TRIANGLE) + "3 0 1 2 1.0 0 0\n3 0 1 2 0 255 0\n3 0 1 2 0 0 1\n"
    ).children
    assert_allclose(mesh.geometry.face_colors, [(1, 0, 0), (0, 1, 0), (0, 0, 1 / 255 / 12.92)], atol=1e-6)


def centre(model, ambient=0):
    scene = pr.Scene(ambient=ambient)
    scene.add(model)
    linear = pr.render(scene, pr.OrthographicCamera(4, position=(0, 0, 5)), 17, 17, outputs="linear").linear
    return linear.reshape(-1, 4).max(0)[:3]


@pytest.mark.parametrize("mode", [0, 3])
def test_gltf_points_and_lines_glow_are_lit_by_their_normals_and_morph(mode, load):
    gltf = Gltf()
    pbr = {"baseColorFactor": [0.2, 0, 0, 1], "metallicFactor": 0}
    gltf.primitive |= {
        "mode": mode,
        "material": gltf.add("materials", pbrMetallicRoughness=pbr, emissiveFactor=[0, 1, 0]),
    }
    assert_allclose(centre(load("a.glb", gltf.glb())), (0.2, 1, 0))
    gltf.attributes["NORMAL"] = gltf.accessor([(0, 0, 1)] * 3)
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([(0, 0, 2)] * 3)}]
    gltf.animate(0, "weights", [0, 1], [0, 1])
    model = load("a.glb", gltf.glb())
    assert_allclose(centre(model), (0, 1, 0))
    model.animations[0].apply(0.5)
    assert_allclose(model.bounds[:, 2], 1)


def test_a_gltf_light_shines_along_its_mirrored_axis(load):
    gltf = Gltf()
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": np.pi}]}}
    turned_away = gltf.add("nodes", rotation=[0, 1, 0, 0], extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.add_root(scale=[1, 1, -1], children=[turned_away])
    model = load("a.glb", gltf.glb())
    model.find("shape").material = pr.LambertMaterial()
    assert_allclose(centre(model), 1)


def test_a_skinned_nodes_own_scale_does_not_count(load):
    gltf = bending_gltf()
    expected = load("a.glb", gltf.glb()).bounds
    gltf.node["scale"] = [0, 0, 0]
    assert_allclose(load("a.glb", gltf.glb()).bounds, expected)


@pytest.mark.parametrize("mode", ["RGB", "P"])
@pytest.mark.parametrize(
    ("kind", "start"), [(b"iCCP", b"name\0\0"), (b"zTXt", b"note\0\0"), (b"iTXt", b"note\0\1\0\0\0")]
)
def test_a_png_with_two_megabytes_of_notes(mode, kind, start, tmp_path):
    Image.new("RGB", (2, 2), "red").convert(mode).save(file := io.BytesIO(), "png")
    note, data = kind + start + zlib.compress(bytes(2 << 20)), file.getvalue()
    chunk = struct.pack(">I", len(note) - 4) + note + struct.pack(">I", zlib.crc32(note))
    (tmp_path / "a.png").write_bytes(data[:33] + chunk + data[33:])
    assert pr.Texture(tmp_path / "a.png").image[0, 0, :3].tolist() == [255, 0, 0]


def test_from_trimesh_keeps_linear_colours_several_materials_and_the_base_frame():
    gltf = Gltf()
    gltf.attributes["COLOR_0"] = gltf.accessor([(0.2, 0.4, 0.6)] * 3)
    model = pr.from_trimesh(trimesh.load_scene(io.BytesIO(gltf.glb()), "glb"))
    assert_allclose(model.find("shape").geometry.colors[0, :3], (0.2, 0.4, 0.6), atol=1 / 255)

    kinds = trimesh.visual.material
    several = kinds.MultiMaterial([kinds.SimpleMaterial(diffuse=rgb) for rgb in ([255, 0, 0], [0, 0, 255])])
    mesh = trimesh.Trimesh(SQUARE, BOTH, visual=trimesh.visual.TextureVisuals(material=several, face_materials=[1, 0]))
    model = pr.from_trimesh(trimesh.Scene([mesh], base_frame="base"))
    parts = [
        (node.material.color[:3], node.geometry.indices.tolist())
        for node in model.traverse()
        if isinstance(node, pr.Mesh)
    ]
    assert model.name == "base" and parts == [((1, 0, 0), BOTH[1:]), ((0, 0, 1), BOTH[:1])]


@pytest.mark.parametrize("faces", [np.array(BOTH), None], ids=["mesh", "cloud"])
def test_a_draco_file(faces, load):
    data = DracoPy.encode(SQUARE, faces, colors=np.uint8([(255, 0, 0)] * 4))
    model = load("a.drc", data)
    assert (model.triangle_count, model.point_count) == ((0, 4) if faces is None else (2, 0))
    assert_array_equal(model.children[0].geometry.colors, [(1, 0, 0)] * 4)
    with pytest.raises(pr.LoadError, match="damaged"):
        load("a.drc", data[:-9])
