"""Each code has scenes that trigger it, and near misses. A scene must give that code alone."""

import math

import numpy as np
import pytest

import pyraster as pr
from pyraster import shading as sl
from pyraster.math.matrices import rotation_z, scaling, translation

BOX = pr.shapes.box()
REVERSED = pr.Geometry(BOX.positions, BOX.indices[:, ::-1])
TILT = pr.Quaternion.from_euler("yx", (0.5, 0.3))
PERSPECTIVE = pr.matrices.perspective(45, 4 / 3, 0.1, 100)
ORTHOGRAPHIC = pr.matrices.orthographic(-2, 2, -2, 2, 0.1, 100)


def box(geometry=BOX, material=None, position=(0, 0, 0), scale=1, **options):
    material = material or pr.LambertMaterial("tomato", **options)
    return pr.Mesh(geometry, material, position=position, scale=scale, rotation=TILT, name="suspect")


def sheet(z=0, size=2, color="white", rotation=None, name="suspect", **options):
    material = pr.UnlitMaterial(color, **options)
    return pr.Mesh(pr.shapes.plane(size, size), material, position=(0, 0, z), rotation=rotation, name=name)


def floor(size=100, y=-0.5):
    return pr.Mesh(
        pr.shapes.plane(size, size), position=(0, y, 0), rotation=pr.Quaternion.from_euler("x", -math.pi / 2)
    )


def under(parent, *children):
    for child in children:
        parent.add(child)
    return parent


def eye(position=(0, 0, 5), **options):
    return pr.PerspectiveCamera(position=position, **options)


def shaded(clip=lambda p, u: u.mvp @ p, normal=lambda n, u: u.normal_matrix @ n, scale=1, mesh=None, **uniforms):
    def vertex(v, u):
        return clip(sl.vec4(v.position, 1.0), u), {"normal": normal(v.normal, u)}

    material = pr.ShaderMaterial(vertex, lambda f, u: sl.normalize(f.normal) * 0.5 + 0.5, uniforms)
    return pr.Mesh(mesh, material) if mesh else box(material=material, position=(0.1, 0.2, 0), scale=scale)


def with_matrix(node, matrix):
    node.matrix = matrix
    return node


def twice(colors):
    plane = pr.shapes.plane(2, 2)
    indices = np.vstack([plane.indices, plane.indices[:, ::-1]])
    return pr.Mesh(pr.Geometry(plane.positions, indices, face_colors=np.repeat(colors, 2, axis=0)), name="suspect")


def crowd(places, scale=0.2):
    return [pr.Mesh(BOX, position=place, scale=scale) for place in places]


GRID = [(x / 2, y / 2, 0) for x in range(-2, 3) for y in range(-2, 3)]
OWN_MVP = eye().projection_matrix() @ eye().view_matrix @ shaded().matrix

