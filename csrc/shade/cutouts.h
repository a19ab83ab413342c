/* Cut-outs, such as leaves: surfaces that are opaque wherever their shader does not discard them.
 *
 * A cluster is rasterized into fragments, which pass the depth test. The part of the shader that decides on discarding
 * is run on them at once, and those that are kept go into the visibility buffer. From there on they are opaque: they
 * hide what is drawn later, need no sorting, and are shaded only where they show in the end. */
#ifndef PR_CUTOUTS_H
#define PR_CUTOUTS_H

#include "shade/packet.h"

/* Where the test of one cluster's fragments has got to. */
typedef struct {
    /* With several samples, the fragments of one primitive in one block are tested together, as a chain. For each
     * fragment this has the next of its chain, or -1. */
    int32_t *links;
    size_t next;                     /* the first fragment that has not been in a packet */
    int32_t heads[PR_PACKET_BLOCKS]; /* the first fragment of each block of the latest packet */
} PrCutoutTest;

/* begin_cutouts   starts the test of the tile's fragments, and sets `seen` for each of their primitives
 * next_cutouts    fills a packet, whose ids are the primitives' own numbers, and returns 0 when none are left
 * keep_cutouts    writes that packet's fragments to the visibility buffer, in the lanes where `discard` is 0
 * erase_cutouts   instead leaves them as fragments, less the other lanes; for glass, which is sorted and peeled */
#define PR_CUTOUT_KERNELS(X)                                                                                           \
    X(void, begin_cutouts, (const PrTile *tile, PrCutoutTest *test, uint8_t *seen))                                    \
    X(int, next_cutouts, (const PrTile *tile, PrCutoutTest *test, PrPacket *packet))                                   \
    X(void, keep_cutouts, (PrTile * tile, const PrCutoutTest *test, const PrPacket *packet, const float *discard))     \
    X(void, erase_cutouts, (PrTile * tile, const PrCutoutTest *test, const PrPacket *packet, const float *discard))

#endif
