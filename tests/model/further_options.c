#include "model/further_options.h"

#include <inttypes.h>
#include <math.h>

#include "model/element.h"
#include "model/steps/steps.h"

static vxp_double3 draw_per_axis(generator *random, const double *choices, int count)
{
    vxp_double3 drawn = vxp_double3_all(choices[draw_between(random, 0, count - 1)]);
    if (draw_chance(random, 50))
        drawn.z = choices[draw_between(random, 0, count - 1)];
    if (draw_chance(random, 30))
        drawn.y = choices[draw_between(random, 0, count - 1)];
    return drawn;
}

void draw_filter(generator *random, vxp_find_options *options)
{
    static const double spacings[] = {1, 1, 0.3, 0.65, 2, 2.5};
    static const double sigmas[] = {0, 0.4, 0.7, 1, 1, 2};
    if (draw_chance(random, 40))
        options->spacing = draw_per_axis(random, spacings, COUNT_OF(spacings));
    if (draw_chance(random, 20)) {
        options->filter = (vxp_filter)draw_between(random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG);
        options->sigma = draw_per_axis(random, sigmas, COUNT_OF(sigmas));
    }
}

static void draw_statistics(generator *random, vxp_find_options *options)
{
    static const double shares[] = {0, 0.01, 0.1, 0.3, 0.5, 0.5, 0.9, 1, -0.5, 2, -INFINITY};
    static const double snrs[] = {0, 0, 0.3, 0.5, 1, 1, 2, 5, -1, -INFINITY, INFINITY};
    if (draw_chance(random, 25))
        options->relative = DRAW_FROM(random, shares);
    if (draw_chance(random, 30))
        options->snr = DRAW_FROM(random, snrs);
    if ((options->relative != VXP_UNSET || options->snr != VXP_UNSET) && draw_chance(random, 50))
        options->threshold = VXP_UNSET;
}

static void draw_noise_and_blank(generator *random, const vxp_array *input,
                                 vxp_find_options *options)
{
    options->noise = (vxp_noise)draw_between(random, VXP_NOISE_AUTO, VXP_NOISE_GLOBAL);
    options->blank = draw_chance(random, 20) ? VXP_BLANK_NONE : VXP_BLANK_AUTO;
    if (element_count(input) == 0 || !draw_chance(random, 20))
        return;
    const exact value = get_value(input, draw_between(random, 0, element_count(input) - 1));
    if ((double)value == value) {
        options->blank = VXP_BLANK_VALUE;
        options->blank_value = (double)value;
    }
}

typedef enum form {
    BALL,
    RING,
    CROSS,
    HALF,
    NEARLY_FULL,
    SCATTERED,
    SPARSE,
    FULL
} form;

static bool draw_member(generator *random, form kind, vxp_int3 radius, vxp_int3 at)
{
    const vxp_int3 off = {at.z - radius.z, at.y - radius.y, at.x - radius.x};
    const double out = pow((double)off.z / ((double)radius.z + 0.3), 2) +
                       pow((double)off.y / ((double)radius.y + 0.3), 2) +
                       pow((double)off.x / ((double)radius.x + 0.3), 2);
    const int64_t luck = draw_between(random, 0, 99);
    const bool members[] = {[BALL] = out <= 1,
                            [RING] = out <= 1 && out > 0.5,
                            [CROSS] = (off.z != 0) + (off.y != 0) + (off.x != 0) <= 1,
                            [HALF] = off.z + off.y + off.x <= 0,
                            [NEARLY_FULL] = luck < 95,
                            [SCATTERED] = luck < 50,
                            [SPARSE] = luck < 8,
                            [FULL] = true};
    return members[kind];
}

/* As large as the reference can afford at every voxel of the input. */
static vxp_array draw_blank_footprint(generator *random, int axes, int64_t voxels)
{
    static const int64_t sides[] = {1, 3, 3, 3, 5, 5, 7, 11, 25};
    const double most = fmax(fmin(REFERENCE_BUDGET / 4 / (double)(voxels + 1), 3000), 9);
    int64_t shape[3] = {1, 1, 1};
    for (int axis = 0; axis < axes; axis++)
        shape[axis] = DRAW_FROM(random, sides);
    while ((double)(shape[0] * shape[1] * shape[2]) > most) {
        int64_t *side = &shape[draw_between(random, 0, axes - 1)];
        *side = larger(*side - 2, 1);
    }
    return new_array(draw_chance(random, 80) ? VXP_U8 : VXP_I8, axes, shape);
}

