"""MuJoCo scenes for either renderer. As a script, it draws them all with MuJoCo's own and saves the arrays."""

import importlib.util
import sys
from pathlib import Path

import mujoco
import numpy as np

import pyraster as pr

GEOM, FLAG, SHOW = mujoco.mjtGeom, mujoco.mjtRndFlag, mujoco.mjtVisFlag
GYMNASIUM = [
    *["ant", "half_cheetah", "hopper", "humanoid", "humanoidstandup", "inverted_double_pendulum"],
    *["inverted_pendulum", "pusher_v5", "reacher", "swimmer", "walker2d_v5"],
]
WORLD = """<mujoco>
  <statistic extent="3" center="0 0 0.3"/>
  <visual><global azimuth="120" elevation="-20"/><rgba haze="0.5 0.6 0.7 1" fog="0.7 0.7 0.8 1"/>
    <map fogstart="1" fogend="3"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.3 0.5 0.8" rgb2="0.1 0 0" width="64" height="384"/>
    <texture name="squares" type="2d" builtin="checker" rgb1="0.2 0.3 0.4" rgb2="0.6 0.6 0.5" width="128" height="128"/>
    <texture name="sides" type="cube" builtin="checker" rgb1="1 0.5 0" rgb2="0 0.5 1" width="64" height="384"/>
    <material name="floor" texture="squares" texrepeat="2 2" texuniform="true" reflectance="0.3"/>
    <material name="print" texture="squares" texrepeat="2 3"/>
    <material name="dice" texture="sides" specular="1" shininess="0.3"/>
    <material name="lamp" rgba="1 0.9 0.3 1" emission="0.6"/>
    <material name="mirror" rgba="0.2 0.2 0.2 1" reflectance="0.7"/>
    <mesh name="wedge" vertex="0 0 0  .5 0 0  0 .5 0  0 0 .5" face="0 2 1  0 1 3  0 3 2  1 2 3"
      texcoord="0 0 1 0 0 1 1 1"/>
    <hfield name="hills" nrow="4" ncol="5" size="0.5 0.4 0.3 0.1"
      elevation="0 1 0 2 1  1 3 2 0 0  0 1 4 1 2  2 0 0 1 0"/>
  </asset>
  <worldbody>
    <light pos="1 -1 3" dir="-0.3 0.3 -1" {light}/>
    <geom name="floor" type="plane" size="{floor} 0.1" material="floor"/>
    <camera name="wide" pos="0 -3 0.8" xyaxes="1 0 0 0 0.15 1" fovy="70"/>
    <camera name="calibrated" pos="0 -3 2" xyaxes="1 0 0 0 0.6 1" resolution="160 120" sensorsize="0.04 0.03"
      focal="0.04 0.05" principal="0.004 -0.003"/>
    <camera name="below" pos="0 -3 -1" xyaxes="1 0 0 0 -0.4 1"/>
    <camera name="flat" pos="0 -3 2" xyaxes="1 0 0 0 0.6 1" projection="orthographic" fovy="3"/>
    {bodies}
  </worldbody>
  {more}
</mujoco>"""
SHAPES = """
    <geom name="ball" size="0.25" pos="-1 0 0.3" material="dice"/>
    <geom type="box" size="0.2 0.3 0.25" pos="-0.3 0.6 0.5" euler="20 30 10" material="dice"/>
    <geom type="cylinder" size="0.2 0.3" pos="0.5 0.6 0.3" material="print"/>
    <geom type="ellipsoid" size="0.3 0.15 0.2" pos="1.1 0 0.1" material="lamp"/>
    <geom type="mesh" mesh="wedge" pos="-0.8 -0.9 0.05" material="print"/>
    <geom type="hfield" hfield="hills" pos="0.7 -0.9 0.15" rgba="0.3 0.8 0.3 1"/>
    <site name="post" type="box" size="0.1 0.1 0.3" pos="-0.1 -0.7 0.3" rgba="0 1 1 0.4"/>
    <body name="arm" pos="0 0 1"><joint name="swing" axis="0 1 0"/><site name="tip" pos="0.5 0 0" size="0.08"/>
      <geom type="capsule" size="0.1" fromto="0 0 0 0.5 0 0" rgba="0.9 0.2 0.2 1"/></body>"""
