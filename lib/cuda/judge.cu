/* The second half of the cell method. A thread checks its cell's best voxel against the adjacent
 * cells, which settles most. Those that are left are queued, and get a warp each. */
#include "cuda/plateau.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int most_blocks_for_open = 1024;
constexpr int most_rows_alone = 9; /* of an open cell, that one thread looks through */

/* One axis around a cell's best voxel, counted from the cell's first so that 32 bits will do. */
struct Axis {
    int side;
    int best;
    int first, last; /* of the window, cut to the volume and to one voxel past the adjacent cells */

    __device__ Axis(int64_t cell, int64_t cell_side, int64_t offset, int64_t radius, int64_t length)
        : side(int(cell_side)), best(int(offset))
    {
        const int64_t start = cell * cell_side;
        const int reach = int(vxp_min(radius, 2 * most_cell_rows));
        first = max(best - reach, -int(vxp_min(start, side + 1)));
        last = min(best + reach, int(vxp_min(length - 1 - start, 2 * side)));
    }

    __device__ bool touches(int step) const
    {
        return step == 0 || (step < 0 ? first < 0 : last >= side);
    }
    __device__ bool goes_further() const { return first < -side || last >= 2 * side; }
    /* The part of the window in the cell that lies `step` away. */
    __device__ int first_in(int step) const { return max(first, step * side); }
    __device__ int last_in(int step) const { return min(last, step * side + side - 1); }
};

/* What one thread can tell of a cell's best voxel. */
template <class T>
class Hearing
{
public:
    __device__ Hearing(const Job &job, const Cells<T> &cells, int64_t slot, int64_t item,
                       vxp_int3 at, vxp_int3 offset)
        : job_(job), cells_(cells), slot_(slot), item_(item), key_(cells.best[slot]),
          corner_(vxp_cell_box(&cells.grid, job.volume.shape, at).first),
          z_(at.z, cells.grid.cell.z, offset.z, job.radius.z, job.volume.shape.z),
          y_(at.y, cells.grid.cell.y, offset.y, job.radius.y, job.volume.shape.y),
          x_(at.x, cells.grid.cell.x, offset.x, job.radius.x, job.volume.shape.x)
    {
    }

    __device__ vxp_int3 voxel() const { return in_volume(z_.best, y_.best, x_.best); }

    __device__ vxp_verdict verdict() const
    {
        bool open = z_.goes_further() || y_.goes_further() || x_.goes_further();
        unsigned unsure = 0;
        for (unsigned left = rivals(); left != 0;) {
            const int rival = take_last(left);
            const vxp_verdict verdict = hear_summary(step_to(rival));
            if (verdict == VXP_VERDICT_BEATEN)
                return verdict;
            unsure |= unsigned(verdict == VXP_VERDICT_OPEN) << rival;
        }
        while (unsure != 0) {
            const vxp_verdict verdict = hear_voxels(step_to(take_last(unsure)));
            if (verdict == VXP_VERDICT_BEATEN)
                return verdict;
            open |= verdict == VXP_VERDICT_OPEN;
        }
        return open ? VXP_VERDICT_OPEN : VXP_VERDICT_CLEAR;
    }

private:
    struct Step {
        int z, y, x;
    };

    /* The adjacent cells are numbered in C order, and a set of them is a bit for each. */
    static __device__ Step step_to(unsigned number)
    {
        return {int(number / 9) - 1, int(number / 3 % 3) - 1, int(number % 3) - 1};
    }

    /* Later cells come first: on a plateau or a rising ramp they end it at once. */
    static __device__ int take_last(unsigned &cells)
    {
        const int number = 31 - __clz(cells);
        cells ^= 1U << number;
        return number;
    }

    __device__ int64_t slot_at(Step step) const
    {
        return slot_ + vxp_index_of(cells_.grid.count, {step.z, step.y, step.x});
    }

    __device__ vxp_int3 in_volume(int z, int y, int x) const
    {
        return {corner_.z + z, corner_.y + y, corner_.x + x};
    }

    /* Those that the window touches and that have a key as high. */
    __device__ unsigned rivals() const
    {
        unsigned rivals = 0;
#pragma unroll
        for (int number = 0; number < 27; number++) {
            const Step step = step_to(number);
            const bool touched = (step.z != 0 || step.y != 0 || step.x != 0) & z_.touches(step.z) &
                                 y_.touches(step.y) & x_.touches(step.x);
            rivals |= unsigned((touched ? cells_.best[slot_at(step)] : T(0)) >= key_) << number;
        }
        return rivals;
    }

    __device__ vxp_verdict hear_summary(Step step) const
    {
        const int64_t slot = slot_at(step);
        const vxp_int3 offset = offset_of(cells_.place[slot]);
        const vxp_cell own = {key_, 0, {z_.best, y_.best, x_.best}};
        const vxp_cell other = {cells_.best[slot],
                                cells_.second[slot],
                                {step.z * z_.side + int(offset.z), step.y * y_.side + int(offset.y),
                                 step.x * x_.side + int(offset.x)}};
        return vxp_cell_verdict(&own, {{z_.first, y_.first, x_.first}, {z_.last, y_.last, x_.last}},
                                job_.ties, &other);
    }

