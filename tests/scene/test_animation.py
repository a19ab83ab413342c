import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

import pyraster as pr

TIMES = [0.5, 1, 3, 3.25]
MOMENTS = np.linspace(0, 4, 33)
HELD = MOMENTS.clip(TIMES[0], TIMES[-1])


def played(name, values, interpolation):
    node = pr.Transform()
    animation = pr.Animation([pr.Track(node, name, TIMES, values, interpolation)])
    result = []
    for moment in MOMENTS:
        animation.apply(moment)
        result.append(getattr(node, name))
    return np.array(result)


@pytest.mark.parametrize("name", ["position", "scale"])
def test_step_and_linear(name, rng):
    values = rng.normal(size=(4, 3))
    assert_array_equal(played(name, values, "step"), values[np.searchsorted(TIMES, HELD, "right") - 1])
    assert_allclose(played(name, values, "linear").T, [np.interp(MOMENTS, TIMES, column) for column in values.T])


def test_linear_rotation_is_slerp(rng):
    keys = Rotation.from_quat(rng.normal(size=(4, 4)))
    ours = Rotation.from_quat(played("rotation", keys, "linear"))
    assert_allclose(ours.as_matrix(), Slerp(TIMES, keys)(HELD).as_matrix(), atol=1e-14)


@pytest.mark.parametrize(("name", "width"), [("position", 3), ("rotation", 4)])
def test_cubic_is_a_hermite_spline_with_separate_tangents(name, width, rng):
    keys = rng.normal(size=(4, 3, width))
    pieces = [CubicHermiteSpline(TIMES[i : i + 2], keys[i : i + 2, 1], [keys[i, 2], keys[i + 1, 0]]) for i in range(3)]
    expected = np.array([pieces[np.searchsorted(TIMES[1:3], moment)](moment) for moment in HELD])
    if name == "rotation":
        expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert_allclose(played(name, keys, "cubic"), expected, atol=1e-13)


def test_duration_looping_and_pickling():
    node = pr.Transform()
    slide = pr.Track(node, "position", [0, 2], [[0, 0, 0], [4, 0, 0]])
    node, animation = pickle.loads(pickle.dumps((node, pr.Animation([slide, pr.Track(node, "scale", [1], [[3] * 3])]))))
    animation.apply(4.5, loop=True)
    assert (animation.duration, node.position[0], node.scale[0]) == (2, 1, 3)
    assert pr.Animation([]).duration == 0


def test_two_keys_at_one_time_are_a_jump():
    track = pr.Track(pr.Transform(), "position", [0, 1, 1, 2], np.outer([0, 1, 5, 6], [1, 1, 1]))
    assert [track.sample(moment)[0] for moment in (0.5, 1, 1.5)] == [0.5, 5, 5.5]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("colour", [0], [[1, 1, 1]]), "property"),
        (("position", [], []), "times"),
        (("position", [1, 0], np.zeros((2, 3))), "rising"),
        (("position", [0, math.nan], np.zeros((2, 3))), "times"),
        (("position", [0, 1], np.zeros((2, 3)), "cubic"), r"\(2, 3, 3\)"),
        (("rotation", [0], [[0, 0, 0, 0]]), "all zeros"),
        (("scale", [0], [[1, 1, 1]], "bezier"), "interpolation"),
    ],
)
def test_bad_tracks(arguments, words):
    with pytest.raises(ValueError, match=words):
        pr.Track(pr.Transform(), *arguments)


def test_a_whole_turn_between_two_keys_is_pointed_out():
    def track(*degrees):
        keys = [pr.Quaternion.from_axis_angle((0, 1, 0), each, degrees=True) for each in degrees]
        return pr.Track(pr.Transform(name="wheel"), "rotation", range(len(keys)), keys)

    with pytest.warns(pr.PyrasterWarning, match="'wheel'> stands still from 1 to 2 seconds.*0, 120, 240") as caught:
        track(0, 30, 390)
    assert caught[0].filename == __file__
    track(0, 120, 240, 360, 360)  # any warning is an error here
