/* A block is searched in tiles, each with a halo and as a volume of its own, that are small enough
 * for their lists to fit whatever the voxels are. A tile goes through every step that needs voxels:
 * the window, the tests, and the columns of those candidates that are still worth keeping. */
#include "blocks/tiles.h"

#include "blocks/budget.h"
#include "blocks/keep.h"
#include "blocks/plateaus.h"
#include "blocks/tile_plateaus.h"
#include "blocks/whole_items.h"
#include "runtime/move.h"
#include "search/candidates.h"
#include "search/labels.h"

static vxp_status run_tests(vxp_tile_peaks *own)
{
    vxp_context *context = own->plan.context;
    const int64_t count = own->plan.worker->candidates.count;
    vxp_buffer *failed = &context->cpu->scratch[VXP_SCRATCH_FAILED];
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, failed, count, sizeof(uint8_t)));
    own->failed = memset(failed->data, 0, (size_t)count);
    VXP_EACH_STEP (step, own->plan.request) {
        if (step->stage != VXP_STAGE_TEST)
            continue;
        vxp_array passes;
        VXP_TRY(vxp_test_candidates(&own->plan, step, &passes));
        if (!vxp_worker_holds(context->cpu, &passes))
            VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_PASSES, &passes));
        for (int64_t at = 0; at < count; at++)
            if (own->failed[at] == 0 && ((const uint8_t *)passes.data)[at] == 0)
                own->failed[at] = (uint8_t)(1 + step->counter);
    }
    return VXP_OK;
}

/* Brings the candidates to the host, with what the steps up to the tests say of them. */
static vxp_status fetch(vxp_tile_peaks *own)
{
    vxp_context *context = own->plan.context;
    vxp_merging counted = {.volume = own->plan.inputs.response,
                           .extends = own->plan.window.neighbours.extends};
    if (own->state->has_plateaus)
        VXP_TRY(vxp_count_equal_neighbours(own->plan.worker, &counted));
    VXP_TRY(run_tests(own));
    vxp_table_clear(own->found);
    VXP_TRY(vxp_fetch_candidates(own->plan.worker, context->cpu, &own->found->list));
    if (!own->state->has_plateaus)
        return VXP_OK;
    vxp_array marks = vxp_column_view(&own->plan.worker->scratch[VXP_SCRATCH_MARKS], VXP_U8, 1, 0,
                                      counted.peaks.count);
    if (!vxp_worker_holds(context->cpu, &marks))
        VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_MARKS, &marks));
    return vxp_merge_in_tile(own, marks.data);
}

static void screen(vxp_tile_peaks *own)
{
    const vxp_placement *place = &own->plan.inputs.place;
    const vxp_box core = vxp_region_box(&own->core);
    const vxp_list_view found = vxp_list_view_of(&own->found->list);
    const uint64_t *members = vxp_table_column(own->found, &vxp_member_column);
    own->found->list.count = 0;
    vxp_state_lock(own->state);
    vxp_state_count_members(own->state, own->merged_away);
    for (int64_t at = 0; at < found.count; at++) {
        const vxp_site site = vxp_site_in_whole(place, found.indices[at]);
        if (!vxp_box_contains(core, site.voxel) ||
            vxp_key(&own->state->volume.keys, found.values[at]) > own->ceiling)
            continue;
        if (vxp_is_member(members, at) ||
            vxp_state_screen(own->state, vxp_index_of_site(place, site), found.values[at],
                             own->failed[at]))
            vxp_table_append(own->found, own->found, at);
    }
    (void)vxp_state_unlock(own->state, VXP_OK);
}

static vxp_status write_columns(vxp_tile_peaks *own)
{
    vxp_plan *plan = &own->plan;
    const bool is_on_host = plan->result == own->found;
    if (!is_on_host)
        VXP_TRY(vxp_table_copy(plan->context, own->found, plan->worker, plan->result));
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_COLUMNS, VXP_STAGE_COLUMNS));
    return is_on_host ? VXP_OK
                      : vxp_table_copy(plan->context, plan->result, plan->context->cpu, own->found);
}

