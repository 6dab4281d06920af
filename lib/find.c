/* The search that returns a list. */
#include "candidates.h"
#include "cpu/float_mode.h"
#include "move.h"
#include "peaks.h"

/* Looks through a footprint may come to this many for each voxel before a second search pays. */
#define LOOKS_A_VOXEL 2

static vxp_status collect_in_box(const vxp_plan *plan, vxp_int3 radius)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_list *candidates = &plan->worker->candidates;
    candidates->count = 0;
    for (int pass = 0; pass < plan->pass_count; pass++) {
        vxp_search search = plan->passes[pass];
        search.radius = radius;
        VXP_TRY(engine->backend->collect(engine, &search, candidates));
    }
    return VXP_OK;
}

/* The candidates are the peaks of a box inside the footprint; this looks at the rest of it. */
static vxp_status apply_footprint(const vxp_plan *plan, vxp_list *scratch)
{
    vxp_worker *worker = plan->worker;
    vxp_picking job = {.rule = VXP_PICK_FOOTPRINT,
                       .volume = plan->volume,
                       .window = plan->window.neighbours,
                       .ties = plan->passes[0].ties};
    /* Every voxel of a flat region would walk its whole window, but most stand in a box round the
     * footprint too, and the kernels find those quickly. */
    const int64_t count = worker->candidates.count;
    const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
    if (job.ties == VXP_TIES_ALL && count / LOOKS_A_VOXEL > voxels / job.window.offset_count) {
        VXP_TRY(collect_in_box(plan, plan->window.outer_box));
        if (worker->candidates.count == count)
            return VXP_OK;
        VXP_TRY(vxp_sort_candidates_into(worker, &plan->volume, VXP_ORDER_INDEX, scratch));
        job.certain = vxp_columns_of(scratch);
        VXP_TRY(collect_in_box(plan, job.window.box));
    }
    return vxp_pick_candidates(worker, job);
}

static vxp_status collect(const vxp_plan *plan, vxp_list *scratch)
{
    VXP_TRY(collect_in_box(plan, plan->window.neighbours.box));
    return plan->window.neighbours.offsets != NULL ? apply_footprint(plan, scratch) : VXP_OK;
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
    VXP_TRY(collect(plan, &peaks->list));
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
