import numpy as np
import pytest

import pyraster as pr
from model_files import OBJ, png

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
MAPPED = f"mtllib a.mtl\nusemtl a\n{SQUARE}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
ROOF = "v 0 0 0\nv 0 0 -1\nv -1 -1 0\nv 1 -1 0\n{}\nf 1 2 3\n{}\nf 1 4 2\n"  # two faces at a right angle
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
MID_GREY = 0.21404114  # sRGB 0.5


def test_objects_groups_and_materials(load):
    model = load("house.obj", OBJ)
    assert (model.triangle_count, model.segment_count, model.point_count) == (3, 2, 1)
    assert [node.name for node in model.find("house").children] == ["wall", "roof"]
    wall, roof = model.find("wall").material, model.find("roof").children[0].material
    assert (type(wall), wall.name, wall.shininess, wall.normal_scale) == (pr.PhongMaterial, "brick", 20, 0.5)
    assert wall.color[:3] == pytest.approx((1, MID_GREY, 0))
    assert (type(roof), roof.opacity, roof.roughness) == (pr.StandardMaterial, 0.5, 0.25)


def test_one_part_keeps_the_order_of_its_vertices(load):
    geometry = load("a.obj", f"{SQUARE}vt 0 0.25\nf 4/1 3/1 2/1\n").children[0].geometry
    assert geometry.indices.tolist() == [[3, 2, 1]]
    assert geometry.uvs[3].tolist() == [0, 0.75]


def test_a_seam_splits_only_its_own_vertices(load):
    geometry = load("a.obj", f"{SQUARE}vt 0 1\nvt 1 1\nf 1/1 2/1 3/1\nf 1/1 3/2 4/2\n").children[0].geometry
    assert geometry.vertex_count == 5
    assert geometry.uvs[geometry.indices, 0].tolist() == [[0, 0, 0], [0, 1, 1]]


def test_negative_indices_count_from_where_they_stand(load, triangles):
    model = load("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf -3 -2 -1\nv 3 0 0\nf -1 -2 5\nv 4 0 0\n")
    assert triangles(model)[..., 0].tolist() == [[0, 1, 2], [3, 2, 4]]


@pytest.mark.parametrize("seed", range(25))
def test_any_simple_polygon_is_covered_exactly(load, areas, seed):
    rng = np.random.default_rng(seed)
    count = 4 + seed
    angles = (np.arange(count) + rng.uniform(0, 0.9, count)) * 2 * np.pi / count
    x, y = rng.uniform(0.05, 1, count) * [np.cos(angles), np.sin(angles)]
    turn = pr.Quaternion(*rng.normal(size=4))
    points = turn.apply(np.column_stack([x, y, 0 * x]))
    text = "".join(f"v {a} {b} {c}\n" for a, b, c in points) + "f " + " ".join(map(str, range(1, count + 1)))
    facing = areas(load("a.obj", text)) @ turn.apply((0, 0, 1))
    assert len(facing) == count - 2
    assert facing.min() > -1e-6
    assert facing.sum() == pytest.approx((x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2, abs=1e-6)


def test_a_concave_face_keeps_corners_that_leave_its_plane(load, triangles):
    points = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (1, 0, 0.01), (2, 0, 0)]
    model = load("a.obj", "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4 5 6 7\n")
    assert len(np.unique(triangles(model).reshape(-1, 3), axis=0)) == 7


def test_smoothing_groups(load):
    def ridge_normals(first, second):
        geometry = load("a.obj", ROOF.format(first, second)).children[0].geometry
        return None if geometry.normals is None else geometry.normals[geometry.indices[:, 0]]

    creased = np.array([[-1, 1, 0], [1, 1, 0]]) / 2**0.5
    assert ridge_normals("", "") is None
    assert ridge_normals("s off", "s 0") is None
    np.testing.assert_allclose(ridge_normals("s 1", ""), [[0, 1, 0]] * 2, atol=1e-6)
    np.testing.assert_allclose(ridge_normals("s 1", "s 2"), creased, atol=1e-6)
    np.testing.assert_allclose(ridge_normals("s 1", "s off"), creased, atol=1e-6)


def test_missing_and_unusable_normals_are_worked_out(load):
    text = f"{SQUARE}vn 1 0 0\nvn -1.#IND00 nan -nan(ind)\nf 1//1 2//1 3//1\nf 1//2 3//2 4//2\nf 4 3 1\n"
    geometry = load("a.obj", text).children[0].geometry
    assert geometry.normals[geometry.indices[:, 0]].tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, -1]]


