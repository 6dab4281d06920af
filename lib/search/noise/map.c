#include "search/noise/map.h"

#include "filter/taps.h"
#include "os/threads.h"
#include "runtime/move.h"
#include "runtime/pinned_copy.h"
#include "search/noise/blank.h"
#include "search/noise/gain.h"

/* Without a filter, tiles are as large as for this sigma: the level must not follow an object. */
#define UNFILTERED_SIGMA 4

/* A Gaussian blurs a ridge, so a ring misses less of its crest. A wider margin would lose discs. */
#define GAUSSIAN_MARGIN 1.15

/* Kept ratios get half as many slots as this, or more. A longer list mostly fails its test. */
#define SLOTS_FOR_EACH 16
#define MOST_KEPT (INT64_C(1) << 21)

const vxp_column_kind vxp_snr_column = {.names = {"snr"}, .type = VXP_F64};

static vxp_int3 squeezed_shape(const vxp_request *request)
{
    return vxp_squeeze(request->shape, request->shape, 1);
}

static vxp_double3 squeezed_sigma(const vxp_request *request)
{
    const vxp_double3 given = request->filter.sigma;
    const double sigmas[] = {0, given.z, given.y, given.x};
    const vxp_int3 axes = vxp_squeeze(vxp_int3_of(1, 2, 3), request->shape, 0);
    return vxp_double3_of(sigmas[axes.z], sigmas[axes.y], sigmas[axes.x]);
}

vxp_tile_grid vxp_grid_of(const vxp_request *request)
{
    if (!vxp_has_local_noise(request))
        return vxp_sparse_grid(squeezed_shape(request));
    return vxp_filling_grid(squeezed_shape(request), request->options.filter != VXP_FILTER_NONE
                                                         ? squeezed_sigma(request)
                                                         : vxp_double3_all(UNFILTERED_SIGMA));
}

static vxp_int3 in_own_axes(const vxp_request *request, vxp_int3 reach)
{
    const vxp_double3 own = vxp_unsqueeze(
        vxp_double3_of((double)reach.z, (double)reach.y, (double)reach.x), request->shape);
    return vxp_int3_of((int64_t)own.z, (int64_t)own.y, (int64_t)own.x);
}

static vxp_int3 reach_by(vxp_int3 (*reach_of)(const vxp_tile_grid *), const vxp_request *request)
{
    if (vxp_view_count(&request->input) == 0)
        return vxp_int3_all(0);
    const vxp_tile_grid grid = vxp_grid_of(request);
    return in_own_axes(request, reach_of(&grid));
}

vxp_int3 vxp_sample_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    return reach_by(vxp_reach_within, request);
}

vxp_int3 vxp_map_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    return vxp_has_local_noise(request) ? reach_by(vxp_reach_around, request) : vxp_int3_all(0);
}

/* The radius is in sigmas, each of which counts as at least `least` voxels. */
static vxp_ring ring_of(vxp_double3 sigma, double least, double radius, int quarter)
{
    static const double cosines[VXP_OUTER_QUARTER + 1] = {
        1,        0.991445, 0.965926, 0.923880, 0.866025, 0.793353, 0.707107,
        0.608761, 0.5,      0.382683, 0.258819, 0.130526, 0};
    vxp_ring ring = {0};
    for (int i = 0; i <= quarter; i++) {
        const double cosine = cosines[i * VXP_OUTER_QUARTER / quarter];
        ring.y[i] = (int32_t)lround(radius * fmax(sigma.y, least) * cosine);
        ring.x[i] = (int32_t)lround(radius * fmax(sigma.x, least) * cosine);
    }
    return ring;
}

/* With `pixel`, objects are expected to touch, and a row of them is no ridge. A Gaussian keeps
 * broad objects, so its outer ring is as wide as one that fills half a tile, and is its level
 * anyway. */
