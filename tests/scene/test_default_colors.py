"""Points and lines that were given no colour show on white and on black."""

import base64
import json

import numpy as np
import pytest
import trimesh

import pyraster as pr

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], np.float32)
ROWS = [f"{x} {y} {z}\n" for x, y, z in SQUARE]
OBJ = "".join("v " + row for row in ROWS)
PLY = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"


def gltf(mode):
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": 48, "uri": "data:;base64," + base64.b64encode(SQUARE.tobytes()).decode()}],
            "bufferViews": [{"buffer": 0, "byteLength": 48}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
    )


FILES = {
    "points.gltf": gltf(0),
    "lines.gltf": gltf(1),
    "points.obj": OBJ + "p 1 2 3 4\n",
    "lines.obj": OBJ + "l 1 2 3 4\n",
    "no_kd.obj": "mtllib bare.mtl\nusemtl bare\n" + OBJ + "l 1 2 3 4\n",
    "points.ply": PLY + "end_header\n" + "".join(ROWS),
    "lines.ply": f"{PLY}element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n{''.join(ROWS)}0 2\n",
}


def drawn_colors(node):
    pixels = pr.render(node, width=48, height=48).color
    assert pixels[..., 3].any()
    return pixels[pixels[..., 3] == 255, :3]


def assert_shows_on_both(node):
    colors = drawn_colors(node)
    assert 40 < colors.min() <= colors.max() < 225


@pytest.mark.parametrize(
    "make",
    [
        pr.Points,
        pr.Lines,
        lambda p: pr.from_trimesh(trimesh.PointCloud(p)),
        lambda p: pr.from_trimesh(trimesh.load_path(p)),
    ],
)
def test_made_in_code(make):
    assert_shows_on_both(make(SQUARE))


@pytest.mark.parametrize("name", FILES)
def test_loaded(name, tmp_path):
    (tmp_path / "bare.mtl").write_text("newmtl bare\n")
    (tmp_path / name).write_text(FILES[name])
    assert_shows_on_both(pr.load(tmp_path / name))


def test_the_grey_never_dims_a_color_that_is_given_later():
    points = pr.Points(SQUARE)
    points.geometry.update(colors="red")
    assert (drawn_colors(points) == (255, 0, 0)).all()
    points.geometry.update(colors=None)
    assert_shows_on_both(points)
    points.material.color = "white"
    assert (drawn_colors(points) == 255).all()
