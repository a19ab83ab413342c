"""Draws what lies behind a pass's nearest glass, for its shaders to refract and blur (csrc/shade/backdrop.h).

Takes a pass, and first draws its scene with the glass peeled off. The layers are then put back one at a time from the
farthest, each reading the picture so far, until only the nearest is missing. Only the tiles that have a layer are drawn
again for it. The pass itself draws the nearest.
"""

from libc.math cimport ceil, fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from pyraster._native.backdrop cimport PR_DEPTH_CELL, PrBackdrop, PrPyramid
from pyraster._native.buffer cimport pr_reserve
from pyraster._native.cluster cimport PR_SUBPIXELS
from pyraster._native.runtime cimport parallel_for
from pyraster._native.tile cimport PR_TILE
from pyraster.raster.bin cimport Pixels
from pyraster.raster.cull cimport bin_scene
from pyraster.raster.state cimport MAX_SIDE, NO_MEMORY, BinEntry, View, Worker, fail, pr_load_flag
from pyraster.raster.tile_loop cimport draw_tile
from pyraster.raster.viewpoint cimport crop_view

cdef enum:
    MOST_LAYERS = 8  # that are peeled; any behind those are blended as grey films
    TEXELS_A_TASK = 8192


cdef struct Peeling:
    Pass drawing
    PrBackdrop* backdrop
    uint8_t* layers  # for each tile, the most layers of glass at one sample
    int32_t* tiles  # those that are being drawn again
    float* redrawn  # as large as the picture, which is still being read meanwhile


cdef struct Halving:
    const Pass* p
    const PrPyramid* pyramid
    Pixels box
    int level, rows_a_task


cdef void halve_rows(void* context, int64_t task, int worker) noexcept nogil:
    cdef const Halving* args = <Halving*>context
    cdef int row, first = args.box.top + task * args.rows_a_task
    for row in range(first, min(first + args.rows_a_task, args.box.bottom + 1)):
        args.p.kernels.halve_pyramid(args.pyramid, args.level, row, args.box.left, args.box.right + 1)


