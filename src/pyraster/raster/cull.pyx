"""The culling stage (csrc/raster/cull.c): drops the objects and clusters that lie outside the view or face away.

Takes one consecutive share of the scene's clusters, and has viewpoint.pyx make a draw of each item in it. Hands bin.pyx
each cluster that is left, with its footprint: its box on the screen and its nearest depth key.
"""

from libc.math cimport INFINITY, fabsf, isnan

from pyraster._native.cluster cimport PR_SUBPIXELS, PrCluster, PrVertex
from pyraster._native.runtime cimport parallel_for
from pyraster._native.tile cimport PR_SHAPE_WIRE, PR_TILE
from pyraster.geometry.clusters cimport MeshData
from pyraster.raster.bin cimport Band, Pixels, bin_cluster, bin_groups, pixels_under, sort_by_tile
from pyraster.raster.clip cimport Polygon, clip
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport (
    MAX_ENTRIES, NO_MEMORY, SKIPPED, TOO_MANY_CLUSTERS, Bins, Worker, fail, lowest_bit, pr_add_shared, pr_load_flag,
)
from pyraster.raster.vertex cimport corner_of, project
from pyraster.raster.viewpoint cimport find_eye, place_draw
from pyraster.raster.workspace cimport reserve_memory

cdef enum:
    RUNS_A_THREAD = 4
    OCTETS_A_RUN = 24  # unless that would leave threads with none
    WIDE = 5  # tiles; a cluster that covers this many is binned group by group, which saves set-up in each tile
    OCTETS_A_POLL = 256
    ENTRIES_A_POLL = 1 << 16


cdef void add_clipped(
    const Pass* p, const Worker* worker, const Draw* draw, const PrCluster* cluster, PrFootprints* groups,
) noexcept nogil:
    cdef Polygon polygon
    cdef PrFootprints* to
    cdef int primitive, lane, i
    for primitive in range(cluster.primitive_count):
        if not isnan(
            worker.vertices[corner_of(cluster, primitive, 0)].x + worker.vertices[corner_of(cluster, primitive, 1)].x
            + worker.vertices[corner_of(cluster, primitive, 2)].x
        ) or not clip(p, worker, draw, cluster, primitive, &polygon):
            continue
        to, lane = groups + primitive // 64, primitive // 8 % 8
        for i in range(polygon.count):
            vertex = polygon.vertices[i]
            to.left[lane], to.right[lane] = min(to.left[lane], vertex.x), max(to.right[lane], vertex.x)
            to.top[lane], to.bottom[lane] = min(to.top[lane], vertex.y), max(to.bottom[lane], vertex.y)
            to.nearest[lane] = max(to.nearest[lane], vertex.depth_key)


cdef inline bint is_wide(const PrFootprints* footprints, int lane) noexcept nogil:
    cdef float tile = PR_TILE * PR_SUBPIXELS
    cdef float across = footprints.right[lane] - footprints.left[lane] + tile
    return across * (footprints.bottom[lane] - footprints.top[lane] + tile) >= WIDE * tile * tile


cdef void measure_band(
    const PrCluster* cluster, const PrVertex* vertices, int group, float margin, Band* band,
) noexcept nogil:
    """Along the longest edge of a group's first primitive. It is much narrower than the box of a slanting pipe."""
    cdef const PrVertex* start
    cdef const PrVertex* end
    cdef float size, longest = 0, place
    cdef int primitive, corner
    band[0] = Band(0, 0, INFINITY, -INFINITY)
    for corner in range(3):
        start = vertices + corner_of(cluster, 8 * group, corner)
        end = vertices + corner_of(cluster, 8 * group, (corner + 1) % 3)
        size = fabsf(end.x - start.x) + fabsf(end.y - start.y)
        if size > max(longest, 1):
            longest, band.normal_x, band.normal_y = size, (start.y - end.y) / size, (end.x - start.x) / size
    for primitive in range(8 * group, min(8 * group + 8, cluster.primitive_count)):
        for corner in range(3):
            start = vertices + corner_of(cluster, primitive, corner)
            place = band.normal_x * start.x + band.normal_y * start.y
            band.low, band.high = min(band.low, place - margin), max(band.high, place + margin)


cdef bint bin_exactly(
    const Pass* p, Worker* worker, Bins* bins, const Draw* draw, int index, int number,
) noexcept nogil:
    """Bins a cluster by its projected vertices, because its box is wide or has no footprint on the screen."""
    cdef const PrCluster* cluster = draw.part.mesh.clusters + number
    cdef PrFootprints[2] groups
    cdef PrFootprints* to
    cdef Band[16] bands
    cdef bint any_clipped = project(p, worker, draw, index, cluster), has_bands = False
    cdef float margin = draw.margin + PR_SUBPIXELS // 8
    cdef int group, lane, count = (cluster.primitive_count + 7) // 8
    p.kernels.measure_groups(cluster, worker.vertices, groups)
    if any_clipped:
        add_clipped(p, worker, draw, cluster, groups)
    for group in range(count):
        to, lane = groups + group // 8, group % 8
        to.left[lane], to.top[lane] = to.left[lane] - margin, to.top[lane] - margin
        to.right[lane], to.bottom[lane] = to.right[lane] + margin, to.bottom[lane] + margin
        to.nearest[lane] += INFINITY if draw.shape == PR_SHAPE_WIRE else fabsf(to.nearest[lane]) * <float>1e-5
        bands[group] = Band(0, 0, 0, 0)  # the whole screen
        if is_wide(to, lane) and not any_clipped and not p.lens:
            measure_band(cluster, worker.vertices, group, margin + PR_SUBPIXELS, bands + group)
            has_bands = True
    return bin_groups(p, bins, index, number, groups, &bands[0] if has_bands else NULL, count)


