# cython: boundscheck=False, wraparound=False
"""The inverse of OpenCV's lens model for a whole grid of samples, without solving it for each.

It is solved at the corners of square cells, and interpolated between them by cubics. A cell is first tested against the
model itself, and quartered if it misses. Where the smallest miss, as beside a fold or a bridge, each sample is solved.
The cells are fixed in the image, so a sample's result does not depend on which others are asked for.
"""

from libc.math cimport INFINITY, NAN, floor, isnan
from libc.stdint cimport uint8_t

from pyraster.scene.cameras.distortion cimport Model, Sample, distort, model, through, undistort

import numpy as np

cdef enum:
    NODE_STEP = 4  # pixels across the smallest cell
    LARGEST = 8  # node steps across the largest cell
    MOST_COLUMNS = LARGEST * NODE_STEP  # of samples in a cell
    MOST_STEPS = 6  # of Newton's method from a neighbour's solution

cdef double TOLERANCE = 1.0 / 4096  # pixels: a sixteenth of the step to which the rasterizer rounds positions
cdef double[5][2] TESTED = [[0.5, 0.5], [0.5, 0], [0, 0.5], [0.5, 1], [1, 0.5]]  # where in a cell a cubic errs most


cdef struct Span:  # the samples from `first` up to `end`, along one axis
    Py_ssize_t first, end


cdef struct Grid:
    Model model
    double before[9]
    double after[9]
    # The nodes are normalised pinhole coordinates, each solved when it is first needed. NaN where there is no ray.
    double corner[2]  # the first node's place in the image
    Py_ssize_t node_columns
    double* nodes
    uint8_t* is_solved
    Py_ssize_t sample_count, width, height
    const double* x  # by sample and column
    const double* y  # by sample and row
    double* out_x  # by sample, row and column
    double* out_y


cdef struct Cell:
    double left, top, size  # pixels
    double nodes[4][4][2]  # by row and column; the middle four are its corners


cdef inline void cubic_weights(double t, double* weights) noexcept nogil:
    """Lagrange's, for nodes at -1, 0, 1 and 2."""
    cdef double inner = t * (t - 1) * (1.0 / 6), outer = (t + 1) * (t - 2) * 0.5
    weights[0], weights[1], weights[2], weights[3] = inner * (2 - t), outer * (t - 1), -outer * t, inner * (t + 1)


cdef inline double weighted(const double* weights, const double* values, int stride) noexcept nogil:
    return (
        (weights[0] * values[0] + weights[1] * values[stride])
        + (weights[2] * values[2 * stride] + weights[3] * values[3 * stride])
    )


cdef inline double improve(const Grid* grid, const double* goal, double* point) noexcept nogil:
    """Takes one step of Newton's method. Gives its squared length in pixels, or infinity past the fold."""
    cdef Sample trial
    if not distort(&grid.model, point[0], point[1], True, &trial):
        return INFINITY
    cdef double miss_x = goal[0] - trial.x, miss_y = goal[1] - trial.y, factor = 1 / trial.determinant
    cdef double x = (trial.yy * miss_x - trial.xy * miss_y) * factor
    cdef double y = (trial.xx * miss_y - trial.yx * miss_x) * factor
    point[0], point[1] = point[0] + x, point[1] + y
    x, y = grid.after[0] * x + grid.after[1] * y, grid.after[4] * y
    return x * x + y * y


cdef void solve(const Grid* grid, double x, double y, double* point) noexcept nogil:
    """For one place in the image. `point` holds a guess or NaN, and gets the solution or NaN."""
    cdef double[2] goal
    cdef double step
    cdef int _step
    if through(grid.before, x, y, goal) and goal[0] * goal[0] + goal[1] * goal[1] <= grid.model.reach:
        for _step in range(0 if isnan(point[0]) else MOST_STEPS):
            step = improve(grid, goal, point)
            if step < TOLERANCE * TOLERANCE:
                return
            if step == INFINITY:
                break
        if undistort(&grid.model, goal[0], goal[1], point):
            return
    point[0] = point[1] = NAN


