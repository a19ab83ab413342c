"""pyrender 0.1.45's interface and look, without OpenGL: `import pyraster.compat.pyrender as pyrender`."""

from pyraster.compat._aliases import install_as
from pyraster.compat.pyrender import trackball as trackball
from pyraster.compat.pyrender import utils as utils
from pyraster.compat.pyrender.camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from pyraster.compat.pyrender.constants import GLTF, RenderFlags, TextAlign
from pyraster.compat.pyrender.light import DirectionalLight, Light, PointLight, SpotLight
from pyraster.compat.pyrender.material import Material, MetallicRoughnessMaterial
from pyraster.compat.pyrender.mesh import Mesh
from pyraster.compat.pyrender.node import Node
from pyraster.compat.pyrender.offscreen import OffscreenRenderer
from pyraster.compat.pyrender.primitive import Primitive
from pyraster.compat.pyrender.renderer import Renderer
from pyraster.compat.pyrender.sampler import Sampler
from pyraster.compat.pyrender.scene import Scene
from pyraster.compat.pyrender.texture import Texture
from pyraster.compat.pyrender.version import __version__ as __version__
from pyraster.compat.pyrender.viewer import Viewer

__all__ = [
    "GLTF",
    "Camera",
    "DirectionalLight",
    "IntrinsicsCamera",
    "Light",
    "Material",
    "Mesh",
    "MetallicRoughnessMaterial",
    "Node",
    "OffscreenRenderer",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PointLight",
    "Primitive",
    "RenderFlags",
    "Renderer",
    "Sampler",
    "Scene",
    "SpotLight",
    "TextAlign",
    "Texture",
    "Viewer",
]


def install() -> None:
    """Makes `import pyrender` give this package from now on, for code whose imports you cannot change."""
    install_as("pyrender", __name__)
