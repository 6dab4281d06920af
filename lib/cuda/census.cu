#include "cuda/census.cuh"

#include <cub/device/device_scan.cuh>

#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr char doing[] = "putting peaks in index order";
constexpr int threads = 256;

__global__ void count_groups(const Census census)
{
    if (global_id() < census.group_count)
        census.before[global_id()] = census.count(global_id(), Census::group_voxels);
}

/* A thread reads a word. Its warp lines their peaks up, so that it writes them side by side. */
template <int Size>
__global__ void __launch_bounds__(threads) list_words(const Job job, const Census census)
{
    __shared__ uint16_t lines[threads / warp_size][32 * warp_size];
    uint16_t *line = lines[threadIdx.x / warp_size];
    const int64_t word_count = census.group_count * Census::group_words;
    const int64_t first_word = global_id() - lane_id();
    if (first_word >= word_count)
        return;
    uint32_t peaks = global_id() < word_count ? census.words()[global_id()] : 0;
    const int64_t first_place = census.before[first_word / Census::group_words];
    const int through = int(sum_through_lane(__popc(peaks)));
    const int count = __shfl_sync(all_lanes, through, warp_size - 1);
    for (int at = through - __popc(peaks); peaks != 0; peaks &= peaks - 1)
        line[at++] = uint16_t(32 * lane_id() + __ffs(peaks) - 1);
    __syncwarp();
    for (int at = lane_id(); at < count; at += warp_size) {
        const int64_t index = 32 * first_word + line[at];
        const vxp_site site = vxp_site_of(&job.volume, index);
        job.put<Size>(first_place + at, index,
                      vxp_voxel_bits(&job.volume, Size, site.item, site.voxel));
    }
    if (global_id() == word_count - 1) {
        job.tally->peaks = first_place + count;
        job.tally->in_index_order = true;
    }
}

} // namespace

vxp_status open_census(Engine &engine, int64_t voxels, Census &census)
{
    census.group_count = vxp_divide_up(voxels, Census::group_voxels);
    char *memory = nullptr;
    VXP_TRY(engine.reserve(Scratch::Census,
                           census.group_count * (sizeof *census.groups + sizeof *census.before),
                           &memory));
    census.groups = reinterpret_cast<Census::Group *>(memory);
    census.before = reinterpret_cast<int64_t *>(census.groups + census.group_count);
    return engine.set(census.groups, 0, census.group_count * sizeof *census.groups);
}

vxp_status count_census(Engine &engine, const Census &census)
{
    count_groups<<<grid_of_threads(census.group_count, threads), threads, 0, engine.queue()>>>(
        census);
    VXP_TRY(engine.launched(doing));
    return engine.call_cub(doing, [&](void *work, size_t &size) {
        return cub::DeviceScan::ExclusiveSum(work, size, census.before, census.before,
                                             census.group_count, engine.queue());
    });
}

vxp_status list_census(Engine &engine, const Job &job, const Census &census)
{
    const dim3 grid = grid_of_threads(census.group_count * Census::group_words, threads);
    with_kind(job.volume.keys, [&](auto kind) {
        list_words<sizeof(typename decltype(kind)::Bits)>
            <<<grid, threads, 0, engine.queue()>>>(job, census);
    });
    return engine.launched(doing);
}

} // namespace vxp::gpu
