#include "runtime/check.h"

#include "runtime/view.h"

/* Far past any memory, and low enough that sums of a few sizes or offsets cannot overflow. */
#define MOST_BYTES (INT64_C(1) << 56)

typedef struct shape_text {
    char text[24 * VXP_MAX_AXES];
} shape_text;

static shape_text format_shape(const vxp_array *array)
{
    shape_text shape = {""};
    size_t length = 0;
    for (int axis = 0; axis < array->axes; axis++)
        length += (size_t)snprintf(shape.text + length, sizeof shape.text - length, "%s%lld",
                                   axis > 0 ? "," : "", (long long)array->shape[axis]);
    return shape;
}

vxp_status vxp_check_reserved(vxp_context *context, const char *name, const uint64_t reserved[4])
{
    if ((reserved[0] | reserved[1] | reserved[2] | reserved[3]) != 0)
        return VXP_REFUSE(context, "%s has reserved fields that are not 0", name);
    return VXP_OK;
}

vxp_status vxp_check_form(vxp_context *context, const char *name, const vxp_array *array)
{
    if (array == NULL)
        return VXP_REFUSE(context, "%s is NULL", name);
    if (vxp_type_size(array->type) == 0)
        return VXP_REFUSE(context, "%s has type %d, which is no vxp_type", name, (int)array->type);
    if (array->axes < 1 || array->axes > VXP_MAX_AXES)
        return VXP_REFUSE(context, "%s has %d axes, but an array has 1 to %d", name, array->axes,
                          VXP_MAX_AXES);
    VXP_TRY(vxp_check_reserved(context, name, array->reserved));
    int64_t bytes = (int64_t)vxp_type_size(array->type);
    for (int axis = 0; axis < array->axes; axis++) {
        if (array->shape[axis] < 0)
            return VXP_REFUSE(context, "%s has a negative side in its shape (%s)", name,
                              format_shape(array).text);
        if (array->shape[axis] > MOST_BYTES / bytes)
            return VXP_REFUSE(context, "the size of %s overflows: its shape is (%s)", name,
                              format_shape(array).text);
        bytes *= vxp_max(array->shape[axis], 1);
    }
    return VXP_OK;
}

vxp_status vxp_check_memory_kind(vxp_context *context, const char *name, vxp_memory memory)
{
    if (memory != VXP_MEMORY_HOST && memory != VXP_MEMORY_PINNED && memory != VXP_MEMORY_DEVICE)
        return VXP_REFUSE(context, "%s has memory kind %d, which is no vxp_memory", name,
                          (int)memory);
    return VXP_OK;
}

static vxp_status check_strides(vxp_context *context, const char *name, const vxp_array *array)
{
    for (int axis = 0; axis < array->axes; axis++) {
        if (array->shape[axis] == 1)
            continue;
        const int64_t most = MOST_BYTES / (array->shape[axis] - 1);
        if (array->strides[axis] > most || array->strides[axis] < -most)
            return VXP_REFUSE(context,
                              "the extent of %s overflows: axis %d has a stride of %lld bytes",
                              name, axis, (long long)array->strides[axis]);
    }
    return VXP_OK;
}

/* A GPU engine that can tell where an array lies. Host arrays start none just for that. */
static vxp_status find_locator(vxp_context *context, const vxp_array *array, vxp_engine **engine)
{
    vxp_worker *worker = NULL;
    if (array->memory == VXP_MEMORY_DEVICE)
        VXP_TRY(vxp_gpu_worker(context, array->device, &worker));
    for (int device = 0; worker == NULL && device < VXP_MAX_DEVICES; device++)
        worker = context->gpus[device];
    *engine = worker != NULL ? worker->engine : NULL;
    return VXP_OK;
}

static vxp_status check_place(vxp_context *context, const char *name, const vxp_array *array,
                              int place)
{
    const int claimed = array->memory == VXP_MEMORY_DEVICE ? array->device : VXP_ON_HOST;
    if (place == claimed || place == VXP_ANYWHERE)
        return VXP_OK;
    if (claimed == VXP_ON_HOST)
        return VXP_REFUSE(context, "%s is described as host memory, but lies on GPU %d", name,
                          place);
    if (place == VXP_ON_HOST)
        return VXP_REFUSE(
            context,
            "%s is described as device memory, but lies in host memory or runs past the "
            "end of its allocation",
            name);
    return VXP_REFUSE(context, "%s is described as on GPU %d, but lies on GPU %d", name, claimed,
                      place);
}

static vxp_status check_location(vxp_context *context, const char *name, const vxp_array *array)
{
    vxp_engine *engine = NULL;
    VXP_TRY(find_locator(context, array, &engine));
    if (engine == NULL)
        return VXP_OK;
    const char *data = array->data;
    const vxp_extent extent = vxp_view_extent(array);
    VXP_TRY(
        check_place(context, name, array, engine->backend->locate(engine, data + extent.first)));
    return check_place(context, name, array, engine->backend->locate(engine, data + extent.last));
}

vxp_status vxp_check_input(vxp_context *context, const char *name, const vxp_array *array)
{
    VXP_TRY(vxp_check_form(context, name, array));
    VXP_TRY(vxp_check_memory_kind(context, name, array->memory));
    if (vxp_view_count(array) == 0)
        return VXP_OK;
    if (array->data == NULL)
        return VXP_REFUSE(context, "the data of %s is NULL", name);
    VXP_TRY(check_strides(context, name, array));
    return check_location(context, name, array);
}

vxp_status vxp_check_output(vxp_context *context, const char *name, const vxp_array *array)
{
    VXP_TRY(vxp_check_input(context, name, array));
    if (vxp_view_overlaps_itself(array))
        return VXP_REFUSE(context, "the strides of %s make its elements overlap each other", name);
    return VXP_OK;
}

vxp_status vxp_check_same_shape(vxp_context *context, const char *name, const vxp_array *array,
                                const char *model_name, const vxp_array *model)
{
    if (!vxp_views_have_one_shape(array, model))
        return VXP_REFUSE(context, "%s has shape (%s), but %s has shape (%s)", name,
                          format_shape(array).text, model_name, format_shape(model).text);
    return VXP_OK;
}

vxp_status vxp_check_broadcast(vxp_context *context, const char *name, const vxp_array *array,
                               const char *model_name, const vxp_array *model)
{
    const int missing = model->axes - array->axes;
    bool fits = missing >= 0;
    for (int axis = 0; fits && axis < array->axes; axis++)
        fits = array->shape[axis] == 1 || array->shape[axis] == model->shape[missing + axis];
    if (!fits)
        return VXP_REFUSE(context,
                          "%s has shape (%s), which does not broadcast to the shape of %s, (%s)",
                          name, format_shape(array).text, model_name, format_shape(model).text);
    return VXP_OK;
}

vxp_status vxp_check_same_form(vxp_context *context, const char *name, const vxp_array *array,
                               const char *model_name, const vxp_array *model)
{
    if (array->type != model->type)
        return VXP_REFUSE(context, "%s has type %s, but %s has type %s", name,
                          vxp_type_name(array->type), model_name, vxp_type_name(model->type));
    return vxp_check_same_shape(context, name, array, model_name, model);
}
