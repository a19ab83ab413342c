"""What a program that was written for nvdiffrast relies on, and what it is told when it makes a mistake."""

import inspect
import subprocess
import sys

import pytest
import torch
import torch.utils.checkpoint

import pyraster.compat.nvdiffrast.torch as dr
import torch_reference as reference
from isolation import in_own_process, on_linux
from pyraster import differentiable

CONTEXT = dr.RasterizeCudaContext(device="cuda:0")
POS, TRI = reference.soup(8)
RAST, RAST_DB = dr.rasterize(CONTEXT, POS, TRI, (16, 16))
TEX, UV, UV_DA = reference.noise(1, 8, 8, 3), reference.noise(1, 16, 16, 2), reference.noise(1, 16, 16, 4)


def draw(pos, tex, size=(96, 96)):
    rast, rast_db = dr.rasterize(CONTEXT, pos, TRI, size)
    uv, uv_da = dr.interpolate(reference.noise(24, 2), rast, TRI, rast_db, "all")
    return dr.antialias(dr.texture(tex, uv, uv_da), rast, pos, TRI)


def gradients(function=draw):
    leaves = POS.clone().requires_grad_(), TEX.clone().requires_grad_()
    return torch.autograd.grad(function(*leaves).sum(), leaves)


@pytest.mark.parametrize(
    ("name", "arguments"),
    {
        "RasterizeCudaContext": "device=None",
        "RasterizeGLContext": "output_db=True, mode='automatic', device=None",
        "rasterize": "glctx, pos, tri, resolution, ranges=None, grad_db=True",
        "DepthPeeler": "glctx, pos, tri, resolution, ranges=None, grad_db=True",
        "interpolate": "attr, rast, tri, rast_db=None, diff_attrs=None",
        "texture": "tex, uv, uv_da=None, mip_level_bias=None, mip=None, filter_mode='auto', boundary_mode='wrap',"
        " max_mip_level=None",
        "texture_construct_mip": "tex, max_mip_level=None, cube_mode=False",
        "antialias": "color, rast, pos, tri, topology_hash=None, pos_gradient_boost=1.0",
        "antialias_construct_topology_hash": "tri",
        "set_log_level": "level",
    }.items(),
)
def test_the_signatures_are_those_of_nvdiffrasts_manual(name, arguments):
    parameters = inspect.signature(getattr(dr, name)).parameters.values()
    assert ", ".join(str(each.replace(annotation=each.empty)) for each in parameters) == arguments


