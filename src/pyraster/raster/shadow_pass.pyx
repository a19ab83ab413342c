"""Brings a shadow map up to date. Only the tiles that a changed caster covered, or now covers, are drawn again.

A tile's keys depend on nothing but the casters that reach it, so the map is the same as one drawn anew.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memcpy, memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport PrBuffer, pr_release, pr_reserve
from pyraster._native.lighting cimport PR_WALL_CELL_BITS
from pyraster._native.runtime cimport parallel_for
from pyraster._native.tile cimport PR_TILE, PrSamples
from pyraster.raster.bin cimport Pixels
from pyraster.raster.casters cimport GLASS_MAPS, SOLID_MAPS, Caster, Casters, dot
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.jobs cimport Job
from pyraster.raster.light_setup cimport Lighting
from pyraster.raster.raster_pass cimport RasterPass
from pyraster.raster.shadow_map cimport ShadowMap
from pyraster.raster.shadow_walls cimport WALL_REACH, WallMarker, mark_walls
from pyraster.raster.state cimport Control, Item, Pass, Worker, pr_load_flag
from pyraster.raster.tile_loop cimport draw_tile
from pyraster.raster.workspace cimport Scratch

cdef double ROUNDING = 3e-7  # of a vertex in float32, as a share of its mesh's distance from the map's origin


class GlassColor:
    """The attachment of a glass map, whose alpha is the share of light that is stopped."""

    source, pixel_bytes, background = "encoded light", 4, 0


cdef struct Tiles:
    Pass* drawing
    const int* numbers
    float* keys


cdef void write_keys(const Pass* p, const Worker* worker, int number, float* keys) noexcept nogil:
    cdef int left = number % p.columns * PR_TILE, top = number // p.columns * PR_TILE, row, column
    cdef int width = min(p.view.width - left, PR_TILE), height = min(p.view.height - top, PR_TILE)
    cdef const PrSamples* samples = worker.tile.samples
    cdef const PrSamples* blocks
    cdef float* out
    cdef float far = p.view.frustum.far_key
    if worker.tile.fragment_count:
        samples = &(<PrAccumulation*>worker.accumulation.data).surface[0]
    for row in range(height):
        out, blocks = keys + <size_t>(top + row) * p.view.width + left, samples + row // 2 * (PR_TILE // 4)
        if worker.drawn_count:
            for column in range(width // 4):
                memcpy(out + 4 * column, &blocks[column].depth_key[row % 2 * 4], 4 * sizeof(float))
        else:
            for column in range(width):
                out[column] = far


cdef void draw_keys(void* context, int64_t index, int worker) noexcept nogil:
    cdef const Tiles* tiles = <Tiles*>context
    draw_tile(tiles.drawing, tiles.numbers[index], worker)
    if not pr_load_flag(&tiles.drawing.control.failure):
        write_keys(tiles.drawing, tiles.drawing.workers[worker], tiles.numbers[index], tiles.keys)


cdef inline double rounding_of(ShadowMap target, const Caster* caster) noexcept nogil:
    cdef double distance = 0
    cdef int i
    for i in range(3):
        distance = max(fabs(caster.box.centre[i] - target.origin[i]), distance)
    return ROUNDING * distance


cdef Pixels tiles_under(ShadowMap target, const Caster* caster) noexcept nogil:
    """The columns and rows of the tiles that a caster can change. It is empty if `left` is past `right`."""
    cdef int[2] size = [target.data.width, target.data.height]
    cdef double[3] offset, middle, reach
    cdef double[2] low, high
    cdef double near = 1, far = 1, rounding = 4 * rounding_of(target, caster)
    cdef const double* row
    cdef int i, k
    for i in range(3):
        offset[i] = caster.box.centre[i] - target.origin[i]
    for i in range(3):
        row = target.matrix + 4 * i
        middle[i], reach[i] = dot(row, offset) + row[3], rounding * (fabs(row[0]) + fabs(row[1]) + fabs(row[2]))
        for k in range(3):
            reach[i] += (1 + 4 * ROUNDING) * fabs(dot(row, caster.box.half_edges[k]))
    if target.data.is_perspective:
        near, far = middle[2] - reach[2], middle[2] + reach[2]
    for i in range(2):
        low[i], high[i] = middle[i] - reach[i], middle[i] + reach[i]
        low[i] = low[i] / (near if low[i] < 0 else far) - (WALL_REACH + 2)
        high[i] = high[i] / (near if high[i] > 0 else far) + (WALL_REACH + 2)
        if caster.is_unbounded or not (near > 0 and low[i] <= high[i]):
            low[i], high[i] = 0, size[i]
        if (far <= 0 and not caster.is_unbounded) or high[i] < 0 or low[i] >= size[i]:
            return Pixels(0, 0, -1, -1)
        low[i], high[i] = max(low[i], 0), min(high[i], size[i] - 1)
    return Pixels(<int>low[0] // PR_TILE, <int>low[1] // PR_TILE, <int>high[0] // PR_TILE, <int>high[1] // PR_TILE)


cdef void push_back(ShadowMap target, const Caster* caster, Item* item) noexcept nogil:
    """Moves a caster along the light's rays by as much as its vertices are rounded, so that it cannot shadow itself.

    A planet moves by metres, and a box that stands on it by nothing to speak of.
    """
    cdef double distance = rounding_of(target, caster), growth
    cdef int i
    if target.data.is_perspective:
        growth = distance / target.region.data.distance
        for i in range(12):
            item.m[i] += growth * (item.m[i] - (target.origin[i // 4] if i % 4 == 3 else 0))
    else:
        for i in range(3):
            item.m[4 * i + 3] += distance * target.matrix[8 + i]


cdef inline void* reserved(PrBuffer* buffer, size_t size) except NULL:
    if not pr_reserve(buffer, size):
        raise MemoryError("no memory to draw the shadow maps")
    return buffer.data


@cython.final
cdef class MapUpdate(Job):
    """Draws the stale tiles of one map. `casters` are the scene's.

    The map counts as up to date from when this is made, so it must be dropped unless this runs to its end.
    """

    cdef ShadowMap target
    cdef RasterPass drawing
    cdef PrBuffer is_stale, numbers, items, first_octets
    cdef int kind, columns, rows
    cdef readonly int tile_count

    def __cinit__(self, ShadowMap target not None, DrawList scene not None, Casters casters not None):
        if target.view is None or casters.count != scene.data.count:
            raise ValueError("the map has given up its memory, or the casters are another scene's")
        self.target, self.kind = target, GLASS_MAPS if target.is_glass else SOLID_MAPS
        self.columns, self.rows = (target.data.width - 1) // PR_TILE + 1, (target.data.height - 1) // PR_TILE + 1
        memset(reserved(&self.is_stale, self.columns * self.rows), target.casters is None, self.columns * self.rows)
        reserved(&self.numbers, self.columns * self.rows * sizeof(int))
        if target.casters is not None:
            self.compare(target.casters, casters)
        self.list_tiles()
        if self.tile_count:
            self.prepare(scene, casters)
        target.casters = casters

    def __dealloc__(self):
        pr_release(&self.is_stale)
        pr_release(&self.numbers)
        pr_release(&self.items)
        pr_release(&self.first_octets)

    cdef void mark_stale(self, const Caster* caster) noexcept nogil:
        cdef Pixels box
        cdef int row
        if not caster or not caster.maps & self.kind:
            return
        box = tiles_under(self.target, caster)
        if self.kind == GLASS_MAPS and box.right >= 0:  # the tile loop fills empty tiles' colours in whole runs
            box = Pixels(0, 0, self.columns - 1, self.rows - 1)
        for row in range(box.top, box.bottom + 1):
            memset(<uint8_t*>self.is_stale.data + row * self.columns + box.left, 1, box.right - box.left + 1)

    cdef void compare(self, Casters before, Casters now) noexcept nogil:
        cdef const Caster* old
        cdef const Caster* new
        cdef int i
        for i in range(max(before.count, now.count)):
            old = <Caster*>before.records.data + i if i < before.count else NULL
            new = <Caster*>now.records.data + i if i < now.count else NULL
            if not old or not new or memcmp(old, new, sizeof(Caster)):
                self.mark_stale(old)
                self.mark_stale(new)

    cdef void list_tiles(self) noexcept nogil:
        cdef int i
        for i in range(self.columns * self.rows):
            if (<uint8_t*>self.is_stale.data)[i]:
                (<int*>self.numbers.data)[self.tile_count] = i
                self.tile_count += 1

    cdef bint reaches_stale_tile(self, const Caster* caster) noexcept nogil:
        cdef Pixels box = tiles_under(self.target, caster)
        cdef int row, column
        for row in range(box.top, box.bottom + 1):
            for column in range(box.left, box.right + 1):
                if (<uint8_t*>self.is_stale.data)[row * self.columns + column]:
                    return True
        return False

    cdef void clear_walls(self) noexcept nogil:
        cdef uint8_t* cells = <uint8_t*>self.target.wall_cells.data
        cdef int side = PR_TILE >> PR_WALL_CELL_BITS, i, row, left, top
        cdef int width = self.target.data.width >> PR_WALL_CELL_BITS
        cdef int height = self.target.data.height >> PR_WALL_CELL_BITS
        for i in range(self.tile_count):
            left, top = (<int*>self.numbers.data)[i] % self.columns, (<int*>self.numbers.data)[i] // self.columns
            for row in range(top * side, min((top + 1) * side, height)):
                memset(cells + row * width + left * side, 0, min(width - left * side, side))

    cdef void choose_items(self, Pass* p, Casters casters) noexcept nogil:
        """Leaves the pass with only the items that reach a stale tile, and marks their walls."""
        cdef Item* items = <Item*>self.items.data
        cdef int64_t* firsts = <int64_t*>self.first_octets.data
        cdef WallMarker marker = WallMarker(
            &self.target.data, &self.target.matrix[0], &self.target.origin[0],
            <uint8_t*>self.target.wall_cells.data,
        )
        cdef const Caster* caster
        cdef int i, count = 0
        firsts[0] = 0
        for i in range(casters.count):
            caster = <Caster*>casters.records.data + i
            if not (caster.maps & self.kind and self.reaches_stale_tile(caster)):
                continue
            items[count] = p.scene.items[i]
            if caster.maps == SOLID_MAPS and not caster.shader_revision:
                if mark_walls(&marker, items + count, p.scene.parts + items[count].part):
                    self.target.data.walls = marker.cells
            push_back(self.target, caster, items + count)
            firsts[count + 1] = firsts[count] + p.scene.first_octets[i + 1] - p.scene.first_octets[i]
            count += 1
        p.scene.items, p.scene.first_octets, p.scene.count = items, firsts, count

    cdef int prepare(self, DrawList scene, Casters casters) except -1:
        cdef Lighting unlit = Lighting(scene, self.target.view, (0, 0, 0), None)
        cdef dict arrays = {GlassColor: self.target.colors} if self.target.is_glass else {}
        self.drawing = RasterPass(scene, self.target.view, unlit, arrays, 1, True)
        self.drawing.data.pattern.centre = 0  # so that the nearest of the cut-out and blended surfaces is noted
        self.drawing.data.pattern.is_depth_only = True
        reserved(&self.items, casters.count * sizeof(Item))
        reserved(&self.first_octets, (casters.count + 1) * sizeof(int64_t))
        with nogil:
            self.clear_walls()
            self.choose_items(&self.drawing.data, casters)
        return 0

    cdef void execute(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        cdef Tiles tiles
        if self.tile_count and self.drawing.bin(scratch, control, threads, polls):
            tiles = Tiles(&self.drawing.data, <int*>self.numbers.data, <float*>self.target.keys.data)
            parallel_for(self.tile_count, min(threads, self.tile_count), draw_keys, &tiles)
            self.target.find_highest()
