"""Coverage and its gradient, against areas from geometry and against finite differences."""

import pytest
import torch

import pyraster as pr
import pyraster.compat.nvdiffrast.torch as dr
import torch_reference as reference

CONTEXT = dr.RasterizeCudaContext()


def triangles(*rows):
    return torch.tensor(rows, dtype=torch.int32)


def flat(xy, z=0.0, w=1.0):
    ones = torch.ones_like(xy[:, :1])
    return (torch.cat([xy, z * ones, ones], -1) * w)[None]


def coverage(pos, tri, size, chosen=None, **options):
    """Of all triangles, or of the first `chosen`."""
    rast = dr.rasterize(CONTEXT, pos, tri, size)[0]
    mask = (rast[..., 3:] > 0) & (rast[..., 3:] <= (chosen or len(tri)))
    return dr.antialias(mask.float(), rast, pos, tri, **options)


def area_of(pos, tri, size, chosen=None):
    return coverage(pos, tri, size, chosen).sum() * 4 / (size[0] * size[1])


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("edge", [3.1, 3.49, 3.8, 4.0])
def test_a_straight_edge_gets_its_exact_coverage(axis, side, edge):
    at = edge / 4 - 1
    corners = torch.tensor([[at, -9], [at, 9], [at + 9 * side, 0]])
    found = coverage(flat(corners.roll(axis, 1)), triangles((0, 1, 2)), (8, 8))[0, ..., 0]
    before = (edge - torch.arange(8)).clamp(0, 1).expand(8, 8)
    torch.testing.assert_close(found.T if axis else found, 1 - before if side > 0 else before)


@pytest.mark.parametrize("size", [(256, 256), (200, 500)])
@pytest.mark.parametrize("w", [(1, 1, 1, 1, 1), (0.5, 2, 1, 3, 1.5)])
def test_a_polygons_area_has_its_analytic_gradient(size, w):
    corners = torch.tensor([[-0.7, -0.6], [0.5, -0.8], [0.83, 0.2], [0.1, 0.77], [-0.8, 0.41]])
    pos = flat(corners, w=torch.tensor(w)[:, None]).requires_grad_()
    x, y = (pos[0, :, :2] / pos[0, :, 3:]).T
    expected = (x * y.roll(-1) - y * x.roll(-1)).sum() / 2
    found = area_of(pos, triangles((0, 1, 2), (0, 3, 2), (0, 3, 4)), size)  # the middle one is wound the other way
    assert found.item() == pytest.approx(expected.item(), rel=2e-4)
    [gradient], [expected_gradient] = (torch.autograd.grad(each, pos) for each in (found, expected))
    # An edge is sampled once a pixel, and the shortest spans 70 pixels.
    assert (gradient - expected_gradient).abs().max() < expected_gradient.abs().max() / 70


