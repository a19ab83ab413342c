from libc.stdint cimport int32_t, uint32_t


cdef extern from "differentiable/operations.h" nogil:
    enum:
        PR_LOOKUP_LEVELS, PR_STRIPES, PR_STRIPE_PIXELS, PR_MUST_CLIP

    ctypedef struct PrIndexedMesh:
        const int32_t* indices
        uint32_t triangle_count, vertex_count

    ctypedef struct PrRasterArguments:
        PrIndexedMesh mesh
        const float* positions
        size_t position_stride
        int width, height
        float* rast
        float* rast_db
        const float* grad_rast
        const float* grad_rast_db

    ctypedef struct PrAttributeArguments:
        PrIndexedMesh mesh
        const float* attributes
        size_t attribute_stride
        int channels, derived_count
        const int32_t* derived
        bint derives_all
        const float* rast
        const float* rast_db
        const float* grad_out
        const float* grad_out_da
        float* out
        float* out_da
        float* grad_rast
        float* grad_rast_db

    ctypedef struct PrLookupArguments:
        const float* levels[32]
        float* grad_levels[32]
        int level_count, textures, width, height, channels, filter, boundary
        const float* uv
        const float* uv_da
        const float* bias
        const float* grad_out
        float* out
        float* grad_uv
        float* grad_uv_da
        float* grad_bias

    ctypedef struct PrLevelPair:
        float* fine
        float* coarse
        int width, height, channels

    uint32_t vertex_of "pr_vertex_of"(const PrIndexedMesh* mesh, size_t triangle, int corner)
