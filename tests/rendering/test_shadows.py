import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of, unit
from pyraster import shading as sl

FLAT = pr.Quaternion.from_euler("x", -90, degrees=True)
WHITE = pr.LambertMaterial()


def slab(size, height, material=WHITE):
    return pr.Mesh(pr.shapes.plane(size, size), material, position=(0, height, 0), rotation=FLAT)


def share_lit(scene, camera, width, height, **options):
    """The light with shadows over the light without, and a frame with the positions and normals."""
    shadowed = pr.render(scene, camera, width, height, outputs=("linear", "position", "normal"), **options)
    lights = [node for node in scene.traverse() if isinstance(node, pr.Light) and node.shadows]
    for light in lights:
        light.shadows = False
    plain = pr.render(scene, camera, width, height, outputs="linear", **options).linear[..., 0]
    return np.divide(shadowed.linear[..., 0], plain, out=np.full_like(plain, np.nan), where=plain > 0), shadowed


def on_floor(*nodes, light=None, floor=WHITE):
    """From under the casters, looking down on 4x4 units at 20 pixels each."""
    light = light or pr.DirectionalLight(direction=(0, -1, 0), shadows=True)
    camera = pr.OrthographicCamera(4, position=(0, 0.1, 0), rotation=FLAT)
    return share_lit(scene_of(slab(10, 0, floor), light, *nodes), camera, 80, 80)[0]


def square(side, inside=0):
    return np.pad(np.full((20 * side, 20 * side), float(inside)), 40 - 10 * side, constant_values=1)


@pytest.mark.parametrize(
    ("light", "side"),
    [
        (pr.DirectionalLight(direction=(0, -1, 0)), 1),
        (pr.PointLight(position=(0, 2, 0)), 2),
        (pr.SpotLight(position=(0, 2, 0), direction=(0, -1, 0), outer_angle=1), 2),
        (pr.SpotLight(position=(0, 2, 0), direction=(0.2, -1, 0), outer_angle=np.pi / 2), 2),
    ],
)
@pytest.mark.parametrize("faces", ["both", "front", "back"])
def test_a_unit_square_halfway_to_the_light(light, side, faces):
    light.shadows = True
    assert_allclose(on_floor(slab(1, 1, pr.LambertMaterial(side=faces)), light=light), square(side), atol=0.05)


def holed(alpha):
    return pr.Texture(np.dstack([np.ones((2, 2, 3)), [[1, alpha], [alpha, 1]]]), filter="nearest")


@pytest.mark.parametrize(("options", "through"), [({"alpha_cutoff": 0.5}, 1), ({"alpha_mode": "blend"}, 0.8)])
def test_textures_shape_the_shadow(options, through):
    expected = square(2)
    expected[20:40, 40:60] = expected[40:60, 20:40] = through
    assert_allclose(on_floor(slab(2, 1, pr.LambertMaterial(texture=holed(0.2), **options))), expected, atol=0.05)


@pytest.mark.parametrize("opacities", [[0], [0.2], [0.6], [0.5, 0.5], [0.9] * 4, [0.3, 1]])
def test_glass_stops_its_share_of_the_light(opacities):
    panes = [slab(1, 1 + i, pr.LambertMaterial(opacity=opacity)) for i, opacity in enumerate(opacities)]
    share, through = on_floor(*panes), np.prod(1 - np.array(opacities))
    assert_allclose(share, square(1, through), atol=0.05)
    assert share[40, 40] == pytest.approx(through, abs=1 / 255)


def test_glass_casts_no_shadow_toward_the_light_and_solid_blended_texels_count_once():
    below, above = (slab(size, height, pr.LambertMaterial(opacity=0.5)) for size, height in [(3, -1), (1, 1)])
    assert_allclose(on_floor(below), 1, atol=1e-4)
    assert_allclose(on_floor(above, floor=pr.LambertMaterial(alpha_mode="blend")), square(1, 0.5), atol=0.05)


@pytest.mark.parametrize(
    "options", [{"casts_shadows": False}, {"alpha_mode": "add"}, {"wireframe": True}, {"depth_write": False}]
)
def test_what_casts_no_shadow(options):
    hidden = slab(1, 2)
    hidden.visible = False
    others = hidden, pr.Points([(0, 1, 0)], size=20), pr.helpers.grid(2, position=(0, 1, 0))
    assert_allclose(on_floor(slab(1, 1, pr.LambertMaterial(**options)), *others), 1, atol=1e-4)


