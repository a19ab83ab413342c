import weakref

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from isolation import in_own_process

BOX = pr.shapes.box()


def test_instances_are_copied_and_read_only():
    matrices, ids = np.array([np.eye(4)] * 2), np.array([5, 6])
    crowd = pr.InstancedMesh(BOX, None, matrices, instance_ids=ids)
    matrices[0, 0, 0] = ids[0] = 9
    assert (crowd.matrices[0, 0, 0], crowd.instance_ids.tolist()) == (1, [5, 6])
    for values in (crowd.matrices, crowd.instance_ids):
        with pytest.raises(ValueError, match="WRITEABLE"):
            values.flags.writeable = True


@in_own_process  # what other tests keep alive would raise the collector's limit
def test_dropped_scenes_do_not_pile_up():
    positions, dropped = np.zeros((1_000_000, 3)), []
    for _ in range(20):
        dropped.append(weakref.ref(pr.Scene().add(pr.Points(positions))))
        assert sum(node() is not None for node in dropped) <= 6


def test_axes_and_grid():
    axes, grid = pr.helpers.axes(2, name="axes"), pr.helpers.grid(4, 2)
    assert (axes.geometry.positions[1::2] == 2 * axes.geometry.colors[1::2, :3]).all()
    assert (axes.name, axes.bounds.tolist()) == ("axes", [[0, 0, 0], [2, 2, 2]])
    assert (grid.geometry.primitive_count, grid.bounds.tolist()) == (6, [[-2, 0, -2], [2, 0, 2]])


def test_a_background_image_is_the_same_in_every_form(tmp_path):
    grey = np.array([[0, 188, 255]], np.uint8)
    Image.fromarray(grey).save(tmp_path / "8.png")
    Image.fromarray(grey * np.uint16(257)).save(tmp_path / "16.png")
    forms = [grey, np.dstack([grey] * 3), Image.fromarray(grey).convert("P"), tmp_path / "8.png", f"{tmp_path}/16.png"]
    for form in [*forms, np.array([[0, 0.5, 1]])]:
        assert pr.Scene(background=form).background.tolist() == [[[level] * 3 + [255] for level in (0, 188, 255)]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: pr.Mesh(None), TypeError, "geometry"),
        (lambda: pr.Mesh(BOX, "red"), TypeError, "material"),
        (lambda: pr.Mesh(pr.Geometry.points([[0, 0, 0]])), ValueError, "triangles"),
        (lambda: pr.InstancedMesh(BOX, None, np.eye(4)), ValueError, r"\(N, 4, 4\)"),
        (lambda: pr.InstancedMesh(BOX, None, [np.eye(4), np.ones((4, 4))]), ValueError, "index=1"),
        (lambda: pr.InstancedMesh(BOX, None, [np.eye(4)], instance_ids=[0]), ValueError, "background"),
        (lambda: pr.InstancedMesh(BOX, None, [np.eye(4)], instance_ids=[1, 2]), ValueError, "instance_ids"),
        (lambda: pr.Points([[0, 0, 0]], size=0), ValueError, "size"),
        (lambda: pr.Lines(np.zeros((2, 3)), width=1e9), ValueError, "width"),
        (lambda: pr.Scene(background="no such colour"), ValueError, "background"),
        (lambda: pr.Scene(background="missing.png"), pr.LoadError, "missing.png"),
        (lambda: pr.Scene(background=np.zeros((2, 2, 5))), ValueError, "shape"),
        (lambda: pr.Scene(ambient=-1), ValueError, "ambient"),
        (lambda: pr.Scene(environment="sky.hdr"), TypeError, "Environment"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()
