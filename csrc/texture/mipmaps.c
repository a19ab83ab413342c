/* Texturing, once for each texture. Takes images, decodes them to linear light, and builds the atlas (texture.h)
 * that sampler.c reads: box-filtered mip levels, each with its border. */
#define PR_WIDE
#include "kernels.h"
#include "simd/simd.h"

/* Four channels of a texel. */
typedef int16_t Quad __attribute__((vector_size(8), aligned(2), may_alias));

typedef struct {
    char *texels;
    size_t texel_size;
    int width, height;
} Level;

PR_INLINE Level level_of(const PrTexture *t, int level) {
    PR_ASSERT_RANGE(level, 0, t->levels - 1);
    size_t size = (size_t)t->channels * (t->is_float ? sizeof(float) : sizeof(int16_t));
    return (Level){(char *)t->texels + (size_t)t->starts[level] * size, size, (int)t->widths[level],
                   (int)t->heights[level]};
}

/* The start of a strip's row, which is the copy of the texel to its left. Rows -1 and `height` are the border. */
PR_INLINE char *row_of(Level level, int strip, int y) {
    PR_ASSERT(0 <= strip && strip < PR_STRIPS(level.width) && -1 <= y && y <= level.height);
    return level.texels + (size_t)(strip * (level.height + 2) + y + 1) * PR_STRIP_ROW * level.texel_size;
}

/* Column `width` is the border. */
PR_INLINE char *texel_at(Level level, int x, int y) {
    return row_of(level, x >> PR_STRIP_BITS, y) + (size_t)((x & (PR_STRIP - 1)) + 1) * level.texel_size;
}

PR_INLINE int at_most(int a, int b) { return a < b ? a : b; }

PR_INLINE const char *source_at(const PrChannel *source, int x, int y) {
    return (const char *)source->values + y * source->row_step + x * source->step;
}

static void decode_run(const PrChannel *source, int x, int y, int count, int channels, int is_float, char *to) {
    const char *from = source_at(source, x, y);
    for (int i = 0; i < count * channels; i += channels, from += source->step)
        if (is_float)
            ((float *)to)[i] = *(const float *)from;
        else
            ((int16_t *)to)[i] = source->table[source->is_wide ? *(const uint16_t *)from : *(const uint8_t *)from];
}

/* The usual case of decode_run: a whole row of a strip, from bytes. Constant steps leave two loads and a store. */
PR_INLINE void decode_bytes(const uint8_t *from, int step, const int16_t *table, int channels, int16_t *to) {
#pragma GCC unroll 32
    for (int i = 0; i < PR_STRIP; i++) {
        int16_t value = table[from[i * step]];
        __asm__("" : "+r"(value)); /* or the compiler inserts the values into vectors one by one, which is slower */
        to[i * channels] = value;
    }
}

/* The next row of both the sources and the atlas is prefetched, because the runs are too short for the processor to. */
PR_INLINE void decode_strips(const PrTexture *t, const PrChannel *sources, int channels, int left, int right) {
    Level level = level_of(t, 0);
    for (int y = 0; y < level.height; y++)
        for (int x = left; x < right; x += PR_STRIP) {
            char *to = texel_at(level, x, y);
            for (size_t i = 0; i < PR_STRIP_ROW * level.texel_size; i += 64)
                __builtin_prefetch(to + PR_STRIP_ROW * level.texel_size + i, 1);
            for (const PrChannel *source = sources; source < sources + channels; source++, to += t->is_float ? 4 : 2) {
                const uint8_t *from = (const uint8_t *)source_at(source, x, y);
                const char *below = source_at(source, x, at_most(y + 1, level.height - 1));
                __builtin_prefetch(below), __builtin_prefetch(below + 64);
                ptrdiff_t step = t->is_float || source->is_wide || x + PR_STRIP > right ? -1 : source->step;
                if (step == 3)
                    decode_bytes(from, 3, source->table, channels, (int16_t *)to);
                else if (step == 4)
                    decode_bytes(from, 4, source->table, channels, (int16_t *)to);
                else if (step == 0)
                    decode_bytes(from, 0, source->table, channels, (int16_t *)to);
                else
                    decode_run(source, x, y, at_most(PR_STRIP, right - x), channels, t->is_float, to);
            }
        }
}

PR_INLINE vf4 read_quad(const char *texel, int quad, int is_float) {
    return is_float ? vf4_load(texel)
                    : __builtin_convertvector(__builtin_convertvector(((const Quad *)texel)[quad], vi4), vf4);
}

PR_INLINE void write_quad(char *texel, int quad, int is_float, vf4 value) {
    if (is_float)
        vf4_store(texel, value);
    else
        ((Quad *)texel)[quad] = __builtin_convertvector(__builtin_convertvector(value + 0.5f, vi4), Quad);
}

/* Filtering then gives clear texels no say in the colour, so a cut-out's edge takes no tint from them. */
static void premultiply(const PrTexture *t, int left, int right) {
    Level level = level_of(t, 0);
    for (int start = left; start < right; start += PR_STRIP)
        for (int y = 0; y < level.height; y++) {
            char *texel = texel_at(level, start, y);
            for (int x = start; x < at_most(start + PR_STRIP, right); x++, texel += level.texel_size) {
                vf4 rgba = read_quad(texel, 0, t->is_float);
                float weight = PR_ALPHA_WEIGHT(t->is_float ? rgba[3] : rgba[3] / PR_TEXEL_ONE);
                write_quad(texel, 0, t->is_float, rgba * (vf4){weight, weight, weight, 1});
            }
        }
}

