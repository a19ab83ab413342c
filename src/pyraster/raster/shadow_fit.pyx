# cython: boundscheck=False, wraparound=False
"""Fits shadow maps to what the camera sees, so that they need no tuning at any scale.

A survey, which is a coarse pass from the camera, gives points on the visible surfaces. Each light gets fine maps around
the nearer ones (cascades), and then coarse ones for the rest of what it lights. A point is looked up in the first map
that holds it.
"""

cimport cython
from libc.math cimport INFINITY, ceil, fabs, rint, sqrt, tan
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from pyraster._native.buffer cimport PrBuffer, pr_release, pr_reserve
from pyraster._native.pose cimport PrWorld
from pyraster.raster.casters cimport dot
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.shadow_bounds cimport Bounds, bounds_of_items, enclose, find_ground, no_bounds, span_of
from pyraster.raster.shadow_region cimport Coverage, axes_of, power_of_two_under, snapped_region
from pyraster.raster.state cimport Items

from pyraster.scene.lights import DIRECTIONAL, SPOT

cdef enum:
    CASCADES = 4
    MOST_MAPS = CASCADES + 6  # of one light
    TEXEL_BUDGET = 1 << 26  # for all the lights together: 256 MB, and half as much again with glass
    MAP_COST = 1 << 16  # texels that take about as long to fill as it takes to set up a map and its casters
    LONGEST_JOINED = 4096  # texels
    WIDEST_PENUMBRA = 96  # texels of radius; finer ones would show only where a caster touches the surface
    DEPTH_BINS = 1 << 10  # four for each power of two of a float32

cdef double CASCADE_RATIO = 2.5  # each reaches this many times as far from the camera as the one before
cdef double WORTH_A_MAP = 1.5  # times as fine as the next
cdef double WIDEST_TANGENT = 2  # of one perspective map; past it a cube is sharper
cdef double[9] WORLD_AXES = [1, 0, 0, 0, 1, 0, 0, 0, 1]


cdef struct Point:  # of the survey
    double position[3]
    float depth
    int cascade  # the first that must hold it, or CASCADES for none


cdef struct Survey:
    Point* points
    int count
    double padding  # the share by which a box around the points is widened, for what lies between them


cdef struct Maps:  # of one light, from fine to coarse
    Coverage each[MOST_MAPS]
    int count


cdef inline uint32_t bin_of(float depth) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &depth, 4)
    return bits >> 21 & DEPTH_BINS - 1


cdef void assign_cascades(Survey* survey) noexcept nogil:
    cdef int[DEPTH_BINS] counts
    cdef uint32_t bits = 0
    cdef int i, k, nearer = 0
    cdef float start
    cdef float[CASCADES] ends
    memset(counts, 0, sizeof(counts))
    for i in range(survey.count):
        counts[bin_of(survey.points[i].depth)] += 1
    while bits < DEPTH_BINS - 1 and nearer + counts[bits] <= survey.count // 50:  # a sliver at the lens sets no scale
        nearer, bits = nearer + counts[bits], bits + 1
    bits = bits << 21 | 1 << 20
    memcpy(&start, &bits, 4)
    for k in range(CASCADES):
        start *= CASCADE_RATIO
        ends[k] = start
    for i in range(survey.count):
        survey.points[i].cascade = 0
        for k in range(CASCADES):
            survey.points[i].cascade += survey.points[i].depth > ends[k]


cdef inline void merge(Bounds* bounds, const Bounds* other) noexcept nogil:
    if other.low[0] <= other.high[0]:
        enclose(bounds, other.low)
        enclose(bounds, other.high)


cdef inline void pad(Bounds* bounds, double share) noexcept nogil:
    widen(bounds, span_of(bounds) * share)


cdef inline void widen(Bounds* bounds, double margin) noexcept nogil:
    cdef int i
    for i in range(2):
        bounds.low[i], bounds.high[i] = bounds.low[i] - margin, bounds.high[i] + margin


