#include "blocks/keep.h"

#include <stdlib.h>

#include "blocks/budget.h"
#include "blocks/plateaus.h"
#include "os/memory.h"
#include "search/blobs/join.h"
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

static int64_t count_stored(const vxp_block_state *state)
{
    return state->candidates.list.count + state->members.list.count;
}

static void list_peaks(const vxp_table *table, vxp_list *list)
{
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    const uint64_t *members = vxp_table_column(table, &vxp_member_column);
    for (int64_t at = 0; at < stored.count; at++)
        if (!vxp_is_member(members, at))
            vxp_list_append(list, stored.indices[at], stored.values[at]);
}

static vxp_status raise_cutoffs(vxp_block_state *state)
{
    vxp_worker *cpu = state->context->cpu;
    VXP_TRY(vxp_clear_candidates(cpu, count_stored(state)));
    list_peaks(&state->candidates, &cpu->candidates);
    list_peaks(&state->members, &cpu->candidates);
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

static void screen_again(vxp_block_state *state, vxp_table *table)
{
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    const uint64_t *members = vxp_table_column(table, &vxp_member_column);
    table->list.count = 0;
    for (int64_t at = 0; at < stored.count; at++)
        if (vxp_is_member(members, at) ||
            vxp_state_screen(state, stored.indices[at], stored.values[at], 0))
            vxp_table_append(table, table, at);
}

vxp_status vxp_state_thin(vxp_block_state *state)
{
    VXP_TRY(vxp_state_merge_plateaus(state, false));
    const int64_t top = state->whole.options.top;
    /* A step that needs the whole list may drop any peak, so after one none is sure to miss the
     * top. */
    if (top == 0 || count_stored(state) <= top ||
        vxp_drops_before_top(&state->whole, VXP_STAGE_LIST))
        return VXP_OK;
    VXP_TRY(raise_cutoffs(state));
    screen_again(state, &state->candidates);
    screen_again(state, &state->members);
    vxp_release_candidates(state->context->cpu);
    return VXP_OK;
}

static vxp_status make_room(vxp_block_state *state, vxp_table *table)
{
    const bool was_at_most = vxp_room_in(state, table) <= 0;
    VXP_TRY(vxp_state_thin(state));
    const int64_t room = vxp_room_in(state, table);
    if (state->members.list.count > vxp_most_candidates(state, &state->members) / 4)
        vxp_return_freed_pages(); /* of merging's large buffers, which count against the limit */
    /* With less to spare, it would be thinned over and over. Runs are worth more of that, since
     * the pieces that come mostly lengthen those that are there. */
    const int64_t parts = state->members.list.count > 0 ? 32 : 8;
    if (was_at_most && room <= vxp_most_candidates(state, table) / parts)
        return vxp_refuse_candidates(state);
    /* Thinning goes through both tables, so the next time is put off by the length of both. */
    const int64_t more = vxp_max(count_stored(state),
                                 FIRST_CAPACITY / state->whole.scales.count - table->list.count);
    return vxp_table_reserve(state->context->cpu->engine, table,
                             table->list.count + vxp_min(more, room));
}

vxp_status vxp_state_make_room(vxp_block_state *state, vxp_table *table)
{
    const bool is_full = table->list.count == vxp_list_capacity(&table->list);
    if (!is_full && --state->first->unchecked >= 0)
        return VXP_OK;
    if (is_full || vxp_room_in(state, table) <= 0)
        VXP_TRY(make_room(state, table));
    state->first->unchecked =
        vxp_min(vxp_room_in(state, &state->candidates), vxp_room_in(state, &state->members)) - 1;
    return VXP_OK;
}

static vxp_status finish_table(vxp_block_state *state)
{
    VXP_TRY(vxp_state_merge_plateaus(state, true));
    return vxp_state_join_tables(state);
}

static vxp_status select_of_one_scale(vxp_block_state *state, vxp_plan *plan)
{
    VXP_TRY(finish_table(state));
    if (state->candidates.column_count > 0)
        VXP_TRY(vxp_sort_table(state->context->cpu, &state->volume, &state->candidates));
    memcpy(plan->dropped, state->dropped, sizeof plan->dropped);
    return vxp_select_stored(plan, &state->candidates);
}

static vxp_status join_scales(vxp_block_state *first, vxp_plan *plan, vxp_table *all)
{
    VXP_EACH_SCALE (state, first) {
        VXP_TRY(finish_table(state));
        VXP_TRY(vxp_append_scale(plan->worker->engine, &first->whole, &state->candidates, all));
        vxp_table_release(&state->candidates);
        for (int step = 0; step < VXP_STEP_COUNT; step++)
            plan->dropped[step] += state->dropped[step];
    }
    return VXP_OK;
}

static vxp_status select_of_all_scales(vxp_block_state *first, vxp_plan *plan)
{
    vxp_table all = {0};
    vxp_status status = join_scales(first, plan, &all);
    if (status == VXP_OK)
        status = vxp_select_blobs(plan, &all);
    vxp_table_release(&all);
    return status;
}

vxp_status vxp_state_select(vxp_block_state *state, const vxp_worker *worker, vxp_peaks *peaks)
{
    vxp_context *context = state->context;
    if (state->image_ranges != NULL)
        VXP_TRY(vxp_check_precision(&context->error, state->whole.input.type, state->image_ranges,
                                    state->whole.items));
    if (vxp_select_needs_scratch(state))
        vxp_context_trim(context);
    const vxp_arrays no_voxels = {.region = vxp_whole_region(&state->whole)};
    vxp_plan plan;
    vxp_plan_open(context, context->cpu, &state->whole, &no_voxels, &plan);
    vxp_peaks_clear(peaks);
    plan.result = &peaks->table;
    plan.hidden = &peaks->hidden;
    VXP_TRY(vxp_finds_blobs(&state->whole) ? select_of_all_scales(state, &plan)
                                           : select_of_one_scale(state, &plan));
    peaks->labels = state->labels;
    state->labels.each = NULL;
    vxp_report_outcome(&plan, worker, &state->thresholds, peaks);
    return VXP_OK;
}
