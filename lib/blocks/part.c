/* Filtering a block, and its statistics. */
#include "blocks/part.h"

#include <stdlib.h>

#include "search/statistics.h"

vxp_request vxp_part_request(const vxp_block_state *state, const vxp_part *part,
                             const vxp_region *region, vxp_array *mask)
{
    vxp_request request = state->whole;
    request.input = vxp_region_view(&part->voxels, &part->region, region);
    request.items = region->end[0] - region->first[0];
    request.shape = vxp_box_shape(vxp_region_box(region));
    request.options.batch = true;
    request.options.filter = VXP_FILTER_NONE;
    request.options.mask = state->masked ? mask : NULL;
    if (state->masked)
        *mask = vxp_region_view(&part->mask, &part->region, region);
    return request;
}

static vxp_status stage_core(const vxp_block_state *state, const vxp_part *part, vxp_worker *worker,
                             vxp_volume *volume)
{
    vxp_array mask;
    const vxp_request request = vxp_part_request(state, part, &part->core, &mask);
    return vxp_stage_volume(part->context, worker, &request, volume);
}

vxp_status vxp_part_count(vxp_block_state *state, const vxp_part *part)
{
    vxp_worker *worker = NULL;
    vxp_volume volume;
    const vxp_part only_mask = {part->context, part->region, part->core, part->mask, part->mask};
    VXP_TRY(vxp_home_worker(part->context, part->mask.memory, part->mask.device, &worker));
    VXP_TRY(stage_core(state, &only_mask, worker, &volume));
    vxp_engine *engine = worker->engine;
    uint64_t *counts = vxp_allocate_zeroed(engine->error, volume.items, sizeof *counts);
    const vxp_status status = counts != NULL
                                  ? engine->backend->count_admitted(engine, &volume, counts)
                                  : VXP_ERROR_MEMORY;
    vxp_state_lock(state);
    for (int64_t item = 0; status == VXP_OK && item < volume.items; item++)
        state->admitted[part->core.first[0] + item] += counts[item];
    free(counts);
    return vxp_state_unlock(state, status);
}

vxp_status vxp_part_filter(const vxp_block_state *state, vxp_part *part)
{
    vxp_worker *worker = NULL;
    vxp_array mask;
    vxp_request request = vxp_part_request(state, part, &part->region, &mask);
    request.options.filter = state->whole.options.filter;
    VXP_TRY(vxp_choose_worker(part->context, part->voxels.memory, part->voxels.device, &worker));
    return vxp_respond(part->context, worker, &request, &part->voxels);
}

vxp_status vxp_part_extremes(const vxp_block_state *state, const vxp_part *part,
                             vxp_key_range **extremes)
{
    vxp_worker *worker = NULL;
    vxp_volume volume;
    VXP_TRY(vxp_home_worker(part->context, part->voxels.memory, part->voxels.device, &worker));
    VXP_TRY(stage_core(state, part, worker, &volume));
    return vxp_find_extremes(worker, &volume, state->needs.within, extremes);
}

static vxp_status take_extremes(vxp_block_state *state, const vxp_part *part)
{
    const int64_t first = part->core.first[0];
    vxp_key_range *extremes = NULL;
    const vxp_status status = vxp_part_extremes(state, part, &extremes);
    vxp_state_lock(state);
    for (int64_t item = first; status == VXP_OK && item < part->core.end[0]; item++)
        vxp_state_add_extremes(state, item, extremes[item - first]);
    free(extremes);
    return vxp_state_unlock(state, status);
}

/* `volume` is the core, in host memory, and `item` counts from the core's first. */
static vxp_status sample_item(vxp_block_state *state, const vxp_region *core,
                              const vxp_volume *volume, int64_t item)
{
    const vxp_int3 whole = state->whole.shape;
    const vxp_box box = vxp_region_box(core);
    const vxp_int3 shape = vxp_box_shape(box);
    const int64_t step = vxp_state_sample_step(state, core->first[0] + item);
    const int64_t item_start = (core->first[0] + item) * vxp_voxel_count(whole);
    for (int64_t row = 0; row < shape.z * shape.y; row++) {
        vxp_int3 at = {row / shape.y, row % shape.y, 0};
        const int64_t start =
            vxp_index_of(whole, vxp_int3_of(box.first.z + at.z, box.first.y + at.y, box.first.x));
        for (at.x = (step - start % step) % step; at.x < shape.x; at.x += step) {
            uint64_t bits = 0;
            if (!vxp_read_beside(volume, (vxp_site){item, vxp_squeeze(at, shape, 0)},
                                 vxp_int3_all(0), &bits) ||
                !vxp_is_finite(&volume->keys, bits))
                continue;
            VXP_TRY(vxp_state_reserve_sample(state, 1));
            vxp_list_append(&state->sample.list, item_start + start + at.x, bits);
        }
    }
    return VXP_OK;
}

vxp_status vxp_part_take_statistics(vxp_block_state *state, const vxp_part *part)
{
    if (state->needs.extremes)
        VXP_TRY(take_extremes(state, part));
    if (!state->needs.median_mad)
        return VXP_OK;
    vxp_volume volume;
    VXP_TRY(stage_core(state, part, part->context->cpu, &volume));
    for (int64_t item = 0; item < volume.items; item++) {
        vxp_state_lock(state);
        VXP_TRY(vxp_state_unlock(state, sample_item(state, &part->core, &volume, item)));
    }
    return VXP_OK;
}
