"""A frame's lights as the shaders read them (csrc/shade/lighting.h)."""

from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, cos, fmax, sin, sqrt
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_KEY_NEGATED
from pyraster._native.lighting cimport (
    PR_LIGHT_BLOCK, PR_LIGHT_DIRECTIONAL, PR_LIGHT_SPOT, PR_MAX_SOFT_TAPS, PrLight, PrLightBounds, PrShadowMap,
)
from pyraster._native.pose cimport PrWorld, pr_linear_part
from pyraster.materials.environment_map cimport EnvironmentMap
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.occlusion cimport Occlusion
from pyraster.raster.shadow_map cimport ShadowMap
from pyraster.raster.state cimport View
from pyraster.raster.viewpoint cimport Viewpoint

from pyraster.materials import studio

cdef enum:  # the fields of an Emission
    KIND, COLOR, INTENSITY, SHADOWS, RANGE, INNER_ANGLE, OUTER_ANGLE, SOFTNESS, IS_AMBIENT, HAS_SHARP_HIGHLIGHT
    FOLLOWS_SCALE, EMISSION_FIELDS

cdef enum:
    ENVIRONMENT_TAPS = 40  # for its suns, whose penumbras are narrow or faint

cdef float[2 * PR_MAX_SOFT_TAPS] tap_places


cdef void place_taps() noexcept:
    """Each turns by the golden angle from the last (Vogel 1979, "A better way to construct the sunflower head")."""
    cdef double x = 1, y = 0, radius
    cdef int i
    for i in range(PR_MAX_SOFT_TAPS):
        radius = sqrt((i + 0.5) / PR_MAX_SOFT_TAPS)
        tap_places[2 * i], tap_places[2 * i + 1] = radius * x, radius * y
        x, y = -0.73736887808 * x - 0.67549029426 * y, 0.67549029426 * x - 0.73736887808 * y


place_taps()


cdef inline double number_at(emission, int field) except? -1:
    return <object>PyTuple_GET_ITEM(emission, field)


cdef int place_light(
    PrLight* light, PrLightBounds* bounds, int slot, emission, const PrWorld* pose, const View* view,
) except -1:
    """Returns whether a range or a cone limits the light. It reads the tuple in place, which runs no Python."""
    cdef double[3] no_shear = [0, 0, 0], no_scale = [1, 1, 1]
    cdef double[12] turn
    cdef double outer, scale
    cdef int i
    if not isinstance(emission, tuple) or PyTuple_GET_SIZE(emission) != EMISSION_FIELDS:
        raise TypeError("a light's settings must be an Emission")
    color = <object>PyTuple_GET_ITEM(emission, COLOR)
    cdef double intensity = number_at(emission, INTENSITY), reach = number_at(emission, RANGE), part
    light.kind, light.inverse_range = <object>PyTuple_GET_ITEM(emission, KIND), 1 / reach
    light.is_ambient = <object>PyTuple_GET_ITEM(emission, IS_AMBIENT)
    if not <object>PyTuple_GET_ITEM(emission, HAS_SHARP_HIGHLIGHT):
        part = number_at(emission, SOFTNESS)
        light.radius = sin(part) if light.kind == PR_LIGHT_DIRECTIONAL else part
    pr_linear_part(pose.orientation, no_shear, no_scale, turn)
    for i in range(3):
        part = <double>color[i] * intensity
        light.color[i] = part if part < FLT_MAX else FLT_MAX  # finite, so that it adds 0 where none of it falls
        light.backward[i], light.position[i] = turn[4 * i + 2], pose.m[4 * i + 3] - view.unprojection.eye[i]
    if light.kind == PR_LIGHT_DIRECTIONAL:
        bounds.squared_range[slot] = INFINITY
        return False
    bounds.squared_range[slot] = reach * reach * 1.001
    for i in range(3):
        bounds.position[i][slot] = light.position[i]
    if light.kind != PR_LIGHT_SPOT:
        return reach < INFINITY
    outer = number_at(emission, OUTER_ANGLE)
    scale = 1 / fmax(cos(number_at(emission, INNER_ANGLE)) - cos(outer), 0.001)  # as KHR_lights_punctual has it
    light.cone_scale, light.cone_offset = scale, -cos(outer) * scale
    bounds.cosine[slot], bounds.sine[slot], bounds.has_cones = cos(outer), sin(outer), True
    for i in range(3):
        bounds.backward[i][slot] = light.backward[i]
    return True


