#include "blocks/state.h"

#include <stdlib.h>

#include "runtime/view.h"
#include "search/candidates.h"
#include "search/labels.h"
#include "search/merge.h"
#include "search/noise/blank.h"
#include "search/noise/map.h"
#include "search/statistics.h"
#include "search/threshold_map.h"

#define LABEL_BYTES (2 * (int64_t)sizeof(vxp_label)) /* since sorting them may take a copy */

static vxp_status start_noise(vxp_block_state *state)
{
    vxp_error *error = &state->context->error;
    const vxp_request *whole = &state->whole;
    state->unpadded_halos = state->halos;
    if (vxp_looks_for_padding(whole)) {
        vxp_request unpadded = *whole;
        unpadded.options.blank = VXP_BLANK_NONE;
        state->unpadded_halos = vxp_halos_of(&unpadded, &state->window.neighbours);
        state->padding = vxp_allocate_zeroed(error, whole->items, sizeof *state->padding);
        if (state->padding == NULL)
            return VXP_ERROR_MEMORY;
    }
    if (!state->needs.tiles || vxp_view_count(&whole->input) == 0)
        return VXP_OK;
    const vxp_tile_grid grid = vxp_grid_of(whole);
    state->tile_slots = vxp_sample_slots(&grid);
    state->tile_samples = vxp_allocate_zeroed(error, whole->items, sizeof(vxp_sampled_tile *));
    return state->tile_samples != NULL ? VXP_OK : VXP_ERROR_MEMORY;
}

