#include "filter/filter.h"

#include <math.h>

#include "filter/coarse.h"
#include "filter/wide.h"
#include "os/float_mode.h"
#include "os/threads.h"
#include "runtime/check.h"
#include "runtime/dispatch.h"
#include "runtime/move.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
#include "shared/filter_tiles.h"

/* The first release's struct ended with this field. */
static const vxp_sized_struct filter_options = {"options", "VXP_FILTER_OPTIONS_INIT",
                                                offsetof(vxp_filter_options, spacing) +
                                                    sizeof(vxp_double3)};

static vxp_status check_axis(vxp_context *context, vxp_filter filter, char axis, double sigma,
                             double spacing, double *voxels)
{
    if (!(spacing > 0) || isinf(spacing))
        return VXP_REFUSE(context, "spacing is %g along %c, but must be positive and finite",
                          spacing, axis);
    if (filter == VXP_FILTER_NONE)
        return sigma == VXP_UNSET ? VXP_OK
                                  : VXP_REFUSE(context, "sigma is given, but no filter is");
    if (sigma == VXP_UNSET)
        return VXP_REFUSE(context, "the filter needs a sigma, and has none along %c", axis);
    if (isnan(sigma))
        return VXP_REFUSE(context, "sigma is NaN along %c", axis);
    if (sigma < 0)
        return VXP_REFUSE(context, "sigma is %g along %c, but cannot be negative", sigma, axis);
    *voxels = sigma / spacing;
    if (*voxels > VXP_MAX_SIGMA)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "sigma is %.10g voxels along %c, but the limit is %d", *voxels, axis,
                        VXP_MAX_SIGMA);
    return VXP_OK;
}

vxp_status vxp_check_filter(vxp_context *context, vxp_filter filter, vxp_double3 sigma,
                            vxp_double3 spacing, int axes, vxp_checked_filter *checked)
{
    if ((unsigned)filter > VXP_FILTER_LOG)
        return VXP_REFUSE(context, "filter is %d, which is no vxp_filter", (int)filter);
    *checked = (vxp_checked_filter){filter, {0, 0, 0}};
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_status status = check_axis(context, filter, 'x', sigma.x, spacing.x, &checked->sigma.x);
    if (status == VXP_OK && axes >= 2)
        status = check_axis(context, filter, 'y', sigma.y, spacing.y, &checked->sigma.y);
    if (status == VXP_OK && axes >= 3)
        status = check_axis(context, filter, 'z', sigma.z, spacing.z, &checked->sigma.z);
    vxp_float_mode_leave(&callers);
    return status;
}

vxp_int3 vxp_filter_reach(const vxp_checked_filter *filter, vxp_int3 whole)
{
    return vxp_int3_of(vxp_reach_along(filter->filter, filter->sigma.z, whole.z),
                       vxp_reach_along(filter->filter, filter->sigma.y, whole.y),
                       vxp_reach_along(filter->filter, filter->sigma.x, whole.x));
}

static bool is_wide(const vxp_checked_filter *filter, vxp_int3 whole)
{
    return vxp_is_wide(filter->sigma.z, whole.z) || vxp_is_wide(filter->sigma.y, whole.y) ||
           vxp_is_wide(filter->sigma.x, whole.x);
}

/* A filter, and where the items that it is for lie in their whole. */
typedef struct placed_filter {
    const vxp_checked_filter *filter;
    bool batch;
    vxp_filter_part part;
} placed_filter;

/* An item's axes as z, y, x, with those of length 1 moved to the front, where they cost nothing.
 * Mirrored, such an axis is constant, so its sigma makes no difference. */
typedef struct item_axes {
    int64_t length[3];
    int64_t stride[3];
    vxp_filter_axis filter[3];
} item_axes;

static item_axes axes_of(const vxp_array *array, const placed_filter *placed)
{
    const vxp_double3 sigma = placed->filter->sigma;
    const vxp_filter_part *part = &placed->part;
    const vxp_int3 before = part->skipped_before, after = part->skipped_after;
    const vxp_filter_axis from_last[] = {
        {sigma.x, part->origin.x, part->whole.x, before.x, after.x},
        {sigma.y, part->origin.y, part->whole.y, before.y, after.y},
        {sigma.z, part->origin.z, part->whole.z, before.z, after.z}};
    item_axes axes = {.length = {1, 1, 1}, .stride = {0, 0, (int64_t)vxp_type_size(array->type)}};
    int place = 2;
    for (int back = 0; back < 3 && back < array->axes - placed->batch; back++) {
        const int axis = array->axes - 1 - back;
        if (array->shape[axis] == 1)
            continue;
        axes.length[place] = array->shape[axis];
        axes.stride[place] = array->strides[axis];
        axes.filter[place--] = from_last[back];
    }
    return axes;
}

