"""The rasterization stage: finds which primitive each sample of a tile sees.

Sorts the tile's clusters roughly front to back, and skips those that are already hidden. The others go to
draw_cluster.pyx, and where a plain depth test will not do, through csrc/raster/fragment_filter.h. Hands shade.pyx the
visibility buffer, and fragments for the surfaces that are not opaque.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_SIZE, PR_KEY_NEGATED, PR_KEY_RECIPROCAL, PR_SUBPIXELS, PrCluster
from pyraster._native.fragment_filter cimport PR_STEEPEST, PrFragmentFilter
from pyraster._native.tile cimport (
    PR_BLOCKS, PR_DEPTH_CUTOUT, PR_DEPTH_OPAQUE, PR_DEPTH_OVERLAY, PR_DEPTH_SORTED, PR_SHAPE_LINE, PR_SHAPE_POINT,
    PR_SHAPE_TRIANGLE, PR_STYLE_CONTOUR, PR_STYLE_SQUARE, PR_TILE, PrPlacement, PrSamples, PrTile,
)
from pyraster.raster.clip_planes cimport find_planes
from pyraster.raster.cutouts cimport cut_holes_in_glass, test_cutouts
from pyraster.raster.draw_cluster cimport (
    FAILED, NOTHING, SOMETHING, clear_if_blank, draw_cluster, make_room, rasterize_flat_layers,
)
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport NO_MEMORY, SOME_PIXELS, BinEntry, Draw, PlacedLensTile, fail, prefetch

cdef enum:
    BUCKETS = 256
    CLUSTERS_A_POLL = 64

cdef enum:  # the phases, in which a tile's entries are drawn
    SOLID  # opaque and cut-out ones, but for lines
    SOLID_LINES
    LAYERS
    STROKES  # blended lines with round ends, whose pieces overlap and must still blend only once
    PHASES


cdef void open_tile(const Pass* p, Worker* worker, int index) noexcept nogil:
    cdef PrTile* tile = &worker.tile
    cdef const PlacedLensTile* placed
    worker.left, worker.top = index % p.columns * PR_TILE, index // p.columns * PR_TILE
    tile.width, tile.height = min(p.view.width - worker.left, PR_TILE), min(p.view.height - worker.top, PR_TILE)
    tile.fragment_count = worker.drawn_count = worker.opaque_count = worker.any_reordered = 0
    worker.flat_count, worker.has_layers, worker.cutouts_are_tested, worker.owned = -1, False, False, NULL
    worker.has_glass, worker.peeled, worker.spare_is_ready, tile.placements = False, 0, False, NULL
    if p.lens:
        placed = p.lens.tiles + index
        tile.lens, tile.centre[0], tile.centre[1] = &placed.lens, placed.centre[0], placed.centre[1]
        memcpy(tile.box, &placed.box[0], sizeof(tile.box))
        if placed.ownership == SOME_PIXELS:
            worker.owned = &placed.owned[0]
        return
    place_on_grid(tile, worker.left, worker.top, p.view.width, p.view.height, p.pattern.reach)


cdef void place_on_grid(PrTile* tile, int left, int top, int image_width, int image_height, int reach) noexcept nogil:
    """Places a tile that has its size, and no lens. `left` and `top` are in pixels."""
    cdef int first = (1 - PR_TILE) * (PR_SUBPIXELS // 2)
    tile.lens = NULL
    tile.centre[0] = (2 * left + PR_TILE - image_width) * (PR_SUBPIXELS // 2)
    tile.centre[1] = (2 * top + PR_TILE - image_height) * (PR_SUBPIXELS // 2)
    tile.box[0] = tile.box[1] = first - reach
    tile.box[2] = first + (tile.width - 1) * PR_SUBPIXELS + reach
    tile.box[3] = first + (tile.height - 1) * PR_SUBPIXELS + reach


cdef inline uint32_t farness(float depth_key) noexcept nogil:
    """Grows as the key falls, about with its logarithm."""
    cdef uint32_t bits
    memcpy(&bits, &depth_key, 4)
    return bits if bits >> 31 else 0x7FFFFFFFU - bits


cdef inline int phase_of(const Pass* p, const Draw* draw) noexcept nogil:
    if draw.depth_mode <= PR_DEPTH_CUTOUT:
        return SOLID_LINES if draw.shape == PR_SHAPE_LINE else SOLID
    if draw.shape == PR_SHAPE_LINE and draw.depth_mode == PR_DEPTH_SORTED and draw.part.style != PR_STYLE_SQUARE:
        return LAYERS if p.key_step else STROKES  # both would need the spare buffer
    return LAYERS


cdef bint sort_entries(
    const Pass* p, const BinEntry* entries, int count, int32_t* order, int32_t* buckets, int* ends,
) noexcept nogil:
    """By phase, and in each roughly front to back. The order changes no pixel. A stroke's entries stay together.

    `ends` gets the end of each phase. Returns whether some line may lie on a surface.
    """
    cdef int32_t[3 * BUCKETS + 2] starts
    cdef int i, phase, size = min(4 * count, BUCKETS)
    cdef uint32_t low = 0xFFFFFFFFU, high = 0
    cdef bint any_line = False, any_surface = False
    for i in range(count):
        prefetch(p.draws + entries[i].draw)
        prefetch(&p.draws[entries[i].draw].depth_mode)
        low, high = min(low, farness(entries[i].nearest)), max(high, farness(entries[i].nearest))
    cdef uint64_t scale = ((<uint64_t>size << 32) - 1) // (<uint64_t>(high - low) + 1)
    memset(starts, 0, (3 * size + 2) * sizeof(int32_t))
    for i in range(count):
        draw = p.draws + entries[i].draw
        phase = phase_of(p, draw)
        prefetch(draw.part.mesh.clusters + entries[i].cluster)
        buckets[i] = size * phase
        if draw.depth_mode <= PR_DEPTH_SORTED and phase != STROKES:
            buckets[i] += (farness(entries[i].nearest) - low) * scale >> 32
        starts[buckets[i] + 1] += 1
        any_line |= draw.shape == PR_SHAPE_LINE and draw.depth_mode <= PR_DEPTH_SORTED
        any_surface |= draw.shape == PR_SHAPE_TRIANGLE and phase == SOLID
    for i in range(3 * size + 1):
        starts[i + 1] += starts[i]
    for phase in range(PHASES):
        ends[phase] = starts[min((phase + 1) * size, 3 * size + 1)]
    for i in range(count - 1, -1, -1):  # at equal depth the later one is in front
        order[starts[buckets[i]]] = i
        starts[buckets[i]] += 1
    return any_line and any_surface


cdef inline double column_length(const double* matrix, int column) noexcept nogil:
    cdef const double* m = matrix + column
    return sqrt(m[0] * m[0] + m[4] * m[4] + m[8] * m[8])


cdef inline float reach_of(const Draw* draw) noexcept nogil:
    """How far a line's samples can be from its axis, in subpixels. A lens may skew it, and its corners are rounded."""
    return draw.margin * <float>(1 if draw.margin == draw.half_width else 1.5) + 16