cdef bint read_nodes(const Grid* grid, Py_ssize_t column, Py_ssize_t row, int size, Cell* cell) noexcept nogil:
    """False if any has no ray, or if a bridge runs between them: its ends are kinks, which a test could miss."""
    cdef double lowest = INFINITY, highest = 0, square
    cdef double* node
    cdef Py_ssize_t i, j, across, down, index
    for j in range(4):
        for i in range(4):
            across, down = column + (i - 1) * size, row + (j - 1) * size
            index = down * grid.node_columns + across
            node = grid.nodes + 2 * index
            if not grid.is_solved[index]:
                grid.is_solved[index], node[0] = True, NAN
                solve(grid, grid.corner[0] + across * NODE_STEP, grid.corner[1] + down * NODE_STEP, node)
            if isnan(node[0]):
                return False
            cell.nodes[j][i][0], cell.nodes[j][i][1] = node[0], node[1]
            square = node[0] * node[0] + node[1] * node[1]
            lowest, highest = min(lowest, square), max(highest, square)
    for i in range(grid.model.bridge_count):
        if lowest < grid.model.bridges[i].high and highest > grid.model.bridges[i].low:
            return False
    return True


cdef bint is_accurate(const Grid* grid, const Cell* cell) noexcept nogil:
    cdef double[4] across, down, rows
    cdef double[2] goal, point
    cdef int test, axis, j
    for test in range(5):
        cubic_weights(TESTED[test][0], across)
        cubic_weights(TESTED[test][1], down)
        for axis in range(2):
            for j in range(4):
                rows[j] = weighted(across, &cell.nodes[j][0][axis], 2)
            point[axis] = weighted(down, rows, 1)
        if not (
            through(grid.before, cell.left + TESTED[test][0] * cell.size, cell.top + TESTED[test][1] * cell.size, goal)
            and improve(grid, goal, point) < TOLERANCE * TOLERANCE
        ):
            return False
    return True


cdef inline void to_pixels(const Grid* grid, double x, double y, double* out_x, double* out_y) noexcept nogil:
    out_x[0], out_y[0] = grid.after[0] * x + grid.after[1] * y + grid.after[2], grid.after[4] * y + grid.after[5]


cdef void interpolate(const Grid* grid, const Cell* cell, Py_ssize_t sample, Span columns, Span rows) noexcept nogil:
    """Along the four rows of nodes first, which leaves four products for each coordinate of a sample."""
    cdef double[4][MOST_COLUMNS][2] along
    cdef double[4] weights
    cdef double x, y, scale = 1 / cell.size
    cdef Py_ssize_t i, j, first, count = columns.end - columns.first
    for i in range(count):
        cubic_weights((grid.x[sample * grid.width + columns.first + i] - cell.left) * scale, weights)
        for j in range(4):
            x, y = weighted(weights, &cell.nodes[j][0][0], 2), weighted(weights, &cell.nodes[j][0][1], 2)
            to_pixels(grid, x, y, &along[j][i][0], &along[j][i][1])
    for j in range(rows.first, rows.end):
        cubic_weights((grid.y[sample * grid.height + j] - cell.top) * scale, weights)
        first = (sample * grid.height + j) * grid.width + columns.first
        for i in range(count):
            x = weighted(weights, &along[0][i][0], 2 * MOST_COLUMNS)
            y = weighted(weights, &along[0][i][1], 2 * MOST_COLUMNS)
            grid.out_x[first + i], grid.out_y[first + i] = x, y


cdef void solve_each(const Grid* grid, Py_ssize_t sample, Span columns, Span rows) noexcept nogil:
    """Each guess follows from the solutions to the left and above. Where there are none, from the last one found."""
    cdef double[NODE_STEP][NODE_STEP][2] found
    cdef double[2] last = [NAN, NAN]
    cdef double* point
    cdef Py_ssize_t i, j, axis, column, row, at
    for j in range(rows.end - rows.first):
        for i in range(columns.end - columns.first):
            point, column, row = &found[j][i][0], columns.first + i, rows.first + j
            for axis in range(2):
                if i and j:
                    point[axis] = found[j][i - 1][axis] + found[j - 1][i][axis] - found[j - 1][i - 1][axis]
                else:
                    point[axis] = found[j - 1][0][axis] if j else NAN
                if isnan(point[axis]):
                    point[axis] = last[axis]
            solve(grid, grid.x[sample * grid.width + column], grid.y[sample * grid.height + row], point)
            if not isnan(point[0]):
                last[0], last[1] = point[0], point[1]
            at = (sample * grid.height + row) * grid.width + column
            to_pixels(grid, point[0], point[1], grid.out_x + at, grid.out_y + at)


