# cython: boundscheck=False, wraparound=False
"""Display values as bytes, in one pass where NumPy would take five."""

import numpy as np

cdef extern from *:
    """
    typedef float Pixel __attribute__((vector_size(16), aligned(4)));
    typedef int Levels __attribute__((vector_size(16)));
    typedef unsigned long long Pairs __attribute__((vector_size(16)));

    /* Writes four bytes. */
    static inline void lay_pixel(const float *pixel, const float *behind, unsigned char *out) {
        Pixel shown = *(const Pixel *)pixel * 255.0f + (1 - pixel[3]) * *(const Pixel *)behind + 0.5f;
        Pairs pairs = (Pairs)__builtin_convertvector(shown, Levels);
        pairs |= pairs >> 24;
        unsigned word = (unsigned)((pairs[0] & 0xFFFF) | pairs[1] << 16);
        memcpy(out, &word, 4);
    }
    """
    void lay_pixel(const float* pixel, const float* behind, unsigned char* out) noexcept nogil


def encode_bytes(const float[:, :, ::1] layer not None, background, int channels):
    """Lays premultiplied RGBA on a colour that, as in OpenGL, shows whatever its alpha. `channels` is 3 or 4."""
    if layer.shape[2] != 4 or channels not in (3, 4):
        raise ValueError("layer must have 4 channels, and the result 3 or 4")
    cdef Py_ssize_t i, count = layer.shape[0] * layer.shape[1]
    cdef float[4] behind = [255 * min(max(value, 0), 1) for value in background]
    cdef const float* source = &layer[0, 0, 0]
    result = np.empty(count * channels + 1, np.uint8)  # every pixel is written as four bytes
    cdef unsigned char[::1] target = result
    with nogil:
        for i in range(count):
            lay_pixel(source + 4 * i, behind, &target[i * channels])
    return result[: count * channels].reshape(layer.shape[0], layer.shape[1], channels)
