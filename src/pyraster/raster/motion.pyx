# cython: boundscheck=False, wraparound=False
"""After a frame: follows the surface point of each pixel to another moment, for the `flow` output.

Takes the frame's items, triangles, weights and positions, and two draw lists. Gives world points, or their steps on the
screen.
"""

cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint32_t

from pyraster._native.runtime cimport parallel_for
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.state cimport Item

import numpy as np

cnp.import_array()

cdef enum:
    PIXELS_A_TASK = 4096


cdef struct Shape:  # the vertices of a part
    const void* positions
    const uint32_t* indices
    int64_t primitive_count
    int corners
    bint is_double


cdef struct Moment:
    const Item* items
    const Shape* shapes  # by part


cdef struct Tracking:
    Moment now, later
    const int64_t* successors  # each item's place in the later list, or -1
    const double* inverses  # of the 3x3 part of each item's matrix
    const int32_t* items
    const int32_t* triangles
    const float* weights
    const double* points
    double* moved
    int64_t pixel_count, item_count


cdef inline double coordinate(const Shape* shape, int64_t vertex, int axis) noexcept nogil:
    if shape.is_double:
        return (<const double*>shape.positions)[3 * vertex + axis]
    return (<const float*>shape.positions)[3 * vertex + axis]


cdef inline void point_on(const Shape* shape, int64_t primitive, const float* weights, double* out) noexcept nogil:
    cdef const uint32_t* row = shape.indices + primitive * shape.corners
    cdef int axis, corner
    cdef double first
    for axis in range(3):
        out[axis] = first = coordinate(shape, row[0], axis)
        for corner in range(1, shape.corners):
            out[axis] += weights[corner] * (coordinate(shape, row[corner], axis) - first)


cdef inline double dot(const double* a, const double* b) noexcept nogil:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


cdef inline bint track(const Tracking* args, int64_t pixel) noexcept nogil:
    """Adds up the changes of the pose and of the vertices, so that what stands still stays exactly where it is."""
    cdef int64_t item = <int64_t>args.items[pixel] - 1, primitive = args.triangles[pixel]
    if not 0 <= item < args.item_count or args.successors[item] < 0:
        return False
    cdef const Item* now = args.now.items + item
    cdef const Item* later = args.later.items + args.successors[item]
    cdef const Shape* shape = args.now.shapes + now.part
    cdef const Shape* later_shape = args.later.shapes + later.part
    cdef const double* point = args.points + 3 * pixel
    cdef double[3] local = [0, 0, 0], step = [0, 0, 0], offset, change
    cdef int i, k
    if primitive >= min(shape.primitive_count, later_shape.primitive_count):
        return False
    if primitive >= 0:  # caps and edges have no rows, and move with their nodes
        point_on(shape, primitive, args.weights + 3 * pixel, local)
        point_on(later_shape, primitive, args.weights + 3 * pixel, step)
    # The pixel's point lies off the stored geometry on a wide line, or where a vertex shader has moved the surface.
    for i in range(3):
        step[i] -= local[i]
        offset[i] = point[i] - now.m[4 * i + 3] - dot(&now.m[4 * i], local)
    for i in range(3):
        local[i] += dot(args.inverses + 9 * item + 3 * i, offset)
    for i in range(3):
        for k in range(3):
            change[k] = later.m[4 * i + k] - now.m[4 * i + k]
        args.moved[3 * pixel + i] = point[i] + (
            dot(change, local) + (later.m[4 * i + 3] - now.m[4 * i + 3]) + dot(&later.m[4 * i], step)
        )
    return True


