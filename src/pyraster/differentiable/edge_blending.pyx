"""The last step of antialiasing: blends the pixels on the two sides of each crossing, and its backward pass.

The border between two pixels lies half way. A silhouette beyond it covers some of the outside pixel, and one short of
it uncovers some of the inside pixel. That pixel takes as much of the other's colour.
"""

cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from pyraster._native.runtime cimport parallel_for
from pyraster.differentiable.chunks cimport (
    CHUNK_PIXELS, Chunks, clear_array, data_of, floats_of, image_stride, length_of, run_chunks,
)
from pyraster.differentiable.crossings cimport Crossing, Relative, centre_of, line_slope, relative_to

cnp.import_array()


cdef struct Blending:
    const Crossing* crossings
    size_t count, pixels, channels
    int width, height
    const float* source  # the colours, or backward the output's gradient
    float* target
    const float* color  # this and the rest are for the gradient of the positions
    const float* positions
    float* grad_positions
    size_t position_stride


cdef Blending blending_of(crossings, source) except *:
    cdef int height = length_of(source, 1), width = length_of(source, 2)
    return Blending(
        <Crossing*>data_of(crossings), length_of(crossings, 0), <size_t>width * height, length_of(source, 3), width,
        height, floats_of(source), NULL, NULL, NULL, NULL, 0,
    )


cdef const Crossing* first_of_image(const Blending* blending, int64_t image) noexcept nogil:
    cdef size_t middle, low = 0, high = blending.count
    while low < high:
        middle = (low + high) // 2
        if blending.crossings[middle].inside < <int64_t>(image * blending.pixels):
            low = middle + 1
        else:
            high = middle
    return blending.crossings + low


cdef inline int64_t changed_pixel(const Crossing* crossing) noexcept nogil:
    return crossing.outside if crossing.share > 0.5 else crossing.inside


cdef bint copy_chunk(const void* context, size_t image, size_t first, int count, float* sums) noexcept nogil:
    blending = <const Blending*>context
    cdef size_t start = first * blending.channels
    memcpy(blending.target + start, blending.source + start, count * blending.channels * sizeof(float))
    return True


cdef inline void blend_image(const Blending* blending, int64_t image, bint is_backward) noexcept nogil:
    cdef size_t c, changed, other, channels = blending.channels
    cdef float weight
    crossing, end = first_of_image(blending, image), first_of_image(blending, image + 1)
    while crossing < end:
        changed = changed_pixel(crossing) * channels
        other = (crossing.inside + crossing.outside) * channels - changed
        weight = fabs(crossing.share - 0.5)
        for c in range(channels):
            if is_backward:
                blending.target[changed + c] -= weight * blending.source[changed + c]
                blending.target[other + c] += weight * blending.source[changed + c]
            else:
                blending.target[changed + c] += weight * (blending.source[other + c] - blending.source[changed + c])
        crossing += 1


cdef void image_forward(void* context, int64_t image, int worker) noexcept nogil:
    blend_image(<Blending*>context, image, False)


cdef void image_backward(void* context, int64_t image, int worker) noexcept nogil:
    blend_image(<Blending*>context, image, True)


def blend(crossings, source, target, bint is_backward, int threads):
    """Fills `target` with the blended colours, or backward with their gradient."""
    cdef Blending blending = blending_of(crossings, source)
    cdef size_t images = length_of(source, 0)
    blending.target = floats_of(target)
    run_chunks(copy_chunk, &blending, Chunks(images, blending.pixels, 4 * CHUNK_PIXELS), None, threads)
    with nogil:
        parallel_for(images, threads, image_backward if is_backward else image_forward, &blending)


cdef inline void push_vertex(float* gradient, Relative other, double scale, double x, double y) noexcept nogil:
    """Adds `scale` times the derivative of `vertex.x * other.y - vertex.y * other.x`, both relative to (x, y)."""
    gradient[0] += scale * other.y
    gradient[1] -= scale * other.x
    gradient[3] += scale * (y * other.x - x * other.y)


cdef void push_edge(const Blending* blending, size_t pose, const Crossing* crossing) noexcept nogil:
    cdef size_t c, channels = blending.channels
    cdef double grad_share = 0
    for c in range(channels):
        grad_share += blending.source[changed_pixel(crossing) * channels + c] * (
            <double>blending.color[crossing.inside * channels + c] - blending.color[crossing.outside * channels + c]
        )
    cdef double step = (2.0 if crossing.outside > crossing.inside else -2.0) / (
        blending.height if crossing.axis else blending.width
    )
    cdef double[2] point = [
        centre_of(crossing.inside % blending.width, blending.width),
        centre_of(crossing.inside // blending.width % blending.height, blending.height),
    ]
    point[crossing.axis] += crossing.share * step
    cdef size_t start = pose * blending.position_stride + 4 * <size_t>crossing.start
    cdef size_t end = pose * blending.position_stride + 4 * <size_t>crossing.end
    a = relative_to(blending.positions + start, point[0], point[1])
    b = relative_to(blending.positions + end, point[0], point[1])
    # The crossing stays on the edge's line, so it moves by the change in the line's function over its slope.
    cdef double scale = -grad_share / (line_slope(a, b, crossing.axis) * step)
    push_vertex(blending.grad_positions + start, b, scale, point[0], point[1])
    push_vertex(blending.grad_positions + end, a, -scale, point[0], point[1])


cdef void push_edges(void* context, int64_t pose, int worker) noexcept nogil:
    blending = <const Blending*>context
    crossing, end = blending.crossings, blending.crossings + blending.count
    if blending.position_stride:
        crossing, end = first_of_image(blending, pose), first_of_image(blending, pose + 1)
    while crossing < end:
        push_edge(blending, pose, crossing)
        crossing += 1


def edge_gradients(crossings, color, pos, grad_out, grad_pos, int threads):
    cdef Blending blending = blending_of(crossings, grad_out)
    blending.color, blending.positions, blending.grad_positions = floats_of(color), floats_of(pos), floats_of(grad_pos)
    blending.position_stride = image_stride(pos)
    cdef size_t poses = length_of(pos, 0) if blending.position_stride else 1
    clear_array(grad_pos, threads)
    with nogil:
        parallel_for(poses, threads, push_edges, &blending)
