#include "options.h"

#include <math.h>

#include "check.h"

/* The first release's struct ended with this field. */
#define SMALLEST_OPTIONS (offsetof(vxp_find_options, mask) + sizeof(const vxp_array *))

#define REFUSE(...) VXP_FAIL(&context->error, VXP_ERROR_ARGUMENT, __VA_ARGS__)

static vxp_int3 on_axes(vxp_int3 values, int axes, int64_t elsewhere)
{
    return vxp_int3_of(axes >= 3 ? values.z : elsewhere, axes >= 2 ? values.y : elsewhere,
                       values.x);
}

static vxp_status check_sizes(vxp_context *context, const char *name, vxp_int3 sizes)
{
    const int64_t each[] = {sizes.z, sizes.y, sizes.x};
    for (int axis = 0; axis < 3; axis++)
        if (each[axis] < 0)
            return REFUSE("%s is %lld along %c, but cannot be negative", name,
                          (long long)each[axis], "zyx"[axis]);
    return VXP_OK;
}

static vxp_status check_mask(vxp_context *context, const vxp_array *mask, const vxp_array *input,
                             bool batch)
{
    VXP_TRY(vxp_check_input(context, "mask", mask));
    if (vxp_type_size(mask->type) != 1)
        return REFUSE("mask has type %s, but must be uint8 or int8", vxp_type_name(mask->type));
    if (!batch || mask->axes == input->axes)
        return vxp_check_same_shape(context, "mask", mask, "input", input);
    const vxp_array item = vxp_array_nd(NULL, input->type, input->axes - 1, input->shape + 1);
    return vxp_check_same_shape(context, "mask", mask, "an item of input", &item);
}

static vxp_status check_options(vxp_context *context, const vxp_array *input,
                                const vxp_find_options *options)
{
    VXP_TRY(check_sizes(context, "radius", options->radius));
    if (isnan(options->threshold))
        return REFUSE("threshold is NaN");
    if ((unsigned)options->ties > VXP_TIES_NONE)
        return REFUSE("ties is %d, which is no vxp_ties", (int)options->ties);
    if ((unsigned)options->order > VXP_ORDER_INDEX)
        return REFUSE("order is %d, which is no vxp_order", (int)options->order);
    if (options->mask != NULL)
        VXP_TRY(check_mask(context, options->mask, input, options->batch != 0));
    return VXP_OK;
}

vxp_status vxp_check_request(vxp_context *context, const vxp_array *input,
                             const vxp_find_options *options, vxp_request *request)
{
    VXP_TRY(vxp_check_input(context, "input", input));
    request->options = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    VXP_TRY(vxp_read_options(context, "VXP_FIND_OPTIONS_INIT", options, SMALLEST_OPTIONS,
                             &request->options));
    const bool batch = request->options.batch != 0;
    const int axes = input->axes - batch;
    if (axes < 1 || axes > 3)
        return REFUSE("input has %d axes, but a search takes 1 to 3, or 2 to 4 with batch",
                      input->axes);
    const int64_t *end = input->shape + input->axes;
    request->input = *input;
    request->items = batch ? input->shape[0] : 1;
    request->shape = vxp_int3_of(axes >= 3 ? end[-3] : 1, axes >= 2 ? end[-2] : 1, end[-1]);
    request->options.radius = on_axes(request->options.radius, axes, 0);
    return check_options(context, input, &request->options);
}
