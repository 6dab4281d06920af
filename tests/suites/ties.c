/* The default ties: plateaus of every size, by each way of merging them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/grid.h"
#include "model/reference.h"
#include "model/response.h"
#include "model/streamed.h"
#include "model/trial.h"
#include "model/worked.h"

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;

static void a_plateau_is_one_peak_at_its_middle(void)
{
    expect_positions("0 5 5 5 5 0", defaults, "2.5");
    expect_peaks("1 8 6 6 6 1", defaults, "1", 1);
    expect_positions("5 1 5 / 5 1 5 / 5 5 5", defaults, "1.1428571428571428 1");
    expect_peaks("5 1 5 / 5 1 5 / 5 5 5", defaults, "7", 1);
}

static void equal_peaks_share_no_window(void)
{
    vxp_find_options options = defaults;
    options.radius = vxp_int3_all(2);
    expect_peaks("5 1 5 1 5 1 1 5", options, "4 7", 1);
    /* It is the peaks' own voxels that count, and an equal voxel that is no peak drops none. */
    expect_peaks("5 5 5 1 5 1", options, "1 4", 1);
    expect_peaks("5 1 5 1 9", options, "4 0", 1);
    options.border = vxp_int3_all(1);
    expect_peaks("1 5 1 5", options, "", 1);
    options.border = vxp_int3_all(0);
    const vxp_array footprint = new_flags("0 0 1 0 0");
    options.footprint = &footprint;
    expect_peaks("5 1 5", options, "0 2", 1);
    free(footprint.data);
    options.footprint = NULL;
    options.ties = VXP_TIES_CENTER;
    expect_peaks("5 1 5 1 5 1 1 5", options, "0 2 4 7", 1);
}

static void a_footprint_extends_by_members_beyond_the_array(void)
{
    const vxp_array footprint = new_flags("1 0 0 / 0 0 0 / 0 1 0 / 0 0 0 / 0 0 0");
    vxp_find_options options = defaults;
    options.footprint = &footprint;
    expect_peaks("1 5 5 5 1 / 1 1 1 1 1", options, "2", 1);
    free(footprint.data);
}

static void a_plateau_is_refined_where_it_is_thin(void)
{
    vxp_find_options options = defaults;
    options.refine = VXP_REFINE_PARABOLA;
    expect_positions("1 1 1 1 / 1 4 4 1 / 1 3 3 1", options, "1.25 1.5");
    expect_positions("1 4 1 / 1 4 3 / 1 4 1", options, "1 1.25");
    expect_positions("1 4 1 / 1 4 4 / 1 4 1", options, "1 1.25");
    expect_positions("4 1 1 / 1 4 3 / 1 1 4", options, "1 1");
}

static void expect_right(const vxp_array *input, const vxp_find_options *options)
{
    result found = search_for_result(test_context(), input, options);
    expect_reference("merged", &found, input, options);
    release_result(&found);
}

/* As a photon counter gives them: the heads among so many tosses. */
static vxp_array new_counts(generator *random, vxp_type type, vxp_int3 shape, int tosses,
                            int percent)
{
    const vxp_array counts = new_array(type, 3, (const int64_t[]){shape.z, shape.y, shape.x});
    for (int64_t i = 0; i < element_count(&counts); i++) {
        int heads = 0;
        for (int toss = 0; toss < tosses; toss++)
            heads += draw_chance(random, percent);
        set_element(&counts, i, element_of_value(type, heads));
    }
    return counts;
}

/* Their plateaus are small enough to flood, or just too large, and their lists take many threads.
 */
