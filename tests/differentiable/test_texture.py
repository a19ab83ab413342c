"""Texture look-ups and their gradients, against plain PyTorch in float64."""

import pytest
import torch

import pyraster.compat.nvdiffrast.torch as dr
import torch_reference as reference
from torch_reference import noise

FILTERS = "nearest", "linear", "linear-mipmap-nearest", "linear-mipmap-linear"
TOLERANCE = 1e-4  # float32's 6e-8, on coordinates of up to 100 texels, in sums of a few hundred terms
SIZE = 2, 13, 37


def inputs(boundary, textures=2, size=(8, 32), channels=3):
    """The levels range from below the first to past the last."""
    axes = 3 if boundary == "cube" else 2
    tex = noise(textures, 6, size[0], size[0], channels) if axes == 3 else noise(textures, *size, channels)
    uv_da = noise(*SIZE, 2 * axes) * 2 ** noise(*SIZE, 1, low=-6, high=1)
    return tex, noise(*SIZE, axes, low=-1.3, high=2.3 if axes == 2 else 1.3), uv_da, noise(*SIZE)


@pytest.mark.parametrize("boundary", ["wrap", "clamp", "zero", "cube"])
@pytest.mark.parametrize("filter_mode", FILTERS)
@pytest.mark.parametrize(
    "layout", [{}, {"textures": 1, "channels": 1}, {"size": (4, 1), "channels": 4}, {"size": (1, 16), "channels": 10}]
)
def test_every_filter_and_boundary(boundary, filter_mode, layout):
    modes = {"filter_mode": filter_mode, "boundary_mode": boundary}
    reference.assert_agree(
        lambda *each: [dr.texture(*each, **modes)],
        lambda tex, *others: [reference.texture(reference.pyramid(tex), *others, filter_mode, boundary)],
        inputs(boundary, **layout),
        TOLERANCE,
    )


@pytest.mark.parametrize("boundary", ["wrap", "cube"])
@pytest.mark.parametrize("source", ["uv_da", "mip_level_bias"])
def test_either_source_of_a_level_alone_makes_auto_trilinear(boundary, source):
    tex, uv, uv_da, bias = inputs(boundary)

    def expected(tex, uv, given):
        sources = (given, None) if source == "uv_da" else (None, given)
        return [reference.texture(reference.pyramid(tex), uv, *sources, FILTERS[3], boundary)]

    reference.assert_agree(
        lambda tex, uv, given: [dr.texture(tex, uv, **{source: given}, boundary_mode=boundary)],
        expected,
        [tex, uv, uv_da if source == "uv_da" else 3 * bias + 2],
        TOLERANCE,
    )


@pytest.mark.parametrize(("boundary", "padding"), [("clamp", "border"), ("zero", "zeros")])
def test_bilinear_is_grid_sample(boundary, padding):
    def expected(tex, uv):
        found = torch.nn.functional.grid_sample(
            tex.permute(0, 3, 1, 2), 2 * uv - 1, padding_mode=padding, align_corners=False
        )
        return [found.permute(0, 2, 3, 1)]

    reference.assert_agree(
        lambda tex, uv: [dr.texture(tex, uv, boundary_mode=boundary)],
        expected,
        inputs(boundary, size=(7, 11))[:2],
        TOLERANCE,
    )


@pytest.mark.parametrize("boundary", ["clamp", "cube"])
@pytest.mark.parametrize("most", [0, 1, 2, 50])
@pytest.mark.parametrize("limited", ["texture", "texture_construct_mip"])
def test_a_prebuilt_pyramid_passes_its_gradient_to_the_texture(boundary, most, limited):
    def ours(tex, *others):
        mip = dr.texture_construct_mip(tex, None if limited == "texture" else most, cube_mode=boundary == "cube")
        return [dr.texture(tex, *others, mip, "auto", boundary, most if limited == "texture" else None)]

    reference.assert_agree(
        ours,
        lambda tex, *others: [reference.texture(reference.pyramid(tex, most), *others, FILTERS[3], boundary)],
        inputs(boundary),
        TOLERANCE,
    )


