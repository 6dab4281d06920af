#include "runtime/move.h"

#include "runtime/pinned_copy.h"
#include "runtime/view.h"

bool vxp_worker_holds(const vxp_worker *worker, const vxp_array *array)
{
    const vxp_array home = {.memory = worker->engine->memory, .device = worker->engine->device};
    return vxp_views_have_one_home(&home, array);
}

bool vxp_worker_holds_packed(const vxp_worker *worker, const vxp_array *array)
{
    return vxp_worker_holds(worker, array) && vxp_view_is_packed(array) &&
           vxp_view_is_aligned(array);
}

vxp_status vxp_reserve_scratch(vxp_worker *worker, vxp_scratch slot, int64_t count, size_t size,
                               void **data)
{
    VXP_TRY(vxp_buffer_reserve(worker->engine, &worker->scratch[slot], count, size));
    *data = worker->scratch[slot].data;
    return VXP_OK;
}

vxp_status vxp_scratch_array(vxp_worker *worker, vxp_scratch slot, const vxp_array *like,
                             vxp_array *array)
{
    vxp_buffer *buffer = &worker->scratch[slot];
    VXP_TRY(vxp_buffer_reserve(worker->engine, buffer, vxp_view_count(like),
                               vxp_type_size(like->type)));
    *array = vxp_array_nd(buffer->data, like->type, like->axes, like->shape);
    array->memory = worker->engine->memory;
    array->device = worker->engine->device;
    return VXP_OK;
}

static vxp_status copy_within(vxp_worker *worker, const vxp_array *source,
                              const vxp_array *destination)
{
    const vxp_walk walk = vxp_walk_in_memory_order((const vxp_array *[]){destination, source}, 2);
    return worker->engine->backend->copy(worker->engine, &walk);
}

static vxp_status pack_for_transit(vxp_worker *worker, vxp_array *array)
{
    const vxp_array strided = *array;
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_TRANSIT, &strided, array));
    return copy_within(worker, &strided, array);
}

/* Only packed arrays cross, so each side rearranges its own. */
static vxp_status copy_across(vxp_worker *from, vxp_array source, vxp_worker *to,
                              const vxp_array *destination)
{
    if (!vxp_view_is_packed(&source))
        VXP_TRY(pack_for_transit(from, &source));
    VXP_TRY(from->engine->backend->finish(from->engine));
    vxp_array landing = *destination;
    if (!vxp_view_is_packed(destination))
        VXP_TRY(vxp_scratch_array(to, VXP_SCRATCH_TRANSIT, destination, &landing));
    vxp_engine *gpu = to->engine->memory == VXP_MEMORY_DEVICE ? to->engine : from->engine;
    const size_t size = (size_t)vxp_view_count(&source) * vxp_type_size(source.type);
    VXP_TRY(source.memory == VXP_MEMORY_HOST || landing.memory == VXP_MEMORY_HOST
                ? vxp_transfer_pageable(from, source.data, size, to, landing.data)
                : gpu->backend->transfer(gpu, source.data, size, landing.data));
    return vxp_view_is_packed(destination) ? VXP_OK : copy_within(to, &landing, destination);
}

vxp_status vxp_move(vxp_context *context, const vxp_array *source, const vxp_array *destination)
{
    if (vxp_view_count(source) == 0)
        return VXP_OK;
    vxp_worker *from = NULL;
    vxp_worker *to = NULL;
    VXP_TRY(vxp_home_worker(context, source->memory, source->device, &from));
    VXP_TRY(vxp_home_worker(context, destination->memory, destination->device, &to));
    if (from != to)
        return copy_across(from, *source, to, destination);
    vxp_array apart = *source;
    if (vxp_views_overlap(source, destination))
        VXP_TRY(pack_for_transit(from, &apart));
    return copy_within(to, &apart, destination);
}

vxp_status vxp_move_to_scratch(vxp_context *context, vxp_worker *worker, vxp_scratch slot,
                               vxp_array *array)
{
    const vxp_array original = *array;
    VXP_TRY(vxp_scratch_array(worker, slot, &original, array));
    return vxp_move(context, &original, array);
}

vxp_status vxp_bring(vxp_context *context, vxp_worker *worker, vxp_scratch slot, vxp_array *array)
{
    return vxp_worker_holds(worker, array) ? VXP_OK
                                           : vxp_move_to_scratch(context, worker, slot, array);
}

vxp_status vxp_bring_packed(vxp_context *context, vxp_worker *worker, vxp_scratch slot,
                            vxp_array *array)
{
    return vxp_worker_holds_packed(worker, array)
               ? VXP_OK
               : vxp_move_to_scratch(context, worker, slot, array);
}

vxp_status vxp_upload(vxp_worker *worker, vxp_scratch slot, const void *source, int64_t count,
                      size_t size, const void **uploaded)
{
    vxp_engine *engine = worker->engine;
    vxp_buffer *buffer = &worker->scratch[slot];
    if (count > 0 && source != buffer->data) {
        VXP_TRY(vxp_buffer_reserve(engine, buffer, count, size));
        VXP_TRY(engine->backend->transfer(engine, source, (size_t)count * size, buffer->data));
    }
    *uploaded = buffer->data;
    return VXP_OK;
}