void PR_KERNEL(decode_texels)(const PrTexture *t, const PrChannel *sources, int first, int count) {
    PR_ASSERT_EACH(c, t->channels, t->is_float || sources[c].table);
    int left = first * PR_STRIP, right = at_most((first + count) * PR_STRIP, t->width);
    if (t->channels == 4)
        decode_strips(t, sources, 4, left, right);
    else if (t->channels == 8)
        decode_strips(t, sources, 8, left, right);
    else
        decode_strips(t, sources, 12, left, right);
    if (t->is_premultiplied)
        premultiply(t, left, right);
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

/* One texel, for any sizes. */
PR_INLINE void average_box(Level from, Level to, int x, int y, int quads, int is_float) {
    float down[3], across[3];
    int rows = box_weights(from.height, to.height, y, down), columns = box_weights(from.width, to.width, x, across);
    vf4 sums[PR_MAX_CHANNELS / 4] = {0};
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++)
            for (int quad = 0; quad < quads; quad++)
                sums[quad] += read_quad(texel_at(from, 2 * x + i, 2 * y + j), quad, is_float) * (down[j] * across[i]);
    for (int quad = 0; quad < quads; quad++)
        write_quad(texel_at(to, x, y), quad, is_float, sums[quad]);
}

/* Makes PR_STRIP / 2 integer texels from two whole rows of a strip. A sum of two values fits 16 bits and a sum of four
 * does not, so the two halves are averaged without being added. */
PR_INLINE void average_fours(const char *upper, int quads, char *to) {
    const size_t size = 8 * (size_t)quads;
    char sums[PR_STRIP * 2 * PR_MAX_CHANNELS + sizeof(vi)], means[PR_STRIP * 2 * PR_MAX_CHANNELS];
    for (size_t i = 0; i < PR_STRIP * size; i += sizeof(vi))
        vi_store(sums + i, (vi)((vus)vi_load(upper + i) + (vus)vi_load(upper + PR_STRIP_ROW * size + i)));
    vi_store(sums + PR_STRIP * size, vi_all(0));
    for (size_t i = 0; i < PR_STRIP * size; i += sizeof(vi)) {
        vus a = (vus)vi_load(sums + i), b = (vus)vi_load(sums + size + i);
        vi_store(means + i, (vi)(((a & b) + ((a ^ b) >> 1) + 1) >> 1));
    }
    for (size_t i = 0; i < PR_STRIP / 2; i++)
        memcpy(to + i * size, means + 2 * i * size, size);
}

PR_INLINE void halve(Level from, Level to, int left, int right, int quads, int is_float) {
    int is_even = !is_float && from.width % 2 == 0 && from.height % 2 == 0;
    for (int start = left; start < right; start += PR_STRIP)
        for (int y = 0; y < to.height; y++) {
            int x = start, end = at_most(start + PR_STRIP, right);
            for (; is_even && x + PR_STRIP / 2 <= end; x += PR_STRIP / 2)
                average_fours(texel_at(from, 2 * x, 2 * y), quads, texel_at(to, x, y));
            for (; x < end; x++)
                average_box(from, to, x, y, quads, is_float);
        }
}

void PR_KERNEL(halve_texels)(const PrTexture *t, int level, int first, int count) {
    Level from = level_of(t, level - 1), to = level_of(t, level);
    int left = first * PR_STRIP, right = at_most((first + count) * PR_STRIP, to.width);
    if (t->is_float)
        halve(from, to, left, right, 1, 1);
    else if (t->channels == 4)
        halve(from, to, left, right, 1, 0);
    else if (t->channels == 8)
        halve(from, to, left, right, 2, 0);
    else
        halve(from, to, left, right, 3, 0);
}

void PR_KERNEL(add_borders)(const PrTexture *t, int index, int first, int count) {
    Level level = level_of(t, index);
    int last = level.width - 1, bottom = level.height - 1, strips = PR_STRIPS(level.width);
    int repeats_across = t->wrap[0] == PR_WRAP_REPEAT, repeats_down = t->wrap[1] == PR_WRAP_REPEAT;
    for (int strip = first; strip < at_most(first + count, strips); strip++) {
        int before = strip ? strip * PR_STRIP - 1 : repeats_across ? last : 0;
        for (int y = 0; y <= bottom; y++)
            memcpy(row_of(level, strip, y), texel_at(level, before, y), level.texel_size);
        for (int y = 0; y <= bottom && strip == strips - 1; y++)
            memcpy(texel_at(level, last + 1, y), texel_at(level, repeats_across ? 0 : last, y), level.texel_size);
        size_t row_size = PR_STRIP_ROW * level.texel_size;
        memcpy(row_of(level, strip, -1), row_of(level, strip, repeats_down ? bottom : 0), row_size);
        memcpy(row_of(level, strip, bottom + 1), row_of(level, strip, repeats_down ? 0 : bottom), row_size);
    }
}
