/* Callers with threads, OpenMP regions or CUDA contexts of their own, and those that run long. */
#include <inttypes.h>
#include <pthread.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "harness/allocations.h"
#include "model/api_jobs.h"
#include "model/driver.h"

typedef struct caller {
    const api_jobs *all;
    int first;
    const char *failed; /* what went wrong first */
    pthread_t thread;
} caller;

/* Callers start at different places, so that both like and unlike calls meet. */
static void *run_all_api_jobs(void *argument)
{
    caller *me = argument;
    vxp_context *context = NULL;
    if (vxp_context_create(test_backend(), &context) != VXP_OK ||
        vxp_context_set_threads(context, 3) != VXP_OK)
        me->failed = "making a context";
    for (int i = 0; i < 2 * me->all->count && me->failed == NULL; i++) {
        const api_job *job = &me->all->list[(me->first + i) % me->all->count];
        if (!api_job_goes_well(context, job))
            me->failed = job->name;
    }
    vxp_context_destroy(context);
    return NULL;
}

static void expect_no_failure(const caller *callers, int count)
{
    for (int i = 0; i < count; i++)
        if (callers[i].failed != NULL)
            report_failure("caller %d went wrong in: %s", i, callers[i].failed);
}

static void eight_threads_at_once(void)
{
    const api_jobs all = all_api_jobs();
    caller callers[8];
    for (int i = 0; i < COUNT_OF(callers); i++) {
        callers[i] = (caller){.all = &all, .first = i / 2 * 5};
        ck_assert_int_eq(pthread_create(&callers[i].thread, NULL, run_all_api_jobs, &callers[i]),
                         0);
    }
    for (int i = 0; i < COUNT_OF(callers); i++)
        ck_assert_int_eq(pthread_join(callers[i].thread, NULL), 0);
    expect_no_failure(callers, COUNT_OF(callers));
}

/* Without nesting, the library gets fewer threads than it asks for. One member of the caller's team
 * makes no call, so a barrier that binds to that team would hang. */
static void inside_an_openmp_region(void)
{
#ifdef _OPENMP
    const api_jobs all = all_api_jobs();
    const int usual = omp_get_max_active_levels();
    for (int levels = 1; levels <= 2; levels++) {
        caller callers[4] = {0};
        omp_set_max_active_levels(levels);
#pragma omp parallel for num_threads(COUNT_OF(callers)) schedule(static, 1)
        for (int i = 0; i < COUNT_OF(callers); i++) {
            callers[i].all = &all;
            if (i != 1)
                run_all_api_jobs(&callers[i]);
        }
        omp_set_max_active_levels(usual);
        expect_no_failure(callers, COUNT_OF(callers));
    }
#else
    skip_test("built without OpenMP");
#endif
}

static void expect_current_kept(const driver *cuda, const api_jobs *all, const void *expected)
{
    caller me = {.all = all};
    void *current = NULL;
    run_all_api_jobs(&me);
    expect_no_failure(&me, 1);
    ck_assert_int_eq(cuda->get_current(&current), 0);
    if (current != expected)
        report_failure("the current context was %p, and is %p", expected, current);
}

/* CUDA's current device is that of the thread's current context. With none, a caller must not be
 * given one: on another GPU, that would take memory there. */
static void the_current_cuda_context_is_kept(void)
{
    const api_jobs all = all_api_jobs();
    const driver cuda = open_driver();
    void *own = NULL;
    ck_assert_int_eq(cuda.set_current(NULL), 0);
    expect_current_kept(&cuda, &all, NULL);
    ck_assert_int_eq(cuda.create(&own, 0, 0), 0);
    expect_current_kept(&cuda, &all, own);
    ck_assert_int_eq(cuda.destroy(own), 0);
}

typedef struct usage {
    int64_t allocations, resident, on_gpu;
} usage;

static usage measure_usage(void)
{
    usage now = {allocations_held(), memory_in_use().resident, 0};
    if (on_cuda()) {
        const driver cuda = open_driver();
        void *primary = NULL;
        size_t unused = 0;
        size_t total = 0;
        ck_assert(cuda.retain_primary(&primary, 0) == 0 && cuda.set_current(primary) == 0 &&
                  cuda.memory(&unused, &total) == 0);
        now.on_gpu = (int64_t)(total - unused);
    }
    return now;
}

/* Mostly one quick search into one list. Every hundredth call is followed by a job, and every
 * fourth of those has a context of its own. */
static void make_calls(int count, const api_jobs *all, const vxp_array *image, vxp_peaks *peaks)
{
    vxp_context *context = test_context();
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = 0;
    for (int call = 0; call < count; call++) {
        if (!EXPECT_OK(context, vxp_find_peaks_into(context, image, &options, peaks)) ||
            vxp_peaks_count(peaks) != 1)
            ck_abort_msg("call %d went wrong", call);
        const api_job *job = &all->list[call / 100 % all->count];
        if (call % 100 != 0 || job->large)
            continue;
        vxp_context *own = NULL;
        if (call / 100 / all->count % 4 == 1)
            ASSERT_OK(NULL, vxp_context_create(test_backend(), &own));
        ck_assert_msg(api_job_goes_well(own != NULL ? own : context, job), "%s", job->name);
        vxp_context_destroy(own);
    }
}

/* The count is exact for the library's own allocations. The sizes also show what it leaves behind
 * in OpenMP or CUDA. */
static void a_hundred_thousand_calls_cause_no_growth(void)
{
    watch_allocations();
    const api_jobs all = all_api_jobs();
    vxp_context *context = test_context();
    vxp_array image = vxp_array_2d(NULL, VXP_F32, 16, 16);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_array_allocate(context, &image, all.list[0].memory, &image));
    ASSERT_OK(context, vxp_array_iota(context, 0, 1, &image));
    ASSERT_OK(context, vxp_find_peaks(context, &image, NULL, &peaks));

    /* Both runs end at the same place in the cycle, where the context holds the same scratch. */
    const int cycle = 100 * all.count * 4;
    make_calls(cycle, &all, &image, peaks);
    const usage before = measure_usage();
    make_calls((int)vxp_round_up(100000, cycle), &all, &image, peaks);
    const usage after = measure_usage();
    if (after.allocations != before.allocations)
        report_failure("%" PRId64 " more allocations", after.allocations - before.allocations);
    /* The sanitizer holds on to what is freed. */
    if (!HAS_ADDRESS_SANITIZER && after.resident > before.resident + 4 * MIB)
        report_failure("%" PRId64 " more bytes on the host", after.resident - before.resident);
    if (after.on_gpu > before.on_gpu + 16 * MIB)
        report_failure("%" PRId64 " more bytes on the GPU, which no other process may use now",
                       after.on_gpu - before.on_gpu);
    vxp_peaks_destroy(peaks);
    vxp_array_release(&image);
}

const test callers_suite[] = {
    TEST(eight_threads_at_once, ON_BACKENDS),
    TEST(inside_an_openmp_region, ON_BACKENDS),
    TEST(the_current_cuda_context_is_kept, ON_CUDA),
    TEST(a_hundred_thousand_calls_cause_no_growth, ON_BACKENDS),
    END_OF_SUITE,
};
