/* The search that returns a list. */
#include <stdlib.h>

#include "blocks/in_place.h"
#include "blocks/one_pass.h"
#include "blocks/stream.h"
#include "groups.h"
#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/dispatch.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
#include "search/blobs/whole.h"
#include "search/labels.h"
#include "search/merge.h"
#include "search/run.h"
#include "search/task.h"
#include "table/peaks.h"

/* The first release's struct ended with this field. */
static const vxp_sized_struct reader_struct = {"reader", "VXP_READER_INIT",
                                               offsetof(vxp_reader, parallel) + sizeof(int64_t)};

#define LEAST_FOR_BLOCKS (INT64_C(1) << 20) /* candidates */

/* Plateaus list all their voxels. Where that is more than VXP_TIES_LAST can list at radius 1, the
 * array is searched in blocks instead, which keep only runs. */
static int64_t most_candidates(const vxp_plan *plan)
{
    const vxp_int3 box = plan->window.neighbours.box;
    const int64_t as_last =
        vxp_view_count(&plan->request->input) >> ((box.z > 0) + (box.y > 0) + (box.x > 0));
    return vxp_most_to_merge(&plan->inputs.response,
                             vxp_max(as_last + as_last / 8, LEAST_FOR_BLOCKS));
}

/* Where a GPU was not asked for, the list must not depend on it, and comes to the host. */
static vxp_status list_peaks(vxp_plan *plan, vxp_peaks *peaks)
{
    vxp_context *context = plan->context;
    plan->thresholds =
        vxp_allocate_zeroed(&context->error, plan->request->items, sizeof *plan->thresholds);
    if (plan->thresholds == NULL)
        return VXP_ERROR_MEMORY;
    plan->result = vxp_is_offloading(context) ? &plan->worker->table : &peaks->table;
    vxp_table_clear(plan->result);
    peaks->labels = vxp_label_set_for(plan->request);
    plan->labels = &peaks->labels;
    plan->hidden = &peaks->hidden;
    plan->is_whole = true;
    if (vxp_merges_plateaus(plan->request))
        plan->limit.most = most_candidates(plan);
    plan->only_top_follows = !vxp_drops_before_top(plan->request, VXP_STAGE_IMAGE);
    VXP_TRY(vxp_finds_blobs(plan->request)
                ? vxp_find_blobs(plan)
                : vxp_run_steps(plan, VXP_STAGE_INPUT, VXP_STAGE_COLUMNS));
    return plan->result != &peaks->table
               ? vxp_table_copy(context, plan->result, context->cpu, &peaks->table)
               : VXP_OK;
}

static vxp_status find_in_blocks(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    const vxp_reader from_memory = VXP_READER_INIT;
    return vxp_finish(context, vxp_stream(context, request, &from_memory, peaks));
}

/* Leaves the list where the driver for a whole array would. */
static vxp_status find_large_plateaus(vxp_context *context, vxp_worker *worker,
                                      const vxp_request *request, vxp_peaks *peaks)
{
    vxp_trim_worker(worker);
    VXP_TRY(find_in_blocks(context, request, peaks));
    if (worker == context->cpu || vxp_is_offloading(context))
        return VXP_OK;
    vxp_table on_host = peaks->table;
    peaks->table = (vxp_table){0};
    const vxp_status status =
        vxp_finish(context, vxp_table_copy(context, &on_host, worker, &peaks->table));
    vxp_table_release(&on_host);
    return status;
}

/* The driver for a whole array, which keeps the list in the worker's memory. */
static vxp_status find_at_once(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                               vxp_peaks *peaks)
{
    vxp_plan plan;
    vxp_plan_open(context, worker, request, &request->arrays, &plan);
    vxp_status status = vxp_plan_window(&plan);
    if (status == VXP_OK) {
        vxp_peaks_clear(peaks);
        status = list_peaks(&plan, peaks);
    }
    status = vxp_finish(context, status);
    if (status == VXP_OK && plan.limit.is_passed)
        status = find_large_plateaus(context, worker, request, peaks);
    else if (status == VXP_OK)
        vxp_report_outcome(&plan, worker, &plan.thresholds, peaks);
    free(plan.thresholds);
    return status;
}

