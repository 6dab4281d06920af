/* The best k on a GPU; shared/top.h has the method. A block takes a segment, and where an item has
 * several, a second launch gives a block their lists. Nothing depends on what an earlier call left
 * in memory, or on the data, so a CUDA graph can replay the launches. */
#include "shared/top.h"

#include <type_traits>

#include "cuda/top/best.cuh"
#include "cuda/unravel.cuh"

namespace vxp::gpu
{
namespace
{

/* A thread loads runs of voxels, and its voxel number n is in its run n / run_length. */
constexpr int run_length = 4;
constexpr int runs = most_offered / run_length;
static_assert(most_offered * best_threads == VXP_TOP_TILE);
/* Few voxels pass a box of this reach, so a whole warp looks at the rest of a window. */
constexpr int reach_of_thread = 4;

struct Search {
    vxp_top_job job;
    vxp_top_layout layout;
    Unravel unravel;
    uint32_t tile_stride; /* from the start of a segment's tile to that of its next */
    bool merges;
};

template <class Element>
struct Segment {
    static constexpr int size = sizeof(Element);
    using Key = std::conditional_t<size == 8, uint64_t, uint32_t>;
    using Rank = std::conditional_t<size == 8, unsigned __int128, uint64_t>;
    struct alignas(size == 8 ? 16 : run_length * size) Run {
        Element of[run_length];
    };

    const Search &search;
    const Element *item;

    __device__ static Key key_of(vxp_key_rule rule, Element bits)
    {
        rule.weakest_pass = false; /* as a constant */
        return Key(vxp_sized_key(&rule, size, bits));
    }

    __device__ static uint32_t index_of(uint32_t tile, unsigned number)
    {
        return tile + (number / run_length * best_threads + threadIdx.x) * run_length +
               number % run_length;
    }

    /* Past the item's end, it reads the last voxels again. No branch lies between the loads, so all
     * are under way before the first is used. */
    __device__ void load(uint32_t tile, Key (&keys)[most_offered]) const
    {
        const uint32_t end = uint32_t(search.job.item_voxels);
        Run loaded[runs];
        if (uintptr_t(item) % alignof(Run) == 0 && end % run_length == 0) {
#pragma unroll
            for (int run = 0; run < runs; run++)
                loaded[run] = *reinterpret_cast<const Run *>(
                    item + min(index_of(tile, run * run_length), end - run_length));
        } else {
#pragma unroll
            for (int number = 0; number < most_offered; number++)
                loaded[number / run_length].of[number % run_length] =
                    item[min(index_of(tile, number), end - 1)];
        }
        const auto convert = [&](vxp_key_rule rule) {
#pragma unroll
            for (int number = 0; number < most_offered; number++)
                keys[number] = key_of(rule, loaded[number / run_length].of[number % run_length]);
        };
        /* Each branch has constants that save instructions. Floats are flipped only for minima. */
        const vxp_key_rule &rule = search.job.maps.inputs.response.keys;
        if (rule.infinity == 0)
            convert({size, false, rule.flip, 0});
        else
            convert({size, false, 0, rule.infinity});
    }

    /* A bit for each of the thread's voxels that the item has. */
    __device__ unsigned present(uint32_t tile) const
    {
        const uint32_t end = uint32_t(search.job.item_voxels);
        if (end - tile >= VXP_TOP_TILE)
            return (1 << most_offered) - 1;
        unsigned bits = 0;
#pragma unroll
        for (int first = 0; first < most_offered; first += run_length) {
            const uint32_t count = min(end - min(index_of(tile, first), end), run_length);
            bits |= ((1 << count) - 1) << first;
        }
        return bits;
    }

