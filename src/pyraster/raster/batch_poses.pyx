# cython: boundscheck=False, wraparound=False
"""An input to draw_list.pyx: the poses and the vertices that nodes have in each frame of a batch.

They are put on the nodes only while one frame's draw list is being made, and the old ones are then restored.
"""

from libc.string cimport memcpy

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.pose cimport PrPose
from pyraster.math.vectors cimport normalize_quaternion
from pyraster.scene.node cimport Drawable, Node
from pyraster.scene.placing cimport check_finite, solve_local

import copy

import numpy as np

from pyraster.errors import SingularTransformError

cnp.import_array()


cdef inline double* row_of(cnp.ndarray rows, Py_ssize_t frame, Py_ssize_t node) noexcept:
    """An array with one frame serves them all."""
    return <double*>cnp.PyArray_GETPTR2(rows, frame if rows.shape[0] > 1 else 0, node)


cdef class Poses:
    """Takes over the arrays, which rendering/batch_plan.py has checked: C-contiguous, and (B or 1, N, ...)."""

    def __cinit__(
        self, list nodes not None, dict vertices not None, cnp.ndarray positions=None, cnp.ndarray rotations=None,
        cnp.ndarray scales=None, cnp.ndarray matrices=None,
    ):
        cdef Py_ssize_t i
        self.nodes, self.positions, self.rotations, self.scales = nodes, positions, rotations, scales
        self.vertices, self.meshes, self.geometries, self.shaped = vertices, list(vertices), [], -1
        for i in range(0 if rotations is None else rotations.shape[0] * len(nodes)):
            if not normalize_quaternion(<double*>rotations.data + 4 * i):
                raise ValueError(f"rotations must not have a row of zeros, got one at {divmod(i, len(nodes))}")
        if matrices is not None:
            self.factorize(matrices)
        if not pr_reserve(&self.saved, len(nodes) * sizeof(PrPose)):
            raise MemoryError("no memory for the batch's poses")

    def __dealloc__(self):
        pr_release(&self.saved)

    cdef int factorize(self, cnp.ndarray matrices) except -1:
        """As assigning each to its node's `matrix` does."""
        cdef Py_ssize_t frame, i, count = len(self.nodes)
        cdef PrPose pose
        self.positions, self.scales, self.shears = np.empty((3, matrices.shape[0], count, 3))
        self.rotations = np.empty((matrices.shape[0], count, 4))
        for frame in range(matrices.shape[0]):
            for i in range(count):
                try:
                    solve_local(<Node>self.nodes[i], row_of(matrices, frame, i), &pose)
                except SingularTransformError as error:
                    raise SingularTransformError(f"matrices[{frame}, {i}]: {error}") from None
                check_finite(<Node>self.nodes[i], &pose)
                memcpy(row_of(self.positions, frame, i), pose.position, sizeof(pose.position))
                memcpy(row_of(self.rotations, frame, i), pose.rotation, sizeof(pose.rotation))
                memcpy(row_of(self.scales, frame, i), pose.scale, sizeof(pose.scale))
                memcpy(row_of(self.shears, frame, i), pose.shear, sizeof(pose.shear))
        return 0

    cdef int shape(self, Py_ssize_t frame) except -1:
        """Makes a frame's geometries. The cameras of one world share them, and so their clusters."""
        cdef Py_ssize_t i
        if self.shaped < 0:
            self.geometries = [copy.copy((<Drawable>mesh)._geometry) for mesh in self.meshes]
        for i, rows in enumerate(self.vertices.values()):
            if len(rows) > 1 or self.shaped < 0:
                self.geometries[i] = copy.copy(self.geometries[i])  # an earlier frame's draw list may hold the last
                self.geometries[i].update(positions=rows[frame if len(rows) > 1 else 0])
        self.shaped = frame
        return 0

    cdef void swap_geometries(self) noexcept:
        cdef Py_ssize_t i
        cdef Drawable mesh
        for i in range(len(self.meshes)):
            mesh = <Drawable>self.meshes[i]
            mesh._geometry, self.geometries[i] = self.geometries[i], mesh._geometry

    cdef int apply(self, Py_ssize_t frame) except -1:
        """Runs no Python code once it has begun to change the nodes."""
        cdef Py_ssize_t i
        cdef Node node
        if frame != self.shaped and self.meshes:
            self.shape(frame)
        self.swap_geometries()
        for i in range(len(self.nodes)):
            node = <Node>self.nodes[i]
            (<PrPose*>self.saved.data)[i] = node.pose
            if self.positions is not None:
                memcpy(node.pose.position, row_of(self.positions, frame, i), 3 * sizeof(double))
            if self.rotations is not None:
                memcpy(node.pose.rotation, row_of(self.rotations, frame, i), 4 * sizeof(double))
            if self.scales is not None:
                memcpy(node.pose.scale, row_of(self.scales, frame, i), 3 * sizeof(double))
            if self.shears is not None:
                memcpy(node.pose.shear, row_of(self.shears, frame, i), 3 * sizeof(double))
            if node.current:
                node.moved()
        return 0

    cdef void restore(self) noexcept:
        cdef Py_ssize_t i
        cdef Node node
        self.swap_geometries()
        for i in range(len(self.nodes) - 1, -1, -1):  # backward, for a node that is listed twice
            node = <Node>self.nodes[i]
            node.pose = (<PrPose*>self.saved.data)[i]
            if node.current:
                node.moved()
