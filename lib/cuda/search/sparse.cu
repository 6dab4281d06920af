/* The sparse method, for a small window when few voxels are above the threshold.
 *
 * A block reads 64 KiB of the volume in 16-byte runs (sweep.cuh), and queues in shared memory the
 * hot runs, whose maximum is above the threshold. That is a plain read, with no tile and no halo,
 * and for most blocks it is all. A thread then takes each voxel of a hot run, and compares it with
 * its six nearest neighbours. The few candidates left are checked against their windows in global
 * memory, a row a thread. Other blocks keep the memory busy meanwhile.
 *
 * After a filter, its last pass has noted the strongest value of each segment, and only those are
 * read. A thread then reads a hot segment, and passes on the voxels that stand out along it.
 *
 * A block with too much to check raises Counters::crowded. Those that start later see it and return
 * at once, and the host then runs a dense method. */
#include "cuda/search/direct.cuh"
#include "cuda/span.cuh"
#include "cuda/sweep.cuh"

namespace vxp::gpu
{
namespace
{

/* Past these, the methods that look at every voxel alike are faster. */
constexpr int most_window_voxels = 512;
constexpr int most_hot_runs = Sweep::block_runs / 4;
constexpr int most_candidates = Sweep::threads;
constexpr int most_looks = 16384; /* at the voxels of a block's candidates' windows */

struct Candidate {
    int64_t item;
    vxp_int3 voxel;
    uint64_t key;
    int beaten;
};

using Candidates = Queue<Candidate, most_candidates>;

__host__ __device__ int64_t window_voxels(const Job &job)
{
    return vxp_voxel_count({2 * job.radius.z + 1, 2 * job.radius.y + 1, 2 * job.radius.x + 1});
}

/* The block's threads share out the rows of the windows, and then list the unbeaten. */
template <int Size>
__device__ void verify_candidates(const Job &job, Candidates &candidates)
{
    const unsigned height = unsigned(2 * job.radius.y + 1);
    const unsigned rows = unsigned(2 * job.radius.z + 1) * height;
    for (unsigned work = threadIdx.x; work < candidates.count * rows; work += Sweep::threads) {
        Candidate &own = candidates.entries[work / rows];
        const vxp_box window = vxp_window(own.voxel, job.radius, job.volume.shape);
        const vxp_int3 first = {window.first.z + work % rows / height,
                                window.first.y + work % rows % height, window.first.x};
        if (vxp_box_contains(window, first) &&
            row_beats<Size>(job, own.item, first, int(vxp_box_shape(window).x), own.voxel, own.key))
            atomicExch(&own.beaten, 1);
    }
    __syncthreads();
    const Candidate &own = candidates.entries[threadIdx.x];
    if (int(threadIdx.x) < candidates.count && own.beaten == 0)
        job.put<Size>(job.claim(1), own.item, own.voxel);
}

/* True in one thread of the block, if another block has given up. */
__device__ bool is_crowded(const Job &job)
{
    return threadIdx.x == 0 && *static_cast<volatile int *>(&job.counters->crowded) != 0;
}

template <int Size>
__device__ void verify_or_give_up(const Job &job, bool overflowed, Candidates &candidates)
{
    if (overflowed || candidates.overflowed() ||
        candidates.count * window_voxels(job) > most_looks) {
        if (threadIdx.x == 0)
            *static_cast<volatile int *>(&job.counters->crowded) = 1;
    } else if (candidates.count > 0) {
        verify_candidates<Size>(job, candidates);
    }
}

template <class Kind>
__global__ void __launch_bounds__(Sweep::threads, 4)
    search_stretch(const Job job, const Sweep sweep)
{
    using Stretch = Stretch<typename Kind::Bits>;
    constexpr int size = sizeof(typename Kind::Bits);
    __shared__ Queue<uint16_t, most_hot_runs> hot;
    __shared__ Candidates candidates;

    if (threadIdx.x == 0)
        hot.count = candidates.count = 0;
    if (__syncthreads_or(block_id() >= sweep.blocks || is_crowded(job)))
        return;

    const Stretch stretch(sweep, job.volume);
    const int64_t item = stretch.item();
    const auto threshold_key = typename Kind::Key(job.threshold_key(item));
    /* The weakest integer has the highest key of the opposite polarity. */
    const bool weakest_pass = job.volume.keys.weakest_pass;
    const auto all_ones = typename Kind::Key(vxp_low_bits(8 * size));
    vxp_key_rule polarity = job.volume.keys;
    polarity.flip ^= weakest_pass ? all_ones : 0;
    const auto warm = weakest_pass ? all_ones - 1 : threshold_key;
    stretch.for_each_run([&](int number, const auto &elements) {
        Highest<Kind> highest(polarity);
        highest.take(elements);
        if (highest.key() > warm)
            hot.push(uint16_t(number));
    });
    __syncthreads();

    const int hot_voxels = hot.overflowed() ? 0 : hot.count * Stretch::run_length;
    for (int hot_voxel = threadIdx.x; hot_voxel < hot_voxels; hot_voxel += Sweep::threads) {
        vxp_int3 at = stretch.start(hot.entries[hot_voxel / Stretch::run_length]);
        at.x += hot_voxel % Stretch::run_length;
        const uint64_t key =
            at.x < sweep.line_length ? vxp_voxel_key(&job.volume, size, item, at) : 0;
        if (key <= threshold_key || key > vxp_peak_ceiling(&job.volume.keys))
            continue;
        const vxp_int3 voxel = job.sites(vxp_index_of(job.volume.shape, at)).voxel;
        if (!loses_nearby<size>(job, item, voxel, key))
            candidates.push({item, voxel, key, 0});
    }
    __syncthreads();

    verify_or_give_up<size>(job, hot.overflowed(), candidates);
}

/* How the segments lie. A block takes its share whatever items they are in, as frames may be small.
 */
struct SegmentGrid {
    /* A block waits for memory seven times in turn, however few it has. */
    static constexpr int thread_segments = 16;
    static constexpr int block_segments = thread_segments * Sweep::threads;

