/* Clustering, first step: takes a geometry's primitives, and hands them to partition.c sorted along a Morton curve
 * through their centres, so that neighbours in the list are neighbours in space.
 *
 * It is a radix sort of 30-bit codes. The highest ten bits deal the primitives into buckets, which threads then sort
 * on their own. A few far primitives would squeeze all the others into one cell of the grid, so the grid is then laid
 * over the bulk, and those outside it share one last code. Wherever many share a code, partition.c has them sorted
 * again. */
#include "geometry/mesh.h"
#include "pool.h"
#include "simd/simd.h"

#define AXIS_BITS 10
#define CELLS (1 << AXIS_BITS)       /* grid cells along an axis, and also the values of one radix digit */
#define OUTSIDE (1 << 3 * AXIS_BITS) /* the code of what is not in the grid */
#define BUCKETS (CELLS + 1)          /* the last is for that code */
#define SLAB 65536                   /* primitives in one task */
#define RUN 256                      /* primitives whose codes are made together */
#define FEW 48                       /* up to this many items, an insertion sort is faster */
#define SAMPLES 64                   /* primitives from which the bulk is found */
#define TRIMMED 2                    /* of those, how many are left out at each end of each axis */
#define SQUEEZED 3                   /* the bulk's own grid is used if the whole is this many times as large */

/* A cube, in the units of `doubled_centre`. */
typedef struct {
    double low[3], size;
} Grid;

typedef struct {
    const PrMesh *mesh;
    const uint32_t *rows; /* the primitives to sort, or NULL for all */
    size_t count;
    Grid grid;
    uint32_t *codes;
    uint32_t (*starts)[BUCKETS]; /* by slab and bucket: first a count, then where the next item goes */
    uint32_t buckets[BUCKETS + 1];
    uint64_t *items;
    PrBuffer spares[PR_MAX_THREADS];
    _Atomic int failed;
} Sorting;

/* Moves bit i to bit 3 i. */
PR_INLINE vi spread_bits(vi x) {
    x = (x | x << 16) & 0x030000FF, x = (x | x << 8) & 0x0300F00F, x = (x | x << 4) & 0x030C30C3;
    return (x | x << 2) & 0x09249249;
}

PR_INLINE size_t row_at(const uint32_t *rows, size_t place) { return rows ? rows[place] : place; }

/* Twice the centre of a primitive's box. Unlike their centroids, that is the same for the two triangles of a long
 * rectangle, so they stay together. */
PR_INLINE void doubled_centre(const PrMesh *mesh, size_t row, double sum[3]) {
    size_t at[3];
    for (int k = 0; k < 3; k++)
        at[k] = 3 * (size_t)vertex_of(mesh, row, k < mesh->corners ? k : 0);
    for (size_t axis = 0; axis < 3; axis++) {
        double low = coordinate(mesh, at[0] + axis), high = low;
        for (int k = 1; k < 3; k++) {
            double value = coordinate(mesh, at[k] + axis);
            low = value < low ? value : low, high = value > high ? value : high;
        }
        sum[axis] = low + high;
    }
}

/* Keeps the lowest values seen, in ascending order. */
static inline void keep_lowest(double lowest[TRIMMED + 1], double value) {
    for (int i = 0; i <= TRIMMED; i++) {
        double kept = lowest[i];
        lowest[i] = value < kept ? value : kept, value = value < kept ? kept : value;
    }
}

/* Round the box of a trimmed sample, with that box's size to spare on every side. */
static Grid grid_of_bulk(const PrMesh *mesh, const uint32_t *rows, size_t count) {
    double lowest[6][TRIMMED + 1], centre[3], size = 0; /* of x, y and z, then of their negatives */
    for (int side = 0; side < 6; side++)
        for (int i = 0; i <= TRIMMED; i++)
            lowest[side][i] = __builtin_inf();
    for (uint32_t i = 1; i <= SAMPLES; i++) {
        /* Steps of the golden ratio, as a 32-bit fraction, fall in step with no pattern in the rows. */
        doubled_centre(mesh, row_at(rows, (uint64_t)(i * 0x9E3779B9u) * count >> 32), centre);
        for (int axis = 0; axis < 3; axis++)
            keep_lowest(lowest[axis], centre[axis]), keep_lowest(lowest[3 + axis], -centre[axis]);
    }
    for (int axis = 0; axis < 3; axis++) {
        double extent = -lowest[3 + axis][TRIMMED] - lowest[axis][TRIMMED];
        size = extent > size ? extent : size;
    }
    return (Grid){{lowest[0][TRIMMED] - size, lowest[1][TRIMMED] - size, lowest[2][TRIMMED] - size}, 3 * size};
}

static inline size_t slab_size(const Sorting *sorting, int64_t slab) {
    size_t rest = sorting->count - (size_t)slab * SLAB;
    return rest < SLAB ? rest : SLAB;
}

/* The callers give `corners` and `is_double` as constants, so that each kind of geometry gets a loop of its own. */
PR_INLINE void find_cells(const Sorting *sorting, int corners, int is_double, size_t first, size_t count,
                          float cells[3][RUN]) {
    PrMesh mesh = *sorting->mesh;
    mesh.corners = corners, mesh.is_double = is_double;
    const Grid grid = sorting->grid;
    const double scale = CELLS / (grid.size > 1e-100 ? grid.size : 1e-100);
    for (size_t i = 0; i < count; i++) {
        double centre[3];
        doubled_centre(&mesh, row_at(sorting->rows, first + i), centre);
        for (int axis = 0; axis < 3; axis++)
            cells[axis][i] = (float)((centre[axis] - grid.low[axis]) * scale);
    }
}

