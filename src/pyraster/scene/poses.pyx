# cython: boundscheck=False, wraparound=False
"""The poses of many nodes in one call."""

cimport numpy as cnp
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from libc.string cimport memcpy

from pyraster.math.python_numbers cimport write_matrix
from pyraster.math.vectors cimport all_finite, normalize_quaternion
from pyraster.scene.node cimport Node, prefetch_node

import numpy as np

from pyraster import _checks

cnp.import_array()

cdef enum:
    AHEAD = 8  # turns


cdef inline void prefetch_ahead(list nodes, Py_ssize_t index) noexcept:
    if index + AHEAD < len(nodes):
        prefetch_node(PyList_GET_ITEM(nodes, index + AHEAD))


cdef list node_list(nodes):
    """A checked list of our own, which no other thread can change."""
    if isinstance(nodes, Node):
        raise TypeError("nodes must be a sequence of nodes, got one node: put it in a list")
    cdef list result = list(nodes)
    cdef Py_ssize_t i
    for i in range(len(result)):
        if not isinstance(<object>PyList_GET_ITEM(result, i), Node):
            raise TypeError(f"nodes must hold only nodes, got {type(result[i]).__name__} at index {i}")
    return result


cdef cnp.ndarray rows(str name, value, Py_ssize_t count, Py_ssize_t width):
    """A finite (count, width) float64 array of our own."""
    cdef cnp.ndarray result
    if cnp.PyArray_CheckExact(value) and cnp.PyArray_ISFLOAT(value) and cnp.PyArray_ITEMSIZE(value) <= 8:
        result = cnp.PyArray_FROM_OTF(value, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_ENSURECOPY)
        if result.ndim == 2 and result.shape[0] == count and result.shape[1] == width:
            if all_finite(<double*>result.data, count * width):
                return result
    if name == "rotations":
        value = value.as_quat() if hasattr(value, "as_quat") else value
    shapes = [(count, width)] + [(count,)] * (name == "scales" or count == 0)
    result = _checks.array(name, value, *shapes)
    return result if result.ndim == 2 else np.repeat(result[:, None], width, axis=1)


def set_poses(nodes, *, positions=None, rotations=None, scales=None):
    """Sets the local poses of N nodes from arrays. A bad value anywhere changes nothing.

    Args:
        positions: (N, 3).
        rotations: (N, 4) quaternions (x, y, z, w), which are normalised, or a SciPy Rotation of length N.
        scales: (N, 3), or (N,) for uniform scales.
    """
    cdef list checked = node_list(nodes)
    cdef Py_ssize_t i, count = len(checked)
    cdef cnp.ndarray places = None if positions is None else rows("positions", positions, count, 3)
    cdef cnp.ndarray turns = None if rotations is None else rows("rotations", rotations, count, 4)
    cdef cnp.ndarray sizes = None if scales is None else rows("scales", scales, count, 3)
    cdef PyObject* node
    for i in range(0 if turns is None else count):
        if not normalize_quaternion(<double*>turns.data + 4 * i):
            raise ValueError(f"rotations must not have a row of zeros, got one at index {i}: no turn is (0, 0, 0, 1)")
    for i in range(count):
        prefetch_ahead(checked, i)
        node = PyList_GET_ITEM(checked, i)
        if places is not None:
            memcpy((<Node>node).pose.position, <double*>places.data + 3 * i, 3 * sizeof(double))
        if turns is not None:
            memcpy((<Node>node).pose.rotation, <double*>turns.data + 4 * i, 4 * sizeof(double))
        if sizes is not None:
            memcpy((<Node>node).pose.scale, <double*>sizes.data + 3 * i, 3 * sizeof(double))
        if (<Node>node).current:
            (<Node>node).moved()


def world_matrices(nodes):
    """The `world_matrix` of each of N nodes, as one (N, 4, 4) array."""
    cdef list checked = node_list(nodes)
    cdef cnp.ndarray result = np.empty((len(checked), 4, 4))
    cdef PyObject* node
    cdef Py_ssize_t i
    for i in range(len(checked)):
        prefetch_ahead(checked, i)
        node = PyList_GET_ITEM(checked, i)
        (<Node>node).refresh()
        write_matrix((<Node>node).cached.m, <double*>result.data + 16 * i)
    return result