def test_levels_of_ones_own_get_their_own_gradients():
    tex, uv, uv_da, _ = inputs("wrap")
    reference.assert_agree(
        lambda *mip: [dr.texture(tex, uv, uv_da, mip=list(mip))],
        lambda *mip: [reference.texture([tex.double(), *mip], uv.double(), uv_da.double(), None, FILTERS[3], "wrap")],
        [noise(2, 4, 16, 3), noise(2, 2, 8, 3)],
        TOLERANCE,
    )


def test_an_odd_side_needs_a_last_level():
    _, uv, uv_da, _ = inputs("wrap")
    with pytest.raises(ValueError, match=r"level 5 is 5x1 texels.*max_mip_level=5"):
        dr.texture(noise(1, 32, 160, 3), uv, uv_da)
    assert dr.texture(noise(1, 32, 160, 3), uv, uv_da, max_mip_level=5).any()


def test_a_cube_map_has_no_seams():
    """Its texels hold their own directions, so a look-up gives about the direction back, and changes smoothly."""
    steps = (2 * torch.arange(16) + 1) / 16 - 1
    s, t, normal = (reference.CUBE_AXES[:, None, None, axis].float() for axis in range(3))
    tex = torch.nn.functional.normalize(normal + steps[:, None] * s + steps[:, None, None] * t, dim=-1)[None]
    angles = torch.linspace(0, 2 * torch.pi, 20000)[:, None]
    ring = angles.cos() * torch.tensor([1, 1, 1]) / 3**0.5 + angles.sin() * torch.tensor([1, -1, 0]) / 2**0.5
    found = dr.texture(tex, ring[None, None], boundary_mode="cube")[0, 0]
    assert (found - ring).abs().max() < 0.02
    assert found.diff(dim=0).abs().max() < 3 * 2 * torch.pi / 20000


@pytest.mark.parametrize("boundary", ["wrap", "clamp", "zero", "cube"])
def test_coordinates_that_mean_nothing_give_zeros_and_no_gradient(boundary):
    tex, uv, uv_da, bias = inputs(boundary)
    uv[0, :, ::3, 0], uv[0, :, 1::3, 1], uv[0, :, 2::3] = torch.nan, torch.inf, 0 if boundary == "cube" else -torch.inf
    leaves = [each.requires_grad_() for each in (tex, uv, uv_da, bias)]
    out = dr.texture(*leaves, boundary_mode=boundary)
    for each in out, *torch.autograd.grad(out.sum(), leaves):
        assert not each[0].any() and each[1].any() and each.isfinite().all()


def test_a_background_that_looks_at_one_place():
    """Its derivatives are zero, whose logarithm must not reach the gradients."""
    tex, uv, uv_da, _ = inputs("wrap")
    uv[:, 2:9], uv_da[:, 2:9] = 0, 0
    out = dr.texture(tex, uv, uv_da.requires_grad_())
    corners = tex[:, [0, 0, -1, -1], [0, -1, 0, -1]].mean(1)
    torch.testing.assert_close(out[:, 2:9], corners[:, None, None].expand(-1, 7, 37, -1))
    assert not torch.autograd.grad(out.sum(), uv_da)[0][:, 2:9].any()


@pytest.mark.parametrize("boundary", ["zero", "cube"])
def test_runs_of_pixels_that_look_at_one_place(boundary):
    """Their gradients are added up before they go to the texture. Rows here are such runs, and some have none."""
    tex, *others = inputs(boundary)
    others = [each[:, :, :1].repeat_interleave(100, 2) for each in others]
    counts = (torch.arange(100) // 20 % 3 > 0)[:, None]
    reference.assert_agree(
        lambda *each: [dr.texture(*each, boundary_mode=boundary) * counts],
        lambda tex, *others: [reference.texture(reference.pyramid(tex), *others, FILTERS[3], boundary) * counts],
        [tex, *others],
        TOLERANCE,
    )
