"""A scene made from formulas alone, with soft shadows, metal, glass and a sheared child."""

from __future__ import annotations

import math

import numpy as np

import pyraster as pr
from pyraster.math.vector3 import Floats, unit

_LAMP = np.array([-7.5, 10.5, 4.5])
_FLOOR_SIZE = 200
_FLAT = pr.Quaternion.from_axis_angle((1, 0, 0), -90, degrees=True)
_BALLS = (  # x, z, radius, colour, metallic, roughness
    (-1.7, 2.5, 0.52, "#f4f4f6", 1, 0.02),
    (-0.45, 3.15, 0.3, "#0f9d8a", 0, 0.12),
    (0.55, 2.75, 0.36, "#f0a080", 1, 0.33),
)


def scene() -> tuple[pr.Scene, pr.PerspectiveCamera]:
    """The scene, and a camera that frames it at 16:9."""
    world = pr.Scene(environment=pr.Environment(_room(), shadows=True), background="#10141c")
    lamp = pr.SpotLight(
        (1, 0.92, 0.8),
        190,
        position=_LAMP,
        direction=-_LAMP,
        inner_angle=0.2,
        outer_angle=0.46,
        shadows=True,
        softness=1.4,
    )
    ball = pr.shapes.sphere(1, 96, 64)
    for x, z, radius, color, metallic, roughness in _BALLS:
        material = pr.StandardMaterial(color, metallic=metallic, roughness=roughness)
        world.add(pr.Mesh(ball, material, position=(x, radius, z), scale=radius, name="ball"))

    plinth = pr.StandardMaterial("#c9c9cc", roughness=0.3)
    world.add(pr.Mesh(pr.shapes.cylinder(1.15, 0.24, 128), plinth, position=(0, 0.12, 0), name="plinth"))
    gold = pr.StandardMaterial((1, 0.64, 0.2), metallic=1, roughness=0.2)
    world.add(pr.Mesh(_knot(), gold, position=(0, 1.69, 0), scale=0.42, name="knot"))

    # A parent that is stretched along X shears a child that is turned.
    arm = world.add(
        pr.Transform(position=(-3.15, 0, -0.3), rotation=_turn(36), scale=(1.6, 1, 1), name="stretched parent")
    )
    turn = pr.Quaternion.from_euler("xyz", (0, 0, 45), degrees=True)
    paint = pr.StandardMaterial(texture=_chequer("#e8402a", "#fff3e4", 4), roughness=0.3)
    child = arm.add(pr.Mesh(pr.shapes.box(1.1), paint, rotation=turn, name="sheared child"))
    child.position = (0, 1.1 / math.sqrt(2), 0)

    clear = pr.StandardMaterial("#e6f7ff", transmission=1, roughness=0, thickness=0.75, dispersion=0.5, side="front")
    world.add(pr.Mesh(ball, clear, position=(1.55, 0.68, 1.9), scale=0.68, name="glass ball"))
    frosted = pr.StandardMaterial("#ffb3cf", transmission=1, roughness=0.2, thickness=0.1, side="front")
    pane = pr.shapes.box((2.1, 1.7, 0.1))
    world.add(pr.Mesh(pane, frosted, position=(3.3, 0.851, 0), rotation=_turn(-24), name="frosted pane"))
    velvet = pr.StandardMaterial("#14206e", roughness=1, sheen_color="#8fb0ff", sheen_roughness=0.4)
    world.add(pr.Mesh(ball, velvet, position=(4.1, 0.75, -1.3), scale=0.75, name="velvet ball"))

    world.add(_floor())
    world.add(lamp)
    world.add(pr.SpotLight("#4a86ff", 60, position=(1, 9, -7), direction=(0, -1, 0), outer_angle=0.95, name="glow"))
    camera = pr.PerspectiveCamera(fov=24, position=(0.6, 4.6, 12.6))
    camera.look_at((0, 0.95, 0.4))
    return world, camera


