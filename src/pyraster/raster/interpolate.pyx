"""The interpolation stage: prepares perspective-correct varyings, only for the primitives that are visible.

shade.pyx and surface_outputs.pyx call it with the primitives that they found in a tile's samples and fragments. It
reads their vertex attributes as fetch.pyx describes, and hands back a record (csrc/shade/interpolation.h) for each.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_SUBPIXELS, PrCluster
from pyraster._native.interpolation cimport (
    PR_REBASED_SCALE, PR_RECORD_FLOATS, PrCornerSource, PrFetch, PrPlanes, PrVisible,
)
from pyraster._native.shader cimport PR_NOPERSPECTIVE, PR_PACKET, PR_SOURCE_BARYCENTRIC, PrShader
from pyraster._native.tile cimport PR_SHAPE_LINE, PR_SHAPE_TRIANGLE, PR_STYLE_SPHERE
from pyraster.geometry.clusters cimport Attribute, MeshData
from pyraster.raster.fetch cimport ProjectedCluster, choose_fetch
from pyraster.raster.state cimport NO_MEMORY, BinEntry, Draw, fail, prefetch
from pyraster.raster.vertex cimport corner_of, find_corner_source, project, project_outputs, run_vertex_shader


cdef extern from "shade/point_on_primitive.h" nogil:
    enum:
        PR_AT_CENTRES, PR_ON_PRIMITIVES, PR_ON_REBASED

    ctypedef struct PrRecordsHeader:
        int shading_points

    ctypedef struct PrWeightLimits:
        float origin[3]
        float scale

cdef enum:
    LARGE_MESH = 512  # clusters


cdef inline int vertex_of(const PrVisible* visible, int at, int corner) noexcept nogil:
    return visible.list[at] >> 8 * corner & 0xFF


cdef void note_depths(const Worker* worker, PrVisible* visible) noexcept nogil:
    cdef int i, corner
    for i in range(visible.count):
        for corner in range(0 if visible.rebased[i] else 3):
            visible.w[i][corner] = (
                worker.vertices[vertex_of(visible, i, 0)].inverse_w
                / worker.vertices[vertex_of(visible, i, corner)].inverse_w
            )


cdef inline bint is_multisampled(const Worker* worker) noexcept nogil:
    return worker.tile.pattern.color_samples > 1


cdef inline int record_stride(const Worker* worker, int varying_count) noexcept nogil:
    """In floats."""
    return PR_RECORD_FLOATS(varying_count) + (sizeof(PrWeightLimits) // sizeof(float) if is_multisampled(worker) else 0)


cdef void write_limits(
    const PrVisible* visible, int shape, PrRecordsHeader* header, float* records, int stride,
) noexcept nogil:
    """What the kernel needs to keep a multisampled pixel on its primitive (csrc/shade/point_on_primitive.h)."""
    cdef PrWeightLimits* limits
    cdef PrPlanes* planes
    cdef int i
    if header.shading_points == PR_AT_CENTRES:
        return
    for i in range(visible.count):
        planes, limits = <PrPlanes*>(records + i * stride), <PrWeightLimits*>(records + (i + 1) * stride) - 1
        if visible.rebased[i]:
            limits.origin[0] = (1 - visible.b1[i] - visible.b2[i]) * PR_REBASED_SCALE
            limits.origin[1], limits.origin[2] = visible.b1[i] * PR_REBASED_SCALE, visible.b2[i] * PR_REBASED_SCALE
            limits.scale, header.shading_points = 1 / PR_REBASED_SCALE, PR_ON_REBASED
        else:
            limits.origin[0], limits.origin[1], limits.origin[2], limits.scale = 1, 0, 0, 1
        if shape == PR_SHAPE_LINE:  # its third weight runs sideways, where nothing limits it
            planes.b2_dx = planes.b2_dy = 0


cdef void span_discs(
    const Worker* worker, const Draw* draw, const PrCluster* cluster, const PrVisible* visible, float* records,
    int stride,
) noexcept nogil:
    """Gives sphere-shaded points the planes of two weights that run from -1 to 1 across them."""
    cdef float[4] inverse = [1, 0, 0, 1]  # of the lens's stretch
    cdef float radius, determinant
    cdef int i
    if worker.tile.lens:
        stretch = &worker.tile.lens.stretch[0]
        determinant = stretch[0] * stretch[3] - stretch[1] * stretch[2]
        inverse[0], inverse[1] = stretch[3] / determinant, -stretch[1] / determinant
        inverse[2], inverse[3] = -stretch[2] / determinant, stretch[0] / determinant
    for i in range(visible.count):
        planes, radius = <PrPlanes*>(records + i * stride), draw.half_width
        if draw.part.sizes:
            radius = max(draw.part.sizes[cluster.vertices[vertex_of(visible, i, 0)]] * (PR_SUBPIXELS // 2), 1)
        planes.b1_dx, planes.b1_dy = inverse[0] / radius, inverse[1] / radius
        planes.b2_dx, planes.b2_dy = inverse[2] / radius, inverse[3] / radius
        if is_multisampled(worker):  # limits so wide that no pixel is moved
            (<PrWeightLimits*>(records + (i + 1) * stride) - 1)[0] = PrWeightLimits([1e9, 1e9, 1e9], 1)
    if is_multisampled(worker):
        (<PrRecordsHeader*>worker.records.data).shading_points = PR_ON_REBASED


cdef void write_records(
    const Pass* p, Worker* worker, const BinEntry* entry, const PrVarying* varyings, int varying_count,
    bint for_outputs,
    PrVisible* visible, float* records,
) noexcept nogil:
    cdef const Draw* draw = p.draws + entry.draw
    cdef const PrCluster* cluster = draw.part.mesh.clusters + entry.cluster
    cdef const PrShader* shader = draw.part.shader
    cdef int i, shape, stride = record_stride(worker, varying_count)
    cdef ProjectedCluster projected
    cdef PrFetch fetch
    cdef PrCornerSource source
    projected.draw, projected.index, projected.cluster, projected.registers = draw, entry.draw, cluster, NULL
    if shader.vertex.program and (not for_outputs or shader.world_normal >= 0):
        projected.registers = run_vertex_shader(p, worker, &shader.vertex, draw, entry.draw, cluster)
    if projected.registers and shader.position.program:
        project_outputs(p, worker, projected.registers + shader.vertex.output * PR_PACKET, cluster)
    else:
        project(p, worker, draw, entry.draw, cluster)
    if p.kernels.triangle_planes(&worker.tile, worker.vertices, draw.shape, draw.mirrored, visible, records, stride):
        find_corner_source(worker, draw, cluster, &source)
        p.kernels.rebase(&worker.tile, &source, visible, records, stride)
    if is_multisampled(worker):
        write_limits(visible, draw.shape, <PrRecordsHeader*>worker.records.data, records, stride)
    cdef bint is_sphere = draw.part.style == PR_STYLE_SPHERE and not for_outputs
    if is_sphere:
        span_discs(worker, draw, cluster, visible, records, stride)
    for i in range(varying_count):
        if varyings[i].interpolation == PR_NOPERSPECTIVE:
            note_depths(worker, visible)
        choose_fetch(p, worker, &projected, varyings + i, &fetch)
        shape = PR_SHAPE_TRIANGLE if is_sphere and varyings[i].source == PR_SOURCE_BARYCENTRIC else draw.shape
        p.kernels.write_varying(cluster, &fetch, shape, visible, records, stride, i)


cdef inline void prefetch_rows(const PrCluster* cluster, Attribute rows) noexcept nogil:
    cdef int i
    for i in range(0, cluster.vertex_count if rows.values else 0, 2):  # a cache line holds several rows
        prefetch(rows.values + <size_t>cluster.vertices[i] * rows.width)


cdef inline void prefetch_seen_points(const PrCluster* cluster, Attribute rows, const uint8_t* seen) noexcept nogil:
    """Most of a cloud's points are hidden, and each one's row is likely to have a cache line of its own."""
    cdef const float* values = rows.values
    cdef size_t row
    cdef int i
    for i in range(cluster.primitive_count if values else 0):
        row = cluster.vertices[corner_of(cluster, i, 0)] * seen[i]  # row 0 stands in, which saves a branch
        prefetch(values + row * rows.width)


cdef inline void prefetch_attributes(const Pass* p, const Worker* worker, int at, bint has_numbers) noexcept nogil:
    """A large mesh's attributes are rarely cached. Their addresses need the vertex numbers, so those come first."""
    cdef int place = (<int32_t*>worker.drawn.data)[at]
    cdef const BinEntry* entry = <BinEntry*>worker.entries.data + place
    cdef const MeshData* mesh = p.draws[entry.draw].part.mesh
    cdef const PrCluster* cluster = mesh.clusters + entry.cluster
    cdef int i
    if mesh.cluster_count < LARGE_MESH:
        return
    if has_numbers and mesh.corners == 1:
        prefetch_seen_points(cluster, mesh.colors, worker.queues.seen + (place << PR_CLUSTER_BITS))
    elif has_numbers:
        prefetch_rows(cluster, mesh.normals)
        prefetch_rows(cluster, mesh.uvs)
        prefetch_rows(cluster, mesh.colors)
    else:
        for i in range(0, cluster.vertex_count, 16):
            prefetch(cluster.vertices + i)


