/* The noise of `snr` and blank voxels, on images that have noise, slopes, spots and padding. */
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/reference.h"
#include "model/reference_noise.h"
#include "model/response.h"
#include "model/search_case.h"
#include "model/streamed.h"

#define CHECKED_VOXELS 12

typedef struct scene {
    vxp_array input, mask;
    vxp_find_options options;
} scene;

static double draw_normal(generator *random)
{
    return 2 * (draw_fraction(random) + draw_fraction(random) + draw_fraction(random)) - 3;
}

/* From 0 to 127, so that every type holds it. */
static void draw_item(generator *random, const scene *made, int64_t item)
{
    const vxp_int3 shape = squeezed_shape(&made->input, &made->options);
    const int64_t count = shape.z * shape.y * shape.x;
    const double event = draw_chance(random, 30) ? (double)draw_between(random, 1, 3) : 0;
    const double step = draw_chance(random, 30) ? (double)draw_between(random, 1, 3) : 0;
    const double spread =
        step > 0 ? 0.2 + draw_fraction(random) / 4 : 1 + 5 * draw_fraction(random);
    const double slope = draw_chance(random, 50) ? (step > 0 ? 1 : 40) : 0;
    const double padding = draw_chance(random, 40) ? draw_fraction(random) : 0;
    const bool is_float = is_float_type(made->input.type);
    const int holes = is_float && draw_chance(random, 30) ? (int)draw_between(random, 1, 40) : 0;
    for (int64_t i = 0; i < count; i++) {
        const vxp_int3 at = voxel_at(shape, i);
        const double along = ((double)at.x / (double)shape.x + (double)at.y / (double)shape.y +
                              (double)at.z / (double)shape.z) /
                             3;
        double value = event > 0
                           ? event * (draw_chance(random, 10) + draw_chance(random, 10))
                           : 25 + slope * along + spread * (0.5 + along) * draw_normal(random);
        value = step > 0 ? step * round(value) + 10 : value;
        value += draw_between(random, 0, 400) == 0 ? 30 : 0;
        value = draw_between(random, 0, 8000) == 0 ? 0 : value;
        value = draw_chance(random, holes) ? NAN : along < padding / 2 ? 0 : fmax(value, 0);
        set_element(&made->input, item * count + i, element_of_value(made->input.type, value));
    }
}

static void draw_options(generator *random, vxp_find_options *options)
{
    static const double sigmas[] = {0, 0.6, 1, 1.3, 1.3, 2, 2.5};
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_NONE, VXP_FILTER_LOG);
    if (options->filter != VXP_FILTER_NONE) {
        options->sigma.z = DRAW_FROM(random, sigmas) / 2;
        options->sigma.y = DRAW_FROM(random, sigmas);
        options->sigma.x = 0.7 + DRAW_FROM(random, sigmas);
    }
    options->noise = (vxp_noise)draw_between(random, VXP_NOISE_AUTO, VXP_NOISE_GLOBAL);
    options->blank =
        draw_chance(random, 80) ? VXP_BLANK_AUTO : (vxp_blank)draw_between(random, 1, 2);
    options->snr = 3 * draw_fraction(random);
    options->relative = draw_chance(random, 15) ? 0.3 : VXP_UNSET;
    options->minima = draw_chance(random, 25);
    options->batch = draw_chance(random, 25);
    describe_case("filter %d (%g,%g,%g), noise %d, blank %d, snr %g, minima %d, batch %d",
                  options->filter, options->sigma.z, options->sigma.y, options->sigma.x,
                  options->noise, options->blank, options->snr, options->minima, options->batch);
}

