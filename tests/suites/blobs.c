/* Blobs over scales: their sizes, the reference, and blocks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/streamed.h"
#include "model/trial.h"

typedef struct gaussian {
    vxp_double3 centre; /* in voxels */
    double sigma;       /* in the unit of the spacing */
    double height;
} gaussian;

static vxp_array draw(int axes, vxp_int3 shape, vxp_double3 spacing, const gaussian *blobs,
                      int count)
{
    const vxp_array image =
        new_array(VXP_F32, axes, (const int64_t[]){shape.z, shape.y, shape.x} + 3 - axes);
    for (int64_t i = 0; i < element_count(&image); i++) {
        const vxp_int3 at = voxel_at(shape, i);
        double value = 10;
        for (const gaussian *blob = blobs; blob < blobs + count; blob++) {
            const double z = ((double)at.z - blob->centre.z) * spacing.z;
            const double y = ((double)at.y - blob->centre.y) * spacing.y;
            const double x = ((double)at.x - blob->centre.x) * spacing.x;
            value += blob->height * exp(-(z * z + y * y + x * x) / (2 * blob->sigma * blob->sigma));
        }
        ((float *)image.data)[i] = (float)value;
    }
    return image;
}

static vxp_find_options from_two_to(double max_sigma, vxp_filter filter)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = filter;
    options.sigma = vxp_double3_all(2);
    options.max_sigma = max_sigma;
    options.threshold = 10;
    return options;
}

static void expect_size(int axes, vxp_double3 spacing, double sigma, double off_centre)
{
    const vxp_int3 half = {axes > 2 ? llround(3.5 * sigma / spacing.z) : 0,
                           axes > 1 ? llround(3.5 * sigma / spacing.y) : 0,
                           llround((axes > 1 ? 3.5 : 7) * sigma / spacing.x)};
    const gaussian blob = {{axes > 2 ? (double)half.z + off_centre : 0,
                            axes > 1 ? (double)half.y - off_centre : 0,
                            (double)half.x + off_centre},
                           sigma,
                           100};
    const vxp_array image =
        draw(axes, vxp_int3_of(2 * half.z + 1, 2 * half.y + 1, 2 * half.x + 1), spacing, &blob, 1);
    for (vxp_filter filter = VXP_FILTER_DOG; filter <= VXP_FILTER_LOG; filter++) {
        begin_case();
        describe_case("sigma %g in %d axes, spacing %g,%g,%g, filter %d", sigma, axes, spacing.z,
                      spacing.y, spacing.x, filter);
        vxp_find_options options = from_two_to(16, filter);
        options.spacing = spacing;
        result found = search_for_result(test_context(), &image, &options);
        ck_assert_int_eq(found.count, 1);
        const char *const names[] = {"sigma_x", "sigma_y", "sigma_z"};
        const double steps[] = {spacing.x, spacing.y, spacing.z};
        for (int axis = 0; axis < axes; axis++) {
            const double size = *(const double *)column_of(&found, names[axis])->data * steps[axis];
            if (!(fabs(size / sigma - 1) < 0.05))
                report_failure("%s comes to %g", names[axis], size);
        }
        release_result(&found);
    }
    free(image.data);
}

static void gaussians_are_found_once_at_their_size(void)
{
    static const double sigmas[] = {2, 2.2, 2.6, 3.3, 5, 7.4, 11, 15, 16};
    for (int i = 0; i < COUNT_OF(sigmas); i++) {
        const double off_centre = i % 2 == 0 ? 0.5 : 0.2;
        expect_size(1, vxp_double3_all(1), sigmas[i], off_centre);
        expect_size(2, vxp_double3_all(1), sigmas[i], off_centre);
        expect_size(2, vxp_double3_of(1, 2, 0.7), sigmas[i], off_centre);
        if (sigmas[i] < 4)
            expect_size(3, vxp_double3_all(1), sigmas[i], off_centre);
        /* Large voxels keep the large blobs quick. */
        expect_size(3, sigmas[i] < 4 ? vxp_double3_of(2, 1, 1.5) : vxp_double3_of(5, 4, 3),
                    sigmas[i], off_centre);
    }
}

