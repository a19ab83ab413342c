"""Scripts as pyrender's users write them. Each takes the module, so it runs on pyrender and on our layer alike.

Run as a program, this saves what pyrender itself draws and declares: `python pyrender_scripts.py OUT.npz [MODELS]`.
"""

import importlib
import inspect
import json
import os
import pkgutil
import sys
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.transformations import euler_matrix

SIZE = 320, 240
SCRIPTS = {}
MODELS = {
    "helmet": "gltf/DamagedHelmet/DamagedHelmet.glb",
    "bottle": "gltf/WaterBottle/WaterBottle.gltf",
    "duck": "gltf/Duck/Duck.glb",
    "fuze": "obj/fuze_texture_with_space/fuze.obj",
    "spider": "obj/spider_backslash_mtl/spider.obj",
    "bunny": "obj/bunny/stanford-bunny.obj",
}


def script(function):
    SCRIPTS[function.__name__] = function
    return function


def pose(x=0, y=0, z=0, pitch=0, yaw=0):
    matrix = euler_matrix(pitch, yaw, 0)
    matrix[:3, 3] = x, y, z
    return matrix


def blob():
    mesh = trimesh.creation.icosphere(3)
    mesh.vertices *= 1 + 0.15 * np.sin(5 * mesh.vertices[:, :1]) * np.cos(4 * mesh.vertices[:, 1:2])
    return mesh


def painted():
    mesh = blob()
    mesh.visual.vertex_colors = (128 + 100 * mesh.vertices).astype(np.uint8)
    return mesh


