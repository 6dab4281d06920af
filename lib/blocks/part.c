#include "blocks/part.h"

#include <stdlib.h>

#include "blocks/budget.h"
#include "blocks/keep.h"
#include "search/candidates.h"
#include "search/noise/blank.h"
#include "search/noise/map.h"
#include "search/statistics.h"
#include "search/threshold_map.h"
#include "shared/filter_tiles.h"

#define MOST_SAMPLED_AT_ONCE                                                                       \
    (INT64_C(1) << 18) /* which is still in the cache when it is stored                            \
                        */

static void open_on(vxp_worker *worker, const vxp_block_state *state, const vxp_part *part,
                    vxp_plan *plan)
{
    vxp_plan_open(part->context, worker, &state->whole, &part->arrays, plan);
    plan->core = part->core;
    plan->thresholds = state->thresholds + part->core.first[0];
    plan->tiles = part->tiles;
}

vxp_status vxp_plan_part(const vxp_block_state *state, const vxp_part *part, vxp_plan *plan)
{
    const vxp_array *image = &part->arrays.of[VXP_INPUT_IMAGE];
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(part->context, image->memory, image->device, &worker));
    open_on(worker, state, part, plan);
    return VXP_OK;
}

/* The same where an input lies, for statistics. */
static vxp_status plan_at_home(const vxp_block_state *state, const vxp_part *part, vxp_input input,
                               vxp_plan *plan)
{
    const vxp_array *array = &part->arrays.of[input];
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_home_worker(part->context, array->memory, array->device, &worker));
    open_on(worker, state, part, plan);
    plan->slots = VXP_SCRATCH_TILE;
    return VXP_OK;
}

/* A plan for one input in the core, with the mask. Statistics are taken where that input lies. */
static vxp_status plan_core(const vxp_block_state *state, const vxp_part *part, vxp_input input,
                            vxp_plan *plan)
{
    const vxp_array *array = &part->arrays.of[input];
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_home_worker(part->context, array->memory, array->device, &worker));
    vxp_plan_open_part(part->context, worker, &state->whole, &part->arrays, &part->core, plan);
    return vxp_stage_inputs(plan, 1U << input | VXP_READS(MASK));
}

vxp_status vxp_part_count(vxp_block_state *state, const vxp_part *part)
{
    vxp_plan core;
    VXP_TRY(plan_core(state, part, VXP_INPUT_MASK, &core));
    const vxp_volume *volume = &core.inputs.response;
    uint64_t *counts = vxp_allocate_zeroed(&part->context->error, volume->items, sizeof *counts);
    const vxp_status status =
        counts != NULL ? vxp_count_admitted(core.worker, &core.inputs, counts) : VXP_ERROR_MEMORY;
    vxp_state_lock(state);
    for (int64_t item = 0; status == VXP_OK && item < volume->items; item++)
        state->admitted[part->core.first[0] + item] += counts[item];
    free(counts);
    return vxp_state_unlock(state, status);
}

vxp_status vxp_part_survey(vxp_block_state *state, const vxp_part *part)
{
    if (state->padding == NULL)
        return VXP_OK;
    vxp_plan plan;
    const vxp_padding *evidence = NULL;
    VXP_TRY(plan_at_home(state, part, VXP_INPUT_IMAGE, &plan));
    VXP_TRY(vxp_survey_padding(&plan, &evidence));
    vxp_state_lock(state);
    for (int64_t item = part->core.first[0]; item < part->core.end[0]; item++, evidence++)
        for (int kind = 0; kind < VXP_EVIDENCE_COUNT; kind++)
            state->padding[item].counts[kind] += evidence->counts[kind];
    return vxp_state_unlock(state, VXP_OK);
}

/* A filter may leave the response where it lies in its input's layout, so both ends count. */
static vxp_region with_whole_lines(vxp_region region, const vxp_region *bounds)
{
    const int x = VXP_REGION_AXES - 1;
    const int64_t start = bounds->first[x];
    region.first[x] -= (region.first[x] - start) % VXP_LINE_FLOATS;
    region.end[x] =
        vxp_min(start + vxp_round_up(region.end[x] - start, VXP_LINE_FLOATS), bounds->end[x]);
    return region;
}

