# cython: boundscheck=False, wraparound=False
"""An input to binning and rasterizing: a lens as a table of sample positions.

Takes a lens and an image size. Gives the pass the point where the ray of each sample of the real image meets the
pinhole image that is rasterized.

The rasterizer tests triangles at those very points, so nothing is resampled.
"""

from libc.math cimport INFINITY, NAN, fabs, isnan, rint
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_GUARD_BAND, PR_SUBPIXELS
from pyraster._native.tile cimport PR_BLOCK_COLUMNS, PR_BLOCK_ROWS, PR_BLOCKS, PR_TILE, PrLensTile
from pyraster.raster.state cimport ALL_PIXELS, MAX_SIDE, NO_PIXELS, SOME_PIXELS, PlacedLensTile

import numpy as np

cdef enum:
    LONGEST = 16  # pinhole pixels that one real pixel may span; where a lens stretches more, points may be missed
    TILES_A_RUN = 8  # mapped by one call of the lens


cdef inline void widen(float* box, int stride, float x, float y) noexcept nogil:
    """The box's left, top, right and bottom are `stride` apart. NaN changes nothing."""
    if x < box[0]:
        box[0] = x
    if y < box[stride]:
        box[stride] = y
    if x > box[2 * stride]:
        box[2 * stride] = x
    if y > box[3 * stride]:
        box[3 * stride] = y


cdef void empty_boxes(float* boxes, int count) noexcept nogil:
    cdef int i
    for i in range(4 * count):
        boxes[i] = INFINITY if i < 2 * count else -INFINITY


cdef void find_ownership(PlacedLensTile* tile, const uint8_t[:, :] owned) noexcept:
    cdef Py_ssize_t row, column, count = 0
    for row in range(owned.shape[0]):
        for column in range(owned.shape[1]):
            tile.owned[row] |= <uint64_t>owned[row, column] << column
            count += owned[row, column]
    tile.ownership = ALL_PIXELS if count == owned.shape[0] * owned.shape[1] else SOME_PIXELS if count else NO_PIXELS


