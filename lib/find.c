/* The search that returns a list. */
#include "blocks/stream.h"
#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/dispatch.h"
#include "runtime/move.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
#include "search/collect.h"
#include "search/task.h"
#include "table/peaks.h"

/* The first release's struct ended with this field. */
static const vxp_sized_struct reader_struct = {"reader", "VXP_READER_INIT",
                                               offsetof(vxp_reader, parallel) + sizeof(int64_t)};

static vxp_status list_peaks(vxp_context *context, const vxp_request *request, const vxp_plan *plan,
                             vxp_peaks *peaks)
{
    vxp_selection selection = {0};
    selection.top_hint = (vxp_top_hint){
        .top = request->options.top, .order = request->options.order, .result = &peaks->list};
    vxp_top_hint *top_hint = vxp_only_top_follows(request, plan) ? &selection.top_hint : NULL;
    VXP_TRY(vxp_collect(plan, top_hint, &peaks->list));
    VXP_TRY(vxp_select(context, request, plan, &selection));
    return vxp_peaks_fill(request, plan, &selection, peaks);
}

static vxp_status download(vxp_context *context, const vxp_buffer *column, int64_t count,
                           size_t size, vxp_buffer *on_host)
{
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, on_host, count, size));
    vxp_array source = vxp_array_1d(column->data, VXP_U8, count * (int64_t)size);
    vxp_array destination = source;
    source.memory = column->memory;
    source.device = column->device;
    destination.data = on_host->data;
    return vxp_move(context, &source, &destination);
}

/* Where a GPU was not asked for, the list must not depend on it. */
static vxp_status list_peaks_on_host(vxp_context *context, const vxp_request *request,
                                     const vxp_plan *plan, vxp_peaks *peaks)
{
    if (plan->worker->peaks == NULL)
        VXP_TRY(vxp_peaks_create(context, &plan->worker->peaks));
    vxp_peaks *made = plan->worker->peaks;
    vxp_peaks_clear(made);
    VXP_TRY(list_peaks(context, request, plan, made));
    const int64_t count = made->list.count;
    VXP_TRY(download(context, &made->list.indices, count, sizeof(int64_t), &peaks->list.indices));
    VXP_TRY(download(context, &made->list.values, count, sizeof(uint64_t), &peaks->list.values));
    if (made->has_positions)
        VXP_TRY(download(context, &made->positions, count, sizeof(vxp_double3), &peaks->positions));
    peaks->list.count = count;
    peaks->has_positions = made->has_positions;
    memcpy(peaks->dropped, made->dropped, sizeof peaks->dropped);
    return VXP_OK;
}

static vxp_status find_at_once(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    vxp_plan plan = {0};
    vxp_status status = vxp_plan_make(context, request, NULL, &plan);
    if (status != VXP_ERROR_ARGUMENT)
        vxp_peaks_clear(peaks);
    if (status == VXP_OK)
        status = vxp_is_offloading(context) ? list_peaks_on_host(context, request, &plan, peaks)
                                            : list_peaks(context, request, &plan, peaks);
    status = vxp_finish(context, status);
    if (status == VXP_OK)
        vxp_peaks_describe(request, plan.worker, &plan.thresholds, peaks);
    vxp_plan_release(&plan);
    return status;
}

static vxp_status find_in_blocks(vxp_context *context, const vxp_request *request, vxp_peaks *peaks)
{
    const vxp_reader from_memory = VXP_READER_INIT;
    return vxp_finish(context, vxp_stream(context, request, &from_memory, peaks));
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
    if (worker == context->cpu || input->memory == VXP_MEMORY_DEVICE)
        return find_at_once(context, request, peaks);
    if (is_within_limit) {
        const vxp_status status = find_at_once(context, request, peaks);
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
    VXP_TRY(vxp_check_mask(context, request.options.mask, &input, request.options.batch != 0));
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
