from libc.stdint cimport int32_t, uint8_t

from pyraster._native.tile cimport PrSamples


cdef extern from "shade/packet.h" nogil:
    enum:
        PR_PACKET_BLOCKS, PR_PACKET_MIXED, PR_PACKET_SINGLE, PR_PACKET_CONSTANT

    ctypedef struct PrPacket:
        int32_t id[16][8]
        const PrSamples* samples[16]
        int32_t block[16]
        uint8_t lanes[16]
        int count, kind
        int32_t next

    ctypedef struct PrQueues:
        const int32_t* shader_of
        int single_shader
        int32_t* heads
        int32_t* used
        int used_count, packet_count
        PrPacket* packets
        uint8_t* seen


cdef extern from "shade/cutouts.h" nogil:
    ctypedef struct PrCutoutTest:
        int32_t* links
