"""Plain procedural scenes, one for each kind of load. All are lit by one sun and an ambient light, over black."""

from dataclasses import dataclass, field

import numpy as np

import pyraster as pr

AMBIENT, SUN, TOWARD_SUN = 0.15, 0.85, np.array([-2, 3, 6]) / 7


@dataclass
class Shot:
    """A scene with its camera and options. No two frames are alike: the camera drifts and the `spinning` nodes turn."""

    nodes: list
    eye: tuple
    size: tuple = (1280, 720)
    target: tuple = (0, 0, 0)
    fov: float = 45
    options: dict = field(default_factory=dict)
    spinning: list = field(default_factory=list)
    sky: np.ndarray | None = None  # a panorama, in place of the ambient light
    shadow_map: int = 0  # texels across llvmpipe's; 0 for no shadows
    depth_first: bool = False  # llvmpipe draws depth alone before it shades, where that makes it faster
    mean_error: float | None = None  # in levels, where two right pictures differ in more than rounding and edges

    def __post_init__(self):
        around = {"ambient": AMBIENT} if self.sky is None else {"environment": pr.Environment(self.sky)}
        self.scene, self.frame, self.count = pr.Scene(background="black", **around), None, 0
        sun = pr.DirectionalLight(intensity=SUN, direction=-TOWARD_SUN, shadows=self.shadow_map > 0)
        for node in (*self.nodes, sun):
            self.scene.add(node)
        self.camera = pr.PerspectiveCamera(self.fov, near=0.1, far=400)
        self.advance()

    def advance(self):
        self.count += 1
        self.camera.position = np.add(self.eye, (self.count % 16 / 200, 0, 0))
        self.camera.look_at(self.target)
        half_angles = np.arange(len(self.spinning)) + 0.3 + self.count % 16 / 100
        self.turns = np.outer(np.sin(half_angles), (0, 1, 0, 0)) + np.outer(np.cos(half_angles), (0, 0, 0, 1))

    def draw(self, **options):
        """Poses the nodes and renders, which is what is timed."""
        pr.set_poses(self.spinning, rotations=self.turns)
        self.frame = pr.render(self.scene, self.camera, *self.size, out=self.frame, **self.options, **options)
        return self.frame


def matt(color="white", **options):
    return pr.LambertMaterial(color, side="front", **options)


def rock(segments):
    """A lumpy ball of 2 * segments ** 2 triangles."""
    ball = pr.shapes.sphere(1, segments, segments + 1)
    x, y, z = ball.positions.T
    lumps = 1 + 0.12 * np.sin(7 * x) * np.sin(8 * y + 1) * np.sin(9 * z) + 0.02 * np.sin(37 * x) * np.sin(43 * y + z)
    return pr.Geometry(np.float32(ball.positions * lumps[:, None]), ball.indices).with_smooth_normals(np.pi)


