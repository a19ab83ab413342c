"""The second half of differentiable rasterization: draws each tile's triangles, and writes `rast`.

Takes the bins of triangle_bins.pyx, and sends them through the renderer's own set-up and rasterizers
(csrc/raster/tile.h), as clusters whose triangles share no vertices. An id is a place in the tile's bin.
"""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from pyraster._native.cluster cimport PR_CLUSTER_SIZE, PrCluster, PrVertex
from pyraster._native.operations cimport vertex_of
from pyraster._native.runtime cimport kernels, parallel_for
from pyraster._native.tile cimport (
    PR_BLOCKS, PR_DEPTH_OPAQUE, PR_DEPTH_SORTED, PR_SHAPE_TRIANGLE, PR_SMALL_BLOCKS, PR_TILE, PrDeferred, PrFragment,
    PrPattern, PrRasterState, PrSamples, PrSmallTriangles, PrTile,
)
from pyraster.differentiable.chunks cimport data_of, divide_up, floats_of, image_stride, indexed_mesh, length_of
from pyraster.differentiable.triangle_bins cimport (
    FAR_KEY, NEAR_KEY, Images, TriangleBins, bin_triangles, clip_triangle,
)
from pyraster.raster.clip cimport Polygon
from pyraster.raster.rasterize cimport place_on_grid

import numpy as np

from pyraster.differentiable.operands import new_array

cnp.import_array()

cdef enum:
    TRIANGLES_A_CLUSTER = PR_CLUSTER_SIZE // 3
    CACHE_LINE = 64

cdef uint8_t[4 * PR_CLUSTER_SIZE] SEPARATE_CORNERS = [
    byte for i in range(PR_CLUSTER_SIZE) for byte in (*(3 * (i % TRIANGLES_A_CLUSTER) + k for k in range(3)), i)
]
cdef PrPattern CENTRE_ONLY
CENTRE_ONLY.sample_count = 1


cdef struct TileWorker:  # a thread's scratch memory
    PrSamples samples[PR_BLOCKS]
    PrVertex vertices[PR_CLUSTER_SIZE]
    PrSmallTriangles small
    PrDeferred deferred
    PrTile tile
    PrRasterState state
    float* peeled  # for each of the tile's samples, the depth key of the last layer; NULL if there is no peeling
    PrFragment fragments[TRIANGLES_A_CLUSTER * PR_SMALL_BLOCKS + 1]


cdef struct Drawing:
    Images images
    TriangleBins bins
    char* workers
    size_t worker_bytes
    float* peeled


cdef void keep_unpeeled(TileWorker* worker) noexcept nogil:
    """The depth test for fragments, which pass only behind the last layer."""
    cdef size_t i, lane
    for i in range(worker.tile.fragment_count):
        fragment = &worker.fragments[i]
        sample, peeled = &worker.samples[fragment.sample], worker.peeled + 8 * fragment.sample
        for lane in range(8):
            key = fragment.depth_key[lane]
            if key >= peeled[lane] or key < sample.depth_key[lane]:
                continue
            if key > sample.depth_key[lane] or fragment.id > sample.id[lane]:
                sample.depth_key[lane], sample.id[lane] = key, fragment.id
    worker.tile.fragment_count = 0


cdef void draw_cluster(TileWorker* worker, int count, int first_id, int kept_winding) noexcept nogil:
    """Draws the triangles in `worker.vertices`, except those that it leaves in `worker.deferred.clip`."""
    cdef PrCluster cluster = PrCluster(NULL, &SEPARATE_CORNERS[0], NULL, NULL, 3 * count, count)
    cdef int i
    tile, state, deferred = &worker.tile, &worker.state, &worker.deferred
    state.first_id, state.kept_winding = first_id, kept_winding
    kernels().set_up(tile, state, &cluster, worker.vertices, NULL, 0xFFFF, 0, &worker.small, deferred)
    if worker.small.block_count:
        kernels().raster_small(tile, state, &worker.small)
        keep_unpeeled(worker)
    if deferred.thin.count:
        kernels().raster_thin(tile, state, &deferred.thin, kept_winding)
    for i in range(deferred.large_count):
        kernels().raster_large(tile, state, &deferred.large[i], kept_winding)
        keep_unpeeled(worker)


cdef void draw_clipped(const Images* images, int image, int triangle, TileWorker* worker, int id) noexcept nogil:
    cdef Polygon polygon
    cdef int i
    if not clip_triangle(images, image, triangle, &polygon):
        return
    for i in range(1, polygon.count - 1):
        worker.vertices[0] = polygon.vertices[0]
        worker.vertices[1], worker.vertices[2] = polygon.vertices[i], polygon.vertices[i + 1]
        draw_cluster(worker, 1, id, polygon.winding)


