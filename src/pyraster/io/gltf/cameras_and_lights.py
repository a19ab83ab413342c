"""The cameras and lights of a glTF file."""

from __future__ import annotations

import math

from pyraster.io.gltf.entry import Entry
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import OrthographicCamera, PerspectiveCamera
from pyraster.scene.lights import DirectionalLight, Light, PointLight, SpotLight


def read_camera(entry: Entry) -> Camera:
    kind = entry.choice("type", ("perspective", "orthographic"))
    lens = entry.child(kind)
    near, far = lens.number("znear"), lens.number("zfar", math.inf)
    camera: Camera
    with entry.blamed():
        if kind == "perspective":
            camera = PerspectiveCamera(math.degrees(lens.number("yfov")), near=near, far=far, name=entry.name)
            aspect = lens.number("aspectRatio", 0)
        else:
            camera = OrthographicCamera(2 * abs(lens.number("ymag")), near=near, far=far, name=entry.name)
            aspect = abs(lens.number("xmag", 0) / lens.number("ymag"))
    camera._aspect = aspect if 1e-2 <= aspect <= 1e2 else None
    return camera


def read_light(entry: Entry) -> Light:
    light = _light(entry)
    light._change(follows_scale=True)
    return light


def _light(entry: Entry) -> Light:
    kind = entry.choice("type", ("directional", "point", "spot"))
    color, intensity = entry.numbers("color", 1, 1, 1), entry.number("intensity", 1) / math.pi
    reach, spot = entry.number("range", 0) or None, entry.child("spot")
    with entry.blamed():
        if kind == "directional":
            return DirectionalLight(color, intensity, name=entry.name)
        if kind == "point":
            return PointLight(color, intensity, range=reach, name=entry.name)
        outer = min(spot.number("outerConeAngle", math.pi / 4), math.pi / 2)  # float32 rounds pi / 2 up
        inner = min(spot.number("innerConeAngle", 0), outer)
        return SpotLight(color, intensity, range=reach, inner_angle=inner, outer_angle=outer, name=entry.name)
