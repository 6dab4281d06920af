/* The size of a team, where cores or threads are short. The library does not export these parts. */
#include "os/threads.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/trial.h"
#include "os/clock.h"
#include "os/core_share.h"

#define CORES 16
#define MOST_RUNS 4
#define WINDOW 0.01 /* in seconds */

static int team_of(const vxp_core_share *share)
{
    return share->cores == 0 ? CORES : (int)vxp_min(share->cores, CORES);
}

/* The runs go on under a fair scheduler. Returns the part of the time in which each thread had a
 * core, and few cores were idle. */
static double simulate(vxp_core_share *shares, int runs, double *now, int windows)
{
    int good = 0;
    for (int window = 0; window < windows; window++) {
        int threads = 0;
        for (int run = 0; run < runs; run++)
            threads += team_of(&shares[run]);
        good += threads <= CORES && threads >= CORES * 3 / 4;
        const double ran = WINDOW * CORES / (double)vxp_max(threads, CORES);
        vxp_thread_times spent[CORES];
        for (int i = 0; i < CORES; i++)
            spent[i] = (vxp_thread_times){i, ran, WINDOW - ran};
        *now += WINDOW;
        for (int run = 0; run < runs; run++) {
            const int team = team_of(&shares[run]);
            vxp_judge_core_share(&shares[run], *now, team, spent, team);
        }
    }
    return (double)good / windows;
}

static void runs_divide_the_cores_and_the_last_takes_them_back(void)
{
    for (int runs = 2; runs <= MOST_RUNS; runs++) {
        vxp_core_share shares[MOST_RUNS] = {{0}};
        double now = 0;
        (void)simulate(shares, runs, &now, 1);
        ck_assert_int_eq(team_of(&shares[0]), CORES / runs);
        ck_assert_double_gt(simulate(shares, runs, &now, 1000), 0.9);
        (void)simulate(shares, 1, &now, 100);
        ck_assert_int_eq(team_of(&shares[0]), CORES);
    }
}

static void waking_and_passing_work_cost_no_thread(void)
{
    vxp_core_share share = {0};
    vxp_thread_times spent[CORES];
    for (int i = 0; i < CORES; i++)
        spent[i] = (vxp_thread_times){i, WINDOW, i == 3 ? 2e-3 : 4e-4};
    vxp_judge_core_share(&share, WINDOW, CORES, spent, CORES);
    ck_assert_int_eq(team_of(&share), CORES);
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

static void a_team_on_one_core_shrinks_unless_a_policy_is_set(void)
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
    set_variable("OMP_WAIT_POLICY", NULL);
    for (int tries = 0; run_team(MIB) > 1; tries++)
        ck_assert_int_lt(tries, 20);
    ck_assert_int_eq(run_team(1024 * MIB), 4);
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
    TEST(runs_divide_the_cores_and_the_last_takes_them_back, ON_PORTABLE),
    TEST(waking_and_passing_work_cost_no_thread, ON_PORTABLE),
    TEST(a_team_on_one_core_shrinks_unless_a_policy_is_set, ON_PORTABLE),
    TEST(a_search_goes_on_with_the_threads_that_it_gets, ON_PORTABLE),
    END_OF_SUITE,
};
