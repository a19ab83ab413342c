"""Loading each format: against trimesh, and alone at ten million triangles for time and peak memory."""

import functools
import re
import subprocess
import sys
import timeit

import numpy as np
import pytest
import trimesh

import pyraster as pr

FILES = ["scan.obj", "textured.obj", "scan.off", "scan.glb", "binary.ply", "text.ply", "binary.stl", "text.stl"]
# trimesh is spared its merging of vertices, which it does by default.
LOADERS = {"pyraster": pr.load, "trimesh": lambda path: trimesh.load(path, process=False)}

POINT, INDEX = "0.###### 0.###### 0.######", "#######"
PLY_HEADER = """ply
format ascii 1.0
element vertex {}
property float x
property float y
property float z
element face {}
property list uchar int vertex_indices
end_header
"""

# The growth of a new process's peak resident size, over the bytes of the geometry that it ends with.
PEAK = """
import re, sys, pathlib, pyraster as pr
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
load, before = pr.load, peak()
model = load(sys.argv[1])
growth = peak() - before
mesh = next(node.geometry for node in model.traverse() if isinstance(node, pr.Mesh))
print(growth / sum(rows.nbytes for rows in (mesh.positions, mesh.indices, mesh.normals, mesh.uvs) if rows is not None))
"""


def write_rows(file, template, rows):
    """Writes the template for each row, with a number's digits in each run of #. Formatting them would take minutes."""
    for chunk in np.array_split(rows.astype(np.uint32), 100):
        text = np.tile(np.frombuffer(template.encode(), np.uint8), (len(chunk), 1))
        for run, values in zip(re.finditer("#+", template), chunk.T, strict=True):
            for place in range(len(run[0])):
                text[:, run.end() - 1 - place] = ord("0") + values // 10**place % 10
        file.write(text)


def write_scan(path, triangles):
    side = round((triangles / 2) ** 0.5) + 1
    x, y = np.mgrid[:side, :side] / side
    grid = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    positions = np.stack([x, y, 0.5 + np.sin(9 * x) * np.cos(7 * y) / 9], axis=-1).reshape(-1, 3)
    faces, digits = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3), np.uint32(positions * 1e6)
    with path.open("wb") as file:
        if path.name == "scan.obj":
            write_rows(file, f"v {POINT}\n", digits)
            write_rows(file, "f" + f" {INDEX}" * 3 + "\n", faces + 1)
        elif path.name == "textured.obj":
            write_rows(file, f"v {POINT}\nvn {POINT}\nvt 0.###### 0.######\n", np.tile(digits, 3)[:, :8])
            write_rows(file, "f" + f" {INDEX}/{INDEX}/{INDEX}" * 3 + "\n", np.repeat(faces + 1, 3, axis=1))
        elif path.name in ("scan.off", "text.ply"):
            file.write((PLY_HEADER if path.suffix == ".ply" else "OFF\n{} {} 0\n").format(side**2, len(faces)).encode())
            write_rows(file, f"{POINT}\n", digits)
            write_rows(file, "3" + f" {INDEX}" * 3 + "\n", faces)
        elif path.name == "text.stl":
            facet = "facet normal 0 0 1\nouter loop\n" + f"vertex {POINT}\n" * 3 + "endloop\nendfacet\n"
            file.write(b"solid scan\n")
            write_rows(file, facet, digits[faces].reshape(-1, 9))
            file.write(b"endsolid scan\n")
        else:
            trimesh.Trimesh(positions, faces, process=False).export(file, path.suffix[1:])


@pytest.fixture
def scan(tmp_path, name, triangles):
    write_scan(path := tmp_path / name, triangles)
    yield path
    path.unlink()


@pytest.mark.parametrize("triangles", [300_000])
@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("name", FILES)
def test_against_trimesh(benchmark, scan, loader):
    benchmark.group = f"load {scan.name}"
    benchmark.pedantic(LOADERS[loader], (scan,), rounds=5, warmup_rounds=1)


@pytest.mark.parametrize("triangles", [1_000_000, 10_000_000])
@pytest.mark.parametrize("name", FILES)
def test_scale(benchmark, scan):
    benchmark.group = f"scale of {scan.name}"
    benchmark.pedantic(pr.load, (scan,), rounds=2)
    if sys.platform == "linux":
        ratio = float(subprocess.check_output([sys.executable, "-c", PEAK, scan]))
        benchmark.extra_info["peak memory over final arrays"] = round(ratio, 2)


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl"])
def test_saving_is_linear(benchmark, tmp_path, suffix):
    seconds = []
    for triangles in (1_000_000, 10_000_000):
        write_scan(tmp_path / "binary.ply", triangles)
        save = functools.partial(pr.save, pr.load(tmp_path / "binary.ply"), tmp_path / f"saved{suffix}")
        seconds.append(min(timeit.repeat(save, number=1, repeat=2)))
    benchmark.group, benchmark.extra_info["seconds"] = "saving ten million triangles", seconds
    benchmark.pedantic(save, rounds=1)
    print(f"{seconds[0]:.2f} s and {seconds[1]:.2f} s")
    assert seconds[1] < 20 * seconds[0]  # ten times as many no longer fit the processor's caches


@pytest.mark.parametrize("name", ["parts.glb", "groups.obj"])
def test_ten_thousand_small_meshes(benchmark, tmp_path, name):
    scene, box = pr.Scene(), pr.shapes.box()
    materials = [pr.StandardMaterial(grey) for grey in np.linspace(0, 1, 10)]
    for number in range(10_000):
        geometry = pr.Geometry(box.positions + number, box.indices, normals=box.normals)
        scene.add(pr.Mesh(geometry, materials[number % 10], name=f"part{number}"))
    pr.save(scene, path := tmp_path / name)
    apart = {"split_objects": True, "group_material": False} if path.suffix == ".obj" else {}
    ours, theirs = (
        min(timeit.repeat(functools.partial(load, path), "gc.enable()", number=1, repeat=3))
        for load in (pr.load, functools.partial(trimesh.load_scene, process=False, **apart))
    )
    benchmark.group, benchmark.extra_info["ratio"] = "10,000 small meshes", ours / theirs
    benchmark.pedantic(pr.load, (path,), rounds=1)
    print(f"{ours:.2f} s, and {theirs:.2f} s in trimesh")
    assert ours <= theirs
