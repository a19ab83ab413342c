"""Interpolation and its gradients, against plain PyTorch in float64."""

import pytest
import torch

import pyraster.compat.nvdiffrast.torch as dr
import torch_reference as reference

TOLERANCE = 1e-5  # float32's 6e-8, over sums of some thousands of terms


def rasterized():
    pos, tri = reference.soup(25, images=3)
    shared = torch.randint(40, (25, 3), dtype=torch.int32, generator=torch.Generator().manual_seed(0))
    return *dr.rasterize(dr.RasterizeCudaContext(), pos, tri, (67, 93)), shared


@pytest.mark.parametrize("tables", [(3,), (1,), ()])
@pytest.mark.parametrize(
    ("channels", "diff_attrs"),
    [(1, "all"), (2, "all"), (3, None), (3, [2, 0, 2]), (4, [-1]), (7, []), (70, "all")],
)
def test_values_derivatives_and_gradients(tables, channels, diff_attrs):
    rast, rast_db, tri = rasterized()
    chosen = list(range(channels)) if diff_attrs == "all" else diff_attrs or []
    reference.assert_agree(
        lambda attr, rast, rast_db: dr.interpolate(attr, rast, tri, rast_db, diff_attrs),
        lambda attr, rast, rast_db: reference.interpolate(attr, rast, tri, rast_db, chosen),
        [reference.noise(*tables, 40, channels), rast, rast_db],
        TOLERANCE,
    )


@pytest.mark.parametrize("output", [0, 1])
def test_one_output_alone_has_a_gradient(output):
    rast, rast_db, tri = rasterized()
    reference.assert_agree(
        lambda attr, rast, rast_db: [dr.interpolate(attr, rast, tri, rast_db, "all")[output]],
        lambda attr, rast, rast_db: [reference.interpolate(attr, rast, tri, rast_db, [0, 1])[output]],
        [reference.noise(40, 2), rast, rast_db],
        TOLERANCE,
    )


def test_a_constant_stays_exact():
    rast, _, tri = rasterized()
    assert torch.equal(dr.interpolate(torch.ones(40, 1), rast, tri)[0], (rast[..., 3:] > 0).float())
