import json

import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

import pyraster as pr
from dataset_scenes import SIZE, contents, shapes
from pyraster.dataset import Sample, export, generate
from pyraster.dataset.exports.outlines import outline
from pyraster.dataset.masks import decoded

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

COUNT, WIDTH, HEIGHT = 5, 48, 32


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("shapes")
    generate(shapes, COUNT, path, categories={"cube": 7, "ball": 3}, amodal=True, threads=1, **SIZE)
    return path


def frame_of(index):
    sample = shapes(index, np.random.default_rng([0, index]))
    return pr.render(sample.scene, sample.camera, WIDTH, HEIGHT, outputs=("color", "depth", "instance"))


def labelled(frame):
    return [each for each in frame.instances().values() if each.node.category]


def filled(polygon, shape):
    """By the even-odd rule at the pixels' centres. Each edge flips what lies to its right."""
    mask, (rows, columns) = np.zeros(shape, bool), np.indices(shape) + 0.5
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, 0), strict=True):
        if y0 != y1:
            (x0, y0), (x1, y1) = sorted([(x0, y0), (x1, y1)])
            mask ^= ((y0 > rows) != (y1 > rows)) & (columns > x0 + (rows - y0) * (x1 - x0) / (y1 - y0))
    return mask


@pytest.mark.parametrize(("shape", "fill"), [((1, 1), 1), ((9, 7), 0.5), ((30, 40), 0.9), ((900, 700), 1e-5)])
def test_masks_decode_and_become_exact_polygons(shape, fill):
    mask = np.random.default_rng(2).random(shape) < fill
    assert np.array_equal(decoded(rle.encode(np.asfortranarray(mask))["counts"].decode(), *shape[::-1]), mask)
    assert np.array_equal(filled(outline(mask), shape), mask)


def test_coco_loads_by_the_calls_of_torchvision_and_detr(folder, tmp_path):
    before = contents(folder)
    coco = COCO(export(folder, "coco", tmp_path) / "annotations.json")
    assert len(coco.imgs) == COUNT and contents(folder) == before
    for index, image in coco.imgs.items():
        frame = frame_of(index)
        assert np.array_equal(Image.open(tmp_path / image["file_name"]), frame.color)
        for annotation, each in zip(coco.imgToAnns[index], labelled(frame), strict=True):
            mask = rle.decode(rle.frPyObjects(annotation["segmentation"], HEIGHT, WIDTH))
            assert np.array_equal(mask, frame.instance == each.id) and annotation["bbox"] == list(each.box)
            assert coco.cats[annotation["category_id"]]["name"] == each.node.category


@pytest.mark.parametrize("polygons", [False, True])
def test_yolo(folder, tmp_path, polygons):
    data = yaml.safe_load((export(folder, "yolo", tmp_path, polygons=polygons) / "data.yaml").read_text())
    assert data["names"] == {0: "ball", 1: "cube"}
    images = sorted((tmp_path / data["train"]).iterdir())
    assert len(images) == COUNT
    for index, image in enumerate(images):
        frame, lines = frame_of(index), (tmp_path / "labels" / f"{image.stem}.txt").read_text().splitlines()
        for line, each in zip(lines, labelled(frame), strict=True):
            number, *shares = line.split()
            pairs = np.reshape(list(map(float, shares)), (-1, 2)) * (WIDTH, HEIGHT)
            assert data["names"][int(number)] == each.node.category
            if polygons:
                assert np.array_equal(filled(pairs, (HEIGHT, WIDTH)), frame.instance == each.id)
            else:
                assert np.allclose([*(pairs[0] - pairs[1] / 2), *pairs[1]], each.box, atol=1e-4)


@pytest.mark.parametrize("name", ["no", "a: b # c", 'say "x"\n- y', "größe 🕷", "a\x85b\x7f\u2028c"])
def test_a_name_stays_text_in_yaml(tmp_path, name):
    generate(lambda index, rng: Sample(pr.Mesh(pr.shapes.box(), category=name), None), 1, tmp_path / "a", **SIZE)
    export(tmp_path / "a", "yolo", tmp_path / "b")
    assert yaml.safe_load((tmp_path / "b/data.yaml").read_bytes())["names"] == {0: name}


