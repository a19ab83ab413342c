import numpy as np
import pytest

import pyraster as pr
from model_files import HOUSE, SQUARE, house_ply, ply, png, samples

XYZ = ["float x", "float y", "float z"]
CORNERS = "list uchar int vertex_indices"
VERTICES = (XYZ, SQUARE.tolist())

each_encoding = pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])


@each_encoding
def test_mixed_polygons_with_vertex_colours(load, areas, encoding):
    model = load("a.ply", house_ply(encoding))
    assert areas(model)[:, 2].tolist() == [0.5, 0.5, 0.25]
    assert np.array_equal(model.children[0].geometry.positions, HOUSE)
    np.testing.assert_allclose(model.children[0].geometry.colors[[0, 3]], [[1, 0, 0], [0.502886] * 3], atol=1e-6)


@each_encoding
def test_any_types_in_any_order_among_strangers(load, triangles, encoding):
    elements = {
        "camera": (["list ushort double path", "char mood"], [[[1.5, 2.5], -3]]),
        "face": (
            ["short flags", "list uint ushort vertex_index", "float red", "float green", "float blue"],
            [[-1, [2, 1, 0], 0, 1, 0]],
        ),
        "vertex": (
            ["short z", "list uchar char seen", "double x", "uint y"],
            [[-3, [], 1, 2], [6, [1], 4, 5], [9, [], 7, 8]],
        ),
    }
    model = load("a.ply", ply(encoding, elements, ["Created by an old exporter", "obj_info scanned"]))
    assert triangles(model).tolist() == [[[7, 8, 9], [4, 5, 6], [1, 2, -3]]]
    assert model.children[0].geometry.face_colors.tolist() == [[0, 1, 0]]


def test_strips_keep_their_winding_over_restarts(load, areas):
    assert areas(load("a.ply", samples()["strips.ply"]))[:, 2].tolist() == [0.5, 0.5, 0.25]


@each_encoding
def test_edges_and_faces_of_two_corners_are_lines(load, encoding):
    elements = {
        "vertex": VERTICES,
        "face": ([CORNERS], [[[0, 1]], [[]], [[0, 1, 2]]]),
        "edge": (["int vertex1", "int vertex2"], [[2, 3]]),
    }
    model = load("a.ply", ply(encoding, elements))
    assert (model.triangle_count, model.segment_count, model.point_count) == (1, 2, 0)


def test_a_cloud_drops_the_points_that_a_camera_missed(load):
    with pytest.warns(pr.PyrasterWarning, match="1 of the 2 points"):
        model = load("a.ply", ply("ascii", {"vertex": (XYZ, [[np.nan] * 3, [1, 2, 3]]), "face": ([CORNERS], [])}))
    assert model.bounds.tolist() == [[1, 2, 3]] * 2


@pytest.mark.parametrize(("alphas", "expected"), [([0, 0], None), ([255, 255], None), ([0, 51], [0, 0.2])])
def test_alpha(load, alphas, expected):
    properties = [*XYZ, "uchar red", "uchar green", "uchar blue", "uchar alpha"]
    colors = (
        load("a.ply", ply("ascii", {"vertex": (properties, [[0] * 6 + [a] for a in alphas])}))
        .children[0]
        .geometry.colors
    )
    assert colors.shape[1] == 3 if expected is None else colors[:, 3] == pytest.approx(expected)


def test_each_face_takes_its_own_texture(load, tmp_path, picture):
    (tmp_path / "top and bottom.png").write_bytes(png([[[255, 0, 0]], [[0, 0, 255]]]))
    (tmp_path / "green.png").write_bytes(png([[[0, 255, 0]]]))
    faces = [[[0, 1, 2], [0.5, 0.75] * 3, 0], [[0, 2, 3], [0, 0] * 3, 1]]
    elements = {"vertex": VERTICES, "face": ([CORNERS, "list uchar float texcoord", "int texnumber"], faces)}
    colors = picture(
        load(
            "a.ply", ply("ascii", elements, ["comment TextureFile top and bottom.png", "comment TextureFile green.png"])
        )
    )
    assert (colors[1, 1, :3].argmax(), colors[0, 0, :3].argmax()) == (0, 1)


@each_encoding
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"vertex 5", b"vertex 4000000000", "cannot hold"),
        (b"vertex 5", b"vertex -5", "line 3"),
        (b"vertex 5", b"vertex 4", "."),
        (b"face 2", b"face 3", "ends"),
        (b"float z", b"quad z", "line 6"),
        (b"float z", b"float w", "x, y and z"),
        (b"vertex_indices", b"corners", "vertex_indices"),
        (b"format ", b"format x", "format must be"),
    ],
)
def test_a_wrong_header(load, encoding, old, new, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.ply", house_ply(encoding).replace(old, new))


@each_encoding
def test_a_face_more_than_declared_is_a_warning(load, encoding):
    with pytest.warns(pr.PyrasterWarning, match="more data than"):
        assert load("a.ply", house_ply(encoding).replace(b"face 2", b"face 1")).triangle_count == 2


@each_encoding
@pytest.mark.parametrize("index", [4, -1])
def test_an_index_out_of_range(load, encoding, index):
    with pytest.raises(pr.LoadError, match=f"face 1 .* refers to vertex {index}, but there are only 4"):
        load("a.ply", ply(encoding, {"vertex": VERTICES, "face": ([CORNERS], [[[0, 1, 2, 3]], [[0, 1, index]]])}))


@each_encoding
def test_integers_of_64_bits(load, triangles, encoding):
    vertices = (["int64 x", "uint64 y", "float z"], [[-(2**40), 2**40 + 1, 0], [0, 0, 0], [1, 0, 0]])
    model = load(
        "a.ply", ply(encoding, {"vertex": vertices, "face": (["list uchar int64 vertex_index"], [[[0, 1, 2]]])})
    )
    assert triangles(model)[0, 0].tolist() == [-(2**40), 2**40 + 1, 0]


def test_gaussian_splats_are_a_coloured_cloud(load):
    vertices = ([*XYZ, "float f_dc_0", "float f_dc_1", "float f_dc_2"], [[0, 0, 0, np.pi**0.5, 0, -9]])
    colors = load("a.ply", ply("ascii", {"vertex": vertices})).children[0].geometry.colors
    assert colors[0] == pytest.approx([1, 0.21404, 0], abs=2e-5)


@pytest.mark.parametrize("encoding", ["binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("real", ["float", "double"])
def test_long_binary_tables_whose_rows_change_in_length(load, encoding, real):
    rng = np.random.default_rng(1)
    rows = np.column_stack([rng.integers(0, 256, (12_000, 7)), np.ones(12_000, int)])
    properties = [f"{real} y", "float nx", "uchar q", f"{real} x", f"{real} z", "short w", "float ny", "float nz"]
    sizes = np.repeat(rng.choice([0, 2, 3], 60), rng.integers(1, 40, 60) ** 2)
    faces = [[[0.5] * int(size == 2), rng.integers(0, 12_000, size).tolist(), 7] for size in sizes]
    elements = {"vertex": (properties, rows.tolist()), "face": (["list uchar float q", CORNERS, "uchar w"], faces)}
    mesh, lines = (node.geometry for node in load("a.ply", ply(encoding, elements)).children)
    assert np.array_equal(mesh.positions, rows[:, [3, 0, 4]])
    assert np.array_equal(mesh.normals, rows[:, [1, 6, 7]])
    assert mesh.indices.tolist() == [corners for _, corners, _ in faces if len(corners) == 3]
    assert lines.indices.tolist() == [corners for _, corners, _ in faces if len(corners) == 2]
