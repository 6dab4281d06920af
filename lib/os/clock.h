/* Clocks, in seconds. */
#ifndef VXP_OS_CLOCK_H
#define VXP_OS_CLOCK_H

#include <time.h>

static inline double vxp_seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Since some moment in the past. */
static inline double vxp_seconds_now(void)
{
    return vxp_seconds_on(CLOCK_MONOTONIC);
}

#endif