TENDON = '<tendon><spatial width="0.03" rgba="1 1 0 1"><site site="post"/><site site="tip"/></spatial></tendon>'
SKIN = """<deformable><skin material="print" vertex="-.5 0 0  .5 0 0  .5 0 1  -.5 0 1" texcoord="0 0 1 0 1 1 0 1"
    face="0 1 2  0 2 3  0 2 1  0 3 2" inflate="0">
  <bone body="world" bindpos="0 0.3 0" bindquat="1 0 0 0" vertid="0 1" vertweight="1 1"/>
  <bone body="arm" bindpos="0 0 0.6" bindquat="1 0 0 0" vertid="2 3" vertweight="1 1"/></skin></deformable>"""
FLEXES = """
    <flexcomp name="cloth" type="grid" count="4 4 1" spacing=".3 .3 .3" pos="-.6 0 .7" dim="2" radius=".02"
      rgba="0.9 0.3 0.6 1"><edge equality="true"/></flexcomp>
    <flexcomp name="rope" type="grid" count="5 1 1" spacing=".3 .3 .3" pos=".6 0 .5" dim="1" radius=".06"
      euler="0 30 40" rgba="0.9 0.9 0.2 1"><edge equality="true"/></flexcomp>"""


def world(bodies=SHAPES, more=TENDON, light="", floor="0 0"):
    return mujoco.MjModel.from_xml_string(WORLD.format(bodies=bodies, more=more, light=light, floor=floor))


def gymnasium_model(name):
    folder = Path(importlib.util.find_spec("gymnasium").origin).parent / "envs/mujoco/assets"
    return mujoco.MjModel.from_xml_path(str(folder / f"{name}.xml"))


def mesh_robot():
    """A chain of eight smooth meshes with 60,000 triangles in all."""
    ring = pr.shapes.torus(0.14, 0.05, 96, 40)
    numbers = {"vertex": ring.positions, "face": ring.indices}
    mesh = " ".join(f'{name}="{" ".join(map(str, values.ravel()))}"' for name, values in numbers.items())
    link = '<body pos="0 0 .19" euler="0 12 90"><joint axis="1 0 0"/><geom type="mesh" mesh="link" euler="90 0 0"/>'
    return world(link * 8 + "</body>" * 8, f'<asset><mesh name="link" {mesh}/></asset>', floor="3 3")


def posed(model, seed=0):
    data = mujoco.MjData(model)
    data.qpos += np.random.default_rng(seed).uniform(-0.2, 0.2, model.nq) * (not model.nflex)
    mujoco.mj_forward(model, data)
    return data


def tracking():
    camera = mujoco.MjvCamera()
    camera.type, camera.trackbodyid, camera.distance = mujoco.mjtCamera.mjCAMERA_TRACKING, 1, 2.5
    return camera


def showing(*flags):
    option = mujoco.MjvOption()
    option.flags[list(map(int, flags))] = True
    return option


