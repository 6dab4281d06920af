/* The second half of the cell method (shared/cells.h): whether each cell's best voxel is a peak.
 *
 * Most cells are settled cheaply and a few are dear, so a thread for each would leave warps waiting
 * on one lane. Instead a block packs the cells that are left into a queue after each test: the
 * threshold, and then the cells at the nearest corner. A thread compares each survivor with the
 * summaries of all the cells near (neighbour_cells.cuh). The block then shares out the voxels that
 * the summaries leave open. Cells whose window goes further, and plateaus, are queued for a second
 * kernel, and get a warp each. */
#include "cuda/search/cells_ties.cuh"
#include "cuda/search/direct.cuh"
#include "cuda/search/neighbour_cells.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;
constexpr int resident_blocks = 8; /* on one multiprocessor */
constexpr int most_rounds = 16;    /* cells that a block has for each thread */
constexpr int most_blocks_for_open = 2048;

struct Candidate {
    int64_t item;
    vxp_int3 voxel;
    uint64_t key;
};

/* A block's candidates, one for each thread, and the voxels that could still beat them. */
struct PendingChecks {
    struct PendingCheck {
        Overlap voxels;
        int16_t thread;
    };
    Candidate candidates[threads];
    int beaten[threads];
    Queue<PendingCheck, 4 * threads> checks;
};

/* Whether other voxels of a cell can be peaks where its best is beaten. */
template <class T>
__device__ bool is_plateau(const Job &job, const Cells<T> &cells, int64_t slot)
{
    return job.ties == VXP_TIES_ALL && cells.second[slot] == cells.best[slot];
}

/* Returns VXP_VERDICT_CLEAR if the candidate is a peak but for the checks that this enters. */
template <class T>
__device__ vxp_verdict compare_cell(const Job &job, const Cells<T> &cells, int64_t slot,
                                    PendingChecks &pending)
{
    const auto [item, at] = cells.sites(slot);
    const T key = cells.best[slot];
    const NeighbourCells<T> neighbours(job, cells, slot, at, key);
    /* A tie within the cell rules out its peak, or makes it a plateau. */
    if (job.ties != VXP_TIES_LAST && cells.second[slot] == key)
        return job.ties == VXP_TIES_ALL ? VXP_VERDICT_OPEN : VXP_VERDICT_BEATEN;
    uint64_t unsure = 0;
    if (neighbours.is_beaten(unsure))
        return VXP_VERDICT_BEATEN;
    /* A best in a corner suggests a slope or a plateau, which summaries always leave open. */
    const vxp_int3 voxel = neighbours.voxel();
    if (unsure != 0 && neighbours.is_in_corner() && loses_nearby<sizeof(T)>(job, item, voxel, key))
        return VXP_VERDICT_BEATEN;
    if (neighbours.goes_further())
        return VXP_VERDICT_OPEN;
    pending.candidates[threadIdx.x] = {item, voxel, key};
    while (unsure != 0)
        if (!pending.checks.push(
                {neighbours.overlap(take_highest_bit(unsure)), int16_t(threadIdx.x)}))
            return VXP_VERDICT_OPEN;
    return VXP_VERDICT_CLEAR;
}

/* A few threads take each check, a row at a time: as many as half a cell has rows, or more. */
template <class T>
__device__ void settle_checks(const Job &job, vxp_int3 cell, PendingChecks &pending)
{
    const int lane_bits = 32 - __clz(int(cell.z * cell.y - 1) / 2);
    for (int work = threadIdx.x; work < pending.checks.held() << lane_bits; work += threads) {
        const auto [box, thread] = pending.checks.entries[work >> lane_bits];
        const Candidate &own = pending.candidates[thread];
        for (unsigned row = work & ((1 << lane_bits) - 1); row < box.depth * box.height;
             row += 1 << lane_bits) {
            const vxp_int3 first = {own.voxel.z + box.z + row / box.height,
                                    own.voxel.y + box.y + row % box.height, own.voxel.x + box.x};
            if (row_beats<sizeof(T)>(job, own.item, first, box.width, own.voxel, own.key))
                atomicExch(&pending.beaten[thread], 1);
        }
    }
}