/* It needs the mode of os/float_mode.h. */
static vxp_status run_filter(vxp_context *context, vxp_worker *worker, const placed_filter *placed,
                             const vxp_filter_axis axes[3], vxp_filtering *job, float *response,
                             bool *gave_up)
{
    const vxp_filter filter = placed->filter->filter;
    const vxp_wide_job wide = {filter, axes, job, placed->part.is_scale, response};
    for (int axis = 0; axis < 3; axis++)
        if (vxp_is_wide(axes[axis].sigma, axes[axis].whole))
            return vxp_filter_wide(context, worker, &wide, gave_up);
    const double sigma[] = {axes[0].sigma, axes[1].sigma, axes[2].sigma};
    VXP_TRY(vxp_set_taps(context->cpu, filter, sigma, job));
    job->skipped_before =
        vxp_int3_of(axes[0].skipped_before, axes[1].skipped_before, axes[2].skipped_before);
    job->skipped_after =
        vxp_int3_of(axes[0].skipped_after, axes[1].skipped_after, axes[2].skipped_after);
    return worker->engine->backend->filter(worker->engine, job, response);
}

/* `response` is packed and aligned, in the worker's memory, and apart from the input. A wide filter
 * leaves the skipped voxels out of it, and may give up as vxp_filter_wide() does. */
static vxp_status respond(vxp_context *context, vxp_worker *worker, const placed_filter *placed,
                          vxp_array input, float *response, bool *gave_up)
{
    if (vxp_view_count(&input) == 0)
        return VXP_OK;
    const bool has_rows = axes_of(&input, placed).stride[2] == (int64_t)vxp_type_size(input.type);
    if (!has_rows || !vxp_view_is_aligned(&input) || !vxp_worker_holds(worker, &input))
        VXP_TRY(vxp_move_to_scratch(context, worker, VXP_SCRATCH_INPUT, &input));
    const item_axes axes = axes_of(&input, placed);
    const bool batch = placed->batch;
    vxp_filtering job = {
        .voxels = {input.data, batch ? input.strides[0] : 0, axes.stride[0], axes.stride[1]},
        .type = input.type,
        .items = batch ? input.shape[0] : 1,
        .shape = vxp_int3_of(axes.length[0], axes.length[1], axes.length[2]),
        .host_scratch = context->memory_limit / 8 * VXP_FILTER_EIGHTHS,
        .segments = placed->part.segments};
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_status status = placed->part.follows_scale
                            ? VXP_OK
                            : vxp_watch_precision(worker, &job, (vxp_rows){0}, placed->part.ranges);
    if (status == VXP_OK)
        status = run_filter(context, worker, placed, axes.filter, &job, response, gave_up);
    vxp_float_mode_leave(&callers);
    return status;
}

static vxp_status respond_in_scratch(vxp_context *context, vxp_worker *worker,
                                     const placed_filter *placed, vxp_array *array)
{
    const vxp_array input = *array;
    const vxp_array like = vxp_array_nd(NULL, VXP_F32, input.axes, input.shape);
    VXP_TRY(vxp_scratch_array(worker, placed->part.slot, &like, array));
    return respond(context, worker, placed, input, array->data, NULL);
}

static vxp_array without_ends(vxp_array array, vxp_int3 before, vxp_int3 after)
{
    array.data = (char *)array.data + before.z * array.strides[1] + before.y * array.strides[2] +
                 before.x * array.strides[3];
    array.shape[1] -= before.z + after.z;
    array.shape[2] -= before.y + after.y;
    array.shape[3] -= before.x + after.x;
    return array;
}

/* Lowers each of `skipped` to `reach`, along x by whole cache lines, and returns by how much. */
static vxp_int3 keep_within(vxp_int3 reach, vxp_int3 *skipped)
{
    const vxp_int3 less = {vxp_max(skipped->z - reach.z, 0), vxp_max(skipped->y - reach.y, 0),
                           vxp_max(skipped->x - reach.x, 0) / VXP_LINE_FLOATS * VXP_LINE_FLOATS};
    *skipped = vxp_int3_of(skipped->z - less.z, skipped->y - less.y, skipped->x - less.x);
    return less;
}

