/* Choosing a back end, and a context's settings. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/trial.h"

/* The back end that a context made from `name` uses on data in `memory`. */
static void expect_choice(const char *name, vxp_memory memory, const char *expected)
{
    begin_case();
    describe_case("back end %s", name != NULL ? name : "NULL");
    const vxp_array row = vxp_array_1d((const float[]){0, 2, 1}, VXP_F32, 3);
    placement input = place("input", &row, packed_layout(&row, memory));
    vxp_context *context = NULL;
    vxp_peaks *peaks = NULL;
    if (EXPECT_OK(NULL, vxp_context_create(name, &context)) &&
        EXPECT_OK(context, vxp_find_peaks(context, &input.view, NULL, &peaks)) &&
        (strcmp(vxp_peaks_backend(peaks), expected) != 0 || vxp_peaks_count(peaks) != 1))
        report_failure("%d peaks from %s, not 1 from %s", (int)vxp_peaks_count(peaks),
                       vxp_peaks_backend(peaks), expected);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    release_placement(&input);
}

static void expect_no_context(const char *name, vxp_status status, const char *words)
{
    begin_case();
    describe_case("back end %s", name != NULL ? name : "NULL");
    vxp_context *context = (vxp_context *)&context;
    EXPECT_ERROR(NULL, vxp_context_create(name, &context), status, words);
    ck_assert_ptr_null(context);
}

static void named_back_end_is_used(void)
{
    for (int memory = 0; memory < memory_kinds(); memory++) {
        expect_choice("cpu", (vxp_memory)memory, "cpu");
        if (on_cuda()) {
            expect_choice("cuda", (vxp_memory)memory, "cuda:0");
            expect_choice("cuda:0", (vxp_memory)memory, "cuda:0");
        }
    }
}

static void auto_leaves_data_where_it_is(void)
{
    for (int memory = 0; memory < memory_kinds(); memory++)
        expect_choice("auto", (vxp_memory)memory, memory == VXP_MEMORY_DEVICE ? "cuda:0" : "cpu");
}

static void unknown_names_are_refused(void)
{
    static const char *const names[] = {"",      "gpu",     "CPU",     "cpu:0",
                                        "cuda:", "cuda:-1", "cuda:1x", "cuda: 1"};
    for (int i = 0; i < COUNT_OF(names); i++)
        expect_no_context(names[i], VXP_ERROR_ARGUMENT, "unknown back end|auto, cpu, cuda");
    expect_no_context("cuda:99999999999999999999", VXP_ERROR_ARGUMENT, "device");
}

static void absent_gpu_is_unavailable(void)
{
    expect_no_context("cuda:31", VXP_ERROR_UNAVAILABLE, "31");
    expect_working(test_context());
}

static void variable_names_the_default(void)
{
    const vxp_memory memory = on_cuda() ? VXP_MEMORY_DEVICE : VXP_MEMORY_HOST;
    const char *home = on_cuda() ? "cuda:0" : "cpu";
    set_variable("VOXPEAK_BACKEND", NULL);
    expect_choice(NULL, memory, home);
    set_variable("VOXPEAK_BACKEND", "");
    expect_choice(NULL, memory, home);
    set_variable("VOXPEAK_BACKEND", "cpu");
    expect_choice(NULL, memory, "cpu");
    set_variable("VOXPEAK_BACKEND", home);
    expect_choice(NULL, VXP_MEMORY_HOST, home);
    set_variable("VOXPEAK_BACKEND", "abacus");
    expect_no_context(NULL, VXP_ERROR_ARGUMENT, "abacus|VOXPEAK_BACKEND");
    expect_choice("cpu", memory, "cpu");
}

static void unknown_instruction_set_is_refused(void)
{
    set_variable("VOXPEAK_CPU_ISA", "mmx");
    expect_no_context("cpu", VXP_ERROR_ARGUMENT, "VOXPEAK_CPU_ISA|mmx|portable");
}

static void thread_count_is_checked(void)
{
    vxp_context *context = test_context();
    ASSERT_OK(context, vxp_context_set_threads(context, 1));
    EXPECT_ERROR(context, vxp_context_set_threads(context, -1), VXP_ERROR_ARGUMENT, "threads|-1");
    EXPECT_ERROR(context, vxp_context_set_threads(context, VXP_MAX_THREADS + 1), VXP_ERROR_ARGUMENT,
                 "threads");
    ck_assert_ptr_nonnull(strstr(vxp_context_describe(context), "1 thread,"));
    ASSERT_OK(context, vxp_context_set_threads(context, VXP_MAX_THREADS));
    expect_working(context);
}

