/* A voxel that is dropped before merging takes its whole plateau with it. So one that fails `snr`
 * stays if it is above the item's typical threshold, and stands out of the noise at its place.
 *
 * Each block searches only above its own floor, and the first condition is what lets all blocks
 * agree: no floor is higher than that threshold. The second drops a flat region so wide that it is
 * its own level, whose voxels blocks would otherwise keep one by one, each with its ratio. */
#include "search/noise/flat_tops.h"

#include "runtime/move.h"
#include "search/candidates.h"
#include "search/merge.h"

#define LEAST_RATIO 1

/* A DoG or LoG leaves no flat tops. */
bool vxp_tests_noise_after_merging(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    return vxp_has_local_noise(request) && vxp_merges_plateaus(request) &&
           options->ties == VXP_TIES_MERGE &&
           (options->filter == VXP_FILTER_NONE || options->filter == VXP_FILTER_GAUSSIAN);
}

/* Merging has not begun, so its scratch memory is free. */
static vxp_status fetch(vxp_context *context, vxp_scratch slot, vxp_array *array)
{
    return vxp_worker_holds(context->cpu, array)
               ? VXP_OK
               : vxp_move_to_scratch(context, context->cpu, slot, array);
}

static void judge(const vxp_plan *plan, vxp_list_view found, const double *ratios, uint8_t *stays)
{
    const vxp_request *request = plan->request;
    const vxp_volume *volume = &plan->inputs.response;
    int64_t known = -1;
    vxp_threshold_key typical = {0};
    for (int64_t at = 0; at < found.count; at++) {
        stays[at] = ratios[at] > request->options.snr;
        if (stays[at] || !(ratios[at] > LEAST_RATIO))
            continue;
        const int64_t item = vxp_item_of(volume, found.indices[at]);
        if (item != known)
            typical = vxp_threshold_key_of(request->response_type, request->options.minima,
                                           plan->thresholds[item].value, 0);
        known = item;
        stays[at] =
            typical.admits_weakest || vxp_key(&volume->keys, found.values[at]) > typical.key;
    }
}

vxp_status vxp_keep_flat_tops(vxp_plan *plan)
{
    vxp_context *context = plan->context;
    vxp_worker *worker = plan->worker;
    const int64_t count = worker->candidates.count;
    if (count == 0)
        return VXP_OK;
    const vxp_array like = vxp_array_1d(NULL, VXP_F64, count);
    vxp_array ratios;
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_PASSES, &like, &ratios));
    vxp_peak_job job = vxp_peak_job_of(plan, 0, &worker->candidates);
    job.columns[0] = ratios.data;
    VXP_TRY(worker->engine->backend->describe(worker->engine, VXP_RULE_SNR, &job));
    vxp_array indices = vxp_column_view(&worker->candidates.indices, VXP_I64, 1, 0, count);
    vxp_array values = vxp_column_view(&worker->candidates.values, VXP_U64, 1, 0, count);
    VXP_TRY(fetch(context, VXP_SCRATCH_PASSES, &ratios));
    VXP_TRY(fetch(context, VXP_SCRATCH_STARTS, &indices));
    VXP_TRY(fetch(context, VXP_SCRATCH_RUNS, &values));
    vxp_buffer *stays = &context->cpu->scratch[VXP_SCRATCH_MARKS];
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, stays, count, sizeof(uint8_t)));
    judge(plan, (vxp_list_view){indices.data, values.data, count}, ratios.data, stays->data);
    const void *passes = NULL;
    VXP_TRY(vxp_upload(worker, VXP_SCRATCH_MARKS, stays->data, count, sizeof(uint8_t), &passes));
    return vxp_pick_candidates(
        worker,
        (vxp_picking){.rule = VXP_PICK_PASSING, .volume = plan->inputs.response, .passes = passes});
}
