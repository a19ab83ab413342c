/* Lines along silhouettes and between objects, in two screen passes: find the edges, then widen and paint them. */
#define PR_WIDE
#include "output/screen_rows.h"
#include "output/srgb.h"

/* A step in depth is a silhouette if it passes the slopes on both its sides by this many widths of a pixel. */
#define LEAST_GAP 4.0f
#define NO_EDGE 30000 /* pixels: farther than any row is long, and its square fits int32 */

typedef struct {
    vi id;
    vf farness; /* grows with depth, and is linear across a flat face; infinite for the background */
} Seen;

PR_INLINE Seen seen_at(const PrScreenPass *pass, int x, int y) {
    vi id = load_pixels(pass, pass->inputs[1], x, y);
    vf depth = (vf)load_pixels(pass, pass->inputs[0], x, y);
    vf farness = pass->parameters[1] != 0 ? -1.0f / depth : depth;
    return (Seen){id, vf_select(vi_eq(id, vi_all(0)), vf_all(__builtin_inff()), farness)};
}

/* Whether there is an edge between the second and the third of four pixels in a line that the second should show.
 * That is the nearer one's job, or where two objects touch, that of the larger id; with `both_sides`, it is either's.
 * At a crease or on a curve, the step between the two lies between the steps before and after it. */
PR_INLINE vi shows_edge(const Seen line[4], vf least_gap, int both_sides) {
    vi has_before = vi_eq(line[0].id, line[1].id), has_after = vi_eq(line[2].id, line[3].id);
    vf before = line[1].farness - line[0].farness, after = line[3].farness - line[2].farness;
    before = vf_keep(has_before & vf_eq(before, before), before),
    after = vf_keep(has_after & vf_eq(after, after), after);
    vf step = line[2].farness - line[1].farness;
    vi is_nearer = vf_gt(step, vf_max(vf_max(before, after), vf_all(0)) + least_gap);
    vi is_farther = vf_lt(step, vf_min(vf_min(before, after), vf_all(0)) - least_gap);
    if (both_sides)
        return is_nearer | is_farther | ~vi_eq(line[1].id, line[2].id);
    return is_nearer | (~is_farther & vi_gt(line[1].id, line[2].id));
}

/* Inputs: depth and instance ids. Parameters: the two of a pixel's size (Screen.pixel_size), and whether the pixels on
 * both sides of an edge are marked. The target gets each pixel's distance from the nearest mark in its row. */
PR_SCREEN_PASS(find_outline) {
    int both_sides = pass->parameters[2] != 0;
    for (int x = 0; x < pass->width; x += PR_LANES) {
        Seen centre = seen_at(pass, x, y);
        vi marked = vi_all(0);
        for (int way = 0; way < 4; way++) {
            int dx = way < 2 ? 2 * way - 1 : 0, dy = way < 2 ? 0 : 2 * way - 5;
            Seen line[4] = {seen_at(pass, x - dx, y - dy), centre, seen_at(pass, x + dx, y + dy),
                            seen_at(pass, x + 2 * dx, y + 2 * dy)};
            /* The nearer pixel sets the scale, so that both find the same edge. */
            vf nearer = vf_abs(vf_min(centre.farness, line[2].farness));
            vf size = pass->parameters[1] != 0 ? nearer * pass->parameters[1] : vf_all(pass->parameters[0]);
            marked |= shows_edge(line, size * LEAST_GAP, both_sides);
        }
        store_pixels(pass, x, y, ~marked & NO_EDGE);
    }
    int32_t *row = (int32_t *)pass->target + (size_t)y * (size_t)pass->width;
    for (int x = 1; x < pass->width; x++)
        row[x] = row[x - 1] + 1 < row[x] ? row[x - 1] + 1 : row[x];
    for (int x = pass->width - 2; x >= 0; x--)
        row[x] = row[x + 1] + 1 < row[x] ? row[x + 1] + 1 : row[x];
}

/* Input: what find_outline wrote. Parameters: linear RGB, alpha, and how many pixels the line reaches past the marks.
 */
PR_SCREEN_PASS(draw_outline) {
    const float *ink = pass->parameters;
    int reach = (int)pass->parameters[4];
    for (int x = 0; x < pass->width; x += PR_LANES) {
        vi least = vi_all(NO_EDGE * NO_EDGE); /* the squared distance from a mark */
        for (int dy = -reach; dy <= reach; dy++) {
            vi dx = load_pixels(pass, pass->inputs[0], x, y + dy);
            least = vi_min(least, vi_dot16(dx, dx) + dy * dy);
        }
        vi is_inked = vi_gt(vi_all(reach * (reach + 1) + 1), least); /* within reach + 1/2 */
        if (!vi_bits(is_inked))
            continue;
        vi bytes = load_pixels(pass, pass->target, x, y);
        vf under[4], mixed[3];
        decode_premultiplied(pass->srgb_to_linear, bytes, under);
        vf alpha = ink[3] + (1 - ink[3]) * under[3];
        for (int i = 0; i < 3; i++)
            mixed[i] = (ink[i] * ink[3] + (1 - ink[3]) * under[i]) / alpha;
        store_pixels(pass, x, y, vi_select(is_inked, rgb_bytes(mixed) | alpha_byte(alpha), bytes));
    }
}