cdef bint open_line_test(const Pass* p, Worker* worker) noexcept nogil:
    """Has set-up note where each primitive lies."""
    cdef size_t i, count = worker.entry_count
    cdef bint any_contour = False
    cdef int32_t* is_contour = <int32_t*>pr_reserve(&worker.contour_flags, count * sizeof(int32_t))
    worker.tile.placements = <PrPlacement*>pr_reserve(&worker.placements, count * PR_CLUSTER_SIZE * sizeof(PrPlacement))
    if not (is_contour and worker.tile.placements):
        return fail(p, NO_MEMORY)
    memset(worker.tile.placements, 0, sizeof(PrPlacement))  # idle lanes read it, and stray subnormals are slow
    worker.line_test.reach = 0
    for i in range(count):
        draw = p.draws + (<BinEntry*>worker.entries.data)[i].draw
        is_contour[i] = -(draw.part.style == PR_STYLE_CONTOUR)
        if draw.shape == PR_SHAPE_LINE:
            worker.line_test.reach = max(worker.line_test.reach, reach_of(draw))
        any_contour |= is_contour[i]
    unprojection, test = &p.view.unprojection, &worker.line_test
    cdef double subpixel = column_length(&unprojection.to_world[0], 0)
    test.is_contour, test.unit_scale, test.unit_constant = is_contour if any_contour else NULL, 0, subpixel
    if unprojection.key_kind == PR_KEY_RECIPROCAL:
        test.unit_scale, test.unit_constant = subpixel, 0
    elif unprojection.key_kind != PR_KEY_NEGATED:
        test.unit_constant = subpixel / column_length(&unprojection.to_world[0], 2)
    return True


cdef bint use_spare_samples(const Pass* p, Worker* worker) noexcept nogil:
    """Makes the tile draw into a second visibility buffer, which is empty, until `use_own_samples`."""
    clear_if_blank(p, worker)
    if not pr_reserve(&worker.spare_samples, PR_BLOCKS * p.pattern.sample_count * sizeof(PrSamples)):
        return fail(p, NO_MEMORY)
    worker.tile.samples = <PrSamples*>worker.spare_samples.data
    if not worker.spare_is_ready:
        worker.spare_is_ready = True
        p.kernels.clear_tile(&worker.tile)
    return True


