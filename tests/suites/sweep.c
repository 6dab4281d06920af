/* Selecting again from candidates, against real searches. */

#include <math.h>

#include "model/search_case.h"

static vxp_find_options without_list_steps(vxp_find_options options)
{
    options.min_distance = 0;
    if (options.max_sigma != VXP_UNSET)
        options.overlap = 1;
    options.top_per_label = options.top = INT64_MAX;
    return options;
}

static void draw_lowest_snr(generator *random, vxp_find_options *options)
{
    static const double lowest[] = {-INFINITY, -2, -0.5, 0, 0, 0, 0.5, 1};
    options->snr = DRAW_FROM(random, lowest);
    if (draw_chance(random, 70))
        options->threshold = options->relative = VXP_UNSET;
    if (draw_chance(random, 40))
        options->min_distance = (double)draw_between(random, 2, 6);
}

/* With a radius of 0, many voxels have blobs of several scales. */
static void draw_blobs(generator *random, vxp_find_options *options)
{
    static const double overlaps[] = {0.01, 0.5, 0.5, 1};
    draw_lowest_snr(random, options);
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_DOG, VXP_FILTER_LOG);
    options->sigma = options->spacing;
    options->max_sigma = (double)draw_between(random, 1, 4) * options->sigma.x;
    options->scales_per_octave = 2;
    options->overlap = DRAW_FROM(random, overlaps);
    options->noise = draw_chance(random, 50) ? VXP_NOISE_LOCAL : VXP_NOISE_PIXEL;
    options->prominence = VXP_UNSET;
    options->radius = vxp_int3_all(draw_chance(random, 40));
    describe_case("; max_sigma %g, overlap %g", options->max_sigma, options->overlap);
}

/* Half of the levels are a candidate's own ratio, where the last bit decides. */
static double draw_level(generator *random, const result *candidates, double lowest)
{
    const double round = fmax(lowest, -2) + (double)draw_between(random, 0, 8) / 2;
    if (candidates->count == 0 || draw_chance(random, 50))
        return round;
    const double *ratios = column_of(candidates, "snr")->data;
    const double own = ratios[draw_between(random, 0, candidates->count - 1)];
    return own >= lowest ? own : round;
}

static void expect_as_searched(vxp_context *context, const vxp_peaks *candidates,
                               const vxp_array *input, const vxp_find_options *options)
{
    vxp_peaks *selected = NULL;
    ASSERT_OK(context, vxp_select_peaks(context, candidates, options, &selected));
    result found = read_result(context, selected);
    result expected = search_for_result(context, input, options);
    /* What the earlier steps drop at this level is not known. */
    for (int step = 0; step < COUNT_OF(expected.dropped); step++)
        if (step != VXP_STEP_OVERLAP && step != VXP_STEP_DISTANCE &&
            step != VXP_STEP_TOP_PER_LABEL && step != VXP_STEP_TOP) {
            expected.found -= expected.dropped[step];
            expected.dropped[step] = 0;
        }
    expect_identical("against a search", &found, &expected);
    release_result(&found);
    release_result(&expected);
    vxp_peaks_destroy(selected);
}

static void select_from_random_cases(int count, recipe wanted)
{
    wanted.least_voxels = 1;
    wanted.intricate = wanted.with_maps = true;
    vxp_context *context = test_context();
    for (cases run = random_cases(count); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        const vxp_find_options lowest = without_list_steps(drawn.options);
        vxp_peaks *candidates = NULL;
        ASSERT_OK(context, vxp_find_peaks(context, &drawn.input, &lowest, &candidates));
        result kept = read_result(context, candidates);
        for (int level = 0; level < 4; level++) {
            if (level > 0)
                drawn.options.snr = draw_level(&run.random, &kept, lowest.snr);
            describe_case("; then snr %.17g", drawn.options.snr);
            expect_as_searched(context, candidates, &drawn.input, &drawn.options);
        }
        release_result(&kept);
        vxp_peaks_destroy(candidates);
        release_search_case(&drawn);
    }
}

static void selecting_equals_searching(void)
{
    select_from_random_cases(200, (recipe){.most_voxels = 20000, .adjust = draw_lowest_snr});
}

static void selecting_blobs_equals_searching(void)
{
    select_from_random_cases(30,
                             (recipe){.most_voxels = 2000, .type = VXP_U16, .adjust = draw_blobs});
}

static void expect_refusal(const vxp_find_options *searched, double snr, vxp_status status,
                           const char *words)
{
    static const float row[] = {9, 1, 2, 1, 8, 0, 1, 2, 7};
    const vxp_array input = vxp_array_1d(row, VXP_F32, COUNT_OF(row));
    vxp_context *context = test_context();
    vxp_peaks *candidates = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &input, searched, &candidates));
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.snr = snr;
    vxp_peaks *selected = candidates;
    ASSERT_OK(context, vxp_context_set_memory_limit(context, status == VXP_ERROR_MEMORY ? 100 : 0));
    EXPECT_ERROR(context, vxp_select_peaks(context, candidates, &options, &selected), status,
                 words);
    ck_assert_ptr_null(selected);
    vxp_peaks_destroy(candidates);
}

static void what_would_be_wrong_is_refused(void)
{
    vxp_find_options searched = VXP_FIND_OPTIONS_INIT;
    expect_refusal(&searched, 1, VXP_ERROR_ARGUMENT, "not from a search with snr");
    searched.snr = 1;
    expect_refusal(&searched, VXP_UNSET, VXP_ERROR_ARGUMENT, "needs snr");
    expect_refusal(&searched, NAN, VXP_ERROR_ARGUMENT, "snr is NaN");
    expect_refusal(&searched, 0.5, VXP_ERROR_ARGUMENT, "only from 1 up");
    expect_refusal(&searched, 1, VXP_ERROR_MEMORY, "cannot hold the 3 candidates");
    searched.top = 2;
    expect_refusal(&searched, 2, VXP_ERROR_ARGUMENT, "have lost peaks");
    searched.top = INT64_MAX;
    searched.min_distance = 5;
    expect_refusal(&searched, 2, VXP_ERROR_ARGUMENT, "have lost peaks");
}

static void expect_levels(int64_t voxels, double lowest, double first, double second)
{
    vxp_context *context = test_context();
    double levels[VXP_SWEEP_LEVELS];
    ASSERT_OK(context, vxp_context_set_memory_limit(context, 64 * MIB));
    ASSERT_OK(context, vxp_sweep_levels(context, voxels, lowest, levels));
    ck_assert_double_eq(levels[0], first);
    ck_assert_double_eq(levels[1], second);
    for (int level = 1; level < VXP_SWEEP_LEVELS; level++)
        ck_assert_double_gt(levels[level], levels[level - 1]);
}

static void levels_start_where_the_noise_fits(void)
{
    expect_levels(1000, VXP_UNSET, 0, 1);
    expect_levels(1000 * MIB, VXP_UNSET, 4, 4.5);
    expect_levels(1000 * MIB, -2.5, -2.5, 0);
    expect_levels(1000, 130, 130, 150);
}

const test sweep_suite[] = {
    TEST(selecting_equals_searching, ON_ALL),
    TEST(selecting_blobs_equals_searching, ON_ALL),
    TEST(what_would_be_wrong_is_refused, ON_ALL),
    TEST(levels_start_where_the_noise_fits, ON_ALL),
    END_OF_SUITE,
};
