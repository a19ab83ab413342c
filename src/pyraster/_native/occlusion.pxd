from libc.stdint cimport uint32_t


cdef extern from "shade/occlusion.h" nogil:
    enum:
        PR_SKY_MAP_SIDE, PR_SKY_MAP_BORDER, PR_SKY_MAP_SETS, PR_SURVEY_MARGIN
        PR_SURVEY_POSITION, PR_SURVEY_FOOTPRINT, PR_SURVEY_NORMAL, PR_SURVEY_PLANES

    ctypedef struct PrSkyPatch:
        float right[3]
        float down[3]
        float toward[3]
        float energy[3]
        float solid_angle, radius
        float behind[3]
        int mirrored

    ctypedef struct PrSkyMaps:
        const uint32_t* texels
        float centre[3]
        float radius

    ctypedef struct PrFloor:
        float centre[3]
        float normal[3]
        float across[2][3]
        float albedo[3]
        float irradiance[3]

    ctypedef struct PrSurvey:
        float* planes
        float* points
        int width, height, stride
        float rows[12]

    ctypedef struct PrOcclusion:
        const PrSkyPatch* patches
        int patch_count, set_count
        PrSkyMaps sets[PR_SKY_MAP_SETS]
        PrFloor floor
        PrSurvey survey