cdef void store_positions(
    PlacedLensTile* tile, const double[:, :, :] xs, const double[:, :, :] ys, int width, int height, float* box,
) noexcept:
    """Takes pinhole positions by sample, row and column, with the pixels' centres as the last sample.

    `box` gets their bounds in view coordinates. The tile's own centre and box follow from the pixels' centres, so that
    the number of samples does not change how anything is rounded.
    """
    cdef int sample, row, column, axis, centre = xs.shape[0] - 1
    cdef float* at
    cdef float[4] centres
    cdef double x, y, middle
    cdef bint is_owned
    empty_boxes(box, 1)
    empty_boxes(centres, 1)
    for sample in range(centre + 1):
        for row in range(xs.shape[1]):
            for column in range(xs.shape[2]):
                x = rint((xs[sample, row, column] - 0.5 * width) * PR_SUBPIXELS)
                y = rint((ys[sample, row, column] - 0.5 * height) * PR_SUBPIXELS)
                is_owned = tile.owned[row] >> column & 1
                # The centres of other views' pixels are kept, because derivatives are taken between neighbours.
                if not (fabs(x) < PR_GUARD_BAND and fabs(y) < PR_GUARD_BAND and (is_owned or sample == centre)):
                    continue
                at = tile.lens.positions + 16 * ((row // 2 * PR_BLOCK_COLUMNS + column // 4) * (centre + 1) + sample)
                at += row % 2 * 4 + column % 4
                at[0], at[8] = x, y
                if is_owned:
                    widen(box, 1, x, y)
                if is_owned and sample == centre:
                    widen(centres, 1, x, y)
    for axis in range(2 if box[0] <= box[2] else 0):
        middle = (centres[axis] + centres[2 + axis]) / 2
        tile.centre[axis] = <int>(box[axis] if isnan(middle) else middle)
        tile.box[axis] = <int>min(box[axis], centres[axis] - LONGEST * PR_SUBPIXELS) - tile.centre[axis]
        tile.box[2 + axis] = <int>max(box[2 + axis], centres[2 + axis] + LONGEST * PR_SUBPIXELS) - tile.centre[axis]


cdef void measure_from_centre(PlacedLensTile* tile, int sample_count) noexcept nogil:
    """Turns the positions into tile coordinates, and finds the box of each row and column of blocks."""
    cdef PrLensTile* lens = &tile.lens
    cdef float* at = lens.positions
    cdef int block, sample, lane
    empty_boxes(&lens.column_boxes[0][0], PR_BLOCK_COLUMNS)
    empty_boxes(&lens.row_boxes[0][0], PR_BLOCK_ROWS)
    for block in range(PR_BLOCKS):
        for sample in range(sample_count + 1):
            for lane in range(8):
                at[lane], at[8 + lane] = at[lane] - tile.centre[0], at[8 + lane] - tile.centre[1]
                if sample < sample_count:
                    widen(&lens.column_boxes[0][block % PR_BLOCK_COLUMNS], PR_BLOCK_COLUMNS, at[lane], at[8 + lane])
                    widen(&lens.row_boxes[0][block // PR_BLOCK_COLUMNS], PR_BLOCK_ROWS, at[lane], at[8 + lane])
            at += 16


cdef void find_stretch(PlacedLensTile* tile, int sample_count) noexcept nogil:
    """The mean step between a tile's pixel centres, enlarged to hold the longest, so that no point falls between."""
    cdef double[4] mean = [0, 0, 0, 0]
    cdef double[512][4] steps
    cdef const float* at
    cdef const double* step
    cdef int i, k, row, owned_lanes, count = 0
    for i in range(PR_BLOCKS):
        at, row = tile.lens.positions + 16 * (i * (sample_count + 1) + sample_count), i // PR_BLOCK_COLUMNS * 2
        steps[count][:] = [(at[3] - at[0]) / 3, at[4] - at[0], (at[11] - at[8]) / 3, at[12] - at[8]]
        owned_lanes = (tile.owned[row] | tile.owned[row + 1]) >> i % PR_BLOCK_COLUMNS * 4 & 15
        if owned_lanes and not isnan(at[3] + at[4] + at[0]):
            for k in range(4):
                mean[k] += steps[count][k]
            count += 1
    cdef double area = fabs(mean[0] * mean[3] - mean[1] * mean[2]), scale = 0
    for i in range(count):
        step = &steps[i][0]
        scale = max(
            scale, fabs(mean[3] * step[0] - mean[1] * step[2]) + fabs(mean[3] * step[1] - mean[1] * step[3]),
            fabs(mean[0] * step[2] - mean[2] * step[0]) + fabs(mean[0] * step[3] - mean[2] * step[1]),
        )
    for k in range(4):
        mean[k] = mean[k] * scale / (area * PR_SUBPIXELS) if area > 0 else k % 3 == 0
        tile.lens.stretch[k] = min(max(mean[k], -LONGEST), LONGEST)


cdef class LensTable:
    """`offsets` are the samples' (x, y) from their pixel's centre, in subpixels."""

    def __cinit__(self, lens, int width, int height, tuple offsets not None):
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"width and height must be from 1 to {MAX_SIDE}, got {width} and {height}")
        self.width, self.height, self.sample_count, self.positions = width, height, len(offsets), []
        cdef int columns = (width + PR_TILE - 1) // PR_TILE, rows = (height + PR_TILE - 1) // PR_TILE
        cdef int i, axis
        self.columns, self.nbytes = columns, columns * rows * sizeof(PlacedLensTile)
        self.data.tiles = <PlacedLensTile*>pr_reserve(&self.tiles, self.nbytes)
        if not self.data.tiles:
            raise MemoryError(f"no memory for the lens table of a {width}x{height} image")
        memset(self.tiles.data, 0, self.nbytes)
        empty_boxes(self.sample_box, 1)
        for axis in range(2):
            for i in range(rows if axis else columns):
                self.data.low[axis][i], self.data.high[axis][i] = INFINITY, -INFINITY
        from_corner = 0.5 + np.array([*offsets, (0, 0)]) / PR_SUBPIXELS
        for row in range(rows):
            for column in range(0, columns, TILES_A_RUN):
                self.add_run(lens, from_corner, row, column)

    def __dealloc__(self):
        pr_release(&self.tiles)

    cdef int add_run(self, lens, offsets, int row, int first_column) except -1:
        """Fills in up to TILES_A_RUN tiles of one row."""
        cdef int left = first_column * PR_TILE, top = row * PR_TILE
        cdef int across = min(TILES_A_RUN * PR_TILE, self.width - left), down = min(PR_TILE, self.height - top)
        cdef PlacedLensTile* tile = <PlacedLensTile*>self.tiles.data + row * self.columns + first_column
        cdef float[::1] positions
        cdef float[4] box
        cdef int start
        # Whole blocks are mapped, even past the image's edge.
        x = left + np.arange((across + 3) // 4 * 4) + offsets[:, 0, None, None]
        y = top + np.arange((down + 1) // 2 * 2)[:, None] + offsets[:, 1, None, None]
        owned = np.broadcast_to(lens.owns(x[self.sample_count], y[self.sample_count]), (y.shape[1], x.shape[2]))
        owned = owned[:down, :across].astype(np.uint8)
        xs, ys = lens.pinhole_grid(x, y) if owned.any() else (None, None)
        for start in range(0, across, PR_TILE):
            find_ownership(tile, owned[:, start : start + PR_TILE])
            self.data.shares_image |= tile.ownership != ALL_PIXELS
            if tile.ownership != NO_PIXELS:
                positions = np.full(PR_BLOCKS * (self.sample_count + 1) * 16, NAN, np.float32)
                self.positions.append(positions)
                self.nbytes += positions.nbytes
                tile.lens.positions = &positions[0]
                columns = slice(start, start + PR_TILE)
                store_positions(tile, xs[:, :, columns], ys[:, :, columns], self.width, self.height, box)
                measure_from_centre(tile, self.sample_count)
                find_stretch(tile, self.sample_count)
                self.note_tile(row, first_column + start // PR_TILE, box)
            tile += 1
        return 0

    cdef void note_tile(self, int row, int column, const float* box) noexcept:
        """Widens the bounds of the whole table by a tile's."""
        cdef const float* stretch = &self.data.tiles[row * self.columns + column].lens.stretch[0]
        cdef int axis, line
        for axis in range(2):
            line = row if axis else column
            self.data.stretch = max(self.data.stretch, fabs(stretch[2 * axis]) + fabs(stretch[2 * axis + 1]))
            self.data.low[axis][line] = min(self.data.low[axis][line], box[axis])
            self.data.high[axis][line] = max(self.data.high[axis][line], box[2 + axis])
            self.sample_box[axis] = min(self.sample_box[axis], box[axis])
            self.sample_box[2 + axis] = max(self.sample_box[2 + axis], box[2 + axis])