/* A corner of a tile, in the whole's own axes: the first for 0, and the last for 1. */
static vxp_int3 corner_of(const vxp_request *whole, const vxp_tile_grid *grid, vxp_int3 tile,
                          int which)
{
    const vxp_int3 at = {vxp_tile_start(&grid->z, tile.z) + which * (vxp_tile_side(&grid->z) - 1),
                         vxp_tile_start(&grid->y, tile.y) + which * (vxp_tile_side(&grid->y) - 1),
                         vxp_tile_start(&grid->x, tile.x) + which * (vxp_tile_side(&grid->x) - 1)};
    return vxp_voxel_of(whole->shape, vxp_index_of(vxp_squeeze(whole->shape, whole->shape, 1), at));
}

/* What the steps after the filter read. Their halo allows for the worst place among the tiles of a
 * noise map, and most cores need a third less. */
static vxp_region searched_region(const vxp_block_state *state, const vxp_part *part)
{
    const vxp_request *whole = &state->whole;
    const vxp_region *all = &part->arrays.region;
    if (!vxp_has_local_noise(whole))
        return vxp_region_grow(&part->core, state->halos.searched, all);
    const vxp_tile_grid grid = vxp_grid_of(whole);
    const vxp_box core = vxp_squeeze_box(vxp_region_box(&part->core), whole->shape);
    const vxp_box tiles =
        part->is_sample ? vxp_tiles_within(&grid, core) : vxp_tiles_around(&grid, core);
    const vxp_int3 first = corner_of(whole, &grid, tiles.first, 0);
    const vxp_int3 last = corner_of(whole, &grid, tiles.last, 1);
    const vxp_region of_tiles = {{part->core.first[0], first.z, first.y, first.x},
                                 {part->core.end[0], last.z + 1, last.y + 1, last.x + 1}};
    /* Second differences reach one further. */
    vxp_region region = vxp_region_grow(&of_tiles, (vxp_sides){{0, 1, 1, 1}}, all);
    const vxp_region of_peaks = vxp_region_grow(&part->core, state->halos.peaks, all);
    for (int axis = 1; !part->is_sample && axis < VXP_REGION_AXES; axis++) {
        region.first[axis] = vxp_min(region.first[axis], of_peaks.first[axis]);
        region.end[axis] = vxp_max(region.end[axis], of_peaks.end[axis]);
    }
    return region;
}

/* The scales of a search for blobs each need the part again, and a GPU filters halos in any case.
 */
static vxp_region responding_region(const vxp_block_state *state, const vxp_part *part,
                                    const vxp_plan *plan)
{
    const vxp_region *all = &part->arrays.region;
    if (plan->worker != part->context->cpu || state->whole.options.filter == VXP_FILTER_NONE ||
        vxp_finds_blobs(&state->whole))
        return *all;
    const vxp_region searched = searched_region(state, part);
    return part->is_sample ? searched : with_whole_lines(searched, all);
}

vxp_status vxp_part_filter(vxp_block_state *state, vxp_part *part)
{
    /* Another scale may have had the part. */
    vxp_drop_made_inputs(&part->arrays);
    part->tiles = (vxp_noise_tiles){0};
    vxp_plan plan;
    VXP_TRY(vxp_plan_part(state, part, &plan));
    /* With a filter, only one block is worked on at a time, so these need no lock. */
    vxp_value_range of_sample = VXP_NO_VALUES;
    if (state->image_ranges != NULL)
        plan.image_ranges =
            part->is_sample ? &of_sample : state->image_ranges + part->core.first[0];
    plan.responding = responding_region(state, part, &plan);
    VXP_TRY(vxp_run_steps(&plan, VXP_STAGE_IMAGE, VXP_STAGE_IMAGE));
    const vxp_array response = plan.arrays.of[VXP_INPUT_RESPONSE];
    plan.arrays.of[VXP_INPUT_RESPONSE] = (vxp_array){0};
    part->arrays = vxp_crop_arrays(&plan.arrays, &plan.responding);
    part->arrays.of[VXP_INPUT_RESPONSE] = response;
    return VXP_OK;
}