cdef void place_key_light(PrLight* light, const View* view, const double* direction, const double* color) noexcept:
    cdef const double* m = &view.rotation[0]
    cdef int i
    light.kind = PR_LIGHT_DIRECTIONAL
    for i in range(3):
        light.color[i] = color[i]
        light.backward[i] = m[i] * direction[0] + m[4 + i] * direction[1] + m[8 + i] * direction[2]


cdef void place_map(PrShadowMap* target, ShadowMap shadow_map, const View* view) noexcept:
    """The map's own matrix measures from its origin, and shaders measure from the camera."""
    cdef const double* row
    cdef int i
    target[0] = shadow_map.data
    for i in range(12):
        row = shadow_map.matrix + i // 4 * 4
        target.matrix[i] = row[i % 4] if i % 4 < 3 else (
            row[0] * (view.unprojection.eye[0] - shadow_map.origin[0])
            + row[1] * (view.unprojection.eye[1] - shadow_map.origin[1])
            + row[2] * (view.unprojection.eye[2] - shadow_map.origin[2]) + row[3]
        )


cdef class Lighting:
    """With no light, `ambient` or `environment`, this is the studio. `shadows` has a list of maps for each light."""

    def __cinit__(
        self, DrawList scene not None, Viewpoint viewpoint not None, ambient, environment, list shadows=None,
        Occlusion occlusion=None, bint ignores_lights=False,
    ):
        cdef const View* view = &viewpoint.data
        cdef bint is_studio = not scene.has_light and ambient is None and environment is None
        cdef int i, own_count = 0 if ignores_lights else len(scene.emissions), count = own_count + is_studio, used = 0
        cdef int map_count = 0 if shadows is None else sum(map(len, shadows))
        cdef PrLight* lights = <PrLight*>pr_reserve(&self.lights, count * sizeof(PrLight))
        cdef PrShadowMap* maps = <PrShadowMap*>pr_reserve(&self.maps, map_count * sizeof(PrShadowMap))
        cdef int blocks = (count + PR_LIGHT_BLOCK - 1) // PR_LIGHT_BLOCK
        cdef PrLightBounds* bounds = <PrLightBounds*>pr_reserve(&self.bounds, blocks * sizeof(PrLightBounds))
        cdef double[3] direction, color
        cdef EnvironmentMap environment_map = None
        if not lights or not maps or not bounds:
            raise MemoryError("no memory for the scene's lights")
        memset(lights, 0, count * sizeof(PrLight))
        memset(bounds, 0, blocks * sizeof(PrLightBounds))
        for i in range(count, blocks * PR_LIGHT_BLOCK):
            bounds[blocks - 1].squared_range[i % PR_LIGHT_BLOCK] = -1
        for i in range(own_count):
            pose = <PrWorld*>scene.light_poses.data + i
            if place_light(
                lights + i, bounds + i // PR_LIGHT_BLOCK, i % PR_LIGHT_BLOCK, scene.emissions[i], pose, view,
            ):
                self.data.bounds = bounds
            lights[i].maps = maps + used
            for shadow_map in shadows[i] if shadows else ():
                place_map(maps + used, <ShadowMap?>shadow_map, view)
                is_own = not (lights[i].is_ambient or scene.emissions[i].has_sharp_highlight)
                maps[used].taps, maps[used].tap_places = PR_MAX_SOFT_TAPS if is_own else ENVIRONMENT_TAPS, tap_places
                lights[i].map_count, used = lights[i].map_count + 1, used + 1
        self.data.lights, self.data.light_count = lights, count
        if ambient is not None:
            self.data.ambient = ambient
        self.data.eye[3] = view.unprojection.key_kind != PR_KEY_NEGATED
        for i in range(3):
            self.data.eye[i] = 0 if self.data.eye[3] else -view.unprojection.forward[i]

        if is_studio:
            direction, color, environment_map = studio.KEY_DIRECTION, studio.KEY_COLOR, studio.studio().map
            place_key_light(lights, view, direction, color)
        elif environment is not None:
            environment_map, self.shows_environment = environment.filtered.map, environment.is_background
        if environment_map is not None:
            self.environment, self.data.environment = environment_map.data, &self.environment
            self.environment.intensity = 1 if is_studio else environment.intensity
            if is_studio:
                for i in range(9):
                    self.environment.rotation[i] = view.rotation[i // 3 * 4 + i % 3]
            else:
                self.environment.rotation = environment.from_world
            self.data.occlusion = NULL if occlusion is None else &occlusion.data
        self.owners = environment_map, shadows, occlusion

    def __dealloc__(self):
        pr_release(&self.lights)
        pr_release(&self.bounds)
        pr_release(&self.maps)