/* It points into itself, and so must stay where it is. */
static void draw_scene(generator *random, int64_t voxels, scene *made)
{
    *made = (scene){.options = VXP_FIND_OPTIONS_INIT};
    draw_options(random, &made->options);
    const int batch = made->options.batch;
    const int axes = (int)draw_between(random, 1, 3);
    int64_t shape[4] = {draw_between(random, 1, 3)};
    draw_shape(random, voxels, axes, shape + batch);
    if (draw_chance(random, 60))
        for (int axis = 0; axis < axes; axis++)
            shape[batch + axis] =
                1 + (int64_t)(pow((double)voxels, 1.0 / axes) * (0.5 + draw_fraction(random)));
    made->input = new_array(draw_type(random), batch + axes, shape);
    describe_case("; %s ", vxp_type_name(made->input.type));
    describe_numbers(shape, batch + axes);
    for (int64_t item = 0; item < (batch ? shape[0] : 1); item++)
        draw_item(random, made, item);
    if (!draw_chance(random, 25))
        return;
    const int share = draw_chance(random, 70) ? 85 : 2;
    describe_case(", a mask of %d%%", share);
    made->mask = new_array(VXP_U8, batch + axes, shape);
    for (int64_t i = 0; i < element_count(&made->mask); i++)
        set_element(&made->mask, i, i < voxels / 4 ? 0 : draw_chance(random, share));
    made->options.mask = &made->mask;
}

static void release_scene(scene *made)
{
    free(made->input.data);
    free(made->mask.data);
}

static vxp_double3 squeezed_sigma(const scene *made)
{
    const vxp_int3 sides = last_sides(&made->input, made->input.axes - made->options.batch);
    const vxp_double3 given = made->options.sigma;
    vxp_double3 sigma = {0, 0, sides.z > 1 ? given.z : 0};
    sigma = sides.y > 1 ? vxp_double3_of(sigma.y, sigma.x, given.y) : sigma;
    return sides.x > 1 ? vxp_double3_of(sigma.y, sigma.x, given.x) : sigma;
}

static void expect_near(const char *what, double found, double expected, double scale)
{
    if (found != expected && !(isnan(found) && isnan(expected)) &&
        !(fabs(found - expected) <= 1e-3 * (fabs(expected) + scale)))
        report_failure("%s is %.9g, not %.9g", what, found, expected);
}

/* Only where most voxels equal the median does the step add to a global noise. */
static void check_rounding(const noisy_item *item, int64_t count, double step)
{
    int64_t present = 0, at_median = 0;
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        if (item->admitted[i] && !isnan(item->input[i])) {
            present++;
            at_median += item->input[i] == item->median;
            sum += fabs(item->input[i] - item->median);
        }
    if (count <= 1 << 20 && 2 * at_median > present && sum > 0)
        expect_near("the noise", item->global_noise,
                    1.2533 * sum / (double)present + step / sqrt(12), 0);
}

/* Compares some of an item's peaks, and what is reported of it, with the reference. */
static void check_item(generator *random, const scene *made, const response *searched,
                       const result *found, int64_t number)
{
    const vxp_find_options *options = &made->options;
    const int64_t count = element_count(&made->input) / found->items;
    const double polarity = options->minima ? -1 : 1;
    double *values = allocate(2 * count, sizeof *values);
    bool *admitted = allocate(count, sizeof *admitted);
    for (int64_t i = 0, at = number * count; i < count; i++, at++) {
        values[i] = searched->is_blank[at] ? NAN : polarity * (float)get_value(&made->input, at);
        values[count + i] = polarity * (float)get_value(&searched->voxels, at);
        admitted[i] = options->mask == NULL || get_element(options->mask, at) != 0;
    }
    const bool is_local = has_local_noise(options);
    const noisy_item item = {.shape = squeezed_shape(&made->input, options),
                             .sigma = squeezed_sigma(made),
                             .filter = options->filter,
                             .noise = is_local && options->noise == VXP_NOISE_AUTO ? VXP_NOISE_LOCAL
                                                                                   : options->noise,
                             .is_integer = !is_float_type(made->input.type),
                             .input = values,
                             .response = values + count,
                             .admitted = admitted,
                             .median = polarity * found->medians[number],
                             .global_noise = found->noises[number]};
    int64_t peaks[CHECKED_VOXELS];
    int64_t indices[CHECKED_VOXELS];
    int chosen = 0;
    for (int turn = 0; found->count > 0 && turn < CHECKED_VOXELS; turn++) {
        peaks[chosen] = draw_between(random, 0, found->count - 1);
        indices[chosen] = found->peaks[peaks[chosen]].index;
        chosen += found->peaks[peaks[chosen]].item == number;
    }
    double expected[CHECKED_VOXELS];
    const typical_noise typical = reference_snr(&item, indices, chosen, expected);
    const double *listed = column_of(found, "snr")->data;
    for (int i = 0; i < chosen; i++)
        expect_near("a peak's snr", listed[peaks[i]], expected[i], 1);
    if (item.noise == VXP_NOISE_AUTO)
        check_rounding(&item, count, typical.step);
    if (is_local) {
        expect_near("the level", polarity * found->medians[number], typical.level, 0);
        expect_near("the noise", found->noises[number], typical.noise, 0);
        expect_near("the lowest noise", found->lowest_noises[number], typical.lowest, 0);
        expect_near("the highest noise", found->highest_noises[number], typical.highest, 0);
    }
    free(admitted);
    free(values);
}

