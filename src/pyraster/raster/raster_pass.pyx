"""A pass draws one list from one viewpoint into arrays, in two parallel steps: cull and bin, then the tiles."""

cimport numpy as cnp
from cpython.exc cimport PyErr_Occurred
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport abs as absolute

from pyraster._native.cluster cimport PR_SUBPIXELS
from pyraster._native.runtime cimport clock, kernels, parallel_for
from pyraster._native.tile cimport PR_TILE
from pyraster.raster.cull cimport cull_and_bin
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.lens_table cimport LensTable
from pyraster.raster.light_setup cimport Lighting
from pyraster.raster.state cimport (
    COLOR, LINEAR, MAX_ENTRIES, MAX_TILE_ENTRIES, MAX_TILE_FRAGMENTS, NO_FAILURE, NO_MEMORY, TOO_MANY_CLUSTERS,
    TOO_MANY_LAYERS, fail, pixel_bytes, pr_load_flag,
)
from pyraster.raster.tile_loop cimport draw_tile
from pyraster.raster.viewpoint cimport Viewpoint
from pyraster.raster.workspace cimport Workspace, borrow_workspace, reserve_memory, return_workspace

import functools

from pyraster._color import decoding_table
from pyraster.errors import LimitError
from pyraster.rendering.attachments import OUTPUTS, SAMPLE_OFFSETS

cnp.import_array()

cdef enum:
    CACHED_BYTES = 24 << 20
    RUNS_A_THREAD = 4
    OCTETS_A_RUN = 24  # unless that would leave threads with none

cdef dict OUTPUT_NUMBERS = {name: number for number, name in enumerate(OUTPUTS)}
cached_lens_table = functools.lru_cache(maxsize=4)(LensTable)


cdef char* memory_of(cnp.ndarray array, size_t size) except NULL:
    if array is None or not (
        cnp.PyArray_ISCARRAY(array) and cnp.PyArray_ISNUMBER(array) and <size_t>cnp.PyArray_NBYTES(array) == size
    ):
        raise ValueError("an output must be a writable, C-contiguous array of the frame's size")
    return <char*>cnp.PyArray_DATA(array)


