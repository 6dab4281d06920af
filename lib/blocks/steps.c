/* The public steps. Each opens a ledger, adds bytes or a block to it, and writes it out again. */
#include <stdlib.h>

#include "blocks/bytes.h"
#include "blocks/keep.h"
#include "blocks/part.h"
#include "check.h"
#include "cpu/float_mode.h"
#include "offload.h"
#include "peaks.h"

typedef struct step {
    vxp_context *context;
    vxp_float_mode callers;
    vxp_ledger ledger;
    vxp_label label;
} step;

/* Needs end_step() even after a failure. */
static vxp_status begin_step(vxp_context *context, const vxp_array *whole,
                             const vxp_find_options *options, step *call)
{
    *call = (step){.context = context, .callers = vxp_float_mode_enter()};
    VXP_TRY(vxp_check_context(context));
    VXP_TRY(vxp_check_form(context, "whole", whole));
    vxp_request request;
    VXP_TRY(vxp_check_search(context, whole, options, &request));
    VXP_TRY(vxp_ledger_open(context, &request, request.options.mask != NULL, &call->ledger));
    call->label.search = vxp_fingerprint(&call->ledger);
    return VXP_OK;
}

static vxp_status end_step(step *call, vxp_status status)
{
    if (call->context != NULL)
        status = vxp_finish(call->context, status);
    vxp_ledger_close(&call->ledger);
    vxp_float_mode_leave(&call->callers);
    return status;
}

static bool covers_whole(const step *call)
{
    const vxp_region all = vxp_whole_region(&call->ledger.whole);
    const vxp_coverage whole = vxp_coverage_of(&all);
    return call->label.coverage.voxels == whole.voxels && call->label.coverage.hash == whole.hash;
}

static bool is_given(const vxp_bytes *bytes)
{
    return bytes != NULL && bytes->size != 0;
}

/* Reads what all blocks gave in an earlier step. */
static vxp_status read_merged(step *call, const char *name, const vxp_bytes *bytes,
                              vxp_content content)
{
    if (!is_given(bytes))
        return VXP_REFUSE(call->context, "%s is NULL or empty, but this search needs it", name);
    VXP_TRY(vxp_read_bytes(&call->ledger, name, bytes, &call->label));
    if (!covers_whole(call))
        return VXP_REFUSE(call->context,
                          "the blocks merged in %s do not cover each voxel of the whole once",
                          name);
    if (call->label.content != content)
        return VXP_REFUSE(call->context, "the bytes of %s are from another round or step", name);
    return VXP_OK;
}

/* Statistics that cover the whole become thresholds, which spares each block the sample. */
static vxp_status write_out(step *call, vxp_bytes *bytes)
{
    if (call->label.content == VXP_CONTENT_STATISTICS && covers_whole(call)) {
        VXP_TRY(vxp_ledger_settle(&call->ledger, 0, call->ledger.whole.items));
        call->label.content = VXP_CONTENT_THRESHOLDS;
    }
    return vxp_write_bytes(&call->ledger, &call->label, bytes);
}

static vxp_status check_region(const step *call, const char *name, const int64_t *origin,
                               const int64_t *shape, vxp_region *region)
{
    const vxp_request *whole = &call->ledger.whole;
    *region = vxp_whole_region(whole);
    for (int axis = 0; axis < whole->input.axes; axis++) {
        const int64_t side = whole->input.shape[axis];
        if (origin[axis] < 0 || shape[axis] < 0 || shape[axis] > side - origin[axis])
            return VXP_REFUSE(
                call->context,
                "%s has %lld voxels from %lld on along axis %d, but the whole has %lld", name,
                (long long)shape[axis], (long long)origin[axis], axis, (long long)side);
        region->first[vxp_region_axis(whole, axis)] = origin[axis];
        region->end[vxp_region_axis(whole, axis)] = origin[axis] + shape[axis];
    }
    return VXP_OK;
}

