from libc.stdint cimport int32_t, uint8_t, uint32_t

from pyraster._native.tile cimport PrCell


cdef extern from "shade/accumulation.h" nogil:
    enum:
        PR_FEED_CONSTANT, PR_FEED_ATTRIBUTE, PR_FEED_DIRECTION, PR_FEED_TABLE, PR_FEED_POSITION
        PR_FEED_FACE_NORMAL, PR_FEED_BARYCENTRIC, PR_FEED_FACING
        PR_SPOTS, PR_BATCH_MIXED, PR_BATCH_SINGLE, PR_BATCH_CONSTANT
        PR_DEPTH_RECIPROCAL, PR_DEPTH_NEGATED, PR_DEPTH_GENERAL

    const double PR_REBASED_SCALE
    int PR_RECORD_FLOATS(int varyings)

    ctypedef struct PrPlanes:
        float x, y, b1_dx, b1_dy, b2_dx, b2_dy, w_dx, w_dy

    ctypedef struct PrVisible:
        int32_t list[144]
        int32_t front_facing[128]
        int32_t rebased[128]
        float w[128][3]
        double b1[128]
        double b2[128]
        int count

    ctypedef struct PrFeed:
        int kind, interpolation, flips
        const float* values
        const float* face_values
        int width, face_width
        float matrix[16]

    ctypedef struct PrBatch:
        int32_t id[16][8]
        const PrCell* cells[16]
        int32_t block[16]
        uint8_t lanes[16]
        int count, kind
        int32_t next

    ctypedef struct PrQueues:
        const int32_t* group_of
        int one_group
        int32_t* heads
        int32_t* used
        int used_count, batch_count
        PrBatch* batches
        uint8_t* seen

    ctypedef struct PrRecords:
        const float* floats
        const uint32_t* first_of

    ctypedef struct PrCanvas:
        PrCell surface[512]

    ctypedef struct PrFilm:
        int tone_mapping
        float exposure
        float background[4]
        uint32_t background_bytes
        const float* srgb_to_linear

    ctypedef struct PrWindow:
        char* data
        size_t stride

    ctypedef struct PrUnprojection:
        int depth_kind
        double to_world[16]
        double forward[3]
        double eye[3]
