/* The environment's light, where the scene blocks it (occlusion.h). Takes a survey's geometry, tests it against the
 * sky's maps (sky_maps.h) and smooths the result, which incident_light.h then reads for each packet. */
#define PR_WIDE
#include "shade/sky_maps.h"

#define LEAST_WEIGHT 1e-3f /* of a point's four neighbours in the survey, below which none is on its surface */

/* The row's first point, in the first plane. */
PR_INLINE size_t row_start(const PrSurvey *survey, int row) {
    PR_ASSERT_RANGE(row, 0, survey->height - 1);
    return (size_t)row * survey->stride + PR_SURVEY_MARGIN;
}

PR_INLINE float *plane_at(const PrSurvey *survey, int plane, size_t point) {
    return survey->planes + (size_t)plane * survey->height * survey->stride + point;
}

typedef struct {
    V3 position, normal;
    vf footprint;
} Surfel;

PR_INLINE Surfel surfel_of(const vf *planes) {
    const vf *p = planes + PR_SURVEY_POSITION, *n = planes + PR_SURVEY_NORMAL;
    return (Surfel){{p[0], p[1], p[2]}, {n[0], n[1], n[2]}, planes[PR_SURVEY_FOOTPRINT]};
}

PR_INLINE Surfel surfel_at(const PrSurvey *survey, size_t point) {
    vf planes[PR_SURVEY_BLUR];
    for (int c = 0; c < PR_SURVEY_BLUR; c++)
        planes[c] = vf_load(plane_at(survey, c, point));
    return surfel_of(planes);
}

/* From 1 to 0, as a surfel turns away from a surface to the cosine `least`, or lies `footprints` off it. Measuring
 * along the mean of the two normals makes no distance of a steady curve. */
PR_INLINE vf likeness(V3 position, V3 normal, const Surfel *other, float least, float footprints) {
    vf along = vf_max((v3_dot(normal, other->normal) - least) * (1 / (1 - least)), vf_all(0));
    vf gap = vf_abs(v3_dot(v3_subtract(other->position, position), v3_add(normal, other->normal)));
    return along * along * vf_max(1.0f - gap / (other->footprint * (2 * footprints)), vf_all(0));
}

void PR_KERNEL(test_survey)(const PrOcclusion *occlusion, const PrLighting *lighting, int row) {
    const PrSurvey *survey = &occlusion->survey;
    for (size_t at = row_start(survey, row), end = at + survey->width; at < end; at += PR_LANES) {
        Surfel own = surfel_at(survey, at);
        vi is_seen = vf_gt(own.footprint, vf_all(0));
        Blocking found;
        if (!vi_bits(is_seen))
            continue;
        test_maps(occlusion, lighting, own.position, own.normal, &found);
        vf_store(plane_at(survey, PR_SURVEY_BLUR, at), vf_keep(is_seen, found.band_width / own.footprint));
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            vf_store(plane_at(survey, PR_SURVEY_BLOCKING + c, at), vf_keep(is_seen, found.values[c]));
    }
}

/* A pass fades out where it would reach farther than the bands are wide, so a contact shadow stays sharp. */
PR_INLINE vf strength_at(const PrSurvey *survey, size_t point, int reach) {
    vf widths = vf_load(plane_at(survey, PR_SURVEY_BLUR, point)) * (1.0f / (float)reach);
    return vf_clamp(0.5f * widths - 0.5f, reach > 2 ? 0 : 1.0f / (float)(reach * reach), 1);
}

/* Dammertz and others 2010, "Edge-avoiding a-trous wavelet transform for fast global illumination filtering". */
void PR_KERNEL(smooth_survey)(const PrSurvey *survey, int step, int row) {
    const int reach = 1 << step, from = PR_SURVEY_BLOCKING + step % 2 * PR_BLOCKING_FLOATS;
    const int to = PR_SURVEY_BLOCKING + (step + 1) % 2 * PR_BLOCKING_FLOATS;
    PR_ASSERT(reach <= PR_SURVEY_MARGIN);
    for (size_t at = row_start(survey, row), end = at + survey->width; at < end; at += PR_LANES) {
        Surfel own = surfel_at(survey, at);
        if (!vi_bits(vf_gt(own.footprint, vf_all(0))))
            continue;
        vf strength = strength_at(survey, at, reach);
        vf total = vf_all(1), sums[PR_BLOCKING_FLOATS];
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            sums[c] = vf_load(plane_at(survey, from + c, at));
        /* Neighbours count in opposite pairs, by the lesser weight, so that a gradient is kept beside an edge too. */
        for (int pair = 0; pair < 4 && vi_bits(vf_gt(strength, vf_all(0))); pair++) {
            ptrdiff_t offset = (pair ? (ptrdiff_t)survey->stride + pair - 2 : 1) * reach;
            if (pair && (row < reach || row + reach >= survey->height))
                break;
            Surfel before = surfel_at(survey, at - offset), after = surfel_at(survey, at + offset);
            vf weight = vf_min(likeness(own.position, own.normal, &before, 0.9f, 1),
                               likeness(own.position, own.normal, &after, 0.9f, 1));
            vf theirs = vf_min(strength_at(survey, at - offset, reach), strength_at(survey, at + offset, reach));
            weight *= vf_min(strength, theirs) * (pair % 2 ? 0.25f : 0.5f), total += 2.0f * weight;
            for (int c = 0; c < PR_BLOCKING_FLOATS; c++) {
                const float *middle = plane_at(survey, from + c, at);
                sums[c] += weight * (vf_load(middle - offset) + vf_load(middle + offset));
            }
        }
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            vf_store(plane_at(survey, to + c, at), sums[c] / total);
    }
}

