import numpy as np
import pytest

import pyraster as pr
from model_files import TRIANGLE, binary_stl, text_stl


def test_each_solid_is_a_named_mesh(load):
    model = load("a.stl", text_stl([TRIANGLE], "left arm") + text_stl([], "none") + text_stl([TRIANGLE] * 2, "right"))
    assert [(mesh.name, mesh.geometry.triangle_count) for mesh in model.children] == [("left arm", 1), ("right", 2)]


@pytest.mark.parametrize("padding", [b"", b"\r\n", bytes(400)])
def test_a_binary_header_may_start_with_solid(load, triangles, padding):
    assert np.array_equal(triangles(load("a.stl", binary_stl([TRIANGLE], b"solid part\n") + padding)), [TRIANGLE])


@pytest.mark.parametrize("normal", [b"normal -1.#IND00 -1.#IND00 1.#QNAN0", b"normal nan inf -nan", b""])
def test_a_facet_needs_no_usable_normal(load, normal):
    assert load("a.stl", text_stl([TRIANGLE]).replace(b"normal 0 0 1", normal)).triangle_count == 1


@pytest.mark.parametrize(
    ("header", "attributes"),
    [(b"COLOR=\0\xff\0\xff", [31, 31 << 10, 0x8000]), (b"", [0x8000 | 31 << 10, 0x8000 | 31, 0x8000 | 31 << 5])],
    ids=["Magics", "VisCAM"],
)
def test_facet_colours(load, header, attributes):
    geometry = load("a.stl", binary_stl([TRIANGLE] * 3, header, attributes)).children[0].geometry
    assert geometry.face_colors.tolist() == [[1, 0, 0], [0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bytes(80) + b"\xff\xff\xff\xff" + bytes(50), "byte 80: a binary STL of 4294967295 triangles"),
        (binary_stl([TRIANGLE + np.nan]), "vertex 0 .* is not finite"),
        (text_stl([TRIANGLE[:2]]), "line 6: expected 'vertex', found 'endloop'"),
        (binary_stl(np.empty((0, 3, 3))), "nothing to draw"),
    ],
    ids=["huge count", "nan", "two corners", "no triangles"],
)
def test_errors(load, data, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.stl", data)
