import math
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import pyraster as pr
from model_files import SQUARE, TRIANGLE, Gltf, everything_gltf

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


def test_the_hierarchy_is_kept(load):
    gltf = Gltf()
    gltf.node |= {"translation": [1, 0, 0], "scale": [2, 2, 2]}
    turned = gltf.add("nodes", name="arm", children=[0], matrix=[0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1])
    gltf.json["scenes"] = [{"nodes": [turned]}]
    model = load("a.glb", gltf.glb())
    assert model.find("shape").parent is model.find("arm")
    np.testing.assert_allclose(model.bounds, [[-2, 1, 5], [0, 3, 5]], atol=1e-12)


def test_scenes(load):
    gltf = Gltf()
    gltf.json["scene"] = gltf.add("scenes", nodes=[gltf.add("nodes", mesh=0, name="other")])
    assert [node.name for node in load("a.glb", gltf.glb()).children] == ["other"]
    assert [node.name for node in load("a.glb", gltf.glb(), scene=0).children] == ["shape"]
    del gltf.json["scenes"], gltf.json["scene"]
    assert load("a.glb", gltf.glb()).triangle_count == 2


def test_a_deep_chain(load):
    gltf = Gltf()
    for number in range(5000):
        gltf.add("nodes", children=[number], translation=[1, 0, 0])
    assert load("a.glb", gltf.glb()).bounds[0].tolist() == [5000, 0, 0]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (0, [[0], [1], [2], [3]]),
        (1, [[0, 1], [2, 3]]),
        (2, [[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, [[0, 1], [1, 2], [2, 3]]),
        (5, [[0, 1, 2], [1, 3, 2]]),
        (6, [[1, 2, 0], [2, 3, 0]]),
    ],
)
def test_primitive_modes(load, mode, expected):
    gltf = Gltf(SQUARE)
    gltf.primitive["mode"] = mode
    assert load("a.glb", gltf.glb()).find("shape").geometry.indices.tolist() == expected


def test_interleaved_normalised_and_sparse_accessors(load):
    gltf = Gltf()
    rows = np.zeros(3, [("color", "u1", 4), ("position", "<i2", 4)])
    rows["color"], rows["position"] = (255, 51, 0, 255), (-32768, 32767, 0, 77)
    view = gltf.view(rows.tobytes(), byteStride=12)
    common = {"bufferView": view, "count": 3, "normalized": True}
    sparse = {"count": 1, "indices": {"bufferView": gltf.view(b"\1\0"), "componentType": 5123}}
    sparse["values"] = {"bufferView": gltf.view(np.int16([0, 0, 32767]).tobytes())}
    gltf.attributes["COLOR_0"] = gltf.add("accessors", componentType=5121, type="VEC4", **common)
    gltf.attributes["POSITION"] = gltf.add(
        "accessors", componentType=5122, type="VEC3", byteOffset=4, sparse=sparse, **common
    )
    geometry = load("a.gltf", gltf.text()).find("shape").geometry
    assert geometry.positions.tolist() == [[-1, 1, 0], [0, 0, 1], [-1, 1, 0]]
    assert geometry.colors[0] == pytest.approx([1, 0.2, 0, 1])


@pytest.mark.parametrize(
    ("name", "uri"), [("a b é.bin", "a%20b%20%C3%A9.bin"), ("a b.bin", "a b.bin"), ("100%25.bin", "100%25.bin")]
)
def test_uris(load, tmp_path, name, uri):
    gltf = Gltf()
    (tmp_path / name).write_bytes(gltf.data)
    assert load("a.gltf", gltf.text(uri)).triangle_count == 1


def test_integer_colours_are_fractions_without_the_flag(load):
    gltf = Gltf()
    gltf.attributes["COLOR_0"] = gltf.accessor(np.uint8([[255, 51, 0, 255]] * 3))
    assert load("a.glb", gltf.glb()).find("shape").geometry.colors[0] == pytest.approx([1, 0.2, 0, 1])


