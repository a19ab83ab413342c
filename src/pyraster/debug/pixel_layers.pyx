# cython: boundscheck=False, wraparound=False
"""Lists the fragments of some pixels, those that show and those that lose, and has the pipeline shade each of them."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE
from pyraster._native.tile cimport PR_BLOCKS, PR_DEPTH_CUTOUT, PR_DEPTH_OVERLAY, PR_TILE, PrFragment, PrSamples
from pyraster.debug.probe cimport Flag, Probe, address, column_of, dtype_of, entry_at, row_of
from pyraster.raster.given_samples cimport shade_given_samples
from pyraster.raster.shade cimport open_queues, order_layers
from pyraster.raster.state cimport BinEntry, Pass, Worker

import numpy as np


cdef struct Layer:  # a fragment
    int32_t draw, row, id
    float key, depth
    float barycentric[3]
    float color[4]  # linear and premultiplied
    Flag passed, skipped  # the depth test; by occlusion culling


cdef struct Stacks:  # each pixel's layers, by block and lane; NULL where they are not wanted
    Layer* at[512][8]
    int depth


cdef Layer one_layer
cdef object LAYER = dtype_of(<Layer[:1]>&one_layer)


def pixel_layers(
    Probe frame not None, Probe untested not None, dict outputs not None, int left, int top, int width, int height,
    int depth,
):
    """The first `depth` fragments of each pixel of a box within one tile, as (height, width, depth) of `Layer`.

    Those that passed the depth test come first, in the order of compositing, and then the others by depth. `draw` is -1
    past the last. `untested` is the frame's pass without the depth test, and `outputs` has the arrays that the frame's
    pass writes: "linear", "depth" and "barycentric".
    """
    cdef const Pass* p = frame.p
    frame.require_same_view(untested)
    if not (
        0 <= left < left + width <= min(p.view.width, (left // PR_TILE + 1) * PR_TILE)
        and 0 <= top < top + height <= min(p.view.height, (top // PR_TILE + 1) * PR_TILE) and depth > 0
    ):
        raise ValueError("the box must lie within one tile")
    result = np.zeros((height, width, depth), LAYER)
    result["draw"] = result["id"] = -1
    cdef Layer* first = <Layer*>address(result)
    cdef Stacks stacks
    cdef int block, lane, x, y, level, tile = top // PR_TILE * p.columns + left // PR_TILE
    stacks.depth = depth
    for block in range(PR_BLOCKS):
        for lane in range(8):
            x, y = column_of(block, lane) - left % PR_TILE, row_of(block, lane) - top % PR_TILE
            stacks.at[block][lane] = NULL
            if 0 <= x < width and 0 <= y < height:
                stacks.at[block][lane] = first + <size_t>(y * width + x) * depth
    with frame.lock, untested.lock:
        if not frame.rasterize_tile(tile):
            return result
        list_winners(frame, &stacks)
        list_losers(frame, untested, tile, &stacks)
        name_primitives(p, frame.worker, first, result.size)
        for level in range(depth):
            if not shade_level(frame, tile, &stacks, level):
                break
            layers = result[:, :, level]
            is_there = layers["id"] >= 0
            for field, name in ("color", "linear"), ("depth", "depth"), ("barycentric", "barycentric"):
                layers[field][is_there] = outputs[name][top : top + height, left : left + width][is_there]
    return result


cdef int list_winners(Probe frame, Stacks* stacks) except -1:
    """From the tile that was rasterized last: its sorted fragments, and then its opaque samples."""
    cdef const Worker* worker = frame.worker
    cdef size_t[PR_BLOCKS] firsts
    cdef int[PR_BLOCKS] counts
    cdef const PrSamples* sample
    cdef Layer* layer
    cdef int block, lane, i
    memset(counts, 0, sizeof(counts))
    if worker.tile.fragment_count:
        frame.require(open_queues(frame.p, frame.worker) and order_layers(frame.p, frame.worker, firsts, counts))
    for block in range(PR_BLOCKS):
        for lane in range(8):
            layer = stacks.at[block][lane]
            for i in range(counts[block] + 1 if layer else 0):
                sample = worker.tile.samples + block
                if i < counts[block]:
                    sample = <PrSamples*>worker.layers.data + firsts[block] + i
                if sample.id[lane] >= 0 and layer < stacks.at[block][lane] + stacks.depth:
                    layer.id, layer.key, layer.passed = sample.id[lane], sample.depth_key[lane], True
                    layer += 1
    return 0


cdef int list_losers(Probe frame, Probe untested, int tile, Stacks* stacks) except -1:
    """Binning does not depend on the depth test, so a primitive has the same id in both passes."""
    cdef const PrFragment* fragment
    cdef const PrSamples* shown
    cdef Layer loser
    cdef int lane, first = 0
    cdef size_t i
    memset(&loser, 0, sizeof(Layer))
    while untested.rasterize_run(tile, first):
        for i in range(untested.worker.tile.fragment_count):
            fragment = untested.worker.tile.fragments + i
            shown, loser.id = frame.worker.tile.samples + fragment.sample, fragment.id + (first << PR_CLUSTER_BITS)
            for lane in range(8):
                if stacks.at[fragment.sample][lane] and fragment.depth_key[lane] > -INFINITY:
                    loser.key = fragment.depth_key[lane]
                    # A cut-out in front of what shows has passed the depth test, and was then discarded.
                    loser.passed = depth_mode_of(frame, loser.id) == PR_DEPTH_CUTOUT and is_nearer(
                        &loser, shown.depth_key[lane], shown.id[lane],
                    )
                    add_loser(frame, stacks.at[fragment.sample][lane], stacks.depth, &loser)
        first += untested.worker.entry_count
    return 0


cdef inline int depth_mode_of(Probe frame, int32_t id) noexcept:
    return frame.p.draws[entry_at(frame.worker, id >> PR_CLUSTER_BITS).draw].depth_mode


cdef inline bint is_nearer(const Layer* layer, float key, int32_t id) noexcept:
    return layer.key > key or (layer.key == key and layer.id > id)


cdef inline bint goes_before(Probe frame, const Layer* loser, const Layer* listed) noexcept:
    if loser.passed != listed.passed:
        return loser.passed
    if listed.passed and depth_mode_of(frame, listed.id) == PR_DEPTH_OVERLAY:
        return False
    return is_nearer(loser, listed.key, listed.id)


cdef inline void add_loser(Probe frame, Layer* layers, int depth, const Layer* loser) noexcept:
    """Inserts a fragment in its place, unless it is listed already."""
    cdef int i, at = 0
    while at < depth and layers[at].id >= 0 and not goes_before(frame, loser, layers + at):
        if layers[at].id == loser.id:
            return
        at += 1
    for i in range(depth - 1, at, -1):
        layers[i] = layers[i - 1]
    if at < depth:
        layers[at] = loser[0]


cdef int name_primitives(const Pass* p, const Worker* worker, Layer* layers, size_t count) except -1:
    """Fills in `draw`, `row` and `skipped` from each layer's id."""
    cdef uint8_t[::1] is_drawn = np.zeros(worker.entry_count, np.uint8)
    cdef const BinEntry* entry
    cdef Layer* layer
    cdef size_t i
    for i in range(<size_t>worker.drawn_count):
        is_drawn[(<int32_t*>worker.drawn.data)[i]] = True
    for i in range(count):
        layer = layers + i
        if layer.id >= 0:
            entry = entry_at(worker, layer.id >> PR_CLUSTER_BITS)
            layer.draw, layer.skipped = entry.draw, not is_drawn[layer.id >> PR_CLUSTER_BITS]
            layer.row = p.draws[entry.draw].part.mesh.clusters[entry.cluster].rows[layer.id % PR_CLUSTER_SIZE]
    return 0


cdef int shade_level(Probe frame, int tile, const Stacks* stacks, int level) except -1:
    """Has one level of the stacks shaded into the pass's outputs. Returns the number of its fragments."""
    cdef PrSamples[PR_BLOCKS] samples
    cdef const Layer* stack
    cdef int block, lane, count = 0
    for block in range(PR_BLOCKS):
        for lane in range(8):
            stack, samples[block].id[lane] = stacks.at[block][lane], -1
            if stack and stack[level].id >= 0:
                samples[block].id[lane], samples[block].depth_key[lane] = stack[level].id, stack[level].key
                count += 1
    if count:
        frame.require(shade_given_samples(frame.p, frame.worker, tile, samples))
    return count
