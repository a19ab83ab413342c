from libc.stdint cimport int64_t

from pyraster._native.buffer cimport PrBuffer
from pyraster._native.cluster cimport PrCluster, PrClusterBounds
from pyraster._native.partition cimport PrPartition


cdef struct Attribute:
    const float* values  # NULL if absent
    int width


cdef struct MeshData:
    const PrCluster* clusters
    const PrClusterBounds* bounds  # one for each eight clusters
    PrClusterBounds whole  # in lane 0
    int64_t cluster_count, primitive_count
    int corners
    double origin[3]  # what the clusters' positions are measured from
    Attribute normals, tangents, uvs, uvs2, colors, face_colors


cdef class Layout:
    cdef PrPartition partition
    cdef int64_t vertex_count, primitive_count
    cdef int corners


cdef class Clusters:
    cdef MeshData data
    cdef PrBuffer positions, clusters, bounds
    cdef tuple owners
    cdef long long revision
    cdef int64_t vertex_count


cdef Attribute attribute_of(object rows, int64_t count) except *


cdef inline arrays_of(geometry):
    """A geometry's arrays as they are now. They never change: an update replaces them."""
    return geometry._arrays