def ray_cast_cube(K, R, t):
    """The depth of a cube of 1000 mm, with the pixels' centres at +0.5 as in BOP's renderers. 0 where it is missed."""
    rows, columns = np.indices((HEIGHT, WIDTH)) + 0.5
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(K).T @ R
    walls = np.sort([(side + t @ R) / rays for side in (-500, 500)], axis=0)
    enters, leaves = walls[0].max(-1), walls[1].min(-1)
    return np.where(enters < leaves, enters, 0)


def test_bop_agrees_with_rays_cast_from_its_own_numbers(folder, tmp_path):
    scene = export(folder, "bop", tmp_path) / "train/000000"
    cameras, poses, infos = (json.loads((scene / f"scene_{n}.json").read_text()) for n in ("camera", "gt", "gt_info"))
    assert list(cameras) == list(poses) == list(infos) == list(map(str, range(COUNT)))
    for key, camera in cameras.items():
        [place] = [place for place, pose in enumerate(poses[key]) if pose["obj_id"] == 7]
        pose, info, name = poses[key][place], infos[key][place], f"{int(key):06}"
        K, R = np.reshape(camera["cam_K"], (3, 3)), np.reshape(pose["cam_R_m2c"], (3, 3))
        expected = ray_cast_cube(K, R, np.array(pose["cam_t_m2c"]))
        whole, shown = (np.array(Image.open(scene / f"{n}/{name}_{place:06}.png")) > 0 for n in ("mask", "mask_visib"))
        depth = np.array(Image.open(scene / f"depth/{name}.png")) * camera["depth_scale"]
        assert (whole != (expected > 0)).sum() <= 1  # vertices are snapped to 1/256 of a pixel
        assert np.median(np.abs(depth - expected)[shown]) < 0.2 and not (shown & ~whole).any()
        assert (info["px_count_all"], info["px_count_visib"]) == (whole.sum(), shown.sum())
        assert info["visib_fract"] == pytest.approx(shown.sum() / whole.sum())
        assert np.array_equal(Image.open(scene / f"rgb/{name}.png"), frame_of(int(key)).color[..., :3])


def test_bop_says_what_it_cannot_hold(tmp_path):
    def growing(index, rng):
        return Sample(pr.Mesh(pr.shapes.box(), scale=1 + index, category="crate"), None)

    generate(growing, 2, tmp_path / "a", outputs=["color"], **SIZE)
    with pytest.warns(pr.PyrasterWarning) as caught:
        export(tmp_path / "a", "bop", tmp_path / "b")
    for warning, cause in zip(caught, ["amodal=True", "'depth'", "'crate'"], strict=True):
        assert cause in str(warning.message)
    flat = Sample(pr.Mesh(pr.shapes.box()), pr.OrthographicCamera(position=(0, 0, 3)))
    generate(lambda index, rng: flat, 1, tmp_path / "c", amodal=True, **SIZE)
    with pytest.raises(ValueError, match=r"only pinhole cameras.*'orthographic'"):
        export(tmp_path / "c", "bop", tmp_path / "d")


def test_only_the_same_export_is_written_over(folder, tmp_path):
    first = contents(export(folder, "yolo", tmp_path))
    assert contents(export(folder, "yolo", tmp_path)) == first
    for target in (tmp_path, folder):
        with pytest.raises(ValueError, match="must be new or empty"):
            export(folder, "coco", target)
    assert contents(tmp_path) == first


def test_mistakes_name_their_cause(tmp_path):
    with pytest.raises(ValueError, match=r"has no dataset\.json"):
        export(tmp_path, "coco", tmp_path / "out")
    generate(shapes, 3, tmp_path / "a", **SIZE)
    with pytest.raises(ValueError, match="format"):
        export(tmp_path / "a", "voc", tmp_path / "out")
    (tmp_path / "a/images/00000001.png").unlink()
    with pytest.raises(ValueError, match=r"sample 1 .* run generate again"):
        export(tmp_path / "a", "coco", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_export_of_another_dataset_with_equal_settings_is_kept(tmp_path):
    for name, size in (("a", 1), ("b", 2)):
        sample = Sample(pr.Mesh(pr.shapes.box((size, 1, 1))), None)
        generate(lambda index, rng, sample=sample: sample, 1, tmp_path / name, **SIZE)
    export(tmp_path / "a", "coco", tmp_path / "out")
    with pytest.raises(ValueError, match="must be new or empty"):
        export(tmp_path / "b", "coco", tmp_path / "out")
