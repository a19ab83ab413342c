/* The environment's light, where the scene blocks it: the contract.
 *
 * The sky is cut into patches, and the scene's depth is drawn from each. Testing a point against all those maps is too
 * slow for every pixel, and the sum of so many hard shadows shows faint bands. So the points of a survey, which is a
 * coarse pass from the camera, are tested and then smoothed. A shader takes its result from the survey's points on the
 * same surface, and tests the maps itself only where there are none. Positions are eye-relative (shader.h). */
#ifndef PR_OCCLUSION_H
#define PR_OCCLUSION_H

#include "shade/lighting.h"

#define PR_SKY_MAP_SIDE 320
#define PR_SKY_MAP_BORDER 4 /* texels along each edge that the scene's sphere does not reach */
#define PR_SKY_MAP_SETS 2
#define PR_SURVEY_MARGIN 16 /* empty points on either side of each row */

/* What is known of a point, as consecutive registers or planes. */
enum {
    PR_OPEN = 0,    /* three: the share of the environment's irradiance that arrives */
    PR_BOUNCED = 3, /* three: the irradiance, over pi, that comes from the blockers instead */
    PR_BLOCKED = 6, /* the share of the directions that are blocked, weighted by their cosines */
    PR_MIRRORED,    /* the same, of those near the mirror direction */
    PR_BLOCKING_FLOATS,
};

/* A survey's planes. A point's footprint is the width of its pixel, and is 0 where there is no surface. */
enum {
    PR_SURVEY_POSITION = 0,
    PR_SURVEY_FOOTPRINT = 3,
    PR_SURVEY_NORMAL,
    PR_SURVEY_BLUR = 7, /* how far the bands lie apart, in points */
    PR_SURVEY_BLOCKING,
    PR_SURVEY_PLANES = PR_SURVEY_BLOCKING + 2 * PR_BLOCKING_FLOATS, /* smoothing goes from one copy to the other */
};

typedef struct {
    float right[3], down[3], toward[3]; /* unit: along its map's rows and columns, and to the patch */
    float energy[3];                    /* its radiance times its solid angle */
    float solid_angle, radius;          /* the radius is an angle */
    float behind[3];                    /* the irradiance, over pi, of an open surface that faces away from it */
    int mirrored;                       /* the patch that is nearest to its image in the floor */
} PrSkyPatch;

/* A square map for each patch, around one sphere. A texel's upper 16 bits are the height of the surface that is nearest
 * to the patch, from 1 at the back of the sphere to 65535 at its front or beyond, or 0 for none. The lower 16 bits are
 * that surface's albedo, as 5, 6 and 5 bits of red, green and blue. */
typedef struct {
    const uint32_t *texels;
    float centre[3], radius;
} PrSkyMaps;

/* A large, flat rectangle that is in no map. It is mostly open to the sky, so it is brighter than other blockers. */
typedef struct {
    float centre[3];
    float normal[3];    /* unit, on the eye's side; zero if there is no floor */
    float across[2][3]; /* along its edges, each over half the edge's length */
    float albedo[3], irradiance[3];
} PrFloor;

typedef struct {
    float *planes; /* PR_SURVEY_PLANES of `height` rows, each of `stride` floats from its left margin on */
    float *points; /* the same size; sixteen floats for each point: its geometry, and then its smoothed blocking */
    int width, height, stride;
    float rows[12]; /* from a position to the x and y of its pixel, both times W; and W */
} PrSurvey;

struct PrOcclusion {
    const PrSkyPatch *patches;
    int patch_count, set_count;
    PrSkyMaps sets[PR_SKY_MAP_SETS]; /* the first holds the whole scene, and a second only the part near the eye */
    PrFloor floor;
    PrSurvey survey; /* with a width of 0 if there is none */
};

/* test_survey      finds the blocking and the blur of one row, from its geometry
 * smooth_survey    one row of the smoothing's pass number `step`, from 0. Each pass reaches twice as far.
 * finish_survey    fills a row of `points`, after that many passes
 * read_occlusion   takes three registers each of positions and normals, and fills PR_BLOCKING_FLOATS */
#define PR_OCCLUSION_KERNELS(X)                                                                                        \
    X(void, test_survey, (const PrOcclusion *occlusion, const PrLighting *lighting, int row))                          \
    X(void, smooth_survey, (const PrSurvey *survey, int step, int row))                                                \
    X(void, finish_survey, (const PrSurvey *survey, int steps, int row))                                               \
    X(void, read_occlusion,                                                                                            \
      (const PrLighting *lighting, const float *positions, const float *normals, float *out, int lanes))

#endif
