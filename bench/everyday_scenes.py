"""Procedural scenes of the kinds that users ask for: rich materials, shadows, leaves, parts, points and lines."""

import numpy as np

import pyraster as pr
from pyraster import shading as sl
from scenes import AMBIENT, SUN, TOWARD_SUN, Shot, matt, rock

FULL_HD = 1920, 1080


def panorama_directions(height):
    """Of shape (height, 2 * height, 3), as `Environment` lays them out."""
    down = (np.arange(height)[:, None] + 0.5) * np.pi / height
    around = (np.arange(2 * height) + 0.5) * np.pi / height
    x, z = -np.sin(down) * np.sin(around), np.sin(down) * np.cos(around)
    return np.dstack([x, np.broadcast_to(np.cos(down), x.shape), z])


def evening():
    """A blue sky with a warm glow and soft clouds, over dark ground."""
    x, y, z = np.moveaxis(panorama_directions(256), 2, 0)[..., None]
    clouds = 0.25 * np.sin(5 * x + 1) ** 2 * np.sin(4 * z) ** 2
    above = np.array([0.25, 0.36, 0.55]) + clouds + np.exp(6 * (0.8 * x + 0.6 * y - 1)) * (1.6, 1, 0.5)
    return np.float32((0.1, 0.09, 0.07) + above / (1 + np.exp(-7 * y)))


def noise(rng, side, cells):
    """A smooth square of values from 0 to 1, which tiles."""
    distance = np.abs((np.arange(side)[:, None] * cells / side - np.arange(cells) + cells / 2) % cells - cells / 2)
    weights = np.float32(0.5 + 0.5 * np.cos(np.pi * np.minimum(distance, 1)))
    return weights @ rng.random((cells, cells), np.float32) @ weights.T


def image(*channels):
    return pr.Texture(np.uint8(np.clip(np.dstack(np.broadcast_arrays(*channels)), 0, 1) * 255 + 0.5))


