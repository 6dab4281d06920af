/* What a peak list promises apart from its contents. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/reference.h"
#include "model/trial.h"

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;

static void expect_list(vxp_context *reader, const vxp_peaks *peaks, const vxp_array *input)
{
    result found = read_result(reader, peaks);
    expect_reference("the list", &found, input, &defaults);
    release_result(&found);
}

static void outlives_its_context(void)
{
    const vxp_array first = new_noise(1, VXP_F32, vxp_int3_of(5, 20, 30));
    const vxp_array second = new_noise(2, VXP_U16, vxp_int3_of(9, 40, 50));
    vxp_context *maker = NULL;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(NULL, vxp_context_create(test_backend(), &maker));
    ASSERT_OK(maker, vxp_find_peaks(maker, &first, NULL, &peaks));
    vxp_context_destroy(maker);

    expect_list(cpu_context(), peaks, &first);
    ASSERT_OK(test_context(), vxp_find_peaks_into(test_context(), &second, NULL, peaks));
    vxp_context_trim(test_context());
    expect_list(test_context(), peaks, &second);
    vxp_peaks_destroy(peaks);
    free(first.data);
    free(second.data);
}

static void survives_other_searches_and_bad_calls(void)
{
    vxp_context *context = test_context();
    const vxp_array first = new_noise(1, VXP_I32, vxp_int3_of(5, 20, 30));
    const vxp_array second = new_noise(2, VXP_I32, vxp_int3_of(5, 20, 30));
    vxp_peaks *kept = NULL;
    vxp_peaks *other = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &first, NULL, &kept));
    ASSERT_OK(context, vxp_find_peaks(context, &second, NULL, &other));
    vxp_find_options bad = defaults;
    bad.threshold = NAN;
    EXPECT_ERROR(context, vxp_find_peaks_into(context, &second, &bad, kept), VXP_ERROR_ARGUMENT,
                 "threshold");
    expect_list(context, kept, &first);
    vxp_peaks_destroy(kept);
    vxp_peaks_destroy(other);
    free(first.data);
    free(second.data);
}

static void keeps_nothing_of_an_earlier_search(void)
{
    vxp_context *context = test_context();
    const vxp_array input = new_noise(1, VXP_U8, vxp_int3_of(5, 20, 30));
    vxp_find_options earlier = defaults;
    earlier.snr = 0.5;
    earlier.ties = VXP_TIES_CENTER;
    earlier.border = vxp_int3_all(1);
    earlier.min_distance = 4;
    earlier.top = 10;
    earlier.refine = VXP_REFINE_CENTROID;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &input, &earlier, &peaks));
    ck_assert_int_eq(vxp_peaks_count(peaks), earlier.top);
    ASSERT_OK(context, vxp_find_peaks_into(context, &input, NULL, peaks));
    expect_list(context, peaks, &input);
    vxp_peaks_destroy(peaks);
    free(input.data);
}

static void reads_any_range(void)
{
    vxp_context *context = test_context();
    const vxp_array input = new_noise(1, VXP_U16, vxp_int3_of(1, 1, 240000));
    result all = reference_find(&input, &defaults);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &input, NULL, &peaks));
    for (cases run = random_cases(20); next_case(&run);) {
        const int64_t first = draw_between(&run.random, 0, 10000);
        const int64_t count = (all.count - first) >> draw_between(&run.random, 0, 3) * 6;
        /* A blank record on each side is the guard. */
        vxp_peak *read = allocate(count + 2, sizeof *read);
        vxp_peak *expected = allocate(count + 2, sizeof *expected);
        memcpy(expected + 1, all.peaks + first, (size_t)count * sizeof *expected);
        EXPECT_OK(context, vxp_peaks_read(context, peaks, first, count, read + 1));
        expect_same_result("a range", &(result){.peaks = read, .count = count + 2},
                           &(result){.peaks = expected, .count = count + 2});
        free(read);
        free(expected);
    }
    vxp_peaks_destroy(peaks);
    release_result(&all);
    free(input.data);
}

