/* The constants are fitted to `voxpeak-bench group=auto` on an H100 and its host. */
#include "cost.h"

#include <math.h>

#include "cpu/engine.h"
#include "glance.h"
#include "taps.h"
#include "view.h"

#define NS 1e-9

/* For one of the CPU's threads. */
#define CPU_BYTE (0.1 * NS)
#define CPU_CROWDED_BYTE (0.5 * NS)
#define CPU_FILTERED_VOXEL (1.5 * NS)
#define CPU_TAP (0.2 * NS)
#define CPU_SORTED_PEAK (80 * NS)
#define CPU_COPIED_BYTE (0.14 * NS) /* to or from pinned memory */

#define GPU_CALL (100e3 * NS)
#define GPU_TAP (0.0003 * NS)
#define BUS_BYTE (0.037 * NS)

#define CROWDED_ROUGHNESS 0.2

/* How many sets of taps an axis has, on average. */
static const double tap_sets[] = {
    [VXP_FILTER_NONE] = 0, [VXP_FILTER_GAUSSIAN] = 1, [VXP_FILTER_DOG] = 2, [VXP_FILTER_LOG] = 2.3};

static double taps_along(vxp_filter filter, double sigma, int64_t side)
{
    const int64_t reach = vxp_min(vxp_filter_reach(filter, sigma), side);
    return side > 1 ? tap_sets[filter] * (double)(reach + 1) : 0;
}

static vxp_task task_of(const vxp_array *input, vxp_int3 shape, const vxp_checked_filter *filter)
{
    const double voxels = (double)vxp_view_count(input);
    return (vxp_task){.memory = input->memory,
                      .voxels = voxels,
                      .bytes = voxels * (double)vxp_type_size(input->type),
                      .taps = taps_along(filter->filter, filter->sigma.z, shape.z) +
                              taps_along(filter->filter, filter->sigma.y, shape.y) +
                              taps_along(filter->filter, filter->sigma.x, shape.x)};
}

vxp_task vxp_filter_task(const vxp_array *input, bool batch, const vxp_checked_filter *filter)
{
    vxp_task task = task_of(input, vxp_last_sides(input, input->axes - batch), filter);
    task.returned_bytes = task.voxels * sizeof(float);
    return task;
}

static bool draws_threshold(const vxp_find_options *options)
{
    return options->relative != VXP_UNSET || options->snr != VXP_UNSET;
}

static vxp_task any_search_task(const vxp_request *whole, const vxp_array *input)
{
    const vxp_find_options *options = &whole->options;
    vxp_task task = task_of(input, whole->shape, &whole->filter);
    task.searches = true;
    task.is_crowded =
        !draws_threshold(options) && (options->threshold == VXP_UNSET || isinf(options->threshold));
    return task;
}

/* In noise, each window has one peak. A filter leaves far fewer, and so do the thresholds that are
 * drawn from the data. */
vxp_task vxp_search_task(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    vxp_task task = any_search_task(request, &request->input);
    if (task.taps > 0 || draws_threshold(options))
        return task;
    const double roughness = vxp_roughness(request);
    task.is_crowded = task.is_crowded || roughness > CROWDED_ROUGHNESS;
    if (roughness == 0 || options->top != INT64_MAX)
        return task;
    const vxp_int3 shape = request->shape;
    const double peaks = roughness * task.voxels /
                         fmin(2 * (double)options->radius.z + 1, (double)shape.z) /
                         fmin(2 * (double)options->radius.y + 1, (double)shape.y) /
                         fmin(2 * (double)options->radius.x + 1, (double)shape.x);
    task.sorted_peaks = options->order == VXP_ORDER_VALUE ? peaks : 0;
    task.returned_bytes = peaks * (sizeof(int64_t) + sizeof(uint64_t));
    return task;
}

/* In blocks, the host sorts the peaks in any case. It also samples the response, for `snr`. */
vxp_task vxp_step_task(const vxp_request *whole, const vxp_array *block, bool collects)
{
    vxp_task task = any_search_task(whole, block);
    task.searches = collects;
    if (!collects && task.taps > 0 && whole->options.snr != VXP_UNSET)
        task.returned_bytes = task.voxels * sizeof(float);
    return task;
}

vxp_task vxp_blocks_task(const vxp_request *whole)
{
    vxp_task task = vxp_step_task(whole, &whole->input, false);
    task.searches = true;
    return task;
}

static double one_thread_seconds(const vxp_task *task)
{
    const bool filters = task->taps > 0;
    const double searched_bytes = filters ? task->voxels * sizeof(float) : task->bytes;
    return task->voxels * (filters * CPU_FILTERED_VOXEL + task->taps * CPU_TAP) +
           task->searches * searched_bytes * (task->is_crowded ? CPU_CROWDED_BYTE : CPU_BYTE) +
           task->sorted_peaks * CPU_SORTED_PEAK;
}

static double gpu_seconds(const vxp_task *task, int threads)
{
    const double crossing = fmax(BUS_BYTE, CPU_COPIED_BYTE / threads);
    return GPU_CALL + task->bytes * (task->memory == VXP_MEMORY_PINNED ? BUS_BYTE : crossing) +
           task->voxels * task->taps * GPU_TAP + task->returned_bytes * crossing;
}

double vxp_gpu_saving_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    const int threads = vxp_cpu_threads_for(cpu->engine, INT64_MAX);
    return one_thread_seconds(task) / threads - gpu_seconds(task, threads);
}
