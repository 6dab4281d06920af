#include "search/plan.h"

#include "runtime/move.h"

vxp_volume vxp_volume_of(const vxp_request *request, const vxp_region *region)
{
    const vxp_int3 shape = vxp_box_shape(vxp_region_box(region));
    return (vxp_volume){.items = region->end[0] - region->first[0],
                        .shape = vxp_squeeze(shape, shape, 1),
                        .keys = vxp_key_rule_of(request->response_type, request->options.minima)};
}

void vxp_plan_open(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                   const vxp_arrays *arrays, vxp_plan *plan)
{
    const vxp_box box = vxp_region_box(&arrays->region);
    *plan = (vxp_plan){.context = context,
                       .worker = worker,
                       .request = request,
                       .arrays = *arrays,
                       .core = arrays->region,
                       .responding = arrays->region,
                       .slots = VXP_SCRATCH_INPUT,
                       .limit.most = INT64_MAX};
    vxp_inputs *inputs = &plan->inputs;
    inputs->place =
        (vxp_placement){arrays->region.first[0], box.first, vxp_box_shape(box), request->shape};
    inputs->image = inputs->response = vxp_volume_of(request, &arrays->region);
    inputs->image_type = request->input.type;
    inputs->image.keys = vxp_key_rule_of(request->input.type, request->options.minima);
}

void vxp_plan_open_part(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                        const vxp_arrays *outer, const vxp_region *part, vxp_plan *plan)
{
    const vxp_arrays arrays = vxp_crop_arrays(outer, part);
    vxp_plan_open(context, worker, request, &arrays, plan);
    plan->slots = VXP_SCRATCH_TILE;
}

void vxp_plan_open_within(const vxp_plan *outer, const vxp_region *part, vxp_plan *plan)
{
    const int64_t skipped = part->first[0] - outer->core.first[0];
    vxp_plan_open_part(outer->context, outer->worker, outer->request, &outer->arrays, part, plan);
    plan->thresholds = outer->thresholds + skipped;
    plan->noise = outer->noise;
}

vxp_status vxp_plan_window(vxp_plan *plan)
{
    return vxp_make_window(plan->context, plan->worker, plan->request, plan->inputs.place.shape,
                           &plan->window);
}

vxp_status vxp_filter_for_plan(vxp_plan *plan, const vxp_checked_filter *filter, int scale,
                               vxp_array *array)
{
    const int number = scale % VXP_RESPONSES;
    vxp_segments *segments = &plan->segments[number];
    *segments = (vxp_segments){.extremes = &plan->worker->scratch[VXP_SCRATCH_SEGMENTS + number],
                               .minima = plan->request->options.minima};
    const vxp_box all = vxp_region_box(&plan->arrays.region);
    const vxp_box wanted = vxp_region_box(&plan->responding);
    const vxp_filter_part part = {
        .origin = all.first,
        .whole = plan->request->shape,
        .skipped_before = {wanted.first.z - all.first.z, wanted.first.y - all.first.y,
                           wanted.first.x - all.first.x},
        .skipped_after = {all.last.z - wanted.last.z, all.last.y - wanted.last.y,
                          all.last.x - wanted.last.x},
        .slot = (vxp_scratch)(VXP_SCRATCH_RESPONSE + number),
        .ranges = plan->image_ranges,
        .segments = plan->is_whole ? segments : NULL,
        .is_scale = plan->request->scales.count > 1,
        .follows_scale = scale > 0};
    return vxp_filter_to_scratch(plan->context, plan->worker, filter, &part, array);
}

/* The strides within an item, squeezed. */
static vxp_int3 item_strides(const vxp_array *array)
{
    return vxp_squeeze(vxp_last_axes(array->strides + VXP_REGION_AXES, 3, 0),
                       vxp_last_sides(array, 3), 0);
}

static bool has_rows(const vxp_array *array)
{
    return vxp_voxel_count(vxp_last_sides(array, 3)) == 1 ||
           item_strides(array).x == (int64_t)vxp_type_size(array->type);
}

/* With a length of 1 on each axis that repeats the elements. */
static vxp_array without_repeats(vxp_array array)
{
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (array.strides[axis] == 0)
            array.shape[axis] = 1;
    return array;
}

/* What must lie in the worker's memory. The kernels need each row of a mask in full, and voxels
 * are shared only between items. */
static vxp_array needed_of(const vxp_plan *plan, int input)
{
    const vxp_array *array = &plan->arrays.of[input];
    vxp_array needed = without_repeats(*array);
    int row = VXP_REGION_AXES - 1;
    while (row > 1 && array->shape[row] == 1)
        row--;
    const bool is_voxels = input == VXP_INPUT_IMAGE || input >= VXP_GIVEN_INPUTS;
    for (int axis = 1; axis < VXP_REGION_AXES; axis++)
        if (is_voxels || (input == VXP_INPUT_MASK && axis == row))
            needed.shape[axis] = array->shape[axis];
    return needed;
}

/* Makes an input rows in the worker's memory, and copies what it repeats only once. A sample is
 * read at the peaks alone, so any strides will do. */
