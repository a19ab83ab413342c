# cython: boundscheck=False, wraparound=False
"""An input to binning and rasterizing: a lens as a table of sample positions.

Takes a lens and an image size. Gives the pass the point where the ray of each sample of the real image meets the
pinhole image that is rasterized.

The rasterizer tests triangles at those very points, so nothing is resampled.
"""

from libc.math cimport INFINITY, fabs, isnan
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_SUBPIXELS
from pyraster._native.tile cimport PR_BLOCK_COLUMNS, PR_BLOCKS, PR_TILE, PrLensBoxes, PrLensTile
from pyraster.raster.state cimport ALL_PIXELS, MAX_SIDE, NO_PIXELS, SOME_PIXELS, PlacedLensTile

import numpy as np

from pyraster._threads import share_out


cdef extern from "raster/lens_positions.h" nogil:
    ctypedef struct PrLensSamples:
        const double* x
        const double* y
        int64_t stride
        int columns, rows
        double centre[2]

    void pr_store_lens_samples(
        const PrLensSamples* samples, const uint64_t* owned, int keeps_all, float* out, int step, float* box,
    )
    void pr_centre_lens_tile(PrLensTile* lens, int sample_count, int centre_x, int centre_y)


cdef enum:
    LONGEST = 16  # pinhole pixels that one real pixel may span; where a lens stretches more, points may be missed
    LONGEST_SCALED = 2048  # the same at most, where the lens has a scale of its own
    TILES_A_RUN = 8  # mapped by one call of the lens
    MOST_THREADS = 8  # a part of each run needs the GIL, so more would only wait


cdef void find_ownership(PlacedLensTile* tile, const uint8_t[:, :] owned, int first, int across, int down) noexcept:
    """The tile's pixels start at column `first` of `owned`, which is None if the view draws them all."""
    cdef int row, column, count = 0
    cdef uint64_t bits
    for row in range(down):
        if owned is None:
            bits, count = ~<uint64_t>0 >> (PR_TILE - across), count + across
        else:
            bits = 0
            for column in range(across):
                bits |= <uint64_t>owned[row, first + column] << column
                count += owned[row, first + column]
        tile.owned[row] = bits
    tile.ownership = ALL_PIXELS if count == across * down else SOME_PIXELS if count else NO_PIXELS


cdef void store_positions(
    PlacedLensTile* tile, PrLensSamples samples, int64_t sample_stride, int sample_count, float* box,
) noexcept nogil:
    """`samples` is the first sample; each next one, and last the pixels' centres, lies `sample_stride` further on.

    `box` gets their bounds in view coordinates. The tile's own centre and box follow from the pixels' centres, so that
    the number of samples does not change how anything is rounded.
    """
    cdef int sample, axis
    cdef float[4] centres  # the box of each sample in turn, which ends as that of the centres
    cdef double middle
    box[0], box[1], box[2], box[3] = INFINITY, INFINITY, -INFINITY, -INFINITY
    for sample in range(sample_count + 1):
        # The centres of other views' pixels are kept, because derivatives are taken between neighbours.
        pr_store_lens_samples(
            &samples, &tile.owned[0], sample == sample_count, tile.lens.positions + 16 * sample,
            16 * (sample_count + 1), centres,
        )
        for axis in range(2):
            box[axis], box[2 + axis] = min(box[axis], centres[axis]), max(box[2 + axis], centres[2 + axis])
        if sample < sample_count:
            samples.x, samples.y = samples.x + sample_stride, samples.y + sample_stride
    for axis in range(2 if box[0] <= box[2] else 0):
        middle = (centres[axis] + centres[2 + axis]) / 2
        tile.centre[axis] = <int>(box[axis] if isnan(middle) else middle)
        tile.box[axis] = <int>min(box[axis], centres[axis] - LONGEST * PR_SUBPIXELS) - tile.centre[axis]
        tile.box[2 + axis] = <int>max(box[2 + axis], centres[2 + axis] + LONGEST * PR_SUBPIXELS) - tile.centre[axis]
    pr_centre_lens_tile(&tile.lens, sample_count, tile.centre[0], tile.centre[1])


cdef void find_stretch(PlacedLensTile* tile, int sample_count, double longest) noexcept nogil:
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
        tile.lens.stretch[k] = min(max(mean[k], -longest), longest)


cdef whole_grid(values, tuple shape):
    return np.ascontiguousarray(values if values.shape == shape else np.broadcast_to(values, shape), np.float64)


