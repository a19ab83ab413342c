"""Whatever a caller passes gives a clear error or a well-formed frame. `make sanitize` also sees stray accesses."""

import contextlib
import warnings

import numpy as np
import pytest

import pyraster as pr
from kernel_scenes import OUTPUTS, ball, digests, noise

EXTREMES = [0.0, -0.0, 1, -1, 5e-324, 1e-300, 1e-45, 1e-38, 1e-20, 1e-7, 2**23, 2**31, 1e19, 1e30, 3.4e38, 1e154, 1e308]
JUNK = [
    *(None, True, -1, 0, 2**31, 2**64, 10**400, 0.5, np.nan, np.inf, 1j, "", "x", b"x", object(), len, [], {}, {1: 2}),
    *([[1, 2], [3]], [None] * 3, ["a"] * 3, (1, 2), (np.nan,) * 3, (1e308,) * 4, (0, 0, 0), (0,) * 4, range(3)),
    *(np.array(1.0), np.zeros((0, 3)), np.zeros((3, 0)), np.zeros((4, 4)), np.ones((1,) * 5), np.eye(3, dtype=complex)),
    *(
        np.eye(3, dtype=object),
        np.zeros(3, "M8[s]"),
        np.zeros(3, "f4,f4,f4"),
        np.full((3, 3), -1),
        np.eye(3, dtype=bool),
    ),
]


@contextlib.contextmanager
def may_refuse():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pr.PyrasterWarning)
        try:
            yield
        except (ValueError, TypeError, pr.PyrasterError) as error:
            assert str(error)


def assert_well_formed(frame):
    for name in OUTPUTS:
        assert not np.isnan(getattr(frame, name)).any(), f"{name} has NaN"
    assert ((frame.instance == 0) == (frame.triangle == -1)).all()
    assert set(np.unique(frame.instance)) <= {0, *frame.nodes}
    assert frame.linear.min() >= 0 and frame.linear[..., 3].max() <= 1 + 1e-5


