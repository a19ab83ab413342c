/* Blending. Takes a shaded packet's colours and puts them behind what the accumulation buffer (accumulation.h)
 * already holds, sample by sample, in linear light. The environment's background goes in last. output/encode.c reads
 * the sum. */
#include "raster/blocks.h"

void PR_KERNEL(clear_accumulation)(const PrTile *tile, PrAccumulation *accumulation) {
    int color_samples = tile->pattern->color_samples;
    if (!color_samples)
        return;
    memset(accumulation->color, 0, sizeof accumulation->color);
    for (int i = 0; i < PR_BLOCKS * color_samples; i++)
        vf_store(accumulation->transmittance[i], vf_all(1));
}

PR_INLINE void load_color(const float *color, vf out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = vf_clamp(vf_load(color + i * PR_PACKET), 0, PR_BRIGHTEST);
}

PR_INLINE void add_color(float color[4][8], const vf rgb[3], vf weight, int is_additive) {
    vf brightest = vf_all(0);
    for (int i = 0; i < 3; i++) {
        vf light = rgb[i] * weight;
        vf_store(color[i], vf_load(color[i]) + light);
        brightest = vf_max(brightest, light);
    }
    if (is_additive)
        vf_store(color[3], vf_load(color[3]) + brightest);
}

PR_INLINE void keep_nearer(PrSamples *surface, vf depth, vi id, vi lanes) {
    vf known = vf_load(surface->depth_key);
    vi known_id = vi_load(surface->id);
    lanes &= vf_gt(depth, known) | (vf_eq(depth, known) & vi_gt(id, known_id));
    vf_store(surface->depth_key, vf_select(lanes, depth, known)), vi_store(surface->id, vi_select(lanes, id, known_id));
}

PR_INLINE void blend_packet(const PrPacket *packet, const float *color, const float *discard, int alpha_mode,
                            float solid_from, PrAccumulation *accumulation, int color_samples, int centre,
                            int one_sample, int is_constant) {
    float share = color_samples ? 1.0f / (float)color_samples : 0;
    int step = is_constant ? 0 : PR_LANES;
    vf rgb[3] = {0}, alpha = vf_all(1);
    for (int i = 0, count = packet->count; i < count; i++, color += step) {
        const PrSamples *samples = packet->samples[i];
        size_t block = packet->block[i];
        vi id = vi_load(packet->id[i]), lanes = vi_from_bits(packet->lanes[i]);
        if (discard)
            lanes &= vf_eq(vf_load(discard + i * step), vf_all(0));
        if (!is_constant || !i) {
            load_color(color, rgb);
            if (alpha_mode >= PR_ALPHA_BLEND)
                alpha = vf_clamp(vf_load(color + 3 * PR_PACKET), 0, 1);
        }
        if (centre >= 0)
            keep_nearer(accumulation->surface + block, vf_load(samples[centre].depth_key), id,
                        (one_sample ? lanes : lanes & vi_eq(vi_load(samples[centre].id), id)) &
                            vf_ge(alpha, vf_all(solid_from)));
        vf weight = vf_all(0);
        for (int s = 0; s < color_samples; s++) {
            float *transmittance = accumulation->transmittance[block * (size_t)color_samples + (size_t)s];
            vf taken =
                vf_keep(one_sample ? lanes : lanes & vi_eq(vi_load(samples[s].id), id), vf_load(transmittance) * alpha);
            weight = s ? weight + taken : taken;
            vf left = vf_load(transmittance) - taken;
            if (alpha_mode == PR_ALPHA_BLEND)
                left = vf_keep(vf_ge(left, vf_all(PR_LEAST_TRANSMITTANCE)), left);
            if (alpha_mode != PR_ALPHA_ADD)
                vf_store(transmittance, left);
        }
        if (color_samples)
            add_color(accumulation->color[block], rgb, weight * share, alpha_mode == PR_ALPHA_ADD);
    }
}

void PR_KERNEL(blend)(const PrTile *tile, const PrPacket *packet, const float *color, const float *discard,
                      int alpha_mode, float solid_from, PrAccumulation *accumulation) {
    check_packet(packet);
    int color_samples = tile->pattern->color_samples, centre = solid_from <= 1 ? tile->pattern->centre : -1;
    int is_constant = packet->kind == PR_PACKET_CONSTANT;
    int is_plain = color_samples == 1 && centre < 0 && alpha_mode == PR_ALPHA_BLEND && !discard;
    if (is_plain && is_constant)
        blend_packet(packet, color, NULL, PR_ALPHA_BLEND, 0, accumulation, 1, -1, 1, 1);
    else if (is_plain)
        blend_packet(packet, color, NULL, PR_ALPHA_BLEND, 0, accumulation, 1, -1, 1, 0);
    else if (color_samples == 4 && centre < 0 && alpha_mode == PR_ALPHA_OPAQUE && !discard)
        blend_packet(packet, color, NULL, PR_ALPHA_OPAQUE, 0, accumulation, 4, -1, 0, is_constant);
    else
        blend_packet(packet, color, discard, alpha_mode, solid_from, accumulation, color_samples, centre,
                     color_samples <= 1, is_constant);
}

