/* Interpolation, first step. Takes the primitives that queueing marked as seen, and only now reads their attributes.
 * Each gets a record (interpolation.h) of its planes and its varyings' values, which interpolate.c reads. */
#define PR_WIDE
#include "raster/blocks.h"

/* A triangle more than this many subpixels across is rebased (interpolation.h): measured from its first vertex, a
 * pixel's offset would lose too many digits in float32. */
#define REBASE_EXTENT (2.0f * PR_TILE * PR_SUBPIXELS)

void PR_KERNEL(list_seen)(const PrCluster *cluster, uint8_t *seen, uint32_t *record_of, uint32_t first, int stride,
                          PrVisible *visible) {
    int32_t *list = visible->list;
    int count = 0, groups = (cluster->primitive_count + 7) / 8;
    for (int group = 0; group < groups; group += PR_EIGHTS) {
        unsigned lanes = vi_bits(-vi_from_bytes(seen + 8 * group, seen + 8 * group + 8));
        count += vi_compress(list + count, listed_primitives(cluster, group, group + (group + 1 < groups)), lanes);
    }
    vi_store(list + count, vi_all(0));
    PR_ASSERT(count <= cluster->primitive_count && stride >= PR_RECORD_FLOATS(0));
    memset(seen, 0, PR_CLUSTER_SIZE);
    for (int i = 0; i < count; i++)
        record_of[(uint32_t)list[i] >> 24] = first + (uint32_t)(i * stride);
    visible->count = count;
}

int PR_KERNEL(triangle_planes)(const PrTile *tile, const PrVertex *vertices, int shape, int mirrored,
                               PrVisible *visible, float *records, int stride) {
    int count = visible->count;
    unsigned any_rebased = 0;
    for (int first = 0; first < count; first += PR_LANES) {
        Corner corners[3];
        gather_listed(vertices, visible->list + first, corners);
        Corner a = corners[0], b = corners[1], c = corners[2];
        vi unclipped = vf_eq(a.x, a.x) & vf_eq(b.x, b.x) & vf_eq(c.x, c.x), front = vi_all(-1), rebased = ~unclipped;
        vf x = a.x, y = a.y, x1 = b.x - x, y1 = b.y - y, x2 = c.x - x, y2 = c.y - y, area = x1 * y2 - y1 * x2;
        if (shape == PR_SHAPE_TRIANGLE || shape == PR_SHAPE_WIRE) {
            vf extent = vf_max(vf_max(vf_abs(x1), vf_abs(y1)), vf_max(vf_abs(x2), vf_abs(y2)));
            vi thick = vf_gt(vf_abs(area), extent * PR_THICK);
            front = mirrored ? vf_ge(area, vf_all(0)) : vf_le(area, vf_all(0));
            rebased |= thick & vf_gt(extent, vf_all(REBASE_EXTENT));
            if (vi_bits(thick) != PR_ALL_LANES) {
                x = vf_select(thick, x, vf_from(vi_round(x))), y = vf_select(thick, y, vf_from(vi_round(y)));
                x1 = vf_select(thick, x1, vf_from(vi_round(b.x)) - x),
                y1 = vf_select(thick, y1, vf_from(vi_round(b.y)) - y);
                x2 = vf_select(thick, x2, vf_from(vi_round(c.x)) - x),
                y2 = vf_select(thick, y2, vf_from(vi_round(c.y)) - y);
                area = x1 * y2 - y1 * x2;
            }
        } else { /* a line is a triangle whose third vertex is the first, moved sideways */
            x2 = -y1, y2 = x1, c.inverse_w = a.inverse_w, area = x1 * x1 + y1 * y1;
        }
        vf inverse = vf_keep(vf_gt(vf_abs(area), vf_all(1e-6f)), 1.0f / area), w = 1.0f / a.inverse_w;
        vf ratio1 = b.inverse_w * w, ratio2 = c.inverse_w * w;
        vf l1_dx = y2 * inverse, l1_dy = -x2 * inverse, l2_dx = -y1 * inverse, l2_dy = x1 * inverse;
        vf change1 = (b.inverse_w - a.inverse_w) * w, change2 = (c.inverse_w - a.inverse_w) * w;
        float *out = records + (size_t)first * (size_t)stride;
        vf_scatter4(out, (size_t)stride, x - (float)tile->centre[0], y - (float)tile->centre[1], l1_dx * ratio1,
                    l1_dy * ratio1);
        vf_scatter4(out + 4, (size_t)stride, l2_dx * ratio2, l2_dy * ratio2, l1_dx * change1 + l2_dx * change2,
                    l1_dy * change1 + l2_dy * change2);
        unsigned rebased_bits = vi_bits(rebased) & first_lanes(count - first);
        vi_store(visible->front_facing + first, front), vi_store(visible->rebased + first, rebased);
        any_rebased |= rebased_bits;
    }
    return any_rebased != 0;
}