static void counts(void)
{
    static const vxp_type types[] = {VXP_U8, VXP_U8, VXP_I16, VXP_F32, VXP_F64};
    for (cases run = random_cases(16); next_case(&run);) {
        generator *random = &run.random;
        const int percent = (int)draw_between(random, 15, 50);
        const vxp_int3 shape = draw_int3(random, vxp_int3_of(1, 40, 100), vxp_int3_of(24, 90, 300));
        const vxp_array input = new_counts(random, DRAW_FROM(random, types), shape, 8, percent);
        vxp_find_options options = defaults;
        options.minima = draw_chance(random, 50);
        options.order = (vxp_order)draw_between(random, VXP_ORDER_VALUE, VXP_ORDER_INDEX);
        options.refine = (vxp_refine)draw_between(random, VXP_REFINE_NONE, VXP_REFINE_PARABOLA);
        options.radius = vxp_int3_all(draw_chance(random, 75) ? 1 : 2);
        describe_case("%s, %d%%", vxp_type_name(input.type), percent);
        expect_right(&input, &options);
        free(input.data);
    }
}

static void ask_for_the_default(generator *random, vxp_find_options *options)
{
    options->ties = VXP_TIES_MERGE;
    options->footprint = NULL;
    options->radius = draw_int3(random, vxp_int3_all(0), vxp_int3_all(draw_between(random, 1, 3)));
    options->border = vxp_int3_all(0);
    options->min_distance = 0;
}

/* With no later step, a GPU floods and sorts a short list before the host knows of it. */
static void plain_searches(void)
{
    try_random_cases(400, (recipe){.least_voxels = 20,
                                   .most_voxels = 20000,
                                   .intricate = true,
                                   .adjust = ask_for_the_default});
}

/* 1 within a ball round the middle, which may reach past the faces. */
static source ball_source(int64_t side, double radius)
{
    const source ball = {.voxels = new_array(VXP_U8, 3, (const int64_t[]){side, side, side})};
    const double middle = (double)(side - 1) / 2;
    for (int64_t i = 0; i < element_count(&ball.voxels); i++) {
        const vxp_int3 at = voxel_at(vxp_int3_all(side), i);
        const vxp_double3 off = {(double)at.z - middle, (double)at.y - middle,
                                 (double)at.x - middle};
        ((uint8_t *)ball.voxels.data)[i] =
            off.z * off.z + off.y * off.y + off.x * off.x < radius * radius;
    }
    return ball;
}

/* A whole array with so many candidates goes in blocks too. Their runs fit where a byte for each
 * voxel would not. */
static void large_plateaus_take_little_memory(void)
{
    static const double radii[] = {68, INFINITY};
    for (int i = 0; i < COUNT_OF(radii); i++) {
        source ball = ball_source(140, radii[i]);
        vxp_find_options options = defaults;
        options.threshold = 0;
        options.refine = VXP_REFINE_PARABOLA;
        options.ties = i == 0 ? VXP_TIES_MERGE : VXP_TIES_CENTER;
        result found = search_for_result(test_context(), &ball.voxels, &options);
        ck_assert_int_eq(found.count, 1);
        ck_assert_int_eq(found.found, i == 0 ? 1 : element_count(&ball.voxels));
        ck_assert_int_eq(found.peaks[0].index, index_at(vxp_int3_all(140), vxp_int3_all(69)));
        const vxp_double3 middle = found.peaks[0].position;
        ck_assert(middle.z == 69.5 && middle.y == 69.5 && middle.x == 69.5);
        release_result(&found);
        EXPECT_OK(test_context(), read_from(&ball, 12 * MIB, &options));
        free(ball.voxels.data);
    }
}

static void a_flat_volume_takes_256_bytes_of_the_limit_a_row(void)
{
    source flat = {.voxels = new_array(VXP_U8, 3, (const int64_t[]){128, 128, 12})};
    memset(flat.voxels.data, 7, (size_t)element_count(&flat.voxels));
    vxp_find_options options = defaults;
    options.threshold = 0;
    EXPECT_OK(test_context(), read_from(&flat, 128 * 128 * 256, &options));
    free(flat.voxels.data);
}

