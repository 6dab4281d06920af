/* The public steps. Each opens a state, adds bytes or a block to it, and writes it out again. */
#include <stdlib.h>

#include "blocks/budget.h"
#include "blocks/bytes.h"
#include "blocks/keep.h"
#include "blocks/plateaus.h"
#include "blocks/scales.h"
#include "blocks/tiles.h"
#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/dispatch.h"
#include "search/task.h"
#include "table/peaks.h"

typedef struct step {
    vxp_context *context;
    vxp_float_mode callers;
    vxp_block_state state;
    vxp_bytes_tag tag;
    bool surveys; /* for padding, as the first round does */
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
    VXP_TRY(vxp_check_columns(context, &request));
    VXP_TRY(vxp_scales_open(context, &request, &call->state));
    call->tag.search = vxp_fingerprint(&call->state);
    return VXP_OK;
}

static vxp_status end_step(step *call, vxp_status status)
{
    if (call->context != NULL)
        status = vxp_finish(call->context, status);
    vxp_scales_close(&call->state);
    vxp_float_mode_leave(&call->callers);
    return status;
}

static bool covers_whole(const step *call)
{
    const vxp_region all = vxp_whole_region(&call->state.whole);
    const vxp_coverage whole = vxp_coverage_of(&all);
    return call->tag.coverage.voxels == whole.voxels && call->tag.coverage.hash == whole.hash;
}

static bool is_given(const vxp_bytes *bytes)
{
    return bytes != NULL && bytes->size != 0;
}

/* Reads what all blocks gave in an earlier step, which must have one of a set of contents. */
static vxp_status read_merged(step *call, const char *name, const vxp_bytes *bytes,
                              unsigned contents)
{
    if (!is_given(bytes))
        return VXP_REFUSE(call->context, "%s is NULL or empty, but this search needs it", name);
    VXP_TRY(vxp_scales_read(&call->state, name, bytes, &call->tag));
    if (!covers_whole(call))
        return VXP_REFUSE(call->context,
                          "the blocks merged in %s do not cover each voxel of the whole once",
                          name);
    if ((contents >> call->tag.content & 1) == 0)
        return VXP_REFUSE(call->context, "the bytes of %s are from another round or step", name);
    return VXP_OK;
}

/* Statistics that cover the whole become thresholds, which spares each block the sample. If they
 * show padding, only the evidence of that is kept, for another round. */
static vxp_status write_out(step *call, vxp_bytes *bytes)
{
    const vxp_region all = vxp_whole_region(&call->state.whole);
    if (call->tag.content == VXP_CONTENT_STATISTICS && covers_whole(call) &&
        vxp_state_shows_padding(&call->state, &all)) {
        VXP_EACH_SCALE (state, &call->state)
            state->sample.list.count = 0;
        call->tag.content = VXP_CONTENT_COUNTS;
    }
    if (call->tag.content == VXP_CONTENT_STATISTICS && covers_whole(call)) {
        VXP_TRY(vxp_scales_settle(&call->state, 0, call->state.whole.items));
        call->tag.content = VXP_CONTENT_THRESHOLDS;
    }
    if (call->tag.content == VXP_CONTENT_CANDIDATES && covers_whole(call))
        VXP_EACH_SCALE (state, &call->state)
            VXP_TRY(vxp_state_merge_plateaus(state, true));
    return vxp_scales_write(&call->state, &call->tag, bytes);
}

static vxp_status check_region(const step *call, const char *name, const int64_t *origin,
                               const int64_t *shape, vxp_region *region)
{
    const vxp_request *whole = &call->state.whole;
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
    const vxp_request *whole = &call->state.whole;
    VXP_REQUIRE(call->context, block);
    VXP_TRY(vxp_check_reserved(
        call->context, "block",
        (const uint64_t[4]){block->reserved[0], block->reserved[1], block->reserved[2]}));
    VXP_TRY(vxp_check_input(call->context, "block", &block->voxels));
    if (block->voxels.type != whole->input.type || block->voxels.axes != whole->input.axes)
        return VXP_REFUSE(call->context, "block is %s with %d axes, but whole is %s with %d",
                          vxp_type_name(block->voxels.type), block->voxels.axes,
                          vxp_type_name(whole->input.type), whole->input.axes);
    if ((block->mask != NULL) != vxp_is_masked(whole))
        return VXP_REFUSE(call->context,
                          "the block and the options must both have a mask, or neither");
    return vxp_check_mask(call->context, block->mask, "the block", &block->voxels);
}

