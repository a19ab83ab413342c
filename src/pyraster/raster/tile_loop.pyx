"""Takes one tile from its bins to the caller's arrays, each of which it writes while the tile is in the cache."""

from libc.stdint cimport int32_t, uint32_t

from pyraster._native.accumulation cimport PrBatch, PrCanvas, PrRecords, PrWindow
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.shader cimport (
    PR_BATCH, PR_SMOOTH, PR_SOURCE_BARYCENTRIC, PR_SOURCE_NORMAL, PR_SOURCE_UV, PrVarying,
)
from pyraster._native.tile cimport PR_TILE, PrCell
from pyraster.raster.bin cimport blank_run, gather_entries
from pyraster.raster.flat_layers cimport blend_sheets
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.interrupt cimport may_go_on
from pyraster.raster.rasterize cimport open_tile, rasterize
from pyraster.raster.shade cimport next_batch, open_queues, records_of, shade_backdrop, shade_layers, shade_opaque
from pyraster.raster.state cimport (
    BARYCENTRIC, COLOR, DEPTH, INSTANCE, LINEAR, NO_MEMORY, NORMAL, OUTPUT_COUNT, POSITION, SCRATCH_WINDOW, TRIANGLE,
    UV, Entry, Pass, Worker, fail, pixel_bytes,
)


cdef inline PrWindow in_frame(const Pass* p, const Worker* worker, int output) noexcept nogil:
    cdef size_t size = pixel_bytes(output)
    return PrWindow(p.outputs[output] + (<size_t>worker.top * p.view.width + worker.left) * size, p.view.width * size)


cdef inline bint is_direct(const Pass* p, const Worker* worker, int output) noexcept nogil:
    return p.outputs[output] != NULL and not (p.streams or worker.tile.width % 4 or worker.tile.height % 2)


cdef PrWindow open_window(const Pass* p, const Worker* worker, int output, int scratch) noexcept nogil:
    """Kernels write whole blocks, so a tile that ends inside one, or is streamed, takes one of 3 scratch windows."""
    if is_direct(p, worker, output):
        return in_frame(p, worker, output)
    return PrWindow(<char*>worker.scratch.data + scratch * SCRATCH_WINDOW, PR_TILE * pixel_bytes(output))


cdef inline void copy_window(
    const Pass* p, const Worker* worker, PrWindow target, PrWindow source, int output, bint streams,
) noexcept nogil:
    p.kernels.copy_window(&target, &source, worker.tile.width * pixel_bytes(output), worker.tile.height, streams)


cdef void close_window(const Pass* p, const Worker* worker, int output, PrWindow window) noexcept nogil:
    if p.outputs[output] and not is_direct(p, worker, output):
        copy_window(p, worker, in_frame(p, worker, output), window, output, p.streams)


cdef void fill_background(const Pass* p, const Worker* worker, int output, PrWindow window) noexcept nogil:
    """A window with no stride is one row that stands for all."""
    cdef uint32_t word = p.film.background_bytes if output == COLOR else 0xFFFFFFFFU if output == TRIANGLE else 0
    cdef uint32_t[4] pattern = [word, word, word, word]
    if output == COLOR and p.background_image:
        corner = p.background_image + <size_t>worker.top * p.view.width + worker.left
        copy_window(p, worker, window, PrWindow(<char*>corner, 4 * <size_t>p.view.width), COLOR, False)
    else:
        p.kernels.fill_window(
            &window, worker.tile.width * pixel_bytes(output), worker.tile.height if window.stride else 1,
            <const void*>p.film.background if output == LINEAR else <const void*>pattern,
        )


cdef void write_background(const Pass* p, const Worker* worker, int output) noexcept nogil:
    cdef PrWindow row = PrWindow(<char*>worker.scratch.data, 0)
    if p.streams and not (output == COLOR and p.background_image):
        fill_background(p, worker, output, row)
        copy_window(p, worker, in_frame(p, worker, output), row, output, True)
    else:
        fill_background(p, worker, output, in_frame(p, worker, output))


cdef bint resolve_color(const Pass* p, Worker* worker, bint uses_canvas) noexcept nogil:
    cdef PrWindow color = open_window(p, worker, COLOR, 0), linear = open_window(p, worker, LINEAR, 1)
    fill_background(p, worker, COLOR, color)
    if worker.opaque_count and not shade_opaque(p, worker, NULL if uses_canvas else &color):
        return False
    if p.backdrop:
        shade_backdrop(p, worker)
    if uses_canvas:
        p.kernels.develop_canvas(
            &worker.tile, <PrCanvas*>worker.canvas.data, &p.film, p.background_image != NULL, &color,
            &linear if p.outputs[<int>LINEAR] else NULL,
        )
    close_window(p, worker, COLOR, color)
    close_window(p, worker, LINEAR, linear)
    return True


