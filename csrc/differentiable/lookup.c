/* A differentiable texture look-up, forward. Finds the taps for a vector of pixels (taps.h), and then adds up the
 * texels one pixel at a time. */
#define PR_WIDE
#include "differentiable/taps.h"

PR_INLINE vf4 blend(const PrLookupArguments *args, const size_t *starts, const Taps *taps, int lane, int c,
                    int channels) {
    const float *texels = args->levels[taps->level[lane]] + starts[taps->level[lane]] + c;
#define TEXEL(k)                                                                                                       \
    (taps->weight[k][lane] * load_four(texels + (size_t)taps->texel[k][lane] * (size_t)channels, channels - c))
    return tap_count(args) == 1 ? TEXEL(0) : (TEXEL(0) + TEXEL(1)) + (TEXEL(2) + TEXEL(3));
#undef TEXEL
}

PR_INLINE void blend_pixels(const PrLookupArguments *args, const size_t *starts, const Taps taps[2], unsigned lanes,
                            unsigned coarser, size_t first, int channels) {
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        for (int c = 0; c < channels; c += 4) {
            vf4 sum = blend(args, starts, taps, lane, c, channels);
            if (coarser >> lane & 1)
                sum += blend(args, starts, taps + 1, lane, c, channels);
            store_four(args->out + (first + (size_t)lane) * (size_t)channels + c, channels - c, sum);
        }
    }
}

PR_INLINE void repeat_pixel(float *out, size_t first, int channels) {
    out += first * (size_t)channels;
    for (int c = 0; c < channels; c += 4) {
        vf4 value = load_four(out - channels + c, channels - c);
        for (int lane = 0; lane < PR_LANES; lane++)
            store_four(out + (size_t)lane * (size_t)channels + c, channels - c, value);
    }
}

void PR_KERNEL(look_up)(const PrLookupArguments *given, int texture, size_t first, int count) {
    const PrLookupArguments args = *given; /* a copy, which the compiler knows that no store changes */
    size_t starts[PR_LOOKUP_LEVELS];
    find_starts(&args, texture, starts);
    for (int done = 0; done < count; done += PR_LANES, first += PR_LANES) {
        int here = smaller(count - done, PR_LANES);
        if (done && here == PR_LANES && repeat_last_place(&args, first, PR_LANES)) {
            BY_CHANNELS(args.channels, repeat_pixel, args.out, first);
            continue;
        }
        TexturePoint point;
        Taps taps[2];
        locate(&args, first, here, &point);
        unsigned lanes = vi_bits(point.is_valid) & first_lanes(here),
                 coarser = find_all_taps(&args, &point, lanes, taps);
        prefetch_taps(args.levels, starts, taps, lanes, args.channels);
        prefetch_taps(args.levels, starts, taps + 1, coarser, args.channels);
        if (lanes != PR_ALL_LANES)
            clear_pixels(args.out, first, args.channels, here);
        BY_CHANNELS(args.channels, blend_pixels, &args, starts, taps, lanes, coarser, first);
    }
}
