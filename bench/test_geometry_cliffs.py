"""Geometry and lenses that could cost far more than the plain case. Ratios are in `extra_info`, and printed with -s."""

import itertools
import time

import numpy as np
import pytest

import pyraster as pr
from scenes import Shot, matt, rock

MILLION = 1_000_000


def compare(benchmark, plain, awkward, most, rounds=9):
    """Times the two in turn, so that a change in the machine's load meets both. Gives the ratio of the medians."""
    plain_times, awkward_times = [], []

    def timed(work, times):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)

    benchmark.pedantic(
        timed, (awkward, awkward_times), setup=lambda: timed(plain, plain_times), rounds=rounds, warmup_rounds=1
    )
    ratio = benchmark.extra_info["ratio"] = float(np.median(awkward_times[1:]) / np.median(plain_times[1:]))
    print(f"\n{benchmark.name}: {ratio:.2f}x of {np.median(plain_times[1:]) * 1e3:.1f} ms, at most {most}x")
    assert ratio <= most


def cloud(count=MILLION, seed=0):
    return np.random.default_rng(seed).random((count, 3), np.float32) * 2 - 1


def vertices(places, kind):
    """A million vertices or so, as specks of a few pixels."""
    corners = {"points": 1, "lines": 2, "triangles": 3}[kind]
    kept = np.vstack([places[: MILLION // corners], places[MILLION:]])
    return (kept[:, None] + np.eye(3, dtype=np.float32)[:corners] / 200).reshape(-1, 3)


def particles(positions, kind):
    makers = {"points": pr.Points, "lines": pr.Lines, "triangles": lambda rows: pr.Mesh(pr.Geometry(rows), matt())}
    return Shot([makers[kind](positions)], (0, 0, 4))


STRAYS = {
    "one": np.float32([[1e4, 1e4, 1e4]]),
    "one near": np.float32([[100, 0, 0]]),
    "a thousand": cloud(1000, 1) * np.geomspace(10, 1e8, 1000, dtype=np.float32)[:, None],
}


@pytest.mark.benchmark(group="strays, against none")
@pytest.mark.parametrize("frame", ["first", "next"])
@pytest.mark.parametrize(
    ("kind", "strays"), [*(("points", name) for name in STRAYS), ("lines", "one"), ("triangles", "one")]
)
def test_strays(benchmark, kind, strays, frame):
    def drawing(places):
        positions = vertices(places, kind)
        return particles(positions, kind).draw if frame == "next" else lambda: particles(positions, kind).draw()

    compare(benchmark, drawing(cloud()), drawing(np.vstack([cloud(), STRAYS[strays]])), 1.5)


@pytest.mark.benchmark(group="strays, against none")
def test_a_second_group_far_away(benchmark):
    both = np.vstack([cloud(), cloud(seed=1) + np.float32([1e4, 0, 0])])
    compare(benchmark, particles(cloud(), "points").draw, particles(both, "points").draw, 1.5)


@pytest.mark.benchmark(group="update after mixing, against a new geometry")
@pytest.mark.parametrize("kind", ["points", "lines", "triangles"])
def test_particles_that_have_mixed(benchmark, kind):
    start, *later = (vertices(cloud(seed=seed), kind) for seed in range(3))
    scene, for_new, for_update = particles(start, kind), itertools.cycle(later), itertools.cycle(later)
    scene.draw()

    def update():
        scene.nodes[0].geometry.update(positions=next(for_update))
        scene.draw()

    compare(benchmark, lambda: particles(next(for_new), kind).draw(), update, 1.2)


@pytest.mark.benchmark(group="a deforming mesh with smooth normals, against the normals that it had")
@pytest.mark.parametrize("segments", [100, 316, 1000])
def test_smooth_normals(benchmark, segments):
    """They may add half to the frame."""
    rest = rock(segments)
    positions = np.array(rest.positions)

    def deforming(normals):
        geometry = pr.Geometry(positions, rest.indices, normals=normals)
        scene = Shot([pr.Mesh(geometry, matt())], (0, 0.5, 3.2))
        return lambda: (geometry.update(positions=positions), scene.draw())

    compare(benchmark, deforming(rest.normals), deforming("smooth"), 1.5, rounds=25)


LENSES = {
    "barrel": (-0.2, 0.05, 1e-3, 1e-3, 0),
    "tilted": (-0.21, 0.08, 2e-3, -1e-3, 0.01, 0.05, -0.01, 4e-3, 3e-3, -1e-3, 2e-3, 1e-3, 0.02, -0.03),
    "with a pole": (-7.51783, 12.63323, 0, 0, 5.76515, -7.45469, 12.13498, 6.74801),
    "folded": (-0.45, 0, 1e-3, 0),
}


def cameras(size, distortion):
    """No two have the same lens."""
    width, height = size
    for number in itertools.count():
        focal_length = 0.78 * width + number / 100
        K = [[focal_length, 0, width / 2], [0, focal_length, height / 2], [0, 0, 1]]
        yield pr.CalibratedCamera(K, width, height, t=(0, 0, 2.5), distortion=distortion)


@pytest.mark.benchmark(group="a distorting camera's first frame, against its next")
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)], ids=str)
@pytest.mark.parametrize("lens", LENSES)
def test_first_frame_through_a_lens(benchmark, lens, size):
    ball, renderer, new = pr.Mesh(pr.shapes.sphere()), pr.Renderer(), cameras(size, LENSES[lens])
    known = next(new)
    compare(benchmark, lambda: renderer.render(ball, known), lambda: renderer.render(ball, next(new)), 10)


@pytest.mark.benchmark(group="distorting cameras in turn, against four")
@pytest.mark.parametrize("count", [5, 16])
def test_lenses_in_turn(benchmark, count):
    ball = pr.Mesh(pr.shapes.sphere())

    def eighty_frames(count):
        renderer, rig = pr.Renderer(), list(itertools.islice(cameras((640, 480), LENSES["barrel"]), count))
        return lambda: [renderer.render(ball, camera).stats for camera in rig * (80 // count)]

    compare(benchmark, eighty_frames(4), eighty_frames(count), 1.2)
