"""URDF files: kinematics, shapes, materials, packages and faults."""

import copy
import math
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pyraster as pr
from model_files import blank_png
from robot_files import ARM, BOX, EVERYTHING, joint, link, mesh, urdf, write_meshes

GREEN = '<material name="green"><color rgba="0 1 0 1"/></material>'


@pytest.fixture(autouse=True)
def meshes(tmp_path, monkeypatch):
    write_meshes(tmp_path)
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)


def pair(kind, more=""):
    return urdf(link("a"), link("b"), joint("j", kind, "a", "b", more))


def places(robot):
    return np.array([each.world_matrix for each in robot.links.values()])


def only_mesh(model):
    [found] = (node for node in model.traverse() if isinstance(node, pr.Mesh))
    return found


def test_links_and_joints_are_in_the_files_order(load):
    robot = load("arm.urdf", ARM)
    assert isinstance(robot, pr.Robot) and isinstance(robot, pr.Model) and robot.up_axis == "z"
    assert list(robot.links) == ["base", "upper", "hand", "finger", "thumb"]
    assert {name: each.limits for name, each in robot.joints.items()} == {"slide": (0, 0.5), "turn": (-1, 2)}
    assert list(robot.joints) == ["slide", "turn"]
    assert robot.links["hand"].parent is robot.links["upper"] is robot.joints["turn"].link


@pytest.mark.parametrize("values", [{"turn": math.pi / 2, "slide": 0.25}, np.array([0.25, math.pi / 2])])
def test_joints_pose_the_links_and_mimics_follow(load, values):
    robot = load("arm.urdf", ARM)
    assert robot.links["finger"].world_position == pytest.approx((2, 0, 2))
    robot.set_joints(values)
    ends = [robot.links[name].world_position for name in ("hand", "finger", "thumb")]
    np.testing.assert_allclose(ends, [(0, 2.25, 1), (0, 2.25, 2.5), (0, 2.25, -0.5)], atol=1e-12)


def test_limits_hold_only_on_request(load):
    robot = load("arm.urdf", ARM)
    robot.set_joints([9, -9])
    assert [each.value for each in robot.joints.values()] == [9, -9]
    robot.set_joints([9, -9], clamp=True)
    assert [each.value for each in robot.joints.values()] == [0.5, -1]


QUARTER = Rotation.from_rotvec((0, 0, math.pi / 2))


@pytest.mark.parametrize(
    ("kind", "value", "offset", "turn"),
    [
        ("continuous", math.pi / 2, (0, 0, 0), QUARTER),
        ("prismatic", 3, (0, 0, 3), Rotation.identity()),
        ("planar", (1, 2, math.pi / 2), (1, 2, 0), QUARTER),
        ("spherical", QUARTER, (0, 0, 0), QUARTER),
        ("floating", (1, 2, 3, *QUARTER.as_quat()), (1, 2, 3), QUARTER),
        ("floating", 0, (0, 0, 0), Rotation.identity()),
    ],
)
def test_each_type_moves_in_the_joints_own_frame(load, kind, value, offset, turn):
    robot = load("a.urdf", pair(kind, '<origin xyz="5 6 7" rpy="0.1 0.2 0.3"/><axis xyz="0 0 1"/>'))
    robot.set_joints([value])
    origin, moved = Rotation.from_euler("xyz", (0.1, 0.2, 0.3)), robot.links["b"].world_matrix
    np.testing.assert_allclose(moved[:3, 3], origin.apply(offset) + np.array((5, 6, 7)), atol=1e-12)
    np.testing.assert_allclose(moved[:3, :3], (origin * turn).as_matrix(), atol=1e-12)


