"""Reads a node's pose in the world, and finds the local pose that puts it there. A failure changes nothing."""

from cpython.object cimport PyObject
from libc.math cimport fabs
from libc.string cimport memcpy

from pyraster._native.pose cimport (
    PR_WORLD_IDENTITY, PrPose, PrWorld, pr_affine_multiply, pr_linear_part, pr_local_matrix, pr_quaternion_multiply,
)
from pyraster.math.affine cimport aim, factorize, invert, negative_axes, rotation_matrix
from pyraster.math.python_numbers cimport read_affine, read_numbers, read_only_matrix, read_only_vector
from pyraster.math.quaternion cimport new_quaternion, read_rotation
from pyraster.math.vectors cimport (
    add_scaled, all_finite, conjugate, cross, dot, get_column, normalize, normalize_quaternion, transform_direction,
)
from pyraster.scene.node cimport CAMERA, FLAT, LIGHT, Node, following

from pyraster.errors import SingularTransformError

cdef double[3] TOP = [0, 1, 0]


cdef const PrWorld* world_of(Node node) noexcept:
    """None stands for the world itself."""
    if node is None:
        return &PR_WORLD_IDENTITY
    node.refresh()
    return &node.cached


cdef bint is_odd(int signs) noexcept:
    """Whether one or three axes are negative, and none is flat."""
    return signs in (1, 2, 4, 7)


cdef int invert_world(Node node, double* out) except -1:
    if invert(world_of(node).m, out) and (node is None or not node.signs & FLAT):
        return 0
    cause = node
    while cause.scale.all() and cause.inherit_scale and cause.parent is not None:
        cause = cause.parent
    scale = tuple(cause.scale.tolist())
    reason = "its scales are too extreme for float64" if all(scale) else f"{cause!r} has scale {scale}"
    raise SingularTransformError(f"the world matrix of {node!r} has no inverse, because {reason}")


cdef int store(Node node, const PrPose* pose) except -1:
    check_finite(node, pose)
    node.pose = pose[0]
    node.moved()
    return 0


cdef int check_finite(Node node, const PrPose* pose) except -1:
    cdef double[12] m
    pr_local_matrix(pose, m)
    if not all_finite(m, 12):
        raise ValueError(f"the pose that this gives {node!r} is too large for float64")
    return 0


cdef int solve_local(Node node, const double* local, PrPose* pose) except -1:
    cdef double[3] across
    cdef int negative = negative_axes(node.pose.scale)
    if node.kind in (CAMERA, LIGHT):  # which ignore their scale, so a mirror must go to X and leave the aim alone
        cross(local, local + 4, across)
        negative ^= (dot(across, local + 8) < 0) != is_odd(negative)
    pose[0] = node.pose
    if not factorize(local, negative, pose):
        raise SingularTransformError(
            f"the matrix for {node!r} folds one axis onto the others, which position, rotation, shear and scale cannot "
            "express: flatten with a zero scale instead"
        )
    return 0


cdef int solve_position(Node parent, const double* point, double* inverse, double* out) except -1:
    """Also leaves the inverse of the parent's world matrix in `inverse`."""
    cdef double[3] offset
    invert_world(parent, inverse)
    get_column(world_of(parent).m, 3, offset)
    offset[0], offset[1], offset[2] = point[0] - offset[0], point[1] - offset[1], point[2] - offset[2]
    transform_direction(inverse, offset, out)  # subtracting first keeps the digits of a place far from the origin
    return 0


cdef int solve_world(Node node, Node parent, const double* world, PrPose* pose) except -1:
    cdef double[12] local
    cdef double[4] back
    cdef double[3] position
    get_column(world, 3, position)
    solve_position(parent, position, local, position)
    if not node.pose.inherit_scale:
        conjugate(world_of(parent).orientation, back)
        rotation_matrix(back, local)
    pr_affine_multiply(local, world, local)
    local[3], local[7], local[11] = position[0], position[1], position[2]
    return solve_local(node, local, pose)


cdef void solve_orientation(Node parent, const double* orientation, double* out) noexcept:
    cdef double[4] back
    conjugate(world_of(parent).orientation, back)
    pr_quaternion_multiply(back, orientation, out)
    normalize_quaternion(out)


def local_matrix(Node node not None):
    cdef double[12] m
    pr_local_matrix(&node.pose, m)
    return read_only_matrix(m)


def set_local_matrix(Node node not None, value):
    cdef double[12] m
    cdef PrPose pose
    read_affine("matrix", value, m)
    solve_local(node, m, &pose)
    store(node, &pose)


def world_matrix(Node node not None):
    return read_only_matrix(world_of(node).m)


def set_world_matrix(Node node not None, value):
    cdef double[12] m
    cdef PrPose pose
    read_affine("world_matrix", value, m)
    solve_world(node, node.parent_owner, m, &pose)
    store(node, &pose)


def world_inverse(Node node not None):
    cdef double[12] m
    invert_world(node, m)
    return read_only_matrix(m)


