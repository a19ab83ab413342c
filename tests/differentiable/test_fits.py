"""The three examples of fitting converge."""

import runpy
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "examples" / "fitting"


def errors_of(name):
    return runpy.run_path(FOLDER / f"{name}.py")["run"]()[1:]


def test_a_pose():
    degrees, distance = errors_of("fit_pose")
    assert degrees < 1 and distance < 0.015  # each is about a pixel at the outline


def test_a_shape():
    [overlap] = errors_of("fit_shape")
    assert overlap > 0.98  # a quarter of a pixel all round the outline


def test_a_texture():
    [error] = errors_of("fit_texture")
    assert error < 0.02  # 5 levels of 255, where the start is off by 50
