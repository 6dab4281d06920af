/* Wide filters, at a cost that does not grow with sigma.
 *
 * A wide Gaussian leaves no short waves, so a few samples hold all of its result. Along each wide
 * axis, one pass smooths the voxels and keeps a sample for about every sigma / 1.5 of them. On that
 * coarse grid the ordinary filter does the rest, with short taps: more smoothing, a DoG's
 * difference, a LoG's derivatives, and all that narrow axes need. A last pass along each wide axis
 * smooths again, and so interpolates the voxels back. The passes take twelve multiply-adds a voxel
 * (shared/resampling.h), and only the first and the last see the whole volume.
 *
 * The grid belongs to the whole array, so a block has the whole's samples wherever it starts.
 *
 * Neighbouring scales of a search for blobs often have one grid, and then share the way down.
 *
 * The first pass takes holes for 0 and tells of them. Their means are then the ratio of two
 * Gaussians, of the voxels and of their presence, and a copy with those means is filtered. */
#include "filter/wide.h"

#include "filter/coarse.h"

#define MOST_REACH_ON_GRID 16 /* of any filter's taps, where a step is a whole number of voxels */

/* A wide axis, and the part of its grid that the array needs. */
typedef struct wide_axis {
    int axis; /* among item, z, y and x */
    vxp_coarse_axis coarse;
    int64_t first_voxel, voxels;
    int64_t first_output, outputs;
    int64_t first_sample, samples;
    float *decimating, *interpolating;
} wide_axis;

typedef struct wide_filter {
    vxp_worker *worker;
    wide_axis axes[3]; /* in the order of decimating */
    int count;
    const vxp_filter_axis *given; /* z, y and x */
    int64_t voxels;               /* of the response */
    vxp_filtering on_grid;        /* less its voxels; its segments are those of the last pass */
} wide_filter;

/* An array of four axes on its way through the passes. */
typedef struct field {
    const char *data;
    vxp_type type;
    int64_t shape[4], strides[4];
} field;

static field packed_field(const float *data, const int64_t shape[4])
{
    field packed = {.data = (const char *)data, .type = VXP_F32};
    int64_t stride = sizeof(float);
    for (int axis = 3; axis >= 0; stride *= shape[axis--]) {
        packed.shape[axis] = shape[axis];
        packed.strides[axis] = stride;
    }
    return packed;
}

/* Steps write to the end's own array and to scratch memory in turn, so that the last writes to the
 * former. Only a block that is mostly halo can have more samples than it has voxels. */
static vxp_status room_for(const wide_filter *wide, const int64_t shape[4], int steps_left,
                           float *end, float **room)
{
    const int64_t count = shape[0] * shape[1] * shape[2] * shape[3];
    *room = end;
    if (steps_left % 2 == 0 && count <= wide->voxels)
        return VXP_OK;
    vxp_buffer *buffer = &wide->worker->scratch[VXP_SCRATCH_COARSE + steps_left % 2];
    VXP_TRY(vxp_buffer_reserve(wide->worker->engine, buffer, count, sizeof(float)));
    *room = buffer->data;
    return VXP_OK;
}

/* `job` has its direction, its weights, its places on the axis, and perhaps its room. */
static vxp_status pass(const wide_filter *wide, vxp_resampling job, int steps_left, float *end,
                       field *current, bool *has_holes)
{
    job.from = current->data;
    job.type = current->type;
    memcpy(job.shape, current->shape, sizeof job.shape);
    memcpy(job.strides, current->strides, sizeof job.strides);
    current->shape[job.axis] = job.to_length;
    if (job.to == NULL)
        VXP_TRY(room_for(wide, current->shape, steps_left, end, &job.to));
    *current = packed_field(job.to, current->shape);
    vxp_engine *engine = wide->worker->engine;
    return engine->backend->resample(engine, &job, has_holes);
}

/* `has_holes` may be NULL, and so may `kept`, which is the room for the result. */
static vxp_status decimate(const wide_filter *wide, bool reads_weights, float *end, float *kept,
                           field *current, bool *has_holes)
{
    for (int i = 0; i < wide->count; i++) {
        const wide_axis *along = &wide->axes[i];
        vxp_resampling job = {.reads_weights = reads_weights && i == 0,
                              .axis = along->axis,
                              .to_length = along->samples,
                              .from_first = along->first_voxel,
                              .to_first = along->first_sample,
                              .grid = along->coarse.grid,
                              .weights = along->decimating};
        job.to = i == wide->count - 1 ? kept : NULL;
        VXP_TRY(pass(wide, job, 2 * wide->count - i, end, current, i == 0 ? has_holes : NULL));
    }
    return VXP_OK;
}

static void crop(field *whole, int axis, int64_t before, int64_t after)
{
    whole->data += before * whole->strides[axis];
    whole->shape[axis] -= before + after;
}