# The code, or None for a near miss; the nodes; and the camera, the scene's options and diagnose's, where they matter.
CASES = {
    "behind": ("behind-camera", [box(position=(0, 0, 9))]),
    "behind, beside a good one": ("behind-camera", [box(position=(0, 0, 9)), *crowd([(0, 0, 0)])]),
    "behind a parallel view": ("behind-camera", [box(position=(0, 0, 9))], pr.OrthographicCamera(position=(0, 0, 5))),
    "camera inside a room": (None, [box(scale=30)]),
    "to the side": ("outside-frustum", [box(position=(9, 0, 0))]),
    "past a corner": ("outside-frustum", [with_matrix(sheet(), translation((3.6, 2.9, 0)) @ rotation_z(0.785))]),
    "partly to the side": (None, [box(position=(2.8, 0, 0))]),
    "within a large scene": (None, crowd(GRID) + crowd(np.add(GRID, (20, 0, 0))) + crowd(np.add(GRID, (0, 0, 20)))),
    "one instance in view": (None, [pr.InstancedMesh(BOX, None, [translation((x, 0, 0)) for x in (0, 50)])]),
    "close-up of a model": (None, [under(pr.Model(), *crowd([(0, 0, 0), (4, 0, 0), (-4, 0, 0)]))]),
    "cut by near": ("near-clipped", [box(side="front")], eye(near=4.8)),
    "all before near": ("near-clipped", [box()], eye(near=7)),
    "wall before near": ("near-clipped", [sheet(4.9)], eye(near=0.5)),
    "cut by a parallel near": ("near-clipped", [box()], pr.OrthographicCamera(3)),
    "just past near": (None, [box()], eye(near=4.1)),
    "cut by far": ("far-clipped", [box()], eye(far=5)),
    "all past far": ("far-clipped", [box()], eye(far=3)),
    "floor cut short": ("far-clipped", [with_matrix(sheet(size=99), floor().matrix)], eye(far=2.5)),
    "just within far": (None, [box()], eye(far=5.9)),
    "box on a floor": (None, [pr.Mesh(BOX), floor()], eye((2, 1.5, 4), near=0.1).look_at((0, 0, 0))),
    "floor to the horizon": (None, [pr.Mesh(BOX), floor(1000)], eye((2, 1, 4), near=0.1, far=100).look_at((0, 0, 0))),
    "tiny": ("too-small", [box(scale=0.001)]),
    "distant": ("too-small", [box(position=(0, 0, -2000))]),
    "small": (None, [box(scale=0.1)]),
    "one point": (None, [pr.Points([(0, 0, 0)])]),
    "reversed winding": ("inside-out", [box(REVERSED, side="front")]),
    "reversed culling": ("inside-out", [box(side="back")]),
    "sheet from behind": ("inside-out", [sheet(rotation=(0, 1, 0, 0), side="front")]),
    "inside a culled room": ("inside-out", [box(scale=30, side="front")]),
    "against its normals": ("inside-out", [box(pr.Geometry(BOX.positions, REVERSED.indices, normals=BOX.normals))]),
    "reversed but two-sided": (None, [box(REVERSED)]),
    "mirrored": (None, [box(scale=(-1, 1, 1), side="front")]),
    "sky box": (None, [box(scale=30, side="back"), *crowd([(0, 0, 0)])]),
    "card": (None, [sheet(side="front"), sheet(rotation=(0, 1, 0, 0), side="front")]),
    "outline": (None, [box(side="front"), box(scale=1.1, side="back")]),
    "no test, alone": ("depth-test-off", [box(depth_test=False)]),
    "no test, behind": ("depth-test-off", [sheet(1, name="front"), sheet(0, depth_test=False)]),
    "no write": ("depth-test-off", [sheet(1, depth_write=False), sheet(0, name="back")]),
    "label in front": (None, [sheet(1, depth_test=False), sheet(0)]),
    "backdrop that writes no depth": (None, [sheet(-1, depth_write=False), sheet(0)]),
    "gizmo": (None, [box(), pr.Lines([(0, 0, 0), (0, 2, 0)], material=pr.UnlitMaterial(depth_test=False))]),
    "coincident": ("z-fighting", [sheet(name="wall"), sheet(size=1, color="red")]),
    "coincident and tilted": ("z-fighting", [sheet(0, 900, rotation=TILT, name="wall"), sheet(0, 1, rotation=TILT)]),
    "coincident in one mesh": ("z-fighting", [twice([(1.0, 0, 0), (0, 1.0, 0)])]),
    "a face with two sides": (None, [twice([(1.0, 0, 0), (1.0, 0, 0)])]),
    "a hair apart": (None, [sheet(), sheet(1e-4, color="red")]),
    "crossing": (None, [sheet(), sheet(color="red", rotation=pr.Quaternion.from_euler("x", 0.01))]),
    "coincident but hidden": (None, [sheet(), sheet(color="red"), sheet(1, 3)]),
    "near too small": ("depth-precision", [sheet(-45, 9, name="wall"), sheet(-44.99, 9)], eye(near=1e-4), {}, 24),
    "too few bits": ("depth-precision", [sheet(name="wall"), sheet(1e-3)], eye(near=0.1), {}, 16),
    "parallel and endless": (None, [sheet(), sheet(0.01)], pr.OrthographicCamera(3, position=(0, 0, 5)), {}, 24),
    "parallel and too deep": (
        "depth-precision",
        [sheet(name="a"), sheet(0.01)],
        pr.OrthographicCamera(3, far=1e6, position=(0, 0, 5)),
        {},
        24,
    ),
    "near large enough": (None, [sheet(-45, 9), sheet(-44.99, 9)], eye(near=0.1), {}, 24),
    "depth bits not asked for": (None, [sheet(-45, 9), sheet(-44.99, 9)], eye(near=1e-4)),
    "box on a floor on a GPU": (None, [pr.Mesh(BOX), floor()], eye((2, 1.5, 4)).look_at((0, 0, 0)), {}, 24),
    "turned under a stretch": ("sheared", [under(pr.Transform(scale=(2, 1, 1)), box())]),
    "scaled after turning": ("sheared", [with_matrix(box(), scaling((2, 1, 1)) @ rotation_z(0.7))]),
    "sheared instance": (
        "sheared",
        [pr.InstancedMesh(BOX, None, [scaling((2, 1, 1)) @ rotation_z(1)], name="suspect")],
    ),
    "stretched, then turned": (None, [box(scale=(2, 1, 1))]),
    "zero scale": ("singular", [box(scale=0)]),
    "zero scale above": ("singular", [under(pr.Transform(scale=(1, 0, 1)), box())]),
    "pressed flat": ("singular", [box(scale=(1, 1, 0))]),
    "thin": (None, [box(scale=(1, 1, 0.01))]),
    "darkness": ("no-light", [box()], None, {"ambient": 0}),
    "light from behind": ("no-light", [box(), pr.DirectionalLight(direction=(0, 0, 1))]),
    "light off": ("no-light", [box(), pr.DirectionalLight(intensity=0), sheet(-2, name="unlit")]),
    "distant lamp": ("no-light", [box(), pr.PointLight(position=(0, 0, 100))]),
    "dim": (None, [box()], None, {"ambient": 0.05}),
    "unlit in darkness": (None, [sheet()], None, {"ambient": 0}),
    "black paint": (None, [box(material=pr.LambertMaterial("black")), pr.DirectionalLight()]),
    "off centre": ("off-centre-pivot", [pr.Mesh(BOX.transformed(translation((2, 0, 0))), name="suspect")]),
    "origin at a corner": (None, [box(BOX.transformed(translation((0.5, 0.5, 0.5))))]),
    "pieces in shared coordinates": (None, [pr.Mesh(BOX.transformed(translation((x, 0, 0)))) for x in (-2, 2)]),
    "model only": ("ignores-camera", [shaded(lambda p, u: u.model @ p)]),
    "no matrix": ("ignores-camera", [shaded(lambda p, u: p)]),
    "no view": ("ignores-camera", [shaded(lambda p, u: u.projection @ u.model @ p)]),
    "no projection": ("ignores-camera", [shaded(lambda p, u: u.model_view @ p)]),
    "displaced": (None, [shaded(lambda p, u: u.projection @ u.view @ (u.model @ p + sl.vec4(sl.sin(p.y), 0, 0, 0)))]),
    "own matrix": (None, [shaded(lambda p, u: u.own @ p, own=OWN_MVP)]),
    "full-screen effect": (None, [shaded(lambda p, u: p, mesh=pr.shapes.plane(2, 2))]),
    "normals by model": ("wrong-normal-matrix", [shaded(normal=lambda n, u: sl.mat3(u.model) @ n, scale=(2, 1, 1))]),
    "normals by model-view": (
        "wrong-normal-matrix",
        [shaded(normal=lambda n, u: (u.model_view @ sl.vec4(n, 0)).xyz, scale=(2, 1, 1))],
    ),
    "normals by view and model": (
        "wrong-normal-matrix",
        [shaded(normal=lambda n, u: sl.mat3(u.view @ u.model) @ n, scale=(2, 1, 1))],
    ),
    "normals by an even model": (None, [shaded(normal=lambda n, u: sl.mat3(u.model) @ n, scale=2)]),
    "normals by normal matrix": (None, [shaded(scale=(2, 1, 1))]),
    "normals by inverse transpose": (
        None,
        [shaded(normal=lambda n, u: sl.inverse(sl.mat3(u.model)).T @ n, scale=(2, 1, 1))],
    ),
    "row vector": ("transposed-matrix", [shaded(lambda p, u: p @ u.mvp)]),
    "row vectors": ("transposed-matrix", [shaded(lambda p, u: p @ u.model @ u.view @ u.projection)]),
    "reversed product": ("transposed-matrix", [shaded(lambda p, u: u.model @ u.view @ u.projection @ p)]),
    "own matrix transposed": ("transposed-matrix", [shaded(lambda p, u: u.own @ p, own=OWN_MVP.T)]),
    "offset transposed": ("transposed-matrix", [shaded(lambda p, u: u.mvp @ u.m @ p, m=translation((1, 0, 0)).T)]),
    "offset": (None, [shaded(lambda p, u: u.mvp @ u.m @ p, m=translation((1, 0, 0)))]),
    "row vector, rightly": (None, [shaded(lambda p, u: p @ u.own, own=OWN_MVP.T)]),
    "perspective transposed": (
        "transposed-matrix",
        [box()],
        pr.MatrixCamera(PERSPECTIVE.T, position=(0, 0, 5), name="suspect"),
    ),
    "parallel transposed": (
        "transposed-matrix",
        [box()],
        pr.MatrixCamera(ORTHOGRAPHIC.T, position=(0, 0, 5), name="suspect"),
    ),
    "perspective matrix": (None, [box()], pr.MatrixCamera(PERSPECTIVE, position=(0, 0, 5))),
    "parallel matrix": (None, [box()], pr.MatrixCamera(ORTHOGRAPHIC, position=(0, 0, 5))),
    "a shader that gives NaN": ("outside-frustum", [shaded(lambda p, u: u.mvp @ (p / 0.0))]),
    "nothing": (None, []),
    "an empty mesh": (None, [pr.Mesh(pr.Geometry([]))]),
}