@pytest.mark.parametrize("segments", [64, 400])
@pytest.mark.parametrize("in_front_of_a_wall", [False, True])
def test_a_spheres_area_has_its_analytic_gradient_however_fine_the_mesh(segments, in_front_of_a_wall):
    points, tri = reference.welded(pr.shapes.sphere(1, segments, segments // 2))
    radius, eye, chosen = torch.tensor(0.9, requires_grad=True), (0.4, 1.5, 3.2), len(tri)
    pos = reference.in_clip_space(radius * points, eye)[None]
    if in_front_of_a_wall:
        pos = torch.cat([pos, flat(torch.tensor([[-5.0, -2], [5, -2], [0, 5]]), z=0.999)], 1)
        tri = torch.cat([tri, triangles((0, 1, 2)) + len(points)])
    distance, focal = torch.tensor(eye).norm(), 1 / torch.tensor(torch.pi / 8).tan()
    expected = torch.pi * focal**2 * radius**2 / (distance**2 - radius**2)
    found = area_of(pos, tri, (128, 128), chosen)
    assert found.item() == pytest.approx(expected.item(), rel=5e-3)  # 64 segments lose (pi / 64)^2 of the area
    [gradient], [expected_gradient] = (torch.autograd.grad(each, radius) for each in (found, expected))
    assert gradient.item() == pytest.approx(expected_gradient.item(), rel=0.02)  # 4 of about 250 crossings


def test_only_silhouettes_are_blended():
    points, tri = reference.welded(pr.shapes.sphere(1, 24, 12))
    pos = reference.in_clip_space(points)[None]
    rast = dr.rasterize(CONTEXT, pos, tri, (96, 96))[0]
    color = reference.noise(1, 96, 96, 3)
    changed = (dr.antialias(color, rast, pos, tri) != color).any(-1)
    covered = (rast[..., 3] > 0).float()
    on_rim = torch.max_pool2d(covered, 3, 1, 1) + torch.max_pool2d(-covered, 3, 1, 1) > 0
    assert changed.sum() > 150 and not (changed & ~on_rim).any()


def test_a_hidden_edge_is_left_alone():
    pos = flat(torch.tensor([[-0.7, -0.6], [0.5, -0.8], [0.1, 0.77]]), z=0.5)
    wall = flat(torch.tensor([[-2.0, -2], [2, -2], [2, 2], [-2, 2]]))
    pos, tri = torch.cat([pos, wall], 1), triangles((0, 1, 2), (3, 4, 5), (3, 5, 6))
    color = reference.noise(1, 40, 40, 2)
    assert torch.equal(dr.antialias(color, dr.rasterize(CONTEXT, pos, tri, (40, 40))[0], pos, tri), color)


def test_an_edge_that_passes_behind_the_eye():
    """A floor's right-hand edge is the ray from the image's centre through (0.3, -1)."""
    pos = torch.tensor([[[0.3, -1, -3, -1], [0.3, -1, 998, 1000], [-5000, -1, -3, -1]]])
    found = coverage(pos, triangles((0, 1, 2)), (64, 64))[0, :24, :, 0].sum(-1)
    y = (2 * torch.arange(24) + 1) / 64 - 1
    torch.testing.assert_close(found, (1 - 0.3 * y) * 32)


@pytest.mark.parametrize("mode", ["instanced", "range"])
def test_the_gradients_are_those_of_finite_differences(mode):
    pos, tri = reference.soup(6, images=2, size=0.9)
    pos, ranges = (pos, None) if mode == "instanced" else (pos[0], triangles((0, 6), (2, 3)))
    rast = dr.rasterize(CONTEXT, pos, tri, (24, 31), ranges)[0]
    color, weights = reference.noise(2, 24, 31, 5), reference.noise(2, 24, 31, 5, seed=1).double()

    def loss(color, pos):
        return (dr.antialias(color, rast, pos, tri) * weights).sum()

    grad_color, grad_pos = torch.autograd.grad(loss(color.requires_grad_(), pos.requires_grad_()), (color, pos))
    other = reference.noise(2, 24, 31, 5, seed=2)  # the output is linear in the colours
    assert (grad_color * other).sum().item() == pytest.approx(loss(other, pos).item(), abs=1e-4)

    steps = torch.eye(pos.numel()).reshape(-1, *pos.shape) * 2**-14
    centre = loss(color, pos).item()
    slopes = torch.tensor(
        [[(loss(color, pos + s * step).item() - centre) * s * 2**14 for s in (-1, 1)] for step in steps]
    )
    # Where a crossing passes a pixel's centre or border, the two sides differ, and the gradient is that of one.
    errors = (slopes - grad_pos.reshape(-1, 1)).abs().amin(-1)
    assert grad_pos.abs().max() > 10 and errors.max() < 2e-3 * grad_pos.abs().max()


def test_the_boost_and_the_topology():
    points, tri = reference.welded(pr.shapes.torus())
    pos = reference.in_clip_space(points)[None].requires_grad_()
    [plain] = torch.autograd.grad(coverage(pos, tri, (64, 64)).sum(), pos)
    options = {"topology_hash": dr.antialias_construct_topology_hash(tri), "pos_gradient_boost": 4}
    assert plain.any() and torch.equal(
        torch.autograd.grad(coverage(pos, tri, (64, 64), **options).sum(), pos)[0], 4 * plain
    )
    with pytest.raises(ValueError, match="made from other triangles"):
        coverage(pos, tri.flip(0), (64, 64), **options)


def test_triangles_that_change_in_place_get_a_new_topology():
    points, tri = reference.welded(pr.shapes.torus())
    pos = reference.in_clip_space(points)[None]
    before = coverage(pos, tri, (64, 64))
    tri[:] = tri.flip(0)
    torch.testing.assert_close(coverage(pos, tri, (64, 64)), before)
