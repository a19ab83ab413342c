/* Clusters, and the contract of culling and projection. A cluster is up to 128 neighbouring primitives, which are
 * culled, binned and projected together. Those stages take clusters (partition.h), and hand vertices (PrVertex) to
 * set-up (raster/tile.h).
 *
 * "View coordinates" are screen positions in subpixels, from the image's centre, y downward. A vertex reaches them
 * through four homogeneous values (X, Y, K, W): x = X / W, y = Y / W, and its depth key is K / W. The depth key is
 * what the visibility buffer holds. It is affine across the screen and larger when nearer: 1 / depth for a
 * perspective camera, and -depth for an orthographic one. */
#ifndef PR_CLUSTER_H
#define PR_CLUSTER_H

#include <stdint.h>

#define PR_CLUSTER_BITS 7
#define PR_CLUSTER_SIZE (1 << PR_CLUSTER_BITS) /* the most primitives, and the most vertices: one packet */
#define PR_GROUP_BYTES (8 * 4)                 /* of PrCluster.corners: four for each of a group's eight primitives */
#define PR_SUBPIXELS 256
/* Vertices within this distance of the centre are not clipped. With half of the widest line on top, an edge's
 * |dx| + |dy| times 63 pixels stays under 2^30, which large_triangles.c relies on. */
#define PR_GUARD_BAND (15000 * PR_SUBPIXELS)

/* A "group" is eight primitives, one a lane. Lanes past the end repeat the last vertex or primitive. */
typedef struct {
    const float *positions;   /* x[8] y[8] z[8] for each eight vertices */
    const uint8_t *corners;   /* for each primitive its three vertices, then its own number; a line repeats its last */
    const uint32_t *vertices; /* rows of the geometry's vertex arrays */
    const uint32_t *rows;     /* rows of the geometry's indices */
    int vertex_count, primitive_count;
} PrCluster;

/* Eight clusters in the geometry's own space. */
typedef struct {
    float centre[3][8], extent[3][8];
    float axis[3][8], spread[8]; /* every face normal is within asin(spread) of the axis; 2 where there is no cone */
} PrClusterBounds;

typedef struct {
    float near_key, far_key;
    float sample_box[4]; /* the box of all samples in view coordinates: left, top, right, bottom */
    /* From OpenGL's clip space: X = scale_x x, Y = scale_y y, K = key_z z + key_w w. A perspective camera's K is the
     * constant `key_unit` (else 0), which replaces a K that differs from it by rounding alone. */
    float scale_x, scale_y, key_z, key_w, key_unit;
} PrFrustum;

typedef enum { PR_KEY_RECIPROCAL, PR_KEY_NEGATED, PR_KEY_GENERAL } PrKeyKind;

/* From (x, y, depth key, 1) in view coordinates back to the scene. */
typedef struct {
    int key_kind;
    int depth_is_distance; /* for a camera that has no single axis to measure depth along */
    double to_world[16];   /* eye-relative, homogeneous */
    double forward[3], eye[3];
} PrUnprojection;

/* A vertex that must be clipped has x = NaN, and in the bits of y the planes that it is outside. */
typedef struct {
    float x, y, depth_key, inverse_w;
} PrVertex;

/* Projection also writes `tile_xy`, from which set-up rejects most triangles cheaply. It is x << 16 | y of each vertex,
 * in whole subpixels from the tile's `centre`, clamped to this. */
#define PR_TILE_XY_LIMIT (96 * PR_SUBPIXELS)

enum { PR_OUT_NEAR = 1, PR_OUT_LEFT = 2, PR_OUT_RIGHT = 4, PR_OUT_TOP = 8, PR_OUT_BOTTOM = 16 };

/* For eight objects, clusters or groups: the box in view coordinates, and the nearest depth key. */
typedef struct {
    float left[8], top[8], right[8], bottom[8], nearest[8];
} PrFootprints;

/* measure_cluster    fills one lane of `bounds`
 * cull_clusters      the lanes that may be seen through `matrix` (rows X, Y, K, W) when their primitives are `margin`
 *                    thick. Bits 8 to 15 mark those that reach the near plane, and so have no footprint. `eye` is the
 *                    camera in the geometry's space, homogeneous, signed so that the faces to keep face it; or NULL.
 * cull_first         the same for the first lane of `bounds` alone, with no `eye`
 * project_vertices   fills `out` and `tile_xy`, and returns whether any vertex must be clipped
 * project_shaded     the same from a vertex shader's four output registers; `homogeneous` gets X, Y, K, W as registers
 * load_positions     writes `width` registers of a vertex shader's input: the positions, with `origin` added
 * load_attribute     the same from rows of `values`, or NULL; what they lack is (0, 0, 0, 1), or all ones if `white`
 * tabulate           copies `width` registers of a vertex shader's output to a table of four floats a vertex
 * measure_groups     the footprint of each group's unclipped vertices, in two PrFootprints */
#define PR_CLUSTER_KERNELS(X)                                                                                          \
    X(void, measure_cluster, (const PrCluster *cluster, PrClusterBounds *bounds, int lane))                            \
    X(unsigned, cull_clusters,                                                                                         \
      (const PrClusterBounds *bounds, const float *matrix, const float *eye, const PrFrustum *frustum, float margin,   \
       PrFootprints *out))                                                                                             \
    X(unsigned, cull_first,                                                                                            \
      (const PrClusterBounds *bounds, const float *matrix, const PrFrustum *frustum, float margin, PrFootprints *out)) \
    X(int, project_vertices,                                                                                           \
      (const PrCluster *cluster, const float *matrix, float near_key, const int32_t *centre, PrVertex *out,            \
       int32_t *tile_xy))                                                                                              \
    X(int, project_shaded,                                                                                             \
      (const float *clip, int count, const PrFrustum *frustum, const int32_t *centre, float *homogeneous,              \
       PrVertex *out, int32_t *tile_xy))                                                                               \
    X(void, load_positions, (const PrCluster *cluster, const double *origin, int width, float *registers))             \
    X(void, load_attribute,                                                                                            \
      (const PrCluster *cluster, const float *values, int given_width, int white, int width, float *registers))        \
    X(void, tabulate, (const float *registers, int width, int count, float *table))                                    \
    X(void, measure_groups, (const PrCluster *cluster, const PrVertex *vertices, PrFootprints *out))

#endif
