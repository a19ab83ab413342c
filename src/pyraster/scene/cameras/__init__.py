"""Cameras, and what the renderer needs to know of them."""

from pyraster import _moved

__getattr__ = _moved.forwarder(__name__)
