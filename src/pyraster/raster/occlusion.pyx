# cython: boundscheck=False, wraparound=False
"""How much of the environment the scene hides, as one frame's shaders read it (csrc/shade/occlusion.h).

Takes the maps from sky_maps.pyx and a survey of the visible surfaces, and is handed to light_setup.pyx.
"""

from libc.math cimport M_PI, sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from pyraster._native.buffer cimport pr_release, pr_reserve
from pyraster._native.cluster cimport PR_KEY_NEGATED, PR_SUBPIXELS
from pyraster._native.lighting cimport PrLighting
from pyraster._native.occlusion cimport (
    PR_SKY_MAP_SETS, PR_SKY_MAP_SIDE, PR_SURVEY_FOOTPRINT, PR_SURVEY_MARGIN, PR_SURVEY_NORMAL, PR_SURVEY_PLANES,
    PR_SURVEY_POSITION, PrSkyPatch, PrSurvey,
)
from pyraster._native.runtime cimport kernels, parallel_for
from pyraster.raster.viewpoint cimport Viewpoint

cdef enum:
    SMOOTHING_STEPS = 5  # the last reaches PR_SURVEY_MARGIN points

SURVEY_FLOATS = PR_SURVEY_PLANES + 16  # for each point, and for those in the margins
SURVEY_MARGINS = 3 * PR_SURVEY_MARGIN  # at most, in each row: one on each side, and room for the last vector


cdef struct Arguments:
    const PrOcclusion* occlusion
    PrLighting lighting  # only its `eye` is used
    const float* depths
    const double* positions
    const float* normals
    const double* eye
    double footprint, footprint_a_depth
    int step


cdef void test_row(void* context, int64_t row, int worker) noexcept nogil:
    cdef const Arguments* args = <Arguments*>context
    cdef const PrSurvey* survey = &args.occlusion.survey
    cdef size_t plane = <size_t>survey.height * survey.stride, pixel = row * survey.width
    cdef float* out = survey.planes + row * survey.stride
    cdef int column, k
    for k in range(PR_SURVEY_PLANES):
        memset(out + k * plane, 0, survey.stride * sizeof(float))
    for column in range(PR_SURVEY_MARGIN, PR_SURVEY_MARGIN + survey.width):
        if args.depths[pixel] != 0:
            out[PR_SURVEY_FOOTPRINT * plane + column] = args.footprint + args.footprint_a_depth * args.depths[pixel]
            for k in range(3):
                out[(PR_SURVEY_POSITION + k) * plane + column] = args.positions[3 * pixel + k] - args.eye[k]
                out[(PR_SURVEY_NORMAL + k) * plane + column] = args.normals[3 * pixel + k]
        pixel += 1
    kernels().test_survey(args.occlusion, &args.lighting, row)


cdef void smooth_row(void* context, int64_t row, int worker) noexcept nogil:
    cdef const Arguments* args = <Arguments*>context
    kernels().smooth_survey(&args.occlusion.survey, args.step, row)
    if args.step == SMOOTHING_STEPS - 1:
        kernels().finish_survey(&args.occlusion.survey, SMOOTHING_STEPS, row)


