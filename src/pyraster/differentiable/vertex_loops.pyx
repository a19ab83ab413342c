"""Runs the kernels that go between `rast` and a table of vertices: interpolation, and two backward passes.

Each function returns False if `rast` names a triangle that `tri` lacks. An array that is None is left out.
"""

cimport numpy as cnp
from libc.stdint cimport int32_t
from libc.string cimport memset

from pyraster._native.operations cimport PrAttributeArguments, PrRasterArguments
from pyraster._native.runtime cimport kernels
from pyraster.differentiable.chunks cimport (
    CHUNK_PIXELS, Chunks, data_of, floats_of, image_stride, indexed_mesh, length_of, run_chunks,
)

cnp.import_array()


cdef Chunks chunks_of(rast) except *:
    return Chunks(length_of(rast, 0), length_of(rast, 1) * length_of(rast, 2), CHUNK_PIXELS)


cdef bint raster_backward(const void* args, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().rasterize_backward(<PrRasterArguments*>args, image, first, count, sums)


def position_gradients(pos, tri, rast, grad_rast, grad_rast_db, grad_pos, int threads):
    cdef PrRasterArguments args = PrRasterArguments(
        indexed_mesh(tri, pos), floats_of(pos), image_stride(pos), length_of(rast, 2), length_of(rast, 1),
        floats_of(rast), NULL, floats_of(grad_rast), floats_of(grad_rast_db),
    )
    cdef Chunks chunks = chunks_of(rast)
    if args.width:
        chunks.size = max(CHUNK_PIXELS // args.width, 1) * args.width  # whole rows
    return run_chunks(raster_backward, &args, chunks, grad_pos, threads)


cdef PrAttributeArguments attribute_arguments(attr, rast, tri, rast_db, derived) except *:
    cdef PrAttributeArguments args
    memset(&args, 0, sizeof(args))
    args.mesh, args.attributes, args.attribute_stride = indexed_mesh(tri, attr), floats_of(attr), image_stride(attr)
    args.channels, args.rast, args.rast_db = length_of(attr, -1), floats_of(rast), floats_of(rast_db)
    args.derived, args.derived_count = <int32_t*>data_of(derived), length_of(derived, 0)
    args.derives_all = derived.tolist() == list(range(args.derived_count)) and args.derived_count == args.channels > 0
    return args


cdef bint attributes_forward(const void* args, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().interpolate_attributes(<PrAttributeArguments*>args, image, first, count)


cdef bint attributes_backward(const void* args, size_t image, size_t first, int count, float* sums) noexcept nogil:
    return kernels().interpolate_backward(<PrAttributeArguments*>args, image, first, count, sums)


def interpolate_attributes(attr, rast, tri, rast_db, derived, out, out_da, int threads):
    cdef PrAttributeArguments args = attribute_arguments(attr, rast, tri, rast_db, derived)
    args.out, args.out_da = floats_of(out), floats_of(out_da)
    return run_chunks(attributes_forward, &args, chunks_of(rast), None, threads)


def attribute_gradients(
    attr, rast, tri, rast_db, derived, grad_out, grad_out_da, grad_attr, grad_rast, grad_rast_db, int threads,
):
    cdef PrAttributeArguments args = attribute_arguments(attr, rast, tri, rast_db, derived)
    args.grad_out, args.grad_out_da = floats_of(grad_out), floats_of(grad_out_da)
    args.grad_rast, args.grad_rast_db = floats_of(grad_rast), floats_of(grad_rast_db)
    return run_chunks(attributes_backward, &args, chunks_of(rast), grad_attr, threads)
