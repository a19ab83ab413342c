"""A texture as the core reads it (csrc/texture/texture.h)."""

cimport numpy as cnp
from libc.stdint cimport int16_t

from pyraster._native.lighting cimport PR_LEVEL_LEFT, PR_LEVEL_TOP, PR_TEXEL_ONE, PR_WRAP_MIRROR, PR_WRAP_REPEAT
from pyraster._native.runtime cimport kernels

import numpy as np

cnp.import_array()

TEXEL_ONE = PR_TEXEL_ONE
MAX_SIZE = 16384  # keeps a texel's index within int32


cdef class Atlas:
    """Up to `levels` mip levels of an (H, W, 1 to 4) image: float32, or integers that `table` turns into texels."""

    def __cinit__(self, cnp.ndarray image not None, const int16_t[::1] table, repeats, int levels, bint is_opaque):
        cdef PrTexture* data = &self.data
        cdef bint wide = image.dtype == np.uint16
        data.is_float, data.is_opaque = image.dtype == np.float32, is_opaque
        if not data.is_float and (
            table is None or image.dtype.kind != "u" or len(table) != 1 << 8 * image.dtype.itemsize
        ):
            raise ValueError("an image must be float32, or uint8 or uint16 with a table")
        if image.ndim != 3 or not cnp.PyArray_ISCARRAY_RO(image) or not image.size or image.shape[2] > 4:
            raise ValueError("an image must be a contiguous array of shape (H, W, 1 to 4)")
        if max(image.shape[0], image.shape[1]) > MAX_SIZE:
            raise ValueError(f"an image may be {MAX_SIZE} texels across")
        data.height, data.width = image.shape[0], image.shape[1]
        data.levels = max(1, min(levels, (<object>max(data.width, data.height)).bit_length()))
        data.wrap[0], data.wrap[1] = not repeats[0], not repeats[1]
        data.stride = PR_LEVEL_LEFT(data.width) + (max(data.width // 2, 1) + 2 if data.levels > 1 else 0)
        shape = data.height + 3 * data.levels, data.stride, 4
        self.memory = np.empty(shape, np.float32 if data.is_float else np.int16)
        data.texels = cnp.PyArray_DATA(self.memory)
        cdef const int16_t* entries = NULL
        if not data.is_float:
            entries = &table[0]
        with nogil:
            kernels().fill_texture(data, cnp.PyArray_DATA(image), image.shape[2], wide, entries)

    def replace_level(self, int level, bordered):
        """Overwrites a level and its border."""
        top = PR_LEVEL_TOP(self.data.height, level) if level > 0 else 0
        left = PR_LEVEL_LEFT(self.data.width) if level > 0 else 0
        self.memory[top:top + len(bordered), left:left + len(bordered[0])] = bordered


cdef class Sampler:
    def __cinit__(self, Atlas atlas not None, wrap, bint nearest_when_small, bint nearest_when_large):
        self.atlas, self.data = atlas, atlas.data
        self.data.wrap[0], self.data.wrap[1] = [min(max(mode, PR_WRAP_REPEAT), PR_WRAP_MIRROR) for mode in wrap]
        self.data.nearest_when_small, self.data.nearest_when_large = nearest_when_small, nearest_when_large