static vxp_status check_arrays(const step *call, const vxp_block *block)
{
    const vxp_request *whole = &call->ledger.whole;
    VXP_REQUIRE(call->context, block);
    VXP_TRY(vxp_check_reserved(call->context, "block", block->reserved));
    VXP_TRY(vxp_check_input(call->context, "block", &block->voxels));
    if (block->voxels.type != whole->input.type || block->voxels.axes != whole->input.axes)
        return VXP_REFUSE(call->context, "block is %s with %d axes, but whole is %s with %d",
                          vxp_type_name(block->voxels.type), block->voxels.axes,
                          vxp_type_name(whole->input.type), whole->input.axes);
    if ((block->mask != NULL) != call->ledger.masked)
        return VXP_REFUSE(call->context,
                          "the block and the options must both have a mask, or neither");
    return vxp_check_mask(call->context, block->mask, &block->voxels, whole->options.batch != 0);
}

/* The part is the core and `halo`, whatever more the block has. */
static vxp_status check_block(step *call, const vxp_block *block, vxp_sides halo, vxp_part *part)
{
    const vxp_request *whole = &call->ledger.whole;
    const vxp_region all = vxp_whole_region(whole);
    vxp_region given;
    VXP_TRY(check_arrays(call, block));
    VXP_TRY(check_region(call, "the block", block->origin, block->voxels.shape, &given));
    VXP_TRY(check_region(call, "the core", block->core_origin, block->core_shape, &part->core));
    call->label.coverage = vxp_coverage_of(&part->core);
    if (call->label.coverage.voxels == 0)
        return VXP_OK;
    part->region = vxp_region_grow(&part->core, halo, &all);
    if (!vxp_region_contains(&given, &part->region))
        return VXP_REFUSE(
            call->context,
            "the block lacks some of its core, or of the halo that vxp_blocks_plan() gives");
    const vxp_array voxels = vxp_region_array(whole, &block->voxels, &given);
    part->voxels = vxp_region_view(&voxels, &given, &part->region);
    if (block->mask != NULL) {
        const vxp_array mask = vxp_region_array(whole, block->mask, &given);
        part->mask = vxp_region_view(&mask, &given, &part->region);
    }
    return VXP_OK;
}

static vxp_status visit(step *call, vxp_content content, const vxp_block *block, vxp_bytes *bytes)
{
    vxp_ledger *ledger = &call->ledger;
    const bool collects = content == VXP_CONTENT_CANDIDATES;
    vxp_part part = {.context = call->context};
    VXP_TRY(
        check_block(call, block, collects ? vxp_ledger_halo(ledger) : ledger->filter_halo, &part));
    call->label.content = content;
    if (call->label.coverage.voxels == 0)
        return write_out(call, bytes);
    if (content == VXP_CONTENT_COUNTS) {
        VXP_TRY(vxp_part_count(ledger, &part));
    } else {
        vxp_offload_if_quicker(call->context,
                               vxp_step_task(&ledger->whole, &part.voxels, collects));
        VXP_TRY(vxp_part_filter(ledger, &part));
        VXP_TRY(collects ? vxp_part_collect(ledger, &part, ledger->thresholds + part.core.first[0],
                                            UINT64_MAX)
                         : vxp_part_measure(ledger, &part));
    }
    VXP_TRY(vxp_finish(call->context, VXP_OK)); /* a step that fails makes no bytes */
    return write_out(call, bytes);
}

static vxp_status give_plan(const step *call, vxp_block_plan *plan)
{
    const vxp_ledger *ledger = &call->ledger;
    VXP_REQUIRE(call->context, plan);
    *plan = (vxp_block_plan){.rounds = vxp_ledger_needs_count(ledger) +
                                       vxp_ledger_needs_statistics(ledger)};
    for (int axis = 0; axis < ledger->whole.input.axes; axis++)
        plan->halo[axis] = vxp_ledger_halo(ledger).on[vxp_region_axis(&ledger->whole, axis)];
    return VXP_OK;
}

static vxp_status measure(step *call, const vxp_bytes *earlier, const vxp_block *block,
                          vxp_bytes *statistics)
{
    VXP_REQUIRE(call->context, statistics);
    if (!vxp_ledger_needs_statistics(&call->ledger))
        return VXP_REFUSE(call->context, "this search has no rounds of statistics");
    if (is_given(earlier))
        VXP_TRY(read_merged(call, "earlier", earlier, VXP_CONTENT_COUNTS));
    const bool counts = vxp_ledger_needs_count(&call->ledger) && !is_given(earlier);
    return visit(call, counts ? VXP_CONTENT_COUNTS : VXP_CONTENT_STATISTICS, block, statistics);
}

