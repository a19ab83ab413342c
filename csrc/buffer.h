/* A block of memory that grows on demand and is kept from frame to frame. */
#ifndef PR_BUFFER_H
#define PR_BUFFER_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

typedef struct {
    void *data; /* aligned to a cache line */
    size_t capacity;
    void *allocation;
} PrBuffer;

static inline void pr_release(PrBuffer *buffer) {
    free(buffer->allocation);
    *buffer = (PrBuffer){0};
}

static __attribute__((noinline, unused)) void *pr_grow(PrBuffer *buffer, size_t bytes) {
    size_t capacity = bytes + bytes / 4 + 64, offset = (uintptr_t)buffer->data - (uintptr_t)buffer->allocation;
    char *allocation = realloc(buffer->allocation, capacity + 64);
    if (!allocation)
        return NULL;
    char *data = allocation + (-(uintptr_t)allocation & 63);
    if (data != allocation + offset)
        memmove(data, allocation + offset, buffer->capacity);
#ifdef MADV_HUGEPAGE
    if (capacity >> 22 && !buffer->capacity) /* from 4 MB, page faults take longer than filling the pages */
        madvise(data + (-(uintptr_t)data & 4095), capacity - 4096, MADV_HUGEPAGE);
#endif
    *buffer = (PrBuffer){data, capacity, allocation};
    return data;
}

/* Room for `bytes`, with the contents kept. NULL, and the buffer unchanged, if there is no memory. */
static inline void *pr_reserve(PrBuffer *buffer, size_t bytes) {
    return bytes < buffer->capacity ? buffer->data : pr_grow(buffer, bytes);
}

#endif
