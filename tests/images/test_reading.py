"""Whatever takes an image takes the same files."""

import io
import warnings

import numpy as np
import pytest
from PIL import Image

import pyraster as pr
from model_files import Gltf, blank_png, collada, samples
from pyraster.compat import pyrender

HDR = b"#?RADIANCE\n\n-Y 1 +X 1\n" + bytes([128, 64, 0, 129])  # linear (1, 0.5, 0)
ORANGE = [255, 188, 0]  # the same in sRGB


def encoded(kind, size=(1, 1), **options):
    file = io.BytesIO()
    Image.new("RGB", size, tuple(ORANGE)).save(file, kind, **options)
    return file.getvalue()


FILES = {
    "a.hdr": HDR,
    "radiance.png": HDR,
    "png.hdr": encoded("png"),
    "a.tga": encoded("tga"),
    "a.tif": encoded("tiff"),
    "lzw.tif": encoded("tiff", compression="tiff_lzw"),
    "a.webp": encoded("webp", lossless=True),
}


@pytest.mark.parametrize("name", FILES)
def test_backgrounds_textures_and_environments_agree(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])
    assert pr.render(pr.Scene(), None, 1, 1, background=str(path)).color[0, 0, :3].tolist() == ORANGE
    assert pr.render(pr.Scene(), None, 1, 1).over(path)[0, 0].tolist() == ORANGE
    card = pr.Mesh(pr.shapes.plane(), pr.UnlitMaterial(texture=pr.Texture(path)), position=(0, 0, -1))
    assert pr.render(card, pr.OrthographicCamera(), 1, 1).color[0, 0, :3].tolist() == ORANGE
    np.testing.assert_allclose(pr.Environment(path).image[0, 0], (1, 0.5, 0), atol=0.004)
    assert pyrender.Texture(source=path, source_channels="RGB").source[0, 0, ::2].tolist() == [255, 0]


@pytest.mark.parametrize("name", ["a.hdr", "a.tga"])
@pytest.mark.parametrize("suffix", ["obj", "ply", "gltf", "dae"])
def test_models_take_the_same_files(tmp_path, name, suffix):
    if suffix == "dae":
        pytest.importorskip("collada")
    gltf = Gltf()
    texture = {"index": gltf.add("textures", source=gltf.add("images", uri=name))}
    gltf.primitive["material"] = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": texture})
    files = {
        name: FILES[name],
        "a.mtl": f"newmtl a\nmap_Kd {name}".encode(),
        "a.obj": b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
        "a.ply": samples()["textured.ply"].replace(b"brick.png", name.encode()),
        "a.gltf": gltf.text(),
        "a.dae": collada(name),
    }
    for each, data in files.items():
        (tmp_path / each).write_bytes(data)
    [mesh] = [node for node in pr.load(tmp_path / f"a.{suffix}").traverse() if isinstance(node, pr.Mesh)]
    assert mesh.material.texture.image[0, 0, :3].tolist() == ORANGE


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff"])
def test_a_photograph_is_turned_upright(tmp_path, kind):
    exif = Image.Exif()
    exif[0x0112] = 6  # the orientation: a quarter turn clockwise
    pixels = np.zeros((16, 32), np.uint8)
    pixels[:, :16] = 255
    Image.fromarray(pixels).save(tmp_path / "a", kind, exif=exif)
    np.testing.assert_allclose(pr.Texture(tmp_path / "a").image[..., 0], np.rot90(pixels, -1), atol=2)


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "bmp"])
def test_pillows_limit_neither_applies_nor_changes(tmp_path, monkeypatch, kind):
    (tmp_path / "a").write_bytes(encoded(kind, (20, 20)))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    limits, new = [], Image.core.new
    monkeypatch.setattr(Image.core, "new", lambda *given: limits.append(Image.MAX_IMAGE_PIXELS) or new(*given))
    monkeypatch.setattr(Image.core, "fill", lambda mode, size, color: Image.core.new(mode, size))
    assert pr.Texture(tmp_path / "a").image.shape == (20, 20, 3)
    assert set(limits) == {100}  # what another thread would have seen during the decoding
    with pytest.raises(Image.DecompressionBombError):
        Image.open(tmp_path / "a")


def test_the_largest_image_loads_and_a_larger_one_is_refused(tmp_path):
    (tmp_path / "a.png").write_bytes(blank_png(16384, 16384, bits=8))
    with warnings.catch_warnings(action="error"):
        assert pr.Texture(tmp_path / "a.png").image.shape == (16384, 16384, 1)
    (tmp_path / "a.png").write_bytes(blank_png(16385, 1))
    with pytest.raises(pr.LimitError, match="16,384"):
        pr.Scene(background=tmp_path / "a.png")