void PR_KERNEL(finish_survey)(const PrSurvey *survey, int steps, int row) {
    for (size_t at = row_start(survey, row), end = at + survey->width; at < end; at += PR_LANES)
        for (int c = 0; c < 16; c += 4) {
            int plane = c < PR_SURVEY_BLOCKING ? c : c + steps % 2 * PR_BLOCKING_FLOATS;
            vf_scatter4(survey->points + 16 * at + c, 16, vf_load(plane_at(survey, plane, at)),
                        vf_load(plane_at(survey, plane + 1, at)), vf_load(plane_at(survey, plane + 2, at)),
                        vf_load(plane_at(survey, plane + 3, at)));
        }
}

PR_INLINE vf row_times(const float *row, V3 point) { return v3_dot(v3_all(row), point) + row[3]; }

/* Joint bilateral upsampling (Kopf and others 2007). Returns the sum of the weights. */
PR_INLINE vf sum_neighbours(const PrSurvey *survey, V3 position, V3 normal, vf *sums) {
    vf scale = 1.0f / row_times(survey->rows + 8, position), total = vf_all(0);
    vf x = row_times(survey->rows, position) * scale - 0.5f, y = row_times(survey->rows + 4, position) * scale - 0.5f;
    vf inside_x = vf_clamp(x, 0, (float)(survey->width - 1)), inside_y = vf_clamp(y, 0, (float)(survey->height - 1));
    vi is_in_view = vf_lt(vf_abs(x - inside_x) + vf_abs(y - inside_y), vf_all(2));
    vi column = vi_min(vi_trunc(inside_x), vi_all(survey->width - 2));
    vi row = vi_min(vi_trunc(inside_y), vi_all(survey->height - 2));
    vf across = inside_x - vf_from(column), down = inside_y - vf_from(row), read[8];
    int32_t index[PR_LANES];
    vi_store(index, row * survey->stride + column + PR_SURVEY_MARGIN);
    PR_IN_MEMORY(index);
    for (int k = 0; k < 4; k++) {
        const float *corner = survey->points + 16 * (size_t)(k / 2 * survey->stride + k % 2);
        vf_gather8_at(corner, index, 16 * sizeof(float), read);
        Surfel other = surfel_of(read);
        vf weight = (k % 2 ? across : 1.0f - across) * (k / 2 ? down : 1.0f - down) + 0.01f;
        weight = vf_keep(is_in_view, weight * likeness(position, normal, &other, 0.3f, 3));
        vf_gather8_at(corner + 8, index, 16 * sizeof(float), read);
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            sums[c] += weight * read[c];
        total += weight;
    }
    return total;
}

void PR_KERNEL(read_occlusion)(const PrLighting *lighting, const float *positions, const float *normals, float *out,
                               int lanes) {
    const PrOcclusion *occlusion = lighting->occlusion;
    for (int i = 0; i < lanes; i += PR_LANES) {
        V3 position = v3_load(positions + i), n = v3_unit(v3_load(normals + i));
        vf sums[PR_BLOCKING_FLOATS] = {0}, total = vf_all(0);
        if (occlusion->survey.width)
            total = sum_neighbours(&occlusion->survey, position, n, sums);
        vi is_alone = ~vf_gt(total, vf_all(LEAST_WEIGHT));
        Blocking own = {0};
        if (vi_bits(is_alone & vi_gt(vi_all(lanes - i), vi_lanes())))
            test_maps(occlusion, lighting, position, v3_scale(n, vf_keep(is_alone, vf_all(1))), &own);
        vf scale = 1.0f / total;
        for (int c = 0; c < PR_BLOCKING_FLOATS; c++)
            vf_store(out + c * PR_PACKET + i, vf_select(is_alone, own.values[c], sums[c] * scale));
    }
}
