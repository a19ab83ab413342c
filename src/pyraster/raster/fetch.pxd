from pyraster._native.cluster cimport PrCluster
from pyraster._native.interpolation cimport PrFetch
from pyraster._native.shader cimport PrVarying
from pyraster.raster.state cimport Draw, Pass, Worker


cdef struct ProjectedCluster:  # the cluster that was projected last
    const Draw* draw
    int index
    const PrCluster* cluster
    const float* registers  # of its vertex shader, or NULL
    float table[4 * 128]  # scratch


cdef void choose_fetch(
    const Pass* p, const Worker* worker, ProjectedCluster* projected, const PrVarying* varying, PrFetch* fetch,
) noexcept nogil