@pytest.mark.parametrize("color", ["1 0.5 0", "255 127.5 0"])
def test_vertex_colours_are_srgb(load, color):
    colors = load("a.obj", f"v 0 0 0 1\nv 1 0 0 {color}\n").children[0].geometry.colors
    np.testing.assert_allclose(colors, [[1, 1, 1], [1, MID_GREY, 0]], atol=2e-5)


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("f 1 2 5\n", "line 5: there is no vertex 5"),
        ("f 0 1 2\n", "line 5: there is no vertex 0"),
        ("f 1 2 -5\n", "line 5: there is no vertex -5"),
        ("f 1 2 99999999999\n", "line 5: there is no vertex"),
        ("f 1 2", "line 5: expected a face of at least three corners"),
        ("vt 0 0\nf 1/1 2/1 3", "line 6: expected the rest"),
        ("v 1 2", "line 5: expected a number, found the end of the file"),
        ("v 1,5 2 3\n", "line 5: .*'1,5'; write decimals with a point"),
        ("v 1 2 3x\n", "line 5: expected a number, found '3x'"),
        ("v 1e99 0 0\nf 1 2 5\n", "vertex 4 .* is beyond 1e30"),
    ],
)
def test_errors_give_the_line(load, tail, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.obj", SQUARE + tail)


@pytest.mark.parametrize(
    ("tail", "message"),
    [("vt 0 0\nf 1/1 2/2 3/1\n", "line 6: there is no texture coordinate 2"), ("v 1 nan 3\n", "1 of the 5 points")],
)
def test_a_broken_attribute_or_point_is_a_warning(load, tail, message):
    with pytest.warns(pr.PyrasterWarning, match=message):
        assert load("a.obj", SQUARE + tail).children


def test_what_is_missing_is_a_warning(load, tmp_path):
    with pytest.warns(pr.PyrasterWarning, match="material library 'a.mtl' was not found"):
        assert load("a.obj", MAPPED).triangle_count == 2
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 1 0 0\nmap_Kd gone.png\n")
    with pytest.warns(pr.PyrasterWarning, match="texture 'gone.png' was not found"):
        assert load("a.obj", MAPPED).children[0].material.color[:3] == pytest.approx((1, 0, 0))
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 0 0 0\nmap_Kd gone.png\n")
    with pytest.warns(pr.PyrasterWarning, match="gone.png"):
        assert min(load("a.obj", MAPPED).children[0].material.color) > 0.5
    with pytest.warns(pr.PyrasterWarning, match=r"'curv' \(line 5\)"):
        load("a.obj", f"{SQUARE}curv 0 1 1 2 3\n")


@pytest.mark.parametrize(
    ("statements", "opacity"),
    [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("Tr 1", 1), ("d 1\nTr 0.5", 1), ("d -halo 0.5", 0.5)],
)
def test_opacity(load, tmp_path, statements, opacity):
    (tmp_path / "a.mtl").write_text(f"newmtl a\n{statements}\n")
    assert load("a.obj", MAPPED).children[0].material.opacity == opacity


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [[RED, GREEN], [BLUE, WHITE]]),
        ("-o 0.5", [[GREEN, RED], [WHITE, BLUE]]),
        ("-clamp on -o 0 0.5 0 -blendu off", [[RED, GREEN], [RED, GREEN]]),
        ("-s 1 0 1 -o 0 0.25", [[BLUE, WHITE], [BLUE, WHITE]]),
    ],
)
def test_map_options(load, tmp_path, picture, options, expected):
    (tmp_path / "two by two.png").write_bytes(png([[RED, GREEN], [BLUE, WHITE]]))
    (tmp_path / "a.mtl").write_text(f"newmtl a\nmap_Kd {options} two by two.png\n")
    np.testing.assert_allclose(picture(load("a.obj", MAPPED))[..., :3], expected, atol=1)


def test_an_alpha_map_cuts_the_surface(load, tmp_path, picture):
    (tmp_path / "holes.png").write_bytes(png([[255, 0], [0, 255]]))
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd brick.png\nmap_d holes.png\n")
    assert picture(load("a.obj", MAPPED))[..., 3].tolist() == [[255, 0], [0, 255]]


def test_a_damaged_texture_is_a_warning_on_first_use(load, tmp_path, picture):
    (tmp_path / "bad.png").write_bytes(png([[0]])[:30])
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 0 1 0\nmap_Kd bad.png\n")
    model = load("a.obj", MAPPED)
    with pytest.warns(pr.PyrasterWarning, match="bad.png"):
        assert picture(model)[0, 0].tolist() == [*GREEN, 255]


def test_a_face_of_two_corners_is_a_line(load):
    with pytest.warns(pr.PyrasterWarning, match="line 7: faces of two corners"):
        mesh, lines = load("a.obj", f"{SQUARE}vt 0 0\nvt 1 0\nf 1/1 4/1\nf 1/2 2/2 3/2\n").children
    assert lines.geometry.positions[lines.geometry.indices].tolist() == [[[0, 0, 0], [0, 1, 0]]]
    assert mesh.geometry.uvs[mesh.geometry.indices, 0].tolist() == [[1, 1, 1]]


def test_names_in_another_encoding_stay_apart(load, tmp_path):
    red, blue = "赤".encode("shift-jis"), "青".encode("shift-jis")
    (tmp_path / "a.mtl").write_bytes(b"newmtl %b\nKd 1 0 0\nnewmtl %b\nKd 0 0 1\n" % (red, blue))
    faces = b"g %b\nusemtl %b\nf 1 2 3\nusemtl %b\nf 1 3 4\n" % (red, red, blue)
    group = load("a.obj", b"mtllib a.mtl\n" + SQUARE.encode() + faces).find(r"\x90\xd4")
    np.testing.assert_allclose([mesh.material.color[:3] for mesh in group.children], [[1, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize("names", ["my set.mtl", r"my\ set.mtl", r"house.mtl my\ set.mtl", '"house.mtl" "my set.mtl"'])
def test_library_names_with_spaces(load, tmp_path, names):
    (tmp_path / "my set.mtl").write_text("newmtl a\n")
    assert load("a.obj", MAPPED.replace("a.mtl", names)).children[0].material.name == "a"
