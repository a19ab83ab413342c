"""Writes small COLLADA and 3MF files for the tests, and the seeds of their fuzz targets."""

import numpy as np

from model_files import SQUARE, png, zipped

VERTEX = '<input semantic="VERTEX" source="#v" offset="0"/>'
QUAD = f'<polylist material="slot">{VERTEX}<vcount>4</vcount><p>0 1 2 3</p></polylist>'
BOUND = (
    '<bind_material><technique_common><instance_material symbol="slot" target="#m"/></technique_common></bind_material>'
)
INSTANCE = f'<instance_geometry url="#g">{BOUND}</instance_geometry>'
RED = "<diffuse><color>1 0 0 1</color></diffuse>"


def source(name, rows):
    rows = np.asarray(rows, np.float64)
    return (
        f'<source id="{name}"><float_array id="{name}-a">{" ".join(map(repr, rows.ravel().tolist()))}</float_array>'
        f'<technique_common><accessor source="#{name}-a" stride="{rows[0].size}"/></technique_common></source>'
    )


def dae(primitive=QUAD, positions=SQUARE, *, shading=RED, kind="lambert", scene=None, **more):
    """A red square in the node "shape". `more` adds to the asset, effect, geometry, libraries or profile."""
    asset, effect, geometry, libraries, profile = (
        more.pop(name, "") for name in ("asset", "effect", "geometry", "libraries", "profile")
    )
    assert not more
    scene = scene or f'<node name="shape">{INSTANCE}</node>'
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
<library_effects><effect id="e"><profile_COMMON>{profile}
<technique sid="t"><{kind}>{shading}</{kind}></technique></profile_COMMON>{effect}</effect></library_effects>
<library_materials><material id="m" name="paint"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>{source("p", positions)}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
{primitive}</mesh>{geometry}</geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="w">{scene}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


def textured_dae(image="<init_from>brick.png</init_from>", shading="", **more):
    inputs = VERTEX + '<input semantic="TEXCOORD" source="#uv" offset="1" set="0"/>'
    quad = f'<polygons material="slot">{inputs}<p>0 3 1 2 2 1 3 0</p></polygons>'
    return dae(
        source("uv", SQUARE[::-1, :2]) + quad,
        shading=f'<diffuse><texture texture="s" texcoord="c"/></diffuse>{shading}',
        profile='<newparam sid="u"><surface><init_from>i</init_from></surface></newparam>'
        '<newparam sid="s"><sampler2D><source>u</source><wrap_s>CLAMP</wrap_s></sampler2D></newparam>',
        libraries=f'<library_images><image id="i">{image}</image></library_images>',
        **more,
    )


def skinned_dae(turn=0, joints="root elbow", **more):
    """The square is bound 1 along X. Its top edge follows the joint "elbow" at (1, 1, 0), which is turned about Z."""
    binds = np.array([np.eye(4), np.eye(4)])
    binds[1, :2, 3] = -1
    skin = f"""<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix>1 0 0 1 0 1 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix>
<source id="j"><Name_array>{joints}</Name_array></source>{source("b", binds)}{source("k", [1, 0.5])}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
<vertex_weights><input semantic="JOINT" source="#j" offset="0"/><input semantic="WEIGHT" source="#k" offset="1"/>
<vcount>1 1 2 1</vcount><v>0 0 0 0 0 1 1 1 1 0</v></vertex_weights></skin></controller></library_controllers>"""
    scene = f"""<node id="hip" sid="root" type="JOINT"><node id="arm" sid="elbow" name="elbow" type="JOINT">
<translate sid="place">1 1 0</translate><rotate sid="turn">0 0 1 {turn}</rotate></node></node>
<node name="shape"><instance_controller url="#c"><skeleton>#hip</skeleton>{BOUND}</instance_controller></node>"""
    return dae(scene=scene, libraries=skin + more.pop("libraries", ""), **more)


def square_object(first="", second=None, owner="", number=1):
    """A unit square of two triangles, with these attributes on each and on the object."""
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in SQUARE.tolist())
    second = first if second is None else second
    triangles = f'<triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>'
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" name="plate" {owner}>{mesh}</object>'


def model_part(resources, build='<item objectid="1"/>', unit="meter"):
    return (
        f'<?xml version="1.0"?><model unit="{unit}" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
        'xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" '
        'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">'
        f"<resources>{resources}</resources><build>{build}</build></model>"
    )


def three_mf(part, others=None):
    relationships = (
        '<Relationships><Relationship Target="/3D/main.model" Id="a" '
        'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>'
    )
    quarters = png([[[255, 0, 0, 255], [0, 255, 0, 0]], [[0, 0, 255, 255], [255, 255, 255, 0]]])
    return zipped({"_rels/.rels": relationships, "3D/main.model": part, "3D/Maps/a b.png": quarters, **(others or {})})


# Groups 2 to 7. In the last two, the texture lies over yellow, and multiplies it.
PROPERTIES = (
    '<basematerials id="2"><base name="red" displaycolor="#FF0000"/><base name="blue" displaycolor="#0000FF80"/>'
    '</basematerials><m:colorgroup id="3"><m:color color="#FFFF00"/><m:color color="#00bc0080"/></m:colorgroup>'
    '<m:compositematerials id="4" matid="2" matindices="0 1"><m:composite values="0.3 0.1"/></m:compositematerials>'
    '<m:texture2d id="9" path="/3d/maps/A%20B.png" filter="nearest" tilestyleu="mirror"/>'
    '<m:texture2dgroup id="5" texid="9">'
    + "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v, _ in SQUARE.tolist())
    + "</m:texture2dgroup>"
    + "".join(
        f'<m:multiproperties id="{number}" pids="3 5" blendmethods="{method}">'
        + "".join(f'<m:multi pindices="0 {corner}"/>' for corner in range(4))
        + "</m:multiproperties>"
        for number, method in ((6, "mix"), (7, "multiply"))
    )
)
