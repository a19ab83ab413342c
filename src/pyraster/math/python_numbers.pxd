cdef int read_numbers(str name, object value, int count, double* out) except -1
cdef int read_scale(str name, object value, double* out) except -1
cdef int read_affine(str name, object value, double* out) except -1
cdef object read_only_vector(const double* vector)
cdef object read_only_matrix(const double* m)
cdef void write_matrix(const double* m, double* out) noexcept nogil