@pytest.mark.parametrize(
    ("values", "error", "words"),
    [
        ({"turn": 1, "follow": 1}, ValueError, "'follow'.*'slide', 'turn'"),
        ([1, 2, 3], ValueError, "3 items"),
        ([0.3, math.nan], ValueError, "joint 'turn'"),
        ([0.3, (1, 2)], ValueError, "joint 'turn'.*shape"),
        ("ab", TypeError, "dict by name"),
        (3, TypeError, "dict by name"),
    ],
)
def test_bad_values_change_nothing(load, values, error, words):
    robot = load("arm.urdf", ARM)
    before = places(robot)
    with pytest.raises(error, match=words):
        robot.set_joints(values)
    assert np.array_equal(places(robot), before)


@pytest.mark.parametrize("duplicate", [pr.Robot.copy, copy.deepcopy, lambda robot: pickle.loads(pickle.dumps(robot))])
def test_a_copy_moves_on_its_own(load, duplicate):
    robot = load("arm.urdf", EVERYTHING)
    before, other = places(robot), duplicate(robot)
    other.set_joints({"slide": 0.3, "turn": 1})
    assert np.array_equal(places(robot), before)
    robot.set_joints({"slide": 0.3, "turn": 1})
    np.testing.assert_allclose(other.bounds, robot.bounds)
    np.testing.assert_allclose(places(other), places(robot), atol=1e-12)


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        ('<box size="2 4 6"/>', (-1, -2, -3), (1, 2, 3)),
        ('<sphere radius="2"/>', (-2, -2, -2), (2, 2, 2)),
        ('<cylinder radius="1" length="6"/>', (-1, -1, -3), (1, 1, 3)),
        ('<capsule radius="1" length="6"/>', (-1, -1, -4), (1, 1, 4)),
        (mesh("meshes/plate.stl", 'scale="2 -3 1"'), (0, -3, 0), (2, 0, 0)),
        (mesh("meshes/red.dae"), (0, 0, 0), (1, 1, 0)),  # in metres, and not turned by its up axis
    ],
)
def test_the_size_of_each_shape(load, shape, low, high):
    robot = load("a.urdf", urdf(link("a", shape, '<origin xyz="0 0 10"/>')))
    np.testing.assert_allclose(robot.bounds - (0, 0, 10), (low, high), atol=1e-6)


@pytest.mark.parametrize(
    ("filename", "material", "color"),
    [
        ("plate.stl", '<material name="green"/>', (0, 255, 0)),
        ("plate.stl", '<material name="own"><color rgba="0.4 0.4 0.8 1"/></material>', (102, 102, 204)),
        ("red.dae", '<material name="green"/>', (255, 0, 0)),
        ("mapped.obj", '<material name="map"><texture filename="meshes/blue.png"/></material>', (0, 0, 255)),
    ],
)
def test_a_material_paints_what_has_no_look_of_its_own(load, filename, material, color):
    robot = load("a.urdf", urdf(link("a", mesh(f"meshes/{filename}"), material), GREEN))
    painted = only_mesh(robot)
    painted.material = pr.UnlitMaterial(painted.material.color, texture=painted.material.texture)
    pixel = pr.render(robot, pr.OrthographicCamera(1, position=(0.5, 0.5, 1)), 1, 1).color[0, 0]
    assert pixel.tolist() == [*color, 255]


def test_links_share_a_files_geometry_but_not_its_paint(load):
    plate = mesh("meshes/plate.stl")
    robot = load("a.urdf", urdf(link("a", plate, GREEN), link("b", plate), joint("j", "fixed", "a", "b")))
    plain, painted = sorted((n for n in robot.traverse() if isinstance(n, pr.Mesh)), key=lambda n: -n.material.color[0])
    assert plain.geometry is painted.geometry
    assert painted.material.color == (0, 1, 0, 1) != plain.material.color


def test_collision_shapes_on_request(load):
    both = link("a", more='</visual><collision><geometry><box size="4 4 4"/></geometry></collision><visual>')
    both = both.replace("<visual></visual>", "")
    assert load("a.urdf", urdf(both)).bounds[1, 0] == 0.5
    assert load("a.urdf", urdf(both), collision=True).bounds[1, 0] == 2
    with pytest.warns(pr.PyrasterWarning, match="collision=True"):
        assert load("a.urdf", urdf(link("a", tag="collision"))).bounds is None