    /* A bit for each voxel of a run that reaches `least`. Where several do, as on flat and smooth
     * maps, those that a neighbour in their row beats are left out. */
    __device__ unsigned screen(uint32_t first, const Key *keys, Key least) const
    {
        unsigned passes = 0;
#pragma unroll
        for (int i = 0; i < run_length; i++)
            passes |= unsigned(keys[i] >= least) << i;
        const int width = int(search.job.maps.inputs.response.shape.x);
        if (!__any_sync(all_lanes, __popc(passes) > 1) || search.job.maps.window.box.x == 0 ||
            width < run_length)
            return passes;
        /* In these two, bit i is for the step from voxel i - 1 to voxel i. */
        unsigned falls = unsigned(__shfl_up_sync(all_lanes, keys[run_length - 1], 1) > keys[0]);
#pragma unroll
        for (int i = 1; i < run_length; i++)
            falls |= unsigned(keys[i - 1] > keys[i]) << i;
        falls |= __shfl_down_sync(all_lanes, falls, 1) << run_length;
        int64_t row = first;
        const int x = int(search.unravel.x.take_remainder(row));
        const unsigned unknown = unsigned(x == 0 || lane_id() == 0) |
                                 1u << min(width - x, run_length + 1) |
                                 unsigned(lane_id() == warp_size - 1) << run_length;
        return passes & (~falls | unknown) & (falls | unknown) >> 1;
    }

    __device__ vxp_top_voxel voxel_at(uint32_t index) const
    {
        const vxp_int3 at = search.unravel(index).voxel;
        return {reinterpret_cast<const char *>(item + index),
                key_of(search.job.maps.inputs.response.keys, item[index]), int(at.z), int(at.y),
                int(at.x)};
    }

    /* The whole warp calls this, with one index. */
    __device__ bool is_beaten_from_afar(uint32_t index) const
    {
        constexpr int columns = 8;
        const vxp_top_voxel voxel = voxel_at(index);
        const int longest = vxp_top_longest_radius(&search.job);
#pragma unroll 1
        for (int reach = 2 * reach_of_thread; reach / 2 < longest; reach *= 2)
            if (__any_sync(all_lanes,
                           vxp_is_beaten_within(&search.job, size, voxel, reach,
                                                {lane_id() / columns, warp_size / columns},
                                                {lane_id() % columns, columns})))
                return true;
        return false;
    }

    /* For Best::offer(): 0 unless the voxel is a peak that reaches the cutoff. */
    __device__ Rank rank_of(uint32_t index, bool is_given, Rank cutoff) const
    {
        const int longest = vxp_top_longest_radius(&search.job);
        const vxp_top_voxel voxel = voxel_at(index);
        const Rank rank = Rank(voxel.key) << 32 | ~index;
        bool stands = is_given && rank >= cutoff;
        const int rounds = min(longest, 2);
#pragma unroll 1
        for (int round = 0; stands && round < rounds; round++)
            stands = !vxp_is_beaten_within(&search.job, size, voxel,
                                           round == 0 ? 1 : reach_of_thread, {0, 1}, {0, 1});
        if (longest > reach_of_thread)
            any_chosen_lane(stands, [&](int lane) {
                if (is_beaten_from_afar(__shfl_sync(all_lanes, index, lane)) && lane == lane_id())
                    stands = false;
                return false;
            });
        return stands ? rank : 0;
    }