static void try_scenes(int64_t count, int64_t least, int64_t most)
{
    int64_t tried = 0;
    int64_t padded = 0;
    for (cases run = random_cases(count); next_case(&run); tried++) {
        scene made;
        draw_scene(&run.random,
                   (int64_t)((double)least *
                             pow((double)most / (double)least, draw_fraction(&run.random))),
                   &made);
        result found = search_for_result(test_context(), &made.input, &made.options);
        expect_reference("the list", &found, &made.input, &made.options);
        response searched = new_response(&made.input, &made.options);
        for (int64_t item = 0; item < found.items; item++)
            check_item(&run.random, &made, &searched, &found, item);
        padded += made.options.blank == VXP_BLANK_AUTO && searched.blanks[0] == 0;
        if (on_cuda()) {
            result on_cpu = search_for_result(cpu_context(), &made.input, &made.options);
            expect_identical("the CPU against CUDA", &on_cpu, &found);
            release_result(&on_cpu);
        }
        release_response(&searched);
        release_result(&found);
        release_scene(&made);
    }
    if (tried >= 100)
        ck_assert_int_gt(padded, 3);
}

static void the_noise_is_that_of_the_reference(void)
{
    try_scenes(150, 10, 40000);
}

/* Some have more tiles than a sample holds. */
static void large_items_are_sampled(void)
{
    try_scenes(2, 700000, 1000000);
}

/* Its list is long enough for a GPU to sort it frame by frame. */
static void each_frame_of_a_movie_has_its_own_noise(void)
{
    for (cases run = random_cases(1); next_case(&run);) {
        scene made = {.input = new_array(VXP_U16, 3, (int64_t[]){700, 36, 48}),
                      .options = VXP_FIND_OPTIONS_INIT};
        made.options.batch = 1;
        made.options.noise = VXP_NOISE_LOCAL;
        made.options.snr = -1;
        for (int64_t item = 0; item < made.input.shape[0]; item++)
            draw_item(&run.random, &made, item);
        result found = search_for_result(test_context(), &made.input, &made.options);
        ck_assert_int_gt(found.count, 65536);
        expect_reference("the list", &found, &made.input, &made.options);
        release_result(&found);
        release_scene(&made);
    }
}

static void blocks_give_the_same_bits(void)
{
    for (cases run = random_cases(30); next_case(&run);) {
        scene made;
        draw_scene(&run.random,
                   draw_chance(&run.random, 10) ? 700000 : draw_between(&run.random, 5000, 120000),
                   &made);
        vxp_bytes candidates = collect_in_chunks(&run.random, &made.input, &made.options);
        vxp_peaks *peaks = NULL;
        if (EXPECT_OK(test_context(), vxp_blocks_select(test_context(), &made.input, &made.options,
                                                        &candidates, &peaks)))
            expect_as_at_once("in chunks", test_context(), peaks, &made.input, &made.options);
        vxp_bytes_release(&candidates);
        vxp_status status = VXP_ERROR_MEMORY;
        for (int64_t limit = 256 * KIB; status == VXP_ERROR_MEMORY && limit < KIB * MIB;
             limit *= 2) {
            source from = {.voxels = made.input, .mask = made.mask};
            status = (draw_chance(&run.random, 50) ? read_from : read_in_parallel)(&from, limit,
                                                                                   &made.options);
            if (status == VXP_OK && (from.went_back || from.fraction != 1))
                report_failure("progress does not rise to 1");
        }
        EXPECT_OK(test_context(), status);
        release_scene(&made);
    }
}

