/* The public calls that allocate, release and copy arrays. */
#include <stdlib.h>

#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/view.h"

static vxp_status allocate_elements(vxp_context *context, vxp_array *array)
{
    vxp_worker *worker = context->cpu;
    if (array->memory != VXP_MEMORY_HOST)
        VXP_TRY(vxp_gpu_worker(context, array->device, &worker));
    vxp_buffer *buffer = vxp_allocate_zeroed(&context->error, 1, sizeof *buffer);
    if (buffer == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = vxp_buffer_allocate(
        worker->engine, array->memory, vxp_view_count(array), vxp_type_size(array->type), buffer);
    array->owner = buffer;
    array->data = buffer->data;
    return status;
}

vxp_status vxp_array_allocate(vxp_context *context, const vxp_array *like, vxp_memory memory,
                              vxp_array *array)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, array);
    VXP_TRY(vxp_check_form(context, "like", like));
    VXP_TRY(vxp_check_memory_kind(context, "the allocation", memory));
    vxp_array made = vxp_array_nd(NULL, like->type, like->axes, like->shape);
    made.memory = memory;
    if (memory != VXP_MEMORY_HOST)
        made.device = context->choice == VXP_CHOICE_CUDA_DEVICE ? context->device : like->device;
    const vxp_status status = vxp_finish(context, allocate_elements(context, &made));
    if (status == VXP_OK)
        *array = made;
    else
        vxp_array_release(&made);
    return status;
}

void vxp_array_release(vxp_array *array)
{
    if (array == NULL)
        return;
    if (array->owner != NULL)
        vxp_buffer_release(array->owner);
    free(array->owner);
    memset(array, 0, sizeof *array);
}

vxp_status vxp_array_copy(vxp_context *context, const vxp_array *source,
                          const vxp_array *destination)
{
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_input(context, "source", source));
    VXP_TRY(vxp_check_output(context, "destination", destination));
    VXP_TRY(vxp_check_same_form(context, "destination", destination, "source", source));
    return vxp_finish(context, vxp_move(context, source, destination));
}
