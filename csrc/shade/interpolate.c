/* Perspective-correct interpolation, with analytic derivatives, from records (accumulation.h) into shader registers. */
#define PR_WIDE
#include "raster/blocks.h"

#define VECTORS (PR_BATCH / PR_LANES)

/* A varying is origin + first * u + second * v. */
typedef struct {
    vf u, v, u_dx, v_dx, u_dy, v_dy;
} Weights;

/* Where each lane's record starts; unless the batch is mixed, only the first of each spot is filled in. */
typedef struct {
    const float *floats;
    int32_t starts[PR_BATCH];
} Lanes;

/* 8 or 12 floats of each lane's record. Only a mixed batch needs them gathered. */
PR_INLINE void load_floats(const Lanes *lanes, int vector, size_t offset, int count, int kind, vf *out) {
    const int32_t *starts = lanes->starts + vector * PR_LANES;
    const float *floats = lanes->floats + offset;
    if (kind == PR_BATCH_MIXED) {
        vf_gather8_at(floats, starts, sizeof(float), out);
        if (count == 12)
            vf_gather4_at(floats + 8, starts, sizeof(float), out + 8);
        return;
    }
    const float *a = floats + (uint32_t)starts[0];
    for (int i = 0; i < count && kind == PR_BATCH_UNIFORM; i += 4)
        vf_spread4(a + i, floats + (uint32_t)starts[PR_LANES - 8] + i, out + i);
    for (int i = 0; i < count && kind == PR_BATCH_SINGLE; i++)
        out[i] = vf_all(a[i]);
}

PR_INLINE void weigh(const PrTile *tile, const PrBatch *batch, int spots, const Lanes *lanes, int kind, int is_general,
                     int derivatives, Weights *smooth, Weights *affine) {
    vf x, y, p[8];
    float lefts[PR_SPOTS], tops[PR_SPOTS];
    for (int i = 0; i < PR_SPOTS; i += PR_LANES) {
        vi block = vi_load(batch->block + i) & (PR_BLOCKS - 1); /* those past the count hold anything */
        vf_store(lefts + i, vf_from(block & (PR_BLOCK_COLUMNS - 1)) * (4.0f * PR_SUBPIXELS));
        vf_store(tops + i, vf_from(block >> 4) * (2.0f * PR_SUBPIXELS));
    }
    PR_IN_MEMORY(lefts);
    PR_IN_MEMORY(tops);
    const PrWarp *warp = is_general ? tile->warp : NULL;
    const vf first_x = vf_from_eights(COLUMN_X[0], COLUMN_X[0]), first_y = vf_from_eights(ROW_Y[0], ROW_Y[0]);
    if (kind == PR_BATCH_SINGLE)
        load_floats(lanes, 0, 0, 8, kind, p);
    for (int spot = 0; spot < spots; spot += PR_EIGHTS, smooth++) {
        x = first_x + vf_by_eights(lefts[spot], lefts[spot + PR_EIGHTS - 1]);
        y = first_y + vf_by_eights(tops[spot], tops[spot + PR_EIGHTS - 1]);
        if (warp)
            pixel_centres(tile, (unsigned)batch->block[spot], (unsigned)batch->block[spot + (spot + 1 < spots)], &x,
                          &y);
        if (kind != PR_BATCH_SINGLE)
            load_floats(lanes, spot / PR_EIGHTS, 0, 8, kind, p);
        vf dx = x - p[0], dy = y - p[1], w = 1.0f / vf_max(1.0f + (p[6] * dx + p[7] * dy), vf_all(1e-12f));
        vf u = smooth->u = vf_clamp((p[2] * dx + p[3] * dy) * w, -1, 2);
        vf v = smooth->v = vf_clamp((p[4] * dx + p[5] * dy) * w, -1, 2);
        if (derivatives) {
            w *= (float)PR_SUBPIXELS;
            smooth->u_dx = (p[2] - u * p[6]) * w, smooth->v_dx = (p[4] - v * p[6]) * w;
            smooth->u_dy = (p[3] - u * p[7]) * w, smooth->v_dy = (p[5] - v * p[7]) * w;
        }
        if (affine)
            *affine++ = (Weights){dx, dy, vf_all(PR_SUBPIXELS), vf_all(0), vf_all(0), vf_all(PR_SUBPIXELS)};
    }
}

