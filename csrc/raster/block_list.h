/* Set-up, last step for small triangles. Takes each one's box of blocks (triangle_setup.c), and lists the blocks
 * that small_triangles.h must test, for all of them in one list.
 *
 * An element of the list has the triangle's slot in bits 9 to 15, and the block in bits 0 to 8. A box has its number of
 * elements in bits 24 to 31, its width in blocks in bits 16 to 23, and its top-left element in bits 0 to 15. */
#ifndef PR_BLOCK_LIST_H
#define PR_BLOCK_LIST_H

#include "raster/blocks.h"

/* Trimming pays once the average box's entries, times the samples in a pixel, are more than this. */
#define TRIMMED_FROM 12

/* For each width of a box: the numbers of its first 16 blocks, relative to its top-left one. */
#define STEP(i, columns) ((i) / (columns) * PR_BLOCK_COLUMNS + (i) % (columns))
#define FOUR_STEPS(i, columns) STEP(i, columns), STEP(i + 1, columns), STEP(i + 2, columns), STEP(i + 3, columns)
#define BOX(columns) {FOUR_STEPS(0, columns), FOUR_STEPS(4, columns), FOUR_STEPS(8, columns), FOUR_STEPS(12, columns)}
static const BlockRun BOXES[PR_BLOCK_COLUMNS] = {PR_SIXTEEN(BOX, 1)};

/* 1 if an entry stands for a block and the one below it, which together fill a vector of sixteen lanes; else 0. */
PR_INLINE int is_tall(const PrRasterState *state) { return PR_EIGHTS == 2 && state->depth_mode == PR_DEPTH_OPAQUE; }

PR_INLINE void list_whole_boxes(const int32_t *boxes, int box_count, int tall, PrSmallTriangles *small) {
    uint16_t *block_list = small->block_list;
    for (int i = 0; i < box_count; i++) {
        size_t count = (uint32_t)boxes[i] >> 24, columns = boxes[i] >> 16 & 0xFF;
        BlockRun steps = BOXES[columns - 1];
        *(BlockRun *)block_list = steps + (steps & (uint16_t)(-tall * PR_BLOCK_COLUMNS)) + (uint16_t)boxes[i];
        if (__builtin_expect(count > 16, 0)) {
            BlockRun row = BOXES[15] + (uint16_t)boxes[i];
            for (size_t done = 0; done < count; done += columns, row += (uint16_t)(PR_BLOCK_COLUMNS << tall))
                *(BlockRun *)(block_list + done) = row;
        }
        block_list += count;
    }
    small->block_count = (int)(block_list - small->block_list);
}

/* At least half of a box lies outside its triangle, and this leaves those blocks out. A block is outside an edge if
 * even its innermost corner is. Each lane tests one entry, in rows of four. */
PR_INLINE void list_trimmed_boxes(const int32_t *boxes, int box_count, int tall, int reach, int edge_count,
                                  PrSmallTriangles *small) {
    const vi across = vi_lanes() & 3, down = vi_lanes() >> 2;
    const vus extent =
        (vus)pack(vi_all(3 * PR_SUBPIXELS + 2 * reach), vi_all((1 + 2 * tall) * PR_SUBPIXELS + 2 * reach));
    const vus origin = (vus)pack(vi_all(PR_CENTRE(0) - reach), vi_all(PR_CENTRE(0) - reach));
    int32_t block_list[PR_CLUSTER_SIZE * PR_SMALL_BLOCKS + 16];
    int count = 0;
    for (int i = 0; i < box_count; i++) {
        int blocks = boxes[i] >> 24, columns = boxes[i] >> 16 & 0xFF, first = boxes[i] & 0xFFFF, slot = first >> 9;
        vi edge[4], offset[4];
        vus corner[4];
        for (int k = 0; k < edge_count; k++) {
            edge[k] = vi_all(small->edge[k][slot]), offset[k] = vi_all(small->offset[k][slot]);
            corner[k] = origin + (extent & ~(vus)((vs)edge[k] >> 15));
        }
        for (int row = 0, column = 0; row * columns < blocks;) {
            vi listed =
                (first + (row * PR_BLOCK_COLUMNS << tall) + column) + ((down * PR_BLOCK_COLUMNS << tall) + across);
            vus at = (vus)((vi)((vu)(listed & 15) << 26) | (listed & 0x1F0) << 5);
            vi outside =
                (columns - column - 1 - across) | (blocks - row * columns - 1 - vi_dot16(down, vi_all(columns)));
            for (int k = 0; k < edge_count; k++)
                outside |= (vi)((vu)vi_dot16(edge[k], (vi)(at + corner[k])) + (vu)offset[k]);
            count += vi_compress(block_list + count, listed, vi_bits(outside) ^ PR_ALL_LANES);
            column += 4;
            row += column < columns ? 0 : PR_LANES / 4, column = column < columns ? column : 0;
        }
    }
    for (int i = 0; i < count; i += 16)
        for (int k = i; k < i + 16; k++)
            small->block_list[k] = (uint16_t)block_list[k];
    small->block_count = count;
}

PR_INLINE void list_blocks(const int32_t *boxes, int box_count, int tall, const PrPattern *pattern,
                           PrSmallTriangles *small) {
    int blocks = 0;
    for (int i = 0; i < box_count; i++)
        blocks += boxes[i] >> 24;
    if (blocks * pattern->sample_count <= TRIMMED_FROM * box_count)
        list_whole_boxes(boxes, box_count, tall, small);
    else if (small->edge_count == 3)
        list_trimmed_boxes(boxes, box_count, tall, pattern->reach, 3, small);
    else
        list_trimmed_boxes(boxes, box_count, tall, pattern->reach, 4, small);
    PR_ASSERT(small->block_count <= blocks && blocks <= PR_CLUSTER_SIZE * PR_SMALL_BLOCKS);
}

#endif
