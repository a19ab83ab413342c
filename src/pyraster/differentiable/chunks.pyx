"""Shares the pixels of a batch among threads, in chunks, and adds up what they give to a table of vertices.

The order of a float32 sum changes its last bits. So the chunks are dealt out to a number of partial sums that depends
on the sizes alone. One thread makes each, and they are added up in order.
"""

from libc.string cimport memset

from pyraster._native.runtime cimport parallel_for
from pyraster.raster.state cimport pr_load_flag, pr_store_flag

from pyraster.differentiable.operands import new_array

cnp.import_array()

cdef enum:
    MOST_PARTIAL_SUMS = 64  # of one table
    BYTES_A_TASK = 1 << 17  # for clearing and adding arrays


cdef struct Work:
    ChunkTask task
    const void* args
    Chunks chunks
    size_t chunks_an_image
    int has_failed
    float* total  # the tables, each of which is also its own first partial sum
    float* others  # the further partial sums, by table
    size_t table_floats, chunks_a_table, sums_a_table, tasks_a_table


cdef void run_chunk(Work* work, size_t chunk, float* sums) noexcept nogil:
    cdef size_t image = chunk // work.chunks_an_image, start = chunk % work.chunks_an_image * work.chunks.size
    cdef int count = min(work.chunks.size, work.chunks.pixels - start)
    if not work.task(work.args, image, image * work.chunks.pixels + start, count, sums):
        pr_store_flag(&work.has_failed, True)


cdef void run_alone(void* context, int64_t chunk, int worker) noexcept nogil:
    run_chunk(<Work*>context, chunk, NULL)


cdef inline float* partial_sum(const Work* work, size_t table, size_t number) noexcept nogil:
    if number == 0:
        return work.total + table * work.table_floats
    return work.others + (table * (work.sums_a_table - 1) + number - 1) * work.table_floats


cdef void make_partial_sum(void* context, int64_t index, int worker) noexcept nogil:
    cdef Work* work = <Work*>context
    cdef size_t table = index // work.sums_a_table, chunk = index % work.sums_a_table
    cdef float* sums = partial_sum(work, table, chunk)
    memset(sums, 0, work.table_floats * sizeof(float))
    while chunk < work.chunks_a_table:
        run_chunk(work, table * work.chunks_a_table + chunk, sums)
        chunk += work.sums_a_table


cdef void add_partial_sums(void* context, int64_t index, int worker) noexcept nogil:
    cdef const Work* work = <Work*>context
    cdef size_t table = index // work.tasks_a_table, start = index % work.tasks_a_table * (BYTES_A_TASK // 4)
    cdef size_t number, i, end = min(start + BYTES_A_TASK // 4, work.table_floats)
    cdef float* total = partial_sum(work, table, 0)
    for number in range(1, work.sums_a_table):
        other = partial_sum(work, table, number)
        for i in range(start, end):
            total[i] += other[i]


cdef bint run_chunks(ChunkTask task, const void* args, Chunks chunks, cnp.ndarray total, int threads) except -1:
    """Returns whether every task did. `total` is None, or the tables to fill: one for all images, or one for each."""
    cdef Work work
    memset(&work, 0, sizeof(work))
    work.task, work.args, work.chunks = task, args, chunks
    work.chunks_an_image = divide_up(chunks.pixels, chunks.size)
    if total is None or total.size == 0:
        with nogil:
            parallel_for(chunks.images * work.chunks_an_image, threads, run_alone, &work)
        return not pr_load_flag(&work.has_failed)

    cdef size_t tables = chunks.images if image_stride(total) else 1, vertex_count = length_of(total, -2)
    work.total, work.table_floats = floats_of(total), vertex_count * length_of(total, -1)
    work.chunks_a_table = chunks.images // tables * work.chunks_an_image
    # Clearing and adding the partial sums must not cost more than the pixels do.
    cdef size_t most = min(work.chunks_a_table, chunks.images // tables * chunks.pixels // vertex_count)
    work.sums_a_table = 1
    while 2 * work.sums_a_table <= most and 2 * work.sums_a_table * tables <= MOST_PARTIAL_SUMS:
        work.sums_a_table *= 2
    others = new_array((tables, work.sums_a_table - 1, work.table_floats))
    work.others, work.tasks_a_table = floats_of(others), divide_up(4 * work.table_floats, BYTES_A_TASK)
    with nogil:
        parallel_for(tables * work.sums_a_table, threads, make_partial_sum, &work)
        if work.sums_a_table > 1:
            parallel_for(tables * work.tasks_a_table, threads, add_partial_sums, &work)
    return not pr_load_flag(&work.has_failed)


cdef struct Bytes:
    char* data
    size_t size


cdef void clear_part(void* context, int64_t index, int worker) noexcept nogil:
    cdef const Bytes* memory = <Bytes*>context
    memset(memory.data + index * BYTES_A_TASK, 0, min(<size_t>BYTES_A_TASK, memory.size - index * BYTES_A_TASK))


cdef int clear_array(cnp.ndarray array, int threads) except -1:
    cdef Bytes memory = Bytes(<char*>data_of(array), cnp.PyArray_NBYTES(array))
    with nogil:
        parallel_for(divide_up(memory.size, BYTES_A_TASK), threads, clear_part, &memory)
    return 0
