#include "search/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/move.h"
#include "search/candidates.h"

#define MOST_FOR_ONE_BLOCK 65536 /* choices */

vxp_status vxp_find_extremes(vxp_worker *worker, const vxp_volume *volume, vxp_key_range within,
                             vxp_key_range **extremes)
{
    vxp_engine *engine = worker->engine;
    *extremes = vxp_allocate_zeroed(engine->error, volume->items, sizeof **extremes);
    if (*extremes == NULL)
        return VXP_ERROR_MEMORY;
    return engine->backend->extremes(engine, volume, within, *extremes);
}

/* With no factor in common with the voxel count, the step cannot keep to some columns or rows. */
int64_t vxp_coprime_step(int64_t least, int64_t voxels)
{
    int64_t step = vxp_max(least, 1);
    while (vxp_gcd(step, voxels) != 1)
        step++;
    return step;
}

int64_t vxp_sample_step(int64_t admitted, int64_t voxels)
{
    return vxp_coprime_step(vxp_divide_up(admitted, VXP_SAMPLE_SIZE), voxels);
}

vxp_status vxp_count_admitted(vxp_worker *worker, const vxp_inputs *inputs, uint64_t *counts)
{
    vxp_volume volume = inputs->response;
    volume.mask = inputs->admitted;
    return worker->engine->backend->count_admitted(worker->engine, &volume, counts);
}

/* How many voxels of a box follow each other in the whole too. */
static int64_t run_length(const vxp_placement *place)
{
    if (place->shape.x != place->whole.x)
        return place->shape.x;
    return place->shape.y != place->whole.y ? place->shape.y * place->shape.x
                                            : vxp_voxel_count(place->shape);
}

vxp_status vxp_sampling_of(vxp_worker *worker, const vxp_inputs *inputs, const uint64_t *steps,
                           vxp_picking *job)
{
    const vxp_volume *volume = &inputs->response;
    vxp_sample_choices sample = {.place = inputs->place, .run_length = run_length(&inputs->place)};
    for (int64_t item = 0; item < volume->items; item++)
        sample.per_run =
            vxp_max(sample.per_run, vxp_divide_up(sample.run_length, (int64_t)steps[item]));
    const int64_t length = vxp_voxel_count(volume->shape) / sample.run_length * sample.per_run;
    sample.count = volume->items * length;
    const void *uploaded = NULL;
    VXP_TRY(
        vxp_upload(worker, VXP_SCRATCH_PER_ITEM, steps, volume->items, sizeof *steps, &uploaded));
    *job = (vxp_picking){.rule = VXP_PICK_SAMPLE,
                         .volume = *volume,
                         .per_item = uploaded,
                         .length = length,
                         .sample = sample};
    return VXP_OK;
}

vxp_status vxp_take_sample(vxp_worker *worker, const vxp_picking *job, int64_t capacity)
{
    VXP_TRY(vxp_clear_candidates(worker, capacity));
    return worker->engine->backend->pick(worker->engine, job, &worker->candidates);
}

/* The samples of a whole array's items. */
typedef struct samples {
    uint64_t *steps;
    int64_t most, total; /* voxels: in one, and in all */
    int64_t most_choices;
} samples;

static vxp_status size_samples(vxp_worker *worker, const vxp_inputs *inputs, samples *all)
{
    const vxp_volume *volume = &inputs->response;
    const int64_t voxels = vxp_voxel_count(volume->shape);
    const bool masked = inputs->admitted.data != NULL;
    if (masked)
        VXP_TRY(vxp_count_admitted(worker, inputs, all->steps));
    for (int64_t item = 0, last = 0, step = 1, size = 0; item < volume->items; item++) {
        const int64_t admitted = masked ? (int64_t)all->steps[item] : voxels;
        if (item == 0 || admitted != last) {
            last = admitted;
            step = vxp_sample_step(admitted, voxels);
            size = vxp_min(admitted, vxp_divide_up(voxels, step));
            all->most = vxp_max(all->most, size);
            all->most_choices = vxp_max(all->most_choices, vxp_divide_up(voxels, step));
        }
        all->steps[item] = (uint64_t)step;
        all->total += size;
    }
    return VXP_OK;
}

