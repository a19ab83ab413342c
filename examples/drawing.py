"""A flange as a technical drawing: from above, in section and from a corner, all at one scale."""

import numpy as np
from PIL import Image

import pyraster as pr

# The outline that is turned about +Y, as (radius, height) in millimetres.
PROFILE = np.array([(14, 0), (50, 0), (50, 8), (47, 11), (26, 11), (22, 15), (22, 40), (18, 40), (18, 28), (14, 28)])
STEPS = 96


def turned(profile):
    angles = np.arange(STEPS)[:, None] * 2 * np.pi / STEPS
    radius, height = profile.T
    positions = np.dstack([radius * np.sin(angles), height + 0 * angles, radius * np.cos(angles)])
    here = np.arange(STEPS * len(profile)).reshape(STEPS, -1)
    around, along, across = np.roll(here, -1, 0), np.roll(here, -1, 1), np.roll(here, -1, (0, 1))
    triangles = np.dstack([here, around, across, here, across, along]).reshape(-1, 3)
    return pr.Geometry(positions.reshape(-1, 3), triangles).with_smooth_normals(20, degrees=True)


def view(eye, up=(0, 1, 0), cut=None):
    flange = pr.Mesh(turned(PROFILE), pr.LambertMaterial("#dfe5ec", clip_planes=cut, cap_color="#e8a25c"))
    pr.Edges(flange, angle=20, width=1.5)
    camera = pr.OrthographicCamera(112, position=np.add(eye, (0, 18, 0))).look_at((0, 18, 0), up)
    return pr.render(flange, camera, 280, 280, samples=8, background="white").color


if __name__ == "__main__":
    views = view((0, 200, 0), up=(0, 0, -1)), view((0, 0, 200), cut=[(0, 0, -1, 0)]), view((150, 130, 150))
    Image.fromarray(np.hstack(views)).save("drawing.png")
