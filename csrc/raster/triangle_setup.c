/* Set-up. Takes a cluster's projected vertices (project.c), snaps them to subpixels, and drops the primitives that
 * face away or miss the tile. Lines, points and wireframes become rectangles and triangles here (outlines.h). The rest
 * are handed on in five lists:
 *
 * small triangles     with edge functions, a depth plane and a block list, to small_triangles.h; small rectangles too
 * thin triangles      as they are, to thin_triangles.c
 * through a lens      small opaque triangles as they are, to lens_triangles.c; all others count as large
 * large triangles     as they are, to large_triangles.c
 * clipped primitives  to raster/clip.pyx, which sends their parts back here
 *
 * One primitive a lane. Those that pass a first cheap test (primitive_list.h) are packed together, and a "slot" is a
 * place in that list. */
#define PR_WIDE
#include "raster/block_list.h"
#include "raster/outlines.h"
#include "raster/primitive_list.h"

#define TINY_EXTENT (24 * PR_SUBPIXELS) /* up to this many subpixels across, a box has at most 8 by 14 blocks */

typedef struct {
    const PrTile *tile;
    const PrRasterState *state;
    PrSmallTriangles *small;
    PrDeferred *deferred;
    int32_t list[PR_CLUSTER_SIZE + PR_LANES];  /* the primitive in each slot (listed_primitives) */
    int32_t boxes[PR_CLUSTER_SIZE + PR_LANES]; /* of the small triangles (block_list.h) */
    int box_count;
} Setup;

PR_INLINE int primitive_in(const Setup *setup, int slot) { return (int)((uint32_t)setup->list[slot] >> 24); }

/* To whole subpixels, in tile coordinates. The subtraction is unsigned, because idle lanes may overflow. */
PR_INLINE vi snap(vf position, int32_t centre) { return (vi)((vu)vi_round(position) - (uint32_t)centre); }

PR_INLINE vi ids_from(const Setup *setup, int first) {
    return (vi)((vu)vi_load(setup->list + first) >> 24) + setup->state->first_id;
}

PR_INLINE void add_to_arrays(PrTriangleArrays *out, const Corner v[3], vi ids, unsigned lanes) {
    if (!lanes)
        return;
    int at = out->count;
    for (int i = 0; i < 3; i++) {
        vi_compress((int32_t *)out->x[i] + at, (vi)v[i].x, lanes),
            vi_compress((int32_t *)out->y[i] + at, (vi)v[i].y, lanes);
        vi_compress((int32_t *)out->depth_key[i] + at, (vi)v[i].depth_key, lanes);
    }
    out->count += vi_compress(out->id + at, ids, lanes);
}

/* Fills the last vector with triangles that have no area. */
PR_INLINE void pad_arrays(PrTriangleArrays *out) {
    for (int i = 0, at = out->count; i < 3 && at; i++)
        vf_store(out->x[i] + at, vf_all(0)), vf_store(out->y[i] + at, vf_all(0)),
            vf_store(out->depth_key[i] + at, vf_all(0));
}

/* Passes on the thin and the large triangles, except those that clearly face away or miss the tile. */
static __attribute__((noinline)) void defer_large(const Setup *setup, const Corner v[3], unsigned lanes, int first,
                                                  int kept_winding) {
    const PrTile *tile = setup->tile;
    vf x[3], y[3];
    for (int i = 0; i < 3; i++)
        x[i] = vf_from(snap(v[i].x, tile->centre[0])), y[i] = vf_from(snap(v[i].y, tile->centre[1]));
    vf forward = (x[1] - x[0]) * (y[2] - y[0]), backward = (y[1] - y[0]) * (x[2] - x[0]), area = forward - backward;
    vf rounding = (vf_abs(forward) + vf_abs(backward)) * 1e-6f;
    vi sure = vf_gt(vf_abs(area), rounding);
    vi missed = vf_lt(area * (float)kept_winding, vf_all(0)), sign = (vi)area & INT32_MIN;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        vf a = (vf)((vi)(y[i] - y[j]) ^ sign), b = (vf)((vi)(x[j] - x[i]) ^ sign);
        vf across = vf_max(a * ((float)tile->box[0] - x[i]), a * ((float)tile->box[2] - x[i]));
        vf down = vf_max(b * ((float)tile->box[1] - y[i]), b * ((float)tile->box[3] - y[i]));
        missed |= vf_lt(across + down, (vf_abs(across) + vf_abs(down)) * -1e-6f);
    }
    lanes &= ~vi_bits(missed & sure);
    if (lanes && setup->state->depth_mode == PR_DEPTH_OPAQUE && !tile->lens) {
        vf width = vf_max3(x[0], x[1], x[2]) - vf_min3(x[0], x[1], x[2]);
        vf height = vf_max3(y[0], y[1], y[2]) - vf_min3(y[0], y[1], y[2]);
        /* `area` is twice the triangle's, so over the length it is the greatest width. */
        unsigned thin =
            lanes & vi_bits(vf_le(vf_abs(area) + rounding, vf_max(width, height) * (PR_THIN_WIDTH * PR_SUBPIXELS)));
        add_to_arrays(&setup->deferred->thin, v, ids_from(setup, first), thin);
        lanes &= ~thin;
    }
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        PR_ASSERT(setup->deferred->large_count < PR_MAX_DEFERRED);
        PrTriangle *out = &setup->deferred->large[setup->deferred->large_count++];
        for (int i = 0; i < 3; i++)
            out->x[i] = v[i].x[lane], out->y[i] = v[i].y[lane], out->depth_key[i] = v[i].depth_key[lane];
        out->id = setup->state->first_id + primitive_in(setup, first + lane);
    }
}

