"""Where a shadow map lies. Its texel's size and its edges go in steps, so that it stays put as the camera moves."""

from libc.math cimport ceil, floor, frexp, ldexp, rint
from libc.string cimport memcmp

from pyraster._native.pose cimport pr_linear_part
from pyraster.raster.shadow_bounds cimport span_of

cdef enum:
    BORDER = 5  # texels, for the filter and for the lift off the surface
    DEPTH_STEP = 8192  # texels; this far from a map's origin, float32 still resolves a thousandth of one
    SKEW = 16  # texels; rows whose length is a large power of two would compete for the same places in the cache


cdef class Region:
    """Equal to another if a map drawn for one serves the other."""

    def __eq__(self, other):
        return isinstance(other, Region) and not memcmp(&self.data, &(<Region>other).data, sizeof(Placement))


cdef void axes_of(const double* rotation, double* axes) noexcept nogil:
    """A view's right, up and backward directions, as rows."""
    cdef double[3] no_shear = [0, 0, 0], no_scale = [1, 1, 1]
    cdef double[12] turn
    cdef int i
    pr_linear_part(rotation, no_shear, no_scale, turn)
    for i in range(9):
        axes[i] = turn[i % 3 * 4 + i // 3]


cdef double power_of_two_under(double x) noexcept nogil:
    cdef int exponent
    frexp(x, &exponent)
    return ldexp(0.5, exponent)


cdef Region snapped_region(Coverage* coverage, double coarser):
    """With texels `coarser` times as large as asked. None if float32 could not hold it."""
    cdef const Bounds* bounds = &coverage.bounds
    cdef double texel = coverage.texel * coarser, step = power_of_two_under(texel) / 8, grid = 8, skew = 0
    cdef double[3] first, count, middle
    cdef double[9] axes
    cdef int i
    if not (1e-33 < texel < 1e27 and span_of(bounds) < 8192 * texel):
        return None
    texel = floor(texel / step) * step
    if coverage.follows_camera:
        grid = max(power_of_two_under(max(span_of(bounds) / texel, 1) / 8), 8)
        skew = SKEW if grid >= 64 else 0
    for i in range(2):
        first[i] = floor((bounds.low[i] / texel - BORDER) / grid) * grid
        count[i] = ceil((bounds.high[i] / texel + BORDER + skew - first[i]) / grid) * grid - skew
        middle[i] = (first[i] + count[i] / 2) * texel
        if not 8 <= count[i] <= 16384:
            return None

    cdef Region region = Region.__new__(Region)
    cdef Placement* placed = &region.data
    placed.rotation, placed.texel, placed.width, placed.height = coverage.rotation, texel, <int>count[0], <int>count[1]
    placed.softness, placed.margin = coverage.softness, coverage.margin
    if coverage.distance:
        placed.origin, placed.distance = coverage.position, power_of_two_under(coverage.distance)
        placed.left, placed.bottom = first[0] * texel, first[1] * texel
        return region
    axes_of(coverage.rotation, axes)
    middle[2] = rint(bounds.high[2] / (DEPTH_STEP * texel)) * DEPTH_STEP * texel
    for i in range(3):
        placed.origin[i] = axes[i] * middle[0] + axes[3 + i] * middle[1] + axes[6 + i] * middle[2] + 0.0  # never -0
    placed.left, placed.bottom = -count[0] / 2 * texel, -count[1] / 2 * texel
    return region
