"""A geometry as the pipeline reads it: clusters of neighbouring primitives, each with its bounds."""

cimport numpy as cnp
from libc.math cimport fabs, fmax, fmin
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.partition cimport PrMesh, PrSpan
from pyraster._native.runtime cimport kernels, parallel_for
from pyraster.geometry.origin cimport choose_origin

import warnings

from pyraster.errors import PyrasterWarning

from pyraster._native.revisions import next_revision

cnp.import_array()

cdef enum:
    CLUSTERS_A_TASK = 256  # a multiple of 8, so that no two tasks share a PrClusterBounds


cdef const void* rows_of(cnp.ndarray rows, int kind, int64_t count, int narrowest, int widest) except NULL:
    if rows is None or not (
        cnp.PyArray_TYPE(rows) == kind and cnp.PyArray_ISCARRAY_RO(rows) and rows.ndim == 2
        and rows.shape[0] == count and narrowest <= rows.shape[1] <= widest
    ):
        raise ValueError("a geometry's arrays were changed in place: call update() instead")
    return cnp.PyArray_DATA(rows)


cdef Attribute attribute_of(object rows, int64_t count) except *:
    if rows is None:
        return Attribute(NULL, 0)
    return Attribute(<const float*>rows_of(rows, cnp.NPY_FLOAT32, count, 1, 4), (<cnp.ndarray>rows).shape[1])


cdef PrMesh mesh_of(cnp.ndarray positions, int64_t count) except *:
    cdef bint is_double = positions is not None and cnp.PyArray_TYPE(positions) == cnp.NPY_FLOAT64
    cdef int kind = cnp.NPY_FLOAT64 if is_double else cnp.NPY_FLOAT32
    return PrMesh(rows_of(positions, kind, count, 3, 3), NULL, count, 0, is_double, 0)


cdef class Layout:
    """Which primitives and vertices are in each cluster. It stays valid when the vertices move."""

    def __cinit__(self, cnp.ndarray positions not None, cnp.ndarray indices not None, bint ordered, int threads):
        cdef PrMesh mesh = mesh_of(positions, len(positions))
        cdef bint done
        mesh.indices = <const uint32_t*>rows_of(indices, cnp.NPY_UINT32, len(indices), 1, 3)
        mesh.primitive_count, mesh.corners = indices.shape[0], indices.shape[1]
        self.vertex_count, self.primitive_count, self.corners = mesh.vertex_count, mesh.primitive_count, mesh.corners
        with nogil:
            done = kernels().partition(&mesh, ordered, threads, &self.partition)
        if not done:
            raise MemoryError(f"no memory to prepare a geometry of {mesh.primitive_count:,} primitives")

    @property
    def nbytes(self):
        cdef const PrPartition* p = &self.partition
        return p.spans.capacity + p.vertices.capacity + p.corners.capacity + p.rows.capacity

    def __dealloc__(self):
        pr_release(&self.partition.spans)
        pr_release(&self.partition.vertices)
        pr_release(&self.partition.corners)
        pr_release(&self.partition.rows)


cdef struct Filling:
    PrMesh mesh
    const PrPartition* partition
    const MeshData* data
    float* positions


