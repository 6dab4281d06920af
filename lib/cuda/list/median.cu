/* The median and MAD of each item's sample, by radix selection.
 *
 * A block has an item, and reads its sample from the volume again for each digit of the keys. A
 * histogram of that digit tells which bin holds the two middle ranks. It ends early where the lower
 * digits are all 0, as with whole numbers, or where the ranks part: they are then the highest key
 * under a boundary and the lowest above it. */
#include <type_traits>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "cuda/engine.cuh"
#include "cuda/unravel.cuh"

namespace vxp::gpu
{
namespace
{

/* Up to this many choices, clearing and adding up a large histogram would outlast filling it. */
constexpr int64_t most_for_a_warp = 4096;

template <class Key>
struct Middle {
    Key low, high;
    int64_t count;
};

/* `Type` is the volume's, or -1 for any. All threads call each function, and get its result. */
template <int Type, int Threads>
class Selector
{
public:
    __device__ Selector(const vxp_selection &job, const Unravel &sites, bool is_plain, int64_t item)
        : job_(job), sites_(sites), is_plain_(is_plain), item_(item)
    {
    }

    __device__ vxp_median_mad median_mad() const
    {
        using Key = std::conditional_t<(Type >= 0), uint32_t, uint64_t>;
        const vxp_key_rule rule = keys();
        const Middle<Key> values = middle<Key>(8 * rule.size, [&](uint64_t bits) {
            return Key(vxp_sized_key(&rule, rule.size, bits));
        });
        vxp_median_mad found = {values.count, 0, 0, 0, 0, 0};
        if (found.count == 0)
            return found;
        const auto value = [&](uint64_t bits) { return vxp_sampled_value(type(), bits); };
        const double median = vxp_midway(value(vxp_key_element(&rule, values.low)),
                                         value(vxp_key_element(&rule, values.high)));
        found.median = job_.minima ? -median : median;
        const Middle<uint64_t> deviations = middle<uint64_t>(
            63, [&](uint64_t bits) { return vxp_double_to_bits(fabs(value(bits) - median)); });
        found.median_deviation =
            vxp_midway(vxp_double_from_bits(deviations.low), vxp_double_from_bits(deviations.high));
        if (!vxp_needs_mean_deviation(&found)) {
            const double from = vxp_tied_from(found.median_deviation);
            const double until = vxp_tied_until(found.median_deviation);
            int under = 0;
            int under_or_tied = 0;
            for_each([&](uint64_t bits) {
                const double deviation = fabs(value(bits) - median);
                under += deviation < from;
                under_or_tied += deviation < until;
            });
            const auto add = [](int a, int b) { return a + b; };
            found.under = join(under, add);
            found.under_or_tied = join(under_or_tied, add);
            return found;
        }
        double total = 0;
        int finest = INT32_MAX;
        for_each([&](uint64_t bits) {
            const double deviation = fabs(value(bits) - median);
            total += deviation;
            finest = min(finest, vxp_last_place(deviation));
        });
        total = join(total, [](double a, double b) { return a + b; });
        finest = join(finest, [](int a, int b) { return min(a, b); });
        found.mean_deviation = vxp_mean_if_exact(total, finest, found.count);
        return found;
    }

private:
    static constexpr int digit_bits = Threads == warp_size ? 8 : 11;
    static constexpr int thread_bins = (1 << digit_bits) / Threads;

    struct Bin {
        int number;
        unsigned under, count;
    };

    __device__ vxp_type type() const { return Type >= 0 ? vxp_type(Type) : job_.type; }
    __device__ vxp_key_rule keys() const { return vxp_key_rule_of(type(), false); }

    template <class T, class Join>
    static __device__ T join(T value, Join function)
    {
        using Reduce = cub::BlockReduce<T, Threads>;
        __shared__ typename Reduce::TempStorage storage;
        __shared__ T result;
        __syncthreads();
        value = Reduce(storage).Reduce(value, function);
        if (threadIdx.x == 0)
            result = value;
        __syncthreads();
        return result;
    }

    /* Calls visit(bits) for this thread's share of the sample. */
    template <class Visit>
    __device__ void for_each(Visit visit) const
    {
        constexpr int batch = 8; /* loads in flight */
        const vxp_key_rule rule = keys();
        const vxp_volume &volume = job_.volume;
        const int64_t step = vxp_step_of_item(&job_, item_);
        const int64_t voxels = vxp_voxel_count(volume.shape);
        const int64_t apart = step * Threads;
        const char *start = vxp_row(&volume.voxels, item_, 0, 0);
        int64_t index = step * threadIdx.x;
        for (; is_plain_ && index + (batch - 1) * apart < voxels; index += batch * apart) {
            uint64_t bits[batch];
#pragma unroll
            for (int i = 0; i < batch; i++)
                bits[i] = vxp_load_bits(start + (index + i * apart) * rule.size, rule.size);
#pragma unroll
            for (int i = 0; i < batch; i++)
                if (vxp_is_finite(&rule, bits[i]))
                    visit(bits[i]);
        }
#pragma unroll 2
        for (; index < voxels; index += apart) {
            const vxp_int3 at = sites_(index).voxel;
            const uint64_t bits = vxp_voxel_bits(&volume, rule.size, item_, at);
            if (!vxp_is_masked_out(&volume, item_, at) && vxp_is_finite(&rule, bits))
                visit(bits);
        }
    }

