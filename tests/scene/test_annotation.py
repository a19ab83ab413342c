"""Labels, arrows, frusta, and the small things that a figure needs."""

import pickle

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from pixel_views import scene_of

CAMERA = pr.PerspectiveCamera(position=(1, 2, 5)).look_at((0, 0, 0))


def box_of(mask):
    rows, columns = np.nonzero(mask)
    return np.array([[columns.min(), rows.min()], [columns.max(), rows.max()]])


def test_a_label_is_centred_on_its_node_and_keeps_its_size():
    sizes = set()
    for place in (0, 0, 0), (3, 1, -9):
        label = pr.Transform(position=place, scale=7).add(pr.Label("Hog", size=30))
        corners = box_of(pr.render(label.parent, CAMERA, 300, 200).color[..., 3])
        np.testing.assert_allclose(corners.mean(0), CAMERA.project([place], 300, 200)[0, :2], atol=4)
        sizes.add(tuple(corners[1] - corners[0]))
    [(width, height)] = sizes
    assert 45 < width < 75 and 25 < height < 42


def test_a_label_changes_only_the_colour_and_only_where_it_is_seen():
    mesh, outputs = pr.Mesh(pr.shapes.box(2)), ("color", "depth", "instance")
    plain = pr.render(mesh, CAMERA, 200, 200, outputs=outputs)
    label = mesh.add(pr.Label("$x$ <b>{0}\nsecond line", color="red", halo=None))
    frame = pr.render(mesh, CAMERA, 200, 200, outputs=outputs)
    assert (frame.color == (255, 0, 0, 255)).all(-1).sum() > 30
    assert (frame.depth == plain.depth).all() and (frame.instance == plain.instance).all()
    for copy in mesh.copy(), pickle.loads(pickle.dumps(mesh)):
        assert (pr.render(copy, CAMERA, 200, 200).color == frame.color).all()
    for name, value in ("position", (2, 4, 10)), ("position", (99, 0, 0)), ("visible", False), ("text", ""):
        hidden = mesh.copy()
        setattr(hidden.children[0], name, value)
        assert (pr.render(hidden, CAMERA, 200, 200).color == plain.color).all()
    assert label.text.startswith("$x$")


@pytest.mark.parametrize("offset", [(40, 10), (-40, 10), (10, -40), (-10, -40)])
def test_an_offset_label_has_a_line_from_its_node(offset):
    alpha = pr.render(pr.Label("text", offset=offset), CAMERA, 201, 201).color[..., 3]
    steps = np.rint(np.outer([0, 0.5, 0.8], offset)).astype(int) + 100
    assert alpha[steps[:, 1], steps[:, 0]].all()
    assert (np.argwhere(alpha)[:, ::-1].mean(0) - 100) @ offset > np.square(offset).sum()


def test_letters_that_the_font_lacks_and_a_missing_font_are_named():
    with pytest.warns(pr.PyrasterWarning, match="the font lacks 温.*font="):
        pr.Label("温")
    with pytest.raises(ValueError, match=r"nowhere\.ttf"):
        pr.Label("a", font="nowhere.ttf")


def test_arrows_run_from_their_origins_to_their_tips():
    origins, vectors = np.array([(1, 2, 3), (0, 0, 0), (0, 1, 0)]), np.array([(0, -2, 0), (0, 0, 0), (1, 2, -2)])
    geometry = pr.helpers.arrows(origins, vectors, radius=0.05, colors=np.eye(3)).geometry
    for number, length in (0, 2), (2, 3):
        own = geometry.positions[geometry.colors[:, number] == 1] - origins[number]
        along = own @ vectors[number] / length
        across = np.linalg.norm(own - np.outer(along, vectors[number] / length), axis=1)
        assert (along.min(), along.max(), across[along.argmax()]) == pytest.approx((0, length, 0), abs=1e-9)
        assert across[along < 1e-9].max() == pytest.approx(0.05) and across.max() > 0.1
    a, b, c = geometry.positions[geometry.indices].transpose(1, 0, 2)
    assert ((np.cross(b - a, c - a) * geometry.normals[geometry.indices].sum(1)).sum(1) > 0).all()
    assert pr.helpers.arrows((0, 0, 0), np.empty((0, 3))).geometry.vertex_count == 0


@pytest.mark.parametrize(
    "camera",
    [
        pr.PerspectiveCamera(50, near=0.5, far=7),
        pr.OrthographicCamera(3, near=0.5, far=7),
        pr.CalibratedCamera([[500, 3, 100], [0, 400, 170], [0, 0, 1]], 400, 300, near=0.5, far=7),
    ],
)
def test_a_frustums_corners_are_the_pictures(camera):
    scene_of(camera, position=(1, 2, 3), rotation=(1, 2, 3, 4), scale=2)
    pixels = camera.project(pr.helpers.frustum(camera).geometry.positions[:8], 400, 300)
    expected = [(x, y, z) for z in (0.5, 7) for x, y in ((-0.5, 299.5), (399.5, 299.5), (399.5, -0.5), (-0.5, -0.5))]
    np.testing.assert_allclose(pixels, expected, atol=1e-6)
    assert camera.project(pr.helpers.frustum(camera, depth=2).geometry.positions[4:], 400, 300)[:, 2] == pytest.approx(
        2
    )


def test_a_plane_with_segments_is_a_grid_in_rows():
    grid = pr.shapes.plane(4, 2, segments=(4, 2))
    assert grid.positions[[0, 1, 5, -1]].tolist() == [[-2, 1, 0], [-1, 1, 0], [-2, 0, 0], [2, -1, 0]]
    a, b, c = grid.positions[grid.indices].transpose(1, 0, 2)
    assert np.cross(b - a, c - a).tolist() == [[0, 0, 1]] * 16
    np.testing.assert_array_equal(grid.uvs, grid.positions[:, :2] / (4, -2) + 0.5)


@pytest.mark.parametrize("kind", [pr.PerspectiveCamera, pr.OrthographicCamera])
@pytest.mark.parametrize("margin", [0, 0.2])
def test_fit_leaves_the_margin(kind, margin):
    mesh = pr.Mesh(pr.shapes.box((1, 5, 1)))
    camera = kind().fit(mesh, 1, direction=(1, -0.2, -2), margin=margin)
    rows = camera.project(mesh.geometry.positions, 100, 100)[:, 1] + 0.5
    assert (rows.min(), rows.max()) == pytest.approx((100 * margin, 100 - 100 * margin), abs=1e-6)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp"])
def test_a_picture_keeps_its_dpi(suffix, tmp_path):
    pr.render(pr.Mesh(pr.shapes.box()), width=30, height=20).save(tmp_path / f"a.{suffix}", dpi=300)
    with Image.open(tmp_path / f"a.{suffix}") as image:
        assert tuple(map(float, image.info["dpi"])) == pytest.approx((300, 300), abs=0.02)
