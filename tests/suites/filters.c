/* The filters' responses: near the reference, and the same bits however they are computed. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "harness/float_mode.h"
#include "model/element.h"
#include "model/filter_case.h"
#include "model/pieces.h"
#include "model/reference_filter.h"
#include "model/search_case.h"

/* `plain` gives the bits that the target must match. */
static void try_placed(generator *random, int64_t most_voxels, vxp_context *plain)
{
    vxp_context *context = test_context();
    const vxp_type type = draw_chance(random, 40) ? VXP_F32 : draw_type(random);
    const filter_case drawn = draw_filter_case(random, type, most_voxels);
    const bool in_place = type == VXP_F32 && draw_chance(random, 25);
    const vxp_array blank = new_array(VXP_F32, drawn.input.axes, drawn.input.shape);
    placement input = place("input", &drawn.input,
                            draw_layout(random, &drawn.input, in_place ? AS_OUTPUT : AS_INPUT));
    placement apart = place("output", &blank, draw_layout(random, &blank, AS_OUTPUT));
    placement *output = in_place ? &input : &apart;
    const int threads = (int)draw_between(random, 1, 7);
    describe_case(", %d threads%s", threads, in_place ? ", in place" : "");
    ASSERT_OK(context, vxp_context_set_threads(context, threads));

    const vxp_array expected = response_of(plain, &drawn);
    expect_accurate(&drawn, &expected);
    if (EXPECT_OK(context, vxp_apply_filter(context, &input.view, &drawn.options, &output->view)))
        expect_contents("output", output, &expected);
    expect_unchanged("input", &input);
    release_placement(&apart);
    release_placement(&input);
    free(expected.data);
    free(blank.data);
    free(drawn.input.data);
}

/* CUDA is compared with the CPU, and the CPU with its portable kernels on one thread. */
static void try_cases(int64_t count, int64_t most_voxels)
{
    vxp_context *plain = NULL;
    (void)test_context(); /* opened before the variable changes */
    set_variable("VOXPEAK_CPU_ISA", on_cuda() ? NULL : "portable");
    ASSERT_OK(NULL, vxp_context_create("cpu", &plain));
    ASSERT_OK(plain, vxp_context_set_threads(plain, 1));
    for (cases run = random_cases(count); next_case(&run);)
        try_placed(&run.random, most_voxels, plain);
    vxp_context_destroy(plain);
}

static void small_cases(void)
{
    try_cases(300, 1500);
}

static void cases_of_many_tiles(void)
{
    try_cases(24, 100000);
}

static void try_fixed(const filter_case *given)
{
    const vxp_array found = response_of(test_context(), given);
    expect_accurate(given, &found);
    free(found.data);
}

/* Wrong edges, short taps and long sums all show most here. */
static void full_scale_step_near_an_edge(void)
{
    static const double sigmas[] = {0.4, 1, 2, 3, 3.3, 4, 25, 700, VXP_MAX_SIGMA};
    static const float heights[] = {1, FLT_MAX};
    const int64_t shapes[][3] = {{1, 1, 900}, {12, 18, 19}};
    for (int number = 0; number < 4 * COUNT_OF(sigmas); number++) {
        const double sigma = sigmas[number / 4];
        const int64_t *shape = shapes[number % 2];
        const float height = heights[number / 2 % 2];
        filter_case step = {.input = new_array(VXP_F32, 3, shape)};
        const vxp_int3 sides = last_sides(&step.input, 3);
        for (int64_t i = 0; i < element_count(&step.input); i++) {
            const vxp_int3 at = voxel_at(sides, i);
            ((float *)step.input.data)[i] = at.z < 1 && at.y < 3 && at.x < 2 ? -height : height;
        }
        for (vxp_filter filter = VXP_FILTER_GAUSSIAN; filter <= VXP_FILTER_LOG; filter++) {
            begin_case();
            describe_case("filter %d, sigma %g, height %g, %d planes", (int)filter, sigma, height,
                          (int)sides.z);
            step.options =
                filter_of(filter, vxp_double3_of(fmin(sigma, 25), fmin(sigma, 25), sigma));
            try_fixed(&step);
        }
        free(step.input.data);
    }
}