    Unravel segments;
    int64_t count, blocks;
    bool compares_along; /* whether a stronger voxel in the line is sure to beat its neighbours */
};

/* With the type as a constant, which spares the rule its branches. */
__device__ uint32_t response_key(const Job &job, float value)
{
    vxp_key_rule rule = {};
    rule.flip = job.volume.keys.flip;
    rule.infinity = 0x7f800000;
    return vxp_key32(&rule, sizeof value, __float_as_uint(value));
}

/* A bit for each voxel of a segment that may be a peak. */
__device__ unsigned screen_segment(const Job &job, const SegmentGrid &grid, const float *first,
                                   int64_t at, uint32_t threshold_key)
{
    const Span line = Span::around(at, job.segments.length);
    uint32_t keys[VXP_SEGMENT_LENGTH + 2];
#pragma unroll
    for (int i = 0; i < VXP_SEGMENT_LENGTH + 2; i++)
        keys[i] = response_key(
            job, first[min(max(i - 1, line.first), line.end - 1) * job.segments.stride]);
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < VXP_SEGMENT_LENGTH; i++) {
        const bool is_beaten = grid.compares_along && max(keys[i], keys[i + 2]) > keys[i + 1];
        bits |= unsigned(keys[i + 1] > threshold_key && !is_beaten) << i;
    }
    return bits & unsigned(vxp_low_bits(min(line.end, VXP_SEGMENT_LENGTH)));
}

__global__ void __launch_bounds__(Sweep::threads, 4)
    search_segments(const Job job, const SegmentGrid grid)
{
    constexpr int size = sizeof(float);
    __shared__ Queue<uint16_t, SegmentGrid::block_segments> hot;
    __shared__ Queue<uint16_t, 2 * SegmentGrid::block_segments> screened; /* voxels of those */
    static_assert(SegmentGrid::block_segments * VXP_SEGMENT_LENGTH <= 1 << 16);
    __shared__ Candidates candidates;

    if (threadIdx.x == 0)
        hot.count = screened.count = candidates.count = 0;
    const int64_t block = grid.blocks - 1 - block_id();
    if (block < 0)
        return;
    const int64_t first = block * SegmentGrid::block_segments;
    const float *extremes = job.segments.extremes + first;
    const int count = int(vxp_min(grid.count - first, SegmentGrid::block_segments));
    unsigned own_hot = 0;
#pragma unroll
    for (int i = 0; i < SegmentGrid::thread_segments; i++) {
        const int number = i * Sweep::threads + threadIdx.x;
        const uint32_t key = response_key(job, extremes[min(number, count - 1)]);
        own_hot |= unsigned(number < count && key > uint32_t(job.lowest_threshold_key)) << i;
    }
    if (__syncthreads_or(is_crowded(job)))
        return;
    while (own_hot != 0)
        hot.push(uint16_t(take_highest_bit(own_hot) * Sweep::threads + threadIdx.x));
    __syncthreads();
    if (hot.count == 0)
        return;

    const auto *voxels = reinterpret_cast<const float *>(job.volume.voxels.data);
    const int64_t stride = job.segments.stride;
    const auto start_of = [&](vxp_site place) {
        const int64_t along = place.voxel.y * VXP_SEGMENT_LENGTH;
        return place.item * vxp_voxel_count(job.volume.shape) +
               (place.voxel.z * job.segments.length + along) * stride + place.voxel.x;
    };
    for (int i = threadIdx.x; i < hot.count; i += Sweep::threads) {
        const int number = hot.entries[i];
        const vxp_site place = grid.segments(first + number);
        const auto threshold_key = uint32_t(job.threshold_key(place.item));
        if (job.threshold_keys != nullptr && response_key(job, extremes[number]) <= threshold_key)
            continue;
        unsigned bits = screen_segment(job, grid, voxels + start_of(place),
                                       place.voxel.y * VXP_SEGMENT_LENGTH, threshold_key);
        while (bits != 0)
            screened.push(uint16_t(number * VXP_SEGMENT_LENGTH + take_highest_bit(bits)));
    }
    __syncthreads();

    for (int i = threadIdx.x; i < screened.count && !screened.overflowed(); i += Sweep::threads) {
        const int number = screened.entries[i];
        const int64_t start = start_of(grid.segments(first + number / VXP_SEGMENT_LENGTH));
        const auto [item, voxel] = job.sites(start + number % VXP_SEGMENT_LENGTH * stride);
        const uint64_t key = vxp_voxel_key(&job.volume, size, item, voxel);
        if (key != 0 && !loses_nearby<size>(job, item, voxel, key))
            candidates.push({item, voxel, key, 0});
    }
    __syncthreads();
    verify_or_give_up<size>(job, screened.overflowed(), candidates);
}

SegmentGrid grid_of_segments(const Job &job)
{
    const Segments &made = job.segments;
    const vxp_int3 shape = job.volume.shape;
    const vxp_int3 sides = {vxp_voxel_count(shape) / made.length / made.stride,
                            vxp_divide_up(made.length, VXP_SEGMENT_LENGTH), made.stride};
    const int64_t radius = made.stride == shape.x ? job.radius.y : job.radius.z;
    const int64_t count = job.volume.items * vxp_voxel_count(sides);
    return {Unravel(sides), count, vxp_divide_up(count, SegmentGrid::block_segments),
            radius > 0 && job.volume.mask.data == nullptr};
}

} // namespace

bool suits_sparse(const Job &job)
{
    const bool admits_all = job.volume.keys.infinity != 0 && job.threshold_keys == nullptr &&
                            job.lowest_threshold_key <= vxp_value_keys(&job.volume.keys).first;
    return !admits_all && window_voxels(job) <= most_window_voxels;
}

vxp_status search_sparse(Engine &engine, const Job &job)
{
    VXP_TRY(engine.set(job.counters, 0, sizeof *job.counters));
    if (job.segments.extremes != nullptr) {
        const SegmentGrid grid = grid_of_segments(job);
        search_segments<<<grid_for(grid.blocks), Sweep::threads, 0, engine.queue()>>>(job, grid);
        return engine.launched("searching a response's segments");
    }
    const Sweep sweep(job.volume);
    with_kind(job.volume.keys, [&](auto kind) {
        search_stretch<decltype(kind)>
            <<<grid_for(sweep.blocks), Sweep::threads, 0, engine.queue()>>>(job, sweep);
    });
    return engine.launched("searching sparse data");
}

} // namespace vxp::gpu
