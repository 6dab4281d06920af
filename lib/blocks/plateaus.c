#include "blocks/plateaus.h"

#include "blocks/budget.h"
#include "search/candidates.h"
#include "search/merge.h"

#define MOST_CONTACTS 26 /* of a voxel */

const vxp_column_kind vxp_member_column = {
    .names = {"member"}, .type = VXP_U64, .is_internal = true};

static bool is_run(vxp_member member)
{
    return member.kind == VXP_MEMBER_RUN || member.kind == VXP_MEMBER_LEAKING;
}

static bool is_leaking(vxp_member member)
{
    return member.kind == VXP_MEMBER_LEAKING;
}

bool vxp_is_possible_member(const vxp_block_state *state, int64_t index, uint64_t word)
{
    const vxp_member member = vxp_member_of(word);
    const int64_t x = index % state->volume.shape.x;
    const int64_t room =
        vxp_min(state->volume.shape.x - x, VXP_LONGEST_STORED_RUN - x % VXP_LONGEST_STORED_RUN);
    return member.kind <= (state->has_rivals ? VXP_MEMBER_BEATEN : VXP_MEMBER_LEAKING) &&
           member.failed <= 1 + VXP_UNCOUNTED && is_run(member) == (member.length > 0) &&
           member.length <= room && member.contacts <= MOST_CONTACTS * member.length &&
           (member.kind != VXP_MEMBER_NONE || word == 0);
}

static vxp_double3 position_of_voxel(const vxp_block_state *state, int64_t index)
{
    const vxp_int3 at = vxp_site_of(&state->volume, index).voxel;
    return vxp_unsqueeze(vxp_double3_of((double)at.z, (double)at.y, (double)at.x),
                         state->whole.shape);
}

vxp_table *vxp_table_for(vxp_block_state *state, const vxp_table *from, int64_t at)
{
    const uint64_t *members = vxp_table_column(from, &vxp_member_column);
    if (vxp_is_member(members, at))
        return &state->members;
    if (members == NULL || vxp_table_find(&state->candidates, &vxp_position_column) >= 0)
        return &state->candidates;
    const vxp_double3 own = ((const vxp_double3 *)vxp_table_column(from, &vxp_position_column))[at];
    const vxp_double3 voxel = position_of_voxel(state, vxp_list_view_of(&from->list).indices[at]);
    return own.z == voxel.z && own.y == voxel.y && own.x == voxel.x ? &state->candidates
                                                                    : &state->members;
}

static bool has_same_columns(const vxp_table *a, int64_t in_a, const vxp_table *b, int64_t in_b)
{
    for (int column = 0; column < a->column_count; column++) {
        const size_t size = vxp_column_bytes(a->kinds[column]);
        if (!a->kinds[column]->is_internal &&
            memcmp((const char *)a->columns[column].data + (size_t)in_a * size,
                   (const char *)vxp_table_column(b, a->kinds[column]) + (size_t)in_b * size,
                   size) != 0)
            return false;
    }
    return true;
}

void vxp_append_member(const vxp_block_state *state, vxp_table *to, const vxp_table *from,
                       int64_t at)
{
    const int64_t last = to->list.count - 1;
    const vxp_list_view stored = vxp_list_view_of(&to->list);
    const vxp_list_view added = vxp_list_view_of(&from->list);
    uint64_t *members = vxp_table_column(to, &vxp_member_column);
    if (last >= 0 && vxp_is_member(members, last)) {
        vxp_member run = vxp_member_of(members[last]);
        const vxp_member own =
            vxp_member_of(((const uint64_t *)vxp_table_column(from, &vxp_member_column))[at]);
        if (is_run(own) && own.kind == run.kind && own.failed == run.failed &&
            state->window.neighbours.extends.x != 0 &&
            added.indices[at] == stored.indices[last] + run.length &&
            added.values[at] == stored.values[last] &&
            added.indices[at] % state->volume.shape.x % VXP_LONGEST_STORED_RUN != 0 &&
            (own.failed != 0 || is_leaking(own) || has_same_columns(to, last, from, at))) {
            run.length += own.length;
            /* Each counted the other, unless the bytes were wrong. */
            run.contacts = (int32_t)vxp_max(run.contacts + own.contacts - 2, 0);
            members[last] = vxp_member_word(run);
            return;
        }
    }
    vxp_table_append(to, from, at);
}

