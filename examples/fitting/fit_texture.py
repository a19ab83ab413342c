"""Recovers a torus's texture from sixteen pictures of it."""

import numpy as np
import torch
from PIL import Image

import pyraster as pr
import pyraster.compat.nvdiffrast.torch as dr

SIZE, VIEWS, TEXELS, STEPS = 192, 16, 64, 100


def pattern():
    """Linear colours, with the top row first."""
    v, u = (np.mgrid[:TEXELS, :TEXELS] + 0.5) / TEXELS
    waves = 0.45 + 0.4 * np.sin(2 * np.pi * np.stack([u, u + v + 0.3, 2 * v + 0.6], -1))
    return np.float32(waves * np.where((u * 16 // 1 + v * 8 // 1) % 2, 1, 0.3)[..., None])


def cameras():
    for number in range(VIEWS):
        angle, height = 2 * np.pi * number / VIEWS, (2.6, -1.2, 1.2, -2.6)[number % 4]
        yield pr.PerspectiveCamera(45, position=(3 * np.sin(angle), height, 3 * np.cos(angle))).look_at((0, 0, 0))


def run():
    """Returns one picture, the true texture and the recovered one, and their root mean square difference."""
    torus, views, truth = pr.shapes.torus(), list(cameras()), torch.tensor(pattern())
    mesh = pr.Mesh(torus, pr.UnlitMaterial(texture=pr.Texture(truth.numpy(), srgb=False)))
    frames = [pr.render(mesh, camera, SIZE, SIZE, outputs="linear") for camera in views]
    photos = torch.tensor(np.stack([frame.linear[::-1, :, :3] for frame in frames]))

    # The geometry is known, so it is rasterized once.
    to_clip = np.stack([camera.projection_matrix(1) @ camera.view_matrix for camera in views])
    pos = torch.tensor(torus.positions @ to_clip[:, :, :3].swapaxes(1, 2) + to_clip[:, None, :, 3]).float()
    tri = torch.tensor(torus.indices, dtype=torch.int32)
    rast, rast_db = dr.rasterize(dr.RasterizeCudaContext(), pos, tri, (SIZE, SIZE))
    uv, uv_da = dr.interpolate(torch.tensor(torus.uvs).float(), rast, tri, rast_db, "all")

    texture = torch.full((1, TEXELS, TEXELS, 3), 0.2, requires_grad=True)
    optimizer = torch.optim.Adam([texture], 0.05, betas=(0.7, 0.99))
    for step in range(STEPS):
        some = slice(step % 4 * 4, step % 4 * 4 + 4)
        color = dr.texture(texture, uv[some], uv_da[some]) * (rast[some, ..., 3:] > 0)
        optimizer.zero_grad()
        (color - photos[some]).square().sum().backward()
        optimizer.step()
        optimizer.param_groups[0]["lr"] *= 0.97

    found = texture[0].detach()
    enlarged = [each.repeat_interleave(3, 0).repeat_interleave(3, 1) for each in (truth, found)]
    return [photos[0].flip(0), *enlarged], (found - truth).square().mean().sqrt().item()


if __name__ == "__main__":
    pictures, error = run()
    print(f"the texture is off by {error:.3f}, of colours from 0 to 1")
    Image.fromarray(np.uint8(torch.cat(pictures, 1).clamp(0, 1).numpy() ** (1 / 2.2) * 255)).save("fit_texture.png")
