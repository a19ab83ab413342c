"""Coverage, barycentrics and their gradients, against ray casting in float64."""

import numpy as np
import pytest
import torch

import pyraster as pr
import pyraster.compat.nvdiffrast.torch as dr
import torch_reference as reference

CONTEXT = dr.RasterizeCudaContext()
# Rounding to subpixels moves a corner by up to 1/512 pixel on each axis, and clipping adds corners.
ROUNDING = 1 / 128


def expected_layers(pos, tri, height, width):
    """Each pixel's depths and names from the front, and whether rounding cannot change them."""
    depths, distances = reference.layers(pos, tri, height, width)
    depths, order = depths.sort(-1)
    has_tie = (depths.diff(dim=-1) < 2e-3).any(-1)
    return depths, torch.where(depths.isfinite(), order + 1, 0), (distances.amin(-1) > ROUNDING) & ~has_tie


def through_the_eye(seed):
    """Large triangles that cross the near plane, the far plane and w = 0."""
    points = reference.noise(36, 3, seed=seed) * torch.tensor([6, 6, 25])
    return reference.in_clip_space(points)[None], torch.arange(36, dtype=torch.int32).reshape(-1, 3)


SCENES = {
    "large": lambda seed: reference.soup(12, size=1.2, seed=seed),
    "small": lambda seed: reference.soup(700, size=0.1, seed=seed),
    "clipped": through_the_eye,
}


@pytest.mark.parametrize("seed", [0, 10])
@pytest.mark.parametrize("size", [(64, 64), (75, 131), (1, 900), (300, 3)])
@pytest.mark.parametrize("scene", SCENES)
def test_each_pixel_gets_the_nearest_triangle(scene, size, seed):
    pos, tri = SCENES[scene](seed)
    [rast], [rast_db] = dr.rasterize(CONTEXT, pos, tri, size)
    depths, names, is_sure = expected_layers(pos[0], tri, *size)
    shows = is_sure & (names[..., 0] > 0)
    assert shows.sum() > 10
    assert (rast[..., 3] == names[..., 0])[is_sure].all()
    torch.testing.assert_close(rast[..., 2][shows].double(), depths[..., 0][shows], atol=1e-4, rtol=0)
    assert not rast[rast[..., 3] == 0].any() and not rast_db[rast[..., 3] == 0].any()


def test_the_conventions():
    """Row 0 is at y = -1, and u is the weight of the first corner."""
    pos = torch.tensor([[[-1.0, -1, 0.5, 1], [1, -1, 0.5, 1], [-1, 1, 0.5, 1]]])
    [rast], [rast_db] = dr.rasterize(CONTEXT, pos, torch.tensor([[0, 1, 2]], dtype=torch.int32), [4, 8])
    assert rast[0, 0].tolist() == [1 - 1 / 16 - 1 / 8, 1 / 16, 0.5, 1]
    assert rast_db[0, 0].tolist() == [-1 / 8, -1 / 4, 1 / 8, 0]
    assert rast[3, 7].tolist() == [0, 0, 0, 0]


def test_it_sees_what_the_renderer_sees():
    torus, camera = pr.shapes.torus(), pr.PerspectiveCamera(45, near=0.1, far=20, position=(0.4, 1.5, 3.2))
    frame = pr.render(pr.Mesh(torus), camera.look_at((0, 0, 0)), 200, 150, outputs=("triangle", "barycentric"))
    pos = reference.in_clip_space(torch.tensor(torus.positions).float(), aspect=4 / 3)[None]
    rast = dr.rasterize(CONTEXT, pos, torch.tensor(torus.indices, dtype=torch.int32), (150, 200))[0][0].numpy()[::-1]
    same = rast[..., 3] - 1 == frame.triangle
    assert same.mean() > 0.999
    assert np.median(abs(rast[..., :2] - frame.barycentric[..., :2])[same & (frame.triangle >= 0)]) < 1e-4


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("with_derivatives", [False, True])
def test_barycentrics_and_their_gradients(scene, with_derivatives):
    pos, tri = SCENES[scene](3)
    pos, size = torch.cat([pos, pos * torch.tensor([-1, 0.9, 1, 1])]), (70, 90)
    rast = dr.rasterize(CONTEXT, pos, tri, size)[0]
    is_unclamped = (rast[..., :2].amin(-1) > 0) & (rast[..., :2].sum(-1) < 1 - 1e-6)

    def chosen(weights, slopes):
        return [weights[..., :2] * is_unclamped[..., None], *[slopes] * with_derivatives]

    reference.assert_agree(
        lambda pos: chosen(*dr.rasterize(CONTEXT, pos, tri, size)),
        lambda pos: chosen(*reference.barycentrics(pos, tri, rast[..., 3])),
        [pos],
        2e-3,  # float32's 6e-8, over the thinnest triangles' width of 1e-4 of the image
    )