def findings_of(nodes, camera=None, options=None, depth_bits=None, size=(160, 120)):
    scene = under(pr.Scene(**options or {}), *nodes)
    return pr.diagnose(scene, camera or eye(), *size, depth_bits=depth_bits)


@pytest.mark.parametrize("size", [(160, 120), (644, 483)])
@pytest.mark.parametrize("name", CASES)
def test_case(name, size):
    code, *arguments = CASES[name]
    findings = findings_of(*arguments, size=size)
    assert [(each.code, each.node.name) for each in findings] == ([(code, "suspect")] if code else [])
    assert all("'suspect'" in str(each) for each in findings)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("all past far", "at 3, cuts all"),
        ("to the side", "right of the 160x120"),
        ("near too small", "0.01 apart at depth 49.99"),
        ("near too small", "steps of 1.5 there"),  # d * d / (near * 2 ** 24)
        ("zero scale above", "<Transform> has the scale (1, 0, 1)"),
        ("off centre", "translation((-2, 0, 0))"),
        ("a shader that gives NaN", "division by zero"),
        ("no view", "camera's view:"),
        ("distant lamp", "intensity of about 1e+04"),
    ],
)
def test_numbers(name, words):
    assert words in findings_of(*CASES[name][1:])[0].message


def placed_by(place, position=(0.3, 0, 0), **uniforms):
    material = pr.ShaderMaterial(lambda v, u: (place(v, u), {}), lambda f, u: sl.vec3(1), uniforms)
    return box(material=material, position=position)


