/* libgomp keeps a pool of threads for each thread that uses it. A forked child inherits the record
 * of the forking thread's pool, but not the threads, and would wait for them for ever. So the pool
 * is retired before a fork, with a call of OpenMP 5. Where the runtime is older, the thread that
 * forked works alone in the child. */
#include "os/fork.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static _Thread_local bool is_pool_lost;

bool vxp_is_pool_lost(void)
{
    return is_pool_lost;
}

static const void *library_of(const void *symbol)
{
    Dl_info found;
    return symbol != NULL && dladdr(symbol, &found) != 0 ? found.dli_fbase : NULL;
}

void *vxp_openmp_function(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    const void *runtime = library_of(dlsym(RTLD_DEFAULT, "omp_get_thread_num"));
    return runtime != NULL && library_of(symbol) == runtime ? symbol : NULL;
}

#ifdef _OPENMP
#define PAUSE_SOFT 1 /* omp_pause_soft, which older headers lack */

static int (*pause_all)(int kind);

static void retire_pool(void)
{
    (void)pause_all(PAUSE_SOFT);
}

static void lose_pool(void)
{
    is_pool_lost = true;
}

/* From the start, since another library may be the first to make a pool. */
__attribute__((constructor)) static void watch_forks(void)
{
    void *symbol = vxp_openmp_function("omp_pause_resource_all");
    if (symbol != NULL) {
        memcpy(&pause_all, &symbol, sizeof pause_all);
        (void)pthread_atfork(retire_pool, NULL, NULL);
    } else {
        (void)pthread_atfork(NULL, NULL, lose_pool);
    }
}
#endif