/* Joins those of the members, in index order, that are `wanted`. */
static vxp_status join_members(vxp_block_state *state, bool (*wanted)(vxp_member), vxp_merging *job)
{
    const vxp_list_view stored = vxp_list_view_of(&state->members.list);
    const uint64_t *members = vxp_table_column(&state->members, &vxp_member_column);
    int64_t count = 0;
    for (int64_t at = 0; at < stored.count; at++)
        count += wanted(vxp_member_of(members[at]));
    *job = (vxp_merging){.volume = state->volume, .extends = state->window.neighbours.extends};
    VXP_TRY(vxp_reserve_runs(state->context->cpu, count, job));
    for (int64_t at = 0, run = 0; run < count; at++) {
        const vxp_member member = vxp_member_of(members[at]);
        if (wanted(member))
            vxp_set_run(job, run++, stored.indices[at], stored.values[at], member.length,
                        member.contacts);
    }
    return vxp_join_runs(state->context->cpu, job);
}

/* In place of VXP_MARK_PEAK, for a root: its plateau has no peak, whether or not it is complete. */
#define MARK_LEAKS 1

/* Leaves VXP_MARK_PEAK only on the roots of complete plateaus that stand, and on no more of them
 * than fit. `are_left` says whether that left any out. */
static vxp_status judge_plateaus(vxp_block_state *state, const vxp_merging *job, bool *are_left)
{
    const uint64_t *members = vxp_table_column(&state->members, &vxp_member_column);
    for (int64_t at = 0, run = 0; run < job->runs.count; at++) {
        const vxp_member member = vxp_member_of(members[at]);
        if (is_leaking(member))
            job->run_marks[job->runs.parents[run]] = MARK_LEAKS;
        run += is_run(member);
    }
    int64_t room = vxp_most_plateaus(state);
    for (int64_t run = 0; run < job->runs.count; run++)
        if (job->run_marks[run] == VXP_MARK_PEAK && --room < 0)
            job->run_marks[run] = 0;
    *are_left = room < 0;
    int64_t voxels = 0;
    for (int64_t run = 0; run < job->runs.count; run++)
        if (job->run_marks[job->runs.parents[run]] == VXP_MARK_PEAK)
            voxels += job->runs.lengths[run];
    const int64_t most = vxp_most_members(state->volume.shape);
    if (voxels > most)
        return VXP_FAIL(&state->context->error, VXP_ERROR_LIMIT,
                        "plateaus have more than %lld voxels, the limit for an array of this "
                        "shape: use a stricter threshold, or ties last",
                        (long long)most);
    return VXP_OK;
}

/* Turns a run into the peak of its plateau, `step` voxels along it. Returns whether to keep that.
 */
static bool make_peak(vxp_block_state *state, int64_t at, int64_t step, const vxp_plateau *plateau)
{
    const vxp_table *table = &state->members;
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    uint64_t *word = (uint64_t *)vxp_table_column(table, &vxp_member_column) + at;
    vxp_double3 *position = (vxp_double3 *)vxp_table_column(table, &vxp_position_column) + at;
    const uint8_t *fixed = vxp_fixed_positions(table);
    ((int64_t *)table->list.indices.data)[at] += step;
    if (fixed == NULL || fixed[at] == 0)
        *position = vxp_plateau_position(plateau, state->whole.shape, *position);
    const vxp_member held = {.kind = VXP_MEMBER_HELD, .failed = vxp_member_of(*word).failed};
    *word = state->has_rivals ? vxp_member_word(held) : 0;
    return state->has_rivals ||
           vxp_state_screen(state, stored.indices[at], stored.values[at], held.failed);
}

/* Of a plateau that leaks, only the runs with contacts left are kept, to tell those that are yet to
 * come. They are left with just those contacts, and are not lengthened until they have the others.
 */
static void replace_runs(vxp_block_state *state, const vxp_merging *job, bool all)
{
    vxp_table *table = &state->members;
    const int64_t count = table->list.count;
    uint64_t *members = vxp_table_column(table, &vxp_member_column);
    int64_t merged_away = 0;
    table->list.count = 0;
    for (int64_t at = 0, next = 0; at < count; at++) {
        vxp_member member = vxp_member_of(members[at]);
        const int64_t run = next;
        next += is_run(member);
        const uint8_t mark = is_run(member) ? job->run_marks[vxp_root_of(job, run)] : 0;
        if (mark == MARK_LEAKS && !all && job->runs.contacts[run] > 0) {
            member.kind = VXP_MEMBER_LEAKING;
            member.contacts = job->runs.contacts[run];
            members[at] = vxp_member_word(member);
            vxp_table_append(table, table, at);
            continue;
        }
        if (is_run(member) && (all || mark != 0)) {
            const int64_t step = vxp_peak_in_run(job, run);
            merged_away += member.length - (step >= 0);
            if (step < 0 || !make_peak(state, at, step, vxp_plateau_with(job, run)))
                continue;
        }
        vxp_append_member(state, table, table, at);
    }
    vxp_state_count_members(state, merged_away);
}