cdef bint resolve_attributes(const Pass* p, Worker* worker, const PrCell* surface, int stride) noexcept nogil:
    """The outputs that are interpolated like a shader's varyings."""
    cdef int[3] kinds = [BARYCENTRIC, NORMAL, UV], outputs
    cdef int[3] sources = [PR_SOURCE_BARYCENTRIC, PR_SOURCE_NORMAL, PR_SOURCE_UV]
    cdef PrVarying[3] varyings
    cdef PrWindow[3] windows
    cdef float[9 * PR_BATCH] registers
    cdef int i, count = 0
    for i in range(3):
        if p.outputs[kinds[i]]:
            varyings[count] = PrVarying(sources[i], PR_SMOOTH, 2 if kinds[i] == UV else 3, -1, 3 * count, -1, -1)
            outputs[count], windows[count] = kinds[i], open_window(p, worker, kinds[i], count)
            fill_background(p, worker, kinds[i], windows[count])
            count += 1
    if not count:
        return True
    worker.queues.one_group = True
    p.kernels.queue_surface(surface, stride, &worker.queues)
    if not build_records(p, worker, 0, worker.drawn_count, varyings, count):
        return False
    cdef PrRecords records = records_of(worker)
    cdef PrBatch* batch = next_batch(worker)
    while batch:
        p.kernels.interpolate(&worker.tile, batch, &records, varyings, count, registers)
        for i in range(count):
            p.kernels.write_attribute(batch, &registers[3 * i * PR_BATCH], varyings[i].source, &windows[i])
        batch = next_batch(worker)
    for i in range(count):
        close_window(p, worker, outputs[i], windows[i])
    return True


cdef bint write_ids(
    const Pass* p, Worker* worker, int output, const PrCell* surface, int stride, PrWindow* window,
) noexcept nogil:
    cdef const uint32_t** rows = <const uint32_t**>pr_reserve(&worker.lookup, worker.entry_count * sizeof(void*))
    cdef int32_t* instances = <int32_t*>rows
    cdef const Entry* entry
    cdef int i, place
    if not rows:
        return fail(p, NO_MEMORY)
    for i in range(-1, worker.drawn_count):
        place = (<int32_t*>worker.drawn.data)[i] if i >= 0 else 0  # empty lanes read the first place
        entry = <Entry*>worker.entries.data + place
        if output == INSTANCE:
            instances[place] = p.scene.items[entry.draw].instance
        else:
            rows[place] = p.draws[entry.draw].part.mesh.clusters[entry.cluster].rows
    p.kernels.write_ids(&worker.tile, surface, stride, instances if output == INSTANCE else NULL, rows, window)
    return True


cdef bint resolve_surface(const Pass* p, Worker* worker) noexcept nogil:
    cdef const PrCell* surface = worker.tile.cells + p.pattern.centre
    cdef int output, stride = p.pattern.cell_count
    cdef PrWindow window
    if worker.tile.fragment_count:
        surface, stride = (<PrCanvas*>worker.canvas.data).surface, 1
    for output in range(<int>DEPTH, <int>OUTPUT_COUNT):
        if not p.outputs[output] or output in (BARYCENTRIC, NORMAL, UV):
            continue
        window = open_window(p, worker, output, 0)
        if output == DEPTH:
            p.kernels.write_depth(&worker.tile, surface, stride, &p.view.back, &window)
        elif output == POSITION:
            p.kernels.write_position(&worker.tile, surface, stride, &p.view.back, &window)
        elif not write_ids(p, worker, output, surface, stride, &window):
            return False
        close_window(p, worker, output, window)
    return resolve_attributes(p, worker, surface, stride)


cdef void draw_tile(void* context, int64_t index, int worker_index) noexcept nogil:
    cdef const Pass* p = <Pass*>context
    cdef Worker* worker = p.workers[worker_index]
    cdef bint has_linear = p.outputs[<int>LINEAR] != NULL
    cdef bint shades_background = p.backdrop != NULL or (has_linear and p.background_image != NULL)
    cdef int output
    open_tile(p, worker, index)
    if p.pattern.color_samples == 1 and p.pattern.centre < 0 and not p.warps:
        worker.sheet_count = 0
    if not gather_entries(p, worker, index):
        return
    if not worker.entry_count and not shades_background:  # long rows are written much faster than a tile's
        worker.tile.width = min(blank_run(p, index) * PR_TILE, p.view.width - worker.left)
        if not worker.tile.width:
            return
    if worker.entry_count and not (may_go_on(p, worker) and rasterize(p, worker) and open_queues(p, worker)):
        return
    if worker.sheet_count > 0 and not blend_sheets(p, worker):
        return
    cdef bint has_fragments = worker.tile.fragment_count != 0
    cdef bint has_color = p.pattern.color_samples and (worker.drawn_count or shades_background)
    cdef bint uses_canvas = (
        has_fragments or worker.has_layers or has_linear or p.backdrop != NULL or p.pattern.color_samples > 1
    )
    if has_color and uses_canvas and not worker.has_layers:
        p.kernels.clear_canvas(&worker.tile, <PrCanvas*>worker.canvas.data)
    if has_fragments and not shade_layers(p, worker):
        return
    if has_color and not resolve_color(p, worker, uses_canvas):
        return
    if worker.drawn_count and p.pattern.centre >= 0:
        resolve_surface(p, worker)
    for output in range(<int>OUTPUT_COUNT):
        if p.outputs[output] and not (has_color if output <= LINEAR else <bint>(worker.drawn_count > 0)):
            write_background(p, worker, output)
