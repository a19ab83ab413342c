"""Derivatives, which choose mip levels, are for a step of one real pixel."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyraster as pr
from pyraster import shading as sl


@pytest.mark.parametrize("interpolation", [lambda x: x, sl.noperspective])
@pytest.mark.parametrize("size", [(160, 120), (157, 119)])
def test_they_are_the_differences_between_neighbouring_rays(interpolation, size):
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {"place": interpolation(v.position.xy)}

    def fragment(f, u):
        return {"color": sl.vec3(1), "across": sl.dfdx(f.place), "down": sl.dfdy(f.place)}

    K = [[150, 0, 80], [0, 150, 60], [0, 0, 1]]
    camera = pr.CalibratedCamera(K, *size, position=(0, 0, 1), distortion=(0.8, 0, 0.02, -0.03))
    wall = pr.Mesh(pr.shapes.plane(4, 4), pr.ShaderMaterial(vertex, fragment))
    frame = pr.render(wall, camera, outputs=("across", "down"))
    directions = camera.rays()[1]
    down, across = np.gradient(directions[..., :2] / -directions[..., 2:], axis=(0, 1))
    assert across[60, 0, 0] < 0.7 / 150  # so the pinhole's step would not do
    # Each end of a step is rounded to 1/256 of a pixel, and the step itself changes by under 1% in a pixel.
    for name, expected in {"across": across, "down": down}.items():
        assert_allclose(frame[name], expected, atol=(1 / 256 + 0.01) / 150)
