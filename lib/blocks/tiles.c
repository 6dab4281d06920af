/* A block is searched in tiles, each with a halo and as a volume of its own, that are small enough
 * for their lists to fit whatever the voxels are. A tile goes through every step that needs voxels:
 * the window, the tests, and the columns of those candidates that are still worth keeping. */
#include "blocks/tiles.h"

#include "blocks/budget.h"
#include "blocks/keep.h"
#include "blocks/plateaus.h"
#include "runtime/move.h"
#include "search/candidates.h"
#include "search/collect.h"
#include "search/labels.h"

typedef struct tile {
    vxp_block_state *state;
    vxp_plan plan;
    vxp_region core;
    uint64_t ceiling;
    vxp_table *found; /* in host memory, and with the tile's own indices */
    uint8_t *failed;  /* for each of those, as in that column */
} tile;

static vxp_status run_tests(tile *own)
{
    vxp_context *context = own->plan.context;
    const int64_t count = own->plan.worker->candidates.count;
    vxp_buffer *failed = &context->cpu->scratch[VXP_SCRATCH_FAILED];
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, failed, count, sizeof(uint8_t)));
    own->failed = memset(failed->data, 0, (size_t)count);
    VXP_EACH_STEP (step, own->plan.request) {
        if (step->stage != VXP_STAGE_TEST)
            continue;
        vxp_array passes;
        VXP_TRY(vxp_test_candidates(&own->plan, step, &passes));
        if (!vxp_worker_holds(context->cpu, &passes))
            VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_PASSES, &passes));
        for (int64_t at = 0; at < count; at++)
            if (own->failed[at] == 0 && ((const uint8_t *)passes.data)[at] == 0)
                own->failed[at] = (uint8_t)(1 + step->counter);
    }
    return VXP_OK;
}

/* Brings the candidates to the host, with what the steps up to the tests say of them. */
static vxp_status fetch(tile *own)
{
    vxp_worker *cpu = own->plan.context->cpu;
    uint8_t *touching = NULL;
    if (own->state->has_plateaus)
        VXP_TRY(vxp_count_touching(&own->plan, &touching));
    VXP_TRY(run_tests(own));
    vxp_table_clear(own->found);
    VXP_TRY(vxp_fetch_candidates(own->plan.worker, cpu, &own->found->list));
    if (touching == NULL)
        return VXP_OK;
    VXP_TRY(vxp_add_member_columns(own->state, cpu->engine, own->found));
    memcpy(vxp_table_column(own->found, &vxp_failed_column), own->failed,
           (size_t)own->found->list.count);
    return vxp_count_members(&own->plan, touching, own->found);
}

static void screen(tile *own)
{
    const vxp_placement *place = &own->plan.inputs.place;
    const vxp_box core = vxp_region_box(&own->core);
    const vxp_list_view found = vxp_list_view_of(&own->found->list);
    const uint8_t *equals = vxp_table_column(own->found, &vxp_equals_column);
    own->found->list.count = 0;
    vxp_state_lock(own->state);
    for (int64_t at = 0; at < found.count; at++) {
        const vxp_site site = vxp_site_in_whole(place, found.indices[at]);
        if (!vxp_box_contains(core, site.voxel) ||
            vxp_key(&own->state->volume.keys, found.values[at]) > own->ceiling)
            continue;
        if (vxp_is_member(equals, at) ||
            vxp_state_screen(own->state, vxp_index_of_site(place, site), found.values[at],
                             own->failed[at]))
            vxp_table_append(own->found, own->found, at);
    }
    (void)vxp_state_unlock(own->state, VXP_OK);
}

static vxp_status write_columns(tile *own)
{
    vxp_plan *plan = &own->plan;
    const bool is_on_host = plan->result == own->found;
    if (!is_on_host)
        VXP_TRY(vxp_table_copy(plan->context, own->found, plan->worker, plan->result));
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_COLUMNS, VXP_STAGE_COLUMNS));
    return is_on_host ? VXP_OK
                      : vxp_table_copy(plan->context, plan->result, plan->context->cpu, own->found);
}

static vxp_status keep(const tile *own)
{
    int64_t *indices = own->found->list.indices.data;
    for (int64_t at = 0; at < own->found->list.count; at++) {
        indices[at] = vxp_index_in_whole(&own->plan.inputs.place, indices[at]);
        VXP_TRY(vxp_state_make_room(own->state));
        vxp_table_append(&own->state->candidates, own->found, at);
    }
    return VXP_OK;
}

static vxp_status search(tile *own)
{
    vxp_plan *plan = &own->plan;
    plan->result = &plan->worker->table;
    own->found = &plan->context->cpu->table;
    VXP_TRY(vxp_plan_window(plan));
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_WINDOW, VXP_STAGE_WINDOW));
    if (plan->worker->candidates.count == 0)
        return VXP_OK;
    VXP_TRY(fetch(own));
    screen(own);
    if (own->found->list.count > 0 && vxp_has_stage(plan->request, VXP_STAGE_COLUMNS))
        VXP_TRY(write_columns(own));
    vxp_state_lock(own->state);
    return vxp_state_unlock(own->state, keep(own));
}

static vxp_status list_labels(vxp_block_state *state, const vxp_plan *block, const vxp_region *core)
{
    if (state->whole.options.labels == NULL)
        return VXP_OK;
    vxp_plan plan;
    vxp_plan_open_part(block->context, block->worker, &state->whole, &block->arrays, core, &plan);
    plan.labels = &state->labels;
    return vxp_list_labels(&plan, vxp_most_tile_peaks(state), &state->lock);
}

vxp_status vxp_part_collect(vxp_block_state *state, const vxp_part *part, vxp_threshold *thresholds,
                            uint64_t ceiling)
{
    vxp_plan block;
    VXP_TRY(vxp_plan_part(state, part, &block));
    block.thresholds = thresholds;
    VXP_TRY(vxp_run_steps(&block, VXP_STAGE_MAP, VXP_STAGE_MAP));
    /* At one go, rather than tile by tile. */
    VXP_TRY(vxp_stage_inputs(&block, vxp_steps_read(&state->whole, VXP_STAGE_WINDOW)));
    VXP_TRY(list_labels(state, &block, &part->core));
    const vxp_region *bounds = &part->arrays.region;
    const vxp_cut cut =
        vxp_cut_for_searching(&part->core, state->halos.peaks, bounds, vxp_most_tile_voxels(state));
    for (int64_t number = 0; number < vxp_cut_count(&cut); number++) {
        tile own = {.state = state, .core = vxp_cut_piece(&cut, number), .ceiling = ceiling};
        const vxp_region region = vxp_region_grow(&own.core, state->halos.peaks, bounds);
        vxp_plan_open_within(&block, &region, &own.plan);
        VXP_TRY(search(&own));
    }
    return VXP_OK;
}
