"""A material that has been drawn and then changed draws as a new one with the same settings does."""

import sys
import threading

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import pyraster as pr
from pyraster import _color
from pyraster import shading as sl

IMAGE = pr.Texture(np.random.default_rng(0).integers(256, size=(4, 4, 3), dtype="u1")).with_options(scale=2)
CAMERA = pr.PerspectiveCamera(position=(0.3, 0.2, 2.2))
BALL, BOX = pr.shapes.sphere(0.6, 8, 6), pr.shapes.box(0.5)
COLORED = pr.Geometry(BOX.positions, BOX.indices, colors=BOX.positions + 0.5)


def picture(material):
    """Two geometries, which give the material two shaders."""
    scene = pr.Scene(background="navy", ambient=0.3)
    scene.add(pr.DirectionalLight(direction=(-1, -1, -2)))
    scene.add(pr.Mesh(BALL, material))
    scene.add(pr.Mesh(COLORED, material, position=(0.5, 0, 0)))
    return pr.render(scene, CAMERA, 16, 16, outputs=("linear", "depth"))


def assert_draws_as_a_copy(material):
    changed, new = picture(material), picture(material.copy())
    assert np.array_equal(changed.linear, new.linear) and np.array_equal(changed.depth, new.depth)


def vertex(v, u):
    return u.mvp @ sl.vec4(v.position, 1), {"uv": v.uv, "faded": u.tint.a}


FRAGMENTS = [
    lambda f, u: u.tint,
    lambda f, u: u.tint * u.opacity * sl.sample(u.image, f.uv),
    lambda f, u: sl.vec4(u.turn @ u.tint.rgb, f.faded),
    lambda f, u: sl.vec4(u.tint.rgb, u.opacity + f.uv.x),
]


def custom(fragment=FRAGMENTS[1], **options):
    uniforms = {"image": IMAGE, "opacity": 1, "tint": (1, 1, 1, 1), "turn": np.eye(3)}
    return pr.ShaderMaterial(vertex, fragment, uniforms, **options)


def standard():
    maps = {"texture": IMAGE, "normal_texture": IMAGE, "occlusion_texture": IMAGE}
    return pr.StandardMaterial(emissive=0.1, opacity=0.9, alpha_cutoff=0.1, **maps)


fractions = st.sampled_from([0, 0.25, 0.6, 1 - 1e-12, 1])
colors = st.one_of(st.tuples(*[fractions] * 4), st.sampled_from([(0, 0, 0), "tomato", 0.5]))
NUMBERS = "opacity emissive_strength normal_scale shininess metallic roughness occlusion_strength".split()  # noqa: SIM905
LAYERS = "specular clearcoat transmission thickness dispersion iridescence anisotropy sheen_roughness".split()  # noqa: SIM905
changes = st.one_of(
    st.tuples(st.sampled_from(NUMBERS + LAYERS), fractions),
    st.tuples(st.sampled_from(["color", "emissive", "specular", "specular_color", "sheen_color"]), colors),
    st.tuples(st.just("alpha_cutoff"), st.none() | fractions),
    st.tuples(st.just("alpha_mode"), st.sampled_from(["auto", "blend"])),
)


