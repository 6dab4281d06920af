#include "model/filter_case.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "model/element.h"
#include "model/patterns.h"
#include "model/reference_filter.h"
#include "model/search_case.h"

#define THE_NAN 0x7fc00000
#define TOLERANCE 1e-5
#define WIDE_TOLERANCE 5e-5
#define WIDE_LOG_TOLERANCE 5e-4
#define WIDE_SUBNORMAL_ERROR 1e-39
#define SUBNORMAL_ERROR 0x1p-138 /* what float32 cannot resolve, however small the input */

vxp_filter_options filter_of(vxp_filter filter, vxp_double3 sigma)
{
    vxp_filter_options options = VXP_FILTER_OPTIONS_INIT;
    options.filter = filter;
    options.sigma = sigma;
    return options;
}

/* Taps of every reach up to and past those at which kernels change, and none at all. */
static void draw_axis(generator *random, double most, double *sigma, double *spacing)
{
    static const double special[] = {0, 0, 0.1, 0.125, 0.4, 2};
    static const double spacings[] = {1, 1, 0.35, 250};
    *spacing = DRAW_FROM(random, spacings);
    *sigma = draw_chance(random, 25) ? DRAW_FROM(random, special) : most * draw_fraction(random);
    *sigma *= *spacing;
}

filter_case draw_filter_case(generator *random, vxp_type type, int64_t most_voxels)
{
    static const double widest[] = {1.3, 2.1, 2.6, 2.99, 4.1, 7, 7, 30};
    filter_case drawn = {.options = VXP_FILTER_OPTIONS_INIT};
    vxp_filter_options *options = &drawn.options;
    options->filter = (vxp_filter)draw_between(random, VXP_FILTER_GAUSSIAN, VXP_FILTER_LOG);
    options->batch = draw_chance(random, 25);
    const double most = DRAW_FROM(random, widest);
    draw_axis(random, most, &options->sigma.z, &options->spacing.z);
    draw_axis(random, most, &options->sigma.y, &options->spacing.y);
    draw_axis(random, most, &options->sigma.x, &options->spacing.x);
    const int axes = (int)smaller(draw_between(random, 1, 4), 3) + options->batch;
    int64_t shape[4];
    draw_shape(random, draw_between(random, 1, most_voxels), axes, shape);
    drawn.input = new_array(type, axes, shape);
    describe_case("filter %d, sigma (%g,%g,%g) voxels, batch %d, %s ", (int)options->filter,
                  options->sigma.z / options->spacing.z, options->sigma.y / options->spacing.y,
                  options->sigma.x / options->spacing.x, (int)options->batch, vxp_type_name(type));
    describe_numbers(shape, axes);
    draw_voxels(random, &drawn.input, false);
    make_filterable(&drawn.input);
    return drawn;
}

vxp_array response_of(vxp_context *context, const filter_case *given)
{
    const vxp_array response = new_array(VXP_F32, given->input.axes, given->input.shape);
    EXPECT_OK(context, vxp_apply_filter(context, &given->input, &given->options, &response));
    return response;
}

static double largest_magnitude(const vxp_array *input)
{
    double largest = 0;
    for (int64_t i = 0; i < element_count(input); i++) {
        const float rounded = (float)get_value(input, i);
        largest = isfinite(rounded) ? fmax(largest, fabsf(rounded)) : largest;
    }
    return largest;
}

static double allowed_error(const filter_case *given)
{
    const vxp_filter_options *options = &given->options;
    const vxp_int3 sides = last_sides(&given->input, given->input.axes - options->batch);
    const double largest = largest_magnitude(&given->input);
    if (!is_wide_axis(options->sigma.z / options->spacing.z, sides.z) &&
        !is_wide_axis(options->sigma.y / options->spacing.y, sides.y) &&
        !is_wide_axis(options->sigma.x / options->spacing.x, sides.x))
        return TOLERANCE * largest + SUBNORMAL_ERROR;
    return (options->filter == VXP_FILTER_LOG ? WIDE_LOG_TOLERANCE : WIDE_TOLERANCE) * largest +
           WIDE_SUBNORMAL_ERROR;
}

bool expect_accurate(const filter_case *given, const vxp_array *response)
{
    const vxp_array reference = reference_filter(&given->input, &given->options);
    const double allowed = allowed_error(given);
    bool right = true;
    for (int64_t i = 0; right && i < element_count(response); i++) {
        const double found = ((const float *)response->data)[i];
        const double expected = ((const double *)reference.data)[i];
        right = isnan(expected) ? get_element(response, i) == THE_NAN
                                : fabs(found - fmax(-FLT_MAX, fmin(expected, FLT_MAX))) <= allowed;
        if (!right)
            report_failure("the response at %" PRId64 " is %.9g, not %.9g within %g", i, found,
                           expected, allowed);
    }
    free(reference.data);
    return right;
}

bool expect_same_floats(const char *what, const float *found, const float *expected, int64_t count)
{
    const vxp_array a = vxp_array_1d(found, VXP_F32, count);
    const vxp_array b = vxp_array_1d(expected, VXP_F32, count);
    for (int64_t i = 0; i < count; i++)
        if (get_element(&a, i) != get_element(&b, i))
            return report_failure("%s: the response at %" PRId64 " is %a, not %a", what, i,
                                  found[i], expected[i]);
    return true;
}
