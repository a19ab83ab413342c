"""The short cut for large blended triangles of one colour (csrc/raster/flat_layers.h)."""

from pyraster._native.accumulation cimport PR_BATCH_CONSTANT, PrBatch, PrCanvas, PrRecords
from pyraster._native.cluster cimport PR_CLUSTER_BITS
from pyraster._native.flat_layers cimport PR_MAX_SHEETS, PrSheet
from pyraster._native.shader cimport PR_BATCH, PrShader
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.rasterize cimport give_up_sheets
from pyraster.raster.shade cimport records_of
from pyraster.raster.state cimport Entry
from pyraster.raster.vertex cimport bind


cdef bint find_color(const Pass* p, Worker* worker, PrSheet* sheet) noexcept nogil:
    """False if the colour varies."""
    cdef int i, index = (<Entry*>worker.entries.data)[sheet.triangle.id >> PR_CLUSTER_BITS].draw
    cdef const PrShader* shader = p.draws[index].part.shader
    cdef PrRecords records = records_of(worker)
    cdef PrBatch batch
    if not p.kernels.is_constant(
        records.floats + records.first_of[sheet.triangle.id], shader.varyings, shader.varying_count,
    ):
        return False
    batch.id[0][0], batch.block[0], batch.count, batch.kind = sheet.triangle.id, 0, 1, PR_BATCH_CONSTANT
    cdef float* registers = bind(p, &worker.fragment, &shader.fragment, p.draws + index, index)
    p.kernels.interpolate(&worker.tile, &batch, &records, shader.varyings, shader.varying_count, registers)
    p.kernels.run_stage(&shader.fragment, &worker.fragment.binding, registers, 8)
    for i in range(4):
        sheet.color[i] = registers[(shader.fragment.output + i) * PR_BATCH]
    return True


cdef bint blend_sheets(const Pass* p, Worker* worker) noexcept nogil:
    """Fills the canvas and sets `has_layers`, or else leaves the sheets as fragments. False after a failure."""
    cdef PrSheet* sheets = <PrSheet*>worker.sheets.data
    cdef const PrSheet* order[PR_MAX_SHEETS]
    cdef int i
    for i in range(worker.sheet_count):
        worker.queues.seen[sheets[i].triangle.id] = 1
    if not build_records(p, worker, worker.opaque_count, worker.drawn_count, NULL, 0):
        return False
    for i in range(worker.sheet_count):
        if not find_color(p, worker, sheets + i):
            return give_up_sheets(p, worker)
    cdef int count = p.kernels.order_sheets(&worker.tile, worker.opaque_count, sheets, worker.sheet_count, order)
    if count < 0:
        return give_up_sheets(p, worker)
    if count:
        p.kernels.blend_sheets(order, count, <PrCanvas*>worker.canvas.data)
        worker.has_layers = True
    return True
