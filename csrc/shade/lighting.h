/* Lighting: a frame's lights, shadow maps and environment, as incident_light.h reads them. Positions are
 * eye-relative (shader.h). A colour of 1 is an irradiance of pi. */
#ifndef PR_LIGHTING_H
#define PR_LIGHTING_H

#include "texture/texture.h"

#define PR_REFLECTION_LEVELS 5
#define PR_LIGHT_BLOCK 16
#define PR_LEAST_ROUGHNESS 0.03f /* a smoother highlight is narrower than float32 resolves */

#define PR_WALL_CELL_BITS 3
#define PR_MAX_SOFT_LEVELS 10
#define PR_MAX_SOFT_TAPS 96
#define PR_CELLS(texels, level) (((texels) >> (level)) + 4) /* along a side; those beyond the map are empty */

typedef struct PrOcclusion PrOcclusion; /* occlusion.h */

/* What is near a cell of 8x8 texels: a large flat triangle that the light sees edge-on, or the corner of any. */
enum { PR_WALL_EDGE_ON = 1, PR_WALL_CORNER = 2 };

typedef struct {
    float matrix[12];        /* by row: x and y in texels, both times the depth in a perspective map; the depth */
    float right[3], down[3]; /* unit, along its rows and columns */
    float texel;             /* a texel's size in the scene; in a perspective map, at a depth of 1 */
    int is_perspective;
    int width, height;     /* multiples of 8 */
    const float *keys;     /* depth keys (cluster.h) of the casters that are nearest to the light */
    const uint32_t *glass; /* or NULL; RGBA bytes whose alpha is the share of light that is stopped from `keys` on */
    const uint8_t *walls;  /* or NULL; those bits for each cell */

    /* The rest is 0 unless the light is soft. */
    float spread; /* the radius of a blocker's penumbra in texels, over how much larger its key is than the point's */
    float margin; /* texels along the edges that hold no points, as room for the widest penumbra */
    int taps;
    const float *tap_places; /* x and y of PR_MAX_SOFT_TAPS, which fill the unit disc from its centre outward */
    int levels;
    const float *highest[PR_MAX_SOFT_LEVELS]; /* [i] has the largest key of each square cell of 2 << i texels */
} PrShadowMap;

typedef enum { PR_LIGHT_DIRECTIONAL, PR_LIGHT_POINT, PR_LIGHT_SPOT } PrLightKind;

typedef struct {
    int kind;
    float color[3], position[3];
    float backward[3];             /* unit, against the way the light travels */
    float inverse_range;           /* or 0 */
    float cone_scale, cone_offset; /* cosine * scale + offset is 1 at the inner angle and 0 at the outer */
    float radius;                  /* of a lamp; for a sun, the sine of its angular radius */
    int is_ambient;                /* it is part of the environment, so an occlusion map dims it */
    int map_count;
    /* Of the maps that cover a point, it takes the first without `glass` and the first with. */
    const PrShadowMap *maps;
} PrLight;

/* What PR_LIGHT_BLOCK consecutive lights can reach, laid out so that a vector tests several. The bounds err on the
 * large side by more than float32 rounds. */
typedef struct {
    float position[3][PR_LIGHT_BLOCK];
    float squared_range[PR_LIGHT_BLOCK]; /* infinite if there is no limit, and negative after the last light */
    float backward[3][PR_LIGHT_BLOCK];
    float cosine[PR_LIGHT_BLOCK], sine[PR_LIGHT_BLOCK]; /* of the outer angle; all five are 0 without a cone */
    int has_cones;
} PrLightBounds;

/* Its suns are not in the two maps of light: they are among the frame's lights. */
typedef struct {
    /* An octahedral map with +Y at its centre. Level i is blurred for the roughness r where r (2 - r) = i / 4. */
    PrTexture reflections;
    const PrTexture *panorama; /* equirectangular, for the background; or NULL */
    /* Over pi, as RGB and a spare float, at the corners of an octahedral map's cells. There are this many a side. */
    const float *irradiance;
    int irradiance_cells;
    float intensity;
    float rotation[9]; /* from world space to the environment's, by row */
} PrEnvironment;

struct PrLighting {
    const PrLight *lights;
    int light_count;
    const PrLightBounds *bounds; /* NULL if every light may reach everywhere */
    float ambient[3];
    const PrEnvironment *environment;     /* or NULL */
    float eye[4];                         /* homogeneous: w is 0 for an orthographic camera */
    const PrOcclusion *occlusion;         /* or NULL, if the scene does not block the environment's light */
    int ignores_shadows, ignores_bounces; /* for a shadow catcher, which compares the light with and without shadows */
};

/* sample_panorama    the panorama's colour in each direction
 * blur_reflections   convolves `count` source texels with the GGX lobe, for each of `outputs` directions. `source` is
 *                    seven rows of `count`, a multiple of 8: x, y, z, solid angle, r, g and b. `out` has RGBA rows. */
#define PR_LIGHTING_KERNELS(X)                                                                                         \
    X(void, sample_panorama, (const PrEnvironment *environment, const float *directions, float *out, int lanes))       \
    X(void, blur_reflections,                                                                                          \
      (const float *source, int count, const float *directions, int outputs, float roughness, float *out))

#endif
