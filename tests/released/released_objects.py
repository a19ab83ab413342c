"""A program written for release 0.1.0. It built the stored objects, and later code builds their equals with it.

The pickles name `vertex` and `fragment` in this module, so neither they nor the module can be renamed.
"""

import io
from pathlib import Path

import numpy as np
from PIL import Image

import pyraster as pr
from pyraster import shading as sl
from pyraster.compat import pyrender

HERE = Path(__file__).parent
OUTPUTS = ("color", "linear", "depth", "instance", "triangle", "barycentric", "normal", "position", "uv")
WIDTH, HEIGHT = 64, 48
K = [[60, 0, 31], [0, 61, 24], [0, 0, 1]]
DATASET = {"seed": 7, "tag": "first", "width": 32, "height": 24, "threads": 1, "progress": False}
DATASETS = {
    "named": {**DATASET, "categories": ["cube", "ball"], "background": "gray", "samples": 4},
    "backdrop": {**DATASET, "outputs": ("depth", "normal"), "background": np.full((24, 32, 3), 90, np.uint8)},
}


def vertex(v, u):
    return u.mvp @ sl.vec4(v.position, 1.0), {"uv": v.uv, "normal": u.normal_matrix @ v.normal}


def fragment(f, u):
    return u.tint * sl.sample(u.picture, f.uv).rgb * sl.max(sl.normalize(f.normal).z, 0.2)


def pattern(channels=3, dtype=np.uint8):
    values = np.arange(8 * 8 * channels).reshape(8, 8, channels) * 37 % 200 + 55
    return values.astype(dtype) if dtype == np.uint8 else (values / 255).astype(dtype)


