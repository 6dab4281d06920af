/* The state of the calling process: its floating-point mode and its children. */
#include <fenv.h>
#include <stdlib.h>

#include "harness/float_mode.h"
#include "model/element.h"
#include "model/patterns.h"
#include "model/reference.h"
#include "model/trial.h"

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;

static result search_flushing(const vxp_array *input, const vxp_find_options *options)
{
    vxp_context *context = test_context();
    vxp_peaks *peaks = NULL;
    volatile float denormal = 0x1p-140F;
    set_flush_to_zero(true);
    EXPECT_OK(context, vxp_find_peaks(context, input, options, &peaks));
    const result found = read_result(context, peaks);
    const volatile float doubled = denormal * 2;
    set_flush_to_zero(false);
    ck_assert_msg(doubled == 0, "the mode was not set, or the library did not keep it");
    vxp_peaks_destroy(peaks);
    return found;
}

static void flush_to_zero_has_no_effect(void)
{
    for (cases run = random_cases(60); next_case(&run);) {
        generator *random = &run.random;
        const vxp_type type = (vxp_type)draw_between(random, VXP_F16, VXP_F64);
        const int64_t shape[] = {draw_chance(random, 10) ? 80 : 3, 20, 70};
        const vxp_array denormals = new_array(type, 3, shape);
        const uint64_t lowest = highest_rank(type) / 2 - 50;
        for (int64_t i = 0; i < element_count(&denormals); i++)
            set_element(&denormals, i, element_of_rank(type, lowest + draw_up_to(random, 100)));
        vxp_find_options options = defaults;
        options.radius = vxp_int3_all(draw_between(random, 0, 5));
        options.minima = draw_chance(random, 30);
        if (draw_chance(random, 60))
            options.threshold = (double)get_value(&denormals, 0);
        describe_case("%s, radius %d", vxp_type_name(type), (int)options.radius.x);

        result expected = reference_find(&denormals, &options);
        result found = search_flushing(&denormals, &options);
        expect_same_result("flushing to zero", &found, &expected);
        release_result(&found);
        release_result(&expected);
        free(denormals.data);
    }
}

static void rounding_and_flushing_change_no_option(void)
{
    static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    const recipe wanted = {.least_voxels = 100, .most_voxels = 100000, .intricate = true};
    set_flush_to_zero(false); /* if it skips the test, it must do so on this thread */
    for (cases run = random_cases(150); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        const int rounding = DRAW_FROM(&run.random, roundings);
        describe_case("; rounding mode %d", rounding);
        set_float_mode(rounding, true);
        result found = search_for_result(test_context(), &drawn.input, &drawn.options);
        const int kept = fegetround();
        set_float_mode(FE_TONEAREST, false);
        ck_assert_int_eq(kept, rounding);
        result usual = search_for_result(test_context(), &drawn.input, &drawn.options);
        expect_identical("against the usual mode", &found, &usual);
        release_result(&found);
        release_result(&usual);
        release_search_case(&drawn);
    }
}

typedef struct repeat {
    vxp_array input;
    result expected;
} repeat;

static void search_again(void *argument)
{
    const repeat *job = argument;
    expect_search(test_context(), &job->input, NULL, &job->expected);
}

static void child_searches_after_a_parallel_call(void)
{
    repeat job = {.input = new_noise(1, VXP_F32, vxp_int3_of(32, 128, 128))};
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 4));
    job.expected = search_for_result(test_context(), &job.input, NULL);
    ck_assert_int_gt(job.expected.count, 0);
    ck_assert(child_succeeded(start_child(search_again, &job)));
    search_again(&job);
    release_result(&job.expected);
    free(job.input.data);
}

const test process_suite[] = {
    TEST(flush_to_zero_has_no_effect, ON_ALL),
    TEST(rounding_and_flushing_change_no_option, ON_ALL),
    TEST(child_searches_after_a_parallel_call, ON_PORTABLE),
    END_OF_SUITE,
};
