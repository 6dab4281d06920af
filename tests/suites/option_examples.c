/* Small searches worked out on paper, for the statistics, footprints and the steps after them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/result.h"
#include "model/worked.h"

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;

static void relative(void)
{
    vxp_find_options options = defaults;
    options.relative = 0.5;
    expect_peaks("2 6 2 10 2 7 2", options, "3 5", 6);
    expect_peaks("-inf 2 6 2 10 2 inf", options, "6 4", 6);
    options.threshold = 8;
    expect_peaks("2 6 2 10 2 7 2", options, "3", 8);
    options.relative = 0.75;
    options.minima = 1;
    expect_peaks("10 3 10 2 10 5 10", options, "3 1", 4);
}

static void snr(void)
{
    vxp_find_options options = defaults;
    options.snr = 1;
    expect_peaks("1 2 3 2 9 2 4", options, "4 6", 2 + 1.4826);
    expect_peaks("1 2 3 2 9 2 4 nan inf", options, "8 4 6", 2 + 1.4826);
    options.snr = 2;
    expect_peaks("1 2 4 9", options, "3", 3 + 2 * (1.4826 * 1.5));
    /* The median deviation is 0, and the mean one is 1. */
    options.noise = VXP_NOISE_GLOBAL;
    expect_peaks("0 0 0 6 0 0 2 0", options, "3", 2 * 1.2533);
    options.minima = 1;
    expect_peaks("9 9 9 3 9 9 7 9", options, "3", 9 - 2 * 1.2533);
}

static void infinite_snr(void)
{
    vxp_find_options options = defaults;
    options.snr = INFINITY;
    expect_peaks("1 2 9", options, "", INFINITY);
    expect_peaks("3 3 3", options, "", 3);
    options.snr = -INFINITY;
    expect_peaks("1 2 9", options, "2", -INFINITY);
}

static void expect_median(const vxp_array *input, const vxp_find_options *options, double median)
{
    result found = search_for_result(test_context(), input, options);
    ck_assert_double_eq(found.medians[0], median);
    release_result(&found);
}

/* 2 and 3 divide the length, so the step is 5, until the mask admits no more than 2^20 voxels. */
static void snr_sample(void)
{
    const int64_t length = (INT64_C(1) << 20) + 2;
    const vxp_array input = new_array(VXP_U8, 1, &length);
    const vxp_array mask = new_array(VXP_U8, 1, &length);
    for (int64_t i = 0; i < length; i++) {
        set_element(&input, i, i % 5 == 0 ? 7 : 1);
        set_element(&mask, i, i > 0);
    }
    vxp_find_options options = defaults;
    options.snr = 100;
    expect_median(&input, &options, 7);
    options.mask = &mask;
    expect_median(&input, &options, 7);
    set_element(&mask, 1, 0);
    expect_median(&input, &options, 1);
    free(input.data);
    free(mask.data);
}

static void no_voxels_to_draw_on(void)
{
    const vxp_array nowhere = vxp_array_1d((const uint8_t[]){0, 0, 0}, VXP_U8, 3);
    vxp_find_options each[] = {defaults, defaults};
    each[0].relative = 0.5;
    each[1].snr = 1;
    for (int i = 0; i < COUNT_OF(each); i++) {
        each[i].threshold = 0;
        expect_peaks("-inf inf nan", each[i], "", NAN);
        each[i].mask = &nowhere;
        expect_peaks("1 5 1", each[i], "", NAN);
    }
}

static void expect_with_footprint(const char *members, const char *voxels, const char *indices,
                                  double threshold)
{
    const vxp_array footprint = new_flags(members);
    vxp_find_options options = defaults;
    options.ties = VXP_TIES_LAST;
    options.footprint = &footprint;
    expect_peaks(voxels, options, indices, threshold);
    free(footprint.data);
}

