/* Before the pipeline: takes a node's local pose and its parent's world matrix, and gives the node's own. The scene
 * graph and the draw list share this one rule. Float64 throughout. */
#ifndef PR_POSE_H
#define PR_POSE_H

typedef struct {
    double position[3];
    double rotation[4]; /* unit, x y z w */
    double scale[3];
    double shear[3];   /* xy, xz, yz */
    int inherit_scale; /* 0 for cameras and lights too */
} PrPose;

typedef struct {
    double m[12];          /* the top three rows of the 4x4, row-major */
    double orientation[4]; /* the product of the quaternions from the root down */
} PrWorld;

static const PrWorld PR_WORLD_IDENTITY = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, {0, 0, 0, 1}};

/* out = a * b, which applies b first; out may be a or b. */
static inline void pr_quaternion_multiply(const double a[4], const double b[4], double out[4]) {
    double x = a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1];
    double y = a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0];
    double z = a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3];
    double w = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2];
    out[0] = x, out[1] = y, out[2] = z, out[3] = w;
}

/* The left 3x3 of `m` becomes rotation * shear * scale. */
static inline void pr_linear_part(const double q[4], const double shear[3], const double scale[3], double m[12]) {
    double x = q[0], y = q[1], z = q[2], w = q[3];
    double r[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                      {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                      {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}};
    for (int row = 0; row < 3; row++) {
        m[4 * row] = r[row][0] * scale[0];
        m[4 * row + 1] = (r[row][0] * shear[0] + r[row][1]) * scale[1];
        m[4 * row + 2] = (r[row][0] * shear[1] + r[row][1] * shear[2] + r[row][2]) * scale[2];
    }
}

/* Translation * rotation * shear * scale. */
static inline void pr_local_matrix(const PrPose *pose, double m[12]) {
    pr_linear_part(pose->rotation, pose->shear, pose->scale, m);
    m[3] = pose->position[0], m[7] = pose->position[1], m[11] = pose->position[2];
}

/* out = a b, for affine matrices; out may be a but not b. */
static inline void pr_affine_multiply(const double a[12], const double b[12], double out[12]) {
    for (int row = 0; row < 12; row += 4) {
        double x = a[row], y = a[row + 1], z = a[row + 2], t = a[row + 3];
        for (int column = 0; column < 4; column++)
            out[row + column] = x * b[column] + y * b[4 + column] + z * b[8 + column];
        out[row + 3] += t;
    }
}

/* out may be parent. */
static inline void pr_compose_world(const PrWorld *parent, const PrPose *pose, PrWorld *out) {
    double local[12];
    pr_local_matrix(pose, local);
    pr_affine_multiply(parent->m, local, out->m);
    pr_quaternion_multiply(parent->orientation, pose->rotation, out->orientation);
    if (!pose->inherit_scale)
        pr_linear_part(out->orientation, pose->shear, pose->scale, out->m);
}

/* Fills `out` (3x3, row-major) with the cofactors of m's linear part, and returns the determinant. The cofactors are
 * the inverse transpose times the determinant, and exist for a singular matrix too. */
static inline double pr_cofactors(const double m[12], double out[9]) {
    for (int row = 0; row < 3; row++) {
        const double *a = m + 4 * ((row + 1) % 3), *b = m + 4 * ((row + 2) % 3);
        out[3 * row] = a[1] * b[2] - a[2] * b[1];
        out[3 * row + 1] = a[2] * b[0] - a[0] * b[2];
        out[3 * row + 2] = a[0] * b[1] - a[1] * b[0];
    }
    return m[0] * out[0] + m[1] * out[1] + m[2] * out[2];
}

#endif