cdef void fill_clusters(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Filling* filling = <Filling*>context
    cdef const PrPartition* partition = filling.partition
    cdef const PrSpan* span
    cdef PrCluster* cluster
    cdef PrCluster measured
    cdef float* positions
    cdef int64_t i
    for i in range(task * CLUSTERS_A_TASK, min((task + 1) * CLUSTERS_A_TASK, partition.count)):
        span, cluster = <PrSpan*>partition.spans.data + i, <PrCluster*>filling.data.clusters + i
        positions = filling.positions + 3 * span.first_vertex
        cluster[0] = PrCluster(
            positions, <uint8_t*>partition.corners.data + 32 * span.first_group,
            <uint32_t*>partition.vertices.data + span.first_vertex, <uint32_t*>partition.rows.data + span.first_row,
            span.vertex_count, span.primitive_count,
        )
        kernels().gather_positions(&filling.mesh, filling.data.origin, cluster.vertices, span.vertex_count, positions)
        measured = cluster[0]
        if filling.mesh.corners < 3:  # points and lines have no normal cone, so only their vertices need be read
            measured.primitive_count = min(measured.primitive_count, 8)
        kernels().measure_cluster(&measured, <PrClusterBounds*>filling.data.bounds + i // 8, i % 8)


cdef void measure_whole(MeshData* data) noexcept nogil:
    cdef const PrClusterBounds* bounds
    cdef double low, high
    cdef int64_t i
    cdef int axis
    for axis in range(3):
        low, high = 1e300, -1e300
        for i in range(data.cluster_count):
            bounds = data.bounds + i // 8
            low = min(low, <double>bounds.centre[axis][i % 8] - bounds.extent[axis][i % 8])
            high = max(high, <double>bounds.centre[axis][i % 8] + bounds.extent[axis][i % 8])
        data.whole.centre[axis][0] = (low + high) / 2
        data.whole.extent[axis][0] = fmax((high - low) / 2, 0) + 1e-6 * fmin(fabs(low) + fabs(high), 1e38)


cdef class Clusters:
    """A layout with one set of the vertices' values."""

    def __cinit__(self, Layout layout not None, dict values not None, int threads):
        cdef MeshData* data = &self.data
        cdef int64_t count = layout.partition.count, vertices = layout.vertex_count
        values, self.revision = dict(values), next_revision()
        self.owners, self.vertex_count = (layout, values), vertices
        data.normals = attribute_of(values.get("normals"), vertices)
        data.tangents = attribute_of(values.get("tangents"), vertices)
        data.uvs, data.uvs2 = attribute_of(values.get("uvs"), vertices), attribute_of(values.get("uvs2"), vertices)
        data.colors = attribute_of(values.get("colors"), vertices)
        data.face_colors = attribute_of(values.get("face_colors"), layout.primitive_count)
        if data.normals.width not in (0, 3) or data.tangents.width not in (0, 4):
            raise ValueError("a geometry's arrays were changed in place: call update() instead")

        cdef size_t bounds_size = (count + 7) // 8 * sizeof(PrClusterBounds)
        cdef Filling filling = Filling(mesh_of(values["positions"], vertices), &layout.partition, data, NULL)
        filling.positions = <float*>pr_reserve(&self.positions, 3 * layout.partition.vertex_slots * sizeof(float))
        data.clusters = <PrCluster*>pr_reserve(&self.clusters, count * sizeof(PrCluster))
        data.bounds = <PrClusterBounds*>pr_reserve(&self.bounds, bounds_size)
        if not filling.positions or not data.clusters or not data.bounds:
            raise MemoryError(f"no memory to prepare a geometry of {layout.primitive_count:,} primitives")
        data.cluster_count, data.primitive_count, data.corners = count, layout.primitive_count, layout.corners
        filling.mesh.indices = <const uint32_t*>rows_of(
            values["indices"], cnp.NPY_UINT32, layout.primitive_count, layout.corners, layout.corners,
        )
        filling.mesh.primitive_count, filling.mesh.corners = layout.primitive_count, layout.corners
        cdef double blurred_at
        with nogil:
            memset(self.bounds.data, 0, bounds_size)
            blurred_at = choose_origin(&filling.mesh, data.origin)
            parallel_for((count + CLUSTERS_A_TASK - 1) // CLUSTERS_A_TASK, threads, fill_clusters, &filling)
            measure_whole(data)
        if blurred_at:
            warnings.warn(
                f"a geometry has small patches about {blurred_at:.0e} apart, and float32 cannot hold the detail of "
                "them all, so some are drawn coarsely: give each patch a geometry and a node of its own",
                PyrasterWarning,
            )

    @property
    def nbytes(self):
        return self.positions.capacity + self.clusters.capacity + self.bounds.capacity

    def __dealloc__(self):
        pr_release(&self.positions)
        pr_release(&self.clusters)
        pr_release(&self.bounds)
