"""The alpha test (csrc/shade/cutouts.h), which is part of rasterization.

Takes the fragments that rasterize.pyx made of one cut-out cluster. Leaves those that the shader keeps in the
visibility buffer, as if they were opaque.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_CLUSTER_SIZE
from pyraster._native.interpolation cimport PrRecords
from pyraster._native.packet cimport PrCutoutTest, PrPacket
from pyraster._native.shader cimport PR_PACKET, PrShader
from pyraster._native.tile cimport PR_DEPTH_SORTED, PrTile
from pyraster.raster.interpolate cimport build_cluster_records
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport NO_MEMORY, fail
from pyraster.raster.vertex cimport bind

cdef enum:
    PACKETS_A_POLL = 256


cdef inline bint run_test(const Pass* p, Worker* worker, const BinEntry* entry, bint only_erases) noexcept nogil:
    cdef const PrShader* shader = p.draws[entry.draw].part.shader
    cdef uint8_t[PR_CLUSTER_SIZE + 8] seen
    cdef uint32_t[PR_CLUSTER_SIZE] record_of
    cdef PrCutoutTest test
    cdef PrPacket* packet = worker.queues.packets  # no queue is in use yet
    cdef int packets = 0, count = shader.cutout_varying_count
    test.links = <int32_t*>pr_reserve(&worker.lookup, worker.tile.fragment_count * sizeof(int32_t))
    if not test.links:
        return fail(p, NO_MEMORY)
    memset(seen, 0, sizeof(seen))
    p.kernels.begin_cutouts(&worker.tile, &test, seen)
    if not build_cluster_records(p, worker, entry, count, seen, record_of):
        return False
    cdef PrRecords records = PrRecords(<float*>worker.records.data, &record_of[0])
    cdef float* registers = bind(p, &worker.fragment, &shader.cutout, p.draws + entry.draw, entry.draw)
    while p.kernels.next_cutouts(&worker.tile, &test, packet):
        if count:
            p.kernels.interpolate(&worker.tile, packet, &records, shader.varyings, count, registers)
        p.kernels.run_stage(&shader.cutout, &worker.fragment.binding, registers, 8 * packet.count)
        if only_erases:
            p.kernels.erase_cutouts(&worker.tile, &test, packet, registers + shader.cutout.output * PR_PACKET)
        else:
            p.kernels.keep_cutouts(&worker.tile, &test, packet, registers + shader.cutout.output * PR_PACKET)
        packets += 1
        if packets % PACKETS_A_POLL == 0 and not should_continue(p, worker):
            return False
    return True


cdef bint test_cutouts(const Pass* p, Worker* worker, const BinEntry* entry) noexcept nogil:
    if not run_test(p, worker, entry, False):
        return False
    worker.tile.fragment_count = 0
    return True


cdef bint cut_holes_in_glass(const Pass* p, Worker* worker, const BinEntry* entry, size_t first) noexcept nogil:
    """Tests the entry's fragments, from `first` on, so that a hole is not counted as a layer when glass is peeled."""
    cdef PrTile* tile = &worker.tile
    cdef size_t i
    if tile.fragment_count == first:
        return True
    tile.fragments, tile.fragment_count = tile.fragments + first, tile.fragment_count - first
    cdef bint succeeded = run_test(p, worker, entry, True)
    tile.fragments, tile.fragment_count = tile.fragments - first, tile.fragment_count + first
    for i in range(first, tile.fragment_count):
        tile.fragments[i].depth_mode = PR_DEPTH_SORTED  # the test marks its chains there
    return succeeded
