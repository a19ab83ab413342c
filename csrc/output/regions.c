/* Output. Fills and copies a tile's part of an output. */
#define PR_WIDE
#include "raster/blocks.h"

#define ROWS_AHEAD 8
#define BYTES_AHEAD 1024 /* within a long row */

void PR_KERNEL(fill_region)(const PrRegion *out, int row_bytes, int rows, const void *pattern) {
    vf4 parts[4] = {vf4_load(pattern), vf4_load(pattern), vf4_load(pattern), vf4_load(pattern)};
    vf value = vf_from_fours(parts);
    size_t stride = out->stride;
    for (char *row = out->data; rows--; row += stride) {
        /* The processor does not foresee short rows. After a tile's last come the first of the next tile. */
        size_t below = rows < ROWS_AHEAD ? (size_t)row_bytes - (PR_TILE - ROWS_AHEAD) * stride : ROWS_AHEAD * stride;
        uintptr_t ahead = (uintptr_t)row + (row_bytes > 2 * BYTES_AHEAD ? BYTES_AHEAD : below);
        int at = 0;
        for (; at + 128 <= row_bytes; at += 128)
            for (size_t i = 0; i < 128; i += sizeof value)
                vf_store(row + at + i, value), __builtin_prefetch((void *)(ahead + at + i));
        for (; at < row_bytes; at += 4)
            memcpy(row + at, (const char *)pattern + at % 16, 4);
    }
}

void PR_KERNEL(copy_region)(const PrRegion *target, const PrRegion *source, int row_bytes, int rows, int streams) {
    const PrRegion to = *target, from = *source;
    for (size_t row = 0; row < (size_t)rows; row++) {
        char *out = to.data + row * to.stride;
        const char *in = from.data + row * from.stride;
        size_t size = (size_t)row_bytes, at = -(uintptr_t)out % 64;
        if (!streams || size < at + 64) {
            memcpy(out, in, size);
            continue;
        }
        if (at)
            memcpy(out, in, at);
        for (; at + 64 <= size; at += 64)
            for (size_t i = at; i < at + 64; i += sizeof(vf))
                vf_stream(out + i, vf_load(in + i));
        if (at < size)
            memcpy(out + at, in + at, size - at);
    }
}
