"""What release 0.1.0 stored still opens whole, and what it offered is still there."""

import copy
import json
import pickle
import shutil
from collections.abc import Mapping

import numpy as np
import pytest

import pyraster as pr
import released_objects as objects
from released_interface import breaks, interface
from released_objects import HERE

PROMISED = json.loads((HERE / "interface.json").read_text(encoding="utf-8"))
# These depend on the machine or on the renderer's inner workings, or are prose.
FREE_TO_CHANGE = {"stats", "message", "reason"}


def stored(name):
    return pickle.loads((HERE / "pickles" / f"{name}.pickle").read_bytes())


def assert_same_picture(old, new):
    """Both are drawn by today's code. A shape's sines may differ in the last bit from those of the stored one."""
    assert old.outputs == new.outputs and new.depth.any()
    for output in new.outputs:
        close = np.isclose(getattr(old, output), getattr(new, output), atol=1 if output == "color" else 1e-3)
        assert close.mean() > 0.999, output


def assert_same_values(old, new, path, seen):
    """Follows every public attribute of today's object, so one that old pickles lack is found too."""
    assert type(old) is type(new), path
    if isinstance(new, (np.ndarray, float)):
        np.testing.assert_allclose(old, new, atol=1e-5, err_msg=path)
    elif isinstance(new, Mapping):
        assert old.keys() == new.keys(), path
        for key in new:
            assert_same_values(old[key], new[key], f"{path}[{key!r}]", seen)
    elif isinstance(new, (list, tuple)) and not hasattr(new, "_fields"):
        assert len(old) == len(new), path
        for index, pair in enumerate(zip(old, new, strict=True)):
            assert_same_values(*pair, f"{path}[{index}]", seen)
    elif not type(new).__module__.startswith("pyraster"):
        assert old == new, path
    elif id(new) not in seen:
        seen[id(new)] = new
        for name in dir(new):
            if not name.startswith("_") and name not in FREE_TO_CHANGE and not callable(getattr(new, name, len)):
                assert_same_values(getattr(old, name), getattr(new, name), f"{path}.{name}", seen)


def test_every_stored_pickle_is_checked():
    assert {path.stem for path in (HERE / "pickles").iterdir()} == objects.PICKLES.keys()


@pytest.mark.parametrize("name", objects.SCENES)
def test_a_stored_scene_draws_as_a_new_one(name):
    old, new = stored(name), objects.SCENES[name]()
    assert_same_values(old, new, name, {})
    for camera in (node.name for node in new.traverse() if isinstance(node, pr.Camera)):
        assert_same_picture(objects.draw(old, camera), objects.draw(new, camera))
    for again in (old.copy(), copy.deepcopy(old), pickle.loads(pickle.dumps(old))):
        assert_same_picture(objects.draw(again, samples=4), objects.draw(new, samples=4))


def test_a_stored_scene_has_the_depths_that_the_release_drew():
    scene = stored("scene")
    with np.load(HERE / "depths.npz") as depths:
        for camera in objects.cameras():
            assert np.isclose(objects.draw(scene, camera.name).depth, depths[camera.name], rtol=1e-3).mean() > 0.99


@pytest.mark.parametrize("name", ["scene", "scene_drawn"])
def test_a_stored_scene_can_be_changed(name):
    old, new = stored(name), objects.scene()
    before = objects.draw(old)
    for scene in (old, new):
        scene.find("group").rotate(pr.Quaternion(0, 0, 0.6, 0.8))
        scene.find("sample 7").material.color = "blue"
        scene.find("sample 10").material.uniforms["tint"] = (0, 1, 0)
        square = scene.find("sample 0").geometry
        square.update(positions=square.positions * 0.8)
        scene.find("lens").distortion = (0.1, 0, 0, 0)
        scene.environment = objects.environment()
    assert not np.array_equal(objects.draw(old).color, before.color)
    assert_same_picture(objects.draw(old, "lens"), objects.draw(new, "lens"))


