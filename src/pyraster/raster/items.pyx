# cython: boundscheck=False, wraparound=False
"""Reads the items of a finished draw list (draw_list.pyx), and makes lists of some of them, for labels."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from pyraster._native.buffer cimport pr_reserve
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.state cimport Item
from pyraster.scene.node cimport Node

import numpy as np


def item_table(DrawList draws not None):
    """For each item: its (3, 4) world matrix, its part, its instance id, and the corners of its primitives."""
    cdef Py_ssize_t i, count = draws.data.count
    cdef double[:, :, ::1] matrices = np.empty((count, 3, 4))
    cdef int32_t[:, ::1] numbers = np.empty((3, count), np.int32)
    cdef const Item* item
    for i in range(count):
        item = draws.data.items + i
        memcpy(&matrices[i, 0, 0], item.m, sizeof(item.m))
        numbers[0, i], numbers[1, i], numbers[2, i] = item.part, item.instance, draws.data.parts[item.part].mesh.corners
    return matrices.base, *numbers.base


def drawn_meshes(DrawList draws not None):
    """The nodes that are drawn, each once, and each item's place among them. The list must have been made with ids."""
    cdef list meshes = []
    cdef int32_t[::1] places = np.empty(len(draws.drawn_nodes), np.int32)
    cdef Py_ssize_t i
    for i, node in enumerate(draws.drawn_nodes):
        if not meshes or meshes[len(meshes) - 1] is not node:  # a node's instances follow one another
            meshes.append(node)
        places[i] = len(meshes) - 1
    return tuple(meshes), places.base


def selection(DrawList draws not None, const int64_t[::1] chosen not None):
    """A list with only the items at these places, and no lights. It shares the parts of `draws`."""
    cdef DrawList subset = DrawList(Node.__new__(Node), draws.camera, False, 1)
    cdef Py_ssize_t i, count = chosen.shape[0]
    cdef Item* items = <Item*>pr_reserve(&subset.items, count * sizeof(Item))
    cdef int64_t* firsts = <int64_t*>pr_reserve(&subset.first_octets, (count + 1) * sizeof(int64_t))
    if not (items and firsts):
        raise MemoryError("no memory for the list of what the scene draws")
    firsts[0] = 0
    for i in range(count):
        if not 0 <= chosen[i] < draws.data.count:
            raise IndexError(f"the draw list has no item {chosen[i]}")
        items[i] = draws.data.items[chosen[i]]
        firsts[i + 1] = firsts[i] + draws.data.first_octets[chosen[i] + 1] - draws.data.first_octets[chosen[i]]
    subset.data, subset.sources, subset.owners = draws.data, draws.sources, [draws]
    subset.data.items, subset.data.first_octets, subset.data.count = items, firsts, count
    return subset
