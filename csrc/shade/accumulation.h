/* From a tile's visibility buffer to pixels: interpolation, compositing and the output formats. */
#ifndef PR_CANVAS_H
#define PR_CANVAS_H

#include "raster/tile.h"
#include "shade/shader.h"

/* A visible primitive's record is these 8 floats, then 12 for each varying: its value at the origin and its changes
 * toward the second and third vertex, four components each.
 *
 * At an offset (dx, dy) from the origin, 1/w relative to the origin's is q = 1 + w_dx dx + w_dy dy, and the
 * perspective-correct weights are b1 = (b1_dx dx + b1_dy dy) / q and b2 likewise. */
typedef struct {
    float x, y, b1_dx, b1_dy, b2_dx, b2_dy, w_dx, w_dy;
} PrPlanes;

#define PR_RECORD_FLOATS(varyings) (8 + 12 * (varyings))

/* Weights are clamped, because a sliver can be shaded at a pixel centre far outside it. A rebased record's origin may
 * itself lie outside, so it keeps its weights this much smaller, and its changes this much larger. */
#define PR_REBASED_SCALE 0x1p-24

/* A cluster's visible primitives. A large or clipped one is rebased: its origin is not its first vertex,
 * which may be far away or behind the eye, but a point of its plane within the tile. */
typedef struct {
    int32_t list[PR_CLUSTER_SIZE + 16]; /* a word for each: its four bytes of PrCluster.corners */
    int32_t front_facing[PR_CLUSTER_SIZE], rebased[PR_CLUSTER_SIZE];
    float w[PR_CLUSTER_SIZE][3];                     /* each vertex's w over the origin's */
    double b1[PR_CLUSTER_SIZE], b2[PR_CLUSTER_SIZE]; /* the origin's weights */
    int count;
} PrVisible;

typedef enum {
    PR_FEED_CONSTANT,    /* `matrix` holds it */
    PR_FEED_ATTRIBUTE,   /* rows of `values`, times the row of `face_values` if there is one */
    PR_FEED_DIRECTION,   /* rows of `values` through `matrix`; a fourth component is scaled by matrix[15] */
    PR_FEED_TABLE,       /* four floats of `values` for each of the cluster's vertices */
    PR_FEED_POSITION,    /* the cluster's positions through `matrix` */
    PR_FEED_FACE_NORMAL, /* the unit normal of the cluster's positions, or of `values` as a table, through `matrix` */
    PR_FEED_BARYCENTRIC,
    PR_FEED_FACING,
} PrFeedKind;

/* Where a varying's values at the vertices come from. */
typedef struct {
    int kind, interpolation;
    int flips; /* negated on a back face */
    const float *values, *face_values;
    int width, face_width;
    float matrix[16]; /* by column */
} PrFeed;

#define PR_SPOTS (PR_BATCH / 8)

typedef enum {
    PR_BATCH_MIXED,
    PR_BATCH_UNIFORM,  /* each spot has one primitive */
    PR_BATCH_SINGLE,   /* all have the same one */
    PR_BATCH_CONSTANT, /* whose colour is the same everywhere, so only the first spot is shaded */
} PrBatchKind;

/* Spots that are shaded together. A spot is some of a block's lanes. */
typedef struct {
    _Alignas(64) int32_t id[PR_SPOTS][8]; /* an idle lane repeats a busy one's */
    const PrCell *cells[PR_SPOTS];        /* the block's, in the layer being shaded; with one cell, only its depths */
    int32_t block[PR_SPOTS];
    uint8_t lanes[PR_SPOTS];
    int count, kind;
    int32_t next; /* in the same queue, or -1 */
} PrBatch;

/* Batches by shader. Queue 2 * group + 1 holds the mixed ones, and the queue before it the others. */
typedef struct {
    const int32_t *group_of; /* by place in the tile's list */
    int one_group;
    int32_t *heads; /* -1 where empty */
    int32_t *used;  /* the queues that are not empty */
    int used_count, batch_count;
    PrBatch *batches; /* room for every sample as a spot of its own, and for a batch in part of each queue */
    uint8_t *seen;    /* seen[id] is set for each id queued */
} PrQueues;

typedef struct {
    const float *floats;
    const uint32_t *first_of; /* by id */
} PrRecords;

#define PR_BRIGHTEST 1e30f /* keeps sums finite */

/* Layers are composited front to back, so that what is hidden is never shaded. */
typedef struct {
    float color[PR_BLOCKS][4][8];             /* premultiplied; the fourth is the alpha that additive layers claim */
    float clear[PR_BLOCKS * PR_MAX_CELLS][8]; /* by block, then by colour sample: how much of what is behind shows */
    PrCell surface[PR_BLOCKS];                /* the nearest surface at each pixel's centre */
} PrCanvas;

typedef enum { PR_TONE_NONE, PR_TONE_NEUTRAL, PR_TONE_ACES } PrToneMapping;

typedef struct {
    int tone_mapping;
    float exposure;
    float background[4];       /* linear, premultiplied */
    uint32_t background_bytes; /* the same as it appears in `color` */
    const float *srgb_to_linear;
} PrFilm;

/* A tile's part of an output. Whole blocks are written, so a tile that ends inside a block uses a scratch window. */
typedef struct {
    char *data;
    size_t stride; /* bytes a row */
} PrWindow;

typedef enum { PR_DEPTH_RECIPROCAL, PR_DEPTH_NEGATED, PR_DEPTH_GENERAL } PrDepthKind;

