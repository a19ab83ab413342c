# cython: boundscheck=False, wraparound=False
"""Runs the pipeline's own stages one at a time and notes what they do. No other debugging code sees their insides.

To find the fragments that lose, a tile is rasterized again with every draw as an overlay, which has no depth test.
"""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.buffer cimport PrBuffer, pr_release, pr_reserve
from pyraster._native.cluster cimport (
    PR_CLUSTER_BITS, PR_CLUSTER_SIZE, PR_KEY_RECIPROCAL, PR_SUBPIXELS, PrCluster, PrFootprints,
)
from pyraster._native.interpolation cimport PrRecords
from pyraster._native.output cimport PrRegion
from pyraster._native.packet cimport PrPacket
from pyraster._native.shader cimport (
    PR_PACKET, PR_SIDE_BOTH, PR_SMOOTH, PR_SOURCE_BARYCENTRIC, PrBuiltins, PrShader, PrVarying,
)
from pyraster._native.tile cimport (
    PR_BLOCK_COLUMNS, PR_BLOCKS, PR_DEPTH_OVERLAY, PR_SHAPE_TRIANGLE, PR_TILE, PrFragment, PrSamples,
)
from pyraster.raster.bin cimport gather_entries
from pyraster.raster.cull cimport cull_octet
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.interpolate cimport build_records
from pyraster.raster.interrupt cimport should_continue
from pyraster.raster.raster_pass cimport RasterPass, check
from pyraster.raster.rasterize cimport open_tile, rasterize
from pyraster.raster.shade cimport next_packet, open_queues, order_layers, records_of, shade_opaque
from pyraster.raster.state cimport NO_FAILURE, BinEntry, Control, Draw, Part, Pass, Worker
from pyraster.raster.vertex cimport corner_of, homogeneous_of, project, run_vertex_shader
from pyraster.raster.viewpoint cimport fill_builtins, place_draw
from pyraster.raster.workspace cimport Workspace
from pyraster.shading.shader cimport Shader

import threading

import numpy as np

PLANES = ("left", "right", "bottom", "top", "near", "far")  # in the order of the bits below
BEHIND_CAMERA = BEHIND
TILE = PR_TILE

cdef enum:
    LEFT = 1
    RIGHT = 2
    BOTTOM = 4
    TOP = 8
    NEAR = 16
    FAR = 32
    BEHIND = 64  # the camera

cdef enum:  # what became of a cluster, as bits
    COVERS = 1
    RASTERIZED = 2

cdef enum:
    ENTRIES_A_RUN = 16  # bounds the memory that fragments take
    TILE_PIXELS = 64 * 64

cdef double ROUNDING = 1e-6  # a vertex this near a plane, in proportion, is on it


cdef packed struct State:  # of a draw
    double model[3][4]
    double low[3]  # the geometry's box
    double high[3]
    int32_t part, id
    uint8_t corners, is_filled, keeps_one_side, moves_vertices, depth_test, depth_write, alpha_mode, can_discard


STATE = np.dtype(
    [("model", "f8", (3, 4)), ("low", "f8", 3), ("high", "f8", 3), ("part", "i4"), ("id", "i4"), ("corners", "u1")]
    + [(name, "?") for name in ("is_filled", "keeps_one_side", "moves_vertices", "depth_test", "depth_write")]
    + [("alpha_mode", "u1"), ("can_discard", "?")]
)


cdef packed struct Tally:  # of a draw
    int64_t primitives, outside, back_facing, occluded, drawn, clipped
    int64_t fragments, too_near, too_far
    double low[3]  # of its vertices: screen x and y of those in front of the camera, and the depth of all
    double high[3]
    uint8_t all_outside, any_outside, rasterized


TALLY = np.dtype(
    [(name, "i8") for name in ("primitives", "outside", "back_facing", "occluded", "drawn", "clipped")]
    + [(name, "i8") for name in ("fragments", "too_near", "too_far")]
    + [("low", "f8", 3), ("high", "f8", 3), ("all_outside", "u1"), ("any_outside", "u1"), ("rasterized", "?")]
)


cdef packed struct Column:  # of a pixel. Draws are -1 where there is none.
    int32_t count
    int32_t draw[3]  # the two nearest filled triangles, and the farthest one that has no depth test
    float key[3]


COLUMN = np.dtype([("count", "i4"), ("draw", "i4", 3), ("key", "f4", 3)])