def test_shaders_cast_and_receive():
    def vertex(v, u):
        world = u.model @ sl.vec4(v.position * u.grow, 1)
        return u.projection @ u.view @ world, {"world": world.xyz}

    def material(grow):
        return pr.ShaderMaterial(vertex, lambda f, u: sl.lambert(f.world, sl.vec3(0, 1, 0)), {"grow": grow})

    assert_allclose(on_floor(slab(1, 1, material(2.0)), floor=material(1.0)), square(2), atol=0.05)


def test_a_caster_far_toward_the_sun_still_casts():
    assert_allclose(on_floor(slab(1, 5000)), square(1), atol=0.05)


def test_each_of_many_lights_has_its_own_shadow():
    shifts = np.linspace(-1, 1, 6)
    others = [pr.DirectionalLight(intensity=np.hypot(x, 1), direction=(x, -1, 0), shadows=True) for x in shifts]
    across = (np.arange(80) + 0.5) / 20 - 2
    expected = (np.abs(across[:, None] - shifts) > 0.5).mean(1)
    assert_allclose(on_floor(slab(1, 1), *others[1:], light=others[0])[40], expected, atol=0.05)


def is_blocked(points, toward, reach, lows, highs):
    """Whether a ray meets any of some boxes."""
    with np.errstate(all="ignore"):
        first, second = ((corner - points[..., None, :]) / toward[..., None, :] for corner in (lows, highs))
    enter, leave = np.minimum(first, second).max(-1), np.maximum(first, second).min(-1)
    return ((enter < leave) & (enter + leave > 0) & (enter < reach)).any(-1)


def everywhere_near(mask):
    return sliding_window_view(np.pad(mask, 1), (3, 3)).all((2, 3))


SETTINGS = {
    "plain": {},
    "tiny": {"scale": 1e-3},
    "huge": {"scale": 1e5},
    "far from the origin": {"origin": (5e5, 5e6, 0)},
    "endless floor": {"floor": 1e6},
    "at the edge of a large floor": {"floor": 1e4, "floor_at": (4900, 0, -4900)},
    "low light": {"lamp": (-12, 2.5, 3), "floor": 1e3},
    "light among the boxes": {"lamp": (0.1, 2.2, 0.2), "floor": 1e3},
    "low camera": {"eye": (1, 1.2, 7), "floor": 1e4},
    "telephoto": {"eye": (300, 400, 700), "floor": 1e4},
}


