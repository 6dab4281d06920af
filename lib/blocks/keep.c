/* A member of a plateau is not judged by itself: the plateau's peak is, once it is merged. */
#include "blocks/keep.h"

#include "blocks/budget.h"
#include "blocks/plateaus.h"
#include "candidates.h"
#include "peaks.h"

#define FIRST_CAPACITY 4096

static bool misses_top(const vxp_ledger *ledger, const vxp_entry *candidate, int64_t item)
{
    const vxp_cutoff cutoff = ledger->cutoffs[item];
    const uint64_t key = vxp_key(&ledger->volume.keys, candidate->value);
    return candidate->equals == 0 && (ledger->whole.options.top == 0 || key < cutoff.key ||
                                      (key == cutoff.key && candidate->index > cutoff.index));
}

bool vxp_ledger_screen(vxp_ledger *ledger, const vxp_entry *candidate, vxp_site site)
{
    const vxp_request *whole = &ledger->whole;
    if (candidate->equals == 0 && !vxp_is_inside_border(ledger->volume.shape, vxp_border_of(whole),
                                                        vxp_squeeze(site.voxel, whole->shape, 0))) {
        ledger->dropped[VXP_STEP_BORDER]++;
        return false;
    }
    const bool misses = misses_top(ledger, candidate, site.item);
    ledger->dropped[VXP_STEP_TOP] += misses;
    return !misses;
}

static vxp_status raise_cutoffs(vxp_ledger *ledger)
{
    vxp_worker *cpu = ledger->context->cpu;
    const vxp_store *store = &ledger->candidates;
    VXP_TRY(vxp_clear_candidates(cpu, store->list.count));
    for (int64_t at = 0; at < store->list.count; at++) {
        const vxp_entry entry = vxp_store_get(store, at);
        if (entry.equals == 0)
            vxp_list_append(&cpu->candidates, entry.index, entry.value);
    }
    VXP_TRY(vxp_sort_candidates(cpu, &ledger->volume, VXP_ORDER_VALUE));
    const vxp_columns sorted = vxp_columns_of(&cpu->candidates);
    const int64_t last = ledger->whole.options.top - 1;
    for (int64_t item = 0; sorted.count > 0 && item < ledger->whole.items; item++) {
        const vxp_columns own =
            vxp_item_columns(sorted, item, vxp_voxel_count(ledger->whole.shape));
        if (own.count > last)
            ledger->cutoffs[item] =
                (vxp_cutoff){vxp_key(&ledger->volume.keys, own.values[last]), own.indices[last]};
    }
    return VXP_OK;
}

vxp_status vxp_ledger_thin(vxp_ledger *ledger)
{
    VXP_TRY(vxp_ledger_merge_plateaus(ledger, false));
    vxp_store *store = &ledger->candidates;
    const int64_t count = store->list.count;
    const int64_t top = ledger->whole.options.top;
    /* A chain of suppression can reach any candidate, so with a distance none is sure to go. */
    if (ledger->whole.options.min_distance > 0 || top == 0 || count <= top)
        return VXP_OK;
    VXP_TRY(raise_cutoffs(ledger));
    store->list.count = 0;
    for (int64_t at = 0; at < count; at++) {
        const vxp_entry entry = vxp_store_get(store, at);
        if (!misses_top(ledger, &entry, vxp_item_of(&ledger->volume, entry.index)))
            vxp_store_append(store, &entry);
    }
    ledger->dropped[VXP_STEP_TOP] += count - store->list.count;
    return VXP_OK;
}

static vxp_status make_room(vxp_ledger *ledger)
{
    const int64_t most = vxp_most_candidates(ledger);
    const bool was_at_most = ledger->candidates.list.count >= most;
    VXP_TRY(vxp_ledger_thin(ledger));
    const int64_t count = ledger->candidates.list.count;
    /* With less to spare, it would be thinned over and over. */
    if (was_at_most && count >= most - most / 8)
        return vxp_refuse_candidates(ledger);
    return vxp_store_reserve(ledger->context->cpu, &ledger->candidates,
                             vxp_min(vxp_max(2 * count, FIRST_CAPACITY), most));
}

vxp_status vxp_ledger_keep(vxp_ledger *ledger, const vxp_entry *candidate)
{
    if (ledger->candidates.list.count == vxp_list_capacity(&ledger->candidates.list))
        VXP_TRY(make_room(ledger));
    vxp_store_append(&ledger->candidates, candidate);
    return VXP_OK;
}

/* Gives each peak the position that was stored with it. */
static vxp_status look_up_positions(const vxp_ledger *ledger, vxp_peaks *peaks)
{
    const vxp_columns stored = vxp_columns_of(&ledger->candidates.list);
    const vxp_columns listed = vxp_columns_of(&peaks->list);
    const vxp_double3 *known = ledger->candidates.positions.data;
    VXP_TRY(vxp_buffer_reserve(ledger->context->cpu->engine, &peaks->positions, listed.count,
                               sizeof *known));
    vxp_double3 *positions = peaks->positions.data;
    for (int64_t at = 0; at < listed.count; at++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
        positions[at] = known[vxp_count_below(stored.indices, stored.count, listed.indices[at])];
    peaks->has_positions = listed.count > 0;
    return VXP_OK;
}

/* Copies the store's list, which stays to say where positions are. */
static vxp_status load_candidates(vxp_ledger *ledger)
{
    vxp_worker *cpu = ledger->context->cpu;
    vxp_store *store = &ledger->candidates;
    if (store->has_positions)
        VXP_TRY(vxp_store_sort(cpu, &ledger->volume, store));
    const vxp_columns stored = vxp_columns_of(&store->list);
    VXP_TRY(vxp_clear_candidates(cpu, stored.count));
    for (int64_t at = 0; at < stored.count; at++)
        vxp_list_append(&cpu->candidates, stored.indices[at], stored.values[at]);
    cpu->candidates.in_index_order = store->has_positions;
    return VXP_OK;
}

vxp_status vxp_ledger_select(vxp_ledger *ledger, const vxp_worker *worker, vxp_peaks *peaks)
{
    vxp_context *context = ledger->context;
    if (vxp_select_needs_scratch(ledger))
        vxp_context_trim(context);
    VXP_TRY(vxp_ledger_merge_plateaus(ledger, true));
    VXP_TRY(load_candidates(ledger));
    vxp_request rest = ledger->whole; /* the steps that are left need no voxels */
    rest.options.ties = VXP_TIES_ALL;
    rest.options.refine = VXP_REFINE_NONE;
    const vxp_plan plan = {
        .worker = context->cpu, .volume = ledger->volume, .window = ledger->window};
    vxp_selection selection = {0};
    VXP_TRY(vxp_select(context, &rest, &plan, &selection));
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        selection.dropped[step] += ledger->dropped[step];
    vxp_peaks_clear(peaks);
    VXP_TRY(vxp_peaks_fill(&rest, &plan, &selection, peaks));
    if (ledger->candidates.has_positions)
        VXP_TRY(look_up_positions(ledger, peaks));
    vxp_peaks_describe(&ledger->whole, worker, &ledger->thresholds, peaks);
    return VXP_OK;
}