PR_INLINE void write_values(const PrVarying *varying, size_t offset, int width, int vectors, int kind,
                            const Lanes *lanes, const Weights *w, float *registers) {
    ptrdiff_t value = varying->value, ddx = varying->ddx, ddy = varying->ddy;
    vf floats[12], *origin = floats, *first = floats + 4, *second = floats + 8;
    if (kind == PR_BATCH_SINGLE)
        load_floats(lanes, 0, offset, 12, kind, floats);
    for (int vector = 0; vector < vectors; vector++, registers += PR_LANES, w++) {
        if (kind != PR_BATCH_SINGLE)
            load_floats(lanes, vector, offset, 12, kind, floats);
        vf u = w->u, v = w->v;
        for (int i = 0; i < width && value >= 0; i++)
            vf_store(registers + (value + i) * PR_BATCH, origin[i] + (first[i] * u + second[i] * v));
        for (int i = 0; i < width && ddx >= 0; i++)
            vf_store(registers + (ddx + i) * PR_BATCH, first[i] * w->u_dx + second[i] * w->v_dx);
        for (int i = 0; i < width && ddy >= 0; i++)
            vf_store(registers + (ddy + i) * PR_BATCH, first[i] * w->u_dy + second[i] * w->v_dy);
    }
}

PR_INLINE void interpolate_batch(const PrTile *tile, const PrBatch *batch, int spots, const PrRecords *records,
                                 const PrVarying *varyings, int count, float *registers, int kind) {
    int derivatives = 0, any_affine = 0, vectors = (spots + PR_EIGHTS - 1) / PR_EIGHTS;
    for (int i = 0; i < count; i++) {
        derivatives |= varyings[i].ddx >= 0 || varyings[i].ddy >= 0;
        any_affine |= varyings[i].interpolation == PR_NOPERSPECTIVE;
    }
    Lanes lanes;
    lanes.floats = records->floats;
    const uint32_t *first_of = records->first_of;
    volatile int32_t *starts = lanes.starts; /* volatile, because a vector of them takes longer to build */
    for (int spot = 0; spot < (kind == PR_BATCH_SINGLE ? 1 : spots); spot++)
        for (int lane = 0; lane < (kind == PR_BATCH_MIXED ? 8 : 1); lane++)
            starts[8 * spot + lane] = (int32_t)first_of[(uint32_t)batch->id[spot][lane]];
    if (PR_EIGHTS == 2 && spots % 2 && kind != PR_BATCH_SINGLE)
        for (int lane = 0; lane < 8; lane++)
            starts[8 * spots + lane] = starts[0];
    Weights smooth[VECTORS], affine[VECTORS];
    if (derivatives || any_affine || tile->warp)
        weigh(tile, batch, spots, &lanes, kind, 1, derivatives, smooth, any_affine ? affine : NULL);
    else
        weigh(tile, batch, spots, &lanes, kind, 0, 0, smooth, NULL);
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

void PR_KERNEL(interpolate)(const PrTile *tile, const PrBatch *batch, const PrRecords *records,
                            const PrVarying *varyings, int count, float *registers) {
    int spots = batch->kind == PR_BATCH_CONSTANT ? 1 : batch->count;
    if (batch->kind == PR_BATCH_MIXED)
        interpolate_batch(tile, batch, spots, records, varyings, count, registers, PR_BATCH_MIXED);
    else if (batch->kind == PR_BATCH_UNIFORM)
        interpolate_batch(tile, batch, spots, records, varyings, count, registers, PR_BATCH_UNIFORM);
    else
        interpolate_batch(tile, batch, spots, records, varyings, count, registers, PR_BATCH_SINGLE);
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
