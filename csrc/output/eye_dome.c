/* Eye-dome lighting (Boucheny 2009): a pixel is darkened by how far its eight neighbours rise toward the eye. */
#define PR_WIDE
#include "output/screen_rows.h"
#include "output/srgb.h"
#include "simd/elementary.h"

/* Input: depth. Parameters: the two of a pixel's size (Screen.pixel_size), and the strength.
 *
 * A rise is counted in widths of a pixel, so a slope is shaded alike at any scale, distance and resolution. */
PR_SCREEN_PASS(eye_dome) {
    const vf zero = vf_all(0);
    for (int x = 0; x < pass->width; x += PR_LANES) {
        vf depth = (vf)load_pixels(pass, pass->inputs[0], x, y), rise = zero;
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                vf neighbour = (vf)load_pixels(pass, pass->inputs[0], x + dx, y + dy);
                rise += vf_keep(~vf_eq(neighbour, zero), vf_max(depth - neighbour, zero)); /* 0 is the background */
            }
        vf mean = rise * (pass->parameters[2] / 8) / (pass->parameters[0] + pass->parameters[1] * vf_abs(depth));
        vi is_shaded = vf_gt(mean, zero) & ~vf_eq(depth, zero);
        if (!vi_bits(is_shaded))
            continue;
        vi bytes = load_pixels(pass, pass->target, x, y);
        vf color[4], share = vf_exp(-mean);
        decode_premultiplied(pass->srgb_to_linear, bytes | OPAQUE_BYTE, color);
        for (int i = 0; i < 3; i++)
            color[i] *= share;
        store_pixels(pass, x, y, vi_select(is_shaded, rgb_bytes(color) | (bytes & OPAQUE_BYTE), bytes));
    }
}
