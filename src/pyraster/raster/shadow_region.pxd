from pyraster.raster.shadow_bounds cimport Bounds


cdef struct Coverage:  # what one map should hold
    double rotation[4]  # of the view from the light, as a quaternion
    double position[3]  # of the light; unused for a sun
    Bounds bounds  # x and y across the view: lengths or, in perspective, tangents. For a sun, z is that of what is seen
    double texel  # in the units of x and y
    double distance  # in perspective, from the light to the nearest point that is seen; 0 for a sun
    double softness  # a lamp's radius, or the tangent of a sun's
    double margin  # of `bounds`, as room for the widest penumbra
    bint follows_camera


cdef struct Placement:  # it has no padding, so memcmp compares two
    double rotation[4]
    double origin[3]
    double left, bottom, texel, distance, softness, margin
    int width, height


cdef class Region:
    cdef Placement data


cdef Region snapped_region(Coverage* coverage, double coarser)
cdef void axes_of(const double* rotation, double* axes) noexcept nogil
cdef double power_of_two_under(double x) noexcept nogil
