# cython: boundscheck=False, wraparound=False
"""Counts what became of each draw's primitives, and notes the fragments under each pixel, over a whole frame."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from pyraster._native.cluster cimport PR_CLUSTER_BITS, PR_CLUSTER_SIZE, PR_SUBPIXELS, PrCluster, PrFootprints
from pyraster._native.tile cimport PR_DEPTH_OVERLAY, PR_SHAPE_TRIANGLE, PR_TILE, PrFragment
from pyraster.debug.draw_states cimport NEAR, planes_outside, unproject
from pyraster.debug.probe cimport Flag, Probe, address, column_of, dtype_of, entry_at, row_of
from pyraster.raster.clip cimport signed_area
from pyraster.raster.cull cimport cull_octet
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.state cimport BinEntry, Draw, Pass, Worker
from pyraster.raster.vertex cimport corner_of, homogeneous_of, project

import numpy as np

cdef enum:
    BEHIND = 64  # the camera; a bit above those of the planes

BEHIND_CAMERA = BEHIND

cdef enum:  # what became of a cluster, as bits
    COVERS = 1  # it has fragments if there is no depth test
    RASTERIZED = 2  # the frame drew it, so occlusion culling did not skip it in every tile


cdef struct Tally:  # of a draw
    int64_t primitives, outside, back_facing, occluded, drawn, clipped
    int64_t fragments, too_near, too_far
    double low[3]  # of its vertices: screen x and y of those in front of the camera, and the depth of all
    double high[3]
    int32_t all_outside, any_outside  # the planes that all, or any, of its vertices are outside, as bits
    Flag rasterized


cdef struct Column:  # the fragments under a pixel
    int32_t count
    int32_t draw[3]  # of the two nearest filled triangles, and of the farthest one that has no depth test; or -1
    float key[3]


cdef Tally one_tally
cdef Column one_column
cdef object TALLY = dtype_of(<Tally[:1]>&one_tally), COLUMN = dtype_of(<Column[:1]>&one_column)


def survey(Probe frame not None, Probe untested not None, bint with_primitives):
    """A `Tally` for each draw and a `Column` for each pixel. Without primitives, only fragments are counted.

    The fragments are those of `untested`, a pass of the same view that skips the depth test, and perhaps others.
    """
    cdef const Pass* p = frame.p
    frame.require_same_view(untested)
    results = np.zeros(p.scene.count, TALLY), np.empty((p.view.height, p.view.width), COLUMN)
    results[1][...] = 0, -1, (-INFINITY, -INFINITY, INFINITY)
    cdef Tally* tallies = <Tally*>address(results[0])
    cdef Column* columns = <Column*>address(results[1])
    cdef uint8_t[::1] fates = np.zeros(8 * p.scene.first_octets[p.scene.count] + 1, np.uint8)
    cdef int tile, index
    with frame.lock, untested.lock:
        for tile in range(p.columns * p.rows):
            count_fragments(p, untested, tile, &fates[0], tallies, columns)
            if with_primitives:
                mark_rasterized(frame, tile, &fates[0])
        for index in range(p.scene.count if with_primitives else 0):
            count_primitives(frame, index, &fates[8 * p.scene.first_octets[index]], tallies + index)
    return results


cdef inline int64_t cluster_number(const Pass* p, const BinEntry* entry) noexcept:
    """Its place among the clusters of all the draws."""
    return 8 * p.scene.first_octets[entry.draw] + entry.cluster


cdef int mark_rasterized(Probe frame, int tile, uint8_t* fates) except -1:
    cdef const Worker* worker = frame.worker
    cdef int i
    frame.rasterize_tile(tile)
    for i in range(worker.drawn_count):
        fates[cluster_number(frame.p, entry_at(worker, (<int32_t*>worker.drawn.data)[i]))] |= RASTERIZED
    return 0


cdef int count_fragments(
    const Pass* p, Probe untested, int tile, uint8_t* fates, Tally* tallies, Column* columns,
) except -1:
    """`p` is the frame's pass, which has the real planes and depth modes."""
    cdef const Worker* worker = untested.worker
    cdef const PrFragment* fragment
    cdef const BinEntry* entry
    cdef int first = 0
    cdef size_t i
    columns += <size_t>(tile // p.columns) * PR_TILE * p.view.width + tile % p.columns * PR_TILE
    while untested.rasterize_run(tile, first):
        for i in range(worker.tile.fragment_count):
            fragment = worker.tile.fragments + i
            entry = entry_at(worker, fragment.id >> PR_CLUSTER_BITS)
            fates[cluster_number(p, entry)] |= COVERS
            count_fragment(p, fragment, entry.draw, tallies + entry.draw, columns)
        first += worker.entry_count
    return 0


cdef inline void count_fragment(
    const Pass* p, const PrFragment* fragment, int index, Tally* tally, Column* tile_corner,
) noexcept:
    cdef const Draw* draw = p.draws + index
    cdef Column* column
    cdef float key
    cdef int lane
    for lane in range(8):
        key = fragment.depth_key[lane]
        if not key > -INFINITY:
            continue
        column = tile_corner + row_of(fragment.sample, lane) * p.view.width + column_of(fragment.sample, lane)
        column.count += 1
        tally.fragments += 1
        tally.too_near += key > p.view.frustum.near_key
        tally.too_far += key < p.view.frustum.far_key
        if draw.shape == PR_SHAPE_TRIANGLE:
            keep_nearest(column, index, key)
            if draw.depth_mode == PR_DEPTH_OVERLAY and key < column.key[2]:
                column.draw[2], column.key[2] = index, key


cdef inline void keep_nearest(Column* column, int draw, float key) noexcept:
    if key > column.key[0] or (key == column.key[0] and draw > column.draw[0]):
        column.draw[1], column.key[1] = column.draw[0], column.key[0]
        column.draw[0], column.key[0] = draw, key
    elif key > column.key[1]:
        column.draw[1], column.key[1] = draw, key


cdef int count_primitives(Probe frame, int index, const uint8_t* fates, Tally* tally) except -1:
    cdef Draw draw = frame.draw_at(index)
    cdef const PrCluster* cluster
    cdef PrFootprints footprints
    cdef int64_t number
    cdef unsigned in_view = 0
    cdef int i
    tally.primitives, tally.all_outside = draw.part.mesh.primitive_count, 0xFF
    for i in range(3):
        tally.low[i], tally.high[i] = INFINITY, -INFINITY
    for number in range(draw.part.mesh.cluster_count):
        if number % 8 == 0:
            frame.require(should_continue(frame.p, frame.worker))
            in_view = cull_octet(frame.p, &draw, NULL, number // 8, &footprints)
        cluster = draw.part.mesh.clusters + number
        project(frame.p, frame.worker, &draw, index, cluster)
        count_cluster(frame.p, frame.worker, &draw, cluster, in_view >> number % 8 & 1, fates[number], tally)
        tally.rasterized |= fates[number] == COVERS | RASTERIZED
    return 0


cdef void count_cluster(
    const Pass* p, const Worker* worker, const Draw* draw, const PrCluster* cluster, bint in_view, int fate,
    Tally* tally,
) noexcept:
    """The cluster is the one that was projected last."""
    cdef const double* forward = &p.view.unprojection.forward[0]
    cdef double[PR_CLUSTER_SIZE][4] h
    cdef uint8_t[PR_CLUSTER_SIZE] planes
    cdef double[3] point, place
    cdef int i, axis, a, b, c
    for i in range(cluster.vertex_count):
        homogeneous_of(worker, draw, cluster, i, h[i])
        unproject(p, h[i], point)
        place[2] = point[0] * forward[0] + point[1] * forward[1] + point[2] * forward[2]
        place[0] = h[i][0] / (h[i][3] * PR_SUBPIXELS) + 0.5 * p.view.width
        place[1] = h[i][1] / (h[i][3] * PR_SUBPIXELS) + 0.5 * p.view.height
        for axis in range(0 if h[i][3] > 0 else 2, 3):
            tally.low[axis] = min(tally.low[axis], place[axis])
            tally.high[axis] = max(tally.high[axis], place[axis])
        planes[i] = planes_outside(p, h[i], draw.half_width)
        tally.all_outside &= planes[i] | BEHIND * (planes[i] & NEAR != 0 and not place[2] > 0)
        tally.any_outside |= planes[i]
    for i in range(cluster.primitive_count):
        a, b, c = corner_of(cluster, i, 0), corner_of(cluster, i, 1), corner_of(cluster, i, 2)
        if not in_view or planes[a] & planes[b] & planes[c]:
            tally.outside += 1
        elif draw.kept_winding and signed_area(h[a], h[b], h[c]) * draw.kept_winding <= 0:
            tally.back_facing += 1
        elif fate == COVERS:
            tally.occluded += 1
        else:
            tally.drawn += 1
            tally.clipped += planes[a] | planes[b] | planes[c] != 0
