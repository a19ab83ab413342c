"""Part of rasterization: draws one cluster into a tile.

Takes an entry from rasterize.pyx, through vertex.pyx and csrc/raster/triangle_setup.c, which chooses a rasterizer for
each primitive, or leaves it to clip.pyx. What is opaque goes into the tile's samples, and the rest becomes fragments.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE, PR_SUBPIXELS, PrCluster, PrVertex
from pyraster._native.flat_layers cimport PR_MAX_FLAT_LAYERS, PrFlatLayer
from pyraster._native.shader cimport PR_ALPHA_BLEND
from pyraster._native.tile cimport (
    PR_BLOCKS, PR_DEPTH_CUTOUT, PR_DEPTH_OPAQUE, PR_DEPTH_SORTED, PR_SHAPE_LINE, PR_SHAPE_POINT, PR_SHAPE_TRIANGLE,
    PR_SHAPE_WIRE, PR_SMALL_POINT, PR_STYLE_LOOP, PR_STYLE_SQUARE, PR_STYLE_STRIP, PrDeferred, PrFragment,
    PrPlacement, PrRasterState, pr_piece_count,
)
from pyraster.raster.clip cimport Polygon, clip
from pyraster.raster.clip_planes cimport drop_points
from pyraster.raster.state cimport MAX_TILE_FRAGMENTS, NO_MEMORY, TOO_MANY_LAYERS, Draw, fail
from pyraster.raster.vertex cimport project

cdef uint8_t[32] FIRST_THREE = [0, 1, 2, 0] * 8  # the corners of a cluster with one primitive


cdef bint make_room(const Pass* p, Worker* worker, int depth_mode, size_t blocks) noexcept nogil:
    if depth_mode == PR_DEPTH_OPAQUE:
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
        if not make_room(p, worker, PR_DEPTH_SORTED, PR_BLOCKS):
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
    cdef const PrDeferred* deferred = &worker.deferred
    if not (worker.small.block_count or deferred.large_count or deferred.thin.count or deferred.through_lens.count):
        return NOTHING
    if worker.is_blank:
        worker.is_blank = False
        if state.depth_mode == PR_DEPTH_OPAQUE and deferred.large_count:
            done = p.kernels.clear_to_large(&worker.tile, state, &deferred.large[0], kept_winding)
        if not done:
            p.kernels.clear_tile(&worker.tile)
    if state.depth_mode > PR_DEPTH_CUTOUT and worker.flat_count >= 0:
        if hold_as_flat_layers(p, worker, state):
            return SOMETHING
        if not rasterize_flat_layers(p, worker):
            return FAILED
    if worker.small.block_count:
        if not make_room(p, worker, state.depth_mode, worker.small.block_count):
            return FAILED
        p.kernels.raster_small(&worker.tile, state, &worker.small)
    if deferred.thin.count:
        p.kernels.raster_thin(&worker.tile, state, &deferred.thin, kept_winding)
    if deferred.through_lens.count:
        p.kernels.raster_through_lens(&worker.tile, state, &deferred.through_lens, kept_winding)
    for i in range(done, deferred.large_count):
        if not make_room(p, worker, state.depth_mode, PR_BLOCKS):
            return FAILED
        p.kernels.raster_large(&worker.tile, state, &deferred.large[i], kept_winding)
    return SOMETHING


cdef int draw_polygon(const Pass* p, Worker* worker, PrRasterState state, const Polygon* polygon) noexcept nogil:
    cdef PrCluster single = PrCluster(NULL, &FIRST_THREE[0], NULL, NULL, 3, 1)
    cdef PrVertex[3] corners
    cdef PrPlacement* placement = worker.tile.placements + state.first_id if worker.tile.placements else NULL
    cdef PrPlacement widest  # of a fan, which has the most exact slopes
    cdef int i, piece, result = NOTHING, count = polygon.count
    if state.shape == PR_SHAPE_TRIANGLE:
        state.kept_winding = polygon.winding
    for i in range(count if state.shape == PR_SHAPE_WIRE else 1 if state.shape == PR_SHAPE_LINE else count - 2):
        if state.shape == PR_SHAPE_WIRE and not polygon.on_edge[i]:
            continue
        corners[0] = polygon.vertices[i if state.shape == PR_SHAPE_WIRE else 0]
        corners[1], corners[2] = polygon.vertices[(i + 1) % count], polygon.vertices[(i + 2) % count]
        for piece in range(1 if state.shape == PR_SHAPE_WIRE else pr_piece_count(&state)):
            p.kernels.set_up(&worker.tile, &state, &single, corners, NULL, 1, piece, &worker.small, &worker.deferred)
            result |= draw_set_up(p, worker, &state)
        if placement and state.shape == PR_SHAPE_TRIANGLE:
            if i == 0 or not placement.values[2] <= widest.values[2]:
                widest = placement[0]
            placement[0] = widest
    return result


cdef int draw_clipped(
    const Pass* p, Worker* worker, const Draw* draw, const PrCluster* cluster, const PrRasterState* state,
) noexcept nogil:
    cdef uint8_t[PR_CLUSTER_SIZE] primitives
    cdef Polygon polygon
    cdef PrRasterState own
    cdef int i, count = worker.deferred.clip_count, result = NOTHING
    memcpy(primitives, worker.deferred.clip, count)
    for i in range(count):
        if clip(p, worker, draw, cluster, primitives[i], &polygon):
            own = state[0]
            own.first_id += primitives[i]
            if own.style == PR_STYLE_STRIP:  # a polygon has no row by which set-up could tell the first line
                own.style, own.sides = PR_STYLE_LOOP, own.sides if cluster.rows[primitives[i]] else 0
            result |= draw_polygon(p, worker, own, &polygon)
    return result


cdef inline int sides_of_circle(const Draw* draw) noexcept nogil:
    """Enough for the polygon to stay within a tenth of a pixel of the circle, up to a width of 200 pixels."""
    cdef float radius = draw.half_width / PR_SUBPIXELS
    if draw.part.style == PR_STYLE_SQUARE or (draw.shape == PR_SHAPE_POINT and radius <= 0.5):
        return 0
    return 4 if radius <= 0.5 else 8 if radius <= 1.5 else 16 if radius <= 6 else 32 if radius <= 24 else 64


cdef inline bint are_small_points(const Pass* p, const PrRasterState* state) noexcept nogil:
    return (
        state.shape == PR_SHAPE_POINT and state.depth_mode == PR_DEPTH_OPAQUE and not p.lens
        and 2 * state.half_width <= PR_SMALL_POINT * PR_SUBPIXELS and not (state.sides or state.sizes)
    )


cdef int draw_cluster(
    const Pass* p, Worker* worker, const BinEntry* entry, int place, int depth_mode, PrFragmentFilter* planes,
) noexcept nogil:
    """`planes` is NULL, or has the clip planes that cut the cluster. For points they are applied here."""
    cdef const Draw* draw = p.draws + entry.draw
    cdef const PrCluster* cluster = draw.part.mesh.clusters + entry.cluster
    cdef PrRasterState state = PrRasterState(
        draw.shape, depth_mode, draw.kept_winding, draw.half_width, entry.nearest, place << PR_CLUSTER_BITS, 0, 0, NULL,
    )
    cdef const int32_t* tile_xy = NULL if project(p, worker, draw, entry.draw, cluster) else &worker.tile_xy[0]
    cdef int piece, result = NOTHING
    if draw.shape != PR_SHAPE_TRIANGLE:
        state.style, state.sides, state.sizes = draw.part.style, sides_of_circle(draw), draw.part.sizes
        if draw.shape != PR_SHAPE_LINE and worker.tile.placements:
            memset(worker.tile.placements + state.first_id, 0, cluster.primitive_count * sizeof(PrPlacement))
        if draw.shape == PR_SHAPE_POINT and planes:
            drop_points(worker, cluster.vertex_count, planes)
            tile_xy = NULL
        if are_small_points(p, &state):
            clear_if_blank(p, worker)
            return p.kernels.raster_points(&worker.tile, &state, cluster, worker.vertices, entry.groups)
    for piece in range(pr_piece_count(&state)):
        p.kernels.set_up(
            &worker.tile, &state, cluster, worker.vertices, tile_xy, entry.groups, piece, &worker.small,
            &worker.deferred,
        )
        result |= draw_set_up(p, worker, &state)
    if worker.deferred.clip_count:
        result |= draw_clipped(p, worker, draw, cluster, &state)
    return result