@pytest.mark.parametrize("make", [pr.UnlitMaterial, pr.LambertMaterial, pr.PhongMaterial, standard, custom])
@settings(max_examples=25, deadline=None)
@given(st.lists(changes, min_size=8, max_size=12))
def test_any_series_of_settings(make, series):
    material = make()
    picture(material)
    for name, value in series:
        is_colour_for_a_number = name == "specular" and make is standard and isinstance(value, (tuple, str))
        if hasattr(material, name) and not is_colour_for_a_number:
            setattr(material, name, value)
            assert_draws_as_a_copy(material)


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_a_series_of_uniforms(fragment):
    material = custom(fragment)
    picture(material)
    for name, value in [
        *(("tint", (0.2, 0.4, 0.6, alpha)) for alpha in (1, 0.5, 0.25, 1, 2, 0.9, 1)),
        *(("opacity", value) for value in (0.5, 0.3, True, 0, 1)),
        ("turn", np.arange(9).reshape(3, 3) / 9),
        ("image", IMAGE.with_options(offset=(0.3, 0))),
        ("a_new_one", (1, 2)),
        ("a_new_one", (1, 2, 3)),
        ("tint", np.float32([1, 0, 1, 0, 0, 0, 1, 0])[::2]),
    ]:
        material.uniforms[name] = value
        assert_draws_as_a_copy(material)


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        *((standard, name, 0.3) for name in (*NUMBERS, "color", "emissive") if name not in ("shininess", "opacity")),
        (standard, "opacity", 0.05),
        (standard, "alpha_cutoff", 0.95),
        (pr.PhongMaterial, "shininess", 3),
        (pr.PhongMaterial, "specular", "#336699"),
        (custom, "tint", (0.1, 0.2, 0.3, 1)),
        (lambda: custom(alpha_mode="blend"), "tint", (0.1, 0.2, 0.3, 0.5)),
        (lambda: custom(FRAGMENTS[2]), "turn", np.zeros((3, 3))),
    ],
)
def test_a_new_number_compiles_nothing_and_changes_no_shader(make, name, value, monkeypatch):
    material = make()
    before, shaders = picture(material).linear, material._shaders
    revisions = {shader.revision for shader in shaders.values()}
    monkeypatch.setattr(type(material), "_compile", None)
    if name in getattr(material, "uniforms", ()):
        material.uniforms[name] = value
    else:
        setattr(material, name, value)
    assert not np.array_equal(picture(material).linear, before)
    assert not revisions & {shader.revision for shader in material._shaders.values()}
    material._shaders = shaders  # as a frame that was under way still has them
    assert np.array_equal(picture(material).linear, before)


def test_unlit_white_has_a_shader_of_its_own_which_other_colours_leave():
    material = pr.UnlitMaterial()
    for color in ("white", (1, 1, 0.5), "white", (1, 1, 1, 0.5), (2.0, 1.0, 1.0, 0.5)):
        material.color = color
        assert_draws_as_a_copy(material)


def test_uniforms_that_were_replaced_no_longer_reach_the_material():
    material = custom()
    old = material.uniforms
    material.uniforms = dict(old)
    picture(material)
    old["tint"] = (0, 0, 0, 1)
    assert_draws_as_a_copy(material)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError) as error:
        return type(error), str(error)


parts = st.lists(st.floats(0, 1) | st.floats() | st.integers(-1, 3) | st.booleans(), max_size=5)
dtypes = st.sampled_from(["f8", "f4", ">f8", "f2", "u1", "i8"])


@given(parts, dtypes, st.sampled_from(["list", "array", "reversed", "scalars"]))
@example([0, 0, 0, 1], "u1", "array")
def test_every_way_to_write_a_colour_is_checked_alike(values, dtype, form):
    with np.errstate(all="ignore"):
        array = np.array(values, float).astype(dtype)
    value = {"list": values, "array": array, "reversed": array[::-1], "scalars": tuple(array)}[form]

    def stored(name):
        material = pr.LambertMaterial()
        setattr(material, name, value)
        return getattr(material, name)

    assert outcome(stored, "color") == outcome(_color.rgba, "color", value)
    assert outcome(stored, "emissive") == outcome(_color.rgb, "emissive", value)


@pytest.mark.parametrize("text", ["#12345g", "# 12345", "#12 345", "#१२३४५६"])
def test_text_that_only_looks_like_hexadecimal_is_refused(text):
    with pytest.raises(ValueError, match="CSS colour"):
        pr.UnlitMaterial(text)


def test_no_threads_change_is_lost():
    material = standard()

    def change(name):
        for step in range(3000):
            setattr(material, name, 0.1 + step / 4000)

    threads = [threading.Thread(target=change, args=[name]) for name in ("color", "color", "roughness", "emissive")]
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            picture(material)
    finally:
        sys.setswitchinterval(usual)
    assert_draws_as_a_copy(material)
