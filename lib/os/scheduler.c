#include "os/scheduler.h"

#include <ctype.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <voxpeak/context.h>

#include "os/cgroup.h"
#include "os/clock.h"

#ifdef __linux__

#include <sys/syscall.h>

static int64_t own_thread(void)
{
    return syscall(SYS_gettid);
}

/* The number that starts a field of a line, counting from 0; or 0 if there is no such file. */
static int64_t number_in(const char *path, int field)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    char text[96] = "";
    const ssize_t length = read(file, text, sizeof text - 1);
    (void)close(file);
    const char *at = text;
    for (; field > 0; field--)
        at += strcspn(at + (*at == ' '), " ") + (*at == ' ');
    return length > 0 ? strtoll(at, NULL, 10) : 0;
}

/* In nanoseconds. The time on a core, in the same file, is only brought up to date at the
 * scheduler's ticks, so that comes from a clock. */
static double own_wait(void)
{
    return 1e-9 * (double)number_in("/proc/thread-self/schedstat", 1);
}

bool vxp_do_others_run(void)
{
    return number_in("/proc/loadavg", 3) > 1;
}

vxp_thread_times vxp_own_thread_times(void)
{
    return (vxp_thread_times){own_thread(), vxp_seconds_on(CLOCK_THREAD_CPUTIME_ID), own_wait()};
}

int64_t vxp_system_cpu_limit(void)
{
    return vxp_cgroup_cpu_limit(VXP_CGROUP_MEMBERSHIP, VXP_CGROUP_ROOT);
}

/* Linux lets a join return a moment before the thread stops counting towards its limits. Signal 0
 * only asks whether the thread is still there. */
static void wait_until_gone(int64_t thread)
{
    const struct timespec nap = {0, 20000};
    for (int naps = 0; naps < 1000 && syscall(SYS_tgkill, getpid(), thread, 0) == 0; naps++)
        (void)nanosleep(&nap, NULL);
}

#else /* Other systems tell none of this. */

static int64_t own_thread(void)
{
    return 0;
}

bool vxp_do_others_run(void)
{
    return false;
}

vxp_thread_times vxp_own_thread_times(void)
{
    return (vxp_thread_times){0};
}

int64_t vxp_system_cpu_limit(void)
{
    return INT64_MAX;
}

static void wait_until_gone(int64_t thread)
{
    (void)thread;
}

#endif

/* OpenMP has no call that tells. Its variable counts KiB unless a unit follows. 0 if it is unset.
 */
static size_t openmp_stack_bytes(void)
{
    static const char units[] = {'b', 'k', 'm', 'g'};
    const char *text = getenv("OMP_STACKSIZE");
    if (text == NULL)
        return 0;
    char *rest = NULL;
    const size_t count = (size_t)strtoull(text, &rest, 10);
    const char *unit = memchr(units, tolower((unsigned char)rest[strspn(rest, " ")]), sizeof units);
    return count << 10 * (unit != NULL ? unit - units : 1);
}

typedef struct trial_thread {
    pthread_t handle;
    int64_t number;
} trial_thread;

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *wait_at_gate(void *trial)
{
    ((trial_thread *)trial)->number = own_thread();
    (void)pthread_mutex_lock(&gate);
    (void)pthread_mutex_unlock(&gate);
    return NULL;
}

int vxp_count_spare_threads(int wanted)
{
    static trial_thread trials[2 * VXP_MAX_THREADS];
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return 0;
    /* A size that is refused leaves the default, as it does in OpenMP. */
    (void)pthread_attr_setstacksize(&attributes, openmp_stack_bytes());
    int count = 0;
    (void)pthread_mutex_lock(&gate);
    while (count < wanted &&
           pthread_create(&trials[count].handle, &attributes, wait_at_gate, &trials[count]) == 0)
        count++;
    (void)pthread_mutex_unlock(&gate);
    for (int i = 0; i < count; i++) {
        (void)pthread_join(trials[i].handle, NULL);
        wait_until_gone(trials[i].number);
    }
    (void)pthread_attr_destroy(&attributes);
    return count;
}
