from pyraster._native.partition cimport PrMesh


cdef double choose_origin(const PrMesh* mesh, double* origin) noexcept nogil