PR_INLINE void depth_plane(const Setup *setup, const Corner v[3], const vi x[3], const vi y[3], vi area, vi extent,
                           int first) {
    vi thick = vf_gt(vf_abs(vf_from(area)), vf_from(extent) * PR_THICK);
    vf px[3], py[3];
    for (int i = 0; i < 3; i++) {
        px[i] = vf_select(thick, v[i].x - (float)setup->tile->centre[0], vf_from(x[i]));
        py[i] = vf_select(thick, v[i].y - (float)setup->tile->centre[1], vf_from(y[i]));
    }
    vf x1 = px[1] - px[0], y1 = py[1] - py[0], x2 = px[2] - px[0], y2 = py[2] - py[0];
    vf inverse = 1.0f / vf_select(thick, x1 * y2 - y1 * x2, vf_from(area));
    vf rise1 = (v[1].depth_key - v[0].depth_key) * inverse, rise2 = (v[2].depth_key - v[0].depth_key) * inverse;
    vf dx = rise1 * y2 - rise2 * y1, dy = rise2 * x1 - rise1 * x2;
    vf_store(setup->small->depth_key + first, v[0].depth_key - (dx * px[0] + dy * py[0]));
    vf_store(setup->small->key_dx + first, dx), vf_store(setup->small->key_dy + first, dy);
}

typedef struct {
    vi is_empty;              /* negative if so */
    vi first, columns, count; /* the top-left block, the width in blocks, and the entries of the block list */
} BlockBox;

/* The blocks that may have a sample in a box, when samples are up to `reach` from their pixel's centre. */
PR_INLINE BlockBox blocks_under(const PrTile *tile, vi left, vi top, vi right, vi bottom, int reach, int tall) {
    uint32_t low = (uint32_t)(PR_SUBPIXELS - 1 - PR_CENTRE(0) - reach), high = (uint32_t)(reach - PR_CENTRE(0));
    vi first_x = vi_max((vi)((vu)left + low) >> 8, vi_all(0)), first_y = vi_max((vi)((vu)top + low) >> 8, vi_all(0));
    vi last_x = vi_min((vi)((vu)right + high) >> 8, vi_all(tile->width - 1));
    vi last_y = vi_min((vi)((vu)bottom + high) >> 8, vi_all(tile->height - 1));
    vi column = first_x >> 2, row = first_y >> 1, columns = (last_x >> 2) - column + 1;
    vi rows = (((last_y >> 1) - row) >> tall) + 1;
    if (tall) /* pairs of rows must not pass the tile's bottom, so the box may start a row higher */
        row = vi_min(row, PR_BLOCK_ROWS - (rows + rows));
    return (BlockBox){(last_x - first_x) | (last_y - first_y), row * PR_BLOCK_COLUMNS + column, columns,
                      vi_dot16(columns & 0xFFFF, rows)};
}

PR_INLINE void defer_piece(const Setup *setup, const Corner *v, int corners, unsigned lanes, int first,
                           int kept_winding) {
    defer_large(setup, (Corner[3]){v[0], v[1], v[corners - 1]}, lanes, first, kept_winding);
    if (corners == 4)
        defer_large(setup, (Corner[3]){v[2], v[3], v[1]}, lanes, first, kept_winding);
}

