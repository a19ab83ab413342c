/* The lobe of cloth, as KHR_materials_sheen takes it from Conty and Kulla 2017, "Production friendly microfacet sheen
 * BRDF". It follows the conventions of lobes.h. */
#ifndef PR_SHEEN_LOBE_H
#define PR_SHEEN_LOBE_H

#include "shade/lobes.h"

#define SHEEN_STEPS 15 /* of the table below, along each axis */
#define LEAST_SHEEN_ROUGHNESS (1.0f / SHEEN_STEPS)

/* The paper's fit to the logarithm of Smith's lambda, for cosines up to a half. */
PR_INLINE vf sheen_curve(vf cosine, vf alpha) {
    vf t = (1.0f - alpha) * (1.0f - alpha);
    vf a = 21.5473f + t * (25.3245f - 21.5473f), b = 3.82987f + t * (3.32435f - 3.82987f);
    vf c = 0.19823f + t * (0.16801f - 0.19823f), d = -1.97760f + t * (1.97760f - 1.27393f);
    return a / (1.0f + b * vf_pow(cosine, c)) + d * cosine - (4.32054f + t * (4.85967f - 4.32054f));
}

/* `middle` is sheen_curve at a half, about which the curve is mirrored. */
PR_INLINE vf sheen_lambda(vf cosine, vf alpha, vf middle) {
    vf curve = sheen_curve(vf_min(cosine, 1.0f - cosine), alpha);
    return vf_exp(vf_select(vf_lt(cosine, vf_all(0.5f)), curve, 2.0f * middle - curve));
}

/* For a white sheen. The cosines are above 0, and `lambdas` is the sum of their sheen_lambda. */
PR_INLINE vf sheen_lobe(V3 n, V3 h, vf n_dot_v, vf n_dot_l, vf alpha, vf lambdas) {
    V3 aside = v3_subtract(h, v3_scale(n, v3_dot(n, h)));
    vf distribution = (2.0f + 1.0f / alpha) * vf_pow(vf_min(v3_dot(aside, aside), vf_all(1)), 0.5f / alpha);
    return distribution / (8.0f * (1.0f + lambdas) * n_dot_v * n_dot_l);
}

/* The share of the light from one direction that sheen_lobe reflects. The paper's fit takes it above 1 for a smooth
 * sheen at a grazing angle. */
PR_INLINE vf sheen_albedo(vf cosine, vf roughness) {
    /* The lobe's integral in thousandths, by the midpoint rule. The roughness rises by rows from LEAST_SHEEN_ROUGHNESS
     * to 1, and the square root of the cosine by columns from 0 to 1. */
    static const int16_t table[SHEEN_STEPS][SHEEN_STEPS + 1] = {
        {2807, 2948, 2155, 1327, 706, 317, 115, 31, 6, 1, 0, 0, 0, 0, 0, 0},
        {1455, 1643, 1396, 1063, 754, 500, 307, 172, 86, 37, 13, 4, 1, 0, 0, 0},
        {1026, 1194, 1073, 882, 690, 518, 372, 254, 163, 97, 52, 24, 9, 3, 0, 0},
        {830, 984, 913, 781, 643, 513, 398, 299, 215, 147, 94, 55, 29, 13, 4, 0},
        {729, 876, 829, 728, 618, 513, 416, 330, 254, 188, 133, 88, 55, 30, 13, 2},
        {678, 822, 790, 705, 611, 520, 435, 357, 287, 224, 169, 121, 83, 51, 27, 9},
        {657, 802, 778, 704, 619, 536, 458, 386, 319, 258, 203, 153, 111, 76, 45, 20},
        {656, 804, 786, 717, 637, 558, 484, 415, 351, 291, 235, 185, 141, 102, 67, 35},
        {670, 821, 807, 740, 662, 586, 514, 446, 383, 323, 267, 215, 169, 128, 90, 54},
        {694, 848, 836, 770, 693, 617, 545, 477, 414, 354, 297, 244, 197, 154, 113, 75},
        {723, 880, 868, 801, 724, 647, 575, 507, 443, 383, 325, 271, 223, 178, 136, 96},
        {753, 911, 899, 831, 752, 675, 602, 533, 469, 408, 350, 295, 246, 200, 157, 116},
        {777, 934, 923, 853, 773, 695, 622, 554, 489, 428, 369, 314, 265, 219, 176, 135},
        {789, 944, 932, 863, 783, 706, 633, 565, 501, 441, 383, 328, 280, 235, 192, 151},
        {781, 933, 922, 854, 777, 702, 631, 566, 504, 445, 389, 336, 289, 245, 204, 164},
    };
    vf x = vf_clamp(vf_sqrt(cosine), 0, 1) * SHEEN_STEPS, y = roughness * SHEEN_STEPS - 1.0f;
    vi column = vi_clamp(vi_trunc(x), 0, SHEEN_STEPS - 1), row = vi_clamp(vi_trunc(y), 0, SHEEN_STEPS - 2);
    int32_t index[PR_LANES], corners[4][PR_LANES];
    vi_store(index, row << 4 | column);
    for (int lane = 0; lane < PR_LANES; lane++)
        for (int k = 0; k < 4; k++)
            corners[k][lane] = table[(index[lane] >> 4) + k / 2][(index[lane] & 15) + k % 2];
    vf upper = vf_mix(vf_from(vi_load(corners[0])), vf_from(vi_load(corners[1])), x - vf_from(column));
    vf lower = vf_mix(vf_from(vi_load(corners[2])), vf_from(vi_load(corners[3])), x - vf_from(column));
    return vf_mix(upper, lower, y - vf_from(row)) * 0.001f;
}

/* The mean direction of the light that the lobe reflects: the normal when it is rough, and the horizon on the eye's
 * side when it is smooth. The weights follow the lobe's first moments. */
PR_INLINE V3 sheen_direction(V3 n, V3 v, vf roughness) {
    V3 aside = v3_subtract(v, v3_scale(n, v3_dot(n, v)));
    return v3_unit(v3_mix(v3_scale(aside, vf_all(0.75f)), n, roughness));
}

#endif
