# cython: boundscheck=False, wraparound=False
"""The normals of `Geometry(normals="smooth")`."""

from cython cimport floating
from libc.stdint cimport int64_t, uint32_t

from pyraster._native.partition cimport PrMesh
from pyraster._native.runtime cimport parallel_for

import numpy as np


cdef extern from "geometry/vertex_normals.h" nogil:
    enum: PR_FACES_A_RANGE
    void pr_vertex_normals(const PrMesh* mesh, const uint32_t* ranges, uint32_t first, uint32_t count, float* normals)


cdef enum:
    FACES_A_TASK = 8192  # the fewest that are worth waking a thread for
    MOST_TASKS = 16  # each may read all the indices, so more would gain little
    CACHED_ROWS = 1 << 15  # of normals, which stay in the cache from being cleared to being made unit
    MOST_CACHED_TASKS = 256  # each reads all the ranges


cdef struct Arguments:
    PrMesh mesh
    const uint32_t* ranges
    float* normals
    int64_t tasks


cdef void fill_share(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Arguments* args = <Arguments*>context
    cdef int64_t first = args.mesh.vertex_count * task // args.tasks
    cdef int64_t end = args.mesh.vertex_count * (task + 1) // args.tasks
    pr_vertex_normals(&args.mesh, args.ranges, first, end - first, args.normals)


def index_ranges(indices):
    """The lowest and the highest index in each run of faces, for `vertex_normals`. None if it is too small to gain."""
    if len(indices) < 2 * FACES_A_TASK:
        return None
    flat, starts = indices.ravel(), np.arange(0, indices.size, 3 * PR_FACES_A_RANGE)
    return np.column_stack([np.minimum.reduceat(flat, starts), np.maximum.reduceat(flat, starts)])


def vertex_normals(
    const floating[:, ::1] positions not None, const uint32_t[:, ::1] indices not None, int threads,
    const uint32_t[:, ::1] ranges=None,
):
    """(N, 3) float32. The result does not depend on `threads`, nor on `ranges`, which only save time."""
    if ranges is not None and (ranges.shape[0] * PR_FACES_A_RANGE < indices.shape[0] or ranges.shape[1] != 2):
        raise ValueError("the ranges are those of other indices")
    if positions.shape[1] != 3 or indices.shape[1] != 3:
        raise ValueError("a geometry's arrays were changed in place: call update() instead")
    result = np.empty((positions.shape[0], 3), np.float32)
    cdef float[:, ::1] normals = result
    cdef Arguments args = Arguments(
        PrMesh(&positions[0, 0], &indices[0, 0], positions.shape[0], indices.shape[0], floating is double, 3),
        NULL, &normals[0, 0], max(min(indices.shape[0] // FACES_A_TASK, threads, MOST_TASKS), 1),
    )
    if ranges is not None:
        args.ranges = &ranges[0, 0]
        if np.ptp(ranges, axis=1).mean() < CACHED_ROWS // 4:  # so few faces are read by two tasks
            args.tasks = max(min(positions.shape[0] // CACHED_ROWS, MOST_CACHED_TASKS), args.tasks)
    with nogil:
        parallel_for(args.tasks, threads, fill_share, &args)
    return result
