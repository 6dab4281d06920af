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
constexpr int resident_blocks = 8; /* on one multiprocessor */
constexpr int most_rounds = 16;    /* cells that a block has for each thread */
constexpr int most_blocks_for_open = 2048;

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

/* Whether other voxels of a cell can be peaks where its best is beaten. */
template <class T>
__device__ bool is_plateau(const Job &job, const Cells<T> &cells, int64_t slot)
{
    return job.ties == VXP_TIES_ALL && cells.second[slot] == cells.best[slot];
}

/* Returns VXP_VERDICT_CLEAR if the candidate is a peak but for the doubts that this enters. */
template <class T>
__device__ vxp_verdict hear_cell(const Job &job, const Cells<T> &cells, int64_t slot,
                                 Docket &docket)
{
    const auto [item, at] = cells.sites(slot);
    const T key = cells.best[slot];
    const Hearing<T> hearing(job, cells, slot, at, key);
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

/* The whole block judges a cell a thread. A thread with none has a negative slot. */
template <class T>
__device__ void judge_together(const Job &job, const Cells<T> &cells, int64_t slot, Docket &docket)
{
    docket.beaten[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        docket.doubts.count = 0;
    __syncthreads();
    const vxp_verdict verdict =
        slot >= 0 ? hear_cell(job, cells, slot, docket) : VXP_VERDICT_BEATEN;
    __syncthreads();
    settle_doubts<T>(job, cells.grid.cell, docket);
    __syncthreads();
    if (verdict == VXP_VERDICT_BEATEN || docket.beaten[threadIdx.x] != 0)
        return;
    const Candidate &own = docket.candidates[threadIdx.x];
    if (verdict == VXP_VERDICT_CLEAR)
        job.put<sizeof(T)>(job.claim(1), own.item, own.voxel);
    else
        cells.open[atomicAdd(&job.tally->open_cells, 1ULL)] = uint32_t(slot - cells.judged.first);
}

/* A block lines up those of its cells that can have a peak, so that few of them take few warps. */
template <class T>
__global__ void __launch_bounds__(threads, resident_blocks)
    judge_each_cell(const Job job, const Cells<T> cells, int rounds)
{
    __shared__ Docket docket;
    __shared__ Queue<uint16_t, most_rounds * threads> eligible, standing;
    if (threadIdx.x == 0)
        eligible.count = standing.count = 0;
    __syncthreads();
    const int64_t first = cells.judged.first + block_id() * rounds * threads;
    const int count = int(vxp_min(vxp_max(cells.judged.end - first, 0), rounds * threads));
    T bests[most_rounds];
#pragma unroll
    for (int i = 0, at = threadIdx.x; i < most_rounds; i++, at += threads)
        bests[i] = at < count ? cells.best[first + at] : 0;
    unsigned above = 0; /* a bit for each round */
#pragma unroll
    for (int i = 0; i < most_rounds; i++)
        above |=
            unsigned(bests[i] > job.lowest_bar && bests[i] <= vxp_peak_ceiling(&job.volume.keys))
            << i;
    for (; above != 0; above &= above - 1) {
        const int at = (__ffs(above) - 1) * threads + threadIdx.x;
        if (job.bars == nullptr || cells.best[first + at] > job.bars[cells.sites(first + at).item])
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
        judge_together(job, cells, own < standing.count ? first + standing.entries[own] : -1,
                       docket);
    }
}

/* A warp's last word on the best voxel of one cell. */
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
    judge_open_cells(const Job job, const Cells<T> cells)
{
    const int64_t count = int64_t(job.tally->open_cells);
    const int64_t warps = int64_t(gridDim.x) * threads / warp_size;
    for (int64_t queued = global_id() / warp_size; queued < count; queued += warps) {
        const int64_t slot = cells.judged.first + cells.open[queued];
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
vxp_status judge_cells(Engine &engine, const Job &job, const Cells<T> &cells)
{
    const int64_t wave = engine.multiprocessors * resident_blocks * threads;
    const int64_t count = cells.judged.count();
    const int rounds = int(vxp_divide_up(count, wave * vxp_divide_up(count, wave * most_rounds)));
    judge_each_cell<T><<<grid_of_threads(count, rounds * threads), threads, 0, engine.queue()>>>(
        job, cells, rounds);
    const int64_t blocks = vxp_min(vxp_divide_up(count, threads / warp_size), most_blocks_for_open);
    const auto kernel =
        job.ties == VXP_TIES_ALL ? judge_open_cells<T, true> : judge_open_cells<T, false>;
    kernel<<<grid_for(blocks), threads, 0, engine.queue()>>>(job, cells);
    return engine.launched("judging cells");
}

template vxp_status judge_cells(Engine &, const Job &, const Cells<uint8_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint16_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint32_t> &);
template vxp_status judge_cells(Engine &, const Job &, const Cells<uint64_t> &);

} // namespace vxp::gpu
