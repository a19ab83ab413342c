/* Clustering, first step: takes a geometry's primitives, and hands them to partition.c sorted along a Morton curve
 * through their centres, so that neighbours in the list are neighbours in space.
 *
 * It is a radix sort of 30-bit codes. The highest ten bits deal the primitives into buckets, which threads then sort
 * on their own. */
#include "geometry/mesh.h"
#include "pool.h"
#include "simd/simd.h"

#define AXIS_BITS 10
#define CELLS (1 << AXIS_BITS) /* grid cells along an axis, and also the values of one radix digit */
#define SLAB 65536             /* primitives in one task */
#define FEW 48                 /* up to this many items, an insertion sort is faster */

typedef struct {
    const PrMesh *mesh;
    double low[3], scale;
    uint32_t *codes;
    uint32_t (*starts)[CELLS]; /* by slab and bucket: first a count, then where the next item goes */
    uint32_t buckets[CELLS + 1];
    uint64_t *items;
    PrBuffer spares[PR_MAX_THREADS];
    _Atomic int failed;
} Sorting;

/* Moves bit i to bit 3 i. */
PR_INLINE vi spread_bits(vi x) {
    x = (x | x << 16) & 0x030000FF, x = (x | x << 8) & 0x0300F00F, x = (x | x << 4) & 0x030C30C3;
    return (x | x << 2) & 0x09249249;
}

static inline size_t slab_size(const PrMesh *mesh, int64_t slab) {
    return (size_t)(mesh->primitive_count - slab * SLAB < SLAB ? mesh->primitive_count - slab * SLAB : SLAB);
}

static void code_slab(void *context, int64_t slab, __attribute__((unused)) int worker) {
    const Sorting *sorting = context;
    const PrMesh mesh = *sorting->mesh;
    const double low[3] = {sorting->low[0], sorting->low[1], sorting->low[2]}, scale = sorting->scale;
    uint32_t *codes = sorting->codes + slab * SLAB, *counts = sorting->starts[slab];
    size_t count = slab_size(&mesh, slab);
    for (size_t first = 0; first < count; first += 256) {
        size_t run = count - first < 256 ? count - first : 256;
        float cells[3][256] = {{0}};
        for (size_t i = 0; i < run; i++) {
            size_t at[3];
            for (int k = 0; k < 3; k++)
                at[k] = 3 * (size_t)vertex_of(&mesh, (size_t)slab * SLAB + first + i, k < mesh.corners ? k : 0);
            for (size_t axis = 0; axis < 3; axis++) {
                double sum =
                    coordinate(&mesh, at[0] + axis) + coordinate(&mesh, at[1] + axis) + coordinate(&mesh, at[2] + axis);
                cells[axis][i] = (float)((sum - 3 * low[axis]) * scale);
            }
        }
        for (size_t i = 0; i < run; i += PR_LANES) {
            vi code = {0};
            for (int axis = 0; axis < 3; axis++)
                code |= spread_bits(vi_trunc(vf_clamp(vf_load(cells[axis] + i), 0, CELLS - 1))) << axis;
            vi_store(codes + first + i, code);
        }
    }
    memset(counts, 0, CELLS * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[codes[i] >> 2 * AXIS_BITS]++;
}

static void deal_slab(void *context, int64_t slab, __attribute__((unused)) int worker) {
    const Sorting *sorting = context;
    const uint32_t *codes = sorting->codes;
    uint32_t *starts = sorting->starts[slab];
    uint64_t *items = sorting->items;
    for (size_t row = (size_t)slab * SLAB, end = row + slab_size(sorting->mesh, slab); row < end; row++)
        items[starts[codes[row] >> 2 * AXIS_BITS]++] = (uint64_t)codes[row] << 32 | row;
}

static void sort_digit(const uint64_t *from, uint64_t *to, size_t count, int shift) {
    uint32_t starts[CELLS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from[i] >> shift & (CELLS - 1)]++;
    for (uint32_t i = 0, total = 0; i < CELLS; i++)
        total += starts[i], starts[i] = total - starts[i];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & (CELLS - 1)]++] = from[i];
}

static void sort_bucket(void *context, int64_t bucket, int worker) {
    Sorting *sorting = context;
    uint64_t *items = sorting->items + sorting->buckets[bucket];
    size_t count = sorting->buckets[bucket + 1] - sorting->buckets[bucket];
    if (count <= FEW) {
        for (size_t i = 1, at; i < count; i++) {
            uint64_t item = items[i];
            for (at = i; at && items[at - 1] > item; at--)
                items[at] = items[at - 1];
            items[at] = item;
        }
        return;
    }
    uint64_t *spare = pr_reserve(sorting->spares + worker, count * sizeof *items);
    if (spare)
        sort_digit(items, spare, count, 32), sort_digit(spare, items, count, 32 + AXIS_BITS);
    else
        sorting->failed = 1;
}

int PR_KERNEL(morton_order)(const PrMesh *mesh, int threads, PrBuffer *items) {
    size_t count = (size_t)mesh->primitive_count, slabs = (count + SLAB - 1) / SLAB;
    PR_ASSERT_RANGE(count, 1, UINT32_MAX); /* a row is the low half of an item */
    double box[6], size = 0;
    PR_KERNEL(mesh_box)(mesh, box);
    for (int axis = 0; axis < 3; axis++)
        size = box[3 + axis] - box[axis] > size ? box[3 + axis] - box[axis] : size;
    PrBuffer codes = {0}, starts = {0};
    Sorting sorting = {
        .mesh = mesh,
        .low = {box[0], box[1], box[2]},
        .scale = CELLS / (3 * size),
        .codes = pr_reserve(&codes, (count + PR_LANES) * sizeof(uint32_t)),
        .starts = pr_reserve(&starts, slabs * CELLS * sizeof(uint32_t)),
        .items = pr_reserve(items, count * sizeof(uint64_t)),
    };
    int has_memory = sorting.codes && sorting.starts && sorting.items;
    if (has_memory) {
        pr_parallel_for((int64_t)slabs, threads, code_slab, &sorting);
        for (uint32_t digit = 0, total = 0; digit < CELLS; sorting.buckets[++digit] = total)
            for (size_t slab = 0; slab < slabs; slab++)
                total += sorting.starts[slab][digit], sorting.starts[slab][digit] = total - sorting.starts[slab][digit];
        PR_ASSERT(sorting.buckets[CELLS] == count);
        pr_parallel_for((int64_t)slabs, threads, deal_slab, &sorting);
        pr_parallel_for(CELLS, slabs > 1 ? threads : 1, sort_bucket, &sorting);
        PR_ASSERT_EACH(i, count - 1, sorting.failed || sorting.items[i] < sorting.items[i + 1]);
    }
    pr_release(&codes), pr_release(&starts);
    for (int worker = 0; worker < PR_MAX_THREADS; worker++)
        pr_release(sorting.spares + worker);
    return has_memory && !sorting.failed;
}