@pytest.mark.parametrize(
    ("place", "package", "reference"),
    [
        ("src/arm/urdf", "src/arm", "package://arm/meshes/plate.stl"),
        ("src/cell/urdf/deep", "src/arm", "package://arm/meshes/plate.stl"),
        ("arm-main/urdf", "arm-main", "package://arm/meshes/plate.stl"),
        ("arm/urdf", "arm", "package://arm/Meshes\\PLATE.STL"),
        ("arm/urdf", "arm", "model://arm/meshes/plate.stl"),
        ("arm/urdf", "arm", "file://$(find arm)/meshes/plate.stl"),
        ("arm/urdf", "arm", "../meshes/pl%61te.stl"),
        ("arm/urdf", "arm", "meshes/plate.stl"),
    ],
)
def test_packages_are_found_around_the_file(tmp_path, place, package, reference):
    (tmp_path / "meshes/plate.stl").unlink()
    write_meshes(tmp_path / package)
    (tmp_path / place).mkdir(parents=True)
    (path := tmp_path / place / "a.urdf").write_text(urdf(link("a", mesh(reference))))
    assert pr.load(path).triangle_count == 2


def test_a_package_elsewhere_is_named_or_on_the_ros_path(load, tmp_path, monkeypatch):
    write_meshes(tmp_path / "opt/share/arm")
    (tmp_path / "package.xml").write_text("<package><name>cell</name></package>")  # its own plate is another
    text = urdf(link("a", mesh("package://arm/meshes/plate.stl")))
    with pytest.warns(pr.PyrasterWarning, match=r"packages=\{'arm': folder\}"):
        assert load("a.urdf", text).triangle_count == 0
    assert load("a.urdf", text, packages={"arm": tmp_path / "opt/share/arm"}).triangle_count == 2
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "opt"))
    assert load("a.urdf", text).triangle_count == 2
    with pytest.raises(ValueError, match="folders that exist"):
        load("a.urdf", text, packages={"arm": tmp_path / "absent"})


@pytest.mark.parametrize("form", ["../meshes/{}", "package://arm/meshes/{}", "package://given/meshes/{}", "link/{}"])
def test_nothing_outside_the_root_is_read(tmp_path, form):
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(tmp_path / "meshes")
    texture = f'<material name="m"><texture filename="{form.format("blue.png")}"/></material>'
    (root / "a.urdf").write_text(urdf(link("a", mesh(form.format("plate.stl"))), link("b", BOX, texture)))
    packages = {"given": tmp_path}
    free = pr.load(root / "a.urdf", packages=packages)
    assert free.triangle_count == 14 and only_mesh(free.links["b"]).material.texture is not None
    with pytest.warns(pr.PyrasterWarning, match="the root") as caught:
        confined = pr.load(root / "a.urdf", root=root, packages=packages)
    assert len(caught) == 2 and only_mesh(confined).material.texture is None


def test_the_budget_covers_all_of_a_robots_files(load, tmp_path):
    (tmp_path / "big.png").write_bytes(blank_png(1000, 1000))
    (tmp_path / "big.mtl").write_text("newmtl m\nmap_Kd big.png\n")
    for name in "ab":
        (tmp_path / f"{name}.obj").write_text(
            "mtllib big.mtl\nusemtl m\n" + (tmp_path / "meshes/mapped.obj").read_text()
        )
    assert load("a.urdf", urdf(link("a", mesh("a.obj"))), max_decoded_bytes=5_000_000).triangle_count == 2
    with pytest.raises(pr.LimitError, match="max_decoded_bytes"):
        load("a.urdf", urdf(link("a", mesh("a.obj")), link("b", mesh("b.obj"))), max_decoded_bytes=5_000_000)


