from libc.stdint cimport int32_t, int64_t

from pyraster._native.cluster cimport PrVertex
from pyraster._native.operations cimport PrRasterArguments
from pyraster.raster.clip cimport Polygon

cdef enum:  # a depth key is 1 - z / w here, which keeps its precision near the far plane
    FAR_KEY = 0
    NEAR_KEY = 2


cdef struct Images:  # some neighbouring images of a batch
    PrRasterArguments args  # of these images alone
    const PrVertex* vertices  # projected
    size_t vertex_stride  # from one image's to the next's; 0 if they are shared
    const int32_t* ranges  # each image's first triangle and count
    int count, columns, rows  # the last two count tiles


cdef struct TriangleBins:
    const int32_t* triangles  # by image and tile. A tile's are in falling order, so that the first wins a tie of depth
    const int64_t* starts  # of each tile's triangles, and then the total


cdef object bin_triangles(const Images* images, TriangleBins* bins, int threads)
cdef bint clip_triangle(const Images* images, int image, int triangle, Polygon* out) noexcept nogil
