/* The lowest and highest key of each item, in one plain read (sweep.cuh). Threads reduce in
 * registers, warps by shuffles and blocks in shared memory, which leaves two global atomics a
 * block. */
#include "cuda/kind.cuh"
#include "cuda/sweep.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

/* Both fields only rise, and zeroed they stand for an empty range. */
struct Extremes {
    unsigned long long lowest_inverted, highest;
};

/* Raises *shared to the highest `value` in the warp. */
__device__ void raise(unsigned long long *shared, unsigned long long value)
{
    value = highest_in_warp(value);
    if (lane_id() == 0)
        atomicMax(shared, value);
}

template <class Kind, bool Masked>
__device__ Extremes thread_extremes(const Stretch<typename Kind::Bits> &stretch,
                                    const vxp_volume &volume, vxp_key_range within)
{
    using Key = typename Kind::Key;
    constexpr int length = Stretch<typename Kind::Bits>::run_length;
    Key lowest = ~Key(0);
    Key highest = 0;
    stretch.for_each_run([&](int number, const auto &elements) {
        run<char, length> mask = {};
        if constexpr (Masked) {
            const vxp_int3 at = stretch.start(number);
            mask = load_run<length>(vxp_row(&volume.mask, stretch.item(), at.z, at.y) + at.x,
                                    stretch.length(at));
        }
#pragma unroll
        for (int i = 0; i < length; i++) {
            const Key key = Kind::plain_key(volume.keys, elements[i]);
            if (key >= Key(within.first) && key <= Key(within.last) && (!Masked || mask[i] != 0)) {
                lowest = min(lowest, key);
                highest = max(highest, key);
            }
        }
    });
    return lowest <= highest ? Extremes{~uint64_t(lowest), highest} : Extremes{};
}

template <class Kind>
__global__ void __launch_bounds__(Sweep::threads, 4)
    find_extremes(const vxp_volume volume, const Sweep sweep, vxp_key_range within, Extremes *items)
{
    __shared__ Extremes block;
    if (block_id() >= sweep.blocks)
        return;
    if (threadIdx.x == 0)
        block = {};
    __syncthreads();
    const Stretch<typename Kind::Bits> stretch(sweep, volume);
    const Extremes own = volume.mask.data != nullptr
                             ? thread_extremes<Kind, true>(stretch, volume, within)
                             : thread_extremes<Kind, false>(stretch, volume, within);
    raise(&block.lowest_inverted, own.lowest_inverted);
    raise(&block.highest, own.highest);
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicMax(&items[stretch.item()].lowest_inverted, block.lowest_inverted);
        atomicMax(&items[stretch.item()].highest, block.highest);
    }
}

} // namespace

vxp_status extremes(Engine &engine, const vxp_volume *volume, vxp_key_range within,
                    vxp_key_range *extremes)
{
    static_assert(sizeof(Extremes) == sizeof(vxp_key_range));
    const size_t size = volume->items * sizeof(Extremes);
    const Sweep sweep(*volume);
    Extremes *items = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, volume->items, &items));
    VXP_TRY(engine.set(items, 0, size));
    with_kind(volume->keys, [&](auto kind) {
        find_extremes<decltype(kind)>
            <<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(*volume, sweep, within,
                                                                            items);
    });
    VXP_TRY(engine.launched("finding the extreme values"));
    VXP_TRY(engine.download(items, size, extremes));
    for (int64_t item = 0; item < volume->items; item++)
        extremes[item].first = ~extremes[item].first;
    return VXP_OK;
}

} // namespace vxp::gpu