static void move_to_whole(const vxp_tile_peaks *own)
{
    int64_t *indices = own->found->list.indices.data;
    for (int64_t at = 0; at < own->found->list.count; at++)
        indices[at] = vxp_index_in_whole(&own->plan.inputs.place, indices[at]);
    if (own->state->has_plateaus)
        vxp_place_in_tile(own);
}

static vxp_status keep(const vxp_tile_peaks *own)
{
    for (int64_t at = 0; at < own->found->list.count; at++) {
        vxp_table *table = vxp_table_for(own->state, own->found, at);
        VXP_TRY(vxp_state_make_room(own->state, table));
        vxp_append_member(own->state, table, own->found, at);
    }
    return VXP_OK;
}

static vxp_status search(vxp_tile_peaks *own)
{
    vxp_plan *plan = &own->plan;
    plan->result = &plan->worker->table;
    own->found = &plan->context->cpu->table;
    VXP_TRY(vxp_plan_window(plan));
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_WINDOW, VXP_STAGE_WINDOW));
    if (plan->worker->candidates.count == 0)
        return VXP_OK;
    VXP_TRY(fetch(own));
    screen(own);
    if (own->found->list.count > 0 && vxp_has_stage(plan->request, VXP_STAGE_COLUMNS))
        VXP_TRY(write_columns(own));
    move_to_whole(own);
    vxp_state_lock(own->state);
    return vxp_state_unlock(own->state, keep(own));
}

static vxp_status list_labels(vxp_block_state *state, const vxp_plan *block, const vxp_region *core)
{
    if (state->whole.options.labels == NULL || !vxp_is_first_scale(&state->whole))
        return VXP_OK;
    vxp_plan plan;
    vxp_plan_open_part(block->context, block->worker, &state->whole, &block->arrays, core, &plan);
    plan.labels = &state->labels;
    return vxp_list_labels(&plan, vxp_most_tile_peaks(state), &state->lock);
}

/* Plateaus can make any voxel a
 * candidate, so a tile with too many is cut again, into tiles that fit even then.
 * NOLINTNEXTLINE(misc-no-recursion) */
static vxp_status search_tiles(vxp_block_state *state, const vxp_plan *block,
                               const vxp_region *core, uint64_t ceiling, bool is_recut)
{
    const vxp_region *bounds = &block->arrays.region;
    const int64_t most = vxp_most_to_merge(&state->volume, vxp_most_tile_peaks(state));
    const vxp_cut cut = vxp_cut_for_searching(core, state->halos.peaks, bounds,
                                              is_recut ? most : vxp_most_tile_voxels(state));
    for (int64_t number = 0; number < vxp_cut_count(&cut); number++) {
        vxp_tile_peaks own = {
            .state = state, .core = vxp_cut_piece(&cut, number), .ceiling = ceiling};
        const vxp_region region = vxp_region_grow(&own.core, state->halos.peaks, bounds);
        vxp_plan_open_within(block, &region, &own.plan);
        if (state->has_plateaus)
            own.plan.limit.most = is_recut ? vxp_most_to_merge(&state->volume, INT64_MAX) : most;
        VXP_TRY(search(&own));
        if (own.plan.limit.is_passed && is_recut)
            return vxp_refuse_candidates(state);
        if (own.plan.limit.is_passed)
            VXP_TRY(search_tiles(state, block, &own.core, ceiling, true));
    }
    return VXP_OK;
}

vxp_status vxp_part_collect(vxp_block_state *state, const vxp_part *part, vxp_threshold *thresholds,
                            uint64_t ceiling)
{
    vxp_plan block;
    VXP_TRY(vxp_plan_part(state, part, &block));
    block.thresholds = thresholds;
    VXP_TRY(vxp_run_steps(&block, VXP_STAGE_MAP, VXP_STAGE_MAP));
    /* At one go, rather than tile by tile. */
    VXP_TRY(vxp_stage_inputs(&block, vxp_steps_read(&state->whole, VXP_STAGE_WINDOW)));
    VXP_TRY(list_labels(state, &block, &part->core));
    vxp_region left = part->core;
    if (vxp_state_takes_whole_items(state))
        VXP_TRY(vxp_search_whole_items(state, &block, &left));
    return left.first[0] < left.end[0] ? search_tiles(state, &block, &left, ceiling, false)
                                       : VXP_OK;
}