PR_INLINE vf4 position_of(const PrCluster *cluster, unsigned vertex) {
    const float *p = cluster->positions + vertex / 8 * 24 + vertex % 8;
    return (vf4){p[0], p[8], p[16], 1};
}

PR_INLINE vf4 turned(const vf4 m[4], float x, float y, float z) { return m[0] * x + m[1] * y + m[2] * z; }

/* Float64, because the product of two short edges can be too small to square in float32. */
PR_INLINE vf4 face_normal(const vf4 m[4], const vf4 p[3]) {
    vf4 u = p[1] - p[0], v = p[2] - p[0];
    double x = (double)u[1] * v[2] - (double)u[2] * v[1], y = (double)u[2] * v[0] - (double)u[0] * v[2];
    double z = (double)u[0] * v[1] - (double)u[1] * v[0];
    double scale = 1 / (__builtin_fabs(x) + __builtin_fabs(y) + __builtin_fabs(z) + 1e-300);
    return turned(m, (float)(x * scale), (float)(y * scale), (float)(z * scale));
}

PR_INLINE void fetch_corners(const PrCluster *cluster, const PrFetch *fetch, const vf4 m[4], int kind,
                             const PrVisible *visible, int at, vf4 v[3]) {
    const uint8_t *listed = (const uint8_t *)(visible->list + at);
    for (int i = 0; i < 3; i++) {
        unsigned vertex = listed[i];
        if (kind == PR_FETCH_ATTRIBUTE) {
            v[i] = fetch->values ? row_of(fetch->values, cluster->vertices[vertex], fetch->width) : (vf4){1, 1, 1, 1};
            if (fetch->face_values)
                v[i] *= row_of(fetch->face_values, cluster->rows[listed[3]], fetch->face_width);
        } else if (kind == PR_FETCH_DIRECTION) {
            const float *row = fetch->values + cluster->vertices[vertex] * (size_t)fetch->width;
            v[i] = turned(m, row[0], row[1], row[2]);
            if (fetch->width == 4)
                v[i] += m[3] * row[3];
        } else if (kind == PR_FETCH_POSITION) {
            vf4 p = position_of(cluster, vertex);
            v[i] = turned(m, p[0], p[1], p[2]) + m[3];
        } else if (kind == PR_FETCH_TABLE || kind == PR_FETCH_FACE_NORMAL) {
            v[i] = fetch->values ? vf4_load(fetch->values + 4 * vertex) : position_of(cluster, vertex);
        } else if (kind == PR_FETCH_BARYCENTRIC) {
            v[i] = (vf4){i == 0, i == 1, i == 2, 0};
        } else {
            v[i] = kind == PR_FETCH_FACING ? (vf4){(float)-visible->front_facing[at]} : m[0];
        }
    }
    if (kind == PR_FETCH_FACE_NORMAL)
        v[0] = v[1] = v[2] = face_normal(m, v);
}

/* Stores a varying of a rebased record, or a noperspective one. The changes of a noperspective varying are those for a
 * subpixel rightward and downward. */
