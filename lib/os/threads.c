/* A team is as large as its job is worth, within two limits: the caller's or the container's, and
 * the threads that the system grants. */
#include "os/threads.h"

#ifdef _OPENMP

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/fork.h"
#include "os/spinning.h"

/* Less than this is done before another thread has woken. */
#define BYTES_PER_THREAD (INT64_C(128) << 10)
#define SECONDS_BETWEEN_JUDGING 8e-3
#define SECONDS_OF_A_PAUSE 0.5
#define SECONDS_BETWEEN_COUNTING 1.0
#define MOST_TIMED_THREADS 256

/* OpenMP keeps a pool of threads for each thread that calls it, as large as the last team of two or
 * more. This is what we know of the calling thread's; all zero if it has none. */
static _Thread_local struct {
    int workers; /* all but the caller */
    int granted; /* how many of them there may be */
    bool was_refused;
    double counted_at;
    int last_team;
    double judged_at; /* when it was last asked whether its threads have cores */
    vxp_thread_times times[MOST_TIMED_THREADS]; /* at that moment */
} pool;

static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;

static int default_threads(void)
{
    static _Atomic int64_t quota;
    if (quota == 0)
        quota = vxp_system_cpu_limit();
    const int usual = (int)vxp_min(omp_get_max_threads(), VXP_MAX_THREADS);
    return quota < usual && getenv("OMP_NUM_THREADS") == NULL ? (int)quota : usual;
}

int vxp_most_threads(const vxp_engine *engine, int64_t bytes)
{
    const int64_t worth = bytes / BYTES_PER_THREAD;
    if (worth <= 1 || engine->threads == 1 || vxp_is_pool_lost())
        return 1;
    return (int)vxp_min(worth, engine->threads != 0 ? engine->threads : default_threads());
}

/* Asks the last team's threads how they have fared. One that is new tells of its whole life. */
static bool is_team_crowded(void)
{
    vxp_thread_times spent[MOST_TIMED_THREADS] = {{0}};
    vxp_thread_times *times = pool.times;
    const int team = (int)vxp_max(pool.last_team, 1);
#pragma omp parallel num_threads(team)
    {
        const int number = omp_get_thread_num();
        if (number < MOST_TIMED_THREADS) {
            const vxp_thread_times own = vxp_own_thread_times();
            spent[number] = own;
            if (times[number].thread == own.thread) {
                spent[number].ran -= times[number].ran;
                spent[number].waited -= times[number].waited;
            }
            times[number] = own;
        }
    }
    return vxp_are_crowded(spent, (int)vxp_min(team, MOST_TIMED_THREADS));
}

static void watch_crowding(double now)
{
    if (now - pool.judged_at < SECONDS_BETWEEN_JUDGING)
        return;
    /* Spinning runs take a tenth of a second to find out and act, so a start goes by a guess. */
    const bool starts = now - pool.judged_at > SECONDS_OF_A_PAUSE;
    pool.judged_at = now;
    /* Whoever has chosen how threads wait gets that. */
    if (getenv("OMP_WAIT_POLICY") == NULL)
        vxp_adapt_spinning((starts && vxp_do_others_run()) || is_team_crowded(), now, &counting);
}

/* OpenMP ends the process if it is refused a thread, so the system is asked first. A team takes at
 * most half of what there is: libgomp ends threads when a team shrinks and starts new ones when it
 * grows, without waiting for the old to go, and the rest of the process needs some room too. The
 * team starts under the lock, so that no other caller counts on the same threads. */
static void start_workers(int wanted, double now)
{
    (void)pthread_mutex_lock(&counting);
    pool.granted = (pool.workers + vxp_count_spare_threads(2 * wanted - pool.workers)) / 2;
    pool.was_refused = pool.granted < wanted;
    pool.counted_at = now;
#pragma omp parallel num_threads(1 + pool.granted)
    {
#pragma omp barrier /* the compiler would drop an empty region */
    }(void)pthread_mutex_unlock(&counting);
}

static int within_grant(int threads, double now)
{
    const int wanted = threads - 1;
    const bool is_known = now - pool.counted_at < SECONDS_BETWEEN_COUNTING &&
                          (wanted <= pool.granted || pool.was_refused);
    if (wanted > pool.workers && !is_known)
        start_workers(wanted, now);
    return 1 + (int)vxp_min(wanted, pool.granted);
}

int vxp_threads_for(const vxp_engine *engine, int64_t bytes)
{
    const int most = vxp_most_threads(engine, bytes);
    if (most == 1)
        return 1;
    const double now = vxp_seconds_now();
    watch_crowding(now);
    const int threads = within_grant(most, now);
    if (threads > 1)
        pool.workers = threads - 1;
    pool.last_team = threads;
    return threads;
}

int vxp_thread_number(void)
{
    return omp_get_thread_num();
}

#ifdef HAVE_FORK
static void before_fork(void)
{
    (void)pthread_mutex_lock(&counting);
}

/* The pool is gone, or of no use. */
static void after_fork(void)
{
    (void)pthread_mutex_unlock(&counting);
    memset(&pool, 0, sizeof pool);
}

__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(before_fork, after_fork, after_fork);
}
#endif

#else

int vxp_most_threads(const vxp_engine *engine, int64_t bytes)
{
    (void)engine;
    (void)bytes;
    return 1;
}

int vxp_threads_for(const vxp_engine *engine, int64_t bytes)
{
    return vxp_most_threads(engine, bytes);
}

int vxp_thread_number(void)
{
    return 0;
}

#endif
