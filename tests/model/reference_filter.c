#include "model/reference_filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "model/element.h"

#define NO_AXIS (-1)

/* A batch of items. Axes are numbered from x. */
typedef struct stack {
    int64_t count;
    int64_t lengths[3];
    double sigma[3];
} stack;

bool is_wide_axis(double sigma, int64_t length)
{
    return sigma >= 3 && length > 16;
}

static int64_t reflect(int64_t at, int64_t length)
{
    at = (at % (2 * length) + 2 * length) % (2 * length);
    return at < length ? at : 2 * length - 1 - at;
}

/* The Gaussian's taps from -reach to reach, or those of its second derivative times sigma^2. */
static double *new_taps(double sigma, int64_t reach, bool derivative)
{
    double *taps = allocate(2 * reach + 1, sizeof *taps);
    double total = 0;
    double variance = 0;
    for (int64_t i = -reach; i <= reach; i++) {
        taps[reach + i] = i == 0 ? 1 : exp(-0.5 * pow((double)i / sigma, 2));
        total += taps[reach + i];
    }
    for (int64_t i = -reach; i <= reach; i++) {
        taps[reach + i] /= total;
        variance += (double)(i * i) * taps[reach + i];
    }
    for (int64_t i = -reach; derivative && i <= reach; i++)
        taps[reach + i] *= reach == 0 ? 0 : ((double)(i * i) - variance) / (sigma * sigma);
    return taps;
}

static void filter_axis(double *values, int64_t count, int64_t length, int64_t stride, double sigma,
                        bool is_wide, bool derivative)
{
    /* On a wide axis, the Gaussian is not cut off. */
    const int64_t reach = (int64_t)((is_wide ? 6 : 4) * sigma + 0.5);
    double *taps = new_taps(sigma, reach, derivative);
    double *line = allocate(length + 2 * reach, sizeof *line);
    for (int64_t number = 0; number < count / length; number++) {
        double *first = values + number / stride * stride * length + number % stride;
        for (int64_t at = -reach; at < length + reach; at++)
            line[reach + at] = first[reflect(at, length) * stride];
        for (int64_t at = 0; at < length; at++) {
            double sum = 0;
            for (int64_t i = 0; i <= 2 * reach; i++)
                sum += taps[i] * line[at + i];
            first[at * stride] = sum;
        }
    }
    free(line);
    free(taps);
}

/* Adds `sign` times the Gaussian of `scale` x sigma, differentiated twice along `derived`. */
static void add_gaussian(const stack *form, const double *values, double scale, int derived,
                         double sign, double *sums)
{
    double *smooth = allocate(form->count, sizeof *smooth);
    memcpy(smooth, values, (size_t)form->count * sizeof *smooth);
    int64_t stride = 1;
    for (int axis = 0; axis < 3; stride *= form->lengths[axis++])
        filter_axis(smooth, form->count, form->lengths[axis], stride, scale * form->sigma[axis],
                    is_wide_axis(form->sigma[axis], form->lengths[axis]), axis == derived);
    for (int64_t i = 0; i < form->count; i++)
        sums[i] += sign * smooth[i];
    free(smooth);
}

/* `finite` is 1 or 0, and the values are 0 where it is. */
static void fill_holes(const stack *form, double scale, const double *finite, double *values)
{
    double *sums = allocate(form->count, sizeof *sums);
    double *weights = allocate(form->count, sizeof *weights);
    add_gaussian(form, values, scale, NO_AXIS, 1, sums);
    add_gaussian(form, finite, scale, NO_AXIS, 1, weights);
    for (int64_t i = 0; i < form->count; i++)
        if (finite[i] == 0 && weights[i] > 0)
            values[i] = sums[i] / weights[i];
    free(weights);
    free(sums);
}

static void add_response(const stack *form, vxp_filter filter, const double *values, double *sums)
{
    if (filter != VXP_FILTER_LOG)
        add_gaussian(form, values, 1, NO_AXIS, 1, sums);
    if (filter == VXP_FILTER_DOG)
        add_gaussian(form, values, 1.6, NO_AXIS, -1, sums);
    for (int axis = 0; filter == VXP_FILTER_LOG && axis < 3; axis++)
        add_gaussian(form, values, 1, axis, -1, sums);
}

vxp_array reference_filter(const vxp_array *input, const vxp_filter_options *options)
{
    const int axes = input->axes - (options->batch != 0);
    const vxp_int3 sides = last_sides(input, axes);
    const stack form = {element_count(input),
                        {sides.x, sides.y, sides.z},
                        {options->sigma.x / options->spacing.x,
                         axes >= 2 ? options->sigma.y / options->spacing.y : 0,
                         axes >= 3 ? options->sigma.z / options->spacing.z : 0}};
    const vxp_array response = new_array(VXP_F64, input->axes, input->shape);
    if (form.count == 0)
        return response;
    double *values = allocate(form.count, sizeof *values);
    double *finite = allocate(form.count, sizeof *finite);
    bool has_holes = false;
    for (int64_t i = 0; i < form.count; i++) {
        const float rounded = (float)get_value(input, i);
        finite[i] = isfinite(rounded) ? 1 : 0;
        values[i] = isfinite(rounded) ? rounded : 0;
        has_holes |= !isfinite(rounded);
    }
    if (has_holes)
        fill_holes(&form, options->filter == VXP_FILTER_DOG ? 1.6 : 1, finite, values);
    double *sums = response.data;
    add_response(&form, options->filter, values, sums);
    for (int64_t i = 0; i < form.count; i++)
        sums[i] = finite[i] != 0 ? sums[i] : NAN;
    free(finite);
    free(values);
    return response;
}
