"""Ground truth in bulk: batches of small frames, every output at once, and a dataset's speed and memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyraster as pr
from externals import public_models

OUTPUTS = "color", "linear", "depth", "instance", "triangle", "barycentric", "normal", "position", "uv"
OUTPUT_SETS = {"color": ["color"], "color, depth, instance": ["color", "depth", "instance"], "all": list(OUTPUTS)}
BOX = pr.shapes.box(0.5)


@pytest.mark.benchmark(group="1,000 views of 200 moving cubes at 64x64")
@pytest.mark.parametrize("outputs", list(OUTPUT_SETS)[:2])
def test_batch(benchmark, outputs):
    scene, rng, material = pr.Scene(ambient=0.12), np.random.default_rng(0), pr.LambertMaterial("tomato")
    scene.add(pr.DirectionalLight(direction=(1, -1, -2)))
    nodes = [scene.add(pr.Mesh(BOX, material)) for _ in range(200)]
    poses = {"positions": rng.uniform(-4, 4, (1000, 200, 3)), "rotations": rng.normal(size=(1000, 200, 4))}
    camera = pr.PerspectiveCamera(position=(0, 0, 12))
    benchmark(pr.render_batch, scene, camera, 64, 64, nodes=nodes, **poses, outputs=OUTPUT_SETS[outputs])


@pytest.mark.parametrize("reuse", [False, True], ids=["new", "out"])
@pytest.mark.parametrize("outputs", OUTPUT_SETS)
def test_outputs(benchmark, outputs, reuse):
    benchmark.group = f"the bunny at 1280x720, into {'the same' if reuse else 'new'} arrays"
    model = pr.load(public_models() / "obj/bunny/stanford-bunny.obj")
    view = model, pr.PerspectiveCamera().fit(model, 16 / 9, direction=(0, -0.15, -1)), 1280, 720
    frame = pr.render(*view, outputs=OUTPUT_SETS[outputs])
    benchmark(pr.render, *view, outputs=frame.outputs, out=frame if reuse else None)


def scattered(index, rng):
    scene = pr.Scene(background="gray")
    for place in rng.uniform(-1.5, 1.5, (8, 3)):
        scene.add(pr.Mesh(BOX, position=place, rotation=rng.normal(size=4), category="cube"))
    return pr.dataset.Sample(scene, pr.PerspectiveCamera(position=(0, 0, 5)))


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of peak memory")
@pytest.mark.benchmark(group="a dataset of 8 cubes at 128x96")
@pytest.mark.parametrize("count", [1_000, 10_000])
def test_dataset(benchmark, tmp_path, monkeypatch, count):
    """Each count runs in a new process. `--benchmark-json` or `-s` shows the peaks."""
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    command = [sys.executable, __file__, str(count), tmp_path]
    benchmark.extra_info.update(json.loads(benchmark.pedantic(subprocess.check_output, (command,), rounds=1)))
    print(count, benchmark.extra_info)


if __name__ == "__main__":
    import re
    import resource

    pr.dataset.generate(scattered, int(sys.argv[1]), sys.argv[2], width=128, height=96, progress=False)
    own = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]  # getrusage counts the parent's too
    workers = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(json.dumps({"peak MiB": int(own) / 1024, "a worker's peak MiB": workers / 1024}))