static void footprints(void)
{
    expect_with_footprint("0 0 1", "1 3 2 5 4 0", "3 4 1", 0);
    expect_with_footprint("1 0 0 0 1", "1 5 4 2 3", "1 2", 1);
    expect_with_footprint("0 1 1 1 1 1 1 1 1", "4 1 2 1 3", "0 4", 1);
    expect_with_footprint("0 1 0 / 1 1 1 / 0 1 0", "5 1 / 1 6", "3 0", 1);
    expect_with_footprint("0 0 0", "1 2 3", "2 1", 1);
    /* An equal voxel wins only from a higher index. */
    expect_with_footprint("1 1 0", "1 4 4", "1 2", 1);
}

/* The gap beside the centre leaves no box inside it, so one far voxel decides through its rows. */
static void wide_footprint(void)
{
    enum {
        RADIUS = 140,
        SIDE = 2 * RADIUS + 1
    };
    uint8_t members[SIDE];
    memset(members, 1, sizeof members);
    members[RADIUS + 1] = 0;
    const vxp_array footprint = vxp_array_1d(members, VXP_U8, SIDE);
    vxp_find_options options = defaults;
    options.footprint = &footprint;
    for (int far = 0; far < SIDE + 2; far++) {
        uint8_t voxels[SIDE + 2] = {[RADIUS + 1] = 1};
        voxels[far] = 2;
        const vxp_array input = vxp_array_1d(voxels, VXP_U8, SIDE + 2);
        const bool is_out_of_sight = far == 0 || far == RADIUS + 2 || far == SIDE + 1;
        result found = search_for_result(test_context(), &input, &options);
        ck_assert_int_eq(found.count, 1 + is_out_of_sight);
        release_result(&found);
    }
}

static void centres_of_plateaus(void)
{
    vxp_find_options options = defaults;
    options.ties = VXP_TIES_CENTER;
    expect_peaks("1 7 7 7 1 4 1", options, "2 5", 1);
    expect_peaks("1 8 6 6 6 1", options, "1", 1);
    expect_peaks("5 5 5 / 5 1 5 / 5 5 5", options, "1", 1);
    expect_positions("5 5 5 / 5 1 5 / 5 5 5", options, "1 1");
    expect_positions("5 1 / 1 5", options, "0.5 0.5");
    options.refine = VXP_REFINE_PARABOLA;
    expect_positions("1 7 7 7 7 2 1 4 3", options, "2.5 7.25");
    options.radius.y = 0;
    expect_peaks("1 5 1 / 1 5 1", options, "1 4", 1);
}

static void borders(void)
{
    vxp_find_options options = defaults;
    options.border = vxp_int3_all(1);
    expect_peaks("9 1 5 1 8 7", options, "4 2", 1);
    expect_peaks("9 8 1 5 1", options, "3", 1);
    expect_peaks("1 / 5 / 1", options, "1", 1);
    options.border.x = INT64_MAX;
    expect_peaks("1 5 1", options, "", 1);
}

static void distances(void)
{
    vxp_find_options options = defaults;
    options.min_distance = 3;
    expect_peaks("9 0 8 0 7 0 6", options, "0 4", 0);
    expect_peaks("9 0 0 / 0 0 0 / 0 0 8", options, "0", 0);
    options.norm = 1;
    expect_peaks("9 0 0 / 0 0 0 / 0 0 8", options, "0 8", 0);
    /* In double, 3 times 0.7 is just under 2.1. */
    options.spacing.x = 0.7;
    options.min_distance = 2.1;
    expect_peaks("9 0 0 8 0 7", options, "0 3", 0);
}

static void tops(void)
{
    vxp_find_options options = defaults;
    options.top = 3;
    expect_peaks("3 1 8 1 3 1 5", options, "2 6 0", 1);
    options.order = VXP_ORDER_INDEX;
    expect_peaks("3 1 8 1 3 1 5", options, "0 2 6", 1);
    options.top = 1;
    options.batch = 1;
    expect_peaks("2 1 3 / 7 7 7 / 9 4 5", options, "2 6", 1);
    options.top = 0;
    expect_peaks("2 1 3 / 7 7 7 / 9 4 5", options, "", 1);
}

