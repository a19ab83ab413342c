/* Rasterization beyond the plain depth test (fragment_filter.h). One sample of each pixel of a block, a lane. */
#include "raster/blocks.h"

#define ROUNDING 4e-6f /* of a depth key, in proportion */

/* In tile coordinates. `index` is a place in PrTile.samples. */
PR_INLINE void sample_positions(const PrTile *tile, unsigned index, vf *x, vf *y) {
    unsigned count = (unsigned)tile->pattern->sample_count, block = count == 1 ? index : index / count;
    int sample = (int)(index - block * count);
    if (tile->lens) {
        *x = vf_load(lens_positions(tile, block, sample)), *y = vf_load(lens_positions(tile, block, sample) + 8);
    } else {
        *x = vf_load(COLUMN_X[block % PR_BLOCK_COLUMNS]) + (float)tile->pattern->dx[sample];
        *y = vf_load(ROW_Y[block / PR_BLOCK_COLUMNS]) + (float)tile->pattern->dy[sample];
    }
}

/* The step from each sample to its line's axis. `line` is the line's placement. */
PR_INLINE void steps_to_axis(const PrTile *tile, unsigned index, const vf line[4], vf *to_x, vf *to_y) {
    vf x, y;
    sample_positions(tile, index, &x, &y);
    vf along[2] = {line[2] - line[0], line[3] - line[1]}, from[2] = {x - line[0], y - line[1]};
    vf u[2] = {along[0], along[1]}, v[2] = {from[0], from[1]};
    if (tile->lens) { /* a line is widened at right angles in the real image, so this undoes the lens's stretch */
        const float *m = tile->lens->stretch;
        u[0] = along[0] * m[3] - along[1] * m[1], u[1] = along[1] * m[0] - along[0] * m[2];
        v[0] = from[0] * m[3] - from[1] * m[1], v[1] = from[1] * m[0] - from[0] * m[2];
    }
    vf share = vf_clamp((v[0] * u[0] + v[1] * u[1]) / (u[0] * u[0] + u[1] * u[1]), 0, 1);
    *to_x = share * along[0] - from[0], *to_y = share * along[1] - from[1];
}

/* Of the lanes in `tested`, where a triangle is stored, those in which the line shows. `gap` is how much nearer the
 * triangle is, and `face` is its placement. */
static vi test_at_axis(const PrTile *tile, const PrLineTest *test, unsigned index, vi tested, vi line_id, vf key,
                       vf gap, const vf face[4]) {
    int32_t ids[PR_LANES]; /* an idle lane reads the first row, which may hold anything */
    vi_store(ids, line_id & tested);
    vf line[4], to_x, to_y;
    vi in_front = vf_le(gap, vf_all(0));
    vf_gather4_at(tile->placements, ids, sizeof(PrPlacement), line);
    steps_to_axis(tile, index, line, &to_x, &to_y);
    vf distance = vf_sqrt(to_x * to_x + to_y * to_y), slope = vf_abs(face[0]) + vf_abs(face[1]), thickness = face[2];
    vf unit = vf_abs(key) * test->unit_scale + test->unit_constant, rise = unit * distance; /* of a slope of 1 */
    vf recession = -(face[0] * to_x + face[1] * to_y), below_plane = gap - recession;

    /* Between a small triangle and the axis lie others, over which the surface may bend. */
    vf crossed = distance / thickness, rounding = vf_abs(key) * ROUNDING + 3.0f * slope;
    vf bend = vf_min(4.0f * crossed * crossed, vf_all(1.25f)) * (vf_abs(recession) + 0.25f * rise);
    vf tolerance = rounding + vf_select(in_front, bend, vf_min(bend, 4.0f * rise));
    /* The last facet before a contour can be seen edge-on, and then takes up depth but no room on the screen. */
    vi is_contour =
        test->is_contour ? (vi)vf_gather_at(test->is_contour, (line_id & tested) >> PR_CLUSTER_BITS) : vi_all(0);
    vf last_facet = 2.0f * slope * vf_min(thickness, vf_all(16 * PR_SUBPIXELS));
    tolerance += vf_keep(is_contour & vf_gt(recession, rise), 1.25f * recession + last_facet);

    /* A plane that passes far behind the axis belongs to the rim of something in front. */
    vi is_near = vf_ge(below_plane, -tolerance) | vf_le(gap, 4.0f * rise + rounding);
    vi is_in_reach = is_contour | vf_le(gap, (rise + unit * (PR_SUBPIXELS / 4)) * (float)PR_STEEPEST);
    return tested &
           vi_select(in_front, ~vf_gt(below_plane, tolerance), vf_le(below_plane, tolerance) & is_near & is_in_reach);
}

/* The depth test of lines against the tile's buffer: those of the lanes in `covered` that pass. */
PR_INLINE vi test_lines(const PrTile *tile, const PrLineTest *test, unsigned index, vi covered, vi line_id, vf key) {
    const PrSamples *stored = tile->samples + index;
    vf gap = vf_load(stored->depth_key) - key, face[4];
    vi in_front = covered & vf_le(gap, vf_all(0)), tested = covered & ~(vi_load(stored->id) >> 31);
    if (!vi_bits(tested))
        return in_front;
    int32_t ids[PR_LANES];
    vi_store(ids, vi_load(stored->id) & tested);
    vf_gather4_at(tile->placements, ids, sizeof(PrPlacement), face);
    /* Most lines are farther from the surface than its slope and bend could make up for across the widest one. */
    vf rise = (vf_abs(face[0]) + vf_abs(face[1])) * test->reach;
    vf most =
        2.5f * rise + vf_abs(key) * (test->unit_scale * test->reach + ROUNDING) + test->unit_constant * test->reach;
    tested &=
        vf_eq(face[3], vf_all(PR_INFINITY)) & vf_gt(gap, -rise) & (test->is_contour ? vi_all(-1) : vf_le(gap, most));
    if (!vi_bits(tested))
        return in_front;
    return (in_front & ~tested) | test_at_axis(tile, test, index, tested, line_id, key, gap, face);
}

