"""The first half of differentiable rasterization: projects the vertices, and sorts the triangles into tiles.

The positions are new at each step of a fit, so there is no time to make clusters. Single triangles are binned, by a
counting sort, and handed to triangle_tiles.pyx.
"""

cimport numpy as cnp
from libc.math cimport floor, fmax, fmin, isfinite
from libc.stdint cimport uint32_t
from libc.string cimport memset

from pyraster._native.cluster cimport PR_SUBPIXELS, PrFrustum
from pyraster._native.operations cimport PR_MUST_CLIP, vertex_of
from pyraster._native.runtime cimport kernels, parallel_for
from pyraster._native.shader cimport PR_PACKET
from pyraster._native.tile cimport PR_TILE
from pyraster.differentiable.chunks cimport data_of, divide_up, floats_of
from pyraster.raster.clip cimport clip_corners

import numpy as np

from pyraster.differentiable.operands import new_array

cnp.import_array()

cdef enum:
    VERTICES_A_TASK = 32 * PR_PACKET
    SHORTEST_RUN = 2048  # triangles
    MOST_RUNS = 64  # of an image
    LIST_PADDING = 16  # box_triangles writes whole vectors
    NO_TILES = 1  # a box whose left is beyond its right


cdef struct Projection:
    PrFrustum frustum
    const float* positions
    PrVertex* vertices
    size_t count


