"""Whole frames beside llvmpipe, on each instruction set and thread count, and stage by stage."""

import functools

import numpy as np
import pytest

import everyday_scenes
import mesa
import pyraster as pr
from pyraster._native import runtime
from pyraster.raster.draw_list import DrawList
from scenes import SCENES, Shot, shot

RENDERERS = ["pyraster", "llvmpipe"]


@functools.lru_cache(maxsize=1)
def shared_shot(name):
    return shot(name) if name in SCENES else everyday_scenes.shot(name)


def renderer_for(kind, scene):
    if kind == "llvmpipe" and not mesa.context():
        pytest.skip(mesa.MISSING)
    return scene if kind == "pyraster" else mesa.Mesa(scene)


def time_frames(benchmark, renderer, rounds=30, **options):
    benchmark.pedantic(lambda: renderer.draw(**options), setup=renderer.advance, rounds=rounds, warmup_rounds=2)


@pytest.mark.parametrize("kind", RENDERERS)
@pytest.mark.parametrize("name", SCENES | everyday_scenes.SCENES)
def test_frame(benchmark, name, kind):
    benchmark.group = f"frame: {name}"
    renderer = renderer_for(kind, shared_shot(name))
    time_frames(benchmark, renderer)
    if kind == "llvmpipe":
        assert not mesa.differences(renderer)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("urn", lambda scene: setattr(scene.nodes[0].material, "normal_texture", None)),
        ("urn", lambda scene: setattr(scene.nodes[0].material, "occlusion_texture", None)),
        ("hall", lambda scene: setattr(scene.scene.children[-1], "shadows", False)),
        ("workbench", lambda scene: setattr(scene.scene.children[-1], "shadows", False)),
        ("orchard", lambda scene: setattr(scene.nodes[0].material, "alpha_cutoff", 0.1)),
        ("lidar", lambda scene: setattr(scene.nodes[0], "size", 1)),
        ("wireframe", lambda scene: setattr(scene.nodes[0].children[1], "visible", False)),
    ],
)
def test_doing_less_than_llvmpipe_is_noticed(name, change):
    scene = everyday_scenes.shot(name)
    renderer = renderer_for("llvmpipe", scene)
    change(scene)
    assert mesa.differences(renderer)


@pytest.mark.parametrize("isa", pr.system_info()["available_isas"])
@pytest.mark.parametrize("name", ["ellipsoids", "dense", "street"])
def test_instruction_set(benchmark, name, isa):
    benchmark.group, usual = f"instruction sets: {name}", pr.system_info()["isa"]
    runtime.use_isa(isa)
    try:
        time_frames(benchmark, shared_shot(name))
    finally:
        runtime.use_isa(usual)


@pytest.mark.parametrize("threads", sorted({1, 2, pr.system_info()["threads"]}))
@pytest.mark.parametrize("name", ["dense", "street", "swarm"])
def test_threads(benchmark, name, threads):
    benchmark.group = f"threads: {name}"
    time_frames(benchmark, shared_shot(name), threads=threads)


@pytest.mark.parametrize("stage", ["1 draw list", "2 ids", "3 depth", "4 colour"])
@pytest.mark.parametrize("name", ["dense", "street", "swarm"])
def test_stage(benchmark, name, stage):
    """Each includes those before it but the ids. `extra_info` splits the last into binning and tiles."""
    benchmark.group, scene = f"stages: {name}", shared_shot(name)
    if stage in ("1 draw list", "2 ids"):
        benchmark(DrawList, scene.scene, scene.camera, stage == "2 ids", 1)
        return
    output = "depth" if stage == "3 depth" else "color"
    frame = pr.render(scene.scene, scene.camera, *scene.size, outputs=output)
    benchmark.extra_info.update(
        benchmark(pr.render, scene.scene, scene.camera, *scene.size, outputs=output, out=frame).stats._asdict()
    )


@pytest.mark.parametrize("kind", RENDERERS)
@pytest.mark.parametrize("name", ["scan", "dense"])
def test_first_frame(benchmark, name, kind):
    """From arrays to a picture. llvmpipe's context and compiled shader are already there."""
    benchmark.group, scene = f"first frame: {name}", shared_shot(name)
    [mesh] = scene.nodes
    positions, indices, normals = mesh.geometry.positions, mesh.geometry.indices, mesh.geometry.normals

    def first():
        geometry = pr.Geometry(positions, indices, normals=normals) if kind == "pyraster" else mesh.geometry
        renderer_for(
            kind, Shot([pr.Mesh(geometry, mesh.material)], scene.eye, scene.size, options=scene.options)
        ).draw()

    benchmark.pedantic(first, rounds=5, warmup_rounds=1)


@pytest.mark.parametrize("kind", RENDERERS)
@pytest.mark.parametrize("name", ["scan", "dense"])
def test_moving_vertices(benchmark, name, kind):
    benchmark.group, scene = f"every vertex moves: {name}", shot(name)
    geometry, renderer = scene.nodes[0].geometry, renderer_for(kind, scene)
    shapes, normals = [np.float32(geometry.positions * size) for size in (1, 1.01)], np.array(geometry.normals)

    def moved():
        shapes.reverse()
        if kind == "pyraster":
            geometry.update(positions=shapes[0], normals=normals)
        else:
            renderer.calls[0].vertices["position"].write(shapes[0])
            renderer.calls[0].vertices["normal"].write(normals)
        renderer.draw()

    benchmark.pedantic(moved, rounds=15, warmup_rounds=2)


def test_fixed_cost(benchmark):
    benchmark.group, scene = "a cube at 16x16", shot("cube")
    benchmark(pr.render, scene.scene, scene.camera, 16, 16)
