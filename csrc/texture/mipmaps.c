/* Texturing, once for each texture. Takes an image, decodes it to linear light, and builds the atlas (texture.h)
 * that sampler.c reads: box-filtered mip levels, each with its border. */
#include "kernels.h"
#include "simd/simd.h"

typedef int16_t Texel __attribute__((vector_size(8), aligned(2), may_alias));

typedef struct {
    size_t first; /* the top-left texel inside the border */
    int width, height;
} Level;

static Level level_of(const PrTexture *t, int level) {
    size_t left = level ? PR_LEVEL_LEFT(t->width) : 0, top = level ? PR_LEVEL_TOP(t->height, level) : 0;
    int width = t->width >> level, height = t->height >> level;
    return (Level){(top + 1) * (size_t)t->stride + left + 1, width ? width : 1, height ? height : 1};
}

PR_INLINE vf4 read_texel(const void *texels, size_t at, int is_float) {
    return is_float ? vf4_load((const float *)texels + 4 * at)
                    : __builtin_convertvector(__builtin_convertvector(((const Texel *)texels)[at], vi4), vf4);
}

PR_INLINE void write_texel(void *texels, size_t at, int is_float, vf4 value) {
    if (is_float)
        vf4_store((float *)texels + 4 * at, value);
    else
        ((Texel *)texels)[at] = __builtin_convertvector(__builtin_convertvector(value + 0.5f, vi4), Texel);
}

PR_INLINE void decode_bytes(const uint8_t *from, int width, int channels, const int16_t *table, int16_t *to) {
    for (int x = 0; x < width; x++, from += channels, to += 4) {
        int16_t r = table[from[0]], g = table[from[channels > 2]], b = table[from[channels > 2 ? 2 : 0]];
        to[0] = r, to[1] = g, to[2] = b, to[3] = (int16_t)(channels % 2 ? PR_TEXEL_ONE : from[channels - 1] * 128);
    }
}

static void decode_row(const PrTexture *t, const void *image, int channels, int wide, const int16_t *table, size_t y) {
    size_t from = y * (size_t)t->width * (size_t)channels, to = 4 * (level_of(t, 0).first + y * (size_t)t->stride);
    if (!t->is_float && !wide && channels == 3)
        decode_bytes((const uint8_t *)image + from, t->width, 3, table, (int16_t *)t->texels + to);
    else if (!t->is_float && !wide)
        decode_bytes((const uint8_t *)image + from, t->width, channels, table, (int16_t *)t->texels + to);
    for (int x = 0; x < t->width && (t->is_float || wide); x++, from += (size_t)channels)
        for (size_t i = 0; i < 4; i++, to++) {
            size_t at = from + (i == 3 ? (size_t)channels - 1 : channels > 2 ? i : 0);
            int absent = i == 3 && channels % 2;
            if (t->is_float) {
                ((float *)t->texels)[to] = absent ? 1 : ((const float *)image)[at];
            } else {
                uint32_t word = absent ? 65535 : ((const uint16_t *)image)[at];
                ((int16_t *)t->texels)[to] = i == 3 ? (int16_t)((word * PR_TEXEL_ONE + 32767) / 65535) : table[word];
            }
        }
}

/* The shares of texels 2i, 2i + 1 and 2i + 2 of `from` that lie under texel i of `to`. Returns how many count. */
PR_INLINE int box_weights(int from, int to, int i, float weights[3]) {
    if (from % 2 == 0 || from == 1) {
        weights[0] = weights[1] = from == 1 ? 1 : 0.5f;
        return from == 1 ? 1 : 2;
    }
    weights[0] = (float)(to - i) / (float)from, weights[1] = (float)to / (float)from;
    weights[2] = (float)(i + 1) / (float)from;
    return 3;
}

PR_INLINE void halve(const PrTexture *t, Level from, Level to, int is_float) {
    size_t stride = (size_t)t->stride;
    void *texels = t->texels;
    for (int y = 0; y < to.height; y++) {
        float down[3], across[3];
        int rows = box_weights(from.height, to.height, y, down);
        size_t in = from.first + 2 * (size_t)y * stride, out = to.first + (size_t)y * stride;
        for (int x = 0; x < to.width; x++, in += 2) {
            vf4 sum = {0};
            if (rows == 2 && from.width % 2 == 0) {
                sum = read_texel(texels, in, is_float) * 0.25f + read_texel(texels, in + 1, is_float) * 0.25f +
                      (read_texel(texels, in + stride, is_float) * 0.25f +
                       read_texel(texels, in + stride + 1, is_float) * 0.25f);
            } else {
                for (int j = 0, columns = box_weights(from.width, to.width, x, across); j < rows; j++)
                    for (int i = 0; i < columns; i++)
                        sum +=
                            read_texel(texels, in + (size_t)j * stride + (size_t)i, is_float) * (down[j] * across[i]);
            }
            write_texel(texels, out + (size_t)x, is_float, sum);
        }
    }
}

static void add_border(const PrTexture *t, Level level) {
    PR_ASSERT(level.first % (size_t)t->stride + (size_t)level.width < (size_t)t->stride); /* room for the border */
    ptrdiff_t size = t->is_float ? 16 : 8, row = t->stride * size, last = (level.width - 1) * size;
    char *first = (char *)t->texels + (ptrdiff_t)level.first * size, *bottom = first + (level.height - 1) * row;
    for (char *at = first; at <= bottom; at += row) {
        memcpy(at - size, at + (t->wrap[0] == PR_WRAP_REPEAT ? last : 0), (size_t)size);
        memcpy(at + last + size, at + (t->wrap[0] == PR_WRAP_REPEAT ? 0 : last), (size_t)size);
    }
    memcpy(first - row - size, (t->wrap[1] == PR_WRAP_REPEAT ? bottom : first) - size, (size_t)(last + 3 * size));
    memcpy(bottom + row - size, (t->wrap[1] == PR_WRAP_REPEAT ? first : bottom) - size, (size_t)(last + 3 * size));
}

void PR_KERNEL(fill_texture)(const PrTexture *texture, const void *image, int channels, int wide,
                             const int16_t *table) {
    PR_ASSERT_RANGE(channels, 1, 4);
    PR_ASSERT(texture->width > 0 && texture->height > 0 && (texture->is_float || table));
    for (size_t y = 0; y < (size_t)texture->height; y++)
        decode_row(texture, image, channels, wide, table, y);
    for (int level = 0; level < texture->levels; level++) {
        if (level && texture->is_float)
            halve(texture, level_of(texture, level - 1), level_of(texture, level), 1);
        else if (level)
            halve(texture, level_of(texture, level - 1), level_of(texture, level), 0);
        add_border(texture, level_of(texture, level));
    }
}
