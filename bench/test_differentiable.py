"""A step of a fit beside a plain frame and beside PyTorch3D, and how it grows. The ratios are printed with -s."""

import os
import statistics
import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr
from pyraster.rendering.renderer import default_renderer
from scenes import rock

torch = pytest.importorskip("torch")
dr = pytest.importorskip("pyraster.compat.nvdiffrast.torch")

EYE = 0, 0.5, 3.2
CAMERA = pr.PerspectiveCamera(45, near=0.1, far=20, position=EYE).look_at((0, 0, 0))
MATRIX = torch.tensor(CAMERA.projection_matrix(1) @ CAMERA.view_matrix, dtype=torch.float32)
CONTEXT = dr.RasterizeCudaContext()


def textured_rock(segments):
    geometry = rock(segments)
    x, y, z = geometry.positions.T
    return pr.Geometry(geometry.positions, geometry.indices, uvs=np.column_stack([x + z / 4, y]) * 0.4 + 0.5)


def in_clip_space(points):
    return points @ MATRIX[:, :3].T + MATRIX[:, 3]


def fit_step(geometry, size=512, texels=512, images=1):
    """All four operations, with gradients for the positions, the texture coordinates and the texture."""
    tri, uv = torch.tensor(geometry.indices, dtype=torch.int32), torch.tensor(geometry.uvs).float()
    pos = in_clip_space(torch.tensor(geometry.positions).float()).repeat(images, 1, 1)
    leaves = [each.requires_grad_() for each in (pos, uv, torch.rand(1, texels, texels, 3))]
    grad_out = torch.rand(images, size, size, 3)

    def step():
        rast, rast_db = dr.rasterize(CONTEXT, pos, tri, (size, size))
        color = dr.texture(leaves[2], *dr.interpolate(uv, rast, tri, rast_db, "all"))
        return torch.autograd.grad(dr.antialias(color, rast, pos, tri), leaves, grad_out)

    return step


def median_seconds(*functions, bursts=9, calls=7):
    """In alternating bursts, so that a busy moment slows them all."""
    times = [[] for _ in functions]
    for _ in range(bursts):
        for function, seconds in zip(functions, times, strict=True):
            for _ in range(calls):
                start = time.perf_counter()
                function()
                seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds) for seconds in times]


@pytest.mark.parametrize("texels", [256, 512, 1024])
def test_a_step_costs_at_most_fifteen_frames(texels):
    geometry = textured_rock(187)
    image = np.random.default_rng(0).integers(0, 256, (texels, texels, 3), np.uint8)
    mesh = pr.Mesh(geometry, pr.UnlitMaterial(texture=pr.Texture(image)))
    step, frame = median_seconds(fit_step(geometry, texels=texels), lambda: pr.render(mesh, CAMERA, 512, 512))
    print(f"\n{texels} texels: a step {step * 1e3:.2f} ms, a frame {frame * 1e3:.2f} ms, {step / frame:.1f} times")
    assert step / frame <= 15


def test_a_silhouette_is_two_hundred_times_pytorch3ds(tmp_path):
    python = os.environ.get("PYRASTER_TEST_PYTORCH3D") or pytest.skip("set PYRASTER_TEST_PYTORCH3D to its Python")
    geometry, size = rock(54), 160
    points, tri = torch.tensor(geometry.positions).float(), torch.tensor(geometry.indices, dtype=torch.int32)
    np.savez(tmp_path / "mesh.npz", points=points, tri=tri, size=size, eye=EYE)

    def ours():
        pos = in_clip_space(points.detach().requires_grad_())[None]
        rast = dr.rasterize(CONTEXT, pos, tri, (size, size))[0]
        area = dr.antialias(rast[..., 3:].clamp(max=1), rast, pos, tri).sum()
        area.backward()
        return area.item()

    command = [python, Path(__file__).with_name("pytorch3d_silhouette.py"), tmp_path / "mesh.npz"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:

        def theirs():
            process.stdin.write(b"\n")
            return float(process.stdout.readline())

        assert ours() == pytest.approx(theirs(), rel=0.1)  # the blur adds about two pixels all round
        [slow] = median_seconds(theirs, bursts=1, calls=3)
    [fast] = median_seconds(ours)
    print(f"\n{len(tri):,} triangles: {fast * 1e3:.2f} ms, PyTorch3D {slow:.2f} s, {slow / fast:.0f} times")
    assert slow / fast >= 200


def peak_bytes(function):
    default_renderer.clear()
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


LOADS = {
    "pixels": lambda factor: fit_step(textured_rock(60), size=1024 * round(factor**0.5)),
    "triangles": lambda factor: fit_step(textured_rock(700 * round(factor**0.5)), size=128),
    "batch": lambda factor: fit_step(textured_rock(60), size=256, images=16 * factor),
}


@pytest.mark.parametrize("load", LOADS)
def test_four_times_the_load(load):
    """Both sizes are beyond the processor's caches. A quarter more than linear is allowed for the noise."""
    steps = LOADS[load](1), LOADS[load](4)
    small, large = (median_seconds(step, bursts=1)[0] for step in steps)
    little, much = map(peak_bytes, steps)
    print(f"\n{load}: {large / small:.1f} times the time, and {much / little:.1f} times the memory ({much >> 20} MiB)")
    assert max(large / small, much / little) <= 5