static vxp_rings rings_of(const vxp_request *request)
{
    const vxp_double3 sigma = squeezed_sigma(request);
    if (!vxp_has_local_noise(request) || request->noise == VXP_NOISE_PIXEL ||
        request->options.filter == VXP_FILTER_NONE || sigma.y == 0 || sigma.x == 0)
        return (vxp_rings){0};
    const bool is_gaussian = request->options.filter == VXP_FILTER_GAUSSIAN;
    const double least = is_gaussian ? 2 : 0.8;
    return (vxp_rings){.inner = ring_of(sigma, least, is_gaussian ? 2.5 : 2.25, VXP_INNER_QUARTER),
                       .outer = ring_of(sigma, least, is_gaussian ? 5 : 4, VXP_OUTER_QUARTER),
                       .margin = is_gaussian ? GAUSSIAN_MARGIN : VXP_RIDGE_MARGIN,
                       .has_side_lobes = !is_gaussian};
}

vxp_int3 vxp_ridge_reach(const vxp_request *request, const vxp_neighbours *window)
{
    (void)window;
    const vxp_ring ring = rings_of(request).outer;
    return in_own_axes(request, vxp_int3_of(0, ring.y[0], ring.x[0]));
}

static bool are_measured(const vxp_plan *plan, vxp_box box)
{
    const vxp_noise_tiles *tiles = &plan->tiles;
    return tiles->worker == plan->worker && vxp_is_same_voxel(tiles->box.first, box.first) &&
           vxp_is_same_voxel(tiles->box.last, box.last);
}

static vxp_status measure(vxp_plan *plan, const vxp_tile_grid *grid, vxp_box box)
{
    if (are_measured(plan, box))
        return VXP_OK;
    vxp_worker *worker = plan->worker;
    const vxp_int3 shape = vxp_box_shape(box);
    plan->tiles = (vxp_noise_tiles){.box = box};
    if (vxp_voxel_count(shape) == 0)
        return VXP_OK;
    const vxp_request *request = plan->request;
    const vxp_filter filter = request->options.filter;
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(IMAGE) | VXP_READS(RESPONSE) | VXP_READS(MASK)));
    vxp_tile_survey job = {.image = plan->inputs.image,
                           .type = request->input.type,
                           .response = filter != VXP_FILTER_NONE ? plan->inputs.response.voxels
                                                                 : (vxp_rows){0},
                           .origin = vxp_squeeze(plan->inputs.place.origin, request->shape, 0),
                           .scale = request->options.minima ? -VXP_TILE_SCALE : VXP_TILE_SCALE,
                           .has_level = vxp_has_local_noise(request) && filter != VXP_FILTER_DOG &&
                                        filter != VXP_FILTER_LOG,
                           .grid = *grid,
                           .tiles = box};
    job.image.mask = plan->inputs.admitted;
    VXP_TRY(vxp_blanks_of(plan, &job.blanks));
    const vxp_array like =
        vxp_array_2d(NULL, VXP_U8, vxp_tile_count(&job), (int64_t)sizeof(vxp_noise_tile));
    vxp_array tiles;
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_NOISE_TILES, &like, &tiles));
    VXP_TRY(worker->engine->backend->measure_tiles(worker->engine, &job, tiles.data));
    plan->tiles = (vxp_noise_tiles){worker, box, vxp_voxel_count(shape), tiles.data};
    return VXP_OK;
}

static vxp_status measure_core(vxp_plan *plan)
{
    const vxp_tile_grid grid = vxp_grid_of(plan->request);
    const vxp_box core = vxp_squeeze_box(vxp_region_box(&plan->core), plan->request->shape);
    return measure(plan, &grid, vxp_tiles_within(&grid, core));
}

vxp_status vxp_measure_core(vxp_plan *plan, const vxp_noise_tile **on_host)
{
    vxp_context *context = plan->context;
    VXP_TRY(measure_core(plan));
    const int64_t count = plan->inputs.response.items * plan->tiles.count;
    vxp_array tiles = vxp_column_view(&plan->worker->scratch[VXP_SCRATCH_NOISE_TILES], VXP_U8, 1, 0,
                                      count * (int64_t)sizeof **on_host);
    if (count > 0)
        VXP_TRY(vxp_bring(context, context->cpu, VXP_SCRATCH_NOISE_TILES, &tiles));
    *on_host = tiles.data;
    return VXP_OK;
}

