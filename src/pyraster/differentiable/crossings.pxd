from libc.stdint cimport int32_t, int64_t, uint32_t


cdef struct Crossing:  # of a silhouette, between the centres of two neighbouring pixels
    int64_t inside, outside  # the pixel that shows the edge's surface, and the other; counted through all the images
    uint32_t start, end  # the edge's vertices
    float share  # of the way from the inside centre to the outside one
    int32_t axis  # 0 if the pixels are side by side; 1 if one is above the other


cdef struct Relative:  # a vertex in clip space, with some point of the image moved to x = y = 0
    double x, y, w


cdef inline Relative relative_to(const float* position, double x, double y) noexcept nogil:
    return Relative(position[0] - x * position[3], position[1] - y * position[3], position[3])


cdef inline double centre_of(int pixel, int size) noexcept nogil:
    """From -1 to 1 across the image."""
    return (2.0 * pixel + 1) / size - 1


# The line through two vertices is where `a.x * b.y - a.y * b.x` is 0. This is how much that changes with the point,
# along an axis.
cdef inline double line_slope(Relative a, Relative b, int axis) noexcept nogil:
    return a.w * b.x - a.x * b.w if axis else a.y * b.w - a.w * b.y
