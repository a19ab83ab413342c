/* Front-to-back compositing in linear light, sample by sample. */
#include "raster/blocks.h"

void PR_KERNEL(clear_canvas)(const PrTile *tile, PrCanvas *canvas) {
    int samples = tile->pattern->color_samples;
    if (!samples)
        return;
    memset(canvas->color, 0, sizeof canvas->color);
    for (int i = 0; i < PR_BLOCKS * samples; i++)
        vf_store(canvas->clear[i], vf_all(1));
}

PR_INLINE void load_color(const float *color, vf out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = vf_clamp(vf_load(color + i * PR_BATCH), 0, PR_BRIGHTEST);
}

PR_INLINE void add_color(float color[4][8], const vf rgb[3], vf weight, int glows) {
    vf brightest = vf_all(0);
    for (int i = 0; i < 3; i++) {
        vf light = rgb[i] * weight;
        vf_store(color[i], vf_load(color[i]) + light);
        brightest = vf_max(brightest, light);
    }
    if (glows)
        vf_store(color[3], vf_load(color[3]) + brightest);
}

PR_INLINE void keep_nearer(PrCell *surface, vf depth, vi id, vi lanes) {
    vf known = vf_load(surface->depth);
    vi known_id = vi_load(surface->id);
    lanes &= vf_gt(depth, known) | (vf_eq(depth, known) & vi_gt(id, known_id));
    vf_store(surface->depth, vf_select(lanes, depth, known)), vi_store(surface->id, vi_select(lanes, id, known_id));
}

PR_INLINE void blend_batch(const PrBatch *batch, const float *color, const float *discard, int alpha_mode,
                           float solid_from, PrCanvas *canvas, int samples, int centre, int one_cell, int is_constant) {
    float share = samples ? 1.0f / (float)samples : 0;
    int step = is_constant ? 0 : PR_LANES;
    vf rgb[3] = {0}, alpha = vf_all(1);
    for (int i = 0, count = batch->count; i < count; i++, color += step) {
        const PrCell *cells = batch->cells[i];
        size_t block = batch->block[i];
        vi id = vi_load(batch->id[i]), lanes = vi_from_bits(batch->lanes[i]);
        if (discard)
            lanes &= vf_eq(vf_load(discard + i * step), vf_all(0));
        if (!is_constant || !i) {
            load_color(color, rgb);
            if (alpha_mode >= PR_ALPHA_BLEND)
                alpha = vf_clamp(vf_load(color + 3 * PR_BATCH), 0, 1);
        }
        if (centre >= 0)
            keep_nearer(canvas->surface + block, vf_load(cells[centre].depth), id,
                        (one_cell ? lanes : lanes & vi_eq(vi_load(cells[centre].id), id)) &
                            vf_ge(alpha, vf_all(solid_from)));
        vf weight = vf_all(0);
        for (int s = 0; s < samples; s++) {
            float *clear = canvas->clear[block * (size_t)samples + (size_t)s];
            vf taken = vf_keep(one_cell ? lanes : lanes & vi_eq(vi_load(cells[s].id), id), vf_load(clear) * alpha);
            weight = s ? weight + taken : taken;
            if (alpha_mode != PR_ALPHA_ADD)
                vf_store(clear, vf_load(clear) - taken);
        }
        if (samples)
            add_color(canvas->color[block], rgb, weight * share, alpha_mode == PR_ALPHA_ADD);
    }
}

void PR_KERNEL(blend)(const PrTile *tile, const PrBatch *batch, const float *color, const float *discard,
                      int alpha_mode, float solid_from, PrCanvas *canvas) {
    int samples = tile->pattern->color_samples, centre = solid_from <= 1 ? tile->pattern->centre : -1;
    int is_constant = batch->kind == PR_BATCH_CONSTANT;
    int is_plain = samples == 1 && centre < 0 && alpha_mode == PR_ALPHA_BLEND && !discard;
    if (is_plain && is_constant)
        blend_batch(batch, color, NULL, PR_ALPHA_BLEND, 0, canvas, 1, -1, 1, 1);
    else if (is_plain)
        blend_batch(batch, color, NULL, PR_ALPHA_BLEND, 0, canvas, 1, -1, 1, 0);
    else if (samples == 4 && centre < 0 && alpha_mode == PR_ALPHA_OPAQUE && !discard)
        blend_batch(batch, color, NULL, PR_ALPHA_OPAQUE, 0, canvas, 4, -1, 0, is_constant);
    else
        blend_batch(batch, color, discard, alpha_mode, solid_from, canvas, samples, centre, samples <= 1, is_constant);
}

void PR_KERNEL(view_rays)(const PrTile *tile, const PrUnprojection *view, int first, int count, float *directions) {
    /* Of two points on a pixel's ray, h and h + k (the key's column), the direction is h.xyz k.w - k.xyz h.w. */
    const double *m = view->to_world;
    double slope[3][3], forward = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            slope[i][j] = m[4 * i + j + j / 2] * m[14] - m[4 * i + 2] * m[12 + j + j / 2];
        slope[i][2] += slope[i][0] * tile->centre[0] + slope[i][1] * tile->centre[1];
        forward += slope[i][2] * view->forward[i];
    }
    for (int block = first; block < first + count; block++, directions += PR_LANES) {
        vf x, y;
        pixel_centres(tile, (unsigned)block, 0, &x, &y);
        for (int i = 0; i < 3; i++)
            vf_store(directions + i * PR_BATCH, x * (float)(slope[i][0] / forward) +
                                                    y * (float)(slope[i][1] / forward) +
                                                    (float)(slope[i][2] / forward));
    }
}

void PR_KERNEL(blend_backdrop)(const PrTile *tile, const float *rgb, int first, int count, PrCanvas *canvas) {
    int samples = tile->pattern->color_samples;
    for (int block = first; block < first + count; block++, rgb += PR_LANES) {
        vf weight = vf_all(0);
        for (int s = block * samples; s < (block + 1) * samples; s++)
            weight += vf_load(canvas->clear[s]), vf_store(canvas->clear[s], vf_all(0));
        vf color[3];
        load_color(rgb, color);
        add_color(canvas->color[block], color, weight / (float)samples, 0);
    }
}
