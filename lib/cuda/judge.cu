/* The second half of the cell method. A thread checks its cell's best voxel against the adjacent
 * cells, which settles most. Its warp then works through those that are left, together. */
#include "cuda/plateau.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;

/* The adjacent cells that the window touches and that have a key as high, as a bit for each. */
template <class T>
__device__ unsigned find_rivals(const Cells<T> &cells, int64_t slot, vxp_box box, vxp_box window)
{
    const auto touches = [](int side, int64_t first, int64_t last) {
        return side == 0 || (side < 0 ? first < 0 : last > 0);
    };
    const vxp_int3 count = cells.grid.count;
    const T own = cells.best[slot];
    unsigned rivals = 0;
#pragma unroll
    for (int number = 0; number < 27; number++) {
        const int z = number / 9 - 1;
        const int y = number / 3 % 3 - 1;
        const int x = number % 3 - 1;
        const bool touched = (z != 0 || y != 0 || x != 0) &&
                             touches(z, window.first.z - box.first.z, window.last.z - box.last.z) &&
                             touches(y, window.first.y - box.first.y, window.last.y - box.last.y) &&
                             touches(x, window.first.x - box.first.x, window.last.x - box.last.x);
        const T best = touched ? cells.best[slot + vxp_index_of(count, {z, y, x})] : T(0);
        rivals |= unsigned(best >= own) << number;
    }
    return rivals;
}

/* One thread's verdict. It is open too if the window goes past the adjacent cells. */
template <class T>
__device__ vxp_verdict judge_nearby(const Job &job, const Cells<T> &cells, int64_t slot,
                                    vxp_int3 at, const vxp_cell &own)
{
    const vxp_box box = vxp_cell_box(&cells.grid, job.volume.shape, at);
    const vxp_box window = vxp_window(own.voxel, job.radius, job.volume.shape);
    const vxp_box adjacent = vxp_box_grow(box, cells.grid.cell, job.volume.shape);
    bool open =
        !vxp_box_contains(adjacent, window.first) || !vxp_box_contains(adjacent, window.last);
    /* Later cells come first: on a plateau or a rising ramp they end it at once. */
    for (unsigned rivals = find_rivals(cells, slot, box, window); rivals != 0;) {
        const int number = 31 - __clz(rivals);
        rivals ^= 1U << number;
        const vxp_int3 step = {number / 9 - 1, number / 3 % 3 - 1, number % 3 - 1};
        const vxp_cell other = cells.read(slot + vxp_index_of(cells.grid.count, step),
                                          {at.z + step.z, at.y + step.y, at.x + step.x});
        const vxp_verdict verdict = vxp_cell_verdict(&own, window, job.ties, &other);
        if (verdict == VXP_VERDICT_BEATEN)
            return verdict;
        open |= verdict == VXP_VERDICT_OPEN;
    }
    return open ? VXP_VERDICT_OPEN : VXP_VERDICT_CLEAR;
}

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
                   return job.any_in_box_beats<sizeof(T)>(item, vxp_box_intersect(box, window),
                                                          own.voxel, own.best);
               });
    });
}

/* The cell that a thread has. */
struct Contender {
    bool eligible; /* its best key can be a peak's */
    int64_t slot, item;
    vxp_int3 at;
};

template <class T>
__device__ Contender find_contender(const Job &job, const Cells<T> &cells)
{
    Contender contender = {false, global_id(), 0, {}};
    if (contender.slot >= cells.count)
        return contender;
    const int64_t item_cells = vxp_voxel_count(cells.grid.count);
    contender.item = job.volume.items > 1 ? contender.slot / item_cells : 0;
    const T best = cells.best[contender.slot];
    contender.eligible =
        best > job.bar(contender.item) && best <= vxp_peak_ceiling(&job.volume.keys);
    if (contender.eligible)
        contender.at = vxp_voxel_of(cells.grid.count, contender.slot - contender.item * item_cells);
    return contender;
}

template <class T>
__global__ void __launch_bounds__(threads, 6) judge_best_voxels(const Job job, const Cells<T> cells)
{
    const Contender contender = find_contender(job, cells);
    vxp_verdict verdict = VXP_VERDICT_BEATEN;
    if (contender.eligible) {
        const vxp_cell own = cells.read(contender.slot, contender.at);
        /* A tie within the cell rules out its peak, or leaves it to judge_plateaus. */
        if (own.second != own.best || job.ties == VXP_TIES_LAST)
            verdict = judge_nearby(job, cells, contender.slot, contender.at, own);
    }
    any_chosen_lane(verdict == VXP_VERDICT_OPEN, [&](int lane) {
        const bool beaten = is_beaten(job, cells, __shfl_sync(all_lanes, contender.item, lane),
                                      from_lane(contender.at, lane));
        if (lane == lane_id() && !beaten)
            verdict = VXP_VERDICT_CLEAR;
        return false;
    });
    if (verdict == VXP_VERDICT_CLEAR)
        job.put<sizeof(T)>(job.claim(1), contender.item,
                           cells.read(contender.slot, contender.at).voxel);
}

template <class T>
__global__ void __launch_bounds__(threads) judge_plateaus(const Job job, const Cells<T> cells)
{
    const Contender contender = find_contender(job, cells);
    const bool tied =
        contender.eligible && cells.second[contender.slot] == cells.best[contender.slot];
    any_chosen_lane(tied, [&](int lane) {
        Plateau<T>(job, cells, __shfl_sync(all_lanes, contender.item, lane),
                   from_lane(contender.at, lane))
            .list_peaks();
        return false;
    });
}

} // namespace

template <class T>
vxp_status judge_cells(Engine &engine, const Job &job, const Cells<T> &cells)
{
    const dim3 grid = grid_of_threads(cells.count, threads);
    judge_best_voxels<T><<<grid, threads, 0, engine.queue()>>>(job, cells);
    if (job.ties == VXP_TIES_ALL)
        judge_plateaus<T><<<grid, threads, 0, engine.queue()>>>(job, cells);
    return engine.launched("judging cells");
}

template vxp_status judge_cells(Engine &, const Job &, const Cells<uint8_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint16_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint32_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint64_t> &);

} // namespace vxp::gpu
