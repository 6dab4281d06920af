/* Filtered searches on the CPU that store only a part of the response at a time. A low memory limit
 * brings those about on small arrays, and must change nothing. */
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/trial.h"

#define ON_FAST_CPU (ON_AVX2 | ON_NEON)

static void expect_same_within(int64_t limit, const vxp_array *input,
                               const vxp_find_options *options)
{
    vxp_context *context = test_context();
    ASSERT_OK(context, vxp_context_set_memory_limit(context, 0));
    vxp_peaks *peaks = NULL;
    const vxp_status status = vxp_find_peaks(context, input, options, &peaks);
    ASSERT_OK(context, vxp_context_set_memory_limit(context, limit));
    if (status != VXP_OK) {
        EXPECT_ERROR(context, vxp_find_peaks(context, input, options, &peaks), status, "");
        return;
    }
    result expected = read_result(context, peaks);
    ASSERT_OK(context, vxp_find_peaks_into(context, input, options, peaks));
    result found = read_result(context, peaks);
    expect_identical("in parts", &found, &expected);
    release_result(&found);
    release_result(&expected);
    vxp_peaks_destroy(peaks);
}

static void add_filter(generator *random, vxp_find_options *options)
{
    if (options->filter != VXP_FILTER_NONE)
        return;
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG);
    options->sigma = vxp_double3_all(0.7);
    options->spacing = vxp_double3_all(1);
    describe_case("and then the filter %d", options->filter);
}

static void groups_of_items_give_the_batch_s_list(void)
{
    for (cases run = random_cases(150); next_case(&run);) {
        generator *random = &run.random;
        const recipe wanted = {.axes = 3,
                               .shape = {draw_between(random, 2, 40), draw_between(random, 1, 20),
                                         draw_between(random, 1, 40)},
                               .batch = true,
                               .with_maps = draw_chance(random, 50),
                               .intricate = true,
                               .adjust = add_filter};
        search_case drawn;
        draw_search_case(random, &wanted, &drawn);
        const int64_t item_bytes = 4 * wanted.shape[1] * wanted.shape[2];
        ASSERT_OK(test_context(),
                  vxp_context_set_threads(test_context(), (int)draw_between(random, 1, 3)));
        expect_same_within(item_bytes * draw_between(random, 1, 16), &drawn.placed_input.view,
                           &drawn.placed_options);
        release_search_case(&drawn);
    }
}

/* Noise that grows along x, and bright cubes of 2 voxels a side, whose tops a filter leaves flat.
 */
static vxp_array new_scene(vxp_type type, vxp_int3 shape)
{
    const vxp_array image = new_array(type, 3, (const int64_t[]){shape.z, shape.y, shape.x});
    int64_t i = 0;
    for (int64_t z = 0; z < shape.z; z++)
        for (int64_t y = 0; y < shape.y; y++)
            for (int64_t x = 0; x < shape.x; x++, i++) {
                const uint64_t cell = scramble((z / 2 * shape.y + y / 2) * shape.x + x / 2);
                const bool is_quiet = y % 500 > 470 && x % 500 > 470;
                const uint64_t noise =
                    is_quiet ? 0 : scramble(~i) % (uint64_t)(20 + 8 * x / shape.x);
                const uint16_t value = (uint16_t)(200 + noise + (cell % 1500 == 0 ? 2000 : 0));
                if (type == VXP_U16)
                    ((uint16_t *)image.data)[i] = value;
                else
                    ((float *)image.data)[i] = value;
            }
    return image;
}

static vxp_find_options with_filter(vxp_filter filter, vxp_double3 sigma, double threshold)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = filter;
    options.sigma = sigma;
    options.threshold = threshold;
    options.refine = VXP_REFINE_PARABOLA;
    return options;
}

