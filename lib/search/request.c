#include "search/request.h"

#include <math.h>

#include "runtime/check.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
#include "search/blobs/scales.h"
#include "search/column_names.h"
#include "search/fit.h"
#include "search/options.h"

/* The first release's struct ended with this field. */
static const vxp_sized_struct find_options = {
    "options", "VXP_FIND_OPTIONS_INIT", offsetof(vxp_find_options, order) + sizeof(vxp_order)};

static vxp_status check_flags(vxp_context *context, const char *name, const vxp_array *flags)
{
    VXP_TRY(vxp_check_input(context, name, flags));
    if (vxp_type_size(flags->type) != 1)
        return VXP_REFUSE(context, "%s has type %s, but must be uint8 or int8", name,
                          vxp_type_name(flags->type));
    return VXP_OK;
}

vxp_status vxp_check_mask(vxp_context *context, const vxp_array *mask, const char *input_name,
                          const vxp_array *input)
{
    if (mask == NULL)
        return VXP_OK;
    VXP_TRY(check_flags(context, "mask", mask));
    return vxp_check_broadcast(context, "mask", mask, input_name, input);
}

static vxp_status check_footprint(vxp_context *context, const vxp_array *footprint, int axes)
{
    VXP_TRY(check_flags(context, "footprint", footprint));
    if (footprint->axes != axes)
        return VXP_REFUSE(context, "footprint has %d axes, but the search has %d", footprint->axes,
                          axes);
    for (int axis = 0; axis < axes; axis++)
        if (footprint->shape[axis] % 2 == 0)
            return VXP_REFUSE(
                context,
                "footprint has a side of %lld, but its sides must be odd, to have a centre",
                (long long)footprint->shape[axis]);
    if (vxp_view_count(footprint) > VXP_MAX_FOOTPRINT)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "footprint has %lld elements, but the limit is %lld; a radius has none",
                        (long long)vxp_view_count(footprint), (long long)VXP_MAX_FOOTPRINT);
    return VXP_OK;
}

int vxp_region_axis(const vxp_request *whole, int axis)
{
    return whole->options.batch && axis == 0 ? 0 : VXP_REGION_AXES - whole->input.axes + axis;
}

vxp_array vxp_region_array(const vxp_request *whole, const vxp_array *array,
                           const vxp_region *region)
{
    vxp_array wide =
        vxp_array_nd(array->data, array->type, VXP_REGION_AXES, vxp_region_sides(region).on);
    wide.memory = array->memory;
    wide.device = array->device;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (axis == 0 || wide.shape[axis] != 1)
            wide.strides[axis] = 0;
    const int missing = whole->input.axes - array->axes;
    for (int axis = 0; axis < array->axes; axis++) {
        const int own = vxp_region_axis(whole, missing + axis);
        if (array->shape[axis] == wide.shape[own])
            wide.strides[own] = array->strides[axis];
    }
    return wide;
}

const vxp_array *vxp_given_map(const vxp_request *request, int input)
{
    const vxp_find_options *options = &request->options;
    const int sample = input - VXP_INPUT_SAMPLES;
    if (sample >= 0)
        return sample < options->sample_count ? options->samples[sample].array : NULL;
    if (input == VXP_INPUT_LABELS)
        return options->labels;
    return input == VXP_INPUT_THRESHOLDS ? options->threshold_map : NULL;
}

vxp_map_name vxp_name_of_map(const vxp_request *request, int input)
{
    if (input < VXP_INPUT_SAMPLES)
        return input == VXP_INPUT_LABELS ? (vxp_map_name){"labels"}
                                         : (vxp_map_name){"threshold map"};
    vxp_map_name name;
    (void)snprintf(name.text, sizeof name.text, "sample \"%s\"",
                   request->options.samples[input - VXP_INPUT_SAMPLES].name);
    return name;
}

vxp_region vxp_own_region(const vxp_request *whole, int input, const vxp_region *region)
{
    const vxp_array *map = vxp_given_map(whole, input);
    if (map == NULL)
        return *region;
    vxp_region own = {.end = {1, 1, 1, 1}};
    for (int axis = 0; axis < map->axes; axis++) {
        const int wide = vxp_region_axis(whole, whole->input.axes - map->axes + axis);
        if (map->shape[axis] != 1) {
            own.first[wide] = region->first[wide];
            own.end[wide] = region->end[wide];
        }
    }
    return own;
}