cdef inline Span span_within(const double* places, Py_ssize_t count, double low, double size) noexcept nogil:
    """Of `places`, which are one pixel apart, those from `low` up to `low + size`."""
    cdef Py_ssize_t first = <Py_ssize_t>low - <Py_ssize_t>floor(places[0])
    return Span(min(max(first, 0), count), min(max(first + <Py_ssize_t>size, 0), count))


cdef void fill_cell(const Grid* grid, Py_ssize_t column, Py_ssize_t row, int size) noexcept nogil:
    """`column` and `row` are those of its top-left node, and `size` is in node steps."""
    cdef Cell cell
    cdef Span columns, rows
    cdef Py_ssize_t sample
    cdef int quarter
    cdef bint is_tested = False, is_smooth = False
    cell.left, cell.top = grid.corner[0] + column * NODE_STEP, grid.corner[1] + row * NODE_STEP
    cell.size = size * NODE_STEP
    for sample in range(grid.sample_count):
        columns = span_within(grid.x + sample * grid.width, grid.width, cell.left, cell.size)
        rows = span_within(grid.y + sample * grid.height, grid.height, cell.top, cell.size)
        if columns.first == columns.end or rows.first == rows.end:
            continue
        if not is_tested:
            is_tested, is_smooth = True, read_nodes(grid, column, row, size, &cell) and is_accurate(grid, &cell)
        if is_smooth:
            interpolate(grid, &cell, sample, columns, rows)
        elif size == 1:
            solve_each(grid, sample, columns, rows)
        else:
            for quarter in range(4):
                fill_cell(grid, column + quarter % 2 * size // 2, row + quarter // 2 * size // 2, size // 2)
            return


cdef Py_ssize_t count_cells(const double[:, ::1] places, double* corner) except -1:
    """How many of the largest cells hold these places. `corner` gets the start of the one before the first."""
    cdef double low = INFINITY, high = -INFINITY
    cdef Py_ssize_t sample
    for sample in range(places.shape[0]):
        if not -1e9 < places[sample, 0] < 1e9:
            raise ValueError(f"a grid must start within 1e9 pixels of the image, got {places[sample, 0]}")
        low, high = min(low, floor(places[sample, 0])), max(high, floor(places[sample, 0]) + places.shape[1] - 1)
    corner[0] = (floor(low / MOST_COLUMNS) - 1) * MOST_COLUMNS
    return <Py_ssize_t>(floor(high / MOST_COLUMNS) - floor(low / MOST_COLUMNS)) + 1


def undistorted_grid(const double[:, ::1] x not None, const double[:, ::1] y not None, before, coefficients, after):
    """As `mapped` with `inverse`, for the grids of S samples. `after` is a camera's K.

    `x` is (S, W) and `y` is (S, H), and each row of them rises in steps of one pixel. Gives two arrays of (S, H, W).
    """
    if not (x.shape[0] == y.shape[0] > 0 and x.shape[1] and y.shape[1]):
        raise ValueError("x and y must each have a row for every sample, and must not be empty")
    cdef Grid grid
    grid.model = model(coefficients)
    grid.before, grid.after = np.ravel(before).tolist(), np.ravel(after).tolist()
    grid.sample_count, grid.width, grid.height = x.shape[0], x.shape[1], y.shape[1]
    cdef Py_ssize_t across = count_cells(x, &grid.corner[0]), down = count_cells(y, &grid.corner[1]), i, j
    grid.node_columns = (across + 2) * LARGEST + 1
    cdef uint8_t[::1] is_solved = np.zeros(grid.node_columns * ((down + 2) * LARGEST + 1), np.uint8)
    cdef double[::1] nodes = np.empty(2 * is_solved.shape[0])
    result = np.empty((2, grid.sample_count, grid.height, grid.width))
    cdef double[:, :, :, ::1] out = result
    grid.nodes, grid.is_solved, grid.x, grid.y = &nodes[0], &is_solved[0], &x[0, 0], &y[0, 0]
    grid.out_x, grid.out_y = &out[0, 0, 0, 0], &out[1, 0, 0, 0]
    with nogil:
        for j in range(1, down + 1):
            for i in range(1, across + 1):
                fill_cell(&grid, i * LARGEST, j * LARGEST, LARGEST)
    return result[0], result[1]
