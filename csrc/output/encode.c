/* Output. Takes shaded colours as linear light, and makes bytes: exposure, tone mapping, the background and sRGB. */
#define PR_WIDE
#include "output/srgb.h"
#include "raster/blocks.h"

/* Khronos PBR Neutral, from its specification. */
PR_INLINE void neutral(vf c[3]) {
    const float knee = 0.8f - 0.04f, room = 1 - knee, desaturation = 0.15f;
    vf darkest = vf_min3(c[0], c[1], c[2]);
    vf offset = vf_select(vf_lt(darkest, vf_all(0.08f)), darkest - 6.25f * darkest * darkest, vf_all(0.04f));
    vf peak = vf_max3(c[0], c[1], c[2]) - offset, new_peak = 1.0f - room * room / (peak + (room - knee));
    vf whiten = 1.0f - 1.0f / (desaturation * (peak - new_peak) + 1.0f), scale = new_peak / peak;
    vi compressed = vf_ge(peak, vf_all(knee));
    for (int i = 0; i < 3; i++) {
        vf value = c[i] - offset;
        c[i] = vf_select(compressed, value * scale + (new_peak - value * scale) * whiten, value);
    }
}

PR_INLINE void through(const float m[3][3], vf c[3]) {
    vf r = c[0], g = c[1], b = c[2];
    for (int i = 0; i < 3; i++)
        c[i] = r * m[i][0] + g * m[i][1] + b * m[i][2];
}

/* Stephen Hill's fit of the ACES reference and output transforms, with the 1 / 0.6 gain that glTF viewers give it. */
PR_INLINE void aces(vf c[3]) {
    static const float into[3][3] = {
        {0.59719f, 0.35458f, 0.04823f}, {0.07600f, 0.90834f, 0.01566f}, {0.02840f, 0.13383f, 0.83777f}};
    static const float back[3][3] = {
        {1.60475f, -0.53108f, -0.07367f}, {-0.10208f, 1.10813f, -0.00605f}, {-0.00327f, -0.07276f, 1.07602f}};
    through(into, c);
    for (int i = 0; i < 3; i++) {
        vf v = c[i] * (1 / 0.6f);
        c[i] = (v * (v + 0.0245786f) - 0.000090537f) / (v * (0.983729f * v + 0.4329510f) + 0.238081f);
    }
    through(back, c);
}

static void tone_map(int kind, vf c[3]) {
    for (int i = 0; i < 3; i++)
        c[i] = vf_clamp(c[i], 0, 1e4f);
    if (kind == PR_TONE_NEUTRAL)
        neutral(c);
    else
        aces(c);
    for (int i = 0; i < 3; i++)
        c[i] = vf_clamp(c[i], 0, 1);
}

uint32_t PR_KERNEL(encode_color)(const float *rgba) {
    vf c[3] = {vf_all(rgba[0]), vf_all(rgba[1]), vf_all(rgba[2])};
    return (uint32_t)(rgb_bytes(c) | alpha_byte(vf_clamp(vf_all(rgba[3]), 0, 1)))[0];
}

PR_INLINE vi opaque_bytes(const float *color, const PrToneSettings *tone, int plain) {
    vf c[3] = {vf_load(color), vf_load(color + PR_PACKET), vf_load(color + 2 * PR_PACKET)};
    if (!plain) {
        vf exposed[3] = {c[0] * tone->exposure, c[1] * tone->exposure, c[2] * tone->exposure};
        if (tone->tone_mapping)
            tone_map(tone->tone_mapping, exposed);
        c[0] = exposed[0], c[1] = exposed[1], c[2] = exposed[2];
    }
    return rgb_bytes(c) | OPAQUE_BYTE;
}

