# cython: boundscheck=False, wraparound=False
"""Passes over whole images of sRGB bytes: giving one an alpha, and laying one over another in linear light."""

from libc.math cimport rint
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from pyraster._native.runtime cimport parallel_for
from pyraster.images.rgb_rows cimport add_alpha

import functools

import numpy as np

from pyraster import _color


cdef enum:
    RUN = 1 << 15  # pixels that a thread takes at a time
    GROUP = 8  # pixels whose alphas are tested at once
    BUCKETS = 4096  # even steps of linear light, each narrower than the narrowest sRGB level


cdef struct Arguments:
    const uint8_t* front  # RGBA
    const uint8_t* back
    uint8_t* out
    int64_t count
    int channels  # of `back` and `out`
    float opacity
    bint is_opaque  # `opacity` was exactly 1 before it was rounded
    const float* linear  # of each level
    const float* ends  # for each level, the least light of the next
    const uint8_t* levels  # at the start of each bucket


cdef uint64_t ALPHAS = np.uint8([0, 0, 0, 255] * 2).view(np.uint64)[0]  # of two pixels, in either byte order


def with_alpha(const uint8_t[:, :, ::1] image not None):
    """An RGB image as opaque RGBA."""
    if image.shape[2] != 3 or not image.size:
        raise ValueError("the image must be RGB, and not empty")
    result = np.empty((image.shape[0], image.shape[1], 4), np.uint8)
    cdef uint8_t[:, :, ::1] out = result
    with nogil:
        add_alpha(&image[0, 0, 0], &out[0, 0, 0], image.shape[0] * image.shape[1])
    return result


@functools.cache
def encoding_tables():
    """The `ends` and `levels` of Arguments. They round every float32 as `linear_to_srgb` does."""
    halfway = _color.srgb_to_linear((np.arange(255) + 0.5) / 255).astype(np.float32)
    is_short = np.rint(_color.linear_to_srgb(halfway) * 255) == np.arange(255)
    ends = np.append(np.where(is_short, np.nextafter(halfway, np.float32(1)), halfway), np.float32(np.inf))
    return ends, np.searchsorted(ends, np.arange(BUCKETS + 1) / BUCKETS, "right").astype(np.uint8)


cdef inline void blend(const Arguments* args, const uint8_t* front, uint8_t* back) noexcept nogil:
    """Porter and Duff's "over", on one pixel with straight alpha, in place."""
    cdef float full = 255, one = 1, least = 1e-6, light
    cdef float cover = front[3] / full * args.opacity
    cdef float behind = (back[3] / full if args.channels == 4 else one) * (one - cover)
    cdef float alpha = cover + behind
    cdef int i, level
    for i in range(3):
        light = min((args.linear[front[i]] * cover + args.linear[back[i]] * behind) / max(alpha, least), one)
        level = args.levels[<int>(light * <int>BUCKETS)]
        back[i] = level + (light >= args.ends[level])
    if args.channels == 4:
        back[3] = <uint8_t>rint(<double>alpha * 255)


cdef inline void lay_pixels(const Arguments* args, const uint8_t* front, uint8_t* out, int64_t count) noexcept nogil:
    for _ in range(count):
        if front[3] == 255 and args.is_opaque:
            memcpy(out, front, 3)
            out[args.channels - 1] = front[args.channels - 1]
        elif front[3]:
            blend(args, front, out)
        front += 4
        out += args.channels


cdef void lay_run(void* context, int64_t run, int worker) noexcept nogil:
    cdef Arguments args = (<Arguments*>context)[0]
    cdef int64_t i, left = min(RUN, args.count - run * RUN)
    cdef const uint8_t* front = args.front + 4 * run * RUN
    cdef uint8_t* out = args.out + args.channels * run * RUN
    cdef uint64_t[4] pairs  # a group
    memcpy(out, args.back + args.channels * run * RUN, args.channels * left)
    while left >= GROUP:
        memcpy(pairs, front, 4 * GROUP)
        if args.is_opaque and pairs[0] & pairs[1] & pairs[2] & pairs[3] & ALPHAS == ALPHAS:
            if args.channels == 4:
                memcpy(out, front, 4 * GROUP)
            else:
                for i in range(GROUP - 1):  # each alpha is covered by the next pixel
                    memcpy(out + 3 * i, front + 4 * i, 4)
                memcpy(out + 3 * (GROUP - 1), front + 4 * (GROUP - 1), 3)
        elif (pairs[0] | pairs[1] | pairs[2] | pairs[3]) & ALPHAS:
            lay_pixels(&args, front, out, GROUP)
        front, out, left = front + 4 * GROUP, out + args.channels * GROUP, left - GROUP
    lay_pixels(&args, front, out, left)


def lay_over(const uint8_t[:, :, ::1] front not None, const uint8_t[:, :, ::1] back not None, opacity, int threads):
    """A new image like `back`, which is RGB or RGBA, with the RGBA `front` on top."""
    cdef Arguments args
    shape = back.shape[0], back.shape[1], back.shape[2]
    if (front.shape[0], front.shape[1], front.shape[2]) != (*shape[:2], 4) or shape[2] not in (3, 4):
        raise ValueError("the images must be RGBA and RGB or RGBA, of one size")
    if not 0 <= opacity <= 1:
        raise ValueError("the opacity must be from 0 to 1")
    if opacity == 0:
        return np.array(back)
    result = np.empty(shape, np.uint8)
    cdef uint8_t[:, :, ::1] out = result
    cdef const float[::1] linear = _color.decoding_table(), ends = encoding_tables()[0]
    cdef const uint8_t[::1] levels = encoding_tables()[1]
    args = Arguments(
        &front[0, 0, 0], &back[0, 0, 0], &out[0, 0, 0], shape[0] * shape[1], shape[2], opacity, opacity == 1,
        &linear[0], &ends[0], &levels[0],
    )
    with nogil:
        parallel_for((args.count + RUN - 1) // RUN, threads, lay_run, &args)
    return result