static vxp_status stage(vxp_plan *plan, int input)
{
    vxp_array *array = &plan->arrays.of[input];
    vxp_array needed = needed_of(plan, input);
    const bool is_sample = input >= VXP_INPUT_SAMPLES && input < VXP_GIVEN_INPUTS;
    if ((is_sample || has_rows(&needed)) && vxp_view_is_aligned(array) &&
        vxp_worker_holds(plan->worker, array))
        return VXP_OK;
    VXP_TRY(vxp_move_to_scratch(plan->context, plan->worker, (vxp_scratch)(plan->slots + input),
                                &needed));
    vxp_broadcast_to(&needed, vxp_region_sides(&plan->arrays.region));
    *array = needed;
    return VXP_OK;
}

static vxp_rows rows_in(const vxp_array *array)
{
    const vxp_int3 strides = item_strides(array);
    return (vxp_rows){array->data, array->shape[0] > 1 ? array->strides[0] : 0, strides.z,
                      strides.y};
}

static vxp_rows rows_of(const vxp_plan *plan, vxp_input input)
{
    return (plan->staged >> input & 1) != 0 ? rows_in(&plan->arrays.of[input]) : (vxp_rows){0};
}

vxp_map vxp_map_of(const vxp_plan *plan, vxp_input input)
{
    const vxp_array *array = &plan->arrays.of[input];
    const int64_t *strides = array->strides;
    return (vxp_map){
        {array->data, strides[0], strides[1], strides[2]}, strides[3], vxp_format_of(array->type)};
}

vxp_peak_job vxp_peak_job_of(const vxp_plan *plan, vxp_input map, const vxp_list *peaks)
{
    vxp_peak_job job = {.options = plan->request->options,
                        .inputs = plan->inputs,
                        .map = vxp_map_of(plan, map),
                        .polarity = vxp_polarity_of(plan->request),
                        .window = plan->window.neighbours,
                        .peaks = vxp_list_view_of(peaks),
                        .host_scratch = plan->context->memory_limit / 8 * VXP_FILTER_EIGHTHS,
                        .noise = plan->noise,
                        .scales = plan->request->scales};
    return job;
}

vxp_volume vxp_volume_of_map(const vxp_plan *plan, vxp_input input, bool minima)
{
    const vxp_array array = without_repeats(plan->arrays.of[input]);
    const vxp_int3 shape = vxp_last_sides(&array, 3);
    return (vxp_volume){.voxels = rows_in(&array),
                        .items = array.shape[0],
                        .shape = vxp_squeeze(shape, shape, 1),
                        .keys = vxp_key_rule_of(array.type, minima)};
}

vxp_status vxp_stage_inputs(vxp_plan *plan, unsigned reads)
{
    const vxp_input searched = vxp_searched_input(plan->request);
    if ((reads & VXP_READS(RESPONSE)) != 0)
        reads |= 1U << searched;
    if ((reads & VXP_READS(MASK)) != 0)
        reads |= VXP_READS(PRESENT);
    const unsigned before = plan->staged;
    for (int input = 0; input < VXP_INPUT_COUNT; input++)
        if (((reads & ~before) >> input & 1) != 0 && vxp_has_input(&plan->arrays, input) &&
            !vxp_plan_is_empty(plan)) {
            VXP_TRY(stage(plan, input));
            plan->staged |= 1U << input;
        }
    if (plan->staged == before)
        return VXP_OK;
    vxp_inputs *inputs = &plan->inputs;
    inputs->image.voxels = rows_of(plan, VXP_INPUT_IMAGE);
    inputs->response.voxels = rows_of(plan, searched);
    inputs->smaller = rows_of(plan, VXP_INPUT_SMALLER);
    inputs->larger = rows_of(plan, VXP_INPUT_LARGER);
    inputs->admitted = rows_of(plan, VXP_INPUT_MASK);
    const vxp_rows present = rows_of(plan, VXP_INPUT_PRESENT);
    inputs->image.mask = inputs->response.mask = present.data != NULL ? present : inputs->admitted;
    return VXP_OK;
}

void vxp_report_outcome(const vxp_plan *plan, const vxp_worker *worker, vxp_threshold **thresholds,
                        vxp_peaks *peaks)
{
    const vxp_request *request = plan->request;
    vxp_outcome *outcome = &peaks->outcome;
    *outcome = (vxp_outcome){
        .type = request->response_type,
        .axes = request->input.axes - request->options.batch,
        .shape = request->shape,
        .items = request->items,
        .minima = request->options.minima != 0,
        .snr = request->options.snr,
        .noise = request->noise,
        .scales = request->scales,
        .thresholds = *thresholds,
        .blank = request->options.blank == VXP_BLANK_VALUE ? request->options.blank_value : NAN};
    *thresholds = NULL;
    for (int map = 0; map < VXP_MOST_MAPS; map++)
        vxp_peaks_keep_kind(peaks, map, &request->map_columns[map]);
    vxp_sort_labels(&peaks->labels);
    memcpy(outcome->dropped, plan->dropped, sizeof outcome->dropped);
    memcpy(outcome->backend, worker->name, sizeof outcome->backend);
}