def test_range_mode_draws_each_range_and_sums_the_gradients():
    [pos], tri = reference.soup(30)
    ranges = torch.tensor([[0, 30], [5, 0], [7, 11], [29, 1]], dtype=torch.int32)
    pos.requires_grad_()
    rast, rast_db = dr.rasterize(CONTEXT, pos, tri, (40, 50), ranges)
    weights = reference.noise(4, 40, 50, 4)
    [together], apart = torch.autograd.grad(((rast + rast_db) * weights).sum(), pos), 0
    for image, (start, count) in enumerate(ranges.tolist()):
        [alone], [alone_db] = dr.rasterize(CONTEXT, pos[None], tri[start : start + count], (40, 50))
        assert torch.equal(rast[image, ..., :3], alone[..., :3]) and torch.equal(rast_db[image], alone_db)
        assert torch.equal(rast[image, ..., 3], (alone[..., 3] + start) * (alone[..., 3] > 0))
        apart += torch.autograd.grad(((alone + alone_db) * weights[image]).sum(), pos)[0]
    torch.testing.assert_close(together, apart, rtol=1e-4, atol=1e-3)


def test_a_batch_that_is_drawn_in_parts():
    pos, tri = reference.soup(20, images=11)
    with dr.DepthPeeler(CONTEXT, pos, tri, (600, 700)) as peeler:
        batches = [peeler.rasterize_next_layer()[0] for _ in range(2)]
    for image in 0, 4, 10:
        with dr.DepthPeeler(CONTEXT, pos[image : image + 1], tri, (600, 700)) as peeler:
            assert all(torch.equal(batch[image], peeler.rasterize_next_layer()[0][0]) for batch in batches)


@pytest.mark.parametrize("scene", SCENES)
def test_peeling_gives_the_layers_in_order_and_then_nothing(scene):
    pos, tri = SCENES[scene](5)
    _, names, is_sure = expected_layers(pos[0], tri, 70, 90)
    deepest = int((names > 0).sum(-1).max())
    assert deepest > 2
    with dr.DepthPeeler(CONTEXT, pos, tri, (70, 90)) as peeler:
        for layer in range(deepest + 1):
            assert (peeler.rasterize_next_layer()[0][0, ..., 3] == names[..., layer])[is_sure].all()
    with pytest.raises(RuntimeError, match="inside `with"):
        peeler.rasterize_next_layer()


def test_a_closed_surface_has_an_even_number_of_layers_and_each_has_a_gradient():
    points, tri = reference.welded(pr.shapes.torus())
    pos = reference.in_clip_space(points)[None].requires_grad_()
    with dr.DepthPeeler(CONTEXT, pos, tri, (128, 128)) as peeler:
        rasts = [peeler.rasterize_next_layer()[0] for _ in range(8)]
    counts = sum((rast[..., 3] > 0).int() for rast in rasts)
    assert (counts == 4).sum() > 50 and not (counts % 2).any()
    assert all(torch.autograd.grad(rast[..., 0].sum(), pos)[0].any() for rast in rasts[:4])


def test_the_first_of_two_equal_triangles_wins():
    pos, tri = reference.soup(3000, size=0.1)
    assert dr.rasterize(CONTEXT, pos, torch.cat([tri, tri]), (100, 100))[0][..., 3].max() <= 3000


def test_depth_and_switched_off_derivatives_pass_no_gradient():
    pos, tri = reference.soup(10)
    pos.requires_grad_()
    rast, rast_db = dr.rasterize(CONTEXT, pos, tri, (32, 32), grad_db=False)
    assert rast_db.any() and not torch.autograd.grad(rast[..., 2:].sum() + rast_db.sum(), pos)[0].any()
    assert dr.rasterize(dr.RasterizeGLContext(output_db=False), pos, tri, (32, 24))[1].shape == (1, 32, 24, 0)
