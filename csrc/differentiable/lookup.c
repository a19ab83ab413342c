/* A differentiable texture look-up, forward. Finds the taps for a vector of pixels (taps.h), and then adds up the
 * texels one pixel at a time. */
#define PR_WIDE
#include "differentiable/taps.h"

PR_INLINE vf4 blend(const PrLookupJob *job, const size_t *starts, const Taps *taps, int lane, int c, int channels) {
    const float *texels = job->levels[taps->level[lane]] + starts[taps->level[lane]] + c;
#define TEXEL(k)                                                                                                       \
    (taps->weight[k][lane] * load_four(texels + (size_t)taps->texel[k][lane] * (size_t)channels, channels - c))
    return tap_count(job) == 1 ? TEXEL(0) : (TEXEL(0) + TEXEL(1)) + (TEXEL(2) + TEXEL(3));
#undef TEXEL
}

PR_INLINE void blend_pixels(const PrLookupJob *job, const size_t *starts, const Taps taps[2], unsigned lanes,
                            unsigned coarser, size_t first, int channels) {
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        for (int c = 0; c < channels; c += 4) {
            vf4 sum = blend(job, starts, taps, lane, c, channels);
            if (coarser >> lane & 1)
                sum += blend(job, starts, taps + 1, lane, c, channels);
            store_four(job->out + (first + (size_t)lane) * (size_t)channels + c, channels - c, sum);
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

void PR_KERNEL(look_up)(const PrLookupJob *given, int texture, size_t first, int count) {
    const PrLookupJob job = *given; /* a copy, which the compiler knows that no store changes */
    size_t starts[PR_LOOKUP_LEVELS];
    find_starts(&job, texture, starts);
    for (int done = 0; done < count; done += PR_LANES, first += PR_LANES) {
        int here = smaller(count - done, PR_LANES);
        if (done && here == PR_LANES && repeat_last_place(&job, first, PR_LANES)) {
            BY_CHANNELS(job.channels, repeat_pixel, job.out, first);
            continue;
        }
        TexturePoint point;
        Taps taps[2];
        locate(&job, first, here, &point);
        unsigned lanes = vi_bits(point.is_valid) & first_lanes(here),
                 coarser = find_all_taps(&job, &point, lanes, taps);
        prefetch_taps(job.levels, starts, taps, lanes, job.channels);
        prefetch_taps(job.levels, starts, taps + 1, coarser, job.channels);
        if (lanes != PR_ALL_LANES)
            clear_pixels(job.out, first, job.channels, here);
        BY_CHANNELS(job.channels, blend_pixels, &job, starts, taps, lanes, coarser, first);
    }
}