static vxp_status collect(step *call, const vxp_bytes *statistics, const vxp_block *block,
                          vxp_bytes *candidates)
{
    VXP_REQUIRE(call->context, candidates);
    if (vxp_ledger_needs_statistics(&call->ledger) || is_given(statistics))
        VXP_TRY(read_merged(call, "statistics", statistics, VXP_CONTENT_THRESHOLDS));
    return visit(call, VXP_CONTENT_CANDIDATES, block, candidates);
}

typedef vxp_status block_step(step *call, const vxp_bytes *given, const vxp_block *block,
                              vxp_bytes *made);

static vxp_status run_on_block(block_step *work, vxp_context *context, const vxp_array *whole,
                               const vxp_find_options *options, const vxp_bytes *given,
                               const vxp_block *block, vxp_bytes *made)
{
    step call;
    vxp_status status = VXP_OK;
    do {
        status = begin_step(context, whole, options, &call);
        status = end_step(&call, status == VXP_OK ? work(&call, given, block, made) : status);
    } while (vxp_offload_failed(context, status));
    return status;
}

static vxp_status merge(step *call, const vxp_bytes *parts, int64_t count, vxp_bytes *merged)
{
    VXP_REQUIRE(call->context, parts);
    VXP_REQUIRE(call->context, merged);
    if (count < 1)
        return VXP_REFUSE(call->context, "count is %lld, but must be 1 or more", (long long)count);
    for (int64_t part = 0; part < count; part++)
        VXP_TRY(vxp_read_bytes(&call->ledger, "parts", &parts[part], &call->label));
    return write_out(call, merged);
}

static vxp_status select_peaks(step *call, const vxp_bytes *candidates, vxp_peaks **peaks)
{
    VXP_REQUIRE(call->context, peaks);
    VXP_TRY(read_merged(call, "candidates", candidates, VXP_CONTENT_CANDIDATES));
    VXP_TRY(vxp_peaks_create(call->context, peaks));
    return vxp_peaks_hand_over(vxp_ledger_select(&call->ledger, call->context->cpu, *peaks), peaks);
}

void vxp_bytes_release(vxp_bytes *bytes)
{
    if (bytes == NULL)
        return;
    free(bytes->data);
    *bytes = (vxp_bytes){0};
}

vxp_status vxp_blocks_plan(vxp_context *context, const vxp_array *whole,
                           const vxp_find_options *options, vxp_block_plan *plan)
{
    step call;
    const vxp_status status = begin_step(context, whole, options, &call);
    return end_step(&call, status == VXP_OK ? give_plan(&call, plan) : status);
}

vxp_status vxp_blocks_measure(vxp_context *context, const vxp_array *whole,
                              const vxp_find_options *options, const vxp_bytes *earlier,
                              const vxp_block *block, vxp_bytes *statistics)
{
    return run_on_block(measure, context, whole, options, earlier, block, statistics);
}

vxp_status vxp_blocks_collect(vxp_context *context, const vxp_array *whole,
                              const vxp_find_options *options, const vxp_bytes *statistics,
                              const vxp_block *block, vxp_bytes *candidates)
{
    return run_on_block(collect, context, whole, options, statistics, block, candidates);
}

vxp_status vxp_blocks_merge(vxp_context *context, const vxp_array *whole,
                            const vxp_find_options *options, const vxp_bytes *parts, int64_t count,
                            vxp_bytes *merged)
{
    step call;
    const vxp_status status = begin_step(context, whole, options, &call);
    return end_step(&call, status == VXP_OK ? merge(&call, parts, count, merged) : status);
}

vxp_status vxp_blocks_select(vxp_context *context, const vxp_array *whole,
                             const vxp_find_options *options, const vxp_bytes *candidates,
                             vxp_peaks **peaks)
{
    if (peaks != NULL)
        *peaks = NULL;
    step call;
    const vxp_status status = begin_step(context, whole, options, &call);
    return end_step(&call, status == VXP_OK ? select_peaks(&call, candidates, peaks) : status);
}
