# cython: boundscheck=False, wraparound=False
"""The normals of `Geometry(normals="smooth")`."""

from cython cimport floating
from libc.stdint cimport int64_t, uint32_t

from pyraster._native.partition cimport PrMesh
from pyraster._native.runtime cimport parallel_for

import numpy as np


cdef extern from "geometry/vertex_normals.h" nogil:
    void pr_vertex_normals(const PrMesh* mesh, uint32_t first, uint32_t count, float* normals)


cdef enum:
    FACES_A_TASK = 8192  # the fewest that are worth waking a thread for
    MOST_TASKS = 16  # each reads all the indices, so more would gain little


cdef struct Job:
    PrMesh mesh
    float* normals
    int64_t tasks


cdef void fill_share(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Job* job = <Job*>context
    cdef int64_t first = job.mesh.vertex_count * task // job.tasks
    pr_vertex_normals(&job.mesh, first, job.mesh.vertex_count * (task + 1) // job.tasks - first, job.normals)


def vertex_normals(const floating[:, ::1] positions not None, const uint32_t[:, ::1] indices not None, int threads):
    """(N, 3) float32. The result does not depend on `threads`."""
    if positions.shape[1] != 3 or indices.shape[1] != 3:
        raise ValueError("a geometry's arrays were changed in place: call update() instead")
    result = np.empty((positions.shape[0], 3), np.float32)
    cdef float[:, ::1] normals = result
    cdef Job job = Job(
        PrMesh(&positions[0, 0], &indices[0, 0], positions.shape[0], indices.shape[0], floating is double, 3),
        &normals[0, 0], max(min(indices.shape[0] // FACES_A_TASK, threads, MOST_TASKS), 1),
    )
    with nogil:
        parallel_for(job.tasks, threads, fill_share, &job)
    return result
