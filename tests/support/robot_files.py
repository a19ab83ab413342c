"""Writes small URDF files for the tests, and the seed of their fuzz target."""

from model_files import SQUARE, png, text_stl
from xml_models import dae

BOX = '<box size="1 1 1"/>'


def urdf(*parts):
    return '<?xml version="1.0"?>\n<robot name="r">\n' + "\n".join(parts) + "\n</robot>\n"


def link(name, shape=BOX, more="", tag="visual"):
    return f'<link name="{name}"><{tag}><geometry>{shape}</geometry>{more}</{tag}></link>'


def joint(name, kind, parent, child, more=""):
    return f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>'


def mesh(filename, more=""):
    return f'<mesh filename="{filename}" {more}/>'


def write_meshes(folder):
    """The unit square as a plain STL, a red COLLADA file in millimetres and an OBJ with UVs; and a blue image."""
    (folder / "meshes").mkdir(parents=True, exist_ok=True)
    stl = text_stl(SQUARE[[[0, 1, 2], [0, 2, 3]]])
    (folder / "meshes/plate.stl").write_bytes(stl.encode() if isinstance(stl, str) else stl)
    asset = '<unit meter="0.001"/><up_axis>Y_UP</up_axis>'
    (folder / "meshes/red.dae").write_text(dae(positions=SQUARE * 1000, asset=asset))
    corners = "".join(f"v {x} {y} {z}\nvt {x} {y}\n" for x, y, z in SQUARE.tolist())
    (folder / "meshes/mapped.obj").write_text(corners + "f 1/1 2/2 3/3 4/4\n")
    (folder / "meshes/blue.png").write_bytes(png([[[0, 0, 255]]]))


ARM = urdf(
    link("base"),
    link("upper"),
    link("hand"),
    link("finger"),
    link("thumb"),
    joint("slide", "prismatic", "upper", "hand", '<origin xyz="2 0 0"/><limit lower="0" upper="0.5"/>'),
    joint("turn", "revolute", "base", "upper", '<origin xyz="0 0 1"/><axis xyz="0 0 2"/><limit lower="-1" upper="2"/>'),
    joint(
        "follow", "prismatic", "hand", "finger", '<axis xyz="0 0 1"/><mimic joint="slide" multiplier="2" offset="1"/>'
    ),
    joint("again", "prismatic", "hand", "thumb", '<axis xyz="0 0 1"/><mimic joint="follow" multiplier="-1"/>'),
)

EVERYTHING = ARM.replace(
    "</robot>",
    "\n".join(
        [
            '<material name="paint"><color rgba="0 1 0 0.5"/><texture filename="meshes/blue.png"/></material>',
            link("a", mesh("package://arm/meshes/plate.stl", 'scale="1 2 -1"'), '<material name="paint"/>'),
            link("b", mesh("meshes/red.dae"), '<origin xyz="0 1 0" rpy="0.1 0.2 0.3"/>'),
            link("c", '<capsule radius="0.1" length="1"/>'),
            link("d", '<cylinder radius="0.1" length="1"/>'),
            link("e", '<sphere radius="0.1"/>', tag="collision"),
            *map(joint, "abcde", ("planar", "floating", "spherical", "continuous", "fixed"), ["base"] * 5, "abcde"),
            "</robot>",
        ]
    ),
)
