from libc.stdint cimport uint32_t


cdef extern from "shade/lighting.h" nogil:
    enum:
        PR_TEXEL_ONE, PR_WRAP_REPEAT, PR_WRAP_MIRROR, PR_REFLECTION_LEVELS, PR_LIGHT_DIRECTIONAL

    int PR_LEVEL_LEFT(int width)
    int PR_LEVEL_TOP(int height, int level)

    ctypedef struct PrTexture:
        void* texels
        int width, height, levels, stride, is_float, is_opaque
        int wrap[2]
        int nearest_when_small, nearest_when_large

    ctypedef struct PrShadowMap:
        float matrix[16]
        float right[3]
        float down[3]
        float texel
        int width, height
        const float* depths
        const uint32_t* glass

    ctypedef struct PrLight:
        int kind
        float color[3]
        float position[3]
        float backward[3]
        float inverse_range, cone_scale, cone_offset
        int map_count
        const PrShadowMap* maps

    ctypedef struct PrEnvironment:
        PrTexture reflections
        const PrTexture* panorama
        float irradiance[9][3]
        float intensity
        float rotation[9]

    ctypedef struct PrLighting:
        const PrLight* lights
        int light_count
        float ambient[3]
        const PrEnvironment* environment
        float eye[4]
