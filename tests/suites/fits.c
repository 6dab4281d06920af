/* The Gaussian fit: against the truth, and the same bits wherever and however it runs. The Python
 * tests compare it with SciPy and with the Cramér-Rao bound. */
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/placement.h"
#include "model/result.h"
#include "model/streamed.h"

static double share(int64_t voxel, double centre, double width)
{
    const double offset = (double)voxel - centre;
    return width == 0 ? offset == 0
                      : (erf((offset + 0.5) / (M_SQRT2 * width)) -
                         erf((offset - 0.5) / (M_SQRT2 * width))) /
                            2;
}

static double spot_at(vxp_int3 voxel, vxp_double3 centre, vxp_double3 width)
{
    return share(voxel.z, centre.z, width.z) * share(voxel.y, centre.y, width.y) *
           share(voxel.x, centre.x, width.x);
}

static double cell(const result *from, const char *name, int64_t row)
{
    return (double)get_value(column_of(from, name), row);
}

static void a_spot_without_noise(void)
{
    static float voxels[15][13][12];
    const vxp_double3 centre = {7.3, 5.6, 1.2}, width = {1.9, 1.1, 1.4};
    for (int z = 0; z < 15; z++)
        for (int y = 0; y < 13; y++)
            for (int x = 0; x < 12; x++)
                voxels[z][y][x] =
                    (float)(100 +
                            2 * (50 + y + 9000 * spot_at(vxp_int3_of(z, y, x), centre, width)));
    const vxp_array input = vxp_array_3d(voxels, VXP_F32, 15, 13, 12);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.top = 1;
    options.refine = VXP_REFINE_GAUSSIAN;
    options.width = vxp_double3_all(1.5);
    options.offset = 100;
    for (int counts = 1; counts <= 2; counts++) {
        options.gain = counts == 1 ? 2 : VXP_UNSET;
        result found = search_for_result(test_context(), &input, &options);
        const struct {
            const char *name;
            double value;
        } truth[] = {{"z", centre.z},
                     {"y", centre.y},
                     {"x", centre.x},
                     {"width_z", width.z},
                     {"width_y", width.y},
                     {"width_x", width.x},
                     {"intensity", 9000.0 * counts},
                     {"background", 55.6 * counts},
                     {"fit_ok", 1}};
        for (int i = 0; i < COUNT_OF(truth); i++)
            ck_assert_double_eq_tol(cell(&found, truth[i].name, 0), truth[i].value,
                                    2e-4 * truth[i].value);
        release_result(&found);
    }
}

typedef struct fit_case {
    vxp_array input, mask;
    vxp_find_options options;
} fit_case;

static void draw_fit_options(generator *random, vxp_find_options *options)
{
    options->refine = VXP_REFINE_GAUSSIAN;
    options->minima = draw_chance(random, 20);
    options->fixed_width = draw_chance(random, 20);
    options->background = draw_chance(random, 30) ? VXP_BACKGROUND_FLAT : VXP_BACKGROUND_PLANE;
    if (draw_chance(random, 40)) {
        options->gain = 0.5 + draw_fraction(random);
        options->offset = 12 * draw_fraction(random);
        options->read_noise = (double)draw_between(random, 0, 2);
    }
}

/* Noisy spots on a lattice that reaches the faces, with values that every type holds. `is_spoilt`
 * adds voxels that are NaN or saturated. */