cdef inline void use_own_samples(Worker* worker) noexcept nogil:
    worker.tile.samples = <PrSamples*>worker.samples.data


cdef int draw_filtered(const Pass* p, Worker* worker, const BinEntry* entry, int place, int depth_mode) noexcept nogil:
    """As `draw_cluster`, with clip planes, coarse depth, and blended lines that may lie on a surface."""
    cdef const Draw* draw = p.draws + entry.draw
    cdef PrFragmentFilter filter
    cdef size_t first
    if not find_planes(p, worker, entry, &filter):
        return NOTHING
    cdef bint is_blended_line = draw.shape == PR_SHAPE_LINE and depth_mode == PR_DEPTH_SORTED
    filter.lines = &worker.line_test if is_blended_line and worker.tile.placements else NULL
    filter.key_step = p.key_step if depth_mode != PR_DEPTH_OVERLAY else 0
    filter.tests_depth = filter.lines != NULL or filter.key_step > 0
    if not filter.tests_depth and (draw.shape == PR_SHAPE_POINT or not filter.plane_count):
        return draw_cluster(p, worker, entry, place, depth_mode, &filter)

    if depth_mode > PR_DEPTH_CUTOUT and not rasterize_flat_layers(p, worker):
        return FAILED
    first = worker.tile.fragment_count
    if filter.tests_depth and not use_spare_samples(p, worker):
        return FAILED
    cdef int result = draw_cluster(p, worker, entry, place, max(depth_mode, <int>PR_DEPTH_CUTOUT), &filter)
    if filter.tests_depth:
        use_own_samples(worker)
    if result != SOMETHING:
        return result
    p.kernels.filter_fragments(&worker.tile, first, &filter)
    if depth_mode == PR_DEPTH_OPAQUE:
        p.kernels.keep_fragments(&worker.tile, first)
    return SOMETHING


cdef inline int draw_entry(const Pass* p, Worker* worker, const BinEntry* entry, int place) noexcept nogil:
    cdef const Draw* draw = p.draws + entry.draw
    cdef size_t first = worker.tile.fragment_count
    cdef int result
    if draw.part.shader.clip_plane_count or p.key_step or worker.tile.placements:
        result = draw_filtered(p, worker, entry, place, draw.depth_mode)
    else:
        result = draw_cluster(p, worker, entry, place, draw.depth_mode, NULL)
    if draw.depth_mode == PR_DEPTH_CUTOUT and result == SOMETHING:
        if not worker.tile.fragment_count:
            return NOTHING
        return SOMETHING if test_cutouts(p, worker, entry) else FAILED
    if p.peels and draw.part.shader.glass >= 0 and draw.part.shader.cutout.program:
        return result if cut_holes_in_glass(p, worker, entry, first) else FAILED
    return result


cdef inline void prefetch_cluster(const Pass* p, const BinEntry* entry) noexcept nogil:
    cdef const PrCluster* cluster = p.draws[entry.draw].part.mesh.clusters + entry.cluster
    cdef int at
    for at in range(0, 3 * cluster.vertex_count, 16):
        prefetch(cluster.positions + at)
    for at in range(0, 4 * cluster.primitive_count, 64):
        prefetch(cluster.corners + at)


