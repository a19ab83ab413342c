"""A panorama's texels, and a ball to see its light on."""

import numpy as np

import pyraster as pr
from pixel_views import scene_of


def panorama(height):
    """Each texel's direction and solid angle."""
    down, around = np.meshgrid(*[(np.arange(n) + 0.5) * np.pi / height for n in (height, 2 * height)], indexing="ij")
    directions = np.dstack([-np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)])
    return directions, np.sin(down) * (np.pi / height) ** 2


def ball(material, size=32, **options):
    """The colours and normals of a ball seen down -Z."""
    scene = scene_of(pr.Mesh(pr.shapes.sphere(1, 64, 48), material), **options)
    frame = pr.render(scene, pr.OrthographicCamera(position=(0, 0, 3)), size, size, outputs=("linear", "normal"))
    seen = frame.linear[..., 3] > 0
    return frame.linear[seen, :3], frame.normal[seen].astype(float)