/* The background has a run for each row, far more than fit. The first spot shows that it leaks. */
static void a_background_that_leaks_is_not_kept(void)
{
    source from = {.voxels = new_array(VXP_U8, 3, (const int64_t[]){300, 24, 4})};
    memset(from.voxels.data, 7, (size_t)element_count(&from.voxels));
    for (int64_t z = 3; z < 300; z += 140)
        set_element(&from.voxels, (z * 24 + 12) * 4 + 2, 9);
    vxp_find_options options = defaults;
    options.threshold = 0;
    EXPECT_OK(test_context(), read_from(&from, 768 * KIB, &options));
    options.ties = VXP_TIES_CENTER;
    EXPECT_OK(test_context(), read_from(&from, 768 * KIB, &options));
    free(from.voxels.data);
}

/* More of these are complete at once than there is room to merge. */
static void many_small_plateaus_cross_tiles(void)
{
    source from = {.voxels = new_array(VXP_U8, 3, (const int64_t[]){64, 64, 16})};
    for (int64_t i = 0; i < element_count(&from.voxels); i++)
        set_element(&from.voxels, i, i / 16 % 2 == 0 && i / 1024 % 2 == 0);
    EXPECT_OK(test_context(), read_from(&from, 420 * KIB, &defaults));
    free(from.voxels.data);
}

/* Flat tops of 7 by 7, on a background whose noise rises along x. */
static source flat_tops_source(void)
{
    const source from = noise_source(VXP_U16, 1, 120, 400);
    uint16_t *voxels = from.voxels.data;
    for (int64_t i = 0; i < element_count(&from.voxels); i++) {
        const int64_t x = i % 400;
        const bool is_top = i / 400 % 60 / 7 == 4 && x % 50 / 7 == 3;
        voxels[i] = (uint16_t)(is_top ? 9000 : 1000 + voxels[i] * (100 + x * x / 100) / 1000);
    }
    return from;
}

/* The top whose own ratio is just above `snr` has voxels that are under it. */
static void a_flat_top_passes_by_the_noise_at_its_peak(void)
{
    source from = flat_tops_source();
    for (int gaussian = 0; gaussian < 2; gaussian++) {
        vxp_find_options options = defaults;
        options.ties = gaussian ? VXP_TIES_CENTER : VXP_TIES_MERGE;
        options.filter = gaussian ? VXP_FILTER_GAUSSIAN : VXP_FILTER_NONE;
        options.sigma = gaussian ? vxp_double3_all(0.5) : defaults.sigma;
        options.noise = VXP_NOISE_LOCAL;
        options.threshold = 8000;
        options.snr = 5;
        result tops = search_for_result(test_context(), &from.voxels, &options);
        ck_assert_int_eq(tops.count, 16);
        double *ratios = new_snr_map(&from.voxels, &options);
        for (int64_t top = 1; top < 8; top += 2) {
            options.snr = ratios[tops.peaks[top].index] * 0.9999;
            int64_t above = 0;
            for (int64_t other = 0; other < tops.count; other++)
                above += ratios[tops.peaks[other].index] > options.snr;
            result found = search_for_result(test_context(), &from.voxels, &options);
            ck_assert_int_eq(found.count, above);
            expect_reference("flat tops", &found, &from.voxels, &options);
            release_result(&found);
            EXPECT_OK(test_context(), read_from(&from, 2 * MIB, &options));
        }
        free(ratios);
        release_result(&tops);
    }
    free(from.voxels.data);
}

/* The plateau runs through all blocks, and the map is under it in one row. */
static void a_flat_top_passes_by_the_map_at_its_peak(void)
{
    source from = noise_source(VXP_U16, 1, 1001, 256);
    uint16_t limits[1001];
    for (int64_t y = 0; y < COUNT_OF(limits); y++)
        set_element(&from.voxels, y * 256 + 20, 65000);
    const vxp_array map = vxp_array_nd(limits, VXP_U16, 3, (const int64_t[]){1, 1001, 1});
    vxp_find_options options = defaults;
    options.threshold_map = &map;
    for (int64_t low = 499; low <= 500; low++) {
        for (int64_t y = 0; y < COUNT_OF(limits); y++)
            limits[y] = y == low ? 64000 : 65535;
        result found = search_for_result(test_context(), &from.voxels, &options);
        ck_assert_int_eq(found.count, low == 500);
        release_result(&found);
        EXPECT_OK(test_context(), read_from(&from, 420 * KIB, &options));
    }
    free(from.voxels.data);
}

