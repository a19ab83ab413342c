from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.backdrop cimport PrBackdrop, PrPyramid
from pyraster._native.cluster cimport PrCluster, PrClusterBounds, PrFootprints, PrFrustum, PrUnprojection, PrVertex
from pyraster._native.flat_layers cimport PrFlatLayer
from pyraster._native.fragment_filter cimport PrFragmentFilter, PrLineTest
from pyraster._native.interpolation cimport PrCornerSource, PrFetch, PrRecords, PrVisible
from pyraster._native.lighting cimport PrChannel, PrEnvironment, PrLighting, PrTexture
from pyraster._native.occlusion cimport PrOcclusion, PrSurvey
from pyraster._native.operations cimport PrAttributeArguments, PrLevelPair, PrLookupArguments, PrRasterArguments
from pyraster._native.output cimport PrRegion, PrScreenPass, PrToneSettings
from pyraster._native.packet cimport PrCutoutTest, PrPacket, PrQueues
from pyraster._native.partition cimport PrMesh, PrPartition
from pyraster._native.shader cimport PrBinding, PrStage, PrVarying
from pyraster._native.tile cimport (
    PrDeferred, PrRasterState, PrSamples, PrSmallTriangles, PrTile, PrTriangle, PrTriangleArrays,
)


cdef extern from "kernels.h" nogil:
    ctypedef struct PrKernels:
        const char* name
        void (*mesh_box)(const PrMesh*, double*) noexcept nogil
        int (*partition)(const PrMesh*, int, int, PrPartition*) noexcept nogil
        void (*gather_positions)(const PrMesh*, const double*, const uint32_t*, int, float*) noexcept nogil
        void (*measure_cluster)(const PrCluster*, PrClusterBounds*, int) noexcept nogil
        unsigned (*cull_first)(
            const PrClusterBounds*, const float*, const PrFrustum*, float, PrFootprints*,
        ) noexcept nogil
        unsigned (*cull_clusters)(
            const PrClusterBounds*, const float*, const float*, const PrFrustum*, float, PrFootprints*,
        ) noexcept nogil
        int (*project_vertices)(
            const PrCluster*, const float*, float, const int32_t*, PrVertex*, int32_t*,
        ) noexcept nogil
        int (*project_shaded)(
            const float*, int, const PrFrustum*, const int32_t*, float*, PrVertex*, int32_t*,
        ) noexcept nogil
        void (*load_positions)(const PrCluster*, const double*, int, float*) noexcept nogil
        void (*load_attribute)(const PrCluster*, const float*, int, int, int, float*) noexcept nogil
        void (*tabulate)(const float*, int, int, float*) noexcept nogil
        void (*measure_groups)(const PrCluster*, const PrVertex*, PrFootprints*) noexcept nogil
        void (*clear_tile)(PrTile*) noexcept nogil
        int (*clear_to_large)(PrTile*, const PrRasterState*, const PrTriangle*, int) noexcept nogil
        float (*farthest_key)(const PrTile*, const int*, float) noexcept nogil
        void (*set_up)(
            const PrTile*, const PrRasterState*, const PrCluster*, const PrVertex*, const int32_t*, unsigned, int,
            PrSmallTriangles*, PrDeferred*,
        ) noexcept nogil
        void (*raster_small)(PrTile*, const PrRasterState*, const PrSmallTriangles*) noexcept nogil
        void (*raster_large)(PrTile*, const PrRasterState*, const PrTriangle*, int) noexcept nogil
        void (*raster_thin)(PrTile*, const PrRasterState*, const PrTriangleArrays*, int) noexcept nogil
        void (*raster_through_lens)(PrTile*, const PrRasterState*, const PrTriangleArrays*, int) noexcept nogil
        void (*filter_fragments)(PrTile*, size_t, const PrFragmentFilter*) noexcept nogil
        void (*keep_fragments)(PrTile*, size_t) noexcept nogil
        void (*merge_lines)(PrTile*, PrSamples*, const PrLineTest*) noexcept nogil
        void (*fragments_of)(PrTile*, PrSamples*) noexcept nogil
        int (*raster_points)(PrTile*, const PrRasterState*, const PrCluster*, const PrVertex*, unsigned) noexcept nogil
        int (*is_in_order)(const PrTile*, uint8_t*) noexcept nogil
        size_t (*count_layers)(const PrTile*, size_t*, uint32_t*) noexcept nogil
        void (*insert_fragments)(
            const PrTile*, size_t, size_t, const size_t*, PrSamples*, float*, uint32_t*, uint8_t*,
        ) noexcept nogil
        void (*close_layers)(const PrTile*, int, const size_t*, uint32_t*, PrSamples*, float*, int*) noexcept nogil
        void (*queue_layer)(
            const PrTile*, const PrAccumulation*, const PrSamples*, const size_t*, int, const uint16_t*, int, PrQueues*,
        ) noexcept nogil
        void (*queue_opaque)(const PrTile*, const PrAccumulation*, PrQueues*) noexcept nogil
        void (*queue_surface)(const PrSamples*, int, PrQueues*) noexcept nogil
        int (*next_in_order)(const PrTile*, const PrAccumulation*, size_t*, PrPacket*) noexcept nogil
        void (*begin_cutouts)(const PrTile*, PrCutoutTest*, uint8_t*) noexcept nogil
        int (*next_cutouts)(const PrTile*, PrCutoutTest*, PrPacket*) noexcept nogil
        void (*keep_cutouts)(PrTile*, const PrCutoutTest*, const PrPacket*, const float*) noexcept nogil
        void (*erase_cutouts)(PrTile*, const PrCutoutTest*, const PrPacket*, const float*) noexcept nogil
        int (*peel_glass)(PrTile*, const uint8_t*, int, float*) noexcept nogil
        void (*note_depths)(const PrTile*, int, int, const PrBackdrop*) noexcept nogil
        void (*halve_pyramid)(const PrPyramid*, int, int, int, int) noexcept nogil
        void (*list_seen)(const PrCluster*, uint8_t*, uint32_t*, uint32_t, int, PrVisible*) noexcept nogil
        int (*triangle_planes)(const PrTile*, const PrVertex*, int, int, PrVisible*, float*, int) noexcept nogil
        void (*rebase)(const PrTile*, const PrCornerSource*, PrVisible*, float*, int) noexcept nogil
        void (*write_varying)(const PrCluster*, const PrFetch*, int, const PrVisible*, float*, int, int) noexcept nogil
        int (*is_constant)(const float*, const PrVarying*, int) noexcept nogil
        void (*interpolate)(
            const PrTile*, const PrPacket*, const PrRecords*, const PrVarying*, int, float*,
        ) noexcept nogil
        void (*write_coord)(const PrPacket*, int, int, int, const float*, float*) noexcept nogil
        void (*clear_accumulation)(const PrTile*, PrAccumulation*) noexcept nogil
        void (*blend)(
            const PrTile*, const PrPacket*, const float*, const float*, int, float, PrAccumulation*,
        ) noexcept nogil
        void (*note_glass)(
            const PrTile*, const PrPacket*, const float*, const float*, const float*, int, PrAccumulation*,
        ) noexcept nogil
        void (*open_glass)(const PrTile*, PrAccumulation*) noexcept nogil
        void (*view_rays)(const PrTile*, const PrUnprojection*, int, int, float*) noexcept nogil
        void (*blend_skybox)(const PrTile*, const float*, int, int, PrAccumulation*) noexcept nogil
        void (*encode_packet)(const PrPacket*, const float*, const PrToneSettings*, const PrRegion*) noexcept nogil
        void (*encode_accumulation)(
            const PrTile*, const PrAccumulation*, const PrToneSettings*, int, const PrRegion*, const PrRegion*,
        ) noexcept nogil
        uint32_t (*encode_color)(const float*) noexcept nogil
        void (*fill_region)(const PrRegion*, int, int, const void*) noexcept nogil
        void (*copy_region)(const PrRegion*, const PrRegion*, int, int, int) noexcept nogil
        void (*write_points)(
            const PrTile*, const PrSamples*, int, const PrUnprojection*, int, const PrRegion*,
        ) noexcept nogil
        void (*write_ids)(
            const PrTile*, const PrSamples*, int, const int32_t*, const uint32_t* const*, const PrRegion*,
        ) noexcept nogil
        void (*write_attribute)(const PrPacket*, const float*, int, const PrRegion*) noexcept nogil
        void (*write_values)(const PrPacket*, const float*, int, const PrRegion*) noexcept nogil
        void (*screen_pass)(int, const PrScreenPass*, int) noexcept nogil
        int (*order_flat_layers)(const PrTile*, int, PrFlatLayer*, int, const PrFlatLayer**) noexcept nogil
        void (*blend_flat_layers)(const PrFlatLayer* const*, int, PrAccumulation*) noexcept nogil
        void (*bind_stage)(const PrStage*, const PrBinding*, float*) noexcept nogil
        void (*run_stage)(const PrStage*, const PrBinding*, float*, int) noexcept nogil
        float (*evaluate)(int, float, float, float) noexcept nogil
        void (*decode_texels)(const PrTexture*, const PrChannel*, int, int) noexcept nogil
        void (*halve_texels)(const PrTexture*, int, int, int) noexcept nogil
        void (*add_borders)(const PrTexture*, int, int, int) noexcept nogil
        void (*sample)(const PrTexture*, const float*, const float*, const float*, float*, int) noexcept nogil
        void (*sample_level)(const PrTexture*, const float*, const float*, float*, int) noexcept nogil
        void (*light_diffuse)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*light_phong)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*light_standard)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*test_survey)(const PrOcclusion*, const PrLighting*, int) noexcept nogil
        void (*smooth_survey)(const PrSurvey*, int, int) noexcept nogil
        void (*finish_survey)(const PrSurvey*, int, int) noexcept nogil
        void (*sample_panorama)(const PrEnvironment*, const float*, float*, int) noexcept nogil
        void (*blur_reflections)(const float*, int, const float*, int, float, float*) noexcept nogil
        int (*box_triangles)(const PrRasterArguments*, const PrVertex*, int, int, int32_t*, int32_t*) noexcept nogil
        void (*write_rast)(const PrRasterArguments*, size_t, const PrTile*, int, int, const int32_t*) noexcept nogil
        int (*rasterize_backward)(const PrRasterArguments*, size_t, size_t, int, float*) noexcept nogil
        int (*interpolate_attributes)(const PrAttributeArguments*, size_t, size_t, int) noexcept nogil
        int (*interpolate_backward)(const PrAttributeArguments*, size_t, size_t, int, float*) noexcept nogil
        void (*look_up)(const PrLookupArguments*, int, size_t, int) noexcept nogil
        void (*look_up_backward)(const PrLookupArguments*, int, size_t, int, uint32_t*) noexcept nogil
        void (*add_texel_gradients)(
            const PrLookupArguments*, int, size_t, int, const uint32_t*, uint32_t,
        ) noexcept nogil
        void (*halve_level)(const PrLevelPair*, size_t, int) noexcept nogil
        void (*halve_level_backward)(const PrLevelPair*, size_t, int) noexcept nogil