/* Its places lie in the CPU worker's scratch memory. */
static vxp_status gain_of(vxp_context *context, const vxp_request *request, vxp_noise_gain *gain)
{
    *gain = (vxp_noise_gain){.norm = 1, .centre = 1};
    if (request->options.filter == VXP_FILTER_NONE)
        return VXP_OK;
    const vxp_double3 sigma = squeezed_sigma(request);
    vxp_filtering filter = {.shape = squeezed_shape(request)};
    VXP_TRY(vxp_set_taps(context->cpu, request->options.filter,
                         (const double[]){sigma.z, sigma.y, sigma.x}, &filter));
    vxp_buffer *places = &context->cpu->scratch[VXP_SCRATCH_NOISE_GAIN];
    VXP_TRY(vxp_buffer_reserve(context->cpu->engine, places, vxp_gain_places(&filter),
                               sizeof(vxp_folded_taps)));
    *gain = vxp_gain_of(&filter, places->data);
    return VXP_OK;
}

static vxp_noise_rule rule_of(const vxp_request *request, const vxp_noise_gain *gain)
{
    return (vxp_noise_rule){.noise = request->noise,
                            .filter = gain->filter,
                            .norm = gain->norm,
                            .centre = gain->centre,
                            .is_integer = vxp_format_of(request->input.type).mantissa_bits == 0,
                            .snr = request->options.snr};
}

vxp_status vxp_noise_rule_of(vxp_context *context, const vxp_request *request, vxp_noise_rule *rule)
{
    vxp_noise_gain gain;
    VXP_TRY(gain_of(context, request, &gain));
    *rule = rule_of(request, &gain);
    return VXP_OK;
}

/* Many small items have many thresholds, whose fresh pages take longer to come than the copy does.
 * So all threads ask for those while the GPU is busy. */
static vxp_status settle_on_gpu(vxp_plan *plan, const vxp_noise_settling *job)
{
    vxp_worker *gpu = plan->worker, *cpu = plan->context->cpu;
    const size_t size = (size_t)job->items * sizeof *plan->thresholds;
    void *settled = NULL;
    VXP_TRY(vxp_reserve_scratch(gpu, VXP_SCRATCH_THRESHOLDS, 1, size, &settled));
    VXP_TRY(gpu->engine->backend->settle_noise(gpu->engine, job, settled));
#pragma omp parallel for num_threads(vxp_threads_for(cpu->engine, (int64_t)size))
    for (int64_t item = 0; item < job->items; item++)
        plan->thresholds[item] = job->given;
    return vxp_transfer_pageable(gpu, settled, size, cpu, plan->thresholds);
}

vxp_status vxp_find_noise(vxp_plan *plan)
{
    if (vxp_plan_is_empty(plan))
        return VXP_OK;
    vxp_worker *worker = plan->worker;
    const vxp_request *request = plan->request;
    VXP_TRY(measure_core(plan));
    vxp_noise_settling job = {.tiles = plan->tiles.on_worker,
                              .items = plan->request->items,
                              .item_tiles = plan->tiles.count,
                              .draws = vxp_is_drawn_with_tiles(request),
                              .minima = request->options.minima != 0,
                              .given = vxp_given_threshold(request)};
    vxp_blanks blanks = {0};
    if (vxp_looks_for_padding(request))
        VXP_TRY(vxp_blanks_of(plan, &blanks));
    job.is_padded = blanks.items;
    /* The map keeps it, since a GPU is busy now and would be idle then. */
    VXP_TRY(gain_of(plan->context, request, &plan->noise.gain));
    job.rule = rule_of(request, &plan->noise.gain);
    vxp_buffer *noises = &worker->scratch[VXP_SCRATCH_NOISE_ITEMS];
    VXP_TRY(vxp_buffer_reserve(worker->engine, noises, job.items, sizeof *job.noises));
    job.noises = noises->data;
    VXP_TRY(worker == plan->context->cpu
                ? worker->engine->backend->settle_noise(worker->engine, &job, plan->thresholds)
                : settle_on_gpu(plan, &job));
    /* A global level and noise are still to come. */
    plan->noise.items = vxp_has_local_noise(plan->request) ? job.noises : NULL;
    return VXP_OK;
}

