"""Writes OBJ, PLY and STL, which have no hierarchy: each shape that shows is written where it now is in the world."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyraster.geometry.geometry import Geometry
from pyraster.geometry.vertex_data import face_normals, unit
from pyraster.io import wires
from pyraster.io.array_cleaning import Array, narrowed
from pyraster.io.writers.output import Files, Losses, Pieces, image_file, raw, srgb
from pyraster.materials.base import Material
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.surfaces import LitMaterial, PhongMaterial, ShadowCatcher, UnlitMaterial
from pyraster.materials.texture_maps import is_srgb
from pyraster.scene.node import Drawable
from pyraster.scene.transform import Transform

_ROWS_AT_A_TIME = 1 << 15
_DEFAULT_GREY = 0.7, 0.7, 0.7, 1
_MAPS = {"map_Kd": "texture", "map_Ke": "emissive_texture", "norm": "normal_texture"}


class _Shape(NamedTuple):
    node: Any
    geometry: Geometry  # in the world


def _shapes(root: Transform, losses: Losses) -> list[_Shape]:
    shapes, pending = [], [root]
    while pending:
        node: Any = pending.pop()
        if not node.visible:
            continue
        pending += reversed(node.children)
        if not isinstance(node, Drawable) or not node._geometry.primitive_count:
            continue
        if isinstance(node._material, ShadowCatcher):
            losses.add("shadow catchers", node)
            continue
        geometry, world = node._geometry if node._deformer is None else node._deformer(node), node.world_matrix  # type: ignore[attr-defined]
        for matrix in [world] if node._matrices is None else world @ node._matrices:
            shapes.append(_Shape(node, geometry if (matrix == np.eye(4)).all() else geometry.transformed(matrix)))
    if not shapes:
        raise ValueError(f"node must have something to draw, and nothing under {root!r} shows")
    return shapes


def _color_of(shape: _Shape, losses: Losses) -> tuple[float, ...]:
    material = shape.node.material
    if isinstance(material, (UnlitMaterial, LitMaterial)):
        *rgb, alpha = material._values_for(shape.geometry._arrays.features)["color"]
        return (*rgb, alpha * material.opacity)
    if not wires.is_shaded_by_depth(material):
        losses.add("shaders", material)
    return _DEFAULT_GREY if shape.geometry.colors is None else (1, 1, 1, 1)


def write_stl(root: Transform, path: Path, losses: Losses) -> Files:
    shapes = _shapes(root, losses)
    meshes = [shape.geometry for shape in shapes if shape.geometry.triangle_count]
    if not meshes:
        raise ValueError("STL holds only triangles, and there are none: save points and lines as .ply or .glb")
    if len(meshes) < len(shapes):
        losses.add("points and lines")
    if any(narrowed(mesh.positions).dtype == np.float64 for mesh in meshes):
        losses.add("detail so far from the origin")

    def pieces() -> Iterator[bytes | memoryview]:
        yield b"binary STL from pyraster".ljust(80) + sum(mesh.triangle_count for mesh in meshes).to_bytes(4, "little")
        for mesh in meshes:
            for start in range(0, mesh.triangle_count, _ROWS_AT_A_TIME):
                indices = mesh.indices[start : start + _ROWS_AT_A_TIME]
                facets = np.zeros(len(indices), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
                facets["normal"] = unit(face_normals({"positions": mesh.positions, "indices": indices}))
                facets["corners"] = mesh.positions[indices]
                yield raw(facets)

    return {path: pieces()}


def write_ply(root: Transform, path: Path, losses: Losses) -> Files:
    """A material's colour goes into those of the vertices or the faces."""
    shapes = _shapes(root, losses)
    if any(any(shape.node.material._textures()) for shape in shapes):
        losses.add("textures")
    if len({shape.geometry._corners == 1 for shape in shapes}) > 1:
        losses.add("points beside faces or lines, except as vertices that nothing uses")
    tints = [_color_of(shape, losses) for shape in shapes]
    values = [shape.geometry._arrays.values for shape in shapes]
    by_face = all("face_colors" in each and "colors" not in each for each in values)
    if not by_face:
        values = [
            each.geometry._arrays.unwelded.values if "face_colors" in own else own
            for each, own in zip(shapes, values, strict=True)
        ]

    positions = narrowed(np.concatenate([each["positions"] for each in values]))
    vertex = dict(zip("xyz", positions.T, strict=True))
    if all("normals" in each for each in values):
        vertex |= dict(zip(("nx", "ny", "nz"), np.concatenate([each["normals"] for each in values]).T, strict=True))
    elif any("normals" in each.geometry._arrays.values for each in shapes):
        losses.add("the normals of some shapes but not of all")
    if all("uvs" in each for each in values):
        u, v = np.concatenate([each["uvs"] for each in values]).T
        vertex |= {"s": u, "t": 1 - v}
    colors = {}
    if by_face or any("colors" in each or tint != _DEFAULT_GREY for each, tint in zip(values, tints, strict=True)):
        rows = [_color_bytes(each, tint, by_face) for each, tint in zip(values, tints, strict=True)]
        colors = dict(zip(("red", "green", "blue", "alpha"), np.concatenate(rows).T, strict=True))

    starts = np.cumsum([0, *(len(each["positions"]) for each in values)]).tolist()
    elements = {"vertex": vertex if by_face else vertex | colors}
    for corners in (3, 2):
        lists = [
            each["indices"] + start
            for each, start in zip(values, starts, strict=False)
            if each["indices"].shape[1] == corners
        ]
        indices = np.concatenate(lists).astype(np.int32) if lists else None
        if indices is not None and corners == 3:
            elements["face"] = {"vertex_indices": indices, **(colors if by_face else {})}
        elif indices is not None:
            elements["edge"] = {"vertex1": indices[:, 0], "vertex2": indices[:, 1]}
    return {path: _ply_pieces(elements)}