def add_geoms(renderer):
    kinds = "ARROW", "ARROW1", "ARROW2", "LINE", "LINEBOX", "TRIANGLE", "PLANE", "CAPSULE", "DISC"
    scene = renderer.scene
    for place, kind in enumerate(kind for kind in kinds if hasattr(GEOM, f"mjGEOM_{kind}")):
        size = {"LINE": (2, 0, 1), "DISC": (0.25, 0.1, 0)}.get(
            kind, (0.1, 0.1, 1) if "ARROW" in kind else (0.2, 0.2, 0.3)
        )
        position, color = (place % 5 * 0.6 - 1.2, place // 5 - 0.7, 0.5), (1, place / 9, 0.2, 1)
        geom = scene.geoms[scene.ngeom]
        arrays = np.array(size), np.array(position), np.eye(3).ravel(), np.float32(color)
        mujoco.mjv_initGeom(geom, getattr(GEOM, f"mjGEOM_{kind}"), *arrays)
        geom.segid, geom.objid, geom.objtype = scene.ngeom, 100 + place, 0
        scene.ngeom += 1


def flagged(**flags):
    def change(renderer):
        for name, value in flags.items():
            renderer.scene.flags[getattr(FLAG, f"mjRND_{name}")] = value

    return change


def randomize(model):
    rng = np.random.default_rng(3)
    model.geom_rgba[1:, :3], model.mat_rgba[:, :3] = rng.random((model.ngeom - 1, 3)), rng.random((model.nmat, 3))
    model.geom_size[1:5] *= 1.4
    model.light_pos[0], model.light_dir[0], model.light_diffuse[0] = (-2, 0, 3), (0.6, 0, -0.8), (0.9, 0.6, 0.3)


MIRROR_BOX = f'<geom type="box" size="1.5 1.2 .05" material="mirror"/>{SHAPES}'
ROOF = '<geom type="box" size="3 3 .05" pos="0 0 4"/><site type="box" size="2 .01 1" pos="0 -1.5 1" rgba="1 1 1 .1"/>'
SCENES = {  # the arguments of `draw`
    **{name: lambda name=name: {"model": gymnasium_model(name)} for name in GYMNASIUM},
    **{f"{name}_tracked": lambda name=name: {"model": gymnasium_model(name), "camera": 0} for name in GYMNASIUM[:4]},
    "mesh_robot": lambda: {"model": mesh_robot()},
    "shapes": lambda: {"model": world()},
    **{name: lambda name=name: {"model": world(), "camera": name} for name in ("wide", "calibrated", "below", "flat")},
    "tracking": lambda: {"model": world(), "camera": tracking()},
    "sun": lambda: {"model": world(SHAPES + ROOF, light='type="directional" ambient=".2 .2 .2"'), "camera": "wide"},
    "mirror_box": lambda: {"model": without_floor_mirror(world(MIRROR_BOX))},
    "skin": lambda: {"model": world(more=SKIN)},
    "flexes": lambda: {"model": world(FLEXES, "")},
    "options": lambda: {
        "model": world(),
        "option": showing(SHOW.mjVIS_JOINT, SHOW.mjVIS_TRANSPARENT, SHOW.mjVIS_LIGHT),
    },
    "hulls": lambda: {"model": mesh_robot(), "option": showing(SHOW.mjVIS_CONVEXHULL)},
    "added": lambda: {"model": world("", ""), "change_scene": add_geoms},
    "fog": lambda: {"model": world(), "change_scene": flagged(FOG=True, SKYBOX=False, ADDITIVE=True)},
    "plain": lambda: {"model": world(), "change_scene": flagged(SHADOW=False, REFLECTION=False, HAZE=False)},
    "randomized": lambda: {"model": world(), "change_model": randomize},
}


def without_floor_mirror(model):
    model.material("floor").reflectance = 0
    return model


def draw(kind, size, model, camera=-1, option=None, change_scene=None, change_model=None):
    """The colour, the depth and the segmentation."""
    with kind(model, *size) as renderer:
        if change_model:
            renderer.update_scene(posed(model))
            renderer.render()
            change_model(model)
        renderer.update_scene(posed(model), camera, option)
        if change_scene:
            change_scene(renderer)
        color = renderer.render()
        renderer.enable_depth_rendering()
        depth = renderer.render()
        renderer.enable_segmentation_rendering()
        return {"color": color, "depth": depth, "segmentation": renderer.render()}


SIZES = (84, 84), (240, 320)

if __name__ == "__main__":
    drawn = {(name, size): draw(mujoco.Renderer, size, **make()) for name, make in SCENES.items() for size in SIZES}
    np.savez(sys.argv[1], **{f"{n} {size} {k}": v for (n, size), each in drawn.items() for k, v in each.items()})
