#include "os/threads.h"

#ifdef _OPENMP
#include <omp.h>
#endif

#include "os/fork.h"

/* Less than this is done before another thread has woken. */
#define BYTES_PER_THREAD (INT64_C(128) << 10)

int vxp_threads_for(const vxp_engine *engine, int64_t bytes)
{
#ifdef _OPENMP
    if (vxp_is_pool_lost())
        return 1;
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
