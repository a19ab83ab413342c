"""A geometry that was loaded or split says which of the original vertices each of its own is."""

import pickle

import numpy as np
import pytest

import pyraster as pr
from model_files import SQUARE
from xml_models import PROPERTIES, VERTEX, dae, model_part, square_object, three_mf

POINTS = np.array([[9, 9, 9], [0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 1], [5, 5, 5]], np.float32)
ROWS = "".join("{:g} {:g} {:g}\n".format(*point) for point in POINTS)
OBJ = "".join(f"v {row}\n" for row in ROWS.splitlines()) + "vt 0 0\nvt 1 1\n"
PLY = "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\n"
FACES = "element face 2\nproperty list uchar int vertex_indices\n"


def solid(*rows):
    corners = "".join(f"vertex {ROWS.splitlines()[row]}\n" for row in rows)
    return f"solid\nfacet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\nendsolid\n"


FILES = {
    "whole.obj": (OBJ + "f 2 3 4\nf 2 4 5\n", [6]),
    "seam.obj": (OBJ + "f 2/1 3/1 4/1\nf 2/2 4/2 5/2\n", [6]),
    "groups.obj": (OBJ + "g a\nf 5 4 3\ng b\nf 2 4 5\nl 6 3\np 4\n", [3, 3, 2, 1]),
    "corners.ply": (
        f"{PLY}{FACES}property list uchar float texcoord\nend_header\n{ROWS}"
        "3 1 2 3 6 0 0 0 0 0 0\n3 1 3 4 6 1 1 1 1 0 0\n",
        [6],
    ),
    "dots.ply": (f"{PLY}{FACES}end_header\n{ROWS}3 1 2 3\n1 5\n", [6, 1]),
    "holes.ply": (f"{PLY}end_header\n{ROWS.replace('1 0 0', 'nan 0 0')}", [5]),
    "solids.stl": (solid(0, 1, 2) + solid(3, 4, 5), [3, 3]),
    "quad.stl": (solid(0, 1, 2, 3), [6]),
}


@pytest.mark.filterwarnings("ignore:.*not finite")
@pytest.mark.parametrize("name", FILES)
def test_each_vertex_names_its_row_in_the_file(load, name):
    text, counts = FILES[name]
    geometries = [node.geometry for node in load(name, text).traverse() if hasattr(node, "geometry")]
    assert [geometry.vertex_count for geometry in geometries] == counts
    for geometry in geometries:
        assert np.array_equal(POINTS[geometry.source_vertices], geometry.positions)


@pytest.mark.parametrize(
    ("name", "data", "counts"),
    [
        ("a.dae", dae(f"<triangles>{VERTEX}<p>3 2 0</p></triangles><lines>{VERTEX}<p>3 1</p></lines>"), [3, 2]),
        ("whole.3mf", three_mf(model_part(square_object())), [4]),
        ("two.3mf", three_mf(model_part(PROPERTIES + square_object('pid="2" p1="0"', 'pid="3" p1="0"'))), [3, 3]),
        ("seam.3mf", three_mf(model_part(PROPERTIES + square_object('pid="5" p1="0"', 'pid="5" p1="1"'))), [6]),
    ],
    ids=lambda value: value if str(value).endswith((".dae", ".3mf")) else "",
)
def test_collada_and_3mf_name_their_rows_too(load, name, data, counts):
    geometries = [node.geometry for node in load(name, data).traverse() if hasattr(node, "geometry")]
    assert [geometry.vertex_count for geometry in geometries] == counts
    for geometry in geometries:
        assert np.array_equal(SQUARE[geometry.source_vertices], geometry.positions)


def test_smoothing_names_the_rows_of_the_geometry_that_it_splits():
    whole = pr.Geometry(POINTS, [[1, 2, 3], [1, 3, 4]])
    split = whole.with_smooth_normals(0.1)
    assert whole.source_vertices.tolist() == [0, 1, 2, 3, 4, 5]
    assert sorted(split.source_vertices) == [1, 1, 2, 3, 3, 4]
    assert np.array_equal(POINTS[split.source_vertices], split.positions)


def test_they_lead_back_to_the_file_through_further_edits(load):
    loaded = load("a.obj", OBJ + "g a\nf 5 4 2\nf 2 4 3\ng b\np 1\n").find("a").geometry
    moved = loaded.with_smooth_normals(0.1).transformed(pr.matrices.translation((0, 0, 2)))
    moved.update(colors="red")
    for geometry in moved, pickle.loads(pickle.dumps(moved)):
        assert geometry.vertex_count == 6
        assert np.array_equal(POINTS[geometry.source_vertices] + (0, 0, 2), geometry.positions)


def test_another_number_of_vertices_starts_afresh():
    geometry = pr.Geometry(POINTS, [[5, 4, 3]]).with_smooth_normals()
    geometry.update(positions=POINTS, normals=None)
    assert geometry.source_vertices.tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(ValueError, match="read-only"):
        geometry.source_vertices[0] = 1
