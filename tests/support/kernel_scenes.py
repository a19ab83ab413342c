"""Scenes that between them reach every kernel. Each is a function that returns the arguments of `render`.

They use only arithmetic that IEEE 754 fixes, so their input arrays are the same on every machine.
"""

import hashlib

import numpy as np

import pyraster as pr
from pyraster import shading as sl

OUTPUTS = ("color", "linear", "depth", "instance", "triangle", "barycentric", "normal", "position", "uv", "range")


def noise(*shape, low=0.0, high=1.0):
    return low + (high - low) * np.random.default_rng(shape).random(shape)


def texture(channels=3, **options):
    return pr.Texture(np.uint8(noise(37, 50, channels) * 256), **options)


def ball(segments=24):
    sphere = pr.shapes.sphere(1, segments, segments)
    positions, uvs = (np.round(rows * 4096) / 4096 for rows in (sphere.positions, sphere.uvs))
    return pr.Geometry(positions, sphere.indices, normals=positions, uvs=uvs, colors=noise(len(positions), 3, low=0.6))


def stage(materials, *others, **options):
    scene, geometry = pr.Scene(**options), ball()
    for material, place in zip(materials, noise(len(materials), 3, low=-2, high=2), strict=True):
        scene.add(pr.Mesh(geometry, material, position=place, rotation=(*place, 1), scale=(1, -0.8, 1.2)))
    floor = pr.LambertMaterial(texture=texture(wrap="mirror"))
    scene.add(pr.Mesh(pr.shapes.plane(300, 300), floor, position=(0, -2.5, 0), rotation=(-1, 0, 0, 1)))
    for node in others:
        scene.add(node)
    return {"scene": scene, "camera": pr.PerspectiveCamera(60, position=(0, 1, 6), rotation=(-1, 0, 0, 9))}


def surfaces():
    maps = {name: texture() for name in ("normal_texture", "metallic_roughness_texture", "occlusion_texture")}
    return [
        pr.UnlitMaterial(texture=texture(filter="nearest", wrap="clamp")),
        pr.LambertMaterial(texture=texture(filter="bilinear", mipmaps="nearest", anisotropy=3), side="front"),
        pr.PhongMaterial("teal", side="back"),
        pr.StandardMaterial("gold", metallic=1, roughness=0.3),
        pr.StandardMaterial(texture=texture(), emissive="navy", **maps),
    ]


def materials():
    return stage(surfaces())


def shadows():
    lights = (
        pr.DirectionalLight(direction=(1, -2, -1), shadows=True),
        pr.PointLight("orange", 20, position=(3, 2, 3), shadows=True),
        pr.SpotLight("cyan", 30, position=(-3, 4, 2), direction=(1, -2, -1), shadows=True),
    )
    return stage(surfaces(), *lights, ambient=0.1) | {"tone_mapping": "aces"}


def environment():
    sky = pr.Environment(np.float32(noise(16, 32, 3, high=3)), background=True)
    return stage(surfaces(), environment=sky) | {"tone_mapping": "neutral", "exposure": 0.7}


def layers():
    kinds = [
        pr.LambertMaterial("red", opacity=0.5),
        pr.StandardMaterial(texture=texture(4, anisotropy=16)),
        pr.LambertMaterial(texture=texture(4), alpha_cutoff=0.5),
        pr.UnlitMaterial("navy", alpha_mode="add"),
        pr.UnlitMaterial("green", depth_test=False, opacity=0.3),
        pr.LambertMaterial(depth_write=False),
    ]
    return stage(kinds * 2, background="#203040")


def outlines():
    points = pr.Points(noise(900, 3, low=-6, high=6), colors=noise(900, 4), size=2.5)
    lines = pr.Lines(noise(80, 3, low=-9, high=9), colors=noise(80, 3), width=3)
    return stage([pr.UnlitMaterial(wireframe=True)], points, lines, pr.Points(noise(5000, 3, low=-3, high=3)))


def shaders():
    def vertex(v, u):
        moved = v.position * (1 + 0.2 * sl.sin(7 * v.position.y))
        return u.mvp @ sl.vec4(moved, 1.0), {"p": moved, "uv": sl.noperspective(v.uv), "tint": sl.flat(v.color)}

    def fragment(f, u):
        sl.discard_if(sl.fract(4 * f.p.x) < 0.2)
        waves = sl.vec3(sl.exp(f.p.x), sl.log(f.p.y), sl.pow(f.p.z, 2.5))  # NaN in places
        return 0.3 * waves * f.tint.rgb + sl.sample(u.image, f.uv).rgb * sl.cos(f.coord.x)

    return stage([pr.ShaderMaterial(vertex, fragment, uniforms={"image": texture()})] * 3)


def crowd():
    matrices = np.tile(np.eye(4), (1500, 1, 1))
    matrices[:, :3] = noise(1500, 3, 4, low=-1) * (0.4, 0.4, 0.4, 7)
    twins = [pr.InstancedMesh(ball(6), pr.LambertMaterial(color), matrices) for color in ("red", "blue")]
    return stage([], *twins, pr.Mesh(ball(150), position=(1, 0, 3)))


def flat_faces():
    soup = pr.Geometry(noise(600, 3, low=-8, high=8), face_colors=noise(200, 3))
    return stage([], pr.Mesh(soup)) | {"camera": pr.OrthographicCamera(12, position=(0, 0, 4), rotation=(-1, 1, 0, 9))}