/* A spot lies within a broad blob, and another far from both. */
static void the_weaker_of_two_that_overlap_is_dropped(void)
{
    gaussian blobs[] = {{{0, 50, 50}, 12, 100}, {{0, 50, 60}, 2, 0}, {{0, 50, 130}, 2, 60}};
    for (int turn = 0; turn < 2; turn++) {
        blobs[1].height = turn == 0 ? 70 : 130;
        const vxp_array image = draw(2, vxp_int3_of(1, 100, 150), vxp_double3_all(1), blobs, 3);
        vxp_find_options options = from_two_to(16, VXP_FILTER_LOG);
        result found = search_for_result(test_context(), &image, &options);
        ck_assert_int_eq(found.count, 2);
        ck_assert_int_eq(found.dropped[VXP_STEP_OVERLAP], 1);
        ck_assert_int_le(llabs(found.peaks[0].voxel.x - (turn == 0 ? 50 : 60)), 1);
        ck_assert_int_eq(found.peaks[1].voxel.x, 130);
        release_result(&found);
        options.overlap = 1;
        found = search_for_result(test_context(), &image, &options);
        ck_assert_int_eq(found.count, 3);
        release_result(&found);
        free(image.data);
    }
}

/* In a row, a blob whose centre is on the end of another's ball shares exactly a half. */
static void exactly_the_overlap_is_allowed(void)
{
    uint8_t row[400];
    for (int i = 0; i < COUNT_OF(row); i++)
        row[i] = (uint8_t)scramble(i);
    const vxp_array input = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    vxp_find_options options = from_two_to(2, VXP_FILTER_DOG);
    options.sigma = vxp_double3_all(1);
    options.radius = vxp_int3_all(0);
    options.threshold = 0;
    try_search(test_context(), &input, VXP_MEMORY_HOST, &options);
}

static void ask_for_blobs(generator *random, vxp_find_options *options)
{
    static const double sigmas[] = {0.5, 0.7, 1, 1, 0};
    static const double factors[] = {1, 1.1, 1.7, 2, 3, 4.5};
    static const double overlaps[] = {0.01, 0.3, 0.5, 0.5, 0.8, 1};
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_DOG, VXP_FILTER_LOG);
    options->sigma.z = DRAW_FROM(random, sigmas) * options->spacing.z;
    options->sigma.y = DRAW_FROM(random, sigmas) * options->spacing.y;
    options->sigma.x = sigmas[draw_between(random, 0, 2)] * options->spacing.x;
    options->max_sigma = DRAW_FROM(random, factors) * options->sigma.x;
    options->scales_per_octave = draw_between(random, 1, 3);
    options->overlap = DRAW_FROM(random, overlaps);
    options->prominence = VXP_UNSET;
    options->radius =
        draw_int3(random, vxp_int3_of(0, 0, draw_chance(random, 90)), vxp_int3_all(2));
    options->threshold = draw_chance(random, 70) ? VXP_UNSET : 4 * draw_fraction(random) - 2;
    if (isinf(options->relative))
        options->relative = 0.6;
    describe_case("; max_sigma %g, %d an octave, overlap %g", options->max_sigma,
                  (int)options->scales_per_octave, options->overlap);
}

/* Each type can be filtered whatever it holds. */
static recipe blobs_in(int kind, int64_t most_voxels)
{
    static const vxp_type types[] = {VXP_F32, VXP_U16, VXP_U8};
    return (recipe){.least_voxels = kind == 0 ? 1 : 100,
                    .most_voxels = most_voxels,
                    .type = types[kind],
                    .with_maps = kind == 1,
                    .intricate = true,
                    .adjust = ask_for_blobs};
}

static void random_cases_match_the_reference(void)
{
    for (int kind = 0; kind < 3; kind++)
        try_random_cases(50, blobs_in(kind, 3000));
}

static void expect_the_same_in_chunks(generator *random, const search_case *drawn)
{
    vxp_context *context = test_context();
    vxp_bytes bytes = collect_in_chunks(random, &drawn->placed_input.view, &drawn->placed_options);
    vxp_peaks *peaks = NULL;
    if (EXPECT_OK(context,
                  vxp_blocks_select(context, &drawn->input, &drawn->options, &bytes, &peaks)))
        expect_as_at_once("in chunks", context, peaks, &drawn->input, &drawn->options);
    bytes.size -= 8;
    EXPECT_ERROR(context,
                 vxp_blocks_select(context, &drawn->input, &drawn->options, &bytes, &peaks),
                 VXP_ERROR_ARGUMENT, "damaged");
    vxp_bytes_release(&bytes);
}

static void any_chunking_gives_the_whole_result(void)
{
    for (cases run = random_cases(45); next_case(&run);) {
        const recipe wanted = blobs_in((int)draw_between(&run.random, 0, 2), 5000);
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        expect_the_same_in_chunks(&run.random, &drawn);
        release_search_case(&drawn);
    }
}

