import io
import pickle

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from pyraster.rendering import attachments

OUTPUTS = [name for name in attachments.OUTPUTS if name != "flow"]  # which needs a second moment


def card(width, height, x=0, y=0, z=0, color="red", opacity=1, **options):
    material = pr.UnlitMaterial(color, opacity=opacity)
    return pr.Mesh(pr.shapes.plane(width, height), material, position=(x, y, z), **options)


def draw(*nodes, outputs=OUTPUTS):
    """One unit is one pixel of a 20x10 frame, and z = 0 is at depth 5."""
    scene = pr.Scene()
    for node in nodes:
        scene.add(node)
    return pr.render(scene, pr.OrthographicCamera(10, position=(0, 0, 5)), 20, 10, outputs=outputs)


def test_boxes_and_counts_are_of_what_shows():
    back, front = card(8, 4, instance_id=30000), card(2, 20, z=1)
    found = draw(back, front, card(1, 1, x=99), card(2, 2, x=9, y=-4)).instances()
    assert found[30000] == (30000, back, (6, 3, 8, 4), 24)
    assert found[1] == (1, front, (9, 0, 2, 10), 20)
    assert found[3].box == (18, 8, 2, 2) and len(found) == 3
    assert draw().instances() == {}


def test_free_ids_skip_given_ones_and_count_hidden_meshes():
    hidden, named, last = card(2, 2), card(2, 2, x=4, instance_id=2), card(2, 2, x=-4)
    hidden.visible = False
    frame = draw(hidden, named, last)
    assert frame.nodes == {1: hidden, 2: named, 3: last}
    assert np.unique(frame.instance).tolist() == [0, 2, 3]


@pytest.mark.parametrize("source", [("depth",), ("position",), ("position", "depth")])
def test_a_point_cloud_lies_on_the_surface(source):
    cloud = draw(card(2, 2, z=1, color="#c88040"), outputs=("color", *source)).point_cloud()
    assert np.allclose(cloud.positions, [[-0.5, 0.5, 1], [0.5, 0.5, 1], [-0.5, -0.5, 1], [0.5, -0.5, 1]], atol=1e-5)
    assert cloud.colors.tolist() == [[200, 128, 64]] * 4


def test_a_point_cloud_keeps_the_camera_that_drew_it():
    camera = pr.CalibratedCamera(
        [[30, 0, 9], [0, 25, 6], [0, 0, 1]], 20, 12, R=(0.3, 0, 0), t=(0, 0, 3), distortion=(-0.2, 0, 0, 0)
    )
    frame = pr.render(card(50, 50), camera, outputs="depth")
    camera.position = (9, 9, 9)
    for each in (frame, pickle.loads(pickle.dumps(frame))):
        cloud = each.point_cloud()
        assert len(cloud.positions) == 240 and np.abs(cloud.positions[:, 2]).max() < 1e-3 and cloud.colors is None


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_preview_is_transparent_where_nothing_is(output):
    frame = draw(card(8, 4))
    assert np.array_equal(frame.preview(output)[..., 3] == 255, frame.instance > 0)
    assert not draw().preview(output).any()


def test_false_colors():
    frame = draw(card(4, 4, x=-4, z=1), card(4, 4, x=4))
    assert frame.preview("normal")[5, 6].tolist() == [128, 128, 255, 255]
    assert frame.preview("depth")[5, 6].sum() > frame.preview("depth")[5, 14].sum()
    assert len(np.unique(frame.preview("instance").reshape(-1, 4), axis=0)) == 3
    assert np.array_equal(frame.preview("linear"), frame.color)


def test_over_blends_in_linear_light():
    photograph = np.full((10, 20, 3), (0, 255, 7), np.uint8)
    for mixed in (draw(card(2, 2)).over(photograph, 0.5), draw(card(2, 2, opacity=0.5)).over(photograph)):
        assert np.abs(mixed[5, 10, :2] - 187.5).max() < 1  # sRGB of 0.5
        assert mixed[0, 0].tolist() == [0, 255, 7]
    assert draw(card(2, 2)).over(Image.new("RGBA", (20, 10)), 0.5)[5, 10].tolist() == [255, 0, 0, 128]
    with pytest.raises(ValueError, match="20x10, got 10x20"):
        draw().over(np.zeros((20, 10, 3), np.uint8))


def test_a_notebook_gets_the_picture():
    frame = draw(card(2, 2))
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame.color)


def test_a_missing_output_says_how_to_get_it():
    frame = draw(outputs="color")
    assert frame and not hasattr(frame, "depth")
    with pytest.raises(AttributeError, match=r"outputs=\('color', 'depth'\)"):
        _ = frame.depth
    with pytest.raises(ValueError, match=r"outputs=\('color', 'instance'\)"):
        frame.instances()
    with pytest.raises(TypeError, match=r"frame\.color"):
        _color, _depth = frame


def test_large_frames_reuse_only_memory_that_was_dropped():
    def large(color):
        return pr.render(card(1, 1, color=color), width=1200, height=1000, outputs="linear").linear

    row = large("red")[500].view(np.int32)
    expected, second = row.copy(), large("lime")
    address, green = second.ctypes.data, second.copy()
    second.fill(7)
    del second
    third = large("lime")
    assert third.ctypes.data == address and third.flags.carray
    assert np.array_equal(third, green) and np.array_equal(row, expected)


@pytest.mark.parametrize("options", [{"samples": True}, {"width": 8.0}, {"width": [8]}, {"exposure": np.ones(1)}])
def test_an_argument_is_refused_though_an_equal_one_passed_before(options):
    usual = {"width": 8, "height": 8, "samples": 1, "exposure": 1}
    pr.render(pr.Scene(), **usual)
    with pytest.raises(TypeError, match=f"{next(iter(options))} must be"):
        pr.render(pr.Scene(), **usual | options)
