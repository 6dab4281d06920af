/* A cutoff that spares listing and sorting weak peaks, where only each item's `top` is wanted.
 *
 * If some `top` peaks all reach a key, then so do the strongest `top`. So any sample of true peaks
 * gives a cutoff that is safe, and the sample bears only on speed. A warp reads a patch, and its
 * highest voxel counts if that is a peak. An item has over twice `top` patches, scattered over at
 * most a quarter of it, and the cutoff is the key that ranks `top` among theirs. The search then
 * only counts the peaks under it. */
#include "cuda/search/direct.cuh"
#include "cuda/warp.cuh"
#include "shared/cells.h"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;
constexpr int64_t most_top = 1024;
constexpr int least_bucket_bits = 6;
constexpr int least_lane_voxels = 4;
constexpr int most_lane_voxels = 32;
/* A smaller sample leaves more peaks to sort than it saves in reading. */
constexpr int64_t voxels_per_sampled = 4;

/* A patch is a warp wide, and its lanes walk down it. In a low plane they walk along x instead. */
struct Patches {
    vxp_cell_grid grid;
    Unravel corners;
    bool down;
    int bucket_bits; /* an item has a patch for each bucket */
    int64_t apart;   /* in the grid */
};

template <class Kind>
__global__ void __launch_bounds__(threads)
    sample_patches(const Job job, const Patches patches, uint64_t *buckets)
{
    using Key = typename Kind::Key;
    constexpr int size = sizeof(typename Kind::Bits);
    const int64_t bucket = global_id() / warp_size;
    const int64_t item = bucket >> patches.bucket_bits;
    if (item >= job.volume.items)
        return;
    /* Scattered, since even steps through a round shape would all end in one corner of a plane. */
    const unsigned scatter = unsigned(bucket) * 0x9e3779b9U;
    const int64_t number = (bucket & vxp_low_bits(patches.bucket_bits)) * patches.apart +
                           int64_t(__umul64hi(uint64_t(scatter) << 32, patches.apart));
    const vxp_box box =
        vxp_cell_box(&patches.grid, job.volume.shape, patches.corners(number).voxel);
    const vxp_int3 first = {box.first.z, box.first.y, vxp_min(box.first.x + lane_id(), box.last.x)};
    const int steps =
        int(patches.down ? box.last.y - first.y : (box.last.x - first.x) / warp_size) + 1;
    const int64_t stride = patches.down ? job.volume.voxels.y_stride : warp_size * size;
    const char *voxels = vxp_row(&job.volume.voxels, item, first.z, first.y) + first.x * size;
    Key best = 0;
    int best_step = 0;
#pragma unroll 8
    for (int step = 0; step < steps; step++) {
        const Key key = Kind::search_key(
            job.volume.keys,
            *reinterpret_cast<const typename Kind::Bits *>(voxels + step * stride));
        best_step = key >= best ? step : best_step;
        best = max(best, key);
    }
    const Key highest = highest_in_warp(best);
    const vxp_int3 voxel =
        from_lane(patches.down ? vxp_int3{first.z, first.y + best_step, first.x}
                               : vxp_int3{first.z, first.y, first.x + best_step * warp_size},
                  31 - __clz(__ballot_sync(all_lanes, best == highest)));
    const bool is_peak =
        highest > job.threshold_key(item) && !vxp_is_masked_out(&job.volume, item, voxel) &&
        !box_beats<size, 9>(job, item, vxp_window(voxel, job.radius, job.volume.shape), voxel,
                            highest);
    if (lane_id() == 0)
        buckets[bucket] = is_peak ? highest : 0;
}

} // namespace

vxp_status find_top_cutoffs(Engine &engine, const Job &job, const uint64_t **cutoffs)
{
    *cutoffs = nullptr;
    if (job.top < 1 || job.top > most_top)
        return VXP_OK;
    const vxp_int3 shape = job.volume.shape;
    Patches patches;
    patches.bucket_bits = int(vxp_max(vxp_bit_width(2 * job.top), least_bucket_bits));
    const int64_t steps =
        vxp_min((vxp_voxel_count(shape) >> patches.bucket_bits) / voxels_per_sampled / warp_size,
                most_lane_voxels);
    if (steps < least_lane_voxels)
        return VXP_OK;
    patches.down = shape.y >= steps;
    patches.grid = vxp_cell_grid_of(shape, patches.down ? vxp_int3{1, steps, warp_size}
                                                        : vxp_int3{1, 1, steps * warp_size});
    patches.corners = Unravel(patches.grid.count);
    patches.apart = vxp_voxel_count(patches.grid.count) >> patches.bucket_bits;

    const int64_t count = job.volume.items << patches.bucket_bits;
    uint64_t *buckets = nullptr;
    VXP_TRY(engine.reserve(Scratch::Cutoffs, count + job.volume.items, &buckets));
    with_kind(job.volume.keys, [&](auto kind) {
        sample_patches<decltype(kind)>
            <<<grid_of_threads(count * warp_size, threads), threads, 0, engine.queue()>>>(
                job, patches, buckets);
    });
    *cutoffs = buckets + count;
    return rank_buckets(engine, {job.volume, {}, job.top, patches.bucket_bits}, buckets,
                        buckets + count);
}

} // namespace vxp::gpu
