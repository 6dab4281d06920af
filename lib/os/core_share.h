/* How many cores a team can have to itself, judged by how long its threads have waited for them. */
#ifndef VXP_OS_CORE_SHARE_H
#define VXP_OS_CORE_SHARE_H

#include "os/scheduler.h"

/* All zero at first. */
typedef struct vxp_core_share {
    int cores;       /* 0 for no limit */
    int step;        /* by which it grows next */
    double grows_at; /* the time before which it does not */
    double patience; /* how long it last had to wait for that */
    double judged_at;
} vxp_core_share;

/* Judges the time since the last call, in which the largest team had `team` threads. `spent` has
 * the times that `count` of them ran and waited meanwhile. */
void vxp_judge_core_share(vxp_core_share *share, double now, int team,
                          const vxp_thread_times *spent, int count);

#endif
