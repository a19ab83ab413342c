import pickle

import numpy as np
import pytest

import pyraster as pr

NEEDED = "mesh", "triangle", "barycentric"
CAMERA = pr.PerspectiveCamera(50, position=(0, 0, 5))


@pytest.fixture
def model():
    """Two meshes under one id, which only the `mesh` output tells apart."""
    model = pr.Transform(instance_id=4)
    model.add(pr.Mesh(pr.shapes.box(), name="hidden")).visible = False
    model.add(pr.Mesh(pr.shapes.torus(), name="ring", position=(-0.5, 0, 0), rotation=(1, 0, 0, 2)))
    model.add(pr.Mesh(pr.shapes.sphere(0.7), name="ball", position=(0.7, 0, 0)))
    return model


def test_mesh_is_what_instance_would_be_with_no_ids(model):
    frame = pr.render(model, CAMERA, 80, 60, outputs=("mesh", "color"), samples=4)
    model.instance_id = None
    apart = pr.render(model, CAMERA, 80, 60, outputs="instance")
    assert [mesh.name for mesh in frame.meshes] == ["ring", "ball"] and frame.mesh.dtype == np.int32
    assert np.array_equal(frame.mesh == -1, apart.instance == 0)
    for number, each in apart.instances().items():
        assert np.array_equal(frame.mesh == frame.meshes.index(each.node), apart.instance == number)


def test_positions_interpolate_to_the_position_output(model):
    frame, ring = pr.render(model, CAMERA, 80, 60, outputs=(*NEEDED, "position")), model.find("ring")
    world = ring.geometry.positions @ ring.world_matrix[:3, :3].T + ring.world_matrix[:3, 3]
    image, mask = frame.interpolate(ring, world), frame.mesh == 0
    assert image.dtype == np.float64 and mask.sum() > 100 and not image[~mask].any()
    assert np.abs(image - frame.position)[mask].max() < 2e-3  # vertices are snapped to 1/256 of a pixel of 0.08


@pytest.mark.parametrize("channels", [(), (1,), (3,), (67,)])
def test_any_number_of_channels(model, channels):
    frame, ball = pr.render(model, CAMERA, 80, 60, outputs=NEEDED), model.find("ball")
    values = np.random.default_rng(0).random((ball.geometry.vertex_count, *channels), np.float32)
    image, mask = frame.interpolate(ball, values), frame.mesh == 1
    expected = np.einsum("nk,nk...->n...", frame.barycentric[mask], values[ball.geometry.indices[frame.triangle[mask]]])
    assert image.shape == (60, 80, *channels) and image.dtype == np.float32
    assert np.allclose(image[mask], expected, atol=1e-5) and not image[~mask].any()


def test_a_batch_a_pickle_and_a_geometry_that_was_replaced(model):
    ball = model.find("ball")
    values = np.arange(ball.geometry.vertex_count)
    batch = pr.render_batch(model, [CAMERA, CAMERA], 40, 30, outputs=NEEDED)
    expected = pr.render(model, CAMERA, 40, 30, outputs=NEEDED).interpolate(ball, values)
    copy = pickle.loads(pickle.dumps(batch[1]))
    ball.geometry = pr.shapes.box()
    assert expected.any() and np.array_equal(batch.interpolate(ball, values), [expected, expected])
    assert np.array_equal(copy.interpolate(copy.meshes[1], values), expected)


def test_lines_interpolate_between_their_ends():
    line = pr.Lines([(-2, 0.1, 0), (2, 0.1, 0)])
    frame = pr.render(line, pr.OrthographicCamera(4, position=(0, 0, 1)), 8, 8, outputs=NEEDED)
    assert np.allclose(frame.interpolate(line, [0, 8])[3], np.arange(8) + 0.5, atol=0.01)


def test_mistakes_name_their_cause(model):
    frame, ball = pr.render(model, CAMERA, 40, 30, outputs=NEEDED), model.find("ball")
    values = np.ones(ball.geometry.vertex_count)
    with pytest.raises(ValueError, match=r"values .*\(5, 2\)"):
        frame.interpolate(ball, np.ones((5, 2)))
    with pytest.raises(ValueError, match="hidden or not in the scene"):
        frame.interpolate(model.find("hidden"), values)
    with pytest.raises(TypeError, match="a Mesh inside a model"):
        frame.interpolate(model, values)
    with pytest.raises(ValueError, match="'color', 'mesh', 'triangle', 'barycentric'"):
        pr.render(model).interpolate(ball, values)
    with pytest.raises(ValueError, match="without_nodes"):
        frame.without_nodes().interpolate(ball, values)
    frame.triangle[:] = 1 << 30  # the arrays are the caller's to change
    assert not frame.interpolate(ball, values).any()
