"""Checks an array's range. NumPy's `min` and `max` take microseconds to start, which adds up over many small meshes."""

cimport numpy as cnp
from libc.stdint cimport uint16_t, uint32_t

cnp.import_array()

cdef enum:
    SMALL = 1024  # values; NumPy's vector loops are faster for more

ctypedef fused number:
    float
    double
    uint16_t
    uint32_t


cdef bint all_within(const number* values, Py_ssize_t count, double low, double high) noexcept:
    cdef Py_ssize_t i
    for i in range(count):
        if not low <= values[i] <= high:
            return False
    return True


def is_within(cnp.ndarray values not None, double low, double high):
    """Whether all lie from `low` to `high`, so that none is NaN."""
    cdef Py_ssize_t count = cnp.PyArray_SIZE(values)
    cdef const void* data = cnp.PyArray_DATA(values)
    cdef int kind = cnp.PyArray_TYPE(values) if count <= SMALL and cnp.PyArray_ISCARRAY_RO(values) else cnp.NPY_VOID
    if kind == cnp.NPY_FLOAT32:
        return all_within(<const float*>data, count, low, high)
    if kind == cnp.NPY_FLOAT64:
        return all_within(<const double*>data, count, low, high)
    if kind == cnp.NPY_UINT16:
        return all_within(<const uint16_t*>data, count, low, high)
    if kind == cnp.NPY_UINT32:
        return all_within(<const uint32_t*>data, count, low, high)
    if not count:
        return True
    return (low <= 0 and cnp.PyArray_ISUNSIGNED(values) or low <= float(values.min())) and float(values.max()) <= high
