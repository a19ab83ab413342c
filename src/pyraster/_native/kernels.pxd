from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t

from pyraster._native.accumulation cimport (
    PrBatch, PrCanvas, PrFeed, PrFilm, PrQueues, PrRecords, PrUnprojection, PrVisible, PrWindow,
)
from pyraster._native.cluster cimport PrCluster, PrClusterBounds, PrFootprints, PrFrustum, PrVertex
from pyraster._native.flat_layers cimport PrSheet
from pyraster._native.lighting cimport PrEnvironment, PrLighting, PrTexture
from pyraster._native.partition cimport PrMesh, PrPartition
from pyraster._native.shader cimport PrBinding, PrStage, PrVarying
from pyraster._native.tile cimport PrCell, PrLeftovers, PrPaint, PrSmallTriangles, PrTile, PrTriangle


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
        int (*clear_to_large)(PrTile*, const PrPaint*, const PrTriangle*, int) noexcept nogil
        float (*farthest_key)(const PrTile*, const int*, float) noexcept nogil
        void (*set_up)(
            const PrTile*, const PrPaint*, const PrCluster*, const PrVertex*, const int32_t*, unsigned, int,
            PrSmallTriangles*, PrLeftovers*,
        ) noexcept nogil
        void (*raster_small)(PrTile*, const PrPaint*, const PrSmallTriangles*) noexcept nogil
        void (*raster_large)(PrTile*, const PrPaint*, const PrTriangle*, int) noexcept nogil
        int (*is_in_order)(const PrTile*, uint8_t*) noexcept nogil
        size_t (*count_layers)(const PrTile*, size_t*, uint32_t*) noexcept nogil
        void (*insert_fragments)(
            const PrTile*, size_t, size_t, const size_t*, PrCell*, float*, uint32_t*, uint8_t*,
        ) noexcept nogil
        void (*close_layers)(const PrTile*, const size_t*, const uint32_t*, PrCell*, int*) noexcept nogil
        void (*queue_layer)(
            const PrTile*, const PrCanvas*, const PrCell*, const size_t*, int, const uint16_t*, int, PrQueues*,
        ) noexcept nogil
        void (*queue_opaque)(const PrTile*, const PrCanvas*, PrQueues*) noexcept nogil
        void (*queue_surface)(const PrCell*, int, PrQueues*) noexcept nogil
        int (*next_in_order)(const PrTile*, const PrCanvas*, size_t*, PrBatch*) noexcept nogil
        void (*list_seen)(const PrCluster*, uint8_t*, uint32_t*, uint32_t, int, PrVisible*) noexcept nogil
        int (*triangle_planes)(const PrTile*, const PrVertex*, int, int, PrVisible*, float*, int) noexcept nogil
        void (*write_varying)(const PrCluster*, const PrFeed*, int, const PrVisible*, float*, int, int) noexcept nogil
        int (*is_constant)(const float*, const PrVarying*, int) noexcept nogil
        void (*interpolate)(
            const PrTile*, const PrBatch*, const PrRecords*, const PrVarying*, int, float*,
        ) noexcept nogil
        void (*write_coord)(const PrTile*, const PrBatch*, int, int, const float*, float*) noexcept nogil
        void (*clear_canvas)(const PrTile*, PrCanvas*) noexcept nogil
        void (*blend)(const PrTile*, const PrBatch*, const float*, const float*, int, float, PrCanvas*) noexcept nogil
        void (*view_rays)(const PrTile*, const PrUnprojection*, int, int, float*) noexcept nogil
        void (*blend_backdrop)(const PrTile*, const float*, int, int, PrCanvas*) noexcept nogil
        void (*develop_batch)(const PrBatch*, const float*, const PrFilm*, const PrWindow*) noexcept nogil
        void (*develop_canvas)(
            const PrTile*, const PrCanvas*, const PrFilm*, int, const PrWindow*, const PrWindow*,
        ) noexcept nogil
        uint32_t (*encode_color)(const float*) noexcept nogil
        void (*fill_window)(const PrWindow*, int, int, const void*) noexcept nogil
        void (*copy_window)(const PrWindow*, const PrWindow*, int, int, int) noexcept nogil
        void (*write_depth)(const PrTile*, const PrCell*, int, const PrUnprojection*, const PrWindow*) noexcept nogil
        void (*write_position)(const PrTile*, const PrCell*, int, const PrUnprojection*, const PrWindow*) noexcept nogil
        void (*write_ids)(
            const PrTile*, const PrCell*, int, const int32_t*, const uint32_t* const*, const PrWindow*,
        ) noexcept nogil
        void (*write_attribute)(const PrBatch*, const float*, int, const PrWindow*) noexcept nogil
        int (*order_sheets)(const PrTile*, int, PrSheet*, int, const PrSheet**) noexcept nogil
        void (*blend_sheets)(const PrSheet* const*, int, PrCanvas*) noexcept nogil
        void (*bind_stage)(const PrStage*, const PrBinding*, float*) noexcept nogil
        void (*run_stage)(const PrStage*, const PrBinding*, float*, int) noexcept nogil
        float (*evaluate)(int, float, float, float) noexcept nogil
        void (*fill_texture)(const PrTexture*, const void*, int, int, const int16_t*) noexcept nogil
        void (*sample)(const PrTexture*, const float*, const float*, const float*, float*, int) noexcept nogil
        void (*sample_level)(const PrTexture*, const float*, const float*, float*, int) noexcept nogil
        void (*light_diffuse)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*light_phong)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*light_standard)(const PrLighting*, const float* const*, float*, int) noexcept nogil
        void (*look_around)(const PrEnvironment*, const float*, float*, int) noexcept nogil
        void (*blur_reflections)(const float*, int, const float*, int, float, float*) noexcept nogil
