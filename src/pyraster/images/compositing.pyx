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


cdef struct Job:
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
    """The `ends` and `levels` of a Job. They round every float32 as `linear_to_srgb` does."""
    halfway = _color.srgb_to_linear((np.arange(255) + 0.5) / 255).astype(np.float32)
    is_short = np.rint(_color.linear_to_srgb(halfway) * 255) == np.arange(255)
    ends = np.append(np.where(is_short, np.nextafter(halfway, np.float32(1)), halfway), np.float32(np.inf))
    return ends, np.searchsorted(ends, np.arange(BUCKETS + 1) / BUCKETS, "right").astype(np.uint8)


cdef inline void blend(const Job* job, const uint8_t* front, uint8_t* back) noexcept nogil:
    """Porter and Duff's "over", on one pixel with straight alpha, in place."""
    cdef float full = 255, one = 1, least = 1e-6, light
    cdef float cover = front[3] / full * job.opacity
    cdef float behind = (back[3] / full if job.channels == 4 else one) * (one - cover)
    cdef float alpha = cover + behind
    cdef int i, level
    for i in range(3):
        light = min((job.linear[front[i]] * cover + job.linear[back[i]] * behind) / max(alpha, least), one)
        level = job.levels[<int>(light * <int>BUCKETS)]
        back[i] = level + (light >= job.ends[level])
    if job.channels == 4:
        back[3] = <uint8_t>rint(<double>alpha * 255)


cdef inline void lay_pixels(const Job* job, const uint8_t* front, uint8_t* out, int64_t count) noexcept nogil:
    for _ in range(count):
        if front[3] == 255 and job.is_opaque:
            memcpy(out, front, 3)
            out[job.channels - 1] = front[job.channels - 1]
        elif front[3]:
            blend(job, front, out)
        front += 4
        out += job.channels


cdef void lay_run(void* context, int64_t run, int worker) noexcept nogil:
    cdef Job job = (<Job*>context)[0]
    cdef int64_t i, left = min(RUN, job.count - run * RUN)
    cdef const uint8_t* front = job.front + 4 * run * RUN
    cdef uint8_t* out = job.out + job.channels * run * RUN
    cdef uint64_t[4] pairs  # a group
    memcpy(out, job.back + job.channels * run * RUN, job.channels * left)
    while left >= GROUP:
        memcpy(pairs, front, 4 * GROUP)
        if job.is_opaque and pairs[0] & pairs[1] & pairs[2] & pairs[3] & ALPHAS == ALPHAS:
            if job.channels == 4:
                memcpy(out, front, 4 * GROUP)
            else:
                for i in range(GROUP - 1):  # each alpha is covered by the next pixel
                    memcpy(out + 3 * i, front + 4 * i, 4)
                memcpy(out + 3 * (GROUP - 1), front + 4 * (GROUP - 1), 3)
        elif (pairs[0] | pairs[1] | pairs[2] | pairs[3]) & ALPHAS:
            lay_pixels(&job, front, out, GROUP)
        front, out, left = front + 4 * GROUP, out + job.channels * GROUP, left - GROUP
    lay_pixels(&job, front, out, left)


def lay_over(const uint8_t[:, :, ::1] front not None, const uint8_t[:, :, ::1] back not None, opacity, int threads):
    """A new image like `back`, which is RGB or RGBA, with the RGBA `front` on top."""
    cdef Job job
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
    job = Job(
        &front[0, 0, 0], &back[0, 0, 0], &out[0, 0, 0], shape[0] * shape[1], shape[2], opacity, opacity == 1,
        &linear[0], &ends[0], &levels[0],
    )
    with nogil:
        parallel_for((job.count + RUN - 1) // RUN, threads, lay_run, &job)
    return result
