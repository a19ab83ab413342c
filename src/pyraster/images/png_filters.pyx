# cython: boundscheck=False, wraparound=False
"""Undoes the filters of a PNG's rows (the PNG specification, section 9).

Each byte is predicted from those to its left, above it and above its left. The channels of a pixel do not depend on
one another, so all are worked on in one loop, with the pixel to the left kept in registers.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy


cdef extern from *:
    """
    #define ALWAYS_INLINE __attribute__((always_inline)) inline
    """
    ctypedef void inlined "ALWAYS_INLINE void"


cdef enum:
    NONE, SUB, UP, AVERAGE, PAETH


cdef inline int predicted(int kind, int left, int above, int corner) noexcept nogil:
    if kind == SUB:
        return left
    if kind == UP:
        return above
    if kind == AVERAGE:
        return (left + above) >> 1
    # Paeth's: whichever of the three is nearest to left + above - corner. Masks select, as branches would mispredict.
    cdef int low = min(left, above), high = max(left, above), pivot = 3 * corner - left - above
    cdef int nearest = corner ^ ((corner ^ low) & -<int>(high <= pivot))
    return nearest ^ ((nearest ^ high) & -<int>(pivot <= low))


cdef inlined undo(
    int kind, int channels, const uint8_t* given, const uint8_t* above, uint8_t* out, size_t size
) noexcept nogil:
    """`kind` and `channels` are constants where this is inlined."""
    cdef int r = 0, g = 0, b = 0, a = 0, corner_r = 0, corner_g = 0, corner_b = 0, corner_a = 0
    cdef size_t i = 0
    while i < size:
        r, corner_r = <uint8_t>(given[i] + predicted(kind, r, above[i], corner_r)), above[i]
        out[i] = r
        if channels > 1:
            g, corner_g = <uint8_t>(given[i + 1] + predicted(kind, g, above[i + 1], corner_g)), above[i + 1]
            out[i + 1] = g
        if channels > 2:
            b, corner_b = <uint8_t>(given[i + 2] + predicted(kind, b, above[i + 2], corner_b)), above[i + 2]
            out[i + 2] = b
        if channels > 3:
            a, corner_a = <uint8_t>(given[i + 3] + predicted(kind, a, above[i + 3], corner_a)), above[i + 3]
            out[i + 3] = a
        i += channels


cdef inlined undo_row(int channels, const uint8_t* row, const uint8_t* above, uint8_t* out, size_t size) noexcept nogil:
    """`row` starts with the byte that names its filter."""
    if row[0] == NONE:
        memcpy(out, row + 1, size)
    elif row[0] == SUB:
        undo(SUB, channels, row + 1, above, out, size)
    elif row[0] == UP:
        undo(UP, channels, row + 1, above, out, size)
    elif row[0] == AVERAGE:
        undo(AVERAGE, channels, row + 1, above, out, size)
    else:
        undo(PAETH, channels, row + 1, above, out, size)


def unfilter(bytes filtered not None, uint8_t[:, :, ::1] pixels not None, Py_ssize_t first, Py_ssize_t count):
    """Fills `count` rows of `pixels` from `first` on. The rows before those must have been filled."""
    cdef Py_ssize_t y, channels = pixels.shape[2], size = pixels.shape[1] * channels
    if not (0 <= first <= pixels.shape[0] and 0 <= count <= pixels.shape[0] - first and 1 <= channels <= 4):
        raise ValueError("the rows do not fit the image")
    if len(filtered) < count * (1 + size) or max(filtered[: count * (1 + size) : 1 + size], default=0) > PAETH:
        raise ValueError("a row is cut short, or has an unknown filter")
    cdef bytes zeros = bytes(size)
    cdef const uint8_t* row = filtered
    cdef const uint8_t* above = zeros
    cdef uint8_t* out
    with nogil:
        for y in range(first, first + count):
            out = &pixels[y, 0, 0]
            if y:
                above = out - size
            if channels == 1:
                undo_row(1, row, above, out, size)
            elif channels == 2:
                undo_row(2, row, above, out, size)
            elif channels == 3:
                undo_row(3, row, above, out, size)
            else:
                undo_row(4, row, above, out, size)
            row += 1 + size
