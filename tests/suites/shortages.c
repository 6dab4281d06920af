/* Each allocation fails in turn: the call gives a status or does without, nothing leaks, and the
 * context still works. */
#include <inttypes.h>
#include <string.h>

#include "harness/allocations.h"
#include "model/api_jobs.h"
#include "model/gpu_faults.h"
#include "model/search_case.h"

typedef enum ending {
    NEVER_SHORT,
    COPED,
    WENT_WRONG
} ending;

/* A GPU that cannot be opened is unavailable, whatever the cause. */
static bool is_about_memory(vxp_status status, const char *message)
{
    return (status == VXP_ERROR_MEMORY || (status == VXP_ERROR_UNAVAILABLE && on_cuda())) &&
           strstr(message, "out of") != NULL && strstr(message, "memory") != NULL;
}

/* From a new context on. Returns what went wrong, or NULL. */
static const char *endure(const char *backend, const api_job *job, shortage plan,
                          vxp_context **context, const char **refused)
{
    uint64_t digest = 0;
    begin_shortage(plan);
    vxp_status status = vxp_context_create(backend, context);
    if (status == VXP_OK)
        status = vxp_context_set_threads(*context, job->large ? 3 : 1);
    if (status == VXP_OK)
        status = job->run(*context, job, &digest);
    *refused = end_shortage();
    if (status == BROKEN_PROMISE)
        return "a call that failed left an output behind";
    if (status == VXP_OK && digest != job->expected)
        return "the result is wrong";
    if (status != VXP_OK && plan.only_gpu && job->memory == VXP_MEMORY_HOST &&
        strcmp(backend, "auto") == 0)
        return "the CPU did not take over";
    if (status != VXP_OK &&
        (*refused == NULL || !is_about_memory(status, vxp_context_error(*context))))
        return "the failure is not that of a shortage";
    if (*context != NULL && !api_job_goes_well(*context, job))
        return "the context no longer works";
    return NULL;
}

static ending try_shortage(const char *backend, const api_job *job, shortage plan)
{
    const int64_t before = allocations_held();
    vxp_context *context = NULL;
    const char *refused = NULL;
    const char *fault = endure(backend, job, plan, &context, &refused);
    if (fault != NULL)
        report_failure("%s: \"%s\"", fault, vxp_context_error(context));
    vxp_context_destroy(context);
    const int64_t leaked = allocations_held() - before;
    if (fault == NULL && leaked == 0)
        return refused != NULL ? COPED : NEVER_SHORT;
    report_failure("%s, on %s: allocation %" PRId64 " (%s) was refused%s; %" PRId64 " leaked",
                   job->name, backend, plan.first, refused != NULL ? refused : "never made",
                   plan.lasting ? ", and all after it" : "", leaked);
    return WENT_WRONG;
}

/* First each alone. Then each with all that follow, so that what is tried instead fails too; on the
 * CUDA target that shortage is the GPU's. */
static void fail_each_allocation(const char *backend, const api_job *job)
{
    for (int lasting = 0; lasting < 2; lasting++) {
        shortage plan = {.first = 1, .lasting = lasting, .only_gpu = lasting && on_cuda()};
        ending last;
        while ((last = try_shortage(backend, job, plan)) == COPED)
            plan.first++;
        if (last == WENT_WRONG)
            return;
        ck_assert_int_gt(plan.first, 3); /* or no more than the context was tried */
    }
}

static void every_call(void)
{
    watch_allocations();
    const api_jobs all = all_api_jobs();
    for (int i = 0; i < all.count; i++)
        fail_each_allocation(test_backend(), &all.list[i]);
}

/* These contexts open the GPU in the middle of a call, when they meet its memory. */
static void a_gpu_that_is_opened_late(void)
{
    watch_allocations();
    const api_jobs all = all_api_jobs();
    fail_each_allocation("auto", &all.list[0]);
    fail_each_allocation("cpu", &all.list[0]);
}

static void auto_does_without_the_gpu(void)
{
    watch_allocations();
    const vxp_array input = offloaded_input();
    const api_job job = search_api_job(&input, offloaded_options());
    fail_each_allocation("auto", &job);
}

static void random_searches(void)
{
    watch_allocations();
    const recipe wanted = {.least_voxels = 100, .most_voxels = 20000, .intricate = true};
    for (cases run = random_cases(on_cuda() ? 6 : 60); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        const api_job job = search_api_job(&drawn.placed_input.view, &drawn.placed_options);
        fail_each_allocation(test_backend(), &job);
        release_search_case(&drawn);
    }
}

/* The count is what shows leaks, so it must see each kind. */
static void allocations_are_counted(void)
{
    watch_allocations();
    vxp_context *context = test_context();
    const vxp_array like = vxp_array_1d(NULL, VXP_U8, 100);
    for (int memory = 0; memory < memory_kinds(); memory++) {
        const int64_t before = allocations_held();
        vxp_array array;
        ASSERT_OK(context, vxp_array_allocate(context, &like, (vxp_memory)memory, &array));
        ck_assert_int_eq(allocations_held(), before + 2); /* the elements, and their owner */
        vxp_array_release(&array);
        ck_assert_int_eq(allocations_held(), before);
    }
}

const test shortages_suite[] = {
    TEST(allocations_are_counted, ON_BACKENDS), TEST(every_call, ON_BACKENDS),
    TEST(a_gpu_that_is_opened_late, ON_CUDA),   TEST(auto_does_without_the_gpu, ON_CUDA),
    TEST(random_searches, ON_BACKENDS),         END_OF_SUITE,
};