/* For a tile with a lens. `x` and `y` are the snapped corners. */
PR_INLINE void defer_small_piece(const Setup *setup, const Corner *v, const vi *x, const vi *y, int corners,
                                 unsigned lanes, int first, int kept_winding) {
    PrTriangleArrays *out = &setup->deferred->through_lens;
    vu area = ((vu)x[1] - (vu)x[0]) * ((vu)y[2] - (vu)y[0]) - ((vu)y[1] - (vu)y[0]) * ((vu)x[2] - (vu)x[0]);
    if (kept_winding)
        lanes &= vi_bits((vi)(kept_winding < 0 ? area : -area));
    add_to_arrays(out, (Corner[3]){v[0], v[1], v[corners - 1]}, ids_from(setup, first), lanes);
    if (corners == 4)
        add_to_arrays(out, (Corner[3]){v[2], v[3], v[1]}, ids_from(setup, first), lanes);
}

/* Triangles, with three corners, or rectangles. */
PR_INLINE void set_up_pieces(Setup *setup, const Corner *v, int corners, unsigned lanes, int first, int kept_winding) {
    const PrTile *tile = setup->tile;
    const int last = corners - 1;
    vi x[4], y[4];
    for (int i = 0; i < corners; i++)
        x[i] = snap(v[i].x, tile->centre[0]), y[i] = snap(v[i].y, tile->centre[1]);
    vi left = x[0], right = x[0], top = y[0], bottom = y[0];
    for (int i = 1; i < corners; i++)
        left = vi_min(left, x[i]), right = vi_max(right, x[i]), top = vi_min(top, y[i]), bottom = vi_max(bottom, y[i]);
    vi extent = vi_max((vi)((vu)right - (vu)left), (vi)((vu)bottom - (vu)top));
    if (__builtin_expect(tile->lens != NULL, 0)) {
        lanes &= ~vi_bits(vi_gt(left, vi_all(tile->box[2])) | vi_gt(vi_all(tile->box[0]), right) |
                          vi_gt(top, vi_all(tile->box[3])) | vi_gt(vi_all(tile->box[1]), bottom));
        unsigned small =
            setup->state->depth_mode == PR_DEPTH_OPAQUE ? vi_bits(vi_gt(vi_all(PR_SMALL_EXTENT), extent)) : 0;
        defer_small_piece(setup, v, x, y, corners, lanes & small, first, kept_winding);
        if (lanes & ~small)
            defer_piece(setup, v, corners, lanes & ~small, first, kept_winding);
        return;
    }

    BlockBox blocks = blocks_under(tile, left, top, right, bottom, tile->pattern->reach, is_tall(setup->state));
    lanes &= ~vi_bits(blocks.is_empty);
    if (!lanes)
        return;

    unsigned large = lanes & vi_bits(vi_gt(extent, vi_all(TINY_EXTENT)));
    if (large)
        large &= vi_bits(
            vi_gt(extent, vi_all(PR_SMALL_EXTENT - 1)) |
            vi_gt(blocks_under(tile, left, top, right, bottom, PR_MAX_REACH, 0).count, vi_all(PR_SMALL_BLOCKS)));
    if (large)
        defer_piece(setup, v, corners, large, first, kept_winding);

    /* The edge from corner i to j is (yi - yj)(x - xi) + (xj - xi)(y - yi), positive inside if the area is. */
    vi edge[4], corner[4];
    for (int i = 0; i < corners; i++) {
        int j = (i + 1) % corners;
        edge[i] = pack((vi)((vu)y[i] - (vu)y[j]), (vi)((vu)x[j] - (vu)x[i])), corner[i] = pack(x[i], y[i]);
    }
    vi area = (vi)((vu)vi_dot16(edge[0], corner[last]) - (vu)vi_dot16(edge[0], corner[0]));
    vi negative = area >> 31, positive = vi_gt(area, vi_all(0));
    lanes &= ~large & vi_bits(kept_winding < 0 ? negative : kept_winding > 0 ? positive : negative | positive);
    if (!lanes)
        return;
    for (int i = 0; i < corners; i++) {
        int j = (i + 1) % corners;
        vi inward = vi_select(negative, pack((vi)((vu)y[j] - (vu)y[i]), (vi)((vu)x[i] - (vu)x[j])), edge[i]);
        /* The top-left rule: a sample on the edge is inside only if the inside is to its right, or straight below. */
        vi level = vi_eq(inward >> 16, vi_all(0));
        vi owns_ties = vi_gt(vi_select(level, (vi)((vu)inward << 16), inward), vi_all(0));
        vi_store(setup->small->edge[i] + first, inward);
        vi_store(setup->small->offset[i] + first, (vi)((vu)~owns_ties - (vu)vi_dot16(inward, corner[i])));
    }
    depth_plane(setup, (Corner[3]){v[0], v[1], v[last]}, (vi[3]){x[0], x[1], x[last]}, (vi[3]){y[0], y[1], y[last]},
                area, extent, first);
    vi_store(setup->small->id + first, ids_from(setup, first));
    PR_ASSERT_EACH(i, PR_LANES,
                   !(lanes >> i & 1) || (1 <= blocks.count[i] && blocks.count[i] <= PR_SMALL_BLOCKS &&
                                         blocks.columns[i] <= PR_BLOCK_COLUMNS && extent[i] < PR_SMALL_EXTENT));
    vu start = ((vu)(vi_lanes() + first) << 9) + (vu)blocks.first;
    vi box = (vi)((vu)blocks.count << 24 | (vu)blocks.columns << 16 | start);
    setup->box_count += vi_compress(setup->boxes + setup->box_count, box, lanes);
}