cdef inline bint cut_to(Bounds* bounds, const Bounds* limits) noexcept nogil:
    """Across the view. Returns whether any of it is left."""
    cdef int i
    for i in range(2):
        bounds.low[i], bounds.high[i] = max(bounds.low[i], limits.low[i]), min(bounds.high[i], limits.high[i])
    return bounds.low[0] <= bounds.high[0] and bounds.low[1] <= bounds.high[1]


cdef inline double area_of(const Bounds* bounds) noexcept nogil:
    return (bounds.high[0] - bounds.low[0]) * (bounds.high[1] - bounds.low[1])


cdef inline double texels_of(const Coverage* coverage) noexcept nogil:
    return area_of(&coverage.bounds) / (coverage.texel * coverage.texel)


cdef double thin_out(Maps* maps, double next_texel) noexcept nogil:
    """Drops the maps that are hardly finer than the next. Returns the finest texel that was left to `next_texel`'s."""
    cdef double finest_dropped = INFINITY
    cdef int i, k, count = maps.count
    for i in range(count - 1, -1, -1):
        if 0 < WORTH_A_MAP * maps.each[i].texel < next_texel:
            next_texel = maps.each[i].texel
            continue
        if i == maps.count - 1:
            finest_dropped = maps.each[i].texel or finest_dropped
        maps.count -= 1
        for k in range(i, maps.count):
            maps.each[k] = maps.each[k + 1]
    return finest_dropped


cdef void end_with(Maps* maps, Coverage wide, int side) noexcept nogil:
    """Adds the map that holds all shadows. It is no finer than the cascades that it replaces."""
    wide.texel = span_of(&wide.bounds) / side
    cdef double finest_dropped = thin_out(maps, wide.texel)
    if finest_dropped < INFINITY:
        wide.texel = max(wide.texel, finest_dropped)
    elif maps.count:  # little that is seen is left for it
        wide.texel *= 2
    maps.each[maps.count] = wide
    maps.count += 1


cdef void join_cascades(Maps* maps) noexcept nogil:
    """The last map holds all shadows. It takes the place of finer ones, at their texel, wherever that costs less."""
    cdef Coverage wide = maps.each[maps.count - 1]
    cdef double texel, cost = texels_of(&wide)
    cdef int i
    for i in range(maps.count - 2, -1, -1):
        texel, cost = maps.each[i].texel, cost + texels_of(maps.each + i) + MAP_COST
        if area_of(&wide.bounds) < 1.25 * cost * texel * texel and span_of(&wide.bounds) < LONGEST_JOINED * texel:
            wide.texel = texel
            maps.each[i], maps.count = wide, i + 1


cdef inline double rounded_up(double length) noexcept nogil:
    """In steps, so that a soft light's maps stay put as the camera moves."""
    cdef double step = power_of_two_under(length) / 2
    return ceil(length / step) * step if length > 0 else 0


cdef void soften(Maps* maps, double softness, double margin) noexcept nogil:
    """Gives each map a margin for the widest penumbra, and texels that keep it no larger than it was."""
    cdef Coverage* each
    cdef int i
    for i in range(maps.count if margin > 0 else 0):
        each = maps.each + i
        each.softness, each.margin = softness, margin
        each.texel = max(each.texel * (1 + 2 * margin / span_of(&each.bounds)), margin / WIDEST_PENUMBRA)
        widen(&each.bounds, margin)


cdef double longest_shadow(const Bounds* casters, const double* axes, const Survey* survey) noexcept nogil:
    """Along a sun's rays, from the first caster to the last surface that is seen behind any."""
    cdef double x, y, lowest = casters.low[2]
    cdef int i
    for i in range(survey.count):
        x, y = dot(axes, survey.points[i].position), dot(axes + 3, survey.points[i].position)
        if casters.low[0] <= x <= casters.high[0] and casters.low[1] <= y <= casters.high[1]:
            lowest = min(dot(axes + 6, survey.points[i].position), lowest)
    return casters.high[2] - lowest


