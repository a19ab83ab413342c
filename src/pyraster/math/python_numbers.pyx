"""Vectors and matrices on their way between Python objects and C doubles. A reader that fails leaves `out` alone."""

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.sequence cimport PySequence_Fast_GET_ITEM, PySequence_Fast_GET_SIZE
from libc.math cimport fabs
from libc.string cimport memcpy

from pyraster.math.vectors cimport all_finite

import numpy as np

from pyraster import _checks
from pyraster.math.read_only import ReadOnlyArray

cnp.import_array()

cdef type read_only_type = ReadOnlyArray
cdef double LAST_ROW_TOLERANCE = 1e-6  # what inverting an affine matrix in float32 leaves there


cdef inline bint is_plain_array(object value) noexcept:
    """Aligned, native float32 or float64, with any strides."""
    return (
        (cnp.PyArray_CheckExact(value) or type(value) is read_only_type)
        and cnp.PyArray_ISBEHAVED_RO(value) and cnp.PyArray_TYPE(value) in (cnp.NPY_DOUBLE, cnp.NPY_FLOAT)
    )


cdef inline double element(object array, const void* address) noexcept:
    return (<double*>address)[0] if cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE else (<float*>address)[0]


cdef bint read_plain(object value, int count, double* out) except -1:
    """The quick way, for the tuples, lists and arrays that nearly every caller passes. False if `value` is not one."""
    cdef int i, overflow
    if type(value) is tuple or type(value) is list:
        if PySequence_Fast_GET_SIZE(value) != count:
            return False
        for i in range(count):
            item = <object>PySequence_Fast_GET_ITEM(value, i)
            if isinstance(item, float):
                out[i] = PyFloat_AS_DOUBLE(item)
            elif type(item) is int:
                out[i] = PyLong_AsLongLongAndOverflow(item, &overflow)
                if overflow:
                    return False
            else:
                return False
    elif is_plain_array(value) and cnp.PyArray_NDIM(value) == 1 and cnp.PyArray_DIM(value, 0) == count:
        for i in range(count):
            out[i] = element(value, cnp.PyArray_GETPTR1(value, i))
    else:
        return False
    return all_finite(out, count)


cdef bint read_plain_matrix(object value, double* out) noexcept:
    cdef int i
    if not (
        is_plain_array(value) and cnp.PyArray_NDIM(value) == 2
        and cnp.PyArray_DIM(value, 0) == cnp.PyArray_DIM(value, 1) == 4
    ):
        return False
    for i in range(16):
        out[i] = element(value, cnp.PyArray_GETPTR2(value, i // 4, i % 4))
    return all_finite(out, 16)


cdef int read_numbers(str name, object value, int count, double* out) except -1:
    """Reads `count` finite numbers, 4 at most."""
    cdef double numbers[4]
    if not read_plain(value, count, numbers):
        read_plain(_checks.array(name, value, (count,)), count, numbers)
    memcpy(out, numbers, count * sizeof(double))
    return 0


cdef int read_scale(str name, object value, double* out) except -1:
    """Reads three factors, or one for all axes."""
    cdef double factors[3]
    if type(value) is float or type(value) is int:
        value = (value, value, value)
    if not read_plain(value, 3, factors):
        read_plain(np.full(3, _checks.array(name, value, (), (3,))), 3, factors)
    memcpy(out, factors, sizeof(factors))
    return 0


cdef int read_affine(str name, object value, double* out) except -1:
    """Reads the top three rows of a 4x4 matrix whose last row is (0, 0, 0, 1)."""
    cdef double m[16]
    if not read_plain_matrix(value, m):
        read_plain_matrix(_checks.array(name, value, (4, 4)), m)
    if max(fabs(m[12]), fabs(m[13]), fabs(m[14]), fabs(m[15] - 1)) > LAST_ROW_TOLERANCE:
        transposed = m[3] == m[7] == m[11] == 0 and m[15] == 1
        hint = "transpose it if it is meant for row vectors" if transposed else "a projection belongs in a MatrixCamera"
        raise ValueError(f"{name} must be affine, with last row (0, 0, 0, 1), got {tuple(m)[12:]}: {hint}")
    memcpy(out, m, 12 * sizeof(double))
    return 0


cdef object read_only_copy(int dimensions, cnp.npy_intp side, const double* values):
    cdef cnp.npy_intp[2] shape = [side, side]
    cdef cnp.ndarray array = cnp.PyArray_New(read_only_type, dimensions, shape, cnp.NPY_DOUBLE, NULL, NULL, 0, 0, None)
    memcpy(array.data, values, cnp.PyArray_NBYTES(array))
    cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef object read_only_vector(const double* vector):
    cdef double[3] values = [vector[0], vector[1], vector[2]]  # allocating may run a finalizer, which may change it
    return read_only_copy(1, 3, values)


cdef object read_only_matrix(const double* m):
    cdef double values[16]
    write_matrix(m, values)
    return read_only_copy(2, 4, values)


cdef void write_matrix(const double* m, double* out) noexcept nogil:
    """Makes the top three rows into a whole 4x4."""
    memcpy(out, m, 12 * sizeof(double))
    out[12], out[13], out[14], out[15] = 0, 0, 0, 1