/* Lists those that the search has among a block's inputs. Statistics need only the thresholds. */
static vxp_status check_maps(const step *call, const vxp_block *block, const vxp_array **arrays)
{
    const vxp_request *whole = &call->state.whole;
    for (int input = VXP_FIRST_MAP; input < VXP_GIVEN_INPUTS; input++) {
        if (!vxp_has_input(&whole->arrays, input) ||
            (call->tag.content != VXP_CONTENT_CANDIDATES && input != VXP_INPUT_THRESHOLDS))
            continue;
        const vxp_map_name name = vxp_name_of_map(whole, input);
        if (block->maps == NULL)
            return VXP_REFUSE(call->context, "the options have %s, but the block has no maps",
                              name.text);
        const vxp_array *map = arrays[input] = &block->maps[input - VXP_FIRST_MAP];
        VXP_TRY(vxp_check_input(call->context, name.text, map));
        VXP_TRY(vxp_check_broadcast(call->context, name.text, map, "the block", &block->voxels));
        if (map->type != whole->arrays.of[input].type)
            return VXP_REFUSE(call->context, "%s is %s in the block, but %s in the options",
                              name.text, vxp_type_name(map->type),
                              vxp_type_name(whole->arrays.of[input].type));
    }
    return VXP_OK;
}

/* A block that is not surveyed needs less where there is no padding. */
static vxp_sides halo_for(const step *call, const vxp_region *core)
{
    const vxp_halos *halos =
        call->surveys ? &call->state.halos : vxp_state_halos(&call->state, core);
    return call->tag.content == VXP_CONTENT_CANDIDATES ? halos->all : halos->statistics;
}

/* The part is the core and the halo that it needs, whatever more the block has. */
static vxp_status check_block(step *call, const vxp_block *block, vxp_part *part)
{
    const vxp_request *whole = &call->state.whole;
    const vxp_region all = vxp_whole_region(whole);
    vxp_region given;
    VXP_TRY(check_arrays(call, block));
    VXP_TRY(check_region(call, "the block", block->origin, block->voxels.shape, &given));
    VXP_TRY(check_region(call, "the core", block->core_origin, block->core_shape, &part->core));
    call->tag.coverage = vxp_coverage_of(&part->core);
    if (call->tag.coverage.voxels == 0)
        return VXP_OK;
    part->arrays.region = vxp_region_grow(&part->core, halo_for(call, &part->core), &all);
    if (!vxp_region_contains(&given, &part->arrays.region))
        return VXP_REFUSE(
            call->context,
            "the block lacks some of its core, or of the halo that vxp_blocks_plan() gives");
    const vxp_array *arrays[VXP_GIVEN_INPUTS] = {
        [VXP_INPUT_IMAGE] = &block->voxels, [VXP_INPUT_MASK] = block->mask};
    VXP_TRY(check_maps(call, block, arrays));
    for (int input = 0; input < VXP_GIVEN_INPUTS; input++)
        if (arrays[input] != NULL) {
            const vxp_array wide = vxp_region_array(whole, arrays[input], &given);
            part->arrays.of[input] = vxp_region_view(&wide, &given, &part->arrays.region);
        }
    return VXP_OK;
}

static vxp_status add_part(const step *call, vxp_block_state *state, vxp_part *part)
{
    const bool collects = call->tag.content == VXP_CONTENT_CANDIDATES;
    if (call->surveys)
        VXP_TRY(vxp_part_survey(state, part));
    if (call->tag.content == VXP_CONTENT_COUNTS)
        return vxp_part_count(state, part);
    if (state == &call->state)
        vxp_dispatch(call->context,
                     vxp_step_task(&state->whole, &part->arrays.of[VXP_INPUT_IMAGE], collects));
    if (collects || vxp_state_measures_voxels(state))
        VXP_TRY(vxp_part_filter(state, part));
    return collects
               ? vxp_part_collect(state, part, state->thresholds + part->core.first[0], UINT64_MAX)
               : vxp_part_take_statistics(state, part);
}

static vxp_status visit(step *call, vxp_content content, const vxp_block *block, vxp_bytes *bytes)
{
    vxp_part part = {.context = call->context};
    call->tag.content = content;
    VXP_TRY(check_block(call, block, &part));
    if (call->tag.coverage.voxels == 0 || content == VXP_CONTENT_THRESHOLDS)
        return write_out(call, bytes);
    VXP_EACH_SCALE (state, &call->state)
        VXP_TRY(add_part(call, state, &part));
    VXP_TRY(vxp_finish(call->context, VXP_OK)); /* a step that fails makes no bytes */
    return write_out(call, bytes);
}

