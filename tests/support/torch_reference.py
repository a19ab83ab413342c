"""The differentiable operations in plain PyTorch and float64, written for clarity, and scenes to try them on."""

import itertools

import numpy as np
import torch

import pyraster as pr

# OpenGL 4.6, table 8.19: each face's s axis, t axis and normal.
CUBE_AXES = torch.tensor(
    [
        [(0, 0, -1), (0, -1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
    ],
    dtype=torch.float64,
)


def noise(*shape, seed=0, low=-1.0, high=1.0):
    return torch.from_numpy(np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(np.float32))


def soup(count, images=1, size=0.5, seed=0):
    """Triangles that share no vertices, with strong perspective. All are between the near and far planes."""
    centres = noise(images, count, 1, 3, seed=seed) * torch.tensor([1, 1, 0.6])
    points = centres + noise(images, count, 3, 3, seed=seed + 1) * torch.tensor([size, size, 0.3])
    w = noise(images, count, 3, 1, seed=seed + 2, low=0.5, high=3)
    pos = torch.cat([points * w, w], -1).reshape(images, -1, 4)
    return pos, torch.arange(3 * count, dtype=torch.int32).reshape(-1, 3)


def welded(geometry):
    """Positions and triangles, with the copies of a vertex along seams made one."""
    positions, rows = np.unique(geometry.positions.round(5) + 0.0, axis=0, return_inverse=True)
    return torch.tensor(positions).float(), torch.tensor(rows.reshape(-1)[geometry.indices], dtype=torch.int32)


def in_clip_space(points, eye=(0.4, 1.5, 3.2), aspect=1.0):
    camera = pr.PerspectiveCamera(45, near=0.1, far=20, position=eye).look_at((0, 0, 0))
    matrix = torch.tensor(camera.projection_matrix(aspect) @ camera.view_matrix, dtype=points.dtype)
    return torch.cat([points, torch.ones_like(points[..., :1])], -1) @ matrix.T


def pixel_centres(height, width):
    x, y = ((2 * torch.arange(size, dtype=torch.float64) + 1) / size - 1 for size in (width, height))
    return torch.stack([x.expand(height, width), y[:, None].expand(height, width), torch.ones(height, width)], -1)


def layers(pos, tri, height, width):
    """For one image, by pixel and triangle: z/w, or infinity; and the distance in pixels to the outline."""
    corners = pos.double()[tri.long()]
    inverse = torch.linalg.inv(corners[..., [0, 1, 3]].mT)
    weights = torch.einsum("tij,hwj->hwti", inverse, pixel_centres(height, width))  # each divided by w
    depth = (weights * corners[..., 2]).sum(-1)
    per_pixel = torch.tensor([2 / width, 2 / height])
    distances = weights / (inverse[..., :2] * per_pixel).norm(dim=-1)
    depth_slope = ((inverse[..., :2] * corners[..., 2:3]).sum(-2) * per_pixel).norm(dim=-1)
    inside_by = torch.minimum(distances.amin(-1), (1 - depth.abs()) / depth_slope)
    return torch.where(inside_by >= 0, depth, torch.inf), inside_by.abs()


def barycentrics(pos, tri, names):
    """The u and v of `rast`, and `rast_db`, for the triangles that `names`, (B, H, W), gives."""
    images, height, width = names.shape
    rows = tri.long()[(names.long() - 1).clamp(min=0)]
    corners = pos.expand(images, -1, -1)[torch.arange(images)[:, None, None, None], rows]
    inverse = torch.linalg.inv(corners[..., [0, 1, 3]].mT)
    weights = (inverse @ pixel_centres(height, width)[..., None])[..., 0]
    total = weights.sum(-1, keepdim=True)
    steps = inverse[..., :2] * torch.tensor([2 / width, 2 / height], dtype=torch.float64)
    slopes = (steps - (weights / total)[..., None] * steps.sum(-2, keepdim=True)) / total[..., None]
    covered = (names > 0)[..., None]
    return (weights / total)[..., :2] * covered, slopes[..., :2, :].flatten(-2) * covered


def interpolate(attr, rast, tri, rast_db, channels):
    rows = tri.long()[(rast[..., 3].long() - 1).clamp(min=0)]
    a, b, c = attr.expand(len(rast), -1, -1)[torch.arange(len(rast))[:, None, None, None], rows].unbind(-2)
    u, v, covered = rast[..., :1], rast[..., 1:2], rast[..., 3:] > 0
    slopes = (a - c)[..., None] * rast_db[..., None, :2] + (b - c)[..., None] * rast_db[..., None, 2:]
    return (u * a + v * b + (1 - u - v) * c) * covered, slopes[..., channels, :].flatten(-2) * covered


def pyramid(tex, most=99):
    levels = [tex]
    while len(levels) <= most and levels[-1].shape[-3:-1] != (1, 1):
        level = levels[-1]
        for axis in (-3, -2):
            if level.shape[axis] > 1:
                level = level.unflatten(axis, (-1, 2)).mean(axis)
        levels.append(level)
    return levels


def bordered_faces(level):
    """Gives each face a border of the nearest texels on other faces. A corner is the mean of its three neighbours."""
    size = level.shape[2]
    steps = (2 * torch.arange(-1, size + 1, dtype=torch.float64) + 1) / size - 1
    s, t, normal = (CUBE_AXES[:, None, None, axis] for axis in range(3))
    centres = normal + steps[:, None] * s + steps[:, None, None] * t
    faces = []
    for face in range(6):
        distances = torch.cdist(centres[face].reshape(-1, 3), centres[:, 1:-1, 1:-1].reshape(-1, 3))
        distances[:, face * size**2 : (face + 1) * size**2] = torch.inf
        bordered = level.flatten(1, 3)[:, distances.argmin(1)].unflatten(1, (size + 2, size + 2)).clone()
        bordered[:, 1:-1, 1:-1] = level[:, face]
        for (y, next_y), (x, next_x) in itertools.product([(0, 1), (-1, -2)], repeat=2):
            bordered[:, y, x] = (bordered[:, next_y, x] + bordered[:, y, next_x] + bordered[:, next_y, next_x]) / 3
        faces.append(bordered)
    return torch.stack(faces, 1)


def on_cube(direction):
    face = torch.einsum("fj,...j->...f", CUBE_AXES[:, 2], direction).argmax(-1)
    local = (CUBE_AXES[face] @ direction[..., None])[..., 0]
    return face, local[..., :2] / local[..., 2:] / 2 + 0.5


def read_level(level, face, uv, boundary, is_nearest):
    height, width = level.shape[-3:-1]
    size, image = torch.tensor([width, height]), torch.arange(len(uv))[:, None, None] % len(level)
    faces = bordered_faces(level) if boundary == "cube" else level[:, None]

    def texel(place):
        if boundary == "cube":
            return faces[image, face, place[..., 1] + 1, place[..., 0] + 1]
        inside = place % size if boundary == "wrap" else torch.minimum(place.clamp(min=0), size - 1)
        value = faces[image, 0, inside[..., 1], inside[..., 0]]
        return value * (place == inside).all(-1, keepdim=True) if boundary == "zero" else value

    if is_nearest:
        return texel((uv * size).floor().long()) + 0 * uv.sum(-1, keepdim=True)
    place = uv * size - 0.5
    corners = [place.floor().long() + torch.tensor(step) for step in itertools.product((0, 1), repeat=2)]
    return sum(texel(corner) * (1 - (place - corner).abs()).prod(-1, keepdim=True) for corner in corners)


def texture(levels, uv, uv_da, bias, filter_mode, boundary):
    face, level = None, torch.zeros(uv.shape[:3], dtype=torch.float64) if bias is None else bias
    slopes = None if uv_da is None else uv_da.unflatten(-1, (-1, 2))
    if boundary == "cube":
        if slopes is not None:
            along = [torch.func.jvp(lambda each: on_cube(each)[1], (uv,), (step,))[1] for step in slopes.unbind(-1)]
            slopes = torch.stack(along, -1)
        face, uv = on_cube(uv)
    if "mipmap" not in filter_mode:
        return read_level(levels[0], face, uv, boundary, filter_mode == "nearest")
    if slopes is not None:
        size = torch.tensor([[levels[0].shape[-2]], [levels[0].shape[-3]]])
        level = level + torch.linalg.svdvals(slopes * size)[..., 0].log2()
    level = level.clamp(0, len(levels) - 1)[..., None]
    if filter_mode == "linear-mipmap-nearest":
        level = level.round()
    return sum(
        (1 - (level - number).abs()).clamp(min=0) * read_level(each, face, uv, boundary, False)
        for number, each in enumerate(levels)
    )


def assert_agree(ours, theirs, inputs, tolerance):
    """Compares the outputs of two functions, and their gradients. `tolerance` is a share of each array's largest."""
    results = []
    for function, dtype in (ours, torch.float32), (theirs, torch.float64):
        leaves = [each.detach().to(dtype).requires_grad_() for each in inputs]
        outputs = function(*leaves)
        loss = sum((out * noise(*out.shape, seed=number)).sum() for number, out in enumerate(outputs))
        results.append([*outputs, *torch.autograd.grad(loss, leaves, allow_unused=True, materialize_grads=True)])
    for number, (found, expected) in enumerate(zip(*results, strict=True)):
        assert found.shape == expected.shape
        if expected.numel():
            error, largest = (found - expected).abs().max().item(), expected.abs().max().item()
            assert error <= tolerance * largest, f"array {number} is off by {error}, and its largest is {largest}"
