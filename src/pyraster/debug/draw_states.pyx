# cython: boundscheck=False, wraparound=False
"""What the pipeline was given for each draw, and where its vertex stage puts the vertices."""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy

from pyraster._native.cluster cimport PrCluster
from pyraster._native.shader cimport PR_PACKET, PrBuiltins
from pyraster._native.tile cimport PR_SHAPE_TRIANGLE
from pyraster.debug.probe cimport Flag, Probe, address, dtype_of
from pyraster.raster.clip cimport BOTTOM_PLANE, FAR_PLANE, LEFT_PLANE, NEAR_PLANE, RIGHT_PLANE, TOP_PLANE, outcode
from pyraster.raster.state cimport Draw
from pyraster.raster.vertex cimport homogeneous_of, project, run_vertex_shader
from pyraster.raster.viewpoint cimport fill_builtins

import numpy as np

PLANES = ("left", "right", "bottom", "top", "near", "far")


cdef struct State:  # of a draw
    double model[3][4]
    double low[3]  # the geometry's box
    double high[3]
    int32_t part, id, corners, alpha_mode
    Flag is_filled, keeps_one_side, moves_vertices, depth_test, depth_write, can_discard


cdef State one_state
cdef object STATE = dtype_of(<State[:1]>&one_state)


cdef int planes_outside(const Pass* p, const double* h, double margin) noexcept:
    """The clipper's outcode, with its bits in the order of `PLANES`."""
    cdef int code = outcode(p, h, margin)
    return (
        LEFT * (code >> LEFT_PLANE & 1) | RIGHT * (code >> RIGHT_PLANE & 1) | BOTTOM * (code >> BOTTOM_PLANE & 1)
        | TOP * (code >> TOP_PLANE & 1) | NEAR * (code >> NEAR_PLANE & 1) | FAR * (code >> FAR_PLANE & 1)
    )


cdef void unproject(const Pass* p, const double* h, double* out) noexcept:
    """From X, Y, K and W to eye-relative space."""
    cdef const double* m = &p.view.unprojection.to_world[0]
    cdef double inverse = 1 / (m[12] * h[0] + m[13] * h[1] + m[14] * h[2] + m[15] * h[3])
    cdef int i
    for i in range(3):
        out[i] = (m[4 * i] * h[0] + m[4 * i + 1] * h[1] + m[4 * i + 2] * h[2] + m[4 * i + 3] * h[3]) * inverse


def draw_states(Probe probe not None):
    """A `State` for each draw."""
    result = np.zeros(probe.p.scene.count, STATE)
    cdef State* state = <State*>address(result)
    cdef Draw draw
    cdef int index, i
    for index in range(probe.p.scene.count):
        draw = probe.draw_at(index)
        item, mesh, shader = probe.p.scene.items + index, draw.part.mesh, draw.part.shader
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


def camera_pose(Probe probe not None):
    """The eye, and the 3x3 rotation from the world's axes to the camera's."""
    cdef int i
    view = &probe.p.view
    eye, rotation = [view.unprojection.eye[i] for i in range(3)], [view.rotation[i] for i in range(16)]
    return np.array(eye), np.reshape(rotation, (4, 4))[:3, :3].copy()


def built_in_uniforms(Probe probe not None, int index):
    cdef PrBuiltins builtins
    probe.draw_at(index)  # checks the index
    fill_builtins(probe.p, probe.p.scene.items + index, &builtins)
    cdef dict values = builtins
    return {name: np.reshape(row, {16: (4, 4), 9: (3, 3), 3: 3}[len(row)]) for name, row in values.items()}


def trace_vertices(
    Probe probe not None, int index, const uint32_t[::1] rows not None, const double[:, ::1] positions not None,
):
    """Sends some rows of a draw's vertex arrays, at `positions`, through its vertex stage.

    Returns the planes that each is outside, as bits. If a shader moves the vertices, also their clip positions and the
    eye-relative points that those stand for; otherwise those two arrays are empty.
    """
    cdef Draw draw = probe.draw_at(index)
    cdef int part = probe.p.scene.items[index].part
    arrays = probe.geometries[part].unwelded if probe.unwelded[part] else probe.geometries[part]
    cdef Py_ssize_t first, count = rows.shape[0]
    if (positions.shape[0], positions.shape[1]) != (count, 3) or (
        count and np.max(rows) >= len(arrays.values["positions"])
    ):
        raise ValueError("rows must be among the geometry's vertices, with a position for each")
    stage = &draw.part.shader.position
    results = np.empty(count, np.uint8), *[np.empty((count if stage.program else 0, n)) for n in (4, 3)]
    cdef uint8_t[::1] outside = results[0]
    cdef double[:, ::1] clip = results[1], relative = results[2]
    cdef float[3 * PR_PACKET] lanes
    cdef uint32_t[PR_PACKET] numbers
    cdef PrCluster cluster = PrCluster(&lanes[0], NULL, &numbers[0], NULL, 0, 0)
    cdef const float* registers = NULL
    cdef double[4] h
    cdef int lane, i
    with probe.lock:
        for first in range(0, count, PR_PACKET):
            cluster.vertex_count = min(count - first, PR_PACKET)
            for lane in range(PR_PACKET):
                numbers[lane] = rows[min(first + lane, count - 1)]
                for i in range(3):
                    lanes[lane // 8 * 24 + lane % 8 + 8 * i] = (
                        positions[min(first + lane, count - 1), i] - draw.part.mesh.origin[i]
                    )
            project(probe.p, probe.worker, &draw, index, &cluster)
            if stage.program:
                registers = run_vertex_shader(probe.p, probe.worker, stage, &draw, index, &cluster)
            for lane in range(cluster.vertex_count):
                homogeneous_of(probe.worker, &draw, &cluster, lane, h)
                outside[first + lane] = planes_outside(probe.p, h, 0)
                if registers:
                    unproject(probe.p, h, &relative[first + lane, 0])
                    for i in range(4):
                        clip[first + lane, i] = registers[(stage.output + i) * PR_PACKET + lane]
    return results
