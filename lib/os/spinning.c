/* OpenMP's threads spin for milliseconds when they wait for each other, or for the next loop. With
 * a core each, that is what makes short loops fast. Where runs share cores, the thread that they
 * wait for has none because they spin, and a loop of microseconds takes a whole time slice.
 *
 * LLVM's runtime has a call to change that. libgomp reads how to wait only once, when it is loaded,
 * but it hardly spins while it has more threads than there are cores. So for as long as our teams
 * wait for cores, and a little longer, one more team is kept asleep, which tips that count. Teams
 * stay whole, and one run's serial stretches leave their cores to the others. */
#include "os/spinning.h"

#include <math.h>

#define WAKING_SECONDS 1e-3 /* a thread may wait this long for a core that is idle */
#define LEAST_WAIT 2.5e-3   /* of a whole team; less may be the system's passing work */
#define LEAST_LOST_CORES 0.3

bool vxp_are_crowded(const vxp_thread_times *spent, int count)
{
    double waited = 0;
    double longest = 0;
    for (int i = 0; i < count; i++) {
        waited += spent[i].waited > WAKING_SECONDS ? spent[i].waited : 0;
        longest = fmax(longest, spent[i].ran + spent[i].waited);
    }
    return waited >= fmax(LEAST_WAIT, LEAST_LOST_CORES * longest);
}

#if defined(_OPENMP) && defined(__linux__)

#include <omp.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include <voxpeak/context.h>

#include "os/clock.h"
#include "os/fork.h"

#define CALM_SECONDS 0.5 /* without crowding, after which threads spin again */

static _Atomic double calm_at;
static atomic_bool has_idle_team;
static sem_t started;

/* The team's threads last as long as this one. */
static void *keep_idle_team(void *size)
{
#pragma omp parallel num_threads(*(const int *)size)
    {
#pragma omp barrier /* the compiler would drop an empty region */
    }(void)sem_post(&started);
    while (vxp_seconds_now() < calm_at)
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)(CALM_SECONDS / 4 * 1e9)}, NULL);
    has_idle_team = false;
    return NULL;
}

/* Its threads take none of the program's signals, and at most half of those that can be had. */
static bool start_idle_team(void)
{
    int threads = omp_get_num_procs() + 1;
    if (threads > VXP_MAX_THREADS || vxp_count_spare_threads(2 * threads) < 2 * threads ||
        sem_init(&started, 0, 0) != 0)
        return false;
    sigset_t all, callers;
    pthread_t keeper;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &callers);
    const bool is_started = pthread_create(&keeper, NULL, keep_idle_team, &threads) == 0;
    if (is_started) {
        (void)pthread_detach(keeper);
        while (sem_wait(&started) != 0)
            continue;
    }
    (void)pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return is_started;
}

/* Returns whether the runtime is LLVM's or Intel's. The setting is the calling thread's. */
static bool set_block_time(bool sleeps)
{
    static _Thread_local struct {
        bool is_known, sleeps;
        int (*get)(void);
        void (*set)(int milliseconds);
        int usual;
    } own;
    if (!own.is_known) {
        memcpy(&own.get, &(void *){vxp_openmp_function("kmp_get_blocktime")}, sizeof own.get);
        memcpy(&own.set, &(void *){vxp_openmp_function("kmp_set_blocktime")}, sizeof own.set);
        own.is_known = true;
    }
    if (own.get == NULL || own.set == NULL)
        return false;
    if (sleeps != own.sleeps) {
        own.usual = sleeps ? own.get() : own.usual;
        own.set(sleeps ? 0 : own.usual);
        own.sleeps = sleeps;
    }
    return true;
}

void vxp_adapt_spinning(bool is_crowded, double now, pthread_mutex_t *counting)
{
    static double next_try; /* under the lock, since a refusal is slow to find out */
    if (is_crowded)
        calm_at = now + CALM_SECONDS;
    if (set_block_time(now < calm_at) || !is_crowded || has_idle_team)
        return;
    (void)pthread_mutex_lock(counting);
    if (!has_idle_team && now >= next_try) {
        has_idle_team = true;
        if (!start_idle_team()) {
            has_idle_team = false;
            next_try = now + CALM_SECONDS;
        }
    }
    (void)pthread_mutex_unlock(counting);
}

#else /* No other system tells that a team is crowded. */

void vxp_adapt_spinning(bool is_crowded, double now, pthread_mutex_t *counting)
{
    (void)is_crowded;
    (void)now;
    (void)counting;
}

#endif
