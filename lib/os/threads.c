#include "os/threads.h"

#include <pthread.h>

#ifdef _OPENMP
#include <omp.h>
#endif

/* Less than this is done before another thread has woken. */
#define BYTES_PER_THREAD (INT64_C(128) << 10)

#ifdef _OPENMP
/* A forked child would wait for ever on threads that it does not have. */
static void retire_threads(void)
{
    (void)omp_pause_resource_all(omp_pause_soft);
}

/* From the start, since another library may be the first to make those threads. */
__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(retire_threads, NULL, NULL);
}
#endif

int vxp_threads_for(const vxp_engine *engine, int64_t bytes)
{
#ifdef _OPENMP
    const int most = engine->threads != 0 ? engine->threads : omp_get_max_threads();
    return (int)vxp_max(1, vxp_min(most, bytes / BYTES_PER_THREAD));
#else
    (void)engine;
    (void)bytes;
    return 1;
#endif
}

int vxp_thread_number(void)
{
#ifdef _OPENMP
    return omp_get_thread_num();
#else
    return 0;
#endif
}
