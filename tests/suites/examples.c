/* Small searches worked out on paper, one rule at a time. */
#include <math.h>

#include "model/worked.h"

/* ties.c has the examples of the default ties. */
static vxp_find_options last_wins(void)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    return options;
}

static vxp_find_options with_threshold(double threshold)
{
    vxp_find_options options = last_wins();
    options.threshold = threshold;
    return options;
}

static vxp_find_options with_radius(int64_t z, int64_t y, int64_t x)
{
    vxp_find_options options = last_wins();
    options.radius = vxp_int3_of(z, y, x);
    return options;
}

static void default_threshold(void)
{
    expect_peaks("2 2 2 2 2 / 2 2 2 6 2 / 2 2 2 2 2", last_wins(), "8", 2);
    expect_peaks("4 4 / 4 4", last_wins(), "", 4);
    expect_peaks("-7 -7 -3", last_wins(), "2", -7);
    expect_peaks("nan nan", last_wins(), "", NAN);
}

static void given_threshold(void)
{
    expect_peaks("1 3 1 4 1", with_threshold(3), "3", 3);
    expect_peaks("1 3 1 4 1", with_threshold(2.5), "3 1", 2.5);
    expect_peaks("0 0 / 0 0", with_threshold(-1), "3", -1);
    expect_peaks("-inf 2 -inf -inf -inf", with_threshold(-INFINITY), "1", -INFINITY);
    expect_peaks("0 inf 0", with_threshold(INFINITY), "", INFINITY);
}

static void exact_comparison(void)
{
    /* The float nearest to 0.1 lies above the double nearest to it. */
    expect_peaks("0 0x1.99999ap-4 0", with_threshold(0.1), "1", 0.1);
    /* As doubles, these are all 2^53 and all 2^64. */
    expect_peaks("9007199254740993 9007199254740992", with_threshold(0x1p53), "0", 0x1p53);
    expect_peaks("18446744073709551615 18446744073709551614", last_wins(), "0", 0x1p64);
    expect_peaks("18446744073709551615 0", with_threshold(0x1p64), "", 0x1p64);
    expect_peaks("0 0x1p-149 0", last_wins(), "1", 0);
}

static void special_values(void)
{
    expect_peaks("1 3 nan 4 nan nan 2", last_wins(), "3 1 6", 1);
    expect_peaks("-inf 5 2 inf 2", last_wins(), "3 1", -INFINITY);
    expect_peaks("-2 -0 0 -2 0 -0 -2", last_wins(), "2 5", -2);
}

static void ties(void)
{
    vxp_find_options options = last_wins();
    expect_peaks("1 7 7 7 1 4 1", options, "3 5", 1);
    expect_peaks("1 8 6 6 6 1", options, "1 4", 1);
    expect_peaks("1 1 1 / 1 1 5 / 1 5 1", options, "7", 1);
    options.ties = VXP_TIES_ALL;
    expect_peaks("1 7 7 7 1 4 1", options, "1 2 3 5", 1);
    options.ties = VXP_TIES_NONE;
    expect_peaks("1 7 7 7 1 4 1", options, "5", 1);
}

static void windows(void)
{
    expect_peaks("4 1 5 1 6 1 1", with_radius(0, 0, 2), "4", 1);
    expect_peaks("1 2 3", with_radius(0, 0, 0), "2 1", 1);
    expect_peaks("2 7 3 4 6", with_radius(0, 0, INT64_MAX), "1", 2);
    expect_peaks("1 4 1 / 1 8 1", with_radius(0, 0, 1), "4 1", 1);
    expect_peaks("1 1 3 / 4 1 1", last_wins(), "3 2", 1);
    expect_peaks("5 1 / 1 1 | 1 1 / 1 6", last_wins(), "7", 1);
    expect_peaks("5 1 / 1 1 | 1 1 / 1 6", with_radius(0, 1, 1), "7 0", 1);
    /* The radius of an axis that the array lacks is not even looked at. */
    expect_peaks("1 3 1", with_radius(-1, -1, 1), "1", 1);
}

static void orders(void)
{
    vxp_find_options options = last_wins();
    expect_peaks("3 1 8 1 3 1 5", options, "2 6 0 4", 1);
    options.order = VXP_ORDER_INDEX;
    expect_peaks("3 1 8 1 3 1 5", options, "0 2 4 6", 1);
}

static void minima(void)
{
    vxp_find_options options = last_wins();
    options.minima = 1;
    expect_peaks("8 4 8 3 3 8 8", options, "4 1", 8);
    options.threshold = 4;
    expect_peaks("8 4 8 3 3 8 8", options, "4", 4);
}

static void masks(void)
{
    const vxp_array mask = vxp_array_1d((const uint8_t[]){0, 1, 255, 0, 1}, VXP_U8, 5);
    vxp_find_options options = last_wins();
    options.mask = &mask;
    expect_peaks("90 6 3 1 4", options, "1 4", 3);
    expect_peaks("0 -4 -6 0 -6", options, "1", -6);
}

static void batches(void)
{
    const vxp_array shared_mask = vxp_array_1d((const uint8_t[]){1, 1, 0}, VXP_U8, 3);
    vxp_find_options options = last_wins();
    options.batch = 1;
    expect_peaks("2 1 3 / 7 7 7 / 9 4 5", options, "2 0 6 8", 1);
    options.mask = &shared_mask;
    expect_peaks("2 3 9 / 5 4 9", options, "1 3", 2);
}

const test examples_suite[] = {
    TEST(default_threshold, ON_ALL),
    TEST(given_threshold, ON_ALL),
    TEST(exact_comparison, ON_ALL),
    TEST(special_values, ON_ALL),
    TEST(ties, ON_ALL),
    TEST(windows, ON_ALL),
    TEST(orders, ON_ALL),
    TEST(minima, ON_ALL),
    TEST(masks, ON_ALL),
    TEST(batches, ON_ALL),
    END_OF_SUITE,
};
