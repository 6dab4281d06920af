/* The CPU's threads. */
#ifndef VXP_OS_THREADS_H
#define VXP_OS_THREADS_H

#include "os/memory.h"
#include "shared/backend.h"

/* The size of the team for a job that touches this many bytes: every num_threads() is this, or
 * less. It follows what the system grants, so it can differ from one call to the next. Ask once for
 * a job, on the thread that runs it, and keep the answer. OpenMP may grant fewer. */
int vxp_threads_for(const vxp_engine *engine, int64_t bytes);

/* The same on a machine that is free, for estimates and descriptions. It starts no thread. */
int vxp_most_threads(const vxp_engine *engine, int64_t bytes);

/* This thread's number within its parallel region. */
int vxp_thread_number(void);

#endif
