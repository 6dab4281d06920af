#include "search/blobs/join.h"

#include <stdlib.h>

#include "search/candidates.h"
#include "search/run.h"
#include "search/stored.h"

/* A scale has positions only if it needs them, so the others get those of their voxels. */
vxp_status vxp_append_scale(vxp_engine *cpu, const vxp_request *request, vxp_table *own,
                            vxp_table *all)
{
    VXP_TRY(vxp_table_add(cpu, all, &vxp_position_column));
    VXP_TRY(vxp_add_step_columns(cpu, request, all));
    VXP_TRY(vxp_table_reserve(cpu, all, all->list.count + own->list.count));
    vxp_table_extend(request->shape, own, all);
    return VXP_OK;
}

/* Lists tell their peaks by index, so a voxel keeps only its strongest blob, and of equal ones the
 * largest. The worker's candidates become those that stay, by index, with their places as values.
 */
static vxp_status keep_one_a_voxel(const vxp_plan *plan, vxp_list_view blobs)
{
    const vxp_volume *volume = &plan->inputs.response;
    vxp_list *kept = &plan->worker->candidates;
    VXP_TRY(vxp_sort_places(plan->worker, volume, blobs));
    const vxp_list_view sorted = vxp_list_view_of(kept);
    kept->count = 0;
    for (int64_t at = 0; at < sorted.count;) {
        const int64_t index = sorted.indices[at];
        uint64_t best = sorted.values[at];
        for (at++; at < sorted.count && sorted.indices[at] == index; at++) {
            const uint64_t key = vxp_key(&volume->keys, blobs.values[sorted.values[at]]);
            const uint64_t best_key = vxp_key(&volume->keys, blobs.values[best]);
            if (key > best_key || (key == best_key && sorted.values[at] > best))
                best = sorted.values[at];
        }
        vxp_list_append(kept, index, best);
    }
    return VXP_OK;
}

/* A higher `snr` can drop the blob that a voxel keeps, and leave a weaker one of another scale. So
 * the candidates of a sweep have those others beside them, in their order. */
static vxp_status keep_hidden(const vxp_plan *plan, const vxp_table *all)
{
    const vxp_list_view kept = vxp_list_view_of(&plan->worker->candidates);
    uint64_t *places = vxp_allocate_zeroed(&plan->context->error, all->list.count, sizeof *places);
    if (places == NULL)
        return VXP_ERROR_MEMORY;
    for (int64_t at = 0; at < kept.count; at++)
        places[kept.values[at]] = 1;
    int64_t count = 0;
    for (int64_t at = 0; at < all->list.count; at++)
        if (places[at] == 0)
            places[count++] = (uint64_t)at;
    const vxp_status status =
        vxp_table_gather(plan->worker->engine, all, places, count, false, plan->hidden);
    free(places);
    return status;
}

vxp_status vxp_select_blobs(vxp_plan *plan, vxp_table *all)
{
    const vxp_list *kept = &plan->worker->candidates;
    VXP_TRY(keep_one_a_voxel(plan, vxp_list_view_of(&all->list)));
    plan->dropped[plan->request->options.top > 0 ? VXP_STEP_OVERLAP : VXP_STEP_TOP] +=
        all->list.count - kept->count;
    if (vxp_keeps_hidden_blobs(plan->request))
        VXP_TRY(keep_hidden(plan, all));
    vxp_table stored = {0};
    const vxp_status status =
        vxp_table_gather(plan->worker->engine, all, kept->values.data, kept->count, false, &stored);
    vxp_table_release(all);
    *all = stored;
    return status == VXP_OK ? vxp_select_stored(plan, all) : status;
}
