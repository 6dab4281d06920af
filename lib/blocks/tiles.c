/* Collecting a block's candidates. It is searched in tiles, each with the window's halo and as a
 * volume of its own, that are small enough for their lists to fit whatever the voxels are. */
#include "blocks/budget.h"
#include "blocks/keep.h"
#include "blocks/part.h"
#include "blocks/plateaus.h"
#include "runtime/move.h"
#include "search/candidates.h"
#include "search/collect.h"

typedef struct tile {
    vxp_block_state *state;
    vxp_context *context;
    vxp_region region, core;
    uint64_t ceiling;
    vxp_request request;
    vxp_plan plan;
    vxp_store found; /* in borrowed memory, and with the tile's own indices */
} tile;

/* Gives an entry its index in the whole, and returns its site there, which is not squeezed. */
static vxp_site place_in_whole(const tile *own, vxp_entry *entry)
{
    const vxp_volume unsqueezed = {.items = own->request.items, .shape = own->request.shape};
    const vxp_site local = vxp_site_of(&unsqueezed, entry->index);
    const int64_t *origin = own->region.first;
    const vxp_site site = {
        origin[0] + local.item,
        {origin[1] + local.voxel.z, origin[2] + local.voxel.y, origin[3] + local.voxel.x}};
    const vxp_int3 shape = own->state->whole.shape;
    entry->index = site.item * vxp_voxel_count(shape) + vxp_index_of(shape, site.voxel);
    return site;
}

static vxp_status fetch(tile *own)
{
    vxp_context *context = own->context;
    uint8_t *equals = NULL;
    if (own->state->candidates.has_equals)
        VXP_TRY(vxp_count_touching(context, &own->plan, &equals));
    VXP_TRY(vxp_fetch_candidates(own->plan.worker, context->cpu, &context->on_host));
    own->found =
        (vxp_store){.list = context->on_host, .equals.data = equals, .has_equals = equals != NULL};
    return equals != NULL ? vxp_count_members(context->cpu, &own->plan, &own->found) : VXP_OK;
}

static void screen(tile *own)
{
    const vxp_box core = vxp_region_box(&own->core);
    const int64_t count = own->found.list.count;
    own->found.list.count = 0;
    vxp_state_lock(own->state);
    for (int64_t at = 0; at < count; at++) {
        const vxp_entry local = vxp_store_get(&own->found, at);
        vxp_entry placed = local;
        const vxp_site site = place_in_whole(own, &placed);
        if (vxp_box_contains(core, site.voxel) &&
            vxp_key(&own->state->volume.keys, local.value) <= own->ceiling &&
            vxp_state_screen(own->state, &placed, site))
            vxp_store_append(&own->found, &local);
    }
    (void)vxp_state_unlock(own->state, VXP_OK);
}

static vxp_status refine(tile *own)
{
    vxp_context *context = own->context;
    vxp_worker *worker = own->plan.worker;
    vxp_refining job = vxp_refining_of(&own->request, &own->plan, &own->found.list);
    const int64_t count = job.peaks.count;
    const void *indices = NULL;
    const void *values = NULL;
    VXP_TRY(vxp_upload(worker, VXP_SCRATCH_INDICES, job.peaks.indices, count, sizeof(int64_t),
                       &indices));
    VXP_TRY(
        vxp_upload(worker, VXP_SCRATCH_VALUES, job.peaks.values, count, sizeof(uint64_t), &values));
    job.peaks = (vxp_list_view){indices, values, count};
    job.origin = vxp_region_box(&own->region).first;

    const vxp_array like = vxp_array_2d(NULL, VXP_F64, count, 3);
    vxp_array positions;
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_POSITIONS, &like, &positions));
    VXP_TRY(worker->engine->backend->refine(worker->engine, &job, positions.data));
    if (!vxp_worker_holds(context->cpu, &positions))
        VXP_TRY(vxp_move_to_scratch(context, context->cpu, VXP_SCRATCH_POSITIONS, &positions));
    own->found.positions.data = positions.data;
    own->found.has_positions = true;
    return VXP_OK;
}

static vxp_status keep(const tile *own)
{
    for (int64_t at = 0; at < own->found.list.count; at++) {
        vxp_entry entry = vxp_store_get(&own->found, at);
        (void)place_in_whole(own, &entry);
        VXP_TRY(vxp_state_keep(own->state, &entry));
    }
    return VXP_OK;
}

static vxp_status search(tile *own, const vxp_threshold *thresholds, vxp_list *scratch)
{
    vxp_block_state *state = own->state;
    VXP_TRY(vxp_plan_make(own->context, &own->request, thresholds, &own->plan));
    VXP_TRY(vxp_collect(&own->plan, NULL, scratch));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a plan that was made has a worker */
    if (own->plan.worker->candidates.count == 0)
        return VXP_OK;
    VXP_TRY(fetch(own));
    screen(own);
    if (state->candidates.has_positions && own->found.list.count > 0)
        VXP_TRY(refine(own));
    vxp_state_lock(state);
    return vxp_state_unlock(state, keep(own));
}

/* Moves the part to the worker at one go, rather than tile by tile. */
static vxp_status bring_to_worker(const vxp_block_state *state, vxp_part *part)
{
    vxp_context *context = part->context;
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, part->voxels.memory, part->voxels.device, &worker));
    if (!vxp_worker_holds(worker, &part->voxels))
        VXP_TRY(vxp_move_to_scratch(context, worker, VXP_SCRATCH_RESPONSE, &part->voxels));
    if (state->masked && !vxp_worker_holds(worker, &part->mask))
        VXP_TRY(vxp_move_to_scratch(context, worker, VXP_SCRATCH_BLOCK_MASK, &part->mask));
    return VXP_OK;
}

vxp_status vxp_part_collect(vxp_block_state *state, const vxp_part *part,
                            const vxp_threshold *thresholds, uint64_t ceiling)
{
    vxp_part near = *part;
    VXP_TRY(bring_to_worker(state, &near));
    const vxp_cut cut = vxp_cut_for_searching(&near.core, state->window_halo, &near.region,
                                              vxp_most_tile_voxels(state));
    vxp_list scratch = {0};
    vxp_status status = VXP_OK;
    for (int64_t number = 0; status == VXP_OK && number < vxp_cut_count(&cut); number++) {
        vxp_array mask;
        tile own = {.state = state,
                    .context = part->context,
                    .core = vxp_cut_piece(&cut, number),
                    .ceiling = ceiling};
        own.region = vxp_region_grow(&own.core, state->window_halo, &near.region);
        own.request = vxp_part_request(state, &near, &own.region, &mask);
        status = search(&own, thresholds + (own.core.first[0] - part->core.first[0]), &scratch);
        vxp_plan_release(&own.plan);
    }
    vxp_list_release(&scratch);
    return status;
}
