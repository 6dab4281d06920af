/* Selecting again from a search's candidates. Each passes a higher `snr` by the very test that a
 * search makes: its own ratio where the noise varies, and otherwise its item's threshold, drawn
 * anew. Those that pass then go through the steps that need the whole list. */
#include <math.h>
#include <stdlib.h>
#include <voxpeak/sweep.h>

#include "os/float_mode.h"
#include "runtime/check.h"
#include "search/blobs/join.h"
#include "search/blobs/overlap.h"
#include "search/candidates.h"
#include "search/noise/map.h"
#include "search/options.h"
#include "search/prominence.h"
#include "search/run.h"
#include "search/stored.h"
#include "search/threshold.h"
#include "table/peaks.h"

#define PEAK_BYTES 16            /* an index and a value */
#define BYTES_OF_A_CANDIDATE 320 /* about what selecting takes, with a distance */

static bool has_column(const vxp_peaks *peaks, const vxp_column_kind *kind)
{
    return vxp_table_find(&peaks->table, kind) >= 0;
}

int vxp_peaks_are_selectable(const vxp_peaks *candidates)
{
    if (candidates == NULL || !has_column(candidates, &vxp_snr_column))
        return false;
    const vxp_outcome *outcome = &candidates->outcome;
    const bool is_local = outcome->noise == VXP_NOISE_LOCAL || outcome->noise == VXP_NOISE_PIXEL;
    /* With a global noise each scale has a threshold of its own, and a list has only the first. */
    if (has_column(candidates, &vxp_sigma_column))
        return is_local && outcome->dropped[VXP_STEP_OVERLAP] == candidates->hidden.list.count;
    /* Where the noise varies, a higher level can drop one of two equal peaks, and so give the other
     * its prominence. */
    return !is_local || !has_column(candidates, &vxp_prominence_column) ||
           vxp_peaks_candidates(candidates) == 0;
}

/* Hidden blobs count as dropped, but are not lost. */
static bool has_lost_peaks(vxp_outcome outcome)
{
    outcome.dropped[VXP_STEP_OVERLAP] = 0;
    return vxp_list_steps_dropped(outcome.dropped);
}

/* The request has no filter, so it gets the scales after its checks. */
static vxp_status add_scales(vxp_context *context, vxp_scales scales, double overlap,
                             vxp_request *request)
{
    if (!(overlap >= 0 && overlap <= 1))
        return VXP_REFUSE(context, "overlap is %g, but must be from 0 to 1", overlap);
    request->scales = scales;
    request->options.max_sigma = scales.most;
    request->options.overlap = overlap;
    return VXP_OK;
}

/* A search for a batch of the candidates' own values, with the options that selecting changes.
 * `labels` stands in for their labels, and must last as long as the request. */
static vxp_status check_selection(vxp_context *context, const vxp_peaks *candidates,
                                  const vxp_find_options *options, vxp_array *labels,
                                  vxp_request *request)
{
    const vxp_outcome *kept = &candidates->outcome;
    vxp_find_options given;
    VXP_TRY(vxp_read_find_options(context, options, &given));
    if (!vxp_peaks_are_selectable(candidates))
        return VXP_REFUSE(context, "the candidates are not from a search with snr, or have "
                                   "prominence with a local noise, or max_sigma with a global "
                                   "noise or an overlap under 1");
    if (given.snr == VXP_UNSET)
        return VXP_REFUSE(context, "selecting needs snr");
    if (given.snr < kept->snr)
        return VXP_REFUSE(context, "snr is %g, but the candidates were kept only from %g up",
                          given.snr, kept->snr);
    if (has_lost_peaks(*kept))
        return VXP_REFUSE(context, "the candidates have lost peaks to min_distance, top_per_label "
                                   "or top: search without those");
    vxp_find_options own = vxp_options_for(VXP_FOR_SELECTION, &given);
    own.batch = 1;
    own.minima = kept->minima;
    own.noise = kept->noise;
    const vxp_column_kind *label = &candidates->map_columns[VXP_MAP_LABELS];
    if (has_column(candidates, label)) {
        *labels = vxp_array_1d(NULL, label->type, 1);
        own.labels = labels;
    }
    int64_t shape[] = {0, kept->shape.z, kept->shape.y, kept->shape.x};
    shape[3 - kept->axes] = kept->items;
    const vxp_array input = vxp_array_nd(NULL, kept->type, kept->axes + 1, shape + 3 - kept->axes);
    VXP_TRY(vxp_check_search(context, &input, &own, request));
    return has_column(candidates, &vxp_sigma_column)
               ? add_scales(context, kept->scales, given.overlap, request)
               : VXP_OK;
}

