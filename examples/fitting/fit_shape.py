"""Bends a sphere until its silhouettes are an object's, from twelve sides."""

import numpy as np
import torch
from PIL import Image

import pyraster as pr
import pyraster.compat.nvdiffrast.torch as dr

SIZE, VIEWS, STEPS = 96, 12, 120


def snowman():
    scene = pr.Scene()
    scene.add(pr.Mesh(pr.shapes.sphere(0.62), position=(0, -0.35, 0)))
    scene.add(pr.Mesh(pr.shapes.sphere(0.42), position=(0, 0.5, 0)))
    scene.add(pr.Mesh(pr.shapes.capsule(0.17, 1.5), position=(0, 0, 0), rotation=(0, 0, 1, 1)))
    return scene


def cameras():
    """Spread evenly over a sphere, along a spiral."""
    for number in range(VIEWS):
        height, angle = (2 * number + 1) / VIEWS - 1, 2.4 * number
        direction = np.array([np.sin(angle), height / np.sqrt(1 - height**2), np.cos(angle)])
        yield pr.PerspectiveCamera(35, position=4 * direction / np.linalg.norm(direction)).look_at((0, 0, 0))


def closed_sphere():
    """`antialias` takes a seam for a silhouette, so the copies of a vertex along it are merged."""
    ball = pr.shapes.sphere(0.7, 40, 28)
    points, rows = np.unique(ball.positions.round(6) + 0.0, axis=0, return_inverse=True)
    return torch.tensor(points, dtype=torch.float32), torch.tensor(rows.ravel()[ball.indices], dtype=torch.int32)


def smoothing_matrix(tri, count):
    """Steps that pass through it stay smooth (Nicolet and others 2021, "Large steps in inverse rendering")."""
    adjacency = torch.zeros(count, count)
    adjacency[tri.long(), tri.roll(1, 1).long()] = 1
    return torch.linalg.inv(torch.eye(count) + 6 * (adjacency.sum(1).diag() - adjacency))


def run():
    """Returns pictures of the object, the sphere and the result, and the silhouettes' intersection over union."""
    scene, views, context = snowman(), list(cameras()), dr.RasterizeCudaContext()
    masks = np.stack([pr.render(scene, camera, SIZE, SIZE, samples=16).color[::-1, :, 3:] for camera in views])
    targets = torch.tensor(masks) / 255
    to_clip = torch.tensor(np.stack([camera.projection_matrix(1) @ camera.view_matrix for camera in views])).float()
    sphere, tri = closed_sphere()
    smoothing, offsets = smoothing_matrix(tri, len(sphere)), torch.zeros_like(sphere, requires_grad=True)

    optimizer = torch.optim.Adam([offsets], 0.04)
    for _ in range(STEPS):
        points = sphere + smoothing @ offsets
        pos = points @ to_clip[:, :, :3].mT + to_clip[:, None, :, 3]
        rast, _ = dr.rasterize(context, pos, tri, (SIZE, SIZE))
        coverage = dr.antialias((rast[..., 3:] > 0).float(), rast, pos, tri)
        optimizer.zero_grad()
        (coverage - targets).square().mean().backward()
        optimizer.step()

    shapes = [pr.Mesh(pr.Geometry(each.detach().numpy(), tri.numpy(), normals="smooth")) for each in (sphere, points)]
    camera = pr.PerspectiveCamera(35, position=(1.2, 0.8, 3.6)).look_at((0, 0, 0))
    pictures = [pr.render(each, camera, 192, 192, samples=4, background="white").color for each in (scene, *shapes)]
    return pictures, (torch.minimum(coverage, targets).sum() / torch.maximum(coverage, targets).sum()).item()


if __name__ == "__main__":
    pictures, overlap = run()
    print(f"the silhouettes overlap by {overlap:.1%}")
    Image.fromarray(np.hstack(pictures)).save("fit_shape.png")