/* Leaves what the response is interpolated from. `firsts` gets its start on each wide axis. */
static void crop_grid(const wide_filter *wide, field *grid, int64_t firsts[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (!vxp_is_wide(wide->given[axis].sigma, wide->given[axis].whole))
            crop(grid, axis + 1, wide->given[axis].skipped_before, wide->given[axis].skipped_after);
    for (int i = 0; i < wide->count; i++) {
        const wide_axis *along = &wide->axes[i];
        const int64_t first = vxp_interval_of(along->coarse.grid, along->first_output);
        const int64_t last =
            vxp_interval_of(along->coarse.grid, along->first_output + along->outputs - 1);
        firsts[i] = vxp_max(first - (VXP_RESAMPLING_REACH - 1), along->first_sample);
        /* A GPU is fastest with rows that have no gaps between them. */
        const int64_t after =
            along->outputs < along->voxels ? along->first_sample + along->samples - (last + 1) : 0;
        crop(grid, along->axis, firsts[i] - along->first_sample,
             vxp_max(after - VXP_RESAMPLING_REACH, 0));
    }
}

static vxp_status filter_and_interpolate(const wide_filter *wide, vxp_filtering on_grid, float *end,
                                         field *current)
{
    vxp_engine *engine = wide->worker->engine;
    vxp_segments *segments = on_grid.segments;
    on_grid.segments = NULL;
    on_grid.voxels =
        (vxp_rows){current->data, current->strides[0], current->strides[1], current->strides[2]};
    float *filtered = NULL;
    VXP_TRY(room_for(wide, current->shape, wide->count, end, &filtered));
    VXP_TRY(engine->backend->filter(engine, &on_grid, filtered));
    *current = packed_field(filtered, current->shape);
    int64_t firsts[3] = {0};
    crop_grid(wide, current, firsts);
    for (int i = wide->count - 1; i >= 0; i--) {
        const wide_axis *along = &wide->axes[i];
        const vxp_resampling job = {.interpolates = true,
                                    .axis = along->axis,
                                    .to_length = along->outputs,
                                    .from_first = firsts[i],
                                    .to_first = along->first_output,
                                    .grid = along->coarse.grid,
                                    .weights = along->interpolating,
                                    .segments = i == 0 ? segments : NULL};
        VXP_TRY(pass(wide, job, i, end, current, NULL));
    }
    return VXP_OK;
}

/* `terms` is the image as decimate() left it. */
static vxp_status filter_around_holes(const wide_filter *wide, const field *image, field terms,
                                      vxp_mending mending)
{
    vxp_engine *engine = wide->worker->engine;
    vxp_buffer *filled = &wide->worker->scratch[VXP_SCRATCH_FILLED];
    VXP_TRY(vxp_buffer_reserve(engine, filled, wide->voxels, sizeof(float)));
    mending.filled = filled->data;
    vxp_filtering smoothing = vxp_hole_filtering(&wide->on_grid);
    smoothing.recipe = VXP_RECIPE_GAUSSIAN;
    VXP_TRY(filter_and_interpolate(wide, smoothing, mending.response, &terms));
    field weights = *image;
    VXP_TRY(decimate(wide, true, mending.filled, NULL, &weights, NULL));
    VXP_TRY(filter_and_interpolate(wide, smoothing, mending.filled, &weights));
    VXP_TRY(engine->backend->mend_holes(engine, &mending));
    field copy = packed_field(mending.filled, image->shape);
    VXP_TRY(decimate(wide, false, mending.response, NULL, &copy, NULL));
    VXP_TRY(filter_and_interpolate(wide, wide->on_grid, mending.response, &copy));
    mending.filled = NULL;
    return engine->backend->mend_holes(engine, &mending);
}

/* The grid's mirror image is right at a face that lies midway between two samples, as the first
 * does. Past any other, the samples that are needed are made from the voxels' mirror image: as
 * many for all scales that share a grid. */
static wide_axis wide_axis_of(const vxp_wide_job *job, int axis, int64_t length)
{
    const vxp_filter_axis given = job->axes[axis - 1];
    wide_axis along = {.axis = axis,
                       .coarse = vxp_coarse_axis_of(job->filter, given.sigma, given.whole),
                       .first_voxel = given.origin,
                       .voxels = length,
                       .first_output = given.origin + given.skipped_before,
                       .outputs = length - given.skipped_before - given.skipped_after};
    const vxp_coarse_grid grid = along.coarse.grid;
    const int64_t end = given.origin + length;
    along.first_sample = given.origin * grid.samples / grid.voxels;
    along.samples = vxp_divide_up(end * grid.samples, grid.voxels) - along.first_sample;
    if (end == given.whole && end % grid.voxels != 0)
        along.samples += VXP_RESAMPLING_REACH + vxp_max(along.coarse.rest.second.reach,
                                                        job->shares_grid ? MOST_REACH_ON_GRID : 0);
    return along;
}

static vxp_status make_weights(vxp_worker *cpu, wide_filter *wide)
{
    int64_t room = 0;
    for (int i = 0; i < wide->count; i++)
        room += 2 * VXP_RESAMPLING_TAPS * (int64_t)wide->axes[i].coarse.grid.voxels;
    vxp_buffer *buffer = &cpu->scratch[VXP_SCRATCH_RESAMPLING];
    VXP_TRY(vxp_buffer_reserve(cpu->engine, buffer, room, sizeof(float)));
    float *weights = buffer->data;
    for (wide_axis *along = wide->axes; along < wide->axes + wide->count; along++) {
        const int64_t count = VXP_RESAMPLING_TAPS * (int64_t)along->coarse.grid.voxels;
        along->decimating = weights;
        along->interpolating = weights + count;
        vxp_make_resampling_weights(&along->coarse, along->decimating, along->interpolating);
        weights += 2 * count;
    }
    return VXP_OK;
}

/* The pass along x costs most for each voxel, and so comes last. Of the others, that with the
 * longer step leaves less to write. */
static void order_axes(wide_filter *wide)
{
    wide_axis *axes = wide->axes;
    if (wide->count < 2 || axes[1].axis == 3 || axes[0].coarse.step > axes[1].coarse.step)
        return;
    const wide_axis z = axes[0];
    axes[0] = axes[1];
    axes[1] = z;
}

/* Takes the worker's decimated voxels if their passes were these, and otherwise replaces them. */
static vxp_status share_grid(const wide_filter *wide, float *end, field *current, bool *has_holes)
{
    vxp_worker *worker = wide->worker;
    vxp_decimation passes = {0};
    int64_t shape[4];
    memcpy(shape, current->shape, sizeof shape);
    for (const wide_axis *along = wide->axes; along < wide->axes + wide->count; along++) {
        passes.steps[along->axis - 1] = along->coarse.step;
        passes.sigmas[along->axis - 1] = along->coarse.sigma;
        passes.samples[along->axis - 1] = shape[along->axis] = along->samples;
    }
    vxp_buffer *kept = &worker->scratch[VXP_SCRATCH_DECIMATED];
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): equal bits are what counts */
    if (memcmp(&passes, &worker->decimation, sizeof passes) == 0) {
        *current = packed_field(kept->data, shape);
        return VXP_OK;
    }
    worker->decimation = (vxp_decimation){0};
    VXP_TRY(vxp_buffer_reserve(worker->engine, kept, shape[0] * shape[1] * shape[2] * shape[3],
                               sizeof(float)));
    VXP_TRY(decimate(wide, false, end, kept->data, current, has_holes));
    if (has_holes == NULL || !*has_holes)
        worker->decimation = passes;
    return VXP_OK;
}

