"""The second step of antialiasing: finds where a visible silhouette passes between each marked pair of pixels.

It starts in the triangle of the nearer pixel, and walks over the surface towards the other pixel until the surface ends
or folds back. The paper looks at the first triangle alone. But a curved surface is seen edge-on at its silhouette, so
the last triangles seldom cover a pixel's centre, and most of the gradient would be lost.
"""

cimport numpy as cnp
from libc.math cimport INFINITY, fabs, fmax
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from pyraster._native.buffer cimport PrBuffer, pr_release, pr_reserve
from pyraster._native.operations cimport PrRasterArguments, vertex_of
from pyraster.differentiable.chunks cimport (
    CHUNK_PIXELS, Chunks, data_of, divide_up, floats_of, image_stride, indexed_mesh, length_of, run_chunks,
)
from pyraster.geometry.neighbours cimport edge_end, edge_start, is_silhouette
from pyraster.differentiable.silhouette_marks cimport Outlines, mark_silhouettes

import numpy as np

cnp.import_array()

cdef enum:
    MOST_STEPS = 256  # triangles between two pixels' centres

cdef double SLACK = 1 / 128.0  # pixels: how far beyond a centre rounding to subpixels can leave the true edge


cdef struct Found:  # in one chunk
    PrBuffer crossings
    size_t count
    bint lacks_memory


cdef struct Search:
    Outlines outlines
    size_t pixels, chunks_an_image
    Found* found


cdef inline int counting_axis(const PrRasterArguments* args, const float* start, const float* end) noexcept nogil:
    """0 for a steep edge, which counts between pixels that are side by side, and 1 for a shallow one."""
    a, b = relative_to(start, 0, 0), relative_to(end, 0, 0)
    return fabs(line_slope(a, b, 0)) * args.height <= fabs(line_slope(a, b, 1)) * args.width