    __device__ vxp_verdict hear_voxels(Step step) const
    {
        const int x = x_.first_in(step.x);
        const int width = x_.last_in(step.x) - x + 1;
        int y = y_.first_in(step.y);
        int rows = 0;
        for (int z = z_.first_in(step.z); z <= z_.last_in(step.z); rows++) {
            if (rows == most_rows_alone)
                return VXP_VERDICT_OPEN;
            if (job_.row_beats<sizeof(T)>(item_, in_volume(z, y, x), width, voxel(), key_))
                return VXP_VERDICT_BEATEN;
            const bool wraps = y == y_.last_in(step.y);
            y = wraps ? y_.first_in(step.y) : y + 1;
            z += wraps;
        }
        return VXP_VERDICT_CLEAR;
    }

    const Job &job_;
    const Cells<T> &cells_;
    const int64_t slot_, item_;
    const T key_;
    const vxp_int3 corner_;
    const Axis z_, y_, x_;
};

/* A warp's last word on the best voxel of one cell. */
template <class T>
__device__ bool is_beaten(const Job &job, const Cells<T> &cells, int64_t item, vxp_int3 own_at)
{
    const int64_t own_slot = cells.slot(item, own_at);
    const vxp_cell own = cells.read(own_slot, own_at);
    const vxp_box window = vxp_window(own.voxel, job.radius, job.volume.shape);
    return any_round_of(cells.touched_by(window), [&](vxp_int3 at, bool inside) {
        const int64_t slot = cells.slot(item, at);
        vxp_verdict verdict = VXP_VERDICT_CLEAR;
        if (inside && slot != own_slot && cells.best[slot] >= own.best) {
            const vxp_cell other = cells.read(slot, at);
            verdict = vxp_cell_verdict(&own, window, job.ties, &other);
        }
        return __any_sync(all_lanes, verdict == VXP_VERDICT_BEATEN) ||
               any_chosen_lane(verdict == VXP_VERDICT_OPEN, [&](int lane) {
                   const vxp_box box =
                       vxp_cell_box(&cells.grid, job.volume.shape, from_lane(at, lane));
                   return job.box_beats<sizeof(T)>(item, vxp_box_intersect(box, window), own.voxel,
                                                   own.best);
               });
    });
}

template <class T>
__global__ void __launch_bounds__(threads, 8) judge_each_cell(const Job job, const Cells<T> cells)
{
    const int64_t slot = global_id();
    if (slot >= cells.count)
        return;
    const int64_t item = cells.item_of(slot, job.volume.items);
    const T best = cells.best[slot];
    if (best <= job.bar(item) || best > vxp_peak_ceiling(&job.volume.keys))
        return;
    const Hearing<T> hearing(job, cells, slot, item, cells.coordinates(slot, item),
                             offset_of(cells.place[slot]));
    /* A tie within the cell rules out its peak, or makes it a plateau. */
    const vxp_verdict verdict = cells.second[slot] != best || job.ties == VXP_TIES_LAST
                                    ? hearing.verdict()
                                : job.ties == VXP_TIES_ALL ? VXP_VERDICT_OPEN
                                                           : VXP_VERDICT_BEATEN;
    if (verdict == VXP_VERDICT_CLEAR)
        job.put<sizeof(T)>(job.claim(1), item, hearing.voxel());
    else if (verdict == VXP_VERDICT_OPEN)
        cells.open[atomicAdd(&job.tally->open_cells, 1ULL)] = slot;
}

template <class T>
__global__ void __launch_bounds__(threads, 4) judge_open_cells(const Job job, const Cells<T> cells)
{
    const int64_t count = int64_t(job.tally->open_cells);
    const int64_t warps = int64_t(gridDim.x) * threads / warp_size;
    for (int64_t queued = global_id() / warp_size; queued < count; queued += warps) {
        const int64_t slot = cells.open[queued];
        const int64_t item = cells.item_of(slot, job.volume.items);
        const vxp_int3 at = cells.coordinates(slot, item);
        if (job.ties == VXP_TIES_ALL && cells.second[slot] == cells.best[slot])
            Plateau<T>(job, cells, item, at).list_peaks();
        else if (!is_beaten(job, cells, item, at) && lane_id() == 0)
            job.put<sizeof(T)>(job.claim(1), item, cells.read(slot, at).voxel);
    }
}

} // namespace

template <class T>
vxp_status judge_cells(Engine &engine, const Job &job, const Cells<T> &cells)
{
    judge_each_cell<T>
        <<<grid_of_threads(cells.count, threads), threads, 0, engine.queue()>>>(job, cells);
    const int64_t blocks =
        vxp_min(vxp_divide_up(cells.count, threads / warp_size), most_blocks_for_open);
    judge_open_cells<T><<<grid_for(blocks), threads, 0, engine.queue()>>>(job, cells);
    return engine.launched("judging cells");
}

template vxp_status judge_cells(Engine &, const Job &, const Cells<uint8_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint16_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint32_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint64_t> &);

} // namespace vxp::gpu