class Dice:
    """Ordinary values, with a share of extreme ones."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.share = self.pick(0.01, 0.05, 0.3)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def numbers(self, *shape, limit=np.inf):
        extremes = self.rng.choice([x for x in EXTREMES if x <= limit], shape) * self.rng.choice([-1, 1], shape)
        return np.where(self.rng.random(shape) < self.share, extremes, self.rng.normal(size=shape))

    def positive(self):
        return abs(float(self.numbers()))

    def pose(self):
        return {"position": self.numbers(3), "rotation": self.numbers(4), "scale": self.numbers(3)}

    def texture(self):
        image = np.abs(self.numbers(self.pick(1, 2, 7), self.pick(1, 3, 16), self.pick(1, 3, 4), limit=1e38))
        options = {
            "filter": self.pick("nearest", "bilinear", "trilinear"),
            "wrap": self.pick("repeat", "clamp", "mirror"),
        }
        return self.pick(None, pr.Texture(image, **options))

    def material(self):
        state = {
            "texture": self.texture(),
            "side": self.pick("both", "front", "back"),
            "alpha_mode": self.pick("auto", "opaque", "mask", "blend", "add"),
            "opacity": self.pick(1, 1, 0.5, 0),
            **{name: self.rng.random() < 0.85 for name in ("depth_test", "depth_write")},
            "wireframe": self.rng.random() < 0.15,
        }
        return self.pick(
            lambda: pr.UnlitMaterial(**state),
            lambda: pr.LambertMaterial(normal_texture=self.texture(), normal_scale=self.positive(), **state),
            lambda: pr.PhongMaterial(shininess=self.positive(), **state),
            lambda: pr.StandardMaterial(roughness=self.pick(0, 1e-30, 1), metallic=self.pick(0, 1), **state),
            lambda: pr.ShaderMaterial(_vertex, _fragment, uniforms={"warp": self.numbers(4, 4, limit=1e38)}),
        )()

    def node(self):
        count = self.pick(3, 6, 30, 300)
        positions = self.numbers(count, 3, limit=1e30)
        widths = {"normals": 3, "uvs": 2, "tangents": 4}
        arrays = {name: self.pick(None, self.numbers(count, width, limit=1e30)) for name, width in widths.items()}
        geometry = pr.Geometry(positions, self.rng.integers(0, count, (count, 3)), **arrays)
        matrices = np.tile(np.eye(4), (3, 1, 1))
        matrices[:, :3] = self.numbers(3, 3, 4)
        light = {"intensity": self.positive(), "shadows": self.rng.random() < 0.1}
        return self.pick(
            *[lambda: pr.Mesh(geometry, self.material(), **self.pose())] * 3,
            lambda: pr.InstancedMesh(geometry, self.material(), matrices, **self.pose()),
            lambda: pr.Points(positions[:30], size=self.pick(1e-9, 1, 7.3, 4096), **self.pose()),
            lambda: pr.Lines(positions[:30], width=self.pick(1e-9, 1, 7.3, 4096), **self.pose()),
            lambda: self.pick(pr.DirectionalLight, pr.PointLight, pr.SpotLight)(**light, **self.pose()),
        )()

    def camera(self):
        near = self.pick(0.001, self.positive())
        ends = {"near": near, "far": self.pick(np.inf, near + 9 * self.positive())}
        K = [[50 * self.positive(), 0, self.numbers()], [0, 50 * self.positive(), self.numbers()], [0, 0, 1]]
        return self.pick(
            lambda: None,
            lambda: pr.PerspectiveCamera(self.pick(1e-9, 45, 90, 179.9999), **ends, **self.pose()),
            lambda: pr.OrthographicCamera(4 * self.positive(), **ends, **self.pose()),
            lambda: pr.MatrixCamera(self.numbers(4, 4), **self.pose()),
            lambda: pr.CalibratedCamera(K, 50, 40, t=self.numbers(3), distortion=self.numbers(self.pick(4, 5, 8, 14))),
        )()


def _vertex(v, u):
    return u.warp @ pr.shading.vec4(v.position, 1.0), {"p": v.position}


def _fragment(f, u):
    return pr.shading.vec4(f.p, f.p.x / f.p.y)


@pytest.mark.parametrize("round", range(10))
def test_wild_scenes(round, seed):
    drawn = 0
    for attempt in range(40):
        print("seed", [seed, attempt])
        dice, nodes = Dice([seed, attempt]), [pr.Scene()]
        for _ in range(5):
            with may_refuse():
                nodes.append(dice.pick(*nodes).add(dice.node()))
        with may_refuse():
            size = dice.pick(1, 5, 64, 70), dice.pick(1, 3, 65)
            options = {"samples": dice.pick(1, 1, 2, 4, 16), "tone_mapping": dice.pick("none", "neutral", "aces")}
            frame = pr.render(nodes[0], dice.camera(), *size, outputs=OUTPUTS, exposure=dice.positive(), **options)
            assert_well_formed(frame)
            drawn += frame.instance.any()
    assert drawn >= 8


def draw(node=None, camera=None):
    scene = pr.Mesh(pr.shapes.box(0.5))
    if node is not None:
        scene.add(node)
    assert_well_formed(pr.render(scene, camera, 9, 7, outputs=OUTPUTS))


def draw_material(material):
    draw(pr.Mesh(pr.shapes.box(), material))


def draw_through(camera):
    draw(camera=camera)


TRIANGLE, BOX, IMAGE, NODE = np.eye(3), pr.shapes.box(), np.ones((2, 2, 3)), pr.Transform()
POSE = dict.fromkeys(["position", "rotation", "scale", "name", "instance_id", "category"], ...)
VIEW = {"scene": pr.Mesh(BOX), "width": 5, "height": 4}
FRAME_OPTIONS = dict.fromkeys(["outputs", "samples", "tone_mapping", "exposure", "background", "threads"], ...)


def optional(names):
    return dict.fromkeys(names.split(), ...)


# A function, what to do with its result, and valid arguments, with ... for those that may be left out.
CALLS = [
    (pr.Transform, draw, POSE),
    (
        pr.Geometry,
        lambda geometry: draw(pr.Mesh(geometry)),
        {"positions": TRIANGLE} | optional("indices normals uvs colors face_colors attributes tangents"),
    ),
    (pr.Mesh, draw, {"geometry": BOX, "material": ...}),
    (pr.InstancedMesh, draw, {"geometry": BOX, "material": None, "matrices": [np.eye(4)], "instance_ids": ...}),
    (pr.Points, draw, {"positions": TRIANGLE} | optional("colors size material")),
    (pr.Lines, draw, {"positions": TRIANGLE[:2]} | optional("indices colors width")),
    (
        pr.Texture,
        lambda texture: draw_material(pr.UnlitMaterial(texture=texture)),
        {"image": IMAGE} | optional("srgb filter wrap"),
    ),
    (pr.StandardMaterial, draw_material, optional("color texture roughness emissive opacity alpha_cutoff side")),
    (pr.SpotLight, draw, optional("color intensity direction inner_angle outer_angle range")),
    (pr.Scene, lambda scene: pr.render(scene, width=2, height=2), optional("background ambient environment")),
    (pr.PerspectiveCamera, draw_through, optional("fov near far")),
    (pr.OrthographicCamera, draw_through, optional("view_height near far")),
    (pr.MatrixCamera, draw_through, {"projection": np.eye(4)}),
    (pr.CalibratedCamera, draw_through, {"K": np.eye(3), "width": 4, "height": 4} | optional("R t distortion")),
    (pr.PerspectiveCamera().project, np.asarray, {"points": TRIANGLE, "width": 4, "height": 4}),
    (pr.PerspectiveCamera().unproject, np.asarray, {"pixels": TRIANGLE, "width": 4, "height": 4}),
    (pr.Quaternion.from_axis_angle, np.asarray, {"axis": (0, 0, 1), "angle": 1}),
    (pr.set_poses, lambda _: draw(NODE.copy()), {"nodes": [NODE]} | optional("positions rotations scales")),
    (pr.render, repr, VIEW | FRAME_OPTIONS | optional("camera out")),
    (
        pr.render_batch,
        repr,
        VIEW | FRAME_OPTIONS | {"cameras": [pr.PerspectiveCamera()]} | optional("nodes positions rotations"),
    ),
]


@pytest.mark.parametrize("function, use, arguments", CALLS, ids=[call[0].__qualname__ for call in CALLS])
def test_junk_in_any_argument(function, use, arguments):
    valid = {name: value for name, value in arguments.items() if value is not ...}
    use(function(**valid))
    for name in arguments:
        for junk in JUNK:
            print(name, "=", repr(junk)[:70])
            with may_refuse(), contextlib.suppress(FileNotFoundError):  # a string can be a path
                use(function(**valid | {name: junk}))


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def floats_as(kind):
    return lambda array: array.astype(kind) if array.dtype.kind == "f" else array


LAYOUTS = {
    "column-major": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "backward": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "read-only": read_only,
    "masked": np.ma.masked_array,
    "memoryview": memoryview,
    "float16": floats_as(np.float16),
    "float32": floats_as(np.float32),
    "long double": floats_as(np.longdouble),
    "short integers": lambda array: array.astype(np.uint16) if array.dtype == np.int64 else array,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_of_the_same_numbers(layout):
    def picture(convert):
        def given(array):
            return convert(array if array.dtype.kind in "iu" else np.round(array * 64.0).astype(float) / 64)

        source = ball(8)
        arrays = {name: given(getattr(source, name)) for name in ("positions", "normals", "uvs", "colors")}
        geometry = pr.Geometry(indices=given(source.indices.astype(np.int64)), **arrays)
        material = pr.LambertMaterial(given(noise(3)), texture=pr.Texture(given(np.uint8(256 * noise(5, 6, 3)))))
        scene = pr.Scene(environment=pr.Environment(given(noise(4, 8, 3))))
        matrices = given(np.array([np.eye(4), pr.matrices.translation((1, 1, 0))]))
        copies = scene.add(pr.InstancedMesh(geometry, material, matrices, instance_ids=given(np.array([7, 9]))))
        lines = scene.add(pr.Lines(given(noise(4, 3) * 3), given(np.array([[0, 1], [3, 1]])), position=given(noise(3))))
        pr.set_poses([copies], rotations=given(noise(1, 4)), scales=given(noise(1, 3) + 1))
        lines.matrix = given(np.diag([1, -1, 1, 1.0]))
        K = given(np.array([[90, 0, 99], [0, 90, 70], [0, 0, 1.0]]))
        camera = pr.CalibratedCamera(K, 203, 141, t=given(np.array([0, 0, 5.0])), distortion=given(noise(4) / 9))
        return digests({"scene": scene, "camera": camera, "background": given(np.uint8(256 * noise(141, 203, 4)))})

    assert picture(LAYOUTS[layout]) == picture(np.asarray)
