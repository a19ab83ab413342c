"""A frame's lights as the shaders read them (csrc/shade/lighting.h)."""

from libc.math cimport cos, fmax
from libc.stdint cimport uint32_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_KEY_NEGATED
from pyraster._native.lighting cimport PR_LIGHT_DIRECTIONAL, PrLight, PrShadowMap
from pyraster._native.pose cimport PrWorld, pr_linear_part
from pyraster.materials.environment_map cimport EnvironmentMap
from pyraster.raster.draw_list cimport DrawList
from pyraster.raster.state cimport View
from pyraster.raster.viewpoint cimport Viewpoint

from pyraster.materials import studio


cdef int place_light(PrLight* light, emission, const PrWorld* pose, const View* view) except -1:
    cdef double[3] no_shear = [0, 0, 0], no_scale = [1, 1, 1]
    cdef double[12] turn
    cdef double intensity, reach, inner, outer
    cdef int i
    light.kind, color, intensity, _, reach, inner, outer = emission
    pr_linear_part(pose.orientation, no_shear, no_scale, turn)
    for i in range(3):
        light.color[i], light.backward[i] = <double>color[i] * intensity, turn[4 * i + 2]
        light.position[i] = pose.m[4 * i + 3] - view.unprojection.eye[i]
    light.inverse_range = 1 / reach
    cdef double scale = 1 / fmax(cos(inner) - cos(outer), 0.001)  # as KHR_lights_punctual has it
    light.cone_scale, light.cone_offset = scale, -cos(outer) * scale
    return 0


cdef void place_key_light(PrLight* light, const View* view, const double* direction, const double* color) noexcept:
    cdef const double* m = &view.rotation[0]
    cdef int i
    light.kind = PR_LIGHT_DIRECTIONAL
    for i in range(3):
        light.color[i] = color[i]
        light.backward[i] = m[i] * direction[0] + m[4 + i] * direction[1] + m[8 + i] * direction[2]


cdef int place_map(PrShadowMap* target, shadow_map) except -1:
    cdef const float[:, ::1] depths = shadow_map.depths
    if depths.shape[0] < 8 or depths.shape[1] < 8:
        raise ValueError("a shadow map must be at least 8 texels across")
    target.matrix, target.texel = shadow_map.matrix, shadow_map.texel
    target.right, target.down = shadow_map.right, shadow_map.down
    target.height, target.width, target.depths = depths.shape[0], depths.shape[1], &depths[0, 0]
    cdef const unsigned char[:, :, ::1] glass = shadow_map.glass
    if glass is not None and (glass.shape[0], glass.shape[1], glass.shape[2]) != (target.height, target.width, 4):
        raise ValueError("a shadow map's glass must be RGBA of the same size")
    target.glass = NULL
    if glass is not None:
        target.glass = <const uint32_t*>&glass[0, 0, 0]
    return 0


cdef class Lighting:
    """With no light, `ambient` or `environment`, this is the studio. `shadows` has a list of maps for each light."""

    def __cinit__(self, DrawList scene not None, Viewpoint viewpoint not None, ambient, environment, list shadows=None):
        cdef const View* view = &viewpoint.data
        cdef bint is_studio = not scene.has_light and ambient is None and environment is None
        cdef int i, count = len(scene.emissions) + is_studio, used = 0
        cdef int map_count = 0 if shadows is None else sum(map(len, shadows))
        cdef PrLight* lights = <PrLight*>pr_reserve(&self.lights, count * sizeof(PrLight))
        cdef PrShadowMap* maps = <PrShadowMap*>pr_reserve(&self.maps, map_count * sizeof(PrShadowMap))
        cdef double[3] direction, color
        cdef EnvironmentMap environment_map = None
        if not lights or not maps:
            raise MemoryError("no memory for the scene's lights")
        memset(lights, 0, count * sizeof(PrLight))
        for i in range(len(scene.emissions)):
            place_light(lights + i, scene.emissions[i], <PrWorld*>scene.light_poses.data + i, view)
            lights[i].maps = maps + used
            for shadow_map in shadows[i] if shadows else ():
                place_map(maps + used, shadow_map)
                lights[i].map_count, used = lights[i].map_count + 1, used + 1
        self.data.lights, self.data.light_count = lights, count
        if ambient is not None:
            self.data.ambient = ambient
        self.data.eye[3] = view.unprojection.key_kind != PR_KEY_NEGATED
        for i in range(3):
            self.data.eye[i] = 0 if self.data.eye[3] else -view.unprojection.forward[i]

        if is_studio:
            direction, color, environment_map = studio.KEY_DIRECTION, studio.KEY_COLOR, studio.studio()
            place_key_light(lights, view, direction, color)
        elif environment is not None:
            environment_map, self.shows_environment = environment.map, environment.is_background
        if environment_map is not None:
            self.environment, self.data.environment = environment_map.data, &self.environment
            self.environment.intensity = 1 if is_studio else environment.intensity
            if is_studio:
                for i in range(9):
                    self.environment.rotation[i] = view.rotation[i // 3 * 4 + i % 3]
            else:
                self.environment.rotation = environment.from_world
        self.owners = environment_map, shadows

    def __dealloc__(self):
        pr_release(&self.lights)
        pr_release(&self.maps)