/* In the hope that there are no holes, which need twice the halo. */
static vxp_status try_wide_part(vxp_context *context, vxp_worker *worker, placed_filter placed,
                                vxp_array input, vxp_array *response, bool *gave_up)
{
    vxp_filter_part *part = &placed.part;
    const vxp_array wanted = without_ends(input, part->skipped_before, part->skipped_after);
    const vxp_array like = vxp_array_nd(NULL, VXP_F32, wanted.axes, wanted.shape);
    VXP_TRY(vxp_scratch_array(worker, part->slot, &like, response));
    const vxp_int3 reach = vxp_filter_reach(placed.filter, part->whole);
    const vxp_int3 before = keep_within(reach, &part->skipped_before);
    input = without_ends(input, before, keep_within(reach, &part->skipped_after));
    part->origin = vxp_int3_of(part->origin.z + before.z, part->origin.y + before.y,
                               part->origin.x + before.x);
    return respond(context, worker, &placed, input, response->data, gave_up);
}

vxp_status vxp_filter_to_scratch(vxp_context *context, vxp_worker *worker,
                                 const vxp_checked_filter *filter, const vxp_filter_part *part,
                                 vxp_array *array)
{
    const vxp_int3 none = vxp_int3_all(0);
    placed_filter placed = {filter, true, *part};
    if (!part->follows_scale)
        worker->decimation = (vxp_decimation){0};
    if (vxp_is_same_voxel(part->skipped_before, none) &&
        vxp_is_same_voxel(part->skipped_after, none))
        return respond_in_scratch(context, worker, &placed, array);
    if (is_wide(filter, part->whole)) {
        const vxp_array input = *array;
        bool gave_up = false;
        VXP_TRY(try_wide_part(context, worker, placed, input, array, &gave_up));
        if (!gave_up)
            return VXP_OK;
        *array = input;
        placed.part.skipped_before = placed.part.skipped_after = none;
    }
    VXP_TRY(respond_in_scratch(context, worker, &placed, array));
    *array = without_ends(*array, part->skipped_before, part->skipped_after);
    return VXP_OK;
}

/* The first pass leaves a little over half as many samples as voxels. */
int64_t vxp_filter_voxel_bytes(const vxp_checked_filter *filter, vxp_int3 whole, bool has_holes)
{
    return is_wide(filter, whole) ? 3 + has_holes * (int64_t)sizeof(float) : 0;
}

/* How many sets of taps an axis has, on average. */
static const double tap_sets[] = {
    [VXP_FILTER_NONE] = 0, [VXP_FILTER_GAUSSIAN] = 1, [VXP_FILTER_DOG] = 2, [VXP_FILTER_LOG] = 2.3};

/* An axis as the back ends' filter gets it, which for a wide one is its coarse grid. */
typedef struct filtered_axis {
    double step, length, reach;
} filtered_axis;

static filtered_axis filtered_axis_of(vxp_filter filter, double sigma, int64_t side)
{
    if (!vxp_is_wide(sigma, side))
        return (filtered_axis){1, (double)side, vxp_direct_curves(filter, sigma).second.reach};
    const vxp_coarse_axis axis = vxp_coarse_axis_of(filter, sigma, side);
    return (filtered_axis){axis.step, (double)side / axis.step, axis.rest.second.reach};
}

double vxp_filter_part_bytes(const vxp_checked_filter *filter, vxp_int3 whole, double all,
                             double wanted)
{
    if (!is_wide(filter, whole))
        return sizeof(float) * all;
    /* The first pass writes to the response's memory if that has room. The last reads a field that
     * is as coarse. */
    const double across = fmax(filtered_axis_of(filter->filter, filter->sigma.z, whole.z).step,
                               filtered_axis_of(filter->filter, filter->sigma.y, whole.y).step);
    const double step =
        across > 1 ? across : filtered_axis_of(filter->filter, filter->sigma.x, whole.x).step;
    const double first = all / step;
    return sizeof(float) *
           (wanted + fmax(1.1 * wanted / step, first / 2) + (first > wanted ? first : 0));
}

/* A wide filter's way up and the search see only what is wanted. */
double vxp_filter_halo_share(const vxp_checked_filter *filter, vxp_int3 whole)
{
    return is_wide(filter, whole) ? 0.6 : 0.8;
}

