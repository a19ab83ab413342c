"""Writes small model files for the tests, and the seeds of the fuzz targets."""

import base64
import io
import json
import struct
import zipfile
import zlib

import numpy as np
from PIL import Image

TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
SQUARE = np.float32([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
HOUSE = np.float32([*SQUARE, [0.5, 1.5, 0]])  # a square and a roof: area 1.25
HOUSE_FACES = [[0, 1, 2, 3], [3, 2, 4]]
HOUSE_COLORS = np.uint8([[255, 0, 0], [0, 255, 0], [0, 0, 255], [188, 188, 188], [255, 255, 255]])

OBJ = b"""# a house
mtllib house.mtl
o house
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 0.5 1.5 0
vt 0 0
vt 1 0.25
vn 0 0 1
g wall
usemtl brick
f 1/1/1 2/2/1 3/2/1 4/1/1
g roof
usemtl tile
s 1
f -2 -3 -1
l 1 3 5
p 2
"""
MTL = b"""newmtl brick
Kd 1 0.5 0
Ks 0.5 0.5 0.5
Ns 20
map_Kd -s 2 2 -clamp on brick.png
map_Bump -bm 0.5 brick.png
newmtl tile
Kd 0 0 1
d 0.5
Pr 0.25
"""


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).save(file, "png")
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def text_stl(triangles, name="part"):
    facets = "".join(
        "facet normal 0 0 1\nouter loop\n"
        + "".join(f"vertex {x!r} {y!r} {z!r}\n" for x, y, z in triangle)
        + "endloop\nendfacet\n"
        for triangle in np.asarray(triangles).tolist()
    )
    return f"solid {name}\n{facets}endsolid {name}\n".encode()


def binary_stl(triangles, header=b"", attributes=0):
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
    facets["corners"], facets["attribute"] = triangles, attributes
    return header.ljust(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def ply(encoding, elements, comments=()):
    """`elements` maps a name to its property declarations and its rows; a list property's value is a list."""
    codes = dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True))
    codes |= {"int64": "q", "uint64": "Q"}
    header, body = ["ply", f"format {encoding} 1.0", *comments], []
    for name, (properties, rows) in elements.items():
        header += [f"element {name} {len(rows)}", *(f"property {each}" for each in properties)]
        for row in rows:
            values = []
            for words, value in zip(map(str.split, properties), row, strict=True):
                listed = words[0] == "list"
                values += [(words[1], len(value)), *((words[2], x) for x in value)] if listed else [(words[0], value)]
            if encoding == "ascii":
                body.append(" ".join(str(value) for _, value in values).encode() + b"\n")
            else:
                order = ">" if "big" in encoding else "<"
                body += [struct.pack(order + codes[kind], value) for kind, value in values]
    return "\n".join([*header, "end_header\n"]).encode() + b"".join(body)


def house_ply(encoding):
    properties = ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue"]
    vertices = [[*place, *color] for place, color in zip(HOUSE.tolist(), HOUSE_COLORS.tolist(), strict=True)]
    faces = [[face] for face in HOUSE_FACES]
    return ply(encoding, {"vertex": (properties, vertices), "face": (["list uchar int vertex_indices"], faces)})


OFF = b"OFF\n5 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0.5 1.5 0\n4 0 1 2 3 255 0 0\n3 3 2 4 0 0 255\n"
BINARY_OFF = (
    b"OFF BINARY\n"
    + struct.pack(">3i", 5, 2, 0)
    + HOUSE.astype(">f4").tobytes()
    + struct.pack(">6i3f", 4, 0, 1, 2, 3, 3, 1, 0, 0)
    + struct.pack(">5i3f", 3, 3, 2, 4, 3, 0, 0, 1)
)


class Gltf:
    """Starts as one node with one triangle. `json` is the document, to be changed at will."""

    def __init__(self, positions=TRIANGLE):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""
        self.attributes = {"POSITION": self.accessor(positions)}
        self.primitive = {"attributes": self.attributes}
        self.node = {"mesh": self.add("meshes", primitives=[self.primitive]), "name": "shape"}
        self.json |= {"nodes": [self.node], "scenes": [{"nodes": [0]}]}

    def add(self, table, **entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def add_root(self, **node):
        self.json["scenes"][0]["nodes"].append(number := self.add("nodes", **node))
        return number

    def view(self, data, **fields):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, values, **fields):
        values = values if isinstance(values, np.ndarray) else np.float32(values)
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values[0].size]
        component = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}[values.dtype.char]
        view = self.view(values.tobytes())
        return self.add("accessors", bufferView=view, componentType=component, count=len(values), type=kind, **fields)

    def texture(self, pixels, **sampler):
        image = self.add("images", bufferView=self.view(png(pixels)), mimeType="image/png")
        return {"index": self.add("textures", source=image, sampler=self.add("samplers", **sampler))}

    def animate(self, node, path, times, values, interpolation="LINEAR", name=None):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        self.add(
            "animations",
            samplers=[sampler],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
            name=name,
        )

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps({"buffers": [{"byteLength": len(self.data), "uri": uri}], **self.json}).encode()

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}], **self.json}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def bending_gltf():
    """A triangle whose top corner follows the joint "elbow" at (0, 1, 0), which makes a quarter turn in a second."""
    gltf = Gltf([[0, 0, 0], [1, 0, 0], [0, 2, 0]])
    gltf.attributes["NORMAL"] = gltf.accessor([[1, 0, 0]] * 3)
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.uint8([[0, 0, 0, 0], [0, 1, 0, 0], [1, 9, 0, 0]]))
    gltf.attributes["WEIGHTS_0"] = gltf.accessor([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [1, 0, 0, 0]])
    elbow = gltf.add("nodes", name="elbow", translation=[0, 1, 0])
    shoulder = gltf.add_root(children=[elbow])
    binds = np.float32([np.eye(4), np.eye(4)])
    binds[1, 3, 1] = -1  # stored by column
    gltf.node["skin"] = gltf.add("skins", joints=[shoulder, elbow], inverseBindMatrices=gltf.accessor(binds))
    gltf.animate(elbow, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]], name="bend")
    return gltf


