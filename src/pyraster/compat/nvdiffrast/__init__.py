"""nvdiffrast's interface on the CPU: `import pyraster.compat.nvdiffrast.torch as dr`. See docs/differentiable.md."""

import importlib

from pyraster.compat._aliases import install_as

__version__ = "0.3.3"  # of the interface


def install() -> None:
    """Makes `import nvdiffrast.torch` give this package from now on, for code whose imports you cannot change."""
    importlib.import_module(f"{__name__}.torch")
    install_as("nvdiffrast", __name__)
