#include "model/response.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"
#include "model/element.h"
#include "model/reference_noise.h"

vxp_int3 squeezed_shape(const vxp_array *input, const vxp_find_options *options)
{
    vxp_int3 shape = {1, 1, 1};
    for (int axis = options->batch != 0; axis < input->axes; axis++)
        if (input->shape[axis] != 1)
            shape = vxp_int3_of(shape.y, shape.x, input->shape[axis]);
    return shape;
}

static double blank_of(const vxp_array *input, const vxp_find_options *options, int64_t item)
{
    if (options->blank == VXP_BLANK_VALUE)
        return options->blank_value;
    const vxp_int3 shape = squeezed_shape(input, options);
    const int64_t count = shape.z * shape.y * shape.x;
    if (options->blank == VXP_BLANK_NONE || options->snr == VXP_UNSET || count == 0)
        return NAN;
    float *values = allocate(count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        const exact value = get_value(input, item * count + i);
        values[i] = (float)value == 0 && value != 0 ? FLT_TRUE_MIN : (float)value;
    }
    const bool is_padded = reference_is_padded(values, shape);
    free(values);
    return is_padded ? 0 : NAN;
}

response new_response(const vxp_array *input, const vxp_find_options *options)
{
    const bool has_filter = options->filter != VXP_FILTER_NONE;
    const int64_t items = options->batch ? input->shape[0] : 1;
    const int64_t count = element_count(input);
    const response made = {new_array(has_filter ? VXP_F32 : input->type, input->axes, input->shape),
                           allocate(count, sizeof(bool)), allocate(items, sizeof(double))};
    for (int64_t item = 0; item < items; item++)
        made.blanks[item] = blank_of(input, options, item);
    for (int64_t i = 0; i < count; i++) {
        const exact value = get_value(input, i);
        made.is_blank[i] = value == made.blanks[i / (count / items)];
        if (has_filter)
            ((float *)made.voxels.data)[i] = made.is_blank[i] ? NAN : (float)value;
        else
            set_element(&made.voxels, i, get_element(input, i));
    }
    const vxp_filter_options filter = {sizeof filter, options->filter, options->batch,
                                       options->sigma, options->spacing};
    if (has_filter)
        ASSERT_OK(cpu_context(),
                  vxp_apply_filter(cpu_context(), &made.voxels, &filter, &made.voxels));
    return made;
}

void release_response(response *made)
{
    free(made->voxels.data);
    free(made->is_blank);
    free(made->blanks);
}

bool has_local_noise(const vxp_find_options *options)
{
    return options->snr != VXP_UNSET && options->noise != VXP_NOISE_GLOBAL &&
           (options->noise != VXP_NOISE_AUTO || options->filter != VXP_FILTER_NONE);
}

double *new_snr_map(const vxp_array *input, const vxp_find_options *options)
{
    vxp_find_options everywhere = VXP_FIND_OPTIONS_INIT;
    everywhere.batch = options->batch;
    everywhere.filter = options->filter;
    everywhere.sigma = options->sigma;
    everywhere.spacing = options->spacing;
    everywhere.mask = options->mask;
    everywhere.minima = options->minima;
    everywhere.noise = options->noise;
    everywhere.blank = options->blank;
    everywhere.blank_value = options->blank_value;
    everywhere.snr = -INFINITY;
    everywhere.radius = vxp_int3_all(0);
    everywhere.ties = VXP_TIES_ALL;
    everywhere.order = VXP_ORDER_INDEX;
    result all = search_for_result(cpu_context(), input, &everywhere);
    const int64_t count = element_count(input);
    double *map = allocate(count, sizeof *map);
    for (int64_t i = 0; i < count; i++)
        map[i] = -INFINITY;
    const double *listed = column_of(&all, "snr")->data;
    for (int64_t i = 0; i < all.count; i++)
        map[all.peaks[i].item * (count / all.items) + all.peaks[i].index] = listed[i];
    release_result(&all);
    return map;
}
