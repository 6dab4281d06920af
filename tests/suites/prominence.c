/* Prominence: worked cases, random ones against the flood by levels, and its limits. Those in
 * chunks and through a reader are with the other random cases of each driver. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <voxpeak/sweep.h>

#include "model/element.h"
#include "model/further_options.h"
#include "model/streamed.h"
#include "model/trial.h"
#include "model/worked.h"
#include "shared/slope.h"

static vxp_find_options at_least(double prominence)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.prominence = prominence;
    return options;
}

static void a_peak_descends_to_its_highest_pass(void)
{
    expect_peaks("1 9 5 7 2 8 1", at_least(2), "1 5 3", 1);
    expect_peaks("1 9 5 7 2 8 1", at_least(2.5), "1 5", 1);
    expect_peaks("1 9 5 7 2 8 1", at_least(8), "1", 1);
    expect_peaks("1 9 5 7 2 8 1", at_least(8.5), "", 1);
    /* The way round, by corners, is higher than the way across. */
    expect_peaks("9 0 7 / 0 6 0", at_least(2), "0", 0);
    expect_peaks("9 0 7 / 0 5 0", at_least(2), "0 2", 0);
}

static void ground_under_the_threshold_or_in_the_border_counts(void)
{
    vxp_find_options options = at_least(3);
    options.threshold = 6;
    expect_peaks("1 9 5 7 2 8 1", options, "1 5", 6);
    options.border = vxp_int3_all(1);
    expect_peaks("9 6 8 0 7 0", options, "4", 6);
}

static void each_region_has_its_own_lowest_value(void)
{
    const vxp_array mask = new_flags("1 1 0 1 1 0 1");
    vxp_find_options options = at_least(2);
    options.mask = &mask;
    expect_peaks("8 9 0 5 3 0 7", options, "3", 3);
    free(mask.data);
}

static void the_later_of_equal_peaks_is_the_higher(void)
{
    vxp_find_options options = at_least(2);
    expect_peaks("0 5 4 5 0", options, "3", 0);
    expect_peaks("0 5 5 5 0", options, "2", 0);
    /* The upright plateau ends later, but its peak comes first, and is dropped for the other. */
    static const char rivals[] = "5 0 0 / 5 0 0 / 5 0 5 / 5 0 0 / 5 0 0";
    options.radius = vxp_int3_all(2);
    expect_peaks(rivals, options, "8", 0);
    options.ties = VXP_TIES_ALL;
    expect_peaks("0 5 5 5 0", options, "3", 0);
}

static void it_comes_before_the_distance_and_top(void)
{
    vxp_find_options options = at_least(3);
    options.top = 2;
    expect_peaks("9 7 8 0 4 0", options, "0 4", 0);
    options.min_distance = 3;
    expect_peaks("9 7 7 8 0 4 0", options, "0 5", 0);
}

static void integers_are_subtracted_before_they_are_rounded(void)
{
    const int64_t row[] = {INT64_MAX, INT64_MAX - 4, INT64_MAX - 1, INT64_MIN};
    const vxp_array input = vxp_array_1d(row, VXP_I64, COUNT_OF(row));
    const vxp_find_options options = at_least(0);
    result found = search_for_result(test_context(), &input, &options);
    ck_assert_int_eq(found.count, 2);
    ck_assert_mem_eq(column_of(&found, "prominence")->data, ((double[]){0x1p64, 3}),
                     2 * sizeof(double));
    release_result(&found);
}

static void random_cases_match_the_flood(void)
{
    recipe wanted = {
        .least_voxels = 1, .most_voxels = 2500, .intricate = true, .adjust = draw_prominence};
    try_random_cases(250, wanted);
    wanted.with_maps = true;
    try_random_cases(40, wanted);
}

/* These span several of the kernels' pieces along each axis, and several threads. */
static void larger_cases_match_the_flood(void)
{
    static const int64_t shapes[][3] = {{1, 1, 9000}, {1, 35, 530}, {35, 34, 20}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        try_random_cases(5, (recipe){.axes = 3,
                                     .shape = {shapes[i][0], shapes[i][1], shapes[i][2]},
                                     .intricate = true,
                                     .adjust = draw_prominence});
}

/* Each crest's highest pass leads to a lower crest, so a round settles only the last. */
static void a_fading_ripple_is_finished_in_order(void)
{
    int32_t row[4000];
    for (int i = 0; i < COUNT_OF(row); i++)
        row[i] = (i % 2 == 0 ? 1 : -1) * (COUNT_OF(row) - i);
    const vxp_array input = vxp_array_1d(row, VXP_I32, COUNT_OF(row));
    const vxp_find_options options = at_least(1000);
    try_search(test_context(), &input, on_cuda() ? VXP_MEMORY_DEVICE : VXP_MEMORY_HOST, &options);
}

/* A GPU finds slopes in columns along z, which no search on the CPU does. */
static void columns_give_each_voxels_own_slope(void)
{
    int16_t voxels[2][7][4][5];
    uint8_t mask[sizeof voxels / 2], narrow[sizeof mask], wide[sizeof mask];
    generator random = {1};
    for (size_t i = 0; i < sizeof mask; i++) {
        voxels[i / 140][i / 20 % 7][i / 5 % 4][i % 5] =
            (int16_t)(INT16_MIN + draw_between(&random, 0, 5));
        mask[i] = draw_chance(&random, 80);
    }
    const vxp_volume volume = {{(const char *)voxels, 280, 40, 10},
                               {(const char *)mask, 140, 20, 5},
                               2,
                               {7, 4, 5},
                               vxp_key_rule_of(VXP_I16, false)};
    for (int64_t i = 0; i < COUNT_OF(mask); i++) {
        const vxp_site site = vxp_site_of(&volume, i);
        const int count = (int)smaller(3, volume.shape.z - site.voxel.z);
        if (site.voxel.z % 3 == 0) {
            vxp_column_slopes32(&volume, 2, site, count, narrow);
            vxp_column_slopes64(&volume, 2, site, count, wide);
        }
        ck_assert_int_eq(narrow[i], vxp_slope_of(vxp_cube_at(&volume, 2, site)));
        ck_assert_int_eq(wide[i], narrow[i]);
    }
}

static void bad_values_are_refused(void)
{
    static const uint8_t row[] = {0, 1, 0};
    const vxp_array input = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    const double bad[] = {-1, -INFINITY, NAN};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        const vxp_find_options options = at_least(bad[i]);
        vxp_peaks *peaks = NULL;
        EXPECT_ERROR(test_context(), vxp_find_peaks(test_context(), &input, &options, &peaks),
                     VXP_ERROR_ARGUMENT, "prominence");
    }
}

