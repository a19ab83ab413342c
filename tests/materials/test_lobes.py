"""Each of glTF's material extensions against the formulas of its specification, in float64, and for energy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import scene_of, unit
from pyraster import shading as sl

BALL = pr.shapes.sphere(1, 48, 32)
COLOR, VIEW, LIGHT = np.array([0.8, 0.4, 0.2]), np.array([0, 0, 1.0]), unit(np.array([0.5, 0.3, 0.6]))


def ball(material, *lights, geometry=BALL, **options):
    """The colours and normals of a ball seen down -Z, without its rim."""
    scene = scene_of(pr.Mesh(geometry, material), *lights, **options)
    frame = pr.render(scene, pr.OrthographicCamera(position=(0, 0, 3)), 40, 40, outputs=("linear", "normal"))
    seen = frame.normal[..., 2] > 0.15
    return frame.linear[seen, :3], frame.normal[seen].astype(float)


class Angles:
    """Each cosine is a column."""

    def __init__(self, normals, light=LIGHT):
        self.normals, self.light, self.half = normals, light, unit(light + VIEW)
        self.nv, self.nl, self.nh = ((normals * x).sum(-1, keepdims=True).clip(0) for x in (VIEW, light, self.half))
        self.vh = self.half[..., 2:]

    def schlick(self, f0, f90=1):
        return f0 + (f90 - f0) * (1 - self.vh) ** 5

    def ggx(self, roughness):
        a2 = roughness**4
        masking = self.nl * np.sqrt(a2 + (1 - a2) * self.nv**2) + self.nv * np.sqrt(a2 + (1 - a2) * self.nl**2)
        return a2 / (np.pi * (self.nh**2 * (a2 - 1) + 1) ** 2) * 0.5 / masking

    def dielectric(self, roughness=0.5, fresnel=None):
        fresnel = self.schlick(np.full(3, 0.04)) if fresnel is None else fresnel
        return (1 - fresnel.max(-1, keepdims=True)) * COLOR / np.pi + fresnel * self.ggx(roughness)


def assert_reflects(brdf, rtol=2e-3, geometry=BALL, **settings):
    seen, normals = ball(
        pr.StandardMaterial(COLOR, **settings), pr.DirectionalLight(direction=-LIGHT), geometry=geometry
    )
    angles = Angles(normals)
    assert_allclose(seen, np.pi * angles.nl * brdf(angles), rtol=rtol, atol=1e-4)


@pytest.mark.parametrize(
    ("ior", "specular", "tint"), [(2.4, 1, 1), (1.5, 0.3, 1), (1.2, 0.7, (9, 200, 0.5)), (0, 1, 0.4)]
)
def test_ior_and_specular(ior, specular, tint):
    f0 = np.minimum(((ior - 1) / (ior + 1)) ** 2 * np.ones(3) * tint, 1) * specular
    tint = np.ones(3) * tint
    assert_reflects(
        lambda a: a.dielectric(0.5, a.schlick(f0, specular)), ior=ior, specular=specular, specular_color=tint
    )


@pytest.mark.parametrize(("amount", "roughness"), [(1, 0.2), (0.4, 0.6)])
def test_clearcoat(amount, roughness):
    def brdf(a):
        fresnel = amount * (0.04 + 0.96 * (1 - a.nv) ** 5)
        return (1 - fresnel) * a.dielectric() + fresnel * a.ggx(roughness)

    assert_reflects(brdf, clearcoat=amount, clearcoat_roughness=roughness)


def sheen(nv, nl, nh, roughness):
    alpha = roughness**2
    share = (1 - alpha) ** 2
    rough, smooth = [21.5473, 3.82987, 0.19823, -1.9776, -4.32054], [25.3245, 3.32435, 0.16801, -1.27393, -4.85967]
    a, b, c, d, e = np.multiply(rough, 1 - share) + np.multiply(smooth, share)

    def curve(x):
        return a / (1 + b * x**c) + d * x + e

    masking = 1 + sum(np.exp(np.where(x < 0.5, curve(x), 2 * curve(0.5) - curve(abs(1 - x)))) for x in (nv, nl))
    distribution = (2 + 1 / alpha) * (1 - nh**2).clip(0) ** (0.5 / alpha) / (2 * np.pi)
    return distribution / (masking * 4 * np.maximum(nv * nl, 1e-12))


def sheen_albedo(cosines, roughness):
    nv, (nl, turn) = (
        cosines[..., None, None],
        np.meshgrid((np.arange(64) + 0.5) / 64, (np.arange(32) + 0.5) / 32 * np.pi),
    )
    lv = np.sqrt((1 - nl**2) * (1 - nv**2).clip(0)) * np.cos(turn) + nl * nv
    return 2 * np.pi * (sheen(nv, nl, (nl + nv) / np.sqrt(2 + 2 * lv), roughness) * nl).mean((-1, -2))


@pytest.mark.parametrize("roughness", [0.35, 0.6, 1])
def test_sheen(roughness):
    tint = np.array([0.2, 0.5, 0.9])

    def brdf(a):
        albedo = np.maximum(sheen_albedo(a.nv, roughness), sheen_albedo(a.nl.clip(1e-4), roughness))
        return tint * sheen(a.nv, a.nl, a.nh, roughness) + (1 - tint.max() * albedo) * a.dielectric()

    assert_reflects(brdf, rtol=0.03, sheen_color=tint, sheen_roughness=roughness)  # the albedo comes from a table


@pytest.mark.parametrize(("strength", "rotation"), [(0.9, 0), (0.5, 1)])
def test_anisotropy(strength, rotation):
    axis = unit(np.array([1, 0.2, -3.0]))

    def brdf(a):
        tangent = unit(axis - a.normals * (a.normals @ axis)[:, None])
        tangent = tangent * np.cos(rotation) + np.cross(a.normals, tangent) * np.sin(rotation)
        across = 0.3**2
        along = across + (1 - across) * strength**2
        frame = np.stack([tangent, np.cross(a.normals, tangent), a.normals], 1)
        widths = np.array([along, across, 1])
        distribution = 1 / (np.pi * along * across * np.square(frame @ a.half / widths).sum(1, keepdims=True) ** 2)
        view, light = (np.linalg.norm(frame @ x * widths, axis=1, keepdims=True) for x in (VIEW, LIGHT))
        return a.schlick(COLOR) * distribution * 0.5 / (a.nl * view + a.nv * light)

    geometry = pr.Geometry(
        BALL.positions, BALL.indices, normals=BALL.normals, tangents=[(*axis, 1)] * BALL.vertex_count
    )
    settings = {"anisotropy": strength, "anisotropy_rotation": rotation}
    assert_reflects(brdf, geometry=geometry, metallic=1, roughness=0.3, **settings)


def film_fresnel(cosine, ior, thickness, f0):
    """Airy's sum to its second order, over the specification's Gaussian fits to the eye's sensitivity."""
    inner = np.sqrt(1 - (1 - cosine**2) / ior**2)
    base = (1 + np.sqrt(f0 + 1e-4)) / (1 - np.sqrt(f0 + 1e-4))
    r12, r23 = (
        f + (1 - f) * (1 - c) ** 5
        for f, c in [(((ior - 1) / (ior + 1)) ** 2, cosine), (((base - ior) / (base + ior)) ** 2, inner)]
    )
    returned = (1 - r12) ** 2 * r23 / (1 - r12 * r23)
    heights, means = np.array([5.4856, 4.4201, 5.2481, 0.9747]) * 1e-13, np.array([1.681, 1.7953, 2.2084, 2.2399]) * 1e6
    variances = np.array([4.3278, 9.3046, 6.6121, 4.5282]) * 1e9
    to_rgb = np.linalg.inv(
        [(0.4124564, 0.3575761, 0.1804375), (0.2126729, 0.7151522, 0.072175), (0.0193339, 0.119192, 0.9503041)]
    )
    total = r12 + returned
    for order in (1, 2):
        phase, shift = 2 * np.pi * order * 2e-9 * ior * thickness * inner, order * np.pi * (1 + (base < ior))
        parts = heights * np.sqrt(2 * np.pi * variances) * np.cos(means * phase + shift) * np.exp(-variances * phase**2)
        rgb = (parts[:, :3] + parts[:, 3:] * (1, 0, 0)) / 1.0685e-7 @ to_rgb.T
        total = total + 2 * (returned - (1 - r12)) * (r12 * r23) ** (order / 2) * rgb
    return total.clip(0)