@pytest.mark.parametrize("name", objects.MODELS)
def test_a_stored_model_plays(name):
    old, new, pictures = stored(name), objects.MODELS[name](), []
    assert (len(old.animations), old.cameras) == (len(new.animations), [old.find("eye")])
    for seconds in (0.25, 1):
        frames = []
        for model in (old, old.copy(), new):
            for animation in model.animations:
                animation.apply(seconds)
            frames.append(pr.render(model, objects.cameras()[0], 64, 48, outputs=objects.OUTPUTS))
        assert_same_picture(frames[0], frames[2])
        assert_same_picture(frames[1], frames[2])
        pictures.append(frames[0].depth)
    assert not np.array_equal(*pictures)


@pytest.mark.parametrize("name", objects.FRAMES)
def test_a_stored_frame_has_its_arrays_and_saves_them_as_it_did(name, tmp_path):
    frame = stored(name)
    frame.save(tmp_path / "again.npz")
    with np.load(HERE / f"{name}.npz") as old, np.load(tmp_path / "again.npz") as new:
        assert set(old) == set(frame.outputs) <= set(new)
        for output in old:
            for array in (getattr(frame, output), new[output]):
                np.testing.assert_array_equal(array, old[output], strict=True)
    one = frame[1] if name == "batch" else frame
    assert [each.node.name for each in one.instances().values()] == ["ball"]
    assert len(one.point_cloud().positions) == np.count_nonzero(one.depth)
    assert one.preview("depth").shape == one.over(one.color).shape == (12, 16, 4)
    assert one.to_pil().size == (one.width, one.height) and frame.stats.draws >= 1


def test_a_stored_frame_can_be_drawn_over():
    frame, scene = stored("frame"), objects.small_scene()
    frame.color[:] = 0
    assert pr.render(scene, scene.find("perspective"), 16, 12, outputs=objects.OUTPUTS, out=frame) is frame
    assert_same_picture(frame, objects.frame())


@pytest.mark.parametrize("name", objects.PYRENDER)
def test_a_stored_pyrender_scene_draws_as_a_new_one(name):
    for camera in ("PerspectiveCamera", "OrthographicCamera", "IntrinsicsCamera"):
        pictures = []
        for scene, renderer in (stored(name), objects.PYRENDER[name]()):
            [scene.main_camera_node] = scene.get_nodes(name=camera)
            pictures.append(renderer.render(scene))
        assert pictures[0][1].any()
        np.testing.assert_allclose(pictures[0][0], pictures[1][0], atol=1)
        np.testing.assert_allclose(pictures[0][1], pictures[1][1], atol=1e-5)


@pytest.mark.parametrize("name", sorted(objects.VALUES.keys() - {"errors", "stats", "fragment", "point_cloud"}))
def test_a_stored_value_equals_a_new_one(name):
    assert_same_values(stored(name), objects.VALUES[name](), name, {})


def test_stored_results_keep_their_contents():
    """Their colours and counts are the release's, which later code may improve on."""
    assert (stored("stats").draws, stored("stats").triangles) == (
        1,
        objects.small_scene().children[0].geometry.triangle_count,
    )
    assert (stored("fragment").node.name, stored("fragment").outcome) == ("ball", "won")
    np.testing.assert_allclose(stored("point_cloud").positions, objects.frame().point_cloud().positions, atol=1e-4)
    for old, new in zip(stored("errors"), objects.VALUES["errors"](), strict=True):
        assert (type(old), old.args) == (type(new), new.args)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", objects.DATASETS)
