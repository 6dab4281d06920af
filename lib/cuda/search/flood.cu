/* Flooding the plateaus of a search, which shared/flood.h explains. It follows the search with no
 * wait between them, so it reads the list's length on the GPU. The sparse method's few peaks are
 * all looked at. The slide lists just those that are tied, and their plateaus' peaks join its
 * bitmap.
 *
 * Where the window reaches past the voxels that touch, nothing can be flooded. A short list then
 * passes if none of its peaks touches an equal voxel, or has an equal one in its window. */
#include "shared/flood.h"

#include "cuda/search/peak_bitmap.cuh"
#include "shared/atomic.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int most_blocks = 16;                /* on one multiprocessor */
constexpr int most_members = 64;               /* each thread has room for them */
constexpr int64_t most_in_wide_windows = 8192; /* peaks, since all pairs are compared */

/* Whether one of this lane's share of the later peaks equals one, and is in its window. */
__device__ bool finds_rival(const Job &job, int peak, int count)
{
    const uint64_t value = job.values[peak];
    const uint64_t telling = vxp_telling_bits(&job.volume.keys, value);
    const vxp_site site = job.sites(job.indices[peak]);
    const vxp_box window = vxp_window(site.voxel, job.radius, job.volume.shape);
    bool found = false;
#pragma unroll 4
    for (int other = peak + 1 + lane_id(); other < count; other += warp_size)
        if (((job.values[other] ^ value) & telling) == 0) {
            const vxp_site rival = job.sites(job.indices[other]);
            found |= rival.item == site.item && vxp_box_contains(window, rival.voxel);
        }
    return found;
}

/* Floods from a peak with room for `most` members, and stores the plateau that it may find. */
template <int Size>
__device__ vxp_flood_result flood_and_store(const Job &job, const Flood &flood, int64_t index,
                                            int most, vxp_plateau &plateau)
{
    Counters &counters = *job.counters;
    if (VXP_LOAD(int, &counters.flood_gave_up) != 0)
        return VXP_FLOOD_GAVE_UP;
    const vxp_touching touching = {
        job.volume, {job.radius.z > 0, job.radius.y > 0, job.radius.x > 0}, {}};
    const vxp_site site = job.sites(index);
    uint32_t members[most_members];
    const vxp_flood_result result =
        vxp_flood(&touching, Size, site, vxp_voxel_bits(&job.volume, Size, site.item, site.voxel),
                  members, most, &plateau);
    const bool is_plateau = result == VXP_FLOOD_PLATEAU;
    const int64_t number = is_plateau ? int64_t(atomicAdd(&counters.plateaus, 1ULL)) : 0;
    if (result == VXP_FLOOD_GAVE_UP || number >= flood.room)
        atomicExch(&counters.flood_gave_up, 1);
    else if (is_plateau)
        flood.plateaus[number] = plateau;
    return result;
}

/* The whole block calls this. A peak has a thread or, where the window is wide, a warp. */
template <int Size>
__device__ void flood_from(const Job &job, const Flood &flood, int64_t peak, int64_t count,
                           bool is_wide)
{
    Counters &counters = *job.counters;
    if (is_wide && peak < count && finds_rival(job, int(peak), int(count)))
        atomicExch(&counters.flood_gave_up, 1);

    vxp_flood_result result = VXP_FLOOD_DROPPED;
    vxp_plateau plateau;
    if (peak < count && (!is_wide || lane_id() == 0))
        result = flood_and_store<Size>(job, flood, job.indices[peak], is_wide ? 1 : most_members,
                                       plateau);
    const bool is_plateau = result == VXP_FLOOD_PLATEAU;
    const bool stays = is_plateau || result == VXP_FLOOD_ALONE;
    const int64_t place = claim_in_block(stays, [&](unsigned total) {
        return atomicAdd(&counters.stayed, (unsigned long long)total);
    });
    if (stays) {
        flood.indices[place] = is_plateau ? plateau.index : job.indices[peak];
        flood.values[place] = is_plateau ? plateau.value : job.values[peak];
    }
}

template <int Size>
__global__ void __launch_bounds__(threads)
    flood_each(const Job job, const Flood flood, int64_t most_peaks, bool is_wide)
{
    const int64_t count = int64_t(job.counters->peaks);
    if (job.counters->crowded != 0 || count > most_peaks) {
        if (global_id() == 0)
            job.counters->flood_gave_up = 1;
        return;
    }
    const int lanes = is_wide ? warp_size : 1;
    const int block_peaks = threads / lanes;
    for (int64_t first = int64_t(blockIdx.x) * block_peaks; first < count;
         first += int64_t(gridDim.x) * block_peaks)
        flood_from<Size>(job, flood, first + int(threadIdx.x) / lanes, count, is_wide);
}

template <int Size>
__global__ void __launch_bounds__(threads)
    flood_tied(const Job job, const Flood flood, const PeakBitmap bitmap)
{
    const int64_t count = int64_t(job.counters->tied);
    if (count > job.capacity) {
        if (global_id() == 0)
            job.counters->flood_gave_up = 1;
        return;
    }
    for (int64_t peak = global_id(); peak < count; peak += int64_t(gridDim.x) * threads) {
        vxp_plateau plateau;
        if (flood_and_store<Size>(job, flood, flood.indices[peak], most_members, plateau) ==
            VXP_FLOOD_PLATEAU)
            bitmap.enter(plateau.index);
    }
}

unsigned blocks_for(const Engine &engine, int64_t most_threads)
{
    return unsigned(vxp_min(vxp_divide_up(most_threads, threads),
                            int64_t(engine.multiprocessors) * most_blocks));
}

} // namespace

vxp_status prepare_flood(Engine &engine, const Job &job, const vxp_flooding &flooding, Flood &flood)
{
    const int64_t most =
        vxp_reaches_past_touching(job.radius) ? most_in_wide_windows : job.capacity;
    flooding.spare->count = 0;
    VXP_TRY(vxp_list_reserve(&engine, flooding.spare, most));
    flood.room = vxp_flood_room(most);
    VXP_TRY(vxp_buffer_reserve(&engine, flooding.plateaus, flood.room, sizeof(vxp_plateau)));
    flood.indices = static_cast<int64_t *>(flooding.spare->indices.data);
    flood.values = static_cast<uint64_t *>(flooding.spare->values.data);
    flood.plateaus = static_cast<vxp_plateau *>(flooding.plateaus->data);
    return VXP_OK;
}

vxp_status flood_plateaus(Engine &engine, const Job &job, const Flood &flood)
{
    const bool is_wide = vxp_reaches_past_touching(job.radius);
    const int64_t most = is_wide ? most_in_wide_windows : job.capacity;
    const unsigned grid = blocks_for(engine, is_wide ? most * warp_size : most);
    with_kind(job.volume.keys, [&](auto kind) {
        flood_each<sizeof(typename decltype(kind)::Bits)>
            <<<grid, threads, 0, engine.queue()>>>(job, flood, most, is_wide);
    });
    return engine.launched("flooding plateaus");
}

vxp_status flood_into_bitmap(Engine &engine, const Job &job, const Flood &flood,
                             const PeakBitmap &bitmap)
{
    with_kind(job.volume.keys, [&](auto kind) {
        flood_tied<sizeof(typename decltype(kind)::Bits)>
            <<<blocks_for(engine, job.capacity), threads, 0, engine.queue()>>>(job, flood, bitmap);
    });
    return engine.launched("flooding plateaus");
}

} // namespace vxp::gpu
