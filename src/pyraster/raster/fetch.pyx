"""Part of the interpolation stage: finds where each varying's values at the vertices come from.

Takes a draw and a varying. Hands interpolate.pyx the array to read, and the matrix that carries it into the world.
"""

from libc.math cimport fabs
from libc.string cimport memcpy, memset

from pyraster._native.interpolation cimport (
    PR_FETCH_ATTRIBUTE, PR_FETCH_BARYCENTRIC, PR_FETCH_CONSTANT, PR_FETCH_DIRECTION, PR_FETCH_FACE_NORMAL,
    PR_FETCH_FACING, PR_FETCH_POSITION, PR_FETCH_TABLE,
)
from pyraster._native.shader cimport (
    PR_PACKET, PR_SOURCE_COLOR, PR_SOURCE_FACING, PR_SOURCE_NORMAL, PR_SOURCE_POSITION, PR_SOURCE_SCALAR,
    PR_SOURCE_TANGENT, PR_SOURCE_UV, PR_SOURCE_UV2, PR_SOURCE_VERTEX,
)
from pyraster.geometry.clusters cimport Attribute, MeshData
from pyraster.raster.vertex cimport homogeneous_of
from pyraster.raster.viewpoint cimport eye_relative, row_times


cdef void turn_as_tangents(PrFetch* fetch, const double* model) noexcept nogil:
    """Sets the matrix for tangents, scaled to about unit size so that normalising them cannot overflow float32."""
    cdef double size = 1e-300
    cdef int i
    for i in range(9):
        size += fabs(model[i // 3 * 4 + i % 3])
    for i in range(9):
        fetch.matrix[i % 3 * 4 + i // 3] = model[i // 3 * 4 + i % 3] * (3 / size)


cdef inline void turn_as_normals(PrFetch* fetch, const Draw* draw) noexcept nogil:
    cdef int column
    for column in range(3):
        memcpy(&fetch.matrix[4 * column], &draw.normal_matrix[3 * column], 3 * sizeof(float))


cdef inline void from_rows(PrFetch* fetch, int kind, Attribute rows) noexcept nogil:
    if rows.values:
        fetch.kind, fetch.values, fetch.width = kind, rows.values, rows.width


cdef void from_registers(
    const Pass* p, ProjectedCluster* projected, int first, int width, PrFetch* fetch,
) noexcept nogil:
    p.kernels.tabulate(projected.registers + first * PR_PACKET, width, projected.cluster.vertex_count, projected.table)
    fetch.kind, fetch.values = PR_FETCH_TABLE, projected.table


cdef void unproject_vertices(const Pass* p, const Worker* worker, ProjectedCluster* projected) noexcept nogil:
    cdef const double* m = &p.view.unprojection.to_world[0]
    cdef double[4] h, point
    cdef int vertex, i
    for vertex in range(projected.cluster.vertex_count):
        homogeneous_of(worker, projected.draw, projected.cluster, vertex, h)
        for i in range(4):
            point[i] = m[4 * i] * h[0] + m[4 * i + 1] * h[1] + m[4 * i + 2] * h[2] + m[4 * i + 3] * h[3]
        for i in range(4):
            projected.table[4 * vertex + i] = point[i] / point[3]


cdef void place_vertices(const double* model, ProjectedCluster* projected, PrFetch* fetch) noexcept nogil:
    """Their eye-relative positions, worked out in float64."""
    cdef const float* position
    cdef float[3] point
    cdef int vertex, i
    for vertex in range(projected.cluster.vertex_count):
        position = projected.cluster.positions + vertex // 8 * 24 + vertex % 8
        point[0], point[1], point[2] = position[0], position[8], position[16]
        for i in range(4):
            projected.table[4 * vertex + i] = row_times(model + 4 * i, point) if i < 3 else 0
    fetch.kind, fetch.values = PR_FETCH_TABLE, projected.table


cdef void scale_scalars(ProjectedCluster* projected, PrFetch* fetch) noexcept nogil:
    """In float64, because the limits may be close together and far from 0. Equal limits give 0, as in matplotlib."""
    part = projected.draw.part
    cdef double low = part.scalar_limits[0], span = part.scalar_limits[1] - low, share
    cdef int vertex
    memset(projected.table, 0, 4 * projected.cluster.vertex_count * sizeof(float))
    for vertex in range(projected.cluster.vertex_count if span and part.scalar.values else 0):
        share = (part.scalar.values[projected.cluster.vertices[vertex]] - low) / span
        projected.table[4 * vertex] = min(max(share, -1e30), 1e30)
    fetch.kind, fetch.values = PR_FETCH_TABLE, projected.table


cdef void fetch_normal(const Pass* p, const Worker* worker, ProjectedCluster* projected, PrFetch* fetch) noexcept nogil:
    cdef const MeshData* mesh = projected.draw.part.mesh
    cdef int i
    shader = projected.draw.part.shader
    fetch.flips = True
    if shader.world_normal >= 0:
        from_registers(p, projected, shader.world_normal, 3, fetch)
    elif mesh.normals.values and not shader.vertex.program:
        from_rows(fetch, PR_FETCH_DIRECTION, mesh.normals)
        turn_as_normals(fetch, projected.draw)
    elif mesh.corners != 3:
        for i in range(3):
            fetch.matrix[i] = p.view.rotation[8 + i]  # the camera's +Z
    elif shader.position.program:
        unproject_vertices(p, worker, projected)
        fetch.kind, fetch.values = PR_FETCH_FACE_NORMAL, projected.table
        fetch.matrix[0] = fetch.matrix[5] = fetch.matrix[10] = -1 if projected.draw.mirrored != p.view.mirrored else 1
    else:
        fetch.kind = PR_FETCH_FACE_NORMAL
        turn_as_normals(fetch, projected.draw)


cdef void choose_fetch(
    const Pass* p, const Worker* worker, ProjectedCluster* projected, const PrVarying* varying, PrFetch* fetch,
) noexcept nogil:
    cdef const MeshData* mesh = projected.draw.part.mesh
    cdef double[12] model
    cdef int i, source = varying.source
    memset(fetch, 0, sizeof(PrFetch))
    fetch.kind, fetch.interpolation = PR_FETCH_CONSTANT, varying.interpolation
    if source == PR_SOURCE_NORMAL:
        fetch_normal(p, worker, projected, fetch)
    elif source == PR_SOURCE_POSITION:
        eye_relative(p, p.scene.items + projected.index, model)
        fetch.kind = PR_FETCH_POSITION
        for i in range(12):
            fetch.matrix[i % 4 * 4 + i // 4] = model[i]
        if projected.draw.has_pivot:
            place_vertices(model, projected, fetch)
    elif source == PR_SOURCE_TANGENT:
        from_rows(fetch, PR_FETCH_DIRECTION, mesh.tangents)
        turn_as_tangents(fetch, p.scene.items[projected.index].m)
        fetch.flips, fetch.matrix[15] = True, -1 if projected.draw.mirrored != p.view.mirrored else 1
    elif source == PR_SOURCE_UV or source == PR_SOURCE_UV2:
        from_rows(fetch, PR_FETCH_ATTRIBUTE, mesh.uvs if source == PR_SOURCE_UV else mesh.uvs2)
    elif source == PR_SOURCE_COLOR:
        fetch.kind, fetch.values, fetch.width = PR_FETCH_ATTRIBUTE, mesh.colors.values, mesh.colors.width
        fetch.face_values, fetch.face_width = mesh.face_colors.values, mesh.face_colors.width
    elif source == PR_SOURCE_SCALAR:
        scale_scalars(projected, fetch)
    elif source == PR_SOURCE_VERTEX:
        from_registers(p, projected, varying.vertex_register, varying.width, fetch)
    else:
        fetch.kind = PR_FETCH_FACING if source == PR_SOURCE_FACING else PR_FETCH_BARYCENTRIC
