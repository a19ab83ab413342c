/* Part of set-up (triangle_setup.c): gives points, lines and wireframes their outlines. One primitive a lane.
 *
 * A primitive is cut into pieces, and set-up goes over a cluster once for each. A square point or a line is one
 * rectangle. A round point is a fan of triangles with `sides` corners, and a round end of a line is half of one. The
 * pieces share their corners exactly, so they cover each sample once. A rectangle's corners go around it. */
#ifndef PR_OUTLINES_H
#define PR_OUTLINES_H

#include "raster/blocks.h"

#define TURN 128 /* steps of an angle */

/* The cosine of an angle in those steps. */
PR_INLINE float cosine_of(int angle) {
    static const float quarter[TURN / 4 + 1] = {
        1.0000000f, 0.9987955f, 0.9951847f, 0.9891765f, 0.9807853f, 0.9700313f, 0.9569403f, 0.9415441f, 0.9238795f,
        0.9039893f, 0.8819213f, 0.8577286f, 0.8314696f, 0.8032075f, 0.7730105f, 0.7409511f, 0.7071068f, 0.6715590f,
        0.6343933f, 0.5956993f, 0.5555702f, 0.5141027f, 0.4713967f, 0.4275551f, 0.3826834f, 0.3368899f, 0.2902847f,
        0.2429802f, 0.1950903f, 0.1467305f, 0.0980171f, 0.0490677f, 0.0000000f};
    angle &= TURN - 1, angle = angle > TURN / 2 ? TURN - angle : angle;
    return angle > TURN / 4 ? -quarter[TURN / 2 - angle] : quarter[angle];
}

PR_INLINE float sine_of(int angle) { return cosine_of(angle - TURN / 4); }
PR_INLINE vf whole(vf subpixels) { return vf_from(vi_round(subpixels)); }

/* Moves a corner by (dx, dy) in the final image, so that points and lines keep their size through a lens, and brings
 * it nearer by `lift`. */
PR_INLINE Corner moved(const PrLensTile *lens, Corner from, vf dx, vf dy, vf lift) {
    if (lens) {
        vf x = dx * lens->stretch[0] + dy * lens->stretch[1], y = dx * lens->stretch[2] + dy * lens->stretch[3];
        dx = whole(vf_clamp(x, -PR_HALF_WIDEST, PR_HALF_WIDEST));
        dy = whole(vf_clamp(y, -PR_HALF_WIDEST, PR_HALF_WIDEST));
    }
    return (Corner){whole(from.x) + dx, whole(from.y) + dy, from.depth_key + lift, from.inverse_w};
}

/* The corner of a fan's triangle number `piece`, as a place among the polygon's corners. */
PR_INLINE int fan_corner(int piece, int corner) { return corner ? piece + corner : 0; }

/* Around the point v[0]. `radius` is in whole subpixels. */
PR_INLINE void square_of_point(const PrLensTile *lens, vf radius, Corner v[4]) {
    const Corner centre = v[0];
    for (int i = 0; i < 4; i++)
        v[i] = moved(lens, centre, i % 3 ? -radius : radius, i < 2 ? radius : -radius, vf_all(0));
}

/* A round point has the area of its circle, and fits in that square. */
PR_INLINE void piece_of_disc(const PrLensTile *lens, int sides, vf radius, int piece, Corner v[3]) {
    const Corner centre = v[0];
    radius *= __builtin_sqrtf(6.2831853f / ((float)sides * sine_of(TURN / sides)));
    for (int i = 0; i < 3; i++) {
        int angle = (2 * fan_corner(piece, i) + 1) * (TURN / 2 / sides);
        v[i] = moved(lens, centre, whole(radius * cosine_of(angle)), whole(radius * sine_of(angle)), vf_all(0));
    }
}

/* The step from the segment from a to b out to its side, in whole subpixels. Returns the lanes that have a length. */
PR_INLINE unsigned side_of_line(const PrLensTile *lens, Corner a, Corner b, float half_width, vf *x, vf *y) {
    vf dx = b.x - a.x, dy = b.y - a.y, length = vf_sqrt(dx * dx + dy * dy);
    vi has_length = vf_gt(length, vf_all(0.5f));
    if (lens) { /* the line's direction in the real image, which a lens may have turned: the inverse of `stretch` */
        vf across = dx * lens->stretch[3] - dy * lens->stretch[1], down = dy * lens->stretch[0] - dx * lens->stretch[2];
        dx = across, dy = down, length = vf_sqrt(dx * dx + dy * dy), has_length &= vf_gt(length, vf_all(0));
    }
    vf scale = half_width / length;
    *x = whole(-dy * scale), *y = whole(dx * scale);
    return vi_bits(has_length);
}

/* Around the segment from a to b. Returns the lanes that have a length. */
PR_INLINE unsigned rectangle_of_line(const PrLensTile *lens, Corner a, Corner b, float half_width, vf lift,
                                     Corner out[4]) {
    vf side_x, side_y;
    unsigned lanes = side_of_line(lens, a, b, half_width, &side_x, &side_y);
    out[0] = moved(lens, a, side_x, side_y, lift), out[1] = moved(lens, a, -side_x, -side_y, lift);
    out[2] = moved(lens, b, -side_x, -side_y, lift), out[3] = moved(lens, b, side_x, side_y, lift);
    return lanes;
}

/* A triangle of the half disc behind a line's start, and after those, of the one beyond its end. */
PR_INLINE unsigned piece_of_end(const PrLensTile *lens, const PrRasterState *state, int piece, Corner v[3]) {
    int pieces_an_end = state->sides / 2 - 1, is_end = piece >= pieces_an_end;
    const Corner centre = v[is_end];
    vf side_x, side_y;
    unsigned lanes = side_of_line(lens, v[0], v[1], is_end ? -state->half_width : state->half_width, &side_x, &side_y);
    for (int i = 0; i < 3; i++) {
        int angle = fan_corner(piece % pieces_an_end, i) * (TURN / state->sides);
        float along = cosine_of(angle), back = sine_of(angle);
        v[i] = moved(lens, centre, whole(side_x * along - side_y * back), whole(side_y * along + side_x * back),
                     vf_all(0));
    }
    return lanes;
}

/* Replaces a triangle by the line along one of its edges. The line is brought nearer by as much as the face's
 * depth changes across the line's width, so that the face does not hide it. */
PR_INLINE unsigned rectangle_of_wire(const PrLensTile *lens, const PrRasterState *state, int edge, Corner v[4]) {
    vf x1 = v[1].x - v[0].x, y1 = v[1].y - v[0].y, x2 = v[2].x - v[0].x, y2 = v[2].y - v[0].y, area = x1 * y2 - y1 * x2;
    vf rise1 = v[1].depth_key - v[0].depth_key, rise2 = v[2].depth_key - v[0].depth_key;
    vf slope = (vf_abs(rise1 * y2 - rise2 * y1) + vf_abs(rise2 * x1 - rise1 * x2)) / vf_abs(area);
    vf range = vf_max3(v[0].depth_key, v[1].depth_key, v[2].depth_key) -
               vf_min3(v[0].depth_key, v[1].depth_key, v[2].depth_key);
    vf lift = vf_min(slope * (state->half_width + 4), range) + vf_abs(v[0].depth_key) * 1e-5f;
    unsigned facing = ~vi_bits(vf_lt(area * (float)state->kept_winding, vf_all(0)));
    return facing & rectangle_of_line(lens, v[edge], v[(edge + 1) % 3], state->half_width, lift, v);
}

#endif
