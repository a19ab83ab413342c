"""A material that shows a field."""

from __future__ import annotations

from typing import Any, Unpack

from numpy.typing import ArrayLike

from pyraster import _checks
from pyraster._extras import install_advice
from pyraster.geometry.geometry import Geometry
from pyraster.images.colormaps import checked_limits, colors_of
from pyraster.materials.base import MaterialOptions
from pyraster.materials.properties import Setting
from pyraster.materials.surfaces import Surface
from pyraster.materials.texture import Texture


class ScalarMaterial(Surface):
    """Colours each pixel by the interpolated value of a vertex attribute. See `Material` for the other options.

    Args:
        attribute: The name of one of the geometry's `attributes`, which has one number for each vertex.
        colormap: As the `name` of `colormap`.
        limits: The values that get the first and the last colour. The default is each geometry's least and greatest.
        lit: False shows the colour map's own colours, with no shading.
    """

    attribute = Setting(lambda name, value: _checks.instance(name, value, str))
    limits = Setting(checked_limits)
    lit = Setting(_checks.boolean)

    def __init__(
        self,
        attribute: str,
        colormap: Any = "viridis",
        *,
        limits: ArrayLike | None = None,
        lit: bool = True,
        **options: Unpack[MaterialOptions],
    ) -> None:
        super().__init__("white", **options)
        self.attribute = attribute
        self.colormap = colormap
        self.limits = limits
        self.lit = lit

    @property
    def colormap(self) -> Any:
        """The name, or matplotlib's object."""
        return self._colormap

    @colormap.setter
    def colormap(self, value: Any) -> None:
        self.texture = Texture(colors_of("colormap", value)[None], filter="nearest", wrap="clamp")
        self._colormap = value

    def limits_for(self, geometry: Geometry | None = None) -> tuple[float, float]:
        """The values at the two ends of the colour map. Without `limits`, they are those of the geometry."""
        if self.limits is not None:
            return self.limits
        if geometry is None:
            raise ValueError("this material has no limits, so they depend on the geometry: pass that, or set limits")
        return _checks.instance("geometry", geometry, Geometry)._arrays.scalar_range(self.attribute)

    def mappable(self, geometry: Geometry | None = None) -> Any:
        """What matplotlib's `colorbar` takes. It needs the geometry if there are no `limits`."""
        try:
            from matplotlib.cm import ScalarMappable
            from matplotlib.colors import Normalize
        except ImportError:
            raise ImportError(f"mappable needs {install_advice('matplotlib')}") from None
        return ScalarMappable(Normalize(*self.limits_for(geometry)), self.colormap)

    def _lighting_model(self) -> str | None:
        return "diffuse" if self.lit else None

    def _scalar(self) -> tuple[str, tuple[float, float] | None]:
        return self.attribute, self.limits
