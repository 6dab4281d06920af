/* A tile's list holds the candidates of its halo too, and some more, since windows are cut short
 * there. That is enough: an equal voxel that is not on the list is surely no candidate, and within
 * one voxel of the core the list is exact, so the contacts of the core's runs are.
 *
 * Any member of a plateau that leaves the core may become its peak, when the voxels are gone. So if
 * columns can differ between members, each is kept to get its own, and those that turn out alike
 * become runs again as they are stored. */
#include "blocks/tile_plateaus.h"

#include "search/candidates.h"

/* Beside VXP_MARK_PEAK, for a root: part of its group lies outside the core. */
#define MARK_OPEN 1

/* While the tile is merged, the members' column has these too. */
#define GONE UINT64_MAX
#define FOREIGN (UINT64_MAX - 1) /* outside the core, or part of a longer run */

static uint64_t *members_of(const vxp_tile_peaks *tile)
{
    return vxp_table_column(tile->found, &vxp_member_column);
}

/* Gives the job the candidates with their indices in the whole, so that sums are the whole's. A run
 * ends at the core's faces, and where the tests' verdict changes. */
static vxp_status find_runs(vxp_tile_peaks *tile, uint8_t *marks)
{
    vxp_worker *cpu = tile->plan.context->cpu;
    const vxp_placement *place = &tile->plan.inputs.place;
    const vxp_list_view found = vxp_list_view_of(&tile->found->list);
    const vxp_box core = vxp_region_box(&tile->core);
    uint64_t *members = members_of(tile);
    VXP_TRY(vxp_clear_candidates(cpu, found.count));
    for (int64_t at = 0; at < found.count; at++) {
        const vxp_site site = vxp_site_in_whole(place, found.indices[at]);
        const bool is_wanted =
            vxp_box_contains(core, site.voxel) &&
            vxp_key(&tile->state->volume.keys, found.values[at]) <= tile->ceiling;
        vxp_list_append(&cpu->candidates, vxp_index_of_site(place, site), found.values[at]);
        members[at] =
            is_wanted ? vxp_member_word((vxp_member){.failed = tile->failed[at]}) : FOREIGN;
        if (at > 0 && marks[at] != 0 && members[at] != members[at - 1])
            marks[at] |= VXP_MARK_START;
    }
    tile->merging = (vxp_merging){.volume = tile->state->volume,
                                  .extends = tile->state->window.neighbours.extends,
                                  .peaks = vxp_list_view_of(&cpu->candidates),
                                  .marks = marks};
    return vxp_find_runs(cpu, &tile->merging);
}

/* Makes a plateau of every group that does not leak, since an open one's tells where it is thick.
 */
static vxp_status judge_groups(vxp_tile_peaks *tile)
{
    vxp_worker *cpu = tile->plan.context->cpu;
    vxp_merging *job = &tile->merging;
    const uint64_t *members = members_of(tile);
    VXP_TRY(vxp_join_runs(cpu, job));
    for (int64_t run = 0; run < job->runs.count; run++)
        if (members[job->starts[run]] == FOREIGN)
            job->run_marks[job->runs.parents[run]] |= MARK_OPEN;
    return vxp_center_plateaus(cpu, job);
}

/* Whether the members of an open plateau may differ in a column that its peak will need. The mean
 * takes the place of the position where the plateau is thick. */
static bool needs_each_member(const vxp_tile_peaks *tile, const vxp_plateau *plateau)
{
    const vxp_int3 extends = tile->merging.extends;
    const bool is_thick = (plateau->is_thick_z || extends.z == 0) &&
                          (plateau->is_thick_y || extends.y == 0) &&
                          (plateau->is_thick_x || extends.x == 0);
    const bool has_more_columns = tile->state->members.column_count > 2; /* member, position */
    return has_more_columns || (tile->state->whole.options.refine != VXP_REFINE_NONE && !is_thick);
}

static void leave_open(const vxp_tile_peaks *tile, int64_t run, uint64_t *members)
{
    const vxp_merging *job = &tile->merging;
    const vxp_plateau *plateau = vxp_plateau_with(job, run);
    const uint8_t *marks = job->marks + job->starts[run];
    const int32_t length = job->runs.lengths[run];
    vxp_member member = vxp_member_of(members[0]);
    member.kind = plateau != NULL ? VXP_MEMBER_RUN : VXP_MEMBER_LEAKING;
    if (plateau != NULL && member.failed == 0 && needs_each_member(tile, plateau)) {
        for (int32_t i = 0; i < length; i++)
            members[i] = vxp_member_word(
                (vxp_member){member.kind, member.failed, 1, marks[i] & VXP_MARK_EQUALS});
        return;
    }
    member.length = length;
    member.contacts = -2 * (length - 1) - job->runs.contacts[run];
    for (int32_t i = 0; i < length; i++) {
        member.contacts += marks[i] & VXP_MARK_EQUALS;
        members[i] = FOREIGN;
    }
    members[0] = vxp_member_word(member);
}

static void settle_runs(vxp_tile_peaks *tile)
{
    const vxp_merging *job = &tile->merging;
    for (int64_t run = 0; run < job->runs.count; run++) {
        uint64_t *members = members_of(tile) + job->starts[run];
        if (members[0] == FOREIGN)
            continue;
        if ((job->run_marks[vxp_root_of(job, run)] & MARK_OPEN) != 0) {
            leave_open(tile, run, members);
            continue;
        }
        const int64_t peak = vxp_peak_in_run(job, run);
        for (int64_t i = 0; i < job->runs.lengths[run]; i++)
            members[i] = i == peak ? members[i] : GONE;
        tile->merged_away += job->runs.lengths[run] - (peak >= 0);
    }
}