/* The whole block verifies a cell a thread. A thread with none has a negative slot. */
template <class T>
__device__ void verify_together(const Job &job, const Cells<T> &cells, int64_t slot,
                                PendingChecks &pending)
{
    pending.beaten[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        pending.checks.count = 0;
    __syncthreads();
    const vxp_verdict verdict =
        slot >= 0 ? compare_cell(job, cells, slot, pending) : VXP_VERDICT_BEATEN;
    __syncthreads();
    settle_checks<T>(job, cells.grid.cell, pending);
    __syncthreads();
    if (verdict == VXP_VERDICT_BEATEN || pending.beaten[threadIdx.x] != 0)
        return;
    const Candidate &own = pending.candidates[threadIdx.x];
    if (verdict == VXP_VERDICT_CLEAR)
        job.put<sizeof(T)>(job.claim(1), own.item, own.voxel);
    else
        cells.open[atomicAdd(&job.counters->open_cells, 1ULL)] =
            uint32_t(slot - cells.verified.first);
}

/* A block lines up those of its cells that can have a peak, so that few of them take few warps. */
template <class T>
__global__ void __launch_bounds__(threads, resident_blocks)
    verify_each_cell(const Job job, const Cells<T> cells, int rounds)
{
    __shared__ PendingChecks pending;
    __shared__ Queue<uint16_t, most_rounds * threads> eligible, standing;
    if (threadIdx.x == 0)
        eligible.count = standing.count = 0;
    __syncthreads();
    const int64_t first = cells.verified.first + block_id() * rounds * threads;
    const int count = int(vxp_min(vxp_max(cells.verified.end - first, 0), rounds * threads));
    T bests[most_rounds];
#pragma unroll
    for (int i = 0, at = threadIdx.x; i < most_rounds; i++, at += threads)
        bests[i] = at < count ? cells.best[first + at] : 0;
    unsigned above = 0; /* a bit for each round */
#pragma unroll
    for (int i = 0; i < most_rounds; i++)
        above |= unsigned(bests[i] > job.lowest_threshold_key &&
                          bests[i] <= vxp_peak_ceiling(&job.volume.keys))
                 << i;
    for (; above != 0; above &= above - 1) {
        const int at = (__ffs(above) - 1) * threads + threadIdx.x;
        if (job.threshold_keys == nullptr ||
            cells.best[first + at] > job.threshold_keys[cells.sites(first + at).item])
            eligible.push(uint16_t(at));
    }
    __syncthreads();
    for (int own = threadIdx.x; own < eligible.count; own += threads)
        if (is_plateau(job, cells, first + eligible.entries[own]) ||
            !loses_at_nearest_corner(job, cells, first + eligible.entries[own]))
            standing.push(eligible.entries[own]);
    __syncthreads();
    for (int done = 0; done < standing.count; done += threads) {
        const int own = done + threadIdx.x;
        verify_together(job, cells, own < standing.count ? first + standing.entries[own] : -1,
                        pending);
    }
}

/* A whole warp checks the best voxel of one cell against its window, however wide. */
template <class T>
__device__ bool is_beaten(const Job &job, const Cells<T> &cells, int64_t item, int64_t own_slot,
                          const vxp_cell &own)
{
    constexpr int batch = sizeof(T) == 8 ? 16 : 32;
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
                   return box_beats<sizeof(T), batch>(job, item, vxp_box_intersect(box, window),
                                                      own.voxel, own.best);
               });
    });
}

/* Plateaus take more registers, which leaves fewer warps to work at once. */
template <class T, bool Plateaus>
__global__ void __launch_bounds__(threads, Plateaus ? 4 : 6)
    verify_open_cells(const Job job, const Cells<T> cells)
{
    const int64_t count = int64_t(job.counters->open_cells);
    const int64_t warps = int64_t(gridDim.x) * threads / warp_size;
    for (int64_t queued = global_id() / warp_size; queued < count; queued += warps) {
        const int64_t slot = cells.verified.first + cells.open[queued];
        const auto [item, at] = cells.sites(slot);
        const vxp_cell own = cells.read(slot, at);
        if (Plateaus && is_plateau(job, cells, slot))
            Plateau<T>(job, cells, item, at).list_peaks();
        else if (!is_beaten(job, cells, item, slot, own) && lane_id() == 0)
            job.put<sizeof(T)>(job.claim(1), item, own.voxel);
    }
}

} // namespace

template <class T>
vxp_status verify_cells(Engine &engine, const Job &job, const Cells<T> &cells)
{
    const int64_t wave = engine.multiprocessors * resident_blocks * threads;
    const int64_t count = cells.verified.count();
    const int rounds = int(vxp_divide_up(count, wave * vxp_divide_up(count, wave * most_rounds)));
    verify_each_cell<T><<<grid_of_threads(count, rounds * threads), threads, 0, engine.queue()>>>(
        job, cells, rounds);
    const int64_t blocks = vxp_min(vxp_divide_up(count, threads / warp_size), most_blocks_for_open);
    const auto kernel =
        job.ties == VXP_TIES_ALL ? verify_open_cells<T, true> : verify_open_cells<T, false>;
    kernel<<<grid_for(blocks), threads, 0, engine.queue()>>>(job, cells);
    return engine.launched("verifying cells");
}

template vxp_status verify_cells(Engine &, const Job &, const Cells<uint8_t> &);
template vxp_status verify_cells(Engine &, const Job &, const Cells<uint16_t> &);
template vxp_status verify_cells(Engine &, const Job &, const Cells<uint32_t> &);
template vxp_status verify_cells(Engine &, const Job &, const Cells<uint64_t> &);

} // namespace vxp::gpu