/* Gives the leaking runs that were kept their contacts with each other again, which are those that
 * joining them takes off. */
static vxp_status restore_contacts(vxp_block_state *state)
{
    vxp_merging job;
    VXP_TRY(join_members(state, is_leaking, &job));
    vxp_table *table = &state->members;
    const int64_t count = table->list.count;
    uint64_t *members = vxp_table_column(table, &vxp_member_column);
    table->list.count = 0;
    for (int64_t at = 0, run = 0; at < count; at++) {
        vxp_member member = vxp_member_of(members[at]);
        if (is_leaking(member)) {
            member.contacts += member.contacts - job.runs.contacts[run++];
            members[at] = vxp_member_word(member);
        }
        vxp_append_member(state, table, table, at);
    }
    return VXP_OK;
}

/* The budget has room for sorting or for joining, so each frees its memory before the other. */
static vxp_status merge_runs(vxp_block_state *state, bool all)
{
    vxp_worker *cpu = state->context->cpu;
    VXP_TRY(vxp_sort_table(cpu, &state->volume, &state->members));
    vxp_release_candidates(cpu);
    for (bool are_left = true; are_left;) {
        vxp_merging job;
        VXP_TRY(join_members(state, is_run, &job));
        VXP_TRY(judge_plateaus(state, &job, &are_left));
        VXP_TRY(vxp_center_plateaus(cpu, &job));
        replace_runs(state, &job, all && !are_left);
        VXP_TRY(restore_contacts(state));
    }
    vxp_release_runs(cpu);
    return VXP_OK;
}

static bool is_rivalled(const vxp_block_state *state, vxp_list_view held, int64_t index,
                        uint64_t value)
{
    const int64_t place = vxp_find_peak(&state->volume, held, VXP_ORDER_VALUE, index, value);
    return vxp_has_later_rival(&state->volume, &state->window.neighbours, held, place);
}

/* Lets the peaks that were held meet their rivals, once all are there. */
static vxp_status release_held(vxp_block_state *state)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_table *table = &state->members;
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    uint64_t *members = vxp_table_column(table, &vxp_member_column);
    VXP_TRY(vxp_clear_candidates(cpu, stored.count));
    for (int64_t at = 0; at < stored.count; at++)
        if (vxp_is_member(members, at))
            vxp_list_append(&cpu->candidates, stored.indices[at], stored.values[at]);
    VXP_TRY(vxp_sort_candidates(cpu, &state->volume, VXP_ORDER_VALUE));
    VXP_TRY(
        vxp_make_window(state->context, cpu, &state->whole, state->whole.shape, &state->window));
    const vxp_list_view held = vxp_list_view_of(&cpu->candidates);
    table->list.count = 0;
    for (int64_t at = 0; at < stored.count; at++) {
        const vxp_member member = vxp_member_of(members[at]);
        const int64_t index = stored.indices[at];
        const uint64_t value = stored.values[at];
        members[at] = 0;
        if (member.kind == VXP_MEMBER_NONE ||
            (member.kind == VXP_MEMBER_HELD && !is_rivalled(state, held, index, value) &&
             vxp_state_screen(state, index, value, member.failed)))
            vxp_table_append(table, table, at);
    }
    return VXP_OK;
}

/* Moves to the candidates what can do without the members' columns. */
static vxp_status move_peaks(vxp_block_state *state)
{
    vxp_table *members = &state->members;
    const int64_t count = members->list.count;
    VXP_TRY(vxp_table_reserve(state->context->cpu->engine, &state->candidates,
                              state->candidates.list.count + count));
    members->list.count = 0;
    for (int64_t at = 0; at < count; at++)
        vxp_table_append(vxp_table_for(state, members, at), members, at);
    return VXP_OK;
}

vxp_status vxp_state_merge_plateaus(vxp_block_state *state, bool all)
{
    if (state->members.list.count == 0)
        return VXP_OK;
    VXP_TRY(merge_runs(state, all));
    if (all && state->has_rivals)
        VXP_TRY(release_held(state));
    return all ? move_peaks(state) : VXP_OK;
}

vxp_status vxp_state_join_tables(vxp_block_state *state)
{
    vxp_table *candidates = &state->candidates;
    if (state->members.list.count == 0)
        return VXP_OK;
    VXP_TRY(vxp_table_add(state->context->cpu->engine, candidates, &vxp_position_column));
    const vxp_list_view stored = vxp_list_view_of(&candidates->list);
    vxp_double3 *positions = vxp_table_column(candidates, &vxp_position_column);
    for (int64_t at = 0; at < stored.count; at++)
        positions[at] = position_of_voxel(state, stored.indices[at]);
    VXP_TRY(move_peaks(state));
    vxp_table_release(&state->members);
    return VXP_OK;
}
