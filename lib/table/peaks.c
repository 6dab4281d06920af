#include "table/peaks.h"

#include <math.h>
#include <stdlib.h>

#include "search/candidates.h"
#include "search/collect.h"

vxp_status vxp_peaks_create(vxp_context *context, vxp_peaks **peaks)
{
    if (peaks != NULL)
        *peaks = NULL;
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, peaks);
    *peaks = vxp_allocate_zeroed(&context->error, 1, sizeof **peaks);
    return *peaks != NULL ? VXP_OK : VXP_ERROR_MEMORY;
}

vxp_status vxp_peaks_hand_over(vxp_status status, vxp_peaks **peaks)
{
    if (status != VXP_OK) {
        vxp_peaks_destroy(*peaks);
        *peaks = NULL;
    }
    return status;
}

void vxp_peaks_clear(vxp_peaks *peaks)
{
    free(peaks->thresholds);
    *peaks = (vxp_peaks){.list = {.indices = peaks->list.indices, .values = peaks->list.values},
                         .positions = peaks->positions};
}

vxp_status vxp_peaks_fill(const vxp_request *request, const vxp_plan *plan,
                          const vxp_selection *selection, vxp_peaks *peaks)
{
    memcpy(peaks->dropped, selection->dropped, sizeof peaks->dropped);
    if (!selection->top_hint.has_result)
        VXP_TRY(vxp_sort_candidates_into(plan->worker, &plan->volume, request->options.order,
                                         &peaks->list));
    vxp_refining job = vxp_refining_of(request, plan, &peaks->list);
    job.merged = selection->merged;
    if (job.peaks.count == 0 || (job.method == VXP_REFINE_NONE && job.merged.count == 0))
        return VXP_OK;
    vxp_engine *engine = plan->worker->engine;
    VXP_TRY(vxp_buffer_reserve(engine, &peaks->positions, job.peaks.count, sizeof(vxp_double3)));
    peaks->has_positions = true;
    return engine->backend->refine(engine, &job, peaks->positions.data);
}

void vxp_peaks_describe(const vxp_request *request, const vxp_worker *worker,
                        vxp_threshold **thresholds, vxp_peaks *peaks)
{
    memcpy(peaks->backend, worker->name, sizeof peaks->backend);
    peaks->type = request->response_type;
    peaks->shape = request->shape;
    peaks->items = request->items;
    peaks->thresholds = *thresholds;
    *thresholds = NULL;
}

void vxp_peaks_destroy(vxp_peaks *peaks)
{
    if (peaks == NULL)
        return;
    vxp_list_release(&peaks->list);
    vxp_buffer_release(&peaks->positions);
    free(peaks->thresholds);
    free(peaks);
}

int64_t vxp_peaks_count(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->list.count : 0;
}

int64_t vxp_peaks_items(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->items : 0;
}

static vxp_threshold threshold_of(const vxp_peaks *peaks, int64_t item)
{
    if (item < 0 || item >= vxp_peaks_items(peaks))
        return (vxp_threshold){.value = NAN, .median = NAN, .noise = NAN};
    return peaks->thresholds[item];
}

double vxp_peaks_threshold(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).value;
}

double vxp_peaks_median(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).median;
}

double vxp_peaks_noise(const vxp_peaks *peaks, int64_t item)
{
    return threshold_of(peaks, item).noise;
}

int64_t vxp_peaks_dropped(const vxp_peaks *peaks, vxp_step step)
{
    return peaks != NULL && (unsigned)step < VXP_STEP_COUNT ? peaks->dropped[step] : 0;
}

int64_t vxp_peaks_candidates(const vxp_peaks *peaks)
{
    int64_t candidates = vxp_peaks_count(peaks);
    for (int step = 0; step < VXP_STEP_COUNT; step++)
        candidates += vxp_peaks_dropped(peaks, (vxp_step)step);
    return candidates;
}

const char *vxp_peaks_backend(const vxp_peaks *peaks)
{
    return peaks != NULL ? peaks->backend : "";
}
