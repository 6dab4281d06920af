/* The search that returns a list. */
#include <stdlib.h>

#include "candidates.h"
#include "cpu/float_mode.h"
#include "move.h"
#include "peaks.h"
#include "statistics.h"

/* Each item's highest key, in the worker's memory. */
static vxp_status find_summits(const vxp_plan *plan, const uint64_t **summits)
{
    vxp_worker *worker = plan->worker;
    const int64_t items = plan->volume.items;
    const void *uploaded = NULL;
    uint64_t *keys = vxp_allocate_zeroed(worker->engine->error, items, sizeof *keys);
    vxp_key_range *extremes = NULL;
    vxp_status status = VXP_ERROR_MEMORY;
    if (keys != NULL)
        status =
            vxp_find_extremes(worker, &plan->volume, vxp_value_keys(&plan->volume.keys), &extremes);
    for (int64_t item = 0; status == VXP_OK && item < items; item++)
        keys[item] = extremes[item].last;
    if (status == VXP_OK)
        status = vxp_upload(worker, VXP_SCRATCH_PER_ITEM, keys, items, sizeof *keys, &uploaded);
    *summits = uploaded;
    free(extremes);
    free(keys);
    return status;
}

/* The kernels searched with a box inside the footprint; this looks at the rest. */
static vxp_status apply_footprint(const vxp_plan *plan)
{
    vxp_picking job = {.rule = VXP_PICK_FOOTPRINT,
                       .volume = plan->volume,
                       .window = plan->window.neighbours,
                       .ties = plan->passes[0].ties};
    /* Every voxel of a flat or saturated region would walk its whole window. */
    const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
    if (job.ties == VXP_TIES_ALL &&
        plan->worker->candidates.count > voxels / job.window.offset_count)
        VXP_TRY(find_summits(plan, &job.per_item));
    return vxp_pick_candidates(plan->worker, job);
}

static vxp_status collect(const vxp_plan *plan)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < plan->pass_count; pass++)
        VXP_TRY(engine->backend->collect(engine, &plan->passes[pass], candidates));
    return plan->window.neighbours.offsets != NULL ? apply_footprint(plan) : VXP_OK;
}

static vxp_status set_positions(const vxp_request *request, const vxp_plan *plan, vxp_merged merged,
                                vxp_peaks *peaks)
{
    const vxp_search_window *window = &plan->window;
    const vxp_refining job = {.method = request->options.refine,
                              .volume = plan->volume,
                              .sense = vxp_sense_of(request),
                              .item_shape = request->shape,
                              .window = window->neighbours,
                              .parabola_axes =
                                  window->is_empty ? vxp_int3_all(1) : window->neighbours.extends,
                              .peaks = vxp_columns_of(&peaks->list),
                              .merged = merged};
    if (job.peaks.count == 0 || (job.method == VXP_REFINE_NONE && merged.count == 0))
        return VXP_OK;
    vxp_engine *engine = plan->worker->engine;
    VXP_TRY(vxp_buffer_reserve(engine, &peaks->positions, job.peaks.count, sizeof(vxp_double3)));
    peaks->has_positions = true;
    return engine->backend->refine(engine, &job, peaks->positions.data);
}

static vxp_status list_peaks(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                             vxp_peaks *peaks)
{
    vxp_selection selection = {0};
    VXP_TRY(collect(plan));
    VXP_TRY(vxp_select(context, request, plan, &selection));
    memcpy(peaks->dropped, selection.dropped, sizeof peaks->dropped);
    VXP_TRY(vxp_sort_candidates_into(plan->worker, &plan->volume, request->options.order,
                                     &peaks->list));
    return set_positions(request, plan, selection.merged, peaks);
}

static vxp_status find(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    vxp_plan plan = {0};
    vxp_status status = vxp_plan_make(context, request, &plan);
    if (status != VXP_ERROR_ARGUMENT)
        vxp_peaks_clear(peaks);
    if (status == VXP_OK)
        status = list_peaks(context, request, &plan, peaks);
    status = vxp_finish(context, status);
    if (status == VXP_OK) {
        memcpy(peaks->backend, plan.worker->name, sizeof peaks->backend);
        peaks->type = request->response_type;
        peaks->shape = request->shape;
        peaks->items = request->items;
        peaks->thresholds = plan.thresholds;
        plan.thresholds = NULL;
    } else if (status != VXP_ERROR_ARGUMENT) {
        vxp_peaks_clear(peaks);
    }
    vxp_plan_release(&plan);
    return status;
}

vxp_status vxp_find_peaks_into(vxp_context *context, const vxp_array *input,
                               const vxp_find_options *options, vxp_peaks *peaks)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_request request;
    vxp_status status = vxp_check_request(context, input, options, &request);
    if (status == VXP_OK)
        status = find(context, &request, peaks);
    vxp_float_mode_leave(&callers);
    return status;
}

vxp_status vxp_find_peaks(vxp_context *context, const vxp_array *input,
                          const vxp_find_options *options, vxp_peaks **peaks)
{
    if (peaks != NULL)
        *peaks = NULL;
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    vxp_peaks *made = vxp_allocate_zeroed(&context->error, 1, sizeof *made);
    if (made == NULL)
        return VXP_ERROR_MEMORY;
    const vxp_status status = vxp_find_peaks_into(context, input, options, made);
    if (status == VXP_OK)
        *peaks = made;
    else
        vxp_peaks_destroy(made);
    return status;
}