/* Boxes of holes that are wider than any vector, and leave some of the CPU's tiles clean. */
static void solid_holes(void)
{
    for (cases run = random_cases(6); next_case(&run);) {
        const vxp_int3 shape =
            draw_int3(&run.random, vxp_int3_of(1, 20, 300), vxp_int3_of(5, 40, 700));
        const vxp_int3 first =
            draw_int3(&run.random, vxp_int3_of(-2, -9, -99), vxp_int3_of(0, 9, 200));
        const int64_t width = draw_between(&run.random, 200, 400);
        filter_case padded = {
            new_array(VXP_F32, 3, (const int64_t[]){shape.z, shape.y, shape.x}),
            filter_of((vxp_filter)draw_between(&run.random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG),
                      vxp_double3_of(0.3, 0.6, 0.5 + 2 * draw_fraction(&run.random)))};
        for (int64_t i = 0; i < element_count(&padded.input); i++) {
            const vxp_int3 at = voxel_at(shape, i);
            const bool is_hole = at.z < first.z + 4 && at.y >= first.y && at.y < first.y + 20 &&
                                 at.x >= first.x && at.x < first.x + width;
            ((float *)padded.input.data)[i] = is_hole ? NAN : (float)draw_fraction(&run.random);
        }
        try_fixed(&padded);
        free(padded.input.data);
    }
}

/* Large enough for a GPU's strips and pieces to be longer than their shortest. */
static void large_volume_is_the_same_as_on_the_cpu(void)
{
    const int64_t shape[] = {200, 530, 421};
    filter_case large = {.input = new_array(VXP_F32, 3, shape)};
    generator random = {1};
    for (int64_t i = 0; i < element_count(&large.input); i++)
        ((float *)large.input.data)[i] = (float)draw_fraction(&random);
    const vxp_double3 sigmas[] = {{2, 2, 2}, {3, 8, 5}};
    for (int number = 0; number < 6; number++) {
        large.options =
            filter_of((vxp_filter)(VXP_FILTER_GAUSSIAN + number / 2), sigmas[number % 2]);
        const vxp_array found = response_of(test_context(), &large);
        const vxp_array expected = response_of(cpu_context(), &large);
        expect_same_floats("on the GPU", found.data, expected.data, element_count(&found));
        if (number == 1)
            ((float *)large.input.data)[element_count(&found) - 1] = NAN;
        free(expected.data);
        free(found.data);
    }
    free(large.input.data);
}

static void constant_stays_constant_around_holes(void)
{
    for (cases run = random_cases(80); next_case(&run);) {
        const filter_case flat = draw_filter_case(&run.random, VXP_F32, 8000);
        const int64_t count = element_count(&flat.input);
        const float level = (float)(2000 * draw_fraction(&run.random) - 1000);
        float *voxels = flat.input.data;
        for (int64_t i = 0; i < count; i++)
            voxels[i] = level;
        const vxp_array whole = response_of(test_context(), &flat);
        float *expected = whole.data;
        const float response = expected[0];
        for (int64_t i = 1; i < count; i++)
            ck_assert_msg(expected[i] == response, "%a differs from %a", expected[i], response);
        /* Each hole has a finite voxel beside it on every axis, where the axis has room. */
        const vxp_int3 sides = last_sides(&flat.input, flat.input.axes - flat.options.batch);
        for (int64_t i = 0; i < count; i++) {
            const vxp_int3 at = voxel_at(sides, i % (sides.z * sides.y * sides.x));
            if ((at.z + at.y + at.x) % 2 == 1 && draw_chance(&run.random, 10))
                voxels[i] = expected[i] = NAN;
        }
        const vxp_array holed = response_of(test_context(), &flat);
        expect_same_floats("with holes", holed.data, expected, count);
        free(holed.data);
        free(whole.data);
        free(voxels);
    }
}

static void negation_is_exact(void)
{
    for (cases run = random_cases(60); next_case(&run);) {
        const filter_case drawn = draw_filter_case(&run.random, VXP_F32, 5000);
        const vxp_array upright = response_of(test_context(), &drawn);
        float *voxels = drawn.input.data;
        float *expected = upright.data;
        for (int64_t i = 0; i < element_count(&upright); i++) {
            voxels[i] = -voxels[i];
            expected[i] = expected[i] == 0 || isnan(expected[i]) ? expected[i] : -expected[i];
        }
        const vxp_array negated = response_of(test_context(), &drawn);
        expect_same_floats("negated", negated.data, expected, element_count(&upright));
        free(negated.data);
        free(upright.data);
        free(voxels);
    }
}

