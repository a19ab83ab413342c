cdef extern from "buffer.h" nogil:
    ctypedef struct PrBuffer:
        void* data
        size_t capacity
        void* allocation

    void* pr_reserve(PrBuffer* buffer, size_t size)
    void pr_release(PrBuffer* buffer)
