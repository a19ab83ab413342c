/* Interpolation, second step. Takes a packet (queue.c) and its primitives' records (records.c), and writes each
 * pixel's varyings to the fragment shader's registers, for interpreter.c. They are perspective-correct, and their
 * derivatives come from the same planes, not from neighbouring pixels. */
#define PR_WIDE
#include "raster/blocks.h"
#include "shade/point_on_primitive.h"

#define VECTORS (PR_PACKET / PR_LANES)

/* A varying is origin + first * u + second * v. */
typedef struct {
    vf u, v, u_dx, v_dx, u_dy, v_dy;
} Weights;

/* Where each lane's record starts; unless the packet is mixed, only the first of each masked block is filled in. */
typedef struct {
    const float *floats;
    int32_t starts[PR_PACKET];
} Lanes;

/* 4, 8 or 12 floats of each lane's record. Only a mixed packet needs them gathered. */
PR_INLINE void load_floats(const Lanes *lanes, int vector, size_t offset, int count, int kind, vf *out) {
    const int32_t *starts = lanes->starts + vector * PR_LANES;
    const float *floats = lanes->floats + offset;
    if (kind == PR_PACKET_MIXED) {
        if (count >= 8)
            vf_gather8_at(floats, starts, sizeof(float), out);
        if (count != 8)
            vf_gather4_at(floats + count - 4, starts, sizeof(float), out + count - 4);
        return;
    }
    const float *a = floats + (uint32_t)starts[0];
    for (int i = 0; i < count && kind == PR_PACKET_UNIFORM; i += 4)
        vf_spread4(a + i, floats + (uint32_t)starts[PR_LANES - 8] + i, out + i);
    for (int i = 0; i < count && kind == PR_PACKET_SINGLE; i++)
        out[i] = vf_all(a[i]);
}

/* At the rim of a lens's image a pixel's centre may have no ray, though one of its samples has. That one stands in. */
PR_INLINE void replace_missing_centres(const PrTile *tile, unsigned block, unsigned second, vf *x, vf *y) {
    for (int s = 0; s < tile->pattern->color_samples && vi_bits(~vf_eq(*x, *x)); s++) {
        const float *a = lens_positions(tile, block, s), *b = lens_positions(tile, second, s);
        vi exists = vf_eq(*x, *x);
        *x = vf_select(exists, *x, vf_from_eights(a, b)), *y = vf_select(exists, *y, vf_from_eights(a + 8, b + 8));
    }
}

/* Through a lens, a step of one real pixel is a step of another length and direction in the pinhole image. It is
 * measured within each 2x2 pixels of a block. `steps` gets its x and y for a step rightward, and then downward. */
PR_INLINE void measure_steps(vf x, vf y, vf steps[4]) {
    vf right = vf_from(1 - 2 * (LANE_X & 1)), down = vf_from(1 - 2 * LANE_Y);
    vf measured[4] = {(vf_swap_lanes(x) - x) * right, (vf_swap_lanes(y) - y) * right, (vf_swap_fours(x) - x) * down,
                      (vf_swap_fours(y) - y) * down};
    for (int i = 0; i < 4; i++) /* a neighbour may have no ray */
        steps[i] = vf_select(vf_eq(measured[i], measured[i]), measured[i], vf_all(i % 3 ? 0 : PR_SUBPIXELS));
}

/* The chain rule, from derivatives for each pixel of the pinhole image to those for each real one. */
PR_INLINE void through_lens(const vf steps[4], vf *dx, vf *dy) {
    vf across = *dx * (1.0f / PR_SUBPIXELS), down = *dy * (1.0f / PR_SUBPIXELS);
    *dx = across * steps[0] + down * steps[1], *dy = across * steps[2] + down * steps[3];
}