LENSES = {
    "endless": lambda: pr.PerspectiveCamera(position=(0, 0, 4)),
    "finite": lambda: pr.PerspectiveCamera(near=0.1, far=100, position=(0, 0, 4)),
    "orthographic": lambda: pr.OrthographicCamera(4, position=(0, 0, 4)),
}


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize(
    "place",
    [
        lambda v, u: u.mvp @ sl.vec4(v.position, 0),
        lambda v, u: u.projection @ u.view @ u.model @ sl.vec4(v.position + 0.1 * v.normal, 0),
        lambda v, u: u.projection @ (u.model_view @ sl.vec4(v.position, u.zero)),
        lambda v, u: u.projection @ sl.vec4((u.model_view @ sl.vec4(v.position, 1)).xyz, 0),
        lambda v, u: u.projection @ u.view @ sl.vec4((u.model @ sl.vec4(v.position, 0)).xyz, 1),
        lambda v, u: u.own @ u.model @ sl.vec4(v.position, 0),
        lambda v, u: sl.vec4(v.position, 0),
    ],
)
def test_a_w_of_zero_is_named(place, lens):
    camera = LENSES[lens]()
    mesh = placed_by(place, zero=0.0, own=camera.projection_matrix() @ camera.view_matrix)
    [finding] = findings_of([mesh], camera)
    assert (finding.code, finding.node) == ("zero-w", mesh) and "sl.vec4(v.position, 0)" in finding.message


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize(
    ("place", "position"),
    [
        (lambda v, u: u.mvp @ sl.vec4(v.position, 1), (0, 0, -1e7)),
        (lambda v, u: u.mvp @ sl.vec4(v.position, 1) + u.mvp @ sl.vec4(0.1 * v.normal, 0), (0.3, 0, 0)),
        (lambda v, u: u.projection @ (u.model_view @ sl.vec4(0, 0, 0, 1) + sl.vec4(v.position, 0)), (0.3, 0, 0)),
        (lambda v, u: (u.mvp @ sl.vec4(v.position, 0)).xyww, (0, 0, 0)),
        (lambda v, u: u.projection @ sl.vec4((u.view @ sl.vec4(v.position, 0)).xyz, 1), (0, 0, 0)),
        (lambda v, u: sl.vec4(v.position.xy * 2, 1, 1), (0, 0, 0)),
    ],
    ids=["far away", "outline", "billboard", "sky at the far plane", "sky round the camera", "backdrop"],
)
def test_a_direction_that_is_meant_is_not_reported(place, position, lens):
    assert "zero-w" not in [each.code for each in findings_of([placed_by(place, position)], LENSES[lens]())]


