"""Finds an object's pose in a picture, starting 20 degrees off. The light in the picture is not known."""

import numpy as np
import torch
from PIL import Image

import pyraster as pr
import pyraster.compat.nvdiffrast.torch as dr

SIZE, STEPS = 192, 150
TRUE_POSE = {"position": (0.1, 0, 0), "rotation": pr.Quaternion.from_axis_angle((0.3, 1, 0.2), 0.9)}


def painted_gourd():
    ball = pr.shapes.sphere(1, 64, 48)
    x, y, z = ball.positions.T
    radii = 0.8 + 0.22 * np.sin(4 * y + 1) + 0.12 * np.sin(3 * x) * np.cos(2 * z + 1)
    colors = 0.5 + 0.4 * np.sin(np.column_stack([5 * x + 2 * y, 6 * y - 3 * z + 1, 4 * z + 3 * x + 2]))
    return pr.Geometry(ball.positions * radii[:, None], ball.indices, normals="smooth", colors=colors)


def photograph(scene, camera):
    """With highlights, antialiasing and a sensor's noise, none of which the fit has. In linear light."""
    frame = pr.render(scene, camera, SIZE, SIZE, samples=4, outputs="linear")
    return torch.tensor(frame.linear[..., :3]) + 0.02 * torch.randn(SIZE, SIZE, 3)


def rotation_by(vector):
    """About the vector, by its length in radians."""
    return torch.linalg.matrix_exp(torch.linalg.cross(torch.eye(3), vector.expand(3, 3)))


def fit(mesh, camera, photo):
    """Moves the mesh to where the photo shows it. Returns the first and the last picture of the fit."""
    geometry, context = mesh.geometry, dr.RasterizeCudaContext()
    to_clip, pose, points, normals, colors = (
        torch.tensor(array, dtype=torch.float32)
        for array in (
            camera.projection_matrix(1) @ camera.view_matrix,
            mesh.world_matrix,
            geometry.positions,
            geometry.normals,
            geometry.colors[:, :3],
        )
    )
    tri, background = torch.tensor(geometry.indices, dtype=torch.int32), photo[:8, :8].mean((0, 1))
    turn, shift, light = (torch.zeros(3, requires_grad=True) for _ in range(3))
    ambient = torch.tensor(0.4, requires_grad=True)

    def draw():
        rotation = rotation_by(turn) @ pose[:3, :3]
        pos = ((points @ rotation.T + pose[:3, 3] + shift) @ to_clip[:, :3].T + to_clip[:, 3])[None]
        rast, _ = dr.rasterize(context, pos, tri, (SIZE, SIZE))
        lit = colors * (ambient + normals @ rotation.T @ light)[:, None]
        color = dr.interpolate(lit - background, rast, tri)[0] + background
        return dr.antialias(color, rast, pos, tri)[0].flip(0)  # its first row is the bottom one

    optimizer = torch.optim.Adam([turn, shift, light, ambient], 0.03, betas=(0.8, 0.99))
    schedule, first = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS), draw().detach()
    for _ in range(STEPS):
        optimizer.zero_grad()
        (draw() - photo).square().mean().backward()
        optimizer.step()
        schedule.step()

    with torch.no_grad():
        last = draw()
        mesh.rotation = pr.Quaternion.from_matrix(rotation_by(turn).double().numpy()) * mesh.rotation
        mesh.position = mesh.position + shift.numpy()
    return first, last


def run():
    """Returns the pictures, and how far off the pose is at the end: in degrees, and in units of length."""
    torch.manual_seed(0)
    scene = pr.Scene(background="#c8ccd4")
    mesh = scene.add(pr.Mesh(painted_gourd(), pr.StandardMaterial("white", roughness=0.35, metallic=0), **TRUE_POSE))
    camera = pr.PerspectiveCamera(40, position=(0, 1, 3.8)).look_at((0, 0, 0))
    photo, truth = photograph(scene, camera), mesh.world_matrix.copy()

    mesh.rotation = pr.Quaternion.from_axis_angle((1, -1, 2), np.radians(20)) * mesh.rotation
    mesh.position = (-0.1, 0.1, 0.1)
    pictures = [photo, *fit(mesh, camera, photo)]
    left = mesh.world_matrix @ np.linalg.inv(truth)
    return pictures, np.degrees(np.arccos(min((np.trace(left) - 2) / 2, 1))), np.linalg.norm(left[:3, 3])


if __name__ == "__main__":
    pictures, degrees, distance = run()
    print(f"off by {degrees:.2f} degrees and {distance:.3f} units")
    Image.fromarray(np.uint8(torch.cat(pictures, 1).clamp(0, 1).numpy() ** (1 / 2.2) * 255)).save("fit_pose.png")