static void parabolas(void)
{
    vxp_find_options options = defaults;
    options.refine = VXP_REFINE_PARABOLA;
    expect_positions("1 4 3", options, "1.25");
    expect_positions("4 3 1", options, "0");
    expect_positions("nan 4 3", options, "1");
    expect_positions("0 3 0 / 1 4 3 / 0 1 0", options, "0.75 1.25");
    options.radius.y = 0;
    options.threshold = 3;
    expect_positions("0 3 0 / 1 4 3 / 0 1 0", options, "1 1.25");
    options.radius.x = 0;
    expect_positions("0 3 0 / 1 4 3 / 0 1 0", options, "0.75 1.25");
    expect_positions("0 6 8", options, "2 1.5");
    expect_positions("3 4 8", options, "2 1");
    options.minima = 1;
    expect_positions("6 2 3", options, "1.3");
}

static void centroids(void)
{
    vxp_find_options options = defaults;
    options.refine = VXP_REFINE_CENTROID;
    expect_positions("1 4 2", options, "1.25");
    expect_positions("1 inf 2", options, "1");
    expect_positions("-inf 4 2", options, "1");
    expect_positions("1 2 / 2 7", options, "0.875 0.875");
    options.threshold = 0;
    options.ties = VXP_TIES_LAST;
    expect_positions("2 2", options, "1");
}

static void doubles_near_overflow(void)
{
    vxp_find_options options = defaults;
    options.relative = 0.75;
    expect_peaks("-0x1p1023 0x1p1023 0 0x1p1021 0", options, "1", 0x1p1022);
    options = defaults;
    options.snr = 0;
    expect_peaks("0x1p1023 0x1.8p1023 0x1p1023 0x1.8p1023", options, "1 3", 0x1.4p1023);
    options.snr = 3;
    expect_peaks("0x1p1023 0x1.8p1023 0x1p1023 0x1.8p1023", options, "", INFINITY);
    options = defaults;
    for (options.refine = VXP_REFINE_PARABOLA; options.refine <= VXP_REFINE_CENTROID;
         options.refine++) {
        expect_positions("-0x1p1023 0x1.8p1023 0x1p1023", options, "1");
        expect_positions("0 0x1.8p1023 0x1p1023", options, "1");
    }
}

static void every_step_counts_what_it_drops(void)
{
    static const uint8_t row[] = {9, 0, 8, 8, 8, 8, 8, 0, 0, 7, 0, 6, 0, 5, 0, 4, 0, 3, 0, 2, 0, 9};
    const vxp_array input = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    vxp_find_options options = defaults;
    options.ties = VXP_TIES_CENTER;
    options.border = vxp_int3_all(1);
    options.min_distance = 3;
    options.top = 3;
    result found = search_for_result(test_context(), &input, &options);
    ck_assert_int_eq(found.found, 13);
    ck_assert_int_eq(found.dropped[VXP_STEP_PLATEAU], 4);
    ck_assert_int_eq(found.dropped[VXP_STEP_BORDER], 2);
    ck_assert_int_eq(found.dropped[VXP_STEP_DISTANCE], 1);
    ck_assert_int_eq(found.dropped[VXP_STEP_TOP], 3);
    ck_assert_int_eq(found.count, 3);
    release_result(&found);
}

const test option_examples_suite[] = {
    TEST(relative, ON_BACKENDS),
    TEST(snr, ON_BACKENDS),
    TEST(infinite_snr, ON_BACKENDS),
    TEST(snr_sample, ON_BACKENDS),
    TEST(no_voxels_to_draw_on, ON_BACKENDS),
    TEST(footprints, ON_BACKENDS),
    TEST(wide_footprint, ON_ALL),
    TEST(centres_of_plateaus, ON_BACKENDS),
    TEST(borders, ON_BACKENDS),
    TEST(distances, ON_BACKENDS),
    TEST(tops, ON_BACKENDS),
    TEST(parabolas, ON_BACKENDS),
    TEST(centroids, ON_BACKENDS),
    TEST(doubles_near_overflow, ON_BACKENDS),
    TEST(every_step_counts_what_it_drops, ON_BACKENDS),
    END_OF_SUITE,
};