static void draw_footprint(generator *random, int axes, search_case *drawn)
{
    static const uint8_t truths[] = {1, 1, 2, 128, 255};
    vxp_array *footprint = &drawn->footprint;
    *footprint = draw_blank_footprint(random, axes, element_count(&drawn->input));
    const vxp_int3 sides = last_sides(footprint, axes);
    const vxp_int3 radius = {sides.z / 2, sides.y / 2, sides.x / 2};
    const form kind = (form)draw_between(random, BALL, FULL);
    for (int64_t i = 0; i < element_count(footprint); i++)
        if (draw_member(random, kind, radius, voxel_at(sides, i)))
            set_element(footprint, i, DRAW_FROM(random, truths));
    if (draw_chance(random, 30))
        set_element(footprint, index_at(sides, radius), 0);
    describe_case("; footprint of form %d ", kind);
    describe_numbers(footprint->shape, axes);
    drawn->placed_footprint =
        place("footprint", footprint, draw_layout(random, footprint, AS_INPUT));
    drawn->options.footprint = footprint;
}

static void draw_selection(generator *random, vxp_find_options *options)
{
    static const int64_t borders[] = {0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 7, INT64_MAX};
    static const double distances[] = {0.5, 1, 1.5, 2, 2, 3, 3.9, 5, 11, 40, INFINITY};
    static const double norms[] = {1, 2, 2, 2, 1.5, 3, INFINITY};
    static const int64_t tops[] = {0, 1, 1, 2, 3, 5, 10, 10, 100, 1000, 5000};
    if (draw_chance(random, 30)) {
        options->border.z = DRAW_FROM(random, borders);
        options->border.y = DRAW_FROM(random, borders);
        options->border.x = DRAW_FROM(random, borders);
    }
    if (draw_chance(random, 30)) {
        options->min_distance = DRAW_FROM(random, distances);
        options->norm = DRAW_FROM(random, norms);
    }
    if (draw_chance(random, 30))
        options->top = DRAW_FROM(random, tops);
}

static bool has_window(int axes, const vxp_find_options *options)
{
    image item = {.options = options, .axes = axes};
    measure_window(&item);
    return item.extends.z || item.extends.y || item.extends.x;
}

vxp_ties draw_merging_ties(generator *random)
{
    return draw_chance(random, 30) ? VXP_TIES_CENTER : VXP_TIES_MERGE;
}

void draw_prominence(generator *random, vxp_find_options *options)
{
    static const double least[] = {0, 0, 0, 0, 1e-300, 0.1, 1, 1, 2, 10, 1000, 1e15, INFINITY};
    options->prominence = DRAW_FROM(random, least);
    if (draw_chance(random, 50))
        options->threshold = options->relative = options->snr = VXP_UNSET;
}

void draw_further_options(generator *random, const recipe *wanted, search_case *drawn)
{
    vxp_find_options *options = &drawn->options;
    const int axes = drawn->input.axes - options->batch;
    draw_statistics(random, options);
    draw_noise_and_blank(random, &drawn->input, options);
    if (draw_chance(random, 35))
        draw_footprint(random, axes, drawn);
    if (draw_chance(random, 45))
        options->ties = draw_merging_ties(random);
    draw_selection(random, options);
    options->refine = (vxp_refine)draw_between(random, VXP_REFINE_NONE, VXP_REFINE_CENTROID);
    if (wanted->adjust != NULL)
        wanted->adjust(random, options);
    if (options->refine == VXP_REFINE_CENTROID && !has_window(axes, options))
        options->refine = VXP_REFINE_PARABOLA;
}

void describe_further_options(const vxp_find_options *options)
{
    static const char *const filters[] = {"", "gaussian", "dog", "log"};
    static const char *const refinements[] = {"", ", parabola", ", centroid"};
    const vxp_double3 spacing = options->spacing;
    const vxp_int3 border = options->border;
    if (options->filter != VXP_FILTER_NONE)
        describe_case(", %s (%g,%g,%g)", filters[options->filter], options->sigma.z,
                      options->sigma.y, options->sigma.x);
    if (spacing.z != 1 || spacing.y != 1 || spacing.x != 1)
        describe_case(", spacing (%g,%g,%g)", spacing.z, spacing.y, spacing.x);
    if (options->relative != VXP_UNSET)
        describe_case(", relative %g", options->relative);
    if (options->snr != VXP_UNSET)
        describe_case(", snr %g with noise %d and blank %d", options->snr, options->noise,
                      options->blank);
    if (options->blank == VXP_BLANK_VALUE)
        describe_case(", blank %.17g", options->blank_value);
    if (border.z != 0 || border.y != 0 || border.x != 0)
        describe_case(", border (%" PRId64 ",%" PRId64 ",%" PRId64 ")", border.z, border.y,
                      border.x);
    if (options->prominence != VXP_UNSET)
        describe_case(", prominence %g", options->prominence);
    if (options->min_distance > 0)
        describe_case(", min_distance %g in norm %g", options->min_distance, options->norm);
    if (options->top != INT64_MAX)
        describe_case(", top %" PRId64, options->top);
    describe_case("%s", refinements[options->refine]);
}