static void blocks_give_the_whole_s_list(void)
{
    static const vxp_double3 sigmas[] = {{1, 1.5, 1.2}, {3, 3, 3}, {0, 5, 1}, {1, 0.8, 4.7}};
    const vxp_int3 shape = {19, 451, 333};
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 2));
    for (int kind = 0; kind < 2; kind++) {
        const vxp_array image = new_scene(kind == 0 ? VXP_U16 : VXP_F32, shape);
        for (int64_t i = 0; kind == 1 && i < 20; i++)
            ((float *)image.data)[i * 4999] = NAN;
        for (int i = 0; i < COUNT_OF(sigmas); i++) {
            begin_case();
            describe_case("kind %d, sigma number %d", kind, i);
            vxp_find_options options =
                with_filter(i % 2 == 0 ? VXP_FILTER_LOG : VXP_FILTER_DOG, sigmas[i], 15);
            options.radius = vxp_int3_all(1 + i % 3);
            options.min_distance = i == 1 ? 20 : 0;
            options.refine = i == 0 ? VXP_REFINE_GAUSSIAN : options.refine;
            expect_same_within(4 * MIB, &image, &options);
        }
        free(image.data);
    }
}

static void the_noise_is_the_whole_s(void)
{
    const vxp_int3 shape = {1, 2500, 2300};
    const vxp_array image = new_scene(VXP_U16, shape);
    const vxp_array mask = new_array(VXP_U8, 3, image.shape);
    for (int64_t i = 0; i < element_count(&mask); i++)
        ((uint8_t *)mask.data)[i] = i % shape.x < 1900;
    vxp_find_options options = with_filter(VXP_FILTER_DOG, vxp_double3_all(1), VXP_UNSET);
    options.snr = 5;
    ASSERT_OK(test_context(), vxp_context_set_threads(test_context(), 2));
    expect_same_within(4 * MIB, &image, &options);
    options.mask = &mask;
    options.filter = VXP_FILTER_GAUSSIAN;
    expect_same_within(4 * MIB, &image, &options);
    options.mask = NULL;
    options.filter = VXP_FILTER_LOG;
    for (int64_t i = 0; i < 300 * shape.x; i++)
        ((uint16_t *)image.data)[i] = 0;
    expect_same_within(32 * MIB, &image, &options);
    free(image.data);
    free(mask.data);
}

static void a_whole_response_is_never_held(void)
{
    if (HAS_ADDRESS_SANITIZER)
        skip_test("the sanitizer holds memory of its own");
    const vxp_array image = new_scene(VXP_U16, vxp_int3_of(1, 4000, 2500));
    vxp_array batch = vxp_array_3d(image.data, VXP_U16, 40, 100, 2500);
    vxp_context *context = test_context();
    ASSERT_OK(context, vxp_context_set_threads(context, 1));
    ASSERT_OK(context, vxp_context_set_memory_limit(context, 5 * MIB));
    for (int turn = 0; turn < 3; turn++) {
        vxp_find_options options = with_filter(VXP_FILTER_DOG, vxp_double3_all(turn == 1 ? 4 : 1),
                                               turn == 1 ? 10 : VXP_UNSET);
        options.snr = turn == 1 ? VXP_UNSET : 6;
        options.batch = turn == 2;
        const int64_t before = memory_in_use().resident;
        vxp_peaks *peaks = NULL;
        ASSERT_OK(context, vxp_find_peaks(context, turn == 2 ? &batch : &image, &options, &peaks));
        ck_assert_int_gt(vxp_peaks_count(peaks), 1000);
        /* The response would take 38 MiB. */
        ck_assert_int_lt(memory_in_use().resident - before, 12 * MIB);
        vxp_peaks_destroy(peaks);
        vxp_context_trim(context);
    }
    free(image.data);
}

const test unstored_suite[] = {
    TEST(groups_of_items_give_the_batch_s_list, ON_FAST_CPU),
    TEST(blocks_give_the_whole_s_list, ON_FAST_CPU),
    TEST(the_noise_is_the_whole_s, ON_FAST_CPU),
    TEST(a_whole_response_is_never_held, ON_FAST_CPU),
    END_OF_SUITE,
};