void PR_KERNEL(note_glass)(const PrTile *tile, const PrPacket *packet, const float *color, const float *discard,
                           const float *shares, int has_glare, PrAccumulation *accumulation) {
    int color_samples = tile->pattern->color_samples, step = packet->kind == PR_PACKET_CONSTANT ? 0 : PR_LANES;
    PR_ASSERT(color_samples > 0);
    for (int i = 0; i < packet->count; i++) {
        int block = packet->block[i];
        vi lanes = vi_from_bits(packet->lanes[i]);
        if (discard)
            lanes &= vf_eq(vf_load(discard + i * step), vf_all(0));
        vf weight = vf_all(0), share = vf_clamp(vf_load(shares + i * step), 0, 1), rgb[3];
        for (int s = 0; s < color_samples; s++) {
            vi covered =
                color_samples == 1 ? lanes : lanes & vi_eq(vi_load(packet->samples[i][s].id), vi_load(packet->id[i]));
            weight += vf_keep(covered, vf_load(accumulation->transmittance[block * color_samples + s]));
        }
        weight *= vf_clamp(vf_load(color + 3 * PR_PACKET + i * step), 0, 1) / (float)color_samples;
        vf_store(accumulation->through_glass[block], vf_load(accumulation->through_glass[block]) + weight * share);
        load_color(color + i * step, rgb);
        vf glare = vf_max(vf_min(vf_max3(rgb[0], rgb[1], rgb[2]), vf_all(1)) - (1.0f - share), vf_all(0));
        if (has_glare)
            vf_store(accumulation->color[block][3], vf_load(accumulation->color[block][3]) + weight * glare);
    }
}

void PR_KERNEL(open_glass)(const PrTile *tile, PrAccumulation *accumulation) {
    int color_samples = tile->pattern->color_samples;
    for (int block = 0; block < PR_BLOCKS; block++)
        for (int s = block * color_samples; s < (block + 1) * color_samples; s++)
            vf_store(accumulation->transmittance[s],
                     vf_load(accumulation->transmittance[s]) + vf_load(accumulation->through_glass[block]));
}

void PR_KERNEL(view_rays)(const PrTile *tile, const PrUnprojection *view, int first, int count, float *directions) {
    /* The depth keys 0 and 1 give two homogeneous points on a pixel's ray, h and h + k, where k is the matrix's third
     * column. The direction between them is h.xyz k.w - k.xyz h.w, which is linear in the pixel's x and y. */
    const double *m = view->to_world;
    double slope[3][3], forward = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            slope[i][j] = m[4 * i + j + j / 2] * m[14] - m[4 * i + 2] * m[12 + j + j / 2];
        slope[i][2] += slope[i][0] * tile->centre[0] + slope[i][1] * tile->centre[1];
        forward += slope[i][2] * view->forward[i];
    }
    PR_ASSERT(first >= 0 && count <= PR_PACKET_BLOCKS && first + count <= PR_BLOCKS);
    for (int block = first; block < first + count; block++, directions += PR_LANES) {
        vf x, y;
        pixel_centres(tile, (unsigned)block, 0, &x, &y);
        for (int i = 0; i < 3; i++)
            vf_store(directions + i * PR_PACKET, x * (float)(slope[i][0] / forward) +
                                                     y * (float)(slope[i][1] / forward) +
                                                     (float)(slope[i][2] / forward));
    }
}

void PR_KERNEL(blend_skybox)(const PrTile *tile, const float *rgb, int first, int count, PrAccumulation *accumulation) {
    int color_samples = tile->pattern->color_samples;
    PR_ASSERT(first >= 0 && count <= PR_PACKET_BLOCKS && first + count <= PR_BLOCKS && color_samples > 0);
    for (int block = first; block < first + count; block++, rgb += PR_LANES) {
        vf weight = vf_all(0);
        for (int s = block * color_samples; s < (block + 1) * color_samples; s++)
            weight += vf_load(accumulation->transmittance[s]), vf_store(accumulation->transmittance[s], vf_all(0));
        vf color[3];
        load_color(rgb, color);
        add_color(accumulation->color[block], color, weight / (float)color_samples, 0);
    }
}
