#include "blocks/stream.h"

#include <stdlib.h>

#include "blocks/keep.h"
#include "blocks/loader.h"
#include "blocks/one_pass.h"
#include "blocks/scales.h"
#include "blocks/tiles.h"
#include "runtime/view.h"

static vxp_status count(vxp_passes *run, vxp_block_state *state, vxp_part *part, int64_t number)
{
    (void)run;
    (void)number;
    return vxp_part_count(state, part);
}

static vxp_status take_statistics(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                                  int64_t number)
{
    (void)run;
    (void)number;
    if (vxp_state_measures_voxels(state))
        VXP_TRY(vxp_part_filter(state, part));
    return vxp_part_take_statistics(state, part);
}

/* In the hope that there is no padding. */
static vxp_status survey_and_take_statistics(vxp_passes *run, vxp_block_state *state,
                                             vxp_part *part, int64_t number)
{
    VXP_TRY(vxp_part_survey(state, part));
    return take_statistics(run, state, part, number);
}

static vxp_status collect(vxp_passes *run, vxp_block_state *state, vxp_part *part, int64_t number)
{
    VXP_TRY(vxp_part_filter(state, part));
    return vxp_part_collect(state, part, state->thresholds + part->core.first[0],
                            run->withheld != NULL ? run->withheld[number] : UINT64_MAX);
}

/* All at once, so that a limit that is too low shows early, and the message can name a good one. */
static vxp_status reserve_samples(vxp_block_state *state, int64_t first_item, int64_t end_item)
{
    int64_t count = 0;
    for (int64_t item = first_item; state->needs.median_mad && item < end_item; item++)
        count += vxp_divide_up(vxp_state_admitted(state, item), vxp_state_sample_step(state, item));
    return vxp_state_reserve_sample(state, count);
}

/* A block of whole items has all that their thresholds need, and no other thread has any. */
static vxp_status do_everything(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                                int64_t number)
{
    (void)run;
    (void)number;
    VXP_TRY(vxp_part_survey(state, part));
    if (vxp_state_shows_padding(state, &part->core))
        vxp_state_settle_padding(state, &part->core);
    if (vxp_state_needs_count(state))
        VXP_TRY(vxp_part_count(state, part));
    if (state->needs.median_mad)
        VXP_TRY(reserve_samples(state, part->core.first[0], part->core.end[0]));
    VXP_TRY(vxp_part_filter(state, part));
    VXP_TRY(vxp_part_take_statistics(state, part));
    VXP_TRY(vxp_state_settle(state, part->core.first[0], vxp_region_sides(&part->core).on[0]));
    return vxp_part_collect(state, part, state->thresholds + part->core.first[0], UINT64_MAX);
}

/* Collects above the weakest value so far. That misses peaks only of that very value, in a block
 * that has it, if a weaker one comes later. */
static vxp_status collect_above_weakest(vxp_passes *run, vxp_block_state *state, vxp_part *part,
                                        int64_t number)
{
    const int64_t item = part->core.first[0];
    VXP_TRY(vxp_part_filter(state, part));
    vxp_key_range *found = NULL;
    vxp_status status = vxp_part_extremes(state, part, &found);
    const vxp_key_range own = status == VXP_OK ? *found : VXP_NO_EXTREMES;
    free(found);
    VXP_TRY(status);
    vxp_state_lock(state);
    run->withheld[number] =
        own.first <= own.last && own.first <= state->extremes[item].first ? own.first : 0;
    vxp_state_add_extremes(state, item, own);
    status = vxp_state_settle(state, item, 1);
    vxp_threshold so_far = state->thresholds[item];
    VXP_TRY(vxp_state_unlock(state, status));
    return vxp_part_collect(state, part, &so_far, UINT64_MAX);
}

static vxp_status search_item_above_weakest(vxp_passes *run, int64_t item)
{
    const vxp_sides halo = run->state.halos.all;
    const int64_t blocks = vxp_cut_count(&run->schedule.cut);
    free(run->withheld);
    run->withheld = vxp_allocate_zeroed(&run->state.context->error, blocks, sizeof *run->withheld);
    if (run->withheld == NULL)
        return VXP_ERROR_MEMORY;
    VXP_TRY(vxp_run_pass(run, (vxp_pass){.visit = collect_above_weakest, .halo = halo}));
    for (int64_t number = 0; number < blocks; number++)
        if (run->withheld[number] == run->state.extremes[item].first)
            run->withheld[number] = 0;
    return vxp_run_pass(run, (vxp_pass){.visit = collect, .halo = halo, .only_withheld = true});
}