/* `points` is a PrShadingPoints, and `limits_at` the offset of the PrWeightLimits in a record. */
PR_INLINE void weigh(const PrTile *tile, const PrPacket *packet, int block_count, const Lanes *lanes, int kind,
                     int is_general, int derivatives, int points, size_t limits_at, Weights *smooth, Weights *affine) {
    vf x, y, p[8], steps[4] = {0}, limits[4] = {vf_all(1), vf_all(0), vf_all(0), vf_all(1)};
    float lefts[PR_PACKET_BLOCKS], tops[PR_PACKET_BLOCKS];
    for (int i = 0; i < PR_PACKET_BLOCKS; i += PR_LANES) {
        vi block = vi_load(packet->block + i) & (PR_BLOCKS - 1); /* those past the count hold anything */
        vf_store(lefts + i, vf_from(block & (PR_BLOCK_COLUMNS - 1)) * (4.0f * PR_SUBPIXELS));
        vf_store(tops + i, vf_from(block >> 4) * (2.0f * PR_SUBPIXELS));
    }
    PR_IN_MEMORY(lefts);
    PR_IN_MEMORY(tops);
    const PrLensTile *lens = is_general ? tile->lens : NULL;
    const vf first_x = vf_from_eights(COLUMN_X[0], COLUMN_X[0]), first_y = vf_from_eights(ROW_Y[0], ROW_Y[0]);
    if (kind == PR_PACKET_SINGLE)
        load_floats(lanes, 0, 0, 8, kind, p);
    if (kind == PR_PACKET_SINGLE && points == PR_ON_REBASED)
        load_floats(lanes, 0, limits_at, 4, kind, limits);
    for (int slot = 0; slot < block_count; slot += PR_EIGHTS, smooth++) {
        x = first_x + vf_by_eights(lefts[slot], lefts[slot + PR_EIGHTS - 1]);
        y = first_y + vf_by_eights(tops[slot], tops[slot + PR_EIGHTS - 1]);
        if (lens) {
            unsigned block = (unsigned)packet->block[slot],
                     second = (unsigned)packet->block[slot + (slot + 1 < block_count)];
            pixel_centres(tile, block, second, &x, &y);
            if (derivatives)
                measure_steps(x, y, steps);
            if (points != PR_AT_CENTRES)
                replace_missing_centres(tile, block, second, &x, &y);
        }
        if (kind != PR_PACKET_SINGLE)
            load_floats(lanes, slot / PR_EIGHTS, 0, 8, kind, p);
        if (kind != PR_PACKET_SINGLE && points == PR_ON_REBASED)
            load_floats(lanes, slot / PR_EIGHTS, limits_at, 4, kind, limits);
        vf dx = x - p[0], dy = y - p[1];
        vi moved = vi_all(0);
        if (points != PR_AT_CENTRES)
            moved = move_onto_primitive(p, limits, points == PR_ON_REBASED, derivatives || affine, &dx, &dy);
        vf w = 1.0f / vf_max(1.0f + (p[6] * dx + p[7] * dy), vf_all(1e-12f));
        vf u = vf_clamp((p[2] * dx + p[3] * dy) * w, -1, 2), v = vf_clamp((p[4] * dx + p[5] * dy) * w, -1, 2);
        if (points != PR_AT_CENTRES && vi_bits(moved))
            clamp_weights(limits, moved, &u, &v);
        smooth->u = u, smooth->v = v;
        if (derivatives) {
            w *= (float)PR_SUBPIXELS;
            smooth->u_dx = (p[2] - u * p[6]) * w, smooth->v_dx = (p[4] - v * p[6]) * w;
            smooth->u_dy = (p[3] - u * p[7]) * w, smooth->v_dy = (p[5] - v * p[7]) * w;
        }
        if (derivatives && lens)
            through_lens(steps, &smooth->u_dx, &smooth->u_dy), through_lens(steps, &smooth->v_dx, &smooth->v_dy);
        if (affine && lens)
            *affine++ = (Weights){dx, dy, steps[0], steps[1], steps[2], steps[3]};
        else if (affine)
            *affine++ = (Weights){dx, dy, vf_all(PR_SUBPIXELS), vf_all(0), vf_all(0), vf_all(PR_SUBPIXELS)};
    }
}

PR_INLINE void write_values(const PrVarying *varying, size_t offset, int width, int vectors, int kind,
                            const Lanes *lanes, const Weights *w, float *registers) {
    ptrdiff_t value = varying->value, ddx = varying->ddx, ddy = varying->ddy;
    vf floats[12], *origin = floats, *first = floats + 4, *second = floats + 8;
    if (kind == PR_PACKET_SINGLE)
        load_floats(lanes, 0, offset, 12, kind, floats);
    for (int vector = 0; vector < vectors; vector++, registers += PR_LANES, w++) {
        if (kind != PR_PACKET_SINGLE)
            load_floats(lanes, vector, offset, 12, kind, floats);
        vf u = w->u, v = w->v;
        for (int i = 0; i < width && value >= 0; i++)
            vf_store(registers + (value + i) * PR_PACKET, origin[i] + (first[i] * u + second[i] * v));
        for (int i = 0; i < width && ddx >= 0; i++)
            vf_store(registers + (ddx + i) * PR_PACKET, first[i] * w->u_dx + second[i] * w->v_dx);
        for (int i = 0; i < width && ddy >= 0; i++)
            vf_store(registers + (ddy + i) * PR_PACKET, first[i] * w->u_dy + second[i] * w->v_dy);
    }
}

