/* How a screen pass (screen_pass.h) is declared, and how it reads and writes a vector of pixels of one row. */
#ifndef PR_SCREEN_ROWS_H
#define PR_SCREEN_ROWS_H

#include "kernels.h"
#include "simd/simd.h"

#define PR_SCREEN_PASS(name) void PR_KERNEL(name)(const PrScreenPass *pass, int y)
#define PR_DECLARE_SCREEN_PASS(name) PR_SCREEN_PASS(name);
PR_SCREEN_PASSES(PR_DECLARE_SCREEN_PASS)

PR_INLINE int clamp_index(int index, int count) { return index < 0 ? 0 : index < count ? index : count - 1; }

/* The pixels from (x, y) rightward. Past the image's edge, the nearest pixel within it is repeated. */
PR_INLINE vi load_pixels(const PrScreenPass *pass, const void *attachment, int x, int y) {
    const int32_t *row = (const int32_t *)attachment + (size_t)clamp_index(y, pass->height) * (size_t)pass->width;
    if (x >= 0 && x + PR_LANES <= pass->width)
        return vi_load(row + x);
    int32_t values[PR_LANES];
    for (int lane = 0; lane < PR_LANES; lane++)
        values[lane] = row[clamp_index(x + lane, pass->width)];
    return vi_load(values);
}

/* Into the target, as far as the row goes. */
PR_INLINE void store_pixels(const PrScreenPass *pass, int x, int y, vi values) {
    int32_t *to = (int32_t *)pass->target + (size_t)y * (size_t)pass->width + x;
    if (x + PR_LANES <= pass->width)
        vi_store(to, values);
    else
        memcpy(to, &values, (size_t)(pass->width - x) * sizeof *to);
}

#endif
