"""A node's storage: its links, its local pose, and the world pose that follows from them.

Parents and children keep each other alive, so holding any node holds its world pose. No walk recurses, and none runs
Python code, so no other thread sees a graph half changed.
"""

cimport cython
from cpython.object cimport PyObject

from pyraster._native.pose cimport PR_WORLD_IDENTITY, PrWorld, pr_compose_world
from pyraster.math.affine cimport negative_axes
from pyraster.math.python_numbers cimport read_numbers, read_only_vector, read_scale
from pyraster.math.quaternion cimport new_quaternion, read_rotation

from pyraster import _checks


cdef inline void inherit(Node node) noexcept:
    """Makes a node current whose parent is."""
    cdef PyObject* parent = node.parent_link
    cdef const double* scale = node.pose.scale
    cdef int above = (<Node>parent).signs if parent and node.pose.inherit_scale else 0
    pr_compose_world(&(<Node>parent).cached if parent else <PrWorld*>&PR_WORLD_IDENTITY, &node.pose, &node.cached)
    node.signs = above ^ negative_axes(scale) | (0 if scale[0] and scale[1] and scale[2] else FLAT)
    node.root_link = (<Node>parent).root_link if parent else <PyObject*>node
    node.current = True
    if parent:
        (<Node>parent).has_current_child = True


cdef bint contains(Node top, Node node) noexcept:
    """Climbs from `node` no further than `top` has descendants, so a chain is built in linear time from either end."""
    cdef PyObject* ancestor = <PyObject*>node
    cdef PyObject* descendant = <PyObject*>top
    while ancestor and descendant:
        if ancestor == <PyObject*>top:
            return True
        ancestor, descendant = (<Node>ancestor).parent_link, following(descendant, <PyObject*>top, True)
    return False


cdef Node unlink(Node child):
    """Returns the former parent, so that it is not freed, with whatever code that runs, before the caller is done."""
    cdef Node parent = child.parent_owner
    cdef PyObject* before = child.previous_sibling
    cdef PyObject* after = child.next_sibling
    child.moved()
    if parent is not None:
        (<Node>(after if after else parent.first_child)).previous_sibling = before
        if parent.first_child == <PyObject*>child:
            parent.first_child, parent.child_owner = after, child.sibling_owner
        else:
            (<Node>before).next_sibling, (<Node>before).sibling_owner = after, child.sibling_owner
        child.parent_link = child.next_sibling = child.previous_sibling = NULL
        child.parent_owner = child.sibling_owner = None
    return parent