def geometry():
    """A square with every kind of array."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
    return pr.Geometry(
        np.c_[corners - 0.5, np.zeros(4)],
        [[0, 1, 2], [0, 2, 3]],
        normals=[[0, 0, 1]] * 4,
        uvs=corners,
        uvs2=corners[::-1],
        colors=np.c_[corners, np.ones(4)],
        face_colors=[[1, 1, 1], [0.5, 1, 0.5]],
        tangents=[[1, 0, 0, 1]] * 4,
        attributes={"heat": [0, 0.3, 0.6, 1]},
    )


def materials():
    picture = pr.Texture(pattern())
    moved = picture.with_options(filter="nearest", wrap=("clamp", "mirror"), uv_set=1, offset=(0.1, 0.2), rotation=0.3)
    bumps = pr.Texture(pattern() // 4 + np.uint8([96, 96, 190]))
    uniforms = {"tint": (1, 0.6, 0.3), "picture": picture, "steps": [0.1, 0.2], "turn": np.eye(3), "on": True}
    maps = {"normal_texture": bumps, "emissive_texture": pr.Texture(pattern(1)), "emissive": "navy"}

    def lit(f, u):
        sl.discard_if(f.uv.x > 0.9)
        color = sl.sample(u.picture, f.uv).rgb * f.shade + sl.fwidth(f.across)
        parts = sl.standard(f.place, f.normal, color), sl.phong(f.place, f.normal), sl.lambert(f.place, f.normal, color)
        return sl.vec4(sum(parts) / 3, 0.9)

    def placed(v, u):
        local = sl.vec4(v.position + 0.1 * sl.sin(v.position.yzx), 1.0)
        varyings = {"place": (u.model @ local).xyz, "normal": u.world_normal_matrix @ v.normal, "uv": v.uv}
        return u.mvp @ local, {**varyings, "shade": sl.flat(v.color.rgb), "across": sl.noperspective(v.uv.x)}

    return [
        pr.UnlitMaterial("orange", texture=moved, name="moved"),
        pr.UnlitMaterial(texture=pr.Texture(pattern(4), magnify="nearest"), alpha_cutoff=0.5, casts_shadows=False),
        pr.UnlitMaterial("red", wireframe=True),
        pr.UnlitMaterial("green", alpha_mode="add", depth_write=False, depth_test=False),
        pr.LambertMaterial("teal", texture=pr.Texture(pattern(3, np.float32), filter="bilinear"), **maps),
        pr.PhongMaterial("pink", specular=0.3, shininess=12, opacity=0.6, side="front"),
        pr.PhongMaterial(texture=pr.Texture(Image.fromarray(pattern()), srgb=False)),
        pr.StandardMaterial("gold", metallic=1, roughness=0.3),
        pr.StandardMaterial(texture=picture, metallic_roughness_texture=picture, occlusion_texture=picture, **maps),
        pr.ShaderMaterial(vertex, fragment, uniforms),
        pr.ShaderMaterial(
            lambda v, u: (u.mvp @ sl.vec4(u.turn @ v.position, 1.0), {"uv": v.uv}),
            lambda f, u: u.tint * sl.where(u.on, f.uv.x + sum(u.steps), 0.0),
            uniforms,
        ),
        pr.ShaderMaterial(placed, lit, {"picture": picture}),
    ]


def cameras():
    place = {"position": (0, 0, 7)}
    return [
        pr.PerspectiveCamera(50, near=0.1, far=50, name="perspective", **place),
        pr.OrthographicCamera(6, name="orthographic", **place),
        pr.MatrixCamera(pr.matrices.perspective(50, 4 / 3, 0.1, 50), name="matrix", **place),
        pr.CalibratedCamera(K, WIDTH, HEIGHT, name="pinhole", **place),
        pr.CalibratedCamera(K, WIDTH, HEIGHT, distortion=(-0.1, 0.02, 0.001, 0.002, 0), name="lens", **place),
    ]


def environment():
    return pr.Environment(pattern(3, np.float32)[:4], 0.3, background=True, rotation=(0, 0.6, 0, 0.8))


def scene():
    """Every kind of node, camera, light and material."""
    scene = pr.Scene(background=(0.1, 0.2, 0.3), ambient=0.1, name="everything")
    square, ball = geometry(), pr.shapes.sphere(0.45, 8, 6)
    for index, material in enumerate(materials()):
        place = (index % 6 * 1.1 - 2.75, 2 - index // 6 * 1.1, 0)
        scene.add(pr.Mesh(ball if index % 4 == 3 else square, material, position=place, name=f"sample {index}"))
    group = scene.add(pr.Transform(position=(-2, -0.5, 0), scale=(1.5, 0.6, 1), name="group", instance_id=70))
    group.category = "cube"
    group.add(pr.Mesh(pr.shapes.box(0.7), rotation=(0, 0, 0.3, 1), name="sheared"))
    group.add(pr.Mesh(pr.shapes.box(0.3), position=(0.7, 0, 0), name="unscaled")).inherit_scale = False
    scene.add(pr.Mesh(pr.shapes.box(9), name="hidden")).visible = False
    scene.add(pr.Mesh(pr.shapes.plane(7, 2), position=(0, -1.2, -1), scale=(-1, 1, 1), category=3)).shear = (0.1, 0, 0)
    matrices = [pr.matrices.translation((x, -0.5, 0)) for x in (0, 0.8)]
    scene.add(pr.InstancedMesh(pr.shapes.cone(0.3, 0.6, 6), None, matrices, instance_ids=[80, 81], name="cones"))
    dots = np.array([[1.6, -0.5, 0], [2, -0.2, 0], [2.4, -0.6, 0], [2.8, -0.2, 0]])
    scene.add(pr.Points(dots, colors=np.eye(4)[:, :3], size=3, name="points"))
    scene.add(pr.Lines(dots - (0, 1, 0), [[0, 1], [1, 3]], colors=np.eye(4)[:, :3], width=2, name="lines"))
    scene.add(pr.helpers.axes(0.7, position=(-1, -2, 0)))
    scene.add(pr.DirectionalLight("white", 0.5, direction=(0.3, -0.4, -1), shadows=True))
    scene.add(pr.PointLight("yellow", 2, range=9, position=(2, 0, 2), shadows=True))
    scene.add(pr.SpotLight("cyan", 4, inner_angle=0.2, outer_angle=0.6, position=(-2, 0, 3), shadows=True))
    for camera in cameras():
        scene.add(camera)
    return scene


def small_scene(**surroundings):
    scene = pr.Scene(**surroundings)
    scene.add(pr.Mesh(pr.shapes.sphere(2, 8, 6), pr.StandardMaterial("gold", metallic=0.5), name="ball"))
    scene.add(cameras()[0])
    return scene


def scene_with_attributes():
    """A lambda that reads a geometry's own attribute pickles only after a render."""
    scene = small_scene()
    material = pr.ShaderMaterial(
        lambda v, u: (u.mvp @ sl.vec4(v.position, 1.0), {"heat": v.heat}), lambda f, u: sl.vec3(f.heat, 0.2, 0.1)
    )
    scene.add(pr.Mesh(geometry(), material, position=(0, 0, 3), scale=2))
    return scene