@pytest.mark.parametrize(("amount", "ior", "thickness"), [(1, 1.3, 400), (1, 1.8, 250), (0.5, 2.2, 700)])
def test_iridescence(amount, ior, thickness):
    def brdf(a):
        return a.dielectric(0.5, (1 - amount) * a.schlick(0.04) + amount * film_fresnel(a.nv, ior, thickness, 0.04))

    assert_reflects(brdf, iridescence=amount, iridescence_ior=ior, iridescence_thickness_maximum=thickness)


def test_a_light_behind_a_thin_wall_shows_in_the_mirrored_lobe():
    behind = unit(np.array([0.2, 0.1, -1]))
    glass = pr.StandardMaterial(COLOR, transmission=1, side="front")
    seen, n = ball(glass, pr.DirectionalLight(direction=-behind), background="black")
    is_behind = n @ behind < 0
    a = Angles(n[is_behind], (behind - 2 * n * (n @ behind)[:, None])[is_behind])
    assert_allclose(seen[is_behind], np.pi * a.nl * COLOR * (1 - a.schlick(0.04)) * a.ggx(0.5), rtol=2e-3, atol=1e-4)


LAYERS = [
    {"ior": 2.4},
    {"specular": 0.2},
    {"ior": 0, "specular_color": 0.8},
    {"clearcoat": 1, "clearcoat_roughness": 0.3},
    {"sheen_color": 1.0, "sheen_roughness": 0.1},
    {"sheen_color": 1.0, "sheen_roughness": 0.8},
    {"anisotropy": 0.8, "metallic": 1},
    {"transmission": 1},
    {"transmission": 0.6, "thickness": 1, "dispersion": 2},
]