def traced_town(kind, scale=1, origin=(0, 0, 0), floor=20, floor_at=(0, 0, 0), lamp=(-4, 6, 3), eye=(3, 4, 7), seed=0):
    """The share of light at the pixels that rays find to be well inside the light, and well inside a shadow."""
    rng, lamp = np.random.default_rng(seed), np.array(lamp, float)
    sizes = rng.uniform(0.3, 1.3, (9, 3))
    lows = np.array([(x, 0.5 * (x == z), z) for x in (-2.5, -0.5, 1.5) for z in (-2.5, -0.5, 1.5)])
    scene = pr.Scene(scale=scale, position=origin)
    scene.add(slab(floor, 0)).position = floor_at
    for low, size in zip(lows, sizes, strict=True):
        scene.add(pr.Mesh(pr.shapes.box(size), WHITE, position=low + size / 2))
    scene.add(kind(position=lamp, shadows=True)).look_at(origin)
    fov = np.degrees(2 * np.arctan(3.5 / np.linalg.norm(eye)))
    camera = scene.add(pr.PerspectiveCamera(fov, near=0.01 * scale, position=eye))
    camera.look_at(origin)
    share, frame = share_lit(scene, camera, 200, 150)

    points = (frame.position - origin) / scale + 2e-3 * frame.normal
    offsets = lamp + 0 * points if kind is pr.DirectionalLight else lamp - points
    blocked = is_blocked(points, offsets, np.inf if kind is pr.DirectionalLight else 1, lows, lows + sizes)
    faces_light = ((unit(offsets) * frame.normal).sum(-1) > 0.1) & np.isfinite(share)
    same_face = np.ptp(sliding_window_view(np.pad(frame.normal @ (1, 2, 4), 1), (3, 3)), axis=(2, 3)) < 0.01
    return [share[everywhere_near(faces_light & (blocked == dark)) & same_face] for dark in (False, True)]


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight, pr.SpotLight])
@pytest.mark.parametrize("setting", SETTINGS)
def test_shadows_agree_with_rays(kind, setting):
    lit, dark = traced_town(kind, **SETTINGS[setting])
    assert min(len(lit), len(dark)) > 100
    assert (lit < 0.97).mean() < 0.003  # acne
    assert (dark > 0.1).mean() < 0.01  # leaks, and shadows that have come loose


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight])
@pytest.mark.parametrize("segments", [16, 128])
def test_a_smooth_ball_does_not_shadow_its_lit_side(kind, segments):
    """The mesh is convex, so a point is in shadow only if its facet faces away from the light.

    The smooth normal's cosine is then at most the sine of its angle to the facet's normal. That angle is largest at a
    facet's corner: pi / segments in longitude and half of that in latitude from its middle.
    """
    lamp = np.array([-4.0, 3, 2])
    ball, camera = pr.shapes.sphere(1, segments, segments), pr.PerspectiveCamera(position=(0, 0, 3))
    scene = scene_of(pr.Mesh(ball, WHITE))
    scene.add(kind(position=lamp, shadows=True)).look_at((0, 0, 0))
    share, frame = share_lit(scene, camera, 200, 200)
    to_light = unit(lamp - frame.position * (kind is pr.PointLight))
    cosine = (frame.normal * to_light).sum(-1)
    facets = pr.render(pr.Mesh(pr.Geometry(ball.positions, ball.indices)), camera, 200, 200, outputs="normal").normal
    loss = np.nan_to_num(cosine * (1 - share))
    assert share[cosine > 0.25].min() > 0.99
    assert loss[(facets * to_light).sum(-1) > 0].max() < 0.03
    assert loss.max() < np.sin(np.hypot(1, 0.5) * np.pi / segments)


def test_a_lamp_in_a_room_has_no_seams_between_its_maps():
    scene = scene_of(pr.Mesh(pr.shapes.box(4), WHITE), pr.PointLight(position=(0.3, 0.2, -0.4), shadows=True))
    assert share_lit(scene, pr.PerspectiveCamera(120, position=(0, 0, 1.9)), 128, 128)[0].min() > 0.999


def slab_walls(thickness):
    size = np.array([6.0, 3, 6])
    for axis in np.eye(3):
        for sign in 1, -1:
            box = pr.shapes.box(np.where(axis, thickness, size + 2 * thickness))
            yield pr.Mesh(box, WHITE, position=sign * axis * (size + thickness) / 2)


def sheet(shape, **pose):
    """With flat faces of no thickness."""
    return pr.Mesh(pr.Geometry(shape.positions, shape.indices), pr.LambertMaterial(side="both"), **pose)


ROOMS = {
    "box": lambda: [sheet(pr.shapes.box((6, 3, 6)))],
    "box on the ground": lambda: [sheet(pr.shapes.box((6, 3, 6))), slab(40, -1.5)],
    "thin slabs": lambda: slab_walls(0.01),
    "tower": lambda: [sheet(pr.shapes.cylinder(3.5, 3, 7))],
    "tent": lambda: [sheet(pr.shapes.cone(6, 6, 4), position=(0, 1.5, 0))],
}


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight, pr.SpotLight])
@pytest.mark.parametrize("direction", [(1, -1, -0.4), (-0.3, -1, 0.2), (1, -0.2, -0.7), (0, -1, 0), (1, -1, 0)])
@pytest.mark.parametrize("room", ROOMS)
def test_no_light_enters_a_closed_room(kind, direction, room):
    light = kind(position=-12 * unit(np.array(direction)), shadows=True).look_at((0, 0, 0))
    light.intensity = 1 if kind is pr.DirectionalLight else 144
    scene = scene_of(*ROOMS[room](), light)
    scene.ambient = 0.1
    for target in (3, -1.5, -3), (-3, -1, 1):
        camera = pr.PerspectiveCamera(100, position=(-0.5, 0.2, 1)).look_at(target)
        assert_allclose(pr.render(scene, camera, 160, 120, outputs="linear").linear[..., :3], 0.1, atol=0.002)