def test_no_far_plane_past_infinity_is_suggested():
    """Here w is 0 only for some positions, which include the box's."""
    mesh = placed_by(lambda v, u: u.mvp @ sl.vec4(v.position, sl.step(0.6, v.position.x)))
    mesh.rotation = None
    [finding] = findings_of([mesh], LENSES["finite"]())
    assert "a w of 0" in finding.message and "Set far" not in finding.message


def test_the_near_plane_that_is_suggested_is_enough():
    _, nodes, *_ = CASES["near too small"]
    [finding] = findings_of(nodes, eye(near=1e-4), depth_bits=24)
    near = float(finding.message.split("Raise near to ")[1].split(";")[0])
    assert findings_of(nodes, eye(near=near), depth_bits=24) == []


def test_a_long_list_is_cut_short():
    findings = findings_of(crowd([(x, 0, 9) for x in range(500)]))
    assert len(findings) == 20 and "More nodes" in findings[-1].message


def test_a_model_is_one_finding():
    model = under(pr.Model(position=(0, 0, 20)), *crowd(GRID))
    assert [(each.code, each.node) for each in findings_of([model])] == [("behind-camera", model)]


def test_bad_arguments():
    with pytest.raises(ValueError, match="depth_bits"):
        pr.diagnose(box(), depth_bits=0)
    with pytest.raises(TypeError, match="scene"):
        pr.diagnose(BOX)
