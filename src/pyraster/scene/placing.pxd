from pyraster._native.pose cimport PrPose
from pyraster.scene.node cimport Node


cdef int solve_local(Node node, const double* local, PrPose* pose) except -1
cdef int check_finite(Node node, const PrPose* pose) except -1