def _color_bytes(values: dict[str, Any], tint: tuple[float, ...], by_face: bool) -> Array:
    own = values.get("face_colors" if by_face else "colors", np.ones((1, 3)))
    rgba = np.tile(tint, (len(own), 1)).astype(np.float64)
    rgba[:, : own.shape[1]] *= own
    levels = np.rint(255 * np.column_stack([srgb(rgba[:, :3]), rgba[:, 3].clip(0, 1)])).astype(np.uint8)
    return np.broadcast_to(levels, (len(values["indices" if by_face else "positions"]), 4))


def _ply_pieces(elements: dict[str, dict[str, Array]]) -> Pieces:
    types = {"float32": "float", "float64": "double", "int32": "int", "uint8": "uchar"}
    header, bodies = ["ply", "format binary_little_endian 1.0"], []
    for element, properties in elements.items():
        count, columns = len(next(iter(properties.values()))), dict[str, Array]()
        header.append(f"element {element} {count}")
        for name, column in properties.items():
            header.append(f"property {'list uchar ' * (column.ndim > 1)}{types[column.dtype.name]} {name}")
            columns |= {"length": np.full(count, 3, np.uint8), name: column} if column.ndim > 1 else {name: column}
        table = np.empty(
            count, [(name, each.dtype.newbyteorder("<"), each.shape[1:]) for name, each in columns.items()]
        )
        for name, column in columns.items():
            table[name] = column
        bodies.append(raw(table))
    return ["\n".join([*header, "end_header\n"]).encode(), *bodies]


