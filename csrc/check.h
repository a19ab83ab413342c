/* Assertions, for what the C code and its callers promise one another: capacities, index ranges, counts and orders.
 *
 * They are checked only where PR_CHECKED is defined, as in the sanitized build. Elsewhere a condition is compiled but
 * never evaluated, so it must have no effects. A user's input is validated in Python, and never by an assertion. */
#ifndef PR_CHECK_H
#define PR_CHECK_H

#ifdef PR_CHECKED
#include <stdio.h>
#include <stdlib.h>

/* Not <assert.h>, which the flags of Python's own build turn off. */
#define PR_ASSERT(condition)                                                                                           \
    ((condition) ? (void)0                                                                                             \
                 : (fprintf(stderr, "%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition), abort()))
#define PR_CHECKS_ARE_ON 1
#else
#define PR_ASSERT(condition) ((void)sizeof(!(condition)))
#define PR_CHECKS_ARE_ON 0
#endif

/* Both ends are included. */
#define PR_ASSERT_RANGE(value, low, high) PR_ASSERT((low) <= (value) && (value) <= (high))

/* For each `i` from 0 up to `count`. */
#define PR_ASSERT_EACH(i, count, condition)                                                                            \
    do {                                                                                                               \
        for (long long i = 0; PR_CHECKS_ARE_ON && i < (long long)(count); i++)                                         \
            PR_ASSERT(condition);                                                                                      \
    } while (0)

#endif
