from libc.stdint cimport uint8_t

from pyraster._native.tile cimport PR_BLOCK_COLUMNS
from pyraster.raster.raster_pass cimport RasterPass
from pyraster.raster.state cimport BinEntry, Control, Draw, Pass, Worker
from pyraster.raster.workspace cimport Workspace

ctypedef uint8_t Flag  # a boolean in the arrays that `dtype_of` describes


cdef class Probe:
    cdef RasterPass owner
    cdef readonly object lock  # of the one worker
    cdef const Pass* p
    cdef Worker* worker
    cdef Workspace workspace
    cdef Control control
    cdef readonly list geometries, materials, unwelded  # by part

    cdef int require(self, bint succeeded) except -1
    cdef int require_same_view(self, Probe other) except -1
    cdef Draw draw_at(self, int index) except *
    cdef int rasterize_tile(self, int tile) except -1
    cdef int rasterize_run(self, int tile, int first) except -1


cdef object dtype_of(records)
cdef void* address(array) except NULL


cdef inline const BinEntry* entry_at(const Worker* worker, int place) noexcept:
    return <BinEntry*>worker.entries.data + place


cdef inline int column_of(int block, int lane) noexcept:
    return block % PR_BLOCK_COLUMNS * 4 + lane % 4


cdef inline int row_of(int block, int lane) noexcept:
    return block // PR_BLOCK_COLUMNS * 2 + lane // 4
