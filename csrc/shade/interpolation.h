/* Interpolation: the contract. Each primitive that turns out to be visible in a tile gets a record (records.c). From
 * that, its varyings are worked out at any pixel of a packet, and handed to the shader (interpolate.c). */
#ifndef PR_INTERPOLATION_H
#define PR_INTERPOLATION_H

#include "shade/packet.h"

/* A visible primitive's record is these 8 floats, then 12 for each varying: its value at the origin and its changes
 * toward the second and third vertex, four components each. In a multisampled frame there is a little more
 * (point_on_primitive.h).
 *
 * At an offset (dx, dy) from the origin, 1/w relative to the origin's is q = 1 + w_dx dx + w_dy dy, and the
 * perspective-correct weights are b1 = (b1_dx dx + b1_dy dy) / q and b2 likewise. */
typedef struct {
    float x, y, b1_dx, b1_dy, b2_dx, b2_dy, w_dx, w_dy;
} PrPlanes;

#define PR_RECORD_FLOATS(varyings) (8 + 12 * (varyings))

/* Weights are clamped to between -1 and 2, because a wireframe's pixels can lie far outside a thin triangle. A rebased
 * record's weights count from an origin that may itself lie far outside, and must escape that clamp. So they are stored
 * times this, and its varyings' changes are divided by it. */
#define PR_REBASED_SCALE 0x1p-24

/* A cluster's visible primitives. A large or clipped one is rebased: its origin is not its first vertex,
 * which may be far away or behind the eye, but a point of its plane within the tile. */
typedef struct {
    int32_t list[PR_CLUSTER_SIZE + 16]; /* each one's four bytes of PrCluster.corners */
    int32_t front_facing[PR_CLUSTER_SIZE], rebased[PR_CLUSTER_SIZE];
    float w[PR_CLUSTER_SIZE][3];                     /* each vertex's w over the origin's */
    double b1[PR_CLUSTER_SIZE], b2[PR_CLUSTER_SIZE]; /* the origin's weights */
    int count;
} PrVisible;

/* Where a cluster's homogeneous corners come from: X, Y and W are `matrix` times (the three values less `pivot`, 1).
 * Each value of vertex v is at v / 8 * floats_an_eight + v % 8. */
typedef struct {
    const float *values[3];
    int floats_an_eight, corners, is_mirrored;
    double matrix[3][4], pivot[3];
} PrCornerSource;

typedef enum {
    PR_FETCH_CONSTANT,    /* `matrix` holds it */
    PR_FETCH_ATTRIBUTE,   /* rows of `values`, times the row of `face_values` if there is one */
    PR_FETCH_DIRECTION,   /* rows of `values` through `matrix`; a fourth component is scaled by matrix[15] */
    PR_FETCH_TABLE,       /* four floats of `values` for each of the cluster's vertices */
    PR_FETCH_POSITION,    /* the cluster's positions through `matrix` */
    PR_FETCH_FACE_NORMAL, /* the unit normal of the cluster's positions, or of `values` as a table, through `matrix` */
    PR_FETCH_BARYCENTRIC,
    PR_FETCH_FACING,
} PrFetchKind;

/* Where a varying's values at the vertices come from. */
typedef struct {
    int kind, interpolation;
    int flips; /* negated on a back face */
    const float *values, *face_values;
    int width, face_width;
    float matrix[16]; /* by column */
} PrFetch;

typedef struct {
    const float *floats;
    const uint32_t *first_of; /* where each id's record starts in `floats` */
} PrRecords;

/* list_seen         lists a cluster's primitives that are marked in `seen`, clears the marks, and gives each a record
 * triangle_planes   fills the PrPlanes of those records, which are `stride` floats apart. It marks the primitives that
 *                   must be rebased instead, and returns whether there are any.
 * rebase            fills the PrPlanes of those, and their origins in `visible`
 * write_varying     fills one varying of the same records
 * is_constant       whether a record's varyings have the same values all over the primitive
 * interpolate       writes a packet's varyings to a shader's registers
 * write_coord       the same for the input `coord`; `depth_range` is a scale and an offset that turn a depth key into
 *                   window depth, and then another pair for 1/w */
#define PR_INTERPOLATION_KERNELS(X)                                                                                    \
    X(void, list_seen,                                                                                                 \
      (const PrCluster *cluster, uint8_t *seen, uint32_t *record_of, uint32_t first, int stride, PrVisible *visible))  \
    X(int, triangle_planes,                                                                                            \
      (const PrTile *tile, const PrVertex *vertices, int shape, int mirrored, PrVisible *visible, float *records,      \
       int stride))                                                                                                    \
    X(void, rebase,                                                                                                    \
      (const PrTile *tile, const PrCornerSource *source, PrVisible *visible, float *records, int stride))              \
    X(void, write_varying,                                                                                             \
      (const PrCluster *cluster, const PrFetch *fetch, int shape, const PrVisible *visible, float *records,            \
       int stride, int index))                                                                                         \
    X(int, is_constant, (const float *record, const PrVarying *varyings, int count))                                   \
    X(void, interpolate,                                                                                               \
      (const PrTile *tile, const PrPacket *packet, const PrRecords *records, const PrVarying *varyings, int count,     \
       float *registers))                                                                                              \
    X(void, write_coord,                                                                                               \
      (const PrPacket *packet, int sample_count, int left, int top, const float *depth_range, float *coord))

#endif
