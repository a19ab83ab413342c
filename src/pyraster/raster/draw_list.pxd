from libc.stdint cimport int64_t

from pyraster._native.buffer cimport PrBuffer
from pyraster.raster.state cimport Item, Items, Part
from pyraster.scene.node cimport Drawable, LabelNode, Node
from pyraster.shading.shader cimport Shader


cdef class DrawList:
    cdef Items data
    cdef PrBuffer items, origins, parts, first_octets, table, light_poses, label_poses
    cdef size_t table_mask
    cdef list sources  # for each part its geometry, or its deformed node, and then its material
    cdef list owners
    cdef list shaders  # by slot
    cdef dict slots  # by shader
    cdef tuple shader_key  # what a shader depends on beside its geometry: whether light is local, and the outputs
    cdef dict styles  # by part, of those that have one
    cdef dict derivers  # by part, until derived_parts.pyx has run them; None if there are none
    cdef readonly list labels  # the sprites of each that is shown
    cdef readonly list emissions  # of the lights that are shown
    cdef readonly Node camera  # a node by itself, with the camera's world pose
    # These are None unless ids are wanted.
    cdef readonly list drawn_nodes  # by item
    cdef list part_arrays  # the vertices that each part draws
    cdef readonly list named, own_ids, listed_ids  # the nodes that have an `instance_id` or `instance_ids`, and those
    cdef readonly list unnamed  # the nodes that must be given an id
    cdef readonly set shader_outputs  # the name and width of each that some shader returns; None if there are none
    cdef bint any_own_part  # some node is deformed or has a style, so it shares its part with no other
    cdef readonly bint has_light, has_shadows
    cdef readonly int64_t triangle_count

    cdef int walk(self, Node root) except -1
    cdef int place_items(self, int threads) except -1
    cdef int inherited_id(self, Node root) except? -1
    cdef int own_id(self, Node node) except? -1
    cdef int open_own_parts(self) except -1
    cdef int add_light(self, Node node) except -1
    cdef int add_label(self, LabelNode node) except -1
    cdef int add_deriver(self, int part, deriver) except -1
    cdef int add_items(self, Drawable node, int instance) except -1
    cdef int part_of(self, source, material) except -1
    cdef int grow_table(self) except -1
    cdef int resolve_parts(self, int first, int threads) except -1
    cdef int bind_part(self, Part* part, arrays, Shader shader, style, int threads) except -1
    cdef int count_octets(self) except -1