cdef packed struct Layer:  # a fragment
    int32_t draw, row, id
    float key, depth
    float barycentric[3]
    float color[4]
    uint8_t passed, skipped


LAYER = np.dtype(
    [("draw", "i4"), ("row", "i4"), ("id", "i4"), ("key", "f4"), ("depth", "f4"), ("barycentric", "f4", 3)]
    + [("color", "f4", 4), ("passed", "?"), ("skipped", "?")]
)


cdef struct Stacks:  # each pixel's layers, by block and lane; NULL where they are not wanted
    Layer* at[512][8]


cdef void* address(array) except NULL:
    return <void*><size_t>array.ctypes.data


cdef void* reserved(PrBuffer* buffer, size_t size) except NULL:
    if not pr_reserve(buffer, size):
        raise MemoryError("no memory to examine the frame")
    return buffer.data


cdef inline int column_of(int block, int lane) noexcept:
    return block % PR_BLOCK_COLUMNS * 4 + lane % 4


cdef inline int row_of(int block, int lane) noexcept:
    return block // PR_BLOCK_COLUMNS * 2 + lane // 4


cdef inline double area_sign(const double* a, const double* b, const double* c) noexcept:
    """On the screen, from homogeneous corners, so that it holds for those behind the eye too."""
    return a[0] * (b[1] * c[3] - b[3] * c[1]) + a[1] * (b[3] * c[0] - b[0] * c[3]) + a[3] * (b[0] * c[1] - b[1] * c[0])


cdef inline void keep_nearest(Column* column, int draw, float key) noexcept:
    if key > column.key[0] or (key == column.key[0] and draw > column.draw[0]):
        column.draw[1], column.key[1] = column.draw[0], column.key[0]
        column.draw[0], column.key[0] = draw, key
    elif key > column.key[1]:
        column.draw[1], column.key[1] = draw, key


cdef inline void add_loser(Layer* layers, int depth, int32_t id, float key) noexcept:
    """Behind those that passed, by depth, unless it is one of them."""
    cdef int i, at = 0
    while at < depth and layers[at].id >= 0 and (
        layers[at].passed or layers[at].key > key or (layers[at].key == key and layers[at].id >= id)
    ):
        if layers[at].id == id:
            return
        at += 1
    for i in range(depth - 1, at, -1):
        layers[i].id, layers[i].key = layers[i - 1].id, layers[i - 1].key
    if at < depth:
        layers[at].id, layers[at].key = id, key


def alone(method):
    def locked(self, *arguments):
        with self.lock:
            return method(self, *arguments)

    return locked


