"""The transform stage: composes the model, view and projection matrices, and settles each draw's raster state.

Takes a camera and an item of the draw list. Hands cull.pyx a `Draw`. Matrices are composed in float64, relative to the
camera, and rounded once.
"""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, fabs, fmax, isfinite, rint
from libc.string cimport memcpy, memset

from pyraster._native.cluster cimport (
    PR_KEY_GENERAL, PR_KEY_NEGATED, PR_KEY_RECIPROCAL, PR_SUBPIXELS, PrClusterBounds, PrFrustum,
)
from pyraster._native.pose cimport PrWorld, pr_cofactors, pr_linear_part
from pyraster._native.shader cimport PR_ALPHA_ADD, PR_ALPHA_BLEND, PR_SIDE_BOTH, PR_SIDE_FRONT, PrShader
from pyraster._native.tile cimport (
    PR_DEPTH_CUTOUT, PR_DEPTH_OPAQUE, PR_DEPTH_OVERLAY, PR_DEPTH_SORTED, PR_DEPTH_UNDERLAY, PR_SHAPE_LINE,
    PR_SHAPE_POINT, PR_SHAPE_TRIANGLE, PR_SHAPE_WIRE,
)
from pyraster.raster.state cimport MAX_SIDE, SKIPPED
from pyraster.scene.node cimport Node

MAX_IMAGE_SIDE = MAX_SIDE


cdef inline void times_affine(const double* a, const double* b, double* out) noexcept nogil:
    """A 4x4 times the top three rows of an affine one."""
    cdef int row, column
    for row in range(0, 16, 4):
        for column in range(4):
            out[row + column] = a[row] * b[column] + a[row + 1] * b[4 + column] + a[row + 2] * b[8 + column]
        out[row + 3] += a[row + 3]


cdef void invert(const double* m, double* out) noexcept nogil:
    """By cofactors, which keeps the exact zeros of a projection."""
    cdef double[12] minor
    cdef double[9] unused
    cdef double determinant = 0
    cdef int row, column, i, j
    for row in range(4):
        for column in range(4):
            for i in range(3):
                for j in range(3):
                    minor[4 * i + j] = m[4 * (i + (i >= row)) + j + (j >= column)]
            out[4 * column + row] = pr_cofactors(minor, unused) * (-1 if (row + column) % 2 else 1)
        determinant += m[4 * row] * out[row]
    for i in range(16):
        out[i] /= determinant


cdef int set_depth(View* view, str kind, double near, double far, double* key_row) except -1:
    """Chooses the depth key (csrc/geometry/cluster.h). `key_row` gets the matrix row that gives K in view space."""
    cdef PrFrustum* frustum = &view.frustum
    cdef double* m = view.projection
    cdef int i
    memset(key_row, 0, 4 * sizeof(double))
    if kind == "perspective":
        view.unprojection.key_kind, key_row[3] = PR_KEY_RECIPROCAL, -m[14]
        frustum.near_key, frustum.far_key = 1 / near, 1 / far
        frustum.key_z, frustum.key_w, frustum.key_unit = -m[14] / m[11], m[10] / m[11], -m[14]
    elif kind == "orthographic":
        if far == INFINITY:  # nothing is clipped at the far end, so shaders get the matrix that keeps most digits
            m[10], m[11] = -m[15], -m[15] * (near + 1)
        view.unprojection.key_kind, key_row[2] = PR_KEY_NEGATED, m[15]
        frustum.near_key, frustum.far_key = -near, -fmax(-FLT_MAX, min(far, FLT_MAX))
        frustum.key_z, frustum.key_w = m[15] / m[10], -m[11] / m[10]
    else:
        view.unprojection.key_kind = PR_KEY_GENERAL
        frustum.near_key, frustum.far_key, frustum.key_z, frustum.key_w = 2, 0, -1, 1
        for i in range(4):
            key_row[i] = m[12 + i] - m[8 + i]
    return 0


