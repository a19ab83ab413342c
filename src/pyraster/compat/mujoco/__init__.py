"""MuJoCo's `Renderer` with no OpenGL. docs/simulators.md says what it draws."""

import importlib.util

from pyraster._extras import install_advice

if importlib.util.find_spec("mujoco") is None:
    raise ModuleNotFoundError(f"pyraster.compat.mujoco needs {install_advice('mujoco')}", name="mujoco")

from pyraster.compat.mujoco.renderer import Renderer

__all__ = ["Renderer"]
