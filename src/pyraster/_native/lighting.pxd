from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t

from pyraster._native.occlusion cimport PrOcclusion


cdef extern from "shade/lighting.h" nogil:
    enum:
        PR_WALL_CELL_BITS, PR_WALL_EDGE_ON, PR_WALL_CORNER, PR_MAX_SOFT_LEVELS, PR_MAX_SOFT_TAPS
        PR_TEXEL_ONE, PR_WRAP_REPEAT, PR_WRAP_MIRROR, PR_REFLECTION_LEVELS, PR_LIGHT_DIRECTIONAL
        PR_MAX_LEVELS, PR_MAX_CHANNELS, PR_STRIP, PR_STRIP_ROW, PR_LIGHT_SPOT, PR_LIGHT_BLOCK

    int PR_STRIPS(int width)
    int PR_CELLS(int texels, int level)

    ctypedef struct PrTexture:
        void* texels
        int width, height, levels, channels, is_float, is_opaque, is_premultiplied
        int wrap[2]
        int nearest_when_small, nearest_when_large, nearest_level, anisotropy
        float widths[PR_MAX_LEVELS]
        float heights[PR_MAX_LEVELS]
        int32_t starts[PR_MAX_LEVELS]

    ctypedef struct PrChannel:
        const void* values
        Py_ssize_t step, row_step
        const int16_t* table
        int is_wide

    ctypedef struct PrShadowMap:
        float matrix[12]
        float right[3]
        float down[3]
        float texel
        int is_perspective, width, height
        const float* keys
        const uint32_t* glass
        const uint8_t* walls
        float spread, margin
        int taps, levels
        const float* tap_places
        const float* highest[PR_MAX_SOFT_LEVELS]

    ctypedef struct PrLight:
        int kind
        float color[3]
        float position[3]
        float backward[3]
        float inverse_range, cone_scale, cone_offset, radius
        int is_ambient, map_count
        const PrShadowMap* maps

    ctypedef struct PrLightBounds:
        float position[3][PR_LIGHT_BLOCK]
        float squared_range[PR_LIGHT_BLOCK]
        float backward[3][PR_LIGHT_BLOCK]
        float cosine[PR_LIGHT_BLOCK]
        float sine[PR_LIGHT_BLOCK]
        int has_cones

    ctypedef struct PrEnvironment:
        PrTexture reflections
        const PrTexture* panorama
        const float* irradiance
        int irradiance_cells
        float intensity
        float rotation[9]

    ctypedef struct PrLighting:
        const PrLight* lights
        int light_count
        const PrLightBounds* bounds
        float ambient[3]
        const PrEnvironment* environment
        float eye[4]
        const PrOcclusion* occlusion
