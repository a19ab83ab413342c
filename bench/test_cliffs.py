"""Work that should cost little beside the frame that it is for. Each is held to a ratio of times in one run."""

import statistics
import time

import numpy as np
import pytest

import pyraster as pr
from pyraster import shading as sl
from scenes import shot


def assert_ratio(benchmark, work, usual, most):
    """The two take turns, so that a machine whose speed drifts favours neither."""

    def seconds(function):
        times = []
        for _ in range(5):
            start = time.perf_counter()
            function()
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    benchmark.extra_info["ratio"] = ratio = statistics.median(seconds(work) / seconds(usual) for _ in range(15))
    print(f"{ratio:.2f} times the usual frame")
    benchmark(work)
    assert ratio <= most


def vertex(v, u):
    return u.mvp @ sl.vec4(v.position, 1), {}


def tinted():
    return pr.ShaderMaterial(vertex, lambda f, u: u.tint * u.gain, {"tint": (1, 1, 1), "gain": 1})


RNG = np.random.default_rng(0)
COLORS, NUMBERS = RNG.random((2, 500, 3)), RNG.uniform(0.1, 0.9, (2, 500))
CHANGES = {  # a kind of material, what to set, and two values for each of 500 materials
    "color, from an array": (pr.StandardMaterial, "color", COLORS),
    "color, from lists": (pr.LambertMaterial, "color", COLORS.tolist()),
    "color, from bytes": (pr.UnlitMaterial, "color", np.uint8(COLORS * 255)),
    "color, from text": (
        pr.LambertMaterial,
        "color",
        np.char.mod("#%06x", RNG.integers(1 << 24, size=(2, 500))).tolist(),
    ),
    "emissive": (pr.PhongMaterial, "emissive", COLORS),
    "roughness": (pr.StandardMaterial, "roughness", NUMBERS),
    "opacity": (pr.LambertMaterial, "opacity", NUMBERS),
    "a shader's vector": (tinted, "tint", COLORS),
    "a shader's number": (tinted, "gain", NUMBERS),
}


@pytest.mark.benchmark(group="changing 500 materials for each frame of 256x256")
@pytest.mark.parametrize("change", CHANGES)
def test_changing_materials(benchmark, change):
    make, name, values = CHANGES[change]
    scene, box, materials, rounds = (
        pr.Scene(ambient=0.5),
        pr.shapes.box(0.7),
        [make() for _ in range(500)],
        list(values),
    )
    for number, material in enumerate(materials):
        scene.add(pr.Mesh(box, material, position=(number % 25 - 12, number // 25 - 10, 0)))
    camera = pr.PerspectiveCamera(position=(0, 0, 32))
    frame = pr.render(scene, camera, 256, 256)

    def draw():
        pr.render(scene, camera, 256, 256, out=frame)

    def change_and_draw():
        rounds.reverse()
        for material, value in zip(materials, rounds[0], strict=True):
            if make is tinted:
                material.uniforms[name] = value
            else:
                setattr(material, name, value)
        draw()

    assert_ratio(benchmark, change_and_draw, draw, 3)


@pytest.mark.benchmark(group="a photograph behind a frame of 1280x720")
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(("way", "most"), [("background", 1.3), ("over", 1.5)])
def test_photograph(benchmark, way, most, channels):
    scan, photograph = shot("scan"), RNG.integers(256, size=(720, 1280, channels), dtype="u1")
    scan.scene.background = None

    def draw(**options):
        return pr.render(scan.scene, scan.camera, 1280, 720, **options)

    work = {"background": lambda: draw(background=photograph), "over": lambda: draw().over(photograph)}
    assert_ratio(benchmark, work[way], draw, most)


@pytest.mark.benchmark(group="edges of a million triangles at 1920x1080, from a moving camera")
@pytest.mark.parametrize("shape", ["torus", "boxes"])
def test_edges_cost_at_most_one_more_frame(benchmark, shape):
    if shape == "torus":
        geometry = pr.shapes.torus(1, 0.4, 1000, 500)
    else:  # 144 blocks, whose flat faces are finely divided
        face = pr.shapes.plane(1, 1, segments=24).transformed(pr.matrices.translation((0, 0, 0.5)))
        turns = [pr.matrices.rotation_y(i * np.pi / 2) for i in range(4)]
        turns += [pr.matrices.rotation_x(angle) for angle in (np.pi / 2, -np.pi / 2)]
        cube = np.concatenate([face.transformed(turn).positions.round(4) for turn in turns])
        positions = (cube + np.array([(2 * (i % 12), 0, 2 * (i // 12)) for i in range(144)])[:, None]).reshape(-1, 3)
        geometry = pr.Geometry(
            positions, (face.indices + face.vertex_count * np.arange(6 * 144)[:, None, None]).reshape(-1, 3)
        )
    plain, drawn = pr.Mesh(geometry), pr.Mesh(geometry)
    pr.Edges(drawn)
    camera = pr.PerspectiveCamera().fit(plain, 16 / 9, direction=(0, -1, -1))
    centre, step = plain.bounds.mean(axis=0), pr.Quaternion.from_euler("y", 0.01)

    def frame(mesh):
        return pr.render(mesh, camera.orbit(centre, step), 1920, 1080)

    assert_ratio(benchmark, lambda: frame(drawn), lambda: frame(plain), 2)
