#include "blocks/state.h"

#include <stdlib.h>

#include "blocks/budget.h"
#include "filter/taps.h"
#include "runtime/view.h"
#include "search/candidates.h"
#include "search/statistics.h"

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

static vxp_status start_items(vxp_block_state *state)
{
    vxp_error *error = &state->context->error;
    const int64_t items = state->whole.items;
    state->admitted = vxp_allocate_zeroed(error, items, sizeof *state->admitted);
    state->extremes = vxp_allocate_zeroed(error, items, sizeof *state->extremes);
    state->thresholds = vxp_allocate_zeroed(error, items, sizeof *state->thresholds);
    state->cutoffs = vxp_allocate_zeroed(error, items, sizeof *state->cutoffs);
    if (state->admitted == NULL || state->extremes == NULL || state->thresholds == NULL ||
        state->cutoffs == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < items; item++) {
        state->extremes[item] = VXP_NO_EXTREMES;
        state->cutoffs[item].index = INT64_MAX;
    }
    return vxp_settle_thresholds(state->context->cpu, &state->whole, NULL, state->thresholds);
}

vxp_status vxp_state_open(vxp_context *context, const vxp_request *whole, bool masked,
                          vxp_block_state *state)
{
    const bool center = whole->options.ties == VXP_TIES_CENTER;
    *state = (vxp_block_state){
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
    VXP_TRY(vxp_make_window(context, context->cpu, whole, &state->window));
    state->window_halo = window_halo(whole, &state->window);
    return start_items(state);
}

void vxp_state_close(vxp_block_state *state)
{
    free(state->admitted);
    free(state->extremes);
    free(state->thresholds);
    free(state->cutoffs);
    vxp_store_release(&state->sample);
    vxp_store_release(&state->candidates);
}

vxp_sides vxp_state_halo(const vxp_block_state *state)
{
    const int64_t *filter = state->filter_halo.on;
    const int64_t *window = state->window_halo.on;
    return halo_within(&state->whole, vxp_int3_of(filter[1] + window[1], filter[2] + window[2],
                                                  filter[3] + window[3]));
}

bool vxp_state_needs_statistics(const vxp_block_state *state)
{
    return (state->needs.extremes || state->needs.median_mad) &&
           vxp_view_count(&state->whole.input) > 0;
}

bool vxp_state_needs_count(const vxp_block_state *state)
{
    return vxp_state_needs_statistics(state) && state->needs.median_mad && state->masked;
}

void vxp_state_add_extremes(vxp_block_state *state, int64_t item, vxp_key_range extremes)
{
    vxp_key_range *own = &state->extremes[item];
    if (extremes.first > extremes.last)
        return;
    own->first = extremes.first < own->first ? extremes.first : own->first;
    own->last = extremes.last > own->last ? extremes.last : own->last;
}

int64_t vxp_state_admitted(const vxp_block_state *state, int64_t item)
{
    return state->masked ? (int64_t)state->admitted[item] : vxp_voxel_count(state->whole.shape);
}

int64_t vxp_state_sample_step(const vxp_block_state *state, int64_t item)
{
    return vxp_sample_step(vxp_state_admitted(state, item), vxp_voxel_count(state->whole.shape));
}

vxp_status vxp_state_reserve_sample(vxp_block_state *state, int64_t count)
{
    const vxp_list *list = &state->sample.list;
    const int64_t needed = list->count + count;
    if (needed <= vxp_list_capacity(list))
        return VXP_OK;
    const int64_t most = vxp_most_sample(state->context);
    /* The advice is for the whole sample, not only for the part that has come so far. */
    if (needed > most)
        return vxp_refuse_sample(state->context,
                                 vxp_max(needed, vxp_divide_up(vxp_state_admitted(state, 0),
                                                               vxp_state_sample_step(state, 0))));
    return vxp_store_reserve(state->context->cpu, &state->sample,
                             vxp_min(vxp_max(needed, 2 * list->count), most));
}

static vxp_status median_mad_of_sample(vxp_block_state *state, int64_t first_item, int64_t items,
                                       vxp_median_mad **median_mads)
{
    vxp_worker *cpu = state->context->cpu;
    vxp_list *sample = &state->sample.list;
    int64_t *indices = sample->indices.data;
    for (int64_t at = 0; at < sample->count; at++)
        indices[at] -= first_item * vxp_voxel_count(state->whole.shape);
    sample->in_index_order = false;
    VXP_TRY(vxp_send_candidates(cpu, sample));
    sample->count = 0;
    vxp_volume volume = state->volume;
    volume.items = items;
    return vxp_median_mad_of_candidates(cpu, &volume, vxp_polarity_of(&state->whole), median_mads);
}

vxp_status vxp_state_settle(vxp_block_state *state, int64_t first_item, int64_t items)
{
    vxp_median_mad *median_mads = NULL;
    const vxp_status status = state->needs.median_mad
                                  ? median_mad_of_sample(state, first_item, items, &median_mads)
                                  : VXP_OK;
    if (status == VXP_OK)
        vxp_draw_thresholds(&state->whole, items,
                            state->needs.extremes ? state->extremes + first_item : NULL,
                            median_mads, state->thresholds + first_item);
    free(median_mads);
    return status;
}