def pattern():
    y, x = np.mgrid[:64, :64]
    return np.uint8(np.dstack([4 * x, 4 * y, 60 + 180 * ((x // 16 + y // 16) % 2)]))


def wrapped(**visuals):
    mesh = blob()
    mesh.visual = trimesh.visual.TextureVisuals(uv=mesh.vertices[:, :2] * 0.6 + 0.5, **visuals)
    return mesh


def staged(p, *meshes, camera=None, **surroundings):
    scene = p.Scene(**{"ambient_light": [0.1, 0.1, 0.1], **surroundings})
    for mesh in meshes:
        scene.add(mesh)
    scene.add(camera or p.PerspectiveCamera(yfov=np.pi / 4), pose=pose(z=3))
    scene.add(p.DirectionalLight(intensity=3.0), pose=pose(pitch=-0.5, yaw=0.5))
    return scene


def shoot(p, scene, flags=0, labels=None, point_size=1.0):
    renderer = p.OffscreenRenderer(*SIZE, point_size=point_size)
    result = renderer.render(scene, flags, labels)
    renderer.delete()
    return result


@script
def spot_light_at_the_camera(p):
    scene = p.Scene()
    scene.add(p.Mesh.from_trimesh(blob()))
    scene.add(p.PerspectiveCamera(yfov=np.pi / 3, aspectRatio=1.0), pose=pose(z=2.5))
    scene.add(p.SpotLight(np.ones(3), 20.0, innerConeAngle=np.pi / 16, outerConeAngle=np.pi / 6), pose=pose(z=2.5))
    return shoot(p, scene)


@script
def overlay_with_intrinsics(p):
    material = p.MetallicRoughnessMaterial(metallicFactor=0.0, alphaMode="OPAQUE", baseColorFactor=(1.0, 1.0, 0.9, 1.0))
    camera = p.IntrinsicsCamera(300, 280, 140, 130)
    scene = staged(
        p, p.Mesh.from_trimesh(blob(), material), camera=camera, bg_color=[0.0] * 4, ambient_light=(0.3,) * 3
    )
    scene.add(p.PointLight(color=[1.0, 0.6, 0.3], intensity=8), pose=pose(-2, -1, 2))
    return shoot(p, scene, p.RenderFlags.RGBA)


@script
def camera_subclass(p):
    class WeakPerspective(p.Camera):
        def __init__(self):
            super().__init__(znear=p.camera.DEFAULT_Z_NEAR, zfar=10)

        def get_projection_matrix(self, width=None, height=None):
            return np.array([[0.9, 0, 0, 0.1], [0, 1.2, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])

    scene = p.Scene(bg_color=[0.2, 0.4, 0.6, 0.0], ambient_light=(0.3, 0.3, 0.3))
    scene.add(p.Mesh.from_trimesh(blob().apply_scale(0.7), p.MetallicRoughnessMaterial(metallicFactor=0.0)))
    scene.add(WeakPerspective())
    scene.add(p.PointLight(intensity=2), pose=pose(0, 1, 2))
    return shoot(p, scene, p.RenderFlags.RGBA)


@script
def orthographic(p):
    return shoot(
        p, staged(p, p.Mesh.from_trimesh(painted()), camera=p.OrthographicCamera(1.0, 1.3), bg_color=[30, 60, 90])
    )


@script
def scaled_camera(p):
    scene = staged(p, p.Mesh.from_trimesh(painted()))
    scene.main_camera_node.scale = [2, 2, 2]
    return shoot(p, scene)


@script
def upside_down_projection(p):
    scene = staged(p, p.Mesh.from_trimesh(painted()), camera=p.IntrinsicsCamera(300, -300, 160, 120))
    return shoot(p, scene, p.RenderFlags.SKIP_CULL_FACES)


@script
def metals_and_plastics(p):
    scene = staged(p)
    for row, metallic in enumerate((0.0, 0.5, 1.0)):
        for column, roughness in enumerate((0.1, 0.4, 0.7, 1.0)):
            material = p.MetallicRoughnessMaterial(
                baseColorFactor=[230, 160, 60], metallicFactor=metallic, roughnessFactor=roughness
            )
            mesh = p.Mesh.from_trimesh(trimesh.creation.icosphere(3, 0.36), material)
            scene.add(mesh, pose=pose(0.75 * column - 1.1, 0.75 * row - 0.75))
    return shoot(p, scene)


@script
def face_colors_in_a_hierarchy(p):
    box = trimesh.creation.box()
    box.visual.face_colors = np.random.default_rng(0).integers(40, 255, (12, 3))
    mesh, scene = p.Mesh.from_trimesh(box, smooth=False), staged(p)
    child = p.Node(mesh=mesh, translation=[1.2, 0, 0], scale=[0.5, 1, 0.5], rotation=[0.6, 0, 0, 0.8])
    parent = p.Node(mesh=mesh, children=[child])
    scene.add_node(parent)
    scene.set_pose(parent, pose(-0.4, pitch=0.5, yaw=-0.4))
    scene.remove_node(scene.add(mesh, pose=pose(z=1)))
    return shoot(p, scene)


@script
def flat_vertex_colors(p):
    return shoot(p, staged(p, p.Mesh.from_trimesh(painted())), p.RenderFlags.FLAT)


@script
def texture(p):
    return shoot(p, staged(p, p.Mesh.from_trimesh(wrapped(image=Image.fromarray(pattern()))), ambient_light=[1.0] * 3))


@script
def flat_texture_with_a_sampler(p):
    sampler = p.Sampler(magFilter=p.GLTF.NEAREST, wrapS=p.GLTF.MIRRORED_REPEAT, wrapT=p.GLTF.CLAMP_TO_EDGE)
    image = p.Texture(source=pattern()[::8, ::8], source_channels="RGB", sampler=sampler)
    mesh = p.Mesh.from_trimesh(wrapped(), p.MetallicRoughnessMaterial(baseColorTexture=image))
    return shoot(p, staged(p, mesh), p.RenderFlags.FLAT)


@script
def every_map(p):
    y, x = np.mgrid[:64, :64]
    bumps = np.dstack([0.5 + 0.2 * np.sin(x / 2.5), 0.5 + 0.2 * np.cos(y / 5), np.full(x.shape, 0.9)])
    maps = {name: pattern() for name in ("baseColorTexture", "metallicRoughnessTexture", "emissiveTexture")}
    material = p.MetallicRoughnessMaterial(
        normalTexture=bumps, occlusionTexture=0.5 + x / 128, emissiveFactor=[0.3, 0.2, 0.1], metallicFactor=0.5, **maps
    )
    return shoot(p, staged(p, p.Mesh.from_trimesh(wrapped(), material)))


@script
def translucent(p):
    mesh = blob()
    mesh.visual.vertex_colors = [200, 40, 40, 128]
    return shoot(p, staged(p, p.Mesh.from_trimesh(mesh), bg_color=[0.1, 0.3, 0.9]))


@script
def instances(p):
    poses = [pose(x, y, yaw=x) for x in (-1, 0, 1) for y in (-0.6, 0.6)]
    return shoot(p, staged(p, p.Mesh.from_trimesh(trimesh.creation.box([0.6] * 3), poses=poses, smooth=False)))


@script
def points(p):
    grid = np.mgrid[-1:1:9j, -1:1:9j, 0:1].reshape(3, -1).T
    return shoot(p, staged(p, p.Mesh.from_points(grid, colors=grid * 0.4 + 0.5)), point_size=16)


@script
def strips_and_fans(p):
    ring = [[0.7 * np.cos(turn), 0.7 * np.sin(turn), 0] for turn in np.linspace(0, 5, 6)]
    fan = p.Primitive(np.add(ring, (-0.8, 0, 0)), color_0=[255, 80, 0], mode=p.GLTF.TRIANGLE_FAN)
    strip = p.Primitive(np.add(ring, (0.8, 0, 0)), indices=[0, 1, 5, 2, 4, 3], mode=p.GLTF.TRIANGLE_STRIP)
    return shoot(p, staged(p, p.Mesh([fan, strip])))


def floor_and_ball(p, light, flags):
    scene = p.Scene(ambient_light=[0.1] * 3)
    scene.add(p.Mesh.from_trimesh(trimesh.creation.box([4, 0.1, 4]), smooth=False), pose=pose(y=-0.8))
    scene.add(p.Mesh.from_trimesh(painted().apply_scale(0.5)))
    scene.add(p.PerspectiveCamera(0.8), pose=pose(0, 1.8, 3, pitch=-0.6))
    scene.add(light, pose=pose(1, 3, 1, pitch=-1.15, yaw=0.8))
    return shoot(p, scene, flags)


@script
def directional_shadows(p):
    return floor_and_ball(p, p.DirectionalLight(intensity=4), p.RenderFlags.SHADOWS_DIRECTIONAL)


@script
def spot_shadows(p):
    return floor_and_ball(p, p.SpotLight(intensity=60, innerConeAngle=0.3), p.RenderFlags.SHADOWS_SPOT)


@script
def inside_out(p):
    mesh = painted()
    mesh.invert()
    return shoot(p, staged(p, p.Mesh.from_trimesh(mesh)), p.RenderFlags.SKIP_CULL_FACES)


@script
def segmentation(p):
    scene, mesh = staged(p), p.Mesh.from_trimesh(blob().apply_scale(0.6))
    nodes = [scene.add(mesh, pose=pose(x, 0, x / 3)) for x in (-0.8, 0, 0.8)]
    return shoot(p, scene, p.RenderFlags.SEG, {nodes[0]: (200, 10, 30), nodes[1]: 77})


@script
def wireframe(p):
    return shoot(p, staged(p, p.Mesh.from_trimesh(trimesh.creation.icosphere(1))), p.RenderFlags.ALL_WIREFRAME)


def model_scene(p, path):
    loaded = trimesh.load(path, force="scene")
    scene = p.Scene.from_trimesh_scene(loaded, ambient_light=[0.2] * 3)
    view = pose(*loaded.bounds.mean(axis=0), pitch=-0.3, yaw=0.5) @ pose(z=loaded.scale)
    scene.add(p.PerspectiveCamera(0.8, znear=loaded.scale / 100), pose=view)
    scene.add(p.DirectionalLight(intensity=4), pose=view @ pose(pitch=-0.4, yaw=0.4))
    return scene


def interface(p):
    """The signature of each public class and method, and the value of each constant."""
    found = {}
    for name in set(p.__all__) - {"__version__"}:
        kind = getattr(p, name)
        for member in [
            "__init__",
            *(each for each in dir(kind) if each[0] != "_" and name not in ("Viewer", "Renderer")),
        ]:
            value = getattr(kind, member)
            if inspect.isfunction(value):
                defaults = {key: each.default for key, each in inspect.signature(value).parameters.items()}
                value = [
                    [key, int(default) if isinstance(default, int) else repr(default)]
                    for key, default in defaults.items()
                ]
            found[f"{name}.{member}"] = value if isinstance(value, (int, list)) else None
    return found


def submodule_names(p):
    """What each submodule defines, with the values of the constants."""
    found = {}
    for part in (each.name for each in pkgutil.iter_modules(p.__path__) if each.name[0] != "_"):
        module, found[part] = importlib.import_module(f"{p.__name__}.{part}"), None
        for name, value in vars(module).items():
            if name[0] != "_" and (part == "constants" or getattr(value, "__module__", None) == module.__name__):
                found[f"{part}.{name}"] = None if callable(value) else value
                if part in ("constants", "trackball") and inspect.isclass(value):
                    members = {key: each for key, each in vars(value).items() if key[0] != "_"}
                    found |= {f"{part}.{name}.{k}": v if isinstance(v, int) else None for k, v in members.items()}
    return found


def trackball_poses(p):
    """After each of many random actions, in windows that are wide and tall."""
    rng, poses = np.random.default_rng(0), []
    for size in ((400, 200), (300, 500)):
        ball = p.trackball.Trackball(pose(1, 2, 5, 0.3, 0.4), size, 3.0, np.array([0.5, 0, -1]))
        ball.down(point := np.array([100, 80]))
        for action in rng.integers(8, size=150):
            point = point + rng.integers(-12, 13, 2)
            if action == 0:
                ball.scroll(int(rng.integers(-2, 3)))
            elif action == 1:
                ball.rotate(rng.normal(), None if rng.random() < 0.5 else rng.normal(size=3))
            elif action == 2:
                ball.resize(np.add(size, rng.integers(50, size=2)))
            elif action < 5:
                ball.set_state(int(rng.integers(4)))
                ball.down(point)
            else:
                ball.drag(point)
            poses.append(np.array(ball.pose))
    return np.array(poses)


def conversions(p):
    """What `utils` and the classes make of colours and images in the forms that scripts have them in."""
    colors = [1, 0.5, [1, 2], [[0.1, 0.2, 0.3]], [[0.1], [0.2], [0.3]], [255, 0, 0, 51, 3], np.uint16([[51, 0, 0, 9]])]
    colors.append([True, False, True])
    found = [p.utils.format_color_vector(color, length) for color in colors for length in (3, 4)]
    for color in colors:
        material = p.MetallicRoughnessMaterial(baseColorFactor=color, emissiveFactor=color)
        scene = p.Scene(bg_color=color, ambient_light=color)
        found += [material.baseColorFactor, material.emissiveFactor, scene.bg_color, scene.ambient_light]
        found.append(p.PointLight(color=color).color)
    for rows in ([0.1, 0.2, 0.3], [[255, 0, 51]] * 2, [[0.1, 0.2]] * 2, [[0.1] * 5] * 2):
        found += [p.utils.format_color_array(rows, (2, 4)), p.Primitive(np.zeros((2, 3)), color_0=rows).color_0]
    image = pattern()[::16, ::16]
    images = [image.astype(kind) for kind in (np.uint8, np.uint16, np.int16, np.uint32, np.int64)]
    images += [image / 255, image[..., 0], image[..., :1].astype(np.uint16), Image.fromarray(image).convert("RGBA")]
    found += [p.utils.format_texture_source(each, kept) for each in images for kept in ("R", "GB", "RGB", "RGBA")]
    material = p.MetallicRoughnessMaterial(baseColorTexture=image, normalTexture=image, emissiveTexture=image)
    primitive = p.Mesh.from_trimesh(painted()).primitives[0]
    return {f"conversion {i}": each for i, each in enumerate([*found, material.tex_flags, primitive.buf_flags])}


if __name__ == "__main__":
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    import pyrender

    if sys.argv[2:]:
        results = {name: shoot(pyrender, model_scene(pyrender, Path(sys.argv[2], at))) for name, at in MODELS.items()}
    else:
        results = {name: run(pyrender) for name, run in SCRIPTS.items()}
    arrays = {f"{name}.{kind}": pair[i] for name, pair in results.items() for i, kind in enumerate(("color", "depth"))}
    arrays |= conversions(pyrender) | {"trackball": trackball_poses(pyrender)}
    arrays["submodules"] = json.dumps(submodule_names(pyrender))
    np.savez(sys.argv[1], interface=json.dumps(interface(pyrender)), **arrays)