cdef class LensTable:
    """`offsets` are the samples' (x, y) from their pixel's centre, in subpixels."""

    def __cinit__(self, lens, int width, int height, tuple offsets not None, int threads=1):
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
        self.sample_box[:] = [INFINITY, INFINITY, -INFINITY, -INFINITY]
        for axis in range(2):
            for i in range(rows if axis else columns):
                self.data.low[axis][i], self.data.high[axis][i] = INFINITY, -INFINITY
        # The pixels' centres come last. A lone sample at the centre is mapped only once.
        from_corner = 0.5 + np.array(offsets if offsets == ((0, 0),) else [*offsets, (0, 0)]) / PR_SUBPIXELS
        runs_across = (columns + TILES_A_RUN - 1) // TILES_A_RUN

        def fill_run(run):
            self.add_run(lens, from_corner, run // runs_across, run % runs_across * TILES_A_RUN)

        share_out(fill_run, rows * runs_across, min(threads, MOST_THREADS))

    def __dealloc__(self):
        pr_release(&self.tiles)

    @property
    def is_empty(self):
        """Whether the view draws no pixel."""
        return not self.positions

    cdef int add_run(self, lens, offsets, int row, int first_column) except -1:
        """Fills in up to TILES_A_RUN tiles of one row. What several threads share changes only under the GIL."""
        cdef int left = first_column * PR_TILE, top = row * PR_TILE
        cdef int across = min(TILES_A_RUN * PR_TILE, self.width - left), down = min(PR_TILE, self.height - top)
        cdef PlacedLensTile* tiles = <PlacedLensTile*>self.tiles.data + row * self.columns + first_column
        cdef int i, tile_count = (across + PR_TILE - 1) // PR_TILE
        # Whole blocks are mapped, even past the image's edge.
        cdef int wide = (across + 3) // 4 * 4, high = (down + 1) // 2 * 2, count = len(offsets)
        x = np.arange(left, left + wide) + offsets[:, 0, None, None]
        y = np.arange(top, top + high)[:, None] + offsets[:, 1, None, None]
        owns = lens.owns(x[count - 1], y[count - 1])
        cdef const uint8_t[:, :] owned = None if owns is True else np.broadcast_to(owns, (high, wide)).astype(np.uint8)
        cdef int drawn = 0
        for i in range(tile_count):
            find_ownership(tiles + i, owned, i * PR_TILE, min(PR_TILE, across - i * PR_TILE), down)
            self.data.shares_image |= tiles[i].ownership != ALL_PIXELS
            drawn += tiles[i].ownership != NO_PIXELS
        if not drawn:
            return 0

        cdef const double[:, :, ::1] xs, ys
        xs, ys = [whole_grid(each, (count, high, wide)) for each in lens.pinhole_grid(x, y)]
        cdef int position_floats = PR_BLOCKS * (self.sample_count + 1) * 16  # of one tile; its boxes follow them
        memory = np.empty((drawn, position_floats + sizeof(PrLensBoxes) // sizeof(float)), np.float32)
        cdef float[:, ::1] positions = memory
        self.positions.append(memory)
        self.nbytes += positions.shape[0] * positions.shape[1] * sizeof(float)
        cdef float[TILES_A_RUN][4] boxes
        cdef PrLensSamples samples
        cdef double longest = min(LONGEST * lens.scale, LONGEST_SCALED)
        samples.stride, samples.rows = wide, high // 2
        samples.centre[0], samples.centre[1] = 0.5 * self.width, 0.5 * self.height
        with nogil:
            for i in range(tile_count):
                if tiles[i].ownership != NO_PIXELS:
                    drawn -= 1
                    tiles[i].lens.positions = &positions[drawn, 0]
                    tiles[i].lens.boxes = <PrLensBoxes*>&positions[drawn, position_floats]
                    samples.x, samples.y = &xs[0, 0, i * PR_TILE], &ys[0, 0, i * PR_TILE]
                    samples.columns = min(PR_TILE, wide - i * PR_TILE) // 4
                    store_positions(tiles + i, samples, high * wide if count > 1 else 0, self.sample_count, boxes[i])
                    find_stretch(tiles + i, self.sample_count, longest)
        for i in range(tile_count):
            if tiles[i].ownership != NO_PIXELS:
                self.note_tile(row, first_column + i, boxes[i])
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