static void code_slab(void *context, int64_t slab, __attribute__((unused)) int worker) {
    const Sorting *sorting = context;
    const int corners = sorting->mesh->corners, is_double = sorting->mesh->is_double;
    uint32_t *codes = sorting->codes + slab * SLAB, *counts = sorting->starts[slab];
    size_t count = slab_size(sorting, slab);
    for (size_t first = 0; first < count; first += RUN) {
        size_t run = count - first < RUN ? count - first : RUN, place = (size_t)slab * SLAB + first;
        float cells[3][RUN] = {{0}};
        if (corners == 1 && is_double)
            find_cells(sorting, 1, 1, place, run, cells);
        else if (corners == 1)
            find_cells(sorting, 1, 0, place, run, cells);
        else
            find_cells(sorting, corners, is_double, place, run, cells);
        for (size_t i = 0; i < run; i += PR_LANES) {
            vi code = {0}, is_outside = {0};
            for (int axis = 0; axis < 3; axis++) {
                vf cell = vf_load(cells[axis] + i);
                code |= spread_bits(vi_trunc(vf_clamp(cell, 0, CELLS - 1))) << axis;
                is_outside |= vf_lt(cell, vf_all(-1)) | vf_gt(cell, vf_all(CELLS + 1)); /* a cell allows for rounding */
            }
            vi_store(codes + first + i, vi_select(is_outside, vi_all(OUTSIDE), code));
        }
    }
    memset(counts, 0, BUCKETS * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[codes[i] >> 2 * AXIS_BITS]++;
}

static void deal_slab(void *context, int64_t slab, __attribute__((unused)) int worker) {
    const Sorting *sorting = context;
    const uint32_t *codes = sorting->codes, *rows = sorting->rows;
    uint32_t *starts = sorting->starts[slab];
    uint64_t *items = sorting->items;
    for (size_t i = (size_t)slab * SLAB, end = i + slab_size(sorting, slab); i < end; i++)
        items[starts[codes[i] >> 2 * AXIS_BITS]++] = (uint64_t)codes[i] << 32 | row_at(rows, i);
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
    size_t in_order = 1;
    while (in_order < count && items[in_order - 1] < items[in_order])
        in_order++;
    if (in_order == count)
        return;
    uint64_t *spare = pr_reserve(sorting->spares + worker, count * sizeof *items);
    if (spare)
        sort_digit(items, spare, count, 32), sort_digit(spare, items, count, 32 + AXIS_BITS);
    else
        sorting->failed = 1;
}

/* `rows` must ascend. */
static int sort_in_grid(const PrMesh *mesh, const uint32_t *rows, size_t count, Grid grid, int threads,
                        uint64_t *items) {
    PR_ASSERT_RANGE(count, 1, UINT32_MAX); /* a row is the low half of an item */
    size_t slabs = (count + SLAB - 1) / SLAB;
    PrBuffer codes = {0}, starts = {0};
    Sorting sorting = {
        .mesh = mesh,
        .rows = rows,
        .count = count,
        .grid = grid,
        .codes = pr_reserve(&codes, (count + PR_LANES) * sizeof(uint32_t)),
        .starts = pr_reserve(&starts, slabs * BUCKETS * sizeof(uint32_t)),
        .items = items,
    };
    int has_memory = sorting.codes && sorting.starts;
    if (has_memory) {
        threads = slabs > 1 ? threads : 1;
        pr_parallel_for((int64_t)slabs, threads, code_slab, &sorting);
        for (uint32_t digit = 0, total = 0; digit < BUCKETS; sorting.buckets[++digit] = total)
            for (size_t slab = 0; slab < slabs; slab++)
                total += sorting.starts[slab][digit], sorting.starts[slab][digit] = total - sorting.starts[slab][digit];
        PR_ASSERT(sorting.buckets[BUCKETS] == count);
        pr_parallel_for((int64_t)slabs, threads, deal_slab, &sorting);
        pr_parallel_for(BUCKETS, threads, sort_bucket, &sorting);
        PR_ASSERT_EACH(i, count - 1, sorting.failed || items[i] < items[i + 1]);
    }
    pr_release(&codes), pr_release(&starts);
    for (int worker = 0; worker < PR_MAX_THREADS; worker++)
        if (sorting.spares[worker].data)
            pr_release(sorting.spares + worker);
    return has_memory && !sorting.failed;
}

int PR_KERNEL(morton_order)(const PrMesh *mesh, int threads, uint64_t *items) {
    size_t count = (size_t)mesh->primitive_count;
    double box[6], size = 0;
    PR_KERNEL(mesh_box)(mesh, box);
    for (int axis = 0; axis < 3; axis++)
        size = box[3 + axis] - box[axis] > size ? box[3 + axis] - box[axis] : size;
    Grid whole = {{2 * box[0], 2 * box[1], 2 * box[2]}, 2 * size}, bulk = grid_of_bulk(mesh, NULL, count);
    return sort_in_grid(mesh, NULL, count, whole.size > SQUEEZED * bulk.size ? bulk : whole, threads, items);
}

int PR_KERNEL(morton_refine)(const PrMesh *mesh, int threads, uint64_t *items, size_t count) {
    PrBuffer buffer = {0};
    uint32_t *rows = pr_reserve(&buffer, count * sizeof *rows);
    if (!rows)
        return 0;
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)items[i];
    int done = sort_in_grid(mesh, rows, count, grid_of_bulk(mesh, rows, count), threads, items);
    pr_release(&buffer);
    return done;
}
