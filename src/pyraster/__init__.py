"""A fast 3D renderer that needs no GPU, driver or display."""

import importlib
from typing import TYPE_CHECKING, Any

from pyraster import _moved, shading
from pyraster._native.runtime import system_info
from pyraster._version import __version__ as __version__
from pyraster.errors import LimitError, LoadError, PyrasterError, PyrasterWarning, ShaderError, SingularTransformError
from pyraster.geometry import shapes
from pyraster.geometry.geometry import Geometry
from pyraster.materials.base import Material
from pyraster.materials.environment import Environment
from pyraster.materials.standard import StandardMaterial
from pyraster.materials.surfaces import LambertMaterial, PhongMaterial, ShadowCatcher, UnlitMaterial
from pyraster.materials.texture import Texture
from pyraster.math import matrices
from pyraster.math.quaternion import Quaternion
from pyraster.rendering.node_pictures import node_png as _node_png
from pyraster.scene.cameras.camera import Camera
from pyraster.scene.cameras.projective import OrthographicCamera, PerspectiveCamera
from pyraster.scene.drawables import InstancedMesh, Lines, Mesh, Points
from pyraster.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from pyraster.scene.poses import set_poses, world_matrices
from pyraster.scene.scene import Scene
from pyraster.scene.shear import ShearReport
from pyraster.scene.transform import Transform

if TYPE_CHECKING:
    from pyraster import dataset, differentiable, effects
    from pyraster.debug.capturing import capture
    from pyraster.debug.diagnosis import diagnose
    from pyraster.debug.tracing import trace
    from pyraster.debug.viewer import view
    from pyraster.images.colormaps import colormap
    from pyraster.io.loading import load
    from pyraster.io.model import Model
    from pyraster.io.robot import Joint, Robot
    from pyraster.io.trimesh_scenes import from_trimesh
    from pyraster.io.writers import save
    from pyraster.materials.custom import ShaderMaterial
    from pyraster.materials.scalar import ScalarMaterial
    from pyraster.math import conventions
    from pyraster.rendering.filming import save_film
    from pyraster.rendering.frame import Frame
    from pyraster.rendering.moment import snapshot
    from pyraster.rendering.renderer import Renderer, render, render_batch
    from pyraster.rendering.visibility import visible
    from pyraster.scene import helpers
    from pyraster.scene.animation import Animation, Track
    from pyraster.scene.cameras.beams import RayCamera
    from pyraster.scene.cameras.calibrated import CalibratedCamera
    from pyraster.scene.cameras.equirectangular import EquirectangularCamera
    from pyraster.scene.cameras.fisheye import FisheyeCamera
    from pyraster.scene.cameras.matrix import MatrixCamera
    from pyraster.scene.edges import Edges
    from pyraster.scene.label import Label

# The renderer, and what most programs do not need, are imported on first use.
_LAZY: dict[str, str] = {
    "Animation": "pyraster.scene.animation",
    "CalibratedCamera": "pyraster.scene.cameras.calibrated",
    "Edges": "pyraster.scene.edges",
    "EquirectangularCamera": "pyraster.scene.cameras.equirectangular",
    "FisheyeCamera": "pyraster.scene.cameras.fisheye",
    "Frame": "pyraster.rendering.frame",
    "Joint": "pyraster.io.robot",
    "Label": "pyraster.scene.label",
    "MatrixCamera": "pyraster.scene.cameras.matrix",
    "Model": "pyraster.io.model",
    "RayCamera": "pyraster.scene.cameras.beams",
    "Renderer": "pyraster.rendering.renderer",
    "Robot": "pyraster.io.robot",
    "ScalarMaterial": "pyraster.materials.scalar",
    "ShaderMaterial": "pyraster.materials.custom",
    "Track": "pyraster.scene.animation",
    "capture": "pyraster.debug.capturing",
    "colormap": "pyraster.images.colormaps",
    "conventions": "pyraster.math.conventions",
    "dataset": "pyraster.dataset",
    "diagnose": "pyraster.debug.diagnosis",
    "differentiable": "pyraster.differentiable",
    "effects": "pyraster.effects",
    "from_trimesh": "pyraster.io.trimesh_scenes",
    "helpers": "pyraster.scene.helpers",
    "load": "pyraster.io.loading",
    "render": "pyraster.rendering.renderer",
    "render_batch": "pyraster.rendering.renderer",
    "save": "pyraster.io.writers",
    "save_film": "pyraster.rendering.filming",
    "snapshot": "pyraster.rendering.moment",
    "trace": "pyraster.debug.tracing",
    "view": "pyraster.debug.viewer",
    "visible": "pyraster.rendering.visibility",
}

_moved.serve_old_modules()
Transform._repr_png_ = _node_png  # type: ignore[attr-defined]  # set here, because a node knows nothing of rendering

__all__ = [
    "Animation",
    "CalibratedCamera",
    "Camera",
    "DirectionalLight",
    "Edges",
    "Environment",
    "EquirectangularCamera",
    "FisheyeCamera",
    "Frame",
    "Geometry",
    "InstancedMesh",
    "Joint",
    "Label",
    "LambertMaterial",
    "Light",
    "LimitError",
    "Lines",
    "LoadError",
    "Material",
    "MatrixCamera",
    "Mesh",
    "Model",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PhongMaterial",
    "PointLight",
    "Points",
    "PyrasterError",
    "PyrasterWarning",
    "Quaternion",
    "RayCamera",
    "Renderer",
    "Robot",
    "ScalarMaterial",
    "Scene",
    "ShaderError",
    "ShaderMaterial",
    "ShadowCatcher",
    "ShearReport",
    "SingularTransformError",
    "SpotLight",
    "StandardMaterial",
    "Texture",
    "Track",
    "Transform",
    "UnlitMaterial",
    "capture",
    "colormap",
    "conventions",
    "dataset",
    "diagnose",
    "differentiable",
    "effects",
    "from_trimesh",
    "helpers",
    "load",
    "matrices",
    "render",
    "render_batch",
    "save",
    "save_film",
    "set_poses",
    "shading",
    "shapes",
    "snapshot",
    "system_info",
    "trace",
    "view",
    "visible",
    "world_matrices",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'pyraster' has no attribute {name!r}")
    module = importlib.import_module(_LAZY[name])
    globals()[name] = value = getattr(module, name, module)
    return value


def __dir__() -> list[str]:
    return __all__