static void refuses_ranges_outside_it(void)
{
    vxp_context *context = test_context();
    const vxp_array input = vxp_array_1d((const uint8_t[]){3, 0, 4}, VXP_U8, 3);
    vxp_peaks *peaks = NULL;
    vxp_peak records[2];
    ASSERT_OK(context, vxp_find_peaks(context, &input, NULL, &peaks));
    const int64_t ranges[][2] = {{-1, 1}, {0, -1}, {0, 3}, {2, 1}, {3, 0}, {INT64_MAX, INT64_MAX}};
    for (int i = 0; i < COUNT_OF(ranges); i++)
        EXPECT_ERROR(context, vxp_peaks_read(context, peaks, ranges[i][0], ranges[i][1], records),
                     VXP_ERROR_ARGUMENT, "list of 2");
    EXPECT_ERROR(context, vxp_peaks_read(context, peaks, 0, 1, NULL), VXP_ERROR_ARGUMENT,
                 "records|NULL");
    EXPECT_OK(context, vxp_peaks_read(context, peaks, 2, 0, NULL));
    ck_assert(isnan(vxp_peaks_threshold(peaks, -1)) && isnan(vxp_peaks_threshold(peaks, 1)));
    vxp_peaks_destroy(peaks);
}

static void starts_empty(void)
{
    vxp_context *context = test_context();
    const vxp_array input = new_noise(1, VXP_F32, vxp_int3_of(5, 20, 30));
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_peaks_create(context, &peaks));
    ck_assert(vxp_peaks_count(peaks) == 0 && vxp_peaks_items(peaks) == 0);
    ck_assert_str_eq(vxp_peaks_backend(peaks), "");
    EXPECT_OK(context, vxp_peaks_read(context, peaks, 0, 0, NULL));
    ASSERT_OK(context, vxp_find_peaks_into(context, &input, NULL, peaks));
    expect_list(context, peaks, &input);
    vxp_peaks_destroy(peaks);
    free(input.data);
}

/* The CPU takes the list's memory in exchange for its own, and must not write to it later. */
static void passes_from_a_gpu_to_the_cpu(void)
{
    const vxp_array input = new_noise(1, VXP_F32, vxp_int3_of(5, 20, 30));
    vxp_find_options exchanging = defaults;
    exchanging.order = VXP_ORDER_INDEX;
    exchanging.top = INT32_MAX;
    vxp_context *cpu = NULL;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(NULL, vxp_context_create("cpu", &cpu));
    ASSERT_OK(test_context(), vxp_find_peaks(test_context(), &input, NULL, &peaks));
    ASSERT_OK(cpu, vxp_find_peaks_into(cpu, &input, &exchanging, peaks));
    ASSERT_OK(cpu, vxp_find_peaks_into(cpu, &input, NULL, peaks));
    expect_list(cpu, peaks, &input);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(cpu);
    free(input.data);
}

/* Each thread's share of the peaks is in order already, and the whole is not. */
static void sorts_shares_that_are_in_order(void)
{
    const int64_t share = 20000;
    vxp_find_options options = defaults;
    options.radius = vxp_int3_all(0);
    options.threshold = -1;
    for (int threads = 2; threads <= 3; threads++) {
        const vxp_array teeth = new_array(VXP_U16, 1, (const int64_t[]){threads * share});
        for (int64_t i = 0; i < threads * share; i++)
            set_element(&teeth, i, (uint64_t)(share - i % share));
        ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), threads));
        try_search(test_context(), &teeth, VXP_MEMORY_HOST, &options);
        free(teeth.data);
    }
}

static void null_is_an_empty_list(void)
{
    ck_assert_int_eq(vxp_peaks_count(NULL), 0);
    ck_assert(isnan(vxp_peaks_threshold(NULL, 0)));
    vxp_peaks_destroy(NULL);
}

const test lists_suite[] = {
    TEST(outlives_its_context, ON_BACKENDS),
    TEST(survives_other_searches_and_bad_calls, ON_BACKENDS),
    TEST(keeps_nothing_of_an_earlier_search, ON_BACKENDS),
    TEST(reads_any_range, ON_BACKENDS),
    TEST(refuses_ranges_outside_it, ON_BACKENDS),
    TEST(starts_empty, ON_BACKENDS),
    TEST(passes_from_a_gpu_to_the_cpu, ON_CUDA),
    TEST(sorts_shares_that_are_in_order, ON_PORTABLE),
    TEST(null_is_an_empty_list, ON_PORTABLE),
    END_OF_SUITE,
};