cdef int turn_view(View* view, tuple turn, double* to_key) except -1:
    """Makes the turn part of the projection, so that shaders and lights have the same view space in all the views."""
    cdef double[12] rows = [0] * 12
    cdef double[16] before
    cdef int i
    for i in range(9):
        rows[i // 3 * 4 + i % 3] = turn[i]
    memcpy(before, to_key, sizeof(before))
    times_affine(before, rows, to_key)
    memcpy(before, view.projection, sizeof(before))
    times_affine(before, rows, view.projection)
    for i in range(3):
        view.unprojection.forward[i] = -(
            rows[8] * view.rotation[i] + rows[9] * view.rotation[4 + i] + rows[10] * view.rotation[8 + i]
        )
    view.unprojection.depth_is_distance = True
    return 0


cdef void crop_view(View* view, const double* centre, double scale, int width, int height) noexcept nogil:
    """Moves the image's centre to these view coordinates, and gives it `scale` pixels for each of its present ones."""
    cdef double[2] scales = [view.frustum.scale_x, view.frustum.scale_y]
    cdef double[2] halves = [width * (PR_SUBPIXELS // 2), -height * (PR_SUBPIXELS // 2)]
    cdef int axis, i
    for axis in range(2):
        for i in range(4):
            view.rows[4 * axis + i] = scale * (view.rows[4 * axis + i] - centre[axis] * view.rows[12 + i])
            view.projection[4 * axis + i] = scale / halves[axis] * (
                scales[axis] * view.projection[4 * axis + i] - centre[axis] * view.projection[12 + i]
            )
        view.frustum.sample_box[axis], view.frustum.sample_box[2 + axis] = -fabs(halves[axis]), fabs(halves[axis])
    view.width, view.height, view.frustum.scale_x, view.frustum.scale_y = width, height, halves[0], halves[1]
    invert(view.rows, view.unprojection.to_world)


cdef class Viewpoint:
    """One view of a camera: its pose as it is now, the view's optics, and the image's size."""

    def __cinit__(self, Node camera not None, optics, int width, int height):
        cdef View* view = &self.data
        cdef double[3] no_shear = [0, 0, 0], no_scale = [1, 1, 1]
        cdef double[12] turn
        cdef double[16] to_key
        cdef PrWorld pose
        cdef tuple projection = optics.projection
        cdef int i
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
            raise ValueError(f"width and height must be from 1 to {MAX_SIDE}, got {width} and {height}")
        view.width, view.height = width, height
        self.optics, self.size = optics, (width, height)
        camera.world(&pose)
        pr_linear_part(pose.orientation, no_shear, no_scale, turn)
        for i in range(9):
            view.rotation[i // 3 * 4 + i % 3] = turn[i % 3 * 4 + i // 3]
        view.rotation[15] = 1
        for i in range(3):
            view.unprojection.eye[i], view.unprojection.forward[i] = pose.m[4 * i + 3], -turn[4 * i + 2]
        for i in range(16):
            view.projection[i] = projection[i]
        set_depth(view, optics.kind, optics.near, optics.far, to_key + 8)
        view.frustum.scale_x, view.frustum.scale_y = width * (PR_SUBPIXELS // 2), -height * (PR_SUBPIXELS // 2)
        for i in range(4):
            to_key[i] = view.projection[i] * view.frustum.scale_x
            to_key[4 + i], to_key[12 + i] = view.projection[4 + i] * view.frustum.scale_y, view.projection[12 + i]
        view.mirrored = view.projection[0] * view.projection[5] < view.projection[1] * view.projection[4]
        if optics.turn is not None:
            turn_view(view, optics.turn, to_key)
        view.pivot_distance = 1e5 / view.frustum.near_key
        if view.unprojection.key_kind != PR_KEY_RECIPROCAL:
            view.pivot_distance = 1e3 / fabs(view.projection[0])
        times_affine(to_key, view.rotation, view.rows)
        invert(view.rows, view.unprojection.to_world)


cdef void eye_relative(const Pass* p, const Item* item, double* out) noexcept nogil:
    """The matrix from the space of the item's clusters to world axes centred on the eye."""
    cdef const double* origin = &p.scene.parts[item.part].mesh.origin[0]
    cdef const double* row
    cdef int i
    memcpy(out, item.m, sizeof(item.m))
    for i in range(3):
        row = item.m + 4 * i
        out[4 * i + 3] = row[3] - p.view.unprojection.eye[i] + (
            row[0] * origin[0] + row[1] * origin[1] + row[2] * origin[2]
        )


cdef inline int depth_mode_of(const Pass* p, const PrShader* shader, int shape) noexcept nogil:
    if p.is_shadow:  # a shadow pass with colour measures the light that blended surfaces let through
        if shape != PR_SHAPE_TRIANGLE or not shader.casts_shadows or shader.alpha_mode == PR_ALPHA_ADD:
            return SKIPPED
        if shader.alpha_mode == PR_ALPHA_BLEND:
            return PR_DEPTH_SORTED
        if p.pattern.color_samples:
            return SKIPPED
    elif p.pattern.color_samples:
        if not shader.depth_test or p.skips_depth_test:
            return SKIPPED if p.peels else PR_DEPTH_OVERLAY
        if shader.alpha_mode >= PR_ALPHA_BLEND:
            return PR_DEPTH_SORTED
        if not shader.depth_write:
            return PR_DEPTH_UNDERLAY
    elif shader.alpha_mode == PR_ALPHA_ADD:
        return SKIPPED
    elif not (shader.depth_write or (p.finds_all_receivers and shader.alpha_mode == PR_ALPHA_BLEND)):
        return SKIPPED
    elif shape == PR_SHAPE_LINE and shader.alpha_mode == PR_ALPHA_BLEND:
        return PR_DEPTH_SORTED  # as with colour, so that they meet surfaces and other lines alike
    if shader.discard < 0:
        return PR_DEPTH_OPAQUE
    return PR_DEPTH_CUTOUT if shader.cutout.program else PR_DEPTH_SORTED


cdef bint find_pivot(const double* model, const double* matrix, Draw* draw) noexcept nogil:
    """For a mesh such as a planet, whose surface is near the eye though its centre is far away.

    Float32 would round each vertex by a share of the centre's distance. Measured from the point of the mesh's box that
    is nearest to the eye, a vertex is rounded by a share of its own distance.
    """
    cdef const PrClusterBounds* box = &draw.part.mesh.whole
    cdef double[9] cofactors
    cdef double determinant = pr_cofactors(model, cofactors), eye, before = 0, after = 0
    cdef int i
    for i in range(3):
        eye = -(cofactors[i] * model[3] + cofactors[3 + i] * model[7] + cofactors[6 + i] * model[11]) / determinant
        draw.pivot[i] = min(max(eye, box.centre[i][0] - box.extent[i][0]), box.centre[i][0] + box.extent[i][0])
    for i in range(4):
        draw.projected_pivot[i] = row_times(matrix + 4 * i, draw.pivot)
    for i in range(3):
        before, after = before + fabs(model[4 * i + 3]), after + fabs(row_times(model + 4 * i, draw.pivot))
    return 64 * after < before and not draw.part.shader.position.program


cdef void place_draw(const Pass* p, int index, Draw* draw) noexcept nogil:
    cdef const Item* item = p.scene.items + index
    cdef double[12] model
    cdef double[16] matrix
    cdef double[9] cofactors
    cdef int i
    eye_relative(p, item, model)
    times_affine(p.view.rows, model, matrix)
    for i in range(16):
        draw.matrix[i] = matrix[i]
    draw.part = p.scene.parts + item.part
    cdef double distance = fabs(model[3]) + fabs(model[7]) + fabs(model[11])
    draw.has_pivot = distance > p.view.pivot_distance and find_pivot(model, matrix, draw)
    cdef const PrShader* shader = draw.part.shader
    if draw.part.mesh.corners == 3:
        draw.shape = PR_SHAPE_WIRE if shader.wireframe else PR_SHAPE_TRIANGLE
    else:
        draw.shape = PR_SHAPE_LINE if draw.part.mesh.corners == 2 else PR_SHAPE_POINT
    draw.half_width = 0 if draw.shape == PR_SHAPE_TRIANGLE else rint(item.size * (PR_SUBPIXELS // 2))
    draw.margin = draw.half_width * (p.lens.stretch if p.lens else 1)
    draw.depth_mode = depth_mode_of(p, shader, draw.shape)
    cdef bint is_mirrored = pr_cofactors(model, cofactors) < 0
    cdef double size = 1e-300
    for i in range(9):
        size += fabs(cofactors[i])
    size = (-3 if is_mirrored else 3) / size  # the cofactors are the inverse transpose times the determinant
    for i in range(9):
        draw.normal_matrix[i] = cofactors[i % 3 * 3 + i // 3] * size
    draw.mirrored = is_mirrored != p.view.mirrored
    if shader.side == PR_SIDE_BOTH or p.is_shadow or p.skips_face_culling or draw.part.mesh.corners != 3:
        draw.kept_winding = 0
    else:
        draw.kept_winding = -1 if (shader.side == PR_SIDE_FRONT) != draw.mirrored else 1


cdef bint find_eye(const Draw* draw, float* eye) noexcept nogil:
    """The point of the clusters' space where X, Y and W are all zero, signed as cull_clusters wants it."""
    cdef double[12] m
    cdef double[9] cofactors
    cdef double[4] point
    cdef double size
    cdef int i
    for i in range(12):
        m[i] = draw.matrix[i + 4 * (i >= 8)]
    point[3] = pr_cofactors(m, cofactors)
    size = fabs(point[3])
    for i in range(3):
        point[i] = -(cofactors[i] * m[3] + cofactors[3 + i] * m[7] + cofactors[6 + i] * m[11])
        size = fmax(size, fabs(point[i]))
    for i in range(4):
        eye[i] = -draw.kept_winding * point[i] / size
    return size > 0 and isfinite(size)


cdef void store_normal_matrix(const double* m, float* out) noexcept nogil:
    """The inverse transpose. Where there is none, the cofactors still give a flattened mesh its normals."""
    cdef double[9] cofactors
    cdef double determinant = pr_cofactors(m, cofactors), largest = 1e-300
    cdef int i
    for i in range(9):
        largest = fmax(largest, fabs(cofactors[i]))
    if not fabs(determinant) > 1e-18 * largest:
        determinant = -largest if determinant < 0 else largest
    for i in range(9):
        out[i] = cofactors[i] / determinant


cdef void fill_builtins(const Pass* p, const Item* item, PrBuiltins* out) noexcept nogil:
    cdef double[12] relative = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
    cdef double[16] view, model_view, mvp
    cdef int i
    for i in range(3):
        relative[4 * i + 3], out.camera_position[i] = -p.view.unprojection.eye[i], p.view.unprojection.eye[i]
    times_affine(p.view.rotation, relative, view)
    for i in range(12):
        relative[i] = item.m[i] + (relative[i] if i % 4 == 3 else 0)
    times_affine(p.view.rotation, relative, model_view)
    times_affine(p.view.projection, model_view, mvp)
    for i in range(16):
        out.model[i] = item.m[i] if i < 12 else i == 15
        out.view[i], out.projection[i] = view[i], p.view.projection[i]
        out.model_view[i], out.mvp[i] = model_view[i], mvp[i]
    store_normal_matrix(model_view, out.normal_matrix)
    store_normal_matrix(item.m, out.world_normal_matrix)
