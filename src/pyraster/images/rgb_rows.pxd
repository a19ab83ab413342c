# Inlined where an RGB image is read as RGBA: into a whole new image, or a row at a time into a frame's tiles.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy


cdef inline void add_alpha(const uint8_t* rgb, uint8_t* rgba, size_t count) noexcept nogil:
    """Makes one or more pixels opaque."""
    cdef uint8_t[4] opaque = [0, 0, 0, 255]
    cdef uint32_t alpha, first, second
    cdef size_t i = 0
    memcpy(&alpha, opaque, 4)
    while i + 2 < count:  # a word takes in a byte of the next pixel, so the last pixels are done apart
        memcpy(&first, rgb + 3 * i, 4)
        memcpy(&second, rgb + 3 * i + 3, 4)
        first, second = first | alpha, second | alpha
        memcpy(rgba + 4 * i, &first, 4)
        memcpy(rgba + 4 * i + 4, &second, 4)
        i += 2
    while i < count:
        memcpy(rgba + 4 * i, rgb + 3 * i, 3)
        rgba[4 * i + 3] = 255
        i += 1