vxp_status vxp_median_mad_of_candidates(vxp_worker *worker, const vxp_volume *volume,
                                        vxp_polarity polarity, vxp_median_mad **median_mads)
{
    vxp_engine *engine = worker->engine;
    *median_mads = vxp_allocate_zeroed(engine->error, volume->items, sizeof **median_mads);
    if (*median_mads == NULL)
        return VXP_ERROR_MEMORY;
    if (worker->candidates.count == 0)
        return VXP_OK;
    /* Equal values may stand in any order, so one item's indices can pass for sorted. */
    worker->candidates.in_index_order |= volume->items == 1;
    VXP_TRY(vxp_sort_candidates(worker, volume, VXP_ORDER_VALUE));
    const vxp_median_mad_job job = {vxp_list_view_of(&worker->candidates), polarity, volume->items,
                                    vxp_voxel_count(volume->shape)};
    return engine->backend->median_mad(engine, &job, *median_mads);
}

/* A GPU selects with one block for each item, so it sorts a few large samples faster. */
static bool suits_selection(const vxp_worker *worker, const samples *all, int64_t items)
{
    return all->most < INT32_MAX && (worker->engine->memory == VXP_MEMORY_HOST ||
                                     all->most_choices / items <= MOST_FOR_ONE_BLOCK);
}

/* Leaves NULL if a mean deviation needs the sample sorted. */
static vxp_status select_from(vxp_worker *worker, const vxp_selection *given, const samples *all,
                              bool has_steps, vxp_median_mad **median_mads)
{
    vxp_engine *engine = worker->engine;
    const int64_t items = given->volume.items;
    const void *steps = NULL;
    if (has_steps)
        VXP_TRY(vxp_upload(worker, VXP_SCRATCH_PER_ITEM, all->steps, items, sizeof *all->steps,
                           &steps));
    vxp_selection job = *given;
    job.steps = steps;
    *median_mads = vxp_allocate_zeroed(engine->error, items, sizeof **median_mads);
    if (*median_mads == NULL)
        return VXP_ERROR_MEMORY;
    VXP_TRY(engine->backend->select_median_mad(engine, &job, *median_mads));
    for (int64_t item = 0; item < items; item++)
        if (isnan((*median_mads)[item].mean_deviation)) {
            free(*median_mads);
            *median_mads = NULL;
            break;
        }
    return VXP_OK;
}

static vxp_status find_in(vxp_worker *worker, const vxp_inputs *inputs, vxp_type type, bool minima,
                          samples *all, vxp_median_mad **median_mads)
{
    const vxp_volume *volume = &inputs->response;
    VXP_TRY(size_samples(worker, inputs, all));
    const vxp_selection job = {*volume, type, minima, NULL, (int64_t)all->steps[0], all->most};
    *median_mads = NULL;
    if (suits_selection(worker, all, volume->items))
        VXP_TRY(select_from(worker, &job, all, inputs->admitted.data != NULL, median_mads));
    if (*median_mads != NULL)
        return VXP_OK;
    vxp_picking picking;
    VXP_TRY(vxp_sampling_of(worker, inputs, all->steps, &picking));
    VXP_TRY(vxp_take_sample(worker, &picking, all->total));
    return vxp_median_mad_of_candidates(worker, volume, (vxp_polarity){vxp_format_of(type), minima},
                                        median_mads);
}

vxp_status vxp_find_median_mads(vxp_worker *worker, const vxp_inputs *inputs, vxp_type type,
                                bool minima, vxp_median_mad **median_mads)
{
    samples all = {.steps = vxp_allocate_zeroed(worker->engine->error, inputs->response.items,
                                                sizeof *all.steps)};
    const vxp_status status = all.steps != NULL
                                  ? find_in(worker, inputs, type, minima, &all, median_mads)
                                  : VXP_ERROR_MEMORY;
    free(all.steps);
    return status;
}
