from pyraster._native.backdrop cimport PrBackdrop
from pyraster._native.lighting cimport PrLighting, PrTexture


cdef extern from "shade/shader.h" nogil:
    enum:
        PR_PACKET, PR_MAX_VARYINGS, PR_MAX_ATTRIBUTES, PR_MAX_NAMED_OUTPUTS
        PR_SOURCE_POSITION, PR_SOURCE_NORMAL, PR_SOURCE_TANGENT, PR_SOURCE_UV, PR_SOURCE_UV2, PR_SOURCE_COLOR
        PR_SOURCE_FACING, PR_SOURCE_BARYCENTRIC, PR_SOURCE_SCALAR, PR_SOURCE_VERTEX
        PR_SMOOTH, PR_FLAT, PR_NOPERSPECTIVE
        PR_ALPHA_OPAQUE, PR_ALPHA_MASK, PR_ALPHA_BLEND, PR_ALPHA_ADD
        PR_SIDE_BOTH, PR_SIDE_FRONT, PR_SIDE_BACK

    ctypedef struct PrVarying:
        int source, interpolation, width, vertex_register, value, ddx, ddy

    ctypedef struct PrBuiltins:
        float model[16]
        float view[16]
        float projection[16]
        float model_view[16]
        float mvp[16]
        float normal_matrix[9]
        float world_normal_matrix[9]
        float camera_position[3]

    ctypedef struct PrStage:
        const void* program
        int register_count, uses_draw, output

    ctypedef struct PrShader:
        PrStage vertex, fragment, position
        const float* uniforms
        const PrTexture* const* textures
        int attribute_count
        int attribute_registers[PR_MAX_ATTRIBUTES]
        int attribute_widths[PR_MAX_ATTRIBUTES]
        unsigned position_inputs
        int varying_count
        PrVarying varyings[PR_MAX_VARYINGS]
        int world_normal, coord, discard, glass
        PrStage cutout, named
        int cutout_varying_count
        int named_registers[PR_MAX_NAMED_OUTPUTS]
        int named_widths[PR_MAX_NAMED_OUTPUTS]
        int alpha_mode, side, depth_test, depth_write, wireframe, casts_shadows
        int clip_plane_count
        const double* clip_planes

    ctypedef struct PrBinding:
        const PrShader* shader
        const PrBuiltins* builtins
        const PrLighting* lighting
        const PrBackdrop* backdrop
