/* A bit for each voxel, set where there is a peak. With a count of the bits before each group of
 * them, that gives every peak its place in index order with no sort. */
#ifndef VXP_CUDA_SEARCH_PEAK_BITMAP_CUH
#define VXP_CUDA_SEARCH_PEAK_BITMAP_CUH

#include "cuda/search/job.cuh"

namespace vxp::gpu
{

struct PeakBitmap {
    static constexpr int group_words = 8;
    static constexpr int group_voxels = 32 * group_words;
    using Group = run<uint32_t, group_words>;

    Group *groups;
    int64_t *before;
    int64_t group_count;

    static int64_t size_for(int64_t voxels)
    {
        return vxp_divide_up(voxels, group_voxels) * int64_t(sizeof(Group) + sizeof(int64_t));
    }

    __device__ uint32_t *words() const { return reinterpret_cast<uint32_t *>(groups); }

    __device__ void enter(uint64_t index) const
    {
        atomicOr(words() + index / 32, 1U << index % 32);
    }

    /* How many bits are set among the first `voxels` of a group. */
    __device__ int count(int64_t group, int voxels) const
    {
        const Group words = groups[group];
        int count = 0;
#pragma unroll
        for (int i = 0; i < group_words; i++)
            count += __popc(words[i] & uint32_t(vxp_low_bits(min(max(voxels - 32 * i, 0), 32))));
        return count;
    }

    /* A peak's place in index order, once the bitmap is counted. */
    __device__ int64_t place(int64_t index) const
    {
        const uint64_t group = uint64_t(index) / group_voxels;
        return before[group] + count(group, int(uint64_t(index) % group_voxels));
    }
};

/* Begins a bitmap with no peaks. */
vxp_status open_bitmap(Engine &engine, int64_t voxels, PeakBitmap &bitmap);
/* Follows the last entry. */
vxp_status count_bitmap(Engine &engine, const PeakBitmap &bitmap);
/* Gives the job the peaks of a counted bitmap, in index order. */
vxp_status list_bitmap(Engine &engine, const Job &job, const PeakBitmap &bitmap);

/* Floods from the tied peaks in the flood's indices, and enters the peaks of their plateaus. */
vxp_status flood_into_bitmap(Engine &engine, const Job &job, const Flood &flood,
                             const PeakBitmap &bitmap);

/* A whole search, whose kernel enter(bitmap) launches. */
template <class Enter>
vxp_status list_by_bitmap(Engine &engine, const Job &job, Enter enter)
{
    VXP_TRY(engine.set(job.counters, 0, sizeof *job.counters));
    PeakBitmap bitmap;
    VXP_TRY(open_bitmap(engine, job.volume.items * vxp_voxel_count(job.volume.shape), bitmap));
    VXP_TRY(enter(bitmap));
    VXP_TRY(count_bitmap(engine, bitmap));
    return list_bitmap(engine, job, bitmap);
}

} // namespace vxp::gpu

#endif