cdef inline float nearest_shown(const Pass* p, const Worker* worker, const BinEntry* entry) noexcept nogil:
    """The largest depth key that the entry can show in front of, where that is more than its own."""
    cdef const Draw* draw = p.draws + entry.draw
    if not (worker.tile.placements and draw.shape == PR_SHAPE_LINE):
        return entry.nearest + p.key_step
    if draw.part.style == PR_STYLE_CONTOUR:
        return INFINITY
    cdef float unit = fabs(entry.nearest) * worker.line_test.unit_scale + worker.line_test.unit_constant
    return entry.nearest + unit * (reach_of(draw) + PR_SUBPIXELS // 4) * PR_STEEPEST


cdef inline bint is_hidden(const Pass* p, const Worker* worker, const BinEntry* entry, float* farthest) noexcept nogil:
    """Whether every sample in the cluster's box already holds something nearer.

    `farthest` is a lower bound on all the tile's depth keys, which saves looking. It may be raised here.
    """
    cdef const PrTile* tile = &worker.tile
    cdef int[4] blocks = [entry.blocks[0], entry.blocks[1], entry.blocks[2], entry.blocks[3]]
    cdef float nearest = nearest_shown(p, worker, entry)
    if nearest < farthest[0]:
        return True
    cdef float found = p.kernels.farthest_key(tile, blocks, nearest)
    if not found > nearest:
        return False
    if not (blocks[0] or blocks[1]) and 4 * blocks[2] + 4 >= tile.width and 2 * blocks[3] + 2 >= tile.height:
        farthest[0] = found
    return True


cdef inline bint note_drawn(const Pass* p, Worker* worker, int place, int result) noexcept nogil:
    """Returns whether to go on."""
    cdef int depth_mode = p.draws[(<BinEntry*>worker.entries.data)[place].draw].depth_mode
    worker.rasterized += 1
    if result & FAILED or (worker.rasterized % CLUSTERS_A_POLL == 0 and not should_continue(p, worker)):
        return False
    if result:
        (<int32_t*>worker.drawn.data)[worker.drawn_count] = place
        worker.drawn_count += 1
        worker.opaque_count += depth_mode <= PR_DEPTH_CUTOUT
        worker.any_reordered |= depth_mode > PR_DEPTH_SORTED
    return True


cdef bint draw_entries(const Pass* p, Worker* worker, int first, int end, bint into_spare) noexcept nogil:
    """Those from `first` to `end` of the order."""
    cdef const BinEntry* entries = <BinEntry*>worker.entries.data
    cdef const int32_t* order = <int32_t*>worker.order.data
    cdef int i, place, result
    cdef float farthest = -INFINITY
    for i in range(first, end):
        place = order[i]
        if i + 1 < worker.entry_count:
            prefetch_cluster(p, entries + order[i + 1])
        if worker.opaque_count and p.draws[entries[place].draw].depth_mode != PR_DEPTH_OVERLAY and is_hidden(
            p, worker, entries + place, &farthest,
        ):
            continue
        if into_spare and not use_spare_samples(p, worker):
            return False
        result = draw_entry(p, worker, entries + place, place)
        use_own_samples(worker)
        if not note_drawn(p, worker, place, result):
            return False
    return True


cdef bint draw_strokes(const Pass* p, Worker* worker, int first, int end) noexcept nogil:
    """Each draw goes into the spare buffer as if it were opaque, and what is nearest there becomes its fragments."""
    cdef const BinEntry* entries = <BinEntry*>worker.entries.data
    cdef const int32_t* order = <int32_t*>worker.order.data
    cdef PrFragmentFilter filter
    cdef size_t first_fragment
    cdef int i, result
    filter.plane_count, filter.key_step, filter.tests_depth = 0, 0, True
    filter.lines = &worker.line_test if worker.tile.placements else NULL
    if not rasterize_flat_layers(p, worker):
        return False
    for i in range(first, end):
        first_fragment = worker.tile.fragment_count
        if not use_spare_samples(p, worker):
            return False
        result = draw_filtered(p, worker, entries + order[i], order[i], PR_DEPTH_OPAQUE)
        use_own_samples(worker)
        if not note_drawn(p, worker, order[i], result):
            return False
        if i + 1 == end or entries[order[i + 1]].draw != entries[order[i]].draw:
            if not make_room(p, worker, PR_DEPTH_SORTED, 8 * PR_BLOCKS):
                return False
            p.kernels.fragments_of(&worker.tile, <PrSamples*>worker.spare_samples.data)
            p.kernels.filter_fragments(&worker.tile, first_fragment, &filter)
    return True


cdef bint rasterize(const Pass* p, Worker* worker) noexcept nogil:
    """Fills the tile's samples and fragments, and lists the entries that were drawn."""
    cdef int count = worker.entry_count
    cdef int32_t* order = <int32_t*>pr_reserve(&worker.order, count * sizeof(int32_t))
    cdef int32_t* drawn = <int32_t*>pr_reserve(&worker.drawn, count * sizeof(int32_t))
    cdef int[4] ends = [0, 0, 0, 0]
    if not order or not drawn:
        return fail(p, NO_MEMORY)
    worker.is_blank = worker.cutouts_are_tested = True
    if count and sort_entries(p, <BinEntry*>worker.entries.data, count, order, drawn, ends) and not p.key_step:
        if not open_line_test(p, worker):
            return False
    cdef bint merges_lines = worker.tile.placements != NULL and ends[SOLID_LINES] > ends[SOLID]
    if not merges_lines:
        if not draw_entries(p, worker, 0, ends[LAYERS], False):
            return False
    else:
        if not draw_entries(p, worker, 0, ends[SOLID], False):
            return False
        if not draw_entries(p, worker, ends[SOLID], ends[SOLID_LINES], True):
            return False
        if worker.spare_is_ready:
            p.kernels.merge_lines(&worker.tile, <PrSamples*>worker.spare_samples.data, &worker.line_test)
        if not draw_entries(p, worker, ends[SOLID_LINES], ends[LAYERS], False):
            return False
    if ends[STROKES] > ends[LAYERS] and not draw_strokes(p, worker, ends[LAYERS], ends[STROKES]):
        return False
    clear_if_blank(p, worker)
    return True