def render(width: int = 1280, height: int = 720) -> pr.Frame:
    return pr.render(*scene(), width, height, samples=16, tone_mapping="neutral")


def _turn(degrees: float) -> pr.Quaternion:
    return pr.Quaternion.from_axis_angle((0, 1, 0), degrees, degrees=True)


def _chequer(first: str, second: str, squares: int) -> pr.Texture:
    colors = np.array([pr.UnlitMaterial(name).color[:3] for name in (first, second)])
    return pr.Texture(colors[(np.indices((512, 512)) * squares // 512).sum(0) % 2])


def _knot(steps: int = 480, sides: int = 40, thickness: float = 0.52) -> pr.Geometry:
    """A tube along a trefoil."""
    t = np.linspace(0, math.tau, steps, endpoint=False)[:, None]
    path = np.hstack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -1.2 * np.sin(3 * t)])
    along = unit(np.roll(path, -1, 0) - np.roll(path, 1, 0))
    outward = unit(np.cross(along, (0, 0, 1)))
    around = np.linspace(0, math.tau, sides, endpoint=False)[:, None, None]
    normals = np.cos(around) * outward + np.sin(around) * np.cross(along, outward)
    here = np.arange(sides * steps).reshape(sides, steps)
    beside, ahead, opposite = (np.roll(here, -1, axis) for axis in (0, 1, (0, 1)))
    triangles = np.stack([here, beside, opposite, here, opposite, ahead], -1).reshape(-1, 3)
    return pr.Geometry((path + thickness * normals).reshape(-1, 3), triangles, normals=normals.reshape(-1, 3))


def _floor() -> pr.Mesh:
    """Tiles, on which the light of the room fades with distance."""
    z, x = (np.indices((256, 256)) + 0.5) / 8 - 16
    pool, zoom = 0.1 + 0.9 / (1 + ((x * x + z * z) / 40) ** 2), _FLOOR_SIZE / 32
    tiles = _chequer("#b4b6ba", "#9b9ea6", 2).with_options(scale=_FLOOR_SIZE / 2, rotation=0.6, anisotropy=4)
    fading = pr.Texture(pool, wrap="clamp").with_options(scale=zoom, offset=[(1 - zoom) / 2] * 2)
    material = pr.StandardMaterial(texture=tiles, occlusion_texture=fading, roughness=0.6)
    return pr.Mesh(pr.shapes.plane(_FLOOR_SIZE, _FLOOR_SIZE), material, rotation=_FLAT, name="floor")


def _room() -> Floats:
    """A panorama for the metals to mirror: a pool of light on the floor, dark blue walls and some soft boxes."""
    down, around = (np.indices((256, 512)) + 0.5) * math.pi / 256
    rays = np.dstack([-np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)])
    up = rays[..., 1:2]
    x, z = (rays[..., ::2] / np.abs(up)).transpose(2, 0, 1)[..., None] * 0.8
    tiles = (0.3 + 0.1 * ((np.floor(0.83 * x - 0.56 * z) + np.floor(0.56 * x + 0.83 * z)) % 2)) * (1, 0.96, 0.9)
    image: Floats = (0.06, 0.075, 0.115) * (1 + np.abs(up)) + (up < 0) * tiles / (1 + (x * x + z * z) / 30)
    for toward, half_width, half_height, color in (
        (_LAMP, 0.3, 0.22, (3.4, 3.1, 2.7)),
        ((1, 0.45, 0.5), 0.16, 0.36, (2.3, 2.6, 3.3)),
        ((0.2, 1, -0.7), 0.7, 0.12, (1.2, 1.5, 2.1)),
        ((0.1, 0.45, 1), 0.55, 0.14, (1.8, 1.7, 1.6)),
    ):
        across, above, ahead = (rays @ pr.Transform().look_at(toward).rotation.as_matrix()).transpose(2, 0, 1)
        inside = np.minimum(half_width * ahead - np.abs(across), half_height * ahead - np.abs(above))
        image += np.clip(inside * 25 + 0.5, 0, 1)[..., None] * color
    return image