cdef inline bint begin_records(const Pass* p, Worker* worker, bint at_centres, size_t* used) noexcept nogil:
    """`used` counts the floats of `worker.records`."""
    used[0] = 0
    if is_multisampled(worker):
        header = <PrRecordsHeader*>pr_reserve(&worker.records, sizeof(PrRecordsHeader))
        if not header:
            return fail(p, NO_MEMORY)
        header.shading_points = PR_AT_CENTRES if at_centres else PR_ON_PRIMITIVES
        used[0] = sizeof(PrRecordsHeader) // sizeof(float)
    return True


cdef inline bint add_records(
    const Pass* p, Worker* worker, const BinEntry* entry, const PrVarying* varyings, int count, bint for_outputs,
    uint8_t* seen, uint32_t* record_of, size_t* used,
) noexcept nogil:
    """For one entry. `seen` and `record_of` have a place for each of its cluster's primitives."""
    cdef PrVisible visible
    cdef int stride = record_stride(worker, count)
    cdef const PrCluster* cluster = p.draws[entry.draw].part.mesh.clusters + entry.cluster
    p.kernels.list_seen(cluster, seen, record_of, used[0], stride, &visible)
    if not visible.count:
        return True
    cdef float* records = <float*>pr_reserve(&worker.records, (used[0] + (visible.count + 16) * stride) * sizeof(float))
    if not records:
        return fail(p, NO_MEMORY)
    if count or for_outputs:
        write_records(p, worker, entry, varyings, count, for_outputs, &visible, records + used[0])
    used[0] += visible.count * stride
    return True