cdef class Probe:
    """Takes over a pass that has colour and one sample.

    `two_sided` turns face culling off, and `unclipped` moves the near and far planes out of the way.
    """

    cdef RasterPass owner
    cdef readonly object lock  # of the one worker
    cdef Pass* p
    cdef Worker* worker
    cdef Workspace workspace
    cdef Control control
    cdef PrBuffer parts, shaders, entries, listed
    cdef int entry_count
    cdef float near_key, far_key
    cdef readonly list geometries, materials, unwelded  # by part
    cdef readonly int width, height

    def __cinit__(self, RasterPass owner not None, DrawList scene not None, bint two_sided=False, bint unclipped=False):
        cdef Pass* p = &owner.data
        cdef int i
        if p.pattern.sample_count != 1 or p.pattern.color_samples != 1 or p.scene.items != scene.data.items:
            raise ValueError("a probe needs a pass of this scene, with colour and one sample")
        self.owner, self.p, self.workspace = owner, p, Workspace()
        self.lock = threading.Lock()
        self.width, self.height = p.view.width, p.view.height
        self.geometries, self.materials = [source._arrays for source in scene.sources[::2]], scene.sources[1::2]
        shaders = list(scene.owners[len(scene.owners) - 1])  # by slot
        self.unwelded = [(<Shader?>shaders[p.scene.parts[i].slot]).needs_unwelding for i in range(len(self.materials))]
        self.near_key, self.far_key = p.view.frustum.near_key, p.view.frustum.far_key
        if two_sided:
            self.show_both_sides(len(self.materials))
        if unclipped:
            p.view.frustum.near_key = 1e6 * (fabs(self.near_key) + 1)
            p.view.frustum.far_key = 0 if p.view.unprojection.key_kind == PR_KEY_RECIPROCAL else -FLT_MAX
        memset(p.tone.background, 0, sizeof(p.tone.background))
        self.control = Control(NO_FAILURE, 0)
        self.require(owner.bin(&self.workspace.data, &self.control, 1, True))
        self.worker = p.workers[0]
        for i in range(p.scene.count):  # binning passes over those with no primitives
            place_draw(p, i, p.draws + i)

    def __dealloc__(self):
        pr_release(&self.parts)
        pr_release(&self.shaders)
        pr_release(&self.entries)
        pr_release(&self.listed)

    cdef int show_both_sides(self, int count) except -1:
        cdef Part* parts = <Part*>reserved(&self.parts, count * sizeof(Part))
        cdef PrShader* shaders = <PrShader*>reserved(&self.shaders, count * sizeof(PrShader))
        cdef int i
        for i in range(count):
            parts[i], shaders[i] = self.p.scene.parts[i], self.p.scene.parts[i].shader[0]
            parts[i].shader, shaders[i].side = shaders + i, PR_SIDE_BOTH
        self.p.scene.parts = parts
        return 0

    cdef int require(self, bint succeeded) except -1:
        cdef Control outcome = self.control
        if succeeded:
            return 0
        self.control.failure = NO_FAILURE
        return check(&outcome)

    cdef const Draw* draw_at(self, int index) except NULL:
        if not 0 <= index < self.p.scene.count:
            raise IndexError(index)
        return self.p.draws + index

    def states(self):
        result = np.zeros(self.p.scene.count, STATE)
        cdef State* state = <State*>address(result)
        cdef const Draw* draw
        cdef int index, i
        for index in range(self.p.scene.count):
            draw = self.p.draws + index
            item, mesh, shader = self.p.scene.items + index, draw.part.mesh, draw.part.shader
            memcpy(state.model, &item.m[0], sizeof(state.model))
            for i in range(3 if mesh.cluster_count else 0):
                state.low[i] = mesh.origin[i] + mesh.whole.centre[i][0] - mesh.whole.extent[i][0]
                state.high[i] = mesh.origin[i] + mesh.whole.centre[i][0] + mesh.whole.extent[i][0]
            state.part, state.id, state.corners = item.part, item.instance, mesh.corners
            state.is_filled, state.keeps_one_side = draw.shape == PR_SHAPE_TRIANGLE, draw.kept_winding != 0
            state.moves_vertices, state.can_discard = shader.position.program != NULL, shader.discard >= 0
            state.depth_test, state.depth_write = shader.depth_test, shader.depth_write
            state.alpha_mode = shader.alpha_mode
            state += 1
        return result

    def camera(self):
        """The eye, and the 3x3 turn from the world's axes to the camera's."""
        return np.array(self.p.view.unprojection.eye), np.reshape(self.p.view.rotation, (4, 4))[:3, :3].copy()

    def uniforms(self, int index):
        """The built-in uniforms, as a draw's shaders get them."""
        cdef PrBuiltins builtins
        self.draw_at(index)
        fill_builtins(self.p, self.p.scene.items + index, &builtins)
        cdef dict values = builtins
        return {name: np.reshape(row, {16: (4, 4), 9: (3, 3), 3: 3}[len(row)]) for name, row in values.items()}

    cdef inline int planes_outside(self, const double* h, double margin) noexcept:
        frustum = &self.p.view.frustum
        cdef double w = h[3], slack = fabs(w) * ROUNDING * frustum.scale_x
        margin += 0 if self.p.lens else PR_SUBPIXELS // 2  # from the outermost samples to the image's edge
        return (
            LEFT * (h[0] < (frustum.sample_box[0] - margin) * w - slack)
            | RIGHT * (h[0] > (frustum.sample_box[2] + margin) * w + slack)
            | TOP * (h[1] < (frustum.sample_box[1] - margin) * w - slack)
            | BOTTOM * (h[1] > (frustum.sample_box[3] + margin) * w + slack)
            | NEAR * (not h[2] <= self.near_key * w + ROUNDING * fabs(h[2]) or not w > 0)
            | FAR * (h[2] < self.far_key * w - ROUNDING * fabs(h[2]))
        )

    cdef inline void unproject(self, const double* h, double* out) noexcept:
        """To eye-relative space."""
        cdef const double* m = self.p.view.unprojection.to_world
        cdef double inverse = 1 / (m[12] * h[0] + m[13] * h[1] + m[14] * h[2] + m[15] * h[3])
        cdef int i
        for i in range(3):
            out[i] = (m[4 * i] * h[0] + m[4 * i + 1] * h[1] + m[4 * i + 2] * h[2] + m[4 * i + 3] * h[3]) * inverse

    @alone
    def vertices(self, int index, const uint32_t[::1] rows not None, const double[:, ::1] positions not None):
        """Some rows of a draw's vertex arrays, at `positions`, through its vertex stage.

        Gives the planes that each is outside, as bits, and, if a shader moves them, its clip positions and the
        eye-relative points that those stand for.
        """
        cdef const Draw* draw = self.draw_at(index)
        cdef int part = self.p.scene.items[index].part
        arrays = self.geometries[part].unwelded if self.unwelded[part] else self.geometries[part]
        cdef Py_ssize_t first, count = rows.shape[0]
        if (positions.shape[0], positions.shape[1]) != (count, 3) or (
            count and np.max(rows) >= len(arrays.values["positions"])
        ):
            raise ValueError("rows must be among the geometry's vertices, with a position for each")
        stage = &draw.part.shader.position
        results = np.empty(count, np.uint8), *(np.empty((count if stage.program else 0, n)) for n in (4, 3))
        cdef uint8_t[::1] outside = results[0]
        cdef double[:, ::1] clip = results[1], relative = results[2]
        cdef float[3 * PR_PACKET] lanes
        cdef uint32_t[PR_PACKET] numbers
        cdef PrCluster cluster = PrCluster(&lanes[0], NULL, &numbers[0], NULL, 0, 0)
        cdef const float* registers = NULL
        cdef double[4] h
        cdef int lane, i
        for first in range(0, count, PR_PACKET):
            cluster.vertex_count = min(count - first, PR_PACKET)
            for lane in range(PR_PACKET):
                numbers[lane] = rows[min(first + lane, count - 1)]
                for i in range(3):
                    lanes[lane // 8 * 24 + lane % 8 + 8 * i] = (
                        positions[min(first + lane, count - 1), i] - draw.part.mesh.origin[i]
                    )
            project(self.p, self.worker, draw, index, &cluster)
            if stage.program:
                registers = run_vertex_shader(self.p, self.worker, stage, draw, index, &cluster)
            for lane in range(cluster.vertex_count):
                homogeneous_of(self.worker, draw, &cluster, lane, h)
                outside[first + lane] = self.planes_outside(h, 0)
                if registers:
                    self.unproject(h, &relative[first + lane, 0])
                    for i in range(4):
                        clip[first + lane, i] = registers[(stage.output + i) * PR_PACKET + lane]
        return results

    cdef int open(self, int tile) except -1:
        """Rasterizes a tile as a frame does."""
        open_tile(self.p, self.worker, tile)
        self.require(gather_entries(self.p, self.worker, tile) and should_continue(self.p, self.worker))
        self.entry_count = self.worker.entry_count
        if self.entry_count:
            reserved(&self.entries, self.entry_count * sizeof(BinEntry))
            memcpy(self.entries.data, self.worker.entries.data, self.entry_count * sizeof(BinEntry))
            self.require(rasterize(self.p, self.worker))
        return 0

    cdef int uncover(self, int tile, int first) except -1:
        """Leaves every fragment of a run of the tile's entries in the worker. Their ids count from `first`."""
        cdef const BinEntry* entries = <BinEntry*>self.entries.data + first
        cdef int i, count = min(self.entry_count - first, ENTRIES_A_RUN)
        cdef signed char[ENTRIES_A_RUN] modes
        open_tile(self.p, self.worker, tile)
        memcpy(self.worker.entries.data, entries, count * sizeof(BinEntry))
        self.worker.entry_count = count
        for i in range(count):
            modes[i] = self.p.draws[entries[i].draw].depth_mode
            self.p.draws[entries[i].draw].depth_mode = PR_DEPTH_OVERLAY
        cdef bint succeeded = rasterize(self.p, self.worker)
        for i in range(count - 1, -1, -1):
            self.p.draws[entries[i].draw].depth_mode = modes[i]
        return self.require(succeeded)

    @alone
    def survey(self, bint with_primitives):
        """A `TALLY` for each draw and a `COLUMN` for each pixel. Only fragments are counted without primitives."""
        cdef const int64_t* firsts = self.p.scene.first_octets
        results = np.zeros(self.p.scene.count, TALLY), np.empty((self.height, self.width), COLUMN)
        results[1][...] = 0, -1, (-INFINITY, -INFINITY, INFINITY)
        cdef Tally* tallies = <Tally*>address(results[0])
        cdef Column* columns = <Column*>address(results[1])
        cdef uint8_t[::1] fates = np.zeros(8 * firsts[self.p.scene.count] + 1, np.uint8)
        cdef const BinEntry* entry
        cdef const PrFragment* fragment
        cdef int tile, first, index
        cdef size_t i
        for tile in range(self.p.columns * self.p.rows):
            self.open(tile)
            for index in range(self.worker.drawn_count):
                entry = <BinEntry*>self.entries.data + (<int32_t*>self.worker.drawn.data)[index]
                fates[8 * firsts[entry.draw] + entry.cluster] |= RASTERIZED
            for first in range(0, self.entry_count, ENTRIES_A_RUN):
                self.uncover(tile, first)
                for i in range(self.worker.tile.fragment_count):
                    fragment = self.worker.tile.fragments + i
                    entry = <BinEntry*>self.entries.data + first + (fragment.id >> PR_CLUSTER_BITS)
                    fates[8 * firsts[entry.draw] + entry.cluster] |= COVERS
                    self.count_fragment(fragment, entry.draw, tallies + entry.draw, columns)
        for index in range(self.p.scene.count if with_primitives else 0):
            self.count_draw(index, &fates[8 * firsts[index]], tallies + index)
        return results

    cdef inline void count_fragment(self, const PrFragment* fragment, int index, Tally* tally, Column* image) noexcept:
        cdef const Draw* draw = self.p.draws + index
        cdef Column* column
        cdef float key
        cdef int lane
        image += (
            <size_t>(self.worker.top + row_of(fragment.sample, 0)) * self.width
            + self.worker.left + column_of(fragment.sample, 0)
        )
        for lane in range(8):
            key = fragment.depth_key[lane]
            if not key > -INFINITY:
                continue
            column = image + (lane >> 2) * self.width + (lane & 3)
            column.count += 1
            tally.fragments += 1
            tally.too_near += key > self.near_key
            tally.too_far += key < self.far_key
            if draw.shape == PR_SHAPE_TRIANGLE:
                keep_nearest(column, index, key)
                if draw.depth_mode == PR_DEPTH_OVERLAY and key < column.key[2]:
                    column.draw[2], column.key[2] = index, key

    cdef int count_draw(self, int index, const uint8_t* fates, Tally* tally) except -1:
        cdef const Draw* draw = self.p.draws + index
        cdef PrFootprints footprints
        cdef int64_t number
        cdef unsigned lanes = 0
        cdef int i
        tally.primitives, tally.all_outside = draw.part.mesh.primitive_count, 0xFF
        for i in range(3):
            tally.low[i], tally.high[i] = INFINITY, -INFINITY
        for number in range(draw.part.mesh.cluster_count):
            if number % 8 == 0:
                self.require(should_continue(self.p, self.worker))
                lanes = cull_octet(self.p, draw, NULL, number // 8, &footprints)
            self.count_cluster(index, draw.part.mesh.clusters + number, lanes >> number % 8 & 1, fates[number], tally)
            tally.rasterized |= fates[number] == COVERS | RASTERIZED
        return 0

    cdef void count_cluster(self, int index, const PrCluster* cluster, bint in_view, int fate, Tally* tally) noexcept:
        cdef const Draw* draw = self.p.draws + index
        cdef const double* forward = self.p.view.unprojection.forward
        cdef double[PR_CLUSTER_SIZE][4] h
        cdef uint8_t[PR_CLUSTER_SIZE] planes
        cdef double[3] point, place
        cdef int i, axis, a, b, c
        project(self.p, self.worker, draw, index, cluster)
        for i in range(cluster.vertex_count):
            homogeneous_of(self.worker, draw, cluster, i, h[i])
            self.unproject(h[i], point)
            place[2] = point[0] * forward[0] + point[1] * forward[1] + point[2] * forward[2]
            place[0] = h[i][0] / (h[i][3] * PR_SUBPIXELS) + 0.5 * self.width
            place[1] = h[i][1] / (h[i][3] * PR_SUBPIXELS) + 0.5 * self.height
            for axis in range(0 if h[i][3] > 0 else 2, 3):
                tally.low[axis] = min(tally.low[axis], place[axis])
                tally.high[axis] = max(tally.high[axis], place[axis])
            planes[i] = self.planes_outside(h[i], draw.half_width)
            tally.all_outside &= planes[i] | BEHIND * (planes[i] & NEAR != 0 and not place[2] > 0)
            tally.any_outside |= planes[i]
        for i in range(cluster.primitive_count):
            a, b, c = corner_of(cluster, i, 0), corner_of(cluster, i, 1), corner_of(cluster, i, 2)
            if not in_view or planes[a] & planes[b] & planes[c]:
                tally.outside += 1
            elif draw.kept_winding and area_sign(h[a], h[b], h[c]) * draw.kept_winding <= 0:
                tally.back_facing += 1
            elif fate == COVERS:
                tally.occluded += 1
            else:
                tally.drawn += 1
                tally.clipped += planes[a] | planes[b] | planes[c] != 0

    @alone
    def layers(self, int left, int top, int width, int height, int depth):
        """The first `depth` fragments of each pixel of a box within one tile, as (height, width, depth) of `LAYER`.

        Those that passed the depth test come first, in the order of compositing, and then the others by depth. Colours
        are premultiplied. `skipped` marks those that occlusion culling left out, and `draw` is -1 past the last.
        """
        if not (
            0 <= left < left + width <= min(self.width, (left // PR_TILE + 1) * PR_TILE)
            and 0 <= top < top + height <= min(self.height, (top // PR_TILE + 1) * PR_TILE) and depth > 0
        ):
            raise ValueError("the box must lie within one tile")
        result = np.zeros((height, width, depth), LAYER)
        result["draw"] = result["id"] = -1
        cdef int tile = top // PR_TILE * self.p.columns + left // PR_TILE
        self.open(tile)
        if not self.entry_count:
            return result
        cdef Layer* first = <Layer*>address(result)
        cdef Stacks stacks
        cdef int block, lane, x, y, i
        for block in range(PR_BLOCKS):
            for lane in range(8):
                x, y = column_of(block, lane) - left % PR_TILE, row_of(block, lane) - top % PR_TILE
                stacks.at[block][lane] = NULL
                if 0 <= x < width and 0 <= y < height:
                    stacks.at[block][lane] = first + <size_t>(y * width + x) * depth
        cdef uint8_t[::1] drawn = np.zeros(self.entry_count, np.uint8)
        for i in range(self.worker.drawn_count):
            drawn[(<int32_t*>self.worker.drawn.data)[i]] = True
        self.list_winners(&stacks, depth)
        self.list_losers(tile, &stacks, depth)
        for i in range(depth):
            if not self.describe(tile, &stacks, i, &drawn[0]):
                break
        return result

    cdef int list_winners(self, Stacks* stacks, int depth) except -1:
        cdef size_t[PR_BLOCKS] firsts
        cdef int[PR_BLOCKS] counts
        cdef const PrSamples* sample
        cdef Layer* layer
        cdef int block, lane, i
        memset(counts, 0, sizeof(counts))
        if self.worker.tile.fragment_count:
            self.require(open_queues(self.p, self.worker) and order_layers(self.p, self.worker, firsts, counts))
        for block in range(PR_BLOCKS):
            for lane in range(8):
                layer = stacks.at[block][lane]
                for i in range(counts[block] + 1 if layer else 0):
                    sample = self.worker.tile.samples + block
                    if i < counts[block]:
                        sample = <PrSamples*>self.worker.layers.data + firsts[block] + i
                    if sample.id[lane] >= 0 and layer < stacks.at[block][lane] + depth:
                        layer.id, layer.key, layer.passed = sample.id[lane], sample.depth_key[lane], True
                        layer += 1
        return 0

    cdef int list_losers(self, int tile, Stacks* stacks, int depth) except -1:
        cdef const PrFragment* fragment
        cdef int first, lane
        cdef size_t i
        for first in range(0, self.entry_count, ENTRIES_A_RUN):
            self.uncover(tile, first)
            for i in range(self.worker.tile.fragment_count):
                fragment = self.worker.tile.fragments + i
                for lane in range(8):
                    if stacks.at[fragment.sample][lane] and fragment.depth_key[lane] > -INFINITY:
                        add_loser(
                            stacks.at[fragment.sample][lane], depth, fragment.id + (first << PR_CLUSTER_BITS),
                            fragment.depth_key[lane],
                        )
        return 0

    cdef int describe(self, int tile, Stacks* stacks, int level, const uint8_t* rasterized) except -1:
        """Makes one level of the stacks the tile's visible surface, and resolves it. Gives 0 if it is empty."""
        cdef Worker* worker = self.worker
        cdef const BinEntry* entry
        cdef Layer* layer
        cdef int block, lane, place, count = 0
        cdef uint8_t* listed = <uint8_t*>reserved(&self.listed, self.entry_count)
        cdef int32_t* drawn = <int32_t*>reserved(&worker.drawn, self.entry_count * sizeof(int32_t))
        memset(listed, 0, self.entry_count)
        open_tile(self.p, worker, tile)
        self.require(gather_entries(self.p, worker, tile))
        self.p.kernels.clear_tile(&worker.tile)
        for block in range(PR_BLOCKS):
            for lane in range(8):
                if not stacks.at[block][lane] or stacks.at[block][lane][level].id < 0:
                    continue
                layer = stacks.at[block][lane] + level
                place = layer.id >> PR_CLUSTER_BITS
                entry = <BinEntry*>self.entries.data + place
                worker.tile.samples[block].id[lane], worker.tile.samples[block].depth_key[lane] = layer.id, layer.key
                layer.draw, layer.skipped = entry.draw, not rasterized[place]
                layer.row = self.p.draws[entry.draw].part.mesh.clusters[entry.cluster].rows[layer.id % PR_CLUSTER_SIZE]
                if not listed[place]:
                    listed[place], drawn[count], count = True, place, count + 1
        worker.drawn_count = worker.opaque_count = count
        if count:
            self.resolve(stacks, level)
        return count

    cdef int resolve(self, Stacks* stacks, int level) except -1:
        cdef Worker* worker = self.worker
        cdef PrVarying weights = PrVarying(PR_SOURCE_BARYCENTRIC, PR_SMOOTH, 3, -1, 0, -1, -1)
        cdef float[3 * PR_PACKET] registers
        cdef float[:, ::1] memory = np.zeros((4, 4 * TILE_PIXELS), np.float32)
        cdef PrRegion depths = PrRegion(<char*>&memory[0, 0], 4 * PR_TILE)
        cdef PrRegion barycentrics = PrRegion(<char*>&memory[1, 0], 12 * PR_TILE)
        cdef PrRegion colors = PrRegion(<char*>&memory[2, 0], 16 * PR_TILE)
        cdef PrRegion encoded = PrRegion(<char*>&memory[3, 0], 4 * PR_TILE)
        cdef PrAccumulation* accumulation = <PrAccumulation*>worker.accumulation.data
        cdef PrPacket* packet
        cdef Layer* layer
        cdef int block, lane, pixel
        self.p.kernels.clear_accumulation(&worker.tile, accumulation)
        self.require(open_queues(self.p, worker) and shade_opaque(self.p, worker, NULL))
        self.p.kernels.encode_accumulation(&worker.tile, accumulation, &self.p.tone, False, &encoded, &colors)
        self.p.kernels.write_points(&worker.tile, worker.tile.samples, 1, &self.p.view.unprojection, 0, &depths)
        worker.queues.single_shader = True
        self.p.kernels.queue_surface(worker.tile.samples, 1, &worker.queues)
        self.require(build_records(self.p, worker, 0, worker.drawn_count, &weights, 1))
        cdef PrRecords records = records_of(worker)
        packet = next_packet(worker)
        while packet:
            self.p.kernels.interpolate(&worker.tile, packet, &records, &weights, 1, registers)
            self.p.kernels.write_attribute(packet, registers, PR_SOURCE_BARYCENTRIC, &barycentrics)
            packet = next_packet(worker)
        for block in range(PR_BLOCKS):
            for lane in range(8):
                if stacks.at[block][lane] and stacks.at[block][lane][level].id >= 0:
                    layer = stacks.at[block][lane] + level
                    pixel = row_of(block, lane) * PR_TILE + column_of(block, lane)
                    layer.depth = memory[0, pixel]
                    memcpy(layer.barycentric, &memory[1, 3 * pixel], sizeof(layer.barycentric))
                    memcpy(layer.color, &memory[2, 4 * pixel], sizeof(layer.color))
        return 0
