"""Completes a draw list (draw_list.pyx) with what is made for one frame: caps on cut meshes, and the lines of `Edges`.

Each new item follows the one that it was derived from, and has that one's node and id.
"""

from libc.string cimport memcpy

from pyraster._native.buffer cimport PrBuffer, pr_release, pr_reserve
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.state cimport Item, Part
from pyraster.scene.node cimport Node

import numpy as np

from pyraster.scene.styles import Style


cdef object eye_of(Node camera, optics):
    """Homogeneous, in the world: the point that the projection takes to x = y = w = 0."""
    if optics is None:
        return None
    rows = optics.matrix[[0, 1, 3]]
    minors = (np.delete(rows, column, axis=1) for column in range(4))
    local = np.array([(minor[0] * np.cross(minor[1], minor[2])).sum() for minor in minors]) * (1, -1, 1, -1)
    local /= local[3] or np.abs(local).max()
    return np.append((<object>camera).rotation.apply(local[:3]) + local[3] * (<object>camera).position, local[3])


cdef object matrix_of(const Item* item):
    cdef double[:, ::1] matrix = np.eye(4)
    memcpy(&matrix[0, 0], item.m, sizeof(item.m))
    return matrix.base


cdef Item* append_item(PrBuffer* items, size_t* count, const Item* model) except NULL:
    cdef Item* room = <Item*>pr_reserve(items, (count[0] + 1) * sizeof(Item))
    if not room:
        raise MemoryError("no memory for the list of what the scene draws")
    room[count[0]] = model[0]
    count[0] += 1
    return room + count[0] - 1


def add_derived_parts(DrawList draws not None, optics, int threads):
    """`optics` is None for a list that will not be drawn, which then has no contours."""
    if draws.derivers is None:
        return
    cdef PrBuffer items = PrBuffer(NULL, 0, NULL)
    cdef size_t count = 0
    cdef int i, first_part = len(draws.sources) // 2
    cdef const double[:, ::1] matrix
    cdef dict derivers = draws.derivers, parts = {}
    cdef list nodes = []
    eye, draws.derivers = eye_of(draws.camera, optics), None
    try:
        for i in range(draws.data.count):
            source = draws.data.items + i
            append_item(&items, &count, source)
            deriver = derivers.get(source.part)
            for derived in deriver(matrix_of(source), eye, threads) if deriver is not None else ():
                key = derived.geometry, derived.material, derived.kind
                if key not in parts:
                    parts[key] = len(draws.sources) // 2
                    draws.styles[parts[key]] = Style(derived.kind)
                    draws.sources += derived.geometry, derived.material
                item, matrix = append_item(&items, &count, source), derived.matrix
                item.part = parts[key]
                memcpy(item.m, &matrix[0, 0], sizeof(item.m))
            if draws.drawn_nodes is not None:
                nodes += [draws.drawn_nodes[i]] * (count - len(nodes))
        items, draws.items = draws.items, items
    finally:
        pr_release(&items)
    draws.data.count = count
    if draws.drawn_nodes is not None:
        draws.drawn_nodes = nodes
    draws.resolve_parts(first_part, threads)
    for i in range(first_part, len(draws.sources) // 2):
        (<Part*>draws.parts.data)[i].is_derived = True
    draws.count_octets()