cdef bint build_records(
    const Pass* p, Worker* worker, int first, int end, const PrVarying* varyings, int count,
) noexcept nogil:
    """For the seen primitives of the drawn entries from `first` to `end`. NULL `varyings` means each shader's own."""
    cdef const BinEntry* entry
    cdef const PrShader* shader
    cdef bint for_outputs = varyings != NULL  # other than colour, which belong to the pixel's centre
    cdef int i, place
    cdef size_t used
    if not begin_records(p, worker, for_outputs, &used):
        return False
    for i in range(first, end):
        if i + 2 < end:
            prefetch_attributes(p, worker, i + 2, False)
        if i + 1 < end:
            prefetch_attributes(p, worker, i + 1, True)
        place = (<int32_t*>worker.drawn.data)[i]
        entry, place = <BinEntry*>worker.entries.data + place, place << PR_CLUSTER_BITS
        if not for_outputs:
            shader = p.draws[entry.draw].part.shader
            varyings, count = <const PrVarying*>shader.varyings, shader.varying_count
        if not add_records(
            p, worker, entry, varyings, count, for_outputs, worker.queues.seen + place,
            <uint32_t*>worker.record_of.data + place, &used,
        ):
            return False
    return True


cdef bint build_cluster_records(
    const Pass* p, Worker* worker, const BinEntry* entry, int count, uint8_t* seen, uint32_t* record_of,
) noexcept nogil:
    """For one entry, with the first `count` of its shader's varyings."""
    cdef size_t used
    return begin_records(p, worker, False, &used) and add_records(
        p, worker, entry, &p.draws[entry.draw].part.shader.varyings[0], count, False, seen, record_of, &used,
    )


cdef void interpolate_at_centres(Worker* worker) noexcept nogil:
    """Makes the records that were built last give each pixel's centre, as they do with one sample."""
    if is_multisampled(worker):
        (<PrRecordsHeader*>worker.records.data).shading_points = PR_AT_CENTRES
