"""An environment as the core reads it (csrc/shade/lighting.h), and the kernels that prepare one."""

from pyraster._native.lighting cimport PR_REFLECTION_LEVELS
from pyraster._native.runtime cimport kernels
from pyraster._native.shader cimport PR_PACKET
from pyraster.shading.texels cimport Atlas

import numpy as np

REFLECTION_LEVELS = PR_REFLECTION_LEVELS


cdef int check_floats(Atlas atlas) except -1:
    if atlas is None or not atlas.data.is_float:
        raise ValueError("an environment's maps must hold floats")
    return 0


cdef class EnvironmentMap:
    def __cinit__(self, Atlas reflections, Atlas panorama, const float[:, :, ::1] irradiance not None):
        check_floats(reflections)
        check_floats(panorama)
        if not (1 < irradiance.shape[0] == irradiance.shape[1] < 1024 and irradiance.shape[2] == 4):
            raise ValueError("the irradiance must have shape (N, N, 4)")
        self.owners = reflections, panorama, irradiance
        self.data.reflections, self.data.panorama = reflections.data, &panorama.data
        self.data.irradiance, self.data.irradiance_cells = &irradiance[0, 0, 0], irradiance.shape[0] - 1


def sample_panorama(Atlas panorama, directions):
    """The panorama's colour in each of (N, 3) directions, where N is a multiple of the packet size."""
    check_floats(panorama)
    cdef float[:, :, ::1] given = np.ascontiguousarray(directions.reshape(-1, PR_PACKET, 3).transpose(0, 2, 1))
    cdef float[:, :, ::1] colors = np.empty_like(given)
    cdef PrEnvironment environment
    cdef Py_ssize_t i
    environment.panorama, environment.intensity = &panorama.data, 1
    environment.rotation[:] = [1, 0, 0, 0, 1, 0, 0, 0, 1]
    with nogil:
        for i in range(given.shape[0]):
            kernels().sample_panorama(&environment, &given[i, 0, 0], &colors[i, 0, 0], PR_PACKET)
    return np.asarray(colors).transpose(0, 2, 1).reshape(-1, 3)


def blur(const float[:, ::1] source not None, const float[:, ::1] directions not None, float roughness):
    if source.shape[0] != 7 or source.shape[1] % 8 or directions.shape[1] != 3:
        raise ValueError("the source must have shape (7, 8 N), and the directions (M, 3)")
    cdef float[:, ::1] out = np.empty((directions.shape[0], 4), np.float32)
    with nogil:
        kernels().blur_reflections(
            &source[0, 0], source.shape[1], &directions[0, 0], out.shape[0], roughness, &out[0, 0],
        )
    return np.asarray(out)
