/* Merging plateaus, with a thread for each candidate, run or plateau. shared/merging.h explains the
 * stages. */
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "cuda/engine.cuh"
#include "cuda/kind.cuh"
#include "cuda/unravel.cuh"
#include "shared/merging.h"
#include "shared/touching.h"

namespace vxp::gpu
{
namespace
{

constexpr char doing[] = "merging plateaus";
constexpr int threads = 128;

template <int Size>
__global__ void __launch_bounds__(threads)
    count_peaks_equals(const vxp_touching job, const Unravel sites, uint8_t *counts)
{
    const int64_t peak = global_id();
    if (peak < job.peaks.count)
        counts[peak] =
            vxp_count_equals(&job, Size, sites(job.peaks.indices[peak]), job.peaks.values[peak]);
}

__global__ void __launch_bounds__(threads) merge_each(const vxp_merging job)
{
    vxp_row_cursors cursors = {};
    if (global_id() < job.count)
        vxp_merge_one(&job, job.stage, global_id(), &cursors);
}

struct IsMarked {
    vxp_marked job;

    __device__ bool operator()(int32_t place) const { return (job.marks[place] & job.bit) != 0; }
};

} // namespace

vxp_status count_equals(Engine &engine, const vxp_touching *job, uint8_t *counts)
{
    with_kind(job->volume.keys, [&](auto kind) {
        count_peaks_equals<sizeof(typename decltype(kind)::Bits)>
            <<<grid_of_threads(job->peaks.count, threads), threads, 0, engine.queue()>>>(
                *job, Unravel(job->volume.shape), counts);
    });
    return engine.launched(doing);
}

vxp_status merge(Engine &engine, const vxp_merging *job)
{
    merge_each<<<grid_of_threads(job->count, threads), threads, 0, engine.queue()>>>(*job);
    return engine.launched(doing);
}

vxp_status list_marked(Engine &engine, const vxp_marked *job, int64_t *count)
{
    int32_t *on_device = nullptr;
    VXP_TRY(engine.reserve(Scratch::Counters, 1, &on_device));
    VXP_TRY(engine.call_cub(doing, [&](void *work, size_t &size) {
        return cub::DeviceSelect::If(work, size, thrust::counting_iterator<int32_t>(0), job->places,
                                     on_device, int(job->count), IsMarked{*job}, engine.queue());
    }));
    int32_t marked = 0;
    VXP_TRY(engine.download(on_device, sizeof marked, &marked));
    *count = marked;
    return VXP_OK;
}

} // namespace vxp::gpu
