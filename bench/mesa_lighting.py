"""A sky and a sun's view, made ready for llvmpipe's shaders off the clock."""

import itertools

import numpy as np

import pyraster as pr
from everyday_scenes import panorama_directions
from scenes import TOWARD_SUN

SIDE, ROUGHNESSES = 64, 8  # of the blurred sky


def sky_samples(sky, height):
    """Directions, the solid angle of each but for a factor, and colours."""
    step, directions = len(sky) // height, panorama_directions(height).reshape(-1, 3)
    colors = sky.reshape(height, step, 2 * height, step, 3).mean((1, 3)).reshape(-1, 3)
    return np.float32(directions), np.float32(np.hypot(directions[:, 0], directions[:, 2])), colors


def sky_terms(sky):
    """The quadratic in the normal that is nearest to the diffuse light, which is what nine harmonics give."""
    directions, areas, colors = sky_samples(sky, 16)
    irradiance = np.maximum(directions @ directions.T, 0) * areas @ colors * (4 / areas.sum())
    x, y, z = directions.T
    powers = np.column_stack([x**0, x, y, z, x * x, x * y, y * y, y * z, z * x])
    weights = np.sqrt(areas)[:, None]
    return np.float32(np.linalg.lstsq(powers * weights, irradiance * weights, rcond=None)[0])


def blurred_sky(sky):
    """A stack of octahedral maps from smooth to rough, so that one trilinear read gives a reflection."""
    directions, areas, colors = sky_samples(sky, 32)
    v, u = (np.indices((SIDE, SIDE)).reshape(2, -1) + 0.5) * 2 / SIDE - 1
    up = 1 - np.abs(u) - np.abs(v)
    x, z = np.where(up < 0, np.copysign(1 - np.abs([v, u]), [u, v]), [u, v])
    mirrored = np.float32(np.column_stack([x, up, z]))
    cosines = mirrored / np.linalg.norm(mirrored, axis=1, keepdims=True) @ directions.T
    facing, stack = np.maximum(cosines, 0) * areas, np.ones((ROUGHNESSES, SIDE * SIDE, 4), np.float32)
    for layer, roughness in zip(stack, (np.arange(ROUGHNESSES) + 0.5) / ROUGHNESSES, strict=True):
        ggx = facing / np.square(1 - cosines + np.float32(max(roughness, 0.15) ** 4) * (1 + cosines))
        layer[:, :3] = ggx @ colors / ggx.sum(1, keepdims=True)
    return stack


def sun_view(scene):
    """The matrix that takes the scene's bounds, seen from the sun, to clip space; and the width that it covers."""
    view = pr.PerspectiveCamera(position=TOWARD_SUN).look_at((0, 0, 0)).view_matrix
    corners = np.array(list(itertools.product(*scene.bounds.T, [1]))) @ view[:3].T
    centre, size = (corners.max(0) + corners.min(0)) / 2, np.ptp(corners, axis=0) * 1.02
    fit = np.diag([*(2, -2, -2) / size, 1])  # y is flipped as the camera's is, so that the same faces are culled
    fit[:3, 3] = -fit[:3, :3] @ centre
    return fit @ view, size[:2].max()
