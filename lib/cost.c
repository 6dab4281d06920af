/* The constants are fitted to `voxpeak-bench group=auto` on an H100 and its host. */
#include "cost.h"

#include <math.h>

#include "cpu/engine.h"
#include "cpu/filter_tile.h"
#include "glance.h"
#include "staging.h"
#include "taps.h"
#include "view.h"

#define NS 1e-9

/* For one of the CPU's threads. */
#define CPU_SEARCHED_BYTE (0.072 * NS)
#define CPU_SLOWLY_SEARCHED_BYTE (0.25 * NS)
#define CPU_FILTERED_VOXEL (0.35 * NS)
#define CPU_TAP (0.055 * NS)
#define CPU_SORTED_PEAK (26 * NS)
#define CPU_STAGED_BYTE (0.065 * NS)

/* Threads share cores and memory, and in a small array they mostly wait or repeat halos. */
#define CPU_SCALING 0.78
#define CPU_SERIAL_VOXELS 0x1p16

#define GPU_CALL (55e3 * NS)
#define GPU_TAP (0.0005 * NS)
#define BUS_BYTE (0.028 * NS)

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
                      .row = shape.x > 1 ? shape.x : vxp_max(shape.y > 1 ? shape.y : shape.z, 1),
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
    task.is_slow_search =
        !draws_threshold(options) && (options->threshold == VXP_UNSET || isinf(options->threshold));
    return task;
}

/* In noise, each window has one peak. A filter leaves far fewer, and so do the thresholds that are
 * drawn from the data. */
vxp_task vxp_search_task(const vxp_request *request)
{
    const vxp_find_options *options = &request->options;
    vxp_task task = any_search_task(request, &request->input);
    task.is_slow_search |= draws_threshold(options);
    if (task.taps > 0 || draws_threshold(options))
        return task;
    const double roughness = vxp_roughness(request);
    task.is_slow_search |= roughness > CROWDED_ROUGHNESS;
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
    const double search_byte = task->is_slow_search ? CPU_SLOWLY_SEARCHED_BYTE : CPU_SEARCHED_BYTE;
    if (task->taps == 0)
        return task->searches * task->bytes * search_byte + task->sorted_peaks * CPU_SORTED_PEAK;
    /* Rows are filtered in whole blocks. */
    const double padding =
        (double)vxp_divide_up(task->row, VXP_FILTER_BLOCK) * VXP_FILTER_BLOCK / (double)task->row;
    return task->voxels * (padding * (CPU_FILTERED_VOXEL + task->taps * CPU_TAP) +
                           task->searches * (double)sizeof(float) * search_byte);
}

static double cpu_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    const double by_threads = pow(vxp_cpu_threads_for(cpu->engine, INT64_MAX), CPU_SCALING);
    const double by_size = sqrt(fmax(task->voxels / CPU_SERIAL_VOXELS, 1));
    return one_thread_seconds(task) / fmin(by_threads, by_size);
}

static double crossing_seconds(double bytes, vxp_memory memory, const vxp_worker *cpu)
{
    const int threads = vxp_staging_threads(cpu, (int64_t)fmin(bytes, 0x1p62));
    return bytes * (BUS_BYTE + (memory == VXP_MEMORY_PINNED ? 0 : CPU_STAGED_BYTE / threads));
}

static double gpu_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    return GPU_CALL + crossing_seconds(task->bytes, task->memory, cpu) +
           task->voxels * task->taps * GPU_TAP +
           crossing_seconds(task->returned_bytes, VXP_MEMORY_HOST, cpu);
}

double vxp_gpu_saving_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    return cpu_seconds(task, cpu) - gpu_seconds(task, cpu);
}