/* For each voxel. */
static double taps_of(const vxp_checked_filter *filter, vxp_int3 shape)
{
    const filtered_axis axes[] = {filtered_axis_of(filter->filter, filter->sigma.z, shape.z),
                                  filtered_axis_of(filter->filter, filter->sigma.y, shape.y),
                                  filtered_axis_of(filter->filter, filter->sigma.x, shape.x)};
    double resampling = 0, on_grid = 0, share = 1;
    for (const filtered_axis *axis = axes; axis < axes + 3; axis++) {
        resampling += axis->step > 1 ? share * VXP_RESAMPLING_TAPS : 0;
        share /= axis->step;
        if (axis->length > 1)
            on_grid += tap_sets[filter->filter] * (fmin(axis->reach, axis->length) + 1);
    }
    return resampling + share * on_grid;
}

vxp_task vxp_filter_task(const vxp_array *input, vxp_int3 shape, const vxp_checked_filter *filter)
{
    const double voxels = (double)vxp_view_count(input);
    return (vxp_task){.memory = input->memory,
                      .voxels = voxels,
                      .row = shape.x > 1 ? shape.x : vxp_max(shape.y > 1 ? shape.y : shape.z, 1),
                      .bytes = voxels * (double)vxp_type_size(input->type),
                      .taps = taps_of(filter, shape),
                      .is_wide = is_wide(filter, shape)};
}

double vxp_filter_thread_bytes(const vxp_checked_filter *filter, vxp_int3 shape)
{
    const filtered_axis z = filtered_axis_of(filter->filter, filter->sigma.z, shape.z);
    const filtered_axis y = filtered_axis_of(filter->filter, filter->sigma.y, shape.y);
    return (double)(vxp_fields_of((vxp_recipe)filter->filter) *
                    vxp_plane_slots((int64_t)z.reach, (int64_t)z.length) *
                    vxp_least_tile_side((int64_t)y.reach, (int64_t)y.length) *
                    vxp_tile_pitch(VXP_FILTER_BLOCK) * (int64_t)sizeof(float));
}

static void consider_gpu(vxp_context *context, const vxp_checked_filter *filter, bool batch,
                         const vxp_array *input, const vxp_array *output)
{
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_task task = vxp_filter_task(input, vxp_last_sides(input, input->axes - batch), filter);
    task.returned_bytes = task.voxels * sizeof(float);
    /* Strided arrays are packed to cross. And a GPU that failed while it wrote over the input would
     * leave nothing to start again from. */
    if (task.bytes + task.returned_bytes <= (double)context->memory_limit &&
        !vxp_views_overlap(input, output))
        vxp_dispatch(context, task);
    vxp_float_mode_leave(&callers);
}

static vxp_status filter_into(vxp_context *context, const vxp_checked_filter *filter, bool batch,
                              vxp_array array, const vxp_array *output)
{
    consider_gpu(context, filter, batch, &array, output);
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, array.memory, array.device, &worker));
    const placed_filter placed = {
        filter,
        batch,
        {.whole = vxp_last_sides(&array, array.axes - batch), .slot = VXP_SCRATCH_OUTPUT}};
    if (vxp_worker_holds_packed(worker, output) && !vxp_views_overlap(&array, output))
        return respond(context, worker, &placed, array, output->data, NULL);
    VXP_TRY(respond_in_scratch(context, worker, &placed, &array));
    return vxp_move(context, &array, output);
}

vxp_status vxp_apply_filter(vxp_context *context, const vxp_array *input,
                            const vxp_filter_options *options, const vxp_array *output)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, options);
    VXP_TRY(vxp_check_input(context, "input", input));
    VXP_TRY(vxp_check_output(context, "output", output));
    VXP_TRY(vxp_check_same_shape(context, "output", output, "input", input));
    if (output->type != VXP_F32)
        return VXP_REFUSE(context, "output has type %s, but must be float32",
                          vxp_type_name(output->type));
    vxp_filter_options whole = VXP_FILTER_OPTIONS_INIT;
    VXP_TRY(vxp_read_sized_struct(&context->error, &filter_options, options, &whole));
    const bool batch = whole.batch != 0;
    const int axes = input->axes - batch;
    if (axes < 1 || axes > 3)
        return VXP_REFUSE(context,
                          "input has %d axes, but a filter takes 1 to 3, or 2 to 4 with batch",
                          input->axes);
    if (whole.filter == VXP_FILTER_NONE)
        return VXP_REFUSE(context, "filter is VXP_FILTER_NONE: choose one to apply");
    vxp_checked_filter filter;
    VXP_TRY(vxp_check_filter(context, whole.filter, whole.sigma, whole.spacing, axes, &filter));
    vxp_status status = VXP_OK;
    do
        status = vxp_finish(context, filter_into(context, &filter, batch, *input, output));
    while (vxp_dispatch_failed(context, status));
    return status;
}
