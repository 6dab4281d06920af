#include "blocks/ledger.h"

#include <stdlib.h>

#include "blocks/budget.h"
#include "candidates.h"
#include "statistics.h"
#include "taps.h"
#include "view.h"

static vxp_sides halo_within(const vxp_request *whole, vxp_int3 reach)
{
    const vxp_int3 most = {vxp_max(whole->shape.z - 1, 0), vxp_max(whole->shape.y - 1, 0),
                           vxp_max(whole->shape.x - 1, 0)};
    return (vxp_sides){
        {0, vxp_min(reach.z, most.z), vxp_min(reach.y, most.y), vxp_min(reach.x, most.x)}};
}

/* A hole within the taps' reach is filled from as far again. Integers have none. */
static vxp_sides filter_halo(const vxp_request *whole)
{
    const vxp_filter filter = whole->filter.filter;
    const vxp_double3 sigma = whole->filter.sigma;
    const int64_t times = vxp_format_of(whole->input.type).mantissa_bits != 0 ? 2 : 1;
    return halo_within(whole, vxp_int3_of(times * vxp_filter_reach(filter, sigma.z),
                                          times * vxp_filter_reach(filter, sigma.y),
                                          times * vxp_filter_reach(filter, sigma.x)));
}

static vxp_sides window_reach(const vxp_request *whole, const vxp_search_window *window)
{
    const vxp_array *footprint = whole->options.footprint;
    if (window->is_empty)
        return halo_within(whole, vxp_int3_all(whole->options.refine == VXP_REFINE_PARABOLA));
    if (footprint == NULL)
        return halo_within(whole, whole->options.radius);
    const vxp_int3 sides = vxp_last_sides(footprint, footprint->axes);
    return halo_within(whole, vxp_int3_of(sides.z / 2, sides.y / 2, sides.x / 2));
}

/* A plateau's members must know which of their neighbours are candidates too. */
static vxp_sides window_halo(const vxp_request *whole, const vxp_search_window *window)
{
    vxp_sides halo = window_reach(whole, window);
    for (int axis = 0; whole->options.ties == VXP_TIES_CENTER && axis < VXP_REGION_AXES; axis++)
        halo.on[axis] += halo.on[axis] > 0;
    return halo;
}

static vxp_status start_items(vxp_ledger *ledger)
{
    vxp_error *error = &ledger->context->error;
    const int64_t items = ledger->whole.items;
    ledger->admitted = vxp_allocate_zeroed(error, items, sizeof *ledger->admitted);
    ledger->extremes = vxp_allocate_zeroed(error, items, sizeof *ledger->extremes);
    ledger->thresholds = vxp_allocate_zeroed(error, items, sizeof *ledger->thresholds);
    ledger->cutoffs = vxp_allocate_zeroed(error, items, sizeof *ledger->cutoffs);
    if (ledger->admitted == NULL || ledger->extremes == NULL || ledger->thresholds == NULL ||
        ledger->cutoffs == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < items; item++) {
        ledger->extremes[item] = VXP_NO_EXTREMES;
        ledger->cutoffs[item].index = INT64_MAX;
    }
    return vxp_settle_thresholds(ledger->context->cpu, &ledger->whole, NULL, ledger->thresholds);
}

vxp_status vxp_ledger_open(vxp_context *context, const vxp_request *whole, bool masked,
                           vxp_ledger *ledger)
{
    const bool center = whole->options.ties == VXP_TIES_CENTER;
    *ledger = (vxp_ledger){
        .context = context,
        .whole = *whole,
        .volume = vxp_volume_of(whole),
        .masked = masked,
        .needs = vxp_threshold_needs_of(whole),
        .filter_halo = filter_halo(whole),
        .threads = 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .candidates = {.has_equals = center,
                       .has_positions = center || whole->options.refine != VXP_REFINE_NONE}};
    VXP_TRY(vxp_make_window(context, context->cpu, whole, &ledger->window));
    ledger->window_halo = window_halo(whole, &ledger->window);
    return start_items(ledger);
}

