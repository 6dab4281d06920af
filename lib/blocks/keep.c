#include "blocks/keep.h"

#include "blocks/budget.h"
#include "blocks/plateaus.h"
#include "search/candidates.h"
#include "search/stored.h"

#define FIRST_CAPACITY 4096

vxp_status vxp_state_reserve_sample(vxp_block_state *state, int64_t count)
{
    const vxp_list *list = &state->sample.list;
    const int64_t needed = list->count + count;
    if (needed <= vxp_list_capacity(list))
        return VXP_OK;
    const int64_t most = vxp_most_sample(state);
    /* The advice is for the whole sample, not only for the part that has come so far. */
    if (needed > most)
        return vxp_refuse_sample(state,
                                 vxp_max(needed, vxp_divide_up(vxp_state_admitted(state, 0),
                                                               vxp_state_sample_step(state, 0))));
    return vxp_table_reserve(state->context->cpu->engine, &state->sample,
                             vxp_min(vxp_max(needed, 2 * list->count), most));
}

static vxp_status raise_cutoffs(vxp_block_state *state)
{
    vxp_worker *cpu = state->context->cpu;
    const vxp_list_view stored = vxp_list_view_of(&state->candidates.list);
    const uint8_t *equals = vxp_table_column(&state->candidates, &vxp_equals_column);
    VXP_TRY(vxp_clear_candidates(cpu, stored.count));
    for (int64_t at = 0; at < stored.count; at++)
        if (!vxp_is_member(equals, at))
            vxp_list_append(&cpu->candidates, stored.indices[at], stored.values[at]);
    VXP_TRY(vxp_sort_candidates(cpu, &state->volume, VXP_ORDER_VALUE));
    const vxp_list_view sorted = vxp_list_view_of(&cpu->candidates);
    const int64_t last = state->whole.options.top - 1;
    for (int64_t item = 0; sorted.count > 0 && item < state->whole.items; item++) {
        const vxp_list_view own = vxp_item_view(sorted, item, vxp_voxel_count(state->whole.shape));
        if (own.count > last)
            state->cutoffs[item] =
                (vxp_cutoff){vxp_key(&state->volume.keys, own.values[last]), own.indices[last]};
    }
    return VXP_OK;
}

vxp_status vxp_state_thin(vxp_block_state *state)
{
    VXP_TRY(vxp_state_merge_plateaus(state, false));
    vxp_table *table = &state->candidates;
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    const int64_t top = state->whole.options.top;
    /* A step that needs the whole list may drop any peak, so after one none is sure to miss the
     * top. */
    if (top == 0 || stored.count <= top || vxp_drops_before_top(&state->whole, VXP_STAGE_LIST))
        return VXP_OK;
    VXP_TRY(raise_cutoffs(state));
    const uint8_t *equals = vxp_table_column(table, &vxp_equals_column);
    table->list.count = 0;
    for (int64_t at = 0; at < stored.count; at++)
        if (vxp_is_member(equals, at) ||
            vxp_state_screen(state, stored.indices[at], stored.values[at], 0))
            vxp_table_append(table, table, at);
    return VXP_OK;
}

static vxp_status make_room(vxp_block_state *state)
{
    const int64_t most = vxp_most_candidates(state);
    const bool was_at_most = state->candidates.list.count >= most;
    VXP_TRY(vxp_state_thin(state));
    const int64_t count = state->candidates.list.count;
    /* With less to spare, it would be thinned over and over. */
    if (was_at_most && count >= most - most / 8)
        return vxp_refuse_candidates(state);
    return vxp_table_reserve(state->context->cpu->engine, &state->candidates,
                             vxp_min(vxp_max(2 * count, FIRST_CAPACITY), most));
}

vxp_status vxp_state_make_room(vxp_block_state *state)
{
    const vxp_list *list = &state->candidates.list;
    return list->count == vxp_list_capacity(list) ? make_room(state) : VXP_OK;
}

vxp_status vxp_state_select(vxp_block_state *state, const vxp_worker *worker, vxp_peaks *peaks)
{
    vxp_context *context = state->context;
    if (state->image_ranges != NULL)
        VXP_TRY(vxp_check_precision(&context->error, state->whole.input.type, state->image_ranges,
                                    state->whole.items));
    if (vxp_select_needs_scratch(state))
        vxp_context_trim(context);
    VXP_TRY(vxp_state_merge_plateaus(state, true));
    if (state->candidates.column_count > 0)
        VXP_TRY(vxp_sort_table(context->cpu, &state->volume, &state->candidates));
    const vxp_arrays no_voxels = {.region = vxp_whole_region(&state->whole)};
    vxp_plan plan;
    vxp_plan_open(context, context->cpu, &state->whole, &no_voxels, &plan);
    memcpy(plan.dropped, state->dropped, sizeof plan.dropped);
    vxp_peaks_clear(peaks);
    plan.result = &peaks->table;
    VXP_TRY(vxp_select_stored(&plan, &state->candidates));
    peaks->labels = state->labels;
    state->labels.each = NULL;
    vxp_report_outcome(&plan, worker, &state->thresholds, peaks);
    return VXP_OK;
}