static double first_sigma(const filter_case *given)
{
    const vxp_filter_options *options = &given->options;
    const double sigmas[] = {options->sigma.x / options->spacing.x,
                             options->sigma.y / options->spacing.y,
                             options->sigma.z / options->spacing.z};
    return options->batch ? 0 : sigmas[given->input.axes - 1];
}

/* The halo that the manual gives for a cut across the first axis, where there may be holes. */
static int64_t halo_of(const filter_case *given)
{
    const double sigma = first_sigma(given);
    if (is_wide_axis(sigma, given->input.shape[0]))
        return (int64_t)ceil(32 * sigma);
    const double scale = given->options.filter == VXP_FILTER_DOG ? 1.6 : 1;
    return 2 * (int64_t)(4 * scale * sigma + 0.5);
}

/* What the manual says that such a block's start is a multiple of. */
static int64_t step_of(const filter_case *given)
{
    const double sigma = first_sigma(given);
    const double ratio = given->options.filter == VXP_FILTER_LOG ? 1.75 : 1.5;
    return is_wide_axis(sigma, given->input.shape[0]) ? larger((int64_t)(sigma / ratio), 2) : 1;
}

/* In a batch the block is a few items, and otherwise a slab. */
static void try_block(generator *random, const filter_case *whole)
{
    const int64_t length = whole->input.shape[0];
    const int64_t slice = length == 0 ? 0 : element_count(&whole->input) / length;
    const int64_t first = draw_between(random, 0, larger(length - 1, 0));
    const int64_t end = smaller(first + draw_between(random, 1, 3), length);
    const int64_t start = larger(first - halo_of(whole), 0) / step_of(whole) * step_of(whole);
    filter_case block = *whole;
    block.input.data = (float *)whole->input.data + start * slice;
    block.input.shape[0] = smaller(end + halo_of(whole), length) - start;
    const vxp_array expected = response_of(test_context(), whole);
    const vxp_array found = response_of(test_context(), &block);
    expect_same_floats("in a block", (float *)found.data + (first - start) * slice,
                       (float *)expected.data + first * slice, (end - first) * slice);
    free(found.data);
    free(expected.data);
}

static void block_with_halo_equals_the_whole(void)
{
    for (cases run = random_cases(120); next_case(&run);) {
        const filter_case whole = draw_filter_case(&run.random, VXP_F32, 10000);
        try_block(&run.random, &whole);
        free(whole.input.data);
    }
}

/* One axis is long enough for a wide filter's halo, and for several of its pieces. */
static filter_case draw_long_case(generator *random, int axes, int long_axis)
{
    double sigma[3] = {0};
    int64_t shape[3];
    for (int axis = 0; axis < axes; axis++) {
        const bool is_long = axis == long_axis;
        sigma[3 - axes + axis] =
            is_long ? 3 + 6 * draw_fraction(random) : 4 * draw_fraction(random);
        shape[axis] =
            is_long ? draw_between(random, 200, 700) : draw_between(random, 1, axes == 2 ? 24 : 8);
    }
    const filter_case drawn = {
        new_array(VXP_F32, axes, shape),
        filter_of((vxp_filter)draw_between(random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG),
                  vxp_double3_of(sigma[0], sigma[1], sigma[2]))};
    describe_case("filter %d, sigma (%g,%g,%g) ", (int)drawn.options.filter, sigma[0], sigma[1],
                  sigma[2]);
    describe_numbers(shape, axes);
    const int holes = draw_chance(random, 40) ? 3 : 0;
    for (int64_t i = 0; i < element_count(&drawn.input); i++)
        ((float *)drawn.input.data)[i] =
            draw_chance(random, holes) ? NAN : (float)draw_fraction(random);
    return drawn;
}