@cython.trashcan(True)
cdef class Node:
    """Node(*, position=(0, 0, 0), rotation=None, scale=1, name=None, instance_id=None, category=None)\n--\n
    The compiled base of `Transform`. The first line is the form in which `inspect.signature` finds its arguments.
    """

    def __cinit__(self):
        self.pose.rotation[3] = 1
        self.pose.scale = [1, 1, 1]
        self.pose.inherit_scale = True
        self.shown = True

    def __init__(self, *, position=(0, 0, 0), rotation=None, scale=1, name=None, instance_id=None, category=None):
        self.position = position
        self.rotation = rotation
        self.scale = scale
        self.name = name
        self.instance_id = instance_id
        self.category = category

    cdef int world(self, PrWorld* out) except -1:
        self.refresh()
        out[0] = self.cached
        return 0

    cdef void refresh(self) noexcept:
        # The way back down is noted in the root links, which mean nothing until their node is current.
        cdef PyObject* node = <PyObject*>self
        cdef PyObject* below = NULL
        while node and not (<Node>node).current:
            (<Node>node).root_link = below
            below, node = node, (<Node>node).parent_link
        while below:
            node, below = below, (<Node>below).root_link
            inherit(<Node>node)

    cdef void moved(self) noexcept:
        cdef PyObject* node = <PyObject*>self
        cdef bint descend
        while node:
            descend = (<Node>node).has_current_child
            (<Node>node).current = (<Node>node).has_current_child = False
            node = following(node, <PyObject*>self, descend)

    cdef int link(self, Node child) except -1:
        """Makes `child` the last child, taking it from where it was."""
        if contains(child, self):
            raise ValueError(f"child must not be the node itself or an ancestor of it, got {child!r} for {self!r}")
        _released = unlink(child)
        cdef PyObject* last = (<Node>self.first_child).previous_sibling if self.first_child else NULL
        if last:
            (<Node>last).next_sibling, (<Node>last).sibling_owner = <PyObject*>child, child
        else:
            self.first_child, self.child_owner = <PyObject*>child, child
        child.previous_sibling = last
        (<Node>self.first_child).previous_sibling = <PyObject*>child
        child.parent_link, child.parent_owner = <PyObject*>self, self
        return 0

    def add(self, child):
        """Makes `child` the last child and returns it. It keeps its local pose, so it moves with its new parent."""
        if not isinstance(child, Node):
            raise TypeError(f"child must be a node, got {type(child).__name__}: a geometry goes in a Mesh")
        self.link(child)
        return child

    def remove(self, Node child not None):
        """Takes `child` out of the graph. It keeps its local pose and its own children."""
        if child.parent_link != <PyObject*>self:
            raise ValueError(f"child must be a child of {self!r}, got {child!r}, whose parent is {child.parent!r}")
        unlink(child)

    @property
    def parent(self):
        """The `Transform` above, or None."""
        return self.parent_owner

    @property
    def root(self):
        """The topmost ancestor, or the node itself."""
        self.refresh()
        return <object>self.root_link

    @property
    def children(self):
        """A tuple of `Transform`s, in the order that they were added."""
        cdef list nodes = []
        cdef PyObject* child = self.first_child
        while child:
            nodes.append(<object>child)
            child = (<Node>child).next_sibling
        return tuple(nodes)

    def traverse(self):
        """The node and its descendants, depth first, as they are now: the graph may be changed meanwhile."""
        cdef list nodes = []
        cdef PyObject* node = <PyObject*>self
        while node:
            nodes.append(<object>node)
            node = following(node, <PyObject*>self, True)
        return iter(nodes)

    @property
    def position(self):
        """(3,) float64, in the parent's space. It is a read-only copy: assign a whole vector."""
        return read_only_vector(self.pose.position)

    @position.setter
    def position(self, value):
        read_numbers("position", value, 3, self.pose.position)
        self.moved()

    @property
    def rotation(self):
        """A Quaternion. Four numbers (x, y, z, w) or a SciPy Rotation can be assigned too."""
        return new_quaternion(self.pose.rotation)

    @rotation.setter
    def rotation(self, value):
        read_rotation("rotation", value, self.pose.rotation)
        self.moved()

    @property
    def scale(self):
        """(3,) float64: a factor for each axis. One number can be assigned for all three."""
        return read_only_vector(self.pose.scale)

    @scale.setter
    def scale(self, value):
        read_scale("scale", value, self.pose.scale)
        self.moved()

    @property
    def shear(self):
        """(3,) float64: the entries (xy, xz, yz) of H in the local matrix T R H S."""
        return read_only_vector(self.pose.shear)

    @shear.setter
    def shear(self, value):
        read_numbers("shear", value, 3, self.pose.shear)
        self.moved()

    @property
    def name(self):
        """A string for `find` and for messages, or None."""
        return self._name

    @name.setter
    def name(self, value):
        self._name = None if value is None else str(_checks.instance("name", value, str))

    @property
    def instance_id(self):
        """What the `instance` output holds for this node and its descendants; None takes the nearest ancestor's.

        "auto" makes the subtree one object with an id that no other has, in each copy of it too.
        """
        return "auto" if self.instance == AUTO_ID else self.instance or None

    @instance_id.setter
    def instance_id(self, value):
        if not isinstance(value, str):
            self.instance = 0 if value is None else _checks.integer("instance_id", value, 1, 2**31 - 1)
        elif value == "auto":
            self.instance = AUTO_ID
        else:
            raise TypeError(f"instance_id must be an integer, 'auto' or None, got {value!r}")

    @property
    def category(self):
        """The class of object, a name or a number, for datasets; None takes the nearest ancestor's."""
        return self._category

    @category.setter
    def category(self, value):
        self._category = value if value is None or isinstance(value, str) else _checks.integer("category", value)

    @property
    def visible(self):
        """False hides the node and its descendants."""
        return self.shown

    @visible.setter
    def visible(self, value):
        self.shown = _checks.boolean("visible", value)

    @property
    def inherit_scale(self):
        """False follows the parent's place and rotation, but not its scale or shear. Cameras and lights never do."""
        return bool(self.pose.inherit_scale)

    @inherit_scale.setter
    def inherit_scale(self, value):
        cdef bint inherits = _checks.boolean("inherit_scale", value)
        if inherits and self.kind in (LIGHT, CAMERA):
            raise ValueError("inherit_scale must be False for a camera or a light, got True")
        self.pose.inherit_scale = inherits
        self.moved()


cdef class Drawable(Node):
    def __cinit__(self):
        self.kind = DRAWABLE
        self._size = 1


cdef class LightNode(Node):
    def __cinit__(self):
        self.kind = LIGHT
        self.pose.inherit_scale = False


cdef class LabelNode(Node):
    def __cinit__(self):
        self.kind, self._sprites = LABEL, ()


cdef class CameraNode(Node):
    def __cinit__(self):
        self.kind = CAMERA
        self.pose.inherit_scale = False
