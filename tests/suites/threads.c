/* The size of a team, where cores or threads are short. The library does not export these parts. */
#include "os/threads.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/trial.h"
#include "os/clock.h"
#include "os/fork.h"
#include "os/spinning.h"

#define CORES 16
#define WINDOW 0.01 /* in seconds */

static void waking_and_passing_work_are_no_crowding(void)
{
    vxp_thread_times spent[CORES];
    for (int i = 0; i < CORES; i++)
        spent[i] = (vxp_thread_times){i, WINDOW, i == 3 ? 2e-3 : 4e-4};
    ck_assert(!vxp_are_crowded(spent, CORES));
    for (int i = 0; i < CORES; i++)
        spent[i] = (vxp_thread_times){i, WINDOW / 2, WINDOW / 2};
    ck_assert(vxp_are_crowded(spent, CORES));
}

static int threads_in_process(void)
{
    struct stat tasks;
    ck_assert_int_eq(stat("/proc/self/task", &tasks), 0);
    return (int)tasks.st_nlink - 2;
}

/* Keeps a team of at most four busy for some milliseconds, and returns its size. */
static int run_team(int64_t bytes)
{
    const vxp_engine engine = {.threads = 4};
    const int threads = vxp_threads_for(&engine, bytes);
#pragma omp parallel num_threads(threads)
    {
        const double end = vxp_seconds_on(CLOCK_THREAD_CPUTIME_ID) + 5e-3;
        while (vxp_seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
            continue;
    }
    return threads;
}

static void need_openmp(void)
{
#ifndef _OPENMP
    skip_test("built without OpenMP");
#endif
}

static void an_idle_team_is_kept_only_while_cores_are_short(void)
{
    need_openmp();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (access("/proc/thread-self/schedstat", R_OK) != 0 || sched_setaffinity(0, sizeof one, &one))
        skip_test("this system does not tell how long threads wait");
    set_variable("OMP_WAIT_POLICY", "passive");
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(run_team(MIB), 4);
    const int usual = threads_in_process();
    if (vxp_openmp_function("kmp_set_blocktime") != NULL)
        skip_test("this OpenMP runtime is simply told not to spin");
    set_variable("OMP_WAIT_POLICY", NULL);
    for (int tries = 0; threads_in_process() == usual; tries++) {
        ck_assert_int_lt(tries, 20);
        ck_assert_int_eq(run_team(MIB), 4);
    }
    for (int tries = 0; threads_in_process() > usual; tries++) {
        ck_assert_int_lt(tries, 1000);
        (void)usleep(20000);
    }
}

/* A limit on address space refuses the stacks, and unlike one on processes it holds for root too.
 */
static void a_search_goes_on_with_the_threads_that_it_gets(void)
{
    need_openmp();
    if (HAS_ADDRESS_SANITIZER)
        skip_test("the sanitizer ends the process when address space runs out");
    set_variable("OMP_WAIT_POLICY", "passive");
    vxp_context *context = test_context();
    const vxp_array input = new_noise(1, VXP_F32, vxp_int3_of(32, 256, 256));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.radius = vxp_int3_all(8);
    ASSERT_OK(context, vxp_context_set_threads(context, 1));
    ck_assert_int_eq(vxp_context_threads(context), 1);
    result expected = search_for_result(context, &input, &options);

    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = (rlim_t)(memory_in_use().mapped + 60 * MIB);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
    ASSERT_OK(context, vxp_context_set_threads(context, VXP_MAX_THREADS));
    for (int i = 0; i < 3; i++)
        expect_search(context, &input, &options, &expected);
    if (vxp_context_threads(context) == VXP_MAX_THREADS)
        skip_test("this system does not enforce a limit on address space");
    release_result(&expected);
    free(input.data);
}

const test threads_suite[] = {
    TEST(waking_and_passing_work_are_no_crowding, ON_PORTABLE),
    TEST(an_idle_team_is_kept_only_while_cores_are_short, ON_PORTABLE),
    TEST(a_search_goes_on_with_the_threads_that_it_gets, ON_PORTABLE),
    END_OF_SUITE,
};
