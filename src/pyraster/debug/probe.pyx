"""A pass that is run one stage and one tile at a time, so that the debugger can read what each stage leaves.

draw_states.pyx, survey.pyx and pixel_layers.pyx do the reading. They call the pipeline's stages, and never write to the
pass or its worker. To see what a test removes, they compare with a second pass that was made to skip it.
"""

from pyraster._native.tile cimport PR_TILE
from pyraster.raster.bin cimport gather_entries, gather_some_entries
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.jobs cimport check
from pyraster.raster.rasterize cimport open_tile, rasterize
from pyraster.raster.state cimport NO_FAILURE
from pyraster.raster.viewpoint cimport place_draw
from pyraster.shading.shader cimport Shader

import threading

import numpy as np

TILE = PR_TILE

cdef enum:
    ENTRIES_A_RUN = 16  # bounds the memory that fragments take


cdef object dtype_of(records):
    """NumPy's form of the struct in a typed memoryview. Cython describes a `Flag` as a byte, so bytes become bools."""
    fields = np.asarray(records).dtype.fields
    named = [(name, bool if kind == np.uint8 else kind) for name, (kind, _) in fields.items()]
    return np.dtype(named, align=True)


cdef void* address(array) except NULL:
    return <void*><size_t>array.ctypes.data


cdef class Probe:
    """Culls and bins a pass that has colour and one sample, and keeps its one worker."""

    def __cinit__(self, RasterPass owner not None, DrawList scene not None):
        cdef const Pass* p = &owner.data
        if p.pattern.sample_count != 1 or p.pattern.color_samples != 1 or p.scene.items != scene.data.items:
            raise ValueError("a probe needs a pass of this scene, with colour and one sample")
        self.owner, self.p, self.workspace = owner, p, Workspace()
        self.lock = threading.RLock()
        self.geometries, self.materials = [source._arrays for source in scene.sources[::2]], scene.sources[1::2]
        shaders = scene.shaders
        self.unwelded = [(<Shader?>shaders[p.scene.parts[i].slot]).needs_unwelding for i in range(len(self.materials))]
        self.control = Control(NO_FAILURE, 0)
        self.require(owner.bin(&self.workspace.data, &self.control, 1, True))
        self.worker = p.workers[0]

    cdef int require(self, bint succeeded) except -1:
        """Raises the error of a stage that failed, and leaves the probe fit for use."""
        cdef Control outcome = self.control
        if succeeded:
            return 0
        self.control.failure = NO_FAILURE
        return check(&outcome)

    cdef int require_same_view(self, Probe other) except -1:
        if other.p.scene.items != self.p.scene.items or (
            other.p.view.width != self.p.view.width or other.p.view.height != self.p.view.height
        ):
            raise ValueError("the probes must be of one scene and one size")
        return 0

    cdef Draw draw_at(self, int index) except *:
        """The pass's own array lacks the draws that have no primitives."""
        cdef Draw draw
        if not 0 <= index < self.p.scene.count:
            raise IndexError(index)
        place_draw(self.p, index, &draw)
        return draw

    cdef int rasterize_tile(self, int tile) except -1:
        """As a frame does. Returns the number of the tile's entries."""
        open_tile(self.p, self.worker, tile)
        self.require(gather_entries(self.p, self.worker, tile) and should_continue(self.p, self.worker))
        if self.worker.entry_count:
            self.require(rasterize(self.p, self.worker))
        return self.worker.entry_count

    cdef int rasterize_run(self, int tile, int first) except -1:
        """The same for a few of the entries, from place `first` on. Ids count from there. Returns 0 after the last."""
        open_tile(self.p, self.worker, tile)
        self.require(gather_some_entries(self.p, self.worker, tile, first, ENTRIES_A_RUN))
        if self.worker.entry_count:
            self.require(should_continue(self.p, self.worker) and rasterize(self.p, self.worker))
        return self.worker.entry_count