/* Its first rows are padding. */
static void a_reader_gives_the_whole_result(void)
{
    source from = noise_source(VXP_U16, 1, 1200, 40);
    memset(from.voxels.data, 0, sizeof(uint16_t) * 40 * 200);
    for (int kind = 0; kind < 4; kind++) {
        vxp_find_options options = from_two_to(2.8, kind % 2 ? VXP_FILTER_DOG : VXP_FILTER_LOG);
        options.threshold = kind == 0 ? 190 : VXP_UNSET;
        options.relative = kind == 1 ? 0.8 : VXP_UNSET;
        options.snr = kind >= 2 ? 3.2 : VXP_UNSET;
        options.noise = kind == 3 ? VXP_NOISE_GLOBAL : VXP_NOISE_AUTO;
        options.refine = kind == 0 ? VXP_REFINE_GAUSSIAN : VXP_REFINE_NONE;
        from.reads = 0;
        EXPECT_OK(test_context(), read_from(&from, kind == 3 ? 16 * MIB : MIB, &options));
        ck_assert_int_gt(from.reads, kind == 3 ? 0 : 1);
    }
    free(from.voxels.data);
}

static void expect_failure(vxp_find_options options, vxp_status status, const char *words)
{
    static const float voxels[8] = {0};
    const vxp_array input = vxp_array_3d(voxels, VXP_F32, 2, 2, 2);
    vxp_peaks *peaks = NULL;
    EXPECT_ERROR(test_context(), vxp_find_peaks(test_context(), &input, &options, &peaks), status,
                 words);
}

#define EXPECT_BAD(field, value, status, words)                                                    \
    (options = good, options.field = (value), expect_failure(options, status, words))

static void bad_options_are_named(void)
{
    vxp_find_options good = from_two_to(8, VXP_FILTER_LOG), options;
    EXPECT_BAD(max_sigma, 1.9, VXP_ERROR_ARGUMENT, "max_sigma|1.9|under");
    EXPECT_BAD(max_sigma, NAN, VXP_ERROR_ARGUMENT, "max_sigma|NaN");
    EXPECT_BAD(max_sigma, INFINITY, VXP_ERROR_LIMIT, "max_sigma|limit");
    EXPECT_BAD(max_sigma, 5000, VXP_ERROR_LIMIT, "max_sigma|4096");
    EXPECT_BAD(sigma.z, 2000, VXP_ERROR_LIMIT, "max_sigma|8000");
    EXPECT_BAD(sigma.x, 0, VXP_ERROR_ARGUMENT, "max_sigma|0 along x");
    EXPECT_BAD(filter, VXP_FILTER_GAUSSIAN, VXP_ERROR_ARGUMENT, "max_sigma|dog or log");
    EXPECT_BAD(scales_per_octave, 32, VXP_ERROR_LIMIT, "scales_per_octave|65 scales|64");
    EXPECT_BAD(scales_per_octave, 0, VXP_ERROR_ARGUMENT, "scales_per_octave");
    EXPECT_BAD(overlap, 1.5, VXP_ERROR_ARGUMENT, "overlap|1.5");
    EXPECT_BAD(overlap, -1, VXP_ERROR_ARGUMENT, "overlap|-1");
    EXPECT_BAD(prominence, 1, VXP_ERROR_ARGUMENT, "prominence|max_sigma");
    good = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    EXPECT_BAD(max_sigma, 8, VXP_ERROR_ARGUMENT, "max_sigma|dog or log");
    EXPECT_BAD(overlap, 0.2, VXP_ERROR_ARGUMENT, "overlap|max_sigma");
    EXPECT_BAD(scales_per_octave, 2, VXP_ERROR_ARGUMENT, "scales_per_octave|max_sigma");
}

const test blobs_suite[] = {
    TEST(gaussians_are_found_once_at_their_size, ON_AVX2 | ON_CUDA),
    TEST(the_weaker_of_two_that_overlap_is_dropped, ON_BACKENDS),
    TEST(exactly_the_overlap_is_allowed, ON_PORTABLE),
    TEST(random_cases_match_the_reference, ON_BACKENDS),
    TEST(any_chunking_gives_the_whole_result, ON_BACKENDS),
    TEST(a_reader_gives_the_whole_result, ON_BACKENDS),
    TEST(bad_options_are_named, ON_PORTABLE),
    END_OF_SUITE,
};
