/* What the system's scheduler grants to threads. */
#ifndef VXP_OS_SCHEDULER_H
#define VXP_OS_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct vxp_thread_times {
    int64_t thread; /* which one they are of */
    double ran;     /* seconds on a core; 0 if the system does not tell */
    double waited;  /* seconds ready to run, but without a core; likewise */
} vxp_thread_times;

/* Of the calling thread, since it started. */
vxp_thread_times vxp_own_thread_times(void);

/* Whether any thread but the caller is running or ready to, anywhere on the machine. */
bool vxp_do_others_run(void);

/* The quota of processor time of a container or a batch job, in whole cores, or INT64_MAX. */
int64_t vxp_system_cpu_limit(void);

/* How many more threads like OpenMP's the system grants just now, up to `wanted`, which is at most
 * twice VXP_MAX_THREADS. It finds out by starting them. One thread may call it at a time. */
int vxp_count_spare_threads(int wanted);

#endif