static vxp_status give_plan(const step *call, vxp_block_plan *plan)
{
    const vxp_block_state *state = &call->state;
    VXP_REQUIRE(call->context, plan);
    VXP_TRY(vxp_check_item_fits(state, call->context->cpu));
    /* The round that counts a mask also looks for padding, so that needs no round of its own. */
    const bool may_repeat = vxp_state_needs_count(state) || state->padding != NULL;
    *plan = (vxp_block_plan){.rounds = vxp_state_needs_statistics(state) ? 1 + may_repeat : 0};
    for (int axis = 0; axis < state->whole.input.axes; axis++)
        plan->halo[axis] = state->halos.all.on[vxp_region_axis(&state->whole, axis)];
    return VXP_OK;
}

static vxp_status take_statistics(step *call, const vxp_bytes *earlier, const vxp_block *block,
                                  vxp_bytes *statistics)
{
    VXP_REQUIRE(call->context, statistics);
    if (!vxp_state_needs_statistics(&call->state))
        return VXP_REFUSE(call->context, "this search has no rounds of statistics");
    call->surveys = !is_given(earlier);
    if (call->surveys)
        return visit(
            call, vxp_state_needs_count(&call->state) ? VXP_CONTENT_COUNTS : VXP_CONTENT_STATISTICS,
            block, statistics);
    /* A round that was only there in case of padding passes the thresholds on. */
    const bool may_be_idle = call->state.padding != NULL && !vxp_state_needs_count(&call->state);
    VXP_TRY(
        read_merged(call, "earlier", earlier,
                    1U << VXP_CONTENT_COUNTS | (unsigned)may_be_idle << VXP_CONTENT_THRESHOLDS));
    if (call->tag.content == VXP_CONTENT_THRESHOLDS)
        return visit(call, VXP_CONTENT_THRESHOLDS, block, statistics);
    const vxp_region all = vxp_whole_region(&call->state.whole);
    VXP_EACH_SCALE (state, &call->state)
        vxp_state_settle_padding(state, &all);
    return visit(call, VXP_CONTENT_STATISTICS, block, statistics);
}

static vxp_status tell_if_settled(step *call, const vxp_bytes *statistics, int32_t *is_settled)
{
    VXP_REQUIRE(call->context, is_settled);
    if (is_given(statistics))
        VXP_TRY(read_merged(call, "statistics", statistics,
                            1U << VXP_CONTENT_COUNTS | 1U << VXP_CONTENT_THRESHOLDS));
    *is_settled =
        call->tag.content == VXP_CONTENT_THRESHOLDS || !vxp_state_needs_statistics(&call->state);
    return VXP_OK;
}

static vxp_status collect(step *call, const vxp_bytes *statistics, const vxp_block *block,
                          vxp_bytes *candidates)
{
    VXP_REQUIRE(call->context, candidates);
    if (vxp_state_needs_statistics(&call->state) || is_given(statistics))
        VXP_TRY(read_merged(call, "statistics", statistics, 1U << VXP_CONTENT_THRESHOLDS));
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
    } while (vxp_dispatch_failed(context, status));
    return status;
}

static vxp_status merge(step *call, const vxp_bytes *parts, int64_t count, vxp_bytes *merged)
{
    VXP_REQUIRE(call->context, parts);
    VXP_REQUIRE(call->context, merged);
    if (count < 1)
        return VXP_REFUSE(call->context, "count is %lld, but must be 1 or more", (long long)count);
    for (int64_t part = 0; part < count; part++)
        VXP_TRY(vxp_scales_read(&call->state, "parts", &parts[part], &call->tag));
    return write_out(call, merged);
}

static vxp_status select_peaks(step *call, const vxp_bytes *candidates, vxp_peaks **peaks)
{
    VXP_REQUIRE(call->context, peaks);
    VXP_TRY(read_merged(call, "candidates", candidates, 1U << VXP_CONTENT_CANDIDATES));
    VXP_TRY(vxp_peaks_create(call->context, peaks));
    return vxp_peaks_hand_over(vxp_state_select(&call->state, call->context->cpu, *peaks), peaks);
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
    return run_on_block(take_statistics, context, whole, options, earlier, block, statistics);
}

vxp_status vxp_blocks_is_settled(vxp_context *context, const vxp_array *whole,
                                 const vxp_find_options *options, const vxp_bytes *statistics,
                                 int32_t *is_settled)
{
    step call;
    const vxp_status status = begin_step(context, whole, options, &call);
    return end_step(&call,
                    status == VXP_OK ? tell_if_settled(&call, statistics, is_settled) : status);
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