static void wide_block_equals_the_whole(void)
{
    for (cases run = random_cases(40); next_case(&run);) {
        const filter_case whole =
            draw_long_case(&run.random, (int)draw_between(&run.random, 1, 3), 0);
        try_block(&run.random, &whole);
        free(whole.input.data);
    }
}

/* Blocks of a search start anywhere on the grid. Radius 0 lists the response itself. */
static void wide_search_in_blocks_equals_the_whole(void)
{
    for (cases run = random_cases(12); next_case(&run);) {
        const int axes = (int)draw_between(&run.random, 1, 2);
        const filter_case drawn =
            draw_long_case(&run.random, axes, (int)draw_between(&run.random, 0, axes - 1));
        try_fixed(&drawn);
        vxp_find_options options = VXP_FIND_OPTIONS_INIT;
        options.filter = drawn.options.filter;
        options.sigma = drawn.options.sigma;
        options.radius = vxp_int3_all(0);
        vxp_bytes candidates = collect_in_chunks(&run.random, &drawn.input, &options);
        vxp_context *context = test_context();
        vxp_peaks *peaks = NULL;
        ASSERT_OK(context, vxp_blocks_select(context, &drawn.input, &options, &candidates, &peaks));
        expect_as_at_once("in chunks", context, peaks, &drawn.input, &options);
        vxp_bytes_release(&candidates);
        free(drawn.input.data);
    }
}

/* The strongest of a few random voxels, so that anything from half of all to hardly any pass it. */
static double draw_threshold(generator *random, const vxp_array *response, bool minima)
{
    double threshold = minima ? INFINITY : -INFINITY;
    for (int64_t draws = 1 << draw_between(random, 0, 12); draws > 0; draws--) {
        const double value =
            (double)get_value(response, draw_between(random, 0, element_count(response) - 1));
        threshold = minima ? fmin(threshold, value) : fmax(threshold, value);
    }
    return threshold;
}

/* After a filter, CUDA reads only the segments of the response that its last pass marks as strong.
 */
static void search_equals_that_of_the_response(void)
{
    vxp_context *context = test_context();
    for (cases run = random_cases(400); next_case(&run);) {
        generator *random = &run.random;
        const filter_case drawn =
            draw_filter_case(random, draw_chance(random, 50) ? VXP_F32 : VXP_U16, 300000);
        const vxp_array response = response_of(context, &drawn);
        const vxp_array mask = new_array(VXP_U8, response.axes, response.shape);
        for (int64_t i = 0; i < element_count(&mask); i++)
            ((uint8_t *)mask.data)[i] = draw_chance(random, 90);
        vxp_find_options options = VXP_FIND_OPTIONS_INIT;
        options.batch = drawn.options.batch;
        options.minima = draw_chance(random, 30);
        options.threshold = draw_threshold(random, &response, options.minima);
        options.radius = vxp_int3_of(draw_between(random, 0, 2), draw_between(random, 0, 2),
                                     draw_between(random, 0, 2));
        options.mask = draw_chance(random, 20) ? &mask : NULL;
        describe_case(", threshold %a, minima %d, mask %d", options.threshold, (int)options.minima,
                      options.mask != NULL);
        result expected = search_for_result(context, &response, &options);
        options.filter = drawn.options.filter;
        options.sigma = drawn.options.sigma;
        options.spacing = drawn.options.spacing;
        result found = search_for_result(context, &drawn.input, &options);
        expect_same_result("with the filter", &found, &expected);
        release_result(&found);
        release_result(&expected);
        free(mask.data);
        free(response.data);
        free(drawn.input.data);
    }
}

/* Ripples from the coarse grid would be peaks too. */
static void wide_gaussian_of_a_point_has_one_peak(void)
{
    static float image[150][170];
    const vxp_array input = vxp_array_2d(image, VXP_F32, 150, 170);
    image[70][91] = 1000;
    for (int tenths = 30; tenths < 130; tenths += 7) {
        vxp_find_options options = VXP_FIND_OPTIONS_INIT;
        options.filter = VXP_FILTER_GAUSSIAN;
        options.sigma = vxp_double3_all(tenths / 10.0);
        options.threshold = 0;
        result found = search_for_result(test_context(), &input, &options);
        ck_assert_int_eq(found.count, 1);
        ck_assert_int_eq(found.peaks[0].index, 70 * 170 + 91);
        release_result(&found);
    }
}