static void draw_spots(generator *random, const fit_case *made, bool is_spoilt)
{
    const vxp_array *input = &made->input;
    const vxp_int3 shape = last_sides(input, input->axes - made->options.batch);
    const vxp_double3 width = made->options.width;
    const vxp_int3 pitch = {(int64_t)(7 * width.z) + 1, (int64_t)(7 * width.y) + 1,
                            (int64_t)(7 * width.x) + 1};
    const vxp_double3 centre = {width.z * 0.7, width.y * 1.9, width.x * 2.6};
    const double top = spot_at(vxp_int3_all(0), vxp_double3_all(0), width);
    for (int64_t index = 0; index < element_count(input); index++) {
        const vxp_int3 at = {index / shape.x / shape.y % shape.z % pitch.z,
                             index / shape.x % shape.y % pitch.y, index % shape.x % pitch.x};
        const double light = 10 + 90 * spot_at(at, centre, width) / top + 8 * draw_fraction(random);
        uint64_t bits = element_of_value(input->type, made->options.minima ? 120 - light : light);
        if (is_spoilt && draw_between(random, 0, 499) == 0)
            bits = is_float_type(input->type)
                       ? nan_element(input->type, draw_bits(random))
                       : element_of_rank(input->type, highest_rank(input->type));
        set_element(input, index, bits);
        if (made->options.mask != NULL)
            set_element(&made->mask, index, draw_chance(random, 97));
    }
}

/* It points into itself. `sides` are for 1, 2 and 3 axes. */
static void draw_case(generator *random, int axes, const int64_t *sides, double least_width,
                      double most_width, fit_case *made)
{
    static const vxp_type usual[] = {VXP_U8, VXP_U16, VXP_F32};
    vxp_find_options *options = &made->options;
    *made = (fit_case){.options = VXP_FIND_OPTIONS_INIT};
    draw_fit_options(random, options);
    options->batch = draw_chance(random, 20);
    int64_t shape[4] = {2};
    double widths[3] = {0};
    for (int axis = 0; axis < axes; axis++) {
        const bool is_odd = axis != axes / 2 && draw_chance(random, 15);
        shape[options->batch + axis] =
            draw_between(random, sides[axes - 1] * 3 / 4, sides[axes - 1]);
        widths[3 - axes + axis] = least_width + (most_width - least_width) * draw_fraction(random);
        if (is_odd && draw_chance(random, 50))
            shape[options->batch + axis] = draw_between(random, 1, 3);
        else if (is_odd)
            widths[3 - axes + axis] = 0;
    }
    options->width = vxp_double3_of(widths[0], widths[1], widths[2]);
    options->threshold = 60;
    const vxp_type type = draw_chance(random, 60) ? DRAW_FROM(random, usual)
                                                  : (vxp_type)draw_between(random, VXP_U8, VXP_F64);
    made->input = new_array(type, options->batch + axes, shape);
    if (draw_chance(random, 20)) {
        made->mask = new_array(VXP_U8, made->input.axes, shape);
        options->mask = &made->mask;
    }
    describe_case("widths %g,%g,%g, gain %g, in %s ", widths[0], widths[1], widths[2],
                  options->gain, vxp_type_name(type));
    describe_numbers(shape, made->input.axes);
    draw_spots(random, made, draw_chance(random, 30));
}

static void release_case(fit_case *made)
{
    free(made->input.data);
    free(made->mask.data);
}

/* For vxp_context_destroy(). The test's own context keeps its instruction set. */
static vxp_context *portable_context(void)
{
    vxp_context *portable = NULL;
    (void)test_context();
    set_variable("VOXPEAK_CPU_ISA", "portable");
    ASSERT_OK(portable, vxp_context_create("cpu", &portable));
    return portable;
}

/* Compares the target, on an array in any layout and memory, with the CPU's portable kernels.
 * Returns how many fits were good. */
static int64_t compare_with(vxp_context *portable, generator *random, const fit_case *made)
{
    placement placed = place("input", &made->input, draw_layout(random, &made->input, AS_OUTPUT));
    result expected = search_for_result(portable, &made->input, &made->options);
    result found = search_for_result(test_context(), &placed.view, &made->options);
    expect_identical("against the portable kernels", &found, &expected);
    int64_t good = 0;
    for (int64_t row = 0; row < found.count; row++)
        good += cell(&found, "fit_ok", row) != 0;
    release_result(&found);
    release_result(&expected);
    release_placement(&placed);
    return good;
}

