# cython: boundscheck=False, wraparound=False
"""Lens distortion as a table: where the ray of each sample of the real image meets the pinhole image.

The rasterizer tests triangles at those very points, so nothing is resampled.
"""

from libc.math cimport INFINITY, NAN, fabs, isnan, rint

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_GUARD_BAND, PR_SUBPIXELS
from pyraster._native.tile cimport PR_BLOCK_COLUMNS, PR_BLOCK_ROWS, PR_BLOCKS, PR_TILE, PrLensTile
from pyraster.raster.state cimport MAX_SIDE, PlacedLensTile

import numpy as np

cdef enum:
    LONGEST = 16  # pinhole pixels for a real one; past it, where a lens model folds unprojection, points may be missed


cdef inline void widen(float* low, float* high, float value) noexcept nogil:
    """NaN changes nothing."""
    if value < low[0]:
        low[0] = value
    if value > high[0]:
        high[0] = value


cdef void empty(float* low, float* high, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        low[i], high[i] = INFINITY, -INFINITY


cdef void fill_tile(
    PlacedLensTile* tile, const double* xy, int sample_count, const int* size, float* box,
) noexcept nogil:
    """`xy` holds screen positions by block, sample and lane. `box` gets their bounds in view coordinates.

    The tile's own centre and box follow from the pixels' centres, so that the samples do not change its rounding.
    """
    cdef PrLensTile* lens = &tile.lens
    cdef int i, axis, block, count = PR_BLOCKS * sample_count * 8
    cdef float* at
    cdef float[4] centres
    cdef double x, y, middle
    empty(box, box + 2, 2)
    empty(centres, &centres[2], 2)
    for i in range(count):
        x, y = rint((xy[2 * i] - 0.5 * size[0]) * PR_SUBPIXELS), rint((xy[2 * i + 1] - 0.5 * size[1]) * PR_SUBPIXELS)
        at = lens.positions + i // 8 * 16 + i % 8
        at[0], at[8] = (x, y) if fabs(x) < PR_GUARD_BAND and fabs(y) < PR_GUARD_BAND else (<double>NAN, <double>NAN)
        widen(box, box + 2, at[0])
        widen(box + 1, box + 3, at[8])
        if i // 8 % sample_count == sample_count - 1:
            widen(&centres[0], &centres[2], at[0])
            widen(&centres[1], &centres[3], at[8])
    for axis in range(2):
        if box[axis] <= box[2 + axis]:
            middle = (centres[axis] + centres[2 + axis]) / 2
            tile.centre[axis] = <int>(box[axis] if isnan(middle) else middle)
            tile.box[axis] = <int>min(box[axis], centres[axis] - LONGEST * PR_SUBPIXELS) - tile.centre[axis]
            tile.box[2 + axis] = <int>max(box[2 + axis], centres[2 + axis] + LONGEST * PR_SUBPIXELS) - tile.centre[axis]
        else:
            tile.centre[axis] = tile.box[axis] = tile.box[2 + axis] = 0
    empty(lens.column_low, lens.column_high, PR_BLOCK_COLUMNS)
    empty(lens.row_low, lens.row_high, PR_BLOCK_ROWS)
    for i in range(count):
        at, block = lens.positions + i // 8 * 16 + i % 8, i // (8 * sample_count)
        at[0], at[8] = at[0] - tile.centre[0], at[8] - tile.centre[1]
        widen(&lens.column_low[block % PR_BLOCK_COLUMNS], &lens.column_high[block % PR_BLOCK_COLUMNS], at[0])
        widen(&lens.row_low[block // PR_BLOCK_COLUMNS], &lens.row_high[block // PR_BLOCK_COLUMNS], at[8])


cdef void find_stretch(PrLensTile* lens, int sample_count) noexcept nogil:
    """The mean step between a tile's pixel centres, enlarged to hold the longest, so that no point falls between."""
    cdef double[4] mean = [0, 0, 0, 0]
    cdef double[512][4] steps
    cdef const float* at
    cdef const double* step
    cdef int i, k, count = 0
    for i in range(PR_BLOCKS):
        at = lens.positions + 16 * (i * sample_count + sample_count - 1)
        steps[count][:] = [(at[3] - at[0]) / 3, at[4] - at[0], (at[11] - at[8]) / 3, at[12] - at[8]]
        if not isnan(at[3] + at[4] + at[0]):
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
        lens.stretch[k] = min(max(mean[k], -LONGEST), LONGEST)


cdef class LensTable:
    """`offsets` are the samples' (x, y) from their pixel's centre, in subpixels."""

    def __cinit__(self, lens, int width, int height, tuple offsets not None):
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"width and height must be from 1 to {MAX_SIDE}, got {width} and {height}")
        self.width, self.height, self.sample_count = width, height, len(offsets)
        cdef int columns = (width + PR_TILE - 1) // PR_TILE, rows = (height + PR_TILE - 1) // PR_TILE
        cdef int i, axis, line, sample_count = self.sample_count + 1
        cdef int[2] size = [width, height]
        cdef size_t floats = PR_BLOCKS * sample_count * 16
        cdef PlacedLensTile* tiles = <PlacedLensTile*>pr_reserve(&self.tiles, columns * rows * sizeof(PlacedLensTile))
        cdef float* positions = <float*>pr_reserve(&self.positions, columns * rows * floats * sizeof(float))
        cdef const double[:, ::1] mapped
        cdef float[4] box
        if not tiles or not positions:
            raise MemoryError(f"no memory for the lens table of a {width}x{height} image: use fewer samples")
        block, _, lane = np.indices((PR_BLOCKS, sample_count, 8))
        pixels = np.stack([block % PR_BLOCK_COLUMNS * 4 + lane % 4, block // PR_BLOCK_COLUMNS * 2 + lane // 4], -1)
        in_tile = (pixels + 0.5 + np.array([*offsets, (0, 0)])[:, None] / PR_SUBPIXELS).reshape(-1, 2)
        empty(self.sample_box, &self.sample_box[2], 2)
        for axis in range(2):
            empty(self.data.low[axis], self.data.high[axis], rows if axis else columns)
        for i in range(columns * rows):
            screen = in_tile + (i % columns * PR_TILE, i // columns * PR_TILE)
            inside = (screen[:, 0] < width) & (screen[:, 1] < height)
            pinhole = np.full_like(screen, np.nan)
            pinhole[inside] = lens.pinhole_positions(screen[inside])
            mapped, tiles[i].lens.positions = pinhole, positions + i * floats
            fill_tile(tiles + i, &mapped[0, 0], sample_count, size, box)
            find_stretch(&tiles[i].lens, sample_count)
            for axis in range(2):
                row = &tiles[i].lens.stretch[2 * axis]
                self.data.stretch = max(self.data.stretch, fabs(row[0]) + fabs(row[1]))
            for axis in range(2 if box[0] <= box[2] else 0):
                line = i // columns if axis else i % columns
                for edge in (box[axis], box[2 + axis]):
                    widen(&self.data.low[axis][line], &self.data.high[axis][line], edge)
                    widen(&self.sample_box[axis], &self.sample_box[2 + axis], edge)
        self.data.tiles = tiles

    def __dealloc__(self):
        pr_release(&self.tiles)
        pr_release(&self.positions)
