"""Looking at a scene in pyraster's own viewer."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

import pyraster as pr
from pyraster import _checks, _color
from pyraster.compat.pyrender._stage import Stage
from pyraster.compat.pyrender.camera import OrthographicCamera, PerspectiveCamera
from pyraster.compat.pyrender.constants import DEFAULT_SCENE_SCALE, RenderFlags
from pyraster.compat.pyrender.scene import Scene
from pyraster.scene.cameras.projective import default_camera

_SWITCHES = {
    "flip_wireframe": RenderFlags.FLIP_WIREFRAME,
    "all_wireframe": RenderFlags.ALL_WIREFRAME,
    "all_solid": RenderFlags.ALL_SOLID,
    "shadows": RenderFlags.SHADOWS_ALL,
}
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(_SWITCHES, False),
    "cull_faces": True,
    "point_size": 1.0,
    "use_raymond_lighting": False,
    "use_direct_lighting": False,
    "lighting_intensity": 3.0,
    "show_world_axis": False,
    "window_title": "Scene Viewer",
}
_RAYMOND = [(math.cos(turn), math.sin(turn), -math.sqrt(3)) for turn in np.radians([60, 180, 300])]  # 30 degrees off


class Viewer:
    """Shows the scene as it is now, until the viewer is closed. Animation, recording and key handlers are left out."""

    is_active = False

    def __init__(
        self,
        scene: Scene,
        viewport_size: tuple[int, int] | None = None,
        render_flags: Mapping[str, Any] | None = None,
        viewer_flags: Mapping[str, Any] | None = None,
        registered_keys: Mapping[str, Any] | None = None,
        run_in_thread: bool = False,
        **kwargs: Any,
    ) -> None:
        options = {**_DEFAULTS, **(render_flags or {}), **(viewer_flags or {}), **kwargs}
        options.update(registered_keys=registered_keys, run_in_thread=run_in_thread)
        asked = [name for name, value in options.items() if name not in _DEFAULTS and (np.ndim(value) or value)]
        if asked:
            raise NotImplementedError(f"Viewer does not support {', '.join(asked)}: it takes {', '.join(_DEFAULTS)}")
        self.scene = _checks.instance("scene", scene, Scene)
        self.viewport_size = (640, 480) if viewport_size is None else viewport_size
        flags = sum(flag for name, flag in _SWITCHES.items() if options[name])
        stage = Stage(flags | (0 if options["cull_faces"] else RenderFlags.SKIP_CULL_FACES), is_linear=True)
        stage.update(scene, options["point_size"])
        stage.root.background = _color.srgb_to_linear(scene.bg_color[:3].clip(0, 1))
        camera = stage.root.add(_camera(scene, stage.root, *self.viewport_size))
        if options["use_raymond_lighting"] or options["use_direct_lighting"]:
            directions = _RAYMOND if options["use_raymond_lighting"] else [(0, 0, -1)]
            intensity = options["lighting_intensity"] / len(directions) / math.pi
            for direction in directions:
                camera.add(pr.DirectionalLight(intensity=intensity, direction=direction))
        if options["show_world_axis"]:
            stage.root.add(pr.helpers.axes((scene.scale or DEFAULT_SCENE_SCALE) / 3))
        pr.view(stage.root, camera, *self.viewport_size, title=options["window_title"])


def _camera(scene: Scene, root: pr.Scene, width: int, height: int) -> pr.Camera:
    node = scene.main_camera_node
    if node is None or node.camera is None:
        return default_camera(root, width / height)
    given, far = node.camera, node.camera.zfar or math.inf
    camera: pr.Camera
    if type(given) is PerspectiveCamera and given.yfov < math.pi:
        camera = pr.PerspectiveCamera(math.degrees(given.yfov), near=given.znear, far=far)
    elif type(given) is OrthographicCamera:
        camera = pr.OrthographicCamera(2 * given.ymag, near=given.znear, far=far)
    else:
        camera = pr.MatrixCamera(given.get_projection_matrix(width, height))
    camera.matrix = scene.get_pose(node)
    return camera
