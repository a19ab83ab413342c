from libc.stdint cimport int32_t, uint32_t


cdef extern from "shade/interpolation.h" nogil:
    enum:
        PR_FETCH_CONSTANT, PR_FETCH_ATTRIBUTE, PR_FETCH_DIRECTION, PR_FETCH_TABLE, PR_FETCH_POSITION
        PR_FETCH_FACE_NORMAL, PR_FETCH_BARYCENTRIC, PR_FETCH_FACING

    const double PR_REBASED_SCALE
    int PR_RECORD_FLOATS(int varyings)

    ctypedef struct PrPlanes:
        float x, y, b1_dx, b1_dy, b2_dx, b2_dy, w_dx, w_dy

    ctypedef struct PrCornerSource:
        const float* values[3]
        int floats_an_eight, corners, is_mirrored
        double matrix[3][4]
        double pivot[3]

    ctypedef struct PrVisible:
        int32_t list[144]
        int32_t front_facing[128]
        int32_t rebased[128]
        float w[128][3]
        double b1[128]
        double b2[128]
        int count

    ctypedef struct PrFetch:
        int kind, interpolation, flips
        const float* values
        const float* face_values
        int width, face_width
        float matrix[16]

    ctypedef struct PrRecords:
        const float* floats
        const uint32_t* first_of