@pytest.mark.parametrize("settings", LAYERS, ids=str)
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_a_white_ball_vanishes_in_a_white_furnace(settings, roughness):
    furnace = pr.Environment(np.ones((4, 8)), background=True)
    assert_allclose(ball(pr.StandardMaterial(roughness=roughness, **settings), environment=furnace)[0], 1, atol=0.01)


@pytest.mark.parametrize("metallic", [0, 1])
def test_a_film_adds_no_light(metallic):
    seen, _ = ball(pr.StandardMaterial(metallic=metallic, iridescence=1, iridescence_ior=2), ambient=1)
    assert 0.5 < seen.min() <= seen.max() < 1.001


@pytest.mark.parametrize("settings", LAYERS[:6], ids=str)
def test_a_shader_draws_the_same_as_the_material(settings):
    def vertex(v, u):
        return u.mvp @ sl.vec4(v.position, 1), {"position": v.position, "world_normal": v.normal}

    own = pr.ShaderMaterial(vertex, lambda f, u: sl.standard(f.position, f.world_normal, COLOR, **settings))
    first, second = (
        ball(material, pr.DirectionalLight(direction=-LIGHT), ambient=0.2)[0]
        for material in (own, pr.StandardMaterial(COLOR, **settings))
    )
    assert_allclose(first, second, rtol=1e-3)


def test_a_layer_that_is_off_is_not_in_the_shader():
    material = pr.StandardMaterial(clearcoat_roughness=0.5, sheen_roughness=1, thickness=2, clearcoat=1)
    ball(material)
    material.clearcoat = 0
    assert material._values().keys() == pr.StandardMaterial()._values().keys()
    assert_array_equal(ball(material)[0], ball(pr.StandardMaterial())[0])


@pytest.mark.parametrize(
    ("name", "channel", "others"),
    [
        ("specular", 3, {}),
        ("clearcoat", 0, {"clearcoat_roughness": 0.3}),
        ("clearcoat_roughness", 1, {"clearcoat": 1}),
        ("sheen_roughness", 3, {"sheen_color": 1.0}),
        ("transmission", 0, {}),
        ("thickness", 1, {"transmission": 1, "attenuation_color": 0.5, "attenuation_distance": 1}),
        ("iridescence", 0, {}),
    ],
)
def test_a_map_multiplies_its_setting_by_the_specified_channel(name, channel, others):
    texel = np.uint8([[(51, 102, 153, 204)]])
    mapped = pr.StandardMaterial(COLOR, **{name: 1, f"{name}_texture": texel}, **others)
    plain = pr.StandardMaterial(COLOR, **{name: texel[0, 0, channel] / 255}, **others)
    assert_allclose(*(ball(each, background="white")[0] for each in (mapped, plain)), rtol=1e-3)
