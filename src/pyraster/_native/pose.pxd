cdef extern from "geometry/pose.h" nogil:
    ctypedef struct PrPose:
        double position[3]
        double rotation[4]
        double scale[3]
        double shear[3]
        int inherit_scale

    ctypedef struct PrWorld:
        double m[12]
        double orientation[4]

    const PrWorld PR_WORLD_IDENTITY

    void pr_quaternion_multiply(const double* a, const double* b, double* out)
    void pr_linear_part(const double* q, const double* shear, const double* scale, double* m)
    void pr_local_matrix(const PrPose* pose, double* m)
    void pr_affine_multiply(const double* a, const double* b, double* out)
    void pr_compose_world(const PrWorld* parent, const PrPose* pose, PrWorld* out)
    double pr_cofactors(const double* m, double* out)
