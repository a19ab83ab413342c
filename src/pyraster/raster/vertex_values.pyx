# cython: boundscheck=False, wraparound=False
"""After a frame: spreads values from a mesh's vertices over the pixels that show it, for `Frame.interpolate`."""

from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint32_t

from pyraster._native.runtime cimport parallel_for

import numpy as np

cdef enum:
    PIXELS_A_TASK = 8192


cdef struct Arguments:
    const int32_t* meshes
    const int32_t* triangles
    const float* weights
    const uint32_t* indices
    const void* values
    void* image
    int64_t pixel_count, primitive_count, channels
    int mesh, corners
    bint is_double


cdef inline void mix(const Arguments* args, int64_t pixel, const floating* values, floating* image) noexcept nogil:
    """As offsets from the first corner, so that a constant stays exact although the weights are rounded."""
    cdef int64_t i, channels = args.channels
    cdef const uint32_t* row = args.indices + <int64_t>args.triangles[pixel] * args.corners
    cdef const floating* a = values + row[0] * channels
    cdef const floating* b = values + row[min(1, args.corners - 1)] * channels
    cdef const floating* c = values + row[args.corners - 1] * channels
    cdef floating second = args.weights[3 * pixel + 1], third = args.weights[3 * pixel + 2]
    cdef floating* out = image + pixel * channels
    for i in range(channels):
        out[i] = a[i] + second * (b[i] - a[i]) + third * (c[i] - a[i])


cdef void fill_pixels(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Arguments* args = <Arguments*>context
    cdef int64_t pixel
    for pixel in range(task * PIXELS_A_TASK, min((task + 1) * PIXELS_A_TASK, args.pixel_count)):
        if args.meshes[pixel] != args.mesh or not 0 <= args.triangles[pixel] < args.primitive_count:
            continue
        if args.is_double:
            mix[double](args, pixel, <const double*>args.values, <double*>args.image)
        else:
            mix[float](args, pixel, <const float*>args.values, <float*>args.image)


def spread_values(
    const floating[:, ::1] values not None, const uint32_t[:, ::1] indices not None, int mesh,
    const int32_t[::1] meshes not None, const int32_t[::1] triangles not None, const float[:, ::1] weights not None,
    int threads,
):
    """A row for each pixel, of zeros where `meshes` is not `mesh`. `values` needs a row for each index."""
    if not meshes.shape[0] == triangles.shape[0] == weights.shape[0] or weights.shape[1] != 3:
        raise ValueError("the frame's mesh, triangle and barycentric must be of one size")
    result = np.zeros((meshes.shape[0], values.shape[1]), np.float64 if floating is double else np.float32)
    cdef floating[:, ::1] image = result
    cdef Arguments args = Arguments(
        &meshes[0], &triangles[0], &weights[0, 0], &indices[0, 0], &values[0, 0], &image[0, 0], meshes.shape[0],
        indices.shape[0], values.shape[1], mesh, indices.shape[1], floating is double,
    )
    with nogil:
        parallel_for((args.pixel_count + PIXELS_A_TASK - 1) // PIXELS_A_TASK, threads, fill_pixels, &args)
    return result
