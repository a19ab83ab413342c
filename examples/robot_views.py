"""A URDF arm over a table, and the colour, depth and ids that the camera on its wrist sees."""

import io

import numpy as np
from PIL import Image

import pyraster as pr


def link(name, length, radius, color):
    """A hub at the joint, and a rod along +Z."""
    return f"""<link name="{name}">
      <visual><origin rpy="1.5708 0 0"/><geometry><cylinder radius="{1.4 * radius}" length="{3 * radius}"/></geometry>
        <material name="dark"><color rgba="0.25 0.27 0.3 1"/></material></visual>
      <visual><origin xyz="0 0 {length / 2}"/><geometry><cylinder radius="{radius}" length="{length}"/></geometry>
        <material name="{name}"><color rgba="{color} 1"/></material></visual></link>"""


def joint(name, parent, child, height):
    return f"""<joint name="{name}" type="continuous"><parent link="{parent}"/><child link="{child}"/>
      <origin xyz="0 0 {height}"/><axis xyz="0 1 0"/></joint>"""


URDF = f"""<robot name="arm">
  {link("base", 0.2, 0.055, "0.8 0.8 0.82")} {joint("shoulder", "base", "upper", 0.2)}
  {link("upper", 0.42, 0.04, "1 0.55 0.1")} {joint("elbow", "upper", "fore", 0.42)}
  {link("fore", 0.34, 0.032, "1 0.55 0.1")} {joint("wrist", "fore", "hand", 0.34)}
  {link("hand", 0.1, 0.022, "0.8 0.8 0.82")}
</robot>"""

robot = pr.load(io.BytesIO(URDF.encode()), format="urdf")
robot.set_joints({"shoulder": 0.15, "elbow": 1.65, "wrist": 1.0})
half_turn = pr.Quaternion.from_euler("xz", (180, 90), degrees=True)  # a camera looks down -Z, and the hand points up +Z
wrist_camera = robot.links["hand"].add(pr.PerspectiveCamera(55, position=(0, 0, 0.11), rotation=half_turn))

scene = pr.Scene(background="white", ambient=0.45)
scene.add(robot)
scene.add(pr.DirectionalLight(intensity=0.75, direction=(0.4, 0.5, -1), shadows=True, softness=0.05))
scene.add(pr.Mesh(pr.shapes.box((1.2, 0.8, 0.04)), pr.LambertMaterial("#d9c7a8"), position=(0.35, 0, -0.02)))
for shape, color, place in [
    (pr.shapes.box(0.08), "crimson", (0.5, -0.09, 0.04)),
    (pr.shapes.sphere(0.045), "seagreen", (0.55, 0.08, 0.045)),
    (pr.shapes.box((0.07, 0.14, 0.05)), "steelblue", (0.66, -0.03, 0.025)),
]:
    scene.add(pr.Mesh(shape, pr.StandardMaterial(color, roughness=0.4), position=place, rotation=(0, 0, 1, 5)))

outputs = "color", "depth", "instance"
seen = pr.render(scene, wrist_camera, 220, 166, outputs=outputs, samples=4)

scene.add(pr.helpers.frustum(wrist_camera, depth=0.12, color="black"))
onlooker = pr.PerspectiveCamera(27, position=(1.1, -1.9, 1.05)).look_at((0.35, 0, 0.22), up=(0, 0, 1))
overview = pr.render(scene, onlooker, 580, 498, samples=8).color
Image.fromarray(np.hstack([overview, np.vstack([seen.preview(name) for name in outputs])])).save("robot_views.png")