def everything_gltf():
    gltf = bending_gltf()
    gltf.attributes["TEXCOORD_0"] = gltf.accessor(np.uint16([[0, 0], [65535, 0], [0, 65535]]), normalized=True)
    gltf.primitive["indices"] = gltf.accessor(np.uint16([0, 1, 2]))
    sparse = {"count": 1, "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121}}
    sparse["values"] = {"bufferView": gltf.view(np.float32([0, 0, 1]).tobytes())}
    gltf.primitive["targets"] = [
        {"POSITION": gltf.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse)}
    ]
    gltf.animate(0, "weights", [0, 1], [0, 0, 0, 0, 1, 0], "CUBICSPLINE")
    texture = gltf.texture([[[255, 0, 0]]], wrapS=33071) | {"extensions": {"KHR_texture_transform": {"rotation": 1}}}
    gltf.primitive["material"] = gltf.add(
        "materials", pbrMetallicRoughness={"baseColorTexture": texture}, alphaMode="MASK"
    )
    lens = {"yfov": 1, "znear": 0.1}
    gltf.add_root(camera=gltf.add("cameras", type="perspective", perspective=lens), translation=[0, 1, 4], name="eye")
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}, "intensity": 30}]}}
    gltf.add_root(
        extensions={"KHR_lights_punctual": {"light": 0}}, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 4, 1]
    )
    strip = gltf.add("meshes", primitives=[{"attributes": {"POSITION": gltf.accessor(SQUARE)}, "mode": 5}])
    gltf.add_root(
        mesh=strip, extensions={"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": gltf.accessor([[1, 1, 2]])}}}
    )
    return gltf


def samples():
    """Sound files of every format and encoding, by name."""
    house = HOUSE[[[0, 1, 2], [0, 2, 3], [3, 2, 4]]]
    xyz = (["double x", "double y", "double z"], HOUSE.tolist())
    textured = {
        "vertex": xyz,
        "face": (["list uchar uint vertex_index", "list uchar float texcoord"], [[[0, 1, 2], [0, 0, 1, 0, 1, 1]]]),
    }
    strips = {"vertex": xyz, "tristrips": (["list int int vertex_indices"], [[[0, 1, 3, 2, -1, 3, 2, 4]]])}
    return {
        "house.obj": OBJ,
        "concave.obj": b"v 2 1 0 1 0 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 \\\n4 5 6\n",
        "text.stl": text_stl(house),
        "binary.stl": binary_stl(house, b"COLOR=\xff\0\0\xff", [0x8000, 31, 31 << 10]),
        "text.ply": house_ply("ascii"),
        "little.ply": house_ply("binary_little_endian"),
        "big.ply": house_ply("binary_big_endian"),
        "textured.ply": ply("ascii", textured, ["comment TextureFile brick.png"]),
        "strips.ply": ply("binary_little_endian", strips),
        "text.off": OFF,
        "binary.off": BINARY_OFF,
        "everything.gltf": everything_gltf().text(),
        "everything.glb": everything_gltf().glb(),
    }


def write_companions(folder):
    """The files that the samples refer to."""
    (folder / "house.mtl").write_bytes(MTL)
    (folder / "brick.png").write_bytes(png([[[200, 80, 40], [90, 90, 90]]]))


def blank_png(width, height, bits=1):
    """Black. It is made without an image in memory, so a very large one is quick."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, bits, 0, 0, 0, 0))
    rows = zlib.compress(bytes(height * (1 + (width * bits + 7) // 8)), 1)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def collada(image="brick.png", nodes="", scene='<instance_node url="#n0"/>'):
    """The node `n0` holds a textured triangle, and `scene` is the content of the scene's one node."""
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_images><image id="i"><init_from>{image}</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON>
<newparam sid="u"><surface type="2D"><init_from>i</init_from></surface></newparam>
<newparam sid="s"><sampler2D><source>u</source></sampler2D></newparam>
<technique sid="t"><lambert><diffuse><texture texture="s" texcoord="c"/></diffuse></lambert></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
</technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes><node id="n0"><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="m" target="#m"/></technique_common></bind_material></instance_geometry></node>{nodes}
</library_nodes>
<library_visual_scenes><visual_scene id="w"><node id="top">{scene}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>""".encode()
