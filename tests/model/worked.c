#include "model/worked.h"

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

vxp_array new_flags(const char *text)
{
    const grid source = parse_grid(text);
    const vxp_array flags = new_array(VXP_U8, source.axes, source.shape);
    ck_assert(fill_from(&source, &flags));
    return flags;
}

typedef struct answer {
    grid numbers;
    bool are_positions; /* or indices */
    double threshold;
} answer;

static bool has_indices(const vxp_array *input, const result *found, const answer *right)
{
    const int64_t item_voxels = element_count(input) / found->items;
    bool same =
        found->count == right->numbers.count && same_value(found->thresholds[0], right->threshold);
    for (int i = 0; same && i < found->count; i++) {
        const int64_t index = (int64_t)right->numbers.values[i];
        same = found->peaks[i].item * item_voxels + found->peaks[i].index == index &&
               same_value(found->peaks[i].value, (double)get_value(input, index));
    }
    return same;
}

static bool has_positions(int axes, const result *found, const grid *right)
{
    bool same = found->count * axes == right->count;
    for (int i = 0; same && i < right->count; i++) {
        const vxp_double3 at = found->peaks[i / axes].position;
        const double coordinates[] = {at.z, at.y, at.x};
        same = fabsl(coordinates[3 - axes + i % axes] - right->values[i]) < 1e-12;
    }
    return same;
}

static void check_reference(const vxp_array *input, const vxp_find_options *options,
                            const answer *right)
{
    result found = reference_find(input, options);
    if (!(right->are_positions ? has_positions(input->axes, &found, &right->numbers)
                               : has_indices(input, &found, right)))
        report_failure("the reference does not give the worked result");
    release_result(&found);
}

static void expect_answer(const char *voxels, const vxp_find_options *options, const answer *right)
{
    const grid source = parse_grid(voxels);
    int tried = 0;
    for (vxp_type type = VXP_U8; type <= VXP_F64; type++) {
        const vxp_array input = new_array(type, source.axes, source.shape);
        if (fill_from(&source, &input)) {
            begin_case();
            describe_case("%s as %s", voxels, vxp_type_name(type));
            check_reference(&input, options, right);
            try_search(test_context(), &input, VXP_MEMORY_HOST, options);
            tried++;
        }
        free(input.data);
    }
    ck_assert_int_gt(tried, 0);
}

void expect_peaks(const char *voxels, vxp_find_options options, const char *indices,
                  double threshold)
{
    expect_answer(voxels, &options, &(answer){parse_grid(indices), false, threshold});
}

void expect_positions(const char *voxels, vxp_find_options options, const char *positions)
{
    expect_answer(voxels, &options, &(answer){parse_grid(positions), true, 0});
}