def lens():
    K = [[130, 0, 90], [0, 120, 70], [0, 0, 1]]
    camera = pr.CalibratedCamera(K, 203, 141, t=(0, 0, 6), distortion=(-0.3, 0.05, 0.01, -0.01))
    return layers() | {"camera": camera, "background": np.uint8(noise(141, 203, 3) * 256)}


def general_matrix():
    projection = [[1, 0.1, 0.2, 0], [0, 1.4, 0, 0], [0.1, 0, -1, -1], [0.1, 0, -1, 0]]
    return materials() | {"camera": pr.MatrixCamera(projection, position=(0, 0, 5))}


def figure():
    geometry, planes = ball(), [(0.3, 0.1, -1, 0.4), (-1, 0.2, 0, 0.7)]
    geometry.update(attributes={"height": geometry.positions[:, 1]})
    mesh = pr.Mesh(geometry, pr.ScalarMaterial("height", clip_planes=planes, cap_color="gray"), scale=2)
    pr.Edges(mesh, width=3)
    balls = pr.Points(noise(40, 3, low=-3, high=3), size=noise(40, high=30), shape="sphere")
    ink = pr.UnlitMaterial("red", opacity=0.5, clip_planes=planes[:1])
    on_floor = noise(12, 3, low=-6, high=6) * (1, 0, 1) - (0, 2.5, 0)
    return stage([], mesh, balls, pr.Lines(on_floor, strip=True, width=7, material=ink), pr.Lines(-on_floor, width=2))


def coarse_depth():
    return figure() | {"depth_bits": 16}


SCENES = [materials, shadows, environment, layers, outlines, shaders, crowd, flat_faces, lens, general_matrix]
SCENES += [figure, coarse_depth]


def digests(arguments, outputs=OUTPUTS, **options):
    frame = pr.render(width=203, height=141, outputs=outputs, **arguments, **options)
    return {name: hashlib.sha256(getattr(frame, name)).hexdigest() for name in outputs}


def fit_step_inputs(images, boundary, size=(141, 203)):
    """Two lumpy balls that cross. The nearer one reaches past the near plane."""
    geometry = ball(24)
    points = geometry.positions * (1 + noise(len(geometry.positions), 1) / 8)
    points = np.concatenate([points, points * 0.7 + (0.8, 0.3, 1.0)]) + noise(images, 1, 3) / 4
    x, y, w = points[..., 0], points[..., 1], 3 - points[..., 2]
    tri, is_cube = geometry.indices.astype(np.int32), boundary == "cube"
    return {
        "pos": np.float32(np.stack([1.5 * x, 2 * y, 1.25 * w - 3, w], -1)),
        "tri": np.concatenate([tri, tri + len(geometry.positions)]),
        "size": tuple(size),
        "attr": np.float32(noise(2 * len(geometry.positions), 3 if is_cube else 2, low=-0.3, high=1.3)),
        "tex": np.float32(noise(1, 6, 16, 16, 5) if is_cube else noise(max(images, 1), 32, 64, 3)),
        "bias": np.float32(noise(images, *size, low=-1) * (np.arange(size[0]) % 3 == 0)[:, None]),
        "boundary": boundary,
    }


def fit_step(pos, tri, size, attr, tex, bias, boundary, **threads):
    """The four differentiable operations, forward and backward. Returns `rast` first, and `grad_pos` last."""
    ops = pr.differentiable
    rast, rast_db = ops.rasterize(pos, tri, size, **threads)
    layers = ops.depth_layers(pos, tri, size, **threads)
    behind = [next(layers)[0] for _ in range(2)][1]
    interpolation = attr, rast, tri, rast_db, "all"
    uv, uv_da = ops.interpolate(*interpolation, **threads)
    lookup = tex, uv, uv_da, bias, ops.mipmaps(tex, **threads), "auto", boundary
    color, silhouettes = ops.texture(*lookup, **threads), ops.Silhouettes(rast, pos, tri, **threads)
    out = ops.antialias(color, silhouettes, **threads)

    grad_out = out * ((rast[..., 3:] > 0) | (bias[..., None] == 0))  # some of the background has no gradient
    grad_color, grad_edges = ops.antialias_backward(color, silhouettes, pos, grad_out, **threads)
    grad_levels, grad_uv, grad_uv_da, grad_bias = ops.texture_backward(*lookup, grad_out=grad_color, **threads)
    grad_attr, *grads = ops.interpolate_backward(*interpolation, grad_out=grad_uv, grad_out_da=grad_uv_da, **threads)
    grad_tex = ops.mipmaps_backward(grad_levels, **threads)
    grad_pos = ops.rasterize_backward(pos, tri, rast, *grads, **threads)
    return rast, behind, out, grad_tex, grad_bias, grad_attr, grad_edges, grad_pos


if __name__ == "__main__":  # for comparing one build or machine with another
    for make in SCENES:
        for samples in 1, 4:
            for name, digest in digests(make(), samples=samples).items():
                print(make.__name__, samples, name, digest)
    for boundary in "wrap", "cube":
        print(
            "fit_step",
            boundary,
            *(hashlib.sha256(each).hexdigest() for each in fit_step(**fit_step_inputs(2, boundary))),
        )