static void store_special(const PrVisible *visible, int at, int interpolation, const PrPlanes *planes, vf4 v[3],
                          float *out) {
    if (interpolation == PR_NOPERSPECTIVE) /* linear on the screen: value * w in perspective, over w */
        v[0] *= visible->w[at][0], v[1] *= visible->w[at][1], v[2] *= visible->w[at][2];
    vf4 origin = v[0], first = v[1] - v[0], second = v[2] - v[0];
    if (visible->rebased[at]) {
        for (int i = 0; i < 4; i++)
            origin[i] = (float)(v[0][i] + visible->b1[at] * ((double)v[1][i] - v[0][i]) +
                                visible->b2[at] * ((double)v[2][i] - v[0][i]));
        first *= (float)(1 / PR_REBASED_SCALE), second *= (float)(1 / PR_REBASED_SCALE);
    }
    if (interpolation == PR_NOPERSPECTIVE) {
        vf4 rightward = origin * planes->w_dx + first * planes->b1_dx + second * planes->b2_dx;
        second = origin * planes->w_dy + first * planes->b1_dy + second * planes->b2_dy, first = rightward;
    }
    vf4_store(out, origin), vf4_store(out + 4, first), vf4_store(out + 8, second);
}

PR_INLINE void write_all(const PrCluster *cluster_in, const PrFetch *given_fetch, int kind, int shape,
                         const PrVisible *visible, float *records, int stride, int index) {
    const PrCluster cluster = *cluster_in;
    const PrFetch fetch = *given_fetch;
    vf4 m[4] = {vf4_load(fetch.matrix), vf4_load(fetch.matrix + 4), vf4_load(fetch.matrix + 8),
                vf4_load(fetch.matrix + 12)};
    for (int at = 0, count = visible->count; at < count; at++, records += stride) {
        vf4 v[3];
        fetch_corners(&cluster, &fetch, m, kind, visible, at, v);
        if (fetch.flips && !visible->front_facing[at])
            v[0] = -v[0], v[1] = -v[1], v[2] = -v[2];
        if (fetch.interpolation == PR_FLAT || shape == PR_SHAPE_POINT)
            v[1] = v[2] = v[0];
        else if (shape == PR_SHAPE_LINE)
            v[2] = v[0];
        float *out = records + PR_RECORD_FLOATS(index);
        if (visible->rebased[at] || fetch.interpolation == PR_NOPERSPECTIVE)
            store_special(visible, at, fetch.interpolation, (const PrPlanes *)records, (vf4[3]){v[0], v[1], v[2]}, out);
        else
            vf4_store(out, v[0]), vf4_store(out + 4, v[1] - v[0]), vf4_store(out + 8, v[2] - v[0]);
    }
}

void PR_KERNEL(write_varying)(const PrCluster *cluster, const PrFetch *fetch, int shape, const PrVisible *visible,
                              float *records, int stride, int index) {
    PR_ASSERT(index >= 0 && PR_RECORD_FLOATS(index + 1) <= stride && visible->count <= PR_CLUSTER_SIZE);
    PR_ASSERT(fetch->kind != PR_FETCH_DIRECTION || fetch->width == 3 || fetch->width == 4);
#define SPECIALISED(kind)                                                                                              \
    case kind:                                                                                                         \
        write_all(cluster, fetch, kind, shape, visible, records, stride, index);                                       \
        break;
    if (fetch->kind == PR_FETCH_DIRECTION && fetch->width == 3 && fetch->flips && fetch->interpolation == PR_SMOOTH &&
        shape == PR_SHAPE_TRIANGLE) { /* normals are common, so they get a copy with no branches */
        PrFetch normals = *fetch;
        normals.width = 3, normals.flips = 1, normals.interpolation = PR_SMOOTH;
        write_all(cluster, &normals, PR_FETCH_DIRECTION, PR_SHAPE_TRIANGLE, visible, records, stride, index);
        return;
    }
    switch (fetch->kind) {
        SPECIALISED(PR_FETCH_ATTRIBUTE)
        SPECIALISED(PR_FETCH_DIRECTION)
        SPECIALISED(PR_FETCH_TABLE)
        SPECIALISED(PR_FETCH_POSITION)
    default:
        write_all(cluster, fetch, fetch->kind, shape, visible, records, stride, index);
    }
}
