from pyraster._native.cluster cimport PrCluster
from pyraster._native.interpolation cimport PrCornerSource
from pyraster._native.shader cimport PrStage
from pyraster.raster.state cimport BoundStage, Draw, Pass, Worker


cdef float* bind(const Pass* p, BoundStage* bound, const PrStage* stage, const Draw* draw, int index) noexcept nogil
cdef bint project(const Pass* p, Worker* worker, const Draw* draw, int index, const PrCluster* cluster) noexcept nogil
cdef float* run_vertex_shader(
    const Pass* p, Worker* worker, const PrStage* stage, const Draw* draw, int index, const PrCluster* cluster,
) noexcept nogil
cdef bint project_outputs(const Pass* p, Worker* worker, const float* clip, const PrCluster* cluster) noexcept nogil
cdef void homogeneous_of(
    const Worker* worker, const Draw* draw, const PrCluster* cluster, int vertex, double* out,
) noexcept nogil
cdef void find_corner_source(
    const Worker* worker, const Draw* draw, const PrCluster* cluster, PrCornerSource* out,
) noexcept nogil


cdef inline int corner_of(const PrCluster* cluster, int primitive, int corner) noexcept nogil:
    return cluster.corners[4 * primitive + corner]
