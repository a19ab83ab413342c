"""Takes one tile from its bins to the caller's arrays, each of which it writes while the tile is in the cache."""

from libc.stdint cimport int32_t, uint32_t

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.interpolation cimport PrRecords
from pyraster._native.output cimport PrRegion
from pyraster._native.packet cimport PrPacket
from pyraster._native.shader cimport (
    PR_PACKET, PR_SMOOTH, PR_SOURCE_BARYCENTRIC, PR_SOURCE_NORMAL, PR_SOURCE_UV, PrVarying,
)
from pyraster._native.tile cimport PR_TILE, PrSamples
from pyraster.raster.bin cimport blank_run, gather_entries
from pyraster.raster.flat_layers cimport blend_flat_layers
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.rasterize cimport open_tile, rasterize
from pyraster.raster.shade cimport next_packet, open_queues, records_of, shade_layers, shade_opaque, shade_skybox
from pyraster.raster.state cimport (
    BARYCENTRIC, COLOR, DEPTH, INSTANCE, LINEAR, NO_MEMORY, NORMAL, OUTPUT_COUNT, POSITION, SCRATCH_REGION, TRIANGLE,
    UV, BinEntry, Pass, Worker, fail, pixel_bytes,
)


cdef inline PrRegion in_frame(const Pass* p, const Worker* worker, int output) noexcept nogil:
    cdef size_t size = pixel_bytes(output)
    return PrRegion(p.outputs[output] + (<size_t>worker.top * p.view.width + worker.left) * size, p.view.width * size)


cdef inline bint is_direct(const Pass* p, const Worker* worker, int output) noexcept nogil:
    return p.outputs[output] != NULL and not (p.streams or worker.tile.width % 4 or worker.tile.height % 2)


cdef PrRegion open_region(const Pass* p, const Worker* worker, int output, int scratch) noexcept nogil:
    """Kernels write whole blocks, so a tile that ends inside one, or is streamed, takes one of 3 scratch regions."""
    if is_direct(p, worker, output):
        return in_frame(p, worker, output)
    return PrRegion(<char*>worker.scratch.data + scratch * SCRATCH_REGION, PR_TILE * pixel_bytes(output))


cdef inline void copy_region(
    const Pass* p, const Worker* worker, PrRegion target, PrRegion source, int output, bint streams,
) noexcept nogil:
    p.kernels.copy_region(&target, &source, worker.tile.width * pixel_bytes(output), worker.tile.height, streams)


cdef void close_region(const Pass* p, const Worker* worker, int output, PrRegion region) noexcept nogil:
    if p.outputs[output] and not is_direct(p, worker, output):
        copy_region(p, worker, in_frame(p, worker, output), region, output, p.streams)


cdef void fill_background(const Pass* p, const Worker* worker, int output, PrRegion region) noexcept nogil:
    """A region with no stride is one row that stands for all."""
    cdef uint32_t word = p.tone.background_bytes if output == COLOR else 0xFFFFFFFFU if output == TRIANGLE else 0
    cdef uint32_t[4] pattern = [word, word, word, word]
    if output == COLOR and p.background_image:
        corner = p.background_image + <size_t>worker.top * p.view.width + worker.left
        copy_region(p, worker, region, PrRegion(<char*>corner, 4 * <size_t>p.view.width), COLOR, False)
    else:
        p.kernels.fill_region(
            &region, worker.tile.width * pixel_bytes(output), worker.tile.height if region.stride else 1,
            <const void*>p.tone.background if output == LINEAR else <const void*>pattern,
        )


cdef void write_background(const Pass* p, const Worker* worker, int output) noexcept nogil:
    cdef PrRegion row = PrRegion(<char*>worker.scratch.data, 0)
    if p.streams and not (output == COLOR and p.background_image):
        fill_background(p, worker, output, row)
        copy_region(p, worker, in_frame(p, worker, output), row, output, True)
    else:
        fill_background(p, worker, output, in_frame(p, worker, output))


cdef bint resolve_color(const Pass* p, Worker* worker, bint accumulates) noexcept nogil:
    cdef PrRegion color = open_region(p, worker, COLOR, 0), linear = open_region(p, worker, LINEAR, 1)
    fill_background(p, worker, COLOR, color)
    if worker.opaque_count and not shade_opaque(p, worker, NULL if accumulates else &color):
        return False
    if p.skybox:
        shade_skybox(p, worker)
    if accumulates:
        p.kernels.encode_accumulation(
            &worker.tile, <PrAccumulation*>worker.accumulation.data, &p.tone, p.background_image != NULL, &color,
            &linear if p.outputs[<int>LINEAR] else NULL,
        )
    close_region(p, worker, COLOR, color)
    close_region(p, worker, LINEAR, linear)
    return True


