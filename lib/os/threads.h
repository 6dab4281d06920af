/* The CPU's threads. */
#ifndef VXP_OS_THREADS_H
#define VXP_OS_THREADS_H

#include "shared/backend.h"

#define VXP_CACHE_LINE 64

/* How many threads a job that touches this many bytes is worth. OpenMP may grant fewer. */
int vxp_threads_for(const vxp_engine *engine, int64_t bytes);

/* This thread's number within its parallel region. */
int vxp_thread_number(void);

#endif
