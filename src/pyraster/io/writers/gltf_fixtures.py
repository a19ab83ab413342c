"""Writes cameras, lights and animation tracks to glTF."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyraster.geometry.vertex_data import unit
from pyraster.io.writers.gltf_container import Container
from pyraster.scene.animation import Track
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import OrthographicCamera, PerspectiveCamera
from pyraster.scene.lights import DirectionalLight, Light, SpotLight

_INTERPOLATIONS = {"linear": "LINEAR", "step": "STEP", "cubic": "CUBICSPLINE"}
_ENDLESS = 1e6  # view heights: an orthographic camera must have a far plane


def camera_entry(camera: Camera) -> dict[str, Any] | None:
    """None for a kind that glTF lacks."""
    if isinstance(camera, PerspectiveCamera):
        kind, lens = "perspective", {"yfov": math.radians(camera.fov), "znear": camera.near}
        lens |= {"zfar": camera.far} if camera.far < math.inf else {}
        lens |= {"aspectRatio": camera._aspect} if camera._aspect else {}
    elif isinstance(camera, OrthographicCamera) and camera.far > 0:
        half, near = camera.view_height / 2, max(camera.near, 0)
        far = min(camera.far, near + _ENDLESS * camera.view_height)
        kind, lens = (
            "orthographic",
            {"xmag": half * (camera._aspect or 4 / 3), "ymag": half, "znear": near, "zfar": far},
        )
    else:
        return None
    return {"type": kind, kind: lens, "name": camera.name}


def light_entry(light: Light) -> dict[str, Any]:
    peak = max(*light.color, 1)
    kind = "directional" if isinstance(light, DirectionalLight) else "spot" if isinstance(light, SpotLight) else "point"
    entry = {
        "type": kind,
        "color": [part / peak for part in light.color],
        "intensity": math.pi * light.intensity * peak,
    }
    if (reach := getattr(light, "range", None)) is not None:
        entry["range"] = reach
    if isinstance(light, SpotLight):  # glTF's inner angle is always the smaller
        inner = min(light.inner_angle, light.outer_angle * (1 - 1e-6))
        entry["spot"] = {"innerConeAngle": inner, "outerConeAngle": light.outer_angle}
    return entry


def aiming_turn(light: Light) -> list[float] | None:
    """In glTF a scale turns a light. This is the rotation of a child that shines as the light does, if it needs one."""
    linear = (light.matrix if light.parent is None else light.parent.world_matrix @ light.matrix)[:3, :3]
    if light._settings.follows_scale or not np.linalg.det(linear):
        return None
    x, y, z = unit(np.linalg.solve(linear, light.world_rotation.apply((0, 0, 1)))).tolist()
    if z > 1 - 1e-12:
        return None
    turn: list[float] = unit(np.array([-y, x, 0, 1 + z])).tolist() if z > 1e-12 - 1 else [1, 0, 0, 0]
    return turn


def sampler_entry(container: Container, track: Track) -> dict[str, Any]:
    """glTF's times start at 0 or later, and no two are equal."""
    times, values, interpolation = (
        np.maximum(track.times, 0).astype(np.float32),
        np.array(track.values),
        track.interpolation,
    )
    for key in range(1, len(times)) if (times[1:] <= times[:-1]).any() else ():
        times[key] = max(times[key], np.nextafter(times[key - 1], np.float32(np.inf)))
    if interpolation == "cubic" and len(times) < 2:
        values, interpolation = values[:, 1], "step"
    if track.property == "rotation":
        keys = values[:, 1] if interpolation == "cubic" else values
        keys[:] = unit(keys)
    rows = values.reshape(-1, 1 if track.property == "weights" else values.shape[-1])
    return {
        "input": container.accessor(times, has_bounds=True),
        "output": container.accessor(rows),
        "interpolation": _INTERPOLATIONS[interpolation],
    }