vxp_status vxp_part_extremes(const vxp_block_state *state, const vxp_part *part,
                             vxp_key_range **extremes)
{
    vxp_plan core;
    VXP_TRY(plan_core(state, part, vxp_searched_input(&state->whole), &core));
    return vxp_find_extremes(core.worker, &core.inputs.response, state->needs.within, extremes);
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

static vxp_status store_sample(vxp_block_state *state, const vxp_placement *place,
                               vxp_list_view taken)
{
    VXP_TRY(vxp_state_reserve_sample(state, taken.count));
    for (int64_t at = 0; at < taken.count; at++)
        vxp_list_append(&state->sample.list, vxp_index_in_whole(place, taken.indices[at]),
                        taken.values[at]);
    return VXP_OK;
}

/* `steps` has room for each item's. Few choices are taken at once, since all might be picked. */
static vxp_status sample_core(vxp_block_state *state, const vxp_plan *core, uint64_t *steps)
{
    vxp_worker *cpu = core->context->cpu;
    for (int64_t item = 0; item < core->inputs.response.items; item++)
        steps[item] = (uint64_t)vxp_state_sample_step(state, core->inputs.place.first_item + item);
    vxp_picking job;
    VXP_TRY(vxp_sampling_of(core->worker, &core->inputs, steps, &job));
    const int64_t choices = job.sample.count;
    const int64_t at_once = vxp_max(vxp_min(vxp_most_tile_peaks(state), MOST_SAMPLED_AT_ONCE), 1);
    for (; job.sample.first < choices; job.sample.first += at_once) {
        job.sample.count = vxp_min(choices - job.sample.first, at_once);
        VXP_TRY(vxp_take_sample(core->worker, &job, job.sample.count));
        VXP_TRY(vxp_fetch_candidates(core->worker, cpu, &cpu->table.list));
        vxp_state_lock(state);
        VXP_TRY(vxp_state_unlock(
            state, store_sample(state, &core->inputs.place, vxp_list_view_of(&cpu->table.list))));
    }
    return VXP_OK;
}

static vxp_status store_tiles(vxp_block_state *state, const vxp_part *part,
                              const vxp_noise_rule *rule, const vxp_noise_tile *tiles)
{
    const vxp_tile_grid grid = vxp_grid_of(&state->whole);
    for (int64_t item = part->core.first[0]; item < part->core.end[0]; item++) {
        VXP_TRY(vxp_state_open_tile_sample(state, item));
        vxp_offer_tiles(rule, &grid, part->tiles.box, tiles, state->tile_samples[item]);
        tiles += part->tiles.count;
    }
    return VXP_OK;
}

static vxp_status take_tiles(vxp_block_state *state, vxp_part *part)
{
    vxp_plan plan;
    VXP_TRY(plan_at_home(state, part, vxp_searched_input(&state->whole), &plan));
    const vxp_noise_tile *tiles = NULL;
    VXP_TRY(vxp_measure_core(&plan, &tiles));
    part->tiles = plan.tiles;
    if (part->tiles.count == 0)
        return VXP_OK;
    vxp_noise_rule rule;
    VXP_TRY(vxp_noise_rule_of(part->context, &state->whole, &rule));
    vxp_state_lock(state);
    return vxp_state_unlock(state, store_tiles(state, part, &rule, tiles));
}

static vxp_status take_map_extremes(vxp_block_state *state, const vxp_part *part)
{
    vxp_plan core;
    VXP_TRY(plan_core(state, part, VXP_INPUT_THRESHOLDS, &core));
    vxp_key_range *found = NULL;
    int64_t count = 0;
    const vxp_status status = vxp_find_map_extremes(&core, &found, &count);
    vxp_key_range *extremes = state->map_extremes + part->core.first[0];
    vxp_state_lock(state);
    for (int64_t item = 0; status == VXP_OK && item < core.inputs.response.items; item++)
        extremes[item] = vxp_join_extremes(extremes[item], found[item % count]);
    free(found);
    return vxp_state_unlock(state, status);
}

vxp_status vxp_part_take_statistics(vxp_block_state *state, vxp_part *part)
{
    if (state->map_extremes != NULL)
        VXP_TRY(take_map_extremes(state, part));
    if (state->needs.tiles)
        VXP_TRY(take_tiles(state, part));
    if (state->needs.extremes)
        VXP_TRY(take_extremes(state, part));
    if (!state->needs.median_mad)
        return VXP_OK;
    vxp_plan core;
    VXP_TRY(plan_core(state, part, vxp_searched_input(&state->whole), &core));
    uint64_t *steps =
        vxp_allocate_zeroed(&part->context->error, core.inputs.response.items, sizeof *steps);
    const vxp_status status = steps != NULL ? sample_core(state, &core, steps) : VXP_ERROR_MEMORY;
    free(steps);
    return status;
}
