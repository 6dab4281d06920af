/* From a bit for each peak to a list in index order: a stream compaction. A thread counts the bits
 * of each group of 256 voxels, and a prefix sum gives each group its place in the list. A warp then
 * unpacks 32 groups into shared memory, and writes their peaks side by side. The bitmap is a 32nd
 * of a float32 volume, so these passes are short beside the search. */
#include "cuda/search/peak_bitmap.cuh"

#include <cub/device/device_scan.cuh>

#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr char doing[] = "putting peaks in index order";
constexpr int threads = 256;

__global__ void count_groups(const PeakBitmap bitmap)
{
    if (global_id() < bitmap.group_count)
        bitmap.before[global_id()] = bitmap.count(global_id(), PeakBitmap::group_voxels);
}

/* A warp lists `count` peaks, whose indices count from `origin`. */
template <int Size>
__device__ void write_line(const Job &job, const uint16_t *line, int count, int64_t origin,
                           int64_t place)
{
    constexpr int batch = 3; /* loads in flight */
    for (int first = lane_id(); first < count; first += batch * warp_size) {
        uint64_t bits[batch];
#pragma unroll
        for (int i = 0, at = first; i < batch; i++, at += warp_size) {
            const vxp_site site = job.sites(origin + line[min(at, count - 1)]);
            bits[i] = vxp_voxel_bits(&job.volume, Size, site.item, site.voxel);
        }
#pragma unroll
        for (int i = 0, at = first; i < batch; i++, at += warp_size)
            if (at < count)
                job.put<Size>(place + at, origin + line[at], bits[i]);
    }
}

/* A warp takes as many groups as it has lanes, and lines their peaks up, so that it reads many of
 * their values at once and writes them side by side. */
template <int Size>
__global__ void __launch_bounds__(threads) list_groups(const Job job, const PeakBitmap bitmap)
{
    constexpr int round_voxels = 32 * warp_size;
    constexpr int enough = 256; /* peaks to write */
    __shared__ uint16_t lines[threads / warp_size][enough + round_voxels];
    uint16_t *line = lines[threadIdx.x / warp_size];
    const int64_t first_group = global_id() - lane_id();
    if (first_group >= bitmap.group_count)
        return;
    const uint32_t *words = bitmap.words() + first_group * PeakBitmap::group_words;
    const int word_count =
        int(vxp_min(bitmap.group_count - first_group, warp_size)) * PeakBitmap::group_words;
    int64_t place = bitmap.before[first_group];
    int held = 0;
    uint32_t next = lane_id() < word_count ? words[lane_id()] : 0;
    for (int first = 0; first < word_count; first += warp_size) {
        const int word = first + lane_id();
        uint32_t peaks = next;
        next = word + warp_size < word_count ? words[word + warp_size] : 0;
        const int through = held + int(sum_through_lane(__popc(peaks)));
        held = __shfl_sync(all_lanes, through, warp_size - 1);
        for (int at = through - __popc(peaks); peaks != 0; peaks &= peaks - 1)
            line[at++] = uint16_t(32 * word + __ffs(peaks) - 1);
        if (held < enough && first + warp_size < word_count)
            continue;
        __syncwarp();
        write_line<Size>(job, line, held, first_group * PeakBitmap::group_voxels, place);
        __syncwarp();
        place += held;
        held = 0;
    }
    if (global_id() == bitmap.group_count - 1) {
        job.counters->peaks = place;
        job.counters->in_index_order = true;
    }
}

} // namespace

vxp_status open_bitmap(Engine &engine, int64_t voxels, PeakBitmap &bitmap)
{
    bitmap.group_count = vxp_divide_up(voxels, PeakBitmap::group_voxels);
    char *memory = nullptr;
    VXP_TRY(engine.reserve(Scratch::PeakBitmap, PeakBitmap::size_for(voxels), &memory));
    bitmap.groups = reinterpret_cast<PeakBitmap::Group *>(memory);
    bitmap.before = reinterpret_cast<int64_t *>(bitmap.groups + bitmap.group_count);
    return engine.set(bitmap.groups, 0, bitmap.group_count * sizeof *bitmap.groups);
}

vxp_status count_bitmap(Engine &engine, const PeakBitmap &bitmap)
{
    count_groups<<<grid_of_threads(bitmap.group_count, threads), threads, 0, engine.queue()>>>(
        bitmap);
    VXP_TRY(engine.launched(doing));
    return engine.call_cub(doing, [&](void *work, size_t &size) {
        return cub::DeviceScan::ExclusiveSum(work, size, bitmap.before, bitmap.before,
                                             bitmap.group_count, engine.queue());
    });
}

vxp_status list_bitmap(Engine &engine, const Job &job, const PeakBitmap &bitmap)
{
    const dim3 grid = grid_of_threads(bitmap.group_count, threads);
    with_kind(job.volume.keys, [&](auto kind) {
        list_groups<sizeof(typename decltype(kind)::Bits)>
            <<<grid, threads, 0, engine.queue()>>>(job, bitmap);
    });
    return engine.launched(doing);
}

} // namespace vxp::gpu