void vxp_ledger_close(vxp_ledger *ledger)
{
    free(ledger->admitted);
    free(ledger->extremes);
    free(ledger->thresholds);
    free(ledger->cutoffs);
    vxp_store_release(&ledger->sample);
    vxp_store_release(&ledger->candidates);
}

vxp_sides vxp_ledger_halo(const vxp_ledger *ledger)
{
    const int64_t *filter = ledger->filter_halo.on;
    const int64_t *window = ledger->window_halo.on;
    return halo_within(&ledger->whole, vxp_int3_of(filter[1] + window[1], filter[2] + window[2],
                                                   filter[3] + window[3]));
}

bool vxp_ledger_needs_statistics(const vxp_ledger *ledger)
{
    return (ledger->needs.extremes || ledger->needs.spread) &&
           vxp_view_count(&ledger->whole.input) > 0;
}

bool vxp_ledger_needs_count(const vxp_ledger *ledger)
{
    return vxp_ledger_needs_statistics(ledger) && ledger->needs.spread && ledger->masked;
}

void vxp_ledger_add_extremes(vxp_ledger *ledger, int64_t item, vxp_key_range extremes)
{
    vxp_key_range *own = &ledger->extremes[item];
    if (extremes.first > extremes.last)
        return;
    own->first = extremes.first < own->first ? extremes.first : own->first;
    own->last = extremes.last > own->last ? extremes.last : own->last;
}

int64_t vxp_ledger_admitted(const vxp_ledger *ledger, int64_t item)
{
    return ledger->masked ? (int64_t)ledger->admitted[item] : vxp_voxel_count(ledger->whole.shape);
}

int64_t vxp_ledger_sample_step(const vxp_ledger *ledger, int64_t item)
{
    return vxp_sample_step(vxp_ledger_admitted(ledger, item), vxp_voxel_count(ledger->whole.shape));
}

vxp_status vxp_ledger_reserve_sample(vxp_ledger *ledger, int64_t count)
{
    const vxp_list *list = &ledger->sample.list;
    const int64_t needed = list->count + count;
    if (needed <= vxp_list_capacity(list))
        return VXP_OK;
    const int64_t most = vxp_most_sample(ledger->context);
    /* The advice is for the whole sample, not only for the part that has come so far. */
    if (needed > most)
        return vxp_refuse_sample(ledger->context,
                                 vxp_max(needed, vxp_divide_up(vxp_ledger_admitted(ledger, 0),
                                                               vxp_ledger_sample_step(ledger, 0))));
    return vxp_store_reserve(ledger->context->cpu, &ledger->sample,
                             vxp_min(vxp_max(needed, 2 * list->count), most));
}

static vxp_status spread_sample(vxp_ledger *ledger, int64_t first_item, int64_t items,
                                vxp_spread **spreads)
{
    vxp_worker *cpu = ledger->context->cpu;
    vxp_list *sample = &ledger->sample.list;
    int64_t *indices = sample->indices.data;
    for (int64_t at = 0; at < sample->count; at++)
        indices[at] -= first_item * vxp_voxel_count(ledger->whole.shape);
    sample->in_index_order = false;
    VXP_TRY(vxp_send_candidates(cpu, sample));
    sample->count = 0;
    vxp_volume volume = ledger->volume;
    volume.items = items;
    return vxp_spread_candidates(cpu, &volume, vxp_sense_of(&ledger->whole), spreads);
}

vxp_status vxp_ledger_settle(vxp_ledger *ledger, int64_t first_item, int64_t items)
{
    vxp_spread *spreads = NULL;
    const vxp_status status =
        ledger->needs.spread ? spread_sample(ledger, first_item, items, &spreads) : VXP_OK;
    if (status == VXP_OK)
        vxp_draw_thresholds(&ledger->whole, items,
                            ledger->needs.extremes ? ledger->extremes + first_item : NULL, spreads,
                            ledger->thresholds + first_item);
    free(spreads);
    return status;
}
