/* The best k peaks of heat maps, in arrays of a fixed shape. */
#include "shared/top.h"

#include <math.h>

#include "os/float_mode.h"
#include "runtime/check.h"
#include "runtime/move.h"
#include "runtime/sized_struct.h"
#include "runtime/view.h"
#include "search/request.h"
#include "search/statistics.h"
#include "search/threshold_key.h"
#include "search/window.h"

#define WORKSPACE_ALIGNMENT 16

/* The struct's first version ended with this field. */
static const vxp_sized_struct top_options = {"options", "VXP_TOP_OPTIONS_INIT",
                                             offsetof(vxp_top_options, threshold_remainder) +
                                                 sizeof(double)};

typedef struct top_request {
    vxp_top_job job;             /* but for its pointers */
    vxp_array values, positions; /* their types and shapes */
} top_request;

static vxp_status check_counts(vxp_context *context, const vxp_array *maps,
                               const vxp_top_options *options)
{
    const long long k = options->k, axes = options->axes, across = options->across;
    if (k < 0)
        return VXP_REFUSE(context, "k is %lld, but cannot be negative", k);
    if (k > VXP_MAX_TOP_K)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "k is %lld, but the limit is %d; the option top of find_peaks has none", k,
                        VXP_MAX_TOP_K);
    if (axes < 1 || axes > 3)
        return VXP_REFUSE(context, "axes is %lld, but a map has 1 to 3", axes);
    if (across < 0)
        return VXP_REFUSE(context, "across is %lld, but cannot be negative", across);
    if (across > maps->axes - axes)
        return VXP_REFUSE(context, "axes is %lld and across is %lld, but maps has only %d in all",
                          axes, across, maps->axes);
    if (maps->axes - axes - across + 2 > VXP_MAX_AXES)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "maps has %lld axes that count items, but the limit is %d",
                        maps->axes - axes - across, VXP_MAX_AXES - 2);
    return VXP_OK;
}

static vxp_status plan_shapes(vxp_context *context, const vxp_array *maps,
                              const vxp_top_options *options, top_request *request)
{
    vxp_top_job *job = &request->job;
    job->k = options->k;
    job->item_axes = (int)(options->across + options->axes);
    job->items = job->item_voxels = 1;
    const int leading = maps->axes - job->item_axes;
    int64_t shape[VXP_MAX_AXES];
    for (int axis = 0; axis < leading; axis++)
        job->items *= shape[axis] = maps->shape[axis];
    for (int axis = 0; axis < job->item_axes; axis++) {
        job->item_voxels *= job->sides[axis] = maps->shape[leading + axis];
        if (job->sides[axis] > VXP_MAX_TOP_SIDE)
            return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                            "maps has a side of %lld, but positions in float32 limit it to %lld",
                            (long long)job->sides[axis], (long long)VXP_MAX_TOP_SIDE);
    }
    if (job->item_voxels > VXP_MAX_TOP_VOXELS)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "an item of maps has %lld voxels, but the limit is %lld",
                        (long long)job->item_voxels, (long long)VXP_MAX_TOP_VOXELS);
    shape[leading] = job->k;
    shape[leading + 1] = job->item_axes;
    request->values = vxp_array_nd(NULL, maps->type, leading + 1, shape);
    request->positions = vxp_array_nd(NULL, VXP_F32, leading + 2, shape);
    return vxp_check_form(context, "the result", &request->positions);
}

/* A step of about the golden section spreads any run of turns evenly over the tiles. */
static int64_t tile_step_for(int64_t tiles)
{
    return vxp_coprime_step(tiles * 618 / 1000, tiles);
}

static void plan_threshold(vxp_type type, const vxp_top_options *options, vxp_top_job *job)
{
    const vxp_key_rule *rule = &job->maps.inputs.response.keys;
    const vxp_key_range keys = vxp_value_keys(rule);
    const vxp_threshold_key threshold =
        options->threshold == VXP_UNSET
            ? (vxp_threshold_key){keys.first, false}
            : vxp_threshold_key_of(type, false, options->threshold, options->threshold_remainder);
    job->unused = vxp_key_element(rule, keys.first);
    if (threshold.key < keys.last) {
        job->least_key = threshold.admits_weakest ? 0 : threshold.key + 1;
        job->tiles = vxp_divide_up(job->item_voxels, VXP_TOP_TILE);
        job->tile_step = tile_step_for(job->tiles);
    }
}

