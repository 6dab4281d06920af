/* Running out of memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "model/element.h"
#include "model/gpu_faults.h"
#include "model/trial.h"

/* A flat volume whose every voxel is a peak: its list is many times its size. */
typedef struct greedy_search {
    placement input;
    vxp_find_options options;
    vxp_peaks *peaks;
} greedy_search;

static greedy_search prepare_search(vxp_memory memory)
{
    const vxp_array flat = new_array(VXP_U8, 3, (const int64_t[]){32, 256, 256});
    greedy_search search = {place("input", &flat, packed_layout(&flat, memory)),
                            VXP_FIND_OPTIONS_INIT, NULL};
    free(flat.data);
    search.options.ties = VXP_TIES_ALL;
    search.options.threshold = -1;
    const vxp_array one_peak = vxp_array_1d((const uint8_t[]){0, 1}, VXP_U8, 2);
    ASSERT_OK(test_context(), vxp_find_peaks(test_context(), &one_peak, NULL, &search.peaks));
    return search;
}

static vxp_status run_search(const greedy_search *search)
{
    return vxp_find_peaks_into(test_context(), &search->input.view, &search->options,
                               search->peaks);
}

static void expect_exhausted(const greedy_search *search, vxp_status status)
{
    EXPECT_ERROR(test_context(), status, VXP_ERROR_MEMORY, "memory");
    if (vxp_peaks_count(search->peaks) != 0)
        report_failure("the list is not empty after the failure");
}

static void finish_search(greedy_search *search)
{
    ASSERT_OK(test_context(), run_search(search));
    ck_assert_int_eq(vxp_peaks_count(search->peaks), element_count(&search->input.view));
    expect_working(test_context());
    vxp_peaks_destroy(search->peaks);
    release_placement(&search->input);
}

static void allocation_too_large(void)
{
    vxp_context *context = test_context();
    const vxp_array petabyte = vxp_array_3d(NULL, VXP_U8, 1024, MIB, MIB);
    for (int memory = 0; memory < memory_kinds(); memory++) {
        vxp_array array = {0};
        EXPECT_ERROR(context, vxp_array_allocate(context, &petabyte, (vxp_memory)memory, &array),
                     VXP_ERROR_MEMORY, "memory");
        ck_assert_ptr_null(array.data);
        expect_working(context);
    }
}

/* With more room each time, the search gets as far as each of its allocations in turn. */
static void host_memory_during_a_search(void)
{
    /* OpenMP ends the process if it cannot start a thread. */
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 1));
    greedy_search search = prepare_search(VXP_MEMORY_HOST);
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &before), 0);
    int failures = 0;
    for (int64_t room = 2 * MIB; room < 512 * MIB; room += room / 2) {
        vxp_context_trim(test_context());
        const struct rlimit tight = {(rlim_t)(memory_in_use().mapped + room), before.rlim_max};
        ck_assert_int_eq(setrlimit(RLIMIT_AS, &tight), 0);
        const vxp_status status = run_search(&search);
        ck_assert_int_eq(setrlimit(RLIMIT_AS, &before), 0);
        if (status == VXP_OK)
            break;
        expect_exhausted(&search, status);
        failures++;
    }
    if (failures == 0)
        skip_test("this system does not enforce a limit on address space");
    finish_search(&search);
}

static void device_memory_during_a_search(void)
{
    vxp_context *context = test_context();
    greedy_search search = prepare_search(VXP_MEMORY_DEVICE);
    gpu_filler held = fill_gpu(context);
    expect_exhausted(&search, run_search(&search));
    release_gpu_filler(&held);
    finish_search(&search);
}

const test exhaustion_suite[] = {
    TEST(allocation_too_large, ON_BACKENDS),
    TEST(host_memory_during_a_search, ON_PORTABLE),
    TEST(device_memory_during_a_search, ON_CUDA),
    END_OF_SUITE,
};
