import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

import pyraster.compat.pyrender as pyrender
from pyraster.compat.pyrender.constants import GLTF, RenderFlags
from pyrender_scripts import SCRIPTS, pose

SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
COLOR = np.array([0.8, 0.4, 0.2])


def card(size=1, **material):
    material = pyrender.MetallicRoughnessMaterial(**{"baseColorFactor": COLOR, **material})
    normals, uvs = [[0, 0, 1]] * 4, SQUARE[:, :2] / 2 + 0.5
    return pyrender.Mesh(
        [pyrender.Primitive(SQUARE * size, normals, texcoord_0=uvs, material=material, mode=GLTF.TRIANGLE_FAN)]
    )


def staged(*objects, camera=None, **surroundings):
    """The camera is 2 from the origin, where a unit is 10 pixels of a 41x41 picture."""
    scene = pyrender.Scene(**surroundings)
    scene.add(camera or pyrender.IntrinsicsCamera(20, 20, 20.5, 20.5), pose=pose(z=2))
    return scene, *(scene.add(each) for each in objects)


def draw(scene, flags=0, labels=None, **options):
    return pyrender.OffscreenRenderer(41, 41, **options).render(scene, flags, labels)


def middle(scene, flags=0):
    return draw(scene, flags)[0][20, 20].tolist()


def shown(light):
    return pytest.approx((255 * light ** (1 / 2.2)).tolist(), abs=0.6)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gives_arrays_of_its_own(name):
    color, depth = SCRIPTS[name](pyrender)
    assert color.flags.carray and depth.flags.carray
    assert depth.min() == 0 < depth.max() and color[depth > 0].mean() != color[depth == 0].mean()


def test_lit_color_has_a_gamma_and_flat_color_has_none():
    scene, _ = staged(card(), ambient_light=[0.5] * 3, bg_color=[0.2, 0.4, 0.6, 0.0])
    assert middle(scene) == shown(COLOR / 2)
    assert middle(scene, RenderFlags.FLAT) == [204, 102, 51]
    assert draw(scene, RenderFlags.RGBA)[0][0, 0].tolist() == [51, 102, 153, 0]


@pytest.mark.parametrize(
    "lights",
    [
        [pyrender.DirectionalLight(intensity=3)],
        [pyrender.DirectionalLight(intensity=0.25)] * 12,
        [pyrender.PointLight(intensity=12)],
        [pyrender.SpotLight(intensity=12)],
    ],
)
def test_lights_are_in_lux_and_candela(lights):
    scene, _ = staged(card())
    for light in lights:
        scene.add(light, pose=pose(z=2))
    assert middle(scene) == shown(3 * COLOR / (4 * np.pi))  # glTF's BRDF for a rough metal, head on


def test_pixel_centres_are_at_a_half():
    scene, _ = staged(card(0.22), camera=pyrender.IntrinsicsCamera(20, 20, 10, 30))
    depth = draw(scene, RenderFlags.DEPTH_ONLY)
    rows, columns = np.nonzero(depth)
    assert (set(columns), set(rows)) == ({8, 9, 10, 11}, {28, 29, 30, 31})
    assert depth[rows, columns] == pytest.approx(2)


def test_orthographic_depth_is_metric():
    assert draw(staged(card(), camera=pyrender.OrthographicCamera(2, 2))[0])[1][20, 20] == pytest.approx(2)


def test_depth_is_positive_when_the_near_plane_is_behind_the_camera():
    class Slab(pyrender.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.diag([0.5, 0.5, -1, 1])

    scene, node = staged(card(), camera=Slab())
    scene.set_pose(node, pose(z=2.25))
    assert np.unique(draw(scene)[1].round(5)).tolist() == [0, 0.75]


def test_a_mirrored_node_shows_its_front():
    scene, node = staged(pyrender.Mesh.from_trimesh(trimesh.creation.box()))
    node.scale = [-1, 1, 1]
    assert draw(scene)[1][20, 20] == pytest.approx(1.5)
    scene.set_pose(node, np.diag([0, 0, 0, 1]))
    assert not draw(scene)[1].any()


def test_back_faces():
    for is_two_sided in (False, True):
        scene, node, _ = staged(card(doubleSided=is_two_sided), pyrender.DirectionalLight())
        front = middle(scene)
        scene.set_pose(node, pose(yaw=np.pi))
        assert middle(scene) == (front if is_two_sided else [255] * 3)
        assert draw(scene, RenderFlags.SKIP_CULL_FACES)[1][20, 20] == pytest.approx(2)


@pytest.mark.parametrize(
    ("mode", "expected"), [("OPAQUE", [255, 0, 0, 255]), ("BLEND", [102, 0, 153, 255]), ("MASK", [0, 0, 255, 255])]
)
def test_alpha_modes(mode, expected):
    scene, _ = staged(card(baseColorFactor=[1, 0, 0, 0.4], alphaMode=mode), bg_color=[0, 0, 255])
    assert middle(scene, RenderFlags.FLAT | RenderFlags.RGBA) == expected


def test_a_texture_keeps_its_bytes_and_stands_upright():
    image = np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8)
    scene, _ = staged(
        card(baseColorFactor=None, baseColorTexture=image), camera=pyrender.IntrinsicsCamera(20, 20, 20, 20)
    )
    assert np.array_equal(draw(scene, RenderFlags.FLAT)[0][10:30, 10:30], image)


