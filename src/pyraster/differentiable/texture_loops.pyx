"""Runs the kernels of differentiable textures: look-ups, mip levels, and their backward passes.

`mode` is a PrLookupFilter and a PrBoundary. An array that is None is left out.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from pyraster._native.operations cimport PR_STRIPE_PIXELS, PR_STRIPES, PrLevelPair, PrLookupArguments
from pyraster._native.runtime cimport kernels, parallel_for
from pyraster.differentiable.chunks cimport (
    CHUNK_PIXELS, Chunks, clear_array, data_of, divide_up, floats_of, length_of, run_chunks,
)

import numpy as np

from pyraster.differentiable.operands import new_array

cnp.import_array()

cdef enum:
    OWNERS_A_THREAD = 3  # a mesh seldom uses its texture evenly, so a thread that ends early takes more stripes


cdef struct Lookups:
    PrLookupArguments args
    Chunks chunks
    uint32_t* touched  # by image and PR_STRIPE_PIXELS pixels; NULL if the texture needs no gradient
    size_t touched_an_image
    int owners


cdef Lookups lookups_of(levels, uv, uv_da, bias, mode) except *:
    cdef Lookups lookups
    memset(&lookups, 0, sizeof(lookups))
    args, base = &lookups.args, levels[0]
    for number, level in enumerate(levels):
        args.levels[number] = floats_of(level)
    args.level_count, args.textures = len(levels), length_of(base, 0)
    args.height, args.width, args.channels = length_of(base, -3), length_of(base, -2), length_of(base, -1)
    args.filter, args.boundary = mode
    args.uv, args.uv_da, args.bias = floats_of(uv), floats_of(uv_da), floats_of(bias)
    lookups.chunks = Chunks(length_of(uv, 0), length_of(uv, 1) * length_of(uv, 2), CHUNK_PIXELS)
    lookups.touched_an_image = divide_up(lookups.chunks.pixels, PR_STRIPE_PIXELS)
    return lookups


cdef inline int texture_of(const Lookups* lookups, size_t image) noexcept nogil:
    return image if lookups.args.textures > 1 else 0


cdef inline uint32_t* touched_from(const Lookups* lookups, size_t image, size_t first) noexcept nogil:
    if not lookups.touched:
        return NULL
    return lookups.touched + image * lookups.touched_an_image + first % lookups.chunks.pixels // PR_STRIPE_PIXELS


cdef bint chunk_forward(const void* context, size_t image, size_t first, int count, float* sums) noexcept nogil:
    lookups = <const Lookups*>context
    kernels().look_up(&lookups.args, texture_of(lookups, image), first, count)
    return True


cdef bint chunk_backward(const void* context, size_t image, size_t first, int count, float* sums) noexcept nogil:
    lookups = <const Lookups*>context
    kernels().look_up_backward(
        &lookups.args, texture_of(lookups, image), first, count, touched_from(lookups, image, first),
    )
    return True


cdef void fill_stripes(void* context, int64_t owner, int worker) noexcept nogil:
    lookups = <const Lookups*>context
    cdef int first_stripe = owner * PR_STRIPES // lookups.owners, end = (owner + 1) * PR_STRIPES // lookups.owners
    cdef uint32_t stripes = (1U << end) - (1U << first_stripe)
    cdef size_t image, chunk, first, count, pixels = lookups.chunks.pixels
    for image in range(lookups.chunks.images):
        for chunk in range(<size_t>divide_up(pixels, CHUNK_PIXELS)):
            first = image * pixels + chunk * CHUNK_PIXELS
            count = min(<size_t>CHUNK_PIXELS, (image + 1) * pixels - first)
            kernels().add_texel_gradients(
                &lookups.args, texture_of(lookups, image), first, count, touched_from(lookups, image, first), stripes,
            )


def look_up(levels, uv, uv_da, bias, mode, out, int threads):
    cdef Lookups lookups = lookups_of(levels, uv, uv_da, bias, mode)
    lookups.args.out = floats_of(out)
    run_chunks(chunk_forward, &lookups, lookups.chunks, None, threads)


def look_up_backward(levels, uv, uv_da, bias, mode, grad_out, grad_levels, grad_uv, grad_uv_da, grad_bias, int threads):
    cdef Lookups lookups = lookups_of(levels, uv, uv_da, bias, mode)
    args = &lookups.args
    args.grad_out, args.grad_uv = floats_of(grad_out), floats_of(grad_uv)
    args.grad_uv_da, args.grad_bias = floats_of(grad_uv_da), floats_of(grad_bias)
    touched = None if grad_levels is None else new_array((lookups.chunks.images, lookups.touched_an_image), np.uint32)
    lookups.touched = <uint32_t*>data_of(touched)
    run_chunks(chunk_backward, &lookups, lookups.chunks, None, threads)
    if grad_levels is None:
        return
    for number, level in enumerate(grad_levels):
        clear_array(level, threads)
        args.grad_levels[number] = floats_of(level)
    lookups.owners = 1 if threads == 1 else min(OWNERS_A_THREAD * threads, PR_STRIPES)
    with nogil:
        parallel_for(lookups.owners, threads, fill_stripes, &lookups)


cdef bint rows_forward(const void* pair, size_t image, size_t first, int count, float* sums) noexcept nogil:
    kernels().halve_level(<PrLevelPair*>pair, first, count)
    return True


cdef bint rows_backward(const void* pair, size_t image, size_t first, int count, float* sums) noexcept nogil:
    kernels().halve_level_backward(<PrLevelPair*>pair, first, count)
    return True


def halve(fine, coarse, bint is_backward, int threads):
    """Fills `coarse` from `fine`. Backward, both are gradients, and `coarse` is added to `fine`."""
    cdef PrLevelPair pair = PrLevelPair(
        floats_of(fine), floats_of(coarse), length_of(fine, -2), length_of(fine, -3), length_of(fine, -1),
    )
    cdef size_t columns = length_of(coarse, -2)
    cdef Chunks rows = Chunks(1, coarse.size // (columns * pair.channels), divide_up(CHUNK_PIXELS, columns))
    run_chunks(rows_backward if is_backward else rows_forward, &pair, rows, None, threads)
