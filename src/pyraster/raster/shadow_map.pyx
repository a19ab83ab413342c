"""A shadow map's memory and its view from the light. shadow_pass.pyx draws it, and csrc/shade/shadows.c reads it."""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.lighting cimport PR_CELLS, PR_MAX_SOFT_LEVELS, PR_WALL_CELL_BITS
from pyraster.raster.shadow_region cimport Placement, axes_of
from pyraster.scene.node cimport Node

import numpy as np

from pyraster.scene.cameras.optics import Optics


cdef class ShadowMap:
    """A glass map is for blended surfaces. `spare` is a map that is no longer needed, and gives up its memory."""

    def __cinit__(self, Region region not None, bint is_glass, ShadowMap spare=None):
        cdef Placement* placed = &region.data
        cdef double[9] axes
        cdef double top = placed.bottom + placed.height * placed.texel
        cdef int i
        self.region, self.is_glass, self.origin = region, is_glass, placed.origin
        self.data.width, self.data.height, self.data.texel = placed.width, placed.height, placed.texel
        self.data.is_perspective = placed.distance != 0
        self.set_view()
        self.take_memory(spare)
        if placed.margin:
            self.soften()
        axes_of(placed.rotation, axes)
        for i in range(3):
            self.data.right[i], self.data.down[i] = axes[i], -axes[3 + i]
            self.matrix[i], self.matrix[4 + i] = axes[i] / placed.texel, -axes[3 + i] / placed.texel
            self.matrix[8 + i] = -axes[6 + i]
        for i in range(3 if self.data.is_perspective else 0):
            self.matrix[i] -= self.matrix[8 + i] * placed.left / placed.texel
            self.matrix[4 + i] += self.matrix[8 + i] * top / placed.texel
        if not self.data.is_perspective:
            self.matrix[3], self.matrix[7] = -placed.left / placed.texel, top / placed.texel

    def __dealloc__(self):
        pr_release(&self.keys)
        pr_release(&self.wall_cells)
        pr_release(&self.highest)

    @property
    def nbytes(self):
        cdef size_t own = self.keys.capacity + self.wall_cells.capacity + self.highest.capacity
        return own + (self.colors.nbytes if self.is_glass else 0)

    cdef int take_memory(self, ShadowMap spare) except -1:
        cdef size_t count = <size_t>self.data.width * self.data.height, size = count * sizeof(float)
        cdef unsigned char[:, :, ::1] colors
        if spare is not None and size < spare.keys.capacity < 4 * size:
            self.keys, spare.casters, spare.view = spare.keys, None, None
            memset(&spare.keys, 0, sizeof(PrBuffer))
        self.data.keys = <float*>pr_reserve(&self.keys, size)
        if not self.data.keys or not pr_reserve(&self.wall_cells, count >> 2 * PR_WALL_CELL_BITS):
            raise MemoryError("no memory for the shadow maps: turn off some lights' shadows")
        if self.is_glass:
            colors = self.colors = np.empty((self.data.height, self.data.width, 4), np.uint8)
            self.data.glass = <const uint32_t*>&colors[0, 0, 0]
        return 0

    cdef int soften(self) except -1:
        cdef Placement* placed = &self.region.data
        cdef size_t[PR_MAX_SOFT_LEVELS + 1] starts
        cdef int level = 0
        self.data.spread, self.data.margin, starts[0] = placed.softness / placed.texel, placed.margin / placed.texel, 0
        while level < PR_MAX_SOFT_LEVELS and 1.5 * (1 << level) < self.data.margin:
            level += 1
            starts[level] = starts[level - 1] + <size_t>PR_CELLS(placed.width, level) * PR_CELLS(placed.height, level)
        if not pr_reserve(&self.highest, starts[level] * sizeof(float)):
            raise MemoryError("no memory for the shadow maps: turn off some lights' shadows")
        self.data.levels = level
        for level in range(self.data.levels):
            self.data.highest[level] = <float*>self.highest.data + starts[level]
        return 0

    cdef void find_highest(self) noexcept nogil:
        """After the keys have changed."""
        cdef const float* finer = self.data.keys
        cdef const float* upper
        cdef const float* lower
        cdef float* out
        cdef int level, row, i, filled, width = self.data.width, height = self.data.height, columns, rows
        for level in range(1, self.data.levels + 1):
            columns, rows = PR_CELLS(self.data.width, level), PR_CELLS(self.data.height, level)
            for row in range(rows):
                out = <float*>self.data.highest[level - 1] + <size_t>row * columns
                upper = finer + <size_t>2 * row * width
                lower, filled = upper + width, width // 2 if 2 * row + 1 < height else 0
                for i in range(filled):
                    out[i] = max(upper[2 * i], upper[2 * i + 1], lower[2 * i], lower[2 * i + 1])
                for i in range(filled, columns):
                    out[i] = -FLT_MAX
            finer, width, height = self.data.highest[level - 1], columns, rows

    cdef int set_view(self) except -1:
        cdef Placement* placed = &self.region.data
        cdef double x = 2 / (placed.width * placed.texel), y = 2 / (placed.height * placed.texel)
        cdef double shift_x = placed.left * x + 1, shift_y = placed.bottom * y + 1, near = 1e-5 * placed.distance
        cdef Node pose = Node.__new__(Node)
        pose.pose.position, pose.pose.rotation = placed.origin, placed.rotation
        if self.data.is_perspective:
            projection = x, 0, shift_x, 0, 0, y, shift_y, 0, 0, 0, -1, -2 * near, 0, 0, -1, 0
            optics = Optics(projection, "perspective", near, INFINITY)
        else:
            optics = Optics((x, 0, 0, 0, 0, y, 0, 0, 0, 0, -x / 2, 0, 0, 0, 0, 1), "orthographic", -1e30, 1e30)
        self.view = Viewpoint(pose, optics, placed.width, placed.height)
        return 0