cdef bint resolve_attributes(const Pass* p, Worker* worker, const PrSamples* surface, int stride) noexcept nogil:
    """The outputs that are interpolated like a shader's varyings."""
    cdef int[3] kinds = [BARYCENTRIC, NORMAL, UV], outputs
    cdef int[3] sources = [PR_SOURCE_BARYCENTRIC, PR_SOURCE_NORMAL, PR_SOURCE_UV]
    cdef PrVarying[3] varyings
    cdef PrRegion[3] regions
    cdef float[9 * PR_PACKET] registers
    cdef int i, count = 0
    for i in range(3):
        if p.outputs[kinds[i]]:
            varyings[count] = PrVarying(sources[i], PR_SMOOTH, 2 if kinds[i] == UV else 3, -1, 3 * count, -1, -1)
            outputs[count], regions[count] = kinds[i], open_region(p, worker, kinds[i], count)
            fill_background(p, worker, kinds[i], regions[count])
            count += 1
    if not count:
        return True
    worker.queues.single_shader = True
    p.kernels.queue_surface(surface, stride, &worker.queues)
    if not build_records(p, worker, 0, worker.drawn_count, varyings, count):
        return False
    cdef PrRecords records = records_of(worker)
    cdef PrPacket* packet = next_packet(worker)
    while packet:
        p.kernels.interpolate(&worker.tile, packet, &records, varyings, count, registers)
        for i in range(count):
            p.kernels.write_attribute(packet, &registers[3 * i * PR_PACKET], varyings[i].source, &regions[i])
        packet = next_packet(worker)
    for i in range(count):
        close_region(p, worker, outputs[i], regions[i])
    return True


cdef bint write_ids(
    const Pass* p, Worker* worker, int output, const PrSamples* surface, int stride, PrRegion* region,
) noexcept nogil:
    cdef const uint32_t** rows = <const uint32_t**>pr_reserve(&worker.lookup, worker.entry_count * sizeof(void*))
    cdef int32_t* instances = <int32_t*>rows
    cdef const BinEntry* entry
    cdef int i, place
    if not rows:
        return fail(p, NO_MEMORY)
    for i in range(-1, worker.drawn_count):
        place = (<int32_t*>worker.drawn.data)[i] if i >= 0 else 0  # empty lanes read the first place
        entry = <BinEntry*>worker.entries.data + place
        if output == INSTANCE:
            instances[place] = p.scene.items[entry.draw].instance
        else:
            rows[place] = p.draws[entry.draw].part.mesh.clusters[entry.cluster].rows
    p.kernels.write_ids(&worker.tile, surface, stride, instances if output == INSTANCE else NULL, rows, region)
    return True


cdef bint resolve_surface(const Pass* p, Worker* worker) noexcept nogil:
    cdef const PrSamples* surface = worker.tile.samples + p.pattern.centre
    cdef int output, stride = p.pattern.sample_count
    cdef PrRegion region
    if worker.tile.fragment_count:
        surface, stride = (<PrAccumulation*>worker.accumulation.data).surface, 1
    for output in range(<int>DEPTH, <int>OUTPUT_COUNT):
        if not p.outputs[output] or output in (BARYCENTRIC, NORMAL, UV):
            continue
        region = open_region(p, worker, output, 0)
        if output == DEPTH:
            p.kernels.write_depth(&worker.tile, surface, stride, &p.view.unprojection, &region)
        elif output == POSITION:
            p.kernels.write_position(&worker.tile, surface, stride, &p.view.unprojection, &region)
        elif not write_ids(p, worker, output, surface, stride, &region):
            return False
        close_region(p, worker, output, region)
    return resolve_attributes(p, worker, surface, stride)


cdef void draw_tile(void* context, int64_t index, int worker_index) noexcept nogil:
    cdef const Pass* p = <Pass*>context
    cdef Worker* worker = p.workers[worker_index]
    cdef bint has_linear = p.outputs[<int>LINEAR] != NULL
    cdef bint shades_background = p.skybox != NULL or (has_linear and p.background_image != NULL)
    cdef int output
    open_tile(p, worker, index)
    if p.pattern.color_samples == 1 and p.pattern.centre < 0 and not p.lens:
        worker.flat_count = 0
    if not gather_entries(p, worker, index):
        return
    if not worker.entry_count and not shades_background:  # long rows are written much faster than a tile's
        worker.tile.width = min(blank_run(p, index) * PR_TILE, p.view.width - worker.left)
        if not worker.tile.width:
            return
    if worker.entry_count and not (should_continue(p, worker) and rasterize(p, worker) and open_queues(p, worker)):
        return
    if worker.flat_count > 0 and not blend_flat_layers(p, worker):
        return
    cdef bint has_fragments = worker.tile.fragment_count != 0
    cdef bint has_color = p.pattern.color_samples and (worker.drawn_count or shades_background)
    cdef bint accumulates = (
        has_fragments or worker.has_layers or has_linear or p.skybox != NULL or p.pattern.color_samples > 1
    )
    if has_color and accumulates and not worker.has_layers:
        p.kernels.clear_accumulation(&worker.tile, <PrAccumulation*>worker.accumulation.data)
    if has_fragments and not shade_layers(p, worker):
        return
    if has_color and not resolve_color(p, worker, accumulates):
        return
    if worker.drawn_count and p.pattern.centre >= 0:
        resolve_surface(p, worker)
    for output in range(<int>OUTPUT_COUNT):
        if p.outputs[output] and not (has_color if output <= LINEAR else <bint>(worker.drawn_count > 0)):
            write_background(p, worker, output)
