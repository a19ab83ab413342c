"""glTF's material extensions, variants and KTX2 textures."""

import io
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyraster as pr
from model_files import Gltf
from pyraster.images import ktx2


@pytest.fixture
def load(tmp_path):
    def load(gltf):
        (tmp_path / "a.glb").write_bytes(gltf.glb())
        return pr.load(tmp_path / "a.glb")

    return load


def with_extension(name, gltf=None, **fields):
    gltf = gltf or Gltf()
    gltf.json["extensionsUsed"] = gltf.json["extensionsRequired"] = [f"KHR_materials_{name}"]
    gltf.primitive["material"] = gltf.add("materials", extensions={f"KHR_materials_{name}": fields})
    return gltf


@pytest.mark.parametrize(
    ("name", "fields", "expected"),
    [
        ("ior", {"ior": 1.33}, {"ior": 1.33}),
        (
            "specular",
            {"specularFactor": 0.5, "specularColorFactor": [1, 2, 3]},
            {"specular": 0.5, "specular_color": (1, 2, 3)},
        ),
        (
            "clearcoat",
            {"clearcoatFactor": 1.01, "clearcoatRoughnessFactor": 0.2},
            {"clearcoat": 1, "clearcoat_roughness": 0.2},
        ),
        (
            "sheen",
            {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.3},
            {"sheen_color": (1, 0, 0), "sheen_roughness": 0.3},
        ),
        ("transmission", {"transmissionFactor": 0.9}, {"transmission": 0.9}),
        (
            "volume",
            {"thicknessFactor": 3, "attenuationDistance": 0},
            {"thickness": 3, "attenuation_distance": math.inf},
        ),
        ("dispersion", {"dispersion": 0.36}, {"dispersion": 0.36}),
        (
            "iridescence",
            {"iridescenceFactor": 1},
            {"iridescence": 1, "iridescence_ior": 1.3, "iridescence_thickness_maximum": 400},
        ),
        (
            "anisotropy",
            {"anisotropyStrength": 0.6, "anisotropyRotation": -1},
            {"anisotropy": 0.6, "anisotropy_rotation": -1},
        ),
    ],
)
def test_factors(name, fields, expected, load):
    material = load(with_extension(name, **fields)).find("shape").material
    assert {key: getattr(material, key) for key in expected} == expected


def test_specular_glossiness_follows_its_specification(load):
    gltf = Gltf()
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(np.zeros((3, 2), np.float32))
    fields = {"diffuseFactor": [0.5, 0.3, 0.1, 1], "specularFactor": [0.2, 0.4, 0.6], "glossinessFactor": 0.5}
    with_extension(
        "pbrSpecularGlossiness", gltf, specularGlossinessTexture=gltf.texture([[(255, 255, 255, 204)]]), **fields
    )
    scene = load(gltf)
    scene.add(pr.DirectionalLight())
    seen = pr.render(scene, pr.OrthographicCamera(0.1, position=(0.2, 0.2, 1)), 1, 1, outputs="linear").linear[0, 0, :3]
    alpha = (1 - 0.5 * 0.8) ** 2
    assert_allclose(seen, np.array([0.5, 0.3, 0.1]) * (1 - 0.6) + np.array([0.2, 0.4, 0.6]) / (4 * alpha**2), rtol=1e-3)


def test_variants(load):
    gltf = Gltf()
    plain, red = gltf.add("materials", name="plain"), gltf.add("materials", name="red")
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "day"}, {"name": "night"}]}}
    mappings = [{"material": red, "variants": [1]}]
    gltf.primitive |= {"material": plain, "extensions": {"KHR_materials_variants": {"mappings": mappings}}}
    model = load(gltf)
    for other in (model.copy(), pickle.loads(pickle.dumps(model))):
        assert other.variants == ["day", "night"]
        for variant, name in [("night", "red"), ("day", "plain"), ("night", "red"), (None, "plain")]:
            other.set_variant(variant)
            assert (other.find("shape").material.name, model.find("shape").material.name) == (name, "plain")
    with pytest.raises(ValueError, match=r"day.*night.*dusk"):
        model.set_variant("dusk")


def ktx2_gltf(data, *, has_fallback):
    gltf = Gltf()
    use = gltf.texture([[(255, 0, 0)]])
    packed = gltf.add("images", bufferView=gltf.view(data), mimeType="image/ktx2")
    gltf.json["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": packed}}
    if not has_fallback:
        del gltf.json["textures"][0]["source"]
        gltf.json["extensionsRequired"] = ["KHR_texture_basisu"]
    gltf.primitive["material"] = gltf.add("materials", emissiveTexture=use, emissiveFactor=[1, 1, 1])
    return gltf


def test_without_the_extra_a_plain_image_serves_or_the_error_names_it(load, monkeypatch):
    monkeypatch.setattr(ktx2, "is_installed", lambda: False)
    assert load(ktx2_gltf(ktx2.SIGNATURE, has_fallback=True)).find("shape").material.emissive_texture
    with pytest.raises(pr.LoadError, match="the ktx2 extra: pip install"):
        load(ktx2_gltf(ktx2.SIGNATURE, has_fallback=False))


def test_a_damaged_ktx2_image_is_a_warning_and_a_huge_one_is_over_the_budget(load):
    with pytest.warns(pr.PyrasterWarning, match="cannot be decoded"):
        pr.render(
            load(ktx2_gltf(ktx2.SIGNATURE + bytes(8) + np.uint32([4, 4]).tobytes(), has_fallback=False)), None, 4, 4
        )
    huge = ktx2_gltf(ktx2.SIGNATURE + bytes(8) + np.uint32([9000, 9000]).tobytes(), has_fallback=False)
    with pytest.raises(pr.LimitError, match="9000x9000"):
        pr.load(io.BytesIO(huge.glb()), max_decoded_bytes=1 << 20)


def test_a_ktx2_normal_map_holds_unit_vectors(models):
    path = next((models / "gltf/StainedGlassLampKTX").glob("*ormal*.ktx2"))
    vectors = pr.Texture(path).image[::16, ::16, :3] / 127.5 - 1
    assert np.median(np.abs(np.linalg.norm(vectors, axis=-1) - 1)) < 0.02