def test_segmentation_draws_only_listed_nodes():
    scene, far, near, unlisted = staged(card(1), card(0.33), card(1))
    scene.set_pose(near, pose(z=0.5))
    scene.set_pose(unlisted, pose(z=1))
    color, depth = draw(scene, RenderFlags.SEG, {far: (1, 2, 3), near: 200})
    assert np.unique(color.reshape(-1, 3), axis=0).tolist() == [[0, 0, 0], [1, 2, 3], [200] * 3]
    assert np.array_equal(color[..., 0] == 200, np.isclose(depth, 1.5))


@pytest.mark.parametrize(
    ("is_wire", "flags", "is_hollow"),
    [
        (True, 0, True),
        (True, RenderFlags.ALL_SOLID, False),
        (True, RenderFlags.FLIP_WIREFRAME, False),
        (False, RenderFlags.FLIP_WIREFRAME, True),
        (False, RenderFlags.ALL_WIREFRAME, True),
    ],
)
def test_wireframes(is_wire, flags, is_hollow):
    depth = draw(staged(card(wireframe=is_wire))[0], flags)[1]
    assert depth[20, 20] > 0 and (depth[20, 25] == 0) == is_hollow


@pytest.mark.parametrize(("mode", "sides"), [(GLTF.LINES, 2), (GLTF.LINE_STRIP, 3), (GLTF.LINE_LOOP, 4)])
def test_kinds_of_line(mode, sides):
    depth = draw(staged(pyrender.Mesh([pyrender.Primitive(SQUARE, mode=mode)]))[0])[1]
    assert np.count_nonzero(depth[[30, 20, 10, 20], [20, 30, 20, 10]]) == sides


def test_instanced_points_have_the_renderers_size():
    scene, _ = staged(pyrender.Mesh.from_points([[0, 0, 0], [0, 1, 0]], poses=[pose(-1), pose(1)]))
    assert np.count_nonzero(draw(scene, point_size=3)[1]) == 4 * 9


@pytest.mark.parametrize(
    ("light", "flag"),
    [
        (pyrender.DirectionalLight(), RenderFlags.SHADOWS_DIRECTIONAL),
        (pyrender.PointLight(), RenderFlags.SHADOWS_POINT),
        (pyrender.SpotLight(), RenderFlags.SHADOWS_SPOT),
    ],
)
def test_each_kind_of_light_has_its_shadow_flag(light, flag):
    scene, _, blocker, lamp = staged(card(), card(0.3), light)
    scene.set_pose(blocker, pose(1, 0, 1))
    scene.set_pose(lamp, pose(2, 0, 2, yaw=np.pi / 4))
    assert middle(scene, flag) == [0, 0, 0] != middle(scene, RenderFlags.SHADOWS_ALL - flag)