static bool is_peak(uint64_t word)
{
    return word < FOREIGN && vxp_member_of(word).kind == VXP_MEMBER_NONE;
}

/* Makes the CPU worker's candidates the tile's peaks, or else the voxels that may yet be peaks. */
static vxp_status list_candidates(const vxp_tile_peaks *tile, bool peaks)
{
    vxp_worker *cpu = tile->plan.context->cpu;
    const vxp_list_view found = vxp_list_view_of(&tile->found->list);
    const uint64_t *members = members_of(tile);
    VXP_TRY(vxp_clear_candidates(cpu, found.count));
    for (int64_t at = 0; at < found.count; at++)
        if (members[at] != GONE && is_peak(members[at]) == peaks)
            vxp_list_append(&cpu->candidates, found.indices[at], found.values[at]);
    cpu->candidates.in_index_order = true;
    return VXP_OK;
}

/* Drops the peaks that have a later rival here. One that is near an equal voxel whose fate is not
 * known is held instead, since either may yet drop the other. */
static vxp_status meet_rivals(const vxp_tile_peaks *tile)
{
    vxp_context *context = tile->plan.context;
    const vxp_volume *volume = &tile->plan.inputs.response;
    VXP_TRY(list_candidates(tile, false));
    VXP_TRY(vxp_sort_candidates_into(context->cpu, volume, VXP_ORDER_VALUE, &context->on_host));
    VXP_TRY(list_candidates(tile, true));
    VXP_TRY(vxp_sort_candidates(context->cpu, volume, VXP_ORDER_VALUE));
    const vxp_list_view unknown = vxp_list_view_of(&context->on_host);
    const vxp_list_view peaks = vxp_list_view_of(&context->cpu->candidates);
    const vxp_list_view found = vxp_list_view_of(&tile->found->list);
    const vxp_neighbours window = vxp_window_on_host(context, &tile->plan.window);
    for (int64_t at = 0; at < peaks.count; at++) {
        const int64_t index = peaks.indices[at];
        const vxp_box near =
            vxp_window(vxp_site_of(volume, index).voxel, window.reach, volume->shape);
        const vxp_rank rank = vxp_rank_of(volume, VXP_ORDER_VALUE, index, peaks.values[at]);
        const bool is_held = vxp_find_equal(volume, unknown, rank, near, 0) >= 0;
        const bool is_beaten = vxp_has_later_rival(volume, &window, peaks, at);
        if (!is_held && !is_beaten)
            continue;
        uint64_t *word = members_of(tile) + vxp_place_of(found.indices, found.count, index);
        const vxp_member held = {.kind = is_beaten ? VXP_MEMBER_BEATEN : VXP_MEMBER_HELD,
                                 .failed = vxp_member_of(*word).failed};
        *word = is_held ? vxp_member_word(held) : GONE;
    }
    return VXP_OK;
}

vxp_status vxp_merge_in_tile(vxp_tile_peaks *tile, uint8_t *marks)
{
    vxp_table *found = tile->found;
    VXP_TRY(vxp_table_add(tile->plan.context->cpu->engine, found, &vxp_member_column));
    VXP_TRY(find_runs(tile, marks));
    VXP_TRY(judge_groups(tile));
    settle_runs(tile);
    if (tile->state->has_rivals)
        VXP_TRY(meet_rivals(tile));
    uint64_t *members = members_of(tile);
    const int64_t count = found->list.count;
    found->list.count = 0;
    for (int64_t at = 0; at < count; at++) {
        if (members[at] >= FOREIGN)
            continue;
        tile->failed[found->list.count] = tile->failed[at];
        members[at] = is_peak(members[at]) ? 0 : members[at];
        vxp_table_append(found, found, at);
    }
    return VXP_OK;
}

/* A run's position is 0 on the axes that the mean will take, so that it tells no two apart. */
void vxp_place_in_tile(const vxp_tile_peaks *tile)
{
    const vxp_merging *job = &tile->merging;
    const vxp_list_view found = vxp_list_view_of(&tile->found->list);
    const uint64_t *members = members_of(tile);
    const uint8_t *fixed = vxp_fixed_positions(tile->found);
    vxp_double3 *positions = vxp_table_column(tile->found, &vxp_position_column);
    for (int64_t at = 0, run = 0; at < found.count; at++) {
        while (run < job->runs.count &&
               job->runs.indices[run] + job->runs.lengths[run] <= found.indices[at])
            run++;
        if (run == job->runs.count || job->runs.indices[run] > found.indices[at] ||
            (fixed != NULL && fixed[at] != 0))
            continue;
        const vxp_plateau *plateau = vxp_plateau_with(job, run);
        vxp_plateau own =
            plateau != NULL ? *plateau : (vxp_plateau){1, {0}, 0, 0, true, true, true};
        if (vxp_member_of(members[at]).length > 0)
            own.sum = vxp_int3_all(0);
        positions[at] = vxp_plateau_position(&own, tile->state->whole.shape, positions[at]);
    }
}