static void only_padding_takes_a_further_pass(void)
{
    source from = noise_source(VXP_U16, 1, 2000, 64);
    vxp_find_options options = top_ten();
    options.filter = VXP_FILTER_DOG;
    options.sigma = vxp_double3_all(1);
    options.snr = 2;
    for (int passes = 2; passes <= 3; passes++) {
        from.voxels_read = 0;
        EXPECT_OK(test_context(), read_from(&from, (on_cuda() ? 3 : 2) * MIB, &options));
        ck_assert_int_eq(from.voxels_read, passes * element_count(&from.voxels));

        const int64_t zeros[3] = {0};
        const vxp_block all = cut_block(&from.voxels, NULL, zeros, from.voxels.shape, zeros);
        vxp_bytes first = {0};
        int32_t is_settled = -1;
        ASSERT_OK(test_context(),
                  vxp_blocks_measure(test_context(), &from.voxels, &options, NULL, &all, &first));
        EXPECT_OK(test_context(), vxp_blocks_is_settled(test_context(), &from.voxels, &options,
                                                        &first, &is_settled));
        ck_assert_int_eq(is_settled, passes == 2);
        vxp_bytes_release(&first);
        for (int64_t i = 0; i < 64 * 100; i++)
            set_element(&from.voxels, i, 0);
    }
    free(from.voxels.data);
}

static void blank_is_a_value_of_the_type(void)
{
    static const struct {
        vxp_type type;
        double blank;
        uint64_t bits; /* 0 if it is refused */
    } each[] = {{VXP_U8, 255, 255},
                {VXP_U8, 256, 0},
                {VXP_U16, -1, 0},
                {VXP_I16, -32768, 0x8000},
                {VXP_I32, 0.5, 0},
                {VXP_I32, NAN, 0},
                {VXP_I64, 0x1p63, INT64_MAX},
                {VXP_U64, 0x1p64, UINT64_MAX},
                {VXP_F16, 1e9, 0},
                {VXP_F32, 1e-300, 0},
                {VXP_F32, 0.1, 0x3dcccccd},
                {VXP_F32, 0, 0x80000000},
                {VXP_F32, INFINITY, 0x7f800000}};
    for (int i = 0; i < COUNT_OF(each); i++) {
        begin_case();
        describe_case("%g in %s", each[i].blank, vxp_type_name(each[i].type));
        uint64_t room[2] = {0};
        const vxp_array input = vxp_array_1d(room, each[i].type, 2);
        set_element(&input, 0, each[i].bits);
        set_element(&input, 1, element_of_value(input.type, 3));
        vxp_find_options options = VXP_FIND_OPTIONS_INIT;
        options.threshold = -INFINITY;
        options.radius.x = 0;
        options.blank = VXP_BLANK_VALUE;
        options.blank_value = each[i].blank;
        vxp_peaks *peaks = NULL;
        const vxp_status status = vxp_find_peaks(test_context(), &input, &options, &peaks);
        if (each[i].bits == 0)
            EXPECT_ERROR(test_context(), status, VXP_ERROR_ARGUMENT, "blank|cannot hold");
        else if (vxp_peaks_count(peaks) != 1 || vxp_peaks_blank(peaks, 0) != each[i].blank)
            report_failure("the voxel is not left out as blank");
        vxp_peaks_destroy(peaks);
    }
}

const test noise_suite[] = {
    TEST(the_noise_is_that_of_the_reference, ON_ALL),
    TEST(large_items_are_sampled, ON_BACKENDS),
    TEST(each_frame_of_a_movie_has_its_own_noise, ON_CUDA),
    TEST(blocks_give_the_same_bits, ON_BACKENDS),
    TEST(only_padding_takes_a_further_pass, ON_BACKENDS),
    TEST(blank_is_a_value_of_the_type, ON_ALL),
    END_OF_SUITE,
};
