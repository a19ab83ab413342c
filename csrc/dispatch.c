/* Asks the CPU which instruction sets it runs, and hands Python the table of kernels (kernels.h) for each. */
#include "kernels.h"

#include <stddef.h>

extern const PrKernels pr_kernels_baseline, pr_kernels_avx2, pr_kernels_avx512;

const PrKernels *pr_supported_kernels(int index) {
    if (index == 0)
        return &pr_kernels_baseline;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("popcnt"))
        return NULL;
    if (index == 1)
        return &pr_kernels_avx2;
#ifndef PR_NO_AVX512
    if (index == 2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &pr_kernels_avx512;
#endif
#endif
    return NULL;
}