cdef void update_levels(const Pass* p, const PrPyramid* pyramid, Pixels box, int threads) noexcept nogil:
    """After a change to that box of the first level."""
    cdef Halving args
    cdef int level
    args.p, args.pyramid = p, pyramid
    for level in range(1, pyramid.levels):
        box.left, box.top = max(box.left - 1, 0) // 2, max(box.top - 1, 0) // 2
        box.right = min((box.right + 1) // 2, <int>pyramid.widths[level] - 1)
        box.bottom = min((box.bottom + 1) // 2, <int>pyramid.heights[level] - 1)
        args.box, args.level, args.rows_a_task = box, level, TEXELS_A_TASK // (box.right - box.left + 1) + 1
        parallel_for((box.bottom - box.top) // args.rows_a_task + 1, threads, halve_rows, &args)


cdef inline Pixels whole(const PrPyramid* pyramid) noexcept nogil:
    return Pixels(0, 0, <int>pyramid.widths[0] - 1, <int>pyramid.heights[0] - 1)


cdef size_t lay_out(PrPyramid* pyramid, int width, int height) noexcept nogil:
    """Returns how many floats it takes."""
    cdef size_t texels = 0
    pyramid.levels = 0
    while True:
        pyramid.widths[pyramid.levels], pyramid.heights[pyramid.levels] = width, height
        pyramid.starts[pyramid.levels], texels = texels, texels + <size_t>width * height
        pyramid.levels += 1
        if width == height == 1:
            return 4 * texels
        width, height = (width + 1) // 2, (height + 1) // 2


cdef bint reserve_pictures(Peeling* peeling, Scratch* scratch) noexcept nogil:
    cdef PrBackdrop* backdrop = peeling.backdrop
    cdef int width = peeling.drawing.view.width, height = peeling.drawing.view.height
    cdef size_t pixels = <size_t>width * height, tiles = peeling.drawing.columns * peeling.drawing.rows
    cdef size_t colors = lay_out(&backdrop.colors, width, height)
    cdef size_t depths = lay_out(&backdrop.depths, (width - 1) // PR_DEPTH_CELL + 1, (height - 1) // PR_DEPTH_CELL + 1)
    cdef float* memory = <float*>pr_reserve(&scratch.backdrop_memory, 4 * (colors + depths + 5 * pixels) + 5 * tiles)
    if not memory:
        return False
    backdrop.colors.texels, backdrop.depths.texels, peeling.redrawn = memory, memory + colors, memory + colors + depths
    backdrop.keys = peeling.redrawn + 4 * pixels
    peeling.tiles = <int32_t*>(backdrop.keys + pixels)
    peeling.layers = <uint8_t*>(peeling.tiles + tiles)
    return True


cdef bint remove_lens(Pass* p) noexcept nogil:
    """Makes the view a pinhole image that holds all its samples. False if it has none."""
    cdef const float* box = &p.view.frustum.sample_box[0]
    cdef double[2] centre = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
    cdef double width = (box[2] - box[0]) / PR_SUBPIXELS, height = (box[3] - box[1]) / PR_SUBPIXELS
    if not (width >= 0 and height >= 0):
        return False
    # Glass at the edge of one of several views refracts what the next one shows.
    cdef double margin = 4 + (max(width, height) / 4 if p.lens.shares_image else 0)
    cdef double longest = min(2 * max(p.view.width, p.view.height), MAX_SIDE - 1)
    cdef double scale = min(longest / (max(width, height) + margin), 1)
    crop_view(&p.view, centre, scale, <int>ceil((width + margin) * scale), <int>ceil((height + margin) * scale))
    p.columns, p.rows = (p.view.width - 1) // PR_TILE + 1, (p.view.height - 1) // PR_TILE + 1
    p.lens, p.background_image = NULL, NULL  # the image is for the real pixels, so it shows through unbent
    return True


cdef void describe_view(PrBackdrop* backdrop, const View* view) noexcept nogil:
    cdef const double* m = &view.rows[0]
    cdef double along_w = 0, squared_w = 0, squared_y = 0
    cdef int i
    for i in range(4):
        backdrop.rows[i] = m[i] / PR_SUBPIXELS + m[12 + i] * view.width / 2
        backdrop.rows[4 + i] = m[4 + i] / PR_SUBPIXELS + m[12 + i] * view.height / 2
        backdrop.rows[8 + i], backdrop.rows[12 + i] = m[8 + i], m[12 + i]
    for i in range(3):
        along_w, squared_w = along_w + m[4 + i] * m[12 + i], squared_w + m[12 + i] * m[12 + i]
        squared_y += m[4 + i] * m[4 + i]
    # The part of Y along W only moves the image's centre.
    backdrop.unit = sqrt(fabs(squared_y - (along_w * along_w / squared_w if squared_w else 0))) / PR_SUBPIXELS


cdef bint shows_glass(const Pass* p) noexcept nogil:
    cdef size_t i
    cdef int run
    for run in range(p.bins_count):
        for i in range(p.bins[run].count):
            if p.draws[(<BinEntry*>p.bins[run].found.data)[i].draw].part.shader.glass >= 0:
                return True
    return False


cdef inline Pixels pixels_of(const Pass* p, int tile) noexcept nogil:
    cdef int left = tile % p.columns * PR_TILE, top = tile // p.columns * PR_TILE
    return Pixels(left, top, min(left + PR_TILE, p.view.width) - 1, min(top + PR_TILE, p.view.height) - 1)


cdef void draw_farthest(void* context, int64_t tile, int worker_index) noexcept nogil:
    cdef const Peeling* peeling = <Peeling*>context
    cdef const Pass* p = &peeling.drawing
    cdef const Worker* worker = p.workers[worker_index]
    draw_tile(<void*>p, tile, worker_index)
    peeling.layers[tile] = worker.peeled
    if not pr_load_flag(&p.control.failure):
        p.kernels.note_depths(&worker.tile if worker.drawn_count else NULL, worker.left, worker.top, peeling.backdrop)


cdef void draw_again(void* context, int64_t index, int worker) noexcept nogil:
    draw_tile(&(<Peeling*>context).drawing, (<Peeling*>context).tiles[index], worker)


cdef void copy_tile(void* context, int64_t index, int worker) noexcept nogil:
    cdef const Peeling* peeling = <Peeling*>context
    cdef Pixels box = pixels_of(&peeling.drawing, peeling.tiles[index])
    cdef size_t first, row_bytes = 4 * sizeof(float) * (box.right - box.left + 1)
    cdef int row
    for row in range(box.top, box.bottom + 1):
        first = 4 * (<size_t>row * peeling.drawing.view.width + box.left)
        memcpy(peeling.backdrop.colors.texels + first, peeling.redrawn + first, row_bytes)


cdef void put_back_layer(Peeling* peeling, int threads) noexcept nogil:
    """The one behind those that the pass peels."""
    cdef Pass* p = &peeling.drawing
    cdef Pixels box, changed = Pixels(p.view.width, p.view.height, -1, -1)
    cdef int tile, count = 0
    for tile in range(p.columns * p.rows):
        if peeling.layers[tile] > p.peels:
            peeling.tiles[count], box = tile, pixels_of(p, tile)
            changed.left, changed.right = min(changed.left, box.left), max(changed.right, box.right)
            changed.top, changed.bottom = min(changed.top, box.top), box.bottom
            count += 1
    if count:
        parallel_for(count, min(threads, count), draw_again, peeling)
        parallel_for(count, threads, copy_tile, peeling)
        update_levels(p, &peeling.backdrop.colors, changed, threads)


cdef bint draw_backdrop(Pass* p, Scratch* scratch, int threads, bint polls) noexcept nogil:
    """Sets `p.backdrop`, if any glass is in view. It lasts until `scratch` is next used. False after a failure."""
    cdef Peeling peeling
    cdef Pass* behind = &peeling.drawing
    cdef PrBackdrop* backdrop = &scratch.backdrop
    cdef int i
    peeling.drawing, peeling.backdrop, backdrop.is_drawn = p[0], backdrop, False
    behind.backdrop, behind.peels, behind.skips_depth_test = backdrop, MOST_LAYERS, False
    behind.color.data, behind.surface_output_count, behind.streams = NULL, 0, False
    behind.pattern.sample_count, behind.pattern.centre = p.pattern.color_samples, -1
    memset(behind.tone.background, 0, sizeof(behind.tone.background))
    if p.lens and not remove_lens(behind):
        return True
    if not bin_scene(behind, scratch, threads, polls):
        return False
    if not shows_glass(behind):
        return True
    if not reserve_pictures(&peeling, scratch):
        return fail(p, NO_MEMORY)
    describe_view(backdrop, &behind.view)
    for i in range(3):  # tinted glass needs something to tint, so a transparent background counts as white
        backdrop.background[i] = p.tone.background[i] + 1 - p.tone.background[3]

    behind.linear.data = <char*>backdrop.colors.texels
    parallel_for(behind.columns * behind.rows, threads, draw_farthest, &peeling)
    if pr_load_flag(&p.control.failure):
        return False
    update_levels(p, &backdrop.colors, whole(&backdrop.colors), threads)
    update_levels(p, &backdrop.depths, whole(&backdrop.depths), threads)
    behind.linear.data, backdrop.is_drawn, p.backdrop = <char*>peeling.redrawn, True, backdrop
    while behind.peels > 1 and not pr_load_flag(&p.control.failure):
        behind.peels -= 1
        put_back_layer(&peeling, threads)
    return not pr_load_flag(&p.control.failure)