static int count_down(void *calls_left)
{
    return --*(int *)calls_left == 0;
}

static void the_cancel_function_stops_one_call(void)
{
    vxp_context *context = test_context();
    static float pixels[512][512];
    const vxp_array image = vxp_array_2d(pixels, VXP_F32, 512, 512);
    vxp_find_options options[] = {VXP_FIND_OPTIONS_INIT, VXP_FIND_OPTIONS_INIT,
                                  VXP_FIND_OPTIONS_INIT, VXP_FIND_OPTIONS_INIT};
    options[1].threshold = options[2].threshold = 0;
    options[2].radius = vxp_int3_all(20);
    options[3].filter = VXP_FILTER_GAUSSIAN;
    options[3].sigma = vxp_double3_all(1);
    pixels[400][300] = 1;
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        int calls_left = 1;
        vxp_peaks *peaks = NULL;
        ASSERT_OK(context, vxp_context_set_cancel(context, count_down, &calls_left));
        EXPECT_ERROR(context, vxp_find_peaks(context, &image, &options[i], &peaks),
                     VXP_ERROR_CANCELLED, "cancelled");
        ck_assert_int_eq(calls_left, 0);
        ASSERT_OK(context, vxp_find_peaks(context, &image, &options[i], &peaks));
        ck_assert_int_lt(calls_left, 0);
        ck_assert_int_eq(vxp_peaks_count(peaks), 1);
        vxp_peaks_destroy(peaks);
    }
    ASSERT_OK(context, vxp_context_set_cancel(context, NULL, NULL));
}

/* Each of the 2^16 peaks has the whole image for its window, which would take a minute. */
static void the_cancel_function_stops_refining(void)
{
    vxp_context *context = test_context();
    static const uint8_t pixels[256][256];
    const vxp_array image = vxp_array_2d(pixels, VXP_U8, 256, 256);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = -1;
    options.radius = vxp_int3_all(256);
    options.ties = VXP_TIES_ALL;
    options.refine = VXP_REFINE_CENTROID;
    int calls_left = 2;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_context_set_cancel(context, count_down, &calls_left));
    EXPECT_ERROR(context, vxp_find_peaks(context, &image, &options, &peaks), VXP_ERROR_CANCELLED,
                 "cancelled");
    ASSERT_OK(context, vxp_context_set_cancel(context, NULL, NULL));
}

static void errors_belong_to_their_context(void)
{
    EXPECT_ERROR(test_context(), vxp_context_set_threads(test_context(), -5), VXP_ERROR_ARGUMENT,
                 "-5");
    EXPECT_ERROR(cpu_context(), vxp_context_set_stream(cpu_context(), -7, NULL), VXP_ERROR_ARGUMENT,
                 "device|-7");
    ck_assert_ptr_nonnull(strstr(vxp_context_error(test_context()), "-5"));
}

static void reports_its_version(void)
{
    char of_headers[32];
    (void)snprintf(of_headers, sizeof of_headers, "%d.%d.%d", VXP_VERSION_MAJOR, VXP_VERSION_MINOR,
                   VXP_VERSION_PATCH);
    ck_assert_str_eq(vxp_version(), PACKAGE_VERSION);
    ck_assert_str_eq(of_headers, PACKAGE_VERSION);
}

const test context_suite[] = {
    TEST(named_back_end_is_used, ON_BACKENDS),
    TEST(auto_leaves_data_where_it_is, ON_BACKENDS),
    TEST(unknown_names_are_refused, ON_PORTABLE),
    TEST(absent_gpu_is_unavailable, ON_CUDA),
    TEST(variable_names_the_default, ON_BACKENDS),
    TEST(unknown_instruction_set_is_refused, ON_PORTABLE),
    TEST(thread_count_is_checked, ON_PORTABLE),
    TEST(the_cancel_function_stops_one_call, ON_PORTABLE),
    TEST(the_cancel_function_stops_refining, ON_PORTABLE),
    TEST(errors_belong_to_their_context, ON_PORTABLE),
    TEST(reports_its_version, ON_PORTABLE),
    END_OF_SUITE,
};