static void release_tile_samples(vxp_block_state *state, int64_t first_item, int64_t end_item)
{
    for (int64_t item = first_item; state->tile_samples != NULL && item < end_item; item++) {
        free(state->tile_samples[item]);
        state->tile_samples[item] = NULL;
    }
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

static vxp_status start_map_extremes(vxp_block_state *state)
{
    if (state->whole.options.threshold_map == NULL)
        return VXP_OK;
    const int64_t items = state->whole.items;
    state->map_extremes =
        vxp_allocate_zeroed(&state->context->error, items, sizeof *state->map_extremes);
    if (state->map_extremes == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < items; item++)
        state->map_extremes[item] = VXP_NO_EXTREMES;
    return VXP_OK;
}

static vxp_status start_image_ranges(vxp_block_state *state)
{
    const vxp_request *whole = &state->whole;
    if (whole->options.filter == VXP_FILTER_NONE || !vxp_is_wider_than_float32(whole->input.type))
        return VXP_OK;
    state->image_ranges =
        vxp_allocate_zeroed(&state->context->error, whole->items, sizeof *state->image_ranges);
    if (state->image_ranges == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t item = 0; item < whole->items; item++)
        state->image_ranges[item] = VXP_NO_VALUES;
    return VXP_OK;
}

static vxp_status add_columns(vxp_block_state *state)
{
    vxp_engine *cpu = state->context->cpu->engine;
    vxp_table *members = &state->members;
    if (!state->has_plateaus)
        return vxp_add_step_columns(cpu, &state->whole, &state->candidates);
    VXP_TRY(vxp_add_step_columns(cpu, &state->whole, members));
    for (int column = 0; column < members->column_count; column++)
        if (members->kinds[column] != &vxp_position_column ||
            state->whole.options.refine != VXP_REFINE_NONE)
            VXP_TRY(vxp_table_add(cpu, &state->candidates, members->kinds[column]));
    return vxp_table_add(cpu, members, &vxp_member_column);
}

vxp_status vxp_state_open(vxp_context *context, const vxp_request *whole, vxp_block_state *state)
{
    *state = (vxp_block_state){.context = context,
                               .whole = *whole,
                               .volume = vxp_volume_of(whole, &whole->arrays.region),
                               .needs = vxp_threshold_needs_of(whole),
                               .has_plateaus = vxp_has_stage(whole, VXP_STAGE_PLATEAU) &&
                                               !vxp_has_stage(whole, VXP_STAGE_WHOLE),
                               .limit = context->memory_limit,
                               .labels = vxp_label_set_for(whole),
                               .threads = 1,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
    state->labels.most = vxp_max(state->limit / 8 * VXP_LABEL_EIGHTHS / LABEL_BYTES, 1);
    VXP_TRY(vxp_make_window(context, context->cpu, whole, whole->shape, &state->window));
    state->halos = vxp_halos_of(whole, &state->window.neighbours);
    VXP_TRY(start_noise(state));
    VXP_TRY(start_map_extremes(state));
    VXP_TRY(start_image_ranges(state));
    state->has_rivals = state->has_plateaus && vxp_has_rivals(whole, &state->window.neighbours);
    VXP_TRY(add_columns(state));
    return start_items(state);
}

void vxp_state_close(vxp_block_state *state)
{
    free(state->admitted);
    free(state->extremes);
    free(state->map_extremes);
    free(state->thresholds);
    free(state->cutoffs);
    free(state->image_ranges);
    free(state->labels.each);
    free(state->padding);
    release_tile_samples(state, 0, state->whole.items);
    free(state->tile_samples);
    vxp_table_release(&state->sample);
    vxp_table_release(&state->candidates);
    vxp_table_release(&state->members);
}

bool vxp_state_measures_voxels(const vxp_block_state *state)
{
    return state->needs.extremes || vxp_has_snr(&state->whole);
}

bool vxp_state_needs_statistics(const vxp_block_state *state)
{
    return (vxp_state_measures_voxels(state) || state->whole.options.threshold_map != NULL) &&
           vxp_view_count(&state->whole.input) > 0;
}

bool vxp_state_needs_count(const vxp_block_state *state)
{
    return vxp_state_needs_statistics(state) && state->needs.median_mad &&
           vxp_is_masked(&state->whole);
}

const vxp_halos *vxp_state_halos(const vxp_block_state *state, const vxp_region *region)
{
    for (int64_t item = region->first[0]; state->padding != NULL && item < region->end[0]; item++)
        if (state->thresholds[item].is_padded)
            return &state->halos;
    return &state->unpadded_halos;
}

bool vxp_state_shows_padding(const vxp_block_state *state, const vxp_region *region)
{
    for (int64_t item = region->first[0]; state->padding != NULL && item < region->end[0]; item++)
        if (vxp_is_padded(&state->padding[item]))
            return true;
    return false;
}

void vxp_state_settle_padding(vxp_block_state *state, const vxp_region *region)
{
    for (int64_t item = region->first[0]; state->padding != NULL && item < region->end[0]; item++) {
        state->thresholds[item].is_padded = vxp_is_padded(&state->padding[item]);
        state->padding[item] = (vxp_padding){0};
        state->extremes[item] = VXP_NO_EXTREMES;
    }
    state->sample.list.count = 0;
    release_tile_samples(state, region->first[0], region->end[0]);
}

vxp_status vxp_state_open_tile_sample(vxp_block_state *state, int64_t item)
{
    vxp_sampled_tile **sample = &state->tile_samples[item];
    if (*sample == NULL)
        *sample = vxp_allocate_zeroed(&state->context->error, state->tile_slots, sizeof **sample);
    return *sample != NULL ? VXP_OK : VXP_ERROR_MEMORY;
}

void vxp_state_add_extremes(vxp_block_state *state, int64_t item, vxp_key_range extremes)
{
    state->extremes[item] = vxp_join_extremes(state->extremes[item], extremes);
}

int64_t vxp_state_admitted(const vxp_block_state *state, int64_t item)
{
    return vxp_is_masked(&state->whole) ? (int64_t)state->admitted[item]
                                        : vxp_voxel_count(state->whole.shape);
}

int64_t vxp_state_sample_step(const vxp_block_state *state, int64_t item)
{
    return vxp_sample_step(vxp_state_admitted(state, item), vxp_voxel_count(state->whole.shape));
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

static vxp_status settle_tiles(vxp_block_state *state, int64_t first_item, int64_t end_item)
{
    vxp_noise_rule rule;
    VXP_TRY(vxp_noise_rule_of(state->context, &state->whole, &rule));
    for (int64_t item = first_item; item < end_item; item++) {
        const vxp_sampled_tile *sample = state->tile_samples[item];
        vxp_settle_noise(&rule, sample, sample != NULL ? state->tile_slots : 0,
                         &state->thresholds[item]);
    }
    release_tile_samples(state, first_item, end_item);
    return VXP_OK;
}

vxp_status vxp_state_settle(vxp_block_state *state, int64_t first_item, int64_t items)
{
    if (state->tile_samples != NULL)
        VXP_TRY(settle_tiles(state, first_item, first_item + items));
    vxp_median_mad *median_mads = NULL;
    const vxp_status status = state->needs.median_mad
                                  ? median_mad_of_sample(state, first_item, items, &median_mads)
                                  : VXP_OK;
    if (status == VXP_OK)
        vxp_draw_thresholds(&state->whole, items,
                            state->needs.extremes ? state->extremes + first_item : NULL,
                            median_mads, state->thresholds + first_item);
    for (int64_t item = first_item; state->map_extremes != NULL && item < first_item + items;
         item++)
        vxp_raise_to_map(&state->whole, state->map_extremes[item], &state->thresholds[item]);
    free(median_mads);
    return status;
}

bool vxp_state_screen(vxp_block_state *state, int64_t index, uint64_t value, uint8_t failed)
{
    if (failed != 0) {
        if (failed != 1 + VXP_UNCOUNTED)
            state->dropped[failed - 1]++;
        return false;
    }
    const vxp_cutoff cutoff = state->cutoffs[vxp_item_of(&state->volume, index)];
    const uint64_t key = vxp_key(&state->volume.keys, value);
    const bool misses_top = state->whole.options.top == 0 || key < cutoff.key ||
                            (key == cutoff.key && index > cutoff.index);
    state->dropped[VXP_STEP_TOP] += misses_top;
    return !misses_top;
}

void vxp_state_count_members(vxp_block_state *state, int64_t count)
{
    VXP_EACH_STEP (step, &state->whole)
        if (step->stage == VXP_STAGE_PLATEAU && step->drops)
            state->dropped[step->counter] += count;
}
