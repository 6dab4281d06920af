/* Finding and joining basins, with a thread for each thing that a stage works on. shared/basins.h
 * explains the stages. */
#include "cuda/engine.cuh"
#include "cuda/kind.cuh"
#include "cuda/unravel.cuh"
#include "shared/basins.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int column_planes = 32;

/* A thread marches along z through a column of voxels, and keeps their cube in registers. */
template <class Kind>
__global__ void __launch_bounds__(threads)
    find_slopes(vxp_volume volume, const Unravel columns, int64_t column_count, uint8_t *slopes)
{
    constexpr int size = sizeof(typename Kind::Bits);
    if (global_id() >= column_count)
        return;
    volume.keys.weakest_pass = false;
    if constexpr (Kind::floating)
        __builtin_assume(volume.keys.infinity != 0);
    else
        volume.keys.infinity = 0;
    vxp_site site = columns(global_id());
    site.voxel.z *= column_planes;
    const int count = int(vxp_min(column_planes, volume.shape.z - site.voxel.z));
    if constexpr (size == 8)
        vxp_column_slopes64(&volume, size, site, count, slopes);
    else
        vxp_column_slopes32(&volume, size, site, count, slopes);
}

/* It has a kernel of its own, so that the other stages do not need its registers. */
__global__ void __launch_bounds__(threads) climb_each(const vxp_basins job)
{
    if (global_id() < job.count)
        vxp_run_basin_stage(&job, VXP_BASINS_CLIMB, job.volume.keys.size, global_id());
}

__global__ void __launch_bounds__(threads) run_each(const vxp_basins job)
{
    if (global_id() < job.count && job.stage != VXP_BASINS_CLIMB)
        vxp_run_basin_stage(&job, job.stage, job.volume.keys.size, global_id());
}

} // namespace

vxp_status join_basins(Engine &engine, const vxp_basins *job)
{
    if (job->stage == VXP_BASINS_SLOPES) {
        vxp_int3 columns = job->volume.shape;
        columns.z = vxp_divide_up(columns.z, column_planes);
        const int64_t count = job->volume.items * vxp_voxel_count(columns);
        with_kind(job->volume.keys, [&](auto kind) {
            find_slopes<decltype(kind)>
                <<<grid_of_threads(count, threads), threads, 0, engine.queue()>>>(
                    job->volume, Unravel(columns), count, job->slopes);
        });
    } else {
        const auto kernel = job->stage == VXP_BASINS_CLIMB ? climb_each : run_each;
        kernel<<<grid_of_threads(job->count, threads), threads, 0, engine.queue()>>>(*job);
    }
    return engine.launched("finding prominences");
}

} // namespace vxp::gpu