static __attribute__((noinline)) void note_placements(const Setup *setup, const Corner v[3], unsigned lanes,
                                                      int first) {
    float by_lane[4 * PR_LANES];
    if (setup->state->shape == PR_SHAPE_LINE) {
        float x = (float)setup->tile->centre[0], y = (float)setup->tile->centre[1];
        vf_interleave4(by_lane, v[0].x - x, v[0].y - y, v[1].x - x, v[1].y - y);
    } else {
        vf x1 = v[1].x - v[0].x, y1 = v[1].y - v[0].y, x2 = v[2].x - v[0].x, y2 = v[2].y - v[0].y;
        vf area = x1 * y2 - y1 * x2, extent = vf_max(vf_max(vf_abs(x1), vf_abs(y1)), vf_max(vf_abs(x2), vf_abs(y2)));
        vf rise1 = (v[1].depth_key - v[0].depth_key) / area, rise2 = (v[2].depth_key - v[0].depth_key) / area;
        vf_interleave4(by_lane, rise1 * y2 - rise2 * y1, rise2 * x1 - rise1 * x2, vf_abs(area) / extent,
                       vf_all(PR_INFINITY));
    }
    PrPlacement *placements = setup->tile->placements + setup->state->first_id;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        vf4_store(placements + primitive_in(setup, first + lane), vf4_load(by_lane + 4 * lane));
    }
}

/* In whole subpixels, and no more than culling allowed for. */
PR_INLINE vf point_radii(const Setup *setup, const PrCluster *cluster, int first) {
    vf largest = vf_all(setup->state->half_width);
    if (!setup->state->sizes)
        return largest;
    float sizes[PR_LANES];
    for (int lane = 0; lane < PR_LANES; lane++)
        sizes[lane] = setup->state->sizes[cluster->vertices[setup->list[first + lane] & 0xFF]];
    return whole(vf_min(vf_load(sizes) * (float)(PR_SUBPIXELS / 2), largest));
}

PR_INLINE int is_rectangle(const PrRasterState *state, int piece) {
    return state->shape == PR_SHAPE_WIRE || (state->shape == PR_SHAPE_LINE && !piece) ||
           (state->shape == PR_SHAPE_POINT && !state->sides);
}

static __attribute__((noinline)) void set_up_rectangles(Setup *setup, const PrCluster *cluster, const Corner given[3],
                                                        unsigned lanes, int first, int piece) {
    const PrRasterState *state = setup->state;
    const PrLensTile *lens = setup->tile->lens;
    Corner v[4] = {given[0], given[1], given[2]};
    if (state->shape == PR_SHAPE_POINT)
        square_of_point(lens, point_radii(setup, cluster, first), v);
    else if (state->shape == PR_SHAPE_WIRE)
        lanes &= rectangle_of_wire(lens, state, piece, v);
    else
        lanes &= rectangle_of_line(lens, v[0], v[1], state->half_width, vf_all(0), v);
    set_up_pieces(setup, v, 4, lanes, first, 0);
}