    /* The first tile has no cutoff yet, so a first round offers only each thread's strongest voxel.
     */
    __device__ void offer_tiles(int turn, Best<Rank> &best) const
    {
        const int tiles = int(search.job.tiles), segments = int(search.layout.segments);
        if (turn >= tiles)
            return;
        const uint32_t span = uint32_t(tiles) * VXP_TOP_TILE;
        uint32_t tile = turn == 0 ? 0 : vxp_top_tile_start(&search.job, turn);
        unsigned offered = 0;
#pragma unroll 1
        for (int round = 0; turn < tiles; round++) {
            Key keys[most_offered];
            load(tile, keys);
            const unsigned left = present(tile) & ~offered;
            Key least = Key(vxp_least_key_after(size, Key(best.cutoff() >> 32),
                                                ~uint32_t(best.cutoff()) < tile));
            if (round == 0) {
#pragma unroll
                for (int number = 0; number < most_offered; number++)
                    least = (left >> number & 1) != 0 ? max(least, keys[number]) : least;
            }
            unsigned numbers = 0;
#pragma unroll
            for (int first = 0; first < most_offered; first += run_length)
                numbers |= screen(index_of(tile, first), keys + first, least) << first;
            best.offer(
                numbers & left, round == 0 || turn + segments >= tiles,
                [&](unsigned number) { return index_of(tile, number); },
                [&](uint32_t index, bool is_given) {
                    return rank_of(index, is_given, best.cutoff());
                });
            offered = round == 0 ? numbers : 0;
            if (round > 0) {
                turn += segments;
                tile += search.tile_stride;
                tile -= tile >= span ? span : 0;
            }
        }
    }
};

template <class Rank>
__device__ void offer_lists(const Rank *ranks, int count, Best<Rank> &best)
{
#pragma unroll 1
    for (int first = 0; first < count; first += VXP_TOP_TILE) {
        const auto place = [&](int number) {
            return first + number * best_threads + int(threadIdx.x);
        };
        unsigned numbers = 0;
#pragma unroll
        for (int number = 0; number < most_offered; number++)
            numbers |= unsigned(ranks[min(place(number), count - 1)] >= best.cutoff() &&
                                place(number) < count)
                       << number;
        best.offer(numbers, first + VXP_TOP_TILE >= count, place,
                   [&](uint32_t at, bool is_given) { return is_given ? ranks[at] : 0; });
    }
}

template <class Element>
__global__ __launch_bounds__(best_threads, 4) void keep_best(const Search search)
{
    using Rank = typename Segment<Element>::Rank;
    __shared__ typename Best<Rank>::Shared shared;
    __shared__ Rank at_hand[VXP_TOP_SHARED_BYTES / sizeof(Rank)];

    const vxp_top_job &job = search.job;
    const vxp_top_layout &layout = search.layout;
    const int k = int(job.k);
    const int64_t block = block_id();
    /* Items are split only while all blocks together are few. */
    const bool lists_its_own = layout.segments > 1 && !search.merges;
    const int64_t item = lists_its_own ? int(block) / int(layout.segments) : block;
    if (item >= job.items)
        return;
    Rank *lists = static_cast<Rank *>(job.workspace);
    Rank *ranks = layout.held_bytes == 0
                      ? at_hand
                      : lists + layout.listed_bytes / sizeof(Rank) + block * layout.capacity;
    Best<Rank> best(shared, ranks, int(layout.capacity), k, 8 * sizeof(Element) + 32,
                    Rank(job.least_key) << 32 | 1);
    if (search.merges) {
        offer_lists(lists + item * layout.segments * k, int(layout.segments) * k, best);
    } else {
        const Segment<Element> segment = {
            search, reinterpret_cast<const Element *>(vxp_top_item(&job, sizeof(Element), item))};
        segment.offer_tiles(int(block - item * layout.segments), best);
    }
    best.finish();
    if (lists_its_own) {
#pragma unroll 1
        for (int place = threadIdx.x; place < k; place += best_threads)
            lists[block * k + place] = best[place];
        return;
    }
    best.sort();
#pragma unroll 1
    for (int place = threadIdx.x; place < k; place += best_threads)
        vxp_write_top_place(&job, item, place,
                            best[place] != 0 ? int64_t(~uint32_t(best[place])) : -1);
}

} // namespace

vxp_status top_peaks(Engine &engine, const vxp_top_job *job)
{
    const vxp_volume &maps = job->maps.inputs.response;
    Search search = {*job, vxp_top_layout_of(job), Unravel(), 0, false};
    if (job->tiles > 0) {
        search.unravel = Unravel(maps.shape);
        search.tile_stride = vxp_top_tile_start(job, search.layout.segments);
    }
    const int64_t bytes = search.layout.listed_bytes + search.layout.held_bytes;
    if (job->workspace == nullptr && bytes > 0) {
        char *scratch = nullptr;
        VXP_TRY(engine.reserve(Scratch::Work, bytes, &scratch));
        search.job.workspace = scratch;
    }
    const auto kernel = maps.keys.size == 1   ? keep_best<uint8_t>
                        : maps.keys.size == 2 ? keep_best<uint16_t>
                        : maps.keys.size == 4 ? keep_best<uint32_t>
                                              : keep_best<uint64_t>;
    kernel<<<grid_for(job->items * search.layout.segments), best_threads, 0, engine.queue()>>>(
        search);
    if (search.layout.segments > 1) {
        search.merges = true;
        kernel<<<grid_for(job->items), best_threads, 0, engine.queue()>>>(search);
    }
    return engine.launched("finding the best peaks");
}

} // namespace vxp::gpu