static vxp_status find_group(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    bool gave_up = true;
    if (vxp_may_gain_in_place(context, request))
        VXP_TRY(vxp_finish(context, vxp_search_in_one_pass(context, request, peaks, &gave_up)));
    return gave_up ? find_at_once(context, context->cpu, request, peaks) : VXP_OK;
}

/* The CPU stores as little of a filter's response as it can. */
static vxp_status find_on_cpu(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    if (!vxp_is_all_on_host(request))
        return find_at_once(context, context->cpu, request, peaks);
    return vxp_gains_by_groups(context, request)
               ? vxp_find_in_groups(context, request, find_group, peaks)
               : find_group(context, request, peaks);
}

/* A host array goes to a GPU in blocks if it is past the limit, or turns out not to fit there. */
static vxp_status find(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    const vxp_array *input = &request->input;
    const bool is_within_limit =
        vxp_view_count(input) <= context->memory_limit / (int64_t)vxp_type_size(input->type);
    if (vxp_may_offload(context, input->memory))
        vxp_dispatch(context,
                     is_within_limit ? vxp_search_task(request) : vxp_blocks_task(request));
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, input->memory, input->device, &worker));
    if (worker == context->cpu)
        return find_on_cpu(context, request, peaks);
    if (input->memory == VXP_MEMORY_DEVICE)
        return find_at_once(context, worker, request, peaks);
    if (is_within_limit) {
        const vxp_status status = find_at_once(context, worker, request, peaks);
        if (status != VXP_ERROR_MEMORY)
            return status;
        vxp_context_trim(context);
    }
    return find_in_blocks(context, request, peaks);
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
        status = vxp_check_columns(context, &request);
    const bool is_past_a_limit = status == VXP_ERROR_LIMIT;
    if (status == VXP_OK)
        do
            status = find(context, &request, peaks);
        while (vxp_dispatch_failed(context, status));
    if (status != VXP_OK && status != VXP_ERROR_ARGUMENT && !is_past_a_limit)
        vxp_peaks_clear(peaks);
    vxp_float_mode_leave(&callers);
    return status;
}

vxp_status vxp_find_peaks(vxp_context *context, const vxp_array *input,
                          const vxp_find_options *options, vxp_peaks **peaks)
{
    VXP_TRY(vxp_peaks_create(context, peaks));
    return vxp_peaks_hand_over(vxp_find_peaks_into(context, input, options, *peaks), peaks);
}

static vxp_status find_streamed(vxp_context *context, const vxp_array *whole,
                                const vxp_find_options *options, const vxp_reader *given,
                                vxp_peaks *peaks)
{
    vxp_reader reader = VXP_READER_INIT;
    vxp_request request;
    VXP_TRY(vxp_read_sized_struct(&context->error, &reader_struct, given, &reader));
    VXP_TRY(reader.read != NULL ? vxp_check_form(context, "whole", whole)
                                : vxp_check_input(context, "whole", whole));
    const vxp_array input =
        reader.read != NULL ? vxp_array_nd(NULL, whole->type, whole->axes, whole->shape) : *whole;
    VXP_TRY(vxp_check_search(context, &input, options, &request));
    if (request.options.mask != NULL && reader.read_mask != NULL)
        return VXP_FAIL(&context->error, VXP_ERROR_ARGUMENT,
                        "there is both a mask and a read_mask: choose one");
    VXP_TRY(vxp_attach_inputs(context, reader.read_map != NULL, &request));
    VXP_TRY(vxp_check_columns(context, &request));
    if (reader.read_mask != NULL)
        request.arrays.of[VXP_INPUT_MASK].type = VXP_U8;
    vxp_status status = VXP_OK;
    do {
        vxp_dispatch(context, vxp_blocks_task(&request));
        status = vxp_finish(context, vxp_stream(context, &request, &reader, peaks));
    } while (vxp_dispatch_failed(context, status));
    return status;
}

vxp_status vxp_find_peaks_streamed(vxp_context *context, const vxp_array *whole,
                                   const vxp_find_options *options, const vxp_reader *reader,
                                   vxp_peaks **peaks)
{
    VXP_TRY(vxp_peaks_create(context, peaks));
    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status = find_streamed(context, whole, options, reader, *peaks);
    vxp_float_mode_leave(&callers);
    return vxp_peaks_hand_over(status, peaks);
}