@pytest.mark.parametrize(
    ("part", "words", "triangles"),
    [
        (link("b", mesh("gone.stl")) + link("c", mesh("gone.stl")), "link 'b'.*'gone.stl' was not found", 12),
        (link("b", mesh("a.urdf")), "a robot, and not a mesh", 12),
        (link("b", mesh("meshes/blue.png")), "blue.png", 12),
        (link("b", '<box size="1 1"/>'), "link 'b'.*size", 12),
        (link("b", '<sphere radius="0,5"/>'), "link 'b'.*'0,5'", 12),
        (link("b", "<torus/>"), "<torus>", 12),
        (link("b", BOX, '<material name="m"><color rgba="red"/></material>'), "colour of material 'm'", 24),
        (link("b", BOX, '<material name="m"><texture filename="x.png"/></material>'), "texture of material 'm'", 24),
        (link("a"), "defined again", 12),
        (joint("j", "fixed", "a", "nothing"), "joint 'j'.*'nothing'", 12),
        (link("b") + joint("j", "screw", "a", "b"), "joint 'j'.*'screw'", 24),
        (link("b") + joint("j", "revolute", "a", "b", '<axis xyz="up"/>'), "joint 'j'.*'up'", 24),
        (link("b") + joint("j", "revolute", "a", "b", '<limit lower="low"/>'), "joint 'j'.*no limits", 24),
        (link("b") + joint("j", "revolute", "a", "b", '<mimic joint="j"/>'), "joint 'j'.*stays still", 24),
    ],
)
def test_a_broken_part_costs_itself_and_one_warning(load, part, words, triangles):
    with pytest.warns(pr.PyrasterWarning, match=words) as caught:
        robot = load("a.urdf", urdf(link("a"), part))
    assert (len(caught), robot.triangle_count) == (1, triangles)


def test_a_link_whose_place_is_unknown_is_hidden_and_keeps_its_joint(load):
    with pytest.warns(pr.PyrasterWarning, match="link 'b' and all below it are hidden"):
        robot = load("a.urdf", pair("revolute", '<origin xyz="1 nan 0"/>'))
    assert not robot.links["b"].visible and list(robot.joints) == ["j"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.urdf", ARM[:-30], "truncated"),
        ("a.urdf", urdf(), "no <link>"),
        ("a.urdf", "<sdf/>", "holds a <sdf>"),
        ("a.urdf", '<!DOCTYPE robot [<!ENTITY a "b">]><robot><link name="&a;"/></robot>', "entities"),
        ("a.urdf", pair("fixed").replace("</robot>", joint("k", "fixed", "b", "a") + "</robot>"), "'k'.*loop"),
        ("a.urdf", pair("fixed").replace("</robot>", joint("k", "fixed", "a", "b") + "</robot>"), "'k'.*'j'"),
        ("a.urdf.xacro", urdf('<xacro:include filename="b.xacro"/>'), "run `xacro "),
        ("a.urdf", urdf(link("a", '<sphere radius="${r}"/>')), "run `xacro "),
    ],
    ids=lambda value: value[-12:],
)
def test_what_is_refused(load, name, text, words):
    with pytest.raises(pr.LoadError, match=words):
        load(name, text)


@pytest.mark.parametrize(
    "saved",
    [
        ARM.replace("\n", "\r\n").encode("utf-8-sig"),
        ARM.encode("utf-16"),
        b"\n<!-- -- Gr\xf6\xdfe -- -->\n" + ARM.encode() + b"\x1a",
        ARM.replace('"2 0 0"', '" 2.0, +0,\t0e0 0"').encode(),
        ARM.replace('"2 0 0"', '"$(optenv REACH 2 0 0)"').encode(),
        ARM.replace('name="r">', 'xmlns:xacro="x"><gazebo><sensor:camera a="${b}"/></gazebo>').encode(),
    ],
    ids=["windows", "utf-16", "comment", "numbers", "optenv", "expanded"],
)
def test_files_as_people_save_them(load, saved):
    assert np.array_equal(places(load("a.urdf", saved)), places(load("b.urdf", ARM)))