/* The limit that the context's last message advises. */
static int64_t advised_limit(void)
{
    const char *advice = strstr(vxp_context_error(test_context()), "raise it to ");
    ck_assert_ptr_nonnull(advice);
    char *unit = NULL;
    const int64_t number = strtoll(advice + strlen("raise it to "), &unit, 10);
    return number * (unit[1] == 'K' ? KIB : MIB);
}

static void an_item_that_does_not_fit_is_refused_unread(void)
{
    source from = noise_source(VXP_U16, 20, 40, 50);
    vxp_find_options options = at_least(900);
    EXPECT_ERROR(test_context(), read_from(&from, 100 * KIB, &options), VXP_ERROR_MEMORY,
                 "prominence|40000 voxels");
    ck_assert_int_eq(from.reads, 0);
    EXPECT_OK(test_context(), read_from(&from, advised_limit(), &options));
    options.batch = 1;
    from.reads = 0;
    EXPECT_OK(test_context(), read_from(&from, 200 * KIB, &options));
    ck_assert_int_gt(from.reads, 1);
    free(from.voxels.data);

    from = noise_source(VXP_U16, 1, 200, 200);
    options = at_least(900);
    EXPECT_ERROR(test_context(), read_from(&from, 100 * KIB, &options), VXP_ERROR_MEMORY, "raise");
    EXPECT_OK(test_context(), read_from(&from, advised_limit(), &options));
    free(from.voxels.data);

    const vxp_array vast = vxp_array_3d(NULL, VXP_U16, 1 << 16, 1 << 16, 1 << 16);
    vxp_block_plan plan;
    EXPECT_ERROR(test_context(), vxp_blocks_plan(test_context(), &vast, &options, &plan),
                 VXP_ERROR_MEMORY, "prominence|GiB");
}

/* Seven of eight voxels are saddles, which shows only once they are read. */
static void basins_that_do_not_fit_are_refused(void)
{
    source from = noise_source(VXP_U16, 20, 40, 50);
    uint16_t *voxels = from.voxels.data;
    for (int64_t i = 0; i < element_count(&from.voxels); i++)
        voxels[i] += (uint16_t)(1000 * (i % 2 + i / 50 % 2 + i / 2000 % 2 == 0));
    vxp_find_options options = at_least(1);
    options.threshold = 1990;
    EXPECT_ERROR(test_context(), read_from(&from, 600 * KIB, &options), VXP_ERROR_MEMORY,
                 "prominence");
    ck_assert_int_eq(from.reads, 1);
    EXPECT_OK(test_context(), read_from(&from, advised_limit(), &options));
    free(from.voxels.data);
}

/* Of two equal peaks, a higher `snr` can then drop the one that hid the other. */
static void a_list_is_not_selectable_where_the_noise_varies(void)
{
    const source from = noise_source(VXP_U16, 1, 40, 50);
    vxp_find_options options = at_least(1);
    options.snr = 0;
    options.ties = VXP_TIES_LAST;
    for (options.noise = VXP_NOISE_LOCAL; options.noise <= VXP_NOISE_GLOBAL; options.noise++) {
        vxp_peaks *peaks = NULL;
        ASSERT_OK(test_context(), vxp_find_peaks(test_context(), &from.voxels, &options, &peaks));
        ck_assert_int_eq(vxp_peaks_are_selectable(peaks), options.noise == VXP_NOISE_GLOBAL);
        vxp_peaks_destroy(peaks);
    }
    free(from.voxels.data);
}

const test prominence_suite[] = {
    TEST(a_peak_descends_to_its_highest_pass, ON_BACKENDS),
    TEST(ground_under_the_threshold_or_in_the_border_counts, ON_BACKENDS),
    TEST(each_region_has_its_own_lowest_value, ON_BACKENDS),
    TEST(the_later_of_equal_peaks_is_the_higher, ON_BACKENDS),
    TEST(it_comes_before_the_distance_and_top, ON_BACKENDS),
    TEST(integers_are_subtracted_before_they_are_rounded, ON_BACKENDS),
    TEST(random_cases_match_the_flood, ON_ALL),
    TEST(larger_cases_match_the_flood, ON_ALL),
    TEST(a_fading_ripple_is_finished_in_order, ON_BACKENDS),
    TEST(columns_give_each_voxels_own_slope, ON_PORTABLE),
    TEST(bad_values_are_refused, ON_PORTABLE),
    TEST(an_item_that_does_not_fit_is_refused_unread, ON_BACKENDS),
    TEST(basins_that_do_not_fit_are_refused, ON_PORTABLE),
    TEST(a_list_is_not_selectable_where_the_noise_varies, ON_PORTABLE),
    END_OF_SUITE,
};