def test_a_stored_dataset_is_resumed_and_extended_untouched(name, tmp_path):
    # The default, copy2, calls a function that Wine 8 lacks.
    folder, made = shutil.copytree(HERE / "datasets" / name, tmp_path / name, copy_function=shutil.copyfile), []
    before = contents(folder)

    def make_sample(index, rng):
        made.append(index)
        return objects.make_sample(index, rng)

    pr.dataset.generate(make_sample, 3, folder, **objects.DATASETS[name])
    assert made == [] and contents(folder) == before

    old = json.loads(before.pop("annotations.json"))
    new = json.loads(pr.dataset.generate(make_sample, 5, folder, **objects.DATASETS[name]).read_bytes())
    assert made == [3, 4] and before.items() <= contents(folder).items()
    assert len(new["images"]) == 5 and all(new[key][: len(old[key])] == old[key] for key in ("images", "annotations"))
    first, last = (json.loads((folder / "samples" / f"0000000{index}.json").read_bytes()) for index in (0, 4))
    assert first.keys() <= last.keys() and first["camera"].keys() <= last["camera"].keys()
    assert first["files"].keys() <= last["files"].keys() and first["objects"][0].keys() <= last["objects"][0].keys()


def test_the_released_names_arguments_and_flags_are_kept():
    assert list(breaks(PROMISED, interface())) == []


def test_every_node_takes_the_released_keywords():
    """Transform's constructor is compiled, and has no signature to compare."""
    options = {
        "position": (1, 2, 3),
        "rotation": (0, 1, 0, 0),
        "scale": 2,
        "name": "a",
        "instance_id": 4,
        "category": 5,
    }
    box, dots = pr.shapes.box(), np.zeros((2, 3))
    kinds = {pr.Mesh: [box], pr.InstancedMesh: [box, None, np.eye(4)[None]], pr.Lines: [dots], pr.Points: [dots]}
    kinds |= {pr.MatrixCamera: [np.eye(4)], pr.CalibratedCamera: [objects.K, 64, 48]}
    plain = "Transform Scene Model PerspectiveCamera OrthographicCamera DirectionalLight PointLight SpotLight"
    for kind, arguments in (kinds | {getattr(pr, name): [] for name in plain.split()}).items():
        assigned = kind(*arguments)
        for name, value in options.items():
            setattr(assigned, name, value)
        for node in (kind(*arguments, **options), assigned):
            assert node.matrix.tolist() == [[-2, 0, 0, 1], [0, 2, 0, 2], [0, 0, -2, 3], [0, 0, 0, 1]]
            assert (node.name, node.instance_id, node.category) == ("a", 4, 5)
    node = pr.Transform()
    assert np.array_equal(node.matrix, np.eye(4)) and node.name is node.instance_id is node.category is None


def test_a_quaternion_takes_the_released_arguments():
    assert tuple(pr.Quaternion()) == (0, 0, 0, 1)
    assert (
        tuple(pr.Quaternion(x=1, y=2, z=2, w=4))
        == tuple(pr.Quaternion(1, 2, 2, 4))
        == pytest.approx((0.2, 0.4, 0.4, 0.8))
    )


@pytest.mark.parametrize(
    ("name", "key", "change", "allowed"),
    [
        ("pyraster.render", "positional", lambda names: [*names, "more=1"], True),
        ("pyraster.render", "keywords", lambda names: ["more=1", *names], True),
        ("pyraster.render", "positional", lambda names: names[::-1], False),
        ("pyraster.render", "keywords", lambda names: names[1:], False),
        ("pyraster.render", "keywords", lambda names: [*names, "required"], False),
        ("pyraster.shapes.box", "positional", lambda names: ["size=2"], False),
        ("pyraster.Mesh", "bases", lambda names: [], False),
        ("pyraster render --format", "choices", lambda names: [*names, "more"], True),
        ("pyraster render --format", "choices", lambda names: names[1:], False),
        ("pyraster demo --size", "default", lambda value: "(1, 1)", False),
    ],
)
def test_the_comparison_tells_additions_from_breaks(name, key, change, allowed):
    changed = {**PROMISED, name: {**PROMISED[name], key: change(PROMISED[name][key])}}
    assert (not list(breaks(PROMISED, changed))) == allowed