def test_material_factors(load):
    gltf = Gltf()
    default = load("a.glb", gltf.glb()).find("shape").material
    assert (default.metallic, default.roughness, default.side, default.alpha_mode) == (1, 1, "front", "opaque")
    gltf.primitive["material"] = gltf.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [0.5, 0, 1, 0.25], "metallicFactor": 0},
        alphaMode="MASK",
        doubleSided=True,
        emissiveFactor=[1, 0, 0],
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    )
    material = load("a.glb", gltf.glb()).find("shape").material
    assert (tuple(material.color), material.metallic, material.emissive_strength) == ((0.5, 0, 1, 0.25), 0, 4)
    assert (material.side, material.alpha_mode, material.alpha_cutoff) == ("both", "mask", 0.5)


@pytest.mark.parametrize(
    ("sampler", "transform", "expected"),
    [
        ({}, {}, [[RED, GREEN], [BLUE, WHITE]]),
        ({}, {"offset": [0.5, 0]}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"wrapS": 33071, "wrapT": 33648}, {"offset": [1, 1]}, [[WHITE, WHITE], [GREEN, GREEN]]),
        ({}, {"texCoord": 1}, [[RED, RED], [RED, RED]]),
    ],
)
def test_samplers_and_texture_transforms(load, picture, sampler, transform, expected):
    gltf = Gltf(SQUARE)
    gltf.attributes |= {
        "TEXCOORD_0": gltf.accessor([[0, 1], [1, 1], [1, 0], [0, 0]]),
        "TEXCOORD_1": gltf.accessor([[0.1, 0.1]] * 4),
    }
    texture = gltf.texture([[RED, GREEN], [BLUE, WHITE]], magFilter=9728, minFilter=9728, **sampler)
    pbr = {"baseColorTexture": texture | {"extensions": {"KHR_texture_transform": transform}}}
    gltf.primitive |= {
        "mode": 6,
        "material": gltf.add("materials", pbrMetallicRoughness=pbr, extensions={"KHR_materials_unlit": {}}),
    }
    assert np.array_equal(picture(load("a.glb", gltf.glb()))[..., :3], expected)


def test_cameras_and_lights(load):
    model = load("a.glb", everything_gltf().glb())
    [camera], [light] = model.cameras, [node for node in model.traverse() if isinstance(node, pr.SpotLight)]
    assert (camera.name, camera.fov, camera.near, camera.far) == ("eye", math.degrees(1), 0.1, math.inf)
    assert (light.intensity, light.outer_angle, *light.world_position) == (30 / math.pi, math.pi / 4, 0, 0, 4)


def test_instancing(load):
    gltf, turn = Gltf(), Rotation.from_euler("xyz", [0.3, 1, 2])
    parts = {"TRANSLATION": [[1, 2, 3]] * 2, "ROTATION": [[0, 0, 0, 1], turn.as_quat()], "SCALE": [[2, 3, 4]] * 2}
    gltf.node["extensions"] = {
        "EXT_mesh_gpu_instancing": {"attributes": {name: gltf.accessor(rows) for name, rows in parts.items()}}
    }
    matrices = load("a.glb", gltf.glb()).find("shape").matrices
    np.testing.assert_allclose(matrices[1, :3], np.column_stack([turn.as_matrix() * [2, 3, 4], [1, 2, 3]]), atol=1e-6)


def test_unsupported_extensions(load):
    gltf = Gltf()
    gltf.json["extensionsUsed"] = ["ACME_fur", "ACME_fog", "KHR_materials_unlit"]
    with pytest.warns(pr.PyrasterWarning, match="ACME_fog, ACME_fur$") as caught:
        load("a.glb", gltf.glb())
    assert len(caught) == 1
    gltf.json["extensionsRequired"] = ["ACME_fur"]
    with pytest.raises(pr.LoadError, match=r"requires .* ACME_fur"):
        load("a.glb", gltf.glb())