PR_INLINE void encode_blocks(const PrPacket *packet, const float *color, const PrToneSettings *tone, PrRegion out,
                             int plain) {
    int count = packet->count, is_constant = packet->kind == PR_PACKET_CONSTANT;
    uint32_t offsets[PR_PACKET_BLOCKS + 1];
    for (int i = 0; i < PR_PACKET_BLOCKS; i += PR_LANES) {
        vu block = (vu)vi_load(packet->block + i);
        vi_store(offsets + i,
                 (vi)(block / PR_BLOCK_COLUMNS * (uint32_t)(2 * out.stride) + block % PR_BLOCK_COLUMNS * 16));
    }
    PR_IN_MEMORY(offsets);
    offsets[count] =
        offsets[count - 1]; /* a last masked block with no partner is written over what its partner wrote */
    char *rows[2] = {out.data, out.data + out.stride};
    vi constant = is_constant ? vi_all(opaque_bytes(color, tone, plain)[0]) : vi_all(0);
    for (int i = 0; i < count; i += PR_EIGHTS, color += PR_LANES) {
        vi value = is_constant ? constant : opaque_bytes(color, tone, plain);
        size_t at[2] = {offsets[i], offsets[i + PR_EIGHTS - 1]};
        /* The next tile's pixels arrive while these are worked out. */
        __builtin_prefetch(rows[0] + at[0] + 4 * PR_TILE), __builtin_prefetch(rows[1] + at[0] + 4 * PR_TILE);
        uint16_t lanes = 0;
        memcpy(&lanes, packet->lanes + i, PR_EIGHTS);
        if (lanes != PR_ALL_LANES) {
            vf4 before[PR_LANES / 4];
            for (int k = 0; k < PR_LANES / 4; k++)
                before[k] = vf4_load(rows[k % 2] + at[k / 2]);
            value = vi_select(vi_from_bits(lanes), value, (vi)vf_from_fours(before));
        }
#pragma GCC unroll 4
        for (int k = PR_LANES / 4 - 1; k >= 0; k--)
            vf4_store(rows[k % 2] + at[k / 2], vf_four((vf)value, k));
    }
}

void PR_KERNEL(encode_packet)(const PrPacket *packet, const float *color, const PrToneSettings *tone,
                              const PrRegion *out) {
    if (tone->tone_mapping == PR_TONE_NONE && tone->exposure == 1)
        encode_blocks(packet, color, tone, *out, 1);
    else
        encode_blocks(packet, color, tone, *out, 0);
}

/* Premultiplied colour to straight bytes. The background is not tone mapped, so that white stays white. */
PR_INLINE vi encoded(const PrToneSettings *tone, const vf color[4], vf transmittance, const vf background[4],
                     vf alpha) {
    vf c[3];
    for (int i = 0; i < 3; i++)
        c[i] = color[i] * tone->exposure;
    if (tone->tone_mapping) {
        vf own = vf_clamp(1.0f - transmittance + color[3], 1e-20f, 1),
           straight[3] = {c[0] / own, c[1] / own, c[2] / own};
        tone_map(tone->tone_mapping, straight);
        for (int i = 0; i < 3; i++)
            c[i] = straight[i] * own;
    }
    vf inverse = 1.0f / alpha;
    for (int i = 0; i < 3; i++)
        c[i] = (c[i] + transmittance * background[i]) * inverse;
    return rgb_bytes(c) | alpha_byte(alpha);
}

PR_INLINE vf mean_transmittance(const PrAccumulation *accumulation, unsigned block, unsigned second,
                                unsigned color_samples) {
    vf sum = vf_from_eights(accumulation->transmittance[block * color_samples],
                            accumulation->transmittance[second * color_samples]);
    for (unsigned s = 1; s < color_samples; s++)
        sum += vf_from_eights(accumulation->transmittance[block * color_samples + s],
                              accumulation->transmittance[second * color_samples + s]);
    return sum * (1.0f / (float)color_samples);
}

/* The usual case: no tone mapping, and an opaque colour behind. A row is summed and then encoded, in two short loops.
 */