/* Makes the worker's candidates the peaks of a table that pass, with their places as values. */
static vxp_status list_passing(const vxp_plan *plan, const vxp_table *table)
{
    const vxp_volume *volume = &plan->inputs.response;
    const vxp_list_view peaks = vxp_list_view_of(&table->list);
    const double *ratios = vxp_table_column(table, &vxp_snr_column);
    const bool is_local = vxp_has_local_noise(plan->request);
    VXP_TRY(vxp_clear_candidates(plan->worker, peaks.count));
    for (int64_t at = 0; at < peaks.count; at++) {
        bool passes = ratios[at] > plan->request->options.snr;
        if (!is_local) {
            const vxp_threshold_key least =
                plan->thresholds[vxp_item_of(volume, peaks.indices[at])].threshold_key;
            passes = least.admits_weakest || vxp_key(&volume->keys, peaks.values[at]) > least.key;
        }
        if (passes)
            vxp_list_append(&plan->worker->candidates, peaks.indices[at], (uint64_t)at);
    }
    return VXP_OK;
}

/* Each candidate has a row and a place in a list. Those that pass have two more of each. */
static vxp_status check_memory(const vxp_plan *plan, const vxp_table *table)
{
    const int64_t row = PEAK_BYTES + vxp_table_row_bytes(table);
    const int64_t passing = plan->worker->candidates.count;
    const int64_t bytes =
        table->list.count * (row + PEAK_BYTES) +
        passing * (2 * (row + PEAK_BYTES) +
                   vxp_steps_scratch(plan->request, VXP_STAGE_LIST, VXP_STAGE_LIST));
    if (bytes <= vxp_context_memory_limit(plan->context))
        return VXP_OK;
    return VXP_FAIL(&plan->context->error, VXP_ERROR_MEMORY,
                    "the memory limit cannot hold the %lld candidates above snr %g: raise either",
                    (long long)passing, plan->request->options.snr);
}

/* `passing` gets them in index order, but blobs stay in that of their scales. */
static vxp_status gather_passing(const vxp_plan *plan, const vxp_table *table, vxp_table *passing)
{
    vxp_worker *cpu = plan->worker;
    VXP_TRY(list_passing(plan, table));
    VXP_TRY(check_memory(plan, table));
    if (!vxp_finds_blobs(plan->request))
        VXP_TRY(vxp_sort_candidates(cpu, &plan->inputs.response, VXP_ORDER_INDEX));
    return vxp_table_gather(cpu->engine, table, cpu->candidates.values.data, cpu->candidates.count,
                            false, passing);
}

/* Of equal blobs at a voxel the last stays, so any that were hidden come first. */
static vxp_status gather_all_passing(const vxp_plan *plan, const vxp_table *hidden,
                                     const vxp_table *table, vxp_table *passing)
{
    if (hidden->list.count == 0)
        return gather_passing(plan, table, passing);
    VXP_TRY(gather_passing(plan, hidden, passing));
    VXP_TRY(list_passing(plan, table));
    VXP_TRY(check_memory(plan, table));
    const vxp_list_view others = vxp_list_view_of(&plan->worker->candidates);
    VXP_TRY(vxp_table_reserve(plan->worker->engine, passing, passing->list.count + others.count));
    for (int64_t at = 0; at < others.count; at++)
        vxp_table_append(passing, table, (int64_t)others.values[at]);
    return VXP_OK;
}

static vxp_status select_from(vxp_plan *plan, const vxp_peaks *candidates)
{
    const vxp_table *table = &candidates->table;
    vxp_table on_host = {0}, passing = {0};
    vxp_status status = VXP_OK;
    if (table->list.indices.memory == VXP_MEMORY_DEVICE) {
        status =
            vxp_finish(plan->context, vxp_table_copy(plan->context, table, plan->worker, &on_host));
        table = &on_host;
    }
    if (status == VXP_OK)
        status = gather_all_passing(plan, &candidates->hidden, table, &passing);
    vxp_table_release(&on_host);
    /* The steps know the labels by the request's kind of column. */
    const int label = vxp_table_find(&passing, &candidates->map_columns[VXP_MAP_LABELS]);
    if (label >= 0)
        passing.kinds[label] = &plan->request->map_columns[VXP_MAP_LABELS];
    if (status == VXP_OK)
        status = vxp_finds_blobs(plan->request) ? vxp_select_blobs(plan, &passing)
                                                : vxp_select_stored(plan, &passing);
    vxp_table_release(&passing);
    return status;
}

