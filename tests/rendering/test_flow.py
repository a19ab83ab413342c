import pickle

import numpy as np
import pytest

import pyraster as pr
from model_files import Gltf

SIZE = 96, 64
K = [[70, 0, 45], [0, 60, 33], [0, 0, 1]]
CAMERAS = {
    "perspective": lambda: pr.PerspectiveCamera(50, position=(0, 0, 4)),
    "orthographic": lambda: pr.OrthographicCamera(4, position=(0, 0, 4)),
    "distorting": lambda: pr.CalibratedCamera(K, *SIZE, distortion=(-0.1, 0.02, 0, 0), position=(0, 0, 4)),
    "fisheye": lambda: pr.FisheyeCamera(K, *SIZE, distortion=(0.02, 0, 0, 0), position=(0, 0, 4)),
    "panorama": lambda: pr.EquirectangularCamera(position=(0, 0, 3)),
}
LABELS = "flow", "position", "instance", "mesh", "triangle", "barycentric"


def pixels_of(mask):
    return np.argwhere(mask)[:, ::-1]


def on_vertices(frame, mask, indices, vertices):
    return np.einsum("nk,nkc->nc", frame.barycentric[mask], vertices[indices[frame.triangle[mask]]])


def test_a_wall_that_slides_moves_by_similar_triangles():
    wall = pr.Mesh(pr.shapes.plane(2, 2))
    camera = pr.CalibratedCamera(K, *SIZE, position=(0, 0, 5))
    wall.position = 0.5, 0.25, 0
    later = pr.snapshot(wall, camera)
    wall.position = 0, 0, 0
    frame = pr.render(wall, camera, outputs=("flow", "depth"), flow_to=later)
    covered = frame.depth > 0
    assert frame.flow.dtype == np.float32 and 500 < covered.sum() < covered.size
    assert np.abs(frame.flow[covered] - (70 * 0.5 / 5, -60 * 0.25 / 5)).max() < 1e-5
    assert not frame.flow[~covered].any()


@pytest.mark.parametrize("kind", CAMERAS)
def test_moving_nodes_under_a_moving_camera(kind):
    scene, camera = pr.Scene(), CAMERAS[kind]()
    arm = scene.add(pr.Transform(scale=(1.5, 1, 0.7), rotation=(0.1, 0.2, 0.3, 1)))
    hand = arm.add(pr.Mesh(pr.shapes.torus(), instance_id=1))
    scene.add(pr.Mesh(pr.shapes.plane(3, 3), position=(0, 0, -1), instance_id=2))
    before, first = hand.world_matrix, camera.copy()
    hand.rotation, arm.position = (0.3, -0.1, 0.2, 1), (0.2, 0.1, 0.3)
    camera.position, camera.rotation = (0.3, -0.2, 3.8), (0.02, 0.03, 0.05, 1)
    later, change = pr.snapshot(scene, camera), hand.world_matrix @ np.linalg.inv(before)
    hand.rotation, arm.position = (0, 0, 0, 1), (0, 0, 0)

    frame = pr.render(scene, first, *SIZE, outputs=LABELS, flow_to=later)
    for number, matrix in ((1, change), (2, np.eye(4))):
        mask = frame.instance == number
        moved = frame.position[mask] @ matrix[:3, :3].T + matrix[:3, 3]
        assert mask.sum() > 20
        assert np.abs(pixels_of(mask) + frame.flow[mask] - camera.project(moved, *SIZE)[:, :2]).max() < 0.02


@pytest.mark.parametrize("kind", CAMERAS)
def test_what_stands_still_has_no_flow(kind):
    ring, camera = pr.Mesh(pr.shapes.torus(), rotation=(1, 2, 3, 4)), CAMERAS[kind]()
    assert not pr.render(ring, camera, *SIZE, outputs="flow", flow_to=pr.snapshot(ring, camera)).flow.any()


def test_vertices_that_move_and_a_lens_that_zooms():
    ball, camera = pr.Mesh(pr.shapes.sphere(1, 12, 8)), CAMERAS["perspective"]()
    rest = ball.geometry.positions.copy()
    bent = rest + np.random.default_rng(0).normal(0, 0.05, rest.shape)
    ball.geometry.update(positions=bent)
    camera.fov = 40
    later, zoomed = pr.snapshot(ball, camera), camera.copy()
    ball.geometry.update(positions=rest)
    camera.fov = 50
    frame = pr.render(ball, camera, *SIZE, outputs=LABELS, flow_to=later)
    mask = frame.mesh == 0
    expected = zoomed.project(on_vertices(frame, mask, ball.geometry.indices, bent), *SIZE)[:, :2]
    assert np.abs(pixels_of(mask) + frame.flow[mask] - expected).max() < 0.02