static vxp_status upload_items(vxp_plan *plan)
{
    const int64_t count = plan->inputs.response.items;
    vxp_buffer *buffer = &plan->context->cpu->scratch[VXP_SCRATCH_NOISE_ITEMS];
    VXP_TRY(vxp_buffer_reserve(plan->context->cpu->engine, buffer, count, sizeof(vxp_item_noise)));
    vxp_item_noise *items = buffer->data;
    for (int64_t item = 0; item < count; item++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
        items[item] = plan->thresholds[item].tiles.item;
    const void *uploaded = NULL;
    VXP_TRY(
        vxp_upload(plan->worker, VXP_SCRATCH_NOISE_ITEMS, items, count, sizeof *items, &uploaded));
    plan->noise.items = uploaded;
    return VXP_OK;
}

static vxp_status upload_gain(vxp_plan *plan)
{
    vxp_noise_gain *gain = &plan->noise.gain;
    if (gain->z.places == NULL)
        VXP_TRY(gain_of(plan->context, plan->request, gain));
    if (gain->filter == VXP_FILTER_NONE)
        return VXP_OK;
    const void *uploaded = NULL;
    VXP_TRY(vxp_upload(plan->worker, VXP_SCRATCH_NOISE_GAIN, gain->z.places,
                       gain->z.count + gain->y.count + gain->x.count, sizeof(vxp_folded_taps),
                       &uploaded));
    gain->z.places = uploaded;
    gain->y.places = gain->z.places + gain->z.count;
    gain->x.places = gain->y.places + gain->y.count;
    return VXP_OK;
}

vxp_status vxp_map_noise(vxp_plan *plan)
{
    const vxp_request *request = plan->request;
    if (vxp_plan_is_empty(plan))
        return VXP_OK;
    plan->noise.first_item = plan->core.first[0];
    if (plan->noise.items == NULL)
        VXP_TRY(upload_items(plan));
    if (!vxp_has_local_noise(request))
        return VXP_OK;
    vxp_noise_map *map = &plan->noise;
    map->grid = vxp_grid_of(request);
    map->rings = rings_of(request);
    map->voxels = vxp_squeeze_box(vxp_region_box(&plan->core), request->shape);
    map->held = vxp_tiles_around(&map->grid, map->voxels);
    VXP_TRY(measure(plan, &map->grid, map->held));
    map->tiles = plan->tiles.on_worker;
    return upload_gain(plan);
}

vxp_status vxp_keep_ratios(vxp_plan *plan)
{
    vxp_worker *worker = plan->worker;
    const int64_t count = worker->candidates.count;
    plan->noise.kept = (vxp_kept_ratios){0};
    if (!plan->is_whole || plan->noise.rings.margin == 0 || count == 0 || count > MOST_KEPT)
        return VXP_OK;
    const int64_t voxels = vxp_view_count(&plan->request->input);
    const int shift = vxp_bit_width((uint64_t)(voxels / (SLOTS_FOR_EACH * count)));
    vxp_buffer *room = &worker->scratch[VXP_SCRATCH_NOISE_RATIOS];
    VXP_TRY(vxp_buffer_reserve(worker->engine, room,
                               count * (int64_t)(sizeof(vxp_kept_ratio) / sizeof(int32_t)) +
                                   (voxels >> shift) + 1,
                               sizeof(int32_t)));
    vxp_kept_ratio *each = room->data;
    plan->noise.kept = (vxp_kept_ratios){each, (int32_t *)(each + count), shift};
    return VXP_OK;
}
