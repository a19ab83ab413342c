/* Rasterization of small opaque triangles through a lens. Takes those that set-up listed, eight at a time, and hands
 * the samples that they cover to the depth test (depth_test.h).
 *
 * The samples lie on no grid, so a triangle's box does not tell which blocks it meets. The eight are neighbours and
 * share one search through the blocks' own boxes. Coverage and depth keys are the very same as those of
 * large_triangles.c, so it does not matter which of the two draws a triangle. */
#include "raster/depth_test.h"
#include "raster/lens_boxes.h"
#include "raster/triangle_arrays.h"

/* An element is a triangle's lane << 9 | a block. */
typedef struct {
    int32_t elements[PR_BLOCKS * PR_LANES];
    int count;
} BlockList;

/* The blocks whose boxes meet those of the triangles that are drawn. */
PR_INLINE void list_blocks(const PrLensBoxes *boxes, const Snapped *t, BlockList *out) {
    const Boxes triangles = {vf_from(t->left), vf_from(t->top), vf_from(t->left + t->width),
                             vf_from(t->top + t->height)};
    const Boxes all = box_round(triangles, t->is_drawn);
    const unsigned drawn = vi_bits(t->is_drawn);
    int32_t near[PR_BLOCKS + PR_LANES];
    int near_count = 0, count = 0;
    for (uint32_t rows = boxes_meeting(boxes->rows, PR_BLOCK_ROWS, all); rows; rows &= rows - 1)
        for (int row = __builtin_ctz(rows), i = 0; i < PR_BLOCK_COLUMNS; i += PR_LANES)
            near_count += vi_compress(near + near_count, vi_lanes() + (row * PR_BLOCK_COLUMNS + i),
                                      vi_bits(meet(load_boxes(boxes->blocks[row], PR_BLOCK_COLUMNS, i), all)));
    for (int i = 0; i < near_count; i++) {
        unsigned row = (unsigned)near[i] / PR_BLOCK_COLUMNS, column = (unsigned)near[i] % PR_BLOCK_COLUMNS;
        const float (*sides)[PR_BLOCK_COLUMNS] = boxes->blocks[row];
        Boxes block = {vf_all(sides[0][column]), vf_all(sides[1][column]), vf_all(sides[2][column]),
                       vf_all(sides[3][column])};
        count += vi_compress(out->elements + count, vi_lanes() << 9 | near[i], drawn & vi_bits(meet(triangles, block)));
    }
    out->count = count;
}

/* Edge i is dot16(edge[i], x << 16 | y) + offset[i], with x and y from the top left of the triangle's box. A sample is
 * inside where all are at least 0. */
typedef struct {
    int32_t edge[3][PR_LANES], offset[3][PR_LANES];
    float left[PR_LANES], top[PR_LANES], key[PR_LANES], key_dx[PR_LANES], key_dy[PR_LANES];
} Prepared;

PR_INLINE void prepare(const Snapped *t, const DepthPlane *plane, Prepared *out) {
    for (int i = 0; i < 3; i++) {
        InwardEdge edge = inward_edge(t, i);
        vi packed = pack(edge.a, edge.b);
        vi_store(out->edge[i], packed);
        vi_store(out->offset[i], edge.tie - vi_dot16(packed, pack(t->x[i] - t->left, t->y[i] - t->top)));
    }
    vf_store(out->left, vf_from(t->left)), vf_store(out->top, vf_from(t->top));
    vf_store(out->key, FLOATS(plane->key));
    vf_store(out->key_dx, FLOATS(plane->key_dx)), vf_store(out->key_dy, FLOATS(plane->key_dy));
}

/* A sample beside the box, or with no ray, is moved to just outside the largest box, where int16 holds it. */
PR_INLINE vi from_box(vf position, float start) { return vi_trunc(vf_clamp(position - start, -1, PR_SMALL_EXTENT)); }

PR_INLINE void draw_triangles(PrTile *tile, const PrRasterState *state, const PrTriangleArrays *in, int kept_winding,
                              int sample_count) {
    const Target target = target_of(tile, state);
    for (int first = 0; first < in->count; first += PR_LANES) {
        Snapped snapped = snap_triangles(tile, in, first, kept_winding);
        PR_ASSERT_EACH(i, PR_LANES, snapped.width[i] < PR_SMALL_EXTENT && snapped.height[i] < PR_SMALL_EXTENT);
        BlockList list;
        list_blocks(tile->lens->boxes, &snapped, &list);
        if (!list.count)
            continue;
        DepthPlane plane;
        Prepared t;
        find_depth_plane(tile, in, first, snapped.is_thick, &plane), prepare(&snapped, &plane, &t);
        for (int k = 0; k < list.count; k++) {
            unsigned lane = (unsigned)list.elements[k] >> 9, block = (unsigned)list.elements[k] % PR_BLOCKS;
            for (int s = 0; s < sample_count; s++) {
                const float *at = lens_positions(tile, block, s);
                vf x = vf_load(at), y = vf_load(at + 8);
                vi in_box = pack(from_box(x, t.left[lane]), from_box(y, t.top[lane])), signs = {0};
                for (int i = 0; i < 3; i++)
                    signs |= vi_dot16(vi_all(t.edge[i][lane]), in_box) + t.offset[i][lane];
                cover_opaque(&target, block * (size_t)sample_count + (size_t)s, 0, signs,
                             t.key[lane] + (x * t.key_dx[lane] + y * t.key_dy[lane]),
                             vi_all(in->id[first + (int)lane]));
            }
        }
    }
}

void PR_KERNEL(raster_through_lens)(PrTile *tile, const PrRasterState *state, const PrTriangleArrays *in,
                                    int kept_winding) {
    PR_ASSERT(state->depth_mode == PR_DEPTH_OPAQUE && tile->lens);
    if (tile->pattern->sample_count == 1)
        draw_triangles(tile, state, in, kept_winding, 1);
    else
        draw_triangles(tile, state, in, kept_winding, tile->pattern->sample_count);
}
