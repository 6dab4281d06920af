#include "blocks/plateaus.h"

#include <stdlib.h>

#include "blocks/keep.h"
#include "search/candidates.h"
#include "search/plateau.h"

/* Gives the job a copy of the store's counts, for free(), and joins its peaks. */
static vxp_status join(vxp_worker *cpu, vxp_store *store, vxp_plateaus *job, vxp_groups *groups)
{
    job->peaks = &store->list;
    job->equals = vxp_allocate_zeroed(cpu->engine->error, store->list.count, sizeof *job->equals);
    if (job->equals == NULL)
        return VXP_ERROR_MEMORY;
    memcpy(job->equals, store->equals.data, (size_t)store->list.count);
    return vxp_join_plateaus(cpu, job, groups);
}

vxp_status vxp_count_members(vxp_worker *cpu, const vxp_plan *tile, vxp_store *found)
{
    vxp_plateaus job = {.volume = tile->volume, .extends = tile->window.neighbours.extends};
    vxp_groups groups;
    const vxp_status status = join(cpu, found, &job, &groups);
    uint8_t *counts = found->equals.data;
    for (int64_t at = 0; status == VXP_OK && at < found->list.count; at++)
        if (job.equals[at] != 0)
            counts[at] = (uint8_t)(counts[at] - job.equals[at] + VXP_LEAKS);
    free(job.equals);
    return status;
}

/* Moves the members of complete plateaus from the store to the CPU worker's candidates, which then
 * are the job's peaks. */
static vxp_status take_complete(vxp_block_state *state, bool all, vxp_groups groups,
                                vxp_plateaus *job)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_store *store = &state->candidates;
    const int64_t count = store->list.count;
    VXP_TRY(vxp_clear_candidates(cpu, count));
    bool *lacks_members = vxp_allocate_zeroed(cpu->engine->error, groups.count, sizeof(bool));
    if (lacks_members == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t at = 0; !all && at < count; at++)
        if (groups.labels[at] != VXP_ALONE && job->equals[at] % VXP_LEAKS != 0)
            lacks_members[groups.labels[at]] = true;
    job->peaks = &cpu->candidates;
    store->list.count = 0;
    for (int64_t at = 0; at < count; at++) {
        const vxp_entry entry = vxp_store_get(store, at);
        if (groups.labels[at] == VXP_ALONE || lacks_members[groups.labels[at]]) {
            vxp_store_append(store, &entry);
        } else {
            job->equals[job->peaks->count] = entry.equals;
            vxp_list_append(job->peaks, entry.index, entry.value);
        }
    }
    free(lacks_members);
    return VXP_OK;
}

static vxp_status merge_complete(vxp_block_state *state, bool all, vxp_plateaus *job)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_groups groups;
    VXP_TRY(join(cpu, &state->candidates, job, &groups));
    VXP_TRY(take_complete(state, all, groups, job));
    const int64_t members = job->peaks->count;
    if (members == 0)
        return VXP_OK;
    vxp_merged merged;
    VXP_TRY(vxp_merge_plateaus(cpu, job, &merged));
    state->dropped[VXP_STEP_PLATEAU] += members - merged.count;
    const vxp_volume unsqueezed = {.items = state->whole.items, .shape = state->whole.shape};
    const vxp_list_view peaks = vxp_list_view_of(job->peaks);
    for (int64_t at = 0; at < merged.count; at++) {
        const vxp_entry peak = {.index = peaks.indices[at],
                                .value = peaks.values[at],
                                .position = vxp_unsqueeze(merged.means[at], state->whole.shape)};
        if (vxp_state_screen(state, &peak, vxp_site_of(&unsqueezed, peak.index)))
            vxp_store_append(&state->candidates, &peak);
    }
    return VXP_OK;
}

vxp_status vxp_state_merge_plateaus(vxp_block_state *state, bool all)
{
    if (!state->candidates.has_equals || state->candidates.list.count == 0)
        return VXP_OK;
    VXP_TRY(vxp_store_sort(state->context->cpu, &state->volume, &state->candidates));
    vxp_plateaus job = {.volume = state->volume, .extends = state->window.neighbours.extends};
    const vxp_status status = merge_complete(state, all, &job);
    free(job.equals);
    return status;
}