def test_meshopt_and_its_plain_fallback(load, monkeypatch, triangles):
    meshopt, gltf = pytest.importorskip("meshopt"), Gltf(TRIANGLE * 2)
    packed = gltf.json["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(TRIANGLE, "ATTRIBUTES"))]
    gltf.json["bufferViews"][0]["extensions"] = {
        "EXT_meshopt_compression": packed | {"count": 3, "byteStride": 12, "mode": "ATTRIBUTES"}
    }
    assert np.array_equal(triangles(load("a.glb", gltf.glb())), [TRIANGLE])
    monkeypatch.setitem(sys.modules, "meshopt", None)
    assert np.array_equal(triangles(load("a.glb", gltf.glb())), [TRIANGLE * 2])
    gltf.json["extensionsRequired"] = ["EXT_meshopt_compression"]
    with pytest.raises(pr.LoadError, match=r'pip install "meshopt>=0.1"$'):
        load("a.glb", gltf.glb())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda g: g.json["asset"].update(version="1.0"), "glTF 1.0"),
        (lambda g: g.node.update(children=[0]), r"nodes\[0\]: its ancestors form a cycle"),
        (lambda g: [g.add_root(children=[0]) for _ in "ab"], r"child of both nodes\[1\] and nodes\[2\]"),
        (lambda g: g.node.update(mesh=7), r"nodes\[0\]: it refers to meshes\[7\]"),
        (lambda g: g.node.update(mesh=-1), r"nodes\[0\].mesh must be"),
        (lambda g: g.node.update(scale=[1, 2]), r"nodes\[0\].scale must hold 3"),
        (lambda g: g.node.update(rotation=[0, 0, 0, 0]), r"nodes\[0\]"),
        (lambda g: g.json["accessors"][0].update(count=10**9), r"accessors\[0\]: its 1000000000 rows need"),
        (lambda g: g.json["accessors"][0].update(count=10**12), r"meshes\[0\].*: indices .* past the limit"),
        (lambda g: g.json["accessors"][0].update(count=10**9, bufferView=None), "past the limit"),
        (lambda g: g.json["accessors"][0].update(count=2), "not a multiple of 3"),
        (lambda g: g.json["accessors"][0].update(type="VEC2"), r"accessors\[0\].type must be one of VEC3"),
        (lambda g: g.json["bufferViews"][0].update(byteOffset=8), r"bufferViews\[0\]: it ends at byte 44"),
        (lambda g: g.primitive.update(indices=g.accessor(np.uint8([0, 1, 3]))), "index 2 .* refers to vertex 3"),
        (lambda g: g.attributes.update(POSITION=g.accessor(TRIANGLE + np.inf)), "vertex 0 .* is not finite"),
    ],
)
def test_errors_give_the_place(load, damage, message):
    gltf = Gltf()
    damage(gltf)
    with pytest.raises(pr.LoadError, match=message):
        load("a.glb", gltf.glb())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda g: g.attributes.update(NORMAL=g.accessor(SQUARE)), "NORMAL has 4 rows, but POSITION has 3"),
        (lambda g: g.animate(0, "scale", [0, 1], [[1, 1, 1]]), "2 times need 6 numbers"),
        (lambda g: g.animate(4, "scale", [0], [[1, 1, 1]]), r"target: it refers to nodes\[4\]"),
    ],
)
def test_warnings_give_the_place(load, damage, message):
    gltf = Gltf()
    damage(gltf)
    with pytest.warns(pr.PyrasterWarning, match=message):
        assert load("a.glb", gltf.glb()).triangle_count == 1


def test_data_that_is_used_again_and_again_counts_each_time(load):
    gltf = Gltf()
    gltf.primitive["indices"] = gltf.accessor(np.zeros(600_000, np.uint8))
    gltf.json["meshes"][0]["primitives"] *= 3000
    with pytest.raises(pr.LimitError, match="1,800,000,000 is past"):
        load("a.glb", gltf.glb())
    gltf = Gltf()
    instancing = {"attributes": {"TRANSLATION": gltf.accessor(np.zeros((10_000, 3), np.float32))}}
    for _ in range(1000):
        gltf.add_root(mesh=0, extensions={"EXT_mesh_gpu_instancing": instancing})
    with pytest.raises(pr.LimitError, match="10,000,001 is past"):
        load("a.glb", gltf.glb())


def test_odd_but_valid_values(load):
    gltf = Gltf()
    gltf.node["matrix"] = [0] * 15 + [1]
    lens = {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 5}
    gltf.add_root(camera=gltf.add("cameras", type="orthographic", orthographic=lens))
    model = load("a.glb", gltf.glb())
    assert not model.bounds.any()
    assert (model.cameras[0].view_height, model.cameras[0].near) == (4, 0)
