from pyraster._native.accumulation cimport PrFeed
from pyraster._native.cluster cimport PrCluster
from pyraster._native.shader cimport PrVarying
from pyraster.raster.state cimport Draw, Pass, Worker


cdef struct Supply:  # the cluster that was projected last
    const Draw* draw
    int index
    const PrCluster* cluster
    const float* registers  # of its vertex shader, or NULL
    float table[4 * 128]  # scratch


cdef void choose_feed(
    const Pass* p, const Worker* worker, Supply* supply, const PrVarying* varying, PrFeed* feed,
) noexcept nogil
