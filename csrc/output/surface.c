/* Output. Writes what describes the nearest surface at each pixel's centre: depth, position, ids and attributes. */
#include "raster/blocks.h"

#define EACH_BLOCK(tile, block)                                                                                        \
    for (unsigned row = 0, rows = (unsigned)block_rows(tile), columns = (unsigned)block_columns(tile); row < rows;     \
         row++)                                                                                                        \
        for (unsigned block = row * PR_BLOCK_COLUMNS; block < row * PR_BLOCK_COLUMNS + columns; block++)

/* The eye-relative points that a block's pixels see. */
PR_INLINE void unproject(const PrTile *tile, const PrUnprojection *view, unsigned block, const float *keys,
                         double out[3][8]) {
    vf block_x, block_y;
    pixel_centres(tile, block, block, &block_x, &block_y);
    float xs[8], ys[8];
    vf_store(xs, block_x), vf_store(ys, block_y);
    const double *m = view->to_world, centre_x = tile->centre[0], centre_y = tile->centre[1];
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorised */
    for (int lane = 0; lane < 8; lane++) {
        double x = xs[lane] + centre_x, y = ys[lane] + centre_y, depth_key = keys[lane];
        double scale = 1 / (m[12] * x + m[13] * y + m[14] * depth_key + m[15]);
        for (int i = 0; i < 3; i++)
            out[i][lane] = (m[4 * i] * x + m[4 * i + 1] * y + m[4 * i + 2] * depth_key + m[4 * i + 3]) * scale;
    }
}

static void write_range(const PrTile *tile, const PrSamples *surface, int stride, const PrUnprojection *view,
                        const PrRegion *out) {
    const PrRegion region = *out;
    EACH_BLOCK(tile, block) {
        const PrSamples *sample = surface + block * (unsigned)stride;
        double p[3][8];
        float distances[8];
        unproject(tile, view, block, sample->depth_key, p);
#pragma GCC unroll 1
        for (int lane = 0; lane < 8; lane++)
            distances[lane] =
                (float)__builtin_sqrt(p[0][lane] * p[0][lane] + p[1][lane] * p[1][lane] + p[2][lane] * p[2][lane]);
        vf distance = vf_load(distances);
        distance = vf_keep(vf_eq(distance, distance), distance); /* a matrix can put a point at infinity */
        store_blocks(&region, block, block, (vi)distance & ~(vi_load(sample->id) >> 31));
    }
}

static void write_depth(const PrTile *tile, const PrSamples *surface, int stride, const PrUnprojection *view,
                        const PrRegion *out) {
    if (view->depth_is_distance) {
        write_range(tile, surface, stride, view, out);
        return;
    }
    const PrRegion region = *out;
    int kind = view->key_kind;
    EACH_BLOCK(tile, block) {
        const PrSamples *sample = surface + block * (unsigned)stride;
        vf depth = kind == PR_KEY_RECIPROCAL ? 1.0f / vf_load(sample->depth_key) : -vf_load(sample->depth_key);
        if (kind == PR_KEY_GENERAL) {
            double p[3][8];
            unproject(tile, view, block, sample->depth_key, p);
            for (int lane = 0; lane < 8; lane++)
                depth[lane] = (float)(p[0][lane] * view->forward[0] + p[1][lane] * view->forward[1] +
                                      p[2][lane] * view->forward[2]);
            depth = vf_keep(vf_eq(depth, depth), depth); /* a matrix can put a point at infinity */
        }
        store_blocks(&region, block, block, (vi)depth & ~(vi_load(sample->id) >> 31));
    }
}

static void write_position(const PrTile *tile, const PrSamples *surface, int stride, const PrUnprojection *given,
                           const PrRegion *out) {
    const PrUnprojection view = *given;
    const PrRegion region = *out;
    EACH_BLOCK(tile, block) {
        const PrSamples *sample = surface + block * (unsigned)stride;
        double *upper = (double *)block_in(&region, block, 3 * sizeof(double)), p[3][8];
        double *lower = (double *)((char *)upper + region.stride);
        if (vi_bits(vi_load(sample->id)) == 0xFF) {
            memset(upper, 0, 12 * sizeof *upper), memset(lower, 0, 12 * sizeof *lower);
            continue;
        }
        unproject(tile, &view, block, sample->depth_key, p);
#pragma GCC unroll 1
        for (int lane = 0; lane < 8; lane++)
            for (int i = 0; i < 3; i++) {
                double value = p[i][lane] + view.eye[i];
                uint64_t bits;
                memcpy(&bits, &value, 8);
                bits &= -(uint64_t)((sample->id[lane] >= 0) & (value == value)); /* a point at infinity is NaN */
                memcpy(&p[i][lane], &bits, 8);
            }
        for (int k = 0; k < 12; k++) /* one by one: a vector of them takes longer to build */
            ((volatile double *)upper)[k] = p[k % 3][k / 3], ((volatile double *)lower)[k] = p[k % 3][4 + k / 3];
    }
}

