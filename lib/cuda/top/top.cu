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
constexpr int runs = VXP_TOP_TILE / best_threads / run_length;
/* Few voxels pass a box of this reach, so a whole warp looks at the rest of a window. */
constexpr int reach_of_thread = 2;

struct Search {
    vxp_top_job job;
    vxp_top_layout layout;
    Unravel unravel;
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

    __device__ Key key_of(Element bits) const
    {
        vxp_key_rule rule = search.job.maps.inputs.response.keys;
        rule.weakest_pass = false; /* as a constant */
        return Key(vxp_sized_key(&rule, size, bits));
    }

    __device__ static uint32_t index_of(uint32_t tile, int number)
    {
        return tile + (number / run_length * best_threads + threadIdx.x) * run_length +
               number % run_length;
    }

    /* Past the item's end, it repeats the last voxel. */
    __device__ void load(uint32_t tile, Run (&loaded)[runs]) const
    {
        const uint32_t last = uint32_t(search.job.item_voxels - 1);
        const bool is_aligned = uintptr_t(item) % alignof(Run) == 0;
#pragma unroll
        for (int run = 0; run < runs; run++) {
            const uint32_t first = index_of(tile, run * run_length);
            if (is_aligned && first + (run_length - 1) <= last) {
                loaded[run] = *reinterpret_cast<const Run *>(item + first);
            } else {
#pragma unroll
                for (int i = 0; i < run_length; i++)
                    loaded[run].of[i] = item[min(first + i, last)];
            }
        }
    }

    /* A bit for each voxel of a run that reaches `least`, and that neither neighbour in its row
     * beats. On flat and smooth maps, that leaves few for a look at the window. */
    __device__ unsigned screen(uint32_t first, const Run &run, Key least) const
    {
        Key keys[1 + run_length + 1];
        unsigned passes = 0;
#pragma unroll
        for (int i = 0; i < run_length; i++) {
            keys[1 + i] = key_of(run.of[i]);
            passes |= unsigned(keys[1 + i] >= least) << i;
        }
        const uint32_t last = uint32_t(search.job.item_voxels - 1);
        if (passes == 0 || first > last)
            return 0;
        if (last - first < run_length)
            passes &= (2 << (last - first)) - 1;
        if (search.job.maps.window.box.x == 0)
            return passes;
        keys[0] = key_of(item[max(first, 1u) - 1]);
        keys[1 + run_length] = key_of(item[min(first + run_length, last)]);
        const int width = int(search.job.maps.inputs.response.shape.x);
        int64_t row = first;
        int x = int(search.unravel.x.take_remainder(row));
#pragma unroll
        for (int i = 0; i < run_length; i++) {
            const bool ends_row = x == width - 1;
            if ((x > 0 && keys[i] > keys[1 + i]) || (!ends_row && keys[2 + i] >= keys[1 + i]))
                passes &= ~(1u << i);
            x = ends_row ? 0 : x + 1;
        }
        return passes;
    }

    __device__ vxp_top_voxel voxel_at(uint32_t index) const
    {
        const vxp_int3 at = search.unravel(index).voxel;
        return {reinterpret_cast<const char *>(item + index), key_of(item[index]), int(at.z),
                int(at.y), int(at.x)};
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
    __device__ Rank rank_of(uint32_t tile, int number, Rank cutoff) const
    {
        const uint32_t index = index_of(tile, max(number, 0));
        const int longest = vxp_top_longest_radius(&search.job);
        const Rank rank = number >= 0 ? Rank(key_of(item[index])) << 32 | ~index : 0;
        bool stands = rank >= cutoff;
        if (stands && longest > 0) {
            const vxp_top_voxel voxel = voxel_at(index);
#pragma unroll 1
            for (int reach = 1; stands && reach <= min(reach_of_thread, longest); reach *= 2)
                stands = !vxp_is_beaten_within(&search.job, size, voxel, reach, {0, 1}, {0, 1});
        }
        if (longest > reach_of_thread)
            any_chosen_lane(stands, [&](int lane) {
                if (is_beaten_from_afar(__shfl_sync(all_lanes, index, lane)) && lane == lane_id())
                    stands = false;
                return false;
            });
        return stands ? rank : 0;
    }

    __device__ Key highest_key(const Run (&loaded)[runs]) const
    {
        Key highest = 0;
#pragma unroll
        for (int number = 0; number < runs * run_length; number++)
            highest = max(highest, key_of(loaded[number / run_length].of[number % run_length]));
        return highest;
    }

    /* Each tile is on its way from memory while the windows of the one before are looked at. The
     * first has no cutoff yet, so a first round offers only each thread's strongest voxel. */
    __device__ void offer_tiles(int turn, Best<Rank> &best) const
    {
        const int tiles = int(search.job.tiles), segments = int(search.layout.segments);
        if (turn >= tiles)
            return;
        const uint32_t span = uint32_t(tiles) * VXP_TOP_TILE;
        const uint32_t step = vxp_top_tile_start(&search.job, segments);
        uint32_t next = vxp_top_tile_start(&search.job, turn);
        Run loaded[runs];
        load(next, loaded);
        unsigned offered = 0;
#pragma unroll 1
        for (bool is_first = true; turn < tiles; is_first = false) {
            const uint32_t tile = next;
            Key least = Key(vxp_least_key_after(size, Key(best.cutoff() >> 32),
                                                ~uint32_t(best.cutoff()) < tile));
            if (is_first)
                least = max(least, highest_key(loaded));
            unsigned pending = 0;
#pragma unroll
            for (int run = 0; run < runs; run++)
                pending |= screen(index_of(tile, run * run_length), loaded[run], least)
                           << run * run_length;
            pending &= ~offered;
            offered = is_first ? pending : 0;
            if (!is_first) {
                turn += segments;
                next = tile + step < span ? tile + step : tile + step - span;
                if (turn < tiles)
                    load(next, loaded);
            }
            best.offer(pending, is_first,
                       [&](int number) { return rank_of(tile, number, best.cutoff()); });
        }
    }
};

template <class Rank>
__device__ void offer_lists(const Rank *ranks, int count, Best<Rank> &best)
{
    constexpr int at_once = 8;
#pragma unroll 1
    for (int first = 0; first < count; first += at_once * best_threads) {
        const auto place = [&](int number) { return first + number * best_threads + threadIdx.x; };
        unsigned pending = 0;
#pragma unroll
        for (int number = 0; number < at_once; number++)
            pending |= unsigned(place(number) < count && ranks[place(number)] >= best.cutoff())
                       << number;
        best.offer(pending, false,
                   [&](int number) { return number >= 0 ? ranks[place(number)] : 0; });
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
    Search search = {*job, vxp_top_layout_of(job),
                     Unravel(job->item_voxels > 0 ? maps.shape : vxp_int3_all(1)), false};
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
