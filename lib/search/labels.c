/* Counts include the labels that have no peak, so every voxel of the labels is read once. The back
 * end picks those that start a label, which are a few for each region, and only they reach the
 * host.
 */
#include "search/labels.h"

#include <stdlib.h>

#include "runtime/move.h"
#include "search/candidates.h"
#include "shared/mix.h"

/* All might be picked, and then need 16 bytes each. A GPU needs more to be worth the wait. */
#define MOST_AT_ONCE (INT64_C(1) << 20)
#define MOST_AT_ONCE_ON_GPU (INT64_C(1) << 23)

#define RECENT_LABELS 256

vxp_label_set vxp_label_set_for(const vxp_request *request)
{
    if (request->options.labels == NULL)
        return (vxp_label_set){0};
    const vxp_region own = vxp_own_region(request, VXP_INPUT_LABELS, &request->arrays.region);
    return (vxp_label_set){.keys = vxp_key_rule_of(request->options.labels->type, false),
                           .is_shared = own.end[0] == 1};
}

/* A few labels that are scattered start all over, so the latest are remembered and not added again.
 */
static vxp_status add_picked(const vxp_plan *plan, const vxp_volume *volume, int64_t item,
                             vxp_list_view picked)
{
    vxp_label recent[RECENT_LABELS];
    memset(recent, 0xff, sizeof recent);
    for (int64_t at = 0; at < picked.count; at++) {
        const vxp_label label = vxp_label_of(
            plan->labels, item + vxp_item_of(volume, picked.indices[at]), picked.values[at]);
        vxp_label *slot = &recent[vxp_mix((uint64_t)label.item, label.key) % RECENT_LABELS];
        if (vxp_compare_labels(slot, &label) != 0)
            VXP_TRY(vxp_add_label(&plan->context->error, plan->labels, label));
        *slot = label;
    }
    return VXP_OK;
}

vxp_status vxp_list_labels(vxp_plan *plan, int64_t at_once, pthread_mutex_t *lock)
{
    const vxp_region *region = &plan->arrays.region;
    const vxp_region own = vxp_own_region(plan->request, VXP_INPUT_LABELS, region);
    /* Further along an axis that they are broadcast on, there are no other labels. */
    if (vxp_plan_is_empty(plan) || memcmp(own.first, region->first, sizeof own.first) != 0)
        return VXP_OK;
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(LABELS)));
    vxp_worker *worker = plan->worker, *cpu = plan->context->cpu;
    vxp_picking job = {.rule = VXP_PICK_LABELS,
                       .volume = vxp_volume_of_map(plan, VXP_INPUT_LABELS, false)};
    job.volume.items = own.end[0] - own.first[0];
    const int64_t voxels = job.volume.items * vxp_voxel_count(job.volume.shape);
    at_once = vxp_max(vxp_min(at_once, worker == cpu ? MOST_AT_ONCE : MOST_AT_ONCE_ON_GPU), 1);
    for (; job.sample.first < voxels; job.sample.first += at_once) {
        job.sample.count = vxp_min(voxels - job.sample.first, at_once);
        VXP_TRY(vxp_clear_candidates(worker, job.sample.count));
        VXP_TRY(worker->engine->backend->pick(worker->engine, &job, &worker->candidates));
        if (worker->candidates.count == 0)
            continue;
        if (worker != cpu)
            VXP_TRY(vxp_fetch_candidates(worker, cpu, &cpu->candidates));
        if (lock != NULL)
            (void)pthread_mutex_lock(lock);
        const vxp_status status =
            add_picked(plan, &job.volume, region->first[0], vxp_list_view_of(&cpu->candidates));
        if (lock != NULL)
            (void)pthread_mutex_unlock(lock);
        VXP_TRY(status);
    }
    return VXP_OK;
}

vxp_status vxp_list_all_labels(vxp_plan *plan)
{
    return vxp_list_labels(plan, INT64_MAX, NULL);
}

/* Each candidate's label, in host memory. */
static vxp_status labels_of_candidates(vxp_plan *plan, vxp_array *labels)
{
    vxp_worker *worker = plan->worker, *cpu = plan->context->cpu;
    const vxp_list_view peaks = vxp_list_view_of(&worker->candidates);
    const vxp_column_kind *kind = &plan->request->map_columns[VXP_MAP_LABELS];
    const vxp_array like = vxp_array_1d(NULL, kind->type, peaks.count);
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_LABELS, &like, labels));
    if (plan->stored != NULL) {
        const vxp_list_view stored = vxp_list_view_of(&plan->stored->list);
        const char *column = vxp_table_column(plan->stored, kind);
        const size_t size = vxp_column_bytes(kind);
        for (int64_t at = 0; at < peaks.count; at++)
            memcpy((char *)labels->data + (size_t)at * size,
                   column +
                       (size_t)vxp_count_below(stored.indices, stored.count, peaks.indices[at]) *
                           size,
                   size);
        return VXP_OK;
    }
    const vxp_peak_job job = {.inputs = plan->inputs,
                              .map = vxp_map_of(plan, VXP_INPUT_LABELS),
                              .peaks = peaks,
                              .columns = {labels->data}};
    VXP_TRY(worker->engine->backend->describe(worker->engine, VXP_RULE_MAP_ELEMENT, &job));
    return worker == cpu ? VXP_OK
                         : vxp_move_to_scratch(plan->context, cpu, VXP_SCRATCH_LABELS, labels);
}

static vxp_label label_at(const vxp_plan *plan, const vxp_label_set *set, const vxp_array *labels,
                          int64_t at)
{
    const int64_t *indices = plan->context->on_host.indices.data;
    return vxp_label_of(
        set, vxp_item_of(&plan->inputs.response, indices[at]),
        vxp_load_bits((const char *)labels->data + at * set->keys.size, set->keys.size));
}

/* Keeps the first of each label among the candidates on the host. `set` starts empty. */
static vxp_status keep_first(const vxp_plan *plan, const vxp_array *labels, vxp_label_set *set)
{
    vxp_context *context = plan->context;
    const vxp_list_view peaks = vxp_list_view_of(&context->on_host);
    for (int64_t at = 0; at < peaks.count; at++)
        VXP_TRY(vxp_add_label(&context->error, set, label_at(plan, set, labels, at)));
    vxp_sort_labels(set);
    int64_t *seen = vxp_allocate_zeroed(&context->error, set->count, sizeof *seen);
    if (seen == NULL)
        return VXP_ERROR_MEMORY;
    context->on_host.count = 0;
    for (int64_t at = 0; at < peaks.count; at++)
        if (seen[vxp_find_label(set, label_at(plan, set, labels, at))]++ <
            plan->request->options.top_per_label)
            vxp_list_append(&context->on_host, peaks.indices[at], peaks.values[at]);
    free(seen);
    return VXP_OK;
}

vxp_status vxp_keep_top_per_label(vxp_plan *plan)
{
    vxp_context *context = plan->context;
    vxp_worker *worker = plan->worker;
    if (worker->candidates.count <= plan->request->options.top_per_label)
        return VXP_OK;
    VXP_TRY(vxp_sort_candidates(worker, &plan->inputs.response, VXP_ORDER_VALUE));
    vxp_array labels;
    VXP_TRY(labels_of_candidates(plan, &labels));
    VXP_TRY(vxp_fetch_candidates(worker, context->cpu, &context->on_host));
    vxp_label_set set = {.keys = vxp_key_rule_of(labels.type, false)};
    const vxp_status status = keep_first(plan, &labels, &set);
    free(set.each);
    return status == VXP_OK ? vxp_send_candidates(worker, &context->on_host) : status;
}
