"""Labelled images for training and testing, rendered on one machine or many."""

from pyraster.dataset.exports import export
from pyraster.dataset.generation import SampleError, generate
from pyraster.dataset.sample import Sample

__all__ = ["Sample", "SampleError", "export", "generate"]


def __dir__() -> list[str]:
    return __all__