void PR_KERNEL(write_points)(const PrTile *tile, const PrSamples *surface, int stride, const PrUnprojection *view,
                             int output, const PrRegion *out) {
#define WRITER(name) write_##name,
    static __typeof__(write_depth) *const writers[] = {PR_POINT_OUTPUTS(WRITER)};
    writers[output](tile, surface, stride, view, out);
}

void PR_KERNEL(write_ids)(const PrTile *tile, const PrSamples *surface, int stride, const int32_t *table,
                          const uint32_t *const *rows_of, const PrRegion *out) {
    const PrRegion region = *out;
    EACH_BLOCK(tile, block) {
        const int32_t *ids = surface[block * (unsigned)stride].id;
        vi id = vi_load(ids), empty = id >> 31, first = vi_all(ids[0]);
        if (vi_bits(empty) == 0xFF) {
            store_blocks(&region, block, block, table ? vi_all(0) : empty);
        } else if (table && vi_bits(vi_eq((id ^ first) >> PR_CLUSTER_BITS, vi_all(0))) == 0xFF) {
            store_blocks(&region, block, block, vi_all(table[ids[0] >> PR_CLUSTER_BITS]));
        } else {
            for (size_t lane = 0; lane < 8; lane++) {
                int32_t none = ids[lane] >> 31;
                size_t at = (uint32_t)(ids[lane] & ~none);
                ((volatile int32_t *)(block_in(&region, block, 4) + lane / 4 * region.stride))[lane % 4] =
                    table ? table[at >> PR_CLUSTER_BITS] & ~none
                          : (int32_t)rows_of[at >> PR_CLUSTER_BITS][at % PR_CLUSTER_SIZE] | none;
            }
        }
    }
}

PR_INLINE void write_blocks(const PrPacket *packet, const float *values, int source, PrRegion out) {
    size_t width = source == PR_SOURCE_UV ? 2 : 3;
    for (int i = 0; i < packet->count; i++, values += PR_LANES) {
        vf v[4] = {vf_load(values), vf_load(values + PR_PACKET), vf_load(values + (width - 1) * PR_PACKET)};
        vi exists = vi_from_bits(packet->lanes[i]);
        if (source == PR_SOURCE_BARYCENTRIC) /* snapping lets a covered sample lie just outside */
            v[0] = vf_max(v[0], vf_all(0)), v[1] = vf_max(v[1], vf_all(0)), v[2] = vf_max(v[2], vf_all(0));
        if (source != PR_SOURCE_UV) {
            vf size =
                source == PR_SOURCE_NORMAL ? vf_sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) : v[0] + v[1] + v[2];
            exists &= vf_gt(size, vf_all(0)) & vf_lt(size, vf_all(PR_INFINITY));
            vf inverse = 1.0f / size;
            for (int c = 0; c < 3; c++)
                v[c] = v[c] * inverse + 0.0f;
        }
        for (int c = 0; c < 3; c++)
            v[c] = vf_keep(exists, v[c]);
        vf_transpose(v);
        char *row = block_in(&out, packet->block[i], 4 * width);
        for (int half = 0; half < 2; half++, row += out.stride) {
            for (size_t x = 0; x < 3; x++) /* each overwrites what the one before wrote past its own end */
                vf4_store(row + 4 * width * x, vf_four(v[x], half));
            vf4 last = vf_four(v[3], half);
            memcpy(row + 12 * width, &last, 4 * width);
        }
    }
}

void PR_KERNEL(write_attribute)(const PrPacket *packet, const float *values, int source, const PrRegion *out) {
    if (source == PR_SOURCE_UV)
        write_blocks(packet, values, PR_SOURCE_UV, *out);
    else if (source == PR_SOURCE_NORMAL)
        write_blocks(packet, values, PR_SOURCE_NORMAL, *out);
    else
        write_blocks(packet, values, PR_SOURCE_BARYCENTRIC, *out);
}

void PR_KERNEL(write_values)(const PrPacket *packet, const float *values, int width, const PrRegion *out) {
    for (int i = 0; i < packet->count; i++, values += 8) {
        char *corner = block_in(out, (unsigned)packet->block[i], (size_t)width * sizeof(float));
        for (unsigned lanes = packet->lanes[i]; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            float *pixel = (float *)(corner + (size_t)(lane / 4) * out->stride) + lane % 4 * width;
            for (int c = 0; c < width; c++) {
                float value = values[c * PR_PACKET + lane];
                pixel[c] = value == value ? value : __builtin_nanf(""); /* processors differ in a NaN's bits */
            }
        }
    }
}
