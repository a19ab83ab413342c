/* Queueing: the contract. It takes the ids in a tile's visibility buffer or in one of its layers, and hands on
 * packets. A packet is up to 16 blocks of pixels that have the same shader, so that each run of a shader has full
 * vectors. Interpolation, shading and blending all work on one packet at a time. */
#ifndef PR_PACKET_H
#define PR_PACKET_H

#include "raster/tile.h"
#include "shade/shader.h"

#define PR_PACKET_BLOCKS (PR_PACKET / 8)

typedef enum {
    PR_PACKET_MIXED,    /* any lane may show any primitive */
    PR_PACKET_UNIFORM,  /* each block shows one primitive */
    PR_PACKET_SINGLE,   /* all the blocks show the same one */
    PR_PACKET_CONSTANT, /* every lane has the same colour, so only the first block is shaded */
} PrPacketKind;

/* Masked blocks that are shaded together. A masked block is a block with a bit for each lane that is in use. */
typedef struct {
    _Alignas(64) int32_t id[PR_PACKET_BLOCKS][8]; /* an idle lane repeats the id of a lane in use */
    /* Each block's samples in the layer being shaded. With one sample a pixel, only their depth keys are valid. */
    const PrSamples *samples[PR_PACKET_BLOCKS];
    int32_t block[PR_PACKET_BLOCKS];
    uint8_t lanes[PR_PACKET_BLOCKS];
    int count, kind;
    int32_t next; /* the next packet of the same queue, or -1 */
} PrPacket;

/* Packets, queued by shader. Shader s has its mixed packets in queue 2 s + 1, and the others in queue 2 s. */
typedef struct {
    const int32_t *shader_of; /* by place in the tile's list of clusters */
    int single_shader;        /* whether all of those are the same */
    int32_t *heads;           /* each queue's first packet, or -1 */
    int32_t *used;            /* the queues that are not empty */
    int used_count, packet_count;
    PrPacket *packets; /* has room for a masked block for every sample, and for a partly filled packet in each queue */
    uint8_t *seen;     /* seen[id] is set for each id that is queued */
} PrQueues;

typedef struct PrAccumulation PrAccumulation; /* accumulation.h */

/* queue_layer     queues one layer of the listed blocks, but for the samples that `accumulation` already hides
 * queue_opaque    the same for the visibility buffer; `accumulation` is NULL if nothing lies in front
 * queue_surface   queues one sample of each pixel, from `surface`, whose blocks are `stride` PrSamples apart
 * next_in_order   fills a packet from the tile's fragments from `*next` on, and returns 0 at their end. The fragments
 *                 must have passed is_in_order. */
#define PR_PACKET_KERNELS(X)                                                                                           \
    X(void, queue_layer,                                                                                               \
      (const PrTile *tile, const PrAccumulation *accumulation, const PrSamples *layers, const size_t *first,           \
       int layer, const uint16_t *blocks, int count, PrQueues *queues))                                                \
    X(void, queue_opaque, (const PrTile *tile, const PrAccumulation *accumulation, PrQueues *queues))                  \
    X(void, queue_surface, (const PrSamples *surface, int stride, PrQueues *queues))                                   \
    X(int, next_in_order, (const PrTile *tile, const PrAccumulation *accumulation, size_t *next, PrPacket *packet))

#endif