/* `axes` is 0 for 1, 2 and 3 in turn. */
static void compare_cases(int count, int axes, const int64_t *sides, double least_width,
                          double most_width)
{
    vxp_context *portable = portable_context();
    int64_t good = 0;
    fit_case made;
    for (cases run = random_cases(count); next_case(&run); release_case(&made)) {
        draw_case(&run.random, axes != 0 ? axes : 1 + (int)(run.seed % 3), sides, least_width,
                  most_width, &made);
        good += compare_with(portable, &run.random, &made);
    }
    vxp_context_destroy(portable);
    ck_assert_int_gt(good, 0);
}

static void same_bits_in_usual_boxes(void)
{
    compare_cases(60, 0, (const int64_t[]){400, 70, 24}, 0.4, 2);
}

/* These leave a GPU's shared memory. */
static void same_bits_in_large_boxes(void)
{
    compare_cases(2, 1, (const int64_t[]){1000}, 14, 16);
    compare_cases(2, 2, (const int64_t[]){0, 80}, 13, 14);
    compare_cases(2, 3, (const int64_t[]){0, 0, 20}, 3, 4);
}

/* An image's spots then get a GPU's thread each. Widths near 1 and 1.3 have loops of their own. */
static void same_bits_in_long_lists(void)
{
    compare_cases(24, 2, (const int64_t[]){0, 800}, 0.6, 1.8);
}

static void in_blocks(void)
{
    fit_case made;
    for (cases run = random_cases(30); next_case(&run); release_case(&made)) {
        draw_case(&run.random, 1 + (int)(run.seed % 3), (const int64_t[]){400, 70, 20}, 0.8, 1.5,
                  &made);
        vxp_find_options *options = &made.options;
        options->ties = (vxp_ties)draw_between(&run.random, 0, VXP_TIES_MERGE);
        options->min_distance = draw_chance(&run.random, 30) ? 3 : 0;
        if (draw_chance(&run.random, 40)) {
            options->filter = VXP_FILTER_GAUSSIAN;
            options->sigma = vxp_double3_all(0.5);
        }
        vxp_bytes bytes = collect_in_chunks(&run.random, &made.input, options);
        vxp_peaks *peaks = NULL;
        ASSERT_OK(test_context(),
                  vxp_blocks_select(test_context(), &made.input, options, &bytes, &peaks));
        expect_as_at_once("in chunks", test_context(), peaks, &made.input, options);
        vxp_bytes_release(&bytes);
        const vxp_reader from_memory = VXP_READER_INIT;
        EXPECT_OK(test_context(), search_streamed(400 * KIB, &made.input, options, &from_memory));
    }
}