/* The CPU stores a response this large past the caches. Its rows start within cache lines, and are
 * cut into tiles. */
static void large_response_equals_a_slab(void)
{
    const int64_t shape[] = {33, 500, 515};
    const int64_t slice = shape[1] * shape[2], planes = 3;
    const filter_case whole = {new_array(VXP_F32, 3, shape),
                               filter_of(VXP_FILTER_GAUSSIAN, vxp_double3_all(0.3))};
    filter_case slab = whole;
    slab.input.shape[0] = planes + halo_of(&whole);
    float *voxels = whole.input.data;
    generator random = {1};
    for (int64_t i = 0; i < shape[0] * slice; i++)
        voxels[i] = (float)(i % 251);
    for (int round = 0; round < 2; round++) {
        const vxp_array found = response_of(test_context(), &whole);
        const vxp_array expected = response_of(test_context(), &slab);
        expect_same_floats(round == 0 ? "without holes" : "with holes", found.data, expected.data,
                           planes * slice);
        free(expected.data);
        free(found.data);
        for (int hole = 0; hole < 10000; hole++)
            voxels[draw_between(&random, 0, planes * slice)] = NAN;
    }
    free(voxels);
}

/* So does each pass of a wide filter, in one way for rows of whole cache lines and in another for
 * the rest. */
static void large_wide_response_equals_a_plane(void)
{
    for (int64_t width = 528; width <= 529; width++) {
        const int64_t shape[] = {64, 512, width}, slice = shape[1] * width;
        const filter_case whole = {new_array(VXP_U16, 3, shape),
                                   filter_of(VXP_FILTER_GAUSSIAN, (vxp_double3){0, 3, 0})};
        filter_case plane = whole;
        plane.input.shape[0] = 1;
        for (int64_t i = 0; i < shape[0] * slice; i++)
            ((uint16_t *)whole.input.data)[i] = (uint16_t)(i % 251);
        const vxp_array found = response_of(test_context(), &whole);
        const vxp_array expected = response_of(test_context(), &plane);
        expect_same_floats("the first plane", found.data, expected.data, slice);
        free(expected.data);
        free(found.data);
        free(whole.input.data);
    }
}

static void callers_float_mode_has_no_effect(void)
{
    for (cases run = random_cases(12); next_case(&run);) {
        const filter_case drawn = draw_filter_case(&run.random, VXP_F32, 60000);
        for (int64_t i = 0; i < element_count(&drawn.input); i++)
            ((float *)drawn.input.data)[i] = (float)(draw_fraction(&run.random) * 0x1p-123);
        const vxp_array expected = response_of(test_context(), &drawn);
        set_odd_float_mode(true);
        const vxp_array found = response_of(test_context(), &drawn);
        const int rounding = fegetround();
        set_odd_float_mode(false);
        ck_assert_int_eq(rounding, FE_UPWARD);
        expect_same_floats("in another mode", found.data, expected.data, element_count(&found));
        free(found.data);
        free(expected.data);
        free(drawn.input.data);
    }
}

const test filters_suite[] = {
    TEST(small_cases, ON_ALL),
    TEST(cases_of_many_tiles, ON_ALL),
    TEST(full_scale_step_near_an_edge, ON_BACKENDS),
    TEST(solid_holes, ON_ALL),
    TEST(large_volume_is_the_same_as_on_the_cpu, ON_CUDA),
    TEST(constant_stays_constant_around_holes, ON_BACKENDS),
    TEST(negation_is_exact, ON_BACKENDS),
    TEST(block_with_halo_equals_the_whole, ON_BACKENDS),
    TEST(wide_block_equals_the_whole, ON_BACKENDS),
    TEST(wide_search_in_blocks_equals_the_whole, ON_BACKENDS),
    TEST(search_equals_that_of_the_response, ON_CUDA),
    TEST(wide_gaussian_of_a_point_has_one_peak, ON_BACKENDS),
    TEST(large_response_equals_a_slab, ON_ALL),
    TEST(large_wide_response_equals_a_plane, ON_CPU & ~ON_PORTABLE),
    TEST(callers_float_mode_has_no_effect, ON_BACKENDS),
    END_OF_SUITE,
};
