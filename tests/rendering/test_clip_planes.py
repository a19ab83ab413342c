"""Clip planes and caps, against rays cast at exact solids."""

import pickle

import numpy as np
import pytest

import pyraster as pr
from pixel_views import scene_of
from pyraster import shading as sl

PLANES = [(-1, -0.3, -0.5, 0.2), (0.2, -1, 0.1, 0.4)]
BOX = [(*sign * axis, 1) for axis in np.eye(3) for sign in (-1, 1)]
CAMERAS = [
    lambda: pr.PerspectiveCamera(50),
    lambda: pr.OrthographicCamera(4),
    lambda: pr.FisheyeCamera([[120, 0, 80], [0, 120, 60], [0, 0, 1]], 160, 120),
]


def placed(make, offset=0):
    camera = make()
    camera.position = np.add((3, 2.5, 3), offset)
    return camera.look_at(np.add((0, 0, 0), offset))


def cast(camera, planes):
    """For a convex solid: where each pixel's ray enters, by which plane, and where it leaves."""
    origins, directions = camera.rays(160, 120)
    planes = np.array(planes, float)
    rates = directions @ planes[:, :3].T
    distances = -(origins @ planes[:, :3].T + planes[:, 3]) / rates
    entries, exits = np.where(rates > 0, distances, -np.inf), np.where(rates < 0, distances, np.inf).min(-1)
    ends = [origins + each[..., None] * directions for each in (entries.max(-1), exits)]
    return entries.max(-1) < exits, entries.argmax(-1), *ends


def shader_material(**options):
    return pr.ShaderMaterial(lambda v, u: (u.mvp @ sl.vec4(v.position, 1), {}), lambda f, u: sl.vec3(1), **options)


@pytest.mark.parametrize("make_camera", CAMERAS)
@pytest.mark.parametrize("kind", [pr.UnlitMaterial, pr.StandardMaterial, shader_material])
@pytest.mark.parametrize("cap_color", [None, "red"])
def test_every_output_follows_the_cut(make_camera, kind, cap_color):
    mesh = pr.Mesh(pr.shapes.box(2), kind(clip_planes=PLANES, cap_color=cap_color), instance_id=7)
    camera, outputs = placed(make_camera), ("color", "position", "normal", "instance", "triangle", "mesh")
    frame = pr.render(mesh, camera, 160, 120, outputs=outputs)
    is_hit, face, entry, exit_point = cast(camera, BOX + PLANES)
    is_cut = is_hit & (face >= 6)
    leaves_by_box = np.abs(exit_point).max(-1) > 1 - 1e-9
    expected = is_hit if cap_color else is_hit & (~is_cut | leaves_by_box)
    assert is_cut.sum() > 800 and ((frame.instance == 7) != expected).sum() <= 2
    points = entry if cap_color else np.where(is_cut[..., None], exit_point, entry)
    assert (np.abs(frame.position - points).max(-1) > 2e-3)[expected].sum() <= 2
    assert frame.meshes == (mesh,) and ((frame.mesh == 0) == (frame.color[..., 3] > 0)).all()
    if cap_color:
        normals = -np.array(BOX + PLANES)[face, :3]
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        assert (np.abs(frame.normal - normals).max(-1) > 1e-4)[expected].sum() <= 2
        assert ((frame.triangle[is_hit] < 0) != is_cut[is_hit]).sum() <= 2
        assert (frame.color[is_cut, 0] > 4 * frame.color[is_cut, 1].astype(int)).mean() > 0.99


def test_a_cut_far_from_the_origin_and_under_a_stretched_mirror():
    offset = np.array([5e5, 4e6, 100])
    planes = [(*plane[:3], plane[3] - offset @ plane[:3]) for plane in PLANES]
    material = pr.UnlitMaterial(clip_planes=planes, cap_color="red", side="front")
    mesh = pr.Mesh(pr.shapes.box((1, 4, 2)), material, position=offset, scale=(-2, 0.5, 1))
    frame = pr.render(mesh, placed(CAMERAS[0], offset), 160, 120)
    is_hit, face, *_ = cast(placed(CAMERAS[0]), BOX + PLANES)
    assert ((frame.color[..., 3] > 0) != is_hit).sum() <= 2
    assert ((frame.color[..., 1] == 0) != (face >= 6))[is_hit].sum() <= 2


def cap_area(geometry, level=0.0):
    """Of the cut at z = level, seen from above."""
    mesh = pr.Mesh(geometry, pr.UnlitMaterial("black", clip_planes=(0, 0, -1, level), cap_color="red"))
    frame = pr.render(mesh, pr.OrthographicCamera(4, position=(0, 0, 5)), 300, 300, outputs="linear", samples=16)
    return frame.linear[..., 0].sum() * (4 / 300) ** 2


