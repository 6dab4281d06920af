/* What vxp_apply_filter() refuses, and the odd calls that it takes. */
#include <math.h>

#include "model/filter_case.h"

static const float voxels[6] = {1, 2, 3, 4, 5, 6};

static void expect_refusal(vxp_filter_options options, vxp_status status, const char *words)
{
    float response[6] = {0};
    const vxp_array input = vxp_array_2d(voxels, VXP_F32, 2, 3);
    const vxp_array output = vxp_array_2d(response, VXP_F32, 2, 3);
    vxp_context *context = test_context();
    EXPECT_ERROR(context, vxp_apply_filter(context, &input, &options, &output), status, words);
    expect_same_floats("after a refusal", response, (const float[6]){0}, 6);
}

static void refuses_bad_sigmas(void)
{
    static const struct {
        double sigma;
        vxp_status status;
        const char *words;
    } bad[] = {{-1, VXP_ERROR_ARGUMENT, "sigma|negative|along y"},
               {NAN, VXP_ERROR_ARGUMENT, "sigma|NaN|along y"},
               {VXP_UNSET, VXP_ERROR_ARGUMENT, "needs a sigma|along y"},
               {VXP_MAX_SIGMA + 0.001, VXP_ERROR_LIMIT, "sigma|4096.001|limit is 4096"},
               {INFINITY, VXP_ERROR_LIMIT, "sigma|limit"}};
    for (int i = 0; i < COUNT_OF(bad); i++)
        expect_refusal(filter_of(VXP_FILTER_DOG, vxp_double3_of(1, bad[i].sigma, 1)), bad[i].status,
                       bad[i].words);
}

static void refuses_bad_spacings(void)
{
    static const double bad[] = {0, -1, NAN, INFINITY};
    vxp_filter_options options = filter_of(VXP_FILTER_LOG, vxp_double3_all(1));
    for (int i = 0; i < COUNT_OF(bad); i++) {
        options.spacing.x = bad[i];
        expect_refusal(options, VXP_ERROR_ARGUMENT, "spacing|along x");
    }
    options.spacing.x = 1e-9;
    expect_refusal(options, VXP_ERROR_LIMIT, "sigma|voxels");
}

static void refuses_bad_options(void)
{
    expect_refusal((vxp_filter_options)VXP_FILTER_OPTIONS_INIT, VXP_ERROR_ARGUMENT, "filter");
    expect_refusal(filter_of((vxp_filter)4, vxp_double3_all(1)), VXP_ERROR_ARGUMENT, "filter is 4");
    expect_refusal((vxp_filter_options){0}, VXP_ERROR_ARGUMENT, "size|VXP_FILTER_OPTIONS_INIT");
}

static void refuses_bad_arrays(void)
{
    vxp_context *context = test_context();
    float room[6];
    vxp_filter_options options = filter_of(VXP_FILTER_GAUSSIAN, vxp_double3_all(1));
    const vxp_array input = vxp_array_1d(voxels, VXP_F32, 6);
    const vxp_array row = vxp_array_1d(room, VXP_F32, 6);
    const vxp_array shorter = vxp_array_1d(room, VXP_F32, 5);
    const vxp_array integers = vxp_array_1d(room, VXP_I32, 6);
    const vxp_array four_axes = vxp_array_nd(room, VXP_F32, 4, (const int64_t[]){1, 1, 2, 3});
    const struct {
        const vxp_array *input, *output;
        const char *words;
    } bad[] = {{NULL, &row, "input is NULL"},
               {&input, NULL, "output is NULL"},
               {&input, &shorter, "output has shape"},
               {&input, &integers, "output|float32"},
               {&four_axes, &four_axes, "4 axes"}};
    for (int i = 0; i < COUNT_OF(bad); i++)
        EXPECT_ERROR(context, vxp_apply_filter(context, bad[i].input, &options, bad[i].output),
                     VXP_ERROR_ARGUMENT, bad[i].words);
    EXPECT_ERROR(context, vxp_apply_filter(context, &input, NULL, &row), VXP_ERROR_ARGUMENT,
                 "options is NULL");
    options.batch = 1;
    EXPECT_ERROR(context, vxp_apply_filter(context, &input, &options, &row), VXP_ERROR_ARGUMENT,
                 "axes|batch");
}

static void sigma_0_copies_and_other_axes_are_ignored(void)
{
    float response[6] = {0};
    const vxp_array input = vxp_array_1d(voxels, VXP_F32, 6);
    const vxp_array output = vxp_array_1d(response, VXP_F32, 6);
    const vxp_filter_options options = filter_of(VXP_FILTER_GAUSSIAN, vxp_double3_of(NAN, -1, 0));
    ASSERT_OK(test_context(), vxp_apply_filter(test_context(), &input, &options, &output));
    expect_same_floats("sigma 0", response, voxels, 6);
}

static void takes_an_empty_array(void)
{
    const vxp_array empty = vxp_array_3d(NULL, VXP_F32, 4, 0, 5);
    const vxp_filter_options options = filter_of(VXP_FILTER_LOG, vxp_double3_all(1));
    ASSERT_OK(test_context(), vxp_apply_filter(test_context(), &empty, &options, &empty));
}

const test filter_arguments_suite[] = {
    TEST(refuses_bad_sigmas, ON_PORTABLE),
    TEST(refuses_bad_spacings, ON_PORTABLE),
    TEST(refuses_bad_options, ON_PORTABLE),
    TEST(refuses_bad_arrays, ON_PORTABLE),
    TEST(sigma_0_copies_and_other_axes_are_ignored, ON_BACKENDS),
    TEST(takes_an_empty_array, ON_BACKENDS),
    END_OF_SUITE,
};