@pytest.mark.parametrize("options", [{"side": "back"}, {"side": "both"}])
def test_a_slab_whose_inside_shows_is_dark_there(options):
    scene = scene_of(pr.Mesh(pr.shapes.box((20, 1, 20)), pr.LambertMaterial(**options)))
    scene.add(pr.DirectionalLight(direction=(0.1, -1, 0), shadows=True))
    camera = pr.PerspectiveCamera(position=(0, 3 if options["side"] == "back" else 0.4, 1)).look_at((0, -0.5, 0))
    assert share_lit(scene, camera, 40, 30)[0].max() == 0


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight, pr.SpotLight])
@pytest.mark.parametrize("height", [3, 3.2])
def test_a_box_on_a_planet_has_the_shadow_that_it_has_on_a_plane(kind, height):
    radius, shares = 6.4e6, []
    for ground in slab(1e4, 0), pr.Mesh(pr.shapes.sphere(radius, 32, 512), WHITE, position=(0, -radius, 0)):
        scene = scene_of(ground, pr.Mesh(pr.shapes.box(), WHITE, position=(0, 0.5, 0)))
        scene.add(kind(position=(-6, 6, 2.4), shadows=True)).look_at((0, 0, 0))
        camera = pr.PerspectiveCamera(30, position=(2, height, 5)).look_at((0.5, 0, 0))
        shares.append(np.nan_to_num(share_lit(scene, camera, 120, 90)[0]))
    plane, planet = shares
    assert everywhere_near(plane == 0).sum() > 400
    assert planet[everywhere_near(plane == 0)].max() < 0.1
    assert planet[everywhere_near(plane == 1)].min() > 0.9


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight, pr.SpotLight])
@pytest.mark.parametrize("scale", [None, 0, 1e-40, 1e35, (1, 0, 0)])
def test_scenes_with_nothing_to_shadow_draw_without_complaint(kind, scale):
    scene = scene_of(kind(position=(0, 0, 2), shadows=True))
    if scale is not None:
        scene.add(pr.Mesh(pr.shapes.box(), pr.LambertMaterial(opacity=0.5), scale=scale))
    assert np.isfinite(pr.render(scene, pr.PerspectiveCamera(position=(0, 0, 3)), 8, 8, outputs="linear").linear).all()


def test_the_same_bytes_on_any_threads_and_instruction_set(each_isa):
    scene = scene_of(slab(8, -1), slab(2, 1.5, pr.StandardMaterial(opacity=0.5)), pr.Mesh(pr.shapes.torus()))
    scene.add(pr.DirectionalLight(direction=(1, -2, -1), shadows=True))
    scene.add(pr.PointLight(position=(0, 0.8, 0), shadows=True))
    frames = each_isa(lambda: [pr.render(scene, None, 96, 72, outputs="linear", threads=n).linear for n in (1, 3)])
    for frame in np.concatenate(frames):
        assert_array_equal(frame, frames[0][0])


@pytest.mark.parametrize("kind", [pr.DirectionalLight, pr.PointLight])
def test_a_panorama_has_its_shadows_all_around(kind):
    places = np.array([(3, 2, 0), (-3, 2, 0), (0, 2, 3), (0, 2, -3)])
    scene = scene_of(slab(20, 0), *(pr.Mesh(pr.shapes.box(), WHITE, position=place) for place in places))
    lamp = np.array([0.5, 9, 1])
    scene.add(kind(position=lamp, shadows=True)).look_at((0, 0, 0))
    share, frame = share_lit(scene, pr.EquirectangularCamera(position=(0, 1.2, 0)), 400, 200)
    toward = lamp - frame.position * (kind is pr.PointLight)
    blocked = is_blocked(frame.position, toward, np.inf, places - 0.5, places + 0.5)
    is_floor = np.isfinite(share) & (frame.normal[..., 1] > 0.9)
    lit, dark = (share[everywhere_near(is_floor & (blocked == is_dark))] for is_dark in (False, True))
    assert len(dark) > 200
    assert (lit < 0.9).mean() < 0.003
    assert (dark > 0.1).mean() < 0.01