def test_install_gives_the_package_nvdiffrasts_name():
    script = """
import pyraster.compat.nvdiffrast as layer
layer.install()
import nvdiffrast.torch as dr
from nvdiffrast.torch.ops import RasterizeGLContext
dr.set_log_level(0)
RasterizeGLContext(mode="manual").set_context()
assert dr is layer.torch and dr.get_log_level() == 0 and RasterizeGLContext is dr.RasterizeGLContext
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_tensors_are_not_copied_and_the_threads_are_torchs(monkeypatch):
    calls, real = [], differentiable.interpolate

    def spy(*arguments, threads):
        calls.append((arguments[1].ctypes.data, threads, outputs := real(*arguments, threads=threads)))
        return outputs

    monkeypatch.setattr(differentiable, "interpolate", spy)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 5)
    out = dr.interpolate(POS, RAST, TRI)[0]
    [(address, threads, outputs)] = calls
    assert (address, threads, outputs[0].ctypes.data) == (RAST.data_ptr(), 5, out.data_ptr())


def test_a_result_outlives_later_calls():
    first = draw(POS, TEX, (256, 256))[0, 100:]
    kept = first.clone()
    for _ in range(3):
        draw(POS * torch.tensor([-1, 1, 1, 1]), TEX, (256, 256))
    assert torch.equal(first, kept)


def test_strided_tensors_checkpoints_and_changes_in_place():
    def strided(pos, tex):
        return draw(pos.mT.contiguous().mT, tex.permute(0, 3, 1, 2).contiguous().permute(0, 2, 3, 1))

    def checkpointed(*leaves):
        return torch.utils.checkpoint.checkpoint(draw, *leaves, use_reentrant=False)

    for function in strided, checkpointed, lambda *leaves: draw(*leaves).add_(1):
        assert all(map(torch.equal, gradients(function), gradients()))


def test_an_input_that_changes_before_the_backward_pass_is_noticed():
    pos = POS.clone().requires_grad_()
    loss = draw(pos, TEX).sum()
    with torch.no_grad():
        pos += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@on_linux
@in_own_process
def test_it_works_in_a_data_loaders_workers():
    class Gradients(torch.utils.data.Dataset):
        def __len__(self):
            return 4

        def __getitem__(self, index):
            return gradients()

    torch.set_num_threads(2)
    expected = gradients()  # the pool has threads when the workers are forked
    loader = torch.utils.data.DataLoader(Gradients(), None, num_workers=2, multiprocessing_context="fork", timeout=60)
    assert [all(map(torch.equal, each, expected)) for each in loader] == [True] * 4


def rasterize(pos=POS, tri=TRI, resolution=(8, 8), ranges=None):
    return dr.rasterize(CONTEXT, pos, tri, resolution, ranges if ranges is None else torch.tensor(ranges).int())


MISTAKES = [
    (lambda: rasterize(POS.to("meta")), r"pos is on the device meta.*pos\.cpu\(\)"),
    (lambda: dr.texture(TEX, UV, mip_level_bias=UV[..., 0], mip=[TEX.to("meta")]), r"mip\[0\] is on the device"),
    (lambda: rasterize(POS.double()), r"pos must be torch.float32, got torch.float64"),
    (lambda: rasterize(POS.bfloat16()), r"pos must be torch.float32"),
    (lambda: rasterize(POS.numpy()), "pos must be a tensor"),
    (lambda: rasterize(POS.to_sparse()), "pos must be a dense tensor"),
    (lambda: rasterize(tri=TRI.long()), r"tri must be torch.int32.*tri\.to\(torch.int32\)"),
    (lambda: rasterize(POS[..., :3]), r"pos must have shape \(images, vertices, 4\) or \(vertices, 4\)"),
    (lambda: rasterize(POS[0]), r"needs ranges.*pos\[None\]"),
    (lambda: rasterize(tri=TRI + 1), r"tri\[7\] is \[22, 23, 24\], which is out of range.*0 to 23"),
    (lambda: rasterize(tri=TRI - 1), r"tri\[0\] is \[-1, 0, 1\]"),
    (lambda: rasterize(resolution=8), "resolution must be a height and a width"),
    (lambda: rasterize(resolution=(0, 8)), "each side in resolution"),
    (lambda: rasterize(POS[0], ranges=[[0, 8], [4, 5]]), r"ranges\[1\] is \[4, 5\]"),
    (lambda: rasterize(POS[0], ranges=[[2**31 - 1, 2**31 - 1]]), r"ranges\[0\]"),
    (lambda: dr.rasterize(POS, TRI, (8, 8), None), "the first argument must be a context"),
    (lambda: dr.interpolate(POS[:, :5], RAST, TRI), "the vertices of attr"),
    (lambda: dr.interpolate(POS, RAST, TRI[:2]), "out of range for the 2 triangles"),
    (lambda: dr.interpolate(POS, RAST * torch.nan, TRI), "rast holds nan"),
    (lambda: dr.interpolate(POS.expand(2, -1, -1), RAST, TRI), r"attr must have shape \(1, vertices, channels\)"),
    (lambda: dr.interpolate(POS, RAST, TRI, diff_attrs="all"), "diff_attrs needs rast_db"),
    (lambda: dr.interpolate(POS, RAST, TRI, RAST_DB, [4]), "each channel in diff_attrs"),
    (lambda: dr.interpolate(POS, RAST, TRI, RAST_DB, "some"), "diff_attrs must be a list"),
    (lambda: dr.texture(TEX[0], UV), "tex must have shape"),
    (lambda: dr.texture(TEX, UV, boundary_mode="cube"), r'"cube", tex must have shape \(textures, 6,'),
    (lambda: dr.texture(TEX[:, None, :4].expand(1, 6, 4, 8, 3), UV, boundary_mode="cube"), "must be square"),
    (lambda: dr.texture(TEX[:, :0], UV), "at least one texel"),
    (lambda: dr.texture(TEX.expand(2, -1, -1, -1), UV), "one texture, or one for each"),
    (lambda: dr.texture(TEX, UV, UV), r"uv_da must have shape \(1, 16, 16, 4\)"),
    (lambda: dr.texture(TEX, UV, filter_mode="cubic"), "filter_mode must be"),
    (lambda: dr.texture(TEX, UV, filter_mode="linear-mipmap-linear"), "needs uv_da or mip_level_bias"),
    (lambda: dr.texture(TEX, UV, UV_DA, mip=[TEX]), r"mip\[0\] must have shape \(1, 4, 4, 3\)"),
    (lambda: dr.texture(TEX[:, :1, :1], UV, UV_DA, mip=[TEX[:, :1, :1]] * 40), "down to one texel"),
    (lambda: dr.texture(TEX, UV, UV_DA, mip=TEX), "mip must be from texture_construct_mip"),
    (lambda: dr.antialias(UV[:, :8], RAST, POS, TRI), r"color must have shape \(1, 16, 16, channels\)"),
    (lambda: dr.antialias(UV, RAST, POS, TRI[:2]), "out of range for the 2 triangles"),
    (lambda: dr.antialias(UV, RAST, POS, TRI, topology_hash=TRI), "topology must be"),
]


@pytest.mark.parametrize(("call", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
