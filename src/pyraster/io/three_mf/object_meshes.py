"""The meshes of one 3MF object: one for each group of properties that its triangles use."""

from __future__ import annotations

from functools import partial
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.geometry.geometry import Geometry
from pyraster.io.array_cleaning import Array, narrowed
from pyraster.io.broken_vertices import Vertices
from pyraster.io.source import Source
from pyraster.io.three_mf.layered_material import layered_material
from pyraster.io.three_mf.model_part import ModelPart, integers
from pyraster.io.three_mf.property_groups import Layer, PropertyGroups, check_rows
from pyraster.io.welding import Welder
from pyraster.io.xml_files import numbers
from pyraster.materials.standard import StandardMaterial
from pyraster.scene.drawables import Mesh

_NO_GROUP = -1


def read_meshes(source: Source, part: ModelPart, groups: PropertyGroups, owner: Element, place: str) -> list[Mesh]:
    vertices = Vertices(source, narrowed(part.rows(owner.find("mesh/vertices"), "vertex") * part.metres), place)
    rows = part.rows(owner.find("mesh/triangles"), "triangle")
    corners = integers(rows[:, :3])
    if (kept := vertices.usable("triangle", corners)) is not None:
        rows, corners = rows[kept], corners[kept]
    default_group, default_row = _NO_GROUP, 0
    with source.forgiving(f"the colour of {place}"):
        default_group, default_row = integers(numbers(f"{owner.get('pid') or -1} {owner.get('pindex') or 0}", 2))
    # A triangle with no property of its own takes the object's, and a corner with none takes the first corner's.
    used_groups = integers(np.where(np.isnan(rows[:, 4]), np.nan, rows[:, 3]), default_group)
    first = integers(rows[:, 4:5], default_row)
    properties = np.hstack([first, integers(rows[:, 5:], first)])
    welder, meshes = Welder(len(vertices.positions)), []
    order = np.argsort(used_groups, kind="stable")
    for chosen in np.split(order, np.flatnonzero(np.diff(used_groups[order])) + 1) if len(order) else ():
        layers = list[Layer]()
        if (number := int(used_groups[chosen[0]])) != _NO_GROUP:
            with source.forgiving(f"the property group {number}"):
                check_rows(properties[chosen], (found := groups.layers(part, number))[0])
                layers = found
        whole = len(chosen) == len(order)
        meshes.append(_mesh(vertices.positions, welder, corners[chosen], properties[chosen], layers, whole=whole))
    return meshes


def _mesh(
    positions: Array, welder: Welder, corners: Array, properties: Array, layers: list[Layer], whole: bool
) -> Mesh:
    """Vertices are split only where their corners' properties differ. A `whole` object's otherwise keep their order."""
    is_flat = not layers or (len(layers) == 1 and layers[0].texture is None and (properties == properties[:, :1]).all())
    indices, properties = corners.reshape(-1), properties.reshape(-1)
    rows, used = properties[::3], None
    if not (is_flat and whole):
        indices, sources = welder.weld(indices, None if is_flat else properties)
        used = corners.reshape(-1)[sources]
        positions, rows = positions[used], rows if is_flat else properties[sources]
    geometry = partial(Geometry._adopt, 3, positions, indices, source_vertices=used)
    if not layers:
        return Mesh(geometry())
    if len(layers) > 1:
        attributes = {f"layer{number}": layer.rows[rows] for number, layer in enumerate(layers)}
        return Mesh(geometry(attributes=attributes), layered_material(layers))
    [layer] = layers
    if layer.texture is not None:
        material = StandardMaterial(texture=layer.texture, alpha_mode="opaque")
        return Mesh(geometry(uvs=layer.rows[rows]), material)
    if (rows == rows[0]).all():
        material = StandardMaterial(layer.rows[rows[0]], name=layer.names[rows[0]] if layer.names else None)
        return Mesh(geometry(), material)
    return Mesh(geometry(**{"face_colors" if is_flat else "colors": layer.rows[rows]}))