static __attribute__((noinline)) void set_up_round_pieces(Setup *setup, const PrCluster *cluster, Corner v[3],
                                                          unsigned lanes, int first, int piece) {
    const PrRasterState *state = setup->state;
    const PrLensTile *lens = setup->tile->lens;
    if (state->shape == PR_SHAPE_POINT) {
        piece_of_disc(lens, state->sides, point_radii(setup, cluster, first), piece, v);
    } else {
        lanes &= piece_of_end(lens, state, piece - 1, v);
        for (int lane = 0; state->style == PR_STYLE_STRIP && lane < PR_LANES; lane++) /* its first end stays square */
            lanes &= ~((unsigned)(cluster->rows[primitive_in(setup, first + lane)] == 0) << lane);
    }
    set_up_pieces(setup, v, 3, lanes, first, 0);
}

/* Returns the lanes with a vertex to clip, and lists those that are not wholly outside one plane. */
PR_INLINE unsigned defer_clipped(const Setup *setup, const Corner v[3], unsigned lanes, int first) {
    vi any = vi_all(0), common = vi_all(-1);
    for (int i = 0; i < 3; i++) {
        vi clipped = ~vf_eq(v[i].x, v[i].x);
        any |= clipped, common &= clipped & (vi)v[i].y;
    }
    for (lanes &= vi_bits(any & vi_eq(common, vi_all(0))); lanes; lanes &= lanes - 1)
        setup->deferred->clip[setup->deferred->clip_count++] =
            (uint8_t)primitive_in(setup, first + __builtin_ctz(lanes));
    return vi_bits(any);
}

void PR_KERNEL(set_up)(const PrTile *tile, const PrRasterState *state, const PrCluster *given, const PrVertex *vertices,
                       const int32_t *tile_xy, unsigned groups, int piece, PrSmallTriangles *small,
                       PrDeferred *deferred) {
    check_tile(tile), check_cluster(given);
    PR_ASSERT(state->first_id >= 0);
    PR_ASSERT_RANGE(piece, 0, pr_piece_count(state) - 1);
    const PrCluster cluster = *given;
    Setup setup;
    setup.tile = tile, setup.state = state, setup.small = small, setup.deferred = deferred;
    setup.box_count = deferred->large_count = deferred->clip_count = 0;
    deferred->thin.count = deferred->through_lens.count = 0;
    int count, kept_winding = state->kept_winding;
    int are_triangles = state->shape == PR_SHAPE_TRIANGLE;
    small->edge_count = is_rectangle(state, piece) ? 4 : 3;
    if (!tile_xy || tile->lens || (!are_triangles && state->half_width > WIDEST_TESTED))
        count = list_primitives(tile, &cluster, NULL, 0, groups, state, 0, setup.list);
    else if (!are_triangles)
        count = list_primitives(tile, &cluster, tile_xy, PR_CLUSTER_SIZE, groups, state, 0, setup.list);
    else if (PR_LANES == 16 && cluster.vertex_count <= 64)
        count = list_primitives(tile, &cluster, tile_xy, 64, groups, state, 1, setup.list);
    else
        count = list_primitives(tile, &cluster, tile_xy, PR_CLUSTER_SIZE, groups, state, 1, setup.list);
    for (int first = 0; first < count; first += PR_LANES) {
        unsigned lanes = first_lanes(count - first);
        Corner v[3];
        gather_listed(vertices, setup.list + first, v);
        if (!tile_xy)
            lanes &= ~defer_clipped(&setup, v, lanes, first);
        if (__builtin_expect(tile->placements != NULL, 0) && !piece && state->shape <= PR_SHAPE_LINE)
            note_placements(&setup, (Corner[3]){v[0], v[1], v[2]}, lanes, first);
        if (are_triangles)
            set_up_pieces(&setup, v, 3, lanes, first, kept_winding);
        else if (small->edge_count == 4)
            set_up_rectangles(&setup, given, (Corner[3]){v[0], v[1], v[2]}, lanes, first, piece);
        else
            set_up_round_pieces(&setup, given, (Corner[3]){v[0], v[1], v[2]}, lanes, first, piece);
    }
    PR_ASSERT(setup.box_count + deferred->clip_count <= count);
    pad_arrays(&deferred->thin), pad_arrays(&deferred->through_lens);
    list_blocks(setup.boxes, setup.box_count, is_tall(state), tile->pattern, small);
}
