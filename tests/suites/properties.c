/* What must hold between two searches, whatever the options. These compare the library with itself,
 * and so to the last bit. */
#include <math.h>

#include "model/element.h"
#include "model/search_case.h"

static const recipe small = {.least_voxels = 1, .most_voxels = 30000, .intricate = true};

static result search_packed(const search_case *drawn)
{
    return search_for_result(test_context(), &drawn->input, &drawn->options);
}

static void expect_and_release(const char *what, result found, const result *expected)
{
    expect_identical(what, &found, expected);
    release_result(&found);
}

static void threads_and_instruction_sets_do_not_matter(void)
{
    static const int thread_counts[] = {1, 2, 7};
    const recipe large = {.least_voxels = 5000, .most_voxels = 500000, .intricate = true};
    vxp_context *context = test_context();
    set_variable("VOXPEAK_CPU_ISA", "portable");
    vxp_context *plainest = cpu_context();
    ASSERT_OK(plainest, vxp_context_set_threads(plainest, 1));
    for (cases run = random_cases(30); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &large, &drawn);
        result expected = search_for_result(plainest, &drawn.input, &drawn.options);
        for (int i = 0; i < COUNT_OF(thread_counts); i++) {
            describe_case("; threads %d", thread_counts[i]);
            ASSERT_OK(context, vxp_context_set_threads(context, thread_counts[i]));
            expect_and_release("against one portable thread", search_packed(&drawn), &expected);
        }
        release_result(&expected);
        release_search_case(&drawn);
    }
}

static void strides_do_not_matter(void)
{
    for (cases run = random_cases(200); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &small, &drawn);
        result packed = search_packed(&drawn);
        expect_and_release(
            "against packed arrays",
            search_for_result(test_context(), &drawn.placed_input.view, &drawn.placed_options),
            &packed);
        release_result(&packed);
        release_search_case(&drawn);
    }
}

static vxp_array item_of(const vxp_array *batch, int64_t item)
{
    return vxp_array_nd((const char *)batch->data + item * batch->strides[0], batch->type,
                        batch->axes - 1, batch->shape + 1);
}

static void append_item(const search_case *drawn, int64_t item, result *all)
{
    const vxp_array input = item_of(&drawn->input, item);
    const bool own_mask = drawn->mask.axes == drawn->input.axes;
    const vxp_array mask = own_mask ? item_of(&drawn->mask, item) : drawn->mask;
    vxp_find_options options = drawn->options;
    options.batch = 0;
    options.mask = options.mask != NULL ? &mask : NULL;
    result one = search_for_result(test_context(), &input, &options);
    for (int64_t i = 0; i < one.count; i++) {
        one.peaks[i].item = item;
        all->peaks[all->count++] = one.peaks[i];
    }
    all->thresholds[item] = one.thresholds[0];
    all->medians[item] = one.medians[0];
    all->noises[item] = one.noises[0];
    all->lowest_noises[item] = one.lowest_noises[0];
    all->highest_noises[item] = one.highest_noises[0];
    all->blanks[item] = one.blanks[0];
    all->found += one.found;
    for (int step = 0; step < COUNT_OF(one.dropped); step++)
        all->dropped[step] += one.dropped[step];
    release_result(&one);
}

static void batch_equals_its_items(void)
{
    recipe batches = small;
    batches.batch = true;
    for (cases run = random_cases(200); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &batches, &drawn);
        result joined = new_result(drawn.input.shape[0], element_count(&drawn.input));
        for (int64_t item = 0; item < joined.items; item++)
            append_item(&drawn, item, &joined);
        expect_and_release("against its items", search_packed(&drawn), &joined);
        release_result(&joined);
        release_search_case(&drawn);
    }
}

/* The lowest integer of a type, which has no negative, becomes the highest. */
static void negate(search_case *drawn)
{
    const vxp_array *input = &drawn->input;
    const uint64_t sign = UINT64_C(1) << (8 * vxp_type_size(input->type) - 1);
    for (int64_t i = 0; i < element_count(input); i++) {
        const uint64_t bits = get_element(input, i);
        set_element(input, i, is_float_type(input->type) ? bits ^ sign : 0 - bits - (bits == sign));
    }
    drawn->options.minima = !drawn->options.minima;
    if (drawn->options.threshold != VXP_UNSET)
        drawn->options.threshold = -drawn->options.threshold;
    if (!is_float_type(input->type) && drawn->options.blank_value == -(double)sign)
        drawn->options.blank = VXP_BLANK_NONE;
    drawn->options.blank_value = -drawn->options.blank_value;
}

/* Every zero comes out positive, since a filter's x - x is positive for either sign of x. */
static result search_and_scale(const search_case *drawn, double sign)
{
    const result found = search_packed(drawn);
    for (int64_t i = 0; i < found.count; i++)
        found.peaks[i].value = sign * found.peaks[i].value + 0.0;
    for (int64_t item = 0; item < found.items; item++) {
        found.thresholds[item] *= sign;
        found.medians[item] *= sign;
        found.blanks[item] = isnan(found.blanks[item]) ? NAN : 1; /* its sign differs */
    }
    return found;
}

static void minima_are_maxima_of_the_negative(void)
{
    static const vxp_type types[] = {VXP_I8,  VXP_I16,  VXP_I32, VXP_I64,
                                     VXP_F16, VXP_BF16, VXP_F32, VXP_F64};
    for (cases run = random_cases(300); next_case(&run);) {
        recipe wanted = small;
        wanted.type = DRAW_FROM(&run.random, types);
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        negate(&drawn);
        result of_negative = search_and_scale(&drawn, -1);
        negate(&drawn);
        result found = search_and_scale(&drawn, 1);
        expect_same_account("against the negative", &found, &of_negative);
        release_result(&found);
        release_result(&of_negative);
        release_search_case(&drawn);
    }
}

const test properties_suite[] = {
    TEST(threads_and_instruction_sets_do_not_matter, ON_ALL),
    TEST(strides_do_not_matter, ON_ALL),
    TEST(batch_equals_its_items, ON_ALL),
    TEST(minima_are_maxima_of_the_negative, ON_ALL),
    END_OF_SUITE,
};
