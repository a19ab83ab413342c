from libc.stdint cimport uint8_t, uint32_t


cdef extern from "geometry/cluster.h" nogil:
    enum:
        PR_CLUSTER_BITS, PR_CLUSTER_SIZE, PR_SUBPIXELS, PR_GUARD_BAND, PR_OUT_NEAR
        PR_KEY_RECIPROCAL, PR_KEY_NEGATED, PR_KEY_GENERAL

    ctypedef struct PrCluster:
        const float* positions
        const uint8_t* corners
        const uint32_t* vertices
        const uint32_t* rows
        int vertex_count, primitive_count

    ctypedef struct PrClusterBounds:
        float centre[3][8]
        float extent[3][8]
        float spread[8]

    ctypedef struct PrFrustum:
        float near_key, far_key
        float sample_box[4]
        float scale_x, scale_y, key_z, key_w, key_unit

    ctypedef struct PrUnprojection:
        int key_kind, depth_is_distance
        double to_world[16]
        double forward[3]
        double eye[3]

    ctypedef struct PrVertex:
        float x, y, depth_key, inverse_w

    ctypedef struct PrFootprints:
        float left[8]
        float top[8]
        float right[8]
        float bottom[8]
        float nearest[8]
