"""The stage after all the tiles: runs an effect's kernel (csrc/output/screen_pass.h) over a whole image.

Takes a frame's finished arrays, shares their rows among the threads, and changes the colour in place.
"""

cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t
from libc.string cimport memset

from pyraster._native.output cimport PrScreenPass
from pyraster._native.runtime cimport kernels, parallel_for

from pyraster._color import decoding_table

cnp.import_array()

cdef extern from *:
    """
    #define PASS_NAME(name) #name " "
    static const char PASS_NAMES[] = "" PR_SCREEN_PASSES(PASS_NAME);
    """
    const char* PASS_NAMES

cdef enum:
    ROWS_A_TASK = 8
    PIXELS_A_POLL = 1 << 22  # between two checks for Ctrl-C

cdef list NAMES = PASS_NAMES.decode().split()


cdef struct Rows:
    PrScreenPass screen
    int index, first, end


cdef void run_rows(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Rows* rows = <Rows*>context
    cdef int y
    for y in range(rows.first + task * ROWS_A_TASK, min(rows.first + (task + 1) * ROWS_A_TASK, rows.end)):
        kernels().screen_pass(rows.index, &rows.screen, y)


cdef void* pixels_of(cnp.ndarray array, const PrScreenPass* screen) except NULL:
    if array is None or not (
        cnp.PyArray_ISCARRAY(array) and cnp.PyArray_NBYTES(array) == 4 * <int64_t>screen.width * screen.height
    ):
        raise ValueError("a screen pass takes writable, C-contiguous arrays of one size, with four bytes a pixel")
    return cnp.PyArray_DATA(array)


def run_screen_pass(str name, cnp.ndarray target not None, tuple inputs not None, parameters, int threads):
    cdef const float[::1] table = decoding_table()
    cdef Rows rows
    cdef int i
    memset(&rows, 0, sizeof(rows))
    rows.index, rows.screen.srgb_to_linear = NAMES.index(name), &table[0]
    rows.screen.height, rows.screen.width = (<object>target).shape[:2]
    rows.screen.target = pixels_of(target, &rows.screen)
    rows.screen.parameters = [*parameters, *[0] * (8 - len(parameters))]
    for i in range(min(len(inputs), 4)):
        rows.screen.inputs[i] = pixels_of(inputs[i], &rows.screen)
    while rows.end < rows.screen.height:
        rows.first, rows.end = rows.end, min(rows.end + PIXELS_A_POLL // rows.screen.width + 1, rows.screen.height)
        with nogil:
            parallel_for((rows.end - rows.first + ROWS_A_TASK - 1) // ROWS_A_TASK, threads, run_rows, &rows)
        PyErr_CheckSignals()
