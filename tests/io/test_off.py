import numpy as np
import pytest

import pyraster as pr
from model_files import BINARY_OFF, OFF


@pytest.mark.parametrize(
    "data",
    [
        OFF,
        BINARY_OFF,
        OFF.replace(b"OFF\n", b"OFF"),
        OFF[4:],
        OFF.replace(b"5 2 0", b"5 2"),
        OFF.replace(b"255", b"1.0"),
    ],
    ids=["text", "binary", "counts joined on", "no keyword", "no edge count", "float colours"],
)
def test_polygons_with_face_colours(load, areas, data):
    model = load("a.off", data)
    assert areas(model)[:, 2].tolist() == [0.5, 0.5, 0.25]
    assert model.children[0].geometry.face_colors.tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]


def test_every_prefix(load):
    text = "STCN4OFF\n3 1 3\n" + "".join(
        f"{x} {y} 0 2  0 0 1  0 255 0 255  0.5 0.25\n" for x, y in [(0, 0), (2, 0), (0, 2)]
    )
    geometry = load("a.off", text + "3 0 1 2 7\n").children[0].geometry
    rows = [geometry.positions[1], geometry.normals[1], geometry.colors[1], geometry.uvs[1]]
    assert [row.tolist() for row in rows] == [[1, 0, 0], [0, 0, 1], [0, 1, 0], [0.5, 0.75]]


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (b"5 3", "ends after 2 of 3"),
        (b"6 1", "vertex 5"),
        (b"4 2", "line 7"),
        (b"999999999999 2", "cannot hold"),
    ],
)
def test_wrong_counts(load, counts, message):
    with pytest.raises(pr.LoadError, match=message):
        load("a.off", OFF.replace(b"5 2", counts))


def test_a_face_more_than_declared_is_a_warning(load):
    with pytest.warns(pr.PyrasterWarning, match="line 9: there is more"):
        assert load("a.off", OFF.replace(b"5 2", b"5 1")).triangle_count == 2


@pytest.mark.parametrize("offset", [0, 5e5])
def test_a_sparse_bare_cloud_shows_its_shape(tmp_path, offset):
    points = np.random.default_rng(0).normal(size=(500, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    np.savetxt(tmp_path / "a.off", points + offset, header="OFF\n500 0 0", comments="")
    frame = pr.render(pr.load(tmp_path / "a.off"), width=400, outputs=("color", "depth"))
    seen = frame.depth > 0
    assert seen.sum() > 10 * len(points)
    assert np.corrcoef(frame.depth[seen], frame.color[seen, 0])[0, 1] < -0.95
