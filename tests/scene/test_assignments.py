"""An assignment that would do nothing gives a warning, and attributes of the user's own do not."""

import copy
import dataclasses
import pickle
import re

import numpy as np
import pytest

import pyraster as pr

pytestmark = pytest.mark.filterwarnings("error")

MAKERS = {
    "node": pr.Transform,
    "model": pr.Model,
    "scene": pr.Scene,
    "mesh": lambda: pr.Mesh(pr.shapes.box()),
    "points": lambda: pr.Points(np.eye(3)),
    "camera": pr.PerspectiveCamera,
    "orthographic": pr.OrthographicCamera,
    "sun": pr.DirectionalLight,
    "lamp": pr.PointLight,
    "material": pr.StandardMaterial,
    "lambert": pr.LambertMaterial,
    "texture": lambda: pr.Texture(np.ones((1, 1))),
    "environment": lambda: pr.Environment(np.ones((1, 2))),
    "geometry": pr.shapes.box,
}


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("model.material", "set_material(material)"),
        ("model.color", "set_material(material)"),
        ("model.background", "Scene"),
        ("camera.pose", "`world_matrix`"),
        ("camera.znear", "`near`"),
        ("camera.look_at", "call `look_at(...)`"),
        ("orthographic.fov", "`view_height`"),
        ("node.positon", "`position`"),
        ("node.postiion", "`position`"),
        ("node.Position", "`position`"),
        ("node.visable", "`visible`"),
        ("node.worldMatrix", "`world_matrix`"),
        ("mesh.color", "`material`"),
        ("mesh.materail", "`material`"),
        ("points.point_size", "`size`"),
        ("scene.bg_color", "`background`"),
        ("scene.enviroment", "`environment`"),
        ("sun.shadow", "`shadows`"),
        ("sun.intensty", "`intensity`"),
        ("lamp.direction", "SpotLight"),
        ("material.colour", "`color`"),
        ("material.metalness", "`metallic`"),
        ("lambert.roughness", "StandardMaterial"),
        ("texture.offset", "with_options"),
        ("environment.intensiy", "`intensity`"),
        ("geometry.vertices", "update("),
    ],
)
def test_a_mistake_warns_at_its_own_line_and_is_still_set(target, advice):
    kind, name = target.split(".")
    owner = MAKERS[kind]()
    with pytest.warns(pr.PyrasterWarning, match=re.escape(advice)) as caught:
        setattr(owner, name, 1)
    assert [warning.filename for warning in caught] == [__file__]
    assert getattr(owner, name) == 1


@pytest.mark.parametrize("kind", MAKERS)
def test_attributes_of_ones_own_are_silent_and_last(kind):
    owner = MAKERS[kind]()
    names = ["mass", "label", "user_data", "velocity", "id", "frame", "stale", "scale0", "old_position", "_pose"]
    for name in names:
        setattr(owner, name, name)
    object.__setattr__(owner, "tag", "tag")
    for each in (owner, copy.copy(owner), pickle.loads(pickle.dumps(owner))):
        assert [getattr(each, name) for name in (*names, "tag")] == [*names, "tag"]
    del owner.mass
    assert not hasattr(owner, "mass")


def test_a_subclass_may_use_any_name():
    class Robot(pr.Transform):
        material = None

        def __init__(self):
            super().__init__()
            self.pose = "resting"

    @dataclasses.dataclass(eq=False)
    class Marker(pr.Transform):
        color: str

    robot = Robot()
    robot.pose, robot.material = "waving", "steel"
    assert (robot.pose, robot.material, Marker("red").color) == ("waving", "steel", "red")
    with pytest.warns(pr.PyrasterWarning, match="position"):
        robot.positon = (1, 2, 3)


def test_a_mixins_own_setattr_still_runs():
    class Doubling:
        def __setattr__(self, name, value):
            object.__setattr__(self, name, 2 * value if name == "mass" else value)

    class Body(pr.Transform, Doubling):
        pass

    body = Body()
    body.mass = 2
    assert body.mass == 4


def test_set_material_reaches_every_mesh_of_the_subtree():
    root, red = pr.Transform(), pr.UnlitMaterial("red")
    outside, top = root.add(MAKERS["mesh"]()), root.add(MAKERS["mesh"]())
    hidden = top.add(pr.PointLight()).add(pr.InstancedMesh(pr.shapes.box(), None, np.eye(4)[None]))
    hidden.visible = False
    points = top.add(MAKERS["points"]())
    assert top.set_material(red) is top
    assert [node.material is red for node in (top, hidden, outside, points)] == [True, True, False, False]
    assert points.set_material(red).material is red
    with pytest.raises(TypeError, match="material must be a Material"):
        top.set_material("red")
