"""Fuzzes figures and gradients with extreme numbers: `python fuzz/drawing.py figures -max_total_time=600`.

The first argument is `figures` or `gradients`, and the others go to libFuzzer. A call must work, with the same bytes on
one thread and on three, or be refused with an error. See readers.py for how to guide it through the compiled modules.
"""

import contextlib
import sys
import warnings
from pathlib import Path

import atheris
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

with atheris.instrument_imports(include=["pyraster"]):
    import pyraster as pr
    from kernel_scenes import fit_step

# Round numbers make vertices coincide and lie exactly on planes, which random ones never do.
NUMBERS = [0, 0, 1, -1, 0.5, -0.5, 2, -3, 1e-7, 1e-30, 1e4, -1e9, 1e29]
NOT_FINITE = [np.nan, np.inf, -np.inf, 3e38]


class Choices:
    def __init__(self, data, numbers):
        self._data, self._numbers = atheris.FuzzedDataProvider(data), numbers

    def integer(self, low, high):
        return self._data.ConsumeIntInRange(low, high)

    def one_of(self, *options):
        return options[self.integer(0, len(options) - 1)]

    def _bytes(self, shape):
        count = int(np.prod(shape))
        return np.frombuffer(self._data.ConsumeBytes(count).ljust(count, b"\0"), np.uint8).reshape(shape)

    def numbers(self, *shape):
        """A quarter are special, and the rest lie between -2 and 2."""
        codes = self._bytes(shape)
        return np.where(codes < 64, np.take(self._numbers, codes, mode="wrap"), (codes - 160.0) / 48)

    def indices(self, rows, count):
        return (self._bytes((rows, 3)) % count).astype(np.int32)


def figures(data):
    c = Choices(data, NUMBERS)
    options = {"samples": c.one_of(1, 4), "depth_bits": c.one_of(None, 16, 24)}
    options["outputs"] = "color", "depth", "normal", "triangle", "barycentric", "position"
    size, kind, count = (c.integer(1, 140), c.integer(1, 80)), c.integer(0, 3), c.integer(3, 12)
    with contextlib.suppress(ValueError, pr.PyrasterError):
        look = {"clip_planes": c.numbers(c.integer(0, 3), 4), "opacity": c.one_of(1, 0.5)}
        shape = c.one_of(None, pr.shapes.box(), pr.shapes.torus(1, 0.5, 5, 4))
        shape = shape or pr.Geometry(c.numbers(count, 3), c.indices(c.integer(1, 16), count))
        shape.update(attributes={"field": np.resize(c.numbers(5), shape.vertex_count)})
        scene = pr.Scene()
        scene.add(pr.DirectionalLight(direction=(1, -2, -1), shadows=c.one_of(False, True)))
        material = pr.ScalarMaterial("field", cap_color=c.one_of(None, "red"), **look)
        mesh = scene.add(pr.Mesh(shape, material, scale=c.one_of(1, c.numbers(3))))
        pr.Edges(mesh, angle=c.integer(0, 180), width=c.one_of(1, 0.01, 7, 4096))
        ink = pr.UnlitMaterial(**look)
        scene.add(pr.Lines(c.numbers(count, 3), strip=True, width=c.one_of(1, 5, 300), material=ink))
        sizes = np.minimum(abs(c.numbers(count)) * 9, 4096)
        scene.add(pr.Points(c.numbers(count, 3), size=sizes, shape=c.one_of("square", "round", "sphere"), material=ink))
        scene.add(pr.Label("a", position=c.numbers(3), offset=(c.integer(-99, 99), c.integer(-99, 99))))
        lens = pr.FisheyeCamera([[30, 0, 40], [0, 30, 30], [0, 0, 1]], 80, 60)
        camera = (pr.PerspectiveCamera(), pr.OrthographicCamera(4), pr.EquirectangularCamera(), lens)[kind]
        camera.position = c.one_of((0.3, 0.2, 4), c.numbers(3))
        options["effects"] = [pr.effects.ColorBar(mesh)]
        one, three = (pr.render(scene, camera, *size, threads=threads, **options) for threads in (1, 3))
        assert all(one[name].tobytes() == three[name].tobytes() for name in one.outputs)


def gradients(data):
    c = Choices(data, NUMBERS + NOT_FINITE)
    size, images, count = (c.integer(1, 80), c.integer(1, 140)), c.integer(1, 2), c.integer(3, 12)
    boundary, side = c.one_of("wrap", "clamp", "zero", "cube"), c.one_of(1, 2, 8)
    texels = (1, 6, side, side, 3) if boundary == "cube" else (1, side, c.one_of(1, 4), c.integer(1, 5))
    inputs = {
        "tri": c.indices(c.integer(1, 16), count),
        "pos": np.float32(c.numbers(images, count, 4)),
        "attr": np.float32(c.numbers(count, 3 if boundary == "cube" else 2)),
        "tex": np.float32(np.resize(c.numbers(7), texels)),
        "bias": np.float32(np.resize(c.numbers(7), (images, *size))),
    }
    one, three = (fit_step(**inputs, size=size, boundary=boundary, threads=threads) for threads in (1, 3))
    assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(one, three, strict=True))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target = {"figures": figures, "gradients": gradients}[sys.argv[1]]
    atheris.Setup([sys.argv[0], "-timeout=20", "-max_len=512", "-len_control=0", *sys.argv[2:]], target)
    atheris.Fuzz()
