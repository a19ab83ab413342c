from pyraster._native.shader cimport PrShader


cdef class Shader:
    cdef PrShader data
    cdef readonly tuple attribute_names  # "position", "normal", "uv", "color" or a geometry's own
    cdef readonly bint needs_unwelding  # the vertex stage reads a normal or colour that belongs to a face
    cdef readonly tuple returned  # the name and width of each output that it can give beside its colour
    cdef readonly long long revision
    cdef readonly object linked
    cdef readonly object cut, scalar  # each None if the material has none
    cdef tuple samplers
    cdef object clip_planes

    cdef Shader successor(self, str name, const double* old, const double* new, Py_ssize_t count)
    cdef Shader copy(self, tuple samplers)
    cdef float* uniform(self, str name, Py_ssize_t count) except? NULL
    cdef float* uniform_at(self, Py_ssize_t first, Py_ssize_t count) except NULL
