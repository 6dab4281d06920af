#include "search/candidates.h"

/* Empties a list, and gives it room. */
static vxp_status renew_list(vxp_engine *engine, vxp_list *list, int64_t capacity)
{
    list->count = 0;
    return vxp_list_reserve(engine, list, capacity);
}

vxp_status vxp_clear_candidates(vxp_worker *worker, int64_t capacity)
{
    worker->candidates.in_index_order = false;
    return renew_list(worker->engine, &worker->candidates, capacity);
}

void vxp_release_candidates(vxp_worker *worker)
{
    vxp_list_release(&worker->candidates);
    vxp_list_release(&worker->spare);
}

vxp_status vxp_sort_candidates_into(vxp_worker *worker, const vxp_volume *volume, vxp_order order,
                                    vxp_list *sorted)
{
    vxp_list *candidates = &worker->candidates;
    sorted->count = 0;
    if (candidates->count == 0)
        return VXP_OK;
    /* The caller may keep the list, so it must not gain much room to spare. */
    const int64_t most_room = vxp_max(2 * candidates->count, vxp_list_capacity(sorted));
    if (order == VXP_ORDER_INDEX && candidates->in_index_order &&
        vxp_list_capacity(candidates) <= most_room) {
        vxp_swap_lists(candidates, sorted);
        /* This frees what was another back end's, which the worker must not write to. */
        return renew_list(worker->engine, candidates, 0);
    }
    VXP_TRY(renew_list(worker->engine, sorted, candidates->count));
    sorted->count = candidates->count;
    sorted->in_index_order = order == VXP_ORDER_INDEX;
    const vxp_ordering ordering = {order, volume->keys, volume->items,
                                   vxp_voxel_count(volume->shape)};
    return worker->engine->backend->sort(worker->engine, &ordering, candidates, sorted);
}

vxp_status vxp_sort_candidates(vxp_worker *worker, const vxp_volume *volume, vxp_order order)
{
    VXP_TRY(vxp_sort_candidates_into(worker, volume, order, &worker->spare));
    vxp_swap_lists(&worker->candidates, &worker->spare);
    return VXP_OK;
}

vxp_status vxp_sort_places(vxp_worker *cpu, const vxp_volume *volume, vxp_list_view peaks)
{
    VXP_TRY(vxp_clear_candidates(cpu, peaks.count));
    for (int64_t at = 0; at < peaks.count; at++)
        vxp_list_append(&cpu->candidates, peaks.indices[at], (uint64_t)at);
    return vxp_sort_candidates(cpu, volume, VXP_ORDER_INDEX);
}

static vxp_status reorder_column(vxp_engine *cpu, vxp_list_view order, size_t size,
                                 vxp_buffer *column)
{
    vxp_buffer sorted = {0};
    VXP_TRY(vxp_buffer_reserve(cpu, &sorted, order.count, size));
    for (int64_t at = 0; at < order.count; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the buffer has room */
        memcpy((char *)sorted.data + (size_t)at * size,
               (const char *)column->data + order.values[at] * size, size);
    vxp_buffer_release(column);
    *column = sorted;
    return VXP_OK;
}

vxp_status vxp_sort_table(vxp_worker *cpu, const vxp_volume *volume, vxp_table *table)
{
    if (table->list.count == 0)
        return VXP_OK;
    VXP_TRY(vxp_sort_places(cpu, volume, vxp_list_view_of(&table->list)));
    vxp_list_release(&cpu->spare);
    /* A column at a time, so that the table is never there twice. A failure leaves it empty. */
    const vxp_list_view order = vxp_list_view_of(&cpu->candidates);
    table->list.count = 0;
    VXP_TRY(reorder_column(cpu->engine, order, sizeof(int64_t), &table->list.indices));
    VXP_TRY(reorder_column(cpu->engine, order, sizeof(uint64_t), &table->list.values));
    for (int column = 0; column < table->column_count; column++)
        VXP_TRY(reorder_column(cpu->engine, order, vxp_column_bytes(table->kinds[column]),
                               &table->columns[column]));
    table->list.count = order.count;
    return VXP_OK;
}

vxp_status vxp_pick_candidates(vxp_worker *worker, vxp_picking job)
{
    job.peaks = vxp_list_view_of(&worker->candidates);
    if (job.peaks.count == 0)
        return VXP_OK;
    VXP_TRY(renew_list(worker->engine, &worker->spare, job.peaks.count));
    VXP_TRY(worker->engine->backend->pick(worker->engine, &job, &worker->spare));
    vxp_swap_lists(&worker->candidates, &worker->spare);
    return VXP_OK;
}

/* `worker` does the moving, and `to` is in the memory of `home`. */
static vxp_status move_list(vxp_worker *worker, vxp_list *from, vxp_engine *home, vxp_list *to)
{
    vxp_engine *engine = worker->engine;
    if (engine->memory == VXP_MEMORY_HOST) {
        vxp_swap_lists(from, to);
        return VXP_OK;
    }
    const size_t size = (size_t)from->count * sizeof(uint64_t);
    VXP_TRY(renew_list(home, to, from->count));
    VXP_TRY(engine->backend->transfer(engine, from->indices.data, size, to->indices.data));
    VXP_TRY(engine->backend->transfer(engine, from->values.data, size, to->values.data));
    to->count = from->count;
    to->in_index_order = from->in_index_order;
    return VXP_OK;
}

vxp_status vxp_send_candidates(vxp_worker *worker, vxp_list *on_host)
{
    return move_list(worker, on_host, worker->engine, &worker->candidates);
}

vxp_status vxp_fetch_candidates(vxp_worker *worker, vxp_worker *cpu, vxp_list *on_host)
{
    return move_list(worker, &worker->candidates, cpu->engine, on_host);
}