cdef void track_pixels(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Tracking* args = <Tracking*>context
    cdef int64_t pixel
    for pixel in range(task * PIXELS_A_TASK, min((task + 1) * PIXELS_A_TASK, args.pixel_count)):
        if not track(args, pixel):
            args.moved[3 * pixel] = args.moved[3 * pixel + 1] = args.moved[3 * pixel + 2] = NAN


cdef cnp.ndarray shapes_of(DrawList draws):
    """The bytes of a Shape for each part."""
    cdef cnp.ndarray positions, indices, memory = np.empty(len(draws.part_arrays) * sizeof(Shape), np.uint8)
    cdef Py_ssize_t part
    for part, arrays in enumerate(draws.part_arrays):
        positions, indices = arrays.values["positions"], arrays.values["indices"]
        (<Shape*>memory.data)[part] = Shape(
            positions.data, <const uint32_t*>indices.data, indices.shape[0], indices.shape[1],
            cnp.PyArray_TYPE(positions) == cnp.NPY_FLOAT64,
        )
    return memory


def primitive_counts(DrawList draws not None):
    """By item; 0 for one that was derived, whose primitives are not followed."""
    cdef int64_t[::1] counts = np.empty(draws.data.count, np.int64)
    cdef int i
    for i in range(draws.data.count):
        part = draws.data.parts + draws.data.items[i].part
        counts[i] = 0 if part.is_derived else part.mesh.primitive_count
    return counts.base


def tracked_points(
    DrawList now not None, DrawList later not None, const int64_t[::1] successors not None,
    const double[:, :, ::1] inverses not None, const int32_t[::1] items not None, const int32_t[::1] triangles not None,
    const float[:, ::1] weights not None, const double[:, ::1] points not None, int threads,
):
    """Where each of `points` is in `later`: NaN for the background, and for an item with no successor there."""
    cdef cnp.ndarray shapes = shapes_of(now), later_shapes = shapes_of(later)
    cdef double[:, ::1] moved = np.empty((items.shape[0], 3))
    cdef Tracking args = Tracking(
        Moment(now.data.items, <Shape*>shapes.data), Moment(later.data.items, <Shape*>later_shapes.data),
        &successors[0], &inverses[0, 0, 0], &items[0], &triangles[0], &weights[0, 0], &points[0, 0], &moved[0, 0],
        items.shape[0], now.data.count,
    )
    with nogil:
        parallel_for((args.pixel_count + PIXELS_A_TASK - 1) // PIXELS_A_TASK, threads, track_pixels, &args)
    return moved.base


cdef struct Pinhole:
    double eye[3]
    double rows[12]  # from eye-relative space to the column, the row and the divisor


cdef struct Stepping:
    Pinhole cameras[2]
    const double* points[2]
    const int32_t* items
    float* flow
    int64_t pixel_count


cdef inline void project(const Pinhole* camera, const double* point, double* out) noexcept nogil:
    cdef double[3] relative = [point[0] - camera.eye[0], point[1] - camera.eye[1], point[2] - camera.eye[2]]
    cdef double w = dot(&camera.rows[8], relative) + camera.rows[11]
    cdef double scale = 1 / w if w > 0 else NAN
    out[0] = (dot(&camera.rows[0], relative) + camera.rows[3]) * scale
    out[1] = (dot(&camera.rows[4], relative) + camera.rows[7]) * scale


cdef void step_pixels(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Stepping* args = <Stepping*>context
    cdef double[2] start, end
    cdef int64_t pixel
    for pixel in range(task * PIXELS_A_TASK, min((task + 1) * PIXELS_A_TASK, args.pixel_count)):
        start[0] = start[1] = end[0] = end[1] = 0
        if args.items[pixel]:
            project(&args.cameras[0], args.points[0] + 3 * pixel, start)
            project(&args.cameras[1], args.points[1] + 3 * pixel, end)
        args.flow[2 * pixel], args.flow[2 * pixel + 1] = end[0] - start[0], end[1] - start[1]


def write_pinhole_flow(
    cameras, const double[:, ::1] points not None, const double[:, ::1] moved not None,
    const int32_t[::1] items not None, float[:, ::1] flow not None, int threads,
):
    """`cameras` has the eye and the twelve rows of a Pinhole, for `points` and then for `moved`."""
    cdef Stepping args
    cdef int i
    for i in range(2):
        args.cameras[i].eye = cameras[i][0]
        args.cameras[i].rows = cameras[i][1]
    args.points[0], args.points[1] = &points[0, 0], &moved[0, 0]
    args.items, args.flow, args.pixel_count = &items[0], &flow[0, 0], items.shape[0]
    with nogil:
        parallel_for((args.pixel_count + PIXELS_A_TASK - 1) // PIXELS_A_TASK, threads, step_pixels, &args)
