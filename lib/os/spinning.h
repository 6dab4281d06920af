/* Keeping OpenMP's threads from spinning while other runs need the cores. */
#ifndef VXP_OS_SPINNING_H
#define VXP_OS_SPINNING_H

#include <pthread.h>
#include <stdbool.h>

#include "os/scheduler.h"

/* Whether `count` threads that ran and waited for these times had too few cores. */
bool vxp_are_crowded(const vxp_thread_times *spent, int count);

/* For the thread that starts teams, each time that it has judged them. It may start threads, so it
 * takes the lock under which spare ones are counted. */
void vxp_adapt_spinning(bool is_crowded, double now, pthread_mutex_t *counting);

#endif
