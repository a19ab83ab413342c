"""The vertex stage: projects a cluster's vertices to the screen, by the draw's matrix or by a user's shader.

Takes a cluster, mostly from rasterize.pyx. Leaves its screen positions and depth keys in `worker.vertices` for
csrc/raster/triangle_setup.c, and marks those that clip.pyx must deal with.

Nothing is kept between uses. Projecting a cluster again costs less than fetching it from memory.
"""

from pyraster._native.shader cimport PR_PACKET, PrBinding, PrShader
from pyraster.raster.state cimport Part
from pyraster.raster.viewpoint cimport fill_builtins


cdef float* bind(const Pass* p, BoundStage* bound, const PrStage* stage, const Draw* draw, int index) noexcept nogil:
    """Makes the registers ready for a stage of draw number `index`, unless they are."""
    if bound.stage != stage or (stage.uses_draw and bound.draw != index):
        if stage.uses_draw or bound.draw < 0:
            fill_builtins(p, p.scene.items + index, &bound.builtins)
        bound.stage, bound.draw = stage, index
        bound.binding = PrBinding(draw.part.shader, &bound.builtins, p.lighting, NULL)
        if draw.part.shader.glass >= 0 and draw.part.shader.depth_test:  # any other surface is never peeled off
            bound.binding.backdrop = p.backdrop
        p.kernels.bind_stage(stage, &bound.binding, <float*>bound.registers.data)
    return <float*>bound.registers.data


cdef float* run_vertex_shader(
    const Pass* p, Worker* worker, const PrStage* stage, const Draw* draw, int index, const PrCluster* cluster,
) noexcept nogil:
    cdef const Part* part = draw.part
    cdef const PrShader* shader = part.shader
    cdef float* registers = bind(p, &worker.vertex, stage, draw, index)
    cdef float* first
    cdef int i
    for i in range(shader.attribute_count):
        if stage == &shader.position and not shader.position_inputs >> i & 1:
            continue
        first = registers + shader.attribute_registers[i] * PR_PACKET
        if i == part.position_input:
            p.kernels.load_positions(cluster, part.mesh.origin, shader.attribute_widths[i], first)
        else:
            p.kernels.load_attribute(
                cluster, part.inputs[i].values, part.inputs[i].width, i == part.color_input,
                shader.attribute_widths[i], first,
            )
    p.kernels.run_stage(stage, &worker.vertex.binding, registers, cluster.vertex_count)
    return registers


cdef bint project_outputs(const Pass* p, Worker* worker, const float* clip, const PrCluster* cluster) noexcept nogil:
    return p.kernels.project_shaded(
        clip, cluster.vertex_count, &p.view.frustum, worker.tile.centre, worker.homogeneous, worker.vertices,
        worker.tile_xy,
    )


cdef bint project_from_pivot(const Pass* p, Worker* worker, const Draw* draw, const PrCluster* cluster) noexcept nogil:
    cdef float[3 * PR_PACKET] positions
    cdef float[16] matrix
    cdef PrCluster moved = cluster[0]
    cdef int i
    for i in range((cluster.vertex_count + 7) // 8 * 24):
        positions[i] = cluster.positions[i] - draw.pivot[i // 8 % 3]
    for i in range(16):
        matrix[i] = draw.projected_pivot[i // 4] if i % 4 == 3 else draw.matrix[i]
    moved.positions = positions
    return p.kernels.project_vertices(
        &moved, matrix, p.view.frustum.near_key, worker.tile.centre, worker.vertices, worker.tile_xy,
    )


cdef bint project(const Pass* p, Worker* worker, const Draw* draw, int index, const PrCluster* cluster) noexcept nogil:
    """Fills `worker.vertices`, and returns whether any must be clipped."""
    cdef const PrStage* stage = &draw.part.shader.position
    if draw.has_pivot:
        return project_from_pivot(p, worker, draw, cluster)
    if not stage.program:
        return p.kernels.project_vertices(
            cluster, draw.matrix, p.view.frustum.near_key, worker.tile.centre, worker.vertices, worker.tile_xy,
        )
    cdef float* registers = run_vertex_shader(p, worker, stage, draw, index, cluster)
    return project_outputs(p, worker, registers + stage.output * PR_PACKET, cluster)


cdef void homogeneous_of(
    const Worker* worker, const Draw* draw, const PrCluster* cluster, int vertex, double* out,
) noexcept nogil:
    """X, Y, K and W of a vertex of the cluster that was projected last."""
    cdef const float* position = cluster.positions + vertex // 8 * 24 + vertex % 8
    cdef const float* row
    cdef int i, axis
    if draw.part.shader.position.program:
        for i in range(4):
            out[i] = worker.homogeneous[i * PR_PACKET + vertex]
    elif draw.has_pivot:
        for i in range(4):
            out[i] = draw.projected_pivot[i]
            for axis in range(3):
                out[i] += draw.matrix[4 * i + axis] * (<double>position[8 * axis] - draw.pivot[axis])
    else:
        for i in range(4):
            row = draw.matrix + 4 * i
            out[i] = <double>row[0] * position[0] + <double>row[1] * position[8] + <double>row[2] * position[16]
            out[i] += row[3]


cdef void find_corner_source(
    const Worker* worker, const Draw* draw, const PrCluster* cluster, PrCornerSource* out,
) noexcept nogil:
    """The X, Y and W of `homogeneous_of`, as a description from which a kernel works out many at once."""
    cdef bint is_shaded = draw.part.shader.position.program != NULL
    cdef const float* shaded = worker.homogeneous
    cdef int i, axis, row
    out.floats_an_eight, out.corners = 8 if is_shaded else 24, draw.part.mesh.corners
    out.is_mirrored = draw.mirrored != 0
    for i in range(3):
        row = 3 if i == 2 else i
        if is_shaded:
            out.values[i], out.pivot[i] = shaded + row * PR_PACKET, 0
            for axis in range(4):
                out.matrix[i][axis] = axis == i
        else:
            out.values[i], out.pivot[i] = cluster.positions + 8 * i, draw.pivot[i] if draw.has_pivot else 0
            for axis in range(4):
                out.matrix[i][axis] = draw.matrix[4 * row + axis]
            if draw.has_pivot:
                out.matrix[i][3] = draw.projected_pivot[row]
