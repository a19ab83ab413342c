"""A small file cannot make `load` take more than `max_decoded_bytes`."""

import bz2
import io
import struct
import tarfile

import numpy as np
import pytest

import pyraster as pr
from model_files import OBJ, OFF, Gltf, blank_png, collada, samples, zipped

DRACO = "KHR_draco_mesh_compression"


def refused():
    return pytest.raises(pr.LimitError, match="max_decoded_bytes")


def with_textures(count, side):
    gltf, primitives = Gltf(), []
    view = gltf.view(blank_png(side, side))
    for _ in range(count):
        texture = {"index": gltf.add("textures", source=gltf.add("images", bufferView=view))}
        primitives.append(gltf.primitive | {"material": gltf.add("materials", emissiveTexture=texture)})
    gltf.json["meshes"][0]["primitives"] = primitives
    return gltf.glb()


def test_the_default_is_two_gibibytes_at_four_bytes_a_pixel(load):
    with pytest.raises(pr.LimitError, match=r"8192x8192.* 2,147,483,648") as caught:
        load("a.glb", with_textures(12, 8192))
    assert isinstance(caught.value, pr.LoadError)
    assert load("a.glb", with_textures(12, 8192), max_decoded_bytes=4 << 30).triangle_count == 12
    assert load("a.glb", with_textures(1, 16384)).triangle_count == 1


@pytest.mark.parametrize(("name", "uses"), [("house.obj", 2), ("textured.ply", 1), ("a.dae", 1)])
def test_the_textures_of_every_format_count(load, tmp_path, name, uses):
    (tmp_path / "brick.png").write_bytes(blank_png(100, 50))
    data = {"house.obj": OBJ, "a.dae": collada(), **samples()}[name]
    load(name, data, max_decoded_bytes=uses * 20_000)
    with refused():
        load(name, data, max_decoded_bytes=uses * 20_000 - 1)


def test_plain_geometry_costs_nothing(load):
    for name in samples().keys() - {"house.obj", "textured.ply", "everything.gltf", "everything.glb"}:
        load(name, samples()[name], max_decoded_bytes=0)
    load("a.glb", Gltf(np.zeros((30_000, 3), np.float32)).glb(), max_decoded_bytes=0)


def test_data_that_is_reused_counts(load, tmp_path):
    gltf = Gltf(np.zeros((3000, 3), np.float32))
    copies = [{"attributes": {"POSITION": gltf.add("accessors", **gltf.json["accessors"][0])}} for _ in range(100)]
    gltf.json["meshes"][0]["primitives"] = copies
    with refused():
        load("a.glb", gltf.glb(), max_decoded_bytes=1_000_000)
    gltf = Gltf()
    (tmp_path / "large.bin").write_bytes(bytes(100_000))
    gltf.json["buffers"] = [{"uri": "large.bin", "byteLength": 100_000}] * 20
    for number in range(20):
        view = gltf.add("bufferViews", buffer=number, byteLength=36)
        accessor = gltf.add("accessors", **gltf.json["accessors"][0] | {"bufferView": view})
        gltf.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": accessor}})
    with refused():
        load("a.gltf", gltf.text(), max_decoded_bytes=1_000_000)


def test_meshopt_counts_before_it_is_decoded(load, monkeypatch):
    meshopt, gltf, zeros = pytest.importorskip("meshopt"), Gltf(), np.zeros((3000, 3), np.float32)
    packed = gltf.json["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(zeros, "ATTRIBUTES"))]
    gltf.json["bufferViews"][0]["extensions"] = {
        "EXT_meshopt_compression": packed | {"count": 3000, "byteStride": 12, "mode": "ATTRIBUTES"}
    }
    load("a.glb", gltf.glb(), max_decoded_bytes=zeros.nbytes)
    monkeypatch.delattr(meshopt, "decode_gltf_buffer")
    with refused():
        load("a.glb", gltf.glb(), max_decoded_bytes=zeros.nbytes - 1)


def with_draco(data):
    gltf = Gltf()
    gltf.primitive["extensions"] = {DRACO: {"bufferView": gltf.view(data), "attributes": {"POSITION": 0}}}
    gltf.primitive["mode"] = 0
    return gltf.glb()


@pytest.mark.parametrize("options", [{}, {"preserve_order": True}, {"create_metadata": True}, {"faces": None}])
def test_draco_counts_before_it_is_decoded(load, monkeypatch, options):
    draco = pytest.importorskip("DracoPy")
    x, y = np.mgrid[:20, :20].reshape(2, -1)
    corners = (20 * x + y)[(x < 19) & (y < 19), None]
    faces = np.concatenate([corners + np.array([0, 1, 20]), corners + np.array([1, 21, 20])])
    data = draco.encode(np.column_stack([x, y, x * 0.0]), **{"faces": faces, **options})
    size = 16 * 400 + (0 if "faces" in options else 12 * len(faces))
    load("a.glb", with_draco(data), max_decoded_bytes=size + 4 * 400)
    monkeypatch.delattr(draco, "decode")
    with refused():
        load("a.glb", with_draco(data), max_decoded_bytes=size - 1)


def test_a_draco_header_cannot_ask_for_gigabytes(load):
    pytest.importorskip("DracoPy")
    with refused():
        load("a.glb", with_draco(struct.pack("<5s4BHI", b"DRACO", 2, 3, 0, 0, 0, 1 << 30)))
    with pytest.raises(pr.LoadError, match="ends inside its header"):
        load("a.glb", with_draco(b"DRACO\2\2\1\1\0\0\0\xff"))


def tarred(name, data):
    file, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(data)
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


PADDED = OFF + b" " * 200_000
ARCHIVES = {
    "3mf": zipped({"3D/3dmodel.model": PADDED}),
    "zip": zipped({"inner.zip": zipped({"a.off": PADDED})}),
    "zae": zipped({"a.dae": collada(), "brick.png": blank_png(200, 200)}),
    "bz2": bz2.compress(PADDED),
    "tar.gz": tarred("a.off", PADDED),
}


@pytest.mark.parametrize("suffix", ARCHIVES)
def test_archives_count_before_they_are_unpacked(load, monkeypatch, suffix):
    monkeypatch.delattr(pytest.importorskip("trimesh"), "load_scene")
    with refused():
        load("a", ARCHIVES[suffix], format=suffix, max_decoded_bytes=100_000)


@pytest.mark.parametrize("suffix", ["zae", "tar.gz"])
def test_archives_within_the_budget_load(load, suffix):
    pytest.importorskip("trimesh")
    assert load("a", ARCHIVES[suffix], format=suffix, max_decoded_bytes=1_000_000).triangle_count


def test_collada_instances_count(load):
    nodes = "".join(f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 2 + "</node>" for n in range(40))
    assert load("a.dae", collada(nodes=nodes, scene='<instance_node url="#n3"/>')).triangle_count == 8
    with refused():
        load("a.dae", collada(nodes=nodes, scene='<instance_node url="#n40"/>'))