cdef class Occlusion:
    """`sets` are SkyMaps for the same patches. The other arrays have a row for each patch, as in PrSkyPatch."""

    def __cinit__(
        self, list sets not None, eye, const double[:, :] energies not None, const double[:] solid_angles not None,
        const double[:, :] behind not None,
    ):
        cdef const double[:, :, ::1] axes = sets[0].axes
        cdef const uint32_t[:, :, ::1] texels
        cdef int i, k, count = axes.shape[0]
        cdef PrSkyPatch* patches = <PrSkyPatch*>pr_reserve(&self.patches, count * sizeof(PrSkyPatch))
        if not patches:
            raise MemoryError("no memory for the environment's shadows")
        if len(sets) > PR_SKY_MAP_SETS or not energies.shape[0] == solid_angles.shape[0] == behind.shape[0] == count:
            raise ValueError("there are too many sets of maps, or the arrays are for other patches")
        self.eye, self.owners = eye, list(sets)
        self.data.patches, self.data.patch_count, self.data.set_count = patches, count, len(sets)
        for i in range(count):
            patches[i].solid_angle, patches[i].radius = solid_angles[i], sqrt(solid_angles[i] / M_PI)
            patches[i].mirrored = i
            for k in range(3):
                patches[i].right[k], patches[i].down[k] = axes[i, 0, k], axes[i, 1, k]
                patches[i].toward[k] = axes[i, 2, k]
                patches[i].energy[k], patches[i].behind[k] = energies[i, k], behind[i, k]
        for i, maps in enumerate(sets):
            texels = maps.texels
            if texels.size != count * PR_SKY_MAP_SIDE * PR_SKY_MAP_SIDE:
                raise ValueError("the sets of maps are for different patches")
            self.data.sets[i].texels, self.data.sets[i].radius = &texels[0, 0, 0], maps.radius
            for k in range(3):
                self.data.sets[i].centre[k] = maps.centre[k] - self.eye[k]

    def __dealloc__(self):
        pr_release(&self.patches)

    def set_floor(self, centre, normal, across, albedo, irradiance, const Py_ssize_t[::1] mirrored not None):
        """As in PrFloor and PrSkyPatch, but with `centre` in the world."""
        cdef int i
        self.data.floor.normal, self.data.floor.across = normal, across
        self.data.floor.albedo, self.data.floor.irradiance = albedo, irradiance
        for i in range(3):
            self.data.floor.centre[i] = centre[i] - self.eye[i]
        for i in range(min(self.data.patch_count, mirrored.shape[0])):
            (<PrSkyPatch*>self.patches.data)[i].mirrored = <size_t>mirrored[i] % self.data.patch_count

    def test_survey(
        self, Viewpoint view not None, const float[:, ::1] depths not None, const double[:, :, ::1] positions not None,
        const float[:, :, ::1] normals not None, tuple pixel_size, float[::1] memory not None, int threads,
    ):
        """The arrays are the view's outputs. `memory` has SURVEY_FLOATS for each point, with SURVEY_MARGINS a row."""
        cdef PrSurvey* survey = &self.data.survey
        cdef int i, width = view.data.width, height = view.data.height
        cdef int stride = ((width - 1) // PR_SURVEY_MARGIN + 3) * PR_SURVEY_MARGIN
        if not (3 * depths.size == positions.size == normals.size == 3 * width * height and min(width, height) > 1):
            raise ValueError("a survey's arrays must have its view's size, which is at least 2x2")
        if memory.shape[0] < SURVEY_FLOATS * stride * height:
            raise ValueError("there is too little memory for the survey")
        self.owners.append(memory)
        survey.planes, survey.points = &memory[0], &memory[0] + <size_t>PR_SURVEY_PLANES * stride * height
        survey.width, survey.height, survey.stride = width, height, stride
        for i in range(4):
            survey.rows[i] = view.data.rows[i] / PR_SUBPIXELS + view.data.rows[12 + i] * width / 2
            survey.rows[4 + i] = view.data.rows[4 + i] / PR_SUBPIXELS + view.data.rows[12 + i] * height / 2
            survey.rows[8 + i] = view.data.rows[12 + i]

        cdef Arguments args
        args.occlusion, args.eye, args.depths = &self.data, &self.eye[0], &depths[0, 0]
        args.positions, args.normals = &positions[0, 0, 0], &normals[0, 0, 0]
        args.footprint, args.footprint_a_depth = pixel_size
        args.lighting.eye[3] = view.data.unprojection.key_kind != PR_KEY_NEGATED
        for i in range(3):
            args.lighting.eye[i] = -view.data.unprojection.forward[i]
        with nogil:
            parallel_for(height, max(threads, 1), test_row, &args)
            for i in range(SMOOTHING_STEPS):
                args.step = i
                parallel_for(height, max(threads, 1), smooth_row, &args)