vxp_status vxp_filter_wide(vxp_context *context, vxp_worker *worker, const vxp_wide_job *job,
                           bool *gave_up)
{
    const vxp_filter filter = job->filter;
    const vxp_filter_axis *axes = job->axes;
    const vxp_filtering *image = job->image;
    float *response = job->response;
    const vxp_rows rows = image->voxels;
    const field voxels = {
        rows.data,
        image->type,
        {image->items, image->shape.z, image->shape.y, image->shape.x},
        {rows.item_stride, rows.z_stride, rows.y_stride, (int64_t)vxp_type_size(image->type)}};
    wide_filter wide = {.worker = worker, .given = axes, .voxels = image->items, .on_grid = *image};
    vxp_mending mending = {.image = *image, .response = response};
    vxp_axis_taps *const searched[] = {&mending.image.z, &mending.image.y, &mending.image.x};
    vxp_curves curves[3];
    int64_t lengths[3];
    for (int axis = 0; axis < 3; axis++) {
        curves[axis] = vxp_direct_curves(filter, axes[axis].sigma);
        lengths[axis] = voxels.shape[axis + 1];
        wide.voxels *= lengths[axis] - axes[axis].skipped_before - axes[axis].skipped_after;
        searched[axis]->second.radius = (int)vxp_min(curves[axis].second.reach, lengths[axis]);
        if (!vxp_is_wide(axes[axis].sigma, axes[axis].whole))
            continue;
        wide_axis *along = &wide.axes[wide.count++];
        *along = wide_axis_of(job, axis + 1, lengths[axis]);
        curves[axis] = along->coarse.rest;
        lengths[axis] = along->samples;
    }
    order_axes(&wide);
    wide.on_grid.type = VXP_F32;
    wide.on_grid.shape = vxp_int3_of(lengths[0], lengths[1], lengths[2]);
    VXP_TRY(vxp_sample_curves(context->cpu, filter, curves, &wide.on_grid));
    VXP_TRY(make_weights(context->cpu, &wide));

    field current = voxels;
    bool has_holes = false;
    const bool is_integer = vxp_format_of(image->type).mantissa_bits == 0;
    bool *holes = is_integer ? NULL : &has_holes;
    VXP_TRY(job->shares_grid ? share_grid(&wide, response, &current, holes)
                             : decimate(&wide, false, response, NULL, &current, holes));
    if (gave_up != NULL)
        *gave_up = has_holes;
    if (gave_up != NULL && has_holes)
        return VXP_OK;
    return has_holes ? filter_around_holes(&wide, &voxels, current, mending)
                     : filter_and_interpolate(&wide, wide.on_grid, response, &current);
}