/* The options that a search has too are checked as those of a search of one map. */
static vxp_status plan_search(vxp_context *context, const vxp_array *maps,
                              const vxp_top_options *options, vxp_top_job *job)
{
    if (options->refine == VXP_REFINE_GAUSSIAN)
        return VXP_REFUSE(context, "refine is gaussian, but must be parabola or centroid here");
    const int axes = (int)options->axes;
    const vxp_array map = vxp_array_nd(NULL, maps->type, axes, maps->shape + maps->axes - axes);
    vxp_find_options given = VXP_FIND_OPTIONS_INIT;
    given.radius = options->radius;
    given.refine = options->refine;
    given.threshold = options->threshold;
    given.threshold_remainder = options->threshold_remainder;
    vxp_request search;
    VXP_TRY(vxp_check_search(context, &map, &given, &search));
    job->maps.options = search.options;
    job->maps.polarity = vxp_polarity_of(&search);
    job->maps.window = vxp_box_window(search.options.radius, search.shape);
    VXP_TRY(vxp_check_centroid(context, &search.options, &job->maps.window));

    const vxp_int3 shape = search.shape;
    const int64_t row = shape.x * (int64_t)vxp_type_size(maps->type);
    job->maps.inputs.response =
        (vxp_volume){.voxels = {NULL, shape.z * shape.y * row, shape.y * row, row},
                     .items = vxp_view_count(maps) / vxp_max(vxp_voxel_count(shape), 1),
                     .shape = shape,
                     .keys = vxp_key_rule_of(maps->type, false)};
    plan_threshold(maps->type, options, job);
    return VXP_OK;
}

static vxp_status plan(vxp_context *context, const vxp_array *maps, const vxp_top_options *given,
                       top_request *request)
{
    vxp_top_options options = VXP_TOP_OPTIONS_INIT;
    VXP_TRY(vxp_read_sized_struct(&context->error, &top_options, given, &options));
    VXP_TRY(vxp_check_form(context, "maps", maps));
    VXP_TRY(check_counts(context, maps, &options));
    *request = (top_request){0};
    VXP_TRY(plan_shapes(context, maps, &options, request));
    return plan_search(context, maps, &options, &request->job);
}

static bool is_plain(const vxp_array *array)
{
    return vxp_view_count(array) == 0 || (vxp_view_is_packed(array) && vxp_view_is_aligned(array));
}

/* The workspace starts with these. */
static int64_t bytes_for_copy(const vxp_array *maps)
{
    const int64_t bytes = vxp_view_count(maps) * (int64_t)vxp_type_size(maps->type);
    return is_plain(maps) ? 0 : vxp_round_up(bytes, WORKSPACE_ALIGNMENT);
}

static int64_t workspace_bytes(const vxp_array *maps, const top_request *request)
{
    if (maps->memory != VXP_MEMORY_DEVICE || vxp_view_count(&request->values) == 0)
        return 0;
    const vxp_top_layout layout = vxp_top_layout_of(&request->job);
    return bytes_for_copy(maps) + layout.listed_bytes + layout.held_bytes;
}

vxp_status vxp_top_peaks_workspace(vxp_context *context, const vxp_array *maps,
                                   const vxp_top_options *options, int64_t *bytes)
{
    VXP_TRY(vxp_check_context(context));
    VXP_REQUIRE(context, bytes);
    top_request request;
    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status = plan(context, maps, options, &request);
    vxp_float_mode_leave(&callers);
    if (status == VXP_OK)
        *bytes = workspace_bytes(maps, &request);
    return status;
}

enum {
    MAPS,
    VALUES,
    POSITIONS,
    WORKSPACE,
    ARRAYS
};
static const char *const names[ARRAYS] = {"maps", "values", "positions", "workspace"};

static vxp_status check_array(vxp_context *context, const vxp_array *const *arrays, int which)
{
    VXP_TRY(vxp_check_output(context, names[which], arrays[which]));
    for (int other = 0; other < which; other++)
        if (vxp_views_overlap(arrays[which], arrays[other]))
            return VXP_REFUSE(context, "%s overlaps %s", names[which], names[other]);
    return VXP_OK;
}

