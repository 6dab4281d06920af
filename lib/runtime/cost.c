/* The constants are fitted to `voxpeak-bench group=auto` on an H100, an H200 and their hosts. */
#include "runtime/cost.h"

#include <math.h>

#include "os/threads.h"
#include "runtime/pinned_copy.h"
#include "shared/filter_tiles.h"

#define NS 1e-9

/* For one of the CPU's threads. */
#define CPU_SEARCHED_BYTE (0.072 * NS)
#define CPU_SLOWLY_SEARCHED_BYTE (0.25 * NS)
#define CPU_FILTERED_VOXEL (0.35 * NS)
#define CPU_TAP (0.055 * NS)
#define CPU_SORTED_PEAK (26 * NS)
#define CPU_BASIN_VOXEL (4 * NS)
#define CPU_STAGED_BYTE (0.065 * NS)

/* Threads share cores and memory, and in a small array they mostly wait or repeat halos. */
#define CPU_SCALING 0.78
#define CPU_SERIAL_VOXELS 0x1p16
#define CPU_WIDE_SERIAL_VOXELS 0x1p19

#define GPU_CALL (55e3 * NS)
#define GPU_FILTERED_SEARCH_CALL (90e3 * NS)
#define GPU_BASIN_CALLS 30 /* it waits for the host in each round */
#define GPU_TAP (0.00015 * NS)
#define BUS_BYTE (0.028 * NS)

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
    const double by_threads = pow(vxp_most_threads(cpu->engine, INT64_MAX), CPU_SCALING);
    const double serial = task->is_wide ? CPU_WIDE_SERIAL_VOXELS : CPU_SERIAL_VOXELS;
    const double by_size = sqrt(fmax(task->voxels / serial, 1));
    const double basins = task->joins_basins * task->voxels * CPU_BASIN_VOXEL;
    return (one_thread_seconds(task) + basins) / fmin(by_threads, by_size);
}

static double crossing_seconds(double bytes, vxp_memory memory, const vxp_worker *cpu)
{
    const int threads = vxp_pinned_copy_threads(cpu, (int64_t)fmin(bytes, 0x1p62));
    return bytes * (BUS_BYTE + (memory == VXP_MEMORY_PINNED ? 0 : CPU_STAGED_BYTE / threads));
}

static double gpu_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    const double call = task->searches && task->taps > 0 ? GPU_FILTERED_SEARCH_CALL : GPU_CALL;
    return call + task->joins_basins * GPU_BASIN_CALLS * GPU_CALL +
           crossing_seconds(task->bytes, task->memory, cpu) +
           crossing_seconds(task->map_bytes, VXP_MEMORY_HOST, cpu) +
           task->voxels * task->taps * GPU_TAP +
           crossing_seconds(task->returned_bytes, VXP_MEMORY_HOST, cpu);
}

double vxp_gpu_saving_seconds(const vxp_task *task, const vxp_worker *cpu)
{
    return cpu_seconds(task, cpu) - gpu_seconds(task, cpu);
}