cdef bint walk(const Outlines* outlines, size_t pose, uint32_t triangle, Crossing* crossing) noexcept nogil:
    """Completes a crossing that has its pixels and axis. Returns False if no silhouette counts for them."""
    args = &outlines.args
    cdef const float* positions = args.positions + pose * args.position_stride
    cdef const signed char* facing = outlines.facing + pose * args.mesh.triangle_count
    cdef double x = centre_of(crossing.inside % args.width, args.width)
    cdef double y = centre_of(crossing.inside // args.width % args.height, args.height)
    cdef double[2] pixel_size = [2.0 / args.width, 2.0 / args.height]
    cdef int i, leaves_by, axis = crossing.axis
    cdef double slope, share, nearest, step = pixel_size[axis] * (1 if crossing.outside > crossing.inside else -1)
    cdef Relative[3] corners
    cdef int32_t neighbour
    for _ in range(MOST_STEPS):
        for i in range(3):
            corners[i] = relative_to(positions + 4 * <size_t>vertex_of(&args.mesh, triangle, i), x, y)
        nearest, leaves_by = INFINITY, -1
        for i in range(3):
            a, b = corners[edge_start(i)], corners[edge_end(i)]
            slope = line_slope(a, b, axis) * step
            share = (a.y * b.x - a.x * b.y) / slope
            if slope * facing[triangle] < 0 and share < nearest:
                nearest, leaves_by = share, i
        if not nearest <= 1 + SLACK:
            return False
        neighbour = outlines.neighbours[3 * triangle + leaves_by]
        if is_silhouette(facing, triangle, neighbour):
            crossing.start = vertex_of(&args.mesh, triangle, edge_start(leaves_by))
            crossing.end = vertex_of(&args.mesh, triangle, edge_end(leaves_by))
            crossing.share = fmax(nearest, -SLACK)
            return axis == counting_axis(
                args, positions + 4 * <size_t>crossing.start, positions + 4 * <size_t>crossing.end,
            )
        triangle = neighbour >> 1
    return False


cdef void examine_pair(const Search* search, size_t pose, size_t pixel, int axis, Found* found) noexcept nogil:
    args = &search.outlines.args
    cdef Crossing crossing = Crossing(pixel, pixel + (args.width if axis else 1), 0, 0, 0, axis)
    cdef const float* here = args.rast + 4 * crossing.inside
    cdef const float* there = args.rast + 4 * crossing.outside
    if here[3] == there[3]:
        return
    if here[3] == 0 or (there[3] != 0 and there[2] < here[2]):
        crossing.inside, crossing.outside, here = crossing.outside, crossing.inside, there
    cdef float name = here[3]
    if not (1 <= name <= args.mesh.triangle_count and walk(&search.outlines, pose, <uint32_t>name - 1, &crossing)):
        return
    crossings = <Crossing*>pr_reserve(&found.crossings, (found.count + 1) * sizeof(Crossing))
    if crossings:
        crossings[found.count] = crossing
        found.count += 1
    else:
        found.lacks_memory = True


cdef bint search_chunk(const void* context, size_t image, size_t first, int count, float* sums) noexcept nogil:
    search = <const Search*>context
    cdef size_t pose = image if search.outlines.poses > 1 else 0, start = first - image * search.pixels
    cdef const uint8_t* marks = search.outlines.marks + 2 * (pose * search.pixels + start)
    cdef const float* names = search.outlines.args.rast + 4 * first + 3
    cdef Found* found = search.found + image * search.chunks_an_image + start // CHUNK_PIXELS
    cdef float last_name = search.outlines.args.mesh.triangle_count
    cdef uint64_t eight
    cdef int i
    for i in range(count):
        if not (names[4 * i] >= 0 and names[4 * i] <= last_name):
            return False
    i = 0
    while i < 2 * count:
        if i % 8 == 0 and i + 8 <= 2 * count:
            memcpy(&eight, marks + i, 8)
            if not eight:
                i += 8
                continue
        if marks[i]:
            examine_pair(search, pose, first + i // 2, i % 2, found)
        i += 1
    return True


cdef object gather(const Found* found, size_t chunks):
    cdef size_t chunk, total = 0
    for chunk in range(chunks):
        if found[chunk].lacks_memory:
            raise MemoryError("there is no memory for the silhouettes")
        total += found[chunk].count
    crossings = np.empty((total, sizeof(Crossing) // 8), np.int64)
    cdef Crossing* end = <Crossing*>data_of(crossings)
    for chunk in range(chunks):
        if found[chunk].count:
            memcpy(end, found[chunk].crossings.data, found[chunk].count * sizeof(Crossing))
            end += found[chunk].count
    return crossings


def find_crossings(rast, pos, tri, neighbours, int threads):
    """An array with a Crossing in each row, image by image. None if `rast` names a triangle that `tri` lacks."""
    cdef Search search
    cdef size_t chunk, images = length_of(rast, 0)
    outlines = &search.outlines
    outlines.args = PrRasterArguments(
        indexed_mesh(tri, pos), floats_of(pos), image_stride(pos), length_of(rast, 2), length_of(rast, 1),
        floats_of(rast), NULL, NULL, NULL,
    )
    outlines.neighbours, outlines.poses = <int32_t*>data_of(neighbours), images if pos.ndim == 3 else 1
    _marks_memory = mark_silhouettes(outlines, threads)

    search.pixels = length_of(rast, 1) * length_of(rast, 2)
    search.chunks_an_image = divide_up(search.pixels, CHUNK_PIXELS)
    found = np.zeros(images * search.chunks_an_image * sizeof(Found), np.uint8)
    search.found = <Found*>data_of(found)
    try:
        if not run_chunks(search_chunk, &search, Chunks(images, search.pixels, CHUNK_PIXELS), None, threads):
            return None
        return gather(search.found, images * search.chunks_an_image)
    finally:
        for chunk in range(images * search.chunks_an_image):
            pr_release(&search.found[chunk].crossings)
