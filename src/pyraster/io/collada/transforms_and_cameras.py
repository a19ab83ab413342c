"""The transforms and the cameras of a COLLADA file."""

from __future__ import annotations

import math
from xml.etree.ElementTree import Element

import numpy as np

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import Array
from pyraster.io.xml_files import numbers
from pyraster.math.quaternion import Quaternion
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import OrthographicCamera, PerspectiveCamera
from pyraster.scene.transform import Transform

_COUNTS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}


def local_matrix(node: Element, metres: float) -> Array:
    """The product of a node's transform elements, in their order."""
    matrix = np.eye(4)
    for each in node:
        if each.tag in _COUNTS:
            # Spelt out, because BLAS rounds differently from one CPU to the next.
            matrix = (matrix[:, :, None] * _step(each.tag, numbers(each.text, _COUNTS[each.tag]))).sum(axis=1)
    matrix[:3, 3] *= metres
    return matrix


def _step(kind: str, values: Array) -> Array:
    matrix = np.eye(4)
    if kind == "matrix":
        return values.reshape(4, 4)
    if kind == "lookat":
        return Transform(position=values[:3]).look_at(values[3:6], values[6:], forward=(0, 0, -1)).matrix
    if kind == "translate":
        matrix[:3, 3] = values
    elif kind == "scale":
        matrix[:3, :3] = np.diag(values)
    elif kind == "rotate" and values[:3].any():
        matrix[:3, :3] = Quaternion.from_axis_angle(values[:3], values[3], degrees=True).as_matrix()
    elif kind == "skew" and values[0]:
        matrix[:3, :3] += _shear(math.radians(values[0]), values[1:4], values[4:])
    return matrix


def _shear(angle: float, turned: Array, along: Array) -> Array:
    """RenderMan's skew, less the identity: points slide `along` so that the vector `turned` leans by `angle`."""
    along = along / math.hypot(*along)
    forward = math.fsum(turned * along)
    across = turned - forward * along
    height = math.hypot(*across)
    slope = math.tan(math.atan2(forward, height) + angle) - np.divide(forward, height)
    return np.outer(along, across / height * slope)


def read_camera(camera: Element, metres: float) -> Camera:
    lens = camera.find("optics/technique_common/*")
    if lens is None or lens.tag not in ("perspective", "orthographic"):
        raise LoadError("it is neither perspective nor orthographic")
    given = {each.tag: float(numbers(each.text, 1)[0]) for each in lens if (each.text or "").strip()}
    if lens.tag == "perspective":
        x, y = (math.tan(math.radians(given.get(tag, 0)) / 2) for tag in ("xfov", "yfov"))
    else:
        x, y = (abs(given.get(tag, 0)) * metres for tag in ("xmag", "ymag"))
    aspect = x / y if x and y else given.get("aspect_ratio", 0)
    half_height = y or x / (aspect or 1)
    near, far = given.get("znear", 0.001 / metres) * metres, given.get("zfar", math.inf) * metres
    result: Camera
    if lens.tag == "perspective":
        result = PerspectiveCamera(math.degrees(2 * math.atan(half_height)), near=near, far=far)
    else:
        result = OrthographicCamera(2 * half_height, near=near, far=far)
    result._aspect = aspect if 0 < aspect < math.inf else None
    return result
