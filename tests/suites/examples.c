/* Small searches worked out on paper, one rule at a time. They hold the reference to the rules too.
 * Each runs in every type that has all of its values. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/reference.h"
#include "model/trial.h"

#define MOST_VALUES 32

typedef struct grid {
    exact values[MOST_VALUES];
    int count;
    int axes;
    int64_t shape[3];
} grid;

/* Numbers in C order, with '/' between rows and '|' between planes. */
static grid parse_grid(const char *text)
{
    grid parsed = {.axes = strchr(text, '|') ? 3 : strchr(text, '/') ? 2 : 1};
    int64_t planes = 1;
    int64_t rows = 1;
    for (char *end = NULL; *text != '\0'; text = end + strspn(end, " /|")) {
        ck_assert_int_lt(parsed.count, MOST_VALUES);
        parsed.values[parsed.count++] = strtold(text, &end);
        const char next = end[strspn(end, " ")];
        planes += next == '|';
        rows += next == '|' || next == '/';
    }
    const int64_t shape[] = {planes, rows / planes, parsed.count / rows};
    memcpy(parsed.shape, shape + 3 - parsed.axes, (size_t)parsed.axes * sizeof *shape);
    return parsed;
}

static bool same_value(exact a, exact b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* Returns whether the array's type holds every value. */
static bool fill_from(const grid *source, const vxp_array *array)
{
    bool fits = true;
    for (int i = 0; i < source->count; i++) {
        set_element(array, i, element_of_value(array->type, source->values[i]));
        fits &= same_value(get_value(array, i), source->values[i]);
    }
    return fits;
}

static void check_reference(const vxp_array *input, const vxp_find_options *options,
                            const grid *places, double threshold)
{
    result found = reference_find(input, options);
    const int64_t item_voxels = element_count(input) / found.items;
    bool same = found.count == places->count && same_value(found.thresholds[0], threshold);
    for (int i = 0; same && i < places->count; i++) {
        const int64_t index = (int64_t)places->values[i];
        same = found.peaks[i].item * item_voxels + found.peaks[i].index == index &&
               same_value(found.peaks[i].value, (double)get_value(input, index));
    }
    if (!same)
        report_failure("the reference does not give the worked result");
    release_result(&found);
}

/* `indices` are the peaks' places in the whole input, in order; `threshold` is the first item's. */
static void expect(const char *voxels, vxp_find_options options, const char *indices,
                   double threshold)
{
    const grid source = parse_grid(voxels);
    const grid places = parse_grid(indices);
    int tried = 0;
    for (vxp_type type = VXP_U8; type <= VXP_F64; type++) {
        const vxp_array input = new_array(type, source.axes, source.shape);
        if (fill_from(&source, &input)) {
            begin_case();
            describe_case("%s as %s", voxels, vxp_type_name(type));
            check_reference(&input, &options, &places, threshold);
            try_search(test_context(), &input, VXP_MEMORY_HOST, &options);
            tried++;
        }
        free(input.data);
    }
    ck_assert_int_gt(tried, 0);
}

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;

static vxp_find_options with_threshold(double threshold)
{
    vxp_find_options options = defaults;
    options.threshold = threshold;
    return options;
}

static vxp_find_options with_radius(int64_t z, int64_t y, int64_t x)
{
    vxp_find_options options = defaults;
    options.radius = vxp_int3_of(z, y, x);
    return options;
}

static void default_threshold(void)
{
    expect("2 2 2 2 2 / 2 2 2 6 2 / 2 2 2 2 2", defaults, "8", 2);
    expect("4 4 / 4 4", defaults, "", 4);
    expect("-7 -7 -3", defaults, "2", -7);
    expect("nan nan", defaults, "", NAN);
}

static void given_threshold(void)
{
    expect("1 3 1 4 1", with_threshold(3), "3", 3);
    expect("1 3 1 4 1", with_threshold(2.5), "3 1", 2.5);
    expect("0 0 / 0 0", with_threshold(-1), "3", -1);
    expect("-inf 2 -inf -inf -inf", with_threshold(-INFINITY), "1", -INFINITY);
    expect("0 inf 0", with_threshold(INFINITY), "", INFINITY);
}

static void exact_comparison(void)
{
    /* The float nearest to 0.1 lies above the double nearest to it. */
    expect("0 0x1.99999ap-4 0", with_threshold(0.1), "1", 0.1);
    /* As doubles, these are all 2^53 and all 2^64. */
    expect("9007199254740993 9007199254740992", with_threshold(0x1p53), "0", 0x1p53);
    expect("18446744073709551615 18446744073709551614", defaults, "0", 0x1p64);
    expect("18446744073709551615 0", with_threshold(0x1p64), "", 0x1p64);
    expect("0 0x1p-149 0", defaults, "1", 0);
}

static void special_values(void)
{
    expect("1 3 nan 4 nan nan 2", defaults, "3 1 6", 1);
    expect("-inf 5 2 inf 2", defaults, "3 1", -INFINITY);
    expect("-2 -0 0 -2 0 -0 -2", defaults, "2 5", -2);
}

static void ties(void)
{
    vxp_find_options options = defaults;
    expect("1 7 7 7 1 4 1", options, "3 5", 1);
    expect("1 8 6 6 6 1", options, "1 4", 1);
    expect("1 1 1 / 1 1 5 / 1 5 1", options, "7", 1);
    options.ties = VXP_TIES_ALL;
    expect("1 7 7 7 1 4 1", options, "1 2 3 5", 1);
    options.ties = VXP_TIES_NONE;
    expect("1 7 7 7 1 4 1", options, "5", 1);
}

static void windows(void)
{
    expect("4 1 5 1 6 1 1", with_radius(0, 0, 2), "4", 1);
    expect("1 2 3", with_radius(0, 0, 0), "2 1", 1);
    expect("2 7 3 4 6", with_radius(0, 0, INT64_MAX), "1", 2);
    expect("1 4 1 / 1 8 1", with_radius(0, 0, 1), "4 1", 1);
    expect("1 1 3 / 4 1 1", defaults, "3 2", 1);
    expect("5 1 / 1 1 | 1 1 / 1 6", defaults, "7", 1);
    expect("5 1 / 1 1 | 1 1 / 1 6", with_radius(0, 1, 1), "7 0", 1);
    /* The radius of an axis that the array lacks is not even looked at. */
    expect("1 3 1", with_radius(-1, -1, 1), "1", 1);
}

static void orders(void)
{
    vxp_find_options options = defaults;
    expect("3 1 8 1 3 1 5", options, "2 6 0 4", 1);
    options.order = VXP_ORDER_INDEX;
    expect("3 1 8 1 3 1 5", options, "0 2 4 6", 1);
}

static void minima(void)
{
    vxp_find_options options = defaults;
    options.minima = 1;
    expect("8 4 8 3 3 8 8", options, "4 1", 8);
    options.threshold = 4;
    expect("8 4 8 3 3 8 8", options, "4", 4);
}

static void masks(void)
{
    const vxp_array mask = vxp_array_1d((const uint8_t[]){0, 1, 255, 0, 1}, VXP_U8, 5);
    vxp_find_options options = defaults;
    options.mask = &mask;
    expect("90 6 3 1 4", options, "1 4", 3);
    expect("0 -4 -6 0 -6", options, "1", -6);
}

static void batches(void)
{
    const vxp_array shared_mask = vxp_array_1d((const uint8_t[]){1, 1, 0}, VXP_U8, 3);
    vxp_find_options options = defaults;
    options.batch = 1;
    expect("2 1 3 / 7 7 7 / 9 4 5", options, "2 0 6 8", 1);
    options.mask = &shared_mask;
    expect("2 3 9 / 5 4 9", options, "1 3", 2);
}

const test examples_suite[] = {
    TEST(default_threshold, ON_ALL),
    TEST(given_threshold, ON_ALL),
    TEST(exact_comparison, ON_ALL),
    TEST(special_values, ON_ALL),
    TEST(ties, ON_ALL),
    TEST(windows, ON_ALL),
    TEST(orders, ON_ALL),
    TEST(minima, ON_ALL),
    TEST(masks, ON_ALL),
    TEST(batches, ON_ALL),
    END_OF_SUITE,
};