def joined(*geometries):
    return pr.Geometry(np.vstack([each.positions[each.indices].reshape(-1, 3) for each in geometries]))


def moved(geometry, *position, **pose):
    return geometry.transformed(pr.Transform(position=position, **pose).matrix)


def test_caps_have_holes_islands_and_overlaps():
    ring = moved(pr.shapes.torus(1.2, 0.4, 400, 64), 0, 0, 0, rotation=(1, 0, 0, 1))
    assert cap_area(ring) == pytest.approx(np.pi * (1.6**2 - 0.8**2), rel=1e-3)
    assert cap_area(joined(ring, pr.shapes.box(0.5))) == pytest.approx(np.pi * (1.6**2 - 0.8**2) + 0.25, rel=1e-3)
    assert cap_area(joined(pr.shapes.box(), moved(pr.shapes.box(), 0.5, 0.5, 0.1))) == pytest.approx(1.75, rel=1e-3)
    assert cap_area(pr.shapes.sphere(1, 300, 150), 0.6) == pytest.approx(np.pi * 0.64, rel=1e-3)


def test_a_mesh_whose_triangles_face_either_way_is_capped_too():
    ball = pr.shapes.sphere(1, 300, 150)
    indices = ball.indices.copy()
    indices[::3] = indices[::3, ::-1]
    assert cap_area(pr.Geometry(ball.positions, indices), 0.6) == pytest.approx(np.pi * 0.64, rel=1e-3)


@pytest.mark.parametrize("level", [0.5, 2, -2])
def test_a_plane_that_only_touches_or_misses_makes_no_cap(level):
    assert cap_area(pr.shapes.box(), level) == 0


def test_a_cap_has_no_cracks():
    lumpy = pr.shapes.torus(1, 0.45, 150, 60)
    lumpy.update(positions=lumpy.positions * (1 + 0.05 * np.sin(9 * lumpy.positions[:, [2, 0, 0]])))
    mesh = pr.Mesh(lumpy, pr.UnlitMaterial("black", clip_planes=(0.1, -1, 0.15, 0), cap_color="red"))
    camera = pr.PerspectiveCamera(position=(0.5, 4, 1)).look_at((0, 0, 0))
    is_cap = pr.render(mesh, camera, 1500, 1500).color[..., 0] > 0
    is_enclosed = is_cap[:-2, 1:-1] & is_cap[2:, 1:-1] & is_cap[1:-1, :-2] & is_cap[1:-1, 2:]
    assert is_cap.sum() > 200_000 and not (is_enclosed & ~is_cap[1:-1, 1:-1]).any()


def test_the_cut_is_antialiased_and_a_face_in_the_plane_is_kept():
    sheet = pr.Mesh(pr.shapes.plane(4, 4), pr.UnlitMaterial(clip_planes=[(-1, 0, 0, 0.125), (0, 0, 1, 0)]))
    frame = pr.render(sheet, pr.OrthographicCamera(2, position=(0, 0, 3)), 4, 4, outputs="linear", samples=4)
    assert frame.linear[..., 3].tolist() == [[1, 1, 0.25, 0]] * 4
    slanted = pr.PerspectiveCamera(30, position=(-2, 1, 1.2)).look_at((-1, 0, 0))
    assert pr.render(sheet, slanted, 64, 64).color[24:40, 24:40, 3].all()


@pytest.mark.parametrize("light", [pr.DirectionalLight(direction=(0.2, -1, 0.1)), pr.PointLight(position=(0, 5, 0))])
def test_shadows_follow_the_cut_as_it_moves(light):
    light.shadows = True
    floor = pr.Mesh(pr.shapes.plane(8, 8), pr.LambertMaterial(), rotation=(-1, 0, 0, 1), position=(0, -2, 0))
    cut = pr.Mesh(pr.shapes.box(2), pr.LambertMaterial(cap_color="white"))
    camera = pr.PerspectiveCamera(position=(5, 4, 6)).look_at((0, -1, 0))

    def picture(mesh):
        return pr.render(scene_of(floor, mesh, light), camera, 200, 150).color.astype(int)

    for right in 1.5, 0.4, -0.5:
        cut.material.clip_planes = [(-1, 0, 0, right)]
        found, end = picture(cut), min(right, 1)
        solid = pr.Mesh(pr.shapes.box((end + 1, 2, 2)), pr.LambertMaterial(), position=((end - 1) / 2, 0, 0))
        assert (abs(found - picture(solid)).max(-1) > 40).mean() < 0.004  # the two maps are fitted to other boxes


