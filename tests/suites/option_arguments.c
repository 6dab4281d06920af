/* Bad options: each gets a status and a message that names it, and leaves a list as it was. */
#include <math.h>

#include "model/trial.h"

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
static const float voxels[2 * 3 * 4] = {1, 5, 2, 0, 0, 0, 0, 3};
static const uint8_t flags[3 * 3 * 4] = {1};

static void expect_failure(vxp_find_options options, vxp_status status, const char *words)
{
    vxp_context *context = test_context();
    const vxp_array input = vxp_array_3d(voxels, VXP_F32, 2, 3, 4);
    vxp_find_options good = defaults;
    good.snr = 1;
    good.top = 1;
    good.refine = VXP_REFINE_PARABOLA;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &input, &good, &peaks));
    result before = read_result(context, peaks);
    begin_case();
    describe_case("options whose fault is \"%s\"", words);
    EXPECT_ERROR(context, vxp_find_peaks_into(context, &input, &options, peaks), status, words);
    result after = read_result(context, peaks);
    expect_identical("the list", &after, &before);
    expect_working(context);
    release_result(&before);
    release_result(&after);
    vxp_peaks_destroy(peaks);
}

static void expect_refusal(vxp_find_options options, const char *words)
{
    expect_failure(options, VXP_ERROR_ARGUMENT, words);
}

/* The defaults, with one field changed. */
#define EXPECT_BAD(field, value, words)                                                            \
    (options = defaults, options.field = (value), expect_refusal(options, words))

static void numbers(void)
{
    vxp_find_options options;
    EXPECT_BAD(relative, NAN, "relative|NaN");
    EXPECT_BAD(snr, NAN, "snr|NaN");
    EXPECT_BAD(noise, (vxp_noise)4, "noise|4");
    EXPECT_BAD(blank, (vxp_blank)3, "blank|3");
    EXPECT_BAD(min_distance, NAN, "min_distance|NaN");
    EXPECT_BAD(min_distance, -0.5, "min_distance|-0.5");
    EXPECT_BAD(norm, NAN, "norm|NaN");
    EXPECT_BAD(norm, 0.5, "norm|0.5");
    EXPECT_BAD(top, -1, "top|-1");
    EXPECT_BAD(border.y, -1, "border|along y|negative");
    EXPECT_BAD(spacing.z, 0, "spacing|along z|positive");
    EXPECT_BAD(spacing.y, -1, "spacing|along y|positive");
    EXPECT_BAD(spacing.x, NAN, "spacing|along x");
    EXPECT_BAD(spacing.x, INFINITY, "spacing|along x|finite");
    EXPECT_BAD(refine, (vxp_refine)4, "refine|4");
}

static void filters(void)
{
    vxp_find_options options;
    EXPECT_BAD(filter, (vxp_filter)4, "filter|4");
    EXPECT_BAD(sigma, vxp_double3_all(1), "sigma|no filter");
    EXPECT_BAD(filter, VXP_FILTER_DOG, "filter|sigma");
    options.sigma = vxp_double3_of(1, -1, 1);
    expect_refusal(options, "sigma|along y|negative");
    options.sigma.y = NAN;
    expect_refusal(options, "sigma|along y|NaN");
    options.sigma.y = VXP_MAX_SIGMA + 1;
    expect_failure(options, VXP_ERROR_LIMIT, "sigma|limit is 4096");
}

static void masks_and_footprints(void)
{
    const vxp_array even = vxp_array_3d(flags, VXP_U8, 3, 3, 4);
    const vxp_array empty = vxp_array_3d(flags, VXP_U8, 3, 0, 3);
    const vxp_array flat = vxp_array_2d(flags, VXP_U8, 3, 3);
    const vxp_array floats = vxp_array_3d(voxels, VXP_F32, 1, 3, 3);
    const vxp_array missing = vxp_array_3d(NULL, VXP_U8, 3, 3, 3);
    vxp_find_options options;
    EXPECT_BAD(mask, &even, "mask|(3,3,4)|(2,3,4)");
    EXPECT_BAD(footprint, &even, "footprint|4|odd");
    EXPECT_BAD(footprint, &empty, "footprint|0|odd");
    EXPECT_BAD(footprint, &flat, "footprint|2 axes");
    EXPECT_BAD(footprint, &floats, "footprint|float32");
    EXPECT_BAD(footprint, &missing, "footprint|NULL");
}

static void centroid_without_a_window(void)
{
    const vxp_array only_centre = vxp_array_3d(flags, VXP_U8, 1, 1, 1);
    vxp_find_options options = defaults;
    options.refine = VXP_REFINE_CENTROID;
    options.footprint = &only_centre;
    expect_refusal(options, "refine|centroid|footprint");
    options.footprint = NULL;
    options.radius = vxp_int3_all(0);
    expect_refusal(options, "refine|centroid|radius");
}

/* Every element of it is the same byte. */
static vxp_array full_footprint(int64_t side)
{
    vxp_array footprint = vxp_array_3d(flags, VXP_U8, side, side, side);
    footprint.strides[0] = footprint.strides[1] = footprint.strides[2] = 0;
    return footprint;
}

static void footprint_limit(void)
{
    const vxp_array input = vxp_array_3d(voxels, VXP_F32, 2, 3, 4);
    vxp_array footprint = full_footprint(161);
    vxp_find_options options = defaults;
    options.footprint = &footprint;
    result found = search_for_result(test_context(), &input, &options);
    ck_assert_int_eq(found.count, 1);
    release_result(&found);
    footprint = full_footprint(163);
    expect_failure(options, VXP_ERROR_LIMIT, "footprint|limit is 4194304");
    /* A refusal that came after reading this one would never come. */
    footprint = full_footprint(100001);
    expect_failure(options, VXP_ERROR_LIMIT, "footprint|limit is 4194304");
}

const test option_arguments_suite[] = {
    TEST(numbers, ON_BACKENDS),
    TEST(filters, ON_BACKENDS),
    TEST(masks_and_footprints, ON_BACKENDS),
    TEST(centroid_without_a_window, ON_BACKENDS),
    TEST(footprint_limit, ON_BACKENDS),
    END_OF_SUITE,
};
