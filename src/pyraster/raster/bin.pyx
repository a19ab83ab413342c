"""The binning stage: lists, for each tile, the clusters that may cover it. These are the tile's entries.

Takes clusters and their footprints from cull.pyx. Hands tile_loop.pyx a tile's entries, in the draw list's order.
"""

from libc.math cimport INFINITY
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_SUBPIXELS
from pyraster._native.tile cimport PR_MAX_REACH, PR_TILE
from pyraster.raster.state cimport (
    MAX_TILE_ENTRIES, MAX_TILES_A_SIDE, NO_MEMORY, NO_PIXELS, TOO_MANY_CLUSTERS, BinEntry, PlacedLensTile, fail,
    lowest_bit,
)

cdef enum:
    LONGEST_RUN = 32  # tiles; one row of them, in the widest output, must fit a scratch region


cdef inline bint span(const Pass* p, int axis, int reach, float low, float high, int* first, int* last) noexcept nogil:
    """The pixels along one axis that have a sample from `low` to `high`."""
    cdef int size = p.view.height if axis else p.view.width, tiles = p.rows if axis else p.columns
    cdef int shift = (size - 1) * (PR_SUBPIXELS // 2)
    cdef float limit = 1 << 23
    if not low <= high:
        return False
    if p.lens:
        first[0], last[0] = 0, tiles - 1
        while first[0] < tiles and not p.lens.high[axis][first[0]] >= low:
            first[0] += 1
        while last[0] >= 0 and not p.lens.low[axis][last[0]] <= high:
            last[0] -= 1
        first[0], last[0] = first[0] * PR_TILE, min(last[0] * PR_TILE + PR_TILE - 1, size - 1)
    else:
        first[0] = max((<int>min(max(low, -limit), limit) + shift - reach + PR_SUBPIXELS - 1) >> 8, 0)
        last[0] = min((<int>min(max(high, -limit), limit) + shift + reach) >> 8, size - 1)
    return first[0] <= last[0]


cdef bint pixels_under(const Pass* p, const PrFootprints* footprints, int lane, int reach, Pixels* out) noexcept nogil:
    return (
        span(p, 0, reach, footprints.left[lane], footprints.right[lane], &out.left, &out.right)
        and span(p, 1, reach, footprints.top[lane], footprints.bottom[lane], &out.top, &out.bottom)
    )


cdef inline bint reaches_lens_tile(const Pass* p, int tile, const PrFootprints* footprints, int lane) noexcept nogil:
    """Through a lens, rows and columns of tiles are curved, so `pixels_under` takes in some that a box misses."""
    cdef const PlacedLensTile* placed = p.lens.tiles + tile
    return (
        placed.ownership != NO_PIXELS
        and footprints.left[lane] <= placed.centre[0] + placed.box[2]
        and footprints.top[lane] <= placed.centre[1] + placed.box[3]
        and footprints.right[lane] >= placed.centre[0] + placed.box[0]
        and footprints.bottom[lane] >= placed.centre[1] + placed.box[1]
    )


cdef inline unsigned groups_in_bands(
    const Pass* p, int column, int row, const Band* bands, unsigned groups,
) noexcept nogil:
    """Those of `groups` whose bands cross a tile. A band's normal has |x| + |y| = 1."""
    cdef float x = ((2 * column + 1) * PR_TILE - p.view.width) * (PR_SUBPIXELS // 2)
    cdef float y = ((2 * row + 1) * PR_TILE - p.view.height) * (PR_SUBPIXELS // 2)
    cdef float centre, half = PR_TILE * PR_SUBPIXELS // 2
    cdef unsigned left = groups, misses
    cdef int group
    while left:
        group, left = lowest_bit(left), left & (left - 1)
        centre = bands[group].normal_x * x + bands[group].normal_y * y
        misses = (centre + half < bands[group].low) | (centre - half > bands[group].high)
        groups &= ~(misses << group)
    return groups


cdef inline BinEntry* room_for(const Pass* p, Bins* bins, Pixels box) noexcept nogil:
    cdef size_t columns = box.right // PR_TILE - box.left // PR_TILE + 1
    cdef size_t rows = box.bottom // PR_TILE - box.top // PR_TILE + 1
    cdef BinEntry* entries = <BinEntry*>pr_reserve(&bins.found, (bins.count + columns * rows) * sizeof(BinEntry))
    return entries + bins.count if entries else NULL


cdef inline void locate(const Pass* p, BinEntry* entry, Pixels box, int column, int row) noexcept nogil:
    entry.tile = row * p.columns + column
    entry.blocks[0] = max(box.left - column * PR_TILE, 0) >> 2
    entry.blocks[1] = max(box.top - row * PR_TILE, 0) >> 1
    entry.blocks[2] = min(box.right - column * PR_TILE, PR_TILE - 1) >> 2
    entry.blocks[3] = min(box.bottom - row * PR_TILE, PR_TILE - 1) >> 1


cdef bint bin_cluster(
    const Pass* p, Bins* bins, int draw, int cluster, Pixels box, const PrFootprints* footprints, int lane,
) noexcept nogil:
    cdef BinEntry* entry = room_for(p, bins, box)
    cdef int row, column
    if not entry:
        return fail(p, NO_MEMORY)
    for row in range(box.top // PR_TILE, box.bottom // PR_TILE + 1):
        for column in range(box.left // PR_TILE, box.right // PR_TILE + 1):
            if p.lens and not reaches_lens_tile(p, row * p.columns + column, footprints, lane):
                continue
            entry.draw, entry.cluster, entry.nearest, entry.groups = draw, cluster, footprints.nearest[lane], 0xFFFF
            locate(p, entry, box, column, row)
            entry += 1
    bins.count = entry - <BinEntry*>bins.found.data
    return True


cdef bint bin_groups(
    const Pass* p, Bins* bins, int draw, int cluster, const PrFootprints* footprints, const Band* bands, int count,
) noexcept nogil:
    """Each tile gets only those of a cluster's groups of eight primitives that reach it.

    Each group lies within its footprint and, unless `bands` is NULL, within its band.
    """
    cdef uint16_t[MAX_TILES_A_SIDE] in_column, in_row
    cdef Pixels box, whole = Pixels(p.view.width, p.view.height, -1, -1)
    cdef int group, row, column
    cdef unsigned groups
    memset(in_column, 0, p.columns * sizeof(uint16_t))
    memset(in_row, 0, p.rows * sizeof(uint16_t))
    for group in range(count):
        if pixels_under(p, footprints + group // 8, group % 8, PR_MAX_REACH, &box):
            for column in range(box.left // PR_TILE, box.right // PR_TILE + 1):
                in_column[column] |= 1 << group
            for row in range(box.top // PR_TILE, box.bottom // PR_TILE + 1):
                in_row[row] |= 1 << group
            whole = Pixels(
                min(whole.left, box.left), min(whole.top, box.top),
                max(whole.right, box.right), max(whole.bottom, box.bottom),
            )
    if whole.right < 0:
        return True
    cdef BinEntry* entry = room_for(p, bins, whole)
    if not entry:
        return fail(p, NO_MEMORY)
    for row in range(whole.top // PR_TILE, whole.bottom // PR_TILE + 1):
        for column in range(whole.left // PR_TILE, whole.right // PR_TILE + 1):
            groups = in_column[column] & in_row[row]
            if bands:
                groups = groups_in_bands(p, column, row, bands, groups)
            for group in range(count if p.lens and groups else 0):
                if not reaches_lens_tile(p, row * p.columns + column, footprints + group // 8, group % 8):
                    groups &= ~(1u << group)
            if not groups:
                continue
            entry.draw, entry.cluster, entry.nearest, entry.groups = draw, cluster, -INFINITY, groups
            while groups:
                group, groups = lowest_bit(groups), groups & (groups - 1)
                entry.nearest = max(entry.nearest, footprints[group // 8].nearest[group % 8])
            locate(p, entry, whole, column, row)
            entry += 1
    bins.count = entry - <BinEntry*>bins.found.data
    return True


cdef bint sort_by_tile(const Pass* p, Bins* bins) noexcept nogil:
    """A counting sort. Afterwards a tile's entries run from `ends[tile]` up to `ends[tile + 1]`."""
    cdef size_t i, tiles = p.columns * p.rows
    cdef size_t* ends = <size_t*>pr_reserve(&bins.ends, (tiles + 2) * sizeof(size_t))
    cdef BinEntry* by_tile = <BinEntry*>pr_reserve(&bins.by_tile, bins.count * sizeof(BinEntry))
    cdef const BinEntry* found = <BinEntry*>bins.found.data
    if not ends or not by_tile:
        return fail(p, NO_MEMORY)
    memset(ends, 0, (tiles + 2) * sizeof(size_t))
    for i in range(bins.count):
        ends[found[i].tile + 2] += 1
    for i in range(tiles):
        ends[i + 2] += ends[i + 1]
    for i in range(bins.count):
        by_tile[ends[found[i].tile + 1]] = found[i]
        ends[found[i].tile + 1] += 1
    return True


cdef inline bint is_blank(const Pass* p, int tile) noexcept nogil:
    cdef int i
    for i in range(p.bins_count):
        if (<size_t*>p.bins[i].ends.data)[tile + 1] != (<size_t*>p.bins[i].ends.data)[tile]:
            return False
    return True


cdef int blank_run(const Pass* p, int tile) noexcept nogil:
    """How many tiles with no entries lie side by side from this one, or 0 if it is part of an earlier one's run."""
    cdef int column = tile % p.columns, count = 1
    if column % LONGEST_RUN and is_blank(p, tile - 1):
        return 0
    while (column + count) % LONGEST_RUN and column + count < p.columns and is_blank(p, tile + count):
        count += 1
    return count


cdef bint gather_some_entries(const Pass* p, Worker* worker, int tile, size_t skipped, size_t most) noexcept nogil:
    """Copies up to `most` of a tile's entries, after the first `skipped`, from all the bins to the worker."""
    cdef const size_t* ends
    cdef size_t count = 0, start, more
    cdef int i
    for i in range(p.bins_count):
        ends = <size_t*>p.bins[i].ends.data + tile
        start = min(ends[0] + skipped, ends[1])
        skipped -= start - ends[0]
        more = min(ends[1] - start, most - count)
        if not more:
            continue
        if count + more > MAX_TILE_ENTRIES:
            return fail(p, TOO_MANY_CLUSTERS)
        if not pr_reserve(&worker.entries, (count + more) * sizeof(BinEntry)):
            return fail(p, NO_MEMORY)
        memcpy(
            <BinEntry*>worker.entries.data + count, <BinEntry*>p.bins[i].by_tile.data + start,
            more * sizeof(BinEntry),
        )
        count += more
    worker.entry_count = count
    return True