PR_INLINE void interpolate_packet(const PrTile *tile, const PrPacket *packet, int block_count, const PrRecords *records,
                                  const PrVarying *varyings, int count, float *registers, int kind) {
    int derivatives = 0, any_affine = 0, vectors = (block_count + PR_EIGHTS - 1) / PR_EIGHTS;
    for (int i = 0; i < count; i++) {
        derivatives |= varyings[i].ddx >= 0 || varyings[i].ddy >= 0;
        any_affine |= varyings[i].interpolation == PR_NOPERSPECTIVE;
    }
    Lanes lanes;
    lanes.floats = records->floats;
    const uint32_t *first_of = records->first_of;
    volatile int32_t *starts = lanes.starts; /* volatile, because a vector of them takes longer to build */
    for (int slot = 0; slot < (kind == PR_PACKET_SINGLE ? 1 : block_count); slot++)
        for (int lane = 0; lane < (kind == PR_PACKET_MIXED ? 8 : 1); lane++)
            starts[8 * slot + lane] = (int32_t)first_of[(uint32_t)packet->id[slot][lane]];
    if (PR_EIGHTS == 2 && block_count % 2 && kind != PR_PACKET_SINGLE)
        for (int lane = 0; lane < 8; lane++)
            starts[8 * block_count + lane] = starts[0];
    Weights smooth[VECTORS], affine[VECTORS];
    int is_general = derivatives || any_affine || tile->lens, points = PR_AT_CENTRES;
    if (tile->pattern->color_samples > 1)
        points = ((const PrRecordsHeader *)records->floats)->shading_points;
#define WEIGH(points) /* a copy for each usual case, with its choices made for the compiler */                         \
    (is_general ? weigh(tile, packet, block_count, &lanes, kind, 1, derivatives, points,                               \
                        PR_RECORD_FLOATS((size_t)count), smooth, any_affine ? affine : NULL)                           \
                : weigh(tile, packet, block_count, &lanes, kind, 0, 0, points, PR_RECORD_FLOATS((size_t)count),        \
                        smooth, NULL))
    if (points == PR_AT_CENTRES)
        WEIGH(PR_AT_CENTRES);
    else if (points == PR_ON_PRIMITIVES)
        WEIGH(PR_ON_PRIMITIVES);
    else
        WEIGH(PR_ON_REBASED);
    for (int i = 0; i < count; i++) {
        const Weights *weights = varyings[i].interpolation == PR_NOPERSPECTIVE ? affine : smooth;
        size_t offset = PR_RECORD_FLOATS((size_t)i);
        if (varyings[i].width == 1)
            write_values(varyings + i, offset, 1, vectors, kind, &lanes, weights, registers);
        else if (varyings[i].width == 2)
            write_values(varyings + i, offset, 2, vectors, kind, &lanes, weights, registers);
        else if (varyings[i].width == 3)
            write_values(varyings + i, offset, 3, vectors, kind, &lanes, weights, registers);
        else
            write_values(varyings + i, offset, 4, vectors, kind, &lanes, weights, registers);
    }
}

void PR_KERNEL(interpolate)(const PrTile *tile, const PrPacket *packet, const PrRecords *records,
                            const PrVarying *varyings, int count, float *registers) {
    check_packet(packet);
    PR_ASSERT(count <= PR_MAX_VARYINGS);
    PR_ASSERT_EACH(i, count, 1 <= varyings[i].width && varyings[i].width <= 4);
    int block_count = packet->kind == PR_PACKET_CONSTANT ? 1 : packet->count;
    if (packet->kind == PR_PACKET_MIXED)
        interpolate_packet(tile, packet, block_count, records, varyings, count, registers, PR_PACKET_MIXED);
    else if (packet->kind == PR_PACKET_UNIFORM)
        interpolate_packet(tile, packet, block_count, records, varyings, count, registers, PR_PACKET_UNIFORM);
    else
        interpolate_packet(tile, packet, block_count, records, varyings, count, registers, PR_PACKET_SINGLE);
}

int PR_KERNEL(is_constant)(const float *record, const PrVarying *varyings, int count) {
    for (int i = 0; i < count; i++) {
        const float *changes = record + PR_RECORD_FLOATS(i) + 4;
        for (int k = 0; k < varyings[i].width; k++)
            if (changes[k] != 0 || changes[4 + k] != 0)
                return 0;
    }
    return 1;
}