/* Its members differ in what refining makes of them, and its peak gets its own. */
static void a_thin_plateau_crosses_blocks(void)
{
    source from = noise_source(VXP_U16, 12, 30, 40);
    for (int64_t i = 0; i < 30 * 40; i++)
        set_element(&from.voxels, 5 * 30 * 40 + i, 2000);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_MERGE;
    options.refine = VXP_REFINE_PARABOLA;
    result found = search_for_result(test_context(), &from.voxels, &options);
    ck_assert(found.peaks[0].voxel.z == 5 && found.peaks[0].position.z != 5);
    release_result(&found);
    EXPECT_OK(test_context(), read_from(&from, 768 * KIB, &options));
    free(from.voxels.data);
}

/* Only the peaks with an equal voxel in reach across a tile's face wait for the end. */
static void top_bounds_the_candidates_of_wide_windows(void)
{
    source from = noise_source(VXP_U16, 700, 40, 40);
    vxp_find_options options = top_ten();
    options.ties = VXP_TIES_MERGE;
    options.radius = vxp_int3_all(2);
    EXPECT_OK(test_context(), read_from(&from, 768 * KIB, &options));
    options.top = INT64_MAX;
    EXPECT_ERROR(test_context(), read_from(&from, 768 * KIB, &options), VXP_ERROR_MEMORY,
                 "candidates");
    free(from.voxels.data);
}

/* Peaks that are alone are stored as they are with any other ties. */
static void as_many_candidates_fit_as_with_last(void)
{
    source from = noise_source(VXP_U16, 100, 24, 32);
    vxp_find_options options = defaults;
    options.ties = VXP_TIES_LAST;
    result found = search_for_result(test_context(), &from.voxels, &options);
    const int64_t limit = found.count * 128 / 4 * 5;
    release_result(&found);
    EXPECT_OK(test_context(), read_from(&from, limit, &defaults));
    EXPECT_ERROR(test_context(), read_from(&from, limit / 4 * 3, &options), VXP_ERROR_MEMORY,
                 "candidates");
    free(from.voxels.data);
}

const test ties_suite[] = {
    TEST(a_plateau_is_one_peak_at_its_middle, ON_BACKENDS),
    TEST(equal_peaks_share_no_window, ON_BACKENDS),
    TEST(a_footprint_extends_by_members_beyond_the_array, ON_BACKENDS),
    TEST(a_plateau_is_refined_where_it_is_thin, ON_BACKENDS),
    TEST(counts, ON_BACKENDS),
    TEST(plain_searches, ON_BACKENDS),
    TEST(large_plateaus_take_little_memory, ON_BACKENDS),
    TEST(a_flat_volume_takes_256_bytes_of_the_limit_a_row, ON_BACKENDS),
    TEST(a_background_that_leaks_is_not_kept, ON_BACKENDS),
    TEST(many_small_plateaus_cross_tiles, ON_PORTABLE),
    TEST(a_flat_top_passes_by_the_noise_at_its_peak, ON_BACKENDS),
    TEST(a_flat_top_passes_by_the_map_at_its_peak, ON_BACKENDS),
    TEST(a_thin_plateau_crosses_blocks, ON_BACKENDS),
    TEST(top_bounds_the_candidates_of_wide_windows, ON_BACKENDS),
    TEST(as_many_candidates_fit_as_with_last, ON_BACKENDS),
    END_OF_SUITE,
};
