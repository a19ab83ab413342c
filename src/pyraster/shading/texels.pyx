"""A texture as the core reads it (csrc/texture/texture.h)."""

cimport numpy as cnp
from libc.stdint cimport int16_t, int64_t

from pyraster._native.lighting cimport (
    PR_MAX_CHANNELS, PR_STRIP, PR_STRIP_ROW, PR_STRIPS, PR_TEXEL_ONE, PR_WRAP_MIRROR, PR_WRAP_REPEAT, PrChannel,
)
from pyraster._native.runtime cimport Task, kernels, parallel_for

import numpy as np

cnp.import_array()

TEXEL_ONE = PR_TEXEL_ONE
MAX_SIZE = 16384  # keeps a texel's index within int32
MAX_ANISOTROPY = 16

cdef enum:
    STRIPS_A_TASK = 8  # so that the source is read in runs of several cache lines

ctypedef struct Build:
    const PrTexture* texture
    const PrChannel* sources
    int level


cdef void fill_strips(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Build* build = <Build*>context
    if build.level:
        kernels().halve_texels(build.texture, build.level, task * STRIPS_A_TASK, STRIPS_A_TASK)
    else:
        kernels().decode_texels(build.texture, build.sources, task * STRIPS_A_TASK, STRIPS_A_TASK)


cdef void border_strips(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Build* build = <Build*>context
    kernels().add_borders(build.texture, build.level, task * STRIPS_A_TASK, STRIPS_A_TASK)


cdef void build_level(const PrTexture* texture, const PrChannel* sources, int level, int threads) noexcept nogil:
    cdef Build build = Build(texture, sources, level)
    cdef int tasks = (PR_STRIPS(<int>texture.widths[level]) + STRIPS_A_TASK - 1) // STRIPS_A_TASK
    parallel_for(tasks, threads, <Task>fill_strips, &build)
    parallel_for(tasks, threads, <Task>border_strips, &build)


cdef int describe_source(const PrTexture* texture, tuple channel, PrChannel* source) except -1:
    cdef cnp.ndarray values = channel[0]
    cdef const int16_t[::1] table = channel[1]
    if values is None or (<object>values).shape != (texture.height, texture.width) or not cnp.PyArray_ISALIGNED(values):
        raise ValueError("the channels of an atlas must be aligned arrays of one shape (H, W)")
    source[0] = PrChannel(cnp.PyArray_DATA(values), values.strides[1], values.strides[0], NULL, False)
    if texture.is_float and values.dtype == np.float32:
        return 0
    if texture.is_float or table is None or values.dtype.kind != "u" or len(table) != 1 << 8 * values.dtype.itemsize:
        raise ValueError("the channels of an atlas must all be float32, or each uint8 or uint16 with a table")
    source.table, source.is_wide = &table[0], values.dtype.itemsize == 2
    return 0


cdef class Atlas:
    """Up to `levels` mip levels of 4, 8 or 12 channels. Each is an (H, W) array and a table that turns its integers
    into texels. Or else there are four of float32, with None for their tables. With `premultiply`, the fourth of four
    is an alpha from 0 to 1, by which the others are weighted when they are filtered.

    The list is emptied once it has been read, so that the images can be freed before the later levels take memory.
    """

    def __cinit__(
        self, list channels not None, repeats, int levels, bint is_opaque, int threads=1, bint premultiply=False
    ):
        cdef PrTexture* data = &self.data
        cdef PrChannel[PR_MAX_CHANNELS] sources
        cdef tuple held = tuple(channels)
        cdef int i, level, count = 0
        channels.clear()
        data.channels, data.is_float, data.is_opaque = len(held), held[0][1] is None, is_opaque
        if data.channels not in (4, 8, 12) or (data.is_float and data.channels != 4):
            raise ValueError("an atlas must have four channels of floats, or 4, 8 or 12 of integers")
        data.is_premultiplied = premultiply and data.channels == 4
        height, width = held[0][0].shape
        if not (1 <= height <= MAX_SIZE and 1 <= width <= MAX_SIZE):
            raise ValueError(f"an image may be from 1 to {MAX_SIZE} texels across")
        data.height, data.width = height, width
        for i in range(data.channels):
            describe_source(data, held[i], sources + i)
        data.levels = max(1, min(levels, max(width, height).bit_length()))
        data.wrap[0], data.wrap[1] = not repeats[0], not repeats[1]
        for level in range(data.levels):
            data.widths[level], data.heights[level] = max(data.width >> level, 1), max(data.height >> level, 1)
            data.starts[level] = count
            count += PR_STRIPS(<int>data.widths[level]) * (<int>data.heights[level] + 2) * PR_STRIP_ROW
        self.memory = np.empty((count, data.channels), np.float32 if data.is_float else np.int16)
        data.texels = cnp.PyArray_DATA(self.memory)
        with nogil:
            build_level(data, sources, 0, threads)
        held = None
        with nogil:
            for level in range(1, data.levels):
                build_level(data, NULL, level, threads)

    @property
    def channels(self):
        return self.data.channels

    def replace_level(self, int level, bordered):
        """Overwrites a level and its border."""
        if not 0 <= level < self.data.levels:
            raise ValueError("the atlas has no such level")
        cdef int strip, rows = <int>self.data.heights[level] + 2, start = self.data.starts[level]
        for strip in range(PR_STRIPS(<int>self.data.widths[level])):
            part = bordered[:, strip * PR_STRIP:strip * PR_STRIP + PR_STRIP_ROW]
            self.memory[start:start + rows * PR_STRIP_ROW].reshape(rows, PR_STRIP_ROW, -1)[:, :part.shape[1]] = part
            start += rows * PR_STRIP_ROW


cdef class Sampler:
    def __cinit__(
        self, Atlas atlas not None, wrap, bint nearest_when_small, bint nearest_when_large, bint nearest_level=False,
        int anisotropy=1,
    ):
        self.atlas, self.data = atlas, atlas.data
        self.data.wrap[0], self.data.wrap[1] = [min(max(mode, PR_WRAP_REPEAT), PR_WRAP_MIRROR) for mode in wrap]
        self.data.nearest_when_small, self.data.nearest_when_large = nearest_when_small, nearest_when_large
        self.data.nearest_level, self.data.anisotropy = nearest_level, min(anisotropy, MAX_ANISOTROPY)
