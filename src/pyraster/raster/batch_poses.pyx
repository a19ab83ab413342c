# cython: boundscheck=False, wraparound=False
"""An input to draw_list.pyx: the positions and rotations that nodes have in each frame of a batch.

They are put on the nodes only while one frame's draw list is being made, and the old poses are then restored.
"""

from libc.string cimport memcpy

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.pose cimport PrPose
from pyraster.math.vectors cimport normalize_quaternion
from pyraster.scene.node cimport Node

import numpy as np

from pyraster import _checks

cnp.import_array()


cdef class Poses:
    def __cinit__(self, nodes, positions, rotations, scales):
        cdef Py_ssize_t i
        if nodes is None or isinstance(nodes, Node):
            raise TypeError(f"nodes must be a sequence of the N nodes that the poses are for, got {nodes!r}")
        self.nodes = [_checks.instance("each of nodes", node, Node) for node in nodes]
        if scales is not None and np.ndim(scales) == 2:
            scales = np.repeat(np.asarray(scales)[..., None], 3, axis=2)
        self.positions = self.checked("positions", positions, 3)
        self.rotations = self.checked("rotations", rotations, 4)
        self.scales = self.checked("scales", scales, 3)
        for i in range(0 if rotations is None else self.count * len(self.nodes)):
            if not normalize_quaternion(<double*>self.rotations.data + 4 * i):
                raise ValueError(f"rotations must not have a row of zeros, got one at {divmod(i, len(self.nodes))}")
        if not pr_reserve(&self.saved, len(self.nodes) * sizeof(PrPose)):
            raise MemoryError("no memory for the batch's poses")

    def __dealloc__(self):
        pr_release(&self.saved)

    cdef cnp.ndarray checked(self, str name, value, int width):
        if value is None:
            return None
        rows = _checks.array(name, value)
        has_other_count = self.count is not None and <Py_ssize_t>self.count != len(rows)
        if rows.shape[1:] != (len(self.nodes), width) or has_other_count:
            expected = f"({'B' if self.count is None else self.count}, {len(self.nodes)}, {width})"
            raise ValueError(f"{name} must have shape {expected}, a row for each frame and node, got {rows.shape}")
        self.count = len(rows)
        return rows

    cdef int apply(self, Py_ssize_t frame) except -1:
        cdef Py_ssize_t i, row, count = len(self.nodes)
        cdef Node node
        if self.count is not None and not 0 <= frame < self.count:
            raise IndexError(frame)
        for i in range(count):
            node, row = <Node>self.nodes[i], frame * count + i
            (<PrPose*>self.saved.data)[i] = node.pose
            if self.positions is not None:
                memcpy(node.pose.position, <double*>self.positions.data + 3 * row, 3 * sizeof(double))
            if self.rotations is not None:
                memcpy(node.pose.rotation, <double*>self.rotations.data + 4 * row, 4 * sizeof(double))
            if self.scales is not None:
                memcpy(node.pose.scale, <double*>self.scales.data + 3 * row, 3 * sizeof(double))
            if node.current:
                node.moved()
        return 0

    cdef void restore(self) noexcept:
        cdef Py_ssize_t i
        cdef Node node
        for i in range(len(self.nodes) - 1, -1, -1):  # backward, for a node that is listed twice
            node = <Node>self.nodes[i]
            node.pose = (<PrPose*>self.saved.data)[i]
            if node.current:
                node.moved()