def test_blended_surfaces_points_and_instances():
    camera, keep_left = pr.OrthographicCamera(4, position=(0, 0, 5)), {"clip_planes": [(-1, 0, 0, 0)]}
    glass = pr.Mesh(pr.shapes.plane(9, 9), pr.UnlitMaterial(opacity=0.5, **keep_left))
    assert pr.render(glass, camera, 200, 200, outputs="linear").linear[0, [99, 100], 3].tolist() == [0.5, 0]

    places = np.random.default_rng(0).uniform(-2, 2, (500, 3))
    for size in 2, 9:
        cloud = pr.Points(places, size=size, material=pr.UnlitMaterial(**keep_left))
        half = pr.Points(places[places[:, 0] <= 0], size=size, material=pr.UnlitMaterial())
        np.testing.assert_array_equal(pr.render(cloud, camera).color, pr.render(half, camera).color)

    material = pr.LambertMaterial(clip_planes=[(0, 0, -1, 0.1)], cap_color="red")
    poses = [pr.Transform(position=(x, 0, x / 4), rotation=(x, 1, 0, 1)).matrix for x in (-1.3, 0, 1.3)]
    meshes = [pr.Mesh(pr.shapes.box().transformed(pose), material) for pose in poses]
    pictures = [
        pr.render(each, camera).color
        for each in (pr.InstancedMesh(pr.shapes.box(), material, poses), scene_of(*meshes))
    ]
    assert (abs(np.subtract(*pictures, dtype=int)).max(-1) > 1).sum() < 5


def test_keypoints_and_flow_see_the_cap():
    mesh = pr.Mesh(pr.shapes.box(2), pr.LambertMaterial(clip_planes=[(0, 0, -1, 0)], cap_color="red"))
    camera = pr.OrthographicCamera(4, position=(0, 0, 5))
    assert pr.visible(mesh, camera, [(0, 0, 0.5), (0, 0, -0.5)], 40, 40).tolist() == [True, False]
    later = pr.snapshot(mesh, camera)
    mesh.position = (-0.3, 0, 0)
    np.testing.assert_allclose(
        pr.render(mesh, camera, 40, 40, outputs="flow", flow_to=later).flow[20, 20], (3, 0), atol=1e-4
    )


def test_the_settings_are_checked_copied_and_pickled():
    material = pr.LambertMaterial(clip_planes=np.array(PLANES), cap_color="red")
    for each in material.copy(), pickle.loads(pickle.dumps(material)):
        assert (each.clip_planes, each.cap_color) == (tuple(PLANES), (1, 0, 0, 1))
    for planes, message in ([(0, 0, 0, 1)], "not zero"), ([(1, 0, 0)], "shape"), ([(np.nan, 0, 1, 0)], "finite"):
        with pytest.raises(ValueError, match=message):
            material.clip_planes = planes
    with pytest.raises(pr.LimitError):
        material.clip_planes = PLANES * 5


@pytest.mark.parametrize("bits", [16, 24])
@pytest.mark.parametrize("near", [1e-3, 1])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_depth_bits_give_the_levels_of_opengls_buffer(bits, near, opacity):
    floor = pr.Mesh(pr.shapes.plane(20, 20), pr.UnlitMaterial(opacity=opacity), rotation=(-1, 0, 0, 1))
    camera = pr.PerspectiveCamera(near=near, far=100, position=(0, 5, 9)).look_at((0, 0, 0))
    exact, coarse = (
        pr.render(floor, camera, 90, 90, outputs=("color", "depth"), depth_bits=each).depth for each in (None, bits)
    )
    # OpenGL's window depth is 1 less this, in units of one level.
    exact, coarse = (
        (1 / np.float64(each[exact > 0]) - 0.01) / (1 / near - 0.01) * (2**bits - 1) for each in (exact, coarse)
    )
    slack = 4e-7 * exact.max() + 1e-3  # float32 keys
    assert abs(coarse - exact).max() <= 0.5 + slack and abs(coarse - coarse.round()).max() <= slack


def test_depth_bits_make_a_bad_near_fight():
    wall, poster = (pr.Mesh(pr.shapes.plane(9, 9), pr.UnlitMaterial(color)) for color in ("blue", "red"))
    poster.position = (0, 0, 0.01)

    def share_of_wall(near, bits):
        camera = pr.PerspectiveCamera(20, near=near, position=(5, 1, 6)).look_at((0, 0, 0))
        return (pr.render(scene_of(poster, wall), camera, 100, 100, depth_bits=bits).color[..., 2] > 0).mean()

    assert 0.1 < share_of_wall(0.03, 16) < 0.9 and share_of_wall(1, 16) == share_of_wall(0.03, None) == 0
    with pytest.raises(ValueError, match="16 or 24"):
        share_of_wall(1, 8)
