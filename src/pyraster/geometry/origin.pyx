"""Chooses the point from which a geometry's vertices are measured when they are rounded to float32.

That is zero, unless the geometry lies far from it for its size; then it is the centre of its box. Stray vertices, such
as the (0, 0, 0) of a survey's missing points, are left out of that box. They are found from a sample of the vertices,
sorted along one direction, in which a tight patch is a run of neighbours.
"""

from libc.math cimport INFINITY, fabs, fmax
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from pyraster._native.runtime cimport kernels

cdef enum:
    SAMPLES = 128
    FAR_AWAY = 16  # a geometry this many of its own sizes from zero is measured from its centre instead
    TIGHT = 256  # half of the vertices in a box this many times smaller than that of all means that there are strays
    BULK_REACH = 16  # a vertex within this many sizes of that half's box is not a stray
    PATCH_SAMPLES = 6  # the fewest that make a patch
    BLURRED = 1 << 16  # a patch this many of its sizes from the origin is rounded by up to 1/256 of its size


cdef struct Sample:
    double key  # its place along a direction that no grid of vertices lines up with
    double position[3]
    double primitive_size


cdef struct Box:
    double low[3]
    double high[3]


cdef inline void read_vertex(const PrMesh* mesh, int64_t vertex, double* out) noexcept nogil:
    cdef int64_t axis, first = 3 * min(vertex, mesh.vertex_count - 1)
    for axis in range(3):
        if mesh.is_double:
            out[axis] = (<const double*>mesh.positions)[first + axis]
        else:
            out[axis] = (<const float*>mesh.positions)[first + axis]


cdef inline Box empty_box() noexcept nogil:
    cdef Box box
    cdef int axis
    for axis in range(3):
        box.low[axis], box.high[axis] = INFINITY, -INFINITY
    return box


cdef inline void widen(Box* box, const double* point) noexcept nogil:
    cdef int axis
    for axis in range(3):
        box.low[axis], box.high[axis] = min(box.low[axis], point[axis]), max(box.high[axis], point[axis])


cdef inline double size_of(const Box* box) noexcept nogil:
    return max(box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2])


cdef inline double distance_to(const Box* box, const double* point) noexcept nogil:
    """From the box's centre, along the axis on which it is greatest."""
    cdef double distance = 0
    cdef int axis
    for axis in range(3):
        distance = max(distance, fabs((box.high[axis] + box.low[axis]) / 2 - point[axis]))
    return distance


cdef Box box_of(const Sample* samples, int count) noexcept nogil:
    cdef Box box = empty_box()
    cdef int i
    for i in range(count):
        widen(&box, samples[i].position)
    return box


cdef int compare_samples(const void* first, const void* second) noexcept nogil:
    """A total order, so that every C library's qsort gives the same result."""
    cdef const double* a = <const double*>first
    cdef const double* b = <const double*>second
    cdef size_t i
    for i in range(sizeof(Sample) // sizeof(double)):
        if a[i] != b[i]:
            return -1 if a[i] < b[i] else 1
    return 0


cdef int take_samples(const PrMesh* mesh, Sample* samples) noexcept nogil:
    """Vertices that are drawn, sorted and without repeats. Gives their number."""
    cdef uint64_t corner, corner_count = mesh.primitive_count * mesh.corners
    cdef int i, k, kept = 0, count = min(corner_count, <uint64_t>SAMPLES)
    cdef double[3] point
    cdef double* position
    cdef Box primitive
    for i in range(count):
        # Steps of the golden ratio, as a 32-bit fraction, fall in step with no pattern in the rows.
        corner = <uint64_t>i if corner_count <= SAMPLES else <uint32_t>(i * 0x9E3779B9ULL) * corner_count >> 32
        position, primitive = samples[i].position, empty_box()
        read_vertex(mesh, mesh.indices[corner], position)
        for k in range(mesh.corners):
            read_vertex(mesh, mesh.indices[corner - corner % mesh.corners + k], point)
            widen(&primitive, point)
        samples[i].key = position[0] + 0.754877666 * position[1] + 0.569840291 * position[2]
        samples[i].primitive_size = size_of(&primitive)
    qsort(samples, count, sizeof(Sample), compare_samples)
    for i in range(count):
        if not kept or samples[i].key != samples[kept - 1].key:
            samples[kept] = samples[i]
            kept += 1
    return kept


cdef Box tightest_run(const Sample* samples, int count, int length) noexcept nogil:
    cdef int i, best = 0
    for i in range(count - length + 1):
        if samples[i + length - 1].key - samples[i].key < samples[best + length - 1].key - samples[best].key:
            best = i
    return box_of(samples + best, length)


cdef inline bint is_far_away(const Box* box) noexcept nogil:
    cdef double[3] zero = [0, 0, 0]
    return distance_to(box, zero) > FAR_AWAY * size_of(box)


cdef Box box_without_strays(const PrMesh* mesh, const Box* core) noexcept nogil:
    """`core` is the box of the tightest half of the samples, or NULL."""
    cdef Box box
    cdef double[6] limits
    cdef double[3] point
    cdef int64_t i
    kernels().mesh_box(mesh, limits)
    for i in range(3):
        box.low[i], box.high[i] = limits[i], limits[3 + i]
    if not core or TIGHT * size_of(core) >= size_of(&box):
        return box
    cdef double reach = BULK_REACH * size_of(core)
    box = empty_box()
    for i in range(mesh.vertex_count):
        read_vertex(mesh, i, point)
        if distance_to(core, point) <= reach:
            widen(&box, point)
    return box


cdef double blurred_patch_distance(const Sample* samples, int count, const double* origin) noexcept nogil:
    cdef Box patch
    cdef double size
    cdef int i, k
    for i in range(count - PATCH_SAMPLES + 1):
        patch = box_of(samples + i, PATCH_SAMPLES)
        size = size_of(&patch)
        for k in range(i, i + PATCH_SAMPLES):  # the tips of long triangles, as at a sphere's pole, are no patch
            size = fmax(size, samples[k].primitive_size)
        if distance_to(&patch, origin) > BLURRED * size:
            return distance_to(&patch, origin)
    return 0


cdef double choose_origin(const PrMesh* mesh, double* origin) noexcept nogil:
    """Gives the distance from `origin` to a patch that is too far from it to keep its detail, or 0."""
    cdef Sample[SAMPLES] samples
    cdef int axis, count = take_samples(mesh, samples) if mesh.vertex_count else 0
    cdef Box box, core
    origin[0] = origin[1] = origin[2] = 0
    if count >= 2:
        core = tightest_run(samples, count, max((count + 1) // 2, 2))
    if count < 2 or is_far_away(&core):  # otherwise no box round the core is, and the vertices need not be read
        box = box_without_strays(mesh, &core if count >= 2 else NULL)
        if is_far_away(&box):
            for axis in range(3):
                origin[axis] = (box.high[axis] + box.low[axis]) / 2
    return blurred_patch_distance(samples, count, origin)