static vxp_status check_samples(vxp_context *context, const vxp_find_options *options)
{
    if (options->sample_count > VXP_MAX_SAMPLES)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "there are %lld arrays to sample, but the limit is %d",
                        (long long)options->sample_count, VXP_MAX_SAMPLES);
    if (options->sample_count > 0 && options->samples == NULL)
        return VXP_REFUSE(context, "samples is NULL, but sample_count is %lld",
                          (long long)options->sample_count);
    for (int i = 0; i < options->sample_count; i++) {
        VXP_TRY(vxp_check_column_name(context, options->samples[i].name));
        if (options->samples[i].array == NULL)
            return VXP_REFUSE(context, "the array of sample \"%s\" is NULL",
                              options->samples[i].name);
    }
    return VXP_OK;
}

/* Their types and shapes. */
static vxp_status check_maps(vxp_context *context, vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    VXP_TRY(check_samples(context, options));
    if (options->top_per_label != INT64_MAX && options->labels == NULL)
        return VXP_REFUSE(context, "top_per_label needs labels");
    for (int input = VXP_FIRST_MAP; input < VXP_INPUT_SAMPLES + options->sample_count; input++) {
        const vxp_array *map = vxp_given_map(request, input);
        if (map == NULL)
            continue;
        const vxp_map_name name = vxp_name_of_map(request, input);
        VXP_TRY(vxp_check_form(context, name.text, map));
        VXP_TRY(vxp_check_broadcast(context, name.text, map, "the input", &request->input));
        if (input == VXP_INPUT_LABELS && vxp_format_of(map->type).mantissa_bits != 0)
            return VXP_REFUSE(context, "labels has type %s, but must have integers",
                              vxp_type_name(map->type));
        request->arrays.of[input].type = map->type;
        const char *column =
            input < VXP_INPUT_SAMPLES ? "label" : options->samples[input - VXP_INPUT_SAMPLES].name;
        request->map_columns[input - VXP_FIRST_MAP] =
            (vxp_column_kind){.names = {column}, .type = map->type};
    }
    return VXP_OK;
}

/* Returns whether the type holds the number, or for a floating-point type one near it. */
static bool element_of(vxp_type type, double number, uint64_t *bits)
{
    const vxp_format format = vxp_format_of(type);
    if (format.mantissa_bits != 0) {
        *bits = type == VXP_F64 ? vxp_double_to_bits(number)
                                : vxp_element_from_float(type, (float)number);
        const double nearest = vxp_element_to_double(format, *bits);
        return (nearest == 0) == (number == 0) && !isinf(nearest) == !isinf(number);
    }
    const uint64_t highest = vxp_low_bits(8 * format.size - format.is_signed);
    const double lowest = format.is_signed ? -(double)vxp_sign_bit(format.size) : 0;
    if (!(number >= lowest && number <= (double)highest && number == floor(number)))
        return false;
    *bits = number < 0                  ? (uint64_t)(int64_t)number & vxp_low_bits(8 * format.size)
            : number == (double)highest ? highest
                                        : (uint64_t)number;
    return true;
}

static vxp_status check_blank(vxp_context *context, vxp_request *request)
{
    const double value =
        request->options.blank == VXP_BLANK_VALUE ? request->options.blank_value : 0;
    if (!element_of(request->input.type, value, &request->blank_bits))
        return VXP_REFUSE(context, "blank is %.15g, which the input's type, %s, cannot hold", value,
                          vxp_type_name(request->input.type));
    if (isnan(value))
        request->options.blank = VXP_BLANK_NONE; /* NaN is absent anyway */
    return VXP_OK;
}

vxp_status vxp_request_for_scale(vxp_context *context, const vxp_request *first, int number,
                                 vxp_request *own)
{
    *own = *first;
    if (number == 0)
        return VXP_OK;
    own->scales.number = number;
    const vxp_double3 voxels = own->filter.sigma = vxp_sigma_of_scale(&first->scales, number);
    const vxp_double3 spacing = first->options.spacing;
    own->options.sigma =
        vxp_double3_of(voxels.z * spacing.z, voxels.y * spacing.y, voxels.x * spacing.x);
    own->options.width = first->given_width;
    return vxp_check_fit(context, first->input.axes - first->options.batch, first->shape,
                         &own->options);
}

