"""The first step of antialiasing: finds the silhouette edges, and marks the pairs of pixels that they pass between.

Hidden edges are marked too. crossings.pyx looks only at the marked pairs, which on a fine mesh are far fewer than those
whose triangles differ.
"""

cimport numpy as cnp
from libc.math cimport ceil, fabs, floor, fmax, fmin, isfinite
from libc.stdint cimport int64_t, uint32_t

from pyraster._native.operations cimport vertex_of
from pyraster._native.runtime cimport parallel_for
from pyraster.differentiable.chunks cimport clear_array, data_of, divide_up
from pyraster.geometry.neighbours cimport edge_end, edge_start, is_silhouette

import numpy as np

from pyraster.differentiable.operands import new_array

cnp.import_array()

cdef extern from *:
    """
    #define pr_set_mark(mark) __atomic_store_n(mark, 1, __ATOMIC_RELAXED)
    """
    void set_mark "pr_set_mark"(uint8_t* mark) noexcept nogil  # two threads may set the same one

cdef enum:
    TRIANGLES_A_TASK = 4096

cdef double SLACK = 1 / 64.0  # pixels; more than rounding to subpixels moves an edge


cdef struct Triangles:  # one task's
    const float* positions
    signed char* facing
    size_t pose
    uint32_t first, end


cdef Triangles triangles_of(const Outlines* outlines, int64_t task) noexcept nogil:
    cdef uint32_t count = outlines.args.mesh.triangle_count
    cdef size_t tasks = divide_up(count, TRIANGLES_A_TASK)
    cdef size_t pose = task // tasks, first = task % tasks * TRIANGLES_A_TASK
    return Triangles(
        outlines.args.positions + pose * outlines.args.position_stride, outlines.facing + pose * count, pose, first,
        min(first + TRIANGLES_A_TASK, count),
    )


cdef void find_facing(void* context, int64_t task, int worker) noexcept nogil:
    cdef Triangles some = triangles_of(<Outlines*>context, task)
    cdef uint32_t triangle
    cdef double volume
    cdef bint is_drawn
    mesh = (<Outlines*>context).args.mesh
    for triangle in range(some.first, some.end):
        a = some.positions + 4 * <size_t>vertex_of(&mesh, triangle, 0)
        b = some.positions + 4 * <size_t>vertex_of(&mesh, triangle, 1)
        c = some.positions + 4 * <size_t>vertex_of(&mesh, triangle, 2)
        volume = (
            a[0] * (<double>b[1] * c[3] - <double>b[3] * c[1]) + a[1] * (<double>b[3] * c[0] - <double>b[0] * c[3])
            + a[3] * (<double>b[0] * c[1] - <double>b[1] * c[0])
        )
        is_drawn = isfinite(volume + a[2] + b[2] + c[2])
        some.facing[triangle] = (volume > 0) - (volume < 0) if is_drawn else 0


cdef bint visible_part(const float* a, const float* b, const int* size, double[2][2] ends) noexcept nogil:
    """Cuts an edge to the sides of the view (Liang and Barsky 1984). `ends` are in pixels, with whole centres."""
    cdef double low = 0, high = 1, above_a, above_b, share, w
    cdef int plane, end, axis
    for plane in range(4):
        above_a = a[3] + (1 - plane % 2 * 2) * <double>a[plane // 2]
        above_b = b[3] + (1 - plane % 2 * 2) * <double>b[plane // 2]
        if not isfinite(above_a + above_b) or (above_a < 0 and above_b < 0):
            return False
        if above_a < 0:
            low = fmax(low, above_a / (above_a - above_b))
        elif above_b < 0:
            high = fmin(high, above_a / (above_a - above_b))
    for end in range(2):
        share = high if end else low
        w = a[3] + share * (<double>b[3] - a[3])
        if not (w > 0 and low <= high):
            return False
        for axis in range(2):
            place = fmin(fmax((a[axis] + share * (<double>b[axis] - a[axis])) / w, -1), 1)
            ends[end][axis] = (place + 1) * size[axis] / 2 - 0.5
    return True


cdef void mark_edge(const Outlines* outlines, uint8_t* marks, const float* a, const float* b) noexcept nogil:
    cdef int[2] size = [outlines.args.width, outlines.args.height]
    cdef size_t[2] stride = [2, 2 * size[0]]
    cdef double[2][2] ends
    cdef double run, rise, place
    cdef int axis, first, last, line, pixel
    if not visible_part(a, b, size, ends):
        return
    # A steep edge counts for pixels that are side by side, and a shallow one for the others.
    for axis in range(2):
        run, rise = ends[1][axis] - ends[0][axis], ends[1][1 - axis] - ends[0][1 - axis]
        if rise == 0 or fabs(run) > fabs(rise) + SLACK:
            continue
        first = max(<int>ceil(fmin(ends[0][1 - axis], ends[1][1 - axis]) - SLACK), 0)
        last = min(<int>floor(fmax(ends[0][1 - axis], ends[1][1 - axis]) + SLACK), size[1 - axis] - 1)
        for line in range(first, last + 1):
            place = ends[0][axis] + run * fmin(fmax((line - ends[0][1 - axis]) / rise, 0), 1)
            for pixel in range(max(<int>floor(place - SLACK), 0), min(<int>floor(place + SLACK) + 1, size[axis] - 1)):
                set_mark(marks + line * stride[1 - axis] + pixel * stride[axis] + axis)


cdef void mark_edges(void* context, int64_t task, int worker) noexcept nogil:
    outlines = <const Outlines*>context
    cdef Triangles some = triangles_of(outlines, task)
    cdef uint8_t* marks = outlines.marks + 2 * some.pose * outlines.args.width * outlines.args.height
    cdef uint32_t triangle
    cdef const int32_t* neighbours = outlines.neighbours
    cdef int32_t neighbour
    cdef int edge
    for triangle in range(some.first, some.end):
        for edge in range(3):
            neighbour = neighbours[3 * triangle + edge]
            # Of the two triangles at an edge, the later one marks it.
            if is_silhouette(some.facing, triangle, neighbour) and neighbour >> 1 < <int32_t>triangle:
                mark_edge(
                    outlines, marks,
                    some.positions + 4 * <size_t>vertex_of(&outlines.args.mesh, triangle, edge_start(edge)),
                    some.positions + 4 * <size_t>vertex_of(&outlines.args.mesh, triangle, edge_end(edge)),
                )


cdef object mark_silhouettes(Outlines* outlines, int threads):
    """Fills `facing` and `marks`, and returns what owns their memory."""
    facing = new_array((outlines.poses, outlines.args.mesh.triangle_count), np.int8)
    marks = new_array((outlines.poses, outlines.args.height, outlines.args.width, 2), np.uint8)
    clear_array(marks, threads)
    outlines.facing, outlines.marks = <signed char*>data_of(facing), <uint8_t*>data_of(marks)
    cdef int64_t tasks = outlines.poses * divide_up(outlines.args.mesh.triangle_count, TRIANGLES_A_TASK)
    with nogil:
        parallel_for(tasks, threads, find_facing, outlines)
        parallel_for(tasks, threads, mark_edges, outlines)
    return facing, marks
