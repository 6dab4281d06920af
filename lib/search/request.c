#include "search/request.h"

#include <math.h>

#include "runtime/check.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"

/* The first release's struct ended with this field. */
static const vxp_sized_struct find_options = {
    "options", "VXP_FIND_OPTIONS_INIT", offsetof(vxp_find_options, order) + sizeof(vxp_order)};

static vxp_int3 on_axes(vxp_int3 values, int axes)
{
    return vxp_int3_of(axes >= 3 ? values.z : 0, axes >= 2 ? values.y : 0, values.x);
}

static vxp_status check_sizes(vxp_context *context, const char *name, vxp_int3 sizes)
{
    const int64_t each[] = {sizes.z, sizes.y, sizes.x};
    for (int axis = 0; axis < 3; axis++)
        if (each[axis] < 0)
            return VXP_REFUSE(context, "%s is %lld along %c, but cannot be negative", name,
                              (long long)each[axis], "zyx"[axis]);
    return VXP_OK;
}

static vxp_status check_flags(vxp_context *context, const char *name, const vxp_array *flags)
{
    VXP_TRY(vxp_check_input(context, name, flags));
    if (vxp_type_size(flags->type) != 1)
        return VXP_REFUSE(context, "%s has type %s, but must be uint8 or int8", name,
                          vxp_type_name(flags->type));
    return VXP_OK;
}

vxp_status vxp_check_mask(vxp_context *context, const vxp_array *mask, const vxp_array *input,
                          bool batch)
{
    if (mask == NULL)
        return VXP_OK;
    VXP_TRY(check_flags(context, "mask", mask));
    if (!batch || mask->axes == input->axes)
        return vxp_check_same_shape(context, "mask", mask, "input", input);
    const vxp_array item = vxp_array_nd(NULL, input->type, input->axes - 1, input->shape + 1);
    return vxp_check_same_shape(context, "mask", mask, "an item of input", &item);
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

static vxp_status check_numbers(vxp_context *context, const vxp_find_options *options)
{
    const struct {
        const char *name;
        double value, least;
    } numbers[] = {{"threshold", options->threshold, -INFINITY},
                   {"relative", options->relative, -INFINITY},
                   {"snr", options->snr, -INFINITY},
                   {"min_distance", options->min_distance, 0},
                   {"norm", options->norm, 1},
                   {"top", (double)options->top, 0}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (isnan(numbers[i].value))
            return VXP_REFUSE(context, "%s is NaN", numbers[i].name);
        if (numbers[i].value < numbers[i].least)
            return VXP_REFUSE(context, "%s is %g, but must be %g or more", numbers[i].name,
                              numbers[i].value, numbers[i].least);
    }
    const double threshold = options->threshold, remainder = options->threshold_remainder;
    if (remainder != 0 && (isinf(threshold) || threshold + remainder != threshold))
        return VXP_REFUSE(context,
                          "threshold_remainder is %g, but rounding to %g cannot leave that",
                          remainder, threshold);
    VXP_TRY(check_sizes(context, "radius", options->radius));
    return check_sizes(context, "border", options->border);
}

static vxp_status check_options(vxp_context *context, int axes, const vxp_find_options *options)
{
    VXP_TRY(check_numbers(context, options));
    if ((unsigned)options->ties > VXP_TIES_CENTER)
        return VXP_REFUSE(context, "ties is %d, which is no vxp_ties", (int)options->ties);
    if ((unsigned)options->refine > VXP_REFINE_CENTROID)
        return VXP_REFUSE(context, "refine is %d, which is no vxp_refine", (int)options->refine);
    if ((unsigned)options->order > VXP_ORDER_INDEX)
        return VXP_REFUSE(context, "order is %d, which is no vxp_order", (int)options->order);
    if (options->footprint != NULL)
        VXP_TRY(check_footprint(context, options->footprint, axes));
    return VXP_OK;
}

static void ignore_missing_axes(vxp_find_options *options, int axes)
{
    options->radius = on_axes(options->radius, axes);
    options->border = on_axes(options->border, axes);
    options->spacing.z = axes >= 3 ? options->spacing.z : 1;
    options->spacing.y = axes >= 2 ? options->spacing.y : 1;
}

vxp_status vxp_check_search(vxp_context *context, const vxp_array *input,
                            const vxp_find_options *options, vxp_request *request)
{
    request->options = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    VXP_TRY(vxp_read_sized_struct(&context->error, &find_options, options, &request->options));
    const bool batch = request->options.batch != 0;
    const int axes = input->axes - batch;
    if (axes < 1 || axes > 3)
        return VXP_REFUSE(context,
                          "input has %d axes, but a search takes 1 to 3, or 2 to 4 with batch",
                          input->axes);
    vxp_find_options *whole = &request->options;
    request->input = *input;
    request->items = batch ? input->shape[0] : 1;
    request->shape = vxp_last_sides(input, axes);
    request->response_type = whole->filter != VXP_FILTER_NONE ? VXP_F32 : input->type;
    ignore_missing_axes(whole, axes);
    VXP_TRY(vxp_check_filter(context, whole->filter, whole->sigma, whole->spacing, axes,
                             &request->filter));
    return check_options(context, axes, whole);
}

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request)
{
    VXP_TRY(vxp_check_input(context, "input", input));
    VXP_TRY(vxp_check_search(context, input, options, request));
    return vxp_check_mask(context, request->options.mask, input, request->options.batch != 0);
}