def model():
    """Textured, skinned, morphed and animated, with a camera and a light."""
    return pr.load(io.BytesIO((HERE / "model.glb").read_bytes()))


def draw(scene, camera="perspective", **options):
    return pr.render(scene, scene.find(camera), WIDTH, HEIGHT, **{"outputs": OUTPUTS, **options})


def drawn(scene):
    """The scene, with whatever its renders leave in it."""
    for node in scene.traverse():
        if isinstance(node, pr.Camera):
            draw(scene, node.name)
    return scene


def drawn_model():
    loaded = model()
    loaded.animations[0].apply(0.5)
    pr.render(loaded, None, WIDTH, HEIGHT)
    return loaded


def frame():
    scene = small_scene()
    return pr.render(scene, scene.find("perspective"), 16, 12, outputs=OUTPUTS)


def batch():
    scene = small_scene()
    moves = {"nodes": [scene.find("ball")], "positions": [[[-1, 0, 0]], [[1, 0, 0]]]}
    return pr.render_batch(scene, scene.find("perspective"), 16, 12, outputs=("color", "depth", "instance"), **moves)


def animation():
    node = pr.Mesh(pr.shapes.box())
    cubic = np.arange(18).reshape(2, 3, 3) / 9 + 1
    tracks = [
        pr.Track(node, "position", [0, 1], [[0, 0, 0], [2, 0, 0]], "step"),
        pr.Track(node, "rotation", [0, 2], [[0, 0, 0, 1], [0, 1, 0, 0]]),
        pr.Track(node, "scale", [0, 1], cubic, "cubic"),
    ]
    return pr.Animation(tracks, "tumble")


def pyrender_scene():
    scene = pyrender.Scene(bg_color=[0.1, 0.2, 0.3, 1], ambient_light=[0.1, 0.1, 0.1], name="layer")
    sampler = pyrender.Sampler(magFilter=pyrender.GLTF.NEAREST, wrapS=pyrender.GLTF.CLAMP_TO_EDGE)
    texture = pyrender.Texture(source=pattern(), source_channels="RGB", sampler=sampler)
    material = pyrender.MetallicRoughnessMaterial(baseColorTexture=texture, metallicFactor=0.1, alphaMode="OPAQUE")
    square = geometry()
    poses = np.array([pr.matrices.translation((x, 0, 0)) for x in (-0.6, 0.6)])
    arrays = {"normals": square.normals, "texcoord_0": square.uvs, "color_0": square.colors, "indices": square.indices}
    scene.add(pyrender.Mesh([pyrender.Primitive(square.positions, material=material, poses=poses, **arrays)]))
    scene.add(pyrender.Mesh.from_points(np.array([[0.0, 0.8, 0]]), colors=np.array([[1.0, 0, 0]])))
    for each in (
        pyrender.PerspectiveCamera(1.0),
        pyrender.OrthographicCamera(2, 2),
        pyrender.IntrinsicsCamera(60, 60, 32, 24),
        pyrender.DirectionalLight(intensity=1),
        pyrender.PointLight(intensity=2),
        pyrender.SpotLight(intensity=3, outerConeAngle=0.5),
    ):
        scene.add(each, pose=pr.matrices.translation((0, 0, 2.5)), name=type(each).__name__)
    return scene


