"""Where each varying's values at the vertices come from, and the matrices that carry them into the world."""

from libc.math cimport fabs
from libc.string cimport memcpy, memset

from pyraster._native.accumulation cimport (
    PR_FEED_ATTRIBUTE, PR_FEED_BARYCENTRIC, PR_FEED_CONSTANT, PR_FEED_DIRECTION, PR_FEED_FACE_NORMAL, PR_FEED_FACING,
    PR_FEED_POSITION, PR_FEED_TABLE,
)
from pyraster._native.shader cimport (
    PR_BATCH, PR_SOURCE_COLOR, PR_SOURCE_FACING, PR_SOURCE_NORMAL, PR_SOURCE_POSITION, PR_SOURCE_TANGENT, PR_SOURCE_UV,
    PR_SOURCE_UV2, PR_SOURCE_VERTEX,
)
from pyraster.geometry.clusters cimport Attribute, MeshData
from pyraster.raster.vertex cimport homogeneous_of
from pyraster.raster.viewpoint cimport eye_relative


cdef void turn_as_tangents(PrFeed* feed, const double* model) noexcept nogil:
    """Scaled so that float32 can square what it gives."""
    cdef double size = 1e-300
    cdef int i
    for i in range(9):
        size += fabs(model[i // 3 * 4 + i % 3])
    for i in range(9):
        feed.matrix[i % 3 * 4 + i // 3] = model[i // 3 * 4 + i % 3] * (3 / size)


cdef inline void turn_as_normals(PrFeed* feed, const Draw* draw) noexcept nogil:
    cdef int column
    for column in range(3):
        memcpy(&feed.matrix[4 * column], &draw.turn[3 * column], 3 * sizeof(float))


cdef inline void from_rows(PrFeed* feed, int kind, Attribute rows) noexcept nogil:
    if rows.values:
        feed.kind, feed.values, feed.width = kind, rows.values, rows.width


cdef void from_registers(const Pass* p, Supply* supply, int first, int width, PrFeed* feed) noexcept nogil:
    p.kernels.tabulate(supply.registers + first * PR_BATCH, width, supply.cluster.vertex_count, supply.table)
    feed.kind, feed.values = PR_FEED_TABLE, supply.table


cdef void unproject_vertices(const Pass* p, const Worker* worker, Supply* supply) noexcept nogil:
    cdef const double* m = &p.view.back.to_world[0]
    cdef double[4] h, point
    cdef int vertex, i
    for vertex in range(supply.cluster.vertex_count):
        homogeneous_of(worker, supply.draw, supply.cluster, vertex, h)
        for i in range(4):
            point[i] = m[4 * i] * h[0] + m[4 * i + 1] * h[1] + m[4 * i + 2] * h[2] + m[4 * i + 3] * h[3]
        for i in range(4):
            supply.table[4 * vertex + i] = point[i] / point[3]


cdef void feed_normal(const Pass* p, const Worker* worker, Supply* supply, PrFeed* feed) noexcept nogil:
    cdef const MeshData* mesh = supply.draw.part.mesh
    cdef int i
    shader = supply.draw.part.shader
    feed.flips = True
    if shader.world_normal >= 0:
        from_registers(p, supply, shader.world_normal, 3, feed)
    elif mesh.normals.values and not shader.vertex.program:
        from_rows(feed, PR_FEED_DIRECTION, mesh.normals)
        turn_as_normals(feed, supply.draw)
    elif mesh.corners != 3:
        for i in range(3):
            feed.matrix[i] = -p.view.back.forward[i]
    elif shader.position.program:
        unproject_vertices(p, worker, supply)
        feed.kind, feed.values = PR_FEED_FACE_NORMAL, supply.table
        feed.matrix[0] = feed.matrix[5] = feed.matrix[10] = -1 if supply.draw.mirrored != p.view.mirrored else 1
    else:
        feed.kind = PR_FEED_FACE_NORMAL
        turn_as_normals(feed, supply.draw)


cdef void choose_feed(
    const Pass* p, const Worker* worker, Supply* supply, const PrVarying* varying, PrFeed* feed,
) noexcept nogil:
    cdef const MeshData* mesh = supply.draw.part.mesh
    cdef double[12] model
    cdef int i, source = varying.source
    memset(feed, 0, sizeof(PrFeed))
    feed.kind, feed.interpolation = PR_FEED_CONSTANT, varying.interpolation
    if source == PR_SOURCE_NORMAL:
        feed_normal(p, worker, supply, feed)
    elif source == PR_SOURCE_POSITION:
        eye_relative(p, p.scene.items + supply.index, model)
        feed.kind = PR_FEED_POSITION
        for i in range(12):
            feed.matrix[i % 4 * 4 + i // 4] = model[i]
    elif source == PR_SOURCE_TANGENT:
        from_rows(feed, PR_FEED_DIRECTION, mesh.tangents)
        turn_as_tangents(feed, p.scene.items[supply.index].m)
        feed.flips, feed.matrix[15] = True, -1 if supply.draw.mirrored != p.view.mirrored else 1
    elif source == PR_SOURCE_UV or source == PR_SOURCE_UV2:
        from_rows(feed, PR_FEED_ATTRIBUTE, mesh.uvs if source == PR_SOURCE_UV else mesh.uvs2)
    elif source == PR_SOURCE_COLOR:
        feed.kind, feed.values, feed.width = PR_FEED_ATTRIBUTE, mesh.colors.values, mesh.colors.width
        feed.face_values, feed.face_width = mesh.face_colors.values, mesh.face_colors.width
    elif source == PR_SOURCE_VERTEX:
        from_registers(p, supply, varying.vertex_register, varying.width, feed)
    else:
        feed.kind = PR_FEED_FACING if source == PR_SOURCE_FACING else PR_FEED_BARYCENTRIC
