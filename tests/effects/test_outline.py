import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage

import pyraster as pr
from pixel_views import scene_of

WHITE = pr.UnlitMaterial()
FRONT = pr.OrthographicCamera(140, position=(0, 0, 200))  # a unit is a pixel


def card(width, height, **options):
    return pr.Mesh(pr.shapes.plane(width, height), WHITE, **options)


def inked(scene, camera=FRONT, width=1, size=(150, 140), **options):
    color = pr.render(scene, camera, *size, effects=[pr.effects.Outline("red", width)], **options).color
    return (color == (255, 0, 0, 255)).all(-1)


def border(left, top, right, bottom):
    mask = np.zeros((140, 150), bool)
    mask[top:bottom, left:right] = True
    return mask & ~ndimage.binary_erosion(mask)


def test_a_line_of_one_pixel_lies_on_the_nearer_surface_across_the_tiles_borders():
    back, front = card(106, 116, instance_id=2), card(22, 12, position=(0, 0, 50), instance_id=1)
    assert_array_equal(inked(scene_of(back, front)), border(22, 12, 128, 128) | border(64, 64, 86, 76))


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7, 12])
def test_a_line_is_as_wide_as_asked(width):
    lines = inked(card(60, 60), width=width)
    for across, edge in (lines[70, :75], 45), (lines[:70, 75], 40):
        assert np.flatnonzero(across).tolist() == list(range(edge - width // 2, edge - width // 2 + width))


def test_objects_that_touch_get_one_line_unless_they_share_an_id():
    halves = [card(200, 200, position=(x, 0, 0)) for x in (-100, 100)]
    group = scene_of(*halves)
    assert_array_equal(np.nonzero(inked(group))[1], [75] * 140)
    group.instance_id = 5
    assert not inked(group).any()


@pytest.mark.parametrize("camera", [pr.PerspectiveCamera(50), pr.OrthographicCamera(3)], ids=lambda c: type(c).__name__)
@pytest.mark.parametrize("scale", [1e-2, 1, 1e4])
def test_one_object_hiding_itself_has_a_silhouette_but_creases_and_slopes_have_none(camera, scale):
    scene = pr.Scene(scale=scale, instance_id=1)
    scene.add(pr.Mesh(pr.shapes.box(1.2), WHITE, rotation=(0.3, 0.4, 0.1, 1)))
    scene.add(pr.Mesh(pr.shapes.plane(99, 99), WHITE, position=(0, 0, -5), rotation=(-0.3, 0.1, 0, 1)))
    camera.position = (0, 0, 3 * scale)
    if isinstance(camera, pr.OrthographicCamera):
        camera.view_height = 3 * scale
    box = pr.render(scene.children[0], camera, 150, 140, outputs="depth").depth > 0
    assert_array_equal(inked(scene, camera), box & ~ndimage.binary_erosion(box))


def test_a_translucent_line_is_blended_in_linear_light():
    effects = [pr.effects.Outline((0, 0, 0, 0.5), 2)]
    color = pr.render(card(60, 60), FRONT, 150, 140, effects=effects).color
    assert color[70, 43:47].tolist() == [[0] * 4, [0, 0, 0, 128], [188, 188, 188, 255], [255] * 4]


def test_effects_run_in_order_and_leave_all_else_alone(each_isa):
    scene, outputs = scene_of(pr.Mesh(pr.shapes.torus()), card(1, 3)), ("color", "linear", "normal")
    effects = [pr.effects.Outline("blue", 5), pr.effects.Outline("red")]
    plain = pr.render(scene, None, 131, 67, outputs=outputs)
    frames = each_isa(
        lambda: [pr.render(scene, None, 131, 67, outputs=outputs, effects=effects, threads=n) for n in (1, 3)]
    )
    frame = frames[0][0]
    assert len({each.color.tobytes() for pair in frames for each in pair}) == 1
    assert frame.outputs == outputs and frame.nodes == {}
    assert_array_equal(frame.linear, plain.linear)
    assert_array_equal(frame.normal, plain.normal)
    assert {*map(tuple, frame.color[(frame.color != plain.color).any(-1)])} == {(0, 0, 255, 255), (255, 0, 0, 255)}
    assert_array_equal(pr.render_batch(scene, None, 131, 67, effects=effects).color[0], frame.color)


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (3, 2)])
def test_any_size(size):
    assert not inked(card(1e4, 1e4), size=size, width=9).any()


def test_mistakes_are_named():
    for effects, message in ([pr.effects.Outline], r"call it, as in Outline\(\)"), (["outline"], "pyraster.effects"):
        with pytest.raises(TypeError, match=message):
            pr.render(card(1, 1), effects=effects)
    for width in 0, -1, 1000, float("nan"):
        with pytest.raises(ValueError, match="width"):
            pr.effects.Outline(width=width)
