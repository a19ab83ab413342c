# cython: boundscheck=False, wraparound=False
"""What fitting a shadow map needs to know of a draw list."""

from libc.math cimport INFINITY, fabs

from pyraster._native.pose cimport PrWorld
from pyraster._native.shader cimport PR_ALPHA_BLEND
from pyraster.raster.draw_list cimport DrawList

import numpy as np


def light_pose(DrawList scene not None, Py_ssize_t index):
    if not 0 <= index < len(scene.emissions):
        raise IndexError(index)
    cdef PrWorld* pose = <PrWorld*>scene.light_poses.data + index
    return {"position": (pose.m[3], pose.m[7], pose.m[11]), "rotation": pose.orientation}


def has_glass(DrawList scene not None):
    """Whether any blended surface casts shadows."""
    for i in range(len(scene.sources) // 2):
        part = scene.data.parts + <Py_ssize_t>i
        if part.shader.alpha_mode == PR_ALPHA_BLEND and part.shader.casts_shadows and part.mesh.corners == 3:
            return True
    return False


def box_along(DrawList scene not None, const double[:, ::1] axes not None):
    """The least and the greatest reach of the items' boxes along each of three directions, as (2, 3)."""
    cdef double[3] low = [INFINITY, INFINITY, INFINITY], high = [-INFINITY, -INFINITY, -INFINITY]
    cdef double middle, reach, slope
    cdef const double* m
    cdef int i, axis, k
    if axes.shape[0] != 3 or axes.shape[1] != 3:
        raise ValueError("axes must have shape (3, 3)")
    for i in range(scene.data.count):
        m = &scene.data.items[i].m[0]
        mesh = scene.data.parts[scene.data.items[i].part].mesh
        for axis in range(3 if mesh.cluster_count else 0):
            middle, reach = axes[axis, 0] * m[3] + axes[axis, 1] * m[7] + axes[axis, 2] * m[11], 0
            for k in range(3):
                slope = axes[axis, 0] * m[k] + axes[axis, 1] * m[4 + k] + axes[axis, 2] * m[8 + k]
                middle += slope * (mesh.origin[k] + mesh.whole.centre[k][0])
                reach += fabs(slope) * mesh.whole.extent[k][0]
            low[axis], high[axis] = min(low[axis], middle - reach), max(high[axis], middle + reach)
    return np.array([low, high])
