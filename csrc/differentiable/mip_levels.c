/* The mip levels of a differentiable texture, in which a texel is the mean of the four under it, and their gradient.
 * One texel at a time. Along a side of one texel, the same one is taken twice. */
#include "differentiable/channels.h"

PR_INLINE void go_over_rows(const PrLevelPair *pair, size_t first_row, int rows, int is_backward, int channels) {
    size_t texel = (size_t)channels, columns = pair->width > 1 ? (size_t)pair->width / 2 : 1;
    size_t fine_row = (size_t)pair->width * texel, right = pair->width > 1 ? texel : 0;
    size_t up = pair->height > 1 ? fine_row : 0;
    for (size_t row = first_row; row < first_row + (size_t)rows; row++) {
        float *fine = pair->fine + row * (fine_row + up), *coarse = pair->coarse + row * columns * texel;
        for (size_t column = 0; column < columns; column++, fine += 2 * texel, coarse += texel)
            for (int c = 0; c < channels; c += 4) {
                int left = channels - c;
                float *a = fine + c, *b = a + up;
                if (is_backward) {
                    vf4 share = load_four(coarse + c, left) * 0.25f;
                    add_four(a, left, share), add_four(a + right, left, share);
                    add_four(b, left, share), add_four(b + right, left, share);
                } else {
                    vf4 lower = load_four(a, left) + load_four(a + right, left);
                    store_four(coarse + c, left, (lower + (load_four(b, left) + load_four(b + right, left))) * 0.25f);
                }
            }
    }
}

void PR_KERNEL(halve_level)(const PrLevelPair *given, size_t first_row, int rows) {
    const PrLevelPair pair = *given;
    BY_CHANNELS(pair.channels, go_over_rows, &pair, first_row, rows, 0);
}

void PR_KERNEL(halve_level_backward)(const PrLevelPair *given, size_t first_row, int rows) {
    const PrLevelPair pair = *given;
    BY_CHANNELS(pair.channels, go_over_rows, &pair, first_row, rows, 1);
}
