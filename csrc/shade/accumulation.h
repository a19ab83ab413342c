/* Blending: the contract. The accumulation buffer takes shaded packets, adds up a tile's samples and layers in
 * linear light, and is handed to output/encode.c. Layers come front to back, so what is hidden is never shaded. A
 * tile of opaque, single-sample pixels does without it. */
#ifndef PR_ACCUMULATION_H
#define PR_ACCUMULATION_H

#include "shade/packet.h"

#define PR_BRIGHTEST 1e30f /* colours are clamped to this, which keeps their sums finite */
/* A smaller transmittance counts as none. Under hundreds of layers it would become subnormal, which is very slow. */
#define PR_LEAST_TRANSMITTANCE 0x1p-100f

struct PrAccumulation {
    float color[PR_BLOCKS][4][8]; /* premultiplied RGB, and then the alpha that additive layers add */
    /* By block, then by colour sample: the share of what lies behind that still shows. */
    float transmittance[PR_BLOCKS * PR_MAX_SAMPLES][8];
    PrSamples surface[PR_BLOCKS]; /* the nearest surface at each pixel's centre */
    /* Glass hides what is behind it, and shows the backdrop instead. This is the share of the background that it lets
     * through, which is kept apart until all else is shaded. It is valid only in a tile that has glass. */
    float through_glass[PR_BLOCKS][8];
};

/* blend          puts a packet's colours behind what has been accumulated. A fragment whose alpha is at least
 *                `solid_from` may become the `surface`.
 * note_glass     comes before `blend` for a packet of glass, with its shares of the background. With `has_glare`, a
 *                highlight gets the alpha that it needs to show over a transparent background.
 * open_glass     after all else, adds `through_glass` to the transmittance
 * view_rays      the directions through `count` blocks from `first`, as three registers
 * blend_skybox   puts an opaque colour behind each pixel of those blocks */
#define PR_ACCUMULATION_KERNELS(X)                                                                                     \
    X(void, clear_accumulation, (const PrTile *tile, PrAccumulation *accumulation))                                    \
    X(void, blend,                                                                                                     \
      (const PrTile *tile, const PrPacket *packet, const float *color, const float *discard, int alpha_mode,           \
       float solid_from, PrAccumulation *accumulation))                                                                \
    X(void, note_glass,                                                                                                \
      (const PrTile *tile, const PrPacket *packet, const float *color, const float *discard, const float *shares,      \
       int has_glare, PrAccumulation *accumulation))                                                                   \
    X(void, open_glass, (const PrTile *tile, PrAccumulation *accumulation))                                            \
    X(void, view_rays, (const PrTile *tile, const PrUnprojection *view, int first, int count, float *directions))      \
    X(void, blend_skybox, (const PrTile *tile, const float *rgb, int first, int count, PrAccumulation *accumulation))

#endif
