"""Labels of whole objects: automatic ids, and masks with nothing in front."""

import json
import pickle

import numpy as np
import pytest
from pycocotools import mask as rle

import pyraster as pr
from dataset_scenes import SIZE, contents, shapes
from pyraster.dataset import Sample, generate

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

CAMERA = pr.OrthographicCamera(4, position=(0, 0, 5))  # 8 pixels to a unit


def record_of(folder, sample, **options):
    generate(lambda index, rng: sample, 1, folder, **SIZE, **options)
    return json.loads((folder / "samples/00000000.json").read_text())


def spider(**options):
    model = pr.Transform(category="spider", **options)
    for x in (-0.5, 0.5):
        model.add(pr.Mesh(pr.shapes.box(0.5), position=(x, 0, 0)))
    return model


def test_each_copy_of_an_automatic_id_is_one_object(tmp_path):
    scene, model = pr.Scene(), spider(instance_id="auto", position=(-1.5, 0, 0))
    scene.add(model)
    scene.add(pr.Mesh(pr.shapes.box(0.5), position=(0, 1.5, 0), instance_id=1))
    scene.add(pickle.loads(pickle.dumps(model.copy()))).position = 1.5, 0, 0
    objects = record_of(tmp_path, Sample(scene, CAMERA))["objects"]
    summary = [(each["id"], each["category"], each["area"], each["model_to_world"][0][3]) for each in objects]
    assert summary == [(1, None, 16, 0), (2, "spider", 32, -1.5), (3, "spider", 32, 1.5)]
    assert model.instance_id == "auto"


def test_a_part_keeps_its_own_id_and_inherits_from_above_the_root():
    model = spider(instance_id="auto")
    left, right = model.children
    right.instance_id = "auto"
    frame = pr.render(model, CAMERA, 48, 32, outputs="instance")
    assert [frame.nodes[frame.instance[16, column]] for column in (20, 28)] == [model, right]
    assert pr.render(left, CAMERA, 48, 32, outputs="instance").nodes == {1: model}
    with pytest.raises((TypeError, ValueError), match="instance_id"):
        model.instance_id = "automatic"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_model_that_falls_apart_is_warned_of_once(tmp_path, threads):
    with pytest.warns(pr.PyrasterWarning, match="'spider'.*instance_id=\"auto\"") as caught:
        generate(lambda index, rng: Sample(spider(), CAMERA), 4, tmp_path, threads=threads, **SIZE)
    assert sum(issubclass(each.category, pr.PyrasterWarning) for each in caught) == 1


def test_amodal_labels_of_overlapping_squares(tmp_path):
    scene = pr.Scene()
    for place in [(0, 0, 1), (0.75, 0, 0), (0, 0, -1), (9, 0, 0)]:
        scene.add(pr.Mesh(pr.shapes.plane(), position=place))
    objects = record_of(tmp_path, Sample(scene, CAMERA), amodal=True)["objects"]
    assert [each["visible_fraction"] for each in objects] == [1, 0.75, 0, 0]
    assert [each["amodal_bbox"] for each in objects] == [[20, 12, 8, 8], [26, 12, 8, 8], [20, 12, 8, 8], None]
    expected = np.zeros((32, 48), np.uint8)
    expected[12:20, 26:34] = 1
    assert np.array_equal(rle.decode({"size": [32, 48], "counts": objects[1]["amodal_mask"]}), expected)


def test_amodal_only_adds_keys_and_must_be_kept_to_resume(tmp_path, reference):
    generate(shapes, 3, tmp_path, amodal=True, **SIZE)
    files = contents(tmp_path)
    for name, content in reference(3).items():
        assert files[name] == content or name == "dataset.json" or name.startswith("samples")
    with pytest.raises(ValueError, match=r"amodal=True \(now False\)"):
        generate(shapes, 4, tmp_path, **SIZE)


def test_flow_meshes_and_a_lidar_in_a_dataset(tmp_path):
    wall = pr.Mesh(pr.shapes.plane(9, 9), position=(1, 0, 0), name="wall")
    later = pr.snapshot(wall, CAMERA)
    wall.position = 0, 0, 0
    record = record_of(tmp_path / "a", Sample(wall, CAMERA, flow_to=later), outputs=("flow", "mesh"))
    with np.load(tmp_path / "a" / record["files"]["arrays"]["path"]) as arrays:
        assert np.allclose(arrays["flow"], (8, 0)) and not arrays["mesh"].any() and record["meshes"] == ["wall"]
    lidar = pr.RayCamera(pr.PerspectiveCamera().rays(48, 32)[1], position=(0, 0, 3))
    record = record_of(tmp_path / "b", Sample(wall, lidar))
    assert np.array_equal(np.load(tmp_path / "b" / record["camera"]["directions"]), lidar.directions)
