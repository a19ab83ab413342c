from libc.stdint cimport int64_t

from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport Item, Items, Part
from pyraster.scene.node cimport Drawable, Node
from pyraster.shading.shader cimport Shader


cdef class DrawList:
    cdef Items data
    cdef PrBuffer items, origins, parts, first_octets, table, light_poses
    cdef size_t table_mask
    cdef list sources  # for each part its geometry, or its deformed node, and then its material
    cdef list owners
    cdef list shaders  # by slot
    cdef readonly list emissions  # of the lights that are shown
    cdef readonly Node camera  # a node by itself, with the camera's world pose
    # These are None unless ids are wanted.
    cdef readonly list drawn_nodes  # by item
    cdef list part_arrays  # the vertices that each part draws
    cdef readonly list named, own_ids, listed_ids  # the nodes that have an `instance_id` or `instance_ids`, and those
    cdef readonly list unnamed  # the nodes that must be given an id
    cdef readonly set shader_outputs  # the name and width of each that some shader returns; None if there are none
    cdef bint any_deformed
    cdef readonly bint has_light, has_shadows
    cdef readonly int64_t triangle_count

    cdef int walk(self, Node root) except -1
    cdef int place_items(self, int threads) except -1
    cdef int inherited_id(self, Node root) except? -1
    cdef int own_id(self, Node node) except? -1
    cdef int deform(self) except -1
    cdef int add_light(self, Node node) except -1
    cdef int add_items(self, Drawable node, int instance) except -1
    cdef int part_of(self, source, material) except -1
    cdef int grow_table(self) except -1
    cdef int resolve_parts(self, tuple shader_outputs, bint has_local_light, int threads) except -1
    cdef int bind_part(self, Part* part, arrays, Shader shader, int threads) except -1
    cdef int count_octets(self) except -1