    /* The two middle ones of the keys, which have `width` bits. */
    template <class Key, class KeyOf>
    __device__ Middle<Key> middle(int width, KeyOf key_of) const
    {
        using Scan = cub::BlockScan<unsigned, Threads>;
        __shared__ typename Scan::TempStorage storage;
        __shared__ unsigned histogram[Threads * thread_bins];
        __shared__ Bin bins[2];
        unsigned *own = &histogram[threadIdx.x * thread_bins];
        Key first = 0; /* of the keys that are left, which share their high bits */
        unsigned count = 0;
        unsigned passed = 0; /* keys under those */
        for (;;) {
            const int shift = max(width - digit_bits, 0);
            const auto span = Key(vxp_low_bits(width));
#pragma unroll
            for (int i = 0; i < thread_bins; i++)
                own[i] = 0;
            __syncthreads();
            Key seen = 0;
            for_each([&](uint64_t bits) {
                const Key offset = key_of(bits) - first;
                if (offset <= span) {
                    atomicAdd(&histogram[unsigned(offset >> shift)], 1U);
                    seen |= offset;
                }
            });
            const bool is_last = !__syncthreads_or((seen & ((Key(1) << shift) - 1)) != 0);
            unsigned under = 0;
            unsigned total = 0;
#pragma unroll
            for (int i = 0; i < thread_bins; i++)
                under += own[i];
            Scan(storage).ExclusiveSum(under, under, total);
            count = count > 0 ? count : total;
            if (count == 0)
                return {0, 0, 0};
#pragma unroll
            for (int i = 0; i < thread_bins; under += own[i], i++)
                for (int which = 0; which < 2; which++)
                    if ((count - 1 + which) / 2 - passed - under < own[i])
                        bins[which] = {int(threadIdx.x) * thread_bins + i, under, own[i]};
            __syncthreads();
            const Bin low = bins[0];
            const Key high = first + (Key(bins[1].number) << shift);
            first += Key(low.number) << shift;
            if (is_last)
                return {first, high, count};
            if (high != first || low.count == 1)
                return on_either_side(first + ((Key(1) << shift) - 1), count, key_of);
            passed += low.under;
            width = shift;
        }
    }

    template <class Key, class KeyOf>
    __device__ Middle<Key> on_either_side(Key last_low, unsigned count, KeyOf key_of) const
    {
        Key low = 0;
        Key high = ~Key(0);
        for_each([&](uint64_t bits) {
            const Key key = key_of(bits);
            low = key <= last_low && key > low ? key : low;
            high = key > last_low && key < high ? key : high;
        });
        low = join(low, [](Key a, Key b) { return a > b ? a : b; });
        high = join(high, [](Key a, Key b) { return a < b ? a : b; });
        return {low, count % 2 == 0 ? high : low, count};
    }

    const vxp_selection &job_;
    const Unravel &sites_;
    const bool is_plain_;
    const int64_t item_;
};

/* A plain volume has no mask, and no gaps within an item. */
template <int Type, int Threads>
__global__ void __launch_bounds__(Threads)
    select_in_items(const vxp_selection job, const Unravel sites, bool is_plain,
                    vxp_median_mad *median_mads)
{
    const int64_t item = block_id();
    if (item >= job.volume.items)
        return;
    const vxp_median_mad found = Selector<Type, Threads>(job, sites, is_plain, item).median_mad();
    if (threadIdx.x == 0)
        median_mads[item] = found;
}

template <int Threads>
void launch(Engine &engine, const vxp_selection &job, vxp_median_mad *median_mads)
{
    const vxp_volume &volume = job.volume;
    const vxp_int3 shape = volume.shape;
    const bool is_plain = volume.mask.data == nullptr &&
                          vxp_items_are_packed(&volume.voxels, shape, volume.keys.size);
    const auto kernel = job.type == VXP_U8    ? select_in_items<VXP_U8, Threads>
                        : job.type == VXP_U16 ? select_in_items<VXP_U16, Threads>
                        : job.type == VXP_F32 ? select_in_items<VXP_F32, Threads>
                                              : select_in_items<-1, Threads>;
    kernel<<<grid_for(volume.items), Threads, 0, engine.queue()>>>(job, Unravel(shape), is_plain,
                                                                   median_mads);
}

} // namespace

vxp_status select_median_mad(Engine &engine, const vxp_selection *job, vxp_median_mad *median_mads)
{
    const int64_t items = job->volume.items;
    vxp_median_mad *results = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, items, &results));
    if (vxp_voxel_count(job->volume.shape) <= most_for_a_warp)
        launch<warp_size>(engine, *job, results);
    else
        launch<512>(engine, *job, results);
    VXP_TRY(engine.launched("estimating the noise"));
    return engine.download(results, items * sizeof *results, median_mads);
}

} // namespace vxp::gpu
