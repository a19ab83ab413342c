import runpy
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr


@pytest.fixture
def mistakes():
    return runpy.run_path(str(Path(__file__).parents[2] / "examples" / "classic_mistakes.py"))["MISTAKES"]


def test_each_mistake_shows_in_its_picture(mistakes):
    for mistake in mistakes:
        wrong, right = (pr.render(*mistake(each), 200, 160, depth_bits=24).color for each in (True, False))
        assert (abs(wrong.astype(int) - right).max(-1) > 30).sum() > 300, mistake.__name__


def test_the_wrong_matrix_order_orbits(mistakes):
    wrong, right = (mistakes[0](each)[0].find("plank").world_position for each in (True, False))
    assert right.tolist() == [0.9, 0, 0]
    assert wrong == pytest.approx(0.9 * np.sqrt(0.5) * np.array([-1, 0, 0.5]))


def test_each_mistake_is_named_and_mended(mistakes):
    codes = "sheared", "depth-test-off", "ignores-camera", "depth-precision", "inside-out"
    for mistake, code in zip(mistakes, codes, strict=True):
        assert [finding.code for finding in pr.diagnose(*mistake(True), 200, 160, depth_bits=24)] == [code]
        assert pr.diagnose(*mistake(False), 200, 160, depth_bits=24) == []