/* At the voxels of a search's peaks, it gives that search's rows. */
static void at_given_positions(void)
{
    fit_case made;
    for (cases run = random_cases(20); next_case(&run); release_case(&made)) {
        draw_case(&run.random, 1 + (int)(run.seed % 3), (const int64_t[]){400, 70, 20}, 0.8, 1.5,
                  &made);
        result expected = search_for_result(cpu_context(), &made.input, &made.options);
        const int axes = made.input.axes;
        const vxp_array positions = new_array(draw_chance(&run.random, 50) ? VXP_I16 : VXP_F32, 2,
                                              (const int64_t[]){expected.count, axes});
        for (int64_t at = 0; at < expected.count * axes; at++) {
            const vxp_peak *peak = &expected.peaks[at / axes];
            const int64_t voxel[] = {0, peak->voxel.z, peak->voxel.y, peak->voxel.x};
            const int64_t place =
                made.options.batch && at % axes == 0 ? peak->item : voxel[4 - axes + at % axes];
            set_element(&positions, at, element_of_value(positions.type, (exact)place));
        }
        placement input =
            place("input", &made.input, draw_layout(&run.random, &made.input, AS_OUTPUT));
        placement given =
            place("positions", &positions, draw_layout(&run.random, &positions, AS_OUTPUT));
        vxp_peaks *peaks = NULL;
        ASSERT_OK(test_context(),
                  vxp_fit(test_context(), &input.view, &given.view, &made.options, &peaks));
        result found = read_result(test_context(), peaks);
        ck_assert_int_eq(found.count, expected.count);
        for (int64_t row = 0; row < found.count; row++) {
            const vxp_int3 voxel = expected.peaks[row].voxel;
            if (cell(&expected, "fit_ok", row) == 0)
                expected.peaks[row].position =
                    vxp_double3_of((double)voxel.z, (double)voxel.y, (double)voxel.x);
        }
        ck_assert_mem_eq(found.peaks, expected.peaks, (size_t)found.count * sizeof(vxp_peak));
        for (int column = axes - made.options.batch; column < expected.column_count; column++) {
            const vxp_array *values = &expected.columns[column].values;
            ck_assert_mem_eq(column_of(&found, expected.columns[column].name)->data, values->data,
                             (size_t)found.count * vxp_type_size(values->type));
        }
        release_result(&found);
        release_result(&expected);
        vxp_peaks_destroy(peaks);
        release_placement(&given);
        release_placement(&input);
        free(positions.data);
    }
}

static void bad_positions_are_refused(void)
{
    static const uint8_t voxels[2][9];
    vxp_context *context = test_context();
    const vxp_array input = vxp_array_2d(voxels, VXP_U8, 2, 9);
    double places[2][2] = {{1, 4}, {0, 4}};
    const vxp_array positions = vxp_array_2d(places, VXP_F64, 2, 2);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    vxp_peaks *peaks = NULL;
    EXPECT_ERROR(context, vxp_fit(context, &input, &positions, NULL, &peaks), VXP_ERROR_ARGUMENT,
                 "width");
    options.batch = 1;
    options.width.x = VXP_MAX_FIT_WIDTH + 1;
    EXPECT_ERROR(context, vxp_fit(context, &input, &positions, &options, &peaks), VXP_ERROR_LIMIT,
                 "width|64");
    options.width.x = VXP_MAX_FIT_WIDTH;
    EXPECT_OK(context, vxp_fit(context, &input, &positions, &options, &peaks));
    vxp_peaks_destroy(peaks);
    EXPECT_ERROR(context, vxp_fit(context, &input, NULL, &options, &peaks), VXP_ERROR_ARGUMENT,
                 "positions");
    EXPECT_ERROR(context, vxp_fit(context, &input, &input, &options, &peaks), VXP_ERROR_ARGUMENT,
                 "positions|(n,2)");
    const vxp_array empty = vxp_array_2d(voxels, VXP_U8, 2, 0);
    EXPECT_ERROR(context, vxp_fit(context, &empty, &positions, &options, &peaks),
                 VXP_ERROR_ARGUMENT, "empty");
    const double wrong[][2] = {{2, 4}, {-1, 4}, {0.5, 4}, {NAN, 4}, {0, NAN}, {0, -INFINITY}};
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        memcpy(places[1], wrong[i], sizeof places[1]);
        EXPECT_ERROR(context, vxp_fit(context, &input, &positions, &options, &peaks),
                     VXP_ERROR_ARGUMENT, "position 1");
        ck_assert_ptr_null(peaks);
    }
}

const test fits_suite[] = {
    TEST(a_spot_without_noise, ON_ALL),
    TEST(same_bits_in_usual_boxes, ON_ALL),
    TEST(same_bits_in_large_boxes, ON_ALL),
    TEST(same_bits_in_long_lists, ON_CUDA),
    TEST(in_blocks, ON_ALL),
    TEST(at_given_positions, ON_BACKENDS),
    TEST(bad_positions_are_refused, ON_BACKENDS),
    END_OF_SUITE,
};