PR_INLINE vi inside_planes(const PrTile *tile, const PrFragmentFilter *filter, unsigned index, vf key) {
    vi inside = vi_all(-1);
    vf x, y;
    sample_positions(tile, index, &x, &y);
    for (int i = 0; i < filter->plane_count; i++) {
        const float *plane = filter->planes[i];
        vf by_key = key * plane[2]; /* a surface that lies in the plane is kept */
        vf rounding = vf_abs(by_key) * ROUNDING + 0.5f * (__builtin_fabsf(plane[0]) + __builtin_fabsf(plane[1]));
        inside &= vf_ge((x * plane[0] + y * plane[1]) + (by_key + plane[3]), -rounding);
    }
    return inside;
}

void PR_KERNEL(filter_fragments)(PrTile *tile, size_t first, const PrFragmentFilter *filter) {
    PrFragment *kept = tile->fragments + first;
    for (const PrFragment *next = kept, *end = tile->fragments + tile->fragment_count; next < end; next++) {
        PrFragment fragment = *next;
        const PrSamples *stored = tile->samples + fragment.sample;
        vf key = vf_load(fragment.depth_key), stored_key = vf_load(stored->depth_key);
        vi shows = vf_gt(key, vf_all(-PR_INFINITY));
        if (filter->plane_count)
            shows &= inside_planes(tile, filter, fragment.sample, key);
        if (filter->key_step > 0) { /* the farthest level is that of an empty buffer */
            vf level = vf_from(vi_round(vf_min((key - tile->far_key) / filter->key_step, vf_all(1 << 30))));
            shows &= vf_gt(level, vf_all(0)), key = tile->far_key + level * filter->key_step;
        }
        if (filter->tests_depth) {
            shows = filter->lines ? test_lines(tile, filter->lines, fragment.sample, shows, vi_all(fragment.id), key)
                                  : shows & vf_ge(key, stored_key);
            if (fragment.depth_mode == PR_DEPTH_UNDERLAY)
                shows &= vi_gt(vi_all(fragment.id), vi_load(stored->id));
        }
        vf_store(fragment.depth_key, vf_select(shows, key, vf_all(-PR_INFINITY)));
        *kept = fragment, kept += vi_bits(shows) != 0;
    }
    tile->fragment_count = (size_t)(kept - tile->fragments);
}

void PR_KERNEL(keep_fragments)(PrTile *tile, size_t first) {
    for (size_t i = first; i < tile->fragment_count; i++) {
        const PrFragment *fragment = tile->fragments + i;
        PrSamples *stored = tile->samples + fragment->sample;
        vf keys = vf_load(stored->depth_key), own = vf_load(fragment->depth_key);
        vi ids = vi_load(stored->id);
        vf_keep_nearer(&keys, &ids, vf_eq(own, vf_all(-PR_INFINITY)), own, vi_all(fragment->id));
        vf_store(stored->depth_key, keys), vi_store(stored->id, ids);
    }
    tile->fragment_count = first;
}

/* Samples outside the image keep their key. */
PR_INLINE void empty_samples(const PrTile *tile, PrSamples *samples, vi covered) {
    vf_store(samples->depth_key, vf_select(covered, vf_all(tile->far_key), vf_load(samples->depth_key)));
    vi_store(samples->id, vi_all(-1));
}

void PR_KERNEL(merge_lines)(PrTile *tile, PrSamples *lines, const PrLineTest *test) {
    for (unsigned index = 0; index < PR_BLOCKS * (unsigned)tile->pattern->sample_count; index++) {
        vi id = vi_load(lines[index].id), covered = ~(id >> 31);
        if (!vi_bits(covered))
            continue;
        PrSamples *stored = tile->samples + index;
        vf key = vf_load(lines[index].depth_key), stored_key = vf_load(stored->depth_key);
        vi shows = test_lines(tile, test, index, covered, id, key);
        vf_store(stored->depth_key, vf_select(shows, key, stored_key));
        vi_store(stored->id, vi_select(shows, id, vi_load(stored->id)));
        empty_samples(tile, lines + index, covered);
    }
}

void PR_KERNEL(fragments_of)(PrTile *tile, PrSamples *samples) {
    for (unsigned index = 0; index < PR_BLOCKS * (unsigned)tile->pattern->sample_count; index++) {
        vi id = vi_load(samples[index].id), covered = ~(id >> 31);
        if (!vi_bits(covered))
            continue;
        for (unsigned left = vi_bits(covered); left;) {
            PrFragment *fragment = tile->fragments + tile->fragment_count++;
            fragment->id = samples[index].id[__builtin_ctz(left)];
            fragment->sample = (uint16_t)index, fragment->depth_mode = PR_DEPTH_SORTED;
            vi own = vi_eq(id, vi_all(fragment->id));
            vf_store(fragment->depth_key, vf_select(own, vf_load(samples[index].depth_key), vf_all(-PR_INFINITY)));
            left &= ~vi_bits(own);
        }
        empty_samples(tile, samples + index, covered);
    }
}