cdef void draw_bin(
    const Images* images, int image, const int32_t* triangles, int total, TileWorker* worker,
) noexcept nogil:
    cdef const PrVertex* vertices = images.vertices + image * images.vertex_stride
    cdef uint8_t[PR_CLUSTER_SIZE] clipped
    cdef int cluster, first, i, corner, count
    mesh = images.args.mesh
    kernels().clear_tile(&worker.tile)
    for cluster in range(divide_up(total, TRIANGLES_A_CLUSTER)):
        first = cluster * TRIANGLES_A_CLUSTER
        count = min(total - first, TRIANGLES_A_CLUSTER)
        for i in range(count):
            for corner in range(3):
                worker.vertices[3 * i + corner] = vertices[vertex_of(&mesh, triangles[first + i], corner)]
        draw_cluster(worker, count, first, 0)
        count = worker.deferred.clip_count
        memcpy(clipped, worker.deferred.clip, count)
        for i in range(count):
            draw_clipped(images, image, triangles[first + clipped[i]], worker, first + clipped[i])


cdef void note_layer(TileWorker* worker) noexcept nogil:
    cdef int block, lane
    for block in range(PR_BLOCKS):
        sample = &worker.samples[block]
        for lane in range(8):
            worker.peeled[8 * block + lane] = sample.depth_key[lane] if sample.id[lane] >= 0 else -INFINITY


cdef void draw_tile(void* context, int64_t index, int thread) noexcept nogil:
    cdef const Drawing* drawing = <Drawing*>context
    cdef const Images* images = &drawing.images
    cdef TileWorker* worker = <TileWorker*>(drawing.workers + thread * drawing.worker_bytes)
    cdef int image = index // (images.columns * images.rows)
    cdef int count = drawing.bins.starts[index + 1] - drawing.bins.starts[index]
    cdef int left = index % images.columns * PR_TILE, first_row = index // images.columns % images.rows * PR_TILE
    cdef const int32_t* triangles = drawing.bins.triangles + drawing.bins.starts[index] if count else NULL
    tile = &worker.tile
    tile.width, tile.height = min(images.args.width - left, PR_TILE), min(images.args.height - first_row, PR_TILE)
    if count:
        place_on_grid(tile, left, first_row, images.args.width, images.args.height, 0)
        tile.pattern, tile.far_key, tile.samples = &CENTRE_ONLY, FAR_KEY, worker.samples
        tile.fragments, tile.fragment_count, tile.placements = worker.fragments, 0, NULL
        worker.peeled = drawing.peeled + index * 8 * PR_BLOCKS if drawing.peeled else NULL
        depth_mode = PR_DEPTH_SORTED if drawing.peeled else PR_DEPTH_OPAQUE
        worker.state = PrRasterState(PR_SHAPE_TRIANGLE, depth_mode, 0, 0, NEAR_KEY, 0, 0, 0, NULL)
        draw_bin(images, image, triangles, count, worker)
        if worker.peeled:
            note_layer(worker)
    kernels().write_rast(&images.args, image, tile, left, first_row, triangles)


def nothing_peeled(images, int width, int height):
    """What `draw` takes as `peeled` for the first layer."""
    peeled = new_array((images, divide_up(width, PR_TILE) * divide_up(height, PR_TILE), 8 * PR_BLOCKS))
    peeled.fill(np.inf)
    return peeled


def draw(pos, vertices, tri, ranges, rast, rast_db, peeled, int threads):
    """Fills `rast` and `rast_db`, given what `project` made of `pos`. Moves `peeled` on by one layer."""
    cdef Drawing drawing
    memset(&drawing, 0, sizeof(drawing))
    images, args = &drawing.images, &drawing.images.args
    args.mesh, args.positions, args.position_stride = indexed_mesh(tri, pos), floats_of(pos), image_stride(pos)
    args.height, args.width = length_of(rast, 1), length_of(rast, 2)
    args.rast, args.rast_db = floats_of(rast), floats_of(rast_db)
    images.vertices, images.vertex_stride = <PrVertex*>data_of(vertices), args.position_stride // 4
    images.ranges, images.count = <int32_t*>data_of(ranges), length_of(rast, 0)
    images.columns, images.rows = divide_up(args.width, PR_TILE), divide_up(args.height, PR_TILE)
    cdef int64_t tiles = <int64_t>images.count * images.columns * images.rows
    _bins_memory = bin_triangles(images, &drawing.bins, threads)

    drawing.worker_bytes = divide_up(sizeof(TileWorker), CACHE_LINE) * CACHE_LINE
    workers = new_array((min(threads, tiles) * drawing.worker_bytes + CACHE_LINE,), np.uint8)
    drawing.workers = <char*>data_of(workers) + (-<size_t>data_of(workers)) % CACHE_LINE
    drawing.peeled = floats_of(peeled)
    with nogil:
        parallel_for(tiles, threads, draw_tile, &drawing)