static vxp_status search_item_in_rounds(vxp_passes *run, int64_t item)
{
    vxp_block_state *state = &run->state;
    if (vxp_state_needs_count(state))
        VXP_TRY(vxp_run_pass(run, (vxp_pass){.visit = count, .skips = ~VXP_READS(MASK)}));
    VXP_EACH_SCALE (own, state)
        VXP_TRY(reserve_samples(own, item, item + 1));
    const vxp_region *region = &run->schedule.cut.region;
    const vxp_sides halo = state->halos.statistics;
    const unsigned reads =
        VXP_READS(THRESHOLDS) |
        (vxp_state_measures_voxels(state) ? VXP_READS(IMAGE) | VXP_READS(MASK) : 0);
    VXP_TRY(vxp_run_pass(
        run, (vxp_pass){.visit = survey_and_take_statistics, .halo = halo, .skips = ~reads}));
    if (vxp_state_shows_padding(state, region)) {
        VXP_EACH_SCALE (own, state)
            vxp_state_settle_padding(own, region);
        /* Progress must not go back, so the further pass shares what is left. */
        const double voxels = (double)vxp_region_count(region);
        const double scale = (run->work - run->done + voxels) / (run->work - run->done);
        run->done *= scale;
        run->work *= scale;
        VXP_TRY(
            vxp_run_pass(run, (vxp_pass){.visit = take_statistics, .halo = halo, .skips = ~reads}));
    }
    VXP_TRY(vxp_scales_settle(state, item, 1));
    return vxp_run_pass(run,
                        (vxp_pass){.visit = collect, .halo = vxp_state_halos(state, region)->all});
}

static vxp_status search(vxp_passes *run)
{
    const vxp_block_state *state = &run->state;
    const vxp_sides halo = state->halos.all;
    if (!vxp_state_needs_statistics(state))
        return vxp_run_pass(run, (vxp_pass){.visit = collect, .halo = halo});
    const bool needs_all_scales = state->larger != NULL && state->needs.extremes;
    if (vxp_cut_keeps_items_whole(&run->schedule.cut) && !needs_all_scales)
        return vxp_run_pass(run, (vxp_pass){.visit = do_everything, .halo = halo});
    if (!state->needs.weakest)
        run->work *= 2 + vxp_state_needs_count(state);
    for (int64_t item = 0; item < state->whole.items; item++) {
        run->schedule.cut.region.first[0] = item;
        run->schedule.cut.region.end[0] = item + 1;
        VXP_TRY(state->needs.weakest ? search_item_above_weakest(run, item)
                                     : search_item_in_rounds(run, item));
    }
    return VXP_OK;
}

static vxp_status find(vxp_passes *run, vxp_peaks *peaks)
{
    const vxp_array *input = &run->state.whole.input;
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(run->state.context, input->memory, input->device, &worker));
    run->work = (double)vxp_view_count(input);
    VXP_TRY(vxp_report_progress(run));
    if (vxp_view_count(input) > 0) {
        VXP_TRY(vxp_schedule_make(&run->state, worker, run->reader, &run->schedule));
        VXP_TRY(search(run));
        vxp_release_blocks(run->state.context);
        VXP_EACH_SCALE (state, &run->state)
            vxp_table_release(&state->sample);
    }
    return vxp_state_select(&run->state, worker, peaks);
}

vxp_status vxp_stream(vxp_context *context, const vxp_request *whole, const vxp_reader *reader,
                      vxp_peaks *peaks)
{
    vxp_passes run = {.reader = reader};
    bool gave_up = true;
    VXP_TRY(vxp_read_in_one_pass(context, whole, reader, peaks, &gave_up, &run.shown));
    if (!gave_up)
        return VXP_OK;
    vxp_status status = vxp_scales_open(context, whole, &run.state);
    if (status == VXP_OK)
        status = find(&run, peaks);
    free(run.withheld);
    vxp_release_blocks(context);
    vxp_scales_close(&run.state);
    return status;
}
