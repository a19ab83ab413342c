/* The contract of the differentiable operations (Laine and others 2020, "Modular primitives for high-performance
 * differentiable rendering"). The loops in src/pyraster/differentiable/ share them among threads.
 *
 * Arrays are float32 and C-contiguous, with a pixel's channels side by side. Row 0 is the bottom one, as in OpenGL.
 * `grad_x` is the gradient of the loss with respect to `x`. It has x's shape, and is NULL if it is not given or not
 * wanted. A kernel works on `count` pixels from `first`, which counts through all the images of a batch.
 *
 * `rast` holds (u, v, z/w, triangle + 1) for each pixel, or zeros, where u and v are the weights of the triangle's
 * first two corners. `rast_db` holds (du/dX, du/dY, dv/dX, dv/dY), with X and Y in pixels. */
#ifndef PR_OPERATIONS_H
#define PR_OPERATIONS_H

#include "raster/tile.h"

#define PR_LOOKUP_LEVELS 32
#define PR_STRIPES 31       /* the parts of a texture's gradient that different threads may fill; a bit each */
#define PR_STRIPE_PIXELS 16 /* neighbouring pixels that share one set of those bits */
#define PR_ONE_PLACE (1u << PR_STRIPES) /* a further bit: they all look where the pixel before them does */
#define PR_MUST_CLIP 0xFFu              /* in place of a box of tiles; no real box has its left beyond its right */

/* The caller has checked the indices. Kernels still clamp them, in case another thread changes the array. */
typedef struct {
    const int32_t *indices; /* three a triangle */
    uint32_t triangle_count, vertex_count;
} PrIndexedMesh;

static inline uint32_t pr_vertex_of(const PrIndexedMesh *mesh, size_t triangle, int corner) {
    uint32_t vertex = (uint32_t)mesh->indices[3 * triangle + (size_t)corner];
    return vertex < mesh->vertex_count ? vertex : 0;
}

typedef struct {
    PrIndexedMesh mesh;
    const float *positions; /* x, y, z and w of each vertex, in clip space */
    size_t position_stride; /* floats from one image's to the next's; 0 if they are shared */
    int width, height;
    float *rast, *rast_db;
    const float *grad_rast, *grad_rast_db;
} PrRasterArguments;

typedef struct {
    PrIndexedMesh mesh;
    const float *attributes;
    size_t attribute_stride; /* as `position_stride` */
    int channels, derived_count;
    const int32_t *derived; /* the channels whose derivatives by X and Y go into `out_da`, in pairs */
    int derives_all;        /* `derived` is every channel, in order */
    const float *rast, *rast_db, *grad_out, *grad_out_da;
    float *out, *out_da, *grad_rast, *grad_rast_db;
} PrAttributeArguments;

typedef enum { PR_NEAREST_TEXEL, PR_BILINEAR, PR_NEAREST_LEVEL, PR_TRILINEAR } PrLookupFilter;
typedef enum { PR_BOUNDARY_WRAP, PR_BOUNDARY_CLAMP, PR_BOUNDARY_ZERO, PR_BOUNDARY_CUBE } PrBoundary;

typedef struct {
    /* Each level is `textures` images, or six times as many faces, of max(width >> level, 1) columns. */
    const float *levels[PR_LOOKUP_LEVELS];
    float *grad_levels[PR_LOOKUP_LEVELS];
    int level_count, textures, width, height, channels, filter, boundary;
    const float *uv, *uv_da, *bias, *grad_out;
    float *out, *grad_uv, *grad_uv_da, *grad_bias;
} PrLookupArguments;

/* A mip level and the next. A side of one texel is not halved. */
typedef struct {
    float *fine, *coarse;
    int width, height, channels; /* of the fine one */
} PrLevelPair;

/* box_triangles           lists those of `count` triangles from `first` that may cover a pixel's centre, and returns
 *                         how many. A box is four bytes, in tiles: left, right, first row, last row. Both lists need
 *                         room for 16 more.
 * write_rast              fills a tile's part of `rast` and `rast_db`. Its ids are places in `triangles`,
 *                         which is NULL for a tile that nothing was drawn in.
 * rasterize_backward      adds to one image's `grad_positions`. The pixels are whole rows.
 * interpolate_attributes  fills `out` and `out_da`
 * interpolate_backward    fills `grad_rast` and `grad_rast_db`, and adds to one image's `grad_attributes`
 *                         These three return 0 if `rast` names a triangle that the mesh lacks.
 * look_up                 fills `out`, from the texture of that number
 * look_up_backward        fills `grad_uv`, `grad_uv_da` and `grad_bias`, and for every PR_STRIPE_PIXELS pixels a word
 *                         of `touched`: the stripes that they have a gradient for
 * add_texel_gradients     adds to the texels of `grad_levels` that lie in `stripes`
 * halve_level             fills rows of the coarse level, counted through all its images
 * halve_level_backward    adds those rows of the coarse level's gradient to the fine level's */
#define PR_OPERATION_KERNELS(X)                                                                                        \
    X(int, box_triangles,                                                                                              \
      (const PrRasterArguments *args, const PrVertex *vertices, int first, int count, int32_t *triangles,              \
       int32_t *boxes))                                                                                                \
    X(void, write_rast,                                                                                                \
      (const PrRasterArguments *args, size_t image, const PrTile *tile, int left, int first_row,                       \
       const int32_t *triangles))                                                                                      \
    X(int, rasterize_backward, (const PrRasterArguments *args, size_t image, size_t first, int count, float *sums))    \
    X(int, interpolate_attributes, (const PrAttributeArguments *args, size_t image, size_t first, int count))          \
    X(int, interpolate_backward,                                                                                       \
      (const PrAttributeArguments *args, size_t image, size_t first, int count, float *sums))                          \
    X(void, look_up, (const PrLookupArguments *args, int texture, size_t first, int count))                            \
    X(void, look_up_backward,                                                                                          \
      (const PrLookupArguments *args, int texture, size_t first, int count, uint32_t *touched))                        \
    X(void, add_texel_gradients,                                                                                       \
      (const PrLookupArguments *args, int texture, size_t first, int count, const uint32_t *touched,                   \
       uint32_t stripes))                                                                                              \
    X(void, halve_level, (const PrLevelPair *pair, size_t first_row, int rows))                                        \
    X(void, halve_level_backward, (const PrLevelPair *pair, size_t first_row, int rows))

#endif
