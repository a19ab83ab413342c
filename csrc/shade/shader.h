/* Shading: the contract between the pipeline and the shading engine. It describes a compiled material, and how to
 * run it over a packet of lanes: interpolation fills its input registers, and blending reads its output.
 *
 * A register is PR_PACKET floats, one a lane; a vector of width n is n consecutive registers. Lanes are independent,
 * may hold any bits (NaN included), and never affect one another's results. */
#ifndef PR_SHADER_H
#define PR_SHADER_H

#include <stdint.h>

#define PR_PACKET 128
#define PR_MAX_VARYINGS 32
#define PR_MAX_ATTRIBUTES 16
#define PR_MAX_NAMED_OUTPUTS 16

typedef struct PrProgram PrProgram;   /* program.h */
typedef struct PrTexture PrTexture;   /* texture.h */
typedef struct PrLighting PrLighting; /* lighting.h */
typedef struct PrBackdrop PrBackdrop; /* backdrop.h */

/* Values that the pipeline interpolates without a vertex shader. "Eye-relative" is world space, moved so that the
 * camera is at the origin; lights are kept in it too. */
typedef enum {
    PR_SOURCE_POSITION,    /* 3, eye-relative */
    PR_SOURCE_NORMAL,      /* 3, world, not unit, facing the viewer on a back face; the face's own if there are none */
    PR_SOURCE_TANGENT,     /* 4, world, not unit; w is negated under a mirror */
    PR_SOURCE_UV,          /* 2, zero if absent */
    PR_SOURCE_UV2,         /* 2, zero if absent */
    PR_SOURCE_COLOR,       /* 4, vertex colour times face colour, one if absent */
    PR_SOURCE_FACING,      /* 1: 1 on a front face and 0 on a back one */
    PR_SOURCE_BARYCENTRIC, /* 3; on a sphere-shaded point the last two run from -1 to 1, rightward and downward */
    PR_SOURCE_SCALAR,      /* 1: a vertex attribute, scaled so that its limits are 0 and 1 */
    PR_SOURCE_VERTEX,      /* registers of the vertex stage */
} PrSource;

typedef enum { PR_SMOOTH, PR_FLAT /* the first vertex's value */, PR_NOPERSPECTIVE } PrInterpolation;

typedef struct {
    int source, interpolation;
    int width;           /* 1 to 4 */
    int vertex_register; /* for PR_SOURCE_VERTEX */
    int value, ddx, ddy; /* fragment registers, or -1; the derivatives are per pixel, rightward and downward */
} PrVarying;

/* Floats, matrices row-major, composed in float64 and rounded once. */
typedef struct {
    float model[16], view[16], projection[16], model_view[16], mvp[16];
    float normal_matrix[9], world_normal_matrix[9], camera_position[3];
} PrBuiltins;

typedef struct {
    const PrProgram *program; /* NULL for the vertex stage of a built-in material */
    int register_count;
    int uses_draw; /* reads a built-in that differs between draws, so it is bound again for each */
    int output;    /* 4 registers: OpenGL's clip position, or linear colour with straight alpha */
} PrStage;

typedef enum { PR_ALPHA_OPAQUE, PR_ALPHA_MASK, PR_ALPHA_BLEND, PR_ALPHA_ADD } PrAlphaMode;
typedef enum { PR_SIDE_BOTH, PR_SIDE_FRONT, PR_SIDE_BACK } PrSide;

typedef struct {
    PrStage vertex, fragment;
    PrStage position; /* the part of `vertex` that gives the clip position; no program if that is mvp * position */
    const float *uniforms;
    const PrTexture *const *textures;

    /* Vertex inputs, in the order of Shader.attribute_names. Components that a geometry lacks are (0, 0, 0, 1). */
    int attribute_count, attribute_registers[PR_MAX_ATTRIBUTES], attribute_widths[PR_MAX_ATTRIBUTES];
    unsigned position_inputs; /* a bit for each that the position stage reads, from the same registers */

    int varying_count;
    PrVarying varyings[PR_MAX_VARYINGS];
    int world_normal; /* 3 vertex registers that hold the varying `world_normal`, or -1 */

    /* Fragment registers, or -1. */
    int coord;   /* input, 4: screen x and y (centres at +0.5), OpenGL's window depth, and 1/w */
    int discard; /* output: not 0 discards; an alpha cutoff is compiled into it */
    int glass;   /* output, of a shader that reads the backdrop: the share of the background that shows through it */

    /* The part of `fragment` that gives `discard`, as its first output, from the same input registers. It reads only
     * the first `cutout_varying_count` varyings. It has no program if nothing is discarded, or if that depends on
     * `coord`. */
    PrStage cutout;
    int cutout_varying_count;

    /* The further outputs that a frame asks for by name. The stage reads the same input registers as `fragment`, and
     * has no program if this shader writes none of them. A width is 0 for one that it does not write. */
    PrStage named;
    int named_registers[PR_MAX_NAMED_OUTPUTS], named_widths[PR_MAX_NAMED_OUTPUTS];

    int alpha_mode, side, depth_test, depth_write, wireframe, casts_shadows;

    int clip_plane_count;
    const double *clip_planes; /* in the world, four numbers each */
} PrShader;

typedef struct {
    const PrShader *shader;
    const PrBuiltins *builtins; /* without `uses_draw`, only view, projection and camera_position are filled in */
    const PrLighting *lighting;
    const PrBackdrop *backdrop; /* or NULL */
} PrBinding;

/* bind_stage does the uniform-only work, and leaves its results in `registers` (64-byte aligned, `register_count` of
 * them). run_stage may then be called any number of times, each after the inputs were written, on the first
 * `lanes` lanes and perhaps more. evaluate is one arithmetic instruction on scalars. */
#define PR_SHADER_KERNELS(X)                                                                                           \
    X(void, bind_stage, (const PrStage *stage, const PrBinding *binding, float *registers))                            \
    X(void, run_stage, (const PrStage *stage, const PrBinding *binding, float *registers, int lanes))                  \
    X(float, evaluate, (int opcode, float a, float b, float c))

#endif