def weathered(rng, side, tint):
    """The colour, normal and metallic-roughness maps of a worn surface."""
    stains, grain = noise(rng, side, 12), noise(rng, side, side // 24)
    down, right = np.gradient(grain * 9)
    length = np.sqrt(down**2 + right**2 + 1)
    return {
        "texture": image(*(part * (0.6 + 0.3 * stains + 0.1 * grain) for part in tint)),
        "normal_texture": image(0.5 - right / length / 2, 0.5 + down / length / 2, 0.5 + 0.5 / length),
        "metallic_roughness_texture": image(0, 0.3 + 0.6 * noise(rng, side, 20), 4 * stains - 1.5),
    }


def with_tangents(geometry, repeats=1):
    """Tangents along u, which spare llvmpipe from finding them by derivatives."""
    corners, uvs = geometry.positions[geometry.indices], geometry.uvs[geometry.indices]
    slopes = np.linalg.pinv(uvs[:, 1:] - uvs[:, :1]) @ (corners[:, 1:] - corners[:, :1])  # by u, and by v
    sums = np.full((geometry.vertex_count, 2, 3), 1e-9)
    np.add.at(sums, geometry.indices, slopes[:, None])
    normals = geometry.normals
    tangents = np.cross(np.cross(normals, sums[:, 0]), normals)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    signs = np.copysign(1, -np.sum(np.cross(normals, tangents) * sums[:, 1], 1))
    arrays = {"normals": normals, "uvs": geometry.uvs * repeats, "tangents": np.column_stack([tangents, signs])}
    return pr.Geometry(geometry.positions, geometry.indices, **arrays)


def vase(segments, flutes=0.03):
    """Two units tall, with about 2 * segments ** 2 triangles."""
    ball = pr.shapes.sphere(1, segments, segments + 1)
    x, y, z = ball.positions.T
    width = 1 + 0.22 * np.sin(5 * y + 2) + flutes * np.sin(14 * np.arctan2(x, z))
    shaped = pr.Geometry(np.column_stack([x * width, y, z * width]), ball.indices, uvs=ball.uvs)
    return with_tangents(shaped.with_smooth_normals(np.pi))


def urn(rng):
    """A physically based model with five maps of 2048x2048, under a sky."""
    veins = np.maximum(1 - 30 * np.abs(noise(rng, 2048, 16) - 0.5), 0)
    maps = weathered(rng, 2048, (1, 0.8, 0.55))
    maps["occlusion_texture"] = image(*[0.3 + noise(rng, 2048, 40)] * 3)
    maps["emissive_texture"] = image(0.1 * veins, 0.5 * veins, 0.6 * veins)
    mesh = pr.Mesh(vase(90), pr.StandardMaterial(metallic=1, roughness=1, side="front", **maps))
    return Shot([mesh], (0, 0.7, 2.9), FULL_HD, spinning=[mesh], sky=evening(), mean_error=3)


def hall(rng):
    """An interior with three maps on each surface, and the sun's shadows from its rafters and pillars."""
    floor, wall, stone, timber = (
        pr.StandardMaterial(roughness=1, side="front", **weathered(rng, 1024, tint))
        for tint in ((0.8, 0.75, 0.7), (1, 0.9, 0.75), (0.9, 0.9, 0.9), (0.65, 0.45, 0.3))
    )
    block, slab = with_tangents(pr.shapes.box(), 2), with_tangents(pr.shapes.box(), 8)
    nodes = [pr.Mesh(slab, floor, position=(0, -0.1, 0), scale=(16, 0.2, 24))]
    nodes += [pr.Mesh(slab, wall, position=(x, 4, 0), scale=(0.3, 8, 24)) for x in (-8, 8)]
    nodes.append(pr.Mesh(slab, wall, position=(0, 4, -12), scale=(16, 8, 0.3)))
    baluster = vase(48)
    for z in np.arange(-10.5, 12, 3):
        nodes.append(pr.Mesh(block, timber, position=(0, 7.8, z), scale=(16, 0.4, 0.5)))
        nodes += [pr.Mesh(baluster, stone, position=(x, 3.7, z), scale=(0.45, 4.2, 0.45)) for x in (-5.5, -3, 3, 5.5)]
    bronze = pr.StandardMaterial((0.9, 0.6, 0.35), metallic=1, roughness=0.35, side="front")
    statue = pr.Mesh(rock(110), bronze, position=(0, 1.2, 1))
    settings = {"spinning": [statue], "sky": evening(), "shadow_map": 2048, "depth_first": True, "mean_error": 3}
    return Shot([*nodes, statue], (1.2, 2.2, 9.5), FULL_HD, (-0.5, 1.6, 0), 60, **settings)


def workbench(rng):
    """A dataset's sample: 25 moving things on a table, with shadows, as colour, depth and ids."""
    top = pr.StandardMaterial(roughness=1, side="front", **weathered(rng, 1024, (0.85, 0.65, 0.45)))
    table = pr.Mesh(with_tangents(pr.shapes.box(), 2), top, position=(0, -0.5, 0), scale=(9, 0.2, 9))
    shapes, things = [rock(50), vase(44), pr.shapes.torus(0.9, 0.4, 64, 32)], []
    for number, (x, z) in enumerate(np.mgrid[-2:3, -2:3].reshape(2, -1).T):
        finish = {"metallic": 1, "roughness": 0.35} if number % 4 == 0 else {"roughness": 0.5}
        paint = pr.StandardMaterial(rng.uniform(0.1, 0.9, 3), side="front", **finish)
        things.append(pr.Mesh(shapes[number % 3], paint, position=(1.15 * x, 0, 1.15 * z), scale=0.38))
    settings = {"options": {"outputs": ("color", "depth", "instance")}, "shadow_map": 1024, "mean_error": 3}
    return Shot([table, *things], (5, 5, -1.5), (640, 480), spinning=things, sky=evening(), **settings)


def orchard(rng):
    """25,000 cut-out leaves, many layers deep, listed from the front, which suits llvmpipe."""
    v, u = np.mgrid[-1:1:256j, -1:1:256j]
    outline = 0.8 * (1 - v**2) * (1 + 0.15 * np.sin(22 * v)) - np.abs(u)
    shade = 0.6 + 0.4 * noise(rng, 256, 8)
    leaf = image(0.45 * shade, 0.8 * shade, 0.25 * shade, 0.5 + 6 * outline)
    card, cards = pr.shapes.plane(0.7, 0.7), []
    for _ in range(500):
        pose = pr.Transform(position=rng.normal(0, 0.75, 3), rotation=rng.normal(size=4))
        cards.append(card.transformed(pose.world_matrix))
    arrays = {name: np.vstack([getattr(each, name) for each in cards]) for name in ("positions", "normals", "uvs")}
    crown = pr.Geometry(indices=np.vstack([card.indices + 4 * i for i in range(len(cards))]), **arrays)
    green = pr.LambertMaterial(texture=leaf, alpha_cutoff=0.5)
    places = [(rng.uniform(-0.65, 0.65) * away, rng.uniform(-1, 1), -away) for away in np.linspace(7, 32, 50)]
    trees = [pr.Mesh(crown, green, position=place) for place in places]
    return Shot(trees, (0, 0, 0), target=(0, 0, -20), spinning=trees, mean_error=2)


def pipework(rng):
    """A CAD assembly of 500 pipes, each a ring of long, thin triangles."""
    tube, positions, normals = pr.shapes.cylinder(0.055, 1, 48), [], []
    for _ in range(500):
        axes = np.roll(np.eye(3), rng.integers(3), 0)
        positions.append(tube.positions * (1, rng.uniform(1, 4.5), 1) @ axes + rng.uniform(-3, 3, 3))
        normals.append(tube.normals @ axes)
    indices = np.vstack([tube.indices + i * tube.vertex_count for i in range(len(positions))])
    mesh = pr.Mesh(pr.Geometry(np.vstack(positions), indices, normals=np.vstack(normals)), matt((0.7, 0.6, 0.4)))
    return Shot([mesh], (3, 5, 11), FULL_HD, spinning=[mesh])


class Agate(pr.ShaderMaterial):
    """Coloured bands, bent by twelve waves of which each displaces the next."""

    WAVES = tuple((np.cos(2.4 * i), np.sin(2.4 * i), np.cos(1.1 * i), 3 * 1.2**i) for i in range(12))

    def __init__(self):
        super().__init__(self.vertex, self.fragment, side="front")

    @staticmethod
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {"place": v.position, "normal": u.world_normal_matrix @ v.normal}

    def fragment(self, f, u):
        p, height = f.place, 0
        for *toward, frequency in self.WAVES:
            phase = sl.dot(p, toward) * frequency
            height += sl.sin(phase) / frequency
            p = p + sl.vec3(*toward).yzx * (sl.cos(phase) * (0.4 / frequency))
        band = sl.smoothstep(0.1, 0.9, abs(sl.fract(2 * height + p.y) * 2 - 1))
        color = sl.mix((0.35, 0.05, 0.03), (0.9, 0.8, 0.65), band) * sl.exp(-height * height)
        return color * (AMBIENT + SUN * sl.max(sl.dot(sl.normalize(f.normal), TOWARD_SUN), 0))

    def glsl(self):
        """The same, as statements that multiply `base`, given `place`."""
        waves = "".join(
            f"""phase = dot(p, vec3({x}, {y}, {z})) * {frequency};
            height += sin(phase) / {frequency};
            p += vec3({y}, {z}, {x}) * (cos(phase) * {0.4 / frequency});"""
            for x, y, z, frequency in self.WAVES
        )
        return f"""vec3 p = place; float phase, height = 0.; {waves}
            float band = smoothstep(.1, .9, abs(fract(2. * height + p.y) * 2. - 1.));
            base *= mix(vec3(.35, .05, .03), vec3(.9, .8, .65), band) * exp(-height * height);"""


def agate(rng):
    """A user's procedural shader, with 24 sines and cosines a pixel."""
    mesh = pr.Mesh(pr.shapes.torus(1.2, 0.65, 96, 48), Agate())
    return Shot([mesh], (0, 2.3, 2.7), target=(0, -0.3, 0), spinning=[mesh])


def lidar(rng):
    """Two million coloured points of two pixels, in no order."""
    x, z = rng.uniform(-1, 1, (2, 2_000_000))
    y = 0.16 * np.sin(4 * x + 1) * np.cos(5 * z) + 0.04 * np.sin(17 * x) * np.sin(13 * z) + rng.normal(0, 0.002, len(x))
    colors = np.clip(np.column_stack([0.45 + 2 * y, 0.5 + 0.3 * x * z, 0.35 - 1.5 * y]), 0, 1)
    cloud = pr.Points(np.float32(np.column_stack([x, y, z])), colors=np.float32(colors), size=2)
    return Shot([cloud], (0, 1.5, 2), FULL_HD, (0, -0.2, 0), spinning=[cloud])


def wireframe(rng):
    """72,000 triangles, with their edges drawn over them as lines."""
    solid = rock(190)
    ends = np.stack([solid.indices, np.roll(solid.indices, 1, 1)], -1).reshape(-1, 2)
    edges = pr.Geometry.lines(solid.positions + 0.003 * solid.normals, np.unique(np.sort(ends), axis=0))
    nodes = [pr.Mesh(solid, matt((0.6, 0.7, 0.8))), pr.Lines(edges, material=pr.UnlitMaterial((0.05, 0.08, 0.15)))]
    pair = pr.Transform()
    for node in nodes:
        pair.add(node)
    return Shot([pair], (0, 0.5, 3), FULL_HD, spinning=[pair], mean_error=4)


SCENES = {make.__name__: make for make in (urn, hall, workbench, orchard, pipework, agate, lidar, wireframe)}


def shot(name):
    return SCENES[name](np.random.default_rng(0))