cdef void project_some(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Projection* projection = <Projection*>context
    cdef float[4 * PR_PACKET] registers, homogeneous
    cdef int32_t[PR_PACKET] tile_xy
    cdef int32_t[2] centre = [0, 0]
    cdef size_t i, k, count, first = task * VERTICES_A_TASK, end = min(first + VERTICES_A_TASK, projection.count)
    memset(registers, 0, sizeof(registers))
    while first < end:
        count = min(<size_t>PR_PACKET, end - first)
        for i in range(count):
            for k in range(4):
                registers[k * PR_PACKET + i] = projection.positions[4 * (first + i) + k]
        for i in range(count):  # an infinite z becomes NaN, which sends the vertex to clip_triangle
            registers[2 * PR_PACKET + i] += 0 * registers[2 * PR_PACKET + i]
        kernels().project_shaded(
            registers, count, &projection.frustum, centre, homogeneous, projection.vertices + first, tile_xy,
        )
        first += count


def project(cnp.ndarray pos not None, int width, int height, int threads):
    """A PrVertex for each row of `pos`, in order, and then some padding."""
    cdef Projection projection
    memset(&projection, 0, sizeof(projection))
    projection.frustum.scale_x, projection.frustum.scale_y = width * PR_SUBPIXELS / 2.0, height * PR_SUBPIXELS / 2.0
    projection.frustum.key_z, projection.frustum.key_w, projection.frustum.near_key = -1, 1, NEAR_KEY
    projection.positions, projection.count = floats_of(pos), pos.size // 4
    vertices = new_array((projection.count + PR_PACKET, 4))
    projection.vertices = <PrVertex*>data_of(vertices)
    with nogil:
        parallel_for(divide_up(projection.count, VERTICES_A_TASK), threads, project_some, &projection)
    return vertices


cdef bint clip_triangle(const Images* images, int image, int triangle, Polygon* out) noexcept nogil:
    """Returns whether any of it is left. Nothing is, if a corner is not finite."""
    cdef double[3][4] corners
    cdef PrVertex[3] projected
    cdef const float* position
    cdef size_t vertex
    cdef int i
    for i in range(3):
        vertex = vertex_of(&images.args.mesh, triangle, i)
        position = images.args.positions + image * images.args.position_stride + 4 * vertex
        if not isfinite(<double>position[0] + position[1] + position[2] + position[3]):
            return False
        corners[i][0] = position[0] * (images.args.width * PR_SUBPIXELS / 2.0)
        corners[i][1] = position[1] * (images.args.height * PR_SUBPIXELS / 2.0)
        corners[i][2], corners[i][3] = <double>position[3] - position[2], position[3]
        projected[i] = images.vertices[image * images.vertex_stride + vertex]
    return clip_corners(&corners[0][0], projected, 3, 0, NEAR_KEY, out)


cdef inline int tile_at(double coordinate, int size) noexcept nogil:
    """From a view coordinate, along an axis of `size` pixels."""
    return <int>fmin(fmax(floor(coordinate / PR_SUBPIXELS + size / 2.0), 0), size - 1) // PR_TILE


cdef uint32_t box_of_clipped(const Images* images, int image, int triangle) noexcept nogil:
    cdef Polygon polygon
    cdef uint32_t column, row, left = 255, right = 0, bottom = 255, top = 0
    cdef int i
    if not clip_triangle(images, image, triangle, &polygon):
        return NO_TILES
    for i in range(polygon.count):
        column = tile_at(polygon.vertices[i].x, images.args.width)
        row = tile_at(polygon.vertices[i].y, images.args.height)
        left, right, bottom, top = min(left, column), max(right, column), min(bottom, row), max(top, row)
    return left | right << 8 | bottom << 16 | top << 24


cdef struct Sorting:
    const Images* images
    int runs, run_length, tiles  # of an image
    int32_t* kept  # by image and run: the triangles that box_triangles listed, and then their boxes
    int32_t* kept_counts
    int64_t* places  # by image, run and tile: first a count, and then the end of the room that is still free
    int32_t* triangles


cdef inline int32_t* kept_of(const Sorting* sorting, int64_t run) noexcept nogil:
    return sorting.kept + 2 * run * (sorting.run_length + LIST_PADDING)


cdef inline void visit_tiles(const Sorting* sorting, int64_t run, bint fills) noexcept nogil:
    cdef const int32_t* kept = kept_of(sorting, run)
    cdef const uint32_t* boxes = <const uint32_t*>kept + sorting.run_length + LIST_PADDING
    cdef int64_t* places = sorting.places + run * sorting.tiles
    cdef uint32_t row, column, columns = sorting.images.columns
    cdef int i
    for i in range(sorting.kept_counts[run]):
        for row in range(boxes[i] >> 16 & 255, (boxes[i] >> 24) + 1):
            for column in range(boxes[i] & 255, (boxes[i] >> 8 & 255) + 1):
                places[row * columns + column] += -1 if fills else 1
                if fills:
                    sorting.triangles[places[row * columns + column]] = kept[i]


cdef void count_run(void* context, int64_t run, int worker) noexcept nogil:
    cdef const Sorting* sorting = <Sorting*>context
    cdef const Images* images = sorting.images
    cdef int i, image = run // sorting.runs, skipped = run % sorting.runs * sorting.run_length
    cdef int32_t* kept = kept_of(sorting, run)
    cdef int32_t* boxes = kept + sorting.run_length + LIST_PADDING
    sorting.kept_counts[run] = kernels().box_triangles(
        &images.args, images.vertices + image * images.vertex_stride, images.ranges[2 * image] + skipped,
        min(images.ranges[2 * image + 1] - skipped, sorting.run_length), kept, boxes,
    )
    for i in range(sorting.kept_counts[run]):
        if boxes[i] == PR_MUST_CLIP:
            boxes[i] = box_of_clipped(images, image, kept[i])
    memset(sorting.places + run * sorting.tiles, 0, sorting.tiles * sizeof(int64_t))
    visit_tiles(sorting, run, False)


cdef void fill_run(void* context, int64_t run, int worker) noexcept nogil:
    visit_tiles(<Sorting*>context, run, True)


cdef int64_t share_out_room(const Sorting* sorting, int64_t* starts) noexcept nogil:
    """Turns the counts into places, with later runs first. Returns the total."""
    cdef int64_t image, tile, run, total = 0
    for image in range(sorting.images.count):
        for tile in range(sorting.tiles):
            starts[image * sorting.tiles + tile] = total
            for run in range((image + 1) * sorting.runs - 1, image * sorting.runs - 1, -1):
                total += sorting.places[run * sorting.tiles + tile]
                sorting.places[run * sorting.tiles + tile] = total
    starts[<int64_t>sorting.images.count * sorting.tiles] = total
    return total


cdef object bin_triangles(const Images* images, TriangleBins* bins, int threads):
    """Fills `bins`, and returns what owns their memory."""
    cdef Sorting sorting
    cdef int image, most = 1
    for image in range(images.count):
        most = max(most, images.ranges[2 * image + 1])
    sorting.images, sorting.tiles = images, images.columns * images.rows
    sorting.runs = min(divide_up(most, SHORTEST_RUN), MOST_RUNS)
    sorting.run_length = divide_up(most, sorting.runs)
    cdef int64_t runs = <int64_t>images.count * sorting.runs
    kept, kept_counts = new_array((runs, 2, sorting.run_length + LIST_PADDING), np.int32), new_array((runs,), np.int32)
    places = new_array((runs, sorting.tiles), np.int64)
    starts = new_array((images.count * sorting.tiles + 1,), np.int64)
    sorting.kept, sorting.kept_counts = <int32_t*>data_of(kept), <int32_t*>data_of(kept_counts)
    sorting.places, bins.starts = <int64_t*>data_of(places), <int64_t*>data_of(starts)
    with nogil:
        parallel_for(runs, threads, count_run, &sorting)
    cdef int64_t total = share_out_room(&sorting, <int64_t*>data_of(starts))
    triangles = new_array((1 << int(total).bit_length(),), np.int32)  # a round size finds the last call's memory
    bins.triangles = sorting.triangles = <int32_t*>data_of(triangles)
    with nogil:
        parallel_for(runs, threads, fill_run, &sorting)
    return triangles, starts