/* For free(), or NULL if there is no memory. */
static void *duplicate(vxp_context *context, const void *elements, int64_t count, size_t size)
{
    void *copy = vxp_allocate_zeroed(&context->error, count, size);
    return copy != NULL && count > 0 ? memcpy(copy, elements, (size_t)count * size) : copy;
}

/* All that a list has but its peaks. */
static vxp_status copy_outcome(vxp_context *context, const vxp_peaks *from, vxp_peaks *to)
{
    to->outcome = from->outcome;
    to->outcome.thresholds =
        duplicate(context, from->outcome.thresholds, from->outcome.items, sizeof(vxp_threshold));
    to->labels = from->labels;
    to->labels.room = from->labels.count;
    to->labels.each = duplicate(context, from->labels.each, from->labels.count, sizeof(vxp_label));
    return to->outcome.thresholds != NULL && to->labels.each != NULL ? VXP_OK : VXP_ERROR_MEMORY;
}

static vxp_status select_peaks(vxp_context *context, const vxp_peaks *candidates,
                               const vxp_find_options *options, vxp_peaks *peaks)
{
    VXP_REQUIRE(context, candidates);
    vxp_array labels;
    vxp_request request;
    VXP_TRY(check_selection(context, candidates, options, &labels, &request));
    VXP_TRY(copy_outcome(context, candidates, peaks));
    vxp_outcome *outcome = &peaks->outcome;
    outcome->snr = request.options.snr;
    vxp_raise_thresholds(&request, outcome->thresholds);

    const vxp_arrays no_voxels = {.region = vxp_whole_region(&request)};
    vxp_plan plan;
    vxp_plan_open(context, context->cpu, &request, &no_voxels, &plan);
    plan.thresholds = outcome->thresholds;
    plan.result = &peaks->table;
    plan.hidden = &peaks->hidden;
    VXP_TRY(select_from(&plan, candidates));
    memcpy(outcome->dropped, plan.dropped, sizeof outcome->dropped);
    for (int map = 0; map < VXP_MOST_MAPS; map++)
        vxp_peaks_keep_kind(peaks, map,
                            map == VXP_MAP_LABELS ? &request.map_columns[map]
                                                  : &candidates->map_columns[map]);
    return VXP_OK;
}

vxp_status vxp_select_peaks(vxp_context *context, const vxp_peaks *candidates,
                            const vxp_find_options *options, vxp_peaks **peaks)
{
    VXP_TRY(vxp_peaks_create(context, peaks));
    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status =
        vxp_finish(context, select_peaks(context, candidates, options, *peaks));
    vxp_float_mode_leave(&callers);
    return vxp_peaks_hand_over(status, peaks);
}

/* The steps are finest where the noise gives out, and then ten to a decade. */
static double level_after(double snr)
{
    static const double low[] = {0, 1, 2, 3, 3.5, 4, 4.5, 5, 6, 7, 8};
    static const double decade[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    for (size_t step = 0; step < sizeof low / sizeof *low; step++)
        if (low[step] > snr)
            return low[step];
    double scale = 1;
    while (isfinite(scale)) {
        for (size_t step = 0; step < sizeof decade / sizeof *decade; step++)
            if (scale * decade[step] > snr)
                return scale * decade[step];
        scale *= 10;
    }
    return INFINITY;
}

vxp_status vxp_sweep_levels(vxp_context *context, int64_t voxels, double lowest, double *levels)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, levels);
    if (isnan(lowest))
        return VXP_REFUSE(context, "snr is NaN");
    const int64_t room = vxp_context_memory_limit(context) / BYTES_OF_A_CANDIDATE;
    levels[0] = lowest == VXP_UNSET ? 0 : lowest;
    while (lowest == VXP_UNSET && (double)voxels * erfc(levels[0] / sqrt(2)) / 2 > (double)room)
        levels[0] = level_after(levels[0]);
    for (int level = 1; level < VXP_SWEEP_LEVELS; level++)
        levels[level] = level_after(levels[level - 1]);
    return VXP_OK;
}
