"""The same input gives the same bytes, however the frame is drawn."""

import numpy as np
import pytest

import pyraster as pr
from kernel_scenes import OUTPUTS, SCENES, digests

pytestmark = pytest.mark.parametrize("make", SCENES)


def test_the_scene_shows_plenty(make):
    color = pr.render(width=203, height=141, **make()).color
    assert len(np.unique(color.view(np.uint32))) > 150


@pytest.mark.parametrize("samples", [1, 4])
def test_on_any_number_of_threads(make, samples):
    arguments = make()
    alone = digests(arguments, samples=samples, threads=1)
    for threads in 2, 3, 16:
        assert digests(arguments, samples=samples, threads=threads) == alone


def test_on_any_instruction_set(make, each_isa):
    def draw():
        arguments = make()  # clusters, mip levels and environments are made by the kernels too
        return [digests(arguments), digests(arguments, ["color"]), digests(arguments, samples=8)]

    baseline, *others = each_isa(draw)
    if not others:
        pytest.skip("this CPU has one instruction set")
    for other in others:
        assert other == baseline


@pytest.mark.parametrize("samples", [1, 4])
def test_whatever_other_outputs_are_asked_for(make, samples):
    arguments = make()
    together = digests(arguments, samples=samples)
    for name in OUTPUTS if samples == 1 else ("color", "linear"):  # without these two, there is one sample
        assert digests(arguments, [name], samples=samples)[name] == together[name], name


def test_the_nearest_surface_at_any_number_of_samples(make):
    arguments = make()
    single, *others = (digests(arguments, samples=samples) for samples in (1, 2, 16))
    for name in ("instance", "triangle", "depth", "position", "normal", "uv", "barycentric"):
        assert [other[name] for other in others] == [single[name]] * 2, name


def test_into_a_used_frame(make):
    arguments = make()
    used = pr.render(pr.Mesh(pr.shapes.box(9)), pr.PerspectiveCamera(), 203, 141, outputs=OUTPUTS)
    assert digests(arguments, out=used) == digests(arguments)
