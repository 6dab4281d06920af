/* Blank voxels. Their rules are in shared/blank.h. */
#include <voxpeak/cuda/run.cuh>

#include "cuda/engine.cuh"
#include "cuda/kind.cuh"
#include "cuda/unravel.cuh"
#include "cuda/warp.cuh"

namespace vxp::gpu
{
namespace
{

constexpr int threads = 128;

/* A thread for each screened run. */
template <class Bits>
__global__ void __launch_bounds__(threads)
    screen_each_run(const vxp_padding_survey job, int64_t first_group, const Unravel runs, int *any,
                    vxp_padding *sums)
{
    constexpr int length = 16 / sizeof(Bits);
    const vxp_site site = runs(global_id());
    if (site.item >= job.image.items)
        return;
    const vxp_screened_run own =
        vxp_screened_run_of(&job, sizeof(Bits), site.item, job.core.first.z + site.voxel.z,
                            job.core.first.y + site.voxel.y, first_group + site.voxel.x);
    const auto magnitude = Bits(vxp_magnitude_bits(vxp_format_of(job.type)));
    bool has_zero = false;
#pragma unroll
    for (int first = 0; first < VXP_SCREENED_RUN; first += length) {
        if (first >= own.count)
            break;
        const auto elements =
            load_run<length>(reinterpret_cast<const Bits *>(own.voxels) + first, own.count - first);
#pragma unroll
        for (int i = 0; i < length; i++)
            has_zero |= first + i < own.count && (elements[i] & magnitude) == 0;
    }
    if (has_zero) {
        *any = 1;
        sums[site.item].counts[VXP_EVIDENCE_SCREENED] = 1;
    }
}

/* `sharing` threads take turns at a row. An item has `item_blocks` blocks, so that each warp adds
 * to one item's sums. */
__global__ void __launch_bounds__(threads)
    survey_each_row(const vxp_padding_survey job, int sharing, int64_t item_blocks,
                    vxp_padding *sums)
{
    const int64_t item = block_id() / item_blocks;
    if (item >= job.image.items)
        return;
    uint64_t &screened = sums[item].counts[VXP_EVIDENCE_SCREENED];
    if (job.period > 0 && job.is_whole && screened == 0)
        return;
    const int64_t thread = block_id() % item_blocks * threads + threadIdx.x;
    if (job.period == 0 && thread == 0)
        screened = 1;
    const vxp_int3 shape = vxp_box_shape(job.core);
    vxp_padding found = {};
    if (thread / sharing < shape.z * shape.y)
        vxp_survey_row(&job, job.type, item, thread / sharing, {int(thread % sharing), sharing},
                       &found);
#pragma unroll
    for (int kind = 0; kind < VXP_EVIDENCE_SCREENED; kind++)
        add_for_warp(reinterpret_cast<unsigned long long *>(&sums[item].counts[kind]),
                     found.counts[kind]);
}

constexpr int blanked_run = 8;

/* A thread for each run of a row. */
template <class Bits>
__global__ void __launch_bounds__(threads)
    blank_each_run(const vxp_blanking job, const Unravel runs)
{
    const vxp_volume &image = job.image;
    vxp_site site = runs(global_id());
    if (site.item >= image.items)
        return;
    site.voxel.x *= blanked_run;
    const vxp_int3 at = site.voxel;
    const int count = int(vxp_min(image.shape.x - at.x, blanked_run));
    const int64_t index = site.item * vxp_voxel_count(image.shape) + vxp_index_of(image.shape, at);
    const auto elements = load_run<blanked_run>(
        reinterpret_cast<const Bits *>(vxp_row(&image.voxels, site.item, at.z, at.y)) + at.x,
        count);
    const bool has_blanks = vxp_is_blank(&job.blanks, site.item, job.blanks.bits);
    run<uint8_t, blanked_run> flags;
#pragma unroll
    for (int i = 0; i < blanked_run; i++)
        flags.at[i] = !has_blanks || (elements[i] & Bits(job.blanks.care)) != Bits(job.blanks.bits);
    if (job.floats != nullptr) {
        run<float, blanked_run / 2> halves[2];
#pragma unroll
        for (int i = 0; i < blanked_run; i++)
            halves[i / 4].at[i % 4] = flags[i] != 0 ? vxp_element_to_float(job.type, elements[i])
                                                    : vxp_float_from_bits(VXP_NAN_BITS);
        store_run(job.floats + index, halves[0], count);
        if (count > 4)
            store_run(job.floats + index + 4, halves[1], count - 4);
    }
    if (image.mask.data != nullptr) {
        const auto admitted =
            load_run<blanked_run>(vxp_row(&image.mask, site.item, at.z, at.y) + at.x, count);
#pragma unroll
        for (int i = 0; i < blanked_run; i++)
            flags.at[i] &= admitted[i] != 0;
    }
    store_run(job.flags + index, flags, count);
}

vxp_status screen(Engine &engine, const vxp_padding_survey &job, int *any, vxp_padding *sums)
{
    const vxp_run_groups groups = vxp_run_groups_of(&job);
    vxp_int3 runs = vxp_box_shape(job.core);
    runs.x = groups.count;
    with_kind(job.image.keys, [&](auto kind) {
        screen_each_run<typename decltype(kind)::Bits>
            <<<grid_of_threads(job.image.items * vxp_voxel_count(runs), threads), threads, 0,
               engine.queue()>>>(job, groups.first, Unravel(runs), any, sums);
    });
    return engine.launched("looking for zeros");
}

} // namespace

vxp_status survey_padding(Engine &engine, const vxp_padding_survey *job, vxp_padding *sums,
                          bool *has_sums)
{
    const size_t size = job->image.items * sizeof *sums;
    vxp_padding *totals = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, job->image.items + 1, &totals));
    VXP_TRY(engine.set(totals, 0, size + sizeof *totals));
    int *any = reinterpret_cast<int *>(totals + job->image.items);
    int has_zeros = 1;
    if (job->period > 0)
        VXP_TRY(screen(engine, *job, any, totals));
    if (job->period > 0 && job->is_whole)
        VXP_TRY(engine.download(any, sizeof has_zeros, &has_zeros));
    *has_sums = has_zeros != 0;
    if (!*has_sums)
        return VXP_OK;
    constexpr int voxels_for_each = 16;
    const vxp_int3 shape = vxp_box_shape(job->core);
    const int sharing = int(vxp_min(vxp_divide_up(shape.x, voxels_for_each * job->step), 1 << 20));
    const int64_t item_blocks = vxp_divide_up(shape.z * shape.y * sharing, threads);
    survey_each_row<<<grid_for(job->image.items * item_blocks), threads, 0, engine.queue()>>>(
        *job, sharing, item_blocks, totals);
    VXP_TRY(engine.launched("looking for padding"));
    return engine.download(totals, size, sums);
}

vxp_status blank_out(Engine &engine, const vxp_blanking *job)
{
    vxp_int3 runs = job->image.shape;
    runs.x = vxp_divide_up(runs.x, blanked_run);
    with_kind(job->image.keys, [&](auto kind) {
        blank_each_run<typename decltype(kind)::Bits>
            <<<grid_of_threads(job->image.items * vxp_voxel_count(runs), threads), threads, 0,
               engine.queue()>>>(*job, Unravel(runs));
    });
    return engine.launched("leaving out blank voxels");
}

} // namespace vxp::gpu