def drawn_pyrender_scene():
    scene, renderer = pyrender_scene(), pyrender.OffscreenRenderer(WIDTH, HEIGHT, 2)
    renderer.render(scene)
    return scene, renderer


def make_sample(index, rng):
    scene = pr.Scene()
    scene.add(pr.Mesh(pr.shapes.plane(20, 20), position=(0, 0, -2), name="wall"))
    for x, category, shape in ((-1, "cube", pr.shapes.box()), (1, "ball", pr.shapes.sphere(0.6, 8, 6))):
        scene.add(pr.Mesh(shape, position=(x, rng.uniform(-1, 1), 0), category=category, name=category))
    return pr.dataset.Sample(scene, cameras()[index % 5], {"draw": rng.integers(1000)})


def shear_report():
    return pr.Transform(scale=(2, 1, 1), name="parent").add(pr.Transform(rotation=(0, 0, 0.3, 1))).shear_report()


def capture():
    scene = small_scene()
    scene.add(pr.Mesh(pr.shapes.box(), position=(0, 0, 20), name="behind"))
    return pr.capture(scene, scene.find("perspective"), 16, 12)


SCENES = {
    "scene": scene,
    "scene_drawn": lambda: drawn(scene()),
    "environment_scene": lambda: small_scene(environment=environment()),
    "environment_scene_drawn": lambda: drawn(small_scene(environment=environment())),
    "backdrop_scene": lambda: small_scene(background=np.tile(pattern(), (6, 8, 1))),
    "backdrop_scene_drawn": lambda: drawn(small_scene(background=np.tile(pattern(), (6, 8, 1)))),
    "attribute_scene_drawn": lambda: drawn(scene_with_attributes()),
}
MODELS = {"model": model, "model_drawn": drawn_model}
FRAMES = {"frame": frame, "batch": batch}
PYRENDER = {
    "pyrender_scene": lambda: (pyrender_scene(), pyrender.OffscreenRenderer(WIDTH, HEIGHT, 2)),
    "pyrender_scene_drawn": drawn_pyrender_scene,
}
VALUES = {
    "animation": animation,
    "decomposition": lambda: pr.matrices.decompose(pr.matrices.compose((1, 2, 3), (0, 0.6, 0, 0.8), 2)),
    "environment": environment,
    "finding": lambda: capture().findings[0],
    "fragment": lambda: capture().pixel(8, 5)[0],
    "geometry": geometry,
    "instance": lambda: frame().instances()[1],
    "point_cloud": lambda: frame().point_cloud(),
    "quaternion": lambda: pr.Quaternion(0, 0.6, 0, 0.8),
    "sample": lambda: make_sample(0, np.random.default_rng(0)),
    "shear_report": shear_report,
    "stats": lambda: frame().stats,
    "texture": lambda: materials()[0].texture,
    "uniforms": lambda: pr.ShaderMaterial(vertex, fragment, {"tint": (1, 0.5, 0)}).uniforms,
    "vertex_trace": lambda: pr.trace(pr.Mesh(geometry()), cameras()[0], 16, 12),
    "errors": lambda: [
        *(kind("why") for kind in (pr.PyrasterError, pr.LimitError, pr.LoadError, pr.ShaderError)),
        *(kind("why") for kind in (pr.SingularTransformError, pr.PyrasterWarning)),
        pr.dataset.SampleError({3: "why"}),
    ],
}
PICKLES = SCENES | MODELS | FRAMES | PYRENDER | VALUES
UNPICKLABLE = {"capture": capture, "draw": lambda: capture().draws[0]}
