/* No plateau and no path leaves a whole item. So in place of tiles, the steps run as they do on a
 * whole array, and only those that need the whole list are left for the end. Cutoffs apply the
 * minimum distance early, and the end then finds nothing more to drop. */
#include "blocks/whole_items.h"

#include "blocks/budget.h"
#include "blocks/keep.h"
#include "search/merge.h"
#include "search/selection.h"

/* Leaves the peaks and their columns in the plan's result, unless they need more than `room`. */
static vxp_status run_steps(const vxp_block_state *state, int64_t room, vxp_plan *plan)
{
    const int64_t peak_bytes = vxp_tile_peak_bytes(state);
    plan->result = &plan->worker->table;
    vxp_table_clear(plan->result);
    plan->limit.most = vxp_most_to_merge(&state->volume, room / peak_bytes);
    VXP_TRY(vxp_plan_window(plan));
    plan->is_whole = state->tries_cutoffs; /* but the columns must be those of any other block */
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_WINDOW, VXP_STAGE_WINDOW));
    plan->is_whole = false;
    plan->most_scratch = vxp_max(room - plan->worker->candidates.count * peak_bytes, 1);
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_PLATEAU, VXP_STAGE_WHOLE));
    VXP_TRY(vxp_order_result(plan));
    return vxp_run_steps(plan, VXP_STAGE_COLUMNS, VXP_STAGE_COLUMNS);
}

static vxp_status keep(vxp_block_state *state, const vxp_plan *plan)
{
    vxp_table *found = &plan->context->cpu->table;
    if (found != plan->result)
        VXP_TRY(vxp_table_copy(plan->context, plan->result, plan->context->cpu, found));
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        state->dropped[step] += plan->dropped[step];
    int64_t *indices = found->list.indices.data;
    const uint64_t *values = found->list.values.data;
    for (int64_t at = 0; at < found->list.count; at++) {
        indices[at] = vxp_index_in_whole(&plan->inputs.place, indices[at]);
        if (!vxp_state_screen(state, indices[at], values[at], 0))
            continue;
        VXP_TRY(vxp_state_make_room(state, &state->candidates));
        vxp_table_append(&state->candidates, found, at);
    }
    return VXP_OK;
}

/* Threads never have blocks of their own here, so the state needs no lock. */
vxp_status vxp_search_whole_items(vxp_block_state *state, const vxp_plan *block, vxp_region *core)
{
    if (!vxp_is_same_voxel(vxp_region_box(core).first, vxp_int3_all(0))) {
        core->first[0] = core->end[0];
        return VXP_OK;
    }
    vxp_region items = block->arrays.region;
    int64_t at_once =
        vxp_min(vxp_region_sides(core).on[0], vxp_most_whole_items(state, block->worker));
    const int64_t room = vxp_room_beside_items(state, block->worker, at_once);
    while (core->first[0] < core->end[0]) {
        items.first[0] = core->first[0];
        items.end[0] = vxp_min(items.first[0] + at_once, core->end[0]);
        vxp_plan plan;
        vxp_plan_open_within(block, &items, &plan);
        VXP_TRY(run_steps(state, room, &plan));
        if (!plan.limit.is_passed) {
            VXP_TRY(keep(state, &plan));
            core->first[0] = items.end[0];
        } else if (at_once > 1) {
            at_once /= 2;
        } else if (state->tries_cutoffs) {
            break;
        } else if (plan.wanted_scratch > 0) {
            return vxp_refuse_item(state, block->worker,
                                   room - plan.most_scratch + plan.wanted_scratch);
        } else {
            return vxp_refuse_item_candidates(state, block->worker, plan.limit.most);
        }
    }
    return VXP_OK;
}