def write_obj(root: Transform, path: Path, losses: Losses) -> Files:
    """With a material library and its textures beside it, which are named after it."""
    shapes, stem = _shapes(root, losses), _word(path.stem)
    names: dict[Material, str] = {}
    library, images = list[str](), dict[bytes, Path]()
    for shape in shapes:
        if (material := shape.node.material) not in names:
            name = _word(material.name or "material")
            names[material] = f"{name}_{len(names)}" if material.name is None or name in names.values() else name
            library += f"newmtl {names[material]}", *_statements(material, _color_of(shape, losses), losses)
            for keyword, slot in _MAPS.items():
                texture = getattr(material, slot, None)
                if texture is not None and (file := image_file(texture, is_srgb(slot))) is not None:
                    image = images.setdefault(file[0], path.with_name(f"{stem}_{len(images)}.{file[1]}"))
                    (u, v), (width, height) = texture._offset, texture._scale
                    options = f"-s {width} {height} -o {u} {1 - height - v} " * bool(texture._mapping())
                    library.append(f"{keyword} {options}{'-clamp on ' * (texture.wrap == 'clamp')}{image.name}")
    mtl = path.with_name(f"{stem}.mtl")
    text = "\n".join([*library, ""]).encode("utf-8", "surrogateescape")
    return {
        path: _obj_pieces(shapes, names, mtl.name),
        mtl: [text],
        **{image: [data] for data, image in images.items()},
    }


def _word(name: str) -> str:
    """Line ends and # would end a statement, and many readers stop at a space."""
    return re.sub(r"[\s#\\\x00-\x1f]", "_", name)


def _statements(material: Material, color: tuple[float, ...], losses: Losses) -> Iterator[str]:
    def as_srgb(linear: Any) -> str:
        return " ".join(f"{part:.6g}" for part in srgb(linear[:3]))

    yield from (f"Kd {as_srgb(color)}", f"d {color[3]:.6g}")
    if isinstance(material, LitMaterial):
        yield f"Ke {as_srgb(np.multiply(material.emissive, material.emissive_strength))}"
    if isinstance(material, StandardMaterial):
        yield from (f"Pm {material.metallic:.6g}", f"Pr {material.roughness:.6g}")
        if material._values().keys() - StandardMaterial()._values().keys() - {"emissive", *_MAPS.values()}:
            losses.add("a material's further layers", material)
    elif isinstance(material, PhongMaterial):
        yield from (f"Ks {as_srgb(material.specular)}", f"Ns {material.shininess:.6g}", "illum 2")
    else:
        yield f"illum {int(not isinstance(material, UnlitMaterial))}"
    kept = [getattr(material, slot, None) for slot in _MAPS.values()]
    if any(texture not in kept or texture._rotation or texture.uv_set for texture in material._textures()):
        losses.add("maps other than colour, emission and normals, or turned ones", material)


def _obj_pieces(shapes: list[_Shape], materials: dict[Material, str], library: str) -> Iterator[bytes]:
    yield f"mtllib {library}\n".encode("utf-8", "surrogateescape")
    firsts = {"positions": 1, "uvs": 1, "normals": 1}  # each kind of row is counted through the whole file
    for number, (node, geometry) in enumerate(shapes):
        values = (geometry._arrays if geometry.face_colors is None else geometry._arrays.unwelded).values
        heading = f"o {_word(node.name or f'shape_{number}')}\nusemtl {materials[node.material]}\n"
        yield heading.encode("utf-8", "replace")
        positions = narrowed(values["positions"])
        digits = " %.9g" if positions.dtype == np.float32 else " %.17g"
        if "colors" in values:
            yield from _lines(f"v{digits * 3} %.5g %.5g %.5g\n", np.hstack([positions, srgb(values["colors"][:, :3])]))
        else:
            yield from _lines(f"v{digits * 3}\n", positions)
        kinds = [name for name in firsts if name in values and (geometry._corners == 3 or name == "positions")]
        if "uvs" in kinds:
            yield from _lines("vt %.9g %.9g\n", values["uvs"] * (1, -1) + (0, 1))
        if "normals" in kinds:
            yield from _lines("vn %.7g %.7g %.7g\n", values["normals"])
        corner = "/".join("%d" * (name in kinds) for name in firsts).rstrip("/")
        statement = "plf"[geometry._corners - 1] + f" {corner}" * geometry._corners + "\n"
        yield from _lines(statement, values["indices"][..., None] + np.array([firsts[name] for name in kinds]))
        for name in kinds:
            firsts[name] += len(positions)


def _lines(pattern: str, rows: Array) -> Iterator[bytes]:
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        some = rows[start : start + _ROWS_AT_A_TIME]
        yield pattern.encode() * len(some) % tuple(some.ravel().tolist())
