/* The second half of the cell method. A thread hears the summaries of the cells near its own, which
 * settles most. Its block then shares out the voxels that are still in doubt. Cells whose window
 * goes further, and plateaus, are queued and get a warp each. */
#include "cuda/direct.cuh"
#include "cuda/hearing.cuh"
#include "cuda/plateau.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int most_blocks_for_open = 1024;

struct Candidate {
    int64_t item;
    vxp_int3 voxel;
    uint64_t key;
};

/* A block's candidates, one for each thread, and the voxels that could still beat them. */
struct Docket {
    struct Doubt {
        Overlap voxels;
        int16_t thread;
    };
    Candidate candidates[threads];
    int beaten[threads];
    Queue<Doubt, 4 * threads> doubts;
};

/* Returns VXP_VERDICT_CLEAR if the candidate is a peak but for the doubts that this enters. */
template <class T>
__device__ vxp_verdict hear_cell(const Job &job, const Cells<T> &cells, int64_t slot, int64_t item,
                                 T key, Docket &docket)
{
    const Hearing<T> hearing(job, cells, slot, item, key);
    /* A tie within the cell rules out its peak, or makes it a plateau. */
    if (job.ties != VXP_TIES_LAST && cells.second[slot] == key)
        return job.ties == VXP_TIES_ALL ? VXP_VERDICT_OPEN : VXP_VERDICT_BEATEN;
    uint64_t unsure = 0;
    if (hearing.is_beaten(unsure))
        return VXP_VERDICT_BEATEN;
    /* A best in a corner suggests a slope or a plateau, which summaries always leave open. */
    const vxp_int3 voxel = hearing.voxel();
    if (unsure != 0 && hearing.is_in_corner() && loses_nearby<sizeof(T)>(job, item, voxel, key))
        return VXP_VERDICT_BEATEN;
    if (hearing.goes_further())
        return VXP_VERDICT_OPEN;
    docket.candidates[threadIdx.x] = {item, voxel, key};
    while (unsure != 0)
        if (!docket.doubts.push({hearing.overlap(take_highest_bit(unsure)), int16_t(threadIdx.x)}))
            return VXP_VERDICT_OPEN;
    return VXP_VERDICT_CLEAR;
}

/* A few threads take each doubt, a row at a time: as many as half a cell has rows, or more. */
template <class T>
__device__ void settle_doubts(const Job &job, vxp_int3 cell, Docket &docket)
{
    const int lane_bits = 32 - __clz(int(cell.z * cell.y - 1) / 2);
    for (int work = threadIdx.x; work < docket.doubts.held() << lane_bits; work += threads) {
        const auto [box, thread] = docket.doubts.entries[work >> lane_bits];
        const Candidate &own = docket.candidates[thread];
        for (unsigned row = work & ((1 << lane_bits) - 1); row < box.depth * box.height;
             row += 1 << lane_bits) {
            const vxp_int3 first = {own.voxel.z + box.z + row / box.height,
                                    own.voxel.y + box.y + row % box.height, own.voxel.x + box.x};
            if (row_beats<sizeof(T)>(job, own.item, first, box.width, own.voxel, own.key))
                atomicExch(&docket.beaten[thread], 1);
        }
    }
}

template <class T>
__global__ void __launch_bounds__(threads, 8) judge_each_cell(const Job job, const Cells<T> cells)
{
    __shared__ Docket docket;
    const int64_t slot = global_id();
    const int64_t item = slot < cells.count ? cells.item_of(slot, job.volume.items) : 0;
    const T best = slot < cells.count ? cells.best[slot] : 0;
    const bool eligible = best > job.bar(item) && best <= vxp_peak_ceiling(&job.volume.keys);
    docket.beaten[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        docket.doubts.count = 0;
    if (!__syncthreads_or(eligible))
        return;
    const vxp_verdict verdict =
        eligible ? hear_cell(job, cells, slot, item, best, docket) : VXP_VERDICT_BEATEN;
    __syncthreads();
    settle_doubts<T>(job, cells.grid.cell, docket);
    __syncthreads();
    if (verdict == VXP_VERDICT_BEATEN || docket.beaten[threadIdx.x] != 0)
        return;
    if (verdict == VXP_VERDICT_CLEAR)
        job.put<sizeof(T)>(job.claim(1), item, docket.candidates[threadIdx.x].voxel);
    else
        cells.open[atomicAdd(&job.tally->open_cells, 1ULL)] = slot;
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
                   return box_beats<sizeof(T)>(job, item, vxp_box_intersect(box, window), own.voxel,
                                               own.best);
               });
    });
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
