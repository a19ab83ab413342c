"""The rasterization stage: finds which primitive each sample of a tile sees.

Sorts the tile's clusters roughly front to back, and skips those that are already hidden. The others go through
vertex.pyx, and then csrc/raster/triangle_setup.c, which chooses a rasterizer for each primitive. Hands shade.pyx the
visibility buffer, and fragments for the surfaces that are not opaque.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE, PR_SUBPIXELS, PrCluster, PrVertex
from pyraster._native.flat_layers cimport PR_MAX_FLAT_LAYERS, PrFlatLayer
from pyraster._native.shader cimport PR_ALPHA_BLEND
from pyraster._native.tile cimport (
    PR_BLOCKS, PR_DEPTH_CUTOUT, PR_DEPTH_OPAQUE, PR_DEPTH_OVERLAY, PR_DEPTH_SORTED, PR_SHAPE_LINE, PR_SHAPE_POINT,
    PR_SHAPE_TRIANGLE, PR_SHAPE_WIRE, PR_SMALL_POINT, PR_TILE, PrFragment, PrRasterState, PrTile,
)
from pyraster.raster.clip cimport Polygon, clip
from pyraster.raster.cutouts cimport cut_holes_in_glass, test_cutouts
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport (
    MAX_TILE_FRAGMENTS, NO_MEMORY, SOME_PIXELS, TOO_MANY_LAYERS, BinEntry, Draw, PlacedLensTile, fail, prefetch,
)
from pyraster.raster.vertex cimport project

cdef enum:
    BUCKETS = 256
    CLUSTERS_A_POLL = 64
    NOTHING = 0  # this and the next two are flags that the draw_ functions return
    SOMETHING = 1
    FAILED = 2

cdef uint8_t[32] FIRST_THREE = [0, 1, 2, 0] * 8  # the corners of a cluster with one primitive


cdef void open_tile(const Pass* p, Worker* worker, int index) noexcept nogil:
    cdef PrTile* tile = &worker.tile
    cdef const PlacedLensTile* placed
    worker.left, worker.top = index % p.columns * PR_TILE, index // p.columns * PR_TILE
    tile.width, tile.height = min(p.view.width - worker.left, PR_TILE), min(p.view.height - worker.top, PR_TILE)
    tile.fragment_count = worker.drawn_count = worker.opaque_count = worker.any_reordered = 0
    worker.flat_count, worker.has_layers, worker.cutouts_are_tested, worker.owned = -1, False, False, NULL
    worker.has_glass, worker.peeled = False, 0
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


cdef void sort_entries(
    const Pass* p, const BinEntry* entries, int count, int32_t* order, int32_t* buckets,
) noexcept nogil:
    """The opaque and cut-out ones and then the others, each roughly front to back. The order changes no pixel."""
    cdef int32_t[2 * BUCKETS + 1] starts
    cdef int i, size = min(4 * count, BUCKETS)
    cdef uint32_t low = 0xFFFFFFFFU, high = 0
    for i in range(count):
        prefetch(p.draws + entries[i].draw)
        prefetch(&p.draws[entries[i].draw].depth_mode)
        low, high = min(low, farness(entries[i].nearest)), max(high, farness(entries[i].nearest))
    cdef uint64_t scale = ((<uint64_t>size << 32) - 1) // (<uint64_t>(high - low) + 1)
    memset(starts, 0, (2 * size + 1) * sizeof(int32_t))
    for i in range(count):
        draw = p.draws + entries[i].draw
        depth_mode = draw.depth_mode
        prefetch(draw.part.mesh.clusters + entries[i].cluster)
        buckets[i] = (farness(entries[i].nearest) - low) * scale >> 32 if depth_mode <= PR_DEPTH_SORTED else 0
        buckets[i] += size * (depth_mode > PR_DEPTH_CUTOUT)
        starts[buckets[i] + 1] += 1
    for i in range(2 * size):
        starts[i + 1] += starts[i]
    for i in range(count - 1, -1, -1):  # at equal depth the later one is in front
        order[starts[buckets[i]]] = i
        starts[buckets[i]] += 1


cdef inline bint make_room(const Pass* p, Worker* worker, const PrRasterState* state, size_t blocks) noexcept nogil:
    if state.depth_mode == PR_DEPTH_OPAQUE:
        return True
    if worker.tile.fragment_count > MAX_TILE_FRAGMENTS:
        return fail(p, TOO_MANY_LAYERS)
    cdef size_t count = worker.tile.fragment_count + blocks * p.pattern.sample_count + 1
    worker.tile.fragments = <PrFragment*>pr_reserve(&worker.fragments, count * sizeof(PrFragment))
    return worker.tile.fragments != NULL or fail(p, NO_MEMORY)


cdef bint rasterize_flat_layers(const Pass* p, Worker* worker) noexcept nogil:
    """Makes fragments of the triangles that were held back."""
    cdef const PrFlatLayer* flat_layers = <PrFlatLayer*>worker.flat_layers.data
    cdef int i, count = worker.flat_count
    worker.flat_count = -1
    for i in range(count):
        if not make_room(p, worker, &flat_layers[i].state, PR_BLOCKS):
            return False
        p.kernels.raster_large(
            &worker.tile, &flat_layers[i].state, &flat_layers[i].triangle, flat_layers[i].state.kept_winding,
        )
    return True


cdef inline bint hold_as_flat_layers(const Pass* p, Worker* worker, const PrRasterState* state) noexcept nogil:
    cdef const BinEntry* entry = <BinEntry*>worker.entries.data + (state.first_id >> PR_CLUSTER_BITS)
    cdef PrFlatLayer* flat_layers = <PrFlatLayer*>worker.flat_layers.data + worker.flat_count
    cdef int i
    shader = p.draws[entry.draw].part.shader
    if worker.small.block_count or worker.flat_count + worker.deferred.large_count > PR_MAX_FLAT_LAYERS:
        return False
    if state.depth_mode != PR_DEPTH_SORTED or state.shape != PR_SHAPE_TRIANGLE:
        return False
    if shader.alpha_mode != PR_ALPHA_BLEND or shader.discard >= 0 or shader.coord >= 0 or shader.glass >= 0:
        return False
    for i in range(worker.deferred.large_count):
        flat_layers[i].triangle, flat_layers[i].state = worker.deferred.large[i], state[0]
    worker.flat_count += worker.deferred.large_count
    return True


cdef inline int draw_set_up(const Pass* p, Worker* worker, const PrRasterState* state) noexcept nogil:
    """Draws what `set_up` left."""
    cdef int i, done = 0, kept_winding = state.kept_winding if state.shape == PR_SHAPE_TRIANGLE else 0
    cdef bint any_thin = worker.deferred.wide.count or worker.deferred.tall.count
    if not (worker.small.block_count or worker.deferred.large_count or any_thin):
        return NOTHING
    if worker.is_blank:
        worker.is_blank = False
        if state.depth_mode == PR_DEPTH_OPAQUE and worker.deferred.large_count:
            done = p.kernels.clear_to_large(&worker.tile, state, &worker.deferred.large[0], kept_winding)
        if not done:
            p.kernels.clear_tile(&worker.tile)
    if state.depth_mode > PR_DEPTH_CUTOUT and worker.flat_count >= 0:
        if hold_as_flat_layers(p, worker, state):
            return SOMETHING
        if not rasterize_flat_layers(p, worker):
            return FAILED
    if worker.small.block_count:
        if not make_room(p, worker, state, worker.small.block_count):
            return FAILED
        p.kernels.raster_small(&worker.tile, state, &worker.small)
    if any_thin:
        p.kernels.raster_thin(&worker.tile, state, &worker.deferred, kept_winding)
    for i in range(done, worker.deferred.large_count):
        if not make_room(p, worker, state, PR_BLOCKS):
            return FAILED
        p.kernels.raster_large(&worker.tile, state, &worker.deferred.large[i], kept_winding)
    return SOMETHING


cdef int draw_polygon(const Pass* p, Worker* worker, PrRasterState state, const Polygon* polygon) noexcept nogil:
    cdef PrCluster single = PrCluster(NULL, &FIRST_THREE[0], NULL, NULL, 3, 1)
    cdef PrVertex[3] corners
    cdef int i, piece, result = NOTHING, count = polygon.count
    if state.shape == PR_SHAPE_TRIANGLE:
        state.kept_winding = polygon.winding
    for i in range(count if state.shape == PR_SHAPE_WIRE else 1 if state.shape == PR_SHAPE_LINE else count - 2):
        if state.shape == PR_SHAPE_WIRE and not polygon.on_edge[i]:
            continue
        corners[0] = polygon.vertices[i if state.shape == PR_SHAPE_WIRE else 0]
        corners[1], corners[2] = polygon.vertices[(i + 1) % count], polygon.vertices[(i + 2) % count]
        for piece in range(1 if state.shape == PR_SHAPE_TRIANGLE else 2):
            p.kernels.set_up(&worker.tile, &state, &single, corners, NULL, 1, piece, &worker.small, &worker.deferred)
            result |= draw_set_up(p, worker, &state)
    return result


cdef int draw_clipped(
    const Pass* p, Worker* worker, const Draw* draw, const PrCluster* cluster, PrRasterState state,
) noexcept nogil:
    cdef uint8_t[PR_CLUSTER_SIZE] primitives
    cdef Polygon polygon
    cdef int i, count = worker.deferred.clip_count, first_id = state.first_id, result = NOTHING
    memcpy(primitives, worker.deferred.clip, count)
    for i in range(count):
        if clip(p, worker, draw, cluster, primitives[i], &polygon):
            state.first_id = first_id + primitives[i]
            result |= draw_polygon(p, worker, state, &polygon)
    return result


cdef inline bint are_small_points(const Pass* p, const PrRasterState* state) noexcept nogil:
    return (
        state.shape == PR_SHAPE_POINT and state.depth_mode == PR_DEPTH_OPAQUE and not p.lens
        and 2 * state.half_width <= PR_SMALL_POINT * PR_SUBPIXELS
    )


cdef inline int draw_entry(const Pass* p, Worker* worker, const BinEntry* entry, int place) noexcept nogil:
    cdef const Draw* draw = p.draws + entry.draw
    cdef const PrCluster* cluster = draw.part.mesh.clusters + entry.cluster
    cdef PrRasterState state = PrRasterState(
        draw.shape, draw.depth_mode, draw.kept_winding, draw.half_width, entry.nearest, place << PR_CLUSTER_BITS,
    )
    cdef const int32_t* tile_xy = NULL if project(p, worker, draw, entry.draw, cluster) else &worker.tile_xy[0]
    cdef int piece, result = NOTHING
    cdef size_t first = worker.tile.fragment_count
    if are_small_points(p, &state):
        if worker.is_blank:
            worker.is_blank = False
            p.kernels.clear_tile(&worker.tile)
        return p.kernels.raster_points(&worker.tile, &state, cluster, worker.vertices, entry.groups)
    for piece in range(1 if draw.shape == PR_SHAPE_TRIANGLE else 6 if draw.shape == PR_SHAPE_WIRE else 2):
        p.kernels.set_up(
            &worker.tile, &state, cluster, worker.vertices, tile_xy, entry.groups, piece, &worker.small,
            &worker.deferred,
        )
        result |= draw_set_up(p, worker, &state)
    if worker.deferred.clip_count:
        result |= draw_clipped(p, worker, draw, cluster, state)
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


cdef inline bint is_hidden(const Pass* p, const PrTile* tile, const BinEntry* entry, float* farthest) noexcept nogil:
    """Whether every sample in the cluster's box already holds something nearer.

    `farthest` is a lower bound on all the tile's depth keys, which saves looking. It may be raised here.
    """
    cdef int[4] blocks = [entry.blocks[0], entry.blocks[1], entry.blocks[2], entry.blocks[3]]
    if entry.nearest < farthest[0]:
        return True
    cdef float found = p.kernels.farthest_key(tile, blocks, entry.nearest)
    if not found > entry.nearest:
        return False
    if not (blocks[0] or blocks[1]) and 4 * blocks[2] + 4 >= tile.width and 2 * blocks[3] + 2 >= tile.height:
        farthest[0] = found
    return True


cdef bint rasterize(const Pass* p, Worker* worker) noexcept nogil:
    """Fills the tile's samples and fragments, and lists the entries that were drawn."""
    cdef const BinEntry* entries = <BinEntry*>worker.entries.data
    cdef int i, place, result, depth_mode, count = worker.entry_count
    cdef int32_t* order = <int32_t*>pr_reserve(&worker.order, count * sizeof(int32_t))
    cdef int32_t* drawn = <int32_t*>pr_reserve(&worker.drawn, count * sizeof(int32_t))
    cdef float farthest = -INFINITY
    if not order or not drawn:
        return fail(p, NO_MEMORY)
    worker.is_blank = worker.cutouts_are_tested = True
    if count:
        sort_entries(p, entries, count, order, drawn)
    for i in range(count):
        place = order[i]
        depth_mode = p.draws[entries[place].draw].depth_mode
        if i + 1 < count:
            prefetch_cluster(p, entries + order[i + 1])
        if worker.opaque_count and depth_mode != PR_DEPTH_OVERLAY and is_hidden(
            p, &worker.tile, entries + place, &farthest,
        ):
            continue
        result = draw_entry(p, worker, entries + place, place)
        worker.rasterized += 1
        if result & FAILED or (worker.rasterized % CLUSTERS_A_POLL == 0 and not should_continue(p, worker)):
            return False
        if result:
            drawn[worker.drawn_count] = place
            worker.drawn_count += 1
            worker.opaque_count += depth_mode <= PR_DEPTH_CUTOUT
            worker.any_reordered |= depth_mode > PR_DEPTH_SORTED
    if worker.is_blank:
        p.kernels.clear_tile(&worker.tile)
    return True
