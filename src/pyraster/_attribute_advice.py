"""Tells a mistaken assignment, such as `node.positon = p`, from an attribute of the user's own, such as `node.mass`.

Names are compared in lower case and without underscores.
"""

from __future__ import annotations

import functools
import sys
import warnings

from pyraster.errors import PyrasterWarning

_MATERIAL_SETTINGS = "color colour opacity alpha texture wireframe metallic roughness emissive side castsshadows"

# Names that other libraries or other classes use; something that the object must have; and the right way, if that is
# not simply to set it. The first row that fits is taken.
_HABITS = (
    ("pose transform transformation matrixworld worldtransform worldpose", "world_matrix", None),
    ("localmatrix localtransform modelmatrix", "matrix", None),
    ("pos location translation localposition", "position", None),
    ("quaternion quat orientation rot rotationquaternion localrotation", "rotation", None),
    ("euler eulerangles rotationeuler", "rotation", "set `rotation` to `Quaternion.from_euler(...)`"),
    ("scaling localscale", "scale", None),
    ("x y z", "position", "set `position` to all three coordinates"),
    ("hidden hide isvisible visibility", "visible", None),
    ("yfov fovy vfov fieldofview", "fov", "set `fov`, in degrees"),
    ("fov yfov zoom ymag", "view_height", None),
    ("fov yfov intrinsics fx fy cx cy", "K", None),
    ("distcoeffs", "distortion", None),
    ("extrinsics", "K", "set `R` and `t`"),
    ("znear", "near", None),
    ("zfar", "far", None),
    ("aspect aspectratio width height resolution", "project", "pass `width` and `height` to `render`"),
    ("target up direction", "project", "call `look_at(target, up)`"),
    ("eye", "project", "set `position`"),
    ("target", "direction", "call `look_at(target)`"),
    ("direction", "intensity", "only a DirectionalLight and a SpotLight have a direction"),
    ("castshadow castshadows castsshadows", "shadows", None),
    ("energy power strength brightness", "intensity", None),
    ("colour", "color", None),
    ("angle outerconeangle", "outer_angle", None),
    ("innerconeangle", "inner_angle", None),
    ("distance", "range", None),
    ("bgcolor backgroundcolor clearcolor", "ambient", "set `background`"),
    ("ambientlight ambientcolor", "ambient", None),
    ("camera maincamera", "ambient", "pass the camera to `render`"),
    ("background ambient environment", "traverse", "only a Scene has that, so add this node to one"),
    ("pointsize", "size", None),
    ("linewidth", "width", None),
    ("material", "set_material", "call `set_material(material)`, which reaches every mesh of the subtree"),
    ("castshadow castshadows shadows", "material", "set `material.casts_shadows`"),
    (_MATERIAL_SETTINGS, "material", "set it on the node's `material`"),
    ("vertices positions colors faces indices normals uvs", "geometry", "call `geometry.update(...)`"),
    (_MATERIAL_SETTINGS, "set_material", "that belongs to a material, so call `set_material(material)`"),
    ("vertices faces triangles vertexcolors vertexnormals", "vertex_count", "call `update(...)`"),
    ("basecolor basecolorfactor diffuse diffusecolor albedo", "alpha_mode", "set `color`"),
    ("map diffusemap basecolortexture", "texture", None),
    ("normalmap", "normal_texture", None),
    ("metalness metallicfactor", "metallic", None),
    ("roughnessfactor", "roughness", None),
    ("emission emissivefactor", "emissive", None),
    ("alpha transparency transparent", "opacity", None),
    ("doublesided", "side", None),
    ("castshadow shadows", "casts_shadows", None),
    ("color texture", "uniforms", "a ShaderMaterial takes its values from `uniforms`"),
    ("metallic metalness roughness emissive normaltexture", "alpha_mode", "use a StandardMaterial, which has that"),
    ("shininess specular", "alpha_mode", "use a PhongMaterial, which has that"),
    ("offset repeat scale rotation magnify", "with_options", "make another texture with `with_options(...)`"),
)


def warn_if_mistaken(owner: object, name: str, value: object) -> None:
    """Called before a public name that is not a property is set."""
    kind: type = type(owner)
    advice = _advice(kind, name)
    if advice is None or name in vars(owner) or (callable(value) and hasattr(kind, name)):
        return
    caller = sys._getframe(1)  # the compiled `__setattr__` has no frame
    if caller.f_code.co_argcount and caller.f_locals.get(caller.f_code.co_varnames[0]) is owner:
        method = caller.f_code.co_name
        if method != "__setattr__" and hasattr(kind, method):
            return  # a subclass is setting an attribute of its own
    message = f"setting `{name}` on a {kind.__name__} changes nothing that pyraster reads: {advice}"
    warnings.warn(message, PyrasterWarning, stacklevel=2)


@functools.lru_cache(maxsize=1024)
def _advice(kind: type, name: str) -> str | None:
    ours = [base for base in kind.__mro__ if base.__module__.startswith("pyraster.")]
    members = {key: member for base in reversed(ours) for key, member in vars(base).items() if key[0] != "_"}
    if hasattr(kind, name):
        return f"it is a method, so call `{name}(...)`" if callable(members.get(name)) else None
    plain = _plain(name)
    for real, member in members.items():
        if hasattr(member, "__set__") and _is_misspelling(plain, _plain(real)):
            return f"did you mean `{real}`?"
    for names, needed, advice in _HABITS:
        if needed in members and plain in names.split():
            return advice or f"set `{needed}`"
    return None


def _plain(name: str) -> str:
    return name.lower().replace("_", "") if len(name) > 1 else name


def _is_misspelling(given: str, real: str) -> bool:
    """Whether they differ by one slip at most. Short names allow fewer kinds, or `stale` would be taken for `scale`."""
    if given == real:
        return True
    swaps = (real[:i] + real[i + 1] + real[i] + real[i + 2 :] for i in range(len(real) - 1))
    if len(real) >= 4 and given in swaps:
        return True
    if len(real) < 5 or given[:1] != real[0]:
        return False
    is_suffixed = given[:-1] == real and given[-1] != real[-1]  # `positions` and `scale0` are the user's own
    if given in _shortened(real) or (real in _shortened(given) and not is_suffixed):
        return True
    return len(given) == len(real) > 6 and sum(a != b for a, b in zip(given, real, strict=True)) == 1


def _shortened(word: str) -> list[str]:
    return [word[:i] + word[i + 1 :] for i in range(len(word))]