def plaster(rng, side=1024):
    patches = np.kron(rng.uniform(60, 230, (8, 8, 3)), np.ones((side // 8, side // 8, 1)))
    return pr.Texture(np.uint8(patches + rng.uniform(-10, 10, patches.shape)))


def cube(rng):
    """Twelve large triangles."""
    box = pr.shapes.box()
    colored = pr.Geometry(box.positions, box.indices, colors=box.positions + 0.5)
    mesh = pr.Mesh(colored, pr.UnlitMaterial(side="front"))
    return Shot([mesh], (0, 0.9, 2), spinning=[mesh])


def ellipsoids(rng):
    """Triangles of a few hundred pixels."""
    ball, blue = pr.shapes.sphere(), matt((0.2, 0.5, 0.8))
    return Shot([pr.Mesh(ball, blue, position=(x, 0, 0), scale=(1.8, 0.7, 1)) for x in (-2.3, 2.3)], (0, 0.5, 6))


def scan(rng, segments=190, **settings):
    """72,000 triangles of a few pixels, as colour and depth."""
    mesh = pr.Mesh(rock(segments), matt((0.8, 0.7, 0.6)))
    return Shot([mesh], (0, 0.5, 3.2), spinning=[mesh], **{"options": {"outputs": ("color", "depth")}, **settings})


def scan_msaa(rng):
    """The same with four samples."""
    return scan(rng, options={"samples": 4})


def dense(rng, segments=1000, size=(1920, 1080)):
    """Two million triangles, most smaller than a pixel."""
    return scan(rng, segments, size=size, options={})


def street(rng, size=(1920, 1080)):
    """Textured buildings that hide one another, on ground that passes through the near plane."""
    box, walls = pr.shapes.box(), [matt(texture=plaster(rng)) for _ in range(5)]
    ground = pr.Geometry(box.positions, box.indices, normals=box.normals, uvs=box.uvs * 60)
    nodes = [pr.Mesh(ground, walls[0], position=(0, -0.5, 0), scale=(300, 1, 300))]
    for row, column in rng.permutation(np.indices((30, 30)).reshape(2, -1).T):
        height = rng.uniform(5, 20)
        place = 7 * column - 101.5, height / 2, 7 * row - 150
        nodes.append(pr.Mesh(box, walls[rng.integers(1, 5)], position=place, scale=(4, height, 4)))
    return Shot(nodes, (0, 1.8, 42), size, (7, 4, 0), 60)


def swarm(rng, groups=100):
    """A hundred small meshes under each of a hundred turning, stretched parents."""
    ball, paints = pr.shapes.sphere(1, 8, 7), [matt(rng.uniform(0.1, 1, 3)) for _ in range(8)]
    parents = [pr.Transform(position=rng.uniform(-42, 42, 3) * (1, 0, 1), scale=(1.4, 1, 0.7)) for _ in range(groups)]
    for parent in parents:
        for paint in rng.choice(paints, 100):
            pose = {"position": rng.uniform(-3, 3, 3), "rotation": rng.normal(size=4), "scale": (0.5, 0.3, 0.2)}
            parent.add(pr.Mesh(ball, paint, **pose))
    return Shot(parents, (0, 30, 55), spinning=parents)


def robot(rng):
    """A tiny frame of colour, depth and ids, with every object moving."""
    places = rng.uniform((-2.5, -0.5, -2.5), (2.5, 1, 2.5), (20, 3))
    things = [pr.Mesh(rock(22), matt(rng.uniform(0.1, 1, 3)), position=place, scale=0.4) for place in places]
    table = pr.Mesh(pr.shapes.box(), matt("grey"), position=(0, -1, 0), scale=(12, 0.2, 12))
    return Shot(
        [table, *things], (0, 4, 6), (128, 128), options={"outputs": ("color", "depth", "instance")}, spinning=things
    )


def panes(rng):
    """Twelve layers of tinted glass, listed from the back, as OpenGL needs them."""
    box, places = pr.shapes.box(), np.column_stack([rng.uniform(-1.5, 1.5, (12, 2)), np.linspace(-5, 0.5, 12)])
    tints = [matt(rng.uniform(0.1, 1, 3), opacity=0.35) for _ in places]
    return Shot(
        [pr.Mesh(box, t, position=at, scale=(8, 5, 0.01)) for t, at in zip(tints, places, strict=True)], (0, 0, 9)
    )


def needles(rng):
    """Long, thin triangles that point every way."""
    along = rng.normal(size=(10_000, 1, 3)) * np.array([[-0.5], [0.5], [0.5]])
    corners = (rng.uniform(-2, 2, (10_000, 1, 3)) + along + rng.normal(0, 0.004, along.shape)).reshape(-1, 3)
    return Shot([pr.Mesh(pr.Geometry(np.float32(corners)).with_smooth_normals(0), matt())], (0, 0, 7))


SCENES = {
    make.__name__: make for make in (cube, ellipsoids, scan, scan_msaa, dense, street, swarm, robot, panes, needles)
}


def shot(name, **settings):
    return SCENES[name](np.random.default_rng(0), **settings)
