/* The search, a voxel at a time. */
#include <stdlib.h>

#include "cpu/engine.h"

vxp_status vxp_cpu_extremes(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                            vxp_key_range *extremes)
{
    (void)engine;
    for (int64_t item = 0; item < volume->items; item++) {
        vxp_key_range found = {UINT64_MAX, 0};
        for (int64_t index = 0; index < vxp_voxel_count(volume->shape); index++) {
            const vxp_int3 voxel = vxp_voxel_of(volume->shape, index);
            const uint64_t key = vxp_voxel_key(volume, volume->keys.size, item, voxel);
            if (vxp_is_masked_out(volume, item, voxel) || key < within.first || key > within.last)
                continue;
            found.first = key < found.first ? key : found.first;
            found.last = key > found.last ? key : found.last;
        }
        extremes[item] = found;
    }
    return VXP_OK;
}

static bool is_peak(const vxp_search *search, int64_t item, vxp_int3 voxel)
{
    const vxp_volume *volume = &search->volume;
    const uint64_t key = vxp_voxel_key(volume, volume->keys.size, item, voxel);
    if (key <= search->bars[item] || key > vxp_peak_ceiling(&volume->keys))
        return false;
    const vxp_box window = vxp_window(voxel, search->radius, volume->shape);
    vxp_int3 at;
    for (at.z = window.first.z; at.z <= window.last.z; at.z++)
        for (at.y = window.first.y; at.y <= window.last.y; at.y++)
            for (at.x = window.first.x; at.x <= window.last.x; at.x++)
                if (memcmp(&at, &voxel, sizeof at) != 0 &&
                    vxp_voxel_key(volume, volume->keys.size, item, at) >
                        vxp_tolerated_key(key, search->ties, vxp_is_later(at, voxel)))
                    return false;
    return true;
}

vxp_status vxp_cpu_collect(vxp_engine *engine, const vxp_search *search, vxp_list *list)
{
    const vxp_volume *volume = &search->volume;
    const int64_t voxels = vxp_voxel_count(volume->shape);
    for (int64_t index = 0; index < volume->items * voxels; index++) {
        const vxp_int3 voxel = vxp_voxel_of(volume->shape, index % voxels);
        if (!is_peak(search, index / voxels, voxel))
            continue;
        if (list->count == vxp_list_capacity(list))
            VXP_TRY(vxp_list_reserve(engine, list, 2 * list->count + 1));
        ((int64_t *)list->indices.data)[list->count] = index;
        ((uint64_t *)list->values.data)[list->count++] =
            vxp_voxel_bits(volume, volume->keys.size, index / voxels, voxel);
    }
    return VXP_OK;
}

vxp_status vxp_cpu_mark(vxp_engine *engine, const vxp_search *search, bool clear, void *dense)
{
    (void)engine;
    const vxp_volume *volume = &search->volume;
    const int size = volume->keys.size;
    const int64_t voxels = vxp_voxel_count(volume->shape);
    if (clear)
        memset(dense, 0, (size_t)(volume->items * voxels * size));
    for (int64_t index = 0; index < volume->items * voxels; index++) {
        const vxp_int3 voxel = vxp_voxel_of(volume->shape, index % voxels);
        if (is_peak(search, index / voxels, voxel))
            vxp_store_bits((char *)dense + index * size, size,
                           vxp_voxel_bits(volume, size, index / voxels, voxel));
    }
    return VXP_OK;
}

typedef struct record {
    uint64_t ranks[3];
    uint64_t value;
} record;

static int compare(const void *a, const void *b)
{
    const record *first = a;
    const record *second = b;
    for (int i = 0; i < 3; i++)
        if (first->ranks[i] != second->ranks[i])
            return first->ranks[i] < second->ranks[i] ? -1 : 1;
    return 0;
}

vxp_status vxp_cpu_sort(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *from,
                        vxp_list *to)
{
    vxp_buffer *scratch = &vxp_cpu_engine_of(engine)->scratch[VXP_CPU_SCRATCH_WORK];
    VXP_TRY(vxp_buffer_reserve(engine, scratch, from->count, sizeof(record)));
    record *records = scratch->data;
    for (int64_t i = 0; i < from->count; i++) {
        const uint64_t index = ((uint64_t *)from->indices.data)[i];
        const uint64_t value = ((uint64_t *)from->values.data)[i];
        const uint64_t rank =
            ordering->order == VXP_ORDER_VALUE ? ~vxp_key(&ordering->keys, value) : 0;
        records[i] = (record){{index / (uint64_t)ordering->item_voxels, rank, index}, value};
    }
    qsort(records, (size_t)from->count, sizeof *records, compare);
    for (int64_t i = 0; i < from->count; i++) {
        ((uint64_t *)to->indices.data)[i] = records[i].ranks[2];
        ((uint64_t *)to->values.data)[i] = records[i].value;
    }
    return VXP_OK;
}
