"""Each example runs as a script, and shows what it says it does."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from pixel_views import unit

FOLDER = Path(__file__).resolve().parents[1] / "examples"
BLUE = np.array([0.18, 0.5, 0.8])


def example(name):
    return SimpleNamespace(**runpy.run_path(FOLDER / f"{name}.py"))


def lambert(normals, light):
    return BLUE * (0.12 + 0.88 * np.maximum(unit(normals) @ unit(np.array(light)), 0))[:, None]


@pytest.mark.parametrize(
    "command",
    [
        *sorted(script.stem for script in FOLDER.glob("*.py")),
        *(f"normal_matrix --{option}" for option in ("no-renormalize", "rotate-light", "world-space")),
    ],
)
def test_script_writes_its_picture(command, tmp_path, monkeypatch):
    name = command.split()[0]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(FOLDER / f"{name}.py", run_name="__main__")
    [path] = tmp_path.iterdir()
    with Image.open(path) as picture:
        assert path.stem == name
        assert np.asarray(picture.convert("L")).std() > 10
        assert (picture.n_frames > 10) == (path.suffix == ".webp")


@pytest.mark.parametrize("angle", [0, 1, np.pi, 4.5])
def test_one_cube_spins_and_the_other_orbits(angle):
    cubes = example("spin_and_orbit")
    assert (cubes.mesh.geometry.vertex_count, cubes.mesh.geometry.indices.size) == (24, 36)
    box, colored = (
        pr.Geometry(each.positions, each.indices, colors=each.positions + 0.5)
        for each in (pr.shapes.box(), cubes.mesh.geometry)
    )
    camera = pr.PerspectiveCamera(45, near=0.1, far=100, position=(0, 2.4, 5)).look_at((0, 0, 0))
    turn = pr.Quaternion.from_axis_angle((0, 1, 0), angle)
    for model, place in [(cubes.spin, (2, 0, 0)), (cubes.orbit, (2 * np.cos(angle), 0, -2 * np.sin(angle)))]:
        known, node = (pr.Mesh(each, pr.UnlitMaterial(), position=place, rotation=turn) for each in (box, colored))
        # The two cut their faces along different diagonals, which only one sample a pixel hides.
        difference = pr.render(known, camera, 300, 200).color.astype(int) - pr.render(node, camera, 300, 200).color
        assert (abs(difference).max(-1) > 1).sum() < 5
        expected = pr.render(node, camera, 300, 200, samples=4, background="#20242c").color.astype(int)
        assert (expected != expected[0, 0]).any(-1).sum() > 1000
        assert (abs(cubes.draw(model(angle)).color - expected).max(-1) > 1).sum() < 5


def halves(scene):
    """The two spheres as seen squarely, pixel for pixel."""
    cameras = [pr.OrthographicCamera(2.2, position=(x, 0, 5)) for x in (-2.3, 2.3)]
    frames = [pr.render(scene, camera, 128, 64, outputs=("linear", "depth")) for camera in cameras]
    return [frame.linear[(frames[0].depth > 0) & (frames[1].depth > 0), :3] for frame in frames]


def test_the_normal_error_is_nil_at_uniform_scale_and_grows_with_the_stretch():
    spheres = example("normal_matrix").spheres
    scales = [(0.8, 0.8, 0.8), (1.2, 0.9, 1), (1.5, 0.8, 1), (1.8, 0.7, 1)]
    errors = [abs(np.subtract(*halves(spheres(scale)))).mean() for scale in scales]
    assert errors[0] < 1e-5
    assert (np.diff(errors) > 0.01).all()


@pytest.mark.parametrize("world_space", [False, True])
@pytest.mark.parametrize("eye", [(2.3, 1, 6), (7, 3, 1), (3, -2, -6)])
def test_the_right_sphere_is_lit_from_the_world_whatever_the_camera(eye, world_space):
    scene = example("normal_matrix").spheres(world_space=world_space)
    camera = pr.PerspectiveCamera(position=eye).look_at((2.3, 0, 0))
    frame = pr.render(scene, camera, 120, 90, outputs=("linear", "position", "instance"))
    seen = frame.instance == 2
    normals = (frame.position[seen] - (2.3, 0, 0)) / np.square([1.8, 0.7, 1])  # the gradient of the ellipsoid
    assert seen.sum() > 500
    np.testing.assert_allclose(frame.linear[seen, :3], lambert(normals, (-1, 1, 2)), atol=0.01)


def test_normals_that_are_not_renormalised_are_short_and_so_dim():
    spheres = example("normal_matrix").spheres
    right, dim = (halves(spheres(segments=(8, 6), renormalize=each))[1] for each in (True, False))
    assert (right - dim).min() > -1e-6
    assert (right - dim).max() > 0.03


def test_each_remedy_removes_the_shear():
    shear = example("shear_remedies")
    sheared = shear.rig("none")
    assert sheared.find("child").shear_report().angle_degrees == pytest.approx(36.87, abs=0.01)
    for remedy in list(shear.REMEDIES)[1:]:
        scene = shear.rig(remedy)
        assert not scene.shear_reports()
        assert scene.find("child").world_position == pytest.approx((1, 0, 0))
        changed = (abs(shear.draw(scene).astype(int) - shear.draw(sheared)).max(-1) > 40).mean()
        assert changed < 0.001 if remedy == "bake_scale" else changed > 0.1


def test_only_the_perspective_floor_has_its_squares_in_place():
    floor, shares = example("checkered_floor"), []
    for vertex in (floor.correct, floor.affine):
        frame = floor.draw(vertex, outputs=("linear", "position", "instance"))
        x, _, z = frame.position[frame.instance > 0].T
        is_light = (np.floor(x / 1.7 * 8) + np.floor(z / 2 * 8)) % 2 == 0
        shares.append(np.mean((frame.linear[frame.instance > 0, 0] > 0.41) == is_light))
    assert shares[0] > 0.999
    assert shares[1] < 0.7


def test_rebuilt_normals_are_the_waves():
    waves, errors = example("wave_normals"), []
    for material in waves.MATERIALS:
        frame = waves.draw(material, outputs=("linear", "position", "instance"))
        x, y, z = frame.position[frame.instance > 0].T
        np.testing.assert_allclose(y, 0.12 * np.sin(6 * x) * np.cos(3 * z), atol=0.007)  # the chords' sag
        normals = np.column_stack(
            [-0.72 * np.cos(6 * x) * np.cos(3 * z), 0 * x + 1, 0.36 * np.sin(6 * x) * np.sin(3 * z)]
        )
        errors.append(abs(frame.linear[frame.instance > 0, :3] - lambert(normals, (-2, 2, 1))).mean())
    stale, analytic, neighbours, derivatives = errors
    assert stale > 0.05
    assert max(analytic, neighbours) < 0.003
    assert derivatives < 0.015


@pytest.mark.parametrize("side", ["both", "front"])
def test_a_mirrored_node_keeps_its_outside_out(side):
    mirror = example("mirror_scale")
    by_node, by_shader = (
        mirror.draw(side, outputs=("linear", "depth"), **{how: (-1, 1, 1)}) for how in ("node_scale", "own_scale")
    )
    x, y, depth = (
        pr.PerspectiveCamera(30, position=(1.6, 1.7, 3)).look_at((0, -0.05, 0)).project([(0.5, -0.1, 0)], 200, 160)[0]
    )
    pixel = round(y), round(x)  # on the side that the mirror brings round to face the camera
    assert by_node.depth[pixel] == pytest.approx(depth, abs=0.02)
    assert unit(by_node.linear[pixel][:3]) == pytest.approx(unit(np.array(mirror.OUTSIDE)))
    if side == "both":
        assert unit(by_shader.linear[pixel][:3]) == pytest.approx(unit(np.array(mirror.INSIDE)))
    else:
        assert by_shader.depth[pixel] > depth + 0.2


def test_slerp_turns_evenly_by_the_short_way_and_euler_angles_do_not():
    poses = example("slerp_and_euler")

    def angle(a, b):
        return np.arccos((np.trace(a.as_matrix().T @ b.as_matrix()) - 1) / 2 - 1e-15)

    steps = {}
    for blend in (poses.slerp, poses.euler):
        path = [blend(t) for t in np.linspace(0, 1, 41)]
        assert max(angle(path[0], poses.START), angle(path[-1], poses.END)) < 1e-6
        steps[blend] = np.array(list(map(angle, path, path[1:])))
    np.testing.assert_allclose(steps[poses.slerp], angle(poses.START, poses.END) / 40)
    assert steps[poses.euler].sum() > 2.5 * steps[poses.slerp].sum()
