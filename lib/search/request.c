#include "search/request.h"

#include <math.h>

#include "runtime/check.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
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
    wide.strides[0] = 0;
    const int missing = whole->input.axes - array->axes;
    for (int axis = 0; axis < array->axes; axis++)
        wide.strides[vxp_region_axis(whole, missing + axis)] = array->strides[axis];
    return wide;
}

/* What the table of options cannot tell. */
static vxp_status check_together(vxp_context *context, int axes, vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    VXP_TRY(vxp_check_filter(context, options->filter, options->sigma, options->spacing, axes,
                             &request->filter));
    VXP_TRY(vxp_check_fit(context, axes, request->shape, &request->options));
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
        return VXP_REFUSE(context,
                          "input has %d axes, but a search takes 1 to 3, or 2 to 4 with batch",
                          input->axes);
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
    return check_together(context, axes, request);
}

vxp_status vxp_attach_inputs(vxp_context *context, vxp_request *request)
{
    const vxp_array *mask = request->options.mask;
    vxp_arrays *arrays = &request->arrays;
    VXP_TRY(vxp_check_mask(context, mask, &request->input, request->options.batch));
    if (mask != NULL)
        arrays->of[VXP_INPUT_MASK] = vxp_region_array(request, mask, &arrays->region);
    return VXP_OK;
}

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request)
{
    VXP_TRY(vxp_check_input(context, "input", input));
    VXP_TRY(vxp_check_search(context, input, options, request));
    return vxp_attach_inputs(context, request);
}
