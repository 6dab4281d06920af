/* A member of a plateau is not judged by itself: the plateau's peak is, once it is merged. */
#include "blocks/keep.h"

#include "blocks/budget.h"
#include "blocks/plateaus.h"
#include "search/candidates.h"
#include "table/peaks.h"

#define FIRST_CAPACITY 4096

static bool misses_top(const vxp_block_state *state, const vxp_entry *candidate, int64_t item)
{
    const vxp_cutoff cutoff = state->cutoffs[item];
    const uint64_t key = vxp_key(&state->volume.keys, candidate->value);
    return candidate->equals == 0 && (state->whole.options.top == 0 || key < cutoff.key ||
                                      (key == cutoff.key && candidate->index > cutoff.index));
}

bool vxp_state_screen(vxp_block_state *state, const vxp_entry *candidate, vxp_site site)
{
    const vxp_request *whole = &state->whole;
    if (candidate->equals == 0 && !vxp_is_inside_border(state->volume.shape, vxp_border_of(whole),
                                                        vxp_squeeze(site.voxel, whole->shape, 0))) {
        state->dropped[VXP_STEP_BORDER]++;
        return false;
    }
    const bool misses = misses_top(state, candidate, site.item);
    state->dropped[VXP_STEP_TOP] += misses;
    return !misses;
}

static vxp_status raise_cutoffs(vxp_block_state *state)
{
    vxp_worker *cpu = state->context->cpu;
    const vxp_store *store = &state->candidates;
    VXP_TRY(vxp_clear_candidates(cpu, store->list.count));
    for (int64_t at = 0; at < store->list.count; at++) {
        const vxp_entry entry = vxp_store_get(store, at);
        if (entry.equals == 0)
            vxp_list_append(&cpu->candidates, entry.index, entry.value);
    }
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
    vxp_store *store = &state->candidates;
    const int64_t count = store->list.count;
    const int64_t top = state->whole.options.top;
    /* A chain of suppression can reach any candidate, so with a distance none is sure to go. */
    if (state->whole.options.min_distance > 0 || top == 0 || count <= top)
        return VXP_OK;
    VXP_TRY(raise_cutoffs(state));
    store->list.count = 0;
    for (int64_t at = 0; at < count; at++) {
        const vxp_entry entry = vxp_store_get(store, at);
        if (!misses_top(state, &entry, vxp_item_of(&state->volume, entry.index)))
            vxp_store_append(store, &entry);
    }
    state->dropped[VXP_STEP_TOP] += count - store->list.count;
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
    return vxp_store_reserve(state->context->cpu, &state->candidates,
                             vxp_min(vxp_max(2 * count, FIRST_CAPACITY), most));
}

vxp_status vxp_state_keep(vxp_block_state *state, const vxp_entry *candidate)
{
    if (state->candidates.list.count == vxp_list_capacity(&state->candidates.list))
        VXP_TRY(make_room(state));
    vxp_store_append(&state->candidates, candidate);
    return VXP_OK;
}

/* Gives each peak the position that was stored with it. */
static vxp_status look_up_positions(const vxp_block_state *state, vxp_peaks *peaks)
{
    const vxp_list_view stored = vxp_list_view_of(&state->candidates.list);
    const vxp_list_view listed = vxp_list_view_of(&peaks->list);
    const vxp_double3 *known = state->candidates.positions.data;
    VXP_TRY(vxp_buffer_reserve(state->context->cpu->engine, &peaks->positions, listed.count,
                               sizeof *known));
    vxp_double3 *positions = peaks->positions.data;
    for (int64_t at = 0; at < listed.count; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
        positions[at] = known[vxp_count_below(stored.indices, stored.count, listed.indices[at])];
    peaks->has_positions = listed.count > 0;
    return VXP_OK;
}

/* Copies the store's list, which stays to say where positions are. */
static vxp_status load_candidates(vxp_block_state *state)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_store *store = &state->candidates;
    if (store->has_positions)
        VXP_TRY(vxp_store_sort(cpu, &state->volume, store));
    const vxp_list_view stored = vxp_list_view_of(&store->list);
    VXP_TRY(vxp_clear_candidates(cpu, stored.count));
    for (int64_t at = 0; at < stored.count; at++)
        vxp_list_append(&cpu->candidates, stored.indices[at], stored.values[at]);
    cpu->candidates.in_index_order = store->has_positions;
    return VXP_OK;
}

vxp_status vxp_state_select(vxp_block_state *state, const vxp_worker *worker, vxp_peaks *peaks)
{
    vxp_context *context = state->context;
    if (vxp_select_needs_scratch(state))
        vxp_context_trim(context);
    VXP_TRY(vxp_state_merge_plateaus(state, true));
    VXP_TRY(load_candidates(state));
    vxp_request rest = state->whole; /* the steps that are left need no voxels */
    rest.options.ties = VXP_TIES_ALL;
    rest.options.refine = VXP_REFINE_NONE;
    const vxp_plan plan = {
        .worker = context->cpu, .volume = state->volume, .window = state->window};
    vxp_selection selection = {0};
    VXP_TRY(vxp_select(context, &rest, &plan, &selection));
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        selection.dropped[step] += state->dropped[step];
    vxp_peaks_clear(peaks);
    VXP_TRY(vxp_peaks_fill(&rest, &plan, &selection, peaks));
    if (state->candidates.has_positions)
        VXP_TRY(look_up_positions(state, peaks));
    vxp_peaks_describe(&state->whole, worker, &state->thresholds, peaks);
    return VXP_OK;
}