def is_singular(Node node not None):
    cdef double[12] m
    return not invert(world_of(node).m, m) or node.signs & FLAT != 0


def is_mirrored(Node node not None):
    node.refresh()
    return is_odd(node.signs)


def skew(Node node not None):
    """The largest cosine between two of the node's axes in the world."""
    cdef double[3][3] axes
    cdef int i
    for i in range(3):
        get_column(world_of(node).m, i, axes[i])
        normalize(axes[i], 3)
    return max(fabs(dot(axes[0], axes[1])), fabs(dot(axes[0], axes[2])), fabs(dot(axes[1], axes[2])))


def world_position(Node node not None):
    cdef double[3] position
    get_column(world_of(node).m, 3, position)
    return read_only_vector(position)


def set_world_position(Node node not None, value):
    cdef double[3] point
    cdef double[12] inverse
    read_numbers("world_position", value, 3, point)
    cdef PrPose pose = node.pose
    solve_position(node.parent_owner, point, inverse, pose.position)
    store(node, &pose)


def world_factors(Node node not None):
    """R, H and S of the world matrix."""
    cdef PrPose pose = node.pose
    memcpy(pose.rotation, world_of(node).orientation, sizeof(pose.rotation))
    if pose.inherit_scale and node.parent_link:
        factorize(node.cached.m, node.signs, &pose)
    return new_quaternion(pose.rotation), read_only_vector(pose.shear), read_only_vector(pose.scale)


def set_world_rotation(Node node not None, value):
    cdef double[4] wanted
    cdef double[12] inverse, turned
    cdef PrPose factors
    read_rotation("world_rotation", value, wanted)
    cdef Node parent = node.parent_owner
    cdef PrPose pose = node.pose
    solve_orientation(parent, wanted, pose.rotation)
    if pose.inherit_scale and parent is not None:
        # P r = W U with U triangular, so r is the rotation factor of inverse(P) W, whatever the node's own H and S.
        invert_world(parent, inverse)
        rotation_matrix(wanted, turned)
        pr_affine_multiply(inverse, turned, inverse)
        factors = pose
        factorize(inverse, parent.signs, &factors)
        pose.rotation = factors.rotation
    store(node, &pose)


def attach(Node parent not None, Node child not None):
    cdef PrWorld before = world_of(child)[0]
    cdef PrPose pose
    solve_world(child, parent, before.m, &pose)
    check_finite(child, &pose)
    _former = child.parent_owner  # freeing it may run Python code, so that waits for the end
    parent.link(child)
    replace_pose(child, &pose, before.orientation)


cdef void replace_pose(Node top, const PrPose* pose, const double* old_orientation) noexcept:
    """Sets a pose that leaves the world matrix as it was, and keeps every descendant's too.

    Those that ignore scale follow the product of the quaternions instead, which has changed if shear or a mirror moved.
    """
    cdef double[4] change, wanted
    cdef PyObject* node
    top.pose = pose[0]
    top.moved()
    conjugate(world_of(top).orientation, change)
    pr_quaternion_multiply(old_orientation, change, change)
    node = top.first_child if dot(change, change) > 1e-29 else NULL
    while node:
        if not (<Node>node).pose.inherit_scale:
            pr_quaternion_multiply(change, world_of(<Node>node).orientation, wanted)
            solve_orientation(<Node>(<Node>node).parent_link, wanted, (<Node>node).pose.rotation)
            (<Node>node).moved()
        node = following(node, <PyObject*>top, (<Node>node).pose.inherit_scale)


def look_at(Node node not None, target, up, forward):
    cdef double[3] direction, upward, ahead, top, scale
    cdef double[4] back
    cdef double[12] m
    cdef int i
    read_numbers("target", world_position(target) if isinstance(target, Node) else target, 3, direction)
    read_numbers("up", up, 3, upward)
    read_numbers("forward", forward, 3, ahead)
    if not normalize(upward, 3) or not normalize(ahead, 3):
        raise ValueError(f"up and forward must be directions, got {up!r} and {forward!r}")
    get_column(world_of(node).m, 3, top)
    add_scaled(direction, -1, top)
    if not normalize(direction, 3):
        raise ValueError(f"target must be away from the world position of {node!r}, got {target!r}, where it is")

    cdef PrPose pose = node.pose
    if pose.inherit_scale:
        invert_world(node.parent_owner, m)
    else:
        conjugate(world_of(node.parent_owner).orientation, back)
        rotation_matrix(back, m)
    transform_direction(m, direction, direction)
    transform_direction(m, upward, upward)

    top = TOP
    if node.kind not in (CAMERA, LIGHT):  # whose own scale has no bearing on where they point
        for i in range(3):
            scale[i] = pose.scale[i] or 1
        pr_linear_part(PR_WORLD_IDENTITY.orientation, pose.shear, scale, m)
        transform_direction(m, ahead, ahead)
        transform_direction(m, top, top)
    aim(ahead, top, direction, upward, pose.rotation)
    store(node, &pose)
