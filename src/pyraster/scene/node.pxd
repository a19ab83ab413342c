from cpython.object cimport PyObject

from pyraster._native.pose cimport PrPose, PrWorld

cdef enum Kind:
    GROUP, DRAWABLE, LIGHT, CAMERA, LABEL

cdef enum:
    FLAT = 8  # in Node.signs: some inherited scale is zero


cdef enum:
    AUTO_ID = -1  # instance_id="auto": each frame gives the node an unused id


cdef class Node:
    cdef PrPose pose
    # The links are raw pointers, so that a walk touches no reference count. NULL where there is none.
    cdef PyObject* parent_link
    cdef PyObject* first_child
    cdef PyObject* next_sibling
    cdef Kind kind
    cdef bint shown
    cdef int instance  # 0 where the node has no id of its own, or AUTO_ID
    cdef PyObject* previous_sibling  # the first child's is the last child
    cdef object parent_owner, child_owner, sibling_owner  # the references behind the first three links
    cdef readonly object _name, _category
    # What follows from the ancestors. It holds while `current` is set, and then it holds in every ancestor too.
    cdef bint current
    cdef bint has_current_child  # false only if none is, and then a move need not visit the children
    cdef int signs  # a bit for each axis with an odd number of negative scales above it, and FLAT
    cdef PyObject* root_link
    cdef PrWorld cached

    cdef int world(self, PrWorld* out) except -1
    cdef void refresh(self) noexcept
    cdef void moved(self) noexcept  # whoever writes to `pose` calls this
    cdef int link(self, Node child) except -1


cdef class Drawable(Node):
    cdef public object _geometry  # a Geometry
    cdef public object _material  # a Material
    cdef public object _matrices  # (N, 4, 4) float64, C-contiguous, for an InstancedMesh; else None
    cdef public object _instance_ids  # (N,) int32, or None
    cdef public object _deformer  # None, or called with the node to give the Geometry as posed now
    cdef public object _style  # None, or a Style
    cdef public float _size  # of points and lines, in pixels


cdef class LightNode(Node):
    cdef public object _emission  # an Emission


cdef class LabelNode(Node):
    cdef public tuple _sprites


cdef class CameraNode(Node):
    pass


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil


cdef inline void prefetch_node(const PyObject* node) noexcept nogil:
    """Nodes lie scattered, so a loop asks for their memory before it needs it. NULL is harmless."""
    cdef size_t line
    for line in range(sizeof(Node) // 64 + 1):
        prefetch(<void*>(<size_t>node + 64 * line))


cdef inline PyObject* following(PyObject* node, PyObject* root, bint descend) noexcept:
    """The next node of `root`'s subtree in depth-first order, or NULL. Skips `node`'s children unless `descend`."""
    if descend and (<Node>node).first_child:
        return (<Node>node).first_child
    while node != root and not (<Node>node).next_sibling:
        node = (<Node>node).parent_link
    return NULL if node == root else (<Node>node).next_sibling