static vxp_status check_for_queueing(vxp_context *context, const vxp_worker *worker,
                                     const vxp_array *const *arrays, const top_request *request)
{
    VXP_TRY(check_array(context, arrays, WORKSPACE));
    for (int i = VALUES; i < ARRAYS; i++)
        if (vxp_view_count(arrays[i]) > 0 && !vxp_worker_holds_packed(worker, arrays[i]))
            return VXP_REFUSE(context,
                              "with a workspace, %s must lie on the GPU of maps, aligned and in C "
                              "order with no gaps",
                              names[i]);
    const vxp_array *workspace = arrays[WORKSPACE];
    if (workspace->type != VXP_U8 || (uintptr_t)workspace->data % WORKSPACE_ALIGNMENT != 0)
        return VXP_REFUSE(context, "workspace must be of uint8, and lie at a multiple of %d bytes",
                          WORKSPACE_ALIGNMENT);
    const int64_t needed = workspace_bytes(arrays[MAPS], request);
    if (vxp_view_count(workspace) < needed)
        return VXP_REFUSE(context, "workspace has %lld bytes, but needs %lld",
                          (long long)vxp_view_count(workspace), (long long)needed);
    return VXP_OK;
}

static vxp_status run(vxp_worker *worker, vxp_top_job *job, const vxp_array *maps,
                      const vxp_array *values, const vxp_array *positions)
{
    job->maps.inputs.response.voxels.data = maps->data;
    job->values = values->data;
    job->positions = positions->data;
    return worker->engine->backend->top_peaks(worker->engine, job);
}

static vxp_status queue(vxp_context *context, vxp_worker *worker, const vxp_array *const *arrays,
                        top_request *request)
{
    VXP_TRY(check_for_queueing(context, worker, arrays, request));
    vxp_array maps = *arrays[MAPS];
    char *workspace = arrays[WORKSPACE]->data;
    if (!is_plain(&maps)) {
        vxp_array copy = vxp_array_nd(workspace, maps.type, maps.axes, maps.shape);
        copy.memory = maps.memory;
        copy.device = maps.device;
        VXP_TRY(vxp_move(context, &maps, &copy));
        workspace += bytes_for_copy(&maps);
        maps = copy;
    }
    request->job.workspace = workspace;
    return run(worker, &request->job, &maps, arrays[VALUES], arrays[POSITIONS]);
}

static vxp_status run_in_scratch(vxp_context *context, vxp_worker *worker,
                                 const vxp_array *const *arrays, vxp_top_job *job)
{
    vxp_array maps = *arrays[MAPS], values = *arrays[VALUES], positions = *arrays[POSITIONS];
    VXP_TRY(vxp_bring_packed(context, worker, VXP_SCRATCH_INPUT, &maps));
    if (vxp_worker_holds_packed(worker, &values) && vxp_worker_holds_packed(worker, &positions))
        return run(worker, job, &maps, &values, &positions);
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_PER_ITEM, arrays[VALUES], &values));
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_OUTPUT, arrays[POSITIONS], &positions));
    VXP_TRY(run(worker, job, &maps, &values, &positions));
    VXP_TRY(vxp_move(context, &values, arrays[VALUES]));
    return vxp_move(context, &positions, arrays[POSITIONS]);
}

static vxp_status top_peaks(vxp_context *context, const vxp_array *const *arrays,
                            const vxp_top_options *options)
{
    const vxp_array *maps = arrays[MAPS];
    top_request request;
    VXP_TRY(plan(context, maps, options, &request));
    VXP_TRY(vxp_check_input(context, names[MAPS], maps));
    for (int i = VALUES; i <= POSITIONS; i++) {
        VXP_TRY(check_array(context, arrays, i));
        VXP_TRY(vxp_check_same_form(context, names[i], arrays[i], "the result",
                                    i == VALUES ? &request.values : &request.positions));
    }
    if (vxp_view_count(&request.values) == 0)
        return VXP_OK;
    vxp_worker *worker = NULL;
    VXP_TRY(vxp_choose_worker(context, maps->memory, maps->device, &worker));
    if (arrays[WORKSPACE] != NULL && worker != context->cpu && vxp_worker_holds(worker, maps))
        return queue(context, worker, arrays, &request);
    return vxp_finish(context, run_in_scratch(context, worker, arrays, &request.job));
}

vxp_status vxp_top_peaks(vxp_context *context, const vxp_array *maps,
                         const vxp_top_options *options, const vxp_array *values,
                         const vxp_array *positions, const vxp_array *workspace)
{
    VXP_TRY(vxp_check_context(context));
    const vxp_float_mode callers = vxp_float_mode_enter();
    const vxp_status status =
        top_peaks(context, (const vxp_array *[]){maps, values, positions, workspace}, options);
    vxp_leave_queued(context);
    vxp_float_mode_leave(&callers);
    return status;
}
