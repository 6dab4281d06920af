#include "blocks/plateaus.h"

#include <stdlib.h>

#include "search/candidates.h"
#include "search/fit.h"
#include "search/plateau.h"

#define COMPLETE UINT8_MAX /* in place of a member's count, while its plateau is merged */

/* Gives the job a copy of the table's counts, for free(), and joins its peaks. */
static vxp_status join(vxp_worker *cpu, vxp_table *table, vxp_plateaus *job, vxp_groups *groups)
{
    job->peaks = &table->list;
    job->equals = vxp_allocate_zeroed(cpu->engine->error, table->list.count, sizeof *job->equals);
    if (job->equals == NULL)
        return VXP_ERROR_MEMORY;
    memcpy(job->equals, vxp_table_column(table, &vxp_equals_column), (size_t)table->list.count);
    return vxp_join_plateaus(cpu, job, groups);
}

vxp_status vxp_count_members(const vxp_plan *tile, const uint8_t *touching, vxp_table *found)
{
    vxp_plateaus job = {.volume = tile->inputs.response,
                        .extends = tile->window.neighbours.extends};
    uint8_t *counts =
        memcpy(vxp_table_column(found, &vxp_equals_column), touching, (size_t)found->list.count);
    vxp_groups groups;
    const vxp_status status = join(tile->context->cpu, found, &job, &groups);
    for (int64_t at = 0; status == VXP_OK && at < found->list.count; at++)
        if (job.equals[at] != 0)
            counts[at] = (uint8_t)(counts[at] - job.equals[at] + VXP_LEAKS);
    free(job.equals);
    return status;
}

/* Marks the members of complete plateaus, and copies them to the CPU worker's candidates, which
 * then are the job's peaks. */
static vxp_status take_complete(vxp_block_state *state, bool all, vxp_groups groups,
                                vxp_plateaus *job)
{
    vxp_worker *cpu = state->context->cpu;
    const vxp_list_view stored = vxp_list_view_of(&state->candidates.list);
    uint8_t *equals = vxp_table_column(&state->candidates, &vxp_equals_column);
    VXP_TRY(vxp_clear_candidates(cpu, stored.count));
    bool *lacks_members = vxp_allocate_zeroed(cpu->engine->error, groups.count, sizeof(bool));
    if (lacks_members == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t at = 0; !all && at < stored.count; at++)
        if (groups.group_of[at] != VXP_ALONE && job->equals[at] % VXP_LEAKS != 0)
            lacks_members[groups.group_of[at]] = true;
    job->peaks = &cpu->candidates;
    for (int64_t at = 0; at < stored.count; at++)
        if (groups.group_of[at] != VXP_ALONE && !lacks_members[groups.group_of[at]]) {
            job->equals[job->peaks->count] = equals[at];
            vxp_list_append(job->peaks, stored.indices[at], stored.values[at]);
            equals[at] = COMPLETE;
        }
    free(lacks_members);
    return VXP_OK;
}

/* Of the marked members, keeps those that became peaks, with their own columns but for the
 * position. */
static void keep_merged(vxp_block_state *state, const vxp_table *merged)
{
    vxp_table *table = &state->candidates;
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    const vxp_list_view peaks = vxp_list_view_of(&merged->list);
    const vxp_double3 *means = vxp_table_column(merged, &vxp_position_column);
    vxp_double3 *positions = vxp_table_column(table, &vxp_position_column);
    uint8_t *equals = vxp_table_column(table, &vxp_equals_column);
    const uint8_t *failed = vxp_table_column(table, &vxp_failed_column);
    table->list.count = 0;
    for (int64_t at = 0, next = 0; at < stored.count; at++) {
        if (equals[at] == COMPLETE) {
            if (next == peaks.count || peaks.indices[next] != stored.indices[at]) {
                state->dropped[VXP_STEP_PLATEAU]++;
                continue;
            }
            equals[at] = 0;
            if (!vxp_is_placed_by_fit(table, at))
                positions[at] = means[next];
            next++;
            if (!vxp_state_screen(state, stored.indices[at], stored.values[at], failed[at]))
                continue;
        }
        vxp_table_append(table, table, at);
    }
}

static vxp_status merge_complete(vxp_block_state *state, bool all, vxp_plateaus *job)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_groups groups;
    VXP_TRY(join(cpu, &state->candidates, job, &groups));
    VXP_TRY(take_complete(state, all, groups, job));
    if (job->peaks->count == 0)
        return VXP_OK;
    VXP_TRY(vxp_merge_plateaus(cpu, job, state->whole.shape));
    keep_merged(state, &cpu->merged);
    return VXP_OK;
}

vxp_status vxp_state_merge_plateaus(vxp_block_state *state, bool all)
{
    if (!state->has_plateaus || state->candidates.list.count == 0)
        return VXP_OK;
    VXP_TRY(vxp_sort_table(state->context->cpu, &state->volume, &state->candidates));
    vxp_plateaus job = {.volume = state->volume, .extends = state->window.neighbours.extends};
    const vxp_status status = merge_complete(state, all, &job);
    free(job.equals);
    return status;
}