def test_one_renderer_follows_every_change():
    scene, node, lamp = staged(card(baseColorTexture=np.eye(4)), pyrender.DirectionalLight())
    primitive, renderer = node.mesh.primitives[0], pyrender.OffscreenRenderer(41, 41)
    material = primitive.material
    changes = [
        lambda: scene.set_pose(node, pose(0.3)),
        lambda: node.translation.fill(0.2),
        lambda: material.baseColorFactor.fill(0.9),
        lambda: setattr(material, "metallicFactor", 0),
        lambda: setattr(material.baseColorTexture.sampler, "magFilter", GLTF.NEAREST),
        lambda: setattr(material.baseColorTexture, "source", np.tri(4)),
        lambda: setattr(primitive, "positions", SQUARE / 2),
        lambda: setattr(primitive, "color_0", [255, 99, 0]),
        lambda: setattr(primitive, "poses", [pose(-1), pose(1)]),
        lambda: setattr(lamp.light, "intensity", 2),
        lambda: setattr(scene, "ambient_light", 0.2),
        lambda: setattr(scene.main_camera_node.camera, "fx", 10),
        lambda: scene.remove_node(lamp),
        lambda: setattr(node.mesh, "is_visible", False),
        lambda: setattr(node, "mesh", card()),
        scene.mesh_nodes.clear,
        lambda: setattr(renderer, "viewport_width", 30),
    ]
    for step, change in enumerate(changes):
        before = renderer.render(scene)
        kept = copy.deepcopy(before)
        change()
        fresh = pyrender.OffscreenRenderer(renderer.viewport_width, 41).render(scene)[0]
        assert np.array_equal(renderer.render(scene)[0], fresh) and not np.array_equal(fresh, kept[0]), step
        assert all(map(np.array_equal, before, kept))


def test_threads_and_pickles_draw_the_same():
    scene, *_ = staged(card(baseColorTexture=np.eye(4)), pyrender.DirectionalLight())
    renderer = pyrender.OffscreenRenderer(41, 41)
    expected = renderer.render(scene)[0]
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(color, expected) for color, _ in pool.map(renderer.render, [scene] * 40))
    renderer, scene = pickle.loads(pickle.dumps((renderer, scene)))
    assert np.array_equal(renderer.render(scene)[0], expected)


def test_what_cannot_be_drawn_says_why():
    with pytest.raises(ValueError, match="must have a camera"):
        draw(pyrender.Scene())
    with pytest.raises(NotImplementedError, match="FACE_NORMALS"):
        draw(staged()[0], RenderFlags.FACE_NORMALS)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (pyrender.DirectionalLight, "directional_light_nodes"),
        (pyrender.DirectionalLight, "_directional_light_nodes"),
        (pyrender.PointLight, "point_light_nodes"),
        (pyrender.SpotLight, "spot_light_nodes"),
    ],
)
def test_a_light_taken_out_of_its_set_goes_dark(kind, name):
    scene, _ = staged(card())
    renderer, nodes = pyrender.OffscreenRenderer(41, 41), getattr(scene, name)

    def seen():
        return renderer.render(scene)[0][20, 20].tolist()

    first = scene.add(kind(), pose=pose(z=1))
    lit = seen()
    assert nodes == {first} and min(lit) > 0
    nodes.clear()
    assert seen() == middle(copy.deepcopy(scene)) == [0, 0, 0] and not scene.lights and scene.has_node(first)
    second = scene.add(kind(), pose=pose(z=1))
    assert seen() == lit and getattr(scene, name) == scene.light_nodes == {second}
    scene.remove_node(second)
    nodes.add(first)
    assert seen() == lit and nodes == {first}
    nodes.clear()
    scene.remove_node(first)
    scene.add_node(first)
    assert seen() == lit


def test_poses_can_be_assigned_and_written_into():
    scene, node = staged(card(0.3))
    renderer, [primitive], given = pyrender.OffscreenRenderer(41, 41), node.mesh.primitives, np.array([pose(x=1)])

    def columns():
        return [column for column in (10, 20, 30) if renderer.render(scene)[1][20, column]]

    assert columns() == [20]
    primitive.poses = given
    given[0, 0, 3] = 0  # it was copied
    assert columns() == [30]
    primitive.poses[0] = pose(x=-1)
    assert columns() == [10]
    primitive.poses = [pose(), pose(x=1)]
    assert columns() == [20, 30]


@pytest.mark.parametrize(("value", "expected"), [(200, 200), (200 * 257, 200)])
def test_a_uint16_texture_holds_bytes_unless_it_has_larger_values(value, expected):
    scene, _ = staged(card(baseColorFactor=[1.0] * 3, baseColorTexture=np.full((2, 2, 3), value, np.uint16)))
    assert middle(scene, RenderFlags.FLAT) == [expected] * 3


def test_a_label_may_be_a_row():
    scene, node = staged(card())
    assert draw(scene, RenderFlags.SEG, {node: np.array([[80, 2, 3]])})[0][20, 20].tolist() == [80, 2, 3]
