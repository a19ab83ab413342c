"""Reads COLLADA 1.4 and 1.5: .dae files, and .zae archives of them."""

from pyraster.io.collada.visual_scene import read

__all__ = ["read"]