cdef void fit_sun(
    const Items* scene, int ground, PrWorld* light, double softness, Survey* survey, int side, Maps* maps,
) noexcept nogil:
    cdef Bounds[CASCADES + 1] rings
    cdef Coverage coverage
    cdef double[9] axes
    cdef double[3] point
    cdef int i, k
    axes_of(light.orientation, axes)
    assign_cascades(survey)
    for k in range(CASCADES + 1):
        rings[k] = no_bounds()
    for i in range(survey.count):
        for k in range(3):
            point[k] = dot(axes + 3 * k, survey.points[i].position)
        enclose(rings + survey.points[i].cascade, point)
    cdef Bounds seen = no_bounds(), whole = bounds_of_items(scene, axes, -1)
    for k in range(CASCADES + 1):  # a vertex shader may move a surface out of its box
        merge(&whole, rings + k)
    cdef Bounds shadowed = whole if ground < 0 else bounds_of_items(scene, axes, ground)
    cdef double level = (rings[0].low[2] + rings[0].high[2]) / 2 if survey.count else whole.high[2]
    if not shadowed.low[0] <= shadowed.high[0]:
        return
    cdef double penumbra = 0
    if softness:
        penumbra = rounded_up(min(softness * longest_shadow(&shadowed, axes, survey), 4 * span_of(&shadowed)))
        widen(&shadowed, penumbra)

    memset(&coverage, 0, sizeof(coverage))
    coverage.rotation, coverage.follows_camera = light.orientation, True
    for k in range(CASCADES if survey.count else 0):
        merge(&seen, rings + k)
        coverage.bounds = seen
        pad(&coverage.bounds, survey.padding)
        cut_to(&coverage.bounds, &whole)
        coverage.texel, coverage.bounds.high[2] = span_of(&coverage.bounds) / side, level
        if not coverage.texel or not cut_to(&coverage.bounds, &shadowed):
            continue
        maps.each[maps.count] = coverage
        maps.count += 1
    coverage.bounds, coverage.bounds.high[2] = shadowed, level
    end_with(maps, coverage, side)
    join_cascades(maps)
    soften(maps, softness, penumbra)


cdef void turn_toward(const double* direction, double* rotation) noexcept nogil:
    """The shortest turn that takes -Z to a direction; for those that are behind, after a half turn about Y."""
    cdef double x = direction[0], y = direction[1], z = direction[2], length = sqrt(dot(direction, direction))
    cdef int i
    if z <= 0:
        rotation[0], rotation[1], rotation[2], rotation[3] = y, -x, 0, length - z
    else:
        rotation[0], rotation[1], rotation[2], rotation[3] = 0, length + z, -y, -x
    length = sqrt(dot(rotation, rotation) + rotation[3] * rotation[3])
    for i in range(4):
        rotation[i] = rotation[i] / length + 0.0  # never -0, which would compare as different


cdef inline double tangents_of(const double* axes, const double* offset, double* out) noexcept nogil:
    """Returns the larger one's size, which is infinite for what is not in front."""
    cdef double depth = -dot(axes + 6, offset)
    out[0], out[1], out[2] = dot(axes, offset) / depth, dot(axes + 3, offset) / depth, 0
    return max(fabs(out[0]), fabs(out[1])) if depth > 0 else INFINITY


cdef inline double reach_of(const double* offset) noexcept nogil:
    return max(fabs(offset[0]), fabs(offset[1]), fabs(offset[2]))


cdef bint fit_cone(const Survey* offsets, int cascade, Coverage* coverage) noexcept nogil:
    """One perspective map for the points up to a cascade, if they lie in a narrow enough cone from the light."""
    cdef Bounds directions = no_bounds()
    cdef double[3] point
    cdef double[9] axes
    cdef double inverse, width = 1e-9
    cdef int i, k
    for i in range(offsets.count):
        if offsets.points[i].cascade <= cascade:
            inverse = 1 / sqrt(dot(offsets.points[i].position, offsets.points[i].position))
            for k in range(3):
                point[k] = offsets.points[i].position[k] * inverse
            enclose(&directions, point)
    for k in range(3):
        point[k], width = directions.low[k] + directions.high[k], max(directions.high[k] - directions.low[k], width)
    if not reach_of(point) > 0.1:
        return False
    cdef double step = min(power_of_two_under(width), 0.125)
    for k in range(3):
        point[k] = rint(point[k] / step) * step
    turn_toward(point, coverage.rotation)
    axes_of(coverage.rotation, axes)
    coverage.bounds = no_bounds()
    for i in range(offsets.count):
        if offsets.points[i].cascade <= cascade:
            if not tangents_of(axes, offsets.points[i].position, point) < WIDEST_TANGENT:
                return False
            enclose(&coverage.bounds, point)
    pad(&coverage.bounds, offsets.padding)
    return True