def test_a_skin_and_a_morph(tmp_path):
    corners = np.float32([[-1, -1, 0], [1, -1, 0], [0, 1, 0]])
    gltf = Gltf(corners)
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.uint8([[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]]))
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(np.float32([[1, 0, 0, 0]] * 3))
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(np.float32([[0, 0.4, 0], [0, 0, 0], [0, 0, 0]]))}]
    gltf.node["skin"] = gltf.add("skins", joints=[gltf.add_root(name="hip"), gltf.add_root(name="head")])
    (tmp_path / "a.glb").write_bytes(gltf.glb())
    model, camera = pr.load(tmp_path / "a.glb"), pr.OrthographicCamera(4, position=(0, 0, 4))
    model.find("head").position, model.find("shape").morph_weights = (0.5, 0, 0), [0.5]
    later = pr.snapshot(model, camera)
    model.find("head").position, model.find("shape").morph_weights = (0, 0, 0), [0]
    frame = pr.render(model, camera, 64, 64, outputs=LABELS, flow_to=later)
    mask = frame.mesh == 0
    steps = np.array([[0, -0.2], [0, 0], [0.5, 0]]) * 16  # of the corners, at 16 pixels to a unit
    assert mask.sum() > 400 and np.abs(frame.flow[mask] - frame.barycentric[mask] @ steps).max() < 1e-3


def test_nodes_are_matched_whatever_was_added_or_removed():
    scene, camera = pr.Scene(), pr.OrthographicCamera(4, position=(0, 0, 4))
    leaving, staying = (scene.add(pr.Mesh(pr.shapes.box(), position=(x, 0, 0), instance_id=x + 2)) for x in (-1, 1))
    leaving.visible, staying.position = False, (1, 0.5, 0)
    later = pr.snapshot(scene, camera)
    leaving.visible, staying.position = True, (1, 0, 0)
    frame = pr.render(scene, camera, 64, 64, outputs=LABELS, flow_to=later)
    assert np.isnan(frame.flow[32, 16]).all() and np.allclose(frame.flow[32, 48], (0, -8))


def test_a_point_that_goes_behind_the_camera_is_nan():
    wall, camera = pr.Mesh(pr.shapes.plane(), position=(0, 0, 9)), CAMERAS["perspective"]()
    later = pr.snapshot(wall, camera)
    wall.position = 0, 0, 0
    assert np.isnan(pr.render(wall, camera, *SIZE, outputs="flow", flow_to=later).flow[32, 48]).all()


def test_a_panorama_goes_the_short_way_round():
    ball, camera = pr.Mesh(pr.shapes.sphere(5), pr.UnlitMaterial(side="both")), pr.EquirectangularCamera()
    ball.rotation = pr.Quaternion.from_axis_angle((0, 1, 0), -10, degrees=True)
    later = pr.snapshot(ball, camera)
    ball.rotation = 0, 0, 0, 1
    assert np.abs(pr.render(ball, camera, 72, 36, outputs="flow", flow_to=later).flow - (2, 0)).max() < 1e-3


def test_a_batch_and_any_thread_count_give_the_same_bytes(each_isa):
    ring, camera = pr.Mesh(pr.shapes.torus()), CAMERAS["perspective"]()
    places, moments, singles = np.array([[[0, 0, 0]], [[0.3, 0, 0]], [[0.3, 0.4, 1]]]), [], []
    for [place] in places:
        ring.position = place
        moments.append(pr.snapshot(ring, camera))
    for [place], later in zip(places[:2], moments[1:], strict=True):
        ring.position = place
        singles.append(pr.render(ring, camera, *SIZE, outputs="flow", flow_to=later, threads=1).flow)
    options = {"nodes": [ring], "positions": places[:2], "outputs": "flow", "flow_to": moments[1:], "threads": 3}
    for batch in each_isa(lambda: pr.render_batch(ring, camera, *SIZE, **options)):
        assert batch.flow.any() and batch.flow.tobytes() == np.stack(singles).tobytes()


def test_mistakes_name_their_cause():
    ring, camera = pr.Mesh(pr.shapes.torus()), CAMERAS["perspective"]()
    later = pr.snapshot(ring, camera)
    with pytest.raises(TypeError, match="needs flow_to=snapshot"):
        pr.render(ring, camera, outputs="flow")
    with pytest.raises(ValueError, match="flow_to is for the output 'flow'"):
        pr.render(ring, camera, flow_to=later)
    with pytest.raises(ValueError, match="a copy will not do"):
        pr.render(ring.copy(), camera, outputs="flow", flow_to=later)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(later)
    ring.geometry = pr.shapes.box()
    with pytest.raises(ValueError, match="has 12 primitives"):
        pr.render(ring, camera, outputs="flow", flow_to=later)


def test_an_empty_scene_has_no_flow():
    scene, camera = pr.Scene(), CAMERAS["perspective"]()
    frame = pr.render(scene, camera, 8, 8, outputs=("flow", "mesh"), flow_to=pr.snapshot(scene, camera))
    assert not frame.flow.any() and (frame.mesh == -1).all() and frame.meshes == ()
