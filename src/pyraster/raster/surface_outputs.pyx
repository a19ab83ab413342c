"""The last stage for all outputs but the colour: they describe the nearest surface at each pixel's centre.

Takes a tile's visibility buffer from rasterize.pyx, and records from interpolate.pyx. Writes depth, ids, normals and
the rest to the frame's arrays, through regions.pyx.
"""

from libc.stdint cimport int32_t, uint32_t

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE
from pyraster._native.interpolation cimport PrRecords
from pyraster._native.output cimport PrRegion
from pyraster._native.packet cimport PrPacket
from pyraster._native.shader cimport PR_PACKET, PR_SMOOTH, PrShader, PrVarying
from pyraster._native.tile cimport PrSamples
from pyraster.raster.interpolate cimport build_records, interpolate_at_centres
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.regions cimport close_region, fill_background, open_region
from pyraster.raster.shade cimport next_packet, records_of, run_fragment_stage
from pyraster.raster.state cimport (
    INSTANCE, ITEM, MAX_SURFACE_OUTPUTS, NAMED, NO_MEMORY, POINT, TRIANGLE, VARYING, BinEntry, Output, Writer, fail,
)

cdef enum:
    MAX_VARYING_OUTPUTS = 8

cdef uint32_t[PR_CLUSTER_SIZE] NO_ROWS = [0xFFFFFFFFU] * 128  # -1 in the `triangle` output


cdef struct Surface:  # one sample of each pixel
    const PrSamples* samples
    int stride  # from one block to the next


cdef struct OpenOutputs:  # those that have the same writer
    int count
    const Output* outputs[MAX_SURFACE_OUTPUTS]
    PrRegion regions[MAX_SURFACE_OUTPUTS]


cdef bint open_outputs(const Pass* p, const Worker* worker, Writer writer, OpenOutputs* opened) noexcept nogil:
    """Fills each with its background, and returns whether there are any."""
    cdef const Output* output
    cdef int i
    opened.count = 0
    for i in range(p.surface_output_count):
        output = &p.surface_outputs[i]
        if output.writer == writer:
            opened.outputs[opened.count] = output
            opened.regions[opened.count] = open_region(p, worker, output, opened.count)
            fill_background(p, worker, output, opened.regions[opened.count])
            opened.count += 1
    return opened.count > 0


cdef void close_outputs(const Pass* p, const Worker* worker, const OpenOutputs* opened) noexcept nogil:
    cdef int i
    for i in range(opened.count):
        close_region(p, worker, opened.outputs[i], opened.regions[i])


cdef bint write_ids(
    const Pass* p, Worker* worker, Surface surface, Writer writer, const PrRegion* region,
) noexcept nogil:
    cdef const uint32_t** rows = <const uint32_t**>pr_reserve(&worker.lookup, worker.entry_count * sizeof(void*))
    cdef int32_t* numbers = <int32_t*>rows
    cdef const BinEntry* entry
    cdef int i, place
    if not rows:
        return fail(p, NO_MEMORY)
    for i in range(-1, worker.drawn_count):
        place = (<int32_t*>worker.drawn.data)[i] if i >= 0 else 0  # empty lanes read the first place
        entry = <BinEntry*>worker.entries.data + place
        if writer != TRIANGLE:
            numbers[place] = p.scene.items[entry.draw].instance if writer == INSTANCE else entry.draw + 1
        elif p.draws[entry.draw].part.is_derived:
            rows[place] = &NO_ROWS[0]
        else:
            rows[place] = p.draws[entry.draw].part.mesh.clusters[entry.cluster].rows
    numbers = NULL if writer == TRIANGLE else numbers
    p.kernels.write_ids(&worker.tile, surface.samples, surface.stride, numbers, rows, region)
    return True


cdef bint write_named(const Pass* p, Worker* worker, Surface surface) noexcept nogil:
    """Runs the part of each fragment shader that gives its further outputs."""
    cdef OpenOutputs opened
    cdef const PrShader* shader
    cdef const float* registers
    cdef int i, index, draw
    if not open_outputs(p, worker, NAMED, &opened):
        return True
    p.kernels.queue_surface(surface.samples, surface.stride, &worker.queues)
    if not build_records(p, worker, 0, worker.drawn_count, NULL, 0):
        return False
    interpolate_at_centres(worker)
    cdef PrPacket* packet = next_packet(worker)
    while packet:
        draw = (<BinEntry*>worker.entries.data)[packet.id[0][0] >> PR_CLUSTER_BITS].draw
        shader = p.draws[draw].part.shader
        if shader.named.program:
            registers = run_fragment_stage(p, worker, &shader.named, draw, packet, 1)
            for i in range(opened.count):
                index = opened.outputs[i].index
                p.kernels.write_values(
                    packet, registers + shader.named_registers[index] * PR_PACKET, shader.named_widths[index],
                    &opened.regions[i],
                )
            if not should_continue(p, worker):
                return False
        packet = next_packet(worker)
    close_outputs(p, worker, &opened)
    return True


cdef bint write_varyings(const Pass* p, Worker* worker, Surface surface) noexcept nogil:
    """No shader runs, so one queue serves every material."""
    cdef OpenOutputs opened
    cdef PrVarying[MAX_VARYING_OUTPUTS] varyings
    cdef float[3 * MAX_VARYING_OUTPUTS * PR_PACKET] registers
    cdef int i
    if not open_outputs(p, worker, VARYING, &opened):
        return True
    for i in range(opened.count):
        output = opened.outputs[i]
        varyings[i] = PrVarying(output.index, PR_SMOOTH, output.pixel_bytes // sizeof(float), -1, 3 * i, -1, -1)
    worker.queues.single_shader = True
    p.kernels.queue_surface(surface.samples, surface.stride, &worker.queues)
    if not build_records(p, worker, 0, worker.drawn_count, varyings, opened.count):
        return False
    cdef PrRecords records = records_of(worker)
    cdef PrPacket* packet = next_packet(worker)
    while packet:
        p.kernels.interpolate(&worker.tile, packet, &records, varyings, opened.count, registers)
        for i in range(opened.count):
            p.kernels.write_attribute(packet, &registers[3 * i * PR_PACKET], varyings[i].source, &opened.regions[i])
        packet = next_packet(worker)
    close_outputs(p, worker, &opened)
    return True


cdef bint write_surface_outputs(const Pass* p, Worker* worker) noexcept nogil:
    cdef Surface surface = Surface(worker.tile.samples + p.pattern.centre, p.pattern.sample_count)
    cdef const Output* output
    cdef PrRegion region
    cdef int i
    if worker.tile.fragment_count:
        surface = Surface(&(<PrAccumulation*>worker.accumulation.data).surface[0], 1)
    for i in range(p.surface_output_count):
        output = &p.surface_outputs[i]
        if output.writer not in (POINT, INSTANCE, ITEM, TRIANGLE):
            continue
        region = open_region(p, worker, output, 0)
        if output.writer == POINT:
            p.kernels.write_points(
                &worker.tile, surface.samples, surface.stride, &p.view.unprojection, output.index, &region,
            )
        elif not write_ids(p, worker, surface, output.writer, &region):
            return False
        close_region(p, worker, output, region)
    return write_named(p, worker, surface) and write_varyings(p, worker, surface)