cdef inline void make_square(Coverage* coverage, double tangent) noexcept nogil:
    coverage.bounds.low[0] = coverage.bounds.low[1] = -tangent
    coverage.bounds.high[0] = coverage.bounds.high[1] = tangent
    coverage.follows_camera = False


cdef bint is_held(const Maps* maps, const double* axes, const double* offset) noexcept nogil:
    cdef double[3] at
    cdef const Bounds* box
    cdef int i
    for i in range(maps.count):
        box = &maps.each[i].bounds
        if tangents_of(axes + 9 * i, offset, at) < INFINITY:
            if box.low[0] <= at[0] <= box.high[0] and box.low[1] <= at[1] <= box.high[1]:
                return True
    return False


cdef void end_with_cube(Maps* maps, Coverage face, const Survey* offsets, int side) noexcept nogil:
    """Face 2i looks along axis i, and face 2i + 1 against it. Those that the survey leaves nothing for are coarse."""
    cdef double[9 * CASCADES] axes
    cdef double[3] direction
    cdef const double* offset
    cdef unsigned seen = 0
    cdef int i, k
    thin_out(maps, 2 * WORTH_A_MAP / side)
    for i in range(maps.count):
        axes_of(maps.each[i].rotation, axes + 9 * i)
    for i in range(offsets.count):
        offset = offsets.points[i].position
        for k in range(0 if is_held(maps, axes, offset) else 3):
            seen |= (1.1 * fabs(offset[k]) >= reach_of(offset)) << 2 * k + (offset[k] < 0)
    make_square(&face, 1)
    for i in range(6):
        for k in range(3):
            direction[k] = (k == i // 2) * (-1 if i % 2 else 1)
        turn_toward(direction, face.rotation)
        face.texel = (2.0 if seen >> i & 1 else 8.0) / side
        maps.each[maps.count] = face
        maps.count += 1


cdef void fit_lamp(
    const Bounds* shadowed, PrWorld* light, double reach, double opening, double softness, const Survey* survey,
    Point* scratch, int side, Maps* maps,
) noexcept nogil:
    """For a point or spot light. `opening` is the tangent of its cone."""
    cdef Point[8] corners
    cdef Survey box = Survey(&corners[0], 8, 1.0 / 32), lit = Survey(scratch, 0, survey.padding)
    cdef Coverage coverage, wide
    cdef double[9] axes
    cdef double[3] tangents
    cdef double farthest = 0, nearest = INFINITY
    cdef int i, k
    memset(&coverage, 0, sizeof(coverage))
    for k in range(3):
        coverage.position[k] = light.m[4 * k + 3]
        for i in range(8):
            corners[i].position[k] = (shadowed.high[k] if i >> k & 1 else shadowed.low[k]) - coverage.position[k]
            corners[i].cascade, farthest = 0, max(fabs(corners[i].position[k]), farthest)
    if not 0 < farthest < 1e30:
        return
    axes_of(light.orientation, axes)
    for i in range(survey.count):
        scratch[lit.count] = survey.points[i]
        for k in range(3):
            scratch[lit.count].position[k] -= coverage.position[k]
        nearest = min(reach_of(scratch[lit.count].position), nearest)
        lit.count += reach_of(scratch[lit.count].position) < reach and (
            opening >= WIDEST_TANGENT or tangents_of(axes, scratch[lit.count].position, tangents) <= opening
        )
    coverage.distance, coverage.follows_camera = nearest if 0 < nearest < INFINITY else farthest, True

    cdef double to_casters = coverage.distance / 4  # where the light is among them
    for k in range(3):
        to_casters = max(corners[0].position[k], -corners[7].position[k], to_casters)
    cdef double penumbra = rounded_up(min(softness / to_casters, 1))  # as a tangent

    wide = coverage
    cdef bint has_wide = fit_cone(&box, 0, &wide)
    widen(&wide.bounds, penumbra)
    if opening < WIDEST_TANGENT and not (has_wide and span_of(&wide.bounds) <= 2 * opening):
        wide.rotation, has_wide = light.orientation, True
        make_square(&wide, opening)
    assign_cascades(&lit)
    for k in range(CASCADES):
        if fit_cone(&lit, k, &coverage):
            coverage.texel = span_of(&coverage.bounds) / side
            maps.each[maps.count] = coverage
            maps.count += 1
        elif has_wide:  # the wide map has all that is left
            coverage.texel = span_of(&wide.bounds) / side
            maps.each[maps.count] = coverage
            maps.count += 1
            break
    if has_wide:
        end_with(maps, wide, side)
    else:
        end_with_cube(maps, coverage, &lit, side)
    soften(maps, softness, penumbra)


@cython.final
cdef class Fit:
    """`depths` and `positions` are the survey's. `side` is the texels across all that a cascade's points span."""

    cdef PrBuffer points, lights
    cdef int light_count
    cdef double coarser  # how much the texels must grow to keep to the budget

    def __cinit__(
        self, DrawList scene not None, const float[:, ::1] depths not None, const double[:, :, ::1] positions not None,
        bint has_perspective, int side,
    ):
        cdef Py_ssize_t row, column, rows = depths.shape[0], columns = depths.shape[1]
        if (positions.shape[0], positions.shape[1], positions.shape[2]) != (rows, columns, 3):
            raise ValueError("a survey needs a position for each depth")
        cdef Point* points = <Point*>pr_reserve(&self.points, 2 * rows * columns * sizeof(Point))
        cdef Survey survey = Survey(points, 0, max(1.0 / 32, 1.5 / max(rows, columns, 1)))
        if not points or not pr_reserve(&self.lights, len(scene.emissions) * sizeof(Maps)):
            raise MemoryError("no memory to fit the shadow maps")
        for row in range(rows):
            for column in range(columns):
                memcpy(points[survey.count].position, &positions[row, column, 0], 3 * sizeof(double))
                points[survey.count].depth = depths[row, column] if has_perspective else 1
                survey.count += depths[row, column] != 0 and reach_of(points[survey.count].position) < 1e100
        self.fit_lights(scene, &survey, side)

    def __dealloc__(self):
        pr_release(&self.points)
        pr_release(&self.lights)

    cdef int fit_lights(self, DrawList scene, Survey* survey, int side) except -1:
        cdef int i, ground = find_ground(&scene.data, scene.camera.pose.position)
        cdef Bounds shadowed = bounds_of_items(&scene.data, WORLD_AXES, ground)
        cdef PrWorld* pose
        cdef Maps* maps
        cdef double texels = 0
        for emission in scene.emissions:
            pose, maps = <PrWorld*>scene.light_poses.data + self.light_count, <Maps*>self.lights.data + self.light_count
            maps.count, self.light_count = 0, self.light_count + 1
            if not (emission.shadows and emission.intensity):
                continue
            if emission.kind == DIRECTIONAL:
                fit_sun(&scene.data, ground, pose, tan(emission.softness), survey, side, maps)
            else:
                opening = tan(emission.outer_angle) if emission.kind == SPOT else INFINITY
                scratch = survey.points + survey.count
                fit_lamp(&shadowed, pose, emission.range, opening, emission.softness, survey, scratch, side, maps)
            for i in range(maps.count):
                if 1e-33 < maps.each[i].texel < 1e27:
                    texels += texels_of(maps.each + i)
        self.coarser = sqrt(max(texels / <double>TEXEL_BUDGET, 1))
        return 0

    def regions(self, double coarser):
        """A list for each of the scene's lights, with texels this many times as large as were fitted."""
        cdef Maps* maps
        cdef int light, i
        cdef list lights = []
        for light in range(self.light_count):
            maps, regions = <Maps*>self.lights.data + light, []
            for i in range(maps.count):
                region = snapped_region(&maps.each[i], self.coarser * coarser)
                if region is not None:
                    regions.append(region)
            lights.append(regions)
        return lights
