"""A short cut through the shading stage, for large blended triangles of one colour (csrc/raster/flat_layers.h).

Takes the triangles that rasterize.pyx held back. Blends them into the tile's accumulation buffer, or, if their colours
vary or they cross, hands them back to become ordinary fragments.
"""

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.cluster cimport PR_CLUSTER_BITS
from pyraster._native.flat_layers cimport PR_MAX_FLAT_LAYERS, PrFlatLayer
from pyraster._native.interpolation cimport PrRecords
from pyraster._native.packet cimport PR_PACKET_CONSTANT, PrPacket
from pyraster._native.shader cimport PR_PACKET, PrShader
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.draw_cluster cimport rasterize_flat_layers
from pyraster.raster.shade cimport records_of
from pyraster.raster.state cimport BinEntry
from pyraster.raster.vertex cimport bind


cdef bint find_color(const Pass* p, Worker* worker, PrFlatLayer* layer) noexcept nogil:
    """False if the colour varies."""
    cdef int i, index = (<BinEntry*>worker.entries.data)[layer.triangle.id >> PR_CLUSTER_BITS].draw
    cdef const PrShader* shader = p.draws[index].part.shader
    cdef PrRecords records = records_of(worker)
    cdef PrPacket packet
    if not p.kernels.is_constant(
        records.floats + records.first_of[layer.triangle.id], shader.varyings, shader.varying_count,
    ):
        return False
    packet.id[0][0], packet.block[0], packet.count, packet.kind = layer.triangle.id, 0, 1, PR_PACKET_CONSTANT
    cdef float* registers = bind(p, &worker.fragment, &shader.fragment, p.draws + index, index)
    if shader.varying_count:
        p.kernels.interpolate(&worker.tile, &packet, &records, shader.varyings, shader.varying_count, registers)
    p.kernels.run_stage(&shader.fragment, &worker.fragment.binding, registers, 8)
    for i in range(4):
        layer.color[i] = registers[(shader.fragment.output + i) * PR_PACKET]
    return True


cdef bint blend_flat_layers(const Pass* p, Worker* worker) noexcept nogil:
    """Blends the layers that were held back, or else turns them into ordinary fragments. False after a failure."""
    cdef PrFlatLayer* flat_layers = <PrFlatLayer*>worker.flat_layers.data
    cdef const PrFlatLayer* order[PR_MAX_FLAT_LAYERS]
    cdef int i
    for i in range(worker.flat_count):
        worker.queues.seen[flat_layers[i].triangle.id] = 1
    if not build_records(p, worker, worker.opaque_count, worker.drawn_count, NULL, 0):
        return False
    for i in range(worker.flat_count):
        if not find_color(p, worker, flat_layers + i):
            return rasterize_flat_layers(p, worker)
    cdef int count = p.kernels.order_flat_layers(
        &worker.tile, worker.opaque_count, flat_layers, worker.flat_count, order,
    )
    if count < 0:
        return rasterize_flat_layers(p, worker)
    if count:
        p.kernels.blend_flat_layers(order, count, <PrAccumulation*>worker.accumulation.data)
        worker.has_layers = True
        worker.flat_tiles += 1
    return True