cdef class RasterPass:
    def __cinit__(
        self, DrawList scene not None, Viewpoint viewpoint not None, Lighting lighting not None, dict arrays not None,
        int samples=1, lens=None, bint is_shadow=False,
    ):
        cdef Pass* p = &self.data
        cdef size_t total = 0
        cdef int output
        p.scene, p.view, p.lighting, p.is_shadow = scene.data, viewpoint.data, &lighting.data, is_shadow
        p.columns, p.rows = (p.view.width + PR_TILE - 1) // PR_TILE, (p.view.height + PR_TILE - 1) // PR_TILE
        p.pattern.centre, p.tone.exposure = -1, 1
        self.owners = [scene, lighting]
        for name, array in arrays.items():
            output = OUTPUT_NUMBERS[name]
            p.outputs[output] = memory_of(array, pixel_bytes(output) * p.view.width * p.view.height)
            self.owners.append(array)
            total += pixel_bytes(output) * p.view.width * p.view.height
            if output > LINEAR:
                p.pattern.centre = 0
        p.streams = total > CACHED_BYTES
        self.set_pattern(samples if p.outputs[<int>COLOR] or p.outputs[<int>LINEAR] else 0, lens)

    cdef int set_pattern(self, int samples, lens) except -1:
        cdef Pass* p = &self.data
        cdef tuple offsets = SAMPLE_OFFSETS[max(samples, 1)]
        cdef LensTable table
        cdef int i
        if samples > 1 and p.pattern.centre == 0:
            p.pattern.centre, offsets = samples, (*offsets, (0, 0))
        p.pattern.color_samples, p.pattern.sample_count = samples, len(offsets)
        for i in range(len(offsets)):
            p.pattern.dx[i], p.pattern.dy[i] = offsets[i]
            p.pattern.reach = max(p.pattern.reach, absolute(p.pattern.dx[i]), absolute(p.pattern.dy[i]))
        if lens is None:
            for i in range(2):
                p.view.frustum.sample_box[2 + i] = (p.view.height if i else p.view.width) * (PR_SUBPIXELS // 2)
                p.view.frustum.sample_box[i] = -p.view.frustum.sample_box[2 + i]
        else:
            table = cached_lens_table(lens, p.view.width, p.view.height, offsets)
            p.lens, p.view.frustum.sample_box = &table.data, table.sample_box
            self.owners.append(table)
        return 0

    def set_tone_and_background(self, int tone_mapping, float exposure, background):
        """`background` is linear straight RGBA, or a (height, width, 4) uint8 image, or None for the environment's."""
        cdef Pass* p = &self.data
        cdef Lighting lighting = self.owners[1]
        cdef const unsigned char[:, :, ::1] image
        cdef const float[::1] table
        cdef float[4] color
        cdef int i
        p.tone.tone_mapping, p.tone.exposure = tone_mapping, exposure
        if background is None:
            p.skybox = &lighting.environment if lighting.shows_environment else NULL
        elif isinstance(background, tuple):
            color = background
            p.tone.background_bytes = kernels().encode_color(color)
            for i in range(4):
                p.tone.background[i] = color[i] * (color[3] if i < 3 else 1)
        else:
            image, table = background, decoding_table()
            if (image.shape[0], image.shape[1], image.shape[2]) != (p.view.height, p.view.width, 4):
                raise ValueError(
                    f"background must be an image of the frame's size, {p.view.width}x{p.view.height}, got "
                    f"{image.shape[1]}x{image.shape[0]}: resize it, or leave out width and height"
                )
            p.background_image, p.tone.srgb_to_linear = <const uint32_t*>&image[0, 0, 0], &table[0]
            self.owners += image, table

    cdef bint bin(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        cdef Pass* p = &self.data
        cdef int64_t octets = p.scene.first_octets[p.scene.count]
        cdef int64_t runs = max(octets // OCTETS_A_RUN, min(octets // 2, threads), 1)
        p.kernels, p.control, p.entry_count = kernels(), control, 0
        p.bins_count = 1 if threads == 1 else min(runs, RUNS_A_THREAD * threads)
        if not reserve_memory(p, scratch, min(threads, max(p.bins_count, p.columns * p.rows)), polls):
            return fail(p, NO_MEMORY)
        parallel_for(p.bins_count, threads, cull_and_bin, p)
        return not pr_load_flag(&control.failure)

    cdef void execute(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        cdef Pass* p = &self.data
        cdef double start = clock()
        cdef int i
        if not self.bin(scratch, control, threads, polls):
            return
        self.bin_seconds = clock() - start
        parallel_for(p.columns * p.rows, threads, draw_tile, p)
        self.tile_seconds = clock() - start - self.bin_seconds
        for i in range(p.bins_count):
            self.binned += p.bins[i].count
        for i in range(min(threads, p.columns * p.rows)):
            self.rasterized += p.workers[i].rasterized

    def run(self, int threads):
        cdef Control control = Control(NO_FAILURE, 0)
        cdef Workspace workspace = borrow_workspace()
        with nogil:
            self.execute(&workspace.data, &control, max(threads, 1), True)
        check(&control)
        return_workspace(workspace)


cdef int check(const Control* control) except -1:
    if PyErr_Occurred():  # from a signal handler
        return -1
    if control.failure == NO_MEMORY:
        raise MemoryError("no memory to draw the frame: use fewer threads or samples, or a smaller scene")
    if control.failure == TOO_MANY_LAYERS:
        raise LimitError(
            f"a 64x64 tile may hold {MAX_TILE_FRAGMENTS:,} blocks of blended or cut-out samples, which is "
            f"{MAX_TILE_FRAGMENTS // 512:,} full layers divided by the samples: make some surfaces opaque"
        )
    if control.failure == TOO_MANY_CLUSTERS:
        raise LimitError(
            f"a 64x64 tile may show {MAX_TILE_ENTRIES:,} clusters of up to 128 triangles, and all the tiles together "
            f"{MAX_ENTRIES:,}: hide some meshes, or draw a smaller image if they overlap"
        )
    return 0


cdef struct PassSet:
    PyObject* passes
    PyObject* workspaces
    Control control


cdef extern from *:
    PyObject* item_of "PyList_GET_ITEM"(PyObject* items, Py_ssize_t index) noexcept nogil


cdef void run_alone(void* context, int64_t index, int worker) noexcept nogil:
    cdef PassSet* pass_set = <PassSet*>context
    cdef PyObject* workspace = item_of(pass_set.workspaces, worker)
    (<RasterPass>item_of(pass_set.passes, index)).execute(
        &(<Workspace>workspace).data, &pass_set.control, 1, worker == 0,
    )


def run_side_by_side(passes, int threads):
    """Gives each pass one thread, which suits small frames."""
    cdef list own = [<RasterPass?>each for each in passes]
    cdef Py_ssize_t count = len(own)
    cdef list workspaces = [borrow_workspace() for _ in range(max(min(threads, count), 1))]
    cdef PassSet pass_set = PassSet(<PyObject*>own, <PyObject*>workspaces, Control(NO_FAILURE, 0))
    with nogil:
        parallel_for(count, threads, run_alone, &pass_set)
    check(&pass_set.control)
    for workspace in workspaces:
        return_workspace(workspace)