/* From (x, y, key, 1) in view coordinates back to the scene. */
typedef struct {
    int depth_kind;
    double to_world[16]; /* eye-relative, homogeneous */
    double forward[3], eye[3];
} PrUnprojection;

/* queue_layer         queues the samples of layer `layer` of the listed blocks that can still show on `canvas`
 * queue_opaque        the same for the tile's own cells; `canvas` is NULL if nothing lies in front
 * queue_surface       queues `surface`, whose blocks are `stride` cells apart
 * next_in_order       fills a batch from the tile's fragments from `*next` on, where is_in_order holds; 0 at the end
 * list_seen           lists a cluster's primitives that are `seen`, clears the marks, and gives each a record
 * triangle_planes     fills the planes of the visible primitives, whose records are `stride` floats apart, and marks
 *                     those that must be rebased instead; returns whether there are any
 * write_varying       fills one varying of the same records
 * interpolate         writes the batch's varyings to registers
 * is_constant         whether a record's varyings have the same values all over the primitive
 * write_coord         and `coord`; `depth_range` turns a key into window depth and into 1/w, as two (scale, offset)
 * blend               puts the batch's colours under what the canvas has; a fragment joins `surface` from an alpha of
 *                     `solid_from`
 * develop_batch       writes opaque, single-sample colours straight to `color`
 * develop_canvas      resolves the canvas over the background, which `color` already holds; `linear` may be NULL
 * view_rays           the directions through `count` blocks from `first`, as three registers
 * fill_window         repeats 16 bytes of `pattern`; `row_bytes` is a multiple of 4
 * copy_window         with `streams`, past the caches, which is several times faster for a frame that they cannot hold
 * write_attribute     writes whole blocks, with zeros in the idle lanes
 * write_ids           `table[id >> 7]`, or `rows[id >> 7][id & 127]` if there is no table */
#define PR_CANVAS_KERNELS(X)                                                                                           \
    X(void, queue_layer,                                                                                               \
      (const PrTile *tile, const PrCanvas *canvas, const PrCell *layers, const size_t *first, int layer,               \
       const uint16_t *blocks, int count, PrQueues *queues))                                                           \
    X(void, queue_opaque, (const PrTile *tile, const PrCanvas *canvas, PrQueues *queues))                              \
    X(void, queue_surface, (const PrCell *surface, int stride, PrQueues *queues))                                      \
    X(int, next_in_order, (const PrTile *tile, const PrCanvas *canvas, size_t *next, PrBatch *batch))                  \
    X(void, list_seen,                                                                                                 \
      (const PrCluster *cluster, uint8_t *seen, uint32_t *record_of, uint32_t first, int stride, PrVisible *visible))  \
    X(int, triangle_planes,                                                                                            \
      (const PrTile *tile, const PrVertex *vertices, int shape, int mirrored, PrVisible *visible, float *records,      \
       int stride))                                                                                                    \
    X(void, write_varying,                                                                                             \
      (const PrCluster *cluster, const PrFeed *feed, int shape, const PrVisible *visible, float *records, int stride,  \
       int index))                                                                                                     \
    X(int, is_constant, (const float *record, const PrVarying *varyings, int count))                                   \
    X(void, interpolate,                                                                                               \
      (const PrTile *tile, const PrBatch *batch, const PrRecords *records, const PrVarying *varyings, int count,       \
       float *registers))                                                                                              \
    X(void, write_coord,                                                                                               \
      (const PrTile *tile, const PrBatch *batch, int left, int top, const float *depth_range, float *coord))           \
    X(void, clear_canvas, (const PrTile *tile, PrCanvas *canvas))                                                      \
    X(void, blend,                                                                                                     \
      (const PrTile *tile, const PrBatch *batch, const float *color, const float *discard, int alpha_mode,             \
       float solid_from, PrCanvas *canvas))                                                                            \
    X(void, view_rays, (const PrTile *tile, const PrUnprojection *view, int first, int count, float *directions))      \
    X(void, blend_backdrop, (const PrTile *tile, const float *rgb, int first, int count, PrCanvas *canvas))            \
    X(void, develop_batch, (const PrBatch *batch, const float *color, const PrFilm *film, const PrWindow *out))        \
    X(void, develop_canvas,                                                                                            \
      (const PrTile *tile, const PrCanvas *canvas, const PrFilm *film, int on_image, const PrWindow *color,            \
       const PrWindow *linear))                                                                                        \
    X(uint32_t, encode_color, (const float *rgba))                                                                     \
    X(void, fill_window, (const PrWindow *out, int row_bytes, int rows, const void *pattern))                          \
    X(void, copy_window, (const PrWindow *target, const PrWindow *source, int row_bytes, int rows, int streams))       \
    X(void, write_depth,                                                                                               \
      (const PrTile *tile, const PrCell *surface, int stride, const PrUnprojection *view, const PrWindow *out))        \
    X(void, write_position,                                                                                            \
      (const PrTile *tile, const PrCell *surface, int stride, const PrUnprojection *view, const PrWindow *out))        \
    X(void, write_ids,                                                                                                 \
      (const PrTile *tile, const PrCell *surface, int stride, const int32_t *table, const uint32_t *const *rows,       \
       const PrWindow *out))                                                                                           \
    X(void, write_attribute, (const PrBatch *batch, const float *values, int source, const PrWindow *out))

#endif
