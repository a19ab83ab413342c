"""What shows through a transmissive surface."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyraster as pr
from pixel_views import draw_pixels, rectangle, scene_of


def pane(color="white", z=0, **settings):
    """With no reflection, so that all of the light is transmitted."""
    settings = {"transmission": 1, "roughness": 0, "specular": 0, **settings}
    return rectangle(pr.StandardMaterial(color, **settings), 0, 0, 64, 64, z)


def ramp():
    """Its brightness is x / 64."""
    return rectangle(pr.UnlitMaterial(), 0, 0, 64, 64, -50, colors=np.outer([0, 1.0, 1, 0], [1, 1, 1]))


def seen(*nodes, **options):
    return draw_pixels(scene_of(*nodes, ambient=0), 64, 64, **options).linear


RAMP = (np.arange(64) + 0.5) / 64


@pytest.mark.parametrize("samples", [1, 4])
def test_a_thin_pane_tints_what_is_behind_it_less_what_it_reflects(samples):
    linear = seen(ramp(), pane((1.0, 0.5, 0.25), specular=1), samples=samples)
    assert_allclose(linear[32, :, :3], 0.96 * np.outer(RAMP, (1, 0.5, 0.25)), atol=2e-3)


@pytest.mark.parametrize("order", [1, -1])
def test_glass_shows_glass_and_blended_surfaces(order):
    veil = rectangle(pr.UnlitMaterial((0.0, 0.0, 1.0), opacity=0.25), 0, 0, 64, 64, -15)
    nodes = [ramp(), pane((1.0, 0.5, 1.0), -20), veil, pane((0.5, 1.0, 1.0), -10), pane((1.0, 1.0, 0.5))]
    expected = (0.75 * np.outer(RAMP, (1, 0.5, 1)) + (0, 0, 0.25)) * (0.5, 1, 0.5)
    assert_allclose(seen(*nodes[::order])[32, :, :3], expected, atol=1e-3)


@pytest.mark.parametrize(("ior", "dispersion"), [(1.5, 0), (2.4, 0), (1.5, 8)])
def test_a_thick_pane_bends_rays_by_snells_law(ior, dispersion):
    slab = pane(z=(32, -32), thickness=20, ior=ior, dispersion=dispersion)  # at 45 degrees, facing +x
    indices = ior + (ior - 1) * dispersion / 40 * np.array([-1, 0, 1])
    shifts = -20 * np.sin(np.pi / 4 - np.arcsin(np.sin(np.pi / 4) / indices))
    assert_allclose(seen(ramp(), slab)[32, 20:60, :3], RAMP[20:60, None] + shifts / 64, atol=1e-3)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_volume_absorbs_by_beers_law(scale):
    slab = pane(thickness=2, attenuation_color=(0.9, 0.5, 0.1), attenuation_distance=4)
    slab.scale = 1, 1, scale
    assert_allclose(seen(ramp(), slab)[32, 40, :3], RAMP[40] * np.array([0.9, 0.5, 0.1]) ** (scale / 2), rtol=1e-3)


def test_what_lies_in_front_of_glass_is_not_refracted_into_it():
    bar = rectangle(pr.UnlitMaterial((1.0, 0.0, 0.0)), 20, 0, 30, 64, 60)
    linear = seen(ramp(), pane(z=(32, -32), thickness=20), bar)[32, 30:]
    assert_allclose(linear[:, 0], linear[:, 1], atol=1e-6)


def test_rough_glass_blurs_in_proportion_to_the_distance_behind_it():
    def edge_width(roughness, distance):
        halves = [rectangle(pr.UnlitMaterial(grey), x, 0, x + 32, 64, -distance) for x, grey in [(0, 0.0), (32, 1.0)]]
        row = seen(*halves, pane(roughness=roughness))[32, :, 0]
        assert_allclose(row.mean(), 0.5, atol=0.01)
        return np.minimum(row, 1 - row).sum()

    assert edge_width(0, 40) < 0.02
    assert edge_width(0.25, 40) / edge_width(0.25, 20) == pytest.approx(2, rel=0.2)
    assert edge_width(0.25 * 2**0.5, 20) == pytest.approx(edge_width(0.25, 40), rel=0.05)


@pytest.mark.parametrize("color", [(1.0, 1.0, 1.0), (0.9, 0.4, 0.1)])
def test_over_a_transparent_background_glass_composites_as_it_looks_on_white(color):
    clear, on_white = (seen(pane(color, specular=1), background=each)[32, 32] for each in (None, "white"))
    assert clear[3] == pytest.approx(1 - 0.96 * min(color), abs=2e-3)
    assert_allclose(clear + 1 - clear[3], on_white, atol=2e-3)


def test_the_same_bytes_on_any_thread_count_and_instruction_set(each_isa):
    glass = pr.StandardMaterial("pink", transmission=1, roughness=0.3, thickness=0.5, dispersion=3, clearcoat=1)
    cloth = pr.StandardMaterial("teal", sheen_color="red", sheen_roughness=0.5, iridescence=1, anisotropy=0.5)
    scene = scene_of(
        *(pr.Mesh(pr.shapes.torus(), each, position=(0, i / 5, i / 2)) for i, each in enumerate([cloth, glass, glass]))
    )
    frames = [pr.render(scene, None, 150, 130, outputs="linear", samples=4, threads=3).linear]
    frames += each_isa(lambda: pr.render(scene, None, 150, 130, outputs="linear", samples=4, threads=1).linear)
    assert_array_equal(frames, [frames[0]] * len(frames))


@pytest.mark.parametrize("camera", [pr.EquirectangularCamera(), pr.PerspectiveCamera(100)], ids=["panorama", "pinhole"])
def test_a_clear_bubble_around_the_camera_changes_nothing(camera):
    sky = pr.Environment(np.linspace((0.2, 0.3, 1), (1, 0.6, 0.1), 32)[:, None].repeat(64, 1), background=True)
    bubble = pr.Mesh(pr.shapes.sphere(2), pr.StandardMaterial(transmission=1, roughness=0, specular=0))
    inside, bare = (
        pr.render(scene_of(*nodes, environment=sky), camera, 128, 64, outputs="linear") for nodes in ([bubble], [])
    )
    assert_allclose(inside.linear, bare.linear, atol=0.02)
