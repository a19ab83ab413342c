"""The formats that can be loaded, by suffix and by content."""

import codecs
import re

HEAD_BYTES = 1 << 14  # how much of a file its format is told from
READERS = {  # suffix: module
    **{suffix: suffix for suffix in ("drc", "gltf", "obj", "off", "ply", "stl", "urdf")},
    "glb": "gltf",
    "dae": "collada",
    "zae": "collada",
    "3mf": "three_mf",
}
# The usual ones. trimesh is also asked about a file that nothing else explains.
TRIMESH_SUFFIXES = ("3dxml", "dxf", "step", "stp", "xaml", "xyz")

_SIGNATURES = {
    "glb": rb"glTF",
    "drc": rb"DRACO",
    "gltf": rb"\s*\{",
    "ply": rb"(?i)\s*ply\s",
    "off": rb"(?i)(\s*#[^\r\n]*[\r\n])*+\s*(ST)?[CN]*4?OFF",
    "stl": rb"(?i)\s*solid",
    "dae": rb"(?s)\s*(<[?!].*)?<COLLADA\b",
    "urdf": rb"(?s)\s*(<[?!].*)?<robot\b",
    "3mf": rb"(?is)PK\x03\x04.*3D/[^/]*\.model",
    "obj": rb"(?s)(.*[\r\n])?[ \t]*(v[ \t]+[-+.\d]|mtllib\s)",
}


def format_of(suffix: str, start: bytes, size: int) -> str | None:
    """The suffix if it is a model's, and otherwise the one that the content calls for."""
    if suffix in (*READERS, *TRIMESH_SUFFIXES):
        return suffix
    start = start.removeprefix(codecs.BOM_UTF8)
    if size == 84 + 50 * int.from_bytes(start[80:84], "little"):
        return "stl"
    return next((suffix for suffix, signature in _SIGNATURES.items() if re.match(signature, start)), None)
