"""Runs the kernels that go between `rast` and a table of vertices: interpolation, and two backward passes.

Each function returns False if `rast` names a triangle that `tri` lacks. An array that is None is left out.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t
from libc.string cimport memset

from pyraster._native.operations cimport PrAttributeJob, PrRasterJob
from pyraster._native.runtime cimport kernels
from pyraster.differentiable.chunks cimport (
    CHUNK_PIXELS, Chunks, data_of, floats_of, image_stride, indexed_mesh, length_of, run_chunks,
)

cnp.import_array()


cdef Chunks chunks_of(rast) except *:
    return Chunks(length_of(rast, 0), length_of(rast, 1) * length_of(rast, 2), CHUNK_PIXELS)


cdef bint raster_backward(const void* job, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().rasterize_backward(<PrRasterJob*>job, image, first, count, sums)


def position_gradients(pos, tri, rast, grad_rast, grad_rast_db, grad_pos, int threads):
    cdef PrRasterJob job = PrRasterJob(
        indexed_mesh(tri, pos), floats_of(pos), image_stride(pos), length_of(rast, 2), length_of(rast, 1),
        floats_of(rast), NULL, floats_of(grad_rast), floats_of(grad_rast_db),
    )
    cdef Chunks chunks = chunks_of(rast)
    if job.width:
        chunks.size = max(CHUNK_PIXELS // job.width, 1) * job.width  # whole rows
    return run_chunks(raster_backward, &job, chunks, grad_pos, threads)


cdef PrAttributeJob attribute_job(attr, rast, tri, rast_db, derived) except *:
    cdef PrAttributeJob job
    memset(&job, 0, sizeof(job))
    job.mesh, job.attributes, job.attribute_stride = indexed_mesh(tri, attr), floats_of(attr), image_stride(attr)
    job.channels, job.rast, job.rast_db = length_of(attr, -1), floats_of(rast), floats_of(rast_db)
    job.derived, job.derived_count = <int32_t*>data_of(derived), length_of(derived, 0)
    job.derives_all = derived.tolist() == list(range(job.derived_count)) and job.derived_count == job.channels > 0
    return job


cdef bint attributes_forward(const void* job, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().interpolate_attributes(<PrAttributeJob*>job, image, first, count)


cdef bint attributes_backward(const void* job, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().interpolate_backward(<PrAttributeJob*>job, image, first, count, sums)


def interpolate_attributes(attr, rast, tri, rast_db, derived, out, out_da, int threads):
    cdef PrAttributeJob job = attribute_job(attr, rast, tri, rast_db, derived)
    job.out, job.out_da = floats_of(out), floats_of(out_da)
    return run_chunks(attributes_forward, &job, chunks_of(rast), None, threads)


def attribute_gradients(
    attr, rast, tri, rast_db, derived, grad_out, grad_out_da, grad_attr, grad_rast, grad_rast_db, int threads,
):
    cdef PrAttributeJob job = attribute_job(attr, rast, tri, rast_db, derived)
    job.grad_out, job.grad_out_da = floats_of(grad_out), floats_of(grad_out_da)
    job.grad_rast, job.grad_rast_db = floats_of(grad_rast), floats_of(grad_rast_db)
    return run_chunks(attributes_backward, &job, chunks_of(rast), grad_attr, threads)
