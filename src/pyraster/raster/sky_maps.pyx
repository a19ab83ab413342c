# cython: boundscheck=False, wraparound=False
"""Draws the scene's depth from each patch of the sky (csrc/shade/occlusion.h). occlusion.pyx takes it on."""

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t

from pyraster._native.accumulation cimport PrAccumulation
from pyraster._native.cluster cimport PR_CLUSTER_BITS
from pyraster._native.occlusion cimport PR_SKY_MAP_BORDER, PR_SKY_MAP_SIDE
from pyraster._native.runtime cimport parallel_for
from pyraster._native.tile cimport PR_TILE, PrSamples
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.light_setup cimport Lighting
from pyraster.raster.jobs cimport check
from pyraster.raster.raster_pass cimport RasterPass
from pyraster.raster.state cimport NO_FAILURE, BinEntry, Control, Item, Items, Pass, Worker, pr_load_flag
from pyraster.raster.tile_loop cimport draw_tile
from pyraster.raster.viewpoint cimport Viewpoint
from pyraster.raster.workspace cimport Workspace
from pyraster.scene.node cimport Node

import numpy as np

from pyraster.scene.cameras.optics import Optics


cdef struct Drawing:
    Pass* p
    uint32_t* texels
    float levels_a_unit


def view_from(toward, centre, double reach, int side):
    """A parallel view against a unit direction, which holds all within `reach` of its axis, at any depth."""
    cdef Node pose = Node.__new__(Node)
    cdef double x = toward[0], y = toward[1], w = 1 + <double>toward[2], length = sqrt(x * x + y * y + w * w)
    pose.pose.position = centre
    pose.pose.rotation = [1, 0, 0, 0]
    if length > 1e-6:
        pose.pose.rotation = [-y / length, x / length, 0, w / length]
    projection = 1 / reach, 0, 0, 0, 0, 1 / reach, 0, 0, 0, 0, -1 / reach, 0, 0, 0, 0, 1
    return Viewpoint(pose, Optics(projection, "orthographic", -1e30, 1e30), side, side)


cdef void draw_texels(void* context, int64_t tile, int worker_index) noexcept nogil:
    """Each item's `instance` holds its albedo."""
    cdef const Drawing* args = <Drawing*>context
    cdef const Worker* worker = args.p.workers[worker_index]
    cdef uint32_t* out = args.texels + (tile // args.p.columns * PR_SKY_MAP_SIDE + tile % args.p.columns) * PR_TILE
    cdef int row, column, lane, entry, last_entry = -1
    cdef uint32_t albedo = 0
    cdef float level
    draw_tile(args.p, tile, worker_index)
    if not worker.drawn_count or pr_load_flag(&args.p.control.failure):
        return
    cdef const PrSamples* blocks = worker.tile.samples
    if worker.tile.fragment_count:
        blocks = &(<PrAccumulation*>worker.accumulation.data).surface[0]
    for row in range(0, PR_TILE, 2):
        for column in range(0, PR_TILE, 4):
            for lane in range(8):
                level = min(blocks.depth_key[lane] * args.levels_a_unit + <float>32768, <float>65535)
                if blocks.id[lane] < 0 or not level >= 1:
                    continue
                entry = blocks.id[lane] >> PR_CLUSTER_BITS
                if entry != last_entry:
                    last_entry = entry
                    albedo = args.p.scene.items[(<BinEntry*>worker.entries.data)[entry].draw].instance
                out[(row + lane // 4) * PR_SKY_MAP_SIDE + column + lane % 4] = <uint32_t><int>level << 16 | albedo
            blocks += 1


cdef class SkyMaps:
    """Of all that lies along any of the unit `directions` through a sphere, but for the item `left_out`.

    `albedos` has a row of linear RGB, from 0 to 1, for each item.
    """

    cdef readonly uint32_t[:, :, ::1] texels
    cdef readonly double[:, :, ::1] axes  # for each map: right, down, and toward its patch
    cdef readonly tuple centre
    cdef readonly double radius

    def __cinit__(
        self, DrawList scene not None, const double[:, ::1] directions not None, centre, double radius, albedos,
        int left_out, Workspace workspace not None, int threads,
    ):
        cdef const int64_t[::1] packed = (np.rint(albedos * (31, 63, 31)).astype(np.int64) << (11, 5, 0)).sum(1)
        if packed.shape[0] != scene.data.count or directions.shape[1] != 3:
            raise ValueError("there must be an albedo for each item, and the directions must have shape (N, 3)")
        cdef unsigned char[::1] memory = np.empty((scene.data.count + 1) * sizeof(Item), np.uint8)
        cdef int64_t[::1] firsts = np.zeros(scene.data.count + 1, np.int64)
        cdef Item* items = <Item*>&memory[0]
        cdef Items blockers = scene.data
        cdef int i, axis, count = 0
        for i in range(scene.data.count):
            if i != left_out:
                items[count] = scene.data.items[i]
                items[count].instance = packed[i]
                firsts[count + 1] = firsts[count] + scene.data.first_octets[i + 1] - scene.data.first_octets[i]
                count += 1
        blockers.items, blockers.first_octets, blockers.count = items, &firsts[0], count

        self.centre, self.radius = tuple(centre), radius
        self.texels = np.zeros((directions.shape[0], PR_SKY_MAP_SIDE, PR_SKY_MAP_SIDE), np.uint32)
        self.axes = np.empty((directions.shape[0], 3, 3))
        cdef double reach = radius * PR_SKY_MAP_SIDE / (PR_SKY_MAP_SIDE - 2 * PR_SKY_MAP_BORDER)
        cdef Viewpoint view
        cdef RasterPass drawing
        cdef Control control = Control(NO_FAILURE, 0)
        cdef Drawing args
        for i in range(directions.shape[0]):
            view = view_from(directions[i], centre, reach, PR_SKY_MAP_SIDE)
            for axis in range(3):
                self.axes[i, 0, axis], self.axes[i, 1, axis] = view.data.rotation[axis], -view.data.rotation[4 + axis]
                self.axes[i, 2, axis] = view.data.rotation[8 + axis]
            drawing = RasterPass(scene, view, Lighting(scene, view, (0, 0, 0), None, ignores_lights=True), {}, 1, True)
            drawing.data.scene, drawing.data.pattern.centre = blockers, 0
            args = Drawing(&drawing.data, &self.texels[i, 0, 0], 32767 / radius)
            with nogil:
                if drawing.bin(&workspace.data, &control, max(threads, 1), True):
                    parallel_for(drawing.data.columns * drawing.data.rows, max(threads, 1), draw_texels, &args)
            check(&control)

    @property
    def nbytes(self):
        return self.texels.nbytes