/* The last scale's fit has the largest box. */
static vxp_status check_scales(vxp_context *context, vxp_request *request)
{
    request->given_width = request->options.width;
    request->joint_extremes = NULL;
    VXP_TRY(vxp_check_scales(context, request->shape, request->filter.sigma, &request->options,
                             &request->scales));
    vxp_request last;
    return request->scales.count > 1
               ? vxp_request_for_scale(context, request, request->scales.count - 1, &last)
               : VXP_OK;
}

/* What the table of options cannot tell. */
static vxp_status check_together(vxp_context *context, int axes, vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    VXP_TRY(vxp_check_filter(context, options->filter, options->sigma, options->spacing, axes,
                             &request->filter));
    VXP_TRY(check_scales(context, request));
    VXP_TRY(vxp_check_fit(context, axes, request->shape, &request->options));
    VXP_TRY(check_blank(context, request));
    request->noise = options->noise == VXP_NOISE_AUTO && options->filter != VXP_FILTER_NONE
                         ? VXP_NOISE_LOCAL
                         : options->noise;
    const double threshold = options->threshold, remainder = options->threshold_remainder;
    if (remainder != 0 && (isinf(threshold) || threshold + remainder != threshold))
        return VXP_REFUSE(context,
                          "threshold_remainder is %g, but rounding to %g cannot leave that",
                          remainder, threshold);
    return options->footprint != NULL ? check_footprint(context, options->footprint, axes) : VXP_OK;
}

vxp_status vxp_read_find_options(vxp_context *context, const vxp_find_options *given,
                                 vxp_find_options *whole)
{
    *whole = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    return vxp_read_sized_struct(&context->error, &find_options, given, whole);
}

vxp_status vxp_check_search(vxp_context *context, const vxp_array *input,
                            const vxp_find_options *options, vxp_request *request)
{
    VXP_TRY(vxp_read_find_options(context, options, &request->options));
    const bool batch = request->options.batch != 0;
    const int axes = input->axes - batch;
    if (axes < 1 || axes > 3)
        return VXP_REFUSE(
            context, "input has %d axes, but a search takes 1 to 3, or 2 to 4 with batch%s",
            input->axes, axes > 3 ? "; for heat maps such as (N, C, H, W), use top_peaks" : "");
    vxp_find_options *whole = &request->options;
    request->input = *input;
    request->items = batch ? input->shape[0] : 1;
    request->shape = vxp_last_sides(input, axes);
    request->response_type = whole->filter != VXP_FILTER_NONE ? VXP_F32 : input->type;
    VXP_TRY(vxp_check_options(context, axes, whole));
    const vxp_int3 shape = request->shape;
    whole->border =
        vxp_int3_of(shape.z > 1 ? whole->border.z : 0, shape.y > 1 ? whole->border.y : 0,
                    shape.x > 1 ? whole->border.x : 0);
    vxp_arrays *arrays = &request->arrays;
    *arrays = (vxp_arrays){.region.end = {request->items, shape.z, shape.y, shape.x}};
    arrays->of[VXP_INPUT_IMAGE] = vxp_region_array(request, input, &arrays->region);
    if (whole->mask != NULL)
        arrays->of[VXP_INPUT_MASK].type = VXP_U8;
    VXP_TRY(check_maps(context, request));
    return check_together(context, axes, request);
}

vxp_status vxp_attach_inputs(vxp_context *context, bool reads_maps, vxp_request *request)
{
    const vxp_array *mask = request->options.mask;
    vxp_arrays *arrays = &request->arrays;
    VXP_TRY(vxp_check_mask(context, mask, "the input", &request->input));
    if (mask != NULL)
        arrays->of[VXP_INPUT_MASK] = vxp_region_array(request, mask, &arrays->region);
    for (int input = VXP_FIRST_MAP; input < VXP_GIVEN_INPUTS; input++) {
        const vxp_array *map = vxp_given_map(request, input);
        if (map == NULL || (reads_maps && map->data == NULL))
            continue;
        VXP_TRY(vxp_check_input(context, vxp_name_of_map(request, input).text, map));
        arrays->of[input] = vxp_region_array(request, map, &arrays->region);
    }
    return VXP_OK;
}

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request)
{
    VXP_TRY(vxp_check_input(context, "input", input));
    VXP_TRY(vxp_check_search(context, input, options, request));
    return vxp_attach_inputs(context, false, request);
}
