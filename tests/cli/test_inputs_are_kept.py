"""No command replaces a file that one of its models names."""

import os
from pathlib import Path

import pytest

from model_files import OFF, Gltf, png, samples

TEXTURE = png([[[1, 2, 3]]])
FACE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def obj(statement, library="mtllib table.mtl", body=f"usemtl a\n{FACE}"):
    return {"table.obj": f"{library}\n{body}", "table.mtl": f"newmtl a\nKd 1 1 1\n{statement}\n"}


def gltf(suffix, uri, **more):
    model = Gltf()
    model.json |= {"images": [{"uri": uri}], **more}
    return {f"table.{suffix}": model.glb() if suffix == "glb" else model.text()}


def collada(image, encoding="utf-8"):
    text = f'<?xml version="1.0" encoding="{encoding}"?><COLLADA xmlns="urn:c"><library_images><image>{image}</image>'
    return {"table.dae": f"{text}</library_images></COLLADA>".encode(encoding)}


MODELS = {
    "a map that is read": obj("map_Kd wood.png"),
    "a map that is not read": obj("map_Ks wood.png"),
    "an unused material": obj("newmtl b\nmap_Kd wood.png"),
    "a statement that is overridden": obj("map_Kd wood.png\nmap_Kd other.png"),
    "options": obj("refl -type sphere -s 1 1 wood.png # shiny"),
    "an unknown option": obj("disp -depth 3 wood.png"),
    "a path from another machine": obj(r"map_Ns C:\maps\WOOD.PNG"),
    "a second library": obj("decal wood.png", "mtllib absent.mtl \\\n table.mtl"),
    "a damaged OBJ": obj("map_Kd wood.png", body="f 1 2 3\n"),
    "an unused image": gltf("gltf", "wo%6Fd.png"),
    "a GLB": gltf("glb", "./wood.png"),
    "a glTF that is refused": gltf("gltf", "wood.png", extensionsRequired=["ACME_fur"]),
    "a cut PLY": {"table.ply": samples()["textured.ply"].replace(b"brick", b"wood")[:-9]},
    "COLLADA 1.4": collada("<init_from>\n file://wo%6Fd.png </init_from>"),
    "COLLADA 1.5 in UTF-16": collada("<init_from><ref>wood.png</ref></init_from>", "utf-16"),
}


def write(files):
    Path("m").mkdir(exist_ok=True)
    for name, data in {"wood.png": TEXTURE, **files}.items():
        Path("m", name).write_bytes(data.encode() if isinstance(data, str) else data)


@pytest.mark.parametrize("case", MODELS)
def test_a_file_that_a_later_model_names_is_kept(command, case):
    write({"wood.off": OFF, "zinc.off": OFF, **MODELS[case]})
    status, lines = command(f"render m/wood.off m/{next(iter(MODELS[case]))} m/zinc.off -o m --size 8")
    assert Path("m/wood.png").read_bytes() == TEXTURE
    assert status == 1
    assert "wood.png is a file that m/table." in lines[0]
    assert Path("m/zinc.png").exists()


@pytest.mark.parametrize("target", ["m/wood.png", "soft.png", "hard.png", "linked/wood.png", "new/../m/wood.png"])
def test_every_spelling_of_the_path_is_kept(command, target):
    write(obj("map_Ks wood.png"))
    Path("soft.png").symlink_to("m/wood.png")
    Path("linked").symlink_to("m")
    os.link("m/wood.png", "hard.png")
    assert command(f"render m/table.obj -o {target} --size 8")[0] == 1
    assert Path(target.removeprefix("new/../")).read_bytes() == TEXTURE


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("table.depth.png", "render m -o m --outputs depth"),
        ("table.gif", "render m -o m --turntable --frames 2"),
        ("notes.html", "inspect m/table.obj --html m/notes.html"),
    ],
)
def test_every_kind_of_output_is_checked(command, name, line):
    write({name: TEXTURE, **obj(f"map_Ka {name}")})
    assert command(f"{line} --size 8")[0] == 1
    assert Path("m", name).read_bytes() == TEXTURE


def test_a_texture_outside_the_root_is_kept(command):
    write(obj("map_Ks ../table.png"))
    Path("table.png").write_bytes(TEXTURE)
    assert command("render m --root m --size 8")[0] == 1
    assert Path("table.png").read_bytes() == TEXTURE


def test_an_earlier_picture_is_replaced(command):
    write({"table.png": b"old", **obj("# map_Kd table.png\nmap_Kd maps/table.png\nnewmtl table.png")})
    Path("m/maps").mkdir()
    Path("m/maps/table.png").write_bytes(TEXTURE)
    assert command("render m -o m --size 8") == (0, [])
    assert Path("m/table.png").read_bytes().startswith(b"\x89PNG")
