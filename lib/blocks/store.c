#include "blocks/store.h"

#include "search/candidates.h"

vxp_status vxp_store_reserve(vxp_worker *cpu, vxp_store *store, int64_t capacity)
{
    vxp_engine *engine = cpu->engine;
    const int64_t count = store->list.count;
    if (store->has_equals)
        VXP_TRY(vxp_buffer_extend(engine, &store->equals, count, capacity, sizeof(uint8_t)));
    if (store->has_positions)
        VXP_TRY(vxp_buffer_extend(engine, &store->positions, count, capacity, sizeof(vxp_double3)));
    return vxp_list_reserve(engine, &store->list, capacity);
}

void vxp_store_release(vxp_store *store)
{
    vxp_list_release(&store->list);
    vxp_buffer_release(&store->equals);
    vxp_buffer_release(&store->positions);
}

vxp_status vxp_store_sort(vxp_worker *cpu, const vxp_volume *volume, vxp_store *store)
{
    /* A list whose values are places in the store sorts into the order to take them in. */
    const int64_t count = store->list.count;
    VXP_TRY(vxp_clear_candidates(cpu, count));
    for (int64_t at = 0; at < count; at++)
        vxp_list_append(&cpu->candidates, vxp_store_get(store, at).index, (uint64_t)at);
    VXP_TRY(vxp_sort_candidates(cpu, volume, VXP_ORDER_INDEX));

    vxp_store sorted = {.has_equals = store->has_equals, .has_positions = store->has_positions};
    const vxp_status status = vxp_store_reserve(cpu, &sorted, count);
    const uint64_t *order = cpu->candidates.values.data;
    for (int64_t at = 0; status == VXP_OK && at < count; at++) {
        const vxp_entry entry = vxp_store_get(store, (int64_t)order[at]);
        vxp_store_append(&sorted, &entry);
    }
    vxp_store_release(store);
    *store = sorted;
    return status;
}
