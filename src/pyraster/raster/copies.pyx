# cython: boundscheck=False, wraparound=False
"""A draw list from arrays, for a simulator that lists its shapes anew in each frame and has no scene graph.

Each item is a copy of a prototype, which is a draw list (draw_list.pyx) of a single mesh, line or point node.
"""

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from pyraster._native.buffer cimport pr_reserve
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.state cimport Item, Part
from pyraster.scene.node cimport Node
from pyraster.shading.shader cimport Shader


cdef int set_uniform(Shader shader, str name, const float* values, Py_ssize_t count) except -1:
    cdef float* target = shader.uniform(name, count)
    if target:
        memcpy(target, values, count * sizeof(float))
    return 0


def copies(
    Node camera not None, list prototypes not None, const double[:, :, ::1] matrices not None,
    const float[:, ::1] own=None, const float[::1] common=None, picture=None,
):
    """Item i is prototypes[i] under the (3, 4) matrices[i], with the instance id i + 1.

    A shader with the uniform "own" gets own[i] for it, and one with "common" gets `common`. One with the texture
    "picture", which must come first by name among its textures, gets the sampler `picture`.
    """
    cdef DrawList source, result = DrawList(Node.__new__(Node), camera, False, 1)
    cdef Py_ssize_t i, count = len(prototypes)
    if (matrices.shape[0], matrices.shape[1], matrices.shape[2]) != (count, 3, 4):
        raise ValueError("each prototype needs a matrix of 3x4")
    if own is not None and (own.shape[0] != count or common is None):
        raise ValueError("each prototype needs a row of its own uniforms, and they need the common ones")
    cdef Item* items = <Item*>pr_reserve(&result.items, count * sizeof(Item))
    cdef Part* parts = <Part*>pr_reserve(&result.parts, count * sizeof(Part))
    cdef int64_t* firsts = <int64_t*>pr_reserve(&result.first_octets, (count + 1) * sizeof(int64_t))
    cdef Shader shader
    if not (items and parts and firsts):
        raise MemoryError("no memory for the list of what the scene draws")
    firsts[0] = 0
    for i in range(count):
        source = prototypes[i]
        if source is None or source.data.count != 1:
            raise ValueError("a prototype must have exactly one item")
        items[i], parts[i] = source.data.items[0], source.data.parts[0]
        firsts[i + 1] = firsts[i] + source.data.first_octets[1]
        memcpy(items[i].m, &matrices[i, 0, 0], sizeof(items[i].m))
        items[i].part, items[i].instance, parts[i].slot = i, i + 1, i
        result.sources += source.sources
        result.owners.append(source)
        result.data.register_count = max(result.data.register_count, source.data.register_count)
        result.data.any_uses_draw |= source.data.any_uses_draw
        if own is not None and source.shaders:
            shader = source.shaders[0]
            shader = shader.copy((picture, *shader.samplers[1:]) if shader.uniform("picture", 0) else shader.samplers)
            set_uniform(shader, "own", &own[i, 0], own.shape[1])
            set_uniform(shader, "common", &common[0], common.shape[0])
            parts[i].shader, parts[i].shader_revision = &shader.data, shader.revision
            result.shaders.append(shader)
    result.data.items, result.data.parts, result.data.first_octets = items, parts, firsts
    result.data.count = result.data.slot_count = count
    return result