cdef unsigned cull_octet(
    const Pass* p, const Draw* draw, const float* eye, int64_t octet, PrFootprints* footprints,
) noexcept nogil:
    """Tests eight clusters. Bits 0 to 7 mark those that may be seen, and bits 8 to 15 those with no footprint."""
    cdef const MeshData* mesh = draw.part.mesh
    cdef unsigned present = (1u << min(mesh.cluster_count - 8 * octet, 8)) - 1
    if draw.part.shader.position.program:  # its vertices may go anywhere
        return present | 0xFF00
    if mesh.cluster_count == 1:
        return p.kernels.cull_first(mesh.bounds, draw.matrix, &p.view.frustum, draw.margin, footprints)
    return (present | 0xFF00) & p.kernels.cull_clusters(
        mesh.bounds + octet, draw.matrix, eye, &p.view.frustum, draw.margin, footprints,
    )


cdef bint report(const Pass* p, const Worker* worker, Bins* bins) noexcept nogil:
    if pr_add_shared(&p.entry_count, bins.count - bins.reported) > MAX_ENTRIES:
        return fail(p, TOO_MANY_CLUSTERS)
    bins.reported = bins.count
    return should_continue(p, worker)


cdef bint bin_draw(
    const Pass* p, Worker* worker, Bins* bins, const Draw* draw, int index, int64_t first, int64_t end,
) noexcept nogil:
    cdef const MeshData* mesh = draw.part.mesh
    cdef PrFootprints footprints
    cdef Pixels box
    cdef float[4] eye
    cdef int64_t octet
    cdef unsigned lanes
    cdef int lane
    cdef bint done, is_bounded
    if end - first > 1 and not draw.part.shader.position.program and not 1 & p.kernels.cull_first(
        &mesh.whole, draw.matrix, &p.view.frustum, draw.margin, &footprints,
    ):
        return True
    cdef bint has_eye = draw.kept_winding and mesh.cluster_count > 1 and find_eye(draw, eye)
    for octet in range(first, end):
        if (index + octet) % OCTETS_A_POLL == OCTETS_A_POLL - 1 and not should_continue(p, worker):
            return False
        lanes = cull_octet(p, draw, &eye[0] if has_eye else NULL, octet, &footprints)
        while lanes & 0xFF:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            is_bounded = not (lanes >> 8 + lane & 1 or draw.has_pivot)
            if is_bounded and not pixels_under(p, &footprints, lane, p.pattern.reach, &box):
                continue
            if not is_bounded or is_wide(&footprints, lane):
                done = bin_exactly(p, worker, bins, draw, index, 8 * octet + lane)
            else:
                if draw.shape == PR_SHAPE_WIRE:  # a wireframe is lifted off its surface, and so out of its box
                    footprints.nearest[lane] = INFINITY
                done = bin_cluster(p, bins, index, 8 * octet + lane, box, &footprints, lane)
            if not done or (bins.count - bins.reported > ENTRIES_A_POLL and not report(p, worker, bins)):
                return False
    return True


cdef void cull_and_bin(void* context, int64_t run, int worker) noexcept nogil:
    """Culls and bins share number `run` of `bins_count`. A tile's entries have the same order for any count."""
    cdef const Pass* p = <Pass*>context
    cdef const int64_t* firsts = p.scene.first_octets
    cdef int64_t start = firsts[p.scene.count] * run // p.bins_count
    cdef int64_t end = firsts[p.scene.count] * (run + 1) // p.bins_count
    cdef int index = 0, above = p.scene.count, middle
    cdef Draw spare
    cdef Draw* draw
    cdef Bins* bins = p.bins + run
    while above - index > 1:
        middle = (index + above) // 2
        index, above = (middle, above) if firsts[middle] < start else (index, middle)
    bins.count = bins.reported = 0
    while index < p.scene.count and firsts[index] < end:
        draw = p.draws + index if firsts[index] >= start else &spare  # the run that a draw starts in records it
        place_draw(p, index, draw)
        if draw.depth_mode != SKIPPED and not bin_draw(
            p, p.workers[worker], bins, draw, index,
            max(start, firsts[index]) - firsts[index], min(end, firsts[index + 1]) - firsts[index],
        ):
            return
        index += 1
    if should_continue(p, p.workers[worker]):
        sort_by_tile(p, bins)


cdef bint bin_scene(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil:
    """Lends the pass its memory, and shares the runs among the threads. False after a failure."""
    cdef int64_t octets = p.scene.first_octets[p.scene.count]
    cdef int64_t runs = max(octets // OCTETS_A_RUN, min(octets // 2, threads), 1)
    p.entry_count, p.bins_count = 0, 1 if threads == 1 else min(runs, RUNS_A_THREAD * threads)
    if not reserve_memory(p, scratch, min(threads, max(p.bins_count, p.columns * p.rows)), polls):
        return fail(p, NO_MEMORY)
    parallel_for(p.bins_count, threads, cull_and_bin, p)
    return not pr_load_flag(&p.control.failure)