PR_INLINE void encode_over_color(const PrTile *tile, const PrAccumulation *accumulation, PrToneSettings tone,
                                 PrRegion out, unsigned color_samples) {
    unsigned columns = (unsigned)block_columns(tile);
    for (unsigned first = 0; first < (unsigned)block_rows(tile) * PR_BLOCK_COLUMNS; first += PR_BLOCK_COLUMNS) {
        _Alignas(64) float light[3 * PR_PACKET];
        vi untouched[PR_PACKET / PR_LANES], all_untouched = vi_all(-1);
        for (unsigned column = 0; column < columns; column += PR_EIGHTS) {
            unsigned block = first + column, second = block + PR_EIGHTS - 1;
            vf transmittance = mean_transmittance(accumulation, block, second, color_samples);
            all_untouched &= untouched[column / PR_EIGHTS] =
                vf_eq(transmittance, vf_all(1)) &
                vf_eq(vf_from_eights(accumulation->color[block][3], accumulation->color[second][3]), vf_all(0));
            for (int i = 0; i < 3; i++)
                vf_store(light + i * PR_PACKET + 8 * column,
                         vf_from_eights(accumulation->color[block][i], accumulation->color[second][i]) * tone.exposure +
                             transmittance * tone.background[i]);
        }
        for (unsigned column = 0; column < columns && vi_bits(all_untouched) != PR_ALL_LANES; column += PR_EIGHTS) {
            vi bytes = vi_select(untouched[column / PR_EIGHTS], vi_all((int32_t)tone.background_bytes),
                                 opaque_bytes(light + 8 * column, &tone, 1));
            store_blocks(&out, first + column, first + column + (PR_EIGHTS == 2 && column + 1 < columns), bytes);
        }
    }
}

void PR_KERNEL(encode_accumulation)(const PrTile *tile, const PrAccumulation *accumulation, const PrToneSettings *tone,
                                    int on_image, const PrRegion *color, const PrRegion *linear) {
    int color_samples = tile->pattern->color_samples;
    if (!on_image && !linear && !tone->tone_mapping && tone->background[3] == 1 &&
        (color_samples == 1 || color_samples == 4)) {
        if (color_samples == 1)
            encode_over_color(tile, accumulation, *tone, *color, 1);
        else
            encode_over_color(tile, accumulation, *tone, *color, 4);
        return;
    }
    vf plain[4], decoded[4];
    for (int i = 0; i < 4; i++)
        plain[i] = vf_all(tone->background[i]);
    const vf *background = on_image ? decoded : plain;
    for (int row = 0; row < block_rows(tile); row++)
        for (int column = 0; column < block_columns(tile); column += PR_EIGHTS) {
            unsigned block = (unsigned)(row * PR_BLOCK_COLUMNS + column);
            unsigned second = block + (PR_EIGHTS == 2 && column + 1 < block_columns(tile));
            vf transmittance = mean_transmittance(accumulation, block, second, (unsigned)color_samples), own[4];
            for (int i = 0; i < 4; i++)
                own[i] = vf_from_eights(accumulation->color[block][i], accumulation->color[second][i]);
            vi untouched = vf_eq(transmittance, vf_all(1)) & vf_eq(own[3], vf_all(0));
            if (vi_bits(untouched) == PR_ALL_LANES && !linear)
                continue;
            vi behind = on_image ? load_blocks(color, block, second) : vi_all((int32_t)tone->background_bytes);
            if (on_image)
                decode_premultiplied(tone->srgb_to_linear, behind, decoded);
            vf alpha = vf_min(1.0f - transmittance * (1.0f - background[3]) + own[3], vf_all(1));
            if (vi_bits(untouched) != PR_ALL_LANES)
                store_blocks(color, block, second,
                             vi_select(untouched, behind, encoded(tone, own, transmittance, background, alpha)));
            if (linear) {
                vf rows[4] = {own[0] + transmittance * background[0], own[1] + transmittance * background[1],
                              own[2] + transmittance * background[2], vf_select(untouched, background[3], alpha)};
                vf_transpose(rows);
#pragma GCC unroll 16
                for (int lane = 0; lane < PR_LANES; lane++)
                    vf4_store(block_in(linear, lane < 8 ? block : second, 16) + lane / 4 % 2 * linear->stride +
                                  lane % 4 * 16,
                              vf_four(rows[lane % 4], lane / 4));
            }
        }
}
